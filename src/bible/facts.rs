//! Adding, changing, locking and retiring facts, and what rests on them.

use anyhow::{Result, anyhow, bail};

use super::{Amender, Amendment, Clash, phrases};
use crate::engine::Analysis;
use crate::ledger::{
    Anchor, Assertion, CanonFact, Claim, Correction, Dependency, EntityId, Fact, Feature, Moment, Point, Status,
    Verdict, stable_id,
};
use crate::manuscript::one_line;

/// Attributes are compared without regard to case, underscores or the spelling of "colour".
fn plain(attribute: &str) -> String {
    one_line(&attribute.to_lowercase().replace('_', " ").replace("colour", "color"))
}

/// Such a value would be stored, and then silently go unchecked.
fn refuse_nonsense(attribute: &str, value: &str) -> Result<()> {
    let statuses = Status::ALL.map(Status::key);
    match plain(attribute).as_str() {
        "age" if value.parse::<u32>().is_err() => bail!("an age is a number of years"),
        "status" if !statuses.contains(&plain(value).as_str()) => bail!("a status is one of {}", statuses.join(", ")),
        _ => Ok(()),
    }
}

impl Analysis {
    /// With the other entity of a relation under its own name.
    fn attribute(&self, written: &str) -> String {
        let written = one_line(written);
        let other = written.strip_prefix("relation to ").and_then(|name| self.entity(name).ok());
        let feature = Feature::from_key(&plain(&written).replace(' ', "_")).map(|feature| feature.key());
        other.map(|other| format!("relation to {}", self.record.name(other))).or(feature).unwrap_or(written)
    }

    /// As it stands at the end of the book. A rule can be named by its words.
    pub(super) fn fact(&self, entity: &str, attribute: &str) -> Result<Fact<'_>> {
        let (subject, wanted) = (self.entity(entity)?, plain(&self.attribute(attribute)));
        if wanted == "rule" {
            bail!("a story may have many rules, so name this one by its words, in place of `rule`");
        }
        let is_it = |it: &Fact| {
            let is_worded = matches!(it.claim.assertion, Assertion::Rule(_)) && plain(&it.value) == wanted;
            it.claim.subject == subject && (plain(&it.attribute) == wanted || is_worded)
        };
        let found = self.record.facts(Moment::END).into_iter().find(is_it);
        found.ok_or_else(|| {
            anyhow!("the record has no `{attribute}` for {entity}. `throughline facts` lists what it has")
        })
    }

    pub(super) fn fact_named(&self, key: &str) -> Result<Fact<'_>> {
        let (entity, attribute) =
            key.split_once(':').ok_or_else(|| anyhow!("write the fact `{key}` as “Mara: rank”"))?;
        self.fact(entity, attribute)
    }

    /// The author's own entries for an attribute.
    fn written(&self, subject: EntityId, attribute: &str, value: &str) -> impl Iterator<Item = &CanonFact> {
        self.work.canon.facts.iter().filter(move |it| {
            let own = it.entity.as_ref().map_or(Some(EntityId::WORLD), |name| self.entity(name).ok());
            let is_same = if it.attribute == "rule" {
                it.value == value
            } else {
                plain(&self.attribute(&it.attribute)) == plain(attribute)
            };
            it.cited.is_none() && own == Some(subject) && is_same
        })
    }

    /// Fails if the record gives the attribute another value.
    pub(super) fn refuse_clash(&self, entity: &str, attribute: &str, value: &str) -> Result<()> {
        let Some(old) = self.fact(entity, attribute).ok().filter(|old| plain(&old.value) != plain(value)) else {
            return Ok(());
        };
        let (lock, source) = (if old.claim.locked { ", locked" } else { "" }, self.source(old.claim));
        Err(Clash(format!("the record has {} for {entity}'s {} ({source}{lock})", old.value, old.label())).into())
    }
}

