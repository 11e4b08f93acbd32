use super::{Conflict, Rule, Severity, Story, Subtype};
use crate::check::voice::{Counts, DRIFTS, Voice, authorship};
use crate::ledger::Passage;

pub static RULE: Rule = Rule {
    name: "voice-drift",
    subtype: Subtype::STYLE,
    severity: Severity::Minor,
    summary: "A model's chapter is far from your own voice, by the figures",
    reason: "The figures are measured from your own prose, and from story/voice.md.",
    page: "\
Catches a draft, or an accepted chapter of a model's, whose sentences, paragraphs, dialogue, punctuation, small words,
person or tense are much further from yours than your own chapters are. `throughline voice` gives the figures.

Lets pass: your own chapters, however they vary; and anything under 150 words.",
    check,
    ..Rule::USUAL
};

fn check(story: &Story) -> Vec<Conflict> {
    let (book, writing) = (story.book, story.writing);
    let has_any = writing.draft.is_some() || !writing.written.is_empty();
    let Some(voice) = has_any.then(|| Voice::of(book, writing, None)).flatten() else { return Vec::new() };
    let conflict = |(chapter, _): (&crate::manuscript::Chapter, bool)| {
        let drift = voice
            .drift(&Counts::of(chapter.paragraphs.clone().map(|at| book.text(at))))
            .filter(|it| it.distance > DRIFTS)?;
        let message = format!("The voice drifts from yours: {}", drift.figures.join("; "));
        Some(Conflict {
            passage: Passage::whole(book.opening(chapter.paragraphs.start)),
            message,
            confidence: 0.8,
            ..Conflict::default()
        })
    };
    book.chapters.iter().zip(authorship(book, writing).0).filter(|it| it.1).filter_map(conflict).collect()
}
