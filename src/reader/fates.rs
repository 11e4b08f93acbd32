//! Weighs each report of a death against the rest of the book.
//!
//! Hints add up: a funeral, a widow and a remark together are a death. And a doubtful report of someone who then goes
//! on living for chapters was a rumour, a figure of speech or a misreading.

use rustc_hash::FxHashMap;

use crate::ledger::{Assertion, EntityId, Frame, Ledger, Status, Voice};
use crate::manuscript::Manuscript;

/// A death told this plainly stands however much its subject does afterwards.
const BEYOND_DOUBT: f32 = 0.9;
/// Paragraphs of later life that overturn any lesser report.
const OVERTURNING: usize = 4;
const OFTEN_NAMED: usize = 12;
const WELL_KNOWN: usize = 8;

pub fn weigh(ledger: &mut Ledger, book: &Manuscript) {
    let mut lives: FxHashMap<EntityId, Vec<u32>> = FxHashMap::default();
    for claim in ledger
        .claims
        .iter()
        .filter(|it| matches!(it.assertion, Assertion::Acts { .. }) && it.is_present() && it.confidence >= 0.43)
    {
        let paragraphs = lives.entry(claim.subject).or_default();
        paragraphs.extend((paragraphs.last() != Some(&claim.told())).then_some(claim.told()));
    }
    let mut reports: FxHashMap<EntityId, Vec<u32>> = FxHashMap::default();
    for claim in
        ledger.claims.iter().filter(|it| it.assertion == Assertion::Status(Status::Dead) && it.confidence >= 0.5)
    {
        reports.entry(claim.subject).or_default().push(claim.told());
    }
    let mut named: FxHashMap<EntityId, Vec<u32>> = FxHashMap::default();
    ledger.mentions.iter().for_each(|it| named.entry(it.entity).or_default().push(it.passage.quote.paragraph));
    let named_after =
        |who: EntityId, told: u32| named.get(&who).map_or(0, |it| it.len() - it.partition_point(|&at| at <= told));
    let scene = |paragraph: u32| book.paragraphs[paragraph as usize].scene;
    let mut doubt: FxHashMap<EntityId, f32> = FxHashMap::default();
    for claim in ledger.claims.iter_mut().filter(|claim| claim.voice != Voice::Author) {
        let Assertion::Status(status @ (Status::Dead | Status::Missing | Status::Imprisoned)) = claim.assertion else {
            continue;
        };
        let (life, told) = (lives.get(&claim.subject).map_or(&[][..], Vec::as_slice), claim.told());
        let later = &life[life.partition_point(|&paragraph| paragraph <= told)..];
        let plain = claim.confidence >= BEYOND_DOUBT && claim.frame == Frame::Narration;
        let gets_up = later.first().is_some_and(|&next| next <= told + 3 && scene(next) == scene(told));
        let repeats_in_all = reports.get(&claim.subject).map_or(0, Vec::len);
        // It takes more to believe a rumour of someone whom the book has shown alive time and again.
        let rumour = claim.confidence < 0.8
            && (claim.frame != Frame::Narration || claim.confidence < 0.65)
            && repeats_in_all <= 1
            && life.len() - later.len() > WELL_KNOWN;
        let repeats = reports
            .get(&claim.subject)
            .filter(|_| status == Status::Dead)
            .map_or(0, |it| it.len() - it.partition_point(|&at| at <= told));
        let against = later.len().saturating_sub(repeats);
        // A real death is spoken of again, if its subject is.
        let unremarked =
            status == Status::Dead && repeats_in_all <= 1 && named_after(claim.subject, told) >= OFTEN_NAMED;
        if !plain
            && (unremarked
                || against >= OVERTURNING
                || gets_up && repeats == 0
                || claim.confidence < 0.7 && against >= 2)
        {
            claim.confidence *= 0.5;
        } else if status == Status::Dead {
            let doubt = doubt.entry(claim.subject).or_insert(1.0);
            claim.confidence *= if rumour { 0.62 } else { 1.0 };
            *doubt *= 1.0 - claim.confidence * if claim.confidence < 0.4 { 0.4 } else { 1.0 };
            claim.confidence = claim.confidence.max((1.0 - *doubt).min(0.89));
        }
    }
}
