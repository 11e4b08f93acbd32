//! Chooses among noun, verb, adjective and adverb for a word that could be several.

use super::{Tagger, is_participle, is_past};
use crate::reader::lexicon::{Class, Form, Odds, Tag};
use crate::reader::parse::Token;

impl Tagger<'_> {
    pub(super) fn content_word(&self, at: usize) -> Tag {
        let senses = &self.senses[at];
        let (noun, verb, form) = (senses.noun.odds, senses.verb.odds, senses.verb.form);
        let can_verb = verb > Odds::Never;
        let previous = self.previous(at);
        let adjacent = at.checked_sub(1).map(|before| &self.tokens[before]);
        let in_list = adjacent.is_some_and(|it| matches!(it.tag, Tag::Comma | Tag::Conjunction))
            && at > 1
            && self.tokens[at - 2].tag == Tag::Adjective;
        if senses.adverb == Odds::First && (self.word(at).ends_with("ly") || !self.is_nominal(at + 1)) {
            return Tag::Adverb;
        }
        match previous.map(|token| token.tag) {
            Some(Tag::Determiner)
                if matches!(self.word(at - 1), "all" | "both" | "this" | "each")
                    && (is_past(form) || form == Form::Participle) =>
            {
                Tag::Verb
            }
            Some(Tag::Number) if self.is_verbal(at) && form != Form::S && !self.is_nominal(at + 1) => Tag::Verb,
            Some(Tag::Adjective)
                if is_past(form) && (self.is_verbal(at) && !self.is_nominal(at + 1) || self.starts_object(at + 1)) =>
            {
                Tag::Verb
            }
            Some(Tag::Determiner | Tag::Possessive | Tag::Genitive | Tag::Adjective | Tag::Number) => {
                self.in_phrase(at)
            }
            Some(Tag::Preposition)
                if form == Form::Ing && (noun < Odds::First || self.starts_object(at + 1)) && can_verb =>
            {
                Tag::Verb
            }
            Some(Tag::Preposition) => self.in_phrase(at),
            Some(Tag::To)
                if can_verb
                    && senses.verb.lemma == self.word(at)
                    && (verb >= Odds::Usual && noun < Odds::First || self.starts_object(at + 1)) =>
            {
                Tag::Verb
            }
            Some(Tag::To) => self.in_phrase(at),
            Some(Tag::Modal) if can_verb => Tag::Verb,
            Some(Tag::Auxiliary) if can_verb => match previous.map_or("", |it| it.lemma) {
                "do" if verb >= Odds::Usual => Tag::Verb,
                "be" if form == Form::Ing
                    && (senses.adjective < Odds::First
                        || senses.verb.classes.has(Class::Physical)
                        || self.starts_complement(at + 1)) =>
                {
                    Tag::Verb
                }
                _ if is_participle(form) && senses.verb.lemma != self.word(at)
                    || is_participle(form) && !self.is_nominal(at + 1) =>
                {
                    Tag::Verb
                }
                _ => self.in_phrase(at),
            },
            Some(Tag::Pronoun | Tag::Relative) if can_verb => {
                let is_object = previous.is_some_and(|it| {
                    matches!(
                        it.word.as_str(),
                        "him" | "her" | "me" | "them" | "us" | "something" | "nothing" | "anything"
                    )
                });
                let after_verb = self.has_verb && previous.is_some_and(|it| matches!(it.word.as_str(), "it" | "you"));
                if (is_object || after_verb) && form == Form::Base && verb < Odds::First {
                    self.in_phrase(at)
                } else {
                    Tag::Verb
                }
            }
            Some(Tag::Noun | Tag::Name)
                if can_verb && previous.is_some_and(|before| self.verb_after_noun(at, before)) =>
            {
                Tag::Verb
            }
            Some(Tag::Noun | Tag::Name) => self.in_phrase(at),
            Some(Tag::Verb)
                if can_verb
                    && (form == Form::Ing && noun < Odds::First
                        || form != Form::Base && form != Form::S && !self.is_nominal(at + 1) && noun <= Odds::Rare) =>
            {
                Tag::Verb
            }
            Some(Tag::Verb) => self.in_phrase(at),
            // "Rob came last": whatever else the word can be, here it is the subject.
            _ if self.tokens[at].initial
                && self.tokens[at].capitalised
                && form == Form::Base
                && self.is_verbal(at + 1)
                && self.closed(at + 1).is_none_or(|_| self.word(at + 1) != "do")
                && senses.adverb == Odds::Never =>
            {
                Tag::Noun
            }
            _ if in_list && senses.adjective >= Odds::Usual && !self.starts_object(at + 1) => self.in_phrase(at),
            _ if can_verb && self.verb_at_edge(at) => Tag::Verb,
            _ => self.in_phrase(at),
        }
    }

    fn verb_after_noun(&self, at: usize, noun: &Token) -> bool {
        let senses = &self.senses[at];
        let (verb, as_noun) = (senses.verb.odds, senses.noun.odds);
        let same_as_base = senses.verb.lemma == self.word(at);
        match senses.verb.form {
            Form::S => {
                let could = verb >= Odds::Usual || noun.tag == Tag::Name || self.starts_object(at + 1);
                let likely = noun.tag == Tag::Name
                    || verb == Odds::First
                    || (self.starts_complement(at + 1) || self.tokens.get(at + 1).is_some_and(|it| it.capitalised))
                        && !self.has_verb;
                let counted = self.tokens[at.saturating_sub(3)..at].iter().any(|it| it.number > Some(1) && !it.ordinal)
                    && noun.tag == Tag::Noun;
                as_noun == Odds::Never || could && likely && !counted && !noun.is_plural() && !self.is_verbal(at + 1)
            }
            Form::Base => {
                as_noun == Odds::Never && senses.adjective == Odds::Never
                    || verb >= Odds::Usual
                        && (noun.is_plural() && senses.adjective < Odds::First
                            || verb == Odds::First && self.starts_complement(at + 1))
            }
            Form::Ing => as_noun < Odds::First || self.starts_complement(at + 1) && !self.word(at).ends_with("ning"),
            _ if same_as_base || as_noun >= Odds::Usual => {
                noun.tag == Tag::Name
                    || !self.is_verbal(at + 1)
                        && (!self.has_verb || self.starts_object(at + 1) || as_noun < Odds::First)
            }
            _ => true,
        }
    }

    /// At the start of a sentence, or after a comma or conjunction.
    fn verb_at_edge(&self, at: usize) -> bool {
        let senses = &self.senses[at];
        let is_subject = self.is_verbal(at + 1) && senses.verb.form != Form::Ing || self.word(at + 1) == "'s";
        match senses.verb.form {
            _ if is_subject && (self.tokens[at].initial || senses.noun.odds > Odds::Never) => false,
            Form::S
                if at > 0
                    && !self.has_verb
                    && self.starts_complement(at + 1)
                    && senses.verb.odds >= Odds::Rare
                    && self.word(at - 1) == "," =>
            {
                true
            }
            Form::Base | Form::S => {
                senses.noun.odds == Odds::Never && senses.adjective == Odds::Never
                    || self.starts_object(at + 1) && senses.verb.odds >= Odds::Usual
                    || senses.verb.odds == Odds::First && self.word(at + 1) != "of"
            }
            Form::Ing => {
                senses.noun.odds < Odds::First
                    || self.starts_complement(at + 1)
                    || at > 0 && senses.verb.odds == Odds::First && !self.is_verbal(at + 1)
            }
            _ => true,
        }
    }

    /// A word inside a noun phrase, or standing as a complement.
    fn in_phrase(&self, at: usize) -> Tag {
        let senses = &self.senses[at];
        let participle = senses.verb.odds > Odds::Never && !matches!(senses.verb.form, Form::Base | Form::S);
        let list_goes_on = matches!(self.word(at + 1), "," | "and")
            && self.open(at + 2).is_some_and(|next| next.adjective >= Odds::Usual)
            && senses.adjective >= Odds::Usual;
        let verb_follows = self.open(at + 1).is_some_and(|next| is_past(next.verb.form)) && self.starts_object(at + 2);
        let noun_follows = !verb_follows
            && self.is_nominal(at + 1)
            && !(self.is_verbal(at + 1)
                && senses.noun.odds >= Odds::Usual
                && !senses.plain.classes.has(Class::Color)
                && senses.adjective < Odds::First);
        let describes = senses.adjective >= Odds::Usual
            || (participle || senses.adjective == Odds::Rare) && senses.noun.odds <= Odds::Rare;
        let determined = at > 0 && matches!(self.tokens[at - 1].tag, Tag::Determiner | Tag::Possessive | Tag::Genitive);
        if senses.noun.form == Form::S || senses.plain.classes.has(Class::Color) && self.word(at + 1) == "of" {
            Tag::Noun
        } else if describes && (noun_follows || list_goes_on && senses.noun.odds < Odds::First) {
            Tag::Adjective
        } else if senses.noun.odds == Odds::First || senses.noun.odds > Odds::Never && (determined || !describes) {
            Tag::Noun
        } else if describes || senses.adjective > Odds::Never {
            Tag::Adjective
        } else if senses.adverb > Odds::Never {
            Tag::Adverb
        } else if senses.verb.odds > Odds::Never && !determined && self.word(at + 1) != "'s" {
            Tag::Verb
        } else {
            Tag::Noun
        }
    }
}