impl Amender<'_> {
    /// `claim` gives the entity and the passage.
    pub(super) fn correction(
        &self,
        verdict: Verdict,
        claim: &Claim,
        attribute: Option<&str>,
        to: Option<&str>,
    ) -> Correction {
        let Analysis { book, record, .. } = self.analysis;
        let at = claim.passage.filter(|_| verdict != Verdict::Retired).map(|passage| Anchor::of(book, passage.quote));
        let (entity, [attribute, to]) =
            (record.name(claim.subject).to_owned(), [attribute, to].map(|it| it.map(one_line)));
        let place = at.as_ref().map_or(to.clone().unwrap_or_default(), |it| format!("{} {}", it.before, it.quote));
        let id = stable_id(&[verdict.id_part(), &entity, attribute.as_deref().unwrap_or_default(), &place]);
        Correction { id, verdict, entity, attribute, to, at }
    }

    pub(super) fn correct(
        &mut self,
        verdict: Verdict,
        claim: &Claim,
        attribute: Option<&str>,
        to: Option<&str>,
    ) -> Result<()> {
        let correction = self.correction(verdict, claim, attribute, to);
        Ok(self.contents.keep(&correction)?)
    }

    fn retire(&mut self, fact: &Fact) -> Result<()> {
        let analysis = self.analysis;
        let own = analysis.written(fact.claim.subject, &fact.attribute, &fact.value);
        let own: Vec<&CanonFact> =
            own.filter(|it| plain(&it.value) == plain(&fact.value) || fact.history.is_empty()).collect();
        for it in &own {
            self.contents.discard(&it.id)?;
        }
        if own.is_empty() {
            self.correct(Verdict::Retired, fact.claim, Some(&fact.attribute), Some(&fact.value))
        } else {
            Ok(())
        }
    }

    pub(super) fn amend_fact(&mut self, amendment: &Amendment) -> Result<String> {
        let analysis = self.analysis;
        match amendment {
            Amendment::Retire { entity, attribute } => {
                let fact = analysis.fact(entity, attribute)?;
                self.retire(&fact).map(|()| format!("Retire {entity}'s {}", fact.label()))
            }
            Amendment::Lock { entity, attribute, off } => {
                let fact = analysis.fact(entity, attribute)?;
                let lock = self.correction(Verdict::Locked, fact.claim, Some(&fact.attribute), None);
                match analysis
                    .written(fact.claim.subject, &fact.attribute, &fact.value)
                    .find(|it| plain(&it.value) == plain(&fact.value))
                {
                    Some(own) => self.contents.keep(&CanonFact { locked: !off, ..own.clone() })?,
                    None if *off => drop(self.contents.discard(&lock.id)?),
                    None => self.contents.keep(&lock)?,
                }
                Ok(format!("{} {entity}'s {}", if *off { "Unlock" } else { "Lock" }, fact.label()))
            }
            Amendment::Fact { entity, attribute, value, lock, from, broken_by, replace } => {
                let (attribute, value, from) = (analysis.attribute(attribute), one_line(value), self.point(from)?);
                if attribute.is_empty() || value.is_empty() || entity.trim().is_empty() {
                    bail!("a fact needs an entity, an attribute and a value");
                }
                refuse_nonsense(&attribute, &value)?;
                if from.is_some() && analysis.fact(entity, &attribute).is_ok_and(|old| old.claim.locked) {
                    bail!("that fact is locked, so it cannot change. Unlock it first");
                }
                // A rule is known by its words, so rewording one is retiring it and laying down another.
                let reworded = analysis
                    .fact(entity, &attribute)
                    .ok()
                    .filter(|it| matches!(it.claim.assertion, Assertion::Rule(_)));
                let attribute = if reworded.is_some() { "rule".into() } else { attribute };
                let lock = &(*lock || reworded.as_ref().is_some_and(|it| it.claim.locked));
                for old in reworded.iter().filter(|old| old.value != value) {
                    self.retire(old)?;
                }
                if from.is_none() && !replace {
                    analysis.refuse_clash(entity, &attribute, &value)?;
                }
                let old = analysis
                    .fact(entity, &attribute)
                    .ok()
                    .filter(|old| from.is_none() && plain(&old.value) != plain(&value));
                // Prose that gives a lasting trait another value is flagged. Any other would simply take over again.
                let lasts = |it: &Fact| matches!(it.claim.assertion, Assertion::Looks { .. } | Assertion::Kin { .. });
                if let Some(old) = old.filter(|old| !lasts(old) && !lock) {
                    self.retire(&old)?;
                }
                let subject = analysis.entity(entity).ok();
                let name = match subject {
                    Some(EntityId::WORLD) => None,
                    Some(known) => Some(analysis.record.name(known).to_owned()),
                    None => Some(self.introduce(entity)?),
                };
                let own = subject.and_then(|it| analysis.written(it, &attribute, &value).find(|it| it.from == from));
                let fresh = || {
                    stable_id(&[
                        name.as_deref().unwrap_or_default(),
                        &attribute,
                        &value,
                        &Point::id_part(from.as_ref()),
                    ])
                };
                let (id, category) = (own.map_or_else(fresh, |it| it.id.clone()), own.and_then(|it| it.category));
                let broken_by =
                    Some(phrases(broken_by)).filter(|it| !it.is_empty()).or(own.map(|it| it.broken_by.clone()));
                let what = format!("Record {entity}'s {}: {value}", attribute.replace('_', " "));
                let (locked, broken_by) = (*lock || own.is_some_and(|it| it.locked), broken_by.unwrap_or_default());
                self.contents.keep(&CanonFact {
                    id,
                    entity: name,
                    category,
                    attribute,
                    value,
                    locked,
                    from,
                    broken_by,
                    cited: None,
                })?;
                Ok(what)
            }
            _ => bail!("that is not about a fact"),
        }
    }

    pub(super) fn rest_on(&mut self, fact: &str, on: &str) -> Result<String> {
        let key = |written| self.analysis.fact_named(written).map(|it| self.analysis.key(&it));
        let (fact, rests_on) = (key(fact)?, key(on)?);
        let what = format!("Say that {fact} rests on {rests_on}");
        self.contents.keep(&Dependency { id: stable_id(&[&fact, &rests_on]), fact, rests_on })?;
        Ok(what)
    }
}

impl Analysis {
    /// "Mara Voss: rank".
    pub(super) fn key(&self, fact: &Fact) -> String {
        format!("{}: {}", self.subject_name(fact.claim.subject), fact.attribute)
    }

    pub fn subject_name(&self, subject: EntityId) -> &str {
        if subject == EntityId::WORLD { crate::engine::WORLD } else { self.record.name(subject) }
    }
}
