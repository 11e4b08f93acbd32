//! Gives each quotation a speaker. A conversation is gone through twice, forwards and then backwards, so that a tag
//! late in an exchange also settles the untagged lines before it.

mod turns;

use super::parse::Shape;
use super::references::{Being, By, Reference, Who, gender_of};
use super::scorer::{Choice, Question, Site};
use super::unit::{Context, Line};
use turns::{Person, Stage, Turn};

/// How likely each of a few people is to speak a turn.
type Belief = Vec<(Person, f32)>;

/// The turns whose hints make someone a candidate: this many before, and this many after.
const REACH: (usize, usize) = (8, 5);
const MOST_CANDIDATES: usize = 8;
/// In paragraphs.
const ON_STAGE: usize = 12;

/// The neighbouring turns, by their distance.
const NEIGHBOURS: [(isize, &str); 6] = [
    (-1, "spoke last"),
    (-2, "spoke before last"),
    (-3, "spoke three back"),
    (1, "speaks next"),
    (2, "speaks after next"),
    (3, "speaks three on"),
];

struct Conversation<'a> {
    context: &'a Context<'a>,
    stage: Stage<'a>,
    turns: Vec<Turn>,
    beliefs: Vec<Belief>,
}

pub fn attribute(lines: &mut [Line], context: &Context) {
    let mut stage = Stage { cast: context.cast, people: Vec::new(), narrated: Vec::new() };
    let turns = stage.turns(lines);
    let beliefs = turns.iter().map(|turn| Vec::from_iter(turn.tagged.map(|person| (person, 1.0)))).collect();
    let mut conversation = Conversation { context, stage, turns, beliefs };
    let count = conversation.turns.len();
    for at in 0..count {
        conversation.beliefs[at] = conversation.weigh(at, lines, "forwards");
    }
    for at in (0..count).rev() {
        conversation.beliefs[at] = conversation.weigh(at, lines, "backwards");
    }
    for at in 0..count {
        let line = &mut lines[conversation.turns[at].line];
        let speaker = conversation.speaker(at);
        line.hearer = conversation.hearer(at).map(|(it, sure)| conversation.stage.people[it].meant(By::Hearer, sure));
        assign(line, speaker.map(|(it, sure)| conversation.stage.people[it].meant(By::Speaker, sure)), context);
    }
}

/// The turn's speaker has every quotation that is not tagged with another name.
fn assign(line: &mut Line, speaker: Option<Reference>, context: &Context) {
    let parse = &line.source.parse;
    let mut current = speaker.clone();
    for quote in 0..parse.quotes.len() {
        if let Some(subject) = turns::tagging_phrase(parse, quote) {
            let own = line.references[subject].as_ref().filter(|it| it.being(context.cast) != Being::Thing);
            let gender = gender_of(parse.head(subject)).filter(|_| parse.phrases[subject].shape == Shape::Pronoun);
            match (gender, &speaker, own) {
                (Some(gender), Some(speaker), _) if speaker.gender.is_none_or(|it| it == gender) => {
                    current = Some(speaker.clone())
                }
                (_, _, Some(own)) if own.is_likely() && (quote > 0 || speaker.is_none()) => {
                    current = Some(own.meant(By::Speaker, own.confidence))
                }
                _ => {}
            }
        }
        line.speakers[quote] = current.clone();
    }
}

