//! The operation log. It only grows: undo and redo are operations too.

use std::borrow::Cow;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::clock::{self, now};
use super::patch::Patch;
use super::store::Store;
use super::story_files::is_story_file;
use super::{Error, Files, Result};
use crate::manuscript::{count_words, decode, diff, one_line};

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
    /// Changes nothing, and gives a name to the story as it stands.
    Snapshot,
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
    gist: Gist,
    patches: Vec<Patch>,
    /// The operations that an undo, and a redo, would reverse if they came next.
    undo: Option<u64>,
    redo: Option<u64>,
}

/// An operation as a row of a list.
#[derive(Clone, Debug)]
pub struct Summary {
    pub id: u64,
    pub step: Step,
    /// "Typing in Chapter 2".
    pub what: String,
    pub time: u64,
    pub gist: Gist,
}

/// What an operation did to the prose, in words. Stored: see `store` before changing it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gist {
    pub added: usize,
    pub removed: usize,
    /// If it changed one place: the start of what it put in or, failing that, took out.
    excerpt: String,
}

impl Gist {
    fn between(old: &Files, new: &Files, patches: &[Patch]) -> Gist {
        let (mut gist, mut places) = (Gist::default(), 0);
        for patch in patches.iter().filter(|patch| !is_story_file(&patch.name)) {
            let [old, new] = [old, new].map(|files| text_in(files, &patch.name));
            for edit in diff::edits(&old, &new) {
                let removed = &old[edit.bytes];
                let shown = if edit.insert.trim().is_empty() { removed } else { &edit.insert };
                places += 1;
                gist = Gist {
                    added: gist.added + count_words(&edit.insert),
                    removed: gist.removed + count_words(removed),
                    excerpt: one_line(&shown[..shown.floor_char_boundary(if places == 1 { EXCERPT } else { 0 })]),
                };
            }
        }
        gist
    }
}

/// Empty if the file is not there, or is not text.
pub fn text_in<'a>(files: &'a Files, name: &str) -> Cow<'a, str> {
    let bytes = files.get(name).map_or(&[][..], Vec::as_slice);
    let plain = std::str::from_utf8(bytes).ok().filter(|_| memchr::memchr(0, bytes).is_none());
    plain.map_or_else(|| decode(bytes).unwrap_or_default().0.into(), Cow::from)
}

impl Summary {
    fn of(id: u64, Operation { step, what, time, gist, .. }: Operation) -> Summary {
        Summary { id, step, what: ["", "Undo: ", "Redo: ", "Snapshot: "][step as usize].to_owned() + &what, time, gist }
    }

    /// "Typing in Chapter 2: “It blew.”"
    pub fn label(&self) -> String {
        if self.gist.excerpt.is_empty() {
            self.what.clone()
        } else {
            format!("{}: “{}”", self.what, self.gist.excerpt)
        }
    }

    /// "+12 −3", in words.
    pub fn size(&self) -> String {
        let signed = [('+', self.gist.added), ('−', self.gist.removed)].into_iter().filter(|(_, words)| *words > 0);
        signed.map(|(sign, words)| format!("{sign}{words}")).collect::<Vec<_>>().join(" ")
    }

    pub fn when(&self) -> String {
        clock::when(self.time)
    }
}

const EXCERPT: usize = 60;
/// Stored, as the name of an operation that `take_in` made.
const TAKEN_IN: &str = "First reading of files beside the book";
/// Reaching any state replays at most this many operations on top of a whole snapshot.
const SNAPSHOT_EVERY: u64 = 4000;

pub struct History {
    /// While it cannot be written this is the reason, and only `files` is kept up.
    store: std::result::Result<Store, String>,
    last: u64,
    /// The story as of the last operation.
    pub files: Files,
}

fn damaged() -> Error {
    Error::Store("its operations do not fit together".into())
}

