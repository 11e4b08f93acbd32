//! Chapters, scenes, paragraphs and spans. Knows how text is laid out, never what it means.

mod chapters;
mod chunk;
pub mod diff;
mod edit;
mod emphasis;
mod encoding;
pub mod files;
mod heading;
mod layout;
pub mod links;
mod locate;
mod numerals;
mod options;
mod proof;
mod prose;
mod restyle;
mod rewrite;
mod search;
mod span;
mod turns;
mod word_lists;
mod words;
pub mod yaml;

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

pub use chapters::{STORY_ENDS, STORY_STARTS, names_scene};
pub use chunk::Chunk;
pub use edit::Edit;
pub use emphasis::{Emphasis, emphases};
pub use encoding::{Charset, Encoding, charset_named, decode, decode_as};
pub use heading::{HeadingKind, heading_kind, part_title};
pub use layout::{Layout, ends_sentence, is_scene_break, line_ending, paragraph_gap};
pub use locate::sentence_ends;
pub use numerals::small_number;
pub use proof::Proof;
pub use prose::{Form, Prose, as_markdown, front_matter, front_matter_as_comment, prose_of, with_footnotes_apart};
pub use restyle::Headline;
pub use rewrite::{SCENE_BREAK, shared_out};
pub use search::Query;
pub use span::{Location, Span};
pub use turns::{Turn, asides, is_move};
pub use word_lists::WordLists;
pub use words::{
    capitalise, columns, count_words, counted, graphemes, grouped, letter_bits, likeness, nearest, one_line, pattern,
    printable, terms, wrap,
};

use chapters::{Division, Role};

/// One decoded file, with its line ends as they are on disk.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// The path inside the project, with forward slashes.
    pub name: String,
    pub text: Arc<String>,
    pub listing: Listing,
    pub naming: Naming,
}

impl SourceFile {
    pub fn new(name: &str, text: impl Into<Arc<String>>, listing: Listing) -> SourceFile {
        SourceFile { name: name.into(), text: text.into(), listing, naming: Naming::default() }
    }
}

/// What a file of the book is. This outranks its headings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Listing {
    /// One chapter or several, which the project has given no id.
    #[default]
    Unlisted,
    /// With its lasting id.
    Chapter(String),
    /// It goes on with the chapter of the file before.
    Scene,
    Matter,
    /// All one chapter, whatever is in it, and not yet part of the book.
    Draft,
    /// One chapter of a played story, with a paragraph to a line.
    Played,
}

/// What a file is called by an index, its front matter, its own name or its folders' names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Naming {
    /// It stands in for a heading that the text lacks.
    pub heading: String,
    /// The chapter that it is the first scene of.
    pub chapter: Option<String>,
    /// The part that starts with it.
    pub part: Option<String>,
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
    /// The first of its files.
    pub file: usize,
    /// One for each of its files.
    pub sections: Range<usize>,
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
    pub file: usize,
    /// In its file, with any markup.
    pub bytes: Range<usize>,
    /// In its file's prose.
    pub prose: Range<usize>,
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
    /// In its file's prose: all of it, and where it goes on after a chapter's heading.
    pub prose: Range<usize>,
    pub body: usize,
    pub paragraphs: Range<u32>,
    pub words: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Manuscript {
    pub files: Vec<SourceFile>,
    /// These two have an item for each file.
    pub prose: Vec<Prose>,
    pub layouts: Vec<Layout>,
    pub sections: Vec<Section>,
    pub chapters: Vec<Chapter>,
    pub paragraphs: Vec<Paragraph>,
}

/// A file, as far as it can be read without the others.
struct Divided {
    prose: Prose,
    layout: Layout,
    /// Each with the blocks below its heading.
    divisions: Vec<(Division, Vec<Range<usize>>)>,
}

impl Divided {
    fn of(file: &SourceFile, among_others: bool) -> Divided {
        let is_played = file.listing == Listing::Played;
        let prose = match file.listing {
            Listing::Played => Prose::of_play(&file.text),
            Listing::Matter => Prose::of(&file.text),
            _ => Prose::of_chapter(&file.text),
        };
        let layout = if is_played { Layout::OnePerLine } else { Layout::detect(&prose.text) };
        let with_blocks = |division: Division| {
            let blocks = layout.blocks(&prose, division.body..division.bytes.end);
            (division, blocks)
        };
        let divisions = chapters::divide(file, &prose, layout, among_others).into_par_iter().map(with_blocks).collect();
        Divided { prose, layout, divisions }
    }
}

