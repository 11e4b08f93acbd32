//! A manuscript from any outside format, on its way to Markdown.

use std::collections::BTreeMap;

use super::inline::{self, Run};
use crate::ledger::Note;
use crate::manuscript::{
    HeadingKind, STORY_ENDS, STORY_STARTS, counted, ends_sentence, heading_kind, is_scene_break, one_line,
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
    /// All before it is front matter, and all after `StoryEnds` is back matter.
    StoryStarts,
    StoryEnds,
}

#[derive(Debug, Default)]
pub struct Document {
    pub title: Option<String>,
    pub author: Option<String>,
    pub blocks: Vec<Block>,
    pub notes: Vec<Note>,
    pub left: Left,
    /// The id of the export of ours that it began as.
    pub origin: Option<String>,
}

/// How many of each kind of thing were not carried over.
#[derive(Clone, Debug, Default)]
pub struct Left(BTreeMap<&'static str, usize>);

impl Left {
    pub fn add(&mut self, noun: &'static str, count: usize) {
        *self.0.entry(noun).or_default() += count;
    }

    pub fn list(&self) -> Vec<String> {
        self.0.iter().filter(|it| *it.1 > 0).map(|(noun, count)| counted(*count, noun)).collect()
    }
}

/// A word processor's paragraph. A line break in it is `\n`.
#[derive(Clone, Debug, Default)]
pub struct Paragraph {
    pub runs: Vec<Run>,
    /// Of a heading, from 1.
    pub level: Option<usize>,
    pub starts_page: bool,
}

/// A heading that was set on several lines: "Chapter 1: The Ford".
pub fn joined_heading(lines: &str) -> String {
    let mut lines = lines.lines().map(one_line).filter(|line| !line.is_empty());
    let (first, rest) = (lines.next().unwrap_or_default(), lines.collect::<Vec<_>>().join(" "));
    let is_label = heading_kind(&first) != HeadingKind::Title && !first.ends_with(['.', ':']);
    if rest.is_empty() { first } else { format!("{first}{} {rest}", if is_label { ":" } else { "" }) }
}

/// A part's heading, which must say that it is one.
pub fn part_heading(title: &str, number: usize) -> Block {
    let is_plain = heading_kind(title) == HeadingKind::Part;
    Block::Heading(PART, if is_plain { title.into() } else { format!("Part {number}: {title}") })
}

impl Paragraph {
    pub fn text(&self) -> String {
        inline::plain(&self.runs)
    }

    pub fn is_blank(&self) -> bool {
        self.runs.iter().all(|run| run.text.trim().is_empty())
    }

    /// Each line of it is a block, so that verse keeps its lines.
    pub fn blocks(&self) -> Vec<Block> {
        if let Some(level) = self.level.filter(|_| self.text().contains(char::is_alphanumeric)) {
            // A whole paragraph in a heading's style is a slip of the mouse.
            if self.text().len() <= 2 * LONGEST_HEADING {
                return vec![Block::Heading(level, joined_heading(&self.text()))];
            }
        }
        let mut lines = vec![Vec::new()];
        for run in &self.runs {
            for (at, piece) in run.text.split('\n').enumerate() {
                lines.extend((at > 0).then(Vec::new));
                lines.last_mut().into_iter().for_each(|line| inline::push(line, piece, run.style));
            }
        }
        let block = |text: String| match is_scene_break(&text) && !text.contains(char::is_alphanumeric) {
            true => Block::Break(String::new()),
            false => Block::Prose(text),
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
    let (mut all, mut after_gap, mut starts_page) = (Vec::new(), false, false);
    for (paragraph, text) in paragraphs.iter().zip(&texts) {
        starts_page |= paragraph.starts_page;
        if text.is_empty() {
            after_gap = true;
            continue;
        }
        let follows_prose = matches!(all.last(), Some(Block::Prose(last)) if ends_sentence(last));
        let is_bold = paragraph.runs.iter().all(|run| run.style.bold || run.text.trim().is_empty());
        if !is_headed
            && (starts_page || is_bold)
            && is_short(text)
            && !ends_sentence(text)
            && text.contains(char::is_alphabetic)
        {
            all.push(Block::Heading(1, text.clone()));
        } else {
            let is_break = after_gap && gaps * 10 < texts.len() && follows_prose && paragraph.level.is_none();
            all.extend((is_break && ends_sentence(text) && text.len() > 30).then(|| Block::Break(String::new())));
            all.extend(paragraph.blocks());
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

impl Document {
    pub fn markdown(&self) -> String {
        let level = |block: &Block| if let Block::Heading(level, _) = block { Some(*level) } else { None };
        let (top, mut lines) = (self.blocks.iter().filter_map(level).min().unwrap_or(1), Vec::new());
        for (at, block) in self.blocks.iter().enumerate() {
            let follows_prose = matches!(self.blocks.get(at.wrapping_sub(1)), Some(Block::Prose(_)));
            match block {
                Block::Heading(level, text) => lines.push(format!("{} {text}", "#".repeat((level + 1 - top).min(6)))),
                Block::Prose(text) => lines.push(text.clone()),
                Block::Break(title) => {
                    lines.extend(follows_prose.then(|| "* * *".into()));
                    lines.extend(
                        (!title.is_empty()).then(|| format!("<!-- {} -->", one_line(title).replace("--", "–"))),
                    );
                }
                Block::StoryStarts => lines.push(STORY_STARTS.into()),
                Block::StoryEnds => lines.push(STORY_ENDS.into()),
            }
        }
        lines.join("\n\n") + "\n"
    }
}
