//! The author's corrections, applied to the claims that they name before anything is built on those.

use super::authored::{entity, typed};
use crate::ledger::{Anchor, Assertion, Claim, Correction, EntityId, Frame, Record, Verdict, Voice};
use crate::manuscript::{Manuscript, Span};
use crate::reader::Given;

pub fn apply(record: &mut Record, book: &Manuscript, given: &Given) {
    let mut gone = vec![false; record.claims.len()];
    let mut causes: Vec<(usize, Claim)> = Vec::new();
    let anchors: Vec<&Anchor> = given.corrections.iter().filter_map(|it| it.at.as_ref()).collect();
    let mut places = Anchor::find_all(&anchors, book).into_iter();
    for correction in given.corrections {
        let quote = correction.at.as_ref().map(|anchor| places.next().flatten().ok_or(&anchor.quote)).transpose();
        let Ok(quote) = quote.map_err(|quote| {
            record
                .plot
                .lost
                .push(format!("the passage of correction {} is no longer in the text: {quote}", correction.id))
        }) else {
            continue;
        };
        let (subjects, to) = (record.find(&correction.entity), correction.to.clone().unwrap_or_default());
        if let (Verdict::Changed, Some(quote)) = (correction.verdict, quote) {
            record.plot.changes.extend(subjects.iter().map(|&subject| (to.clone(), subject, quote.paragraph)));
        }
        if let (Verdict::SomeoneElse, Some(quote)) = (correction.verdict, quote) {
            let new = entity(record, &to);
            let spoken = record
                .speech
                .iter_mut()
                .filter(|it| quote.overlaps(it.span) && it.speaker.is_some_and(|it| subjects.contains(&it)));
            if correction.attribute.as_deref() == Some("speaker") {
                for speech in spoken {
                    speech.speaker = Some(new);
                }
            }
        }
        for at in named_by(record, correction, &subjects, quote) {
            let mut claim = record.claims[at].clone();
            match correction.verdict {
                Verdict::Dismissed | Verdict::Retired => gone[at] = true,
                Verdict::SomeoneElse => reattribute(record, &mut claim, &to),
                Verdict::AnotherTime => (claim.frame, claim.time.earlier) = (Frame::OtherTime, true),
                Verdict::Changed => {
                    let cause =
                        |assertion| (at, Claim { assertion, confidence: 1.0, voice: Voice::Author, ..claim.clone() });
                    causes.extend((given.cause_of)(&to, &claim).map(cause));
                    claim.voice = Voice::Author;
                }
                Verdict::Confirmed | Verdict::Locked => {
                    if let Some((category, attribute, _)) = record.describe(&claim)
                        && !to.is_empty()
                    {
                        let stated = || Assertion::Stated { category, attribute: attribute.clone(), value: to.clone() };
                        claim.assertion = typed(record, &attribute, &to).unwrap_or_else(stated);
                    }
                    (claim.confidence, claim.voice) = (1.0, Voice::Author);
                    claim.locked |= correction.verdict == Verdict::Locked;
                }
            }
            record.claims[at] = claim;
        }
    }
    causes.sort_by_key(|(at, _)| *at);
    for (at, cause) in causes.into_iter().rev() {
        record.claims.insert(at, cause);
        gone.insert(at, false);
    }
    let mut gone = gone.into_iter();
    record.claims.retain(|_| gone.next() != Some(true));
}

fn named_by(record: &Record, correction: &Correction, subjects: &[EntityId], quote: Option<Span>) -> Vec<usize> {
    let near = quote.map_or(0..record.claims.len(), |quote| record.claim_places(quote.paragraph..quote.paragraph + 1));
    let is_meant = |claim: &Claim| {
        let within = |quote: Span| claim.passage.is_some_and(|it| (quote.start..quote.end).contains(&it.focus.start));
        let sets = |wanted: &String| {
            record.describe(claim).is_some_and(|(_, attribute, value)| {
                attribute == *wanted
                    && (correction.verdict != Verdict::Retired || correction.to.as_ref().is_none_or(|it| *it == value))
            })
        };
        subjects.contains(&claim.subject) && quote.is_none_or(within) && correction.attribute.as_ref().is_none_or(sets)
    };
    near.filter(|&at| is_meant(&record.claims[at])).collect()
}

/// The speech of the paragraph goes with its tag, and so does whatever the speaker said of themselves in it.
fn reattribute(record: &mut Record, claim: &mut Claim, to: &str) {
    let (old, new, paragraph) = (claim.subject, entity(record, to), claim.told());
    claim.subject = new;
    if matches!(claim.assertion, Assertion::Acts { act: crate::ledger::Act::Speaks, .. }) {
        let spoken = record.speech.iter_mut().filter(|it| it.span.paragraph == paragraph && it.speaker == Some(old));
        for speech in spoken {
            speech.speaker = Some(new);
        }
        for said in
            record.claims.iter_mut().filter(|it| it.told() == paragraph && it.voice == Voice::Speaker(Some(old)))
        {
            (said.voice, said.subject) =
                (Voice::Speaker(Some(new)), if said.subject == old { new } else { said.subject });
        }
    }
}
