//! Chapters, scenes, paragraphs and spans. Knows how text is laid out, never what it means.

mod chapters;
pub mod diff;
mod edit;
mod emphasis;
mod encoding;
mod heading;
mod layout;
mod locate;
mod numerals;
mod proof;
mod restyle;
mod search;
mod span;
mod stretch;
mod turns;
mod words;

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

pub use chapters::{STORY_ENDS, STORY_STARTS};
pub use edit::Edit;
pub use emphasis::{Emphasis, emphases};
pub use encoding::{Encoding, decode};
pub use heading::{HeadingKind, heading_kind};
pub use layout::{Layout, ends_sentence, is_scene_break, line_ending};
pub use locate::sentence_ends;
pub use numerals::small_number;
pub use proof::Proof;
pub use restyle::Headline;
pub use search::Query;
pub use span::{Location, Span};
pub use stretch::Stretch;
pub use turns::{Turn, asides, is_move};
pub use words::{
    capitalise, columns, count_words, counted, graphemes, grouped, letter_bits, likeness, nearest, one_line, printable,
    terms, wrap,
};

use chapters::{Division, Role};

/// One decoded file, with its line ends as they are on disk.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// The path inside the project, with forward slashes.
    pub name: String,
    pub text: Arc<String>,
    pub listing: Listing,
}

/// What a project says that a file is. This outranks its name and headings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Listing {
    #[default]
    Unlisted,
    /// With its lasting id.
    Chapter(String),
    Matter,
    /// All one chapter, whatever is in it, and not yet part of the book.
    Draft,
    /// One chapter of a played story, with a paragraph to a line.
    Played,
}

#[derive(Clone, Debug)]
pub struct Chapter {
    /// Survives reordering and edits to the prose.
    pub id: String,
    pub title: String,
    /// The author's own name for it, as it reads inside a sentence: "chapter 7", "Prologue".
    pub label: String,
    /// The number in its heading, which need not be its place in the book.
    pub written_number: Option<u32>,
    pub starts_part: bool,
    pub file: usize,
    /// The heading, as a paragraph of its own so that a finding can quote it.
    pub heading: Option<u32>,
    /// Where its file goes on after the heading and any title below that.
    pub body: usize,
    pub paragraphs: Range<u32>,
    pub words: usize,
}

#[derive(Clone, Debug)]
pub struct Paragraph {
    pub chapter: u32,
    /// From 1 within the chapter; 0 is the heading.
    pub number: u32,
    /// Counts through the book.
    pub scene: u32,
    /// Bytes in the chapter's file.
    pub bytes: Range<usize>,
    first_char: usize,
    first_line: usize,
}

/// A stretch of a file that the editor shows at once. Together they cover every byte.
#[derive(Clone, Debug)]
pub struct Section {
    pub file: usize,
    pub bytes: Range<usize>,
    /// `None` for a title page, contents list, preface or licence.
    pub chapter: Option<usize>,
    pub name: String,
}

#[derive(Clone, Debug, Default)]
pub struct Manuscript {
    pub files: Vec<SourceFile>,
    pub layouts: Vec<Layout>,
    pub sections: Vec<Section>,
    pub chapters: Vec<Chapter>,
    pub paragraphs: Vec<Paragraph>,
}

impl Manuscript {
    pub fn new(files: Vec<SourceFile>) -> Self {
        let mut book = Manuscript::default();
        let mut parts = Vec::new();
        let mut part = None;
        let among_others = files.iter().filter(|it| it.listing != Listing::Draft).count() > 1;
        for (index, file) in files.iter().enumerate() {
            let layout = if file.listing == Listing::Played { Layout::OnePerLine } else { Layout::detect(&file.text) };
            book.layouts.push(layout);
            let mut counter = span::Counter::default();
            let first_chapter = book.chapters.len();
            let divisions = chapters::divide(file, layout, among_others);
            let blocks: Vec<_> =
                divisions.par_iter().map(|it| layout.blocks(&file.text, it.body..it.bytes.end)).collect();
            for (division, blocks) in divisions.into_iter().zip(blocks) {
                part = division.part.clone().or(part);
                let chapter = (division.role == Role::Chapter).then_some(book.chapters.len());
                let bytes = division.bytes.clone();
                book.sections.push(Section { file: index, bytes, chapter, name: division.title.clone() });
                if let Some(at) = chapter {
                    let id = chapter_id(file, at - first_chapter, &division);
                    book.add_chapter(file, id, &division, blocks, &mut counter);
                    parts.push(part.clone());
                }
            }
        }
        book.files = files;
        book.label_chapters(&parts);
        let words: Vec<usize> =
            (0..book.paragraphs.len() as u32).into_par_iter().map(|at| count_words(book.text(at))).collect();
        for chapter in &mut book.chapters {
            chapter.words = chapter.paragraphs.clone().map(|at| words[at as usize]).sum();
        }
        book
    }

    /// Some prose as a book of one chapter.
    pub fn of_prose(text: &str) -> Self {
        Manuscript::new(vec![SourceFile { name: String::new(), text: Arc::new(text.into()), listing: Listing::Draft }])
    }

