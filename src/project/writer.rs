//! The one way that a story's files change: as operations, atomic across files, with outside edits recorded first.

use std::fs;
use std::path::{Component, Path};

use serde::{Deserialize, Serialize};

use super::folder::CONFLICTS;
use super::history::{self, History};
use super::lock::Lock;
use super::{
    Actor, Contents, Error, FORMAT, Files, Folder, MANIFEST, Operation, Result, Step, Text, atomic, store, unwritable,
};

/// Each file that an operation will write, or with `None` remove.
type Intent = Vec<(String, Option<Vec<u8>>)>;

#[derive(Clone, Debug)]
pub struct Change {
    pub what: String,
    /// Changes in a row with the same group are one operation.
    pub group: Option<u64>,
    pub files: Vec<(String, Text)>,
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

/// Where the author left off.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub byte: usize,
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
    // Dropped last, after the store has closed.
    _lock: Lock,
}

impl Change {
    /// The files in which `after` differs from `before`.
    pub fn between(before: &Contents, after: &Contents, what: String) -> Change {
        let changed = after.texts.iter().filter(|(name, text)| before.texts.get(*name) != Some(text));
        Change { what, group: None, files: changed.map(|(name, text)| (name.clone(), text.clone())).collect() }
    }
}

impl Folder {
    pub fn has_store(&self) -> bool {
        self.private().is_dir()
    }

    pub fn last_place(&self) -> Option<Place> {
        serde_json::from_slice(&fs::read(self.private().join("place.json")).ok()?).ok()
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
        let intent: Intent =
            contents.texts.iter().map(|(name, text)| (name.clone(), Some(text.text.as_bytes().to_vec()))).collect();
        let path = folder.private().join("intent");
        atomic::replace(&path, Some(&store::encode(&intent)?)).map_err(unwritable(&path))?;
        Writer::open(folder, contents).map(drop)
    }

    /// `seen` is what the caller has read of the story.
    pub fn open(folder: &Folder, seen: &Contents) -> Result<Writer> {
        let private = folder.private();
        fs::create_dir_all(&private).map_err(unwritable(&private))?;
        let lock = Lock::take(&private)?;
        let marker = private.join("format");
        match fs::read_to_string(&marker).ok().and_then(|text| text.trim().parse().ok()) {
            Some(found) if found > FORMAT => return Err(Error::NewerFormat { path: private, found }),
            Some(_) => {}
            None => {
                fs::write(private.join(".gitignore"), "*\n").map_err(unwritable(&private))?;
                atomic::replace(&marker, Some(format!("{FORMAT}\n").as_bytes())).map_err(unwritable(&marker))?;
            }
        }
        if let Some(intent) = read_intent(folder) {
            carry_out(folder, &intent)?;
        }
        if folder.is_loose() && !folder.path(MANIFEST).exists() {
            let mut record = Contents::empty(folder);
            record.start_manifest(&folder.name());
            carry_out(folder, &vec![(MANIFEST.into(), Some(record.text(MANIFEST).into()))])?;
        }
        let (path, on_disk, mut notices) = (private.join("store"), folder.read_files()?, Vec::new());
        let history = History::open(&path, &on_disk).or_else(|_| {
            let aside = private.join(format!("store-damaged-{}", history::now()));
            fs::rename(&path, &aside).map_err(unwritable(&path))?;
            notices.push(format!(
                "The history was damaged and starts afresh. The old store is kept in {}",
                aside.display()
            ));
            History::open(&path, &on_disk)
        })?;
        let seen = seen.texts.iter().map(|(name, text)| (name.clone(), text.encoding.encode(&text.text).0)).collect();
        Ok(Writer { folder: folder.clone(), history, open_group: None, seen, notices, _lock: lock })
    }

    fn record_outside_edits(&mut self) -> Result<()> {
        let on_disk = self.folder.read_files()?;
        let differs = |name: &&String| on_disk.get(*name) != self.history.files.get(*name);
        let Some(name) = on_disk.keys().chain(self.history.files.keys()).find(differs) else { return Ok(()) };
        self.history.record(Actor::Outside, format!("Outside edit to {name}"), on_disk.clone())
    }

    fn write(&self, files: &Files) -> Result<()> {
        let old = &self.history.files;
        let written = files
            .iter()
            .filter(|(name, bytes)| old.get(*name) != Some(bytes))
            .map(|(name, bytes)| (name.clone(), Some(bytes.clone())));
        let intent: Intent = written
            .chain(old.keys().filter(|name| !files.contains_key(*name)).map(|name| (name.clone(), None)))
            .collect();
        if !intent.iter().all(|(name, _)| stays_inside(name) || self.seen.contains_key(name)) {
            return Err(Error::Store("it names a file outside the story".into()));
        }
        if intent.len() > 1 {
            let path = self.folder.private().join("intent");
            atomic::replace(&path, Some(&store::encode(&intent)?)).map_err(unwritable(&path))?;
        }
        carry_out(&self.folder, &intent)
    }

    pub fn commit(&mut self, change: &Change) -> Result<()> {
        self.record_outside_edits()?;
        let mut files = self.history.files.clone();
        for (name, text) in &change.files {
            let (bytes, used) = text.encoding.encode(&text.text);
            let theirs = files.insert(name.clone(), bytes.clone());
            if used != text.encoding && theirs.as_ref().is_some_and(|old| !old.starts_with(b"\xEF\xBB\xBF")) {
                self.notices.push(format!("{name} is now saved as UTF-8, since Windows-1252 lacks a character in it"));
            }
            if let Some(theirs) = theirs.filter(|theirs| self.seen.get(name) != Some(theirs) && *theirs != bytes) {
                let base = name.rsplit('/').next().unwrap_or(name);
                let copy = self.folder.path(&format!("{CONFLICTS}{}-{base}", self.history.last()));
                atomic::replace(&copy, Some(&theirs)).map_err(unwritable(&copy))?;
                self.notices.push(format!("{name} also changed on disk. That version is kept in {}", copy.display()));
            }
        }
        self.write(&files)?;
        self.seen.extend(change.files.iter().map(|(name, _)| (name.clone(), files[name].clone())));
        let before = self.history.last();
        if change.group.is_some() && self.open_group == change.group.map(|group| (group, before)) {
            return self.history.extend_last(files);
        }
        self.history.record(Actor::Author, change.what.clone(), files)?;
        self.open_group =
            change.group.filter(|_| self.history.last() > before).map(|group| (group, self.history.last()));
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
        self.write(&files)?;
        self.history.append(operation, files)?;
        Ok(Outcome::Stepped(what))
    }

    /// The story as it now is on disk, which the caller is taken to have seen.
    pub fn contents(&mut self) -> Result<Contents> {
        self.record_outside_edits()?;
        let contents = Contents::decode(&self.folder, &self.history.files)?;
        self.seen = self.history.files.clone();
        Ok(contents)
    }

    pub fn operations(&mut self, most: usize) -> Result<Vec<(u64, Operation)>> {
        self.record_outside_edits()?;
        self.history.newest_first(most)
    }

    pub fn keep_place(&self, place: &Place) {
        // Losing the cursor's place is not worth an error.
        let _ = serde_json::to_vec(place).map(|bytes| fs::write(self.folder.private().join("place.json"), bytes));
    }
}
