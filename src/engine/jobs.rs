//! What a session asks of other threads, and what they report.

use std::any::Any;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::analysis::Analysis;
use crate::ledger::ModelWork;
use crate::project::{Change, Conflict, Contents, Folder, Holder, Place, Step, Writer};

/// The result of a front end's own task, in a type that only it knows.
pub type Reply = Box<dyn Any + Send>;
pub type Query = Box<dyn FnOnce() -> Reply + Send>;
pub type StoreTask = Box<dyn FnOnce(&mut dyn Store) -> Result<Option<Reply>> + Send>;
pub type Reporter = Arc<dyn Fn(JobReport) + Send + Sync>;

/// The story on disk, as a task on the thread that saves may use it.
pub trait Store {
    fn folder(&self) -> &Folder;
    /// It is opened if need be, which gives a loose manuscript its history.
    fn writer(&mut self) -> Result<&mut Writer>;
    fn writer_if_open(&mut self) -> Option<&mut Writer>;
    /// Fails if some text could not be saved.
    fn require_saved(&self) -> Result<()>;
    /// Gives up saving what is now safe in another place.
    fn forget_unsaved(&mut self);
}

pub enum Job {
    Read(ReadJob),
    Write(WriteJob),
    /// The story is here now.
    Follow(Folder),
}

pub enum ReadJob {
    Analyse {
        revision: u64,
        contents: Contents,
    },
    Query(Query),
    /// Freeing a novel's analysis takes longer than a frame may.
    Discard(Arc<Analysis>),
}

pub enum WriteJob {
    Save {
        revision: u64,
        change: Change,
    },
    KeepPlace(Place),
    Poll,
    Settle(Conflict),
    Forget(String),
    Task(StoreTask),
    /// Each is answered with `JobReport::Answered`.
    Awaited(Awaited),
    Close,
}

pub enum Awaited {
    Step { step: Step, confirmed: bool },
    Reload(Option<String>),
    Restore(u64),
    TakeOver,
    Task(StoreTask),
    Change(StoreTask),
}

pub enum Answer {
    /// `shows_change` if the author will want to see where the text differs.
    Reloaded {
        contents: Contents,
        message: String,
        shows_change: bool,
        reply: Option<Reply>,
    },
    TookOver {
        contents: Contents,
        place: Option<Place>,
    },
    CrossesOutsideEdit(String),
    Done(Option<Reply>),
    Refused(String),
}

pub struct SaveFailure {
    pub cause: String,
    /// Where the unsaved text is kept meanwhile.
    pub rescue: Option<PathBuf>,
    pub holder: Option<Holder>,
}

pub enum JobReport {
    Analysed { revision: u64, analysis: Arc<Analysis> },
    ReadingFailed(String),
    Saved { revision: u64, failure: Option<SaveFailure> },
    Answered(Answer),
    ChangedOutside,
    ModelWork(Arc<ModelWork>),
    Conflicts(Vec<Conflict>),
    Moved(Folder),
    Reply(Reply),
    Alert(String),
}
