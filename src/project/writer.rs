//! The one way that a story's files change: as operations, atomic across files, with outside edits recorded first.

use std::collections::BTreeMap;
use std::fs;

use super::history::{History, text_in};
use super::inbox::Replacement;
use super::intent::{Displaced, Write, stays_inside};
use super::lock::Lock;
use super::{
    Actor, Contents, Error, FORMAT, Files, Folder, MANIFEST, Result, Step, Summary, Text, clock, is_story_file, store,
    unwritable,
};
use crate::manuscript::decode;
use crate::manuscript::files::{folder_of, last_part};

/// In bytes, of what is deleted while typing.
const SLIGHT_CUT: usize = 200;

#[derive(Clone, Debug)]
pub struct Change {
    pub what: String,
    pub actor: Actor,
    /// Changes in a row with the same group are one operation.
    pub group: Option<u64>,
    /// `None` removes the file.
    pub files: BTreeMap<String, Option<Text>>,
}

#[derive(Debug, PartialEq)]
pub enum Outcome {
    /// An undo or redo was made of this.
    Stepped(String),
    NothingToStep,
    /// The undo would take back an outside edit, so it waits for the author's word.
    CrossesOutsideEdit(String),
}

impl Outcome {
    pub fn describe(&self, step: Step) -> String {
        let (verb, done) = if step == Step::Undo { ("undo", "Undid") } else { ("redo", "Redid") };
        match self {
            Outcome::Stepped(what) => format!("{done}: {what}"),
            Outcome::NothingToStep => format!("Nothing to {verb}."),
            Outcome::CrossesOutsideEdit(what) => format!("the last change was made by another program ({what})"),
        }
    }
}

/// One file, before and after an operation.
pub struct Revision {
    pub file: String,
    pub old: String,
    pub new: String,
}

pub struct Writer {
    folder: Folder,
    history: History,
    /// The group of the last operation, while it may still grow.
    open_group: Option<(u64, u64)>,
    /// The files as the caller last saw them, which tells an outside edit that it knows of from one it does not.
    seen: Files,
    /// The new name of each file that was renamed outside, while the caller still uses its old one.
    renamed: BTreeMap<String, String>,
    /// Things that the author should be told.
    pub notices: Vec<String>,
    has_told_of_error: bool,
    // Dropped last, after the store has closed.
    _lock: Lock,
}

impl Change {
    /// The files in which `after` differs from `before`.
    pub fn between(before: &Contents, after: &Contents, what: String) -> Change {
        let changed = after.texts.iter().filter(|(name, text)| before.texts.get(*name) != Some(text));
        let gone = before.texts.keys().filter(|name| !after.texts.contains_key(*name)).map(|name| (name.clone(), None));
        let files = changed.map(|(name, text)| (name.clone(), Some(text.clone()))).chain(gone).collect();
        Change { what, actor: Actor::Author, group: None, files }
    }
}

impl Folder {
    pub fn has_store(&self) -> bool {
        self.private().is_dir()
    }

    /// `None` if there is no store yet, and an error if it is newer than this program.
    pub fn store_format(&self) -> Result<Option<u32>> {
        match fs::read_to_string(self.private().join("format")).ok().and_then(|text| text.trim().parse().ok()) {
            Some(found) if found > FORMAT => Err(Error::NewerFormat { path: self.private(), found }),
            found => Ok(found),
        }
    }
}

impl Writer {
    /// Writes a new project's first files, all or none. Its history starts from them.
    pub fn found(folder: &Folder, contents: &Contents) -> Result<()> {
        let files = contents.encode();
        folder.check_size(&files)?;
        let write = |(name, bytes)| Write { name, expected: None, new: Some(bytes) };
        folder.declare(&files.into_iter().map(write).collect::<Vec<_>>())?;
        Writer::open(folder, contents).map(drop)
    }

    /// `seen` is what the caller has read of the story.
    pub fn open(folder: &Folder, seen: &Contents) -> Result<Writer> {
        Writer::having_seen(folder, seen.encode(), || seen.work().title)
    }

    /// Goes on in the place that the story's folder has moved to.
    pub fn follow(mut self, folder: &Folder) -> Result<Writer> {
        let seen = std::mem::take(&mut self.seen);
        drop(self);
        Writer::having_seen(folder, seen, || folder.name())
    }

