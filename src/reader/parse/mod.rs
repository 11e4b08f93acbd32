//! One paragraph to tokens, speech, sentences, phrases and clauses. Needs no context, so it is cached by its text.

mod clauses;
mod idioms;
mod numbers;
mod phrases;
mod quotes;
mod sentences;
mod tagger;
mod tokens;

use std::ops::Range;

pub use clauses::{Clause, Link, Mood};
pub use phrases::{Phrase, Shape};
pub use quotes::Quote;
pub use sentences::Segment;
pub use tagger::is_calendar_word;
pub use tokens::Token;

use super::lexicon::{Class, Idiom, Tag};

#[derive(Debug, Default)]
pub struct Parse {
    pub tokens: Vec<Token>,
    pub quotes: Vec<Quote>,
    /// Token ranges, with any quotation marks and speech tags.
    pub sentences: Vec<Range<usize>>,
    pub segments: Vec<Segment>,
    pub phrases: Vec<Phrase>,
    pub clauses: Vec<Clause>,
    turns: Vec<idioms::IdiomMatch>,
}

impl Parse {
    pub fn new(text: &str) -> Parse {
        let (mut tokens, senses) = tokens::split(text);
        let quotes = quotes::find(text, &mut tokens, &senses);
        let (sentences, mut segments) = sentences::split(&tokens, &quotes);
        let (mut phrases, mut clauses) = (Vec::new(), Vec::new());
        for segment in &mut segments {
            let range = segment.tokens.clone();
            tagger::tag(&mut tokens[range.clone()], &senses[range.clone()], segment.opens_sentence);
            let first = (phrases.len(), clauses.len());
            phrases::find(&tokens, range.clone(), &mut phrases);
            segment.phrases = first.0..phrases.len();
            clauses::find(&tokens, segment, &mut phrases, &mut clauses);
            segment.clauses = first.1..clauses.len();
        }
        clauses::rejoin_split_speech(&tokens, &segments, &phrases, &mut clauses);
        tokens.shrink_to_fit();
        phrases.shrink_to_fit();
        clauses.shrink_to_fit();
        segments.shrink_to_fit();
        Parse { turns: idioms::find(&tokens), tokens, quotes, sentences, segments, phrases, clauses }
    }

    /// About how many bytes it holds.
    pub fn size(&self) -> usize {
        size_of_val(&*self.tokens)
            + size_of_val(&*self.phrases)
            + size_of_val(&*self.clauses)
            + size_of_val(&*self.segments)
    }

    pub fn head(&self, phrase: usize) -> &Token {
        &self.tokens[self.phrases[phrase].head]
    }

    pub fn verb(&self, clause: &Clause) -> &Token {
        &self.tokens[clause.verb]
    }

    /// The word at a position, or nothing beyond either end.
    pub fn word(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| &token.word)
    }

    pub fn tag(&self, at: usize) -> Option<Tag> {
        self.tokens.get(at).map(|token| token.tag)
    }

    pub fn word_before(&self, at: usize) -> &str {
        self.word(at.wrapping_sub(1))
    }

    /// Whether these words stand in a row from a position.
    pub fn reads(&self, at: usize, words: &str) -> bool {
        words.split(' ').enumerate().all(|(offset, word)| self.word(at.wrapping_add(offset)) == word)
    }

    /// The first turn of phrase of a kind that starts among these tokens.
    pub fn idiom(&self, tokens: Range<usize>, idiom: Idiom) -> Option<&idioms::IdiomMatch> {
        let first = self.turns.partition_point(|turn| turn.tokens.start < tokens.start);
        self.turns[first..].iter().take_while(|turn| turn.tokens.start < tokens.end).find(|turn| turn.idiom == idiom)
    }

    pub fn has(&self, tokens: Range<usize>, class: Class) -> bool {
        self.tokens[tokens].iter().any(|token| token.is(class))
    }

    /// The words before a phrase's head, after its determiner or possessor.
    pub fn modifiers(&self, phrase: usize) -> &[Token] {
        let phrase = &self.phrases[phrase];
        &self.tokens[phrase.body..phrase.head]
    }

    /// The outermost phrase that begins at a token: "Mara's old coat", not "Mara".
    pub fn phrase_from(&self, token: usize) -> Option<usize> {
        let after = self.phrases.partition_point(|phrase| phrase.start <= token);
        after.checked_sub(1).filter(|&index| self.phrases[index].start == token)
    }

    /// The clause that a token belongs to, if its segment has any.
    pub fn clause_at(&self, segment: &Segment, token: usize) -> Option<&Clause> {
        let clauses = &self.clauses[segment.clauses.clone()];
        clauses.iter().rfind(|clause| clause.tokens.start <= token).or(clauses.first())
    }

    /// The clause whose subject this phrase is, first of any that share it.
    pub fn clause_led_by(&self, segment: &Segment, phrase: usize) -> Option<&Clause> {
        self.clauses[segment.clauses.clone()].iter().find(|clause| clause.subject == Some(phrase))
    }

    pub fn has_speech(&self, sentence: usize) -> bool {
        let own = &self.segments[self.segments.partition_point(|it| it.sentence < sentence)..];
        own.iter().take_while(|it| it.sentence == sentence).any(|it| it.quote.is_some())
    }
}

#[cfg(test)]
mod tests;
