//! The page and the branches off it, and every way of going from one to another.

use anyhow::{Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::ledger::stable_id;
use crate::manuscript::{capitalise, ends_sentence, is_move, line_ending, one_line};
use crate::project::{BRANCHES, Contents, MANIFEST};

const TURNS_A_CHAPTER: usize = 20;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Manner {
    #[default]
    Do,
    Say,
    Direct,
}

/// "light my lamp" follows "You" as "light your lamp". Quoted words stay as they were typed.
fn to_the_player(text: &str) -> String {
    const TURNED: [(&str, &str); 8] = [
        ("I am", "you are"),
        ("I was", "you were"),
        ("I'm", "you're"),
        ("I’m", "you’re"),
        ("I", "you"),
        ("me", "you"),
        ("my", "your"),
        ("myself", "yourself"),
    ];
    let (mut rest, speech) = text.split_at(text.find(['"', '“']).unwrap_or(text.len()));
    let mut turned = String::new();
    while !rest.is_empty() {
        let is_next = |word: &str| rest.strip_prefix(word).is_some_and(|it| !it.starts_with(char::is_alphanumeric));
        let word = rest.split_inclusive(' ').next().unwrap_or(rest);
        let (old, new) = TURNED.into_iter().find(|it| is_next(it.0)).unwrap_or((word, word));
        turned.push_str(new);
        rest = &rest[old.len()..];
    }
    turned + speech
}

impl Manner {
    pub fn label(self) -> &'static str {
        match self {
            Manner::Do => "Do",
            Manner::Say => "Say",
            Manner::Direct => "Direct",
        }
    }

    /// A move as the page has it. A quotation mark makes it speech and a `/` a direction, whatever the manner.
    pub fn worded(self, typed: &str) -> String {
        let text = one_line(typed.trim_start_matches(['>', ' ']));
        let stopped = |text: &str| if ends_sentence(text) { text.to_owned() } else { format!("{text}.") };
        let is_quoted = text.starts_with(['"', '“']);
        let speech = text.trim_matches(['"', '“', '”']);
        let words = match self {
            _ if text.is_empty() => "…".into(),
            _ if text.starts_with("((") => text,
            _ if text.starts_with('/') || self == Manner::Direct => {
                format!("(({}))", text.trim_start_matches(['/', ' ']).replace("))", ") )"))
            }
            _ if (is_quoted || self == Manner::Say) && !speech.contains(['"', '”', '*']) => {
                format!("You say, “{}”", stopped(&capitalise(speech)))
            }
            _ if text.starts_with(char::is_lowercase)
                && !["i", "i'm", "you", "we"].contains(&text.split(' ').next().unwrap_or_default()) =>
            {
                format!("You {}", stopped(&to_the_player(&text)))
            }
            _ => stopped(&capitalise(&text)),
        };
        format!("> {words}")
    }
}

/// Turns that are off the page. They take the place of the turns from `at` on: the page's, or else their parent's.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Branch {
    id: String,
    parent: Option<String>,
    at: usize,
    /// Its place among the takes of that turn, from 0. The one that is shown has the first place that is free.
    take: usize,
    text: String,
}

#[derive(Default, Serialize, Deserialize)]
struct Tree {
    #[serde(rename = "branch", default)]
    branches: Vec<Branch>,
}

/// Each turn of a text, with its move. The first is what comes before any move, and may be empty.
fn split(text: &str) -> Vec<String> {
    let mut turns = vec![Vec::new()];
    for line in text.lines().map(str::trim_end).filter(|line| !line.is_empty()) {
        turns.extend(is_move(line).then(Vec::new));
        if let Some(turn) = turns.last_mut() {
            turn.push(line);
        }
    }
    turns.iter().map(|lines| lines.join("\n\n")).collect()
}

fn files(contents: &Contents) -> Vec<String> {
    contents.work().files.into_iter().map(|file| file.name).collect()
}

/// Where a file's text starts, after any heading.
fn body(text: &str) -> usize {
    if text.starts_with("# ") { text.find('\n').unwrap_or(text.len()) } else { 0 }
}

fn turns(contents: &Contents) -> Vec<String> {
    let prose = |file: &String| &contents.text(file)[body(contents.text(file))..];
    split(&files(contents).iter().map(prose).collect::<Vec<_>>().join("\n"))
}

/// Takes the turns from one on off the page. Every byte before them stays as it is.
fn cut(contents: &mut Contents, from: usize) -> String {
    let (taken, mut moves, mut has_cut) = (turns(contents).get(from..).unwrap_or_default().join("\n\n"), 0, false);
    for (place, file) in files(contents).iter().enumerate() {
        let text = contents.text(file).to_owned();
        let lines =
            text.split_inclusive('\n').scan(0, |at, line| Some((std::mem::replace(at, *at + line.len()), line)));
        let starts: Vec<usize> = lines.filter(|(_, line)| is_move(line)).map(|(at, _)| at).collect();
        let start = starts.get(from.wrapping_sub(moves + 1)).copied();
        moves += starts.len();
        let Some(end) = (has_cut || from == 0).then(|| body(&text)).or(start) else { continue };
        has_cut = true;
        if place > 0 && text[body(&text)..end].trim().is_empty() {
            contents.texts.remove(file);
        } else {
            contents.set(file, text[..end].trim_end().to_owned() + line_ending(&text));
        }
    }
    taken.trim().into()
}

