//! A manuscript from any outside format, on its way to Markdown.

use std::collections::BTreeMap;

use super::inline::{self, Run};
use crate::ledger::Note;
use crate::manuscript::{
    HeadingKind, SCENE_BREAK, STORY_ENDS, STORY_STARTS, as_markdown, count_words, counted, ends_sentence, heading_kind,
    is_scene_break, one_line, part_title,
};

/// The levels of heading, for a source that tells a part from a chapter.
pub const PART: usize = 1;
pub const CHAPTER: usize = 2;
pub const SECTION: usize = 3;
/// In bytes.
const LONGEST_HEADING: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    Heading(usize, String),
    /// In Markdown.
    Prose(String),
    /// With the title of the scene that follows, if the source has one.
    Break(String),
    /// A synopsis or the like, for the author alone.
    Comment(String),
    /// All before it is front matter, and all after `StoryEnds` is back matter.
    StoryStarts,
    StoryEnds,
}

#[derive(Debug, Default)]
pub struct Document {
    pub title: Option<String>,
    pub author: Option<String>,
    pub blocks: Vec<Block>,
    pub asides: Asides,
    /// For the journal.
    pub notes: Vec<Note>,
    pub sheets: Vec<Sheet>,
    pub left: Left,
    /// The id of the export of ours that it began as.
    pub origin: Option<String>,
}

/// A document of the source that is not part of the book, and becomes one of the author's notes.
#[derive(Clone, Debug)]
pub struct Sheet {
    pub folder: String,
    pub title: String,
    /// In Markdown.
    pub text: String,
}

impl Sheet {
    pub fn new(folder: &str, title: &str, blocks: Vec<Block>, asides: &Asides) -> Sheet {
        let blocks = [vec![Block::Heading(1, one_line(title))], blocks].concat();
        Sheet { folder: folder.into(), title: title.into(), text: markdown_of(&blocks, asides) }
    }
}

#[derive(Clone, Debug)]
pub enum Aside {
    /// In Markdown.
    Footnote(String),
    Comment(String),
}

/// What hangs from a place in the text. There, a character of Unicode's private planes stands for each.
#[derive(Clone, Debug, Default)]
pub struct Asides(Vec<Aside>);

impl Asides {
    const FIRST_MARK: u32 = 0xF0000;

    /// Gives the mark to put in the text.
    pub fn add(&mut self, aside: Aside) -> String {
        self.0.push(aside);
        char::from_u32(Asides::FIRST_MARK + self.0.len() as u32 - 1).map(String::from).unwrap_or_default()
    }

    fn of_mark(&self, mark: char) -> Option<&Aside> {
        self.0.get(u32::from(mark).checked_sub(Asides::FIRST_MARK)? as usize)
    }

    /// Takes another document's, and gives its text marks that stand for them here.
    fn adopt(&mut self, other: &Asides, text: &str) -> String {
        text.chars().map(|c| other.of_mark(c).map_or(c.into(), |aside| self.add(aside.clone()))).collect()
    }
}

