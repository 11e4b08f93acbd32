//! Who is really in a scene, and when and where it is.

use std::ops::Range;

use super::trusted::SURE;
use crate::ledger::{Act, Assertion, CONFIDENT, Claim, EntityId, EntityKind, Record};
use crate::manuscript::{Manuscript, capitalise, one_line};

/// Words such as "the next morning" set a scene only if they come in its first few paragraphs.
const OPENING: u32 = 3;
const SURE_OF_SPEAKER: f32 = 0.9;

/// Whoever has done nothing for this many paragraphs may have slipped away unremarked.
const QUIET: u32 = 12;

/// Those who surely act or speak in some paragraphs and have not left, the latest first.
pub fn present(record: &Record, paragraphs: Range<u32>) -> Vec<EntityId> {
    // Each sign: its paragraph, whose it is, and whether they go out.
    let mut signs: Vec<(u32, EntityId, bool)> = Vec::new();
    for speech in record.speech_in(paragraphs.clone()) {
        let speaker = speech.speaker.filter(|_| speech.confidence >= SURE_OF_SPEAKER);
        signs.extend(speaker.map(|id| (speech.span.paragraph, id, false)));
    }
    for claim in record.claims_in(paragraphs.clone()).iter().filter(|it| it.is_present() && it.confidence >= SURE) {
        if let Assertion::Acts { act, is_hedged, .. } = claim.assertion
            && (!is_hedged || act == Act::Leaves)
        {
            signs.push((claim.told(), claim.subject, act == Act::Leaves));
        }
    }
    signs.sort_by_key(|(at, ..)| *at);
    let mut met = rustc_hash::FxHashSet::default();
    let last_signs = signs.iter().rev().filter(|(_, id, _)| met.insert(*id));
    // The card goes where the scene goes, so the last one seen has not left it.
    let latest = signs.last().map_or(0, |it| it.0);
    let stays = last_signs.filter(|&&(at, _, leaves)| at + QUIET > latest && (!leaves || at == latest));
    let is_someone = |id: &EntityId| {
        record.entity(*id).kind == EntityKind::Character && (record.entity(*id).is_named || *id == record.narrator)
    };
    stays.map(|it| it.1).filter(is_someone).collect()
}

pub fn distinct(ids: impl Iterator<Item = EntityId>) -> Vec<EntityId> {
    let mut seen = rustc_hash::FxHashSet::default();
    ids.filter(|id| seen.insert(*id)).collect()
}

/// The place where one of those present was last said to be.
pub fn place(record: &Record, paragraphs: Range<u32>, present: &[EntityId]) -> Option<EntityId> {
    let is_here =
        |it: &&Claim| it.is_present() && it.confidence >= CONFIDENT && it.frame == crate::ledger::Frame::Narration;
    record.claims_in(paragraphs).iter().rev().filter(is_here).find_map(|claim| match claim.assertion {
        Assertion::At { place, .. } if present.contains(&claim.subject) => Some(place),
        _ => None,
    })
}

/// The scene's date, or the words that it opens with if they say how much later it is.
pub fn time(book: &Manuscript, record: &Record, scene: Range<u32>) -> Option<String> {
    let claims = record.claims_in(scene.clone()).iter().rev();
    claims.filter(|it| it.is_present() && it.confidence >= SURE).find_map(|claim| match &claim.assertion {
        Assertion::Dated { date, topic } if topic.is_empty() => Some(date.to_string()),
        Assertion::Elapsed { exact: true, .. } if claim.told() < scene.start + OPENING => {
            let passage = claim.passage.filter(|it| it.focus.start - it.quote.start < 12)?;
            let rest = &book.text(claim.told())[passage.focus.end as usize..];
            let end = passage.focus.end + if rest.starts_with(" later") { 6 } else { 0 };
            Some(format!("“{}”", capitalise(&one_line(book.quote(crate::manuscript::Span { end, ..passage.quote })))))
        }
        _ => None,
    })
}
