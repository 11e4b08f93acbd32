//! The book as it goes out: its title, then each heading, paragraph and scene break in order.

use std::ops::Range;

use crate::manuscript::{Manuscript, Section, Span, asides, ends_sentence, is_scene_break, one_line};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Part,
    Chapter,
    /// Any other heading.
    Section,
    Break,
    Prose,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Zone {
    Front,
    Story,
    Back,
}

pub struct Piece {
    pub kind: Kind,
    pub zone: Zone,
    /// In Markdown, wrapped as it is in its file. A heading is without its `#`.
    pub text: String,
    /// Its number in the book, if it is a paragraph that a finding can quote.
    pub paragraph: Option<u32>,
    pub bytes: Range<usize>,
}

/// What `throughline.toml` says of the book, for a title page.
#[derive(Clone, Debug, Default)]
pub struct Imprint {
    pub title: String,
    pub author: String,
    pub contact: Vec<String>,
    pub language: String,
}

pub struct Edition {
    pub imprint: Imprint,
    pub pieces: Vec<Piece>,
    pub words: usize,
}

/// Something to say in the margin.
pub struct Remark {
    pub span: Span,
    pub lines: Vec<String>,
}

fn bare_heading(raw: &str) -> String {
    let lines = raw.split(['\n', '\r']).map(|line| line.trim().trim_matches('#').trim());
    let mut text = String::new();
    for line in lines.filter(|line| line.contains(char::is_alphanumeric)) {
        let is_wrapped = ["**", "*", "_"].into_iter().find_map(|mark| line.strip_prefix(mark)?.strip_suffix(mark));
        text += match () {
            _ if text.is_empty() => "",
            _ if ends_sentence(&text) || text.contains([':', '—']) || text.contains(". ") => " ",
            _ => ": ",
        };
        text += is_wrapped.filter(|inner| !inner.contains(['*', '_'])).unwrap_or(line);
    }
    one_line(&text)
}

/// A chapter's heading as one line, and its bytes. One that has none goes by its name.
pub fn heading_of(book: &Manuscript, chapter: usize) -> (String, Range<usize>) {
    let own = &book.chapters[chapter];
    let bytes = own.heading.map_or(own.body, |at| book.paragraphs[at as usize].bytes.start)..own.body;
    let written = bare_heading(&book.files[own.file].text[bytes.clone()]);
    (if written.is_empty() { one_line(&own.name()) } else { written }, bytes)
}

/// Whether the last chapter is only a number, waiting for its prose.
pub fn ends_unwritten(book: &Manuscript) -> bool {
    book.chapters.last().is_some_and(|it| it.paragraphs.is_empty() && it.title.is_empty())
}

/// The pieces in some bytes of a section. Comments are for the author alone.
pub fn pieces_in(book: &Manuscript, section: &Section, bytes: Range<usize>, zone: Zone) -> Vec<Piece> {
    let text = &book.files[section.file].text;
    let piece = |bytes: Range<usize>| {
        let raw = &text[bytes.clone()];
        let (kind, text) = match raw.trim_start_matches('#') {
            _ if raw.starts_with("<!--") && raw.ends_with("-->") => return None,
            title if title.len() < raw.len() && title.starts_with(' ') && title.contains(char::is_alphanumeric) => {
                (Kind::Section, bare_heading(title))
            }
            _ if is_scene_break(raw) && !raw.contains(char::is_alphanumeric) => (Kind::Break, "* * *".into()),
            _ if book.is_played() => {
                let mut clean = raw.to_owned();
                asides(raw).into_iter().rev().for_each(|aside| clean.replace_range(aside, ""));
                (Kind::Prose, Some(clean).filter(|it| it.contains(char::is_alphanumeric))?)
            }
            _ => (Kind::Prose, raw.into()),
        };
        let is_it = |at: &u32| book.paragraphs[*at as usize].bytes == bytes && text == raw && zone == Zone::Story;
        Some(Piece { kind, zone, paragraph: book.paragraph_at(section.file, bytes.start).filter(is_it), text, bytes })
    };
    book.layouts[section.file].blocks(text, bytes).into_iter().filter_map(piece).collect()
}

impl Edition {
    pub fn of(book: &Manuscript, imprint: Imprint) -> Edition {
        let (mut pieces, last) = (Vec::new(), book.sections.iter().rposition(|it| it.chapter.is_some()));
        for (at, section) in book.sections.iter().enumerate() {
            let Some(chapter) = section.chapter.map(|at| &book.chapters[at]) else {
                let is_front = pieces.last().is_none_or(|it: &Piece| it.zone == Zone::Front);
                let zone = if is_front {
                    Zone::Front
                } else if Some(at) > last {
                    Zone::Back
                } else {
                    Zone::Story
                };
                pieces.extend(pieces_in(book, section, section.bytes.clone(), zone));
                continue;
            };
            // The heading of a part comes before the chapter's own.
            let (text, bytes) = heading_of(book, section.chapter.unwrap_or(0));
            let (start, is_unwritten) = (bytes.start, Some(at) == last && ends_unwritten(book));
            let mut before = pieces_in(book, section, section.bytes.start..start, Zone::Story);
            if let Some(first) = before.first_mut().filter(|_| chapter.starts_part) {
                (first.kind, first.text) = (Kind::Part, bare_heading(&first.text));
            }
            let heading = Piece { kind: Kind::Chapter, zone: Zone::Story, text, paragraph: chapter.heading, bytes };
            pieces.extend(before.into_iter().chain((!is_unwritten).then_some(heading)));
            pieces.extend(pieces_in(book, section, chapter.body..section.bytes.end, Zone::Story));
        }
        let is_title =
            |it: &Piece| it.zone == Zone::Front && bare_heading(&it.text).eq_ignore_ascii_case(&imprint.title);
        pieces.drain(..usize::from(pieces.first().is_some_and(is_title)));
        Edition { imprint, pieces, words: book.words() }
    }

    /// A story of one chapter starts on its first page, and has no title page.
    pub fn is_novel(&self) -> bool {
        self.pieces.iter().filter(|it| it.kind == Kind::Chapter).count() > 1
    }

    pub fn has_parts(&self) -> bool {
        self.pieces.iter().any(|it| it.kind == Kind::Part)
    }
}
