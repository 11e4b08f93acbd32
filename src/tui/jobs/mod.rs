//! Work done off the screen's thread: one thread reads the story, one writes it, and others wait on models.

mod benching;
mod modelling;
mod reading;
mod saving;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::thread::{Builder, JoinHandle};

use anyhow::{Context, Result, anyhow};

use super::actions::Action;
use super::app::Preview;
use super::theme::Toned;
use crate::brief::Card;
use crate::engine::Analysis;
use crate::exchange::import::Import;
use crate::ledger::{Entry, ModelWork, Report};
use crate::play::Memory;
use crate::project::{Change, Conflict, Contents, Folder, Holder, Place, Step, Summary, Watch};
use modelling::Order;

pub use benching::{Benched, Benching};
pub use modelling::{ModelJob, Tally, Task, Told};
#[cfg(test)]
pub use saving::Saver;

pub type Events = tokio::sync::mpsc::UnboundedSender<Event>;

pub enum Job {
    Read(ReadJob),
    Write(WriteJob),
    Model(Box<ModelJob>),
    Stop(u64),
    /// The story is here now.
    Follow(Folder),
}

pub enum ReadJob {
    Analyse {
        revision: u64,
        contents: Contents,
    },
    Look {
        analysis: Arc<Analysis>,
        paragraph: u32,
    },
    /// Freeing a novel's analysis takes longer than a frame may.
    Discard(Arc<Analysis>),
}

pub enum WriteJob {
    Save {
        revision: u64,
        change: Change,
    },
    KeepPlace(Place),
    /// Looks for another program's changes.
    Poll,
    History,
    Examine,
    CutReplies,
    KeepLog,
    Compare(u64),
    Snapshot(String),
    Settle(Conflict),
    Shelve(Report),
    /// A reply whose text is now in the story.
    Forget(String),
    Prefer(Vec<String>, toml_edit::Item),
    SaveElsewhere {
        contents: Contents,
        place: Place,
        to: PathBuf,
    },
    /// The screen holds keys back until one of these is answered, with `Event::Answered`.
    Awaited(Awaited),
    Close,
}

pub enum Awaited {
    Step {
        step: Step,
        confirmed: bool,
    },
    /// With a description, what changed on disk is the author's own work.
    Reload(Option<String>),
    Restore(u64),
    Preview(Box<Preview>),
    Import(Import),
    TakeOver,
    /// Asks for nothing, so that the action follows everything saved before it.
    Before(Action),
}

pub enum Answer {
    /// `shows_change` puts the cursor where the text differs; otherwise it stays on its words.
    Replaced {
        contents: Contents,
        message: String,
        shows_change: bool,
    },
    Previewed(Box<Preview>),
    Imported {
        contents: Contents,
        said: Vec<String>,
    },
    TookOver {
        contents: Contents,
        place: Option<Place>,
    },
    CrossesOutsideEdit(String),
    Proceed(Action),
    Refused(String),
}

pub struct SaveFailure {
    pub cause: String,
    /// Where the unsaved text is kept meanwhile.
    pub rescue: Option<PathBuf>,
    pub holder: Option<Holder>,
}

pub enum Event {
    Input(crossterm::event::Event),
    Hangup,
    Interrupt,
    Redraw,
    /// A program that had the terminal has ended.
    Returned(std::io::Result<std::process::ExitStatus>),
    Analysed {
        revision: u64,
        analysis: Arc<Analysis>,
    },
    Looked {
        card: Card,
        journal: Vec<Entry>,
        memory: Option<Memory>,
    },
    Saved {
        revision: u64,
        failure: Option<SaveFailure>,
    },
    Answered(Answer),
    ChangedOutside,
    ModelWork(Arc<ModelWork>),
    ModelAtWork {
        id: u64,
        status: String,
    },
    /// All that a file would hold if the model stopped now.
    Streamed {
        id: u64,
        file: String,
        text: String,
    },
    ModelDone {
        id: u64,
        told: Told,
    },
    Conflicts(Vec<Conflict>),
    History(Vec<Summary>),
    /// When each came, and all of it.
    CutReplies(Vec<(String, String)>),
    Compared {
        id: u64,
        difference: Vec<Toned>,
        removed: String,
    },
    SavedElsewhere(PathBuf),
    Moved(Folder),
    ReadingFailed(String),
    Examined(Vec<crate::doctor::Remark>),
    /// Shown until the next key.
    Said(String),
    /// Shown until it is dismissed.
    Notice(String),
}