/// How many of each kind of thing were not carried over, and the names of any that have one.
#[derive(Clone, Debug, Default)]
pub struct Left(BTreeMap<&'static str, (usize, Vec<String>)>);

impl Left {
    const MOST_NAMED: usize = 8;

    pub fn add(&mut self, noun: &'static str, count: usize) {
        self.0.entry(noun).or_default().0 += count;
    }

    pub fn name(&mut self, noun: &'static str, name: &str) {
        let (count, names) = self.0.entry(noun).or_default();
        *count += 1;
        if names.len() < Left::MOST_NAMED {
            names.push(one_line(name));
        }
    }

    pub fn list(&self) -> Vec<String> {
        let phrase = |(noun, (count, names)): (&&str, &(usize, Vec<String>))| {
            let more = if names.len() < *count { ", …" } else { "" };
            counted(*count, noun)
                + &if names.is_empty() { String::new() } else { format!(" ({}{more})", names.join(", ")) }
        };
        self.0.iter().filter(|(_, (count, _))| *count > 0).map(phrase).collect()
    }
}

/// A word processor's paragraph. A line break in it is `\n`.
#[derive(Clone, Debug, Default)]
pub struct Paragraph {
    pub runs: Vec<Run>,
    /// Of a heading, from 1.
    pub level: Option<usize>,
    pub starts_page: bool,
    pub is_quoted: bool,
    /// It is a line of verse that carries on from the paragraph before.
    pub is_stacked: bool,
}

/// A heading that was set on several lines: "Chapter 1: The Ford".
pub fn joined_heading(lines: &str) -> String {
    let mut lines = lines.lines().map(one_line).filter(|line| !line.is_empty());
    let (first, rest) = (lines.next().unwrap_or_default(), lines.collect::<Vec<_>>().join(" "));
    let is_label = heading_kind(&first) != HeadingKind::Title && !first.ends_with(['.', ':']);
    if rest.is_empty() { first } else { format!("{first}{} {rest}", if is_label { ":" } else { "" }) }
}

pub fn part_heading(title: &str, number: usize) -> Block {
    Block::Heading(PART, part_title(title, number))
}

impl Paragraph {
    pub fn text(&self) -> String {
        inline::plain(&self.runs)
    }

    pub fn is_blank(&self) -> bool {
        self.runs.iter().all(|run| run.text.trim().is_empty())
    }

    fn is_worded(&self) -> bool {
        self.runs.iter().any(|run| !run.style.struck && run.text.contains(char::is_alphanumeric))
    }

    /// Adds its blocks to those before it.
    pub fn add_to(&self, all: &mut Vec<Block>) {
        for block in self.blocks() {
            match (all.last_mut(), block) {
                (Some(Block::Prose(above)), Block::Prose(line)) if self.is_stacked => above.extend(["  \n", &line]),
                (_, block) => all.push(block),
            }
        }
    }

    /// Each line of it is a block, so that verse keeps its lines.
    pub fn blocks(&self) -> Vec<Block> {
        if let Some(level) = self.level
            && self.is_worded()
        {
            // A whole paragraph in a heading's style is a slip of the mouse.
            if self.text().len() <= 2 * LONGEST_HEADING {
                let (struck, kept): (Vec<Run>, Vec<Run>) = self.runs.iter().cloned().partition(|run| run.style.struck);
                let struck = (!struck.is_empty()).then(|| Block::Comment(inline::plain(&struck)));
                return std::iter::once(Block::Heading(level, joined_heading(&inline::plain(&kept))))
                    .chain(struck)
                    .collect();
            }
        }
        let mut lines = vec![Vec::new()];
        for run in &self.runs {
            for (at, piece) in run.text.split('\n').enumerate() {
                lines.extend((at > 0).then(Vec::new));
                if let Some(line) = lines.last_mut() {
                    inline::push(line, piece, run.style);
                }
            }
        }
        let block = |text: String| {
            if is_scene_break(&text) && !text.contains(char::is_alphanumeric) {
                Block::Break(String::new())
            } else {
                Block::Prose(if self.is_quoted { format!("> {text}") } else { text })
            }
        };
        lines.iter().map(|line| inline::markdown(line)).filter(|text| !text.is_empty()).map(block).collect()
    }
}

/// Where blank lines are rare, one between two paragraphs is a scene break. Where nothing is styled as a heading or
/// worded as one, a short line that is in bold or at the top of a page is one.
pub fn blocks_of(paragraphs: &[Paragraph]) -> Vec<Block> {
    let texts: Vec<String> = paragraphs.iter().map(|it| one_line(&it.text())).collect();
    let gaps = texts.windows(2).filter(|pair| !pair[0].is_empty() && pair[1].is_empty()).count();
    let is_short = |text: &String| (1..LONGEST_HEADING).contains(&text.len());
    let is_headed = paragraphs.iter().zip(&texts).any(|(it, text)| {
        it.level.is_some()
            || is_short(text) && !ends_sentence(text) && matches!(heading_kind(text), HeadingKind::Numbered(_))
    });
    let could_head = |at: usize| {
        let (text, is_struck) = (&texts[at], paragraphs[at].runs.iter().any(|run| run.style.struck));
        is_short(text)
            && !ends_sentence(text)
            && !text.ends_with(',')
            && text.contains(char::is_alphabetic)
            && !is_struck
    };
    let is_bold = |at: usize| paragraphs[at].runs.iter().all(|run| run.style.bold || run.text.trim().is_empty());
    let bold: Vec<usize> = (0..texts.len()).filter(|&at| could_head(at) && is_bold(at)).collect();
    // A few bold lines in a story that has begun without one are a letter's or a sign's.
    let opening: usize = texts[..bold.first().copied().unwrap_or(0)].iter().map(|text| count_words(text)).sum();
    let is_headed_in_bold = bold.len() > 4 || opening < 50;
    let (mut all, mut after_gap, mut starts_page) = (Vec::new(), false, false);
    for (at, (paragraph, text)) in paragraphs.iter().zip(&texts).enumerate() {
        starts_page |= paragraph.starts_page;
        if text.is_empty() {
            after_gap = true;
            continue;
        }
        let follows_prose = matches!(all.last(), Some(Block::Prose(last)) if ends_sentence(last));
        if !is_headed && could_head(at) && (starts_page || is_headed_in_bold && is_bold(at)) {
            all.push(Block::Heading(1, text.clone()));
        } else {
            let is_break = after_gap && gaps * 10 < texts.len() && follows_prose && paragraph.level.is_none();
            if is_break && ends_sentence(text) && text.len() > 30 {
                all.push(Block::Break(String::new()));
            }
            paragraph.add_to(&mut all);
        }
        (after_gap, starts_page) = (false, false);
    }
    name_parts(&mut all);
    all
}

/// Top headings that have nothing of their own but several chapters each are parts, whatever they are called.
fn name_parts(blocks: &mut [Block]) {
    let level = |block: &Block| if let Block::Heading(level, _) = block { Some(*level) } else { None };
    let count = |wanted: Option<usize>| blocks.iter().filter(|it| level(it) == wanted).count();
    let Some(top) = blocks.iter().filter_map(level).min() else { return };
    let is_bare = |pair: &[Block]| match &pair[0] {
        Block::Heading(own, text) if *own == top => {
            level(&pair[1]) == Some(top + 1) && matches!(heading_kind(text), HeadingKind::Title | HeadingKind::Part)
        }
        _ => true,
    };
    if count(Some(top)) > 1 && 2 * count(Some(top + 1)) >= 3 * count(Some(top)) && blocks.windows(2).all(is_bare) {
        for (block, number) in blocks.iter_mut().filter(|it| level(it) == Some(top)).zip(1..) {
            if let Block::Heading(_, text) = block.clone() {
                *block = part_heading(&text, number);
            }
        }
    }
}

fn comment(text: &str) -> String {
    format!("<!-- {} -->", one_line(text).replace("--", "–"))
}

/// Each footnote's words come at the end of its chapter, so that they stay with it when the book is split.
fn markdown_of(blocks: &[Block], asides: &Asides) -> String {
    let level = |block: &Block| if let Block::Heading(level, _) = block { Some(*level) } else { None };
    let top = blocks.iter().filter_map(level).min().unwrap_or(1);
    let (mut lines, mut footnotes, mut count, mut follows_prose) = (Vec::new(), Vec::new(), 0, false);
    for block in blocks {
        if matches!(block, Block::Heading(..) | Block::StoryStarts | Block::StoryEnds) {
            lines.append(&mut footnotes);
        }
        let line = match block {
            Block::Heading(level, text) => format!("{} {}", "#".repeat((level + 1 - top).min(6)), as_markdown(text)),
            Block::Prose(text) => text.clone(),
            Block::Break(title) => {
                if follows_prose {
                    lines.push(SCENE_BREAK.into());
                }
                if title.is_empty() { String::new() } else { comment(title) }
            }
            Block::Comment(text) => comment(text),
            Block::StoryStarts => STORY_STARTS.into(),
            Block::StoryEnds => STORY_ENDS.into(),
        };
        let mut written = String::with_capacity(line.len());
        for c in line.chars() {
            match asides.of_mark(c) {
                None => written.push(c),
                Some(Aside::Comment(text)) => written += &comment(text),
                Some(Aside::Footnote(text)) => {
                    count += 1;
                    written += &format!("[^{count}]");
                    footnotes.push(format!("[^{count}]: {text}"));
                }
            }
        }
        lines.extend(Some(written).filter(|line| !line.is_empty()));
        follows_prose = matches!(block, Block::Prose(_)) || follows_prose && matches!(block, Block::Comment(_));
    }
    lines.append(&mut footnotes);
    lines.join("\n\n") + "\n"
}

/// Some paragraphs as the one line that a footnote is.
pub fn footnote(paragraphs: &[Paragraph]) -> Aside {
    let lines: Vec<String> =
        paragraphs.iter().map(|it| inline::markdown(&it.runs)).filter(|it| !it.is_empty()).collect();
    Aside::Footnote(lines.join(" "))
}

impl Document {
    pub fn markdown(&self) -> String {
        markdown_of(&self.blocks, &self.asides)
    }

    /// Adds another document as a chapter, under this heading unless it opens with its own.
    pub fn add_chapter(&mut self, heading: String, mut other: Document) {
        other.blocks.retain(|block| !matches!(block, Block::StoryStarts | Block::StoryEnds));
        let own = match other.blocks.first() {
            Some(Block::Heading(_, text)) => Some(text.clone()),
            Some(Block::Prose(text)) if text.len() < LONGEST_HEADING => Some(inline::without_marks(text))
                .filter(|it| heading_kind(it) != HeadingKind::Title && !ends_sentence(it)),
            _ => None,
        };
        let rest = other.blocks.drain(usize::from(own.is_some())..);
        self.blocks.push(Block::Heading(CHAPTER, self.asides.adopt(&other.asides, &own.unwrap_or(heading))));
        for block in rest {
            self.blocks.push(match block {
                Block::Heading(_, text) => Block::Heading(SECTION, self.asides.adopt(&other.asides, &text)),
                Block::Prose(text) => Block::Prose(self.asides.adopt(&other.asides, &text)),
                block => block,
            });
        }
        for (noun, (count, _)) in other.left.0 {
            self.left.add(noun, count);
        }
    }
}
