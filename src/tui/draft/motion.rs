//! Where each movement takes the cursor.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::rows::Rows;
use crate::manuscript::ends_sentence;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Left,
    Right,
    Up,
    Down,
    PageUp,
    PageDown,
    WordBack,
    /// To the end of a word.
    WordOn,
    RowStart,
    RowEnd,
    SentenceBack,
    SentenceOn,
    ParagraphBack,
    ParagraphOn,
    ParagraphStart,
    ParagraphEnd,
    Start,
    End,
}

const TITLES: [&str; 8] = ["Prof", "Capt", "Col", "Gen", "Rev", "Mme", "Mlle", "Messrs"];

/// "Mr." and an initial end no sentence.
fn ends_with_abbreviation(text: &str) -> bool {
    let word = text.trim_end().strip_suffix('.').and_then(|it| it.rsplit(|c: char| !c.is_alphabetic()).next());
    word.filter(|word| word.starts_with(|c: char| c.is_ascii_uppercase()) && *word != "I").is_some_and(|word| {
        !word[1..].contains(['a', 'e', 'i', 'o', 'u', 'y']) && word.len() < 4 || TITLES.contains(&word)
    })
}

/// Whether text that is being typed has reached the end of a sentence. After a bare dash, more is to come.
pub fn is_finished(text: &str) -> bool {
    ends_sentence(text) && !ends_with_abbreviation(text) && !text.trim_end().ends_with('—')
}

impl Rows<'_> {
    /// The sentence around a position, with the space after it.
    pub fn sentence(&self, at: usize) -> Range<usize> {
        let paragraph = self.piece(at).0;
        let flat = self.text[paragraph.clone()].replace(['\r', '\n'], " ");
        let is_start =
            |&start: &usize| !flat[start..].starts_with(char::is_lowercase) && !ends_with_abbreviation(&flat[..start]);
        let starts =
            flat.split_sentence_bound_indices().map(|(start, _)| start).filter(is_start).map(|it| paragraph.start + it);
        let (before, after): (Vec<usize>, Vec<usize>) = starts.partition(|&start| start <= at);
        before.last().copied().unwrap_or(paragraph.start)..after.first().copied().unwrap_or(paragraph.end)
    }

    /// The first position from this one that is not white space.
    pub fn past_space(&self, at: usize) -> usize {
        self.bounds.end - self.text[at..self.bounds.end].trim_start().len()
    }

    /// The last position before this one that is not white space.
    pub fn before_space(&self, at: usize) -> usize {
        self.before(self.bounds.start + self.text[self.bounds.start..at].trim_end().len())
    }

    /// Where a movement leads that does not depend on the column or the height.
    pub fn target(&self, at: usize, motion: Motion) -> usize {
        let is_word = |(_, word): &(usize, &str)| word.contains(char::is_alphanumeric);
        let Range { start, end } = self.bounds;
        match motion {
            Motion::Left => self.before(at),
            Motion::Right => self.after(at),
            Motion::Up | Motion::PageUp => self.offset(at, -1).start,
            Motion::Down | Motion::PageDown => self.offset(at, 1).start,
            Motion::WordBack => {
                start + self.text[start..at].split_word_bound_indices().rfind(is_word).map_or(0, |it| it.0)
            }
            Motion::WordOn => self.text[at..end]
                .split_word_bound_indices()
                .find(is_word)
                .map_or(end, |(own, word)| at + own + word.len()),
            Motion::RowStart => self.at(at).start,
            Motion::RowEnd => self.position(&self.at(at), usize::MAX),
            Motion::SentenceBack => self.sentence(self.before_space(at)).start,
            Motion::SentenceOn => self.past_space(self.sentence(at).end),
            Motion::ParagraphBack => self.paragraph(self.before_space(at)).start,
            Motion::ParagraphOn => self.past_space(self.paragraph(at).end),
            Motion::ParagraphStart => self.paragraph(at).start,
            Motion::ParagraphEnd => self.paragraph(at).end,
            Motion::Start => start,
            Motion::End => end,
        }
    }

    /// The word, run of spaces or mark at a position.
    pub fn word(&self, at: usize) -> Range<usize> {
        let paragraph = self.piece(at).0;
        let words = self.text[paragraph.clone()].split_word_bound_indices();
        let mut words = words.map(|(start, word)| paragraph.start + start..paragraph.start + start + word.len());
        words.find(|word| word.end > at).unwrap_or(at..at)
    }
}
