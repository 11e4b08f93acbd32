//! Clicks, drags and the wheel.

use std::time::{Duration, Instant};

use crossterm::event::{KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use super::App;
use crate::tui::actions::{Action, Pane};
use crate::tui::dialog::{Body, Reply};

const CLICKS_WITHIN: Duration = Duration::from_millis(500);
const WHEEL_ROWS: isize = 3;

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

#[derive(Default)]
pub struct Pointer {
    /// Of the last frame. A later one lies over an earlier.
    pub regions: Vec<(Rect, Region)>,
    /// When and where the last click was, and how many came in a row.
    last: Option<(Instant, Position, usize)>,
    is_in_text: bool,
}

impl App {
    pub(super) fn mouse(&mut self, event: MouseEvent) {
        let at = Position::new(event.column, event.row);
        let under = self.pointer.regions.iter().rfind(|(area, _)| area.contains(at)).map(|(_, region)| *region);
        match event.kind {
            MouseEventKind::ScrollUp => self.wheel(under, -1),
            MouseEventKind::ScrollDown => self.wheel(under, 1),
            MouseEventKind::Down(MouseButton::Left) => {
                let earlier =
                    self.pointer.last.filter(|(when, place, _)| *place == at && when.elapsed() < CLICKS_WITHIN);
                let clicks = earlier.map_or(1, |(.., clicks)| clicks + 1);
                (self.pointer.last, self.pointer.is_in_text, self.notice) =
                    (Some((Instant::now(), at, clicks)), false, None);
                under.into_iter().for_each(|region| self.click(region, event, clicks));
            }
            MouseEventKind::Drag(MouseButton::Left) if self.pointer.is_in_text => self.point(event, true),
            _ => {}
        }
    }

    fn wheel(&mut self, under: Option<Region>, way: isize) {
        match (&mut self.dialog, under) {
            (Some(dialog), Some(Region::Item(_)))
            | (Some(dialog @ crate::tui::dialog::Dialog { page: None, .. }), _) => {
                dialog.step(way);
                self.tell_dialog(|_| Reply::Stay);
            }
            (Some(dialog), _) => dialog.scroll = dialog.scroll.saturating_add_signed(way * WHEEL_ROWS),
            (None, Some(Region::Text | Region::Pane(Pane::Draft))) => {
                self.draft.scroll(self.contents.text(&self.draft.file.clone()), way * WHEEL_ROWS)
            }
            (None, Some(Region::Pane(pane) | Region::Row(pane, _))) => {
                self.focus = pane;
                self.step_in(pane, way);
            }
            _ => {}
        }
    }

    fn click(&mut self, region: Region, event: MouseEvent, clicks: usize) {
        match region {
            Region::Key(action) => self.act(action),
            Region::Item(at) => self.tell_dialog(|dialog| {
                if let Body::Pick(list) = &mut dialog.body {
                    list.step(at as isize - list.selected as isize);
                }
                if clicks > 1 { dialog.choose() } else { Reply::Stay }
            }),
            Region::Mark(place) => self.tell_dialog(|dialog| {
                if let Body::Charts(charts) = &mut dialog.body {
                    charts.select(place);
                }
                if clicks > 1 { dialog.choose() } else { Reply::Stay }
            }),
            _ if self.dialog.is_some() => {}
            Region::Pane(pane) => self.focus = pane,
            Region::Row(pane, at) => {
                self.focus = pane;
                [isize::MIN, at as isize].into_iter().for_each(|by| self.step_in(pane, by));
                if clicks > 1 {
                    self.act(if pane == Pane::Journal { Action::GoToSource } else { Action::GoToPassage });
                }
            }
            Region::Text => {
                (self.focus, self.pointer.is_in_text, self.draft.is_marking) = (Pane::Draft, true, false);
                self.point(event, event.modifiers.contains(KeyModifiers::SHIFT));
                let (rows, cursor) = (self.draft.rows(self.text()), self.draft.cursor);
                match clicks {
                    1 => {}
                    2 => self.draft.select(rows.word(cursor)),
                    3 => self.draft.select(rows.sentence(cursor)),
                    _ => self.draft.select(rows.paragraph(cursor)),
                }
            }
        }
    }

    /// A drag past the top or the bottom scrolls.
    fn point(&mut self, event: MouseEvent, selecting: bool) {
        let Some(&(area, _)) = self.pointer.regions.iter().find(|(_, region)| *region == Region::Text) else { return };
        let (text, row) = (self.contents.text(&self.draft.file), event.row as isize - area.y as isize);
        let target = self.draft.position_at(text, event.column.saturating_sub(area.x).into(), row);
        self.draft.go(target, selecting);
        self.draft.is_adrift = true;
        let beyond = row - row.clamp(0, (area.height as isize - 1).max(0));
        if beyond != 0 {
            self.draft.scroll(text, beyond);
        }
    }
}
