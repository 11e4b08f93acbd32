use super::{Conflict, Rule, Severity, Story, Subtype};
use crate::ledger::{Passage, PlacedThread};

pub static RULE: Rule = Rule {
    name: "thread-timing",
    subtype: Subtype::ABANDONED,
    severity: Severity::Major,
    summary: "A promise or thread pays off early, is overdue, or is left open in a finished book",
    reason: "Your list of threads says when it may and must resolve.",
    page: "\
Catches a thread that pays off before its earliest chapter or before it is planted; one that is unpaid once the book has
gone past its deadline; and, with `finished = true` in throughline.toml, one that is still open.

Lets pass: a thread whose deadline is the last chapter written so far; and a vow in the prose that you have not made a
thread of.",
    check,
    ..Rule::USUAL
};

fn check(story: &Story) -> Vec<Conflict> {
    story.record.plot.threads.iter().filter_map(|thread| mistimed(story, thread)).collect()
}

fn mistimed(story: &Story, thread: &PlacedThread) -> Option<Conflict> {
    let (written, label) = (story.book.chapters.len() as u32, |number| story.book.chapter_label(number));
    let (text, planted) = (thread.text.trim_end_matches('.'), thread.planted.passage);
    let paid = thread.paid.filter(|it| it.chapter <= written);
    let earliest = thread.earliest.unwrap_or(0).max(thread.planted.chapter);
    let (passage, evidence, fault) = match (paid, thread.deadline) {
        (Some(paid), _) if paid.chapter < earliest => {
            (paid.passage, planted, format!("pays off here, but may not before {}", label(earliest)))
        }
        (Some(paid), Some(due)) if paid.chapter > due => {
            (paid.passage, planted, format!("pays off here, but was due by {}", label(due)))
        }
        (None, Some(due)) if written > due => {
            (planted, None, format!("is overdue: it was to pay off by {}", label(due)))
        }
        (None, _) if story.record.plot.is_finished => {
            (planted, None, "is still open, and the book is marked finished".into())
        }
        _ => return None,
    };
    let first = (!story.book.paragraphs.is_empty()).then(|| Passage::whole(story.book.opening(0)));
    let message = format!("The thread “{text}” {fault}");
    Some(Conflict {
        passage: passage.or(first)?,
        evidence: Vec::from_iter(evidence),
        message,
        confidence: 1.0,
        about: Some(thread.id.clone()),
        ..Conflict::default()
    })
}