/// The story just after an operation.
fn replay(store: &Store, id: u64) -> Result<Files> {
    let (first, mut files) = store.snapshot_before(id + 1)?.ok_or_else(damaged)?;
    for row in (first <= id).then(|| store.operations(first..=id)).into_iter().flatten() {
        row?.1.patches.iter().try_for_each(|patch| patch.apply(&mut files)).ok_or_else(damaged)?;
    }
    Ok(files)
}

fn reverse(operation: &Operation, files: &mut Files) -> Result<()> {
    operation.patches.iter().try_for_each(|patch| patch.inverse().apply(files)).ok_or_else(damaged)
}

impl History {
    /// A new store starts from the files as they are.
    pub fn open(path: &Path, on_disk: &Files) -> Result<History> {
        let store = Store::open(path)?;
        if store.snapshot_before(1)?.is_none() {
            store.put_snapshot(1, on_disk)?;
        }
        let last = store.operations(1..=u64::MAX).next_back().transpose()?.map_or(0, |(id, _)| id);
        let files = replay(&store, last)?;
        Ok(History { store: Ok(store), last, files })
    }

    pub fn unkept(cause: &Error, files: Files) -> History {
        History { store: Err(cause.to_string()), last: 0, files }
    }

    /// Why changes are not being recorded, if they are not.
    pub fn error(&self) -> Option<&str> {
        self.store.as_ref().err().map(String::as_str)
    }

    fn store(&self) -> Result<&Store> {
        self.store.as_ref().map_err(|cause| Error::NoHistory(cause.clone()))
    }

    pub fn last(&self) -> u64 {
        self.last
    }

    pub fn newest_first(&self) -> Result<Vec<Summary>> {
        let rows = self.store()?.operations(1..=u64::MAX).map(|row| row.map(|(id, it)| Summary::of(id, it)));
        let mut all = rows.collect::<Result<Vec<_>>>()?;
        all.reverse();
        Ok(all)
    }

    /// Replays every operation from the first, and gives their number.
    pub fn verify(&self) -> Result<usize> {
        let (store, mut count) = (self.store()?, 0);
        let mut files = replay(store, 0)?;
        for row in store.operations(1..=u64::MAX) {
            let (id, operation) = row?;
            if id.is_multiple_of(SNAPSHOT_EVERY) && store.snapshot_before(id)?.is_none_or(|it| it.1 != files) {
                return Err(damaged());
            }
            operation.patches.iter().try_for_each(|patch| patch.apply(&mut files)).ok_or_else(damaged)?;
            count += 1;
        }
        if files == self.files { Ok(count) } else { Err(damaged()) }
    }

    pub fn operation(&self, id: u64) -> Result<Operation> {
        self.store()?.get(id)?.ok_or_else(|| Error::NoSuchChange(id.to_string()))
    }

    /// The story just after an operation or, with 0, before the first.
    pub fn files_after(&self, id: u64) -> Result<Files> {
        match self.last.checked_sub(id) {
            None => Err(Error::NoSuchChange(id.to_string())),
            Some(since) if since > id % SNAPSHOT_EVERY => replay(self.store()?, id),
            Some(_) => {
                let mut files = self.files.clone();
                for row in self.store()?.operations(id + 1..=u64::MAX).rev() {
                    reverse(&row?.1, &mut files)?;
                }
                Ok(files)
            }
        }
    }

    /// The story on each side of an operation.
    pub fn files_around(&self, id: u64) -> Result<[Files; 2]> {
        let after = self.files_after(id)?;
        let mut before = after.clone();
        reverse(&self.operation(id)?, &mut before)?;
        Ok([before, after])
    }

    /// It passes on what an undo or redo would do, so that it stands in the way of neither.
    pub fn name_present(&mut self, name: String) -> Result<()> {
        let (undo, redo) = self.links(self.last)?;
        let (step, actor) = (Step::Snapshot, Actor::Author);
        let operation =
            Operation { time: now(), step, actor, what: name, gist: Gist::default(), patches: Vec::new(), undo, redo };
        self.append(operation, self.files.clone());
        self.store().map(drop)
    }

