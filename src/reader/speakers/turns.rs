//! Reads what each paragraph of speech, and the narration around it, says of who speaks.

use crate::ledger::Gender;
use crate::reader::cast::{Cast, Cue};
use crate::reader::lexicon::{Class, Tag};
use crate::reader::parse::{Clause, Link, Parse, Segment, Shape};
use crate::reader::references::{Being, By, Reference, Who, gender_of};
use crate::reader::unit::Line;

/// A place in the unit's list of people.
pub type Person = usize;

/// Something that ties a person to a turn.
pub struct Hint {
    pub person: Person,
    pub sign: &'static str,
    /// How sure it is that they are the one meant.
    pub trust: f32,
}

/// One paragraph's speech.
#[derive(Default)]
pub struct Turn {
    pub line: usize,
    pub hints: Vec<Hint>,
    /// Whom its tag names, in so many words.
    pub tagged: Option<Person>,
    /// What its tag is, if it has one: "name", "pronoun" and so on.
    pub tag: &'static str,
    pub gender: Option<Gender>,
    /// Its tag is "he" or "the man", so the speaker is not the narrator.
    pub is_third_person: bool,
    pub addressed: Vec<Person>,
    pub paragraphs_between: usize,
    /// The speech before was left open.
    pub continues: bool,
    pub starts_scene: bool,
    pub asks: bool,
    /// Its tag's verb is one like "added" or "went on".
    pub goes_on: bool,
}

pub struct Stage<'a> {
    pub cast: &'a Cast,
    pub people: Vec<Reference>,
    /// For each person, the lines whose narration has them.
    pub narrated: Vec<Vec<usize>>,
}

/// The clause that says who speaks a quotation: after it in the same sentence, or else just before.
pub fn tag(parse: &Parse, quote: usize) -> Option<&Clause> {
    let tokens = &parse.quotes[quote].tokens;
    let first = parse.segments.partition_point(|segment| segment.tokens.start < tokens.start);
    let after = parse.segments.partition_point(|segment| segment.tokens.start < tokens.end);
    let beside = |other: usize, own: usize| {
        parse
            .segments
            .get(other)
            .filter(|it| it.quote.is_none() && parse.segments.get(own).is_some_and(|own| own.sentence == it.sentence))
    };
    let clauses =
        |segment: &Segment| parse.clauses[segment.clauses.clone()].iter().filter(|clause| clause.subject.is_some());
    let says = |clause: &&Clause| parse.verb(clause).is(Class::Speech);
    let following = beside(after, after.wrapping_sub(1)).and_then(|segment| clauses(segment).next());
    let leading = || {
        let segment = beside(first.wrapping_sub(1), first)?;
        clauses(segment)
            .rfind(says)
            .or_else(|| clauses(segment).rfind(|it| matches!(it.link, Link::Main | Link::Joined)))
    };
    following.filter(says).or_else(|| leading().filter(says)).or(following).or_else(leading)
}

/// The phrase for the sender of a message, or the subject of a quotation's tag.
pub fn tagging_phrase(parse: &Parse, quote: usize) -> Option<usize> {
    let own = &parse.quotes[quote];
    if !own.is_message {
        return tag(parse, quote)?.subject;
    }
    let label = parse.segments.iter().rfind(|it| it.tokens.start < own.tokens.start).filter(|it| it.quote.is_none())?;
    label.phrases.clone().find(|&it| parse.phrases[it].shape != Shape::Number)
}

