//! Chooses each word's part of speech, from what it can be and what stands on either side.

mod content_words;

use super::Token;
use crate::ledger::Date;
use crate::reader::lexicon::{self, Class, Form, Odds, Senses, Tag};

struct Tagger<'a> {
    tokens: &'a mut [Token],
    senses: &'a [Senses],
    /// The clause under way has its finite verb already.
    has_verb: bool,
}

pub fn tag(tokens: &mut [Token], senses: &[Senses], opens_sentence: bool) {
    let mut tagger = Tagger { tokens, senses, has_verb: false };
    for (at, senses) in senses.iter().enumerate() {
        let after_break = at > 0 && matches!(tagger.tokens[at - 1].tag, Tag::Quote | Tag::Stop | Tag::Break);
        tagger.tokens[at].initial = at == 0 && opens_sentence || after_break;
        if !tagger.tokens[at].is_word() || tagger.tokens[at].tag == Tag::Genitive {
            tagger.has_verb &= tagger.tokens[at].tag != Tag::Break;
            continue;
        }
        let tag = tagger.choose(at);
        let sense = match tag {
            Tag::Noun if senses.noun.odds > Odds::Never || senses.noun.form == Form::S => senses.noun,
            Tag::Verb | Tag::Auxiliary => senses.verb,
            _ => senses.plain,
        };
        let token = &mut tagger.tokens[at];
        (token.tag, token.lemma, token.form, token.classes) = (tag, sense.lemma, sense.form, sense.classes);
        token.ordinary = senses.is_ordinary_word();
        match (tag, token.word.as_str()) {
            (Tag::Auxiliary, "'s") => (token.lemma, token.form) = ("be", Form::S),
            (Tag::Auxiliary, "'d") => (token.lemma, token.form) = ("have", Form::Past),
            _ => {}
        }
        if token.lemma == "be" {
            token.classes =
                token.classes.with(Class::Linking).with(Class::Mental).with(Class::Light).with(Class::Moving);
        }
        match tag {
            Tag::Verb | Tag::Auxiliary | Tag::Modal if token.form != Form::Ing => tagger.has_verb = true,
            Tag::Subordinator | Tag::Relative | Tag::Conjunction => tagger.has_verb = false,
            _ => {}
        }
    }
}

fn is_past(form: Form) -> bool {
    matches!(form, Form::Past | Form::PastOrParticiple)
}

fn is_participle(form: Form) -> bool {
    matches!(form, Form::Participle | Form::PastOrParticiple)
}

pub fn is_calendar_word(word: &str) -> bool {
    Date::WEEKDAYS.iter().chain(&Date::MONTHS).any(|name| name.eq_ignore_ascii_case(word))
}

