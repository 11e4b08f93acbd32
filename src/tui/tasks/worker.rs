//! Work with a model, each task on a thread of its own. Typing never waits for one.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use anyhow::Result;
use futures_util::future::LocalBoxFuture;
use tokio::sync::watch;

use super::task::{ModelJob, Outcome, Task, TaskReport, TaskReporter};
use crate::deep_check::{self, Progress, Studied, Study};
use crate::drafting::{self, Rewording, Watcher};
use crate::engine::{panics, yield_to_typing};
use crate::llm::{Caps, Client, Usage};
use crate::manuscript::{capitalise, counted};
use crate::models::{Models, Subject, block_on};
use crate::project::{Contents, Folder, clock};
use crate::{insight, play};

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    GoOn,
    /// Finish the requests under way, and make no more.
    WindDown,
    Stop,
}

struct Worker<'a> {
    id: u64,
    folder: &'a Folder,
    models: Models,
    report: &'a TaskReporter,
    orders: watch::Receiver<Order>,
    started: Instant,
    earlier: (Usage, Duration),
    status: RefCell<String>,
}

pub fn run(job: ModelJob, report: &TaskReporter, orders: watch::Receiver<Order>) {
    yield_to_typing();
    let ModelJob { id, task, folder, mut contents, settings, tally } = job;
    let work = AssertUnwindSafe(|| -> Result<Outcome> {
        // The last task's work may not have reached the screen yet.
        if !matches!(task, Task::Narrate(_)) {
            contents.models = folder.model_work().into();
        }
        rayon::ThreadPoolBuilder::new().build()?.install(|| {
            let worker = Worker {
                id,
folder: &folder,
                models: Models::new(settings, contents.work().profile),
report,
                orders,
                started: Instant::now(),
                earlier: tally.lock().map(|it| *it).unwrap_or_default(),
                status: RefCell::default(),
            };
            let outcome = block_on(async {
                tokio::select! { outcome = worker.work(task, contents) => outcome, outcome = worker.keep_time() => outcome }
            })?;
            if let Ok(mut tally) = tally.lock() { *tally = worker.so_far(); }
            outcome
        })
    });
    let outcome = match catch_unwind(work) {
        Ok(outcome) => outcome.unwrap_or_else(|error| Outcome::Failed(error.to_string())),
        Err(_) => Outcome::Failed(format!("the model's task stopped on {}", panics::last())),
    };
    report(id, TaskReport::Ended(outcome.into()));
}

impl Watcher for Worker<'_> {
    fn status(&self, status: &str) {
        self.status.replace(status.into());
        self.tell();
    }

    fn text(&self, file: &str, text: &str) {
        (self.report)(self.id, TaskReport::Streamed { file: file.into(), text: text.into() });
    }

    fn unless_stopped<'a>(&'a self, work: LocalBoxFuture<'a, ()>) -> LocalBoxFuture<'a, bool> {
        Box::pin(async { self.or_stop(work).await.is_none() })
    }
}

