//! Clauses: each verb with its subject, object and complement, and how far it is asserted.

mod subjects;

use std::ops::Range;

use super::{Phrase, Segment, Shape, Token};
use crate::ledger::Tense;
use crate::reader::lexicon::{Class, Form, Tag};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Link {
    #[default]
    Main,
    /// "...and *sat down*": it shares the subject of the clause before.
    Joined,
    Relative,
    Subordinate,
    /// "She knew *he was dead*."
    Complement,
    /// A participle with no tense of its own.
    Participle,
    Infinitive,
}

/// From most asserted to least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mood {
    #[default]
    Real,
    /// Thought, said or heard to be so.
    Believed,
    /// Remembered or dreamed.
    Recalled,
    /// Supposed, asked, wished, or yet to come.
    Unreal,
}

#[derive(Clone, Debug, Default)]
pub struct Clause {
    pub tokens: Range<usize>,
    /// The first auxiliary, or the verb itself.
    pub group: usize,
    pub verb: usize,
    pub subject: Option<usize>,
    pub object: Option<usize>,
    /// The second object, as in "gave him *the key*".
    pub second_object: Option<usize>,
    pub link: Link,
    pub mood: Mood,
    pub tense: Option<Tense>,
    pub negated: bool,
    /// "had gone": before the time of the scene.
    pub perfect: bool,
    pub passive: bool,
    /// The subject follows the verb: "said Mara".
    pub inverted: bool,
}

impl Clause {
    pub fn affirmed(&self) -> bool {
        !self.negated && self.mood != Mood::Unreal
    }

    /// The tokens after the verb.
    pub fn predicate(&self) -> Range<usize> {
        self.verb + 1..self.tokens.end.max(self.verb + 1)
    }
}

struct Finder<'a> {
    tokens: &'a [Token],
    segment: &'a Segment,
    phrases: &'a [Phrase],
    /// The segment's outermost phrases.
    outer: Vec<usize>,
    found: Vec<Clause>,
    /// A subject still waiting for its verb, behind a relative clause or a participle.
    waiting: Option<usize>,
}

pub fn find(tokens: &[Token], segment: &Segment, phrases: &mut [Phrase], clauses: &mut Vec<Clause>) {
    let outer = segment.phrases.clone().filter(|&index| !phrases[index].is_owner).collect();
    let mut finder = Finder { tokens, segment, phrases, outer, found: Vec::new(), waiting: None };
    let mut at = segment.tokens.start;
    while at < segment.tokens.end {
        at = match tokens[at].tag {
            Tag::Verb | Tag::Auxiliary | Tag::Modal => finder.add(at),
            _ => at + 1,
        };
    }
    let mut found = finder.found;
    // "*Being* an only child, she...": a participle that opens the sentence waits for its subject.
    let main = found.iter().find(|clause| clause.link == Link::Main).and_then(|clause| clause.subject);
    for clause in found.iter_mut().take_while(|clause| clause.link == Link::Participle && clause.subject.is_none()) {
        clause.subject = main;
    }
    let mut end = segment.tokens.end;
    for clause in found.iter_mut().rev() {
        clause.tokens.end = end.max(clause.verb + 1);
        end = clause.tokens.start;
    }
    if let Some(first) = found.first_mut() {
        first.tokens.start = segment.tokens.start;
    }
    for clause in &found {
        for index in clause.subject.into_iter().chain(clause.object) {
            phrases[index].vocative = false;
        }
    }
    clauses.extend(found);
}

/// “The secretary,” he said, “*was murdered*”: speech that a tag splits may leave its subject in the first half.
pub fn rejoin_split_speech(tokens: &[Token], segments: &[Segment], phrases: &[Phrase], clauses: &mut [Clause]) {
    for halves in segments.windows(3) {
        let [first, _, second] = halves else { continue };
        let split = first.quote.is_some()
            && second.quote.is_some()
            && first.sentence == second.sentence
            && first.clauses.is_empty();
        let headless = clauses[second.clauses.clone()]
            .first_mut()
            .filter(|it| split && it.group == second.tokens.start && !tokens[it.group].capitalised);
        if let Some(clause) = headless {
            clause.subject =
                first.phrases.clone().rfind(|&it| phrases[it].preposition.is_none() && !phrases[it].is_owner);
        }
    }
}

