//! The book in lengths that are known by their words alone: a chapter each, or part of a very long one, or a turn of play.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Manuscript, Span, is_move};

/// In bytes. A chapter of up to about 7,000 words is one stretch.
const LONGEST: usize = 40_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Chunk {
    /// The same for the same words, however they are wrapped and wherever they stand.
    pub id: String,
    pub chapter: usize,
    pub paragraphs: Range<u32>,
    /// A fingerprint of each paragraph.
    pub marks: Vec<u32>,
}

/// FNV-1a, since these are stored and the standard hasher may change.
fn fingerprint(bytes: impl Iterator<Item = u8>) -> u64 {
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}

impl Chunk {
    pub fn mark_of(&self, paragraph: u32) -> Option<u32> {
        self.marks.get(paragraph.checked_sub(self.paragraphs.start)? as usize).copied()
    }
}

impl Manuscript {
    /// A fingerprint of a paragraph as it is written. Projects have stored these, so markup counts.
    pub fn mark(&self, paragraph: u32) -> u32 {
        let own = &self.paragraphs[paragraph as usize];
        (fingerprint(self.files[own.file].text[own.bytes.clone()].bytes().filter(|byte| !byte.is_ascii_whitespace()))
            >> 24) as u32
    }

    /// Of a chapter's prose.
    pub fn fingerprint(&self, chapter: usize) -> String {
        self.fingerprint_of(self.chapters[chapter].paragraphs.clone())
    }

    pub fn fingerprint_of(&self, paragraphs: Range<u32>) -> String {
        let marks = paragraphs.flat_map(|at| self.mark(at).to_le_bytes());
        format!("{:016x}", fingerprint(marks))
    }

    /// A long chapter is cut where its own words say, so an edit seldom moves a cut.
    pub fn chunks(&self) -> Vec<Chunk> {
        let marks: Vec<u32> = (0..self.paragraphs.len() as u32).into_par_iter().map(|at| self.mark(at)).collect();
        let (mut all, mut seen, has_moves) = (Vec::new(), FxHashSet::default(), self.options().has_moves);
        for (chapter, own) in self.chapters.iter().enumerate() {
            let is_long = self.size(own.paragraphs.clone()) > LONGEST;
            let (mut start, mut size) = (own.paragraphs.start, 0);
            for at in own.paragraphs.clone() {
                size += self.text(at).len();
                let is_cut = size > LONGEST || size > LONGEST / 4 && marks[at as usize].is_multiple_of(32);
                let is_cut = if has_moves {
                    at + 1 < own.paragraphs.end && is_move(self.text(at + 1))
                } else {
                    is_long && is_cut
                };
                if has_moves && is_move(self.text(at)) && (is_cut || at + 1 == own.paragraphs.end) {
                    // A move is nothing to read until it is answered.
                    start = at + 1;
                } else if at + 1 == own.paragraphs.end || is_cut {
                    let marks = marks[start as usize..=at as usize].to_vec();
                    let own = fingerprint(marks.iter().flat_map(|mark| mark.to_le_bytes()));
                    let id = (0..).map(|copy| own.wrapping_add(copy)).find(|id| seen.insert(*id)).unwrap_or(own);
                    all.push(Chunk { id: format!("{id:016x}"), chapter, paragraphs: start..at + 1, marks });
                    (start, size) = (at + 1, 0);
                }
            }
        }
        all
    }

    /// In bytes.
    pub fn size(&self, paragraphs: Range<u32>) -> usize {
        paragraphs.map(|at| self.paragraphs[at as usize].prose.len() + 2).sum()
    }

    /// A paragraph in runs of about this many bytes, ending at sentences where it can.
    pub fn slices(&self, paragraph: u32, bytes: usize) -> Vec<Span> {
        let (text, mut start, mut all) = (self.text(paragraph), 0, Vec::new());
        while start < text.len() {
            let reach = text.ceil_char_boundary(start + bytes.max(1)) as u32;
            let end = self.sentence_around(Span { paragraph, start: reach, end: reach }).end.max(reach) as usize;
            let end = end + text[end..].bytes().take(30).position(|byte| byte.is_ascii_whitespace()).unwrap_or(0);
            let end = if text.len() - end < 30 { text.len() } else { end };
            all.push(Span { paragraph, start: start as u32, end: end as u32 });
            start = text.len() - text[end..].trim_start().len();
        }
        all
    }
}
