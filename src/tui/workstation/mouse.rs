//! Clicks, drags and the wheel.

use std::time::{Duration, Instant};

use crossterm::event::{KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::Workstation;
use crate::tui::actions::Pane;
use crate::tui::canvas::Region;
use crate::tui::dialog::{Body, Dialog, Response};

const CLICKS_WITHIN: Duration = Duration::from_millis(500);
const WHEEL_ROWS: isize = 3;

impl Workstation {
    pub(super) fn mouse(&mut self, event: MouseEvent) {
        let at = Position::new(event.column, event.row);
        let under = self.regions.iter().rfind(|(area, _)| area.contains(at)).map(|(_, region)| *region);
        match event.kind {
            MouseEventKind::ScrollUp => self.wheel(under, -1),
            MouseEventKind::ScrollDown => self.wheel(under, 1),
            MouseEventKind::Down(MouseButton::Left) => {
                let earlier = self.last_click.filter(|(when, place, _)| *place == at && when.elapsed() < CLICKS_WITHIN);
                let clicks = earlier.map_or(1, |(.., clicks)| clicks + 1);
                self.last_click = Some((Instant::now(), at, clicks));
                (self.is_dragging_text, self.cx.notice) = (false, None);
                if let Some(region) = under {
                    self.click(region, event, clicks);
                }
            }
            MouseEventKind::Drag(MouseButton::Left) if self.is_dragging_text => self.point(event, true),
            _ => {}
        }
    }

    fn wheel(&mut self, under: Option<Region>, way: isize) {
        let cx = &mut self.cx;
        match (&mut cx.dialog, under) {
            (Some(dialog), Some(Region::Item(_))) | (Some(dialog @ Dialog { page: None, .. }), _) => {
                dialog.step(way);
                self.tell_dialog(|_| Response::Stay);
            }
            (Some(dialog), _) => dialog.scroll = dialog.scroll.saturating_add_signed(way * WHEEL_ROWS),
            (None, Some(Region::Text | Region::Pane(Pane::DRAFT))) => {
                cx.editor.draft.scroll(cx.session.contents().text(&cx.editor.draft.file), way * WHEEL_ROWS)
            }
            (None, Some(Region::Pane(pane) | Region::Row(pane, _))) => {
                cx.focus.pane = pane;
                if let Some(view) = self.components.pane(pane) {
                    view.step(way, cx);
                }
            }
            (None, _) => {}
        }
    }

    fn click(&mut self, region: Region, event: MouseEvent, clicks: usize) {
        match region {
            Region::Key(action) => self.act(action),
            Region::Item(_) | Region::Mark(_) => self.tell_dialog(|dialog| {
                match (&mut dialog.body, region) {
                    (Body::Pick(list), Region::Item(at)) => list.step(at as isize - list.selected as isize),
                    (Body::Charts(charts), Region::Mark(place)) => charts.select(place),
                    _ => {}
                }
                if clicks > 1 { dialog.choose() } else { Response::Stay }
            }),
            _ if self.cx.dialog.is_some() => {}
            Region::Pane(pane) => self.cx.focus.pane = pane,
            Region::Row(pane, at) => {
                self.cx.focus.pane = pane;
                let Some(view) = self.components.pane(pane) else { return };
                view.step(isize::MIN, &mut self.cx);
                view.step(at as isize, &mut self.cx);
                if clicks > 1
                    && let Some(action) = view.row_action()
                {
                    self.act(action);
                }
            }
            Region::Text => {
                (self.cx.focus.pane, self.is_dragging_text, self.cx.editor.draft.is_marking) =
                    (Pane::DRAFT, true, false);
                self.point(event, event.modifiers.contains(KeyModifiers::SHIFT));
                let draft = &mut self.cx.editor.draft;
                let (rows, cursor) = (draft.rows(self.cx.session.contents().text(&draft.file)), draft.cursor);
                match clicks {
                    1 => {}
                    2 => draft.select(rows.word(cursor)),
                    3 => draft.select(rows.sentence(cursor)),
                    _ => draft.select(rows.paragraph(cursor)),
                }
            }
        }
    }

    /// A drag past the top or the bottom scrolls.
    fn point(&mut self, event: MouseEvent, selecting: bool) {
        let Some(&(area, _)) = self.regions.iter().find(|(_, region)| *region == Region::Text) else { return };
        let draft = &mut self.cx.editor.draft;
        let (text, row) = (self.cx.session.contents().text(&draft.file), event.row as isize - area.y as isize);
        let target = draft.position_at(text, event.column.saturating_sub(area.x).into(), row);
        draft.go(target, selecting);
        draft.is_adrift = true;
        let beyond = row - row.clamp(0, (area.height as isize - 1).max(0));
        if beyond != 0 {
            draft.scroll(text, beyond);
        }
    }
}
