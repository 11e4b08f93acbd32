//! From a tree of folders, or of an index's entries, to parts, chapters and scenes.

use super::index::{Index, IndexEntry};
use super::names::{Name, folder_of, in_words, last_part, stem};
use super::{File, Placed, Role};
use crate::manuscript::heading::Kind;
use crate::manuscript::{HeadingKind, heading_kind};

/// In words. A page that only announces a part or gives an epigraph has fewer.
const SHORTEST_CHAPTER: usize = 150;
/// In words. Files of a folder that are usually this long are more likely chapters than scenes.
const USUAL_CHAPTER: usize = 1200;
/// A book seldom has more parts than this, or a chapter more scenes.
const MOST_PARTS: usize = 7;
const MOST_SCENES: usize = 7;

#[derive(Default)]
pub(super) struct Node<'a> {
    pub file: Option<&'a File<'a>>,
    /// Of the folder, or of the entry's title.
    pub name: Name,
    /// What an index calls it.
    pub title: String,
    pub is_matter: bool,
    /// An index has it only as a title over some pages.
    pub is_section: bool,
    pub why: String,
    pub children: Vec<Node<'a>>,
}

impl<'a> Node<'a> {
    pub fn of_file(file: &'a File, why: impl Into<String>) -> Node<'a> {
        Node {
            file: Some(file),
            name: file.name.clone(),
            is_matter: file.is_matter(),
            why: why.into(),
            ..Node::default()
        }
    }

    /// The entries below one at some depth. Those that `file_of` gives no file and that have nothing below are left out.
    pub fn of_index(
        index: &Index,
        entries: &mut std::iter::Peekable<std::slice::Iter<IndexEntry>>,
        above: Option<usize>,
        file_of: &impl Fn(&IndexEntry) -> Option<&'a File<'a>>,
    ) -> Vec<Node<'a>> {
        let mut all = Vec::new();
        while let Some(entry) = entries.next_if(|entry| Some(entry.depth) > above) {
            let mut node =
                file_of(entry).map_or_else(Node::default, |it| Node::of_file(it, format!("{} lists it", index.file)));
            node.title = match &entry.file {
                Some(page) if node.file.is_none() && entry.title.is_empty() => in_words(stem(page)),
                _ => entry.title.clone(),
            };
            let titled = Name::of(&node.title);
            node.is_matter |= entry.is_matter || titled.matter().is_some() && !node.name.is_chapter();
            if node.file.is_none() || titled.is_part() || titled.is_chapter() {
                node.name = titled;
            }
            node.is_section = entry.file.is_none();
            node.children = Node::of_index(index, entries, Some(entry.depth), file_of);
            let is_notes = node.file.is_none() && node.name.has_only(&["note", "maybe-note"]);
            if !is_notes && (node.file.is_some() || !node.children.is_empty()) {
                all.push(node);
            }
        }
        all
    }

    fn heading_kind(&self) -> Option<Kind> {
        self.file?.sample.heading.as_ref().map(|(kind, _)| *kind)
    }

    fn words(&self) -> usize {
        self.file.map_or(0, |file| file.sample.words)
    }

    fn is_named_as_part(&self) -> bool {
        self.name.is_part() || matches!(self.heading_kind(), Some(Kind::Part(_)))
    }

    fn is_named_as_chapter(&self) -> bool {
        self.name.is_chapter() || matches!(self.heading_kind(), Some(Kind::Chapter(_) | Kind::Unnumbered))
    }

    /// It has no story of its own.
    fn is_bare(&self) -> bool {
        self.file.is_none_or(|file| file.sample.words < SHORTEST_CHAPTER && !file.sample.reads_as_story())
    }

    /// It is a part's own page, which is slight beside the chapters below it and has no scene.
    fn introduces_its_chapters(&self) -> bool {
        let chapters: Vec<usize> =
            self.children.iter().filter(|it| it.is_named_as_chapter()).map(Node::words).collect();
        chapters.len() * 2 > self.children.len()
            && !self.is_named_as_chapter()
            && self.words() * 3 * chapters.len() < chapters.iter().sum()
            && self.file.is_some_and(|file| !file.sample.is_surely_story())
    }

