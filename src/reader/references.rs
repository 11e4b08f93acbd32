//! Works out who or what each noun phrase refers to, by name, role, gender and salience.

use super::Parsed;
use super::cast::{Cast, Sighting};
use super::lexicon::{self, Class, Tag};
use super::parse::{Link, Parse, Segment, Shape, Token};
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
    pub sureness: f32,
    pub gender: Option<Gender>,
}

impl Reference {
    pub fn to(id: EntityId, cast: &Cast) -> Reference {
        Reference { who: Who::Named(id), sureness: 1.0, gender: cast.entity(id).gender }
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
        Reference { sureness: self.sureness * by, ..self.clone() }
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

/// Someone recently mentioned. Narration and speech each keep their own idea of who is in mind.
struct Recent {
    reference: Reference,
    being: Being,
    narrated: f32,
    spoken_of: f32,
    /// Fades slowly, so that the scene's main people outlast a passer-by.
    standing: f32,
    /// A noun that nothing is claimed of. It only keeps "it" from reaching past it.
    is_other: bool,
    /// How sure the last mention was. A pronoun is no surer than the one that it follows on from.
    trust: f32,
    /// The last stretch of narration to name or describe them.
    named_at: u32,
}

const MOST_RECENT: usize = 24;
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
                    earlier
                        .filter(|it| it.who == stranger)
                        .for_each(|it| *it = reference.less_sure(0.88 * it.sureness));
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

/// The named owner nearest the head. A relation's owner must be the direct one: "her father's sister" is not hers.
fn root_owner(parse: &Parse, index: usize, references: &[Option<Reference>]) -> Option<EntityId> {
    let owners = std::iter::successors(parse.phrases[index].owner, |&owner| parse.phrases[owner].owner);
    let depth = if parse.head(index).is(Class::Human) { 1 } else { 3 };
    owners.take(depth).find_map(|owner| references[owner].as_ref().filter(|it| it.sureness >= 0.55)?.named())
}

impl Resolver<'_> {
    fn fade(&mut self, segment: &Segment) {
        self.clock += u32::from(segment.quote.is_none());
        let (narrated, spoken_of) = if segment.quote.is_some() { (0.95, 0.7) } else { (0.55, 0.8) };
        for recent in &mut self.recent {
            recent.narrated *= if recent.reference.named().is_none() { narrated * 0.8 } else { narrated };
            recent.standing *= 0.96;
            recent.spoken_of *= spoken_of;
        }
    }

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

    fn notice_other(&mut self, parse: &Parse, segment: &Segment, index: usize) {
        let (phrase, head) = (&parse.phrases[index], parse.head(index));
        if phrase.shape == Shape::Common
            && phrase.body > phrase.start
            && !head.is_plural()
            && !head.is(Class::Period)
            && !head.is(Class::Body)
        {
            let other = Description {
                noun: Term::default(),
                qualifier: Term::default(),
                owner: None,
                being: Being::Thing,
                plural: false,
            };
            self.notice(parse, segment, index, &Reference { who: Who::Described(other), sureness: 0.3, gender: None });
        }
    }

    fn notice(&mut self, parse: &Parse, segment: &Segment, index: usize, reference: &Reference) {
        let (phrase, head) = (&parse.phrases[index], parse.head(index));
        let is_narrator = reference.who == Who::Named(self.cast.narrator);
        if is_narrator && (phrase.shape != Shape::Name || phrase.vocative) && gender_of(head).is_none()
            || is_narrator && phrase.shape == Shape::Common
        {
            return;
        }
        let clauses = &parse.clauses[segment.clauses.clone()];
        let being = reference.being(self.cast);
        let weight = match clauses.iter().find(|clause| clause.subject == Some(index)).map(|clause| clause.link) {
            Some(Link::Main) => 1.0,
            Some(_) => 0.7,
            None if clauses.iter().any(|clause| clause.object == Some(index)) => {
                if being == Being::Thing {
                    1.2
                } else {
                    0.55
                }
            }
            None if phrase.is_owner && being != Being::Thing => 0.5,
            None => 0.35,
        };
        let passing =
            matches!(reference.who, Who::Described(_)) && being == Being::Person && reference.gender.is_none();
        let simile = phrase.preposition.is_some_and(|at| matches!(parse.word(at), "like" | "as" | "than"));
        let scenery =
            being == Being::Person && reference.named().is_none() && (phrase.is_owner || phrase.preposition.is_some());
        let weight = weight
            * if simile {
                0.05
            } else if scenery {
                0.35
            } else if passing {
                0.7
            } else {
                1.0
            };
        let is_other = matches!(&reference.who, Who::Described(it) if it.noun.is_empty());
        if being == Being::Person
            && segment.quote.is_none()
            && clauses.iter().any(|it| it.subject == Some(index) && it.link == Link::Main)
        {
            self.lead = Some(reference.who.clone());
        }
        // A name that leads a sentence takes the reader's eye off everyone else.
        if weight >= 1.0 && being == Being::Person && phrase.shape != Shape::Pronoun && segment.quote.is_none() {
            self.recent.iter_mut().filter(|it| it.being == Being::Person).for_each(|it| it.narrated *= 0.35);
        }
        let place = self.recent.iter().position(|recent| recent.reference.who == reference.who).unwrap_or_else(|| {
            if self.recent.len() >= MOST_RECENT {
                let keep = |it: &Recent| {
                    (it.narrated + it.spoken_of)
                        * if it.reference.named().is_some() && it.being == Being::Person { 1e6 } else { 1.0 }
                };
                let faintest =
                    (0..self.recent.len()).min_by(|&a, &b| keep(&self.recent[a]).total_cmp(&keep(&self.recent[b])));
                self.recent.swap_remove(faintest.unwrap_or_default());
            }
            self.recent.push(Recent {
                reference: Reference { sureness: 1.0, ..reference.clone() },
                being,
                narrated: 0.0,
                spoken_of: 0.0,
                standing: 0.0,
                is_other,
                trust: 1.0,
                named_at: 0,
            });
            self.recent.len() - 1
        });
        let recent = &mut self.recent[place];
        if segment.quote.is_none() {
            recent.trust = reference.sureness;
            recent.named_at = if phrase.shape == Shape::Pronoun || simile { recent.named_at } else { self.clock };
        }
        let weight = if phrase.shape == Shape::Pronoun && reference.named().is_none() && being == Being::Person {
            0.7 * weight
        } else {
            weight
        };
        if phrase.shape == Shape::Pronoun && reference.sureness > 0.6 {
            recent.reference.gender = recent.reference.gender.or(gender_of(head));
        }
        if reference.named().is_some() && being == Being::Person && (segment.quote.is_none() || phrase.vocative) {
            recent.standing = (recent.standing + weight * reference.sureness).min(6.0);
        }
        match segment.quote {
            Some(_) if phrase.vocative => recent.narrated += 0.3,
            Some(_) => recent.spoken_of += weight,
            None => recent.narrated += weight * reference.sureness,
        }
    }

    /// The most salient of those that `weigh` allows, as sure as its lead over the next is wide.
    fn most_salient(&self, segment: &Segment, weigh: impl Fn(&Recent) -> f32) -> Option<Reference> {
        let (mut best, mut second): (Option<(&Recent, f32)>, f32) = (None, 0.0);
        for recent in &self.recent {
            let salience = match segment.quote {
                Some(_) => recent.spoken_of + 0.1 * recent.narrated,
                None => recent.narrated + 0.08 * recent.spoken_of + 0.05 * recent.standing,
            };
            let score = weigh(recent) * (salience + 1e-4);
            if score > best.map_or(0.0, |(_, top)| top) {
                (second, best) = (best.map_or(0.0, |(_, top)| top), Some((recent, score)));
            } else {
                second = second.max(score);
            }
        }
        let (recent, score) = best.filter(|(recent, _)| !recent.is_other)?;
        let unheard = segment.quote.is_some() && recent.spoken_of < 0.05;
        let faint = if unheard {
            0.6
        } else if score < 0.01 {
            0.8
        } else {
            1.0
        };
        // Someone else who fits has just been named, or was named since: the reader too could take it either way.
        let is_rival = |other: &Recent| {
            !std::ptr::eq(other, recent)
                && other.being == Being::Person
                && weigh(other) >= 0.27 * weigh(recent)
                && other.named_at + 2 >= self.clock
                && other.named_at >= recent.named_at
        };
        let ceiling = if segment.quote.is_some() || recent.being != Being::Person {
            1.0
        } else if self.recent.iter().any(is_rival) {
            0.76
        } else {
            recent.trust.max(0.76) + 0.02
        };
        Some(recent.reference.less_sure((0.98 * faint * score.powi(2) / (score.powi(2) + second.powi(2))).min(ceiling)))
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
            sureness: if it.who == usual.who { 0.92 } else { 0.78 },
            ..it
        })
    }

    /// "The doctor" is the doctor in the scene, or the only one in the book.
    fn by_title(&self, segment: &Segment, noun: &Token) -> Option<Reference> {
        let title = lexicon::value(Class::Title, &noun.word)
            .filter(|_| !noun.is(Class::Kin) && !noun.is(Class::Honorific) && !noun.is(Class::GenericPerson))?;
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

    fn by_pronoun(
        &self,
        parse: &Parse,
        segment: &Segment,
        index: usize,
        known: &[Option<Reference>],
    ) -> Option<Reference> {
        let token = parse.head(index);
        let word = token.word.as_str();
        if is_first_person(word) || is_second_person(word) && self.cast.told_as_you {
            return segment.quote.is_none().then(|| Reference::to(self.cast.narrator, self.cast));
        }
        let gender = gender_of(token);
        let plural = word == "them";
        if gender.is_none() && !matches!(word, "it" | "its" | "them")
            || matches!(parse.word(parse.phrases[index].head + 1), "lordship" | "ladyship")
        {
            return None;
        }
        let clause = parse.clause_at(segment, parse.phrases[index].head);
        let subject = clause
            .and_then(|clause| clause.subject)
            .filter(|&subject| subject < index)
            .and_then(|it| known[it].as_ref());
        // "Bunty, her plaits flying".
        let just_named = index.checked_sub(1).filter(|&it| {
            parse.phrases[it].shape == Shape::Name
                && parse.phrases[it].end() + 1 == parse.phrases[index].start
                && parse.phrases[it].preposition.is_none()
                && token.tag == Tag::Possessive
                && parse.word(parse.phrases[it].end()) == ","
                && !parse.phrases.get(index + 1).is_some_and(|owned| parse.tokens[owned.head].is(Class::Human))
        });
        let subject = just_named.and_then(|it| known[it].as_ref()).or(subject);
        // In "Lady Orme was her aunt", "her" is someone else.
        let is_predicate_owner = clause.is_some_and(|it| {
            parse.verb(it).lemma == "be"
                && it.object.is_some_and(|object| {
                    parse.phrases[object].owner == Some(index) && parse.head(object).is(Class::Human)
                })
        });
        let bound = token.tag == Tag::Possessive || word.ends_with("self");
        let is_object = !bound && !matches!(word, "he" | "she");
        self.most_salient(segment, |recent| {
            let is_plural = matches!(&recent.reference.who, Who::Described(it) if it.plural);
            let is_place = recent.reference.named().is_some_and(|id| self.cast.entity(id).kind != EntityKind::Object);
            let agrees = match (recent.being, gender) {
                _ if is_plural != plural
                    || recent.reference.who == Who::Named(self.cast.narrator)
                        && segment.quote.is_none()
                        && recent.narrated < 0.5 =>
                {
                    0.0
                }
                (Being::Thing, None) if is_place => {
                    if clause.is_some_and(|it| matches!(parse.verb(it).lemma, "lie" | "stand")) { 2.0 } else { 0.1 }
                }
                (Being::Thing | Being::Animal, None) => 1.0,
                (Being::Thing, Some(_)) | (Being::Person, None) => 0.0,
                (Being::Animal, _) if recent.reference.gender.is_none_or(|it| Some(it) == gender) => 0.15,
                _ if recent.reference.gender == gender => 1.0,
                _ if recent.reference.gender.is_none() => {
                    if recent.reference.named().is_some() {
                        0.6
                    } else {
                        0.3
                    }
                }
                _ => 0.0,
            };
            match subject.filter(|subject| subject.who == recent.reference.who) {
                Some(_) if is_predicate_owner => 0.0,
                Some(_) if bound => agrees * 5.0,
                Some(_) if is_object => 0.0,
                _ if !is_object
                    && !bound
                    && segment.quote.is_none()
                    && recent.narrated > 0.3
                    && self.lead.as_ref() == Some(&recent.reference.who) =>
                {
                    agrees * 1.8
                }
                _ => agrees,
            }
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

pub fn describe(
    parse: &Parse,
    segment: &Segment,
    index: usize,
    known: &[Option<Reference>],
    cast: &Cast,
) -> Option<Reference> {
    let (phrase, head) = (&parse.phrases[index], parse.head(index));
    let being = match () {
        _ if head.is(Class::Human) => Being::Person,
        _ if head.is(Class::Abstract)
            || head.is(Class::Body) && !head.is(Class::Artifact)
            || head.is(Class::Period) =>
        {
            return None;
        }
        _ if head.is(Class::Animal) => Being::Animal,
        _ if [Class::Artifact, Class::Plant, Class::Vehicle, Class::PlaceWord]
            .into_iter()
            .any(|class| head.is(class))
            || head.lemma.is_empty() =>
        {
            Being::Thing
        }
        // A word with a rarer sense of something made counts when it is owned or is part of a compound.
        _ if head.is(Class::Made)
            && (phrase.owner.is_some() || phrase.body < phrase.head)
            && !head.is(Class::Event)
            && !head.is(Class::Place) =>
        {
            Being::Thing
        }
        _ => return None,
    };
    let is_look =
        |token: &Token| [Class::Color, Class::CoatColor, Class::Material].into_iter().any(|class| token.is(class));
    let qualifier = parse
        .modifiers(index)
        .last()
        .filter(|it| matches!(it.tag, Tag::Noun | Tag::Name) && !is_look(it) || it.ordinal && being == Being::Person);
    // Something new that a person has, wears or rides is theirs.
    let clause = parse
        .clause_at(segment, phrase.head)
        .filter(|_| being != Being::Person && phrase.determiner.is_some_and(|at| matches!(parse.word(at), "a" | "an")));
    let bears = clause.filter(|it| {
        it.object == Some(index)
            && matches!(parse.verb(it).lemma, "have" | "wear" | "carry" | "ride" | "own" | "drive" | "keep" | "sit")
    });
    let bearer = bears.and_then(|clause| known[clause.subject?].as_ref()).filter(|it| it.being(cast) == Being::Person);
    // "The man with the black beard" is how one man is told from another.
    let mark = parse.phrases.get(index + 1).filter(|it| {
        it.attached_to == Some(index)
            && parse.word(phrase.end()) == "with"
            && head.is(Class::GenericPerson)
            && parse.word(it.start) == "the"
    });
    let noun = match mark {
        Some(mark) => {
            parse.tokens[phrase.head..mark.end()].iter().map(|it| it.word.as_str()).collect::<Vec<_>>().join(" ").into()
        }
        None if head.word.contains('-') => head.word.clone(),
        None => head.term().into(),
    };
    let description = Description {
        noun,
        qualifier: qualifier.map(|token| token.word.clone()).unwrap_or_default(),
        owner: root_owner(parse, index, known).or_else(|| bearer?.named()),
        being,
        plural: head.is_plural(),
    };
    Some(Reference { who: Who::Described(description), sureness: 1.0, gender: gender_of(head) })
}
