//! One frame, as it is being drawn.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::Line;
use ratatui::widgets::Widget;

use super::text;
use crate::tui::app::Region;
use crate::tui::theme::{Theme, Tone};

pub struct Canvas {
    pub buffer: Buffer,
    pub cursor: Option<Position>,
    pub theme: Theme,
    pub regions: Vec<(Rect, Region)>,
}

impl Canvas {
    pub fn new(area: Rect, theme: Theme) -> Canvas {
        Canvas { buffer: Buffer::empty(area), cursor: None, theme, regions: Vec::new() }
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

    /// What an empty pane says.
    pub fn advise(&mut self, advice: String, area: Rect) {
        self.lines(self.wrap(&[(advice, Tone::Quiet)], area.width.into(), 0, area.height.into()), area);
    }
}
