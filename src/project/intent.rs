//! Changing a story's files: all of them or none, and never over bytes that are neither expected nor kept.

use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::atomic::{self, Draft};
use super::{Files, Folder, Result, access, store, unreadable, unwritable};

/// How often a file may turn out to have changed again while its other version was being kept.
const MOST_VERSIONS: usize = 5;

/// Stored: see `store` before changing it. `None` is a file that is not there.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Write {
    pub name: String,
    pub expected: Option<Vec<u8>>,
    pub new: Option<Vec<u8>>,
}

/// The writes of an operation that is under way.
#[derive(Serialize, Deserialize)]
enum Intent {
    /// It does not say what it expects.
    V1(Vec<(String, Option<Vec<u8>>)>),
    V2(Vec<Write>),
}

/// What a write took the place of.
pub(super) struct Displaced {
    pub bytes: Option<Vec<u8>>,
    /// Where it is kept, if it was not what was expected.
    pub copy: Option<PathBuf>,
}

/// A project may come from anyone, so no name stored in it may lead out of it.
pub(super) fn stays_inside(name: &str) -> bool {
    Path::new(name)
        .components()
        .all(|part| matches!(part, Component::Normal(part) if !part.to_string_lossy().starts_with('.')))
}

impl Folder {
    fn intent_path(&self) -> PathBuf {
        self.private().join("intent")
    }

    /// Whether a change of several files was cut short. Opening the story for writing finishes it.
    pub fn has_unfinished_change(&self) -> bool {
        self.intent_path().exists()
    }

    fn bytes_on_disk(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let path = self.path(name);
        match fs::metadata(&path) {
            Ok(_) => self.read_file(name).map(Some),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
            Err(error) => Err(unreadable(&path, error)),
        }
    }

    /// The one place where a file of the story is replaced or removed. Any bytes but those expected are kept first.
    fn put(&self, write: &Write) -> Result<Displaced> {
        self.check_in_place()?;
        let path = self.path(&write.name);
        // Syncing is slow, so the file is looked at only afterwards.
        let draft = write.new.as_deref().map(|new| Draft::beside(&path, new)).transpose().map_err(unwritable(&path))?;
        let (mut safe, mut copy) = (write.expected.clone(), None);
        for _ in 0..MOST_VERSIONS {
            let found = self.bytes_on_disk(&write.name)?;
            match &found {
                Some(bytes) if found != safe && found != write.new => {
                    copy = Some(self.keep_conflict(&write.name, bytes, write.expected.as_deref())?);
                    safe = found;
                }
                _ => {
                    draft.map_or_else(|| atomic::remove(&path), Draft::land).map_err(unwritable(&path))?;
                    return Ok(Displaced { bytes: found, copy });
                }
            }
        }
        Err(unreadable(&path, "another program keeps changing it. Let that finish"))
    }

    pub(super) fn declare(&self, writes: &[Write]) -> Result<()> {
        let path = self.make_private()?.join("intent");
        atomic::write_private(&path, &store::to_bytes(&Intent::V2(writes.to_vec()))?).map_err(unwritable(&path))
    }

    fn withdraw(&self) -> Result<()> {
        atomic::remove(&self.intent_path()).map_err(unwritable(&self.intent_path()))
    }

    /// Makes every write or, as far as the disk lets it, none.
    pub(super) fn carry_out(&self, writes: &[Write]) -> Result<Vec<Displaced>> {
        let is_shared = |write: &Write| fs::metadata(self.path(&write.name)).is_ok_and(|it| access::is_shared(&it));
        if writes.len() > 1 || writes.iter().any(is_shared) {
            self.declare(writes)?;
        }
        let mut done = Vec::new();
        for write in writes {
            match self.put(write) {
                Ok(displaced) => done.push(displaced),
                Err(error) => {
                    // If the way back fails too, the intent stays, and is finished when the story is next opened.
                    let _ = self.take_back(writes, done);
                    return Err(error);
                }
            }
        }
        // One that is left has nothing more to do.
        let _ = self.withdraw();
        Ok(done)
    }

    fn take_back(&self, writes: &[Write], done: Vec<Displaced>) -> Result<()> {
        for (write, displaced) in writes.iter().zip(done) {
            self.put(&Write { name: write.name.clone(), expected: write.new.clone(), new: displaced.bytes })?;
        }
        self.withdraw()
    }

    /// The writes of a change that was cut short: those still to make, and those whose file has been edited since.
    fn unfinished(&self) -> [Vec<Write>; 2] {
        let stored = fs::read(self.intent_path()).ok().and_then(|bytes| store::from_bytes(&bytes).ok());
        let (writes, is_expecting) = match stored {
            Some(Intent::V1(all)) => {
                (all.into_iter().map(|(name, new)| Write { name, expected: None, new }).collect(), false)
            }
            Some(Intent::V2(writes)) => (writes, true),
            None => (Vec::new(), true),
        };
        let (mut due, mut overtaken) = (Vec::new(), Vec::new());
        if writes.iter().all(|write| stays_inside(&write.name)) {
            for write in writes {
                match self.bytes_on_disk(&write.name) {
                    Ok(found) if found == write.new => {}
                    Ok(found) if found == write.expected || !is_expecting => due.push(write),
                    _ => overtaken.push(write),
                }
            }
        }
        [due, overtaken]
    }

    /// Shows a reader the story as it will be once such a change is finished.
    pub(super) fn overlay_unfinished(&self, files: &mut Files) {
        let [due, _] = self.unfinished();
        for write in due {
            match write.new {
                Some(bytes) => files.insert(write.name, bytes),
                None => files.remove(&write.name),
            };
        }
    }

    /// A file that has been edited since stays as it is, and the change's version waits beside it. Gives what the
    /// author should be told.
    pub(super) fn finish_unfinished(&self) -> Result<Vec<String>> {
        let ([due, overtaken], mut notices) = (self.unfinished(), Vec::new());
        for write in &due {
            self.put(write)?;
        }
        for Write { name, expected, new } in overtaken {
            let copy = new.map(|new| self.keep_conflict(&name, &new, expected.as_deref())).transpose()?;
            let other = copy.map_or("The change would have removed it".into(), |it| {
                format!("The change's version is in {}", it.display())
            });
            notices.push(format!("{name} was edited after a change was cut short, so it stays as it is. {other}"));
        }
        self.withdraw().map(|()| notices)
    }
}
