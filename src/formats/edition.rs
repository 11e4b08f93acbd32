//! The book as it goes out: its title, then each heading, paragraph and scene break in order.

use std::ops::Range;

use crate::manuscript::{
    Form, HeadingKind, Manuscript, SCENE_BREAK, STORY_ENDS, STORY_STARTS, Section, Span, asides, emphases,
    ends_sentence, heading_kind, is_scene_break, names_scene, one_line,
};

/// Stands in a piece's text wherever it calls a footnote.
pub const FOOTNOTE_MARK: char = '\u{FFFC}';
/// In bytes. Lines that are stacked with no gap are verse or a stat block if none is longer, and else paragraphs.
const LONGEST_LINE: usize = 100;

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
    /// Prose with its marks of emphasis, wrapped as it is in its file. A heading is without its `#`.
    pub text: String,
    pub is_quoted: bool,
    /// It is a line of verse, a stat block or the like.
    pub is_line: bool,
    /// No gap parts it from the piece before.
    pub is_stacked: bool,
    /// It starts a file of front or back matter.
    pub starts_page: bool,
    /// Its number in the book, if it is a paragraph that a finding can quote.
    pub paragraph: Option<u32>,
    /// In its file's prose.
    pub prose: Range<usize>,
    /// The footnote of each of its marks, as a place in the edition's.
    pub footnotes: Vec<usize>,
}

impl Piece {
    fn new(kind: Kind, zone: Zone, text: String) -> Piece {
        let (is_quoted, is_line, is_stacked, starts_page) = Default::default();
        let (paragraph, prose, footnotes) = Default::default();
        Piece { kind, zone, text, is_quoted, is_line, is_stacked, starts_page, paragraph, prose, footnotes }
    }

    /// Its text with each footnote's mark written from the footnote's number.
    pub fn with_marks(&self, text: &str, mark: impl Fn(usize) -> String) -> String {
        let mut marks = self.footnotes.iter().map(|at| mark(at + 1));
        let mut parts = text.split(FOOTNOTE_MARK);
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |whole, part| whole + &marks.next().unwrap_or_default() + part)
    }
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
    pub footnotes: Vec<String>,
    pub words: usize,
    /// What those are counted in.
    pub unit: &'static str,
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
        text += if text.is_empty() {
            ""
        } else if ends_sentence(&text) || text.contains([':', '—']) || text.contains(". ") {
            " "
        } else {
            ": "
        };
        text += is_wrapped.filter(|inner| !inner.contains(['*', '_'])).unwrap_or(line);
    }
    one_line(&text)
}

/// A chapter's heading as one line, and where it is in its file's prose. One that has none goes by its name.
pub fn heading_of(book: &Manuscript, chapter: usize) -> (String, Range<usize>) {
    let (own, body) = (&book.chapters[chapter], book.sections_of(chapter)[0].body);
    let bytes = own.heading.map_or(body, |at| book.paragraphs[at as usize].prose.start)..body;
    let written = bare_heading(&book.prose[own.file].text[bytes.clone()]);
    // A part's name is only in a label to tell it from another.
    let name = own.name();
    let name = name.split_once(", chapter ").map_or(name.clone(), |(_, rest)| format!("Chapter {rest}"));
    (if written.is_empty() { one_line(&name) } else { written }, bytes)
}

/// Whether the last chapter is only a number, waiting for its prose.
pub fn ends_unwritten(book: &Manuscript) -> bool {
    book.chapters.last().is_some_and(|it| it.paragraphs.is_empty() && it.title.is_empty())
}

/// What a block of a file's prose is, if it goes out at all.
fn piece_of(book: &Manuscript, file: usize, bytes: Range<usize>, zone: Zone) -> Option<Piece> {
    let (raw, form) = (&book.prose[file].text[bytes.clone()], book.prose[file].form_at(bytes.start));
    let title = raw.trim_start_matches('#');
    let is_heading = title.len() < raw.len() && title.starts_with(' ') && title.contains(char::is_alphanumeric);
    let (kind, mut text) = if [STORY_STARTS, STORY_ENDS].contains(&raw) {
        return None;
    } else if form == Form::Fence {
        (Kind::Prose, raw.replace('*', "\\*").replace('_', "\\_"))
    } else if is_heading && form != Form::Running {
        (Kind::Prose, bare_heading(title))
    } else if is_heading && !names_scene(title) {
        (Kind::Section, bare_heading(title))
    } else if is_heading || is_scene_break(raw) && !raw.contains(char::is_alphanumeric) {
        (Kind::Break, SCENE_BREAK.into())
    } else {
        (Kind::Prose, raw.replace(FOOTNOTE_MARK, " "))
    };
    let mut is_quoted = form == Form::Quotation;
    if book.options().has_moves && kind == Kind::Prose {
        for aside in asides(raw).into_iter().rev().filter(|_| raw == text.as_str()).collect::<Vec<_>>() {
            text.replace_range(aside, "");
        }
        is_quoted = text.starts_with("> ");
        text = Some(text.trim_start_matches("> ").to_owned()).filter(|it| it.contains(char::is_alphanumeric))?;
    }
    let next = book.paragraphs.partition_point(|it| (it.file, it.prose.start) < (file, bytes.start));
    let is_it = book.paragraphs.get(next).is_some_and(|it| it.file == file && it.prose == bytes);
    Some(Piece {
        is_quoted,
        is_line: matches!(form, Form::Fence | Form::Table),
        paragraph: is_it.then_some(next as u32),
        prose: bytes,
        ..Piece::new(kind, zone, text)
    })
}