fn append(contents: &mut Contents, text: &str) {
    let mut all = files(contents);
    for turn in split(text).into_iter().filter(|turn| !turn.is_empty()) {
        let is_full = |file: &&String| {
            is_move(&turn) && contents.text(file).lines().filter(|line| is_move(line)).count() >= TURNS_A_CHAPTER
        };
        if all.last().filter(|file| !is_full(file)).is_none() {
            let mut names = (all.len() + 1..).map(|number| format!("chapters/{number:03}.md"));
            all.extend(names.find(|name| !contents.texts.contains_key(name)));
            contents.set(&all[all.len() - 1], format!("# Chapter {}\n", all.len()));
        }
        let (file, old) = (&all[all.len() - 1], contents.text(&all[all.len() - 1]));
        contents.set(file, old.trim_end().to_owned() + &format!("\n\n{turn}\n").replace('\n', line_ending(old)));
    }
}

impl Tree {
    fn of(contents: &Contents) -> Result<Tree> {
        let read = toml_edit::de::from_str(contents.text(BRANCHES));
        read.map_err(|error| anyhow!("{BRANCHES} cannot be read: {}. Fix it in an editor", one_line(error.message())))
    }

    fn at(&self, parent: Option<&String>, turn: usize) -> Vec<&Branch> {
        let mut own: Vec<&Branch> =
            self.branches.iter().filter(|it| it.parent.as_ref() == parent && it.at == turn).collect();
        own.sort_by_key(|it| it.take);
        own
    }

    fn shown_take(&self, turn: usize) -> usize {
        let others = self.at(None, turn);
        (0..).find(|take| others.iter().all(|it| it.take != *take)).unwrap_or(0)
    }

    fn vacant_id(&self, text: &str) -> String {
        let mut ids = (0..).map(|copy: u32| stable_id(&[text, &copy.to_string()])[..6].to_owned());
        ids.find(|id| self.branches.iter().all(|it| it.id != *id)).unwrap_or_default()
    }

    /// Makes a branch of the page's turns from one on, with all that forks from them.
    fn stash(&mut self, contents: &mut Contents, at: usize) {
        let text = cut(contents, at);
        let has_forks = self.branches.iter().any(|it| it.parent.is_none() && it.at > at);
        // A move that was never answered is no take.
        if has_forks || text.lines().any(|line| !line.is_empty() && !is_move(line)) {
            let id = self.vacant_id(&text);
            for it in self.branches.iter_mut().filter(|it| it.parent.is_none() && it.at > at) {
                it.parent = Some(id.clone());
            }
            self.branches.push(Branch { id, parent: None, at, take: self.shown_take(at), text });
        }
    }

