//! Which of the reader's facts are sure enough to stand beside the draft. No line is better than a false one.

use rustc_hash::FxHashMap;

use crate::ledger::{Assertion, CONFIDENT, Claim, EntityId, EntityKind, Fact, Moment, Record, Status};

pub const SURE: f32 = 0.72;
/// For looks, ties and the like, of which one line holds several.
const SURE_OF_DETAIL: f32 = 0.84;
/// Who someone is matters most, and is seldom told twice.
const SURE_OF_WORK: f32 = 0.8;
/// For looks that are told once, of “her” or “him”.
const SURE_OF_PRONOUN: f32 = 0.9;
/// Guesses at whom a word means go wrong together, so that they seem to bear each other out.
const SURE_OF_GUESS: f32 = 0.96;
/// For a death after which its subject goes on acting more often than a slip would have them do.
const SURE_OF_DEATH: f32 = 0.93;
const MOST_SLIPS: usize = 3;
/// For how many paragraphs someone is taken to have a weapon still.
const IN_HAND: u32 = 150;

/// What the book has said to give one attribute one value.
#[derive(Default)]
struct Support {
    paragraphs: usize,
    last: Option<u32>,
    /// The last of them by the moment in question.
    latest: u32,
    /// A sentence that names its subject says so.
    is_by_name: bool,
    /// A paragraph that names its subject says so, with no guess at who is meant.
    is_outright: bool,
}

pub struct Trust<'a> {
    record: &'a Record,
    moment: Moment,
    /// The paragraphs in which each person surely acts, in the whole book.
    acts: FxHashMap<EntityId, Vec<u32>>,
    support: FxHashMap<(EntityId, String, String), Support>,
}

fn is_detail(record: &Record, claim: &Claim) -> bool {
    let is_of_the_kind = matches!(
        claim.assertion,
        Assertion::Looks { .. } | Assertion::Age(_) | Assertion::Kin { .. } | Assertion::Stated { .. }
    );
    is_of_the_kind && record.entity(claim.subject).kind == EntityKind::Character
}

impl<'a> Trust<'a> {
    pub fn at(record: &'a Record, moment: Moment) -> Trust<'a> {
        let mut trust = Trust { record, moment, acts: FxHashMap::default(), support: FxHashMap::default() };
        for claim in record.claims.iter().filter(|it| it.confidence >= CONFIDENT && it.is_read()) {
            let told = claim.told();
            if matches!(claim.assertion, Assertion::Acts { .. }) && claim.is_present() && claim.confidence >= SURE {
                trust.acts.entry(claim.subject).or_default().push(told);
            } else if is_detail(record, claim)
                && let Some((_, attribute, value)) = record.describe(claim)
            {
                let is_named = record.is_named_in_paragraph(claim);
                let support = trust.support.entry((claim.subject, attribute, value)).or_default();
                support.paragraphs += usize::from(support.last.replace(told) != Some(told));
                support.latest = if told <= moment.told { told } else { support.latest };
                support.is_by_name |= record.is_named_in_sentence(claim);
                support.is_outright |= !claim.is_guessed && (is_named || record.narrators.contains(&claim.subject));
            }
        }
        trust
    }

    pub fn keep_sure(&self, facts: &mut Vec<Fact>) {
        facts.retain(|fact| self.shows(fact));
        // Of two fathers, the surer stands.
        let parents: Vec<_> =
            facts.iter().filter_map(|it| Some((self.parentage(it.claim)?, it.claim.confidence))).collect();
        facts.retain(|fact| {
            let Some((child, parent)) = self.parentage(fact.claim).filter(|_| fact.claim.is_read()) else {
                return true;
            };
            let gender = |id| self.record.entity(id).gender;
            let is_rival = |it: (EntityId, EntityId)| it.0 == child && it.1 != parent && gender(it.1) == gender(parent);
            !parents.iter().any(|&(pair, confidence)| is_rival(pair) && confidence > fact.claim.confidence)
        });
    }

    /// The child and the parent, if the claim is of those.
    fn parentage(&self, claim: &Claim) -> Option<(EntityId, EntityId)> {
        match &claim.assertion {
            Assertion::Kin { of: Some(of), kinship } if kinship.tie == "parent" => Some((*of, claim.subject)),
            Assertion::Kin { of: Some(of), kinship } if kinship.tie == "child" => Some((claim.subject, *of)),
            _ => None,
        }
    }

    fn shows(&self, fact: &Fact) -> bool {
        let claim = fact.claim;
        if !claim.is_read() {
            return true;
        }
        let acts = self.acts.get(&claim.subject).map_or(&[][..], Vec::as_slice);
        let later = &acts[acts.partition_point(|&at| at <= claim.told() + 2)..];
        let least = match &claim.assertion {
            Assertion::Status(Status::Dead) if later.len() > MOST_SLIPS => SURE_OF_DEATH,
            Assertion::Status(Status::Dead) => SURE,
            // Someone who has been seen about since is no longer away, and "the prisoner" may be long free.
            Assertion::Status(_) if later.first().is_some_and(|&at| at <= self.moment.told) => return false,
            Assertion::Status(_) => SURE_OF_DETAIL,
            // An age or a job in a memory is not today's, and whoever has no child or wife may get one.
            Assertion::Age(_) if !claim.is_present() => return false,
            Assertion::Stated { .. } if claim.time.earlier && !claim.describes() => return false,
            Assertion::HasKin { kinship, .. } if kinship.tie != "sibling" => return false,
            _ if is_detail(self.record, claim) => self.least_for_detail(fact),
            Assertion::Looks { .. } => SURE_OF_DETAIL,
            _ => SURE,
        };
        claim.confidence >= least
    }

    fn least_for_detail(&self, fact: &Fact) -> f32 {
        let Some(support) = self.support.get(&(fact.claim.subject, fact.attribute.clone(), fact.value.clone())) else {
            return SURE_OF_GUESS;
        };
        let (is_repeated, is_outright) = (support.paragraphs > 1, support.is_outright);
        let is_recent = support.latest + IN_HAND > self.moment.told.min(self.record.paragraphs);
        let is_borne_out = match fact.attribute.as_str() {
            "occupation" if is_outright => return SURE_OF_WORK,
            "weapon" if !is_recent => return f32::INFINITY,
            // People pick up many things, and stay in many places.
            "weapon" | "vehicle" | "home" => is_repeated && is_outright,
            "height" | "build" => is_repeated || support.is_by_name,
            _ if matches!(fact.claim.assertion, Assertion::Looks { .. }) => match () {
                _ if is_repeated || support.is_by_name => true,
                _ if is_outright => return SURE_OF_PRONOUN,
                _ => false,
            },
            _ => is_outright,
        };
        if is_borne_out { SURE_OF_DETAIL } else { SURE_OF_GUESS }
    }
}
