//! Gives each quotation a speaker. Tags, beats, address and turn-taking are weighed together over a whole
//! conversation, so a tag late in an exchange also settles the untagged lines before it.

use super::cast::Cast;
use super::lexicon::{Class, Tag};
use super::parse::{Clause, Link, Parse, Segment, Shape};
use super::references::{Being, Reference, Who, gender_of};
use super::unit::Line;
use crate::ledger::Gender;

/// A place in the unit's list of people.
type Person = usize;

/// One paragraph's speech, and what points to its speaker. Weights are in the same units as the costs below.
#[derive(Default)]
struct Utterance {
    line: usize,
    hints: Vec<(Person, f32)>,
    gender: Option<Gender>,
    /// The tag is "he" or "she", so the speaker is not the narrator.
    third_person: bool,
    addressed: Vec<Person>,
    spoken_of: Vec<Person>,
    /// People in the narration since the last turn.
    on_stage: Vec<Person>,
    paragraphs_between: usize,
    continues: bool,
    starts_scene: bool,
}

const NAMED_TAG: f32 = 30.0;
const PRONOUN_TAG: f32 = 2.5;
const BEAT: f32 = 4.0;
const LEAD_UP: f32 = 1.5;
const WRONG_GENDER: f32 = 12.0;
const ADDRESSES_SELF: f32 = 9.0;
const ADDRESSES_LAST_SPEAKER: f32 = 2.0;
const NAMES_SELF: f32 = 2.5;
const PATHS_KEPT: usize = 12;

#[derive(Clone, Copy)]
struct Path {
    speaker: Option<Person>,
    /// Who is expected to answer.
    hearer: Option<Person>,
    /// The third party, if there is one.
    bystander: Option<Person>,
    cost: f32,
    previous: usize,
}

struct Stage<'a> {
    cast: &'a Cast,
    people: Vec<Reference>,
}

pub fn attribute(lines: &mut [Line], cast: &Cast) {
    let mut stage = Stage { cast, people: Vec::new() };
    let turns = stage.turns(lines);
    let mut steps: Vec<Vec<Path>> =
        vec![vec![Path { speaker: None, hearer: None, bystander: None, cost: 0.0, previous: 0 }]];
    for at in 0..turns.len() {
        steps.push(stage.extend(&steps[at], &turns, at));
    }
    let mut chosen = 0;
    for (turn, paths) in turns.iter().zip(&steps[1..]).rev() {
        let path = paths[chosen];
        chosen = path.previous;
        let line = &mut lines[turn.line];
        let support = turn
            .hints
            .iter()
            .filter(|(person, _)| Some(*person) == path.speaker)
            .map(|(_, weight)| weight)
            .sum::<f32>();
        let confidence = if support >= NAMED_TAG {
            1.0
        } else if support >= 1.5 {
            0.9
        } else {
            0.78
        };
        let speaker = path.speaker.map(|person| stage.people[person].less_sure(confidence));
        line.hearer = path
            .hearer
            .map(|person| stage.people[person].less_sure(if turn.addressed.contains(&person) { 0.9 } else { 0.72 }));
        assign(line, speaker, cast);
    }
}

