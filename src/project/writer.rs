//! The one way that a story's files change: as operations, atomic across files, with outside edits recorded first.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path};

use super::history::{History, text_in};
use super::lock::Lock;
use super::{
    Actor, Contents, Error, FORMAT, Files, Folder, MANIFEST, Result, Step, Summary, Text, atomic, clock, store,
    unwritable,
};
use crate::manuscript::decode;

/// Each file that an operation will write, or with `None` remove.
type Intent = Vec<(String, Option<Vec<u8>>)>;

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
    /// Things that the author should be told.
    pub notices: Vec<String>,
    has_told_of_fault: bool,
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

fn read_intent(folder: &Folder) -> Option<Intent> {
    let intent: Intent = store::decode(&fs::read(folder.private().join("intent")).ok()?).ok()?;
    intent.iter().all(|(name, _)| stays_inside(name)).then_some(intent)
}

/// A project may come from anyone, so no name stored in it may lead out of it.
fn stays_inside(name: &str) -> bool {
    Path::new(name)
        .components()
        .all(|part| matches!(part, Component::Normal(part) if !part.to_string_lossy().starts_with('.')))
}

/// Shows a reader the story as it will be once a half-made operation is rolled forward.
pub(super) fn overlay_intent(folder: &Folder, files: &mut Files) {
    for (name, bytes) in read_intent(folder).unwrap_or_default() {
        match bytes {
            Some(bytes) => files.insert(name, bytes),
            None => files.remove(&name),
        };
    }
}

fn carry_out(folder: &Folder, intent: &Intent) -> Result<()> {
    let write = |path: &Path, bytes: Option<&[u8]>| atomic::replace(path, bytes).map_err(unwritable(path));
    intent.iter().try_for_each(|(name, bytes)| write(&folder.path(name), bytes.as_deref()))?;
    write(&folder.private().join("intent"), None)
}

impl Writer {
    /// Writes a new project's first files, all or none. Its history starts from them.
    pub fn found(folder: &Folder, contents: &Contents) -> Result<()> {
        let files = contents.encode();
        folder.check_size(&files)?;
        let intent: Intent = files.into_iter().map(|(name, bytes)| (name, Some(bytes))).collect();
        let path = folder.private().join("intent");
        atomic::replace(&path, Some(&store::encode(&intent)?)).map_err(unwritable(&path))?;
        Writer::open(folder, contents).map(drop)
    }

    /// `seen` is what the caller has read of the story.
    pub fn open(folder: &Folder, seen: &Contents) -> Result<Writer> {
        let private = folder.private();
        fs::create_dir_all(&private).map_err(unwritable(&private))?;
        let lock = Lock::take(&private)?;
        if folder.store_format()?.is_none() {
            let marker = private.join("format");
            atomic::replace(&marker, Some(format!("{FORMAT}\n").as_bytes())).map_err(unwritable(&marker))?;
        }
        if !private.join(".gitignore").exists() {
            fs::write(private.join(".gitignore"), "*\n").map_err(unwritable(&private))?;
        }
        if let Some(intent) = read_intent(folder) {
            carry_out(folder, &intent)?;
        }
        let (given, mut seen) = (seen, seen.encode());
        if folder.is_loose() && !folder.path(MANIFEST).exists() {
            let mut record = Contents::empty(folder);
            record.start_manifest(&given.work().title);
            carry_out(folder, &vec![(MANIFEST.into(), Some(record.text(MANIFEST).into()))])?;
            seen.extend(record.encode());
        }
        let (path, on_disk, mut notices) = (private.join("store"), folder.read_files()?, Vec::new());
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
        history.take_in(on_disk.into_iter().filter(is_new).collect());
        Ok(Writer {
            folder: folder.clone(),
            history,
            open_group: None,
            seen,
            notices,
            has_told_of_fault: false,
            _lock: lock,
        })
    }

    /// A file that cannot be read now is taken to be unchanged. `write` will not touch it.
    fn on_disk(&self) -> Result<Files> {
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
        self.on_disk().is_ok_and(|files| files != self.seen)
    }

    /// Opens the store again if it has failed, and records in one step what it has missed.
    fn revive(&mut self) {
        let Some(fault) = self.history.fault() else { return };
        match History::open(&self.folder.private().join("store"), &self.history.files) {
            Ok(history) => {
                let missed = std::mem::replace(&mut self.history, history).files;
                self.history.record(Actor::Author, "Changes made while the history was not kept".into(), missed);
                (self.open_group, self.has_told_of_fault) = (None, false);
            }
            Err(_) if std::mem::replace(&mut self.has_told_of_fault, true) => {}
            Err(_) => self.notices.push(format!("Your text is being saved, but undo will not work for now: {fault}")),
        }
    }

