//! The book's sections and its findings' places, kept on their words through edits until the next reading arrives.

use std::ops::Range;

use crate::check::Severity;
use crate::engine::{Analysis, DraftStatus};
use crate::ledger::Passage;
use crate::manuscript::files::stem;
use crate::manuscript::{Edit, Layout, Listing, Manuscript, SourceFile, counted, line_ending};
use crate::project::{Contents, Text, Work};

/// A place in the story's files.
#[derive(Clone, Debug, PartialEq)]
pub struct Spot {
    pub file: String,
    pub byte: usize,
}

#[derive(Clone)]
pub struct Part {
    pub file: String,
    pub bytes: Range<usize>,
    /// Where its first paragraph is.
    pub opening: usize,
    pub layout: Layout,
    pub name: String,
    /// `None` outside the chapters.
    pub words: Option<usize>,
    /// What its length is counted in.
    pub unit: &'static str,
    pub is_note: bool,
    pub chapter: Option<usize>,
    pub title: String,
    /// Where each scene starts.
    pub scenes: Vec<usize>,
}

pub struct Mark {
    pub file: String,
    pub bytes: Range<usize>,
    pub sentence: Range<usize>,
    /// A place in the analysis's findings.
    pub finding: usize,
    pub severity: Severity,
    pub role: MarkRole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkRole {
    Passage,
    Further,
    Evidence,
}

#[derive(Default)]
pub struct Outline {
    pub parts: Vec<Part>,
    pub marks: Vec<Mark>,
    /// The file and bytes of each sentence that a model was unsure of.
    pub unsure: Vec<(String, Range<usize>)>,
}

impl Part {
    pub fn size(&self) -> String {
        self.words.map_or(if self.is_note { "note" } else { "not checked" }.into(), |words| counted(words, self.unit))
    }
}

impl Spot {
    pub fn follow(&mut self, file: &str, edit: &Edit) {
        if self.file == file {
            self.byte = edit.follow(self.byte);
        }
    }

    pub fn of(book: &Manuscript, passage: Passage) -> Spot {
        let (file, bytes) = book.bytes(passage.focus);
        Spot { file: book.files[file].name.clone(), byte: bytes.start }
    }
}

impl Mark {
    pub fn touches(&self, bytes: &Option<Range<usize>>) -> bool {
        bytes.as_ref().is_some_and(|bytes| self.bytes.start < bytes.end && bytes.start < self.bytes.end)
    }

    pub fn spot(&self) -> Spot {
        Spot { file: self.file.clone(), byte: self.bytes.start }
    }
}

impl Outline {
    pub fn of_book(book: &Manuscript) -> Outline {
        let unit = book.unit();
        let part = |section: &crate::manuscript::Section| {
            let chapter = section.chapter.map(|at| &book.chapters[at]);
            let paragraphs = section.paragraphs.start as usize..section.paragraphs.end as usize;
            let scenes = book.paragraphs[paragraphs].chunk_by(|a, b| a.scene == b.scene);
            let scenes: Vec<usize> = scenes.map(|scene| scene[0].bytes.start).collect();
            let first = scenes.first().copied();
            // The very end of a section is the start of the next, unless the file ends there.
            let below_heading = |chapter: &crate::manuscript::Chapter| {
                let text = &book.files[section.file].text;
                let last = if section.bytes.end < text.len() { section.bytes.end - 1 } else { text.len() };
                let body = if chapter.file == section.file { chapter.body } else { last };
                text.floor_char_boundary((body + 2 * line_ending(text).len()).min(last))
            };
            Part {
                file: book.files[section.file].name.clone(),
                bytes: section.bytes.clone(),
                opening: first.or(chapter.map(below_heading)).unwrap_or(section.bytes.start),
                layout: book.layouts[section.file],
                name: section.name.clone(),
                words: chapter.map(|_| section.words),
                unit,
                is_note: false,
                chapter: section.chapter,
                title: chapter.map_or(String::new(), |it| it.title.clone()),
                scenes,
            }
        };
        Outline { parts: book.sections.iter().map(part).collect(), ..Outline::default() }
    }

    /// For a played story in which only the last chapter has changed, as it does at every move: only that is divided again.
    pub fn grown(&self, old: &Contents, new: &Contents) -> Option<Outline> {
        let (last, earlier) = self.parts.split_last().filter(|(last, _)| last.chapter.is_some())?;
        let is_kept = |(name, text): (&String, &Text)| *name == last.file || old.texts.get(name) == Some(text);
        if old.texts.len() != new.texts.len() || !new.texts.iter().all(is_kept) {
            return None;
        }
        let file = SourceFile::new(&last.file, new.texts.get(&last.file)?.text.clone(), Listing::Played);
        let part = Part {
            name: last.name.clone(),
            chapter: last.chapter,
            ..Outline::of_book(&Manuscript::new(vec![file])).parts.pop()?
        };
        Some(Outline { parts: [earlier, &[part]].concat(), ..Outline::default() })
    }

