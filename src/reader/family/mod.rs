//! Ties of kin that no one sentence states: those that the book keeps hinting at, and those that follow from others.

mod generations;
mod hints;
mod surnames;
mod tree;

use std::collections::BTreeMap;

use super::scorer::{Choice, Question, Scorer, Site};
use super::{Given, claims, corrections, statement};
use crate::ledger::{Assertion, CONFIDENT, Claim, Correction, EntityId, Record, Term, Voice};
use crate::manuscript::Manuscript;
pub use generations::Generations;
pub use surnames::Surnames;

/// The surest claim for each ordered pair of people, and what it makes the first to the second.
#[derive(Default)]
struct Ties(BTreeMap<(EntityId, EntityId), (Term, Claim)>);

impl Ties {
    fn add(&mut self, claim: &Claim) {
        let Assertion::Kin { of: Some(of), kinship } = &claim.assertion else { return };
        for (pair, tie) in [((claim.subject, *of), &kinship.tie), ((*of, claim.subject), &kinship.inverse)] {
            if self.0.get(&pair).is_none_or(|(_, known)| known.confidence < claim.confidence) {
                self.0.insert(pair, (tie.clone(), claim.clone()));
            }
        }
    }

    /// Everyone's tie to one person.
    fn of(&self, id: EntityId) -> impl Iterator<Item = (&(EntityId, EntityId), &(Term, Claim))> {
        let own = self.0.range((id, EntityId::WORLD)..).take_while(move |((one, _), _)| *one == id);
        own.filter_map(|((one, other), _)| self.0.get_key_value(&(*other, *one)))
    }

    fn recorded(&self, one: EntityId, other: EntityId) -> Option<&str> {
        self.0.get(&(one, other)).filter(|(_, claim)| claim.confidence >= CONFIDENT).map(|(tie, _)| tie.as_str())
    }
}

struct Family<'a> {
    record: &'a Record,
    scorer: &'a Scorer,
    ties: Ties,
    surnames: Surnames<'a>,
    generations: Generations<'a>,
    inferred: Vec<Claim>,
}

pub fn infer(record: &mut Record, book: &Manuscript, given: &Given, scorer: &Scorer) {
    let (surnames, generations) = (Surnames::in_record(record), Generations::in_record(record));
    let mut family = Family { record, scorer, ties: Ties::default(), surnames, generations, inferred: Vec::new() };
    for claim in &record.claims {
        family.ties.add(claim);
    }
    family.follow_hints();
    family.follow_tree();
    let mut inferred = family.inferred;
    inferred.sort_by_key(Claim::told);
    record.inferred = corrected(inferred, record, book, given);
}

/// The author's corrections hold for these as for any claim.
fn corrected(inferred: Vec<Claim>, record: &mut Record, book: &Manuscript, given: &Given) -> Vec<Claim> {
    let is_of_kin = |it: &&Correction| it.attribute.as_ref().is_some_and(|it| it.starts_with("relation to "));
    let own: Vec<Correction> = given.corrections.iter().filter(is_of_kin).cloned().collect();
    let (stated, reported) = (std::mem::replace(&mut record.claims, inferred), record.plot.lost.len());
    corrections::apply(record, book, &Given { corrections: &own, ..*given });
    record.plot.lost.truncate(reported);
    std::mem::replace(&mut record.claims, stated)
}

impl<'a> Family<'a> {
    /// The claim that `who` is this relation of `of`, resting on the passage of another.
    fn claim(&self, who: EntityId, word: &str, of: EntityId, source: &Claim) -> Option<Claim> {
        let assertion = Assertion::Kin { of: Some(of), kinship: claims::kinship(word)? };
        let voice = if source.is_read() { source.voice } else { Voice::Narration };
        Some(Claim { subject: who, assertion, voice, why: None, locked: false, ..source.clone() })
    }

    /// With the features that any tie has.
    fn ask(&self, claim: &Claim, context: &'static str) -> Choice<'a> {
        let entities = &self.record.entities;
        let topic = || statement::of(&entities[claim.subject.index()].short_name, &claim.assertion, entities);
        let mut choice = self.scorer.ask(Question::Book, claim.passage.map(Site::at), topic).explained();
        choice.option(context, || vec!["yes".into()]);
        let Assertion::Kin { of: Some(of), kinship } = &claim.assertion else { return choice };
        let (who, tie) = (claim.subject, kinship.tie.as_str());
        self.surnames.weigh(&mut choice, who, tie, *of);
        self.generations.weigh(&mut choice, who, tie, *of);
        if let Some((stated, other)) = self.ties.0.get(&(who, *of)) {
            choice.value(
                if stated == tie { "a sentence hints at it" } else { "a sentence has another tie" },
                other.confidence,
            );
        }
        choice
    }

    fn keep(&mut self, claim: Claim, choice: Choice) {
        let (confidence, reasons) = choice.weigh();
        if confidence >= CONFIDENT {
            let claim = Claim { confidence, why: Some(reasons.into()), ..claim };
            self.ties.add(&claim);
            self.inferred.push(claim);
        }
    }
}
