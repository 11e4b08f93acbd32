//! Moving about a set of charts: from chart to chart, row to row and mark to mark.

use std::rc::Rc;

use crossterm::event::KeyCode;

use crate::formats::chart::{Chart, Lane, Mark};
use crate::tui::command::Command;
use crate::tui::keymap::list_step;

pub struct Charts {
    pub all: Vec<Chart>,
    /// The chart, the row and the mark that are selected.
    pub place: [usize; 3],
    /// A mark's place and its words.
    pub quote: Rc<dyn Fn(&Mark) -> String>,
    pub choose: Rc<dyn Fn(&Charts) -> Command>,
}

impl Charts {
    pub fn chart(&self) -> Option<&Chart> {
        self.all.get(self.place[0])
    }

    pub fn lane(&self) -> Option<&Lane> {
        self.chart()?.rows.get(self.place[1])
    }

    pub fn mark(&self) -> Option<&Mark> {
        self.lane()?.marks.get(self.place[2])
    }

    /// Goes to a place, or to the nearest that there is.
    pub fn select(&mut self, [chart, row, mark]: [usize; 3]) {
        let last = |count: usize| count.saturating_sub(1);
        self.place[0] = chart.min(last(self.all.len()));
        self.place[1] = row.min(last(self.chart().map_or(0, |it| it.rows.len())));
        self.place[2] = mark.min(last(self.lane().map_or(0, |it| it.marks.len())));
    }

    /// To the mark of another row that is nearest along the axis.
    pub fn step(&mut self, by: isize) {
        let ([chart, row, _], at) = (
            self.place,
            self.mark().filter(|_| self.lane().is_some_and(|it| it.bar.is_none())).map_or(0.0, |it| it.at),
        );
        self.select([chart, row.saturating_add_signed(by), 0]);
        let marks = self.lane().into_iter().flat_map(|it| &it.marks).enumerate();
        self.place[2] = marks.min_by(|a, b| (a.1.at - at).abs().total_cmp(&(b.1.at - at).abs())).map_or(0, |it| it.0);
    }

    pub fn key(&mut self, key: KeyCode) {
        let ([chart, row, mark], count) = (self.place, self.all.len().max(1));
        match key {
            KeyCode::Tab => self.select([(chart + 1) % count, 0, 0]),
            KeyCode::BackTab => self.select([(chart + count - 1) % count, 0, 0]),
            KeyCode::Char(digit @ '1'..='9') => self.select([digit as usize - '1' as usize, 0, 0]),
            KeyCode::Left | KeyCode::Char('h') => self.select([chart, row, mark.saturating_sub(1)]),
            KeyCode::Right | KeyCode::Char('l') => self.select([chart, row, mark + 1]),
            key => {
                if let Some(by) = list_step(key, true) {
                    self.step(by);
                }
            }
        }
    }
}
