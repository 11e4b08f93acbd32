//! What the author has laid down: the cast list, facts, notes and decisions about findings.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Category, Correction, Dependency, EntityKind, Gender, Mute, Note, Point, SceneMark, Secret, Thread};
use crate::manuscript::{Location, Manuscript, Span, one_line, prose_of};

/// The author's entries in `story/`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Canon {
    pub entities: Vec<CanonEntity>,
    pub facts: Vec<CanonFact>,
    pub notes: Vec<Note>,
    pub decisions: Vec<Decision>,
    pub corrections: Vec<Correction>,
    pub mutes: Vec<Mute>,
    pub scenes: Vec<SceneMark>,
    pub secrets: Vec<Secret>,
    pub threads: Vec<Thread>,
    pub dependencies: Vec<Dependency>,
    pub is_finished: bool,
}

impl Canon {
    /// Of the notes and secrets, as a verdict names the one that a passage goes against.
    pub fn entry_ids(&self) -> impl Iterator<Item = String> {
        self.notes.iter().map(Note::entry_id).chain(self.secrets.iter().map(Secret::entry_id))
    }
}

impl Note {
    pub fn entry_id(&self) -> String {
        stable_id(&["note", &self.text])
    }
}

impl Secret {
    pub fn entry_id(&self) -> String {
        let knowers = self.known.iter().map(|(who, at)| format!("{who} {}", at.chapter()));
        stable_id(&[&self.name, &knowers.chain(self.unaware.clone()).collect::<Vec<_>>().join(" ")])
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CanonEntity {
    pub id: Option<String>,
    pub name: String,
    #[serde(default)]
    pub kind: EntityKind,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    pub gender: Option<Gender>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CanonFact {
    pub id: String,
    /// A name, alias or id. Without one, the fact is about the world.
    pub entity: Option<String>,
    pub category: Option<Category>,
    pub attribute: String,
    #[serde(deserialize_with = "text_or_number")]
    pub value: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub locked: bool,
    /// Without one, it holds from the first page.
    pub from: Option<Point>,
    /// Phrases that go against it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub broken_by: Vec<String>,
    /// Set for a fact that comes from an earlier book, and is not in this one's files.
    #[serde(skip)]
    pub cited: Option<Arc<Citation>>,
}

fn text_or_number<'de, D: serde::Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a value is a number, or text in double quotes")]
    enum Written {
        Text(String),
        Number(i64),
    }
    Ok(match Written::deserialize(from)? {
        Written::Text(text) => text,
        Written::Number(number) => number.to_string(),
    })
}

/// A place outside the prose: in an earlier book of the series, in lore, or in the author's notes.
#[derive(Clone, Debug, PartialEq)]
pub struct Citation {
    pub book: String,
    /// "The Light, chapter 7".
    pub place: String,
    pub location: Option<Location>,
    /// It is the author's own word.
    pub is_note: bool,
}

/// The author's word that a finding is intended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub id: String,
    pub rule: String,
    #[serde(default)]
    pub reason: String,
    /// The lasting id of the entity concerned.
    pub entity: Option<String>,
    /// The id of the thread concerned.
    pub about: Option<String>,
    #[serde(flatten)]
    pub anchor: Anchor,
}

/// A place in the prose, held by its words so that it survives edits elsewhere and reordering.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Anchor {
    pub quote: String,
    #[serde(default)]
    pub before: String,
    #[serde(default)]
    pub after: String,
}

const NEIGHBOURING_WORDS: usize = 4;

fn has_markup(text: &str) -> bool {
    text.contains(['[', ']', '<', '>', '%', '&', '\\', '{', '`'])
        || ["---", "+++", "~~", "::", "=="].iter().any(|it| text.contains(it))
}

impl Anchor {
    pub fn of(book: &Manuscript, span: Span) -> Anchor {
        let [before, after] = book.around(span);
        let mut before: Vec<&str> = before.split_whitespace().rev().take(NEIGHBOURING_WORDS).collect();
        before.reverse();
        let after: Vec<&str> = after.split_whitespace().take(NEIGHBOURING_WORDS).collect();
        Anchor {
            quote: one_line(book.quote(span)),
            before: one_line(&before.join(" ")),
            after: one_line(&after.join(" ")),
        }
    }

    /// The same words with the same neighbours on at least one side. A copy of the sentence elsewhere is not it.
    pub fn matches(&self, other: &Anchor) -> bool {
        if self.quote == other.quote && (self.before == other.before || self.after == other.after) {
            return true;
        }
        // One that an earlier release stored has the file's markup, and its neighbours may be the halves of some.
        let is_marked_up = |it: &Anchor| [&it.quote, &it.before, &it.after].iter().any(|text| has_markup(text));
        let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
        is_marked_up(self) && !is_marked_up(other) && letters(&prose_of(&self.quote)) == letters(&other.quote)
    }

    /// Where it is now. Its neighbours choose among several copies of its words.
    pub fn find(&self, book: &Manuscript) -> Option<Span> {
        self.among(book.find_quote(&self.quote), book)
    }

    /// The same for many, in one pass over the book.
    pub fn find_all(anchors: &[&Anchor], book: &Manuscript) -> Vec<Option<Span>> {
        let quotes: Vec<&str> = anchors.iter().map(|it| it.quote.as_str()).collect();
        anchors.iter().zip(book.find_quotes(&quotes)).map(|(anchor, found)| anchor.among(found, book)).collect()
    }

    fn among(&self, mut found: Vec<Span>, book: &Manuscript) -> Option<Span> {
        if found.is_empty() && has_markup(&self.quote) {
            found = book.find_quote(&prose_of(&self.quote));
        }
        let beside = found.iter().find(|&&span| self.matches(&Anchor::of(book, span)));
        beside.or(found.first().filter(|_| found.len() == 1)).copied()
    }
}

/// Twelve hex digits that depend on the parts alone, on every machine and in every release.
pub fn stable_id(parts: &[&str]) -> String {
    Sha256::digest(parts.join("\u{1f}")).iter().take(6).map(|byte| format!("{byte:02x}")).collect()
}

impl CanonFact {
    /// What it gives a value to.
    pub fn matter(&self) -> (Option<&str>, &str) {
        (self.entity.as_deref(), &self.attribute)
    }
}
