//! The unit of resolving: a scene, or part of a long one, with the few paragraphs that lead up to it.

use std::hash::{Hash, Hasher};

use super::Parsed;
use super::cast::Cast;
use super::claims::{self, Found};
use super::frames::{self, Setting};
use super::references::{self, Reference};
use super::speakers;
use crate::manuscript::Manuscript;

const LEAD_IN: usize = 8;
/// A long scene is cut at the first of these lengths where a paragraph's text happens to say so, or else at the
/// second. Cuts that depend on the text stay put when a paragraph is added before them.
const LENGTHS: (usize, usize) = (120, 400);

/// All of a unit is parsed at once, however long its paragraphs are.
const MOST_BYTES: usize = 512 << 10;

pub struct Unit<'a> {
    /// The book's number for the first of `paragraphs`.
    pub first: u32,
    paragraphs: &'a [&'a Parsed],
    /// How many of them are only the lead-in.
    lead_in: usize,
    starts_scene: bool,
}

impl Hash for Unit<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.lead_in, self.starts_scene).hash(state);
        for paragraph in self.paragraphs {
            paragraph.hash.hash(state);
        }
    }
}

/// A paragraph with its names, pronouns, speakers and frames worked out.
pub struct Line<'a> {
    pub source: &'a Parsed,
    pub starts_scene: bool,
    /// What each phrase refers to.
    pub references: Vec<Option<Reference>>,
    /// Who speaks each quotation.
    pub speakers: Vec<Option<Reference>>,
    /// Whom the paragraph's speech is said to.
    pub hearer: Option<Reference>,
    pub setting: Setting,
}

/// Paragraph numbers in it count from the start of the unit's lead-in.
pub type UnitReading = Found;

impl<'a> Unit<'a> {
    pub fn divide(book: &Manuscript, paragraphs: &'a [&'a Parsed]) -> Vec<Unit<'a>> {
        let new_scene = |at: usize| at == 0 || book.paragraphs[at].scene != book.paragraphs[at - 1].scene;
        let mut units = Vec::new();
        let (mut start, mut bytes) = (0, 0);
        for end in 1..=paragraphs.len() {
            let chosen = || {
                end - start >= LENGTHS.0 && paragraphs[end].text.len().is_multiple_of(32) && !paragraphs[end].has_speech
            };
            bytes += paragraphs[end - 1].text.len();
            if end == paragraphs.len() || new_scene(end) || end - start >= LENGTHS.1 || bytes >= MOST_BYTES || chosen()
            {
                let is_short = |at: &usize| paragraphs[*at].text.len() < MOST_BYTES / LEAD_IN;
                let first = (start.saturating_sub(LEAD_IN)..start).rev().take_while(is_short).last().unwrap_or(start);
                let (lead_in, starts_scene) = (start - first, new_scene(start));
                units.push(Unit { first: first as u32, paragraphs: &paragraphs[first..end], lead_in, starts_scene });
                (start, bytes) = (end, 0);
            }
        }
        units
    }

    pub fn holds(&self, paragraph: usize) -> bool {
        (self.first as usize..self.first as usize + self.paragraphs.len()).contains(&paragraph)
    }

    pub fn read(&self, cast: &Cast) -> UnitReading {
        let again: Vec<Option<Parsed>> = self.paragraphs.iter().map(|it| it.parsed_again()).collect();
        let sources = again.iter().zip(self.paragraphs).map(|(again, own)| again.as_ref().unwrap_or(own));
        let lines = sources.enumerate().map(|(at, source)| Line {
            source,
            starts_scene: self.starts_scene && at == self.lead_in,
            references: vec![None; source.parse.phrases.len()],
            speakers: vec![None; source.parse.quotes.len()],
            hearer: None,
            setting: Setting::default(),
        });
        let mut lines: Vec<Line> = lines.collect();
        references::resolve(&mut lines, cast);
        speakers::attribute(&mut lines, cast);
        references::resolve_within_speech(&mut lines);
        frames::set(&mut lines);
        claims::find(&lines, self.lead_in, cast)
    }
}