impl Tagger<'_> {
    fn word(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| &token.word)
    }

    fn open(&self, at: usize) -> Option<&Senses> {
        self.senses
            .get(at)
            .filter(|senses| senses.closed.is_none() && self.tokens[at].is_word() && !self.word(at).starts_with('\''))
    }

    fn closed(&self, at: usize) -> Option<Tag> {
        self.senses.get(at)?.closed
    }

    /// Whether a noun phrase could go on with this word.
    fn is_nominal(&self, at: usize) -> bool {
        self.open(at).is_some_and(|senses| {
            let unknown = !senses.is_ordinary_word() || self.tokens[at].capitalised;
            unknown || senses.noun.odds > Odds::Never || senses.adjective >= Odds::Usual
        })
    }

    /// Whether this word is more likely a finite verb than the rest of a noun phrase.
    fn is_verbal(&self, at: usize) -> bool {
        let likely = |senses: &Senses| {
            let past = is_past(senses.verb.form) && senses.verb.odds >= Odds::Usual;
            let only_verb =
                senses.noun.odds <= Odds::Rare || senses.verb.odds == Odds::First && self.starts_complement(at + 1);
            !self.tokens[at].capitalised
                && (past && only_verb || senses.verb.form == Form::S && senses.verb.odds == Odds::First)
        };
        matches!(self.closed(at), Some(Tag::Auxiliary | Tag::Modal)) || self.open(at).is_some_and(likely)
    }

    fn starts_object(&self, at: usize) -> bool {
        matches!(self.closed(at), Some(Tag::Determiner | Tag::Possessive | Tag::Pronoun))
    }

    fn starts_complement(&self, at: usize) -> bool {
        self.starts_object(at)
            || self.word(at) != "of" && matches!(self.closed(at), Some(Tag::Preposition | Tag::To | Tag::Adverb))
    }

    /// The nearest earlier word that is not an adverb.
    fn previous(&self, at: usize) -> Option<&Token> {
        self.tokens[..at].iter().rev().find(|token| !matches!(token.tag, Tag::Adverb | Tag::Negation | Tag::Quote))
    }

    fn choose(&self, at: usize) -> Tag {
        let token = &self.tokens[at];
        match token.word.as_str() {
            "'s" => return self.apostrophe_s(at),
            "'d" => {
                let verb =
                    (at + 1..at + 4).find(|&next| !matches!(self.closed(next), Some(Tag::Adverb | Tag::Negation)));
                let perfect = verb.and_then(|verb| self.senses.get(verb)).is_some_and(|it| is_participle(it.verb.form));
                return if perfect { Tag::Auxiliary } else { Tag::Modal };
            }
            _ => {}
        }
        let adverbial = |at: usize| {
            self.word(at) == "at"
                && matches!(self.word(at + 1), "last" | "first" | "once" | "least" | "length")
                && (self.word(at + 1) != "first" && self.word(at + 1) != "last"
                    || self.open(at + 2).is_none()
                    || self.tokens[at + 2].capitalised)
        };
        let heading = self.senses[at].plain.classes.has(Class::Direction)
            && !token.capitalised
            && at > 0
            && !matches!(self.tokens[at - 1].tag, Tag::Determiner | Tag::Possessive | Tag::Genitive | Tag::Adjective)
            && !token.word.ends_with("ern");
        if adverbial(at) || adverbial(at.wrapping_sub(1)) || heading {
            return Tag::Adverb;
        }
        if self.is_name(at) {
            return Tag::Name;
        }
        if token.number.is_some() {
            return Tag::Number;
        }
        match self.senses[at].closed {
            _ if self.leads_to_colour(at) => Tag::Adjective,
            Some(tag) => self.function_word(at, tag),
            None => self.content_word(at),
        }
    }

    /// "Her *kind*, *twinkling* blue eyes": whatever stands before a colour in its phrase describes too.
    fn leads_to_colour(&self, at: usize) -> bool {
        let tag = |back: usize| self.tokens.get(at.wrapping_sub(back)).map(|it| it.tag);
        let is_determined = matches!(tag(1), Some(Tag::Determiner | Tag::Possessive | Tag::Genitive));
        let is_in_phrase = is_determined
            || tag(1) == Some(Tag::Adjective)
            || tag(1) == Some(Tag::Comma) && tag(2) == Some(Tag::Adjective)
            || matches!(self.word(at.wrapping_sub(1)), "with" | "of" | "had" | "has");
        let may_describe = |next: usize| {
            matches!(self.word(next), "," | "round")
                || self.open(next).is_some_and(|it| {
                    it.adjective > Odds::Never
                        || it.verb.form == Form::Ing
                        || is_participle(it.verb.form)
                        || self.word(next).contains('-')
                })
        };
        let is_colour = |next: usize| {
            let shade = self.word(next).rsplit('-').next().unwrap_or_default();
            let noun = self.open(next + 1).filter(|it| it.noun.odds > Odds::Never).map(|it| it.noun.classes);
            noun.is_some_and(|it| {
                it.has(Class::ColoredPart) || is_determined && next == at + 1 && it.has(Class::Artifact)
            }) && lexicon::value(Class::Color, shade).is_some()
        };
        is_in_phrase && (at..at + 6).take_while(|&next| may_describe(next)).any(|next| is_colour(next + 1))
    }

    fn is_name(&self, at: usize) -> bool {
        let (token, senses) = (&self.tokens[at], &self.senses[at]);
        if !token.capitalised
            || token.word == "i"
            || token.word.len() == 1 && (token.initial || token.word == "o") && senses.closed.is_some()
        {
            return false;
        }
        let given = senses.plain.classes.has(Class::FemaleName) || senses.plain.classes.has(Class::MaleName);
        let acts = || {
            self.is_verbal(at + 1)
                || self.open(at + 1).is_some_and(|next| next.verb.form == Form::Past)
                || self.word(at + 1) == "'s"
        };
        if senses.closed == Some(Tag::Modal) && matches!(token.word.as_str(), "will" | "may") {
            return !token.initial || acts() && self.word(at + 1) != "be";
        }
        if senses.closed.is_some()
            || token.all_capitals && senses.is_ordinary_word() && !senses.plain.classes.has(Class::Title)
        {
            return false;
        }
        if !token.initial {
            return true;
        }
        let next_is_name =
            self.tokens.get(at + 1).is_some_and(|next| next.capitalised && !is_calendar_word(&next.word))
                && self.open(at + 1).is_some();
        // "Carol, my cousin, came in."
        let described = self.word(at + 1) == ","
            && matches!(self.word(at + 2), "my" | "his" | "her" | "our" | "who")
            && senses.noun.odds == Odds::First
            && senses.adjective == Odds::Never
            && !senses.noun.classes.has(Class::Period);
        let titled = next_is_name
            && (senses.plain.classes.has(Class::Title)
                || senses.plain.classes.has(Class::PlaceWord) && self.is_verbal(at + 2));
        token.number.is_none() && !senses.is_ordinary_word()
            || titled
            || given && (next_is_name || acts() || matches!(self.word(at + 1), "," | "and"))
            || described
            || is_calendar_word(&token.word) && token.word != "march"
    }

    fn apostrophe_s(&self, at: usize) -> Tag {
        let owner = at.checked_sub(1).map(|before| self.tokens[before].tag);
        let verb_next = self.open(at + 1).is_some_and(|it| {
            (is_participle(it.verb.form) || it.verb.form == Form::Ing || it.adjective == Odds::First)
                && it.noun.odds < Odds::First
                && !self.is_nominal(at + 2)
                && self.word(at + 2) != ","
                || self.word(at + 1) == "dead" && !self.is_nominal(at + 2)
        });
        let function_next = self.closed(at + 1).is_some()
            && !matches!(self.word(at + 1), "back" | "only" | "very" | "most" | "will" | "many" | "past")
            && !self.is_verbal(at + 1)
            || self.word(at + 1) == "been";
        match owner {
            Some(Tag::Noun | Tag::Name) if !verb_next && !function_next => Tag::Genitive,
            _ => Tag::Auxiliary,
        }
    }

    fn function_word(&self, at: usize, usual: Tag) -> Tag {
        let before = at.checked_sub(1).map(|before| self.tokens[before].tag);
        let in_phrase = matches!(before, Some(Tag::Possessive | Tag::Genitive))
            || matches!(self.word(at.wrapping_sub(1)), "the" | "a" | "an");
        let nominal_next = self.is_nominal(at + 1);
        match self.word(at) {
            "her"
                if self
                    .open(at + 1)
                    .is_some_and(|next| next.verb.form == Form::Past && next.noun.odds <= Odds::Rare) =>
            {
                Tag::Pronoun
            }
            "her" => {
                let described =
                    self.open(at + 1).is_some_and(|next| next.verb.form != Form::Base || next.adverb > Odds::Never)
                        && self.is_nominal(at + 2);
                let owned = matches!(self.word(at + 1), "only" | "very" | "most" | "back" | "will" | "round" | "past")
                    && (self.is_nominal(at + 2) || before == Some(Tag::Preposition));
                if nominal_next || described || owned { Tag::Possessive } else { Tag::Pronoun }
            }
            "that"
                if matches!(
                    before,
                    None | Some(Tag::Preposition | Tag::To | Tag::Conjunction | Tag::Comma | Tag::Determiner)
                ) =>
            {
                let singular = nominal_next && !self.tokens[at + 1].capitalised && !self.is_verbal(at + 1);
                if singular {
                    Tag::Determiner
                } else if before.is_some_and(|tag| matches!(tag, Tag::Conjunction | Tag::Comma)) {
                    Tag::Subordinator
                } else {
                    Tag::Pronoun
                }
            }
            "that"
                if self
                    .open(at + 1)
                    .is_some_and(|next| next.noun.classes.has(Class::Period) && next.noun.form == Form::Base) =>
            {
                Tag::Determiner
            }
            "that" if !matches!(before, Some(Tag::Noun | Tag::Name)) => Tag::Subordinator,
            "like"
                if matches!(self.previous(at).map(|it| it.tag), Some(Tag::Modal | Tag::To))
                    || matches!(self.word(at.wrapping_sub(1)), "i" | "you" | "we" | "they" | "n't") =>
            {
                Tag::Verb
            }
            "will" | "can" | "might" | "mine" | "well" | "back" | "past" | "round" | "inside" | "outside" | "down"
                if in_phrase =>
            {
                if nominal_next && !self.is_verbal(at + 1) {
                    Tag::Adjective
                } else {
                    Tag::Noun
                }
            }
            "while" if in_phrase => Tag::Noun,
            "can" | "will"
                if before == Some(Tag::Noun)
                    && matches!(self.closed(at + 1), Some(Tag::Preposition | Tag::Conjunction)) =>
            {
                Tag::Noun
            }
            "round" if before == Some(Tag::Adjective) && nominal_next => Tag::Adjective,
            "only" | "very" | "most" | "few" | "many" | "once" | "still" if in_phrase => Tag::Adjective,
            "as" if self.word(at.wrapping_sub(1)) == "who" => Tag::Preposition,
            "as" | "before" | "after" | "since" | "until" | "till" | "than" if !self.clause_follows(at + 1) => {
                Tag::Preposition
            }
            "no" if !nominal_next => Tag::Interjection,
            _ => usual,
        }
    }

    /// Whether a subject and its verb come next.
    fn clause_follows(&self, from: usize) -> bool {
        let subject = matches!(self.word(from), "i" | "he" | "she" | "we" | "they" | "if" | "though");
        let in_subject = |at: &usize| {
            self.starts_object(*at) || self.is_nominal(*at) && !self.is_verbal(*at) || self.word(*at) == "'s"
        };
        let length = (from..from + 5).take_while(in_subject).count();
        subject || length > 0 && self.is_verbal(from + length)
    }
}
