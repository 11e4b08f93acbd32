//! Facts as short phrases.

use rustc_hash::FxHashMap;

use crate::ledger::{Assertion, EntityId, Fact, Feature, Moment, PLAYER, Record, SceneKind, Status, TimedScene, Voice};
use crate::manuscript::Manuscript;

/// The facts at one moment, by entity.
pub struct Known<'a> {
    pub book: &'a Manuscript,
    pub record: &'a Record,
    pub facts: Vec<Fact<'a>>,
    by_entity: FxHashMap<EntityId, Vec<usize>>,
}

impl<'a> Known<'a> {
    pub fn at(book: &'a Manuscript, record: &'a Record, moment: Moment) -> Known<'a> {
        Known::yielding_to(book, record, moment, &[])
    }

    /// In play, without the facts that the player's notes speak against.
    pub fn yielding_to(book: &'a Manuscript, record: &'a Record, moment: Moment, notes: &[&str]) -> Known<'a> {
        let mut facts = record.facts(moment);
        facts.retain(|fact| {
            !book.options().notes_overrule || notes.iter().all(|note| !super::overrules(note, record, fact))
        });
        let mut by_entity: FxHashMap<EntityId, Vec<usize>> = FxHashMap::default();
        for (at, fact) in facts.iter().enumerate() {
            by_entity.entry(fact.claim.subject).or_default().push(at);
        }
        Known { book, record, facts, by_entity }
    }

    pub fn about(&self, entity: EntityId) -> impl Iterator<Item = &Fact<'a>> {
        self.by_entity.get(&entity).into_iter().flatten().map(|&at| &self.facts[at])
    }

    pub fn is_dead(&self, entity: EntityId) -> bool {
        self.about(entity).any(|fact| fact.claim.assertion == Assertion::Status(Status::Dead))
    }

    /// What is known of an entity, the most telling first.
    pub fn details(&self, entity: EntityId) -> Vec<String> {
        let is_dead = self.about(entity).any(|it| it.claim.assertion == Assertion::Status(crate::ledger::Status::Dead));
        let mut details: Vec<(u8, String)> = self
            .about(entity)
            .filter(|fact| !is_dead || fact.attribute != "wants")
            .filter_map(|fact| {
                self.phrase(fact).map(|(rank, phrase)| (if fact.claim.locked { 0 } else { rank }, phrase))
            })
            .collect();
        details.sort_by_key(|(rank, _)| *rank);
        details.into_iter().map(|(_, phrase)| phrase).collect()
    }

    /// " (chapter 3)". A player does not think in chapters.
    pub fn since(&self, claim: &crate::ledger::Claim) -> String {
        let at = claim.paragraph().filter(|_| self.book.options().names_chapters);
        at.map_or(String::new(), |at| format!(" ({})", self.book.chapter_of(at).label))
    }

    pub fn phrase(&self, fact: &Fact) -> Option<(u8, String)> {
        let (value, short) = (&fact.value, |id: &EntityId| &self.record.entity(*id).short_name);
        Some(match &fact.claim.assertion {
            Assertion::Status(_) | Assertion::Fate(_) if value != "alive" && value != "restored" => {
                (0, format!("{value}{}", self.since(fact.claim)))
            }
            Assertion::HeldBy { holder, .. } => (1, format!("with {}", short(holder))),
            Assertion::Age(_) => (2, format!("aged {value}")),
            Assertion::Looks { feature: Feature::Color(part), .. } if part == "eye" => (3, format!("{value} eyes")),
            Assertion::Looks { feature: Feature::Color(part), .. } if !part.is_empty() => {
                (3, format!("{value} {part}"))
            }
            Assertion::Looks { feature: Feature::Side { mark, part }, .. } if mark == "injury" => {
                (3, format!("injured {value} {part}"))
            }
            Assertion::Looks { feature: Feature::Side { mark, part }, .. } => {
                (3, format!("{mark}, {value} {}", if part == "face" { "of face" } else { part }))
            }
            Assertion::Looks { .. } => (4, value.clone()),
            _ if fact.attribute.strip_prefix("relation to ") == Some(PLAYER) => (0, format!("your {value}")),
            Assertion::Stated { attribute, .. } if attribute == "last did" => (2, format!("last did: {value}")),
            Assertion::Stated { attribute, .. } if attribute == "state" || attribute == "is" => (1, value.clone()),
            Assertion::Kin { of: Some(of), .. } => (5, format!("{}'s {value}", short(of))),
            Assertion::HasKin { kinship, .. } if kinship.word == "sibling" => (5, "only child".into()),
            Assertion::HasKin { kinship, .. } => (5, format!("no {}", kinship.word)),
            Assertion::At { place, .. } => (6, format!("last at {}", short(place))),
            Assertion::Bearing { from: Some(from), .. } => (2, format!("{value} from {}", short(from))),
            Assertion::Stated { attribute, .. } if attribute.starts_with("relation to ") => {
                (4, format!("{}: {value}", attribute.trim_start_matches("relation ")))
            }
            Assertion::Stated { attribute, .. } if attribute == "wants" => (1, format!("wants {value}")),
            Assertion::Stated { attribute, .. } if fact.claim.voice == Voice::Model => {
                (7, format!("{attribute}: {value}"))
            }
            Assertion::Stated { attribute, .. } => (1, format!("{}: {value}", attribute.replace('_', " "))),
            _ => return None,
        })
    }

    /// A world rule or a promise, as one line.
    pub fn statement(&self, fact: &Fact) -> Option<String> {
        match &fact.claim.assertion {
            Assertion::Rule(text) => Some(text.clone()),
            Assertion::Stated { attribute, value, .. } if fact.claim.subject == EntityId::WORLD => {
                Some(format!("{attribute}: {value}"))
            }
            Assertion::Promise(text) => Some(format!("{}: {text}", self.record.entity(fact.claim.subject).short_name)),
            _ => None,
        }
    }
}

/// "Flashback, 1938, just before chapter 3".
pub fn when(book: &Manuscript, scene: &TimedScene) -> String {
    let kind = (scene.kind != SceneKind::Present).then(|| crate::manuscript::capitalise(scene.kind.key()));
    let place = scene.before.map(|before| match book.paragraphs.get(before as usize) {
        _ if before == 0 => "before the story".into(),
        Some(_) => format!("just before {}", book.chapter_of(before).label),
        None => "after the story".into(),
    });
    kind.into_iter().chain(scene.date.clone().map(String::from)).chain(place).collect::<Vec<_>>().join(", ")
}
