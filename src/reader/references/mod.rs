//! Works out who or what each noun phrase refers to, by name, role, gender and salience.

mod description;
mod pronouns;
mod salience;

pub use description::describe;
use description::root_owner;
use salience::Recent;

use super::Parsed;
use super::cast::{Cast, Sighting};
use super::lexicon::{self, Class, Tag};
use super::parse::{Parse, Segment, Shape, Token};
use super::unit::Line;
use crate::ledger::{EntityId, EntityKind, Gender, Term};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Who {
    Named(EntityId),
    Described(Description),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Being {
    Person,
    Animal,
    Thing,
}

/// Someone or something with no name: "her mare", "the cellar door".
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Description {
    pub noun: Term,
    /// A word that tells it from others of its kind: "cellar".
    pub qualifier: Term,
    pub owner: Option<EntityId>,
    pub being: Being,
    pub plural: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    pub who: Who,
    pub confidence: f32,
    pub gender: Option<Gender>,
}

impl Reference {
    pub fn to(id: EntityId, cast: &Cast) -> Reference {
        Reference { who: Who::Named(id), confidence: 1.0, gender: cast.entity(id).gender }
    }

    pub fn named(&self) -> Option<EntityId> {
        if let Who::Named(id) = self.who { Some(id) } else { None }
    }

    pub fn being(&self, cast: &Cast) -> Being {
        match &self.who {
            Who::Named(id) if cast.entity(*id).kind == EntityKind::Character => Being::Person,
            Who::Named(_) => Being::Thing,
            Who::Described(description) => description.being,
        }
    }

    pub fn less_sure(&self, by: f32) -> Reference {
        Reference { confidence: self.confidence * by, ..self.clone() }
    }
}

pub fn gender_of(token: &Token) -> Option<Gender> {
    token.is(Class::Female).then_some(Gender::Female).or(token.is(Class::Male).then_some(Gender::Male))
}

pub fn is_first_person(word: &str) -> bool {
    matches!(word, "i" | "me" | "my" | "myself" | "mine")
}

pub fn is_second_person(word: &str) -> bool {
    matches!(word, "you" | "your" | "yourself" | "yours" | "thou" | "thee" | "thy")
}

/// How many paragraphs a stranger can be described before being named.
const UNMASKING_REACH: usize = 4;

struct Resolver<'a> {
    cast: &'a Cast,
    recent: Vec<Recent>,
    /// Counts stretches of narration.
    clock: u32,
    /// The person who led the last sentence of narration that had one.
    lead: Option<Who>,
}

pub fn resolve(lines: &mut [Line], cast: &Cast) {
    let mut resolver = Resolver { cast, recent: Vec::new(), clock: 2, lead: None };
    for at in (0..lines.len()).filter(|&at| !lines[at].source.is_heading).collect::<Vec<_>>() {
        let source = lines[at].source;
        let mut sightings = source.sightings.iter().peekable();
        for segment in &source.parse.segments {
            resolver.fade(segment);
            for index in segment.phrases.clone() {
                let sighting = sightings.next_if(|sighting| sighting.phrase == index);
                // "Her husband, Farid" is Farid from the start.
                let restated = source.parse.phrases.get(index + 1).is_some_and(|next| next.restates == Some(index));
                let name_after = sightings.peek().copied().filter(|next| restated && next.phrase == index + 1);
                let Some(reference) =
                    resolver.refer(&source.parse, segment, index, sighting.or(name_after), &lines[at].references)
                else {
                    resolver.notice_other(&source.parse, segment, index);
                    continue;
                };
                if let Some(stranger) = sighting.and_then(|_| resolver.unmasked(source, segment, index, &reference)) {
                    let earlier = lines[at.saturating_sub(UNMASKING_REACH)..=at]
                        .iter_mut()
                        .flat_map(|line| line.references.iter_mut().flatten());
                    for it in earlier.filter(|it| it.who == stranger) {
                        *it = reference.less_sure(0.88 * it.confidence);
                    }
                }
                resolver.notice(&source.parse, segment, index, &reference);
                lines[at].references[index] = Some(reference);
            }
        }
    }
}

