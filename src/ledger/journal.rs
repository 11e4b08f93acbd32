//! The journal's entries: the author's notes, and lines made from the record.

use serde::{Deserialize, Serialize};

use super::Passage;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    Character,
    Place,
    #[default]
    Fact,
    Promise,
    Thread,
}

impl EntryKind {
    pub const ALL: [EntryKind; 5] =
        [EntryKind::Character, EntryKind::Place, EntryKind::Fact, EntryKind::Promise, EntryKind::Thread];

    pub fn key(self) -> &'static str {
        ["character", "place", "fact", "promise", "thread"][self as usize]
    }
}

/// A line that the author wrote.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Note {
    #[serde(default)]
    pub id: String,
    #[serde(default)]
    pub kind: EntryKind,
    /// Empty where the author has only struck out the entry that it replaces.
    #[serde(default)]
    pub text: String,
    /// Words that call it to mind. Without any, its capitalised words do.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<String>,
    /// The id of a derived entry that yields to this note.
    pub replaces: Option<String>,
    /// In play: what it corrects, and the first scene to be written with it.
    pub was: Option<String>,
    pub scene: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub id: String,
    pub kind: EntryKind,
    pub text: String,
    /// The names that call it to mind.
    pub keys: Vec<String>,
    /// `None` for the author's own.
    pub source: Option<Passage>,
    pub by_author: bool,
}

/// Whether a text has some words whole, as they are written.
pub fn has_word(text: &str, words: &str) -> bool {
    // Scripts written without spaces have no word edges to look for.
    let joins = |c: Option<char>| c.is_some_and(|c| c.is_alphanumeric() && c < '\u{2E80}');
    let is_whole = |(at, _)| {
        let before = joins(text[..at].chars().next_back()) && joins(words.chars().next());
        !(before || joins(text[at + words.len()..].chars().next()) && joins(words.chars().next_back()))
    };
    !words.is_empty() && text.match_indices(words).any(is_whole)
}

impl Entry {
    pub fn of_note(note: &Note) -> Entry {
        let words = note.text.split(|c: char| !c.is_alphanumeric());
        let capitalised =
            words.filter(|word| word.starts_with(char::is_uppercase) && word.chars().count() > 2 && *word != "The");
        let keys = if note.keys.is_empty() { capitalised.map(str::to_owned).collect() } else { note.keys.clone() };
        let text = crate::manuscript::one_line(&note.text);
        Entry { id: note.id.clone(), kind: note.kind, text, keys, source: None, by_author: true }
    }

    /// The first of its keys that the text has as a whole word, in any letter case and any script.
    pub fn key_in(&self, text: &str) -> Option<&str> {
        let text = text.to_lowercase();
        self.keys.iter().map(String::as_str).find(|key| has_word(&text, &key.to_lowercase()))
    }
}