impl Conversation<'_> {
    fn speaker(&self, at: usize) -> Option<(Person, f32)> {
        let none = 1.0 - self.beliefs[at].iter().map(|it| it.1).sum::<f32>();
        self.beliefs[at].iter().copied().max_by(|a, b| a.1.total_cmp(&b.1)).filter(|it| it.1 * 3.0 > none)
    }

    /// Whoever is called by name, or else whoever else speaks just before or after.
    fn hearer(&self, at: usize) -> Option<(Person, f32)> {
        let own = self.speaker(at).map(|it| it.0);
        if let Some(&called) = self.turns[at].addressed.last().filter(|it| Some(**it) != own) {
            return Some((called, 1.0));
        }
        let other = |step| self.speaker(self.neighbour(at, step)?).filter(|it| Some(it.0) != own);
        [-1, 1, -2].into_iter().find_map(other)
    }

    /// A turn of the same scene.
    fn neighbour(&self, at: usize, step: isize) -> Option<usize> {
        let other = at.checked_add_signed(step).filter(|&it| it < self.turns.len())?;
        self.turns[at.min(other) + 1..=at.max(other)].iter().all(|it| !it.starts_scene).then_some(other)
    }

    fn belief(&self, at: usize, person: Person) -> f32 {
        self.beliefs[at].iter().find(|it| it.0 == person).map_or(0.0, |it| it.1)
    }

    fn candidates(&self, at: usize) -> Vec<Person> {
        let turn = &self.turns[at];
        let mut found: Vec<Person> = Vec::new();
        let mut add = |person| {
            if !found.contains(&person) && found.len() < MOST_CANDIDATES {
                found.push(person);
            }
        };
        let is_present = |sign: &str| sign != "is spoken of";
        for hint in turn.hints.iter().filter(|it| is_present(it.sign)) {
            add(hint.person);
        }
        let steps = (1..=REACH.0 as isize).flat_map(|step| [-step, step]).filter(|&step| step <= REACH.1 as isize);
        for other in steps.filter_map(|step| at.checked_add_signed(step)).filter(|&it| it < self.turns.len()) {
            let likely = self.beliefs[other].iter().filter(|it| it.1 * 4.0 > 1.0).map(|it| it.0);
            for person in likely.chain(self.turns[other].addressed.iter().copied()) {
                add(person);
            }
        }
        let mut on_stage: Vec<(usize, Person)> = Vec::new();
        for person in 0..self.stage.people.len() {
            on_stage.extend(self.paragraphs_since(turn, person).filter(|&it| it <= ON_STAGE).map(|it| (it, person)));
        }
        on_stage.sort_unstable();
        for (_, person) in on_stage {
            add(person);
        }
        found
    }

    /// Since the narration last had them.
    fn paragraphs_since(&self, turn: &Turn, person: Person) -> Option<usize> {
        let lines = &self.stage.narrated[person];
        lines[..lines.partition_point(|&it| it <= turn.line)].last().map(|last| turn.line - last)
    }

    fn weigh(&self, at: usize, lines: &[Line], pass: &'static str) -> Belief {
        let (turn, candidates) = (&self.turns[at], self.candidates(at));
        let line = &lines[turn.line];
        let site = line.words(line.source.parse.quotes[0].tokens.clone()).map(Site::at);
        let mut choice = self.context.scorer.ask(Question::Speaker, site, || pass.into());
        for &person in &candidates {
            choice.option(pass, || self.stage.people[person].answers(self.context));
            self.weigh_turn(&mut choice, turn, person);
            self.weigh_neighbours(&mut choice, at, person);
        }
        candidates.into_iter().zip(choice.decide()).collect()
    }

    fn weigh_turn(&self, choice: &mut Choice, turn: &Turn, person: Person) {
        let reference = &self.stage.people[person];
        let is_narrator = reference.who == Who::Named(self.context.narrator);
        choice.word("tag", turn.tag);
        for hint in turn.hints.iter().filter(|it| it.person == person) {
            choice.add("hint", hint.sign, hint.trust);
            choice.add(hint.sign, if turn.tag.is_empty() { "no tag" } else { turn.tag }, hint.trust);
        }
        if turn.tagged.is_some() {
            choice.word(if turn.tagged == Some(person) { "is tagged" } else { "another is tagged" }, turn.tag);
        }
        if turn.gender.is_some() {
            let agreement = match reference.gender {
                None => "unknown",
                gender if gender == turn.gender => "agrees",
                _ => "differs",
            };
            choice.pair("gender", agreement, turn.tag);
        }
        if is_narrator {
            choice.word("is the narrator", if turn.is_third_person { "tagged as another" } else { turn.tag });
        }
        if reference.named().is_none() {
            choice.word("has no name", turn.tag);
        }
        match self.paragraphs_since(turn, person) {
            Some(paragraphs) => choice.count("narrated", paragraphs),
            None => choice.flag("not yet narrated", true),
        }
    }

    fn weigh_neighbours(&self, choice: &mut Choice, at: usize, person: Person) {
        let turn = &self.turns[at];
        for (step, name) in NEIGHBOURS {
            let Some(other) = self.neighbour(at, step) else { continue };
            let span = &self.turns[at.min(other) + 1..=at.max(other)];
            let gap = match span.iter().map(|it| it.paragraphs_between).sum::<usize>() {
                _ if span.iter().any(|it| it.continues) => "speech goes on",
                0 => "at once",
                1 => "after a paragraph",
                _ => "after more",
            };
            let (belief, later) = (self.belief(other, person), &self.turns[at.max(other)]);
            // Turn-taking counts for nothing beside a tag.
            if turn.tagged.is_some() && turn.tag == "name" {
                continue;
            }
            choice.add(name, gap, belief);
            if turn.tagged.is_none() && turn.hints.iter().all(|it| it.sign == "is spoken of") {
                choice.add(name, if gap == "at once" { "bare, at once" } else { "bare" }, belief);
            }
            // A belief that came from this very turn says nothing new of it.
            choice.add(name, "tagged", f32::from(self.turns[other].tagged == Some(person)));
            if step.abs() == 1 {
                choice.add(name, "goes on", belief * f32::from(later.goes_on));
                choice.add(name, "after a question", belief * f32::from(self.turns[at.min(other)].asks));
                for hint in self.turns[other].hints.iter().filter(|it| it.person == person && it.sign != "tagged") {
                    choice.add(if step < 0 { "last turn" } else { "next turn" }, hint.sign, hint.trust);
                }
            } else if self.turns[other].addressed.contains(&person) {
                choice.add(name, "is called there", 1.0);
            }
        }
        let near = (-12..=8).filter(|&step| step != 0).filter_map(|step| self.neighbour(at, step));
        let (mut spoken, mut called) = (0.0, 0);
        for other in near {
            spoken += self.belief(other, person);
            called += usize::from(self.turns[other].addressed.contains(&person));
        }
        choice.value("turns nearby", spoken.ln_1p());
        choice.flag("no turn nearby", spoken * 2.0 < 1.0);
        choice.count("called nearby", called);
        // Of two who are talking, the one who is not next to speak, nor spoke last.
        let beside: f32 =
            [-1, 1].into_iter().filter_map(|step| self.neighbour(at, step)).map(|it| self.belief(it, person)).sum();
        choice.value("is the other party", (1.0 - beside).max(0.0) * spoken.min(3.0) / 3.0);
    }
}
