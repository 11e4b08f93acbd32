//! Setting models to work on the story, and taking what they report.

use super::App;
use crate::deep_check::{Estimate, Study};
use crate::drafting::{Ending, Move, Rewording, Violation};
use crate::manuscript::counted;
use crate::project::{Actor, Contents};
use crate::tui::actions::Action;
use crate::tui::dialog::{Choice, Dialog, Item};
use crate::tui::jobs::{Job, ModelJob, Tally, Task, Told, WriteJob};

pub struct Running {
    id: u64,
    status: String,
    /// By the author, and not by leaving a chapter.
    pub was_asked_for: bool,
    is_step: bool,
}

#[derive(Default)]
pub struct Modelling {
    last_id: u64,
    /// The task that is at work on the story, and how it stands. There is one at a time, so none is paid for twice.
    pub(super) running: Option<Running>,
    next: Option<Task>,
    /// The short task whose answer the open dialog is waiting for.
    awaited: Option<u64>,
    /// The story as it was opened or imported. A model is not set to read that unasked.
    pub(super) given: Contents,
    /// The chapter that the cursor was in, and the revision that reading last caught up with.
    last_seen: Option<(Option<usize>, u64)>,
    has_told_of_unread: bool,
    last_failure: Option<String>,
    /// No key has come since the author asked for something, so its result may take the screen.
    pub(super) is_watched: bool,
    /// A task's result is being taken, so whatever starts now follows from it and not from a key.
    is_told: bool,
    tally: Tally,
    pub(super) stream: Option<super::streaming::Stream>,
    /// A model's version that is yet to be taken or left.
    pub(super) offer: Option<Rewording>,
    /// A fingerprint of the draft last refused, and why it was.
    pub(super) blocked: Option<(String, Vec<Violation>)>,
    /// The acceptance of a revision that has passed, which holds until the story changes.
    pub(super) passed: Option<(Move, u64)>,
    pub(super) instruction: String,
    pub(super) brief_row: usize,
}

const AT_WORK: &str = "A model is at work";
const WAITING: &str = "One moment";

impl App {
    /// What the model is doing, if its task is one that was asked for, or else one that was not.
    pub fn model_status(&self, was_asked_for: bool) -> Option<&str> {
        let own = self.models.running.as_ref().filter(|it| it.was_asked_for == was_asked_for);
        own.map(|it| it.status.as_str()).filter(|it| !it.is_empty())
    }

    pub fn is_in_the_loop(&self) -> bool {
        self.models.running.as_ref().is_some_and(|it| it.is_step)
    }

    pub fn is_drafting(&self) -> bool {
        self.is_in_the_loop() && self.models.stream.is_some()
    }

    pub(super) fn is_running(&self, id: u64) -> bool {
        self.models.running.as_ref().is_some_and(|it| it.id == id)
    }

    pub(super) fn has_waited(&self) -> bool {
        self.models.is_watched && self.dialog.is_none()
    }

    pub(super) fn submit_task(&mut self, task: Task) -> u64 {
        self.models.last_id += 1;
        let (id, contents, settings) =
            (self.models.last_id, self.contents.clone(), self.settings.preferences.models.clone());
        let tally = if matches!(task, Task::Step { .. }) { self.models.tally.clone() } else { Tally::default() };
        self.jobs.push(Job::Model(Box::new(ModelJob { id, task, contents, settings, tally })));
        id
    }

    pub(super) fn tell_of_failure(&mut self, cause: String) {
        (self.models.last_failure, self.alert) = (Some(cause.clone()), Some(cause));
    }

    pub(super) fn start_task(&mut self, task: Task) {
        let (was_asked_for, is_step) = (!matches!(task, Task::CatchUp { .. }), matches!(task, Task::Step { .. }));
        // Trying again supersedes the last failure.
        self.alert.take_if(|it| was_asked_for && self.models.last_failure.as_ref() == Some(it));
        self.models.is_watched |= was_asked_for && !self.models.is_told;
        if self.models.running.is_some() {
            self.models.next = Some(task);
            return self.say("That will start when the model has done with its present task.");
        }
        self.save();
        if !self.models.is_told {
            self.models.tally = Tally::default();
        }
        match &task {
            Task::Step { step, .. } => self.file_for(step).into_iter().for_each(|file| self.expect_stream(file, false)),
            Task::Narrate(_) => {
                self.contents.work().files.pop().into_iter().for_each(|it| self.expect_stream(it.name, true))
            }
            Task::Passage { site, .. } => self.expect_stream(site.file.clone(), site.bytes.is_empty()),
            _ => {}
        }
        let status = if was_asked_for { "Starting" } else { "" }.into();
        self.models.running = Some(Running { id: self.submit_task(task), status, was_asked_for, is_step });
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
        self.jobs.extend(self.models.running.as_ref().map(|it| Job::Stop(it.id)));
    }

