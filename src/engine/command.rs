//! What a front end can ask of a session, and what it is told.

use std::sync::Arc;

use super::jobs::{Query, Reply, StoreTask};
use crate::ledger::ModelWork;
use crate::manuscript::Edit;
use crate::project::{Actor, Conflict, Contents, Place, Step};

pub enum Command {
    /// Typing. It is saved shortly, and edits in a row with the same `group` are one undo step.
    Edit {
        file: String,
        edit: Edit,
        what: String,
        group: u64,
    },
    /// One undo step. `revision` is the one that `after` was worked out from.
    Change {
        what: String,
        revision: u64,
        after: Box<Contents>,
    },
    /// Makes ready for a model's text. A passage only adds to the author's text, so it can be kept at any point.
    OpenStream {
        file: String,
        is_passage: bool,
    },
    /// All that the stream's file would hold if the model stopped now. It is shown, and not saved.
    Stream(String),
    /// Takes any stream away, and then makes a change that was worked out from `Session::without_stream`.
    EndStream {
        actor: Actor,
        change: Option<(String, Box<Contents>)>,
    },
    SetModelWork(Arc<ModelWork>),
    Save,
    KeepPlace(Place),
    /// Looks for another program's changes.
    Poll,
    /// Removes the other version of a file, once the author's choice is on disk.
    Settle(Conflict),
    /// Forgets a reply whose text is now in the story.
    Forget(String),
    /// Work for the thread that reads. Only the newest that is waiting is done.
    Query(Query),
    /// Work for the thread that saves, after all that came before it.
    OnStore(StoreTask),
    /// The session `is_waiting` until any of these last six is answered.
    AwaitStore(StoreTask),
    /// The same, for work that changes the files.
    AwaitChange(StoreTask),
    Step {
        step: Step,
        confirmed: bool,
    },
    Restore(u64),
    /// With a description, what changed on disk is the author's own work.
    Reload(Option<String>),
    TakeOver,
}

/// Why a command changed nothing.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("Nothing can be changed until you take the story over.")]
    ReadOnly,
    /// The file is of a kind that is read and never written.
    #[error("{0}.")]
    NeverWritten(String),
    #[error("A model is writing there. Stop it first, or wait until it has done.")]
    Streaming,
    #[error("The story changed meanwhile, so nothing was done. Try again.")]
    Stale,
}

/// What a report has come to.
pub enum Update {
    /// The session has a new analysis, of the text as it stands.
    Analysed,
    ReadingFailed(String),
    /// The text has been read again from the disk. `old` is what it was, if it differs.
    Reloaded {
        old: Option<Box<Contents>>,
        shows_change: bool,
    },
    /// The file that a model was writing in changed on disk.
    StreamBroken,
    TookOver(Option<Place>),
    /// The undo would take back another program's change, so it needs the author's word.
    CrossesOutsideEdit(String),
    /// The first failure since a save last worked.
    SaveFailed,
    Conflicts(Vec<Conflict>),
    Reply(Reply),
    /// Worth a moment's notice.
    Said(String),
    /// To be shown until it is dismissed.
    Alert(String),
}
