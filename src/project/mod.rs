//! The folder, the sled store, operations and undo.

mod access;
mod anchor;
mod atomic;
pub mod clock;
mod conflicts;
mod contents;
mod documents;
mod exchanged;
mod folder;
mod history;
mod inbox;
mod intent;
mod listing;
mod lock;
mod model_settings;
mod model_work;
mod patch;
mod place;
mod preferences;
mod replies;
mod rescue;
mod roles;
mod soundness;
mod source;
mod store;
mod story_files;
mod tidy;
mod watch;
mod writer;

use std::path::{Path, PathBuf};

#[cfg(test)]
pub use atomic::{Moment, TRIP};
pub use conflicts::Conflict;
pub use contents::{Contents, EarlierBook, Splice, Text, Work};
pub use exchanged::{Exchange, Exchanged};
pub use folder::{Converted, Folder, name_encoding};
pub use history::{Actor, Step, Summary};
pub use inbox::{InboxWatch, Request};
pub use lock::Holder;
pub use model_settings::{ModelSettings, ROLES};
pub use model_work::{ModelOutput, ModelWorkStamp};
pub use place::Place;
pub use preferences::{KeymapName, Preferences};
pub use source::Source;
pub use story_files::{
    BRANCHES, CARD, DRAFTS, FORMAT, Goal, LOG, LORE, MANIFEST, OUTLINES, PLAN, PROPOSAL, SAMPLE, STORY_FILES,
    is_story_file,
};
pub use watch::Watch;
pub use writer::{Change, Outcome, Writer};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} does not exist. Check the path, or start a story with `throughline new DIR`", .0.display())]
    Missing(PathBuf),
    #[error("{} is empty. Write something in it, or start a story with `throughline new DIR`", .0.display())]
    Empty(PathBuf),
    #[error("{} has no .md or .txt files. Name a manuscript, or start a story with `throughline new DIR`", .0.display())]
    NoChapters(PathBuf),
    #[error("{} has over {}, more than one book can hold. Split it into the books of a series", .0.display(), .1)]
    TooLong(PathBuf, String),
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: String },
    #[error("cannot write {}: {cause}. Check that the disk has room and the folder is writable", path.display())]
    Unwritable { path: PathBuf, cause: std::io::Error },
    #[error("cannot write the history in {}: {cause}. Check that the disk has room and is writable", path.display())]
    StoreUnwritable { path: PathBuf, cause: std::io::Error },
    #[error("{} is in format {found}, and this throughline reads format {FORMAT}. Install a newer one; nothing was changed", path.display())]
    NewerFormat { path: PathBuf, found: u32 },
    #[error("{name}, line {line}: {cause}. Fix that line in an editor")]
    Malformed { name: String, line: usize, cause: String },
    #[error(
        "this story is open in another window ({0}). Quit that one first; `check`, `facts` and `card` work meanwhile"
    )]
    Held(Holder),
    #[error("this story is open in another window, which was asked to make the change: {0}")]
    HandOver(String),
    #[error("the other window ({0}) could not be closed from here. Quit it where it runs, then try again")]
    OutOfReach(Holder),
    #[error("{} is only read here. To change its text, import it into a project", .0.display())]
    Converted(PathBuf),
    #[error("{0} is only read here. To change its text, save it as Markdown beside the other chapters")]
    Document(String),
    #[error("{} has been moved, renamed or deleted. Put it back, or quit and open the story where it is now", .0.display())]
    Moved(PathBuf),
    #[error("{0} changed meanwhile, so nothing was done. Try again")]
    Stale(String),
    #[error("an entry cannot be written to {name}: {cause}. Nothing was changed")]
    Unserialisable { name: String, cause: String },
    #[error("the history is not being kept, since {0}")]
    NoHistory(String),
    #[error("the history has no change {0}. `throughline history` lists them")]
    NoSuchChange(String),
    #[error("the history store failed: {0}. Your files are safe; reopen the story to rebuild the store")]
    Store(String),
}

impl Error {
    /// For the log, which must have no name or text in it.
    pub fn kind(&self) -> &'static str {
        match self {
            Error::Unwritable { cause, .. } | Error::StoreUnwritable { cause, .. } => match cause.kind() {
                std::io::ErrorKind::StorageFull | std::io::ErrorKind::QuotaExceeded => "disk full",
                std::io::ErrorKind::PermissionDenied | std::io::ErrorKind::ReadOnlyFilesystem => "not allowed",
                _ => "unwritable",
            },
            Error::Missing(_) | Error::Empty(_) | Error::NoChapters(_) => "no story",
            Error::TooLong(..) => "too long",
            Error::Unreadable { .. } => "unreadable",
            Error::NewerFormat { .. } => "newer format",
            Error::Malformed { .. } | Error::Unserialisable { .. } => "malformed",
            Error::Held(_) | Error::OutOfReach(_) | Error::HandOver(_) => "held",
            Error::Converted(_) | Error::Document(_) => "read-only",
            Error::Moved(_) => "moved",
            Error::Stale(_) => "stale",
            Error::NoHistory(_) | Error::NoSuchChange(_) | Error::Store(_) => "history",
        }
    }
}

pub type Result<T> = std::result::Result<T, Error>;

/// Writes a file that is not the story's, whole or not at all.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    atomic::write(path, bytes).map_err(unwritable(path))
}

fn unreadable(path: &Path, cause: impl ToString) -> Error {
    Error::Unreadable { path: path.to_owned(), cause: cause.to_string() }
}

fn unwritable(path: &Path) -> impl FnOnce(std::io::Error) -> Error + '_ {
    move |cause| Error::Unwritable { path: path.to_owned(), cause }
}

fn as_toml(name: &str, entry: &impl serde::Serialize) -> Result<toml_edit::DocumentMut> {
    toml_edit::ser::to_document(entry)
        .map_err(|cause| Error::Unserialisable { name: name.into(), cause: cause.to_string() })
}

/// Each file's bytes, by its name in the project.
type Files = std::collections::BTreeMap<String, Vec<u8>>;

#[cfg(test)]
mod tests;