/// The turn's speaker has every quotation that is not tagged with another name.
fn assign(line: &mut Line, speaker: Option<Reference>, cast: &Cast) {
    let parse = &line.source.parse;
    let mut current = speaker.clone();
    for quote in 0..parse.quotes.len() {
        if let Some(subject) = tag(parse, quote).and_then(|clause| clause.subject) {
            let own = line.references[subject].as_ref().filter(|it| it.being(cast) != Being::Thing);
            let gender = gender_of(parse.head(subject)).filter(|_| parse.phrases[subject].shape == Shape::Pronoun);
            match (gender, &speaker) {
                (Some(gender), Some(speaker)) if speaker.gender.is_none_or(|it| it == gender) => {
                    line.references[subject] = Some(speaker.clone());
                    current = Some(speaker.clone());
                }
                _ if own.is_some_and(|it| it.confidence > 0.6) => current = own.cloned(),
                _ => {}
            }
        }
        line.speakers[quote] = current.clone();
    }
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

impl Stage<'_> {
    fn person(&mut self, reference: Option<&Reference>) -> Option<Person> {
        let is_one = |it: &&Reference| !matches!(&it.who, Who::Described(it) if it.plural);
        let reference = reference.filter(|it| it.being(self.cast) != Being::Thing).filter(is_one)?;
        Some(self.people.iter().position(|known| known.who == reference.who).unwrap_or_else(|| {
            self.people.push(Reference { confidence: 1.0, ..reference.clone() });
            self.people.len() - 1
        }))
    }

    /// The person whom a sentence of narration is about: its subject, or the subject's owner ("Mara's voice").
    fn actor(&mut self, line: &Line, segment: &Segment) -> Option<(Person, f32)> {
        let parse = &line.source.parse;
        let clauses = &parse.clauses[segment.clauses.clone()];
        let subject = clauses.iter().find(|it| it.link == Link::Main).or(clauses.first())?.subject?;
        [Some(subject), parse.phrases[subject].owner].into_iter().flatten().find_map(|phrase| {
            let reference = line.references[phrase].as_ref().filter(|it| it.being(self.cast) == Being::Person);
            Some((self.person(reference)?, reference?.confidence))
        })
    }

    fn turns(&mut self, lines: &[Line]) -> Vec<Utterance> {
        let mut turns = Vec::new();
        let mut turn = Utterance::default();
        for (at, line) in lines.iter().enumerate() {
            let parse = &line.source.parse;
            if line.starts_scene {
                turn = Utterance { starts_scene: true, ..Utterance::default() };
            }
            let narration = || parse.segments.iter().filter(|segment| segment.quote.is_none());
            for phrase in narration().flat_map(|segment| segment.phrases.clone()) {
                let named = line.references[phrase].as_ref().filter(|it| it.named().is_some());
                turn.on_stage.extend(self.person(named));
            }
            if parse.quotes.is_empty() {
                let announces = parse.tokens.last().is_some_and(|last| matches!(last.word.as_str(), ":" | "," | "—"));
                let actor = narration().rev().take(2).find_map(|segment| self.actor(line, segment));
                turn.hints = Vec::from_iter(
                    actor.map(|(person, sure)| (person, sure * if announces { 2.0 * BEAT } else { LEAD_UP })),
                );
                turn.paragraphs_between += 1;
                turn.continues = false;
                continue;
            }
            turn.line = at;
            self.read_turn(line, &mut turn);
            turns.push(std::mem::take(&mut turn));
            turn.continues = parse.quotes.last().is_some_and(|quote| quote.open);
        }
        turns
    }

    fn read_turn(&mut self, line: &Line, turn: &mut Utterance) {
        let parse = &line.source.parse;
        let tagged = (0..parse.quotes.len()).filter_map(|quote| tag(parse, quote)?.subject).find_map(|subject| {
            let own = [Some(subject), parse.phrases[subject].owner].into_iter().flatten();
            let speaker = own.into_iter().find(|&it| {
                line.references[it].as_ref().is_some_and(|it| it.being(self.cast) != Being::Thing)
                    || gender_of(parse.head(it)).is_some()
            });
            speaker.map(|phrase| (phrase, line.references[phrase].as_ref()))
        });
        if let Some((phrase, reference)) = tagged {
            let by_pronoun = parse.phrases[phrase].shape == Shape::Pronoun && gender_of(parse.head(phrase)).is_some();
            let confidence = reference.map_or(0.0, |it| it.confidence);
            (turn.gender, turn.third_person) = (
                gender_of(parse.head(phrase)),
                parse.word(parse.phrases[phrase].head) != "i" && parse.phrases[phrase].shape != Shape::Name,
            );
            let weight =
                if by_pronoun || confidence < 0.65 { PRONOUN_TAG * confidence * confidence } else { NAMED_TAG };
            turn.hints.extend(self.person(reference).map(|person| (person, weight)));
        }
        let first_quote = parse.quotes[0].tokens.start;
        let narration = || parse.segments.iter().filter(|segment| segment.quote.is_none());
        let before = narration().rev().filter(|segment| segment.tokens.start < first_quote);
        let beat = before.chain(narration().filter(|segment| segment.tokens.start > first_quote).take(1)).find_map(
            |segment| {
                let opens_with_pronoun = parse.tokens[segment.tokens.start].tag == Tag::Pronoun;
                let gender = gender_of(&parse.tokens[segment.tokens.start]).filter(|_| opens_with_pronoun);
                self.actor(line, segment).map(|actor| (actor, gender, segment.tokens.start < first_quote))
            },
        );
        if let Some(((person, confidence), gender, leads)) = beat.filter(|(_, _, leads)| *leads || tagged.is_none()) {
            let weight = if gender.is_some() {
                PRONOUN_TAG
            } else if leads {
                1.5 * BEAT
            } else {
                BEAT
            };
            turn.hints.push((person, weight * confidence));
            turn.gender = turn.gender.or(gender.filter(|_| tagged.is_none()));
        }
        let spoken = parse.segments.iter().filter(|segment| segment.quote.is_some());
        for phrase in
            spoken.flat_map(|segment| segment.phrases.clone()).filter(|&it| parse.phrases[it].shape != Shape::Pronoun)
        {
            let named = line.references[phrase].as_ref().filter(|it| it.named().is_some());
            let Some(person) = self.person(named) else { continue };
            if parse.phrases[phrase].vocative { turn.addressed.push(person) } else { turn.spoken_of.push(person) }
        }
    }

    fn extend(&self, paths: &[Path], turns: &[Utterance], at: usize) -> Vec<Path> {
        let turn = &turns[at];
        let nearby = &turns[at.saturating_sub(3)..(at + 5).min(turns.len())];
        let likely = nearby
            .iter()
            .flat_map(|near| near.hints.iter().map(|(person, _)| *person).chain(near.addressed.iter().copied()));
        let mut newcomers: Vec<Person> = likely.chain(turn.on_stage.iter().rev().take(4).copied()).collect();
        newcomers.sort_unstable();
        newcomers.dedup();
        let mut next: Vec<Path> = Vec::new();
        for (previous, path) in paths.iter().enumerate() {
            let known = [path.speaker, path.hearer, path.bystander].into_iter().flatten();
            for speaker in known.chain(newcomers.iter().copied()).map(Some).chain([None]) {
                let carried =
                    if speaker == path.speaker || path.speaker.is_none() { path.hearer } else { path.speaker };
                let addressed = turn.addressed.last().copied();
                let hearer = addressed.or(carried.filter(|_| !turn.starts_scene)).filter(|&it| Some(it) != speaker);
                let bystander = [path.speaker, path.hearer, path.bystander]
                    .into_iter()
                    .flatten()
                    .find(|&it| Some(it) != speaker && Some(it) != hearer);
                let cost = path.cost + self.cost(turn, path, speaker);
                let step = Path { speaker, hearer, bystander, cost, previous };
                match next.iter_mut().find(|other| (other.speaker, other.hearer) == (speaker, hearer)) {
                    Some(other) if cost < other.cost => *other = step,
                    Some(_) => {}
                    None => next.push(step),
                }
            }
        }
        next.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        next.truncate(PATHS_KEPT);
        next
    }

    fn cost(&self, turn: &Utterance, path: &Path, speaker: Option<Person>) -> f32 {
        let Some(person) = speaker else { return 7.0 };
        // The more narration has come between, the less the order of turns says.
        let (answers, again, third, newcomer) = match turn.paragraphs_between {
            _ if turn.starts_scene => (3.0, 3.0, 3.0, 3.0),
            _ if turn.continues => (8.0, 0.0, 9.0, 10.0),
            0 => (0.0, 5.0, 3.0, if path.hearer.is_none() { 2.0 } else { 4.5 }),
            1 => (0.5, 1.2, 2.5, 3.5),
            _ => (1.2, 1.5, 2.2, 3.0),
        };
        let mut cost = match speaker {
            _ if speaker == path.speaker => again,
            _ if speaker == path.hearer => answers,
            _ if speaker == path.bystander => third,
            _ => newcomer - 0.7 * f32::from(u8::from(turn.on_stage.contains(&person))),
        };
        let reference = &self.people[person];
        let is_narrator = reference.who == Who::Named(self.cast.narrator);
        let penalties = [
            (
                turn.gender.is_some() && reference.gender.is_some() && turn.gender != reference.gender
                    || turn.third_person && is_narrator,
                WRONG_GENDER,
            ),
            (turn.gender.is_some() && reference.gender.is_none(), 1.0),
            (turn.addressed.contains(&person), ADDRESSES_SELF),
            (turn.spoken_of.contains(&person), NAMES_SELF),
            (
                path.hearer.is_some_and(|it| turn.spoken_of.contains(&it)) && speaker == path.speaker
                    || path.speaker.is_some_and(|it| turn.spoken_of.contains(&it)) && speaker != path.speaker,
                0.5,
            ),
            (reference.named().is_none(), 0.5),
            (path.speaker.is_some_and(|it| turn.addressed.contains(&it)), -ADDRESSES_LAST_SPEAKER),
        ];
        cost += penalties.iter().filter(|(applies, _)| *applies).map(|(_, penalty)| penalty).sum::<f32>();
        cost - turn.hints.iter().filter(|(hinted, _)| *hinted == person).map(|(_, weight)| weight).sum::<f32>()
    }
}
