//! The editor: a cursor and a selection in one section of a file. Keys come in; edits come out as values.

use std::ops::Range;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use unicode_segmentation::UnicodeSegmentation;

use super::rows::Rows;
use crate::manuscript::{Edit, Layout, line_ending};

#[derive(Debug, Default)]
pub struct Draft {
    pub file: String,
    /// The bytes of the file that are shown and can be changed.
    pub bounds: Range<usize>,
    pub layout: Layout,
    pub cursor: usize,
    /// The selection's other end.
    anchor: Option<usize>,
    /// The column to return to after passing a short row.
    column: Option<usize>,
    /// A position on the first row shown.
    pub top: usize,
    pub width: usize,
    pub height: usize,
}

impl Draft {
    pub fn rows<'a>(&self, text: &'a str) -> Rows<'a> {
        Rows { text, bounds: self.bounds.clone(), layout: self.layout, width: self.width.max(2) }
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
    }

    pub fn place(&mut self, cursor: usize) {
        (self.cursor, self.anchor, self.column) = (cursor, None, None);
    }

    pub fn selection(&self) -> Range<usize> {
        let anchor = self.anchor.unwrap_or(self.cursor);
        anchor.min(self.cursor)..anchor.max(self.cursor)
    }

    pub fn select_all(&mut self) {
        (self.anchor, self.cursor) = (Some(self.bounds.start), self.bounds.end);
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

    /// Moves the cursor, or returns the edit that the key makes.
    pub fn key(&mut self, text: &str, key: KeyEvent) -> Option<Edit> {
        let rows = self.rows(text);
        let by_word = key.modifiers.contains(KeyModifiers::CONTROL);
        let back = |by_word| if by_word { self.word_before(text) } else { rows.before(self.cursor) };
        let forward = if by_word { self.word_after(text) } else { rows.after(self.cursor) };
        let delete = |bytes: Range<usize>| {
            let bytes = Some(self.selection()).filter(|it| !it.is_empty()).unwrap_or(bytes);
            Some(Edit { bytes, insert: String::new() }).filter(|edit| !edit.bytes.is_empty())
        };
        let page = self.height.saturating_sub(2).max(1) as isize;
        let selecting = key.modifiers.contains(KeyModifiers::SHIFT);
        let collapses = !selecting && !self.selection().is_empty();
        let target = match key.code {
            // Some terminals send Backspace as Ctrl+H.
            KeyCode::Char('h') if key.modifiers == KeyModifiers::CONTROL => return delete(back(false)..self.cursor),
            KeyCode::Char('w') if key.modifiers == KeyModifiers::CONTROL => return delete(back(true)..self.cursor),
            KeyCode::Char('j') if key.modifiers == KeyModifiers::CONTROL => return Some(self.new_paragraph(text)),
            KeyCode::Char(_) if key.modifiers == KeyModifiers::CONTROL => return None,
            KeyCode::Char(c) => return Some(self.insert(text, c.encode_utf8(&mut [0; 4]))),
            KeyCode::Enter => return Some(self.new_paragraph(text)),
            KeyCode::Backspace => return delete(back(by_word)..self.cursor),
            KeyCode::Delete => return delete(self.cursor..forward),
            KeyCode::Up | KeyCode::Down | KeyCode::PageUp | KeyCode::PageDown if !by_word => {
                let distance = if matches!(key.code, KeyCode::Up | KeyCode::Down) { 1 } else { page };
                self.climb(
                    &rows,
                    if matches!(key.code, KeyCode::Up | KeyCode::PageUp) { -distance } else { distance },
                    selecting,
                );
                return None;
            }
            KeyCode::Left if collapses => self.selection().start,
            KeyCode::Right if collapses => self.selection().end,
            KeyCode::Left => back(by_word),
            KeyCode::Right => forward,
            KeyCode::Up => {
                rows.paragraph(self.bounds.start + text[self.bounds.start..self.cursor].trim_end().len()).start
            }
            KeyCode::Down => {
                self.bounds.end - text[rows.paragraph(self.cursor).end..self.bounds.end].trim_start().len()
            }
            KeyCode::Home if by_word => self.bounds.start,
            KeyCode::End if by_word => self.bounds.end,
            KeyCode::Home => rows.at(self.cursor).start,
            KeyCode::End => rows.position(&rows.at(self.cursor), usize::MAX),
            _ => return None,
        };
        self.go(target, selecting);
        None
    }

    fn go(&mut self, target: usize, selecting: bool) {
        let anchor = selecting.then(|| self.anchor.unwrap_or(self.cursor));
        self.place(target);
        self.anchor = anchor;
    }

    fn climb(&mut self, rows: &Rows, by: isize, selecting: bool) {
        let column = self.column.unwrap_or_else(|| rows.column(&rows.at(self.cursor), self.cursor));
        if by.abs() > 1 {
            self.top = rows.offset(self.top, by).start;
        }
        self.go(rows.position(&rows.offset(self.cursor, by), column), selecting);
        self.column = Some(column);
    }

    /// In a hard-wrapped file one line end is only a wrap, so a new paragraph takes two.
    fn new_paragraph(&self, text: &str) -> Edit {
        let in_prose = !text[self.rows(text).paragraph(self.cursor)].trim().is_empty();
        self.insert(text, if self.layout != Layout::OnePerLine && in_prose { "\n\n" } else { "\n" })
    }

    fn word_before(&self, text: &str) -> usize {
        let mut words = text[self.bounds.start..self.cursor].split_word_bound_indices();
        self.bounds.start + words.rfind(|(_, word)| word.contains(char::is_alphanumeric)).map_or(0, |(at, _)| at)
    }

    fn word_after(&self, text: &str) -> usize {
        let mut words = text[self.cursor..self.bounds.end].split_word_bound_indices();
        words
            .find(|(_, word)| word.contains(char::is_alphanumeric))
            .map_or(self.bounds.end, |(at, word)| self.cursor + at + word.len())
    }

    /// Scrolls the cursor into view, by several rows at once since a scroll of any size repaints the pane.
    pub fn reveal(&mut self, text: &str) {
        let rows = self.rows(text);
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
