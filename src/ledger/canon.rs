//! What the author has laid down: the cast list, facts, notes and decisions about findings.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Category, EntityKind, Gender, Note};
use crate::manuscript::{Manuscript, Span, one_line};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Canon {
    pub entities: Vec<CanonEntity>,
    pub facts: Vec<CanonFact>,
    pub notes: Vec<Note>,
    pub decisions: Vec<Decision>,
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CanonFact {
    /// A name, alias or id. Without one, the fact is about the world.
    pub entity: Option<String>,
    pub category: Option<Category>,
    pub attribute: String,
    pub value: String,
    #[serde(default)]
    pub locked: bool,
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
    #[serde(flatten)]
    pub anchor: Anchor,
}

/// A place in the prose, held by its words so that it survives edits elsewhere and reordering.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Anchor {
    pub quote: String,
    #[serde(default)]
    pub before: String,
    #[serde(default)]
    pub after: String,
}

const NEIGHBOURING_WORDS: usize = 4;

impl Anchor {
    pub fn of(book: &Manuscript, span: Span) -> Anchor {
        let (file, bytes) = book.bytes(span);
        let text = &book.files[file].text;
        let mut before: Vec<&str> = text[..bytes.start].split_whitespace().rev().take(NEIGHBOURING_WORDS).collect();
        before.reverse();
        let after: Vec<&str> = text[bytes.end..].split_whitespace().take(NEIGHBOURING_WORDS).collect();
        Anchor {
            quote: one_line(book.quote(span)),
            before: one_line(&before.join(" ")),
            after: one_line(&after.join(" ")),
        }
    }

    /// The same words with the same neighbours on at least one side. A copy of the sentence elsewhere is not it.
    pub fn matches(&self, other: &Anchor) -> bool {
        self.quote == other.quote && (self.before == other.before || self.after == other.after)
    }

    pub fn is_in(&self, book: &Manuscript) -> bool {
        let longest = self.quote.split(' ').max_by_key(|word| word.len()).unwrap_or_default();
        let holding = (0..book.paragraphs.len() as u32).filter(|&at| book.text(at).contains(longest));
        holding.into_iter().any(|at| one_line(book.text(at)).contains(&self.quote))
    }
}

/// Twelve hex digits that depend on the parts alone, on every machine and in every release.
pub fn stable_id(parts: &[&str]) -> String {
    Sha256::digest(parts.join("\u{1f}")).iter().take(6).map(|byte| format!("{byte:02x}")).collect()
}
