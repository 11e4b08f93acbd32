//! Where each key goes: to a dialog, an action, the text or a list.

use crossterm::event::{Event as Input, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use super::Workstation;
use crate::engine;
use crate::project::DRAFTS;
use crate::tui::actions::{Action, Pane, Scope};
use crate::tui::command::{Command, TerminalEffect};
use crate::tui::components::{draft_pane, move_line};
use crate::tui::dialog::{Dialog, Response};
use crate::tui::keymap::{list_step, typed};

impl Workstation {
    pub fn input(&mut self, input: Input) {
        self.held.push_back(input);
        self.release_input();
    }

    pub(super) fn release_input(&mut self) {
        while !self.is_waiting()
            && let Some(input) = self.held.pop_front()
        {
            self.take_input(input);
        }
    }

    pub(super) fn take_input(&mut self, input: Input) {
        match input {
            Input::Key(key) if key.kind != KeyEventKind::Release => self.key(key),
            Input::Paste(text) => self.run(draft_pane::Msg::Insert(text).into()),
            Input::Mouse(event) => self.mouse(event),
            // Some file systems tell of no changes.
            Input::FocusGained => _ = self.cx.apply(engine::Command::Poll),
            Input::Resize(..) => self.cx.effects.push(TerminalEffect::Redraw),
            Input::Key(_) | Input::FocusLost => return,
        }
        self.run_sent();
        let unfinished = self.cx.unfinished_sentence();
        self.cx.findings.relist(&self.cx.editor, &unfinished);
        if self.cx.focus.pane == Pane::DRAFT {
            self.cx.findings.select_at_cursor(&self.cx.editor);
        }
    }

    pub(super) fn key(&mut self, key: KeyEvent) {
        let action = self.cx.settings.keymap.action(key, self.cx.focus.scope());
        // Over a slow link, Esc and the next key can arrive together and read as Alt.
        if action.is_none()
            && key.modifiers.contains(KeyModifiers::ALT)
            && key.code.as_char().is_some()
            && !cfg!(windows)
        {
            self.key(KeyCode::Esc.into());
            return self.key(KeyEvent::new(key.code, key.modifiers - KeyModifiers::ALT));
        }
        let cx = &mut self.cx;
        (cx.notice, cx.editor.draft.is_adrift, cx.tasks.is_watched) = (None, false, false);
        if key.code == KeyCode::Esc {
            cx.alert = None;
        }
        let (file, is_in_text) = (&cx.editor.draft.file, cx.focus.scope() == Scope::In(Pane::DRAFT));
        let is_with_the_model =
            cx.session.is_streaming_into(file) || cx.tasks.is_in_the_loop() && file.starts_with(DRAFTS);
        if let Some(scope) = cx.dialog.as_ref().map(|dialog| dialog.scope) {
            self.key_in_dialog(key, scope, action);
        } else if key.code == KeyCode::Esc && is_with_the_model {
            cx.end_passage();
            cx.tasks.stop();
        } else if is_in_text && self.components.vi.key(key, cx) {
            // The vi keymap has used it.
        } else if let Some(action) = action {
            self.act(action);
        } else if cx.focus.is_at_move_line() {
            self.run(move_line::Msg::Key(key).into());
        } else if is_in_text {
            self.key_in_text(key);
        } else if let Some(view) = self.components.pane(cx.focus.pane) {
            view.step(list_step(key.code, true).unwrap_or(0), cx);
        }
        self.run_sent();
    }

    /// `in_pane` is the key's action in the pane under the dialog.
    fn key_in_dialog(&mut self, key: KeyEvent, scope: Option<Scope>, in_pane: Option<Action>) {
        let keymap = &self.cx.settings.keymap;
        let reaches_through = match (in_pane, scope) {
            (Some(Action::Undo | Action::Redo), Some(Scope::Chapters | Scope::Files | Scope::Bible)) => true,
            (action, scope) => (action, scope) == (Some(Action::Bible), Some(Scope::Bible)),
        };
        let general = keymap.action(key, Scope::Typing);
        let general =
            general.filter(|it| reaches_through || matches!(it, Action::Quit | Action::Redraw | Action::Paste));
        match scope.and_then(|scope| keymap.action(key, scope)).or(general) {
            Some(action) => self.act(action),
            None => self.tell_dialog(|dialog| dialog.key(key)),
        }
    }

    /// With Shift, any move selects.
    fn key_in_text(&mut self, key: KeyEvent) {
        if let Some(c) = typed(key) {
            return self.run(draft_pane::Msg::Type(c).into());
        }
        let unshifted = KeyEvent::new(key.code, key.modifiers - KeyModifiers::SHIFT);
        let action = self.cx.settings.keymap.action(unshifted, Scope::Typing);
        if let Some(Command::Send(message)) =
            action.filter(|it| it.binding().scope == Scope::Typing).map(super::dispatch::command_for)
        {
            match message.downcast_ref() {
                Some(draft_pane::Msg::Move(motion)) => self.run(draft_pane::Msg::Select(*motion).into()),
                _ => self.run(Command::Send(message)),
            }
        }
    }

    pub(super) fn tell_dialog(&mut self, tell: impl FnOnce(&mut Dialog) -> Response) {
        let command = self.cx.tell_dialog(tell);
        self.run(command);
    }
}
