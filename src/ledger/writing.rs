//! The record of the chapter loop: what is asked of a writer, what has passed which gate, and whose prose is whose.

use serde::{Deserialize, Serialize};

use super::stable_id;

/// `[writing]` in `throughline.toml`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Instructions {
    /// A chapter's length. Without it, that of the author's own.
    pub words: Option<u32>,
    pub style: String,
    /// How often a failed draft goes back to the writer.
    pub rounds: u32,
    /// For the facts in a brief.
    pub brief_tokens: u32,
}

impl Default for Instructions {
    fn default() -> Instructions {
        Instructions { words: None, style: String::new(), rounds: 3, brief_tokens: 700 }
    }
}

/// A fact that every brief has or, if `dropped`, that none has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pin {
    pub id: String,
    /// Its id in a brief.
    pub fact: String,
    /// What it said, for people.
    #[serde(default)]
    pub text: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub dropped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Gate {
    Outline,
    Continuity,
    Reader,
}

impl Gate {
    /// Stored ids are made from this, so it never changes.
    pub fn id_part(self) -> &'static str {
        match self {
            Gate::Outline => "Outline",
            Gate::Continuity => "Continuity",
            Gate::Reader => "Reader",
        }
    }
}

/// An approval or a waiver. It is for one text, so any edit to that withdraws it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pass {
    pub id: String,
    pub gate: Gate,
    pub chapter: u32,
    /// A fingerprint of the text.
    pub text: String,
    #[serde(default)]
    pub day: String,
    /// Given by `--approve-outlines`, and not by the author's own hand.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub delegated: bool,
    /// The author's reason.
    pub waived: Option<String>,
}

/// How a draft that is not yet in the manuscript stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Drafting {
    pub id: String,
    pub chapter: u32,
    /// A fingerprint of the outline that it was written to.
    pub outline: String,
    /// A fingerprint of the draft as the model left it.
    pub text: String,
    /// How often it has gone back to the writer.
    pub rounds: u32,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unfinished: bool,
    /// For a revision, a fingerprint of the chapter that it is to take the place of.
    pub revises: Option<String>,
    /// What the writer was last told to mend.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub report: String,
    /// While a rewrite is unfinished, the text that it is a rewrite of.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub earlier: String,
}

/// Prose of a model's in the manuscript, which is no guide to the author's voice.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Written {
    pub id: String,
    /// The lasting id of the chapter, if it is all the model's.
    pub chapter: Option<String>,
    /// Its paragraphs' marks, in hex.
    pub paragraphs: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rubric {
    /// For the mean of the scores, which run from 1 to 5.
    pub pass_mark: f64,
    /// No one score may be under this.
    pub least: f64,
    #[serde(rename = "criterion")]
    pub criteria: Vec<Criterion>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Criterion {
    pub name: String,
    pub question: String,
}

impl Default for Rubric {
    fn default() -> Rubric {
        let criteria = [
            ("clarity", "Can a reader follow who is there, where they are and what happens?"),
            ("character", "Do people act and speak as themselves, for reasons that a reader can see?"),
            ("movement", "Does something change, at a pace that holds the attention?"),
            ("prose", "Is the language exact and alive, without padding, repetition or cliché?"),
            ("ending", "Does it end where it should, and make a reader want to go on or feel it complete?"),
        ];
        let criteria = criteria.map(|(name, question)| Criterion { name: name.into(), question: question.into() });
        Rubric { pass_mark: 3.4, least: 2.0, criteria: criteria.into() }
    }
}

impl Rubric {
    pub fn fingerprint(&self) -> String {
        let marks = format!("{} {}", self.pass_mark, self.least);
        let words = self.criteria.iter().flat_map(|it| [it.name.as_str(), &it.question]);
        stable_id(&words.chain([marks.as_str()]).collect::<Vec<_>>())
    }

    pub fn passes(&self, report: &Report) -> bool {
        let is_met =
            |it: &Criterion| report.scores.iter().any(|own| own.criterion == it.name && own.score >= self.least);
        self.criteria.iter().all(is_met) && report.mean() >= self.pass_mark
    }
}

/// A reader's scores for one text of a chapter, by one rubric.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    /// A model's name, or "a person".
    pub by: String,
    pub text: String,
    pub rubric: String,
    pub summary: String,
    #[serde(rename = "score")]
    pub scores: Vec<Score>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Score {
    pub criterion: String,
    pub score: f64,
    pub comment: String,
    pub quote: String,
}

impl Report {
    pub fn mean(&self) -> f64 {
        let mean = self.scores.iter().map(|it| it.score).sum::<f64>() / self.scores.len().max(1) as f64;
        (mean * 100.0).round() / 100.0
    }

    pub fn lines(&self) -> Vec<String> {
        let line = |it: &Score| {
            let quote = if it.quote.is_empty() { String::new() } else { format!(" (“{}”)", it.quote) };
            format!("{} {}: {}{quote}", it.criterion, it.score, it.comment).trim_end_matches([':', ' ']).to_owned()
        };
        self.scores.iter().map(line).chain(Some(self.summary.clone()).filter(|it| !it.is_empty())).collect()
    }
}

/// All of the above, for one story.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Writing {
    pub instructions: Instructions,
    pub rubric: Rubric,
    pub pins: Vec<Pin>,
    pub passes: Vec<Pass>,
    pub draftings: Vec<Drafting>,
    pub written: Vec<Written>,
    /// A premise, and a line for each chapter.
    pub plan: String,
    /// Prose in the voice that the story is to have.
    pub sample: String,
    /// The chapter, from 0, that is only a draft.
    pub draft: Option<usize>,
}

/// The same for the same words, however they are spaced.
pub fn text_id(text: &str) -> String {
    stable_id(&text.split_whitespace().collect::<Vec<_>>())
}

impl Writing {
    pub fn pass(&self, gate: Gate, chapter: u32, text: &str) -> Option<&Pass> {
        // A chapter's place may change after it is read, and its words are enough to know it by.
        self.passes
            .iter()
            .find(|it| it.gate == gate && it.text == text && (gate == Gate::Reader || it.chapter == chapter))
    }
}
