//! Noun phrases: their determiner, number, modifiers, head, owner and what they are attached to.

use std::ops::Range;

use super::Token;
use crate::reader::lexicon::{Class, Tag};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    #[default]
    Common,
    Name,
    Pronoun,
    /// A number with no noun.
    Number,
}

#[derive(Clone, Debug, Default)]
pub struct Phrase {
    pub shape: Shape,
    /// The first token, counting its owner's.
    pub start: usize,
    /// The first token after the determiner or owner.
    pub body: usize,
    pub head: usize,
    /// Where the name begins, if the head is one: "old *Tom Redruth*".
    pub name_start: usize,
    pub determiner: Option<usize>,
    pub number: Option<usize>,
    /// The phrase for "her" or "Mara's".
    pub owner: Option<usize>,
    /// It is only the owner within a larger phrase.
    pub is_owner: bool,
    /// The token that governs it: "in", "with", "of".
    pub preposition: Option<usize>,
    /// The phrase just before that preposition.
    pub attached_to: Option<usize>,
    /// The earlier phrase that this one restates: "her husband, *Farid*".
    pub restates: Option<usize>,
    /// The earlier phrase that "and" joins it to.
    pub joined_to: Option<usize>,
    /// It calls to someone: "Come here, *Mara*."
    pub vocative: bool,
}

impl Phrase {
    pub fn end(&self) -> usize {
        self.head + 1
    }
}

pub fn find(tokens: &[Token], range: Range<usize>, phrases: &mut Vec<Phrase>) {
    let first = phrases.len();
    let mut at = range.start;
    while at < range.end {
        let before = phrases.len();
        let end = read(&tokens[..range.end], at, phrases);
        if phrases.len() > before {
            attach(tokens, &range, first, before, phrases);
        }
        at = end.max(at + 1);
    }
}

/// Reads one phrase and the chain of owners that it starts with, and returns where it ends.
fn read(tokens: &[Token], start: usize, phrases: &mut Vec<Phrase>) -> usize {
    let mut phrase = Phrase { start, body: start, head: start, name_start: start, ..Phrase::default() };
    let pronoun = Phrase { shape: Shape::Pronoun, ..phrase.clone() };
    match tokens[start].tag {
        Tag::Pronoun => {
            phrases.push(pronoun);
            return start + 1;
        }
        Tag::Possessive => {
            phrases.push(pronoun);
            (phrase.owner, phrase.body) = (Some(phrases.len() - 1), start + 1);
        }
        Tag::Determiner
            if tokens.get(start + 1).is_some_and(|next| matches!(next.tag, Tag::Determiner | Tag::Possessive)) =>
        {
            return start;
        }
        Tag::Determiner => (phrase.determiner, phrase.body) = (Some(start), start + 1),
        Tag::Noun | Tag::Name | Tag::Adjective | Tag::Number => {}
        _ => return start,
    }
    loop {
        if !read_body(tokens, &mut phrase) {
            return phrase.body;
        }
        if let Some(owner) = phrase.owner {
            phrases[owner].is_owner = true;
        }
        let end = phrase.end();
        phrases.push(phrase);
        if tokens.get(end).is_none_or(|next| next.tag != Tag::Genitive) {
            return end;
        }
        if let Some(owner) = phrases.last_mut() {
            owner.is_owner = true;
        }
        phrase = Phrase { start, body: end + 1, owner: Some(phrases.len() - 1), ..Phrase::default() };
    }
}

/// Finds the head. False if there is none, as for an adjective on its own.
fn read_body(tokens: &[Token], phrase: &mut Phrase) -> bool {
    let tag = |at: usize| tokens.get(at).map(|token| token.tag);
    let mut head = None;
    let mut at = phrase.body;
    while let Some(token) = tokens.get(at).filter(|_| at - phrase.body < 24) {
        let after = head.map(|head: usize| &tokens[head]);
        let after_name = after.is_some_and(|it| it.tag == Tag::Name);
        let determined = phrase.body > phrase.start;
        let follows_adjective = at > phrase.body && tag(at - 1) == Some(Tag::Adjective);
        match token.tag {
            Tag::Number if after.is_none() && !token.ordinal => phrase.number = Some(at),
            Tag::Adjective | Tag::Number if after.is_none() => {}
            Tag::Adjective
                if tag(at + 1) == Some(Tag::Noun)
                    && after.is_some_and(|it| it.is(Class::Color) || it.is(Class::Material)) => {}
            Tag::Adverb
                if after.is_none() && tag(at + 1) == Some(Tag::Adjective) && (determined || at > phrase.body) => {}
            Tag::Comma | Tag::Conjunction if follows_adjective && matches!(tag(at + 1), Some(Tag::Adjective)) => {}
            Tag::Quote if after.is_none() && tag(at + 1) == Some(Tag::Name) => {}
            Tag::Name
                if after_name
                    && super::is_calendar_word(&tokens[at - 1].word) != super::is_calendar_word(&token.word)
                    && !tokens[at - 1].is(Class::Title)
                    && token.word != "may" =>
            {
                break;
            }
            Tag::Name if after_name && token.is(Class::Honorific) && !tokens[at - 1].is(Class::Title) => break,
            Tag::Name if after.is_none() || after_name => {
                phrase.name_start = if after_name { phrase.name_start } else { at };
                head = Some(at);
            }
            // A capital that opens the sentence may belong to the name after it.
            Tag::Name
                if at == phrase.start + 1
                    && tokens[at - 1].initial
                    && tokens[at - 1].capitalised
                    && !tokens[at - 1].is(Class::Period) =>
            {
                (phrase.name_start, head) = (at - 1, Some(at))
            }
            _ if after_name
                && token.is(Class::Particle)
                && tokens.get(at + 1).is_some_and(|next| next.tag == Tag::Name || next.is(Class::Particle)) => {}
            Tag::Noun if after.is_some_and(|it| it.is_plural() && it.lemma != "sport") => break,
            Tag::Noun if after_name && !determined => break,
            Tag::Noun if after.is_some_and(|it| !it.is(Class::Period)) && token.is(Class::DayPart) => break,
            Tag::Noun => head = Some(at),
            _ => break,
        }
        at += 1;
    }
    let Some(head) = head
        .or(phrase.number)
        .or_else(|| at.checked_sub(1).filter(|&last| last >= phrase.body && tokens[last].ordinal))
    else {
        return false;
    };
    phrase.head = head;
    phrase.shape = match tokens[head].tag {
        Tag::Name => Shape::Name,
        Tag::Number => Shape::Number,
        _ => Shape::Common,
    };
    if phrase.shape != Shape::Name {
        phrase.name_start = head;
    }
    true
}

