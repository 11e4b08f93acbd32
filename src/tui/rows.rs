//! Soft wrapping. Only the paragraphs on screen are laid out, so a key costs the same in a chapter of any length.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use crate::manuscript::{Layout, columns, wrap};

/// A longer paragraph is laid out in pieces of this many bytes.
const PIECE: usize = 16 << 10;

/// One section of a file, at one width. Positions are bytes in the file.
pub struct Rows<'a> {
    pub text: &'a str,
    pub bounds: Range<usize>,
    pub layout: Layout,
    pub width: usize,
}

impl Rows<'_> {
    fn line(&self, at: usize) -> Range<usize> {
        let is_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let bytes = self.text.as_bytes();
        let start = bytes[self.bounds.start..at]
            .iter()
            .rposition(is_end)
            .map_or(self.bounds.start, |it| self.bounds.start + it + 1);
        start..bytes[at..self.bounds.end].iter().position(is_end).map_or(self.bounds.end, |it| at + it)
    }

    /// The position one grapheme on. CRLF is one grapheme.
    pub fn after(&self, at: usize) -> usize {
        at + self.text[at..self.bounds.end].graphemes(true).next().map_or(0, str::len)
    }

    pub fn before(&self, at: usize) -> usize {
        at - self.text[self.bounds.start..at].graphemes(true).next_back().map_or(0, str::len)
    }

    /// The paragraph around a position. Hard wraps inside it are shown as spaces and left as they are in the file.
    pub fn paragraph(&self, at: usize) -> Range<usize> {
        let joins =
            |a: &Range<usize>, b: &Range<usize>| self.layout.joins(&self.text[a.clone()], &self.text[b.clone()]);
        let (mut first, mut last) = (self.line(at), self.line(at));
        while let Some(line) = (first.start > self.bounds.start)
            .then(|| self.line(self.before(first.start)))
            .filter(|it| joins(it, &first))
        {
            first = line;
        }
        while let Some(line) =
            (last.end < self.bounds.end).then(|| self.line(self.after(last.end))).filter(|it| joins(&last, it))
        {
            last = line;
        }
        first.start..last.end
    }

    /// The rows of the paragraph, or piece of one, around a position, and where the rows after them start.
    fn around(&self, at: usize) -> (Vec<Range<usize>>, Option<usize>) {
        let whole = self.paragraph(at);
        let cut = |pieces: usize| {
            let cut = self.text.floor_char_boundary((whole.start + pieces * PIECE).min(whole.end));
            cut - usize::from(cut > whole.start && self.text[..cut].ends_with('\r'))
        };
        let pieces = (at - whole.start) / PIECE;
        let pieces = pieces + usize::from(cut(pieces + 1) <= at && cut(pieces + 1) < whole.end)
            - usize::from(pieces > 0 && cut(pieces) == whole.end);
        let (start, end) = (cut(pieces), cut(pieces + 1));
        let rows = wrap(&self.text[start..end], self.width)
            .into_iter()
            .map(|row| start + row.start..start + row.end)
            .collect();
        (rows, if end < whole.end { Some(end) } else { (end < self.bounds.end).then(|| self.after(end)) })
    }

    /// The row that a position is on, and those after it.
    pub fn from(&self, at: usize) -> impl Iterator<Item = Range<usize>> {
        let blocks = std::iter::successors(Some(self.around(at)), |(_, next)| next.map(|next| self.around(next)));
        blocks.enumerate().flat_map(move |(index, (mut rows, _))| {
            let own = if index == 0 { rows.partition_point(|row| row.start <= at).saturating_sub(1) } else { 0 };
            rows.split_off(own)
        })
    }

    pub fn at(&self, at: usize) -> Range<usize> {
        self.from(at).next().unwrap_or(at..at)
    }

    /// The row some way above or below a position's, or the first or last that there is.
    pub fn offset(&self, at: usize, by: isize) -> Range<usize> {
        let own = self.at(at);
        if by >= 0 {
            return self.from(at).take(by.unsigned_abs() + 1).last().unwrap_or(own);
        }
        let above = |row: &Range<usize>| (row.start > self.bounds.start).then(|| self.at(self.before(row.start)));
        std::iter::successors(Some(own.clone()), above).take(by.unsigned_abs() + 1).last().unwrap_or(own)
    }

    pub fn column(&self, row: &Range<usize>, at: usize) -> usize {
        self.text[row.start..at].graphemes(true).map(columns).sum()
    }

    /// The position on a row that is nearest a column.
    pub fn position(&self, row: &Range<usize>, column: usize) -> usize {
        let wraps = self.at(row.end).start == row.end && !row.is_empty();
        let last = if wraps { self.before(row.end) } else { row.end };
        let mut used = 0;
        let past = self.text[row.clone()].grapheme_indices(true).find(|(_, grapheme)| {
            used += columns(grapheme);
            used > column
        });
        past.map_or(last, |(at, _)| row.start + at)
    }
}
