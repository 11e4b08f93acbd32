//! Which pane has the keys, and how much of the screen.

use super::actions::{Pane, Scope};

pub struct Focus {
    /// In the order that Tab takes them.
    pub panes: Vec<Pane>,
    pub pane: Pane,
    pub is_zoomed: bool,
    pub in_focus_mode: bool,
    /// The story is one to play, so the draft has a move line under it.
    pub is_played: bool,
    /// In play, the keys go to the page and not to the move line.
    pub is_editing_page: bool,
}

impl Focus {
    pub fn new(panes: Vec<Pane>, is_played: bool) -> Focus {
        Focus { panes, pane: Pane::DRAFT, is_zoomed: false, in_focus_mode: false, is_played, is_editing_page: false }
    }

    pub fn is_at_move_line(&self) -> bool {
        self.pane == Pane::DRAFT && self.is_played && !self.is_editing_page
    }

    /// Where keys go when no dialog is open.
    pub fn scope(&self) -> Scope {
        if self.is_at_move_line() { Scope::Move } else { Scope::In(self.pane) }
    }

    /// Whether only the text is shown.
    pub fn is_bare(&self) -> bool {
        self.in_focus_mode && self.pane == Pane::DRAFT
    }

    pub fn turn(&mut self, forward: bool) {
        let (at, count) = (self.panes.iter().position(|it| *it == self.pane).unwrap_or(0), self.panes.len());
        self.pane = self.panes[if forward { at + 1 } else { at + count - 1 } % count];
    }

    /// Another pane's zoom does not carry over.
    pub fn go_to_draft(&mut self) {
        (self.pane, self.is_zoomed) = (Pane::DRAFT, self.is_zoomed && self.pane == Pane::DRAFT);
    }
}