/// Once the speakers are known, "I" and "you" in speech can be, and with them whose things are meant.
pub fn resolve_within_speech(lines: &mut [Line]) {
    for line in lines {
        let parse = &line.source.parse;
        for segment in &parse.segments {
            let Some(quote) = segment.quote else { continue };
            for index in segment.phrases.clone() {
                let word = parse.head(index).word.as_str();
                if is_first_person(word) {
                    line.references[index] = line.speakers[quote].clone();
                } else if is_second_person(word) {
                    line.references[index] = line.hearer.clone();
                }
                let owner = root_owner(parse, index, &line.references);
                if let Some(Reference { who: Who::Described(description), .. }) = &mut line.references[index] {
                    description.owner = description.owner.or(owner);
                }
            }
        }
    }
}

impl Resolver<'_> {
    /// The stranger just described, if this name is new to the book and is most likely theirs.
    fn unmasked(&mut self, source: &Parsed, segment: &Segment, index: usize, name: &Reference) -> Option<Who> {
        let (id, phrase) = (name.named()?, &source.parse.phrases[index]);
        let is_new = self.cast.debuts[id.index()] == source.hash
            && name.being(self.cast) == Being::Person
            && self.recent.iter().all(|it| it.reference.who != name.who);
        let is_presented = phrase.restates.is_none()
            && phrase.preposition.is_none()
            && !phrase.is_owner
            && (segment.quote.is_none()
                || segment.clauses.len() <= 1 && source.parse.clause_led_by(segment, index).is_none());
        let is_stranger = |it: &&Recent| matches!(&it.reference.who, Who::Described(it) if it.being == Being::Person && !it.plural && it.owner.is_none());
        let fits = |it: &&Recent| {
            it.narrated > 0.12
                && it.named_at < self.clock
                && it.reference.gender.is_some()
                && (it.reference.gender == name.gender || name.gender.is_none())
        };
        let stranger =
            self.recent.iter().filter(is_stranger).filter(fits).max_by(|a, b| a.narrated.total_cmp(&b.narrated));
        let who = stranger.filter(|_| is_new && is_presented)?.reference.who.clone();
        self.recent.retain(|it| it.reference.who != who);
        Some(who)
    }

    fn refer(
        &self,
        parse: &Parse,
        segment: &Segment,
        index: usize,
        sighting: Option<&Sighting>,
        known: &[Option<Reference>],
    ) -> Option<Reference> {
        if let Some((_, meanings)) = sighting.and_then(|sighting| self.cast.meaning(sighting)) {
            return Some(self.by_name(segment, meanings));
        }
        match parse.phrases[index].shape {
            Shape::Pronoun => self.by_pronoun(parse, segment, index, known),
            Shape::Name => self.by_title(segment, parse.head(index)),
            Shape::Common => {
                self.by_role(parse, segment, index, known).or_else(|| describe(parse, segment, index, known, self.cast))
            }
            Shape::Number => None,
        }
    }

    fn by_name(&self, segment: &Segment, meanings: &[EntityId]) -> Reference {
        let usual = Reference::to(meanings[0], self.cast);
        if meanings.len() == 1 {
            return usual;
        }
        let weigh = |recent: &Recent| match meanings.iter().position(|&id| recent.reference.who == Who::Named(id)) {
            Some(0) => 50.0,
            Some(_) => f32::from(u8::from(recent.narrated + recent.spoken_of > 0.02)),
            None => 0.0,
        };
        self.most_salient(segment, weigh).map_or(usual.less_sure(0.9), |it| Reference {
            confidence: if it.who == usual.who { 0.92 } else { 0.78 },
            ..it
        })
    }

    /// "The doctor" is the doctor in the scene, or the only one in the book.
    fn by_title(&self, segment: &Segment, noun: &Token) -> Option<Reference> {
        let title = lexicon::value(Class::Title, &noun.word)?;
        if noun.is(Class::Kin) || noun.is(Class::Honorific) || noun.is(Class::GenericPerson) {
            return None;
        }
        self.holder_of(segment, title)
    }

    fn holder_of(&self, segment: &Segment, title: &'static str) -> Option<Reference> {
        let holds = |id: EntityId| self.cast.titles[id.index()].contains(&title);
        let mut holders = (0..self.cast.entities.len()).map(EntityId::new).filter(|&id| holds(id));
        let nearby =
            self.most_salient(segment, |recent| f32::from(u8::from(recent.reference.named().is_some_and(holds))));
        nearby.map(|it| it.less_sure(0.85)).or_else(|| {
            holders.next().filter(|_| holders.next().is_none()).map(|id| Reference::to(id, self.cast).less_sure(0.78))
        })
    }

    /// A common noun that stands for someone already in view.
    fn by_role(
        &self,
        parse: &Parse,
        segment: &Segment,
        index: usize,
        known: &[Option<Reference>],
    ) -> Option<Reference> {
        let (phrase, head) = (&parse.phrases[index], parse.head(index));
        let definite = phrase.determiner.is_some_and(|at| parse.word(at) == "the");
        // "Crushed the ivory": a thing called by its material.
        if head.is(Class::Material)
            && !head.is(Class::Artifact)
            && definite
            && phrase.body == phrase.head
            && phrase.preposition.is_none()
        {
            return self
                .most_salient(segment, |it| {
                    f32::from(u8::from(it.being == Being::Thing && !it.is_other && it.narrated > 0.8))
                })
                .map(|it| it.less_sure(0.9));
        }
        if matches!(head.word.as_str(), "lordship" | "ladyship") {
            let title = if head.word == "lordship" { "lord" } else { "lady" };
            return self.holder_of(segment, title);
        }
        if !(head.is(Class::Human) || head.is(Class::Animal) || head.is(Class::Vehicle)) || head.is_plural() {
            return None;
        }
        if let Some(name) = phrase.restates {
            return known[name].clone();
        }
        let clause = parse.clause_at(segment, phrase.head);
        let subject = clause
            .and_then(|clause| clause.subject)
            .filter(|&subject| subject < index)
            .and_then(|it| known[it].as_ref());
        let agrees =
            |other: &Reference| gender_of(head).is_none() || other.gender.is_none() || other.gender == gender_of(head);
        let subject =
            subject.filter(|it| agrees(it) && (it.being(self.cast) == Being::Thing) == head.is(Class::Vehicle));
        let indefinite = phrase.determiner.is_some_and(|at| matches!(parse.word(at), "a" | "an"));
        let predicate =
            clause.is_some_and(|it| it.object == Some(index) && parse.verb(it).lemma == "be" && it.affirmed());
        // "He stood by the fire, a tall man with a cane."
        let trailing = indefinite
            && parse.word_before(phrase.start) == ","
            && head.is(Class::GenericPerson)
            && parse.clause_led_by(segment, index).is_none();
        if (predicate || trailing) && subject.is_some() {
            return subject.cloned();
        }
        if !definite {
            return None;
        }
        let met = self
            .recent
            .iter()
            .any(|it| it.narrated > 0.15 && matches!(&it.reference.who, Who::Described(it) if it.noun == head.term()));
        let plain = parse.word(phrase.end()) != "who" && parse.tag(phrase.end()) != Some(Tag::Preposition);
        self.by_title(segment, head).or_else(|| {
            let fits = |recent: &Recent| {
                recent.reference.named().is_some()
                    && recent.reference.gender.is_some()
                    && recent.reference.gender == gender_of(head)
            };
            let generic = head.is(Class::GenericPerson) && !met && plain && segment.quote.is_none();
            generic
                .then(|| self.most_salient(segment, |recent| f32::from(u8::from(fits(recent)))))?
                .map(|it| it.less_sure(0.75))
        })
    }
}
