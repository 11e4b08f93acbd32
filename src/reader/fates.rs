//! Weighs each report of a death against the rest of the book.
//!
//! Hints add up: a funeral, a widow and a remark together are a death. And a doubtful report of someone who then goes
//! on living for chapters was a rumour, a figure of speech or a misreading.

use rustc_hash::FxHashMap;

use crate::ledger::{Assertion, CONFIDENT, EntityId, Frame, Ledger, Status, Voice};
use crate::manuscript::Manuscript;

/// A death told this plainly stands however much its subject does afterwards.
const BEYOND_DOUBT: f32 = 0.9;
/// Paragraphs of later life that overturn any lesser report.
const OVERTURNING: usize = 3;

pub fn weigh(ledger: &mut Ledger, _book: &Manuscript) {
    let mut lives: FxHashMap<EntityId, Vec<u32>> = FxHashMap::default();
    for claim in ledger
        .claims
        .iter()
        .filter(|it| matches!(it.assertion, Assertion::Acts { .. }) && it.is_present() && it.confidence >= CONFIDENT)
    {
        let paragraphs = lives.entry(claim.subject).or_default();
        paragraphs.extend((paragraphs.last() != Some(&claim.told())).then_some(claim.told()));
    }
    let mut doubt: FxHashMap<EntityId, f32> = FxHashMap::default();
    for claim in ledger.claims.iter_mut().filter(|claim| claim.voice != Voice::Author) {
        let Assertion::Status(status @ (Status::Dead | Status::Missing | Status::Imprisoned)) = claim.assertion else {
            continue;
        };
        let life = lives.get(&claim.subject).map_or(&[][..], Vec::as_slice);
        let later = life.len() - life.partition_point(|&paragraph| paragraph <= claim.told());
        let plain = claim.confidence >= BEYOND_DOUBT && claim.frame == Frame::Narration;
        if later >= OVERTURNING && !plain {
            claim.confidence *= 0.5;
        } else if status == Status::Dead {
            let doubt = doubt.entry(claim.subject).or_insert(1.0);
            *doubt *= 1.0 - claim.confidence;
            claim.confidence = claim.confidence.max((1.0 - *doubt).min(0.89));
        }
    }
}