/// Emphasis that runs over several pieces is closed and opened again in each.
fn part_emphasis(text: &str, pieces: &mut [Piece]) {
    let start = pieces[0].prose.start;
    for found in emphases(&text[start..pieces[pieces.len() - 1].prose.end]) {
        let bytes = start + found.bytes.start..start + found.bytes.end;
        let marks = &text[bytes.start..bytes.start + found.marks];
        for piece in pieces.iter_mut().filter(|it| it.prose.start < bytes.end && bytes.start < it.prose.end) {
            if piece.prose.start > bytes.start {
                piece.text.insert_str(0, marks);
            }
            if piece.prose.end < bytes.end {
                piece.text += marks;
            }
        }
    }
}

/// Finds the lines that are to stay lines.
fn find_lines(text: &str, pieces: &mut [Piece]) {
    for at in 1..pieces.len() {
        let gap = &text[pieces[at - 1].prose.end..pieces[at].prose.start];
        let are_prose = pieces[at - 1].kind == Kind::Prose && pieces[at].kind == Kind::Prose;
        pieces[at].is_stacked = are_prose && gap.replace("\r\n", "\n").matches(['\n', '\r']).count() < 2;
    }
    let stacks_paragraphs =
        pieces.iter().filter(|it| it.is_stacked && it.text.len() > LONGEST_LINE).count() * 10 > pieces.len();
    let is_alike = |a: &Piece, b: &Piece| (a.is_line, a.is_quoted) == (b.is_line, b.is_quoted);
    for stack in pieces.chunk_by_mut(|a, b| b.is_stacked && is_alike(a, b)) {
        stack[0].is_stacked = false;
        let is_speech = |it: &Piece| it.text.starts_with(['"', '“', '‘', '«', '—']);
        let is_verse = stack.iter().all(|it| it.text.len() <= LONGEST_LINE)
            && stack.iter().filter(|it| is_speech(it)).count() * 2 <= stack.len()
            && (!stacks_paragraphs || text[stack[0].prose.end..].starts_with("  "))
            && (text[stack[0].prose.end..].starts_with("  ")
                || stack.iter().any(|it| !ends_sentence(&it.text) || it.text.contains(':')));
        if stack.len() > 1 && is_verse && !stack[0].is_line {
            part_emphasis(text, stack);
            for piece in stack {
                piece.is_line = true;
            }
        }
    }
}

/// The footnote that a label calls for: in the same file or, failing that, in the nearest.
fn footnote_for(book: &Manuscript, file: usize, label: &str) -> Option<String> {
    book.prose[file..].iter().chain(book.prose[..file].iter().rev()).find_map(|prose| {
        let footnote = prose.footnotes.iter().find(|footnote| footnote.label == label)?;
        Some(one_line(&prose.text[footnote.bytes.clone()]))
    })
}

/// The pieces in some of a file's prose. Its footnotes are not among them.
pub fn pieces_in(book: &Manuscript, file: usize, bytes: Range<usize>, zone: Zone) -> Vec<Piece> {
    let prose = &book.prose[file];
    let mut blocks = book.layouts[file].blocks(prose, bytes);
    blocks.retain(|block| !prose.footnotes.iter().any(|it| it.bytes.contains(&block.start)));
    let mut pieces: Vec<Piece> = blocks.into_iter().filter_map(|block| piece_of(book, file, block, zone)).collect();
    if !book.options().has_moves {
        find_lines(&prose.text, &mut pieces);
    }
    pieces
}

/// The pieces of one of a chapter's sections, below any heading of the chapter's and without breaks at its ends.
pub fn scene_pieces(book: &Manuscript, section: &Section) -> Vec<Piece> {
    let mut pieces = pieces_in(book, section.file, section.body..section.prose.end, Zone::Story);
    let is_one_of_several = section.chapter.is_some_and(|chapter| book.chapters[chapter].sections.len() > 1);
    let repeats_heading = |it: &Piece| {
        is_one_of_several
            && it.kind == Kind::Section
            && it.text.to_lowercase().starts_with("chapter")
            && heading_kind(&it.text) != HeadingKind::Title
    };
    pieces.drain(..pieces.iter().take_while(|it| it.kind == Kind::Break || repeats_heading(it)).count());
    while pieces.pop_if(|last| last.kind == Kind::Break).is_some() {}
    pieces
}