    fn having_seen(folder: &Folder, mut seen: Files, title: impl FnOnce() -> String) -> Result<Writer> {
        let private = folder.make_private()?;
        let lock = Lock::take(&private)?;
        folder.drop_anchor();
        if folder.store_format()?.is_none() {
            folder.write_own(&private.join("format"), format!("{FORMAT}\n").as_bytes())?;
        }
        let mut notices = folder.finish_unfinished()?;
        if folder.is_loose() && !folder.path(MANIFEST).exists() {
            let mut record = Contents::empty(folder);
            record.start_manifest(&title());
            folder.carry_out(&[Write {
                name: MANIFEST.into(),
                expected: None,
                new: Some(record.text(MANIFEST).into()),
            }])?;
            seen.extend(record.encode());
        }
        let (path, on_disk) = (private.join("store"), folder.read_files()?);
        store::wait_until_closed(&path);
        let history = match History::open(&path, &on_disk) {
            Err(Error::Store(_)) => {
                let aside = private.join(format!("store-damaged-{}", clock::now()));
                fs::rename(&path, &aside).map_err(unwritable(&path))?;
                notices.push(format!(
                    "The history was damaged and starts afresh. The old store is kept in {}",
                    aside.display()
                ));
                History::open(&path, &on_disk)
            }
            other => other,
        };
        let mut history = history.unwrap_or_else(|error| History::unkept(&error, on_disk.clone()));
        let is_new = |(name, _): &(String, Vec<u8>)| !folder.has_always_read(name) && !history.files.contains_key(name);
        history.take_in(history.files.clone().into_iter().chain(on_disk.into_iter().filter(is_new)).collect());
        Ok(Writer {
            folder: folder.clone(),
            history,
            open_group: None,
            seen,
            renamed: BTreeMap::new(),
            notices,
            has_told_of_error: false,
            _lock: lock,
        })
    }

    /// A file that cannot be read now is taken to be unchanged. `write` will not touch it.
    fn on_disk(&self) -> Result<Files> {
        self.folder.check_in_place()?;
        let bytes = |name: &str| self.folder.read_file(name).ok().or_else(|| self.history.files.get(name).cloned());
        Ok(self.folder.names()?.into_iter().filter_map(|name| bytes(&name).map(|bytes| (name, bytes))).collect())
    }

    /// The same, with the files that are no longer read as the history last saw them.
    fn to_record(&self) -> Result<Files> {
        let mut files = self.on_disk()?;
        for (name, bytes) in &self.history.files {
            if !files.contains_key(name) && self.folder.passes_over(name) {
                files.insert(name.clone(), bytes.clone());
            }
        }
        Ok(files)
    }

    /// Whether the files differ from those that the caller last saw.
    pub fn has_news(&self) -> bool {
        self.on_disk().is_ok_and(|files| files != self.seen || !self.renamed.is_empty())
    }

    /// Opens the store again if it has failed, and records in one step what it has missed.
    fn revive(&mut self) {
        let Some(error) = self.history.error() else { return };
        match History::open(&self.folder.private().join("store"), &self.history.files) {
            Ok(history) => {
                let missed = std::mem::replace(&mut self.history, history).files;
                self.history.record(Actor::Author, "Changes made while the history was not kept".into(), missed);
                (self.open_group, self.has_told_of_error) = (None, false);
            }
            Err(_) if std::mem::replace(&mut self.has_told_of_error, true) => {}
            Err(_) => self.notices.push(format!("Your text is being saved, but undo will not work for now: {error}")),
        }
    }

