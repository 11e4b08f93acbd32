//! The files of the book's own folder: which are in the book, and in what order.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::File;
use super::names::{Name, folder_of, is_a};
use super::survey::{Folders, main_series, upward};
use super::tree::Node;
use crate::manuscript::heading::Kind;

/// Two files with this share of their sentences in common are versions of one text.
const SAME_TEXT: f32 = 0.3;

/// One way to tell a file's place, where its name does not.
type Clue<'a> = &'a dyn Fn(&Node) -> Option<i64>;

pub(super) struct Members<'a> {
    pub home: &'a str,
    folders: &'a Folders<'a>,
    series: Option<&'a (String, bool)>,
    /// Each with the reason.
    files: Vec<(&'a File<'a>, &'static str)>,
    /// Each file that another has taken the place of, and that other.
    pub superseded: Vec<(&'a str, &'a str)>,
}

/// Of the files that an index lists, each that is named as an earlier draft of another, and that other.
pub(super) fn earlier_drafts<'a>(listed: &[&File<'a>]) -> Vec<(&'a str, &'a str)> {
    let mut alike: BTreeMap<(&str, &str), Vec<&File>> = BTreeMap::new();
    for file in listed {
        alike.entry((folder_of(file.path), &file.name.unversioned)).or_default().push(file);
    }
    let version = |file: &&File| file.name.version.unwrap_or(0);
    let mut drafts = Vec::new();
    for files in alike.into_values() {
        let Some(last) = files.iter().copied().max_by_key(version) else { continue };
        for file in files.into_iter().filter(|file| version(file) < version(&last)) {
            let is_same = !file.name.numbers.is_empty() || file.sample.share_in(&last.sample.sentences) >= SAME_TEXT;
            // A revision that has only been started does not yet stand for the text.
            if is_same && last.sample.words * 2 >= file.sample.words {
                drafts.push((file.path, last.path));
            }
        }
    }
    drafts
}

fn is_version_of(file: &File, other: &File) -> bool {
    let (a, b) = (&file.name, &other.name);
    let shares_text = || file.sample.sentences.len() > 2 && file.sample.share_in(&other.sample.sentences) >= SAME_TEXT;
    let has_its_number = a.numbers == b.numbers && a.series == b.series;
    let is_marked = a.version != b.version && a.unversioned.starts_with(&b.unversioned) && a.has("older");
    // “The Old Road” is no draft of “The Road”.
    let are_titles = a.numbers.is_empty() && a.words != b.words && a.words.last() == b.words.last();
    folder_of(file.path) == folder_of(other.path)
        && (a.unversioned == b.unversioned && !are_titles
            || has_its_number && (is_marked && !a.numbers.is_empty() || shares_text()))
}