impl Finder<'_> {
    fn tag(&self, at: usize) -> Option<Tag> {
        self.segment.tokens.contains(&at).then(|| self.tokens[at].tag)
    }

    fn phrase_from(&self, mut at: usize) -> Option<usize> {
        while matches!(self.tag(at), Some(Tag::Quote))
            || self.tag(at) == Some(Tag::Determiner)
                && matches!(self.tag(at + 1), Some(Tag::Determiner | Tag::Possessive))
        {
            at += 1;
        }
        self.outer.iter().copied().find(|&index| self.phrases[index].start == at)
    }

    /// Adds the clause whose verbs begin here, and returns where they end.
    fn add(&mut self, group: usize) -> usize {
        let mut clause = self.verb_group(group);
        let floor = self.found.last().map_or(self.segment.tokens.start, |last| last.verb + 1);
        if clause.subject.is_none() {
            self.find_subject(&mut clause, floor);
        }
        let start = clause
            .subject
            .filter(|_| !clause.inverted)
            .map(|it| self.phrases[it].start)
            .filter(|&start| start >= floor && clause.link != Link::Relative && clause.link != Link::Participle);
        let mut start = start.unwrap_or(group).min(group);
        while start > floor
            && matches!(
                self.tag(start - 1),
                Some(Tag::Subordinator | Tag::Relative | Tag::Conjunction | Tag::Adverb | Tag::Negation | Tag::To)
            )
        {
            start -= 1;
        }
        clause.tokens = start..clause.verb + 1;
        if !clause.inverted {
            self.find_objects(&mut clause);
        }
        self.set_mood(&mut clause);
        let end = clause.verb + 1;
        self.found.push(clause);
        end
    }

    fn verb_group(&self, group: usize) -> Clause {
        let mut clause = Clause { group, verb: group, tokens: group..group, ..Clause::default() };
        let mut at = group + 1;
        while self.tokens[clause.verb].tag != Tag::Verb {
            let auxiliary = &self.tokens[clause.verb];
            match self.tag(at) {
                Some(Tag::Negation) => clause.negated = true,
                Some(Tag::Adverb) => {}
                Some(Tag::Verb | Tag::Auxiliary) => {
                    let participle =
                        matches!(self.tokens[at].form, Form::Participle | Form::PastOrParticiple | Form::Past);
                    clause.perfect |= auxiliary.lemma == "have" && participle;
                    clause.passive = auxiliary.lemma == "be" && participle;
                    clause.verb = at;
                }
                // "Had he gone?"
                Some(Tag::Pronoun)
                    if at <= group + 2
                        && self.opens_clause(group)
                        && matches!(self.tag(at + 1), Some(Tag::Verb | Tag::Auxiliary | Tag::Negation)) =>
                {
                    clause.subject = self.phrase_from(at);
                    clause.mood = Mood::Unreal;
                }
                _ => break,
            }
            at += 1;
        }
        let first = &self.tokens[group];
        let lead = (self.segment.tokens.start..group)
            .rev()
            .take_while(|&at| matches!(self.tag(at), Some(Tag::Adverb | Tag::Negation)));
        let lead = group - lead.count();
        clause.negated |= self.tokens[lead..group]
            .iter()
            .any(|token| token.tag == Tag::Negation || matches!(token.word.as_str(), "hardly" | "scarcely"));
        clause.negated |= first.word == "cannot";
        clause.tense = match first.form {
            _ if first.tag == Tag::Modal || first.word == first.lemma && first.form != Form::Base => None,
            Form::Past | Form::PastOrParticiple => Some(Tense::Past),
            Form::S | Form::Base => Some(Tense::Present),
            _ => None,
        };
        if self.tag(lead.wrapping_sub(1)) == Some(Tag::To) {
            (clause.link, clause.tense) = (Link::Infinitive, None);
        } else if first.form == Form::Ing || first.form == Form::Participle && first.word != first.lemma {
            clause.link = Link::Participle;
            clause.passive |= first.form == Form::Participle;
        }
        clause
    }

    fn opens_clause(&self, at: usize) -> bool {
        matches!(
            self.tag(at.wrapping_sub(1)),
            None | Some(Tag::Comma | Tag::Break | Tag::Conjunction | Tag::Relative | Tag::Subordinator)
        )
    }

    fn find_objects(&self, clause: &mut Clause) {
        let mut at = clause.verb + 1;
        let is_particle = |at: usize| match self.tokens[at].word.as_str() {
            "up" | "out" | "off" | "away" | "back" => true,
            "down" | "over" | "on" => self.tokens[clause.verb].is(Class::Particled),
            _ => false,
        };
        let particle = self.tag(at).is_some() && is_particle(at);
        while matches!(self.tag(at), Some(Tag::Adverb | Tag::Negation)) {
            at += 1;
        }
        let object =
            self.phrase_from(at).or_else(|| self.phrase_from(at + 1).filter(|_| particle && at == clause.verb + 1));
        clause.second_object = object
            .and_then(|first| self.phrase_from(self.phrases[first].end()))
            .filter(|&it| self.phrases[it].restates.is_none());
        clause.object = clause.object.or(object);
    }

    fn set_mood(&self, clause: &mut Clause) {
        let lead = &self.tokens[clause.tokens.start..clause.verb];
        let supposed = lead.iter().any(|token| {
            token.is(Class::Supposition)
                || token.tag == Tag::Modal
                || token.tag == Tag::Adverb && token.is(Class::Hedge)
        }) || lead.windows(2).any(|pair| pair[0].word == "as" && pair[1].word == "though")
            || self.tokens[clause.verb].tag == Tag::Modal;
        let denied = |phrase: Option<usize>| {
            phrase.is_some_and(|it| {
                matches!(
                    self.tokens[self.phrases[it].start].word.as_str(),
                    "no" | "nobody" | "nothing" | "neither" | "none"
                )
            })
        };
        clause.negated |= denied(clause.subject) || denied(clause.object);
        let parent = self.found.last().filter(|_| clause.link != Link::Main && clause.link != Link::Joined);
        let inherited = parent.map_or(Mood::Real, |parent| {
            let verb = &self.tokens[parent.verb];
            let governs = clause.link != Link::Relative
                && (clause.link != Link::Subordinate || lead.first().is_some_and(|it| it.word == "how"));
            let between = &self.tokens[parent.verb..clause.tokens.start.max(parent.verb)];
            let set_off = between.iter().any(|token| token.tag == Tag::Comma) && clause.link == Link::Participle;
            if verb.is(Class::Recalling) {
                Mood::Recalled
            } else if self.found.iter().any(|it| matches!(self.tokens[it.verb].lemma, "imagine" | "picture")) {
                Mood::Unreal
            } else if clause.link == Link::Relative
                && parent.mood == Mood::Unreal
                && between.last().is_some_and(|it| it.tag == Tag::Comma)
            {
                Mood::Real
            } else if !governs || set_off {
                if parent.link == Link::Infinitive
                    || set_off && parent.link != Link::Main && parent.mood == Mood::Unreal
                {
                    Mood::Real
                } else {
                    parent.mood
                }
            } else if verb.is(Class::Supposing) || parent.negated && clause.link == Link::Complement {
                Mood::Unreal
            } else if verb.is(Class::Believing)
                || verb.is(Class::Speech) && clause.link == Link::Complement
                || between.iter().any(|token| token.is(Class::Certainty))
            {
                parent.mood.max(Mood::Believed)
            } else {
                parent.mood
            }
        });
        if let Some(last) = self.last_main()
            && clause.link == Link::Joined
        {
            clause.mood = clause.mood.max(last.mood);
            clause.perfect |= last.perfect && clause.group == clause.verb;
            clause.passive |= last.passive
                && clause.group == clause.verb
                && clause.object.is_none()
                && self.tokens[clause.verb].form == Form::PastOrParticiple;
        }
        if let Some(last) = self.found.last().filter(|last| {
            (last.link == Link::Infinitive
                || last.tense == Some(Tense::Past) && self.tokens[clause.group].tag == Tag::Verb)
                && clause.link == Link::Joined
                && self.tokens[clause.group].form == Form::Base
        }) {
            (clause.link, clause.tense, clause.mood) = (Link::Infinitive, None, last.mood);
        }
        let before = &self.tokens[clause.tokens.start.saturating_sub(2).max(self.segment.tokens.start)
            ..clause.tokens.start.max(self.segment.tokens.start)];
        let inherited = if before.last().is_some_and(|it| it.is(Class::Certainty)) {
            inherited.max(Mood::Believed)
        } else {
            inherited
        };
        // “When she is dead, come to me.”
        let awaited = self.segment.quote.is_some()
            && clause.tense == Some(Tense::Present)
            && lead.iter().any(|it| matches!(it.word.as_str(), "when" | "until" | "till" | "after" | "before"));
        let commands = clause.subject.is_none()
            && clause.group == self.segment.tokens.start
            && self.tokens[clause.group].form == Form::Base
            && self.tokens[clause.group].capitalised;
        let singular = |it: usize| {
            matches!(self.phrases[it].shape, Shape::Name)
                && self.phrases[it].joined_to.is_none()
                && self.phrases[it].determiner.is_none()
                || matches!(self.tokens[self.phrases[it].head].word.as_str(), "he" | "she" | "i")
        };
        let subjunctive = self.tokens[clause.group].word == "were"
            && clause.subject.is_some_and(singular)
            && self.tokens[self.segment.tokens.start..clause.group].iter().all(|it| it.word != "and");
        let unreal =
            supposed || subjunctive || commands || awaited || self.segment.question || clause.link == Link::Infinitive;
        clause.mood = if unreal { Mood::Unreal } else { clause.mood.max(inherited) };
    }
}