    /// Adds the loop's own files and then the notes after the book, so that they are edited as it is.
    pub fn with_sides(mut self, contents: &Contents, draft_status: &DraftStatus, work: &Work) -> Outline {
        let sides = draft_status.sides.iter().map(|(file, name)| (file, name.clone(), false));
        let notes = work.notes.iter().map(|(file, _)| (file, format!("Note: {}", stem(file)), true));
        self.parts.extend(sides.chain(notes).map(|(file, name, is_note)| Part {
            file: file.clone(),
            bytes: 0..contents.text(file).len(),
            opening: 0,
            layout: Layout::OnePerLine,
            name,
            unit: "word",
            is_note,
            words: None,
            chapter: None,
            title: String::new(),
            scenes: Vec::new(),
        }));
        self
    }

    pub fn of(analysis: &Analysis) -> Outline {
        let book = &analysis.book;
        let mut outline = Outline::of_book(book);
        outline.unsure = analysis
            .unsure
            .iter()
            .map(|&it| book.bytes(it))
            .map(|(file, bytes)| (book.files[file].name.clone(), bytes))
            .collect();
        for (index, finding) in analysis.findings.iter().enumerate() {
            let groups = [
                (MarkRole::Passage, std::slice::from_ref(&finding.passage)),
                (MarkRole::Evidence, &finding.evidence),
                (MarkRole::Further, &finding.further),
            ];
            for (role, passage) in
                groups.into_iter().flat_map(|(role, passages)| passages.iter().map(move |it| (role, it)))
            {
                let ((file, bytes), (_, sentence)) = (book.bytes(passage.focus), book.bytes(passage.quote));
                outline.marks.push(Mark {
                    file: book.files[file].name.clone(),
                    bytes,
                    sentence,
                    finding: index,
                    severity: finding.severity,
                    role,
                });
            }
        }
        outline
    }

    /// The part that holds a spot, or the first chapter if its file has gone.
    pub fn part_at(&self, spot: &Spot) -> usize {
        let holding = self.parts.iter().rposition(|part| part.file == spot.file && part.bytes.start <= spot.byte);
        holding.or_else(|| self.parts.iter().position(|part| part.words.is_some())).unwrap_or(0)
    }

    pub fn files(&self) -> impl Iterator<Item = &String> {
        self.parts.chunk_by(|a, b| a.file == b.file).map(|parts| &parts[0].file)
    }

    /// Of the first part that is wanted.
    pub fn opening_where(&self, is_it: impl Fn(&Part) -> bool) -> Option<Spot> {
        self.opening(self.parts.iter().position(is_it)?)
    }

    pub fn words(&self) -> usize {
        self.parts.iter().filter_map(|part| part.words).sum()
    }

    pub fn chapters(&self) -> usize {
        self.parts.iter().filter_map(|part| part.chapter).max().map_or(0, |last| last + 1)
    }

    pub fn opening(&self, part: usize) -> Option<Spot> {
        self.parts.get(part).map(|part| Spot { file: part.file.clone(), byte: part.opening })
    }

    /// `edited` is the part that the edit was made in, which takes any text added at its edges.
    pub fn follow(&mut self, edited: usize, edit: &Edit) {
        let Some(file) = self.parts.get(edited).map(|part| part.file.clone()) else { return };
        let shift = |at: usize| at - edit.bytes.end + edit.end();
        for (index, part) in self.parts.iter_mut().enumerate().skip(edited).filter(|(_, part)| part.file == file) {
            part.bytes =
                if index == edited { part.bytes.start } else { shift(part.bytes.start) }..shift(part.bytes.end);
            part.opening = edit.follow(part.opening).max(part.bytes.start);
            for start in &mut part.scenes {
                *start = edit.follow(*start);
            }
        }
        self.follow_marks(&file, edit);
    }

    pub fn follow_marks(&mut self, file: &str, edit: &Edit) {
        for (_, bytes) in self.unsure.iter_mut().filter(|it| it.0 == file) {
            *bytes = edit.follow_range(bytes);
        }
        for mark in self.marks.iter_mut().filter(|mark| mark.file == file) {
            (mark.bytes, mark.sentence) = (edit.follow_range(&mark.bytes), edit.follow_range(&mark.sentence));
        }
    }
}