/// Relates the phrase just read (the last one; its owners start at `chain`) to what comes before it.
fn attach(tokens: &[Token], range: &Range<usize>, first: usize, chain: usize, phrases: &mut [Phrase]) {
    let index = phrases.len() - 1;
    let (start, end) = (phrases[index].start, phrases[index].end());
    let tag = |at: usize| range.contains(&at).then(|| tokens[at].tag);
    let mut before = start.wrapping_sub(1);
    while matches!(tag(before), Some(Tag::Determiner | Tag::Quote)) {
        before = before.wrapping_sub(1);
    }
    let previous = chain.checked_sub(1).filter(|&previous| previous >= first);
    let ending_at = |end: usize| previous.filter(|&previous| phrases[previous].end() == end);
    let mut phrase = phrases[index].clone();
    let edge = |at: usize| matches!(tag(at), None | Some(Tag::Comma | Tag::Stop | Tag::Break));
    let is_name = phrase.shape == Shape::Name;
    match tag(before) {
        Some(Tag::Preposition) if matches!(tokens[start].word.as_str(), "i" | "he" | "she" | "we" | "they") => {}
        Some(Tag::Preposition | Tag::To) => {
            (phrase.preposition, phrase.attached_to) = (Some(before), ending_at(before))
        }
        Some(Tag::Conjunction) if tokens[before].word == "and" => phrase.joined_to = ending_at(before),
        Some(Tag::Comma | Tag::Break) if tokens[before].word != ";" => {
            let pair = |other: &Phrase| match (other.shape, phrase.shape) {
                (Shape::Common, Shape::Name) => {
                    other.body > other.start
                        && edge(end)
                        && phrase.owner.is_none()
                        && names_a_being(&tokens[other.head])
                }
                (Shape::Name, Shape::Common) => {
                    phrase.body > phrase.start
                        && names_a_being(&tokens[phrase.head])
                        && (edge(end)
                            || tag(end) == Some(Tag::Preposition)
                            || tag(end) == Some(Tag::Relative)
                            || tag(end) == Some(Tag::Conjunction))
                }
                _ => false,
            };
            phrase.restates = ending_at(before).filter(|&other| pair(&phrases[other]));
        }
        Some(Tag::Noun) if is_name && phrase.determiner.is_none() => {
            phrase.restates = ending_at(start).filter(|_| {
                names_a_being(&tokens[before])
                    && (tokens[start].italic
                        || !tokens[before].is(Class::Artifact)
                        || tokens[before].is(Class::Nameable))
            });
        }
        _ => {}
    }
    // "Her brother *Tom*'s arm".
    if chain < index && phrases[chain].shape == Shape::Name && phrases[chain].body == start {
        phrases[chain].restates = ending_at(start).filter(|&it| tokens[phrases[it].head].is_noun(Class::Kin));
    }
    let opens = edge(before) || matches!(tag(before), Some(Tag::Interjection | Tag::Conjunction));
    let head = &tokens[phrase.head];
    let calls = is_name || head.initial && phrase.start == phrase.head;
    let endearment = phrase.owner.is_none() || tokens[phrase.start].word == "my";
    phrase.vocative =
        calls && opens && edge(end) && phrase.determiner.is_none() && endearment && phrase.joined_to.is_none();
    phrases[index] = phrase;
}

/// A noun for something that can have a name of its own.
fn names_a_being(noun: &Token) -> bool {
    ([Class::Human, Class::Animal, Class::Vehicle].into_iter().any(|class| noun.is(class)) || noun.is(Class::Nameable))
        && !noun.is_plural()
}