impl Edition {
    pub fn of(book: &Manuscript, imprint: Imprint) -> Edition {
        let mut edition =
            Edition { imprint, pieces: Vec::new(), footnotes: Vec::new(), words: book.words(), unit: book.unit() };
        let last = book.sections.iter().rposition(|it| it.chapter.is_some());
        for (at, section) in book.sections.iter().enumerate() {
            let pieces = match section.chapter {
                Some(chapter) if book.chapters[chapter].sections.start < at => edition.later_scene(book, section),
                Some(chapter) => chapter_opening(book, chapter, Some(at) == last && ends_unwritten(book)),
                None => edition.matter(book, section, Some(at) > last),
            };
            for piece in pieces {
                edition.add(book, section.file, piece);
            }
        }
        edition
    }

    fn later_scene(&self, book: &Manuscript, section: &Section) -> Vec<Piece> {
        let mut pieces = scene_pieces(book, section);
        let follows_prose = self.pieces.last().is_some_and(|last| last.kind == Kind::Prose);
        if follows_prose && pieces.first().is_some_and(|first| first.kind == Kind::Prose) {
            pieces.insert(0, Piece::new(Kind::Break, Zone::Story, SCENE_BREAK.into()));
        }
        pieces
    }

    fn matter(&self, book: &Manuscript, section: &Section, is_after_the_story: bool) -> Vec<Piece> {
        let part = book.files[section.file].naming.part.as_ref().filter(|_| section.bytes.start == 0);
        let zone = if is_after_the_story {
            Zone::Back
        } else if part.is_none() && self.pieces.last().is_none_or(|last| last.zone == Zone::Front) {
            Zone::Front
        } else {
            Zone::Story
        };
        let mut pieces = pieces_in(book, section.file, section.prose.clone(), zone);
        let is_title =
            |it: &Piece| zone == Zone::Front && bare_heading(&it.text).eq_ignore_ascii_case(&self.imprint.title);
        pieces.drain(..pieces.iter().take_while(|it| it.kind == Kind::Break || is_title(it)).count());
        while pieces.pop_if(|last| last.kind == Kind::Break).is_some() {}
        if let Some(part) = part
            && zone == Zone::Story
        {
            let own = pieces.iter().take(1).filter(|it| it.kind == Kind::Section).count();
            pieces.splice(..own, [Piece::new(Kind::Part, zone, bare_heading(part))]);
        } else if let Some(first) = pieces.first_mut() {
            first.starts_page = true;
        }
        pieces
    }

    fn add(&mut self, book: &Manuscript, file: usize, mut piece: Piece) {
        if piece.kind == Kind::Break && self.pieces.last().is_some_and(|last| last.kind == Kind::Break) {
            return;
        }
        let (within, mut added) = (piece.prose.start + 1..=piece.prose.end, 0);
        for mark in book.prose[file].footnote_marks.iter().filter(|mark| within.contains(&mark.bytes.start)) {
            let Some(text) = footnote_for(book, file, &mark.label) else { continue };
            let at =
                if piece.kind == Kind::Prose { mark.bytes.start - piece.prose.start + added } else { piece.text.len() };
            piece.text.insert(piece.text.floor_char_boundary(at), FOOTNOTE_MARK);
            added += FOOTNOTE_MARK.len_utf8();
            piece.footnotes.push(self.footnotes.len());
            self.footnotes.push(text);
        }
        self.pieces.push(piece);
    }

    /// A story of one chapter starts on its first page, and has no title page.
    pub fn is_novel(&self) -> bool {
        self.pieces.iter().filter(|it| it.kind == Kind::Chapter).count() > 1
    }

    pub fn has_parts(&self) -> bool {
        self.pieces.iter().any(|it| it.kind == Kind::Part)
    }
}

/// A chapter's first section, under the heading of any part that starts with it.
fn chapter_opening(book: &Manuscript, chapter: usize, is_unwritten: bool) -> Vec<Piece> {
    let (own, section) = (&book.chapters[chapter], &book.sections_of(chapter)[0]);
    let (text, prose) = heading_of(book, chapter);
    let mut pieces = pieces_in(book, own.file, section.prose.start..prose.start, Zone::Story);
    pieces.retain(|piece| piece.kind != Kind::Break);
    let named_part = book.files[own.file].naming.part.as_ref().filter(|_| section.bytes.start == 0);
    match (pieces.first_mut(), named_part) {
        (Some(first), _)
            if own.starts_part
                && (named_part.is_none() || heading_kind(&bare_heading(&first.text)) == HeadingKind::Part) =>
        {
            (first.kind, first.text) = (Kind::Part, bare_heading(&first.text))
        }
        (_, Some(part)) => pieces.insert(0, Piece::new(Kind::Part, Zone::Story, bare_heading(part))),
        _ => {}
    }
    if !is_unwritten {
        pieces.push(Piece { paragraph: own.heading, prose, ..Piece::new(Kind::Chapter, Zone::Story, text) });
    }
    pieces.extend(scene_pieces(book, section));
    pieces
}
