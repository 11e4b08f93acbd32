//! The operation log. It only grows: undo and redo are operations too.

use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::patch::Patch;
use super::store::Store;
use super::{Error, Files, Result};
use crate::manuscript::counted;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Actor {
    Author,
    Model,
    /// Another program changed the files.
    Outside,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Step {
    Do,
    Undo,
    Redo,
}

/// Stored: see `store` before changing it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operation {
    /// Seconds since 1970.
    pub time: u64,
    pub step: Step,
    /// For an undo or redo, these two are of the operation undone or redone.
    pub actor: Actor,
    pub what: String,
    pub(super) patches: Vec<Patch>,
    /// The operations that an undo, and a redo, would reverse if they came next.
    undo: Option<u64>,
    redo: Option<u64>,
}

impl Operation {
    /// When it was made and what it was, as one row of a list.
    pub fn describe(&self) -> String {
        let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
        let age = now().saturating_sub(self.time);
        let when = units
            .iter()
            .find(|(length, _)| age >= *length)
            .map(|(length, unit)| counted((age / length) as usize, unit) + " ago");
        let step = match self.step {
            Step::Do => "",
            Step::Undo => "Undo: ",
            Step::Redo => "Redo: ",
        };
        format!("{:<15} {step}{}", when.unwrap_or_else(|| "just now".into()), self.what)
    }
}

/// Opening replays at most this many patches on top of a whole snapshot.
const SNAPSHOT_EVERY: u64 = 1000;

pub struct History {
    store: Store,
    last: u64,
    /// The story as of the last operation.
    pub files: Files,
}

fn damaged() -> Error {
    Error::Store("its operations do not fit together".into())
}

impl History {
    /// A new store starts from the files as they are.
    pub fn open(path: &Path, on_disk: &Files) -> Result<History> {
        let store = Store::open(path)?;
        let Some((first, mut files)) = store.last_snapshot()? else {
            store.put_snapshot(1, on_disk)?;
            return Ok(History { store, last: 0, files: on_disk.clone() });
        };
        let mut last = first.saturating_sub(1);
        for row in store.operations_from(first) {
            let (id, operation) = row?;
            operation.patches.iter().try_for_each(|patch| patch.apply(&mut files)).ok_or_else(damaged)?;
            last = id;
        }
        Ok(History { store, last, files })
    }

    pub fn last(&self) -> u64 {
        self.last
    }

    pub fn newest_first(&self, most: usize) -> Result<Vec<(u64, Operation)>> {
        self.store.operations_from(1).rev().take(most).collect()
    }

    pub fn append(&mut self, operation: Operation, files: Files) -> Result<()> {
        if (self.last + 1).is_multiple_of(SNAPSHOT_EVERY) {
            self.store.put_snapshot(self.last + 1, &self.files)?;
        }
        self.store.put(self.last + 1, &operation)?;
        (self.last, self.files) = (self.last + 1, files);
        Ok(())
    }

    pub fn record(&mut self, actor: Actor, what: String, files: Files) -> Result<()> {
        let patches = Patch::between(&self.files, &files);
        if patches.is_empty() {
            return Ok(());
        }
        self.append(
            Operation { time: now(), step: Step::Do, actor, what, patches, undo: Some(self.last + 1), redo: None },
            files,
        )
    }

    /// Folds more of the same change into the last operation, as when typing goes on.
    pub fn extend_last(&mut self, files: Files) -> Result<()> {
        let mut operation = self.store.get(self.last)?.ok_or_else(damaged)?;
        operation.patches = Patch::between(&self.without(&operation)?, &files);
        self.store.put(self.last, &operation)?;
        self.files = files;
        Ok(())
    }

    fn without(&self, operation: &Operation) -> Result<Files> {
        let mut files = self.files.clone();
        operation.patches.iter().try_for_each(|patch| patch.inverse().apply(&mut files)).ok_or_else(damaged)?;
        Ok(files)
    }

    /// The operation that an undo or redo would be, and the files after it. Nothing is recorded yet.
    pub fn plan(&self, step: Step) -> Result<Option<(Operation, Files)>> {
        let links = |id: u64| Ok::<_, Error>(self.store.get(id)?.map_or((None, None), |it| (it.undo, it.redo)));
        let (undo, redo) = links(self.last)?;
        let Some(id) = (if step == Step::Undo { undo } else { redo }) else { return Ok(None) };
        let target = self.store.get(id)?.ok_or_else(damaged)?;
        let (earlier_undo, earlier_redo) = links(id.saturating_sub(1))?;
        let this = Some(self.last + 1);
        let (undo, redo) = if step == Step::Undo { (earlier_undo, this) } else { (this, earlier_redo) };
        let files = self.without(&target)?;
        let patches = target.patches.iter().map(Patch::inverse).collect();
        Ok(Some((Operation { time: now(), step, patches, undo, redo, ..target }, files)))
    }
}

pub fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs())
}