pub struct Jobs {
    reads: Sender<ReadJob>,
    writes: Sender<WriteJob>,
    /// The revision last asked for, which makes any other reading stale.
    latest: Arc<AtomicU64>,
    saver: JoinHandle<Result<()>>,
    tasks: Vec<(u64, tokio::sync::watch::Sender<Order>, JoinHandle<()>)>,
    folder: Folder,
    events: Events,
    watch: Watch,
}

fn watch(folder: &Folder, writes: &Sender<WriteJob>) -> Watch {
    let writes = writes.clone();
    Watch::start(folder.clone(), move || drop(writes.send(WriteJob::Poll)))
}

impl Jobs {
    pub fn start(folder: Folder, seen: Contents, is_read_only: bool, events: Events) -> Result<Jobs> {
        let ((reads, to_read), (writes, to_write), latest) = (channel(), channel(), Arc::new(AtomicU64::new(0)));
        let saver = saving::Saver::new(folder.clone(), seen, is_read_only, events.clone());
        let saver = Builder::new().spawn(move || saver.run(&to_write));
        let saver = saver.context("cannot start the thread that saves. Close some programs, or raise `ulimit -u`")?;
        let (for_reader, wanted) = (events.clone(), latest.clone());
        // Without it, each reading is refused as it is asked for.
        let _ = Builder::new().spawn(move || reading::run(&to_read, &wanted, &for_reader));
        Ok(Jobs { watch: watch(&folder, &writes), reads, writes, latest, saver, tasks: Vec::new(), folder, events })
    }

    pub fn submit(&mut self, job: Job) {
        if let Job::Read(ReadJob::Analyse { revision, .. }) = job {
            self.latest.store(revision, Ordering::Relaxed);
        }
        match job {
            Job::Read(job) => {
                if let Err(std::sync::mpsc::SendError(ReadJob::Analyse { .. })) = self.reads.send(job) {
                    let _ = self.events.send(Event::ReadingFailed(reading::CANNOT_START.into()));
                }
            }
            // If the saver has ended, `finish` says why.
            Job::Write(job) => drop(self.writes.send(job)),
            Job::Model(job) => {
                let (folder, events, (order, orders)) =
                    (self.folder.clone(), self.events.clone(), tokio::sync::watch::channel(Order::GoOn));
                self.tasks.retain(|(.., thread)| !thread.is_finished());
                let id = job.id;
                match Builder::new().spawn(move || modelling::run(*job, &folder, &events, orders)) {
                    Ok(thread) => self.tasks.push((id, order, thread)),
                    Err(error) => {
                        let told = Told::Failed(format!("the task cannot start: {error}. Close some programs"));
                        let _ = self.events.send(Event::ModelDone { id, told });
                    }
                }
            }
            Job::Follow(folder) => (self.watch, self.folder) = (watch(&folder, &self.writes), folder),
            Job::Stop(id) => self.tasks.iter().filter(|it| it.0 == id).for_each(|it| _ = it.1.send(Order::Stop)),
        }
    }

    /// Waits until everything submitted is on disk. After a hang-up, requests under way are left to finish.
    pub fn finish(mut self, hung_up: bool, lingering: &mut Vec<Lingering>) -> Result<()> {
        self.submit(Job::Write(WriteJob::Close));
        let saved = self.saver.join();
        for (_, order, thread) in self.tasks {
            order.send_if_modified(|own| {
                *own == Order::GoOn && {
                    *own = if hung_up { Order::WindDown } else { Order::Stop };
                    true
                }
            });
            if hung_up { lingering.push(Lingering { _order: order, thread }) } else { drop(thread.join()) }
        }
        saved.map_err(|_| anyhow!("saving stopped on an error of its own. Check the last thing you typed"))?
    }
}

/// A task that is finishing its request after its story has closed.
pub struct Lingering {
    _order: tokio::sync::watch::Sender<Order>,
    thread: JoinHandle<()>,
}

impl Lingering {
    pub fn wait(self) {
        let _ = self.thread.join();
    }
}
