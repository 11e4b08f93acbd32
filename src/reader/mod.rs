//! English prose to claims. Sees the prose and the author's cast, never the ledger, and judges nothing.
//!
//! Reading is two steps. A paragraph is parsed without context and cached by its text. A unit (a scene, or part of a
//! long one) is then resolved against the cast and the few paragraphs before it, and cached by all three, so a warm
//! read always equals a cold one.

mod assemble;
mod authored;
mod cast;
mod claims;
mod fates;
mod frames;
mod lexicon;
mod parse;
mod references;
mod speakers;
mod things;
mod unit;

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::ledger::{Canon, Ledger};
use crate::manuscript::Manuscript;
use cast::{Cast, Sighting};
use lexicon::{Class, Tag};
use parse::Parse;
use unit::{Unit, UnitReading};

/// All that can be known of a paragraph without looking beyond it.
#[derive(Debug)]
struct Parsed {
    text: Box<str>,
    hash: u64,
    is_heading: bool,
    parse: Parse,
    sightings: Vec<Sighting>,
    narrates_as_i: bool,
    narrates_as_you: bool,
    /// Its speech is tagged "I said".
    spoken_by_i: bool,
}

impl Parsed {
    fn new(text: &str, hash: u64, is_heading: bool) -> Parsed {
        let parse = Parse::new(text);
        let narration = || parse.segments.iter().filter(|segment| segment.quote.is_none());
        let led_by = |word: &'static str| {
            let clauses = narration().flat_map(|segment| &parse.clauses[segment.clauses.clone()]);
            let parse = &parse;
            clauses.filter(move |clause| clause.subject.is_some_and(|subject| parse.head(subject).word == word))
        };
        Parsed {
            narrates_as_i: led_by("i").next().is_some(),
            narrates_as_you: led_by("you").next().is_some(),
            spoken_by_i: led_by("i").any(|clause| parse.verb(clause).is(Class::Speech)),
            sightings: cast::sightings(&parse),
            text: text.into(),
            hash,
            is_heading,
            parse,
        }
    }

    fn bytes(&self, tokens: Range<usize>) -> Range<u32> {
        self.parse.tokens[tokens.start].start..self.parse.tokens[tokens.end - 1].end
    }

    /// Some tokens as the author wrote them.
    fn written(&self, tokens: Range<usize>) -> &str {
        let bytes = self.bytes(tokens);
        &self.text[bytes.start as usize..bytes.end as usize]
    }
}

/// Keeps what the last reading worked out, so that the next one does only what changed.
#[derive(Default)]
pub struct Reader {
    hasher: RandomState,
    parses: FxHashMap<u64, Arc<Parsed>>,
    units: FxHashMap<u64, Arc<UnitReading>>,
}

impl Reader {
    pub fn read(&mut self, book: &Manuscript, canon: &Canon) -> Ledger {
        let sources: Vec<(&str, bool)> =
            book.paragraphs.iter().enumerate().map(|(at, it)| (book.text(at as u32), it.number == 0)).collect();
        let keys: Vec<u64> = sources.iter().map(|source| self.hasher.hash_one(source)).collect();
        let parsed = refresh(&mut self.parses, &keys, |at| Parsed::new(sources[at].0, keys[at], sources[at].1));
        let is_english = is_english(&parsed);
        let paragraphs: Vec<&Parsed> = parsed.iter().map(Arc::as_ref).filter(|_| is_english).collect();
        let cast = Cast::gather(&paragraphs, canon);
        let units = if is_english { Unit::divide(book, &paragraphs) } else { Vec::new() };
        let keys: Vec<u64> = units.iter().map(|unit| self.hasher.hash_one((cast.fingerprint, unit))).collect();
        let readings = refresh(&mut self.units, &keys, |at| units[at].read(&cast));
        let mut ledger = assemble::ledger(cast, &units, &readings, canon);
        (ledger.paragraphs, ledger.is_english) = (book.paragraphs.len() as u32, is_english);
        fates::weigh(&mut ledger, book);
        ledger
    }
}

/// The value for each key, made on every core where the cache lacks it. The cache then holds these alone.
fn refresh<T: Send + Sync>(
    cache: &mut FxHashMap<u64, Arc<T>>,
    keys: &[u64],
    make: impl Fn(usize) -> T + Sync,
) -> Vec<Arc<T>> {
    use rayon::prelude::*;
    let fetch = |(at, key): (usize, &u64)| cache.get(key).cloned().unwrap_or_else(|| Arc::new(make(at)));
    let values: Vec<Arc<T>> = keys.par_iter().enumerate().map(fetch).collect();
    *cache = keys.iter().copied().zip(values.iter().cloned()).collect();
    values
}

/// About half of English prose is function words. In other languages few of those turn up.
fn is_english(paragraphs: &[Arc<Parsed>]) -> bool {
    let sample = paragraphs.iter().step_by(paragraphs.len() / 200 + 1).filter(|it| !it.is_heading);
    let (mut letters, mut known) = (0, 0);
    for token in sample.flat_map(|it| &it.parse.tokens).filter(|token| token.is_word() && token.tag != Tag::Name) {
        letters += token.word.len();
        known += if token.ordinary || token.tag != Tag::Noun { token.word.len() } else { 0 };
    }
    letters < 60 || known * 5 >= letters * 3
}

#[cfg(test)]
mod tests;
