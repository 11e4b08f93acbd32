//! The author's files: changing one's role or its place in the book, adding a note, and renaming without breaking links.

use anyhow::{Result, anyhow, bail, ensure};

use crate::manuscript::files::{self, Placed, Role, folder_of, is_document_name, is_prose_name, last_part, stem};
use crate::manuscript::links::{self, Targets};
use crate::manuscript::{Edit, diff, line_ending, nearest, one_line, yaml};
use crate::project::{Contents, Folder, Work, is_story_file};

/// Where a project keeps notes, unless the author has a folder of their own for them.
pub const NOTES: &str = "notes";

#[derive(Clone, Debug, PartialEq)]
pub enum FileChange {
    Role(Role),
    /// Its role is worked out again.
    Forget,
    /// To a place among the book's files, from 0.
    Move(usize),
    /// To a new name in the same folder.
    Rename(String),
}

/// A file by its path, or by any end of its path that only it has.
pub fn named<'a>(work: &'a Work, typed: &str) -> Result<&'a Placed> {
    let (all, typed) = (&work.arrangement.files, typed.trim().trim_start_matches("./").replace('\\', "/"));
    let ends_so = |file: &&Placed| {
        format!("/{}", file.name).ends_with(&format!("/{typed}")) || typed.ends_with(&format!("/{}", file.name))
    };
    match (work.arrangement.find(&typed), &all.iter().filter(ends_so).collect::<Vec<_>>()[..]) {
        (Some(file), _) | (None, &[file]) => Ok(file),
        (None, []) => {
            let hint =
                nearest(&typed, all.iter().map(|file| &*file.name)).map_or(String::new(), |it| format!(" Is it {it}?"));
            bail!("the story has no file {typed}.{hint} `throughline files` lists them")
        }
        (None, several) => bail!("{typed} could be {} or {}. Give its whole path", several[0].name, several[1].name),
    }
}

/// Says what it did. On an error, `contents` is not to be used.
pub fn change_file(contents: &mut Contents, folder: &Folder, name: &str, change: &FileChange) -> Result<String> {
    let work = contents.work();
    let file = named(&work, name)?;
    ensure!(!folder.is_one_file(), "this story is one file. Open its folder to give files their roles");
    ensure!(work.play.is_none(), "a played story's files follow its turns");
    let is_read = is_prose_name(&file.name) || is_document_name(&file.name);
    ensure!(is_read && contents.texts.contains_key(&file.name), "{} holds no prose", file.name);
    let said = match change {
        FileChange::Role(role) => {
            contents.choose_role(&file.name, Some(*role))?;
            contents.keep_list_in_step()?;
            match role {
                Role::Chapter | Role::Note => format!("Make {} a {}", file.name, role.key()),
                Role::Scene => format!("Make {} a scene of the chapter before", file.name),
                Role::Matter => format!("Make {} front or back matter", file.name),
                Role::Ignored => format!("Ignore {}", file.name),
            }
        }
        FileChange::Forget => {
            contents.choose_role(&file.name, None)?;
            format!("Forget the role given to {}", file.name)
        }
        FileChange::Move(to) => {
            let mut order: Vec<_> =
                work.arrangement.book().map(|it| (it.name.clone(), it.role, String::new())).collect();
            let from = order.iter().position(|(name, ..)| *name == file.name);
            let from = from.ok_or_else(|| anyhow!("{} is not in the book. Make it a chapter first", file.name))?;
            ensure!(*to < order.len(), "{} can go no further that way", file.name);
            let moved = order.remove(from);
            order.insert(*to, moved);
            contents.put_in_order(&work.arrangement, &order)?;
            format!("Move {} to place {}", file.name, to + 1)
        }
        FileChange::Rename(to) => {
            let to = if is_prose_name(to) { stem(to) } else { to };
            let extension = &last_part(&file.name)[stem(&file.name).len()..];
            let new = links::joined(folder_of(&file.name), &format!("{}{extension}", safe_name(to)?));
            rename(contents, &file.name, &new)?;
            format!("Rename {} to {}", file.name, last_part(&new))
        }
    };
    let has_chapter = contents.arrangement().files.iter().any(|it| matches!(it.role, Role::Chapter | Role::Scene));
    ensure!(has_chapter, "a story needs one chapter. Make another file a chapter first");
    Ok(said)
}

