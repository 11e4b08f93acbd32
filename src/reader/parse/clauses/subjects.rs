//! Finds each clause's subject, and how the clause hangs on the ones before it.

use std::ops::Range;

use super::{Clause, Finder, Link};
use crate::ledger::Tense;
use crate::reader::lexicon::{Class, Form, Tag};
use crate::reader::parse::Shape;

impl Finder<'_> {
    /// The last phrase in a range that no preposition governs, traced back through what it restates or is joined to.
    pub(super) fn free_phrase(&self, tokens: Range<usize>) -> Option<usize> {
        let inside = |&index: &usize| {
            tokens.contains(&self.phrases[index].start) && !self.tokens[self.phrases[index].head].word.ends_with("self")
        };
        let is_time = |index: usize| self.tokens[self.phrases[index].head].is(Class::Period);
        let free = || {
            self.outer.iter().rev().copied().filter(inside).filter(|&index| self.phrases[index].preposition.is_none())
        };
        let found = free().find(|&index| !is_time(index)).or_else(|| free().next())?;
        Some(self.phrases[found].restates.filter(|&first| self.phrases[first].preposition.is_none()).unwrap_or(found))
    }

    pub(super) fn last_main(&self) -> Option<&Clause> {
        let finite = |clause: &&Clause| !matches!(clause.link, Link::Participle | Link::Infinitive | Link::Relative);
        self.found.iter().rfind(finite).or(self.found.last())
    }

    pub(super) fn find_subject(&mut self, clause: &mut Clause, floor: usize) {
        let lead = (floor..clause.group)
            .rfind(|&at| !matches!(self.tag(at), Some(Tag::Adverb | Tag::Negation | Tag::Quote | Tag::Determiner)));
        let lead_tag = lead.and_then(|at| self.tag(at));
        let nearest =
            self.outer.iter().copied().rfind(|&index| (floor..clause.group).contains(&self.phrases[index].head));
        let adjacent = nearest.filter(|&index| Some(self.phrases[index].head) == lead);
        // "Who wanted his breakfast and had put a paw": with no comma, the relative clause goes on.
        let runs_on = |last: &&Clause| {
            last.link == Link::Relative
                && lead_tag == Some(Tag::Conjunction)
                && !self.tokens[floor..clause.group].iter().any(|it| it.tag == Tag::Comma)
        };
        let inherited = self.found.last().filter(runs_on).or(self.last_main()).and_then(|last| last.subject);
        if matches!(clause.link, Link::Participle | Link::Infinitive) {
            let fronted = self.free_phrase(floor..clause.group).filter(|_| self.found.is_empty());
            self.waiting = self.waiting.or(fronted);
            clause.subject = adjacent.filter(|_| clause.link == Link::Participle).or(inherited).or(fronted);
            return;
        }
        if lead_tag == Some(Tag::Relative) {
            let antecedent = nearest.filter(|&index| lead.is_some_and(|lead| lead - self.phrases[index].head <= 2));
            // After ", and" a new subject begins, which its own verb will want.
            let begins = |&it: &usize| {
                self.found.is_empty()
                    || self.tag(self.phrases[it].start.wrapping_sub(1)) == Some(Tag::Conjunction)
                        && self.tag(self.phrases[it].start.wrapping_sub(2)) == Some(Tag::Comma)
            };
            self.waiting = self.waiting.or(self.free_phrase(floor..clause.group).filter(begins));
            (clause.link, clause.subject) = (Link::Relative, antecedent);
            return;
        }
        let verb = &self.tokens[clause.verb];
        let is_edge = |at: &usize| {
            matches!(self.tag(*at), Some(Tag::Subordinator | Tag::Relative | Tag::Stop))
                || self.tokens[*at].word == ";"
                || self.tag(*at) == Some(Tag::Conjunction)
                    && self.tag(at.wrapping_sub(1)) == Some(Tag::Comma)
                    && !self.found.is_empty()
        };
        let edge = (floor..clause.group).rfind(is_edge);
        let own = self.free_phrase(edge.unwrap_or(floor)..clause.group);
        let after_verb = self.phrase_from(clause.verb + 1);
        // Any verb can be a speech tag straight after the speech: “No,” put in Lucy.
        let tags =
            self.segment.quote.is_none() && !self.segment.opens_sentence && clause.verb == self.segment.tokens.start;
        if let Some(speaker) = after_verb.or_else(|| self.phrase_from(clause.verb + 2))
            && tags
        {
            (clause.subject, clause.inverted) = (Some(speaker), true);
            return;
        }
        let name_follows = clause.tense == Some(Tense::Past)
            && lead.is_none()
            && clause.group > floor
            && after_verb.is_some_and(|it| self.phrases[it].shape == Shape::Name);
        if (verb.is(Class::Speech) || name_follows)
            && clause.group == clause.verb
            && own.is_none()
            && self.found.is_empty()
            && after_verb.is_some()
            && verb.word != verb.lemma
        {
            (clause.subject, clause.inverted) = (after_verb, true);
            return;
        }
        let joined = lead_tag == Some(Tag::Conjunction) && !self.found.is_empty();
        let was_object = own.is_some()
            && self
                .found
                .last()
                .is_some_and(|last| last.object == own || last.second_object == own || last.subject == own);
        if lead_tag == Some(Tag::Comma)
            && !self.found.is_empty()
            && (own.is_none() || was_object || self.waiting.is_some())
            || joined
        {
            let waiting = self.waiting.take_if(|_| !joined);
            clause.link = if waiting.is_some() { Link::Main } else { Link::Joined };
            clause.subject = waiting.or(inherited);
            return;
        }
        // "the man shot in the raid": a past form with no object may be a participle.
        let reduced = verb.form == Form::PastOrParticiple
            && clause.group == clause.verb
            && adjacent.is_some()
            && !self.found.is_empty()
            && edge.is_none();
        let takes_clause = self.found.last().is_some_and(|last| {
            [Class::Believing, Class::Supposing, Class::Recalling, Class::Mental]
                .into_iter()
                .any(|class| self.tokens[last.verb].is(class) && self.tokens[last.verb].tag == Tag::Verb)
        });
        if reduced
            && self.waiting.is_none()
            && (own.is_none() || was_object && !takes_clause)
            && adjacent.is_some_and(|it| self.phrases[it].shape == Shape::Common)
        {
            (clause.link, clause.subject, clause.tense, clause.passive) =
                (Link::Participle, adjacent, None, after_verb.is_none());
            return;
        }
        let waiting = self.waiting.take_if(|_| own.is_none() || was_object);
        clause.subject = waiting.or(own);
        clause.link = match edge.map(|at| &self.tokens[at]) {
            _ if waiting.is_some() => Link::Main,
            Some(edge) if edge.word == "that" && edge.tag == Tag::Subordinator => Link::Complement,
            Some(edge) if edge.tag == Tag::Relative => Link::Relative,
            Some(edge) if edge.tag == Tag::Subordinator => Link::Subordinate,
            None if was_object => Link::Complement,
            _ => Link::Main,
        };
        // "The horn *he had carried* was gone."
        let contact = own.and_then(|own| {
            self.outer.iter().copied().find(|&it| {
                self.phrases[it].end() == self.phrases[own].start
                    && self.phrases[it].shape == Shape::Common
                    && self.phrases[it].head >= floor
                    && self.phrases[it].preposition.is_none()
                    && !self.tokens[self.phrases[it].head].is(Class::Period)
            })
        });
        if contact.is_some() && clause.link == Link::Main {
            (clause.link, clause.object) = (Link::Relative, contact);
        }
        let after_and = edge
            .filter(|&at| self.tag(at) == Some(Tag::Relative))
            .and_then(|at| self.free_phrase(floor..at))
            .filter(|&it| self.tag(self.phrases[it].start.wrapping_sub(1)) == Some(Tag::Conjunction));
        self.waiting = self.waiting.or(after_and);
        if clause.link == Link::Relative && self.found.is_empty() {
            self.waiting = contact.or_else(|| self.free_phrase(floor..edge.unwrap_or(floor)));
        }
        // "The teapot, the one she carried, *goes* through my hands."
        let opener = self.phrase_from(self.segment.tokens.start).filter(|&it| {
            self.found.is_empty() && Some(it) != own && self.tag(self.phrases[it].end()) == Some(Tag::Comma)
        });
        if let Some(opener) = opener.filter(|&it| {
            self.phrases[it].shape == Shape::Common
                && !self.tokens[self.phrases[it].head].is(Class::Period)
                && self.phrases[it].body > self.phrases[it].start
        }) {
            self.waiting = Some(opener);
        }
        if let Some(last) = self.found.last_mut()
            && was_object
            && waiting.is_none()
        {
            last.object = last.object.filter(|&object| Some(object) != own);
            last.second_object = None;
        }
    }
}
