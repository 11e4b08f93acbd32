//! From words, or bytes of a file, to places in the book.

use aho_corasick::AhoCorasick;

use super::{Manuscript, Query, Span, one_line};

const LONGEST_SIDE: usize = 200;
/// Up to this many, a search for each is quicker than one pass that flattens every paragraph.
const FEW_QUOTES: usize = 16;

/// Where each sentence ends that another follows, told by its punctuation alone, and where that one starts.
pub fn sentence_ends(text: &str, within: std::ops::Range<usize>) -> impl Iterator<Item = (usize, usize)> {
    let stop = move |at: usize| {
        let rest = text[at + 1..].trim_start_matches(['”', '’', '"', '\'', '*', '_']);
        let word = text[..at].rsplit(char::is_whitespace).next().unwrap_or_default().trim_start_matches(['“', '"']);
        let is_title = matches!(word, "Mr" | "Mrs" | "Ms" | "Dr" | "St");
        let goes_on = !rest.starts_with(char::is_whitespace) || rest.trim_start().starts_with(char::is_lowercase);
        (!is_title && !goes_on).then(|| (text.len() - rest.len(), text.len() - rest.trim_start().len()))
    };
    text[within.clone()].match_indices(['.', '!', '?']).filter_map(move |(at, _)| stop(within.start + at))
}

impl Manuscript {
    /// From bytes of a file.
    pub fn span_at(&self, file: usize, bytes: std::ops::Range<usize>) -> Option<Span> {
        self.span_in_prose(file, self.prose[file].of_source_range(&bytes))
    }

    fn span_in_prose(&self, file: usize, bytes: std::ops::Range<usize>) -> Option<Span> {
        let after = self.paragraphs.partition_point(|it| (it.file, it.prose.start) <= (file, bytes.start));
        let own = self.paragraphs[..after].last().filter(|it| it.file == file && bytes.end <= it.prose.end)?;
        let [start, end] = [bytes.start, bytes.end].map(|at| (at - own.prose.start) as u32);
        Some(Span { paragraph: after as u32 - 1, start, end })
    }

    /// Everywhere that a phrase stands as whole words, in any letter case.
    pub fn find(&self, phrase: &str) -> Vec<Span> {
        let query = Query { text: one_line(phrase), match_case: false, whole_words: true };
        let find = query.finder();
        let found = self.prose.iter().enumerate().map(|(at, prose)| (at, find(&prose.text, 0..prose.text.len())));
        let spans = |(file, all): (usize, Vec<_>)| all.into_iter().filter_map(move |it| self.span_in_prose(file, it));
        found.flat_map(spans).collect()
    }

    /// The prose of a span's file, before it and after it.
    pub fn around(&self, span: Span) -> [&str; 2] {
        let own = &self.paragraphs[span.paragraph as usize];
        let text = &self.prose[own.file].text;
        [&text[..own.prose.start + span.start as usize], &text[own.prose.start + span.end as usize..]]
    }

    /// Everywhere that a quotation stands, however its lines are wrapped.
    pub fn find_quote(&self, quote: &str) -> Vec<Span> {
        self.find_quote_in(quote, self.prose.iter().map(|prose| 0..prose.text.len()).enumerate())
    }

    /// The same for many, in one pass over the book.
    pub fn find_quotes(&self, quotes: &[&str]) -> Vec<Vec<Span>> {
        let flat = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let finder = match AhoCorasick::new(quotes.iter().map(|quote| flat(quote))) {
            Ok(finder) if quotes.len() > FEW_QUOTES => finder,
            _ => return quotes.iter().map(|quote| self.find_quote(quote)).collect(),
        };
        let mut holders = vec![Vec::new(); quotes.len()];
        for paragraph in &self.paragraphs {
            let own = (paragraph.file, paragraph.prose.clone());
            for hit in finder.find_overlapping_iter(&flat(&self.prose[own.0].text[own.1.clone()])) {
                if holders[hit.pattern().as_usize()].last() != Some(&own) {
                    holders[hit.pattern().as_usize()].push(own.clone());
                }
            }
        }
        quotes.iter().zip(holders).map(|(quote, own)| self.find_quote_in(quote, own.into_iter())).collect()
    }

    /// Each part is a file, and some bytes of its prose.
    fn find_quote_in(&self, quote: &str, parts: impl Iterator<Item = (usize, std::ops::Range<usize>)>) -> Vec<Span> {
        let words: Vec<&str> = quote.split_whitespace().collect();
        let Some(key) = (0..words.len()).max_by_key(|&at| words[at].len()) else { return Vec::new() };
        let around = |text: &str, at: usize| {
            let before =
                words[..key].iter().rev().try_fold(&text[..at], |rest, word| rest.trim_end().strip_suffix(word))?;
            let after = words[key..].iter().try_fold(&text[at..], |rest, word| rest.trim_start().strip_prefix(word))?;
            Some(before.len()..text.len() - after.len())
        };
        let mut spans = Vec::new();
        for (file, bytes) in parts {
            let text = &self.prose[file].text;
            for at in memchr::memmem::find_iter(text[bytes.clone()].as_bytes(), words[key]) {
                spans.extend(around(text, bytes.start + at).and_then(|found| self.span_in_prose(file, found)));
            }
        }
        spans
    }

    /// The sentence around some words, told by its punctuation alone.
    pub fn sentence_around(&self, span: Span) -> Span {
        let (text, start, end) = (self.text(span.paragraph), span.start as usize, span.end as usize);
        let (low, high) = (
            text.floor_char_boundary(start.saturating_sub(LONGEST_SIDE)),
            text.floor_char_boundary(end + LONGEST_SIDE),
        );
        let stops = sentence_ends(text, low..high);
        let (before, after): (Vec<_>, Vec<_>) = stops.partition(|(_, next)| *next <= start);
        let to = after.iter().map(|(stop, _)| *stop).find(|&stop| stop >= end).unwrap_or(high);
        Span { start: before.last().map_or(low, |(_, next)| *next) as u32, end: to as u32, ..span }
    }

    /// A paragraph's first sentence.
    pub fn opening(&self, paragraph: u32) -> Span {
        self.sentence_around(Span { paragraph, start: 0, end: 0 })
    }

    /// The paragraphs of the scene that one is in.
    pub fn scene_around(&self, paragraph: u32) -> std::ops::Range<u32> {
        let scene = self.paragraphs[paragraph as usize].scene;
        let edge = |scene| self.paragraphs.partition_point(|it| it.scene < scene) as u32;
        edge(scene)..edge(scene + 1)
    }

    /// "chapter 14", for a chapter counted from 1 that need not be written yet.
    pub fn chapter_label(&self, number: u32) -> String {
        let written = self.chapters.get((number as usize).wrapping_sub(1));
        written.map_or_else(|| format!("chapter {number}"), |chapter| chapter.label.clone())
    }

    /// The chapter that a paragraph is in, counted from 1.
    pub fn chapter_number(&self, paragraph: u32) -> u32 {
        self.paragraphs.get(paragraph as usize).map_or(self.chapters.len() as u32, |it| it.chapter + 1)
    }
}