impl<'a> Members<'a> {
    /// With `takes_all`, as in a project's `chapters`, a file needs no evidence for it.
    pub fn of(home: &'a str, files: &[&'a File<'a>], folders: &'a Folders, takes_all: bool) -> Members<'a> {
        let story: Vec<&File> = files.iter().copied().filter(|file| !file.is_matter()).collect();
        let total: f32 = story.iter().map(|file| file.sample.weight()).sum();
        let series = main_series(&story).filter(|(_, weight)| *weight >= total * 0.4).map(|(series, _)| series);
        let mut members = Members { home, folders, series, files: Vec::new(), superseded: Vec::new() };
        for file in files {
            let why = members.why_in(file).or(takes_all.then_some("it is in the project's chapters"));
            members.files.extend(why.map(|why| (*file, why)));
        }
        if !takes_all {
            members.drop_old_versions();
            members.narrow_to_one_file();
        }
        // With nothing that reads as a story yet, whatever is there is its start.
        if members.files.iter().all(|(file, _)| file.is_matter()) {
            let rest = if story.is_empty() { files } else { &story };
            members.files.retain(|_| !story.is_empty());
            members.files.extend(rest.iter().map(|file| (*file, "nothing else is likelier to be the story")));
        }
        members
    }

    fn is_in_series(&self, name: &Name) -> bool {
        self.series.is_some() && name.series.as_ref() == self.series
    }

    fn why_in(&self, file: &File) -> Option<&'static str> {
        let (name, sample, folder) = (&file.name, &file.sample, folder_of(file.path));
        let is_headed = matches!(sample.heading, Some((Kind::Chapter(_) | Kind::Unnumbered, _)));
        let is_in_matter = upward(folder).any(|folder| self.folders.name(folder).matter().is_some());
        let is_plain_number = name.series.as_ref().is_some_and(|(words, in_digits)| words.is_empty() && *in_digits);
        let is_folders_own = folder != self.home && is_a("home", &name.written.to_lowercase());
        if file.is_matter() || is_in_matter {
            Some("it is named as front or back matter")
        } else if self.is_in_series(name) {
            Some("it is numbered with the others")
        } else if name.is_chapter() || name.is_scene() {
            (sample.story > 0.25 || sample.words < 30).then_some("it is named as a chapter")
        } else if is_headed && sample.reads_as_story() {
            Some("it is headed as a chapter")
        } else if name.is_part() && sample.words < 100 || is_folders_own {
            Some("it is the title of a part")
        } else if self.series.is_none() || is_plain_number {
            sample.reads_as_story().then_some("it reads as narrative")
        } else {
            let is_in_chapter = folder != self.home && self.folders.name(folder).is_chapter();
            let is_only_one = self.series.is_some_and(|(words, _)| words != "scene") && is_in_chapter;
            (is_only_one && sample.reads_as_story()).then_some("it reads as narrative")
        }
    }

    fn drop_old_versions(&mut self) {
        let rank = |file: &File| (file.name.version.unwrap_or(0), file.path.ends_with(".md"), file.sample.words);
        let mut alike: BTreeMap<(&str, &[u32]), Vec<&File>> = BTreeMap::new();
        for (file, _) in &self.files {
            alike.entry((folder_of(file.path), &file.name.numbers)).or_default().push(file);
        }
        for mut files in alike.into_values() {
            files.sort_by_key(|file| std::cmp::Reverse(rank(file)));
            for (at, file) in files.iter().enumerate() {
                let later = files[..at].iter().find(|later| is_version_of(file, later));
                self.superseded.extend(later.map(|later| (file.path, later.path)));
            }
        }
        self.files.retain(|(file, _)| !self.superseded.iter().any(|(old, _)| *old == file.path));
    }

    /// One file among many may hold the whole book.
    fn narrow_to_one_file(&mut self) {
        let total: f32 = self.files.iter().map(|(file, _)| file.sample.weight()).sum();
        let is_whole = |file: &File| {
            let share = file.sample.weight() / total.max(1.0);
            !self.is_in_series(&file.name)
                && (file.sample.chapter_headings > 1 && share > 0.5 || file.sample.words > 7500 && share > 0.8)
        };
        if let Some(whole) = self.files.iter().map(|(file, _)| *file).find(|file| is_whole(file)) {
            self.files.retain(|(file, _)| {
                file.is_matter() || file.name.end() != 0 && file.sample.share_in(&whole.sample.sentences) < SAME_TEXT
            });
            self.files.push((whole, "it holds the whole book"));
        }
    }

    /// A prologue, an epilogue or a page of matter that is kept beside the book's folder.
    pub fn add_neighbour(&mut self, file: &'a File<'a>) {
        let is_had = self.files.iter().any(|(own, _)| {
            own.name.words == file.name.words || file.name.end() != 0 && own.name.end() == file.name.end()
        });
        if !is_had && (file.name.end() != 0 && file.sample.reads_as_story() || file.is_matter()) {
            self.files.push((file, "it is named as a chapter"));
        }
    }

    /// `listed` gives a file's place in a table of contents, if there is one.
    pub fn tree(&self, listed: &dyn Fn(&str) -> Option<usize>) -> Vec<Node<'a>> {
        self.nodes_in(self.home, &self.files.iter().collect::<Vec<_>>(), listed)
    }

    pub fn paths(&self) -> impl Iterator<Item = &'a str> {
        self.files.iter().map(|(file, _)| file.path)
    }

    fn nodes_in(
        &self,
        folder: &str,
        files: &[&(&'a File<'a>, &str)],
        listed: &dyn Fn(&str) -> Option<usize>,
    ) -> Vec<Node<'a>> {
        let (mut nodes, mut below) = (Vec::new(), BTreeMap::<&str, Vec<_>>::new());
        for &own in files {
            match upward(folder_of(own.0.path)).find(|inner| folder_of(inner) == folder) {
                Some(inner) => below.entry(inner).or_default().push(own),
                None => nodes.push(Node::of_file(own.0, own.1)),
            }
        }
        for (inner, files) in below {
            let (name, mut children) = (self.folders.name(inner), self.nodes_in(inner, &files, listed));
            // A folder's own page is inside it, as `index.md`, or beside it under the same name.
            let is_own = |it: &Node| {
                it.children.is_empty()
                    && (is_a("home", &it.name.written.to_lowercase()) || it.name.written == name.written)
            };
            let inside = children.iter().position(is_own).filter(|_| children.len() > 1).map(|at| children.remove(at));
            let beside =
                || nodes.iter().position(|it: &Node| it.children.is_empty() && it.name.written == name.written);
            let page = match (inside, beside()) {
                (None, Some(at)) => nodes.remove(at),
                (inside, _) => inside.unwrap_or_default(),
            };
            nodes.push(Node { is_matter: name.matter().is_some(), name, children, ..page });
        }
        self.sort(&mut nodes, listed);
        group_scenes(nodes)
    }

    fn sort(&self, nodes: &mut [Node], listed: &dyn Fn(&str) -> Option<usize>) {
        let is_numbered = |node: &Node| {
            !node.name.numbers.is_empty()
                && (self.is_in_series(&node.name)
                    || !node.children.is_empty()
                    || node.name.is_chapter() && !node.name.is_interlude()
                    || node.name.is_part()
                    || node.name.is_scene()
                    || node.name.written.starts_with(|c: char| c.is_ascii_digit()))
        };
        let end = |node: &Node| match node.name.matter().or(node.file.and_then(File::matter)) {
            _ if is_numbered(node)
                && (self.is_in_series(&node.name) || self.series.is_none() || !node.children.is_empty()) =>
            {
                0
            }
            Some(end) if node.is_matter => end,
            _ => match node.file.and_then(|file| file.sample.heading.as_ref()) {
                Some((Kind::Unnumbered, heading)) if node.name.end() == 0 => Name::of(heading).end(),
                _ => node.name.end(),
            },
        };
        let in_heading = |node: &Node| match node.file?.sample.heading {
            Some((Kind::Chapter(number) | Kind::Number(number), _)) => Some(i64::from(number)),
            _ => None,
        };
        let in_contents =
            |node: &Node| listed(node.file.or_else(|| node.children.first()?.file)?.path).map(|at| at as i64);
        let clues: [Clue; 3] = [&|node| node.file?.sample.order, &in_contents, &in_heading];
        let story: Vec<&Node> = nodes.iter().filter(|node| end(node) == 0).collect();
        let needs_clue = !story.iter().all(|node| is_numbered(node));
        let is_given = |clue: &Clue| story.iter().filter(|it| clue(it).is_some()).count() * 5 >= story.len() * 4;
        let clue = clues.into_iter().find(is_given).filter(|_| needs_clue);
        let place = |node: &Node| match clue {
            Some(clue) => vec![clue(node).unwrap_or(i64::MAX)],
            None if is_numbered(node) => node.name.numbers.iter().map(|&number| number.into()).collect(),
            None => vec![i64::MAX],
        };
        let by_name =
            |a: &Node, b: &Node| -> Ordering { natord::compare_ignore_case(&a.name.written, &b.name.written) };
        nodes.sort_by(by_name);
        nodes.sort_by_cached_key(|node| (end(node), place(node)));
    }
}

