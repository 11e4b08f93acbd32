//! Work with a model: what is under way, and the threads that do it. Typing never waits for any.

pub mod benching;
pub mod task;
pub mod threads;
mod worker;

use super::command::Message;
use crate::engine::Session;
use crate::project::ModelSettings;
use task::{ModelJob, Tally, Task, TaskJob};

#[derive(Default)]
pub struct Tasks {
    last_id: u64,
    /// The task that is at work on the story. There is one at a time, so that none is paid for twice.
    pub running: Option<Running>,
    pub next: Option<Task>,
    pub last_failure: Option<String>,
    /// No key has come since the author asked for something.
    pub is_watched: bool,
    /// A task's result is being taken, so whatever starts now follows from it and not from a key.
    pub is_following_on: bool,
    pub tally: Tally,
    /// The author's words for the writer and the outliner.
    pub instruction: String,
    jobs: Vec<TaskJob>,
}

pub struct Running {
    pub id: u64,
    pub status: String,
    /// By the author, and not by leaving a chapter.
    pub was_asked_for: bool,
    pub is_step: bool,
}

/// What the author can choose while a task is under way.
pub enum WhileWaiting {
    Stop,
    GiveUp(u64),
    QueueDeepCheck,
}

impl Message for WhileWaiting {}

impl Tasks {
    /// What the model is doing, if its task is one that was asked for, or else one that was not.
    pub fn status(&self, was_asked_for: bool) -> Option<&str> {
        let own = self.running.as_ref().filter(|it| it.was_asked_for == was_asked_for);
        own.map(|it| it.status.as_str()).filter(|it| !it.is_empty())
    }

    pub fn is_in_the_loop(&self) -> bool {
        self.running.as_ref().is_some_and(|it| it.is_step)
    }

    pub fn submit(&mut self, task: Task, session: &Session, settings: &ModelSettings) -> u64 {
        self.last_id += 1;
        let tally = if matches!(task, Task::Step { .. }) { self.tally.clone() } else { Tally::default() };
        let (folder, contents) = (session.folder().clone(), session.contents().clone());
        let job = ModelJob { id: self.last_id, task, folder, contents, settings: settings.clone(), tally };
        self.jobs.push(TaskJob::Start(job.into()));
        self.last_id
    }

    /// Stops the running task, and any that was to follow. Its result is still taken.
    pub fn stop(&mut self) {
        self.next = None;
        if let Some(running) = &self.running {
            self.jobs.push(TaskJob::Stop(running.id));
        }
    }

    pub fn stop_one(&mut self, id: u64) {
        self.jobs.push(TaskJob::Stop(id));
    }

    /// Stops it, and makes way for another at once.
    pub fn abandon(&mut self) {
        self.stop();
        self.running = None;
    }

    pub fn take_jobs(&mut self) -> Vec<TaskJob> {
        std::mem::take(&mut self.jobs)
    }
}
