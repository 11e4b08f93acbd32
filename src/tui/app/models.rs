//! Setting models to work on the story, and taking what they report.

use super::App;
use crate::manuscript::counted;
use crate::project::Contents;
use crate::tui::actions::Action;
use crate::tui::dialog::{Choice, Dialog, Item};
use crate::tui::jobs::{Job, ModelJob, Task, Told, WriteJob};
use crate::workflow::models::{Estimate, Study};

#[derive(Default)]
pub struct Modelling {
    last_id: u64,
    /// The task that is at work on the story, and how it stands. There is one at a time, so none is paid for twice.
    pub(super) running: Option<(u64, String)>,
    next: Option<Task>,
    /// The short task whose answer the open dialog is waiting for.
    awaited: Option<u64>,
    /// The story as it was opened or imported. A model is not set to read that unasked.
    pub(super) given: Contents,
    /// The chapter that the cursor was in, and the revision that reading last caught up with.
    last_seen: Option<(Option<usize>, u64)>,
    has_told_of_unread: bool,
}

const WAITING: &str = "One moment";

impl App {
    /// What the model at work is doing.
    pub fn model_status(&self) -> Option<&str> {
        self.models.running.as_ref().map(|(_, status)| status.as_str()).filter(|it| !it.is_empty())
    }

    fn submit_task(&mut self, task: Task) -> u64 {
        self.models.last_id += 1;
        let (id, contents, settings) =
            (self.models.last_id, self.contents.clone(), self.settings.preferences.models.clone());
        self.jobs.push(Job::Model(Box::new(ModelJob { id, task, contents, settings })));
        id
    }

    pub(super) fn start_task(&mut self, task: Task) {
        if self.models.running.is_some() {
            self.models.next = Some(task);
            return self.say("That will start when the model has done with its present task.");
        }
        self.save();
        self.models.running = Some((self.submit_task(task), String::new()));
    }

    /// Keeps a dialog open meanwhile, so that the answer takes no keys meant for the text.
    pub(super) fn await_task(&mut self, doing: &str, task: Task) {
        let id = self.submit_task(task);
        self.models.awaited = Some(id);
        let on_close = Choice::run(move |app| app.jobs.push(Job::Stop(id)));
        self.open(Dialog { on_close, ..Dialog::page(WAITING, &format!("{doing}… Esc gives up.")) });
    }

    pub(super) fn stop_task(&mut self) {
        self.models.next = None;
        self.jobs.extend(self.models.running.as_ref().map(|(id, _)| Job::Stop(*id)));
    }

    pub(super) fn offer_to_stop(&mut self) {
        let items = vec![
            Item::new("Let it go on", "", Choice::Nothing),
            Item::run("Stop it", "what is done is kept", App::stop_task),
            Item::run("Check the book deeply after that", "", |app| app.ask_to_study(true)),
        ];
        self.open(Dialog::menu("A model is at work", items, 0).introduced(self.model_status().unwrap_or_default()));
    }

    /// `None`, with the way to set one up on screen, if there is no model.
    pub(super) fn needs_model(&mut self) -> Option<()> {
        let is_set_up = self.settings.preferences.models.is_set_up();
        if !is_set_up {
            self.choose_provider("That needs a model, and none is set up yet. Where is yours?");
        }
        is_set_up.then_some(())
    }

    pub(super) fn ask_to_study(&mut self, judges: bool) {
        if self.needs_model().is_some() {
            self.await_task("Working out the cost", Task::Estimate(Study { judges, ..Study::default() }));
        }
    }

    fn offer_study(&mut self, study: Study, estimate: &Estimate) {
        let due: Vec<usize> = estimate.to_read.union(&estimate.to_judge).copied().collect();
        let start =
            |label: String, study: Study| Item::run(label, "", move |app| app.start_task(Task::Study(study.clone())));
        if due.is_empty() {
            return self.say(estimate.describe());
        } else if !estimate.is_large() && study.judges {
            self.say(estimate.describe());
            return self.start_task(Task::Study(study));
        }
        let here = self.shown_part().and_then(|part| part.chapter).filter(|at| due.contains(at) && due.len() > 1);
        let mut items = vec![start("Go ahead".into(), study.clone())];
        items.extend(
            here.map(|at| {
                start(format!("Only {}", self.part_name()), Study { only: Some([at].into()), ..study.clone() })
            }),
        );
        items.push(Item::new("Not now", "", Choice::Nothing));
        let intro = format!(
            "{} You can write meanwhile, and stop it at any time without losing what is done.",
            estimate.describe()
        );
        let title = if study.judges { "Deep check" } else { "Have a model read the book?" };
        self.open(Dialog::menu(title, items, 0).introduced(&intro));
    }

    /// Has a model read whatever the author has written and left.
    pub(super) fn catch_up(&mut self) {
        let (settings, current) = (&self.settings.preferences.models, self.shown_part().and_then(|part| part.chapter));
        let is_free = self.models.running.is_none() && self.analysis.is_some() && !self.is_read_only();
        if !settings.is_set_up() || settings.is_manual || !is_free {
            return;
        }
        match self.models.last_seen {
            Some((chapter, _)) if chapter == current => {}
            Some((_, revision)) if revision == self.revision => self.models.last_seen = Some((current, revision)),
            seen => {
                // The chapter that the story opens at may be waiting to be read, once it is left.
                self.models.last_seen = Some((current, if seen.is_some() { self.revision } else { u64::MAX }));
                self.start_task(Task::CatchUp { since: self.models.given.clone(), current });
            }
        }
    }

    pub(super) fn after_import(&mut self) {
        let settings = &self.settings.preferences.models;
        self.models.given = self.contents.clone();
        if settings.is_set_up() && !settings.is_manual {
            self.ask_to_study(false);
        }
    }

    pub(super) fn show_status(&mut self, id: u64, status: String) {
        self.models.running.iter_mut().filter(|(own, _)| *own == id).for_each(|(_, shown)| shown.clone_from(&status));
    }

    pub(super) fn take_told(&mut self, id: u64, told: Told) {
        let has_run = self.models.running.take_if(|(own, _)| *own == id).is_some();
        let is_awaited = self.models.awaited.take_if(|own| *own == id).is_some()
            && self.dialog.take_if(|it| it.title == WAITING).is_some();
        self.jobs.push(Job::Write(WriteJob::Poll));
        match told {
            _ if !has_run && !is_awaited => {}
            Told::Listed(profile, listed) => self.choose_model(profile, listed),
            Told::Tried(profile, outcome) => self.finish_set_up(profile, outcome),
            Told::Spending(lines) => self.open(Dialog::page("Spending", &lines.join("\n"))),
            Told::Estimated(study, estimate) => self.offer_study(study, &estimate),
            Told::Unread(count) if !std::mem::replace(&mut self.models.has_told_of_unread, true) => {
                let (count, key) = (counted(count, "chapter"), self.key_for(Action::ReadWithModel));
                self.say(format!("No model has read {count} of this book. {key} offers “Have a model read the book”."));
            }
            Told::Said(notice) => self.say(notice),
            Told::Failed(cause) => self.alert = Some(cause),
            Told::Unread(_) | Told::Nothing => {}
        }
        self.models.next.take_if(|_| has_run).into_iter().for_each(|task| self.start_task(task));
    }
}
