//! Weighs each report of a death, an arrest or a disappearance against the rest of the book.
//!
//! Hints add up: a funeral, a widow and a remark together are a death. And a doubtful report of someone who then goes
//! on living for chapters was a rumour, a figure of speech or a misreading.

use rustc_hash::FxHashMap;

use crate::ledger::{Assertion, Claim, EntityId, Frame, Record, Status, Voice};
use crate::manuscript::{Manuscript, Span};

/// A death told this plainly stands however much its subject does afterwards.
const BEYOND_DOUBT: f32 = 0.9;
/// Paragraphs of later life that overturn any lesser report.
const OVERTURNING: usize = 4;
/// Someone named this often after a death that is never spoken of again did not die.
const OFTEN_NAMED: usize = 12;
/// Paragraphs of earlier life that make someone a main character.
const WELL_KNOWN: usize = 8;

/// What the whole book has on one person. The lists are in order of telling.
#[derive(Default)]
struct Life {
    acts: Vec<u32>,
    named: Vec<Span>,
    deaths: Vec<u32>,
    /// Some report of the death names them, and is not just about "he".
    named_dead: bool,
    /// The chance that every hint so far is wrong, once there is one.
    doubt: Option<f32>,
}

fn after(paragraphs: &[u32], told: u32) -> &[u32] {
    &paragraphs[paragraphs.partition_point(|&at| at <= told)..]
}

impl Life {
    fn is_named_in(&self, claim: &Claim) -> bool {
        claim.passage.is_some_and(|passage| self.named.binary_search(&passage.quote).is_ok())
    }

    fn overturns(&self, claim: &Claim, status: Status, book: &Manuscript) -> bool {
        let (told, is_death) = (claim.told(), status == Status::Dead);
        let scene = |paragraph: u32| book.paragraphs[paragraph as usize].scene;
        let later = after(&self.acts, told);
        let repeats = if is_death { after(&self.deaths, told).len() } else { 0 };
        let gets_up = later.first().is_some_and(|&next| next <= told + 3 && scene(next) == scene(told));
        let named_later = self.named.len() - self.named.partition_point(|quote| quote.paragraph <= told);
        let unremarked = is_death && self.deaths.len() <= 1 && named_later >= OFTEN_NAMED;
        let enough = if claim.confidence < 0.7 { OVERTURNING / 2 } else { OVERTURNING };
        unremarked || gets_up && repeats == 0 || later.len().saturating_sub(repeats) >= enough
    }

    /// Nothing more is done by them, and they are hardly named again.
    fn is_last_word(&self, claim: &Claim) -> bool {
        after(&self.acts, claim.told()).is_empty()
            && self.named.iter().rev().nth(2).is_none_or(|it| it.paragraph <= claim.told())
    }

    /// It takes more than one remark, or any number about "him", to kill off a main character.
    fn is_rumour(&self, claim: &Claim) -> bool {
        let told_plainly = claim.frame == Frame::Narration && claim.confidence >= 0.65;
        let well_known = self.acts.len() - after(&self.acts, claim.told()).len() > WELL_KNOWN;
        !told_plainly
            && claim.confidence < 0.8
            && (well_known && self.deaths.len() <= 1 && !(self.is_named_in(claim) && self.is_last_word(claim))
                || !self.named_dead && self.named.len() > OFTEN_NAMED)
    }
}

/// `draft` is a chapter that is on trial, so nothing in it can overturn a death.
pub fn weigh(record: &mut Record, book: &Manuscript, draft: Option<usize>) {
    let on_trial = draft.and_then(|at| book.chapters.get(at)).map_or(0..0, |it| it.paragraphs.clone());
    let mut lives: FxHashMap<EntityId, Life> = FxHashMap::default();
    for it in record.mentions.iter().filter(|it| !on_trial.contains(&it.passage.quote.paragraph)) {
        lives.entry(it.entity).or_default().named.push(it.passage.quote);
    }
    for life in lives.values_mut() {
        life.named.sort_unstable();
    }
    for claim in &record.claims {
        let life = lives.entry(claim.subject).or_default();
        match claim.assertion {
            Assertion::Acts { .. }
                if claim.is_present()
                    && !on_trial.contains(&claim.told())
                    && claim.time.at == claim.told()
                    && claim.confidence >= if life.is_named_in(claim) { 0.74 } else { 0.43 }
                    && life.acts.last() != Some(&claim.told()) =>
            {
                life.acts.push(claim.told())
            }
            Assertion::Status(Status::Dead) if claim.confidence >= 0.38 => {
                life.deaths.push(claim.told());
                life.named_dead |= life.is_named_in(claim);
            }
            _ => {}
        }
    }
    for claim in record.claims.iter_mut().filter(|claim| claim.voice != Voice::Author && claim.time.at == claim.told())
    {
        let Assertion::Status(status @ (Status::Dead | Status::Missing | Status::Imprisoned)) = claim.assertion else {
            continue;
        };
        let life = lives.entry(claim.subject).or_default();
        let is_plain = claim.confidence >= BEYOND_DOUBT && claim.frame == Frame::Narration;
        if !is_plain && life.overturns(claim, status, book) {
            claim.confidence *= 0.5;
        } else if status == Status::Dead {
            claim.confidence *= if life.is_rumour(claim) { 0.55 } else { 1.0 };
            let weight = if claim.confidence < 0.45 && !life.is_named_in(claim) { 0.3 } else { 1.0 };
            let doubt = life.doubt.insert(life.doubt.unwrap_or(1.0) * (1.0 - weight * claim.confidence));
            claim.confidence = claim.confidence.max((1.0 - *doubt).min(0.89));
        }
    }
}
