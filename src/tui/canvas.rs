//! One frame, as it is being drawn.

use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::{Position, Rect};
use ratatui::text::Line;
use ratatui::widgets::Widget;

use super::actions::{Action, Pane};
use super::text;
use super::theme::{Theme, Tone};

/// What lies under part of the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Region {
    Pane(Pane),
    /// The draft's own columns.
    Text,
    /// A place in a pane's list.
    Row(Pane, usize),
    /// A place in a dialog's list.
    Item(usize),
    /// A chart, a row of it and a mark.
    Mark([usize; 3]),
    Key(Action),
}

pub struct Canvas {
    pub buffer: Buffer,
    pub cursor: Option<Position>,
    pub theme: Theme,
    pub regions: Vec<(Rect, Region)>,
}

impl Canvas {
    pub fn new(area: Rect, theme: Theme) -> Canvas {
        // `Buffer::empty` clones each cell, which is a tenth of the work between a key and its frame.
        let content = (0..area.area()).map(|_| Cell::EMPTY).collect();
        Canvas { buffer: Buffer { area, content }, cursor: None, theme, regions: Vec::new() }
    }

    pub fn area(&self) -> Rect {
        self.buffer.area
    }

    pub fn put(&mut self, widget: impl Widget, area: Rect) {
        widget.render(area.intersection(self.area()), &mut self.buffer);
    }

    pub fn lines<'a>(&mut self, lines: impl IntoIterator<Item = Line<'a>>, area: Rect) {
        for (line, row) in lines.into_iter().zip(area.rows()) {
            self.put(line, row);
        }
    }

    /// Wraps pieces of text as one paragraph. Rows after the first are indented, and an ellipsis marks a cut.
    pub fn wrap(&self, pieces: &[(String, Tone)], width: usize, indent: usize, most_rows: usize) -> Vec<Line<'static>> {
        let styled: Vec<_> = pieces.iter().map(|(text, tone)| (text.as_str(), self.theme[*tone])).collect();
        text::wrapped(&styled, width, indent, most_rows)
    }

    /// Draws at the start of a row, and leaves the rest of it.
    pub fn put_next(&mut self, row: &mut Rect, line: Line, region: Option<Region>) {
        let own = Rect { width: row.width.min(line.width() as u16), ..*row };
        self.put(line, own);
        self.regions.extend(region.map(|region| (own, region)));
        *row = Rect { x: own.right(), width: row.width - own.width, ..*row };
    }

    /// What an empty pane says.
    pub fn advise(&mut self, advice: String, area: Rect) {
        self.lines(self.wrap(&[(advice, Tone::Quiet)], area.width.into(), 0, area.height.into()), area);
    }
}