    fn heading(&self) -> String {
        let from_front_matter = self.file.and_then(|file| file.sample.title.clone());
        let own = Some(self.title.clone()).filter(|title| !title.is_empty()).or(from_front_matter);
        match (own, self.name.heading()) {
            (Some(own), named) if heading_kind(&own) == HeadingKind::Title && named.starts_with("Chapter ") => {
                format!("{}: {own}", named.split(':').next().unwrap_or_default())
            }
            (Some(own), _) => own,
            (None, named) => named,
        }
    }

    /// Whether what is below it are the scenes of one chapter, if its name or theirs tells.
    fn is_named_for_scenes(&self) -> Option<bool> {
        let most =
            |is: &dyn Fn(&Node) -> bool| 2 * self.children.iter().filter(|it| is(it)).count() > self.children.len();
        if self.is_named_as_part() || self.is_matter || self.name.numbers.is_empty() && self.name.has_only(&["book"]) {
            Some(false)
        } else if self.is_named_as_chapter() || most(&|it| it.name.is_scene()) {
            Some(true)
        } else if self.is_section
            || most(&|it| it.is_named_as_chapter())
            || self.children.iter().any(|it| !it.children.is_empty())
        {
            Some(false)
        } else {
            None
        }
    }

    /// The same, by their number and their length. It is one of `groups` that have anything below.
    fn is_shaped_like_a_chapter(&self, groups: usize) -> bool {
        let mut lengths: Vec<usize> = self.children.iter().map(Node::words).collect();
        lengths.sort_unstable();
        let counts_on =
            self.children[0].name.numbers.first().is_some_and(|first| *first > 1 && !self.name.numbers.contains(first));
        if lengths.len() == 1 || (!self.is_bare() || groups > MOST_PARTS) && lengths.len() <= 2 * MOST_SCENES {
            return true;
        }
        !counts_on && lengths[lengths.len() / 2] < USUAL_CHAPTER && lengths.len() <= MOST_SCENES
    }

    fn with_files(&self) -> Vec<&Node<'a>> {
        self.file.map(|_| self).into_iter().chain(self.children.iter().flat_map(Node::with_files)).collect()
    }

    fn placed(&self, role: Role) -> Option<Placed> {
        let mut placed = Placed::new(self.file?.path, role, self.why.clone());
        placed.naming.heading = self.heading();
        Some(placed)
    }

    fn lay_out_chapter(&self, book: &mut Vec<Placed>) {
        let scenes = self.with_files();
        let headed = scenes.iter().filter(|it| it.heading_kind().is_some()).count();
        for (at, scene) in scenes.iter().enumerate() {
            let Some(mut placed) = scene.placed(if at == 0 { Role::Chapter } else { Role::Scene }) else { continue };
            if at == 0 {
                let heads_chapter = scene.heading_kind().is_some() && (headed == 1 || self.file.is_some());
                let is_whole = scenes.len() == 1 && scene.file.is_some_and(|it| it.sample.title.is_some());
                placed.naming.heading = if is_whole { scene.heading() } else { self.heading() };
                placed.naming.chapter = (!heads_chapter && !is_whole).then(|| self.heading());
            } else if self.file.is_none() && self.title.is_empty() {
                placed.why = format!("it is a scene of {}", last_part(folder_of(&placed.name)));
            }
            book.push(placed);
        }
    }
}

