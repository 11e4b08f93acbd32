//! Finds a model's quotation in the text. Only white space and quotation marks may differ.

use std::ops::Range;

use super::{Manuscript, Span};

/// In bytes. A longer quotation points at nothing in particular, so its start stands for it.
const LONGEST_QUOTE: usize = 500;

/// Some paragraphs, as quotations are compared with them.
pub struct Proof<'a> {
    book: &'a Manuscript,
    plain: String,
    /// Each paragraph, and where it starts in `plain`.
    starts: Vec<(u32, usize)>,
}

/// Each character that counts, with its place. An apostrophe inside a word counts, whichever way it curls.
fn plain(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut last = ' ';
    text.char_indices().filter_map(move |(at, own)| {
        let is_inside = || last.is_alphanumeric() && text[at + own.len_utf8()..].starts_with(char::is_alphanumeric);
        last = match own {
            '\'' | '’' | '‘' | 'ʼ' if is_inside() => '\'',
            '\'' | '’' | '‘' | '"' | '“' | '”' | '„' | '‚' | '«' | '»' | '‹' | '›' | '「' | '」' => {
                return None;
            }
            _ if own.is_whitespace() && last == ' ' => return None,
            _ if own.is_whitespace() => ' ',
            _ => super::printable(own),
        };
        Some((at, last))
    })
}

impl<'a> Proof<'a> {
    pub fn new(book: &'a Manuscript, paragraphs: Range<u32>) -> Proof<'a> {
        let mut proof = Proof { book, plain: String::with_capacity(book.size(paragraphs.clone())), starts: Vec::new() };
        for paragraph in paragraphs {
            proof.starts.push((paragraph, proof.plain.len()));
            proof.plain.extend(plain(book.text(paragraph)).map(|(_, c)| c));
            if !proof.plain.ends_with(' ') {
                proof.plain.push(' ');
            }
        }
        proof
    }

    /// Everywhere that it stands as whole words. One word proves nothing, so it is never found.
    pub fn all(&self, quote: &str) -> Vec<Span> {
        let wanted: String = plain(quote).map(|(_, c)| c).collect();
        let wanted = wanted.trim_end();
        // Scripts written without spaces have no word edges.
        let joins = |c: Option<char>| c.is_some_and(|c| c.is_alphanumeric() && c < '\u{2E80}');
        let is_whole = |at: &usize| {
            !(joins(self.plain[..*at].chars().next_back()) && joins(wanted.chars().next())
                || joins(self.plain[at + wanted.len()..].chars().next()) && joins(wanted.chars().next_back()))
        };
        if !wanted.contains(' ') && wanted.len() < 12 {
            return Vec::new();
        }
        let found = memchr::memmem::find_iter(self.plain.as_bytes(), wanted).filter(is_whole);
        found.filter_map(|at| self.span(at..at + wanted.len())).collect()
    }

    pub fn first(&self, quote: &str) -> Option<Span> {
        self.all(quote).first().copied()
    }

    /// A quotation that runs over several paragraphs is given by the one that has most of it.
    fn span(&self, found: Range<usize>) -> Option<Span> {
        let place = |byte| self.starts.partition_point(|(_, start)| *start <= byte) - 1;
        let share = |at: usize| {
            let end = self.starts.get(at + 1).map_or(self.plain.len(), |(_, start)| *start);
            found.start.max(self.starts[at].1)..found.end.min(end - 1)
        };
        let at = (place(found.start)..=place(found.end - 1)).max_by_key(|&at| share(at).len())?;
        let ((paragraph, mut reached), wanted) = (self.starts[at], share(at));
        let text = self.book.text(paragraph);
        let mut own = plain(text).filter(|(_, c)| {
            reached += c.len_utf8();
            wanted.start < reached && reached <= wanted.end
        });
        let start = own.next()?.0;
        let last = own.last().map_or(start, |(last, _)| last);
        let mut end = text.ceil_char_boundary(last + 1);
        if end - start > LONGEST_QUOTE {
            let cut = text.floor_char_boundary(start + LONGEST_QUOTE);
            end = text[start..cut].rfind(char::is_whitespace).map_or(cut, |space| start + space);
        }
        Some(Span { paragraph, start: start as u32, end: end as u32 })
    }
}