    fn record_outside_edits(&mut self) -> Result<()> {
        self.revive();
        let on_disk = self.to_record()?;
        let differs = |name: &&String| on_disk.get(*name) != self.history.files.get(*name);
        if let Some(name) = on_disk.keys().chain(self.history.files.keys()).find(differs) {
            self.history.record(Actor::Outside, format!("Outside edit to {name}"), on_disk);
        }
        Ok(())
    }

    /// Records what has changed on disk as the author's own work.
    pub fn own_outside_edits(&mut self, what: String) -> Result<()> {
        self.history.record(Actor::Author, what, self.to_record()?);
        Ok(())
    }

    fn write(&self, files: &Files) -> Result<()> {
        self.folder.check_size(files)?;
        let old = &self.history.files;
        let names = files.keys().chain(old.keys().filter(|name| !files.contains_key(*name)));
        let is_ours = |name: &str| !self.folder.passes_over(name) && !self.folder.is_document(name);
        let names: Vec<&String> = names.filter(|name| old.get(*name) != files.get(*name) && is_ours(name)).collect();
        for name in &names {
            self.folder.may_change(name)?;
            if !stays_inside(name) && !self.seen.contains_key(*name) {
                return Err(Error::Store("it names a file outside the story".into()));
            }
            if self.folder.path(name).exists() {
                self.folder.read_file(name)?;
            }
        }
        let towards = |files: &Files| names.iter().map(|&name| (name.clone(), files.get(name).cloned())).collect();
        let intent: Intent = towards(files);
        if intent.len() > 1 {
            let path = self.folder.private().join("intent");
            atomic::replace(&path, Some(&store::encode(&intent)?)).map_err(unwritable(&path))?;
        }
        carry_out(&self.folder, &intent).inspect_err(|_| {
            // If the way back fails too, the intent stays, and is rolled forward when the story is next opened.
            let mut back: Intent = towards(old);
            back.retain(|(name, bytes)| self.folder.read_file(name).ok() != *bytes);
            let _ = carry_out(&self.folder, &back);
        })
    }

    /// A file that another program has changed meanwhile is kept as a conflict. Says whether there was one.
    pub fn commit(&mut self, change: &Change) -> Result<bool> {
        self.record_outside_edits()?;
        let (mut files, mut clashed) = (self.history.files.clone(), false);
        for (name, text) in &change.files {
            self.folder.may_change(name)?;
            let theirs = files.remove(name);
            if let Some(text) = text {
                let (bytes, used) = text.encoding.encode(&text.text);
                if used != text.encoding && theirs.as_ref().is_some_and(|old| !old.starts_with(b"\xEF\xBB\xBF")) {
                    let notice = format!(
                        "{name} is now saved as UTF-8, since {} lacks a character in it",
                        text.encoding.charset.name()
                    );
                    self.notices.push(notice);
                }
                files.insert(name.clone(), bytes);
            }
            let base = self.seen.get(name);
            if let Some(theirs) = theirs.filter(|theirs| base != Some(theirs) && files.get(name) != Some(theirs)) {
                let copy = self.folder.keep_conflict(self.history.last(), name, &theirs, base.map(Vec::as_slice))?;
                if text.is_none() || decode(&theirs).is_err() {
                    self.notices.push(format!("{name} also changed on disk. That is kept in {}", copy.display()));
                }
                clashed = true;
            }
        }
        self.write(&files)?;
        self.seen.retain(|name, _| !change.files.contains_key(name));
        self.seen.extend(change.files.keys().filter_map(|name| Some((name.clone(), files.get(name)?.clone()))));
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

    /// Undoes or redoes one operation. `confirmed` lets an undo take back an outside edit.
    pub fn step(&mut self, step: Step, confirmed: bool) -> Result<Outcome> {
        self.record_outside_edits()?;
        let Some((operation, files)) = self.history.plan(step)? else { return Ok(Outcome::NothingToStep) };
        let what = operation.what.clone();
        if step == Step::Undo && operation.actor == Actor::Outside && !confirmed {
            return Ok(Outcome::CrossesOutsideEdit(what));
        }
        self.write(&files)?;
        self.history.append(operation, files);
        Ok(Outcome::Stepped(what))
    }

    /// The story as it now is on disk, which the caller is taken to have seen.
    pub fn contents(&mut self) -> Result<Contents> {
        self.record_outside_edits()?;
        let contents = Contents::decode(&self.folder, &self.history.files)?;
        self.seen = self.history.files.clone();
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
        let files = self.history.files_to_restore(id)?;
        if files == self.history.files {
            return Ok("The story is already as it was then.".into());
        }
        let state = match (id > 0).then(|| self.history.operation(id)).transpose()? {
            None => "the story as it was first opened".into(),
            Some(named) if named.step == Step::Snapshot => format!("the snapshot “{}”", named.what),
            Some(_) => format!("the story as it was after change {id}"),
        };
        self.write(&files)?;
        self.history.record(Actor::Author, format!("Restore {state}"), files);
        Ok(format!("Restored {state}."))
    }
}