    fn go_to(&mut self, contents: &mut Contents, id: &str) -> Result<()> {
        let find = |id: &str| self.branches.iter().find(|it| it.id == id);
        let line = std::iter::successors(find(id), |it| find(it.parent.as_ref()?)).take(self.branches.len());
        let line: Vec<String> = line.map(|it| it.id.clone()).collect();
        ensure!(!line.is_empty(), "there is no branch `{id}`. `throughline play DIR --tree` lists them");
        for id in line.iter().rev() {
            let Some(at) = self.branches.iter().find(|it| it.id == *id).map(|it| it.at) else { continue };
            self.stash(contents, at);
            for branch in self.branches.extract_if(.., |it| it.id == *id) {
                append(contents, &branch.text);
            }
            for it in self.branches.iter_mut().filter(|it| it.parent.as_ref() == Some(id)) {
                it.parent = None;
            }
        }
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum PageChange {
    /// Adds a move, or an opening.
    Add(String),
    StepBack,
    /// Keeps the last scene as a take, and leaves its move to be answered again.
    Retry,
    /// To the next take of the last turn, or the one before.
    Flip {
        forward: bool,
    },
    /// Keeps the page up to the end of this turn, and the rest as a branch.
    BranchFrom(usize),
    To(String),
}

impl PageChange {
    /// Changes `contents`, and says what it did. On an error they are not to be used.
    pub fn make(&self, contents: &mut Contents) -> Result<String> {
        if let PageChange::Add(text) = self {
            append(contents, text);
            return Ok("Move".into());
        }
        let (mut tree, all) = (Tree::of(contents)?, turns(contents));
        let last = all.len() - 1;
        let what = match self {
            PageChange::StepBack if last == 0 => bail!("this is the opening, so there is nothing to step back to"),
            PageChange::Add(_) | PageChange::StepBack => {
                tree.stash(contents, last);
                "Step back a scene"
            }
            PageChange::Retry => {
                tree.stash(contents, last);
                append(contents, all[last].lines().next().filter(|line| is_move(line)).unwrap_or_default());
                "Retry the scene"
            }
            PageChange::Flip { forward } => {
                let (others, shown) = (tree.at(None, last), tree.shown_take(last));
                let next = if *forward {
                    others.iter().find(|it| it.take > shown).or(others.first())
                } else {
                    others.iter().rfind(|it| it.take < shown).or(others.last())
                };
                let id = next.ok_or_else(|| anyhow!("this scene has only one take"))?.id.clone();
                tree.go_to(contents, &id).map(|()| "Choose another take")?
            }
            PageChange::BranchFrom(turn) if *turn >= last => bail!("that is already the last scene"),
            PageChange::BranchFrom(turn) => {
                tree.stash(contents, turn + 1);
                "Branch from an earlier scene"
            }
            PageChange::To(id) => tree.go_to(contents, id).map(|()| "Go to another branch")?,
        };
        contents.set(BRANCHES, toml_edit::ser::to_string_pretty(&tree)?);
        Ok(what.into())
    }
}

/// The versions of one turn.
#[derive(Default)]
pub struct Takes {
    pub all: Vec<String>,
    pub chosen: usize,
}

/// Makes these turns the page, the first of them its opening. What was on the page becomes a branch.
pub fn lay_out(contents: &mut Contents, turns: &[Takes]) -> Result<()> {
    let mut tree = Tree::of(contents)?;
    tree.stash(contents, 0);
    for it in tree.branches.iter_mut().filter(|it| it.parent.is_none()) {
        it.take += turns.first().map_or(0, |it| it.all.len());
    }
    append(contents, &turns.iter().filter_map(|it| it.all.get(it.chosen).cloned()).collect::<Vec<_>>().join("\n\n"));
    for (at, turn) in turns.iter().enumerate() {
        for (take, text) in turn.all.iter().enumerate().filter(|it| it.0 != turn.chosen) {
            tree.branches.push(Branch {
                id: tree.vacant_id(text),
                parent: None,
                at,
                take,
                text: split(text).join("\n\n").trim().into(),
            });
        }
    }
    if !tree.branches.is_empty() {
        contents.set(BRANCHES, toml_edit::ser::to_string_pretty(&tree)?);
    }
    Ok(())
}

/// Which take of a turn is shown, from 1, and how many there are.
pub fn takes(branches: &str, turn: usize) -> (usize, usize) {
    let tree: Tree = toml_edit::de::from_str(branches).unwrap_or_default();
    let others = tree.at(None, turn);
    (others.iter().filter(|it| it.take < tree.shown_take(turn)).count() + 1, others.len() + 1)
}

/// A row of the tree: a turn of the page, or a branch.
pub struct Fork {
    /// 0 on the page.
    pub depth: usize,
    /// The opening is 0.
    pub turn: usize,
    pub branch: Option<String>,
    pub scenes: usize,
    /// Its first turn.
    pub text: String,
}

/// Each turn of the page, and under it the branches that could stand in its place.
pub fn tree(contents: &Contents) -> Result<Vec<Fork>> {
    let (tree, page) = (Tree::of(contents)?, turns(contents));
    let children = |parent: Option<&String>, depth: usize| {
        let mut own: Vec<&Branch> = tree.branches.iter().filter(|it| it.parent.as_ref() == parent).collect();
        own.sort_by_key(|it| std::cmp::Reverse((it.at, it.take)));
        own.into_iter().map(move |it| (it, depth)).collect::<Vec<_>>()
    };
    let (mut rows, mut waiting) = (Vec::new(), children(None, 1));
    for turn in 0..=page.len() {
        rows.extend(page.get(turn).map(|text| Fork { depth: 0, turn, branch: None, scenes: 1, text: text.clone() }));
        while let Some((branch, depth)) =
            waiting.pop_if(|(it, depth)| *depth > 1 || it.at <= turn || turn == page.len())
        {
            let own: Vec<String> = split(&branch.text).into_iter().filter(|it| !it.is_empty()).collect();
            rows.push(Fork {
                depth,
                turn: branch.at,
                branch: Some(branch.id.clone()),
                scenes: own.len(),
                text: own.first().cloned().unwrap_or_default(),
            });
            waiting.extend(children(Some(&branch.id), depth + 1).into_iter().filter(|_| depth <= tree.branches.len()));
        }
    }
    Ok(rows)
}

pub fn strike_moves(contents: &mut Contents) {
    for file in files(contents) {
        let kept = contents.text(&file).lines().filter(|line| !line.is_empty() && !is_move(line));
        contents.set(&file, kept.collect::<Vec<_>>().join("\n\n") + "\n");
    }
}

/// The page without its moves, and the record without what only play needs.
pub fn as_novel(contents: &mut Contents) {
    let title = contents.work().title;
    strike_moves(contents);
    contents.texts.retain(|name, _| name != MANIFEST && !name.starts_with("story/play/"));
    contents.models = Default::default();
    contents.start_manifest(&title);
}