impl Stage<'_> {
    pub fn person(&mut self, reference: Option<&Reference>) -> Option<Person> {
        let is_one = |it: &&Reference| !matches!(&it.who, Who::Described(it) if it.plural);
        let reference = reference.filter(|it| it.being(self.cast) != Being::Thing).filter(is_one)?;
        Some(self.people.iter().position(|known| known.who == reference.who).unwrap_or_else(|| {
            self.people.push(reference.clone());
            self.narrated.push(Vec::new());
            self.people.len() - 1
        }))
    }

    /// The person whom a sentence of narration is about: its subject, or the subject's owner ("Mara's voice").
    fn actor(&mut self, line: &Line, segment: &Segment, signs: [&'static str; 2]) -> Option<Hint> {
        let parse = &line.source.parse;
        let clauses = &parse.clauses[segment.clauses.clone()];
        let subject = clauses.iter().find(|it| it.link == Link::Main).or(clauses.first())?.subject?;
        [Some(subject), parse.phrases[subject].owner].into_iter().flatten().find_map(|phrase| {
            let reference = line.references[phrase].as_ref().filter(|it| it.being(self.cast) == Being::Person)?;
            let sign = signs[usize::from(reference.by == By::Pronoun)];
            Some(Hint { person: self.person(Some(reference))?, sign, trust: reference.confidence })
        })
    }

    pub fn turns(&mut self, lines: &[Line]) -> Vec<Turn> {
        let mut turns = Vec::new();
        let mut turn = Turn::default();
        for (at, line) in lines.iter().enumerate() {
            let parse = &line.source.parse;
            if line.starts_scene {
                turn = Turn { starts_scene: true, ..Turn::default() };
            }
            let narration = || parse.segments.iter().filter(|segment| segment.quote.is_none());
            for phrase in narration().flat_map(|segment| segment.phrases.clone()) {
                let reference = line.references[phrase].as_ref().filter(|it| it.named().is_some());
                if let Some(person) = self.person(reference).filter(|&it| self.narrated[it].last() != Some(&at)) {
                    self.narrated[person].push(at);
                }
            }
            if parse.quotes.is_empty() {
                let announces = parse.tokens.last().is_some_and(|last| matches!(last.word.as_str(), ":" | "," | "—"));
                let signs = if announces { ["announced"; 2] } else { ["leads up", "leads up, by pronoun"] };
                turn.hints = Vec::from_iter(narration().rev().take(2).find_map(|it| self.actor(line, it, signs)));
                turn.hints.extend(narration().next().and_then(|it| self.actor(line, it, ["opens the lead-up"; 2])));
                turn.paragraphs_between += 1;
                turn.continues = false;
                continue;
            }
            turn.line = at;
            self.read_tag(line, &mut turn);
            self.read_beats(line, &mut turn);
            self.read_speech(line, &mut turn);
            let after = lines.get(at + 1).filter(|next| !next.source.has_speech && !next.starts_scene);
            let follows = after.and_then(|next| self.actor(next, next.source.parse.segments.first()?, ["follows"; 2]));
            turn.hints.extend(follows);
            turns.push(std::mem::take(&mut turn));
            turn.continues = parse.quotes.last().is_some_and(|quote| quote.open);
        }
        turns
    }

    fn read_tag(&mut self, line: &Line, turn: &mut Turn) {
        let parse = &line.source.parse;
        let is_someone = |&phrase: &usize| {
            line.references[phrase].as_ref().is_some_and(|it| it.being(self.cast) != Being::Thing)
                || gender_of(parse.head(phrase)).is_some()
        };
        let tagged = (0..parse.quotes.len()).find_map(|quote| {
            let subject = tagging_phrase(parse, quote)?;
            Some((quote, [Some(subject), parse.phrases[subject].owner].into_iter().flatten().find(is_someone)?))
        });
        let Some((quote, phrase)) = tagged else { return };
        let (reference, verb) =
            (line.references[phrase].as_ref(), tag(parse, quote).map(|it| (it.verb, parse.verb(it))));
        let says = parse.quotes[quote].is_message || verb.is_some_and(|(_, verb)| verb.is(Class::Speech));
        turn.tag = match (reference.map(|it| it.by), says) {
            (Some(By::Name | By::Narrator), true) => "name",
            (Some(By::Name | By::Narrator), false) => "name, with another verb",
            _ if parse.phrases[phrase].shape == Shape::Pronoun => "pronoun",
            _ => "noun",
        };
        turn.gender = gender_of(parse.head(phrase)).filter(|_| parse.phrases[phrase].shape != Shape::Name);
        turn.is_third_person = reference.is_none_or(|it| !matches!(it.by, By::Name | By::Narrator));
        turn.goes_on = verb.is_some_and(|(at, verb)| {
            matches!(verb.lemma, "add" | "continue" | "resume" | "repeat" | "pursue") || parse.word(at + 1) == "on"
        });
        if let Some((person, reference)) = self.person(reference).zip(reference) {
            turn.hints.push(Hint { person, sign: "tagged", trust: reference.confidence });
            turn.tagged = Some(person).filter(|_| turn.tag != "pronoun");
        }
    }

    fn read_beats(&mut self, line: &Line, turn: &mut Turn) {
        let parse = &line.source.parse;
        let first_quote = parse.quotes[0].tokens.start;
        let narration = || parse.segments.iter().filter(|segment| segment.quote.is_none());
        let before = || narration().filter(|it| it.tokens.start < first_quote);
        let after = narration().filter(|it| it.tokens.start > first_quote && !parse.has_speech(it.sentence));
        let beats = [
            before().rev().find_map(|it| self.actor(line, it, ["beat before", "beat before, by pronoun"])),
            before().next().and_then(|it| self.actor(line, it, ["opens the paragraph"; 2])),
            after.take(2).find_map(|it| self.actor(line, it, ["beat after", "beat after, by pronoun"])),
        ];
        turn.hints.extend(beats.into_iter().flatten());
        let opener = narration().next().map(|it| &parse.tokens[it.tokens.start]);
        if turn.tag.is_empty() && opener.is_some_and(|it| matches!(it.tag, Tag::Pronoun | Tag::Possessive)) {
            turn.gender = opener.and_then(gender_of);
        }
        // "She turned to Tom."
        let others = narration().flat_map(|segment| segment.phrases.clone());
        for phrase in others.filter(|&it| parse.clauses.iter().all(|clause| clause.subject != Some(it))) {
            let reference = line.references[phrase].as_ref().filter(|it| it.named().is_some());
            if let Some(person) = self.person(reference).filter(|_| !parse.phrases[phrase].is_owner) {
                turn.hints.push(Hint {
                    person,
                    sign: "is turned to",
                    trust: reference.map_or(0.0, |it| it.confidence),
                });
            }
        }
    }

    fn read_speech(&mut self, line: &Line, turn: &mut Turn) {
        let parse = &line.source.parse;
        turn.asks = parse.segments.iter().rfind(|it| it.quote.is_some()).is_some_and(|it| it.question);
        for segment in parse.segments.iter().filter(|segment| segment.quote.is_some()) {
            for phrase in segment.phrases.clone() {
                let Some(reference) = line.references[phrase].as_ref().filter(|it| it.named().is_some()) else {
                    continue;
                };
                let Some(person) = self.person(Some(reference)) else { continue };
                let presents_self =
                    || line.source.sightings.iter().any(|it| it.phrase == phrase && it.has(Cue::PresentsSelf));
                let sign = match () {
                    _ if presents_self() => "presents self",
                    _ if parse.phrases[phrase].vocative => "is called",
                    _ => "is spoken of",
                };
                if sign == "is called" {
                    turn.addressed.push(person);
                }
                if !turn.hints.iter().any(|it| it.person == person && it.sign == sign) {
                    turn.hints.push(Hint { person, sign, trust: reference.confidence });
                }
            }
        }
    }
}