    /// From the start of a chapter's first paragraph to the end of its last.
    pub fn prose_bytes(&self, chapter: usize) -> Range<usize> {
        let own = &self.chapters[chapter];
        let paragraphs = &self.paragraphs[own.paragraphs.start as usize..own.paragraphs.end as usize];
        paragraphs
            .first()
            .zip(paragraphs.last())
            .map_or(own.body..own.body, |(first, last)| first.bytes.start..last.bytes.end)
    }

    pub fn chapter_text(&self, chapter: usize) -> String {
        self.files[self.chapters[chapter].file].text[self.prose_bytes(chapter)].into()
    }

    fn add_chapter(
        &mut self,
        source: &SourceFile,
        id: String,
        from: &Division,
        blocks: Vec<Range<usize>>,
        counter: &mut span::Counter,
    ) {
        let text = source.text.as_str();
        let (chapter, file) = (self.chapters.len() as u32, self.layouts.len() - 1);
        let mut scene = self.paragraphs.last().map_or(0, |last| last.scene + 1);
        let mut add = |paragraphs: &mut Vec<Paragraph>, bytes: Range<usize>, number, scene| {
            let (first_char, first_line) = counter.advance(text, bytes.start);
            paragraphs.push(Paragraph { chapter, number, scene, bytes, first_char, first_line });
            paragraphs.len() as u32 - 1
        };
        let heading = from.heading.clone().map(|bytes| add(&mut self.paragraphs, bytes, 0, scene));
        let first = self.paragraphs.len() as u32;
        let mut number = 0;
        for block in blocks {
            if layout::is_scene_break(&text[block.clone()]) {
                scene += u32::from(number > 0);
            } else if !layout::is_aside(&text[block.clone()]) {
                scene += u32::from(number > 0 && source.listing == Listing::Played && is_move(&text[block.clone()]));
                number += 1;
                add(&mut self.paragraphs, block, number, scene);
            }
        }
        self.chapters.push(Chapter {
            id,
            title: from.title.clone(),
            label: from.label.clone().unwrap_or_default(),
            written_number: from.number,
            starts_part: from.part.is_some(),
            file,
            heading,
            body: from.body,
            paragraphs: first..self.paragraphs.len() as u32,
            words: 0,
        });
    }

    /// A part's name joins the label only where the chapter number alone would be ambiguous.
    fn label_chapters(&mut self, parts: &[Option<String>]) {
        let restarts = self.chapters.iter().filter(|chapter| chapter.written_number == Some(1)).count() > 1;
        for (index, (chapter, part)) in self.chapters.iter_mut().zip(parts).enumerate() {
            if chapter.label.is_empty() {
                chapter.label = match (chapter.written_number, part) {
                    (Some(number), Some(part)) if restarts => format!("{part}, chapter {number}"),
                    (Some(number), _) => format!("chapter {number}"),
                    (None, _)
                        if chapter.title.is_empty()
                            || matches!(self.files[chapter.file].listing, Listing::Draft | Listing::Played) =>
                    {
                        format!("chapter {}", index + 1)
                    }
                    (None, _) => format!("chapter “{}”", chapter.title),
                };
            }
        }
        for section in &mut self.sections {
            if let Some(index) = section.chapter {
                section.name = self.chapters[index].name();
            }
        }
    }

    pub fn words(&self) -> usize {
        self.chapters.iter().map(|chapter| chapter.words).sum()
    }

    /// Words that lie outside every chapter, and so go unchecked.
    pub fn words_outside_chapters(&self) -> usize {
        let outside = self.sections.iter().filter(|section| section.chapter.is_none());
        outside.map(|section| count_words(&self.files[section.file].text[section.bytes.clone()])).sum()
    }

    pub fn chapter_of(&self, paragraph: u32) -> &Chapter {
        &self.chapters[self.paragraphs[paragraph as usize].chapter as usize]
    }

    pub fn text(&self, paragraph: u32) -> &str {
        &self.files[self.chapter_of(paragraph).file].text[self.paragraphs[paragraph as usize].bytes.clone()]
    }

    /// The last paragraph that starts at or before a byte of a file.
    pub fn paragraph_at(&self, file: usize, byte: usize) -> Option<u32> {
        let file_of = |paragraph: &Paragraph| self.chapters[paragraph.chapter as usize].file;
        let after = self.paragraphs.partition_point(|it| (file_of(it), it.bytes.start) <= (file, byte));
        after.checked_sub(1).map(|index| index as u32)
    }
}

impl Chapter {
    /// The label and title together, for a list: "Chapter 3: The Ford".
    pub fn name(&self) -> String {
        match self.title.as_str() {
            title if title.is_empty() || title.eq_ignore_ascii_case(&self.label) => capitalise(&self.label),
            title if self.label.contains('“') => title.to_owned(),
            title => format!("{}: {title}", capitalise(&self.label)),
        }
    }
}

fn chapter_id(file: &SourceFile, place_in_file: usize, division: &Division) -> String {
    let heading = division.heading.clone().map_or(String::new(), |bytes| one_line(&file.text[bytes]));
    match &file.listing {
        Listing::Chapter(id) if place_in_file == 0 => id.clone(),
        _ => format!("{}#{heading}", file.name),
    }
}

#[cfg(test)]
mod tests;