impl Manuscript {
    pub fn new(files: Vec<SourceFile>) -> Self {
        let among_others =
            files.iter().filter(|it| !matches!(it.listing, Listing::Draft | Listing::Matter)).count() > 1;
        let divided: Vec<Divided> = files.par_iter().map(|file| Divided::of(file, among_others)).collect();
        let mut book = Manuscript { files, ..Manuscript::default() };
        // Each chapter's part, and whether it is called by its place.
        let mut placings: Vec<(Option<String>, bool)> = Vec::new();
        let mut new_part = None;
        for (file, Divided { prose, layout, divisions }) in divided.into_iter().enumerate() {
            book.prose.push(prose);
            book.layouts.push(layout);
            new_part = book.files[file].naming.part.clone().or(new_part);
            let (mut counter, first_chapter) = (span::Counter::default(), book.chapters.len());
            for (division, blocks) in divisions {
                let follows_chapter = book.sections.last().is_some_and(|last| last.chapter.is_some());
                book.add_section(file, &division);
                if division.role == Role::Chapter || division.role == Role::Scene && !follows_chapter {
                    let own_part = division.part.clone().or(new_part.take());
                    book.add_chapter(file, book.chapters.len() - first_chapter, &division, own_part.is_some());
                    let part = own_part.or_else(|| placings.last()?.0.clone());
                    placings.push((part, division.is_numbered_by_place));
                }
                if division.role != Role::Matter {
                    book.add_paragraphs(file, division.heading, blocks, &mut counter);
                }
            }
        }
        book.label_chapters(&placings);
        book.count_words();
        book
    }

    /// Some prose as a book of one chapter.
    pub fn of_prose(text: &str) -> Self {
        Manuscript::new(vec![SourceFile::new("", text.to_owned(), Listing::Draft)])
    }

    fn add_section(&mut self, file: usize, from: &Division) {
        let prose = &self.prose[file];
        let start = self.sections.last().filter(|last| last.file == file).map_or(0, |last| last.bytes.end);
        let is_last = from.bytes.end == prose.text.len();
        let end = if is_last { self.files[file].text.len() } else { prose.source_line_start(from.bytes.end) };
        let next = self.paragraphs.len() as u32;
        self.sections.push(Section {
            file,
            bytes: start..end.max(start),
            chapter: None,
            name: from.title.clone(),
            prose: from.bytes.clone(),
            body: from.body,
            paragraphs: next..next,
            words: 0,
        });
    }

    /// It starts with the last section.
    fn add_chapter(&mut self, file: usize, place_in_file: usize, from: &Division, starts_part: bool) {
        let (source, prose, section) = (&self.files[file], &self.prose[file], self.sections.len() - 1);
        let heading = from.heading.as_ref().map_or("", |bytes| &source.text[prose.outer_source(bytes)]);
        let id = match &source.listing {
            Listing::Chapter(id) if place_in_file == 0 => id.clone(),
            _ => format!("{}#{}", source.name, one_line(heading)),
        };
        let first = self.paragraphs.len() as u32 + u32::from(from.heading.is_some());
        self.chapters.push(Chapter {
            id,
            title: from.title.clone(),
            label: from.label.clone().unwrap_or_default(),
            written_number: from.number,
            starts_part,
            file,
            sections: section..section,
            heading: from.heading.as_ref().map(|_| first - 1),
            body: match from.heading {
                Some(_) => prose.source_line_end(from.body),
                None => prose.source_line_start(from.body),
            },
            paragraphs: first..first,
            words: 0,
        });
    }

    /// Gives the last section its paragraphs, and the last chapter that section.
    fn add_paragraphs(
        &mut self,
        file: usize,
        heading: Option<Range<usize>>,
        blocks: Vec<Range<usize>>,
        counter: &mut span::Counter,
    ) {
        let (source, prose, chapter) = (&self.files[file], &self.prose[file], self.chapters.len() - 1);
        let mut scene = self.paragraphs.last().map_or(0, |last| last.scene + 1);
        let mut add = |paragraphs: &mut Vec<Paragraph>, own: Range<usize>, number, scene| {
            let bytes = prose.outer_source(&own);
            let (first_char, first_line) = counter.advance(&source.text, bytes.start);
            let chapter = chapter as u32;
            paragraphs.push(Paragraph { chapter, number, scene, file, bytes, prose: own, first_char, first_line });
        };
        if let Some(heading) = heading {
            add(&mut self.paragraphs, heading, 0, scene);
        }
        let (first, mut number) = (self.paragraphs.len(), self.chapters[chapter].paragraphs.len() as u32);
        for block in blocks {
            let (text, has_begun) = (&prose.text[block.clone()], self.paragraphs.len() > first);
            if layout::is_scene_break(text) && prose.form_at(block.start) != Form::Fence {
                scene += u32::from(has_begun);
            } else if !layout::is_aside(text) {
                scene += u32::from(has_begun && source.listing == Listing::Played && is_move(text));
                number += 1;
                add(&mut self.paragraphs, block, number, scene);
            }
        }
        let (end, section) = (self.paragraphs.len() as u32, self.sections.len() - 1);
        (self.chapters[chapter].paragraphs.end, self.chapters[chapter].sections.end) = (end, section + 1);
        (self.sections[section].chapter, self.sections[section].paragraphs) = (Some(chapter), first as u32..end);
    }

