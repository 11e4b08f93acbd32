//! Setting a model to work, and stopping it.

use super::Context;
use crate::drafting::{Ending, Rewording};
use crate::engine;
use crate::project::{Actor, Contents};
use crate::tui::command::{Command, News};
use crate::tui::dialog::{Dialog, Item, Purpose};
use crate::tui::tasks::task::{Tally, Task};
use crate::tui::tasks::{Running, WhileWaiting};

impl Context {
    /// Whether there is one. If not, the way to set one up is shown.
    pub fn require_model(&mut self) -> bool {
        let is_set_up = self.settings.preferences.models.is_set_up();
        if !is_set_up {
            self.send(Command::Tell(News::ModelNeeded));
        }
        is_set_up
    }

    /// Whether a model may be set to read what the author writes.
    pub fn reads_unasked(&self) -> bool {
        let settings = &self.settings.preferences.models;
        settings.is_set_up() && !settings.is_manual && !self.session.is_read_only()
    }

    /// Whether the author has done nothing since asking, so that a result may take the screen.
    pub fn has_waited(&self) -> bool {
        self.tasks.is_watched && self.dialog.is_none()
    }

    /// Starts it beside any other, and gives its id.
    pub fn submit_task(&mut self, task: Task) -> u64 {
        self.tasks.submit(task, &self.session, &self.settings.preferences.models)
    }

    /// For work on the story, of which there is one task at a time.
    pub fn start_task(&mut self, task: Task) {
        let (was_asked_for, is_step) = (!matches!(task, Task::CatchUp { .. }), matches!(task, Task::Step { .. }));
        // Trying again supersedes the last failure.
        if was_asked_for && self.alert == self.tasks.last_failure {
            self.alert = None;
        }
        self.tasks.is_watched |= was_asked_for && !self.tasks.is_following_on;
        if self.tasks.running.is_some() {
            self.tasks.next = Some(task);
            return self.say("That will start when the model has done with its present task.");
        }
        self.apply(engine::Command::Save);
        if !self.tasks.is_following_on {
            self.tasks.tally = Tally::default();
        }
        if let Some((file, is_passage)) = task.stream(self.contents()) {
            self.apply(engine::Command::OpenStream { file, is_passage });
        }
        let status = if was_asked_for { "Starting" } else { "" }.into();
        self.tasks.running = Some(Running { id: self.submit_task(task), status, was_asked_for, is_step });
    }

    /// For a short task. A dialog is open meanwhile, so that the answer takes no keys meant for the text.
    pub fn await_task(&mut self, doing: &str, task: Task) {
        let id = self.submit_task(task);
        let page = Dialog::page("One moment", &format!("{doing}… Esc gives up."));
        self.open(Dialog { purpose: Some(Purpose::AwaitTask(id)), ..page.closing_with(WhileWaiting::GiveUp(id)) });
    }

    /// If a task that was asked for is under way, offers to stop it and says so.
    pub fn offers_to_stop(&mut self) -> bool {
        let Some(status) = self.tasks.status(true) else { return false };
        let items = vec![
            Item::new("Let it go on", "", Command::Nothing),
            Item::new("Stop it", "what is done is kept", WhileWaiting::Stop),
            Item::new("Check the book deeply after that", "", WhileWaiting::QueueDeepCheck),
        ];
        let menu = Dialog::menu("A model is at work", items, 0).introduced(status);
        self.open(Dialog { purpose: Some(Purpose::OfferToStop), ..menu });
        true
    }

    pub fn tell_of_failure(&mut self, cause: String) {
        (self.tasks.last_failure, self.alert) = (Some(cause.clone()), Some(cause));
    }

    /// Says whether it ended well.
    pub fn tell_ending(&mut self, ending: &Ending, cost: &str) -> bool {
        match ending {
            Ending::Failed(failure) => self.tell_of_failure(failure.message.clone()),
            Ending::Stopped => self.say(format!("Stopped. What came is kept. {cost}")),
            Ending::Done | Ending::Blocked(_) => return true,
        }
        false
    }

    pub fn forget_reply(&mut self, spent: &Option<String>) {
        if let Some(key) = spent {
            self.apply(engine::Command::Forget(key.clone()));
        }
    }

    /// Stops a passage that is arriving, and keeps what came. Says whether it was kept.
    pub fn end_passage(&mut self) -> bool {
        let Some(stream) = self.session.stream().filter(|it| it.is_passage) else { return false };
        let old = stream.original.clone().unwrap_or_default().text.to_string();
        let new = stream.shown.clone().unwrap_or(old.clone());
        let so_far = Rewording { file: stream.file.clone(), old, new, ..Rewording::default() };
        self.tasks.stop();
        self.take_rewording(&so_far, "A model's passage")
    }

    pub fn take_rewording(&mut self, rewording: &Rewording, what: &str) -> bool {
        let what = format!("{what} in {}", self.editor.part_name());
        let take = |contents: &mut Contents| {
            if rewording.old != rewording.new {
                rewording.take(contents)?;
            }
            Ok(what)
        };
        self.land(Actor::Model, take).is_some()
    }
}
