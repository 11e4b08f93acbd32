//! The editor: a cursor and a selection in one section of a file. Edits come out as values.

mod motion;
mod rows;
pub mod vi;

use std::ops::Range;

pub use motion::{Motion, is_finished};
pub use rows::Rows;

use crate::manuscript::{Edit, Layout, Prose, ends_sentence, line_ending, paragraph_gap};

/// In bytes. Of a longer section, the markup is read this far on each side of the view.
const MARKUP_REACH: usize = 96 << 10;

#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub file: String,
    /// The bytes of the file that are shown and can be changed.
    pub bounds: Range<usize>,
    pub layout: Layout,
    pub is_chapter: bool,
    pub cursor: usize,
    /// The selection's other end.
    pub anchor: Option<usize>,
    /// Every movement selects, with no need of Shift.
    pub is_marking: bool,
    /// The column to return to after passing a short row.
    column: Option<usize>,
    /// A position on the first row shown.
    pub top: usize,
    /// Blank rows above it, which keep the cursor in the middle near the start of a chapter.
    pub margin: usize,
    /// The mouse has the view, which does not follow the cursor again until the next key.
    pub is_adrift: bool,
    pub width: usize,
    pub height: usize,
    /// The bytes whose markup is known, those of them that are not prose, and those in which every line stands alone.
    known: Range<usize>,
    hidden: Vec<Range<usize>>,
    unwrapped: std::sync::Arc<[Range<usize>]>,
}

