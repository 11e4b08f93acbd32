//! Changing the story through the session, with the editor following. Whatever is refused, the author is told why.

use super::Context;
use crate::engine::{self, Refusal, Store};
use crate::manuscript::Edit;
use crate::project::{Actor, Contents, DRAFTS, Preferences};
use crate::tui::actions::Action;
use crate::tui::command::{Command, Message, News};

impl Context {
    /// Says whether it was taken.
    pub fn apply(&mut self, command: engine::Command) -> bool {
        let outcome = self.session.apply(command);
        if self.session.is_waiting() {
            self.editor.run = None;
        }
        if let Ok(Some(old)) = &outcome {
            self.follow(old, false);
        }
        self.allows(outcome.map(drop))
    }

    /// Brings the editor and the components up to the session's new text.
    pub fn follow(&mut self, old: &Contents, shows_change: bool) {
        let edits = self.editor.follow(old, &self.session, shows_change, self.focus.is_played);
        self.send(Command::Tell(News::TextReplaced(edits.into())));
    }

    fn allows(&mut self, outcome: Result<(), Refusal>) -> bool {
        match &outcome {
            Ok(()) => {}
            Err(Refusal::NeverWritten(_)) if self.session.folder().is_converted() => {
                let palette = self.key_for(Action::Palette);
                self.say(format!(
                    "This manuscript is only read. To edit it, choose Import in the palette ({palette})."
                ));
            }
            Err(refusal) => self.say(refusal.to_string()),
        }
        outcome.is_ok()
    }

    pub fn may_write(&mut self) -> bool {
        self.allows(self.session.may_write())
    }

    pub fn may_change_draft(&mut self) -> bool {
        self.allows(self.session.may_change(&self.editor.draft.file))
    }

    /// Typing never waits: it ends a passage that is arriving. A draft is the model's until Esc.
    pub fn edit(&mut self, edit: &Edit, verb: &'static str) {
        if edit.bytes.is_empty() && edit.insert.is_empty() || !self.may_change_draft() {
            return;
        }
        if let Some(stream) = self.session.stream().filter(|it| it.file == self.editor.draft.file) {
            if !stream.is_passage {
                return self.say("The model is writing here. Esc stops it, and keeps what came.");
            }
            if !self.end_passage() {
                return;
            }
        }
        let outcome = self.editor.edit(&mut self.session, edit, verb);
        self.allows(outcome);
    }

    /// Changes the author's entries or the prose, as one undo step. `None` if it was refused.
    pub fn change<T>(&mut self, what: &str, change: impl FnOnce(&mut Contents) -> anyhow::Result<T>) -> Option<T> {
        if !self.may_write() {
            return None;
        }
        let mut after = self.contents().clone();
        let outcome = change(&mut after).map_err(|error| self.say(error.to_string())).ok()?;
        self.replace(what, after).then_some(outcome)
    }

    /// The same, for contents that have just been worked out.
    pub fn replace(&mut self, what: &str, after: Contents) -> bool {
        self.apply(engine::Command::Change {
            what: what.into(),
            revision: self.session.revision(),
            after: after.into(),
        })
    }

    /// For a change that is no work of the author's. It leaves their typing in another file undisturbed.
    pub fn apply_quietly(&mut self, command: engine::Command) -> bool {
        let file = self.session.stream().map_or(String::new(), |it| it.file.clone());
        let (run, today) = (self.editor.run.take(), self.editor.today.clone());
        let elsewhere = (self.editor.draft.file != file).then(|| self.editor.draft.clone());
        let is_taken = self.apply(command);
        // A passage counts as written, or undoing it would count against the day.
        if file.starts_with(DRAFTS) {
            self.editor.today = today;
        }
        if let Some(draft) = elsewhere
            && (&draft.file, &draft.bounds) == (&self.editor.draft.file, &self.editor.draft.bounds)
        {
            (self.editor.draft, self.editor.run) = (draft, run);
        }
        is_taken
    }

    /// Ends any stream, and changes the story that was under it. Gives what the change says that it did.
    pub fn land(
        &mut self,
        actor: Actor,
        change: impl FnOnce(&mut Contents) -> anyhow::Result<String>,
    ) -> Option<String> {
        let before = self.session.without_stream();
        let mut after = before.clone();
        if self.may_write()
            && let Ok(what) = change(&mut after).map_err(|error| self.say_error(error))
        {
            let is_change = after.texts != before.texts;
            if self.apply_quietly(engine::Command::EndStream { actor, change: Some((what.clone(), after.into())) }) {
                if is_change {
                    self.editor.run = None;
                }
                return Some(what);
            }
        }
        self.drop_stream();
        None
    }

    pub fn drop_stream(&mut self) {
        self.apply_quietly(engine::Command::EndStream { actor: Actor::Model, change: None });
    }

    /// Has the thread that saves do something. Any message that it gives is sent as a command.
    pub fn on_store<M: Message + Send>(
        &mut self,
        task: impl FnOnce(&mut dyn Store) -> anyhow::Result<M> + Send + 'static,
    ) {
        self.apply(engine::Command::OnStore(Box::new(|store| Ok(Some(Box::new(task(store)?))))));
    }

    /// The same, with keys held until it is done.
    pub fn await_store<M: Message + Send>(
        &mut self,
        task: impl FnOnce(&mut dyn Store) -> anyhow::Result<M> + Send + 'static,
    ) {
        self.apply(engine::Command::AwaitStore(Box::new(|store| Ok(Some(Box::new(task(store)?))))));
    }

    pub fn hold_keys_until_saved(&mut self) {
        self.apply(engine::Command::AwaitStore(Box::new(|_| Ok(None))));
    }

    /// Changes a setting in the user's config.
    pub fn store_preference(&mut self, keys: &[&str], value: toml_edit::Item) {
        let keys: Vec<String> = keys.iter().map(|key| key.to_string()).collect();
        self.apply(engine::Command::OnStore(Box::new(move |_| Ok(Preferences::store(&keys, &value).map(|()| None)?))));
    }
}