impl Worker<'_> {
    /// `None` if it was stopped first.
    async fn or_stop<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let mut orders = self.orders.clone();
        tokio::select! { biased; _ = orders.wait_for(|it| *it == Order::Stop) => None, done = work => Some(done) }
    }

    fn so_far(&self) -> (Usage, Duration) {
        (self.earlier.0 + self.models.meter.this_run(), self.earlier.1 + self.started.elapsed())
    }

    fn tell(&self) {
        let (doing, (usage, time)) = (self.status.borrow(), self.so_far());
        let status = format!("{doing} · {} · {}", usage.short(), clock::lasting(time));
        if !doing.is_empty() {
            (self.report)(self.id, TaskReport::Status(status));
        }
    }

    /// Never ends.
    async fn keep_time<T>(&self) -> T {
        let (mut orders, mut ticks) = (self.orders.clone(), tokio::time::interval(Duration::from_secs(1)));
        loop {
            tokio::select! { _ = ticks.tick() => self.tell(), Ok(()) = orders.changed() => {} }
            if *orders.borrow() == Order::WindDown {
                self.models.meter.for_this_run.set(Caps { tokens: Some(0), cost: None });
            }
        }
    }

    fn cost(&self) -> String {
        let notes = self.models.meter.notes().into_iter().map(|note| format!(" {}.", capitalise(&note)));
        let (usage, time) = self.so_far();
        format!("It took {} and {}.{}", usage.short(), clock::lasting(time), notes.collect::<String>())
    }

    async fn work(&self, task: Task, contents: Contents) -> Result<Outcome> {
        let subject = |contents| Subject::new(self.folder.clone(), contents);
        Ok(match task {
            Task::List(profile) => {
                let listed = self.or_stop(Client::models(&profile)).await;
                listed.map_or(Outcome::Nothing, |it| Outcome::Listed(profile, it.map_err(|failure| failure.message)))
            }
            Task::Try(profile) => {
                let tried = self.or_stop(deep_check::try_out(&profile, self.models.meter.clone())).await;
                tried.map_or(Outcome::Nothing, |it| {
                    Outcome::Tried(profile, it.map(|trial| trial.said).map_err(|failure| failure.message))
                })
            }
            Task::Spending => Outcome::Spending(deep_check::spending(&self.models.meter)),
            Task::Estimate(study) => {
                let estimate = study.estimate(&subject(contents).analysis, &self.models)?;
                Outcome::Estimated(study, estimate)
            }
            Task::Study(study) => self.study(&study, subject(contents), true).await,
            Task::Step { step, instruction } => Outcome::Stepped(
                step.take(&mut subject(contents), &self.models, &instruction, self).await?,
                self.cost(),
            ),
            Task::Passage { site, instruction } => Outcome::Passage(
                site.write(&mut subject(contents), &self.models, &instruction, self).await?,
                self.cost(),
            ),
            Task::Reword { finding, whole } => Outcome::Reworded(
                Rewording::of_finding(&finding, whole, &mut subject(contents), &self.models, self).await?,
                self.cost(),
            ),
            Task::Review(only) => Outcome::Reviewed(
                drafting::review(&mut subject(contents), &self.models, &only, self).await,
                self.cost(),
            ),
            Task::Narrate(cue) => {
                let scene = play::narrate(self.folder, &contents, &cue, &self.models, self).await?;
                Outcome::Narrated(
                    scene,
                    self.models.meter.remarks_on_replies().iter().map(|it| format!("{}. ", capitalise(it))).collect(),
                )
            }
            Task::Update(kept) => {
                let reader = kept.lock().map(|mut it| std::mem::take(&mut *it)).unwrap_or_default();
                let mut subject = Subject::read_by(reader, self.folder.clone(), contents);
                let ending = play::update(&mut subject, &self.models, self).await;
                if let Ok(mut kept) = kept.lock() {
                    *kept = subject.reader;
                }
                Outcome::Updated(ending)
            }
            Task::Insight(analysis) => {
                let charts =
                    insight::charts(&analysis, &analysis.findings.iter().filter(|it| it.stands()).collect::<Vec<_>>());
                Outcome::Insight(analysis, charts)
            }
            Task::Bench { benching, spends } => {
                match self.or_stop(benching.work(spends, &self.models, &|progress| self.status(progress))).await {
                    Some(benched) => Outcome::Benched(benched?),
                    None => Outcome::Said(format!(
                        "Stopped. A comparison goes on from there if it is run again. {}",
                        self.cost()
                    )),
                }
            }
            Task::Export(order) => Outcome::Exported(order.clone(), order.run(self.folder, &contents)?),
            Task::CatchUp { since, current } => match deep_check::backlog(&contents, &since, current) {
                (due, unread) if due.is_empty() => {
                    if unread > 0 {
                        Outcome::Unread(unread)
                    } else {
                        Outcome::Nothing
                    }
                }
                (due, _) => {
                    self.study(
                        &Study { only: Some(due), keeps_others: true, ..Study::default() },
                        subject(contents),
                        false,
                    )
                    .await
                }
            },
        })
    }

    async fn study(&self, study: &Study, mut subject: Subject, was_asked_for: bool) -> Outcome {
        let standing = |subject: &Subject| -> BTreeSet<String> {
            subject.analysis.findings.iter().filter(|it| it.stands()).map(|it| it.id.clone()).collect()
        };
        let (before, state) = (standing(&subject), RefCell::<Studied>::default());
        let tell = |progress: Progress| self.status(&progress.stage());
        let is_stopped = self.or_stop(study.run(&mut subject, &self.models, &state, &tell)).await.is_none();
        let (state, usage, done) =
            (state.into_inner(), self.models.meter.this_run(), if study.judges { "checked" } else { "read" });
        let notes =
            self.models.meter.notes().into_iter().map(|note| format!(" {}.", capitalise(&note))).collect::<String>();
        let shortfall = state.shortfall(&subject.analysis.book, done).join(" ");
        let dropped: usize = subject.analysis.covered().iter().map(|it| it.dropped).sum();
        let dropped = if dropped > 0 {
            format!(" Dropped for a quote that is not in the text: {dropped}.")
        } else {
            String::new()
        };
        match () {
            _ if is_stopped => {
                Outcome::Said(format!("Stopped, after {}. What was done is kept. {shortfall}", usage.short()))
            }
            _ if !state.is_complete() => {
                Outcome::Failed(format!("{shortfall} What was done is kept{}", notes.trim_end_matches('.')))
            }
            _ if was_asked_for => {
                let new = counted(standing(&subject).difference(&before).count(), "new finding");
                Outcome::Said(format!("The model has {done} it: {new}. It took {usage}.{dropped}{notes}"))
            }
            _ => Outcome::Nothing,
        }
    }
}