impl Draft {
    pub fn rows<'a>(&self, text: &'a str) -> Rows<'a> {
        Rows {
            text,
            bounds: self.bounds.clone(),
            layout: self.layout,
            unwrapped: self.unwrapped.clone(),
            width: self.width.max(2),
        }
    }

    /// Shows a section. The line ends before the next heading stay out of reach, so that typing cannot run into it.
    pub fn show(&mut self, text: &str, section: Range<usize>, layout: Layout) {
        let ending = line_ending(text);
        let body = &text[section.clone()];
        let guard =
            [ending.repeat(2), ending.to_owned()].into_iter().find(|it| section.end < text.len() && body.ends_with(it));
        self.bounds = section.start..section.end - guard.map_or(0, |it| it.len());
        self.layout = layout;
        let inside = |at: usize| {
            let at = text.floor_char_boundary(at.clamp(self.bounds.start, self.bounds.end));
            at - usize::from(at > self.bounds.start && text[..at].ends_with('\r') && text[at..].starts_with('\n'))
        };
        (self.cursor, self.top, self.anchor) = (inside(self.cursor), inside(self.top), self.anchor.map(inside));
        self.read_markup(text, self.cursor);
    }

    /// Finds the comments and the like in the section or, in a very long one, around a position.
    pub fn read_markup(&mut self, text: &str, around: usize) {
        let is_long = self.bounds.len() > 2 * MARKUP_REACH;
        let edge = |at: usize| text.floor_char_boundary(at.clamp(self.bounds.start, self.bounds.end));
        self.known = if is_long {
            edge(around.saturating_sub(MARKUP_REACH))..edge(around + MARKUP_REACH)
        } else {
            self.bounds.clone()
        };
        let (source, start) = (text[self.known.clone()].to_owned().into(), self.known.start);
        let prose = if self.is_chapter { Prose::of_chapter(&source) } else { Prose::of(&source) };
        let in_file = |bytes: Range<usize>| start + bytes.start..start + bytes.end;
        self.hidden = prose.hidden().map(in_file).collect();
        self.unwrapped = prose.unwrapped().into_iter().map(in_file).collect();
    }

    /// The same, if the view has scrolled away from what is known.
    pub fn keep_markup_in_view(&mut self, text: &str) {
        let end = (self.top + self.height * self.width * 4).min(self.bounds.end);
        if self.top < self.known.start || end > self.known.end {
            self.read_markup(text, self.top);
        }
    }

    /// Whether a byte is one that no reader will see.
    pub fn is_hidden(&self, at: usize) -> bool {
        self.hidden.get(self.hidden.partition_point(|bytes| bytes.end <= at)).is_some_and(|bytes| bytes.start <= at)
    }

    pub fn place(&mut self, cursor: usize) {
        (self.cursor, self.anchor, self.column, self.is_marking) = (cursor, None, None, false);
    }

    pub fn selection(&self) -> Range<usize> {
        let anchor = self.anchor.unwrap_or(self.cursor);
        anchor.min(self.cursor)..anchor.max(self.cursor)
    }

    pub fn select(&mut self, bytes: Range<usize>) {
        self.place(bytes.end.clamp(self.bounds.start, self.bounds.end));
        self.anchor = Some(bytes.start.clamp(self.bounds.start, self.bounds.end));
    }

    /// Text in place of the selection, with the file's own line ends and nothing that a terminal would obey.
    pub fn insert(&self, text: &str, typed: &str) -> Edit {
        let plain: String = typed
            .replace("\r\n", "\n")
            .replace('\r', "\n")
            .chars()
            .filter(|c| !c.is_control() || matches!(c, '\n' | '\t'))
            .collect();
        Edit { bytes: self.selection(), insert: plain.replace('\n', line_ending(text)) }
    }

    pub fn follow(&mut self, edit: &Edit) {
        self.bounds.end = self.bounds.end - edit.bytes.end + edit.end();
        self.top = edit.follow(self.top);
        self.place(edit.end());
    }

    pub fn make(&mut self, text: &str, motion: Motion, selecting: bool) {
        let (rows, page) = (self.rows(text), self.height.saturating_sub(2).max(1) as isize);
        let collapses = !selecting && !self.is_marking && !self.selection().is_empty();
        match motion {
            Motion::Up => self.climb(&rows, -1, selecting),
            Motion::Down => self.climb(&rows, 1, selecting),
            Motion::PageUp => self.climb(&rows, -page, selecting),
            Motion::PageDown => self.climb(&rows, page, selecting),
            Motion::Left if collapses => self.place(self.selection().start),
            Motion::Right if collapses => self.place(self.selection().end),
            _ => self.go(rows.target(self.cursor, motion), selecting),
        }
    }

    /// Deletes the selection or, with none, as far as a movement leads.
    pub fn deletion(&self, text: &str, motion: Motion) -> Edit {
        let reach = self.rows(text).target(self.cursor, motion);
        let bytes = Some(self.selection()).filter(|it| !it.is_empty());
        Edit { bytes: bytes.unwrap_or(reach.min(self.cursor)..reach.max(self.cursor)), insert: String::new() }
    }

    pub fn go(&mut self, target: usize, selecting: bool) {
        let anchor = (selecting || self.is_marking).then(|| self.anchor.unwrap_or(self.cursor));
        (self.cursor, self.anchor, self.column) = (target, anchor, None);
    }

    fn climb(&mut self, rows: &Rows, by: isize, selecting: bool) {
        let column = self.column.unwrap_or_else(|| rows.column(&rows.at(self.cursor), self.cursor));
        if by.abs() > 1 {
            self.top = rows.offset(self.top, by).start;
        }
        self.go(rows.position(&rows.offset(self.cursor, by), column), selecting);
        self.column = Some(column);
    }

    /// A paragraph's end as the file has the others, with or without a blank line and an indent. In verse, a list, a
    /// fence or front matter it is one line end.
    pub fn new_paragraph(&self, text: &str) -> Edit {
        let rows = self.rows(text);
        let paragraph = rows.paragraph(self.cursor);
        let (before, after) = (&text[paragraph.start..self.cursor], &text[self.cursor..paragraph.end]);
        let is_unwrapped =
            self.unwrapped.iter().any(|bytes| bytes.start < self.cursor && self.cursor < bytes.end.saturating_sub(1));
        let is_item = ["- ", "* ", "|"].iter().any(|mark| before.trim_start().starts_with(mark))
            && before.contains(char::is_alphanumeric)
            && !ends_sentence(before);
        let gap = paragraph_gap(text, self.layout);
        // Below the last line of a file, the first line end of a new paragraph is there already.
        let is_below_the_end = self.cursor == text.len()
            && text.lines().next_back().is_some_and(|line| !line.trim().is_empty())
            && text.ends_with('\n');
        if let Some((_, rest)) = gap.split_once('\n').filter(|(_, rest)| is_below_the_end && !rest.is_empty()) {
            return self.insert(text, rest);
        }
        if text[paragraph].trim().is_empty()
            || is_unwrapped
            || is_item
            || before.ends_with("  ") && !ends_sentence(before)
            || before.ends_with('\\')
        {
            return self.insert(text, "\n");
        }
        let has_indent = before.is_empty() && after.starts_with([' ', '\t']);
        self.insert(text, if has_indent { gap.trim_end_matches([' ', '\t']) } else { &gap })
    }

    /// The position shown at a column and row of the pane, or the nearest to it.
    pub fn position_at(&self, text: &str, column: usize, row: isize) -> usize {
        let rows = self.rows(text);
        rows.position(&rows.offset(self.top, row - self.margin as isize), column)
    }

    pub fn scroll(&mut self, text: &str, by: isize) {
        (self.top, self.margin, self.is_adrift) = (self.rows(text).offset(self.top, by).start, 0, true);
    }

    /// Keeps the cursor's row in the middle of the pane.
    pub fn centre(&mut self, text: &str) {
        let middle = self.height.saturating_sub(1) / 2;
        if let Some((above, row)) = self.rows(text).back_from(self.cursor).take(middle + 1).enumerate().last() {
            (self.top, self.margin) = (row.start, middle - above);
        }
    }

    /// Scrolls the cursor into view, by several rows at once since a scroll of any size repaints the pane.
    pub fn reveal(&mut self, text: &str) {
        let rows = self.rows(text);
        self.margin = 0;
        let (own, top) = (rows.at(self.cursor).start, rows.at(self.top).start);
        let distance = rows.from(top).take(self.height + 1).position(|row| row.start == own);
        let above = match distance {
            Some(distance) if distance < self.height => return,
            Some(_) => self.height * 2 / 3,
            None => self.height / 3,
        };
        self.top = rows.offset(own, -(above as isize)).start;
    }
}
