//! The author's own facts, as claims of the same types as those read from the prose.

use super::claims::{kinship, shades};
use super::lexicon::{self, Class};
use crate::ledger::{
    Assertion, Canon, CanonFact, Category, Claim, Entity, EntityId, Fate, Feature, Frame, Ledger, Status, StoryTime,
    Term, Voice,
};

pub fn lay_on(ledger: &mut Ledger, canon: &Canon) {
    let claims: Vec<Claim> = canon.facts.iter().map(|fact| claim(ledger, fact)).collect();
    ledger.claims.splice(0..0, claims);
}

/// The entity of this name or id. One that the prose has not met yet is added.
fn entity(ledger: &mut Ledger, name: &str) -> EntityId {
    let by_id = ledger.entities.iter().position(|it| it.lasting_id.as_deref() == Some(name)).map(EntityId::new);
    by_id.or_else(|| ledger.find(name).first().copied()).unwrap_or_else(|| {
        ledger.entities.push(Entity {
            name: name.into(),
            short_name: name.into(),
            is_named: true,
            ..Entity::default()
        });
        EntityId::new(ledger.entities.len() - 1)
    })
}

fn claim(ledger: &mut Ledger, fact: &CanonFact) -> Claim {
    let subject = fact.entity.as_ref().map_or(EntityId::WORLD, |name| entity(ledger, name));
    let stated = || Assertion::Stated {
        category: fact.category.unwrap_or(if fact.entity.is_some() {
            Category::Personality
        } else {
            Category::WorldRules
        }),
        attribute: fact.attribute.clone(),
        value: fact.value.clone(),
    };
    Claim {
        subject,
        assertion: typed(ledger, fact).unwrap_or_else(stated),
        passage: None,
        frame: Frame::Narration,
        voice: Voice::Author,
        time: StoryTime::default(),
        known_by: Vec::new(),
        confidence: 1.0,
        locked: fact.locked,
    }
}

fn typed(ledger: &mut Ledger, fact: &CanonFact) -> Option<Assertion> {
    let value = fact.value.trim().to_lowercase();
    if let Some(other) = fact.attribute.strip_prefix("relation to ") {
        return Some(Assertion::Kin { kinship: kinship(&value)?, of: Some(entity(ledger, other)) });
    }
    match fact.attribute.to_lowercase().replace(' ', "_").as_str() {
        "status" => Status::ALL.into_iter().find(|it| it.key() == value).map(Assertion::Status),
        "condition" => [Fate::Destroyed, Fate::Lost, Fate::Sold, Fate::GivenAway]
            .into_iter()
            .find(|it| it.key() == value)
            .map(Assertion::Fate),
        "age" => value.parse().ok().map(Assertion::Age),
        "rule" => Some(Assertion::Rule(fact.value.clone())),
        attribute if value == "none" => Some(Assertion::HasKin { kinship: kinship(attribute)?, exists: false }),
        attribute => {
            let feature = Feature::from_key(attribute)?;
            let last = value.rsplit(' ').next()?;
            let plain = |class| Some(vec![Term::from(lexicon::value(class, last)?.trim_start_matches("wood/"))]);
            let shades = match &feature {
                Feature::Color(part) => shades(last, if part.is_empty() { "coat" } else { part })?,
                Feature::Material => plain(Class::Material)?,
                Feature::Height => plain(Class::Height)?,
                Feature::Build => plain(Class::Build)?,
                Feature::Side { .. } | Feature::Handedness => vec![last.trim_end_matches("-handed").into()],
            };
            Some(Assertion::Looks { feature, word: value.as_str().into(), shades })
        }
    }
}