/// Typed words as a file's name that every system takes, and that a wikilink can hold.
pub fn safe_name(typed: &str) -> Result<String> {
    let name = one_line(&typed.replace(|c: char| "/\\:*?\"<>|#^[]".contains(c) || c.is_control(), " "));
    let name: String = name.trim_start_matches(['.', '~', ' ']).chars().take(60).collect();
    ensure!(name.contains(char::is_alphanumeric), "a file's name needs a letter or a digit");
    Ok(name.trim_end_matches(['.', ' ']).into())
}

fn targets(contents: &Contents) -> Targets<'_> {
    Targets::of(contents.texts.keys().map(String::as_str).filter(|name| is_prose_name(name) && !is_story_file(name)))
}

/// What parts a wikilink's name from its words. In a table, a bare pipe would end the cell.
fn pipe_at(text: &str, at: usize) -> &'static str {
    if text[..at].rsplit('\n').next().is_some_and(|line| line.trim_start().starts_with('|')) { "\\|" } else { "|" }
}

/// Edits to a file's words, in order, made so that no link in it leads elsewhere.
pub fn sparing_links(contents: &Contents, name: &str, mut edits: Vec<Edit>) -> Vec<Edit> {
    let (text, targets) = (contents.text(name), targets(contents));
    let is_in_address =
        |at: usize| text[..at].rsplit([' ', '\n', '\t', '(', ')', '>']).next().is_some_and(|it| it.contains("://"));
    edits.retain(|edit| !is_in_address(edit.bytes.start));
    for link in links::find(text) {
        let is_bare = link.words.is_none() && !text[link.bytes.clone()].contains('|');
        if is_bare && targets.resolve(name, text, &link).is_none() {
            continue;
        }
        let within: Vec<Edit> = edits.extract_if(.., |edit| link.target.contains(&edit.bytes.start)).collect();
        if is_bare && !within.is_empty() && within.iter().all(|edit| edit.bytes.end <= link.target.end) {
            let (at, words) = (link.bytes.end - 2, diff::edited(text, link.target.clone(), &within));
            edits.push(Edit { bytes: at..at, insert: format!("{}{}", pipe_at(text, at), last_part(&words)) });
        }
    }
    edits.sort_by_key(|edit| edit.bytes.start);
    edits
}

/// Gives a file a new name in its folder. Every link to it, its index and its place in the book follow.
pub fn rename(contents: &mut Contents, old: &str, new: &str) -> Result<()> {
    if old == new {
        return Ok(());
    }
    ensure!(!is_story_file(new), "{new} is the name of one of throughline's own files. Choose another");
    ensure!(!contents.has_file(new), "there is already a file {new}. Choose another name");
    let before = contents.clone();
    let (mut arrangement, targets) = (before.arrangement(), targets(&before));
    for (name, file) in before.texts.iter().filter(|(name, _)| is_prose_name(name) && !is_story_file(name)) {
        let leads_there = |link: &&links::Link| targets.resolve(name, &file.text, link) == Some(old);
        let is_shown = arrangement.find(name).is_some_and(|it| it.role.is_in_book());
        let mut edits = Vec::new();
        for link in links::find(&file.text).iter().filter(leads_there) {
            edits.push(links::retargeted(&file.text, link, new));
            let label = link.target.end..link.bytes.end - 2;
            if link.words.is_none() && file.text[label.clone()] == format!("|{}", stem(new)) {
                edits.push(Edit { bytes: label, insert: String::new() });
            }
            // In the book, a bare wikilink's name is also its words, which are not to change.
            if is_shown && link.words.is_none() && !file.text[link.bytes.clone()].contains('|') {
                let (at, words) = (link.bytes.end - 2, last_part(&file.text[link.target.clone()]));
                edits.push(Edit { bytes: at..at, insert: format!("{}{words}", pipe_at(&file.text, at)) });
            }
        }
        if !edits.is_empty() {
            contents.set(name, diff::edited(&file.text, 0..file.text.len(), &edits));
        }
    }
    if let Some(index) = &arrangement.index
        && let Some(text) = index.renamed(before.text(&index.file), old, new, None)
    {
        contents.set(&index.file, text);
    }
    let text = contents.texts.remove(old).unwrap_or_default();
    contents.texts.insert(new.into(), text);
    contents.rename_in_manifest(old, new)?;
    arrangement.index = None;
    for file in arrangement.files.iter_mut().filter(|file| file.name == old) {
        file.name = new.into();
        if !file.role.is_in_book() && contents.arrangement().find(new).is_some_and(|now| now.role != file.role) {
            contents.choose_role(new, Some(file.role))?;
        }
    }
    let order: Vec<_> = arrangement.book().map(|file| (file.name.clone(), file.role, String::new())).collect();
    Ok(contents.put_in_order(&arrangement, &order)?)
}