/// Adds the files of some nodes to the book, in order.
pub(super) fn lay_out(nodes: &[Node], is_matter: bool, book: &mut Vec<Placed>) {
    let groups = nodes.iter().filter(|node| !node.children.is_empty()).count();
    // An author lays out all of a book in one way, so a group whose name does not tell is judged with the others.
    let voters = || nodes.iter().filter(|node| !node.children.is_empty() && !node.is_matter && node.name.end() == 0);
    let vote = |is_for_scenes: bool| if is_for_scenes { 1 } else { -1 };
    let mut votes: isize = voters().filter_map(Node::is_named_for_scenes).map(vote).sum();
    if votes == 0 {
        votes = voters().map(|node| vote(node.is_shaped_like_a_chapter(groups))).sum();
    }
    for node in nodes {
        let (is_group, is_matter, start) = (!node.children.is_empty(), is_matter || node.is_matter, book.len());
        if is_group && !is_matter && node.is_named_for_scenes().unwrap_or(votes > 0) {
            node.lay_out_chapter(book);
            continue;
        }
        let is_only_a_title = (node.is_bare() || node.introduces_its_chapters())
            && node.file.is_some_and(|file| file.sample.chapter_headings == 0);
        let is_divider = is_only_a_title && (is_group || node.is_named_as_part() && node.words() > 0);
        book.extend(node.placed(if is_matter || is_divider { Role::Matter } else { Role::Chapter }));
        if let Some(page) = book.get_mut(start).filter(|page| page.role == Role::Matter) {
            page.why =
                if is_matter { "it is named as front or back matter" } else { "it is the title of a part" }.into();
        }
        lay_out(&node.children, is_matter, book);
        // One folder that holds the whole book is no part of it.
        let is_container =
            node.name.numbers.is_empty() && node.name.has_only(&["book"]) || groups == 1 && !node.is_named_as_part();
        let is_dated = matches!(node.name.numbers[..], [1900..2100, _, _]);
        if !is_matter
            && (is_divider || is_group && !is_container && !is_dated)
            && let Some(first) = book.get_mut(start).filter(|first| first.naming.part.is_none())
        {
            let own = node.file.and_then(|file| file.sample.heading.clone()).map(|(_, text)| text);
            let name = own.unwrap_or_else(|| node.heading().trim_start_matches("1. ").into());
            first.naming.part = Some(if name.is_empty() { format!("Part {}", node.name.written) } else { name });
        }
    }
}

/// In a book of long chapters, a short page with no number before the first is matter. One after the last may
/// only be waiting to be written.
pub(super) fn mark_front_matter<'a>(book: &mut [Placed], file_of: impl Fn(&str) -> Option<&'a File<'a>>) {
    let words = |placed: &Placed| file_of(&placed.name).map_or(0, |file| file.sample.words);
    let mut lengths: Vec<usize> = book.iter().filter(|it| it.role == Role::Chapter).map(words).collect();
    lengths.sort_unstable();
    let usual = lengths.get(lengths.len() / 2).copied().unwrap_or(0);
    let is_slight = |placed: &Placed| {
        let Some(file) = file_of(&placed.name) else { return false };
        let is_named = file.name.is_chapter()
            || heading_kind(&placed.naming.heading) != HeadingKind::Title && !placed.naming.heading.starts_with("1. ");
        let is_headed = matches!(file.sample.heading, Some((Kind::Chapter(_) | Kind::Unnumbered | Kind::Number(_), _)));
        let is_numbered = file.name.numbers.first().is_some_and(|number| *number > 0);
        let is_short = file.sample.words < SHORTEST_CHAPTER && usual > 4 * SHORTEST_CHAPTER;
        let is_no_story = !file.sample.reads_as_story() && file.sample.words > 0 && usual >= SHORTEST_CHAPTER;
        (is_short || is_no_story) && !is_named && !is_headed && !is_numbered && placed.naming.chapter.is_none()
    };
    for at in 0..book.len() {
        let is_front = book[..at]
            .iter()
            .all(|it| it.role == Role::Matter || file_of(&it.name).is_some_and(|it| it.name.end() < 0));
        let has_scenes = book.get(at + 1).is_some_and(|next| next.role == Role::Scene);
        if !is_front {
            break;
        } else if book[at].role == Role::Chapter && !has_scenes && is_slight(&book[at]) {
            (book[at].role, book[at].why) = (Role::Matter, "it comes before the chapters, and is not like them".into());
        }
    }
}
