//! The entries that the author writes in `story/`, beyond the cast and its facts. Each `id` may be left out by hand.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Anchor, Passage};
use crate::manuscript::Manuscript;

/// A chapter: by its number, or by words in it, which follow it if it moves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a chapter's number, or { chapter = 3, quote = \"words in it\" }")]
pub enum Point {
    Chapter(u32),
    Quoted { chapter: u32, quote: String },
}

/// Where a point now is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placed {
    /// From 1. It may not be written yet, and 0 is before the story.
    pub chapter: u32,
    pub passage: Option<Passage>,
}

impl Point {
    /// Stored ids are made from this, so it never changes.
    pub fn id_part(point: Option<&Point>) -> String {
        match point {
            None => "None".into(),
            Some(Point::Chapter(chapter)) => format!("Some(Chapter({chapter}))"),
            Some(Point::Quoted { chapter, quote }) => {
                format!("Some(Quoted {{ chapter: {chapter}, quote: {quote:?} }})")
            }
        }
    }

    pub fn at(book: &Manuscript, quote: crate::manuscript::Span) -> Point {
        // A few words are enough to find it by, and outlast more edits than the whole sentence would.
        let words: Vec<&str> = book.quote(quote).split_whitespace().take(8).collect();
        Point::Quoted { chapter: book.chapter_number(quote.paragraph), quote: words.join(" ") }
    }

    /// As it was written down.
    pub fn chapter(&self) -> u32 {
        let (Point::Chapter(chapter) | Point::Quoted { chapter, .. }) = *self;
        chapter
    }

    /// A quote that has left the text is added to `lost`, and its chapter's number stands in.
    pub fn place(&self, book: &Manuscript, lost: &mut Vec<String>) -> Placed {
        let chapter = self.chapter();
        let written = book.chapters.get((chapter as usize).wrapping_sub(1));
        let mut span = written.and_then(|it| it.paragraphs.clone().next()).map(|first| book.opening(first));
        if let Point::Quoted { quote, .. } = self {
            let nearest =
                book.find_quote(quote).into_iter().min_by_key(|it| book.chapter_number(it.paragraph).abs_diff(chapter));
            if nearest.is_none() {
                lost.push(format!("chapter {chapter} stands in for words that are no longer in the text: {quote}"));
            }
            span = nearest.map(|words| book.sentence_around(words)).or(span);
        }
        Placed {
            chapter: span.map_or(chapter, |it| book.chapter_number(it.paragraph)),
            passage: span.map(Passage::whole),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The passage does not say it.
    Dismissed,
    /// Nothing in the book gives the attribute the value `to`.
    Retired,
    /// It is so or, with `to`, it has that value.
    Confirmed,
    Locked,
    /// The passage is about `to`.
    SomeoneElse,
    /// The passage is a memory, dream or letter.
    AnotherTime,
    /// The story changes here, so the rule `to` holds nothing earlier against what follows.
    Changed,
}

impl Verdict {
    /// Stored ids are made from this, so it never changes.
    pub fn id_part(self) -> &'static str {
        match self {
            Verdict::Dismissed => "Dismissed",
            Verdict::Retired => "Retired",
            Verdict::Confirmed => "Confirmed",
            Verdict::Locked => "Locked",
            Verdict::SomeoneElse => "SomeoneElse",
            Verdict::AnotherTime => "AnotherTime",
            Verdict::Changed => "Changed",
        }
    }
}

/// The author's word on what the reader made of one passage.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Correction {
    pub id: String,
    pub verdict: Verdict,
    pub entity: String,
    /// Without one, it is about all that the passage says of the entity.
    pub attribute: Option<String>,
    pub to: Option<String>,
    pub at: Option<Anchor>,
}

/// Findings that are not wanted: of a rule, about an entity, or both.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mute {
    pub id: String,
    pub rule: Option<String>,
    pub entity: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SceneKind {
    #[default]
    Present,
    Flashback,
    Dream,
    FlashForward,
}

impl SceneKind {
    pub const ALL: [SceneKind; 4] =
        [SceneKind::Present, SceneKind::Flashback, SceneKind::Dream, SceneKind::FlashForward];

    pub fn key(self) -> &'static str {
        ["present", "flashback", "dream", "flash-forward"][self as usize]
    }
}

/// "1953", "1953-03" or "1953-03-02", in any calendar that counts up.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct SceneDate(Vec<u32>);

impl TryFrom<String> for SceneDate {
    type Error = String;

    fn try_from(text: String) -> Result<SceneDate, String> {
        let parts = text.split('-').map(|part| part.trim().parse()).collect::<Result<_, _>>();
        parts.map(SceneDate).map_err(|_| format!("“{text}” is no date. Write 1953, 1953-03 or 1953-03-02"))
    }
}

impl From<SceneDate> for String {
    fn from(date: SceneDate) -> String {
        date.0.iter().map(|part| format!("{part:02}")).collect::<Vec<_>>().join("-")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SceneMark {
    pub id: String,
    #[serde(default)]
    pub kind: SceneKind,
    pub date: Option<SceneDate>,
    /// It takes place just before this.
    pub before: Option<Point>,
    /// Any words of the scene.
    pub at: Anchor,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Secret {
    pub id: String,
    pub name: String,
    /// Words that give it away. Without any, its name does.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub phrases: Vec<String>,
    /// Nothing may refer to it before this.
    pub established: Option<Point>,
    /// Where each character learns it.
    pub known: BTreeMap<String, Point>,
    /// Those who do not learn it in what is written so far.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unaware: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Thread {
    pub id: String,
    pub text: String,
    pub planted: Option<Point>,
    pub earliest: Option<u32>,
    pub deadline: Option<u32>,
    pub paid: Option<Point>,
    /// Words that pay it off, for when `paid` is not given.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub phrases: Vec<String>,
}

/// Both are written "Mara Voss: rank".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dependency {
    pub id: String,
    pub fact: String,
    pub rests_on: String,
}
