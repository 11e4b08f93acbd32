//! A contradiction, with its passages and its explanation.

use std::sync::Arc;

use super::story::Story;
use super::{Rule, Settings, Severity};
use crate::ledger::{Assertion, Citation, Claim, EntityId, Passage, Status, Voice};
use crate::manuscript::{Manuscript, capitalise, one_line};

/// What a rule reports: one root cause.
#[derive(Clone, Debug, Default)]
pub struct Conflict {
    pub subject: EntityId,
    pub passage: Passage,
    pub evidence: Vec<Passage>,
    pub further: Vec<Passage>,
    /// Reads on from the place: "Mara speaks, but she died in chapter 7".
    pub message: String,
    pub confidence: f32,
    pub breaks_lock: bool,
    pub cited: Option<Arc<Citation>>,
    /// The thread that it is about. Several can be found at the same words.
    pub about: Option<String>,
}

/// A claim's part in a conflict's confidence. In a short story two doubtful readings seldom clash by chance, so a clash
/// is itself a sign that both were read rightly.
fn weight(story: &Story, claim: &Claim) -> f32 {
    if claim.is_read() { claim.confidence.powf(1.15 - 0.85 * story.shortness()) } else { claim.confidence }
}

impl Conflict {
    /// `None` if the later claim is the author's, which cannot be the one at fault.
    pub fn between(story: &Story, earlier: &Claim, later: &Claim, message: String) -> Option<Conflict> {
        // A model lists few facts, so it may well have passed over a release or a handing back. The judge decides those.
        let ends_unremarked = matches!(
            earlier.assertion,
            Assertion::Status(Status::Missing | Status::Imprisoned) | Assertion::HeldBy { .. } | Assertion::At { .. }
        );
        let is_partial =
            ends_unremarked && !earlier.locked && [earlier, later].iter().any(|it| it.voice == Voice::Model);
        let is_hedged = matches!(later.assertion, Assertion::Acts { is_hedged: true, .. });
        Some(Conflict {
            subject: later.subject,
            passage: later.passage?,
            evidence: Vec::from_iter(earlier.passage),
            further: Vec::new(),
            message,
            confidence: weight(story, earlier)
                * weight(story, later)
                * if is_partial || is_hedged { 0.45 } else { 1.0 },
            breaks_lock: earlier.locked,
            cited: earlier.cited.clone(),
            about: None,
        })
    }

    pub fn scaled(self, by: f32) -> Conflict {
        Conflict { confidence: (self.confidence * by).min(0.99), ..self }
    }

    /// A long book has many more chances to put two doubtful readings side by side, so doubt counts for more in it.
    pub fn length_adjusted(self, story: &Story) -> Conflict {
        Conflict { confidence: self.confidence.powf(2.2 - 1.25 * story.shortness()), ..self }
    }

    /// Conflicts with one cause, as one: the first that is about as sure as any, with the others listed under it.
    pub fn merge(mut conflicts: Vec<Conflict>) -> Option<Conflict> {
        let surest = conflicts.iter().map(|it| it.confidence).reduce(f32::max)?;
        conflicts.retain(|it| it.confidence >= 0.7 * surest);
        let mut first = conflicts.remove(conflicts.iter().position(|it| it.confidence >= 0.92 * surest)?);
        first.further.extend(conflicts.iter().map(|it| it.passage).filter(|it| it.quote != first.passage.quote));
        first.further.dedup_by_key(|passage| passage.quote);
        Some(Conflict { confidence: surest, ..first })
    }
}

/// How much surer a claim is for the others that agree with it. What a book says again and again is beyond doubt,
/// however unsure each telling is.
pub fn attestation<'a>(claim: &Claim, agreeing: impl Iterator<Item = &'a Claim>) -> f32 {
    let together = 1.0 - agreeing.map(|it| 1.0 - it.confidence).product::<f32>();
    together.min(0.98).max(claim.confidence) / claim.confidence.max(f32::EPSILON)
}

#[derive(Clone, Debug)]
pub struct Finding {
    /// Made from the rule and the words quoted, so edits elsewhere leave it alone.
    pub id: String,
    pub rule: &'static Rule,
    pub severity: Severity,
    pub confidence: f32,
    pub subject: EntityId,
    /// "Chapter 12, paragraph 4".
    pub place: String,
    /// "Mara speaks, but she died in chapter 7."
    pub summary: String,
    /// Why it is a contradiction.
    pub argument: String,
    pub passage: Passage,
    pub evidence: Vec<Passage>,
    /// Other passages with the same cause.
    pub further: Vec<Passage>,
    /// Evidence in an earlier book.
    pub cited: Option<Arc<Citation>>,
    pub about: Option<String>,
    pub breaks_lock: bool,
    pub is_doubtful: bool,
    /// The id of the author's decision that it is intended, or of the mute that covers it.
    pub decision: Option<String>,
}

/// The rules word their messages for a name, and the player's is "You".
fn to_the_player(message: &str) -> String {
    let message = one_line(message);
    let message = message.strip_prefix("You's").map_or(message.clone(), |rest| format!("Your{rest}"));
    message.replace(" You's", " your").replace("You is ", "You are ").replace("You has ", "You have ")
}

impl Finding {
    pub(super) fn new(rule: &'static Rule, conflict: Conflict, book: &Manuscript, settings: &Settings) -> Finding {
        Finding {
            id: String::new(),
            rule,
            severity: if conflict.breaks_lock { Severity::Critical } else { settings.severity(rule) },
            confidence: conflict.confidence,
            subject: conflict.subject,
            place: book.place(conflict.passage.quote),
            summary: format!(
                "{}.",
                if book.options().addresses_player {
                    to_the_player(&conflict.message)
                } else {
                    one_line(&conflict.message)
                }
            ),
            argument: rule.reason.into(),
            passage: conflict.passage,
            evidence: conflict.evidence,
            further: conflict.further,
            cited: conflict.cited,
            about: conflict.about,
            breaks_lock: conflict.breaks_lock,
            is_doubtful: conflict.confidence < settings.min_confidence(rule),
            decision: None,
        }
    }

    pub fn message(&self) -> String {
        format!("{}: {}", self.place, self.summary)
    }

    /// Whether it is shown without being asked for.
    pub fn stands(&self) -> bool {
        !self.is_doubtful && self.decision.is_none()
    }

    /// "The Light, chapter 7 has: Mara died."
    pub fn earlier_book(&self) -> Option<String> {
        let cited = self.cited.as_ref()?;
        Some(format!(
            "{} has: {}",
            if cited.is_note { capitalise(&cited.place) } else { cited.place.clone() },
            one_line(&cited.location.as_ref()?.quote)
        ))
    }

    pub fn reasoning(&self, book: &Manuscript) -> String {
        let quoted =
            |passage: &Passage| format!("{} has: {}", book.place(passage.quote), one_line(book.quote(passage.quote)));
        let quotes: Vec<String> =
            self.earlier_book().into_iter().chain(self.evidence.iter().chain([&self.passage]).map(quoted)).collect();
        format!("{} {}", quotes.join(" "), self.argument)
    }
}