    fn documents<'a>(&self, files: &'a Files) -> impl Iterator<Item = (&'a String, &'a Vec<u8>)> {
        files.iter().filter(|(name, _)| self.folder.is_document(name))
    }

    fn with_documents(&self, mut files: Files, from: &Files) -> Files {
        files.retain(|name, _| !self.folder.is_document(name));
        files.extend(self.documents(from).map(|(name, bytes)| (name.clone(), bytes.clone())));
        files
    }

    /// A chapter that is kept in Word is never written, so a change to it must not stand in the way of undo.
    fn take_in_documents(&mut self, on_disk: &Files) {
        if !self.documents(on_disk).eq(self.documents(&self.history.files)) {
            self.history.take_in(self.with_documents(self.history.files.clone(), on_disk));
        }
    }

    fn record_outside_edits(&mut self) -> Result<()> {
        self.folder.check_in_place()?;
        self.revive();
        let on_disk = self.to_record()?;
        self.take_in_documents(&on_disk);
        let differs = |name: &&String| on_disk.get(*name) != self.history.files.get(*name);
        if let Some(name) = on_disk.keys().chain(self.history.files.keys()).find(differs) {
            self.history.record(Actor::Outside, format!("Outside edit to {name}"), on_disk);
        }
        Ok(())
    }

    /// Records what has changed on disk as the author's own work.
    pub fn own_outside_edits(&mut self, what: String) -> Result<()> {
        let on_disk = self.to_record()?;
        self.take_in_documents(&on_disk);
        self.history.record(Actor::Author, what, on_disk);
        Ok(())
    }

    /// Makes the story's files these. They are expected to be as `seen` has them, or else as the history does.
    fn write(&self, files: &Files, seen: Option<&Files>) -> Result<Vec<(Write, Displaced)>> {
        self.folder.check_size(files)?;
        let (old, mut writes) = (&self.history.files, Vec::new());
        for name in files.keys().chain(old.keys().filter(|name| !files.contains_key(*name))) {
            if old.get(name) == files.get(name) || self.folder.passes_over(name) || self.folder.is_document(name) {
                continue;
            }
            self.folder.may_change(name)?;
            if !stays_inside(name) && !self.seen.contains_key(name) {
                return Err(Error::Store("it names a file outside the story".into()));
            }
            let expected = seen.unwrap_or(old).get(name).cloned();
            writes.push(Write { name: name.clone(), expected, new: files.get(name).cloned() });
        }
        let displaced = self.folder.carry_out(&writes)?;
        Ok(writes.into_iter().zip(displaced).collect())
    }

    /// A file's name now. One that has gone is looked for by its bytes, among those that are new.
    fn present_name(&mut self, name: &str) -> String {
        let (known, on_disk) = (self.renamed.get(name).map_or(name, String::as_str).to_owned(), &self.history.files);
        let Some(bytes) = self.seen.get(&known).filter(|_| !on_disk.contains_key(&known) && !is_story_file(name))
        else {
            return known;
        };
        let is_it = |(own, found): &(&String, &Vec<u8>)| {
            *found == bytes && !self.seen.contains_key(*own) && !is_story_file(own)
        };
        let same = on_disk.iter().filter(is_it).max_by_key(|(own, _)| last_part(own) == last_part(name));
        let Some((new, bytes)) = same.map(|(new, bytes)| (new.clone(), bytes.clone())) else { return known };
        self.seen.remove(&known);
        self.seen.insert(new.clone(), bytes);
        self.renamed.insert(name.into(), new.clone());
        new
    }

    /// Whether a file's folder was there when the caller last looked, and has gone.
    fn has_lost_folder(&self, name: &str) -> bool {
        let folder = format!("{}/", folder_of(name));
        !is_story_file(name)
            && self.seen.keys().any(|own| own.starts_with(&folder))
            && !self.folder.path(&folder).exists()
    }

    /// A file that another program has changed meanwhile is kept as a conflict. Says whether there was one.
    pub fn commit(&mut self, change: &Change) -> Result<bool> {
        self.record_outside_edits()?;
        let (mut files, mut names, mut clashed) = (self.history.files.clone(), Vec::new(), false);
        for (name, text) in &change.files {
            self.folder.may_change(name)?;
            let name = self.present_name(name);
            let theirs = files.remove(&name);
            if let Some(text) = text {
                let (bytes, used) = text.encoding.encode(&text.text);
                if self.has_lost_folder(&name) {
                    let copy = self.folder.keep_conflict(&name, &bytes, None)?;
                    self.notices.push(format!("The folder of {name} has gone. Your text is in {}", copy.display()));
                    clashed = true;
                    continue;
                }
                if used != text.encoding && theirs.is_some_and(|old| !old.starts_with(b"\xEF\xBB\xBF")) {
                    let charset = text.encoding.charset.name();
                    self.notices.push(format!("{name} is now saved as UTF-8, since {charset} lacks a character in it"));
                }
                files.insert(name.clone(), bytes);
            }
            names.push(name);
        }
        for (write, Displaced { bytes, copy }) in self.write(&files, Some(&self.seen))? {
            let Some(bytes) = bytes else { continue };
            if let Some(copy) = copy {
                clashed = true;
                if write.new.is_none() || decode(&bytes).is_err() {
                    self.notices.push(format!(
                        "{} also changed on disk. That is kept in {}",
                        write.name,
                        copy.display()
                    ));
                }
            } else if self.history.error().is_some()
                && (change.group.is_none() || write.new.is_none_or(|new| new.len() + SLIGHT_CUT < bytes.len()))
            {
                // No undo can bring it back. The disk may be full, and the cut must still be saved.
                let _ = self.folder.keep_replaced(&write.name, &bytes);
            }
        }
        for name in names {
            match files.get(&name) {
                Some(bytes) => self.seen.insert(name, bytes.clone()),
                None => self.seen.remove(&name),
            };
        }
        let before = self.history.last();
        if change.group.is_some() && self.open_group == change.group.map(|group| (group, before)) {
            self.history.extend_last(files);
            return Ok(clashed);
        }
        self.history.record(change.actor, change.what.clone(), files);
        self.open_group =
            change.group.filter(|_| self.history.last() > before).map(|group| (group, self.history.last()));
        Ok(clashed)
    }

    /// Makes another process's change, if each file is as it expects. The caller has not seen it, so it counts as news.
    pub fn commit_for_another(&mut self, what: &str, replacements: &[Replacement]) -> Result<()> {
        self.record_outside_edits()?;
        let (now, mut files) = (Contents::decode_alone(&self.folder, &self.history.files)?, self.history.files.clone());
        for Replacement { name, expected, new } in replacements {
            self.folder.may_change(name)?;
            let old = now.texts.get(name);
            if old.map(|it| it.text.as_str()) != expected.as_deref() {
                return Err(Error::Stale(name.clone()));
            }
            match new {
                Some(text) => files.insert(name.clone(), old.cloned().unwrap_or_default().encoding.encode(text).0),
                None => files.remove(name),
            };
        }
        self.write(&files, None)?;
        self.history.record(Actor::Author, what.into(), files);
        Ok(())
    }

    /// Undoes or redoes one operation. `confirmed` lets an undo take back an outside edit.
    pub fn step(&mut self, step: Step, confirmed: bool) -> Result<Outcome> {
        self.record_outside_edits()?;
        let Some((operation, files)) = self.history.plan(step)? else { return Ok(Outcome::NothingToStep) };
        let what = operation.what.clone();
        if step == Step::Undo && operation.actor == Actor::Outside && !confirmed {
            return Ok(Outcome::CrossesOutsideEdit(what));
        }
        self.write(&files, None)?;
        self.history.append(operation, files);
        Ok(Outcome::Stepped(what))
    }

    /// The story as it now is on disk, which the caller is taken to have seen.
    pub fn contents(&mut self) -> Result<Contents> {
        self.record_outside_edits()?;
        let contents = Contents::decode(&self.folder, &self.history.files)?;
        self.seen = self.history.files.clone();
        self.renamed.clear();
        Ok(contents)
    }

    /// Every operation, the newest first.
    pub fn operations(&mut self) -> Result<Vec<Summary>> {
        self.record_outside_edits()?;
        self.history.newest_first()
    }

    /// How many operations there are, if every one can still be reached.
    pub fn verify(&mut self) -> Result<usize> {
        self.record_outside_edits()?;
        self.history.verify()
    }

    /// What an operation changed or, for a named snapshot, what has changed since. Prose comes before the record.
    pub fn revisions(&self, id: u64) -> Result<Vec<Revision>> {
        let [old, new] = match self.history.operation(id)?.step {
            Step::Snapshot => [self.history.files_after(id)?, self.history.files.clone()],
            _ => self.history.files_around(id)?,
        };
        let text = |files: &Files, name: &str| text_in(files, name).into_owned();
        let names = new.keys().chain(old.keys().filter(|name| !new.contains_key(*name)));
        let changed = names.filter(|name| old.get(*name) != new.get(*name));
        let mut revisions: Vec<_> =
            changed.map(|name| Revision { file: name.clone(), old: text(&old, name), new: text(&new, name) }).collect();
        revisions.sort_by_key(|it| it.file.ends_with(".toml"));
        Ok(revisions)
    }

    pub fn snapshot(&mut self, name: &str) -> Result<()> {
        self.record_outside_edits()?;
        self.history.name_present(name.to_owned())
    }

    /// Puts the story back as it was just after an operation or, with 0, before the first. Says what it did.
    pub fn restore(&mut self, id: u64) -> Result<String> {
        self.record_outside_edits()?;
        let files = self.with_documents(self.history.files_to_restore(id)?, &self.history.files);
        if files == self.history.files {
            return Ok("The story is already as it was then.".into());
        }
        let state = match (id > 0).then(|| self.history.operation(id)).transpose()? {
            None => "the story as it was first opened".into(),
            Some(named) if named.step == Step::Snapshot => format!("the snapshot “{}”", named.what),
            Some(_) => format!("the story as it was after change {id}"),
        };
        self.write(&files, None)?;
        self.history.record(Actor::Author, format!("Restore {state}"), files);
        Ok(format!("Restored {state}."))
    }
}
