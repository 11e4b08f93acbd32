//! The folder, the sled store, operations and undo.

mod atomic;
pub mod clock;
mod conflicts;
mod contents;
mod documents;
mod exchanged;
mod folder;
mod history;
mod listing;
mod lock;
mod model_settings;
mod patch;
mod place;
mod preferences;
mod record;
mod replies;
mod roles;
mod shelf;
mod soundness;
mod source;
mod store;
mod tidy;
mod watch;
mod writer;

use std::path::{Path, PathBuf};

pub use conflicts::{Conflict, rescue};
pub use contents::{Contents, EarlierBook, Text, Work};
pub use exchanged::{Exchange, Exchanged};
pub use folder::{Converted, Folder, name_encoding};
pub use history::{Actor, Step, Summary};
pub use lock::Holder;
pub use model_settings::{ModelSettings, ROLES};
pub use place::Place;
pub use preferences::{KeymapName, Preferences};
pub use record::{
    BRANCHES, CARD, DRAFTS, FORMAT, Goal, LOG, LORE, MANIFEST, OUTLINES, PLAN, PROPOSAL, RECORD_FILES, SAMPLE,
    is_record,
};
pub use shelf::{ShelfStamp, Shelved};
pub use source::Source;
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
    #[error("{name}, line {line}: {cause}. Mend that line in an editor")]
    Malformed { name: String, line: usize, cause: String },
    #[error(
        "this story is open in another window ({0}). Quit that one first; `check`, `facts` and `card` work meanwhile"
    )]
    Held(Holder),
    #[error("the other window ({0}) could not be closed from here. Quit it where it runs, then try again")]
    OutOfReach(Holder),
    #[error("{} is only read here. To change its text, import it into a project", .0.display())]
    Converted(PathBuf),
    #[error("{0} is only read here. To change its text, save it as Markdown beside the other chapters")]
    Document(String),
    #[error("the history is not being kept, since {0}")]
    NoHistory(String),
    #[error("the history has no change {0}. `throughline history` lists them")]
    NoSuchChange(String),
    #[error("the history store failed: {0}. Your files are safe; reopen the story to rebuild the store")]
    Store(String),
}

pub type Result<T> = std::result::Result<T, Error>;

/// Writes a file that is not the story's, whole or not at all.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    atomic::replace(path, Some(bytes)).map_err(unwritable(path))
}

fn unreadable(path: &Path, cause: impl ToString) -> Error {
    Error::Unreadable { path: path.to_owned(), cause: cause.to_string() }
}

fn unwritable(path: &Path) -> impl FnOnce(std::io::Error) -> Error + '_ {
    move |cause| Error::Unwritable { path: path.to_owned(), cause }
}

/// Each file's bytes, by its name in the project.
type Files = std::collections::BTreeMap<String, Vec<u8>>;

#[cfg(test)]
mod tests;