/// Changes the title of a chapter that has it in its front matter or, failing that, in its file's name.
pub(super) fn retitle(contents: &mut Contents, name: &str, title: &str) -> Result<()> {
    let (text, title) = (contents.text(name), one_line(title));
    if let Some(value) = yaml::properties(text).into_iter().find(|value| value.is_at("title")) {
        let is_toml = text.trim_start().starts_with('+');
        let insert = if text.starts_with('%') {
            format!("% {title}")
        } else if is_toml {
            format!("title = {}", toml_edit::Value::from(title))
        } else {
            format!("title: {}", yaml::quoted(&title))
        };
        contents.set(name, diff::edited(text, 0..text.len(), [&Edit { bytes: value.line, insert }]));
        return Ok(());
    }
    let new = files::retitled(name, &safe_name(&title)?);
    rename(contents, name, &new)?;
    if let Some(index) = contents.arrangement().index
        && let Some(text) = index.renamed(contents.text(&index.file), &new, &new, Some(&title))
    {
        contents.set(&index.file, text);
    }
    Ok(())
}

/// Starts a note in the folder that has most of the others, and gives its file's name.
pub fn add_note(contents: &mut Contents, folder: &Folder, title: &str) -> Result<String> {
    ensure!(!folder.is_one_file(), "a story of one file has no notes. Open its folder, or import it into a project");
    let (arrangement, mut counts) = (contents.arrangement(), std::collections::BTreeMap::<&str, usize>::new());
    for note in arrangement.with_role(Role::Note) {
        *counts.entry(folder_of(&note.name)).or_default() += 1;
    }
    let usual = counts.into_iter().filter(|(folder, _)| !folder.is_empty()).max_by_key(|(_, count)| *count);
    let name = format!("{}/{}.md", usual.map_or(NOTES, |(folder, _)| folder), safe_name(title)?);
    ensure!(!contents.has_file(&name), "there is already a file {name}");
    let ending = arrangement.files.first().map_or("\n", |file| line_ending(contents.text(&file.name)));
    contents.set(&name, format!("# {}{ending}{ending}", one_line(title)));
    if contents.arrangement().find(&name).is_some_and(|file| file.role != Role::Note) {
        contents.choose_role(&name, Some(Role::Note))?;
    }
    Ok(name)
}

/// Where a link leads.
pub enum Followed {
    /// A file, and the byte of the heading that the link names in it.
    To(String, usize),
    /// The name of a note that is not written yet.
    Missing(String),
}

/// `None` if there is no link at that byte of a file.
pub fn follow_link(contents: &Contents, from: &str, at: usize) -> Option<Followed> {
    let text = contents.text(from);
    let link = links::find(text).into_iter().find(|link| (link.bytes.start..=link.bytes.end).contains(&at))?;
    let written = text[link.target.clone()].trim();
    let has_alias = |name: &&String| {
        yaml::properties(contents.text(name))
            .iter()
            .any(|it| it.is_at("aliases") && it.text.eq_ignore_ascii_case(written))
    };
    let by_alias = || contents.texts.keys().find(has_alias).map(String::as_str);
    let Some(file) = targets(contents).resolve(from, text, &link).or_else(by_alias) else {
        return Some(Followed::Missing(last_part(written).into()));
    };
    let heading =
        text[link.target.end..link.bytes.end].strip_prefix('#').and_then(|it| it.split(['|', ']', ')']).next());
    let is_it = |line: &&str| {
        line.starts_with('#')
            && heading.is_some_and(|it| line.trim_matches(['#', ' ', '\r', '\n']).eq_ignore_ascii_case(it))
    };
    let before: usize = contents.text(file).split_inclusive('\n').take_while(|line| !is_it(line)).map(str::len).sum();
    Some(Followed::To(file.into(), if before < contents.text(file).len() { before } else { 0 }))
}