    pub(super) fn offer_to_stop(&mut self) {
        let items = vec![
            Item::new("Let it go on", "", Choice::Nothing),
            Item::run("Stop it", "what is done is kept", App::stop_task),
            Item::run("Check the book deeply after that", "", |app| app.ask_to_study(true)),
        ];
        self.open(Dialog::menu(AT_WORK, items, 0).introduced(self.model_status(true).unwrap_or_default()));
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
        if settings.is_set_up() && !settings.is_manual && self.play.is_none() {
            self.ask_to_study(false);
        }
    }

    pub(super) fn show_status(&mut self, id: u64, status: String) {
        self.models.running.iter_mut().filter(|it| it.id == id).for_each(|it| it.status.clone_from(&status));
    }

    pub(super) fn take_told(&mut self, id: u64, told: Told) {
        let has_run = self.models.running.take_if(|it| it.id == id).is_some();
        let is_awaited = self.models.awaited.take_if(|own| *own == id).is_some()
            && self.dialog.take_if(|it| it.title == WAITING).is_some();
        self.jobs.push(Job::Write(WriteJob::Poll));
        self.models.is_told = has_run;
        // A fresh look then tells whether more of the page is waiting.
        if self.play.as_mut().and_then(|play| play.updating.take_if(|own| *own == id)).is_some() {
            self.looked_at = None;
        }
        match told {
            Told::Stepped(stepped, cost) if has_run => self.take_step(stepped, &cost),
            Told::Passage(passage, cost) if has_run => self.take_passage(passage, &cost),
            Told::Narrated(scene, remarks) if has_run => self.take_scene(scene, remarks),
            Told::Narrated(scene, _) => self.forget(&scene.spent),
            Told::Updated(Ending::Failed(failure)) => {
                self.say(format!("The journal is behind, since {}.", failure.message))
            }
            _ if !has_run && !is_awaited => {}
            Told::Listed(profile, listed) => self.choose_model(profile, listed),
            Told::Tried(profile, outcome) => self.finish_set_up(profile, outcome),
            Told::Spending(lines) => self.open(Dialog::page("Spending", &lines.join("\n"))),
            Told::Estimated(study, estimate) => self.offer_study(study, &estimate),
            Told::Unread(count) if !std::mem::replace(&mut self.models.has_told_of_unread, true) => {
                let (count, key) = (counted(count, "chapter"), self.key_for(Action::ReadWithModel));
                self.say(format!("No model has read {count} of this book. {key} offers “Have a model read the book”."));
            }
            Told::Reworded(rewording, cost) => self.offer_rewording(rewording, &cost),
            Told::Reviewed(ending, cost) if self.tell_ending(&ending, &cost) => {
                self.say(format!("The critic has done. “The reader's pass” in the palette has the reports. {cost}"))
            }
            Told::Exported(order, exported) => self.take_export(order, exported),
            Told::Insight(analysis, charts) => self.open_insight(analysis, charts),
            Told::Benched(benched) => self.take_benched(benched, is_awaited || self.has_waited()),
            Told::Said(notice) => self.say(notice),
            Told::Failed(cause) => {
                has_run.then(|| self.land(Actor::Model, |_| Ok(String::new())));
                self.tell_of_failure(cause)
            }
            Told::Stepped(..)
            | Told::Passage(..)
            | Told::Reviewed(..)
            | Told::Updated(_)
            | Told::Unread(_)
            | Told::Nothing => {}
        }
        self.models.next.take_if(|_| self.models.running.is_none()).into_iter().for_each(|task| self.start_task(task));
        self.models.is_told = false;
        self.dialog.take_if(|it| it.title == AT_WORK && self.models.running.is_none());
    }
}
