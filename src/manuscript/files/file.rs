//! What one file's name and text say of its role.

use std::sync::LazyLock;

use regex::Regex;

use super::names::{self, Name, folder_of, last_part};
use super::survey::{Folders, Purpose};
use super::{Index, Role, Sample};
use crate::manuscript::heading::Kind;
use crate::manuscript::pattern;

/// A file with this share of its sentences in the book is a copy.
const COPIED: f32 = 0.4;

/// “Chapter 9 (cut)”, “Chapter 9: moved to chapter 12”. A bare “Cut” or “Deleted” may be a title.
static SET_ASIDE: LazyLock<Regex> = LazyLock::new(|| {
    let gone = r"(merged|folded|moved|combined|replaced|superseded) (into|to|with|by) (chapter|ch\.?|scene) *[0-9]";
    pattern(&format!(r"(?i)[-—–:(\[] *{gone}|[(\[](cut|deleted|unused|scrapped|obsolete|deprecated|do not use)[)\]]"))
});

pub(super) struct File<'a> {
    pub path: &'a str,
    pub name: Name,
    pub sample: &'a Sample,
}

impl File<'_> {
    /// -2 for front matter, 2 for back matter.
    pub fn matter(&self) -> Option<i8> {
        let headed = match &self.sample.heading {
            Some((Kind::Chapter(_) | Kind::Unnumbered, _)) => return None,
            Some((Kind::Matter, heading)) => Name::of(heading).matter(),
            _ => None,
        };
        // `prologue.md` is also where a preface is kept.
        let is_preface = headed.is_some() && self.name.end() != 0 && !self.sample.is_surely_story();
        self.name
            .matter()
            .or(headed)
            .filter(|_| self.sample.chapter_headings < 2 && (!self.name.is_chapter() || is_preface))
    }

    pub fn is_matter(&self) -> bool {
        self.matter().is_some()
    }

    /// Its text and its number or its title outweigh any word in its name.
    fn is_plainly_chapter(&self) -> bool {
        let is_titled = self.name.words.first().is_some_and(|word| ["the", "a", "an"].contains(&word.as_str()));
        self.tells_a_story() && (!self.name.numbers.is_empty() || self.sample.chapter_headings > 0)
            || is_titled && self.sample.is_surely_story()
    }

    fn is_in_numbered_folder(&self) -> bool {
        let folder = Name::of(last_part(folder_of(self.path)));
        let is_numbered = folder.is_chapter() && !folder.numbers.is_empty();
        is_numbered || folder.is_part() || folder.written.starts_with(char::is_numeric)
    }

    fn tells_a_story(&self) -> bool {
        self.sample.is_plainly_story() || self.sample.reads_as_story() && self.sample.chapter_headings > 0
    }

    /// A README or a licence, unless the story itself was written there.
    fn is_about_the_folder(&self) -> bool {
        let is_whole_book = self.sample.chapter_headings > 2 && self.sample.words > 5000;
        let is_a_title = self.sample.is_surely_story() && !self.name.written.to_lowercase().starts_with("readme");
        self.name.is("about")
            && !is_a_title
            && !(self.tells_a_story() && (is_whole_book || self.is_in_numbered_folder()))
    }

    fn is_home_page(&self) -> bool {
        let (name, sample) = (&self.name, self.sample);
        let is_contents = matches!(sample.heading, Some((Kind::Contents, _))) && sample.chapter_headings == 0
            || name.title().to_lowercase().ends_with("contents");
        let holds_story = sample.is_surely_story()
            || matches!(sample.heading, Some((Kind::Matter, _)))
            || self.is_plainly_chapter()
            || self.tells_a_story() && sample.words > 500
            || sample.chapter_headings > 1 && sample.reads_as_story();
        (name.is("home") && !self.is_in_numbered_folder() || is_contents) && !holds_story
            || sample.is_list_of_links && !name.is_part()
    }

    fn is_named_as_note(&self) -> bool {
        let (name, sample) = (&self.name, self.sample);
        let is_only_that = name.has_only(&["note"]) && !name.has("book");
        let ends_so = name.words.last().is_some_and(|word| names::is_a("note", word))
            && !(sample.reads_as_story() && name.words.len() > 2);
        (is_only_that || ends_so) && !self.is_plainly_chapter()
            || name.has_only(&["note", "maybe-note"]) && name.numbers.is_empty() && !sample.is_plainly_story()
            || name.has("note") && !sample.reads_as_story() && sample.words > 0
    }

    /// What its name or its front matter settles, wherever it lies.
    pub fn verdict(&self) -> Option<(Role, &'static str)> {
        let (name, sample) = (&self.name, self.sample);
        let is_summary = name.has("note") && sample.words > 0;
        if self.is_about_the_folder() {
            Some((Role::Ignored, "it is about the folder, and not part of the book"))
        } else if self.is_home_page() && !is_summary {
            Some((Role::Ignored, "it is a home page or a list of contents"))
        } else if name.has_only(&["aside"]) && name.numbers.is_empty() && !self.is_plainly_chapter() {
            Some((Role::Ignored, "its name says that it was set aside"))
        } else if sample.heading.as_ref().is_some_and(|(_, heading)| SET_ASIDE.is_match(heading)) {
            Some((Role::Ignored, "its heading says that it was set aside"))
        } else if sample.is_marked_as_note && !self.is_plainly_chapter() {
            Some((Role::Note, "its front matter says so"))
        } else if self.is_home_page() || !self.is_matter() && self.is_named_as_note() {
            Some((Role::Note, "it is named as a note"))
        } else {
            None
        }
    }
}

/// The role of a file that is not in the book. `book` has the hashes of the book's sentences.
pub(super) fn left_over(
    file: &File,
    folders: &Folders,
    home: &str,
    book: &[u64],
    index: Option<&Index>,
) -> (Role, String) {
    let within = |purpose| folders.outermost(file.path, purpose, home);
    let is_copy = file.sample.share_in(book) >= COPIED;
    let is_story = file.sample.is_plainly_story()
        || file.name.is_chapter() && (file.sample.reads_as_story() || file.sample.words == 0);
    let verdict = file.verdict();
    if let Some(folder) = within(Purpose::Aside) {
        (Role::Ignored, format!("it is in {folder}/, which is set aside"))
    } else if let Some((Role::Ignored, why)) = verdict
        && (within(Purpose::Notes).is_none() || file.name.is("about"))
    {
        (Role::Ignored, why.into())
    } else if is_copy && file.sample.sentences.len() * 2 > book.len() {
        (Role::Ignored, "it is a compiled copy of the book".into())
    } else if is_copy && file.sample.reads_as_story() {
        (Role::Ignored, "it is a copy or another draft of text that is in the book".into())
    } else if let Some(folder) = within(Purpose::Notes) {
        (Role::Note, format!("it is in {folder}/"))
    } else if let Some((role, why)) = verdict {
        (role, why.into())
    } else if let Some(folder) = within(Purpose::Drafts) {
        (Role::Ignored, format!("it is in {folder}/, which is another draft"))
    } else if let Some(index) = index
        && (is_story || file.sample.words == 0 || file.is_matter())
    {
        (Role::Ignored, format!("{} does not list it", index.file))
    } else if is_story && folders.home_of(file.path) != home {
        (Role::Ignored, "it reads as narrative, but is not with the chapters".into())
    } else if file.sample.reads_as_story() {
        (Role::Note, "it is not named or numbered like the chapters".into())
    } else {
        (Role::Note, "it does not read as narrative".into())
    }
}
