//! Where each key goes: to a dialog, an action, the text or a list.

use crossterm::event::{Event as Input, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use super::{App, Errand};
use crate::tui::actions::{Action, Pane, Scope};
use crate::tui::dialog::{Body, Choice, Dialog, Field, Reply, list_step};
use crate::tui::jobs::{Job, WriteJob};
use crate::tui::keymap::typed;

impl App {
    pub(super) fn input(&mut self, input: Input) {
        self.held.push_back(input);
        self.release_keys();
    }

    pub(super) fn release_keys(&mut self) {
        while let Some(input) = (!self.is_waiting()).then(|| self.held.pop_front()).flatten() {
            self.take_input(input);
        }
    }

    fn take_input(&mut self, input: Input) {
        match input {
            Input::Key(key) if key.kind != KeyEventKind::Release => self.key(key),
            Input::Paste(text) => self.paste(&text),
            Input::Mouse(event) => self.mouse(event),
            // Some file systems tell of no changes.
            Input::FocusGained => self.jobs.push(Job::Write(WriteJob::Poll)),
            Input::Resize(..) => self.errands.push(Errand::Redraw),
            _ => return,
        }
        self.list_findings();
    }

    pub(super) fn key(&mut self, key: KeyEvent) {
        let action = |app: &App, key, scope| app.settings.keymap.action(key, scope);
        let in_pane = action(self, key, self.scope());
        // Over a slow link, Esc and the next key can arrive together and read as Alt.
        if in_pane.is_none()
            && key.modifiers.contains(KeyModifiers::ALT)
            && key.code.as_char().is_some()
            && !cfg!(windows)
        {
            self.key(KeyCode::Esc.into());
            return self.key(KeyEvent::new(key.code, key.modifiers - KeyModifiers::ALT));
        }
        (self.notice, self.draft.is_adrift, self.models.is_watched) = (None, false, false);
        self.alert.take_if(|_| key.code == KeyCode::Esc);
        if let Some(dialog) = &self.dialog {
            let own = dialog.scope.and_then(|scope| action(self, key, scope));
            let undoes = matches!(in_pane, Some(Action::Undo | Action::Redo))
                && matches!(dialog.scope, Some(Scope::Chapters | Scope::Files | Scope::Bible))
                || in_pane == Some(Action::Bible) && dialog.scope == Some(Scope::Bible);
            return match (own, action(self, key, Scope::Typing)) {
                (Some(action), _) => self.act(action),
                (_, Some(action @ (Action::Quit | Action::Redraw | Action::Paste))) => self.act(action),
                (_, Some(action)) if undoes => self.act(action),
                _ => self.tell_dialog(|dialog| dialog.key(key)),
            };
        }
        if key.code == KeyCode::Esc && self.is_with_the_model() {
            self.end_passage();
            self.stop_task();
            return;
        }
        if self.focus == Pane::Draft && !self.is_at_the_move_line() && self.vi_key(key) {
            return;
        }
        let unshifted = || action(self, KeyEvent::new(key.code, key.modifiers - KeyModifiers::SHIFT), Scope::Typing);
        match (in_pane, self.focus, typed(key)) {
            (Some(action), ..) => self.act(action),
            _ if self.is_at_the_move_line() => self.key_in_the_move_line(key),
            (None, Pane::Draft, Some(c)) => self.type_text(c.encode_utf8(&mut [0; 4])),
            (None, Pane::Draft, None) => unshifted()
                .filter(|it| it.binding().scope == Scope::Typing)
                .into_iter()
                .for_each(|it| self.act_in_text(it, true)),
            (None, pane, _) => self.step_in(pane, list_step(key.code, true).unwrap_or(0)),
        }
    }

    pub(super) fn step_in(&mut self, pane: Pane, by: isize) {
        let (selected, length) = match pane {
            Pane::Contradictions => (&mut self.selected_finding, self.listed.len()),
            Pane::Journal => (&mut self.selected_entry, self.journal.len()),
            Pane::Draft | Pane::Card => return,
        };
        *selected = selected.saturating_add_signed(by).min(length.saturating_sub(1));
    }

    pub(super) fn open(&mut self, mut dialog: Dialog) {
        if matches!(dialog.body, Body::Ask(_)) {
            let question = [dialog.title.as_str(), &dialog.intro, &dialog.text(0)].concat();
            let (asked, typed) = std::mem::replace(&mut self.abandoned, (question, String::new()));
            if asked == self.abandoned.0 && !typed.is_empty() {
                dialog.fields[0].offer(&typed);
            }
        }
        self.dialog = Some(dialog);
    }

    pub(super) fn tell_dialog(&mut self, tell: impl FnOnce(&mut Dialog) -> Reply) {
        let Some(mut dialog) = self.dialog.take() else { return };
        let choice = match tell(&mut dialog) {
            Reply::Stay => self.dialog.insert(dialog).on_change.clone().unwrap_or(Choice::Nothing),
            Reply::Chosen(choice) => choice,
            Reply::Close => {
                if let (Body::Ask(_), Some(Field { input, .. })) = (&dialog.body, dialog.fields.first()) {
                    self.abandoned.1 = input.lines().concat();
                }
                dialog.on_close
            }
        };
        match choice {
            Choice::Run(run) => run(self),
            Choice::Open(dialog) => self.open(dialog()),
            Choice::Leave(next) => self.leaving = Some(next),
            Choice::Nothing => {}
        }
    }

    /// Brings a list of places in the text up to date, once the text has changed under it.
    pub(super) fn refresh_dialog(&mut self) {
        match self.dialog.as_ref().and_then(|dialog| dialog.scope) {
            Some(Scope::Chapters) => self.relist_chapters(),
            Some(Scope::Files) => self.list_files(&self.selected_file().unwrap_or_default()),
            Some(Scope::Search) => self.renew_search(),
            Some(Scope::Bible) => self.show_bible(),
            _ => {}
        }
    }
}