    /// A part's name joins the label only where the chapter number alone would be ambiguous.
    fn label_chapters(&mut self, placings: &[(Option<String>, bool)]) {
        let is_first = |it: &&Chapter| it.written_number == Some(1) || it.label == "chapter 1";
        let restarts = self.chapters.iter().filter(is_first).count() > 1;
        let named_number = |it: &Chapter| it.label.strip_prefix("chapter ").and_then(|it| it.parse::<u32>().ok());
        // Files keep their names when chapters are moved or added, so their numbers count only while they are in order.
        let named: Vec<(u32, bool)> =
            self.chapters.iter().filter_map(|it| Some((named_number(it)?, it.starts_part))).collect();
        let names_are_in_order = named.windows(2).all(|pair| pair[0].0 < pair[1].0 || pair[1] == (1, true));
        let mut place = 0;
        for (index, (chapter, (part, by_place))) in self.chapters.iter_mut().zip(placings).enumerate() {
            let named = named_number(chapter);
            if !chapter.label.is_empty() && named.is_none() {
                continue;
            }
            let number = chapter.written_number.or(named.filter(|_| names_are_in_order));
            place = number.unwrap_or(place + 1);
            let is_unplaced = matches!(self.files[chapter.file].listing, Listing::Draft | Listing::Played);
            chapter.label = match (number, part) {
                (Some(number), Some(part)) if restarts => format!("{part}, chapter {number}"),
                (None, _) if is_unplaced => format!("chapter {}", index + 1),
                (None, _) if !chapter.title.is_empty() && !by_place && named.is_none() => {
                    format!("chapter “{}”", chapter.title)
                }
                _ => format!("chapter {place}"),
            };
        }
        for chapter in &self.chapters {
            for (count, section) in self.sections[chapter.sections.clone()].iter_mut().enumerate() {
                section.name = match chapter.sections.len() {
                    1 => chapter.name(),
                    _ => format!("{}, scene {}", chapter.name(), count + 1),
                };
            }
        }
    }

    fn count_words(&mut self) {
        let words: Vec<usize> =
            (0..self.paragraphs.len() as u32).into_par_iter().map(|at| count_words(self.text(at))).collect();
        for section in &mut self.sections {
            section.words = section.paragraphs.clone().map(|at| words[at as usize]).sum();
            if let Some(chapter) = section.chapter {
                self.chapters[chapter].words += section.words;
            }
        }
    }

    /// What its length is counted in: “word”, or for Chinese and Japanese “character”.
    pub fn unit(&self) -> &'static str {
        let sample = (0..self.paragraphs.len() as u32).step_by(self.paragraphs.len() / 20 + 1);
        let letters = sample.flat_map(|at| self.text(at).chars().take(200)).filter(|c| c.is_alphabetic());
        let balance: isize = letters.map(|c| if words::is_ideograph(c) { 3 } else { -1 }).sum();
        if balance > 0 { "character" } else { "word" }
    }

    /// “75,000 words”.
    pub fn length(&self) -> String {
        counted(self.words(), self.unit())
    }

    pub fn words(&self) -> usize {
        self.chapters.iter().map(|chapter| chapter.words).sum()
    }

    /// Words that lie outside every chapter, and so go unchecked.
    pub fn words_outside_chapters(&self) -> usize {
        let outside = self.sections.iter().filter(|section| section.chapter.is_none());
        outside.map(|section| count_words(&self.prose[section.file].text[section.prose.clone()])).sum()
    }

    pub fn chapter_of(&self, paragraph: u32) -> &Chapter {
        &self.chapters[self.paragraphs[paragraph as usize].chapter as usize]
    }

    /// A paragraph's prose.
    pub fn text(&self, paragraph: u32) -> &str {
        let paragraph = &self.paragraphs[paragraph as usize];
        &self.prose[paragraph.file].text[paragraph.prose.clone()]
    }

    /// The last paragraph that starts at or before a byte of a file.
    pub fn paragraph_at(&self, file: usize, byte: usize) -> Option<u32> {
        let after = self.paragraphs.partition_point(|it| (it.file, it.bytes.start) <= (file, byte));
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

#[cfg(test)]
mod tests;