    /// Makes the story these files, by a change that no undo takes back: to files that were there before the history
    /// knew of them, or that are never written.
    pub fn take_in(&mut self, files: Files) {
        let Ok((undo, redo)) = self.links(self.last) else { return };
        let (patches, gist) = (Patch::between(&self.files, &files), Gist::default());
        if !patches.is_empty() {
            let (step, actor, what) = (Step::Do, Actor::Outside, TAKEN_IN.into());
            self.append(Operation { time: now(), step, actor, what, gist, patches, undo, redo }, files);
        }
    }

    /// The story just after an operation, with the files that have been taken in since.
    pub fn files_to_restore(&self, id: u64) -> Result<Files> {
        let mut files = self.files_after(id)?;
        for row in self.store()?.operations(id + 1..=u64::MAX) {
            let (_, operation) = row?;
            if operation.actor == Actor::Outside && operation.what == TAKEN_IN {
                for patch in &operation.patches {
                    if !files.contains_key(&patch.name) {
                        patch.apply(&mut files).ok_or_else(damaged)?;
                    }
                }
            }
        }
        Ok(files)
    }

    fn links(&self, id: u64) -> Result<(Option<u64>, Option<u64>)> {
        Ok(self.store()?.get(id)?.map_or((None, None), |it| (it.undo, it.redo)))
    }

    /// A store that fails is let go of, and not an error: the text is already safe in its files.
    fn keep(&mut self, files: Files, write: impl FnOnce(&History, &Store, &Files) -> Result<()>) {
        if let Ok(Err(error)) = self.store.as_ref().map(|store| write(self, store, &files)) {
            let broken = std::mem::replace(&mut self.store, Err(error.to_string()));
            std::thread::spawn(move || drop(broken));
        }
        self.files = files;
    }

    pub fn append(&mut self, operation: Operation, files: Files) {
        self.last += 1;
        self.keep(files, |history, store, _| {
            if history.last.is_multiple_of(SNAPSHOT_EVERY) {
                store.put_snapshot(history.last, &history.files)?;
            }
            store.put(history.last, &operation)
        });
    }

    pub fn record(&mut self, actor: Actor, what: String, files: Files) {
        let patches = Patch::between(&self.files, &files);
        if !patches.is_empty() {
            let (gist, undo) = (Gist::between(&self.files, &files, &patches), Some(self.last + 1));
            self.append(Operation { time: now(), step: Step::Do, actor, what, gist, patches, undo, redo: None }, files);
        }
    }

    /// Folds more of the same change into the last operation, as when typing goes on.
    pub fn extend_last(&mut self, files: Files) {
        self.keep(files, |history, store, files| {
            let mut operation = store.get(history.last)?.ok_or_else(damaged)?;
            let before = history.without(&operation)?;
            operation.patches = Patch::between(&before, files);
            operation.gist = Gist::between(&before, files, &operation.patches);
            store.put(history.last, &operation)
        });
    }

    fn without(&self, operation: &Operation) -> Result<Files> {
        let mut files = self.files.clone();
        reverse(operation, &mut files)?;
        Ok(files)
    }

    /// The operation that an undo or redo would be, and the files after it. Nothing is recorded yet.
    pub fn plan(&self, step: Step) -> Result<Option<(Operation, Files)>> {
        let (undo, redo) = self.links(self.last)?;
        let Some(id) = (if step == Step::Undo { undo } else { redo }) else { return Ok(None) };
        let target = self.store()?.get(id)?.ok_or_else(damaged)?;
        let (earlier_undo, earlier_redo) = self.links(id.saturating_sub(1))?;
        let this = Some(self.last + 1);
        let (undo, redo) = if step == Step::Undo { (earlier_undo, this) } else { (this, earlier_redo) };
        let files = self.without(&target)?;
        let patches = target.patches.iter().map(Patch::inverse).collect();
        let gist = Gist { added: target.gist.removed, removed: target.gist.added, ..target.gist };
        Ok(Some((Operation { time: now(), step, gist, patches, undo, redo, ..target }, files)))
    }
}