/// Files such as `ch02-scene3` and `2.3` are scenes, where most of a folder is named so.
fn group_scenes(nodes: Vec<Node>) -> Vec<Node> {
    let is_scene = |node: &Node| {
        let is_headed = node.file.is_some_and(|file| matches!(file.sample.heading, Some((Kind::Chapter(_), _))));
        let is_first = node.name.numbers.last().is_some_and(|last| *last <= 1);
        let is_counted = node
            .name
            .series
            .as_ref()
            .is_some_and(|(words, _)| words.is_empty() || words == "chapter" || words == "scene");
        let is_chapter_of_part =
            node.name.heading() == format!("Chapter {}", node.name.numbers.last().unwrap_or(&0)) && !is_first;
        node.children.is_empty()
            && node.name.numbers.len() == 2
            && node.name.numbers[0] < 1000
            && is_counted
            && (node.name.is_scene() || (is_first || !is_headed) && !is_chapter_of_part && !node.name.is_part())
    };
    let is_doubled = |node: &&Node| node.name.numbers.len() == 2 && node.name.numbers[0] == node.name.numbers[1];
    if nodes.iter().filter(|node| is_scene(node)).count() * 3 < nodes.len() * 2
        || nodes.iter().filter(is_doubled).count() * 2 > nodes.len()
    {
        return nodes;
    }
    let mut chapters: Vec<Node> = Vec::new();
    for node in nodes {
        let name = Name::of(&format!("Chapter {}", node.name.numbers.first().unwrap_or(&0)));
        match chapters.last_mut() {
            _ if node.name.numbers.len() != 2 || !node.children.is_empty() || node.is_matter => chapters.push(node),
            Some(last) if last.title == name.written => last.children.push(node),
            _ => chapters.push(Node { title: name.written.clone(), name, children: vec![node], ..Node::default() }),
        }
    }
    chapters
}
