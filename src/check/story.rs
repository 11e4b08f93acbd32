//! What every rule is given, and the questions that several of them ask of it.

use rustc_hash::FxHashSet;

use crate::ledger::{Assertion, Claim, EntityId, EntityKind, Gender, Record, Term, Writing};
use crate::manuscript::{Manuscript, one_line};

pub struct Story<'a> {
    pub book: &'a Manuscript,
    pub record: &'a Record,
    pub writing: &'a Writing,
    /// Each paragraph where time is said to pass, with the days passed so far.
    clock: Vec<(u32, u64)>,
    /// The words of characters' names. People do many things, so a shared name says less than another rare word.
    people: FxHashSet<&'a str>,
}

impl<'a> Story<'a> {
    pub fn new(book: &'a Manuscript, record: &'a Record, writing: &'a Writing) -> Story<'a> {
        let mut total = 0;
        let tick = |claim: &Claim| match claim.assertion {
            Assertion::Elapsed { days, .. } if claim.is_present() => {
                total += u64::from(days);
                Some((claim.told(), total))
            }
            _ => None,
        };
        let names = record.names.iter().filter(|name| record.entity(name.entity).kind == EntityKind::Character);
        let people = names.flat_map(|name| &name.parts).map(Term::as_str).collect();
        Story { book, record, writing, people, clock: record.claims.iter().filter_map(tick).collect() }
    }

    /// The wording that agrees in number with the entity's name.
    pub fn agreeing<T>(&self, id: EntityId, singular: T, plural: T) -> T {
        if self.record.entity(id).is_plural { plural } else { singular }
    }

    pub fn name(&self, id: EntityId) -> &'a str {
        &self.record.entity(id).short_name
    }

    pub fn pronoun(&self, id: EntityId) -> &'a str {
        match self.record.entity(id).gender {
            Some(Gender::Female) => "she",
            Some(Gender::Male) => "he",
            None => self.name(id),
        }
    }

    /// Where an earlier claim is, as seen from a later: "in chapter 7", "in paragraph 2", "in your record".
    pub fn source(&self, earlier: &Claim, later: &Claim) -> String {
        if let Some(cited) = &earlier.cited {
            return format!("in {}", cited.place);
        }
        let Some(at) = earlier.paragraph() else {
            return if earlier.locked { "in a fact you locked" } else { "in your record" }.into();
        };
        self.where_from(at, later.told())
    }

    pub fn where_from(&self, paragraph: u32, seen_from: u32) -> String {
        let (there, here) = (&self.book.paragraphs[paragraph as usize], &self.book.paragraphs[seen_from as usize]);
        if paragraph == seen_from {
            "earlier in the paragraph".into()
        } else if there.chapter == here.chapter {
            format!("in paragraph {}", there.number)
        } else {
            format!("in {}", self.book.chapter_of(paragraph).label)
        }
    }

    /// The words that a claim rests on.
    pub fn words(&self, claim: &Claim) -> String {
        claim.passage.map_or(String::new(), |passage| one_line(self.book.quote(passage.focus)))
    }

    pub fn same_scene(&self, a: &Claim, b: &Claim) -> bool {
        let scene = |claim: &Claim| claim.paragraph().map(|at| self.book.paragraphs[at as usize].scene);
        scene(a) == scene(b)
    }

    /// Paragraphs from one claim to another. The author's facts are near to everything, but never in the same place.
    pub fn distance(&self, a: &Claim, b: &Claim) -> u32 {
        a.paragraph().zip(b.paragraph()).map_or(20, |(a, b)| a.abs_diff(b))
    }

    /// The days that the story says pass between two claims. More may pass unsaid.
    pub fn days_between(&self, earlier: &Claim, later: &Claim) -> u64 {
        let by = |paragraph: u32| {
            self.clock[..self.clock.partition_point(|(at, _)| *at <= paragraph)].last().map_or(0, |(_, days)| *days)
        };
        by(later.told()).saturating_sub(by(earlier.told()))
    }

    /// Near 1 for a word that the book seldom uses, near 0 for one that is everywhere.
    pub fn rarity(&self, word: &str) -> f32 {
        let paragraphs = self.record.spread.get(word).copied().unwrap_or(1) as f32;
        1.0 / (1.0 + (paragraphs / 12.0).powi(2))
    }

    /// How strongly two topics point to the same matter: the rarity of the words they share, added up.
    pub fn overlap(&self, a: &[Term], b: &[Term]) -> f32 {
        let akin = |x: &str, y: &str| x == y || x.len().min(y.len()) >= 5 && (x.starts_with(y) || y.starts_with(x));
        a.iter()
            .filter(|word| b.iter().any(|other| akin(word, other)))
            .map(|word| self.rarity(word).max(0.12) * if self.people.contains(word.as_str()) { 0.6 } else { 1.0 })
            .sum()
    }

    pub fn people_in<'t>(&self, topic: &'t [Term]) -> Vec<&'t Term> {
        topic.iter().filter(|word| self.people.contains(word.as_str())).collect()
    }

    /// Near 1 in a short story. In a novel, two passages match by chance far more often.
    pub fn shortness(&self) -> f32 {
        1.0 / (1.0 + self.record.paragraphs as f32 / 1200.0)
    }
}
