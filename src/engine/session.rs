//! The state of an open story.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::analysis::{Analysis, NOT_ENGLISH};
use super::command::{Command, Refusal, Update};
use super::jobs::{Answer, Awaited, Job, JobReport, ReadJob, SaveFailure, WriteJob};
use crate::ledger::ModelWork;
use crate::manuscript::{Edit, diff};
use crate::project::{Actor, Change, Contents, Folder, Holder, Text};

/// Long enough to take a burst of keys as one.
const READ_AFTER: Duration = Duration::from_millis(2);
/// The longest that typing stays unsaved.
const SAVE_WITHIN: Duration = Duration::from_millis(600);
const RETRY_AFTER: Duration = Duration::from_secs(3);

pub struct Session {
    folder: Folder,
    contents: Contents,
    /// It goes up with every change to the text.
    revision: u64,
    saved_revision: u64,
    analysis: Option<Arc<Analysis>>,
    analysed_revision: Option<u64>,
    /// The last reading failed, so none is on its way.
    has_failed_reading: bool,
    typing: Typing,
    stream: Option<Stream>,
    /// Whoever has the story while it is read-only here.
    holder: Option<Holder>,
    save_failure: Option<SaveFailure>,
    /// Answers still to come from the thread that saves.
    awaited: usize,
    read_at: Option<Instant>,
    save_at: Option<Instant>,
    jobs: Vec<Job>,
}

/// Edits that have not yet been sent to be saved.
#[derive(Default)]
struct Typing {
    files: BTreeSet<String>,
    what: String,
    group: Option<u64>,
}

/// A model's text as it arrives.
pub struct Stream {
    pub file: String,
    /// The file as it is on disk.
    pub original: Option<Text>,
    pub shown: Option<String>,
    pub is_passage: bool,
}

impl Session {
    pub fn new(folder: Folder, mut contents: Contents) -> Session {
        contents.shows_draft = true;
        Session {
            holder: folder.holder(),
            folder,
            contents,
            revision: 0,
            saved_revision: 0,
            analysis: None,
            analysed_revision: None,
            has_failed_reading: false,
            typing: Typing::default(),
            stream: None,
            save_failure: None,
            awaited: 0,
            read_at: Some(Instant::now()),
            save_at: None,
            jobs: Vec::new(),
        }
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    /// With whatever is unsaved, and any stream.
    pub fn contents(&self) -> &Contents {
        &self.contents
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn is_saved(&self) -> bool {
        self.saved_revision == self.revision
    }

    pub fn save_failure(&self) -> Option<&SaveFailure> {
        self.save_failure.as_ref()
    }

    pub fn is_read_only(&self) -> bool {
        self.holder.is_some()
    }

    /// The process that has the story, if that is why it cannot be written.
    pub fn other_holder(&self) -> Option<&Holder> {
        self.holder.as_ref().or_else(|| self.save_failure.as_ref()?.holder.as_ref())
    }

    /// An awaited answer may bring other text, which would undo whatever was changed before it came.
    pub fn is_waiting(&self) -> bool {
        self.awaited > 0
    }

    /// The latest, which may be of an earlier revision.
    pub fn analysis(&self) -> Option<&Arc<Analysis>> {
        self.analysis.as_ref()
    }

    pub fn is_analysed(&self) -> bool {
        self.analysed_revision == Some(self.revision)
    }

    /// A full analysis of the text as it stands. If there is none yet, one is on its way.
    pub fn current_analysis(&mut self) -> Option<Arc<Analysis>> {
        let analysis = self.analysis.clone().filter(|it| it.record.is_settled);
        if analysis.is_some() && self.is_analysed() && !self.is_waiting() {
            return analysis;
        }
        if std::mem::take(&mut self.has_failed_reading) {
            self.read_at = Some(Instant::now());
        }
        None
    }

    pub fn stream(&self) -> Option<&Stream> {
        self.stream.as_ref()
    }

    pub fn is_streaming_into(&self, file: &str) -> bool {
        self.stream.as_ref().is_some_and(|stream| stream.file == file)
    }

    pub fn without_stream(&self) -> Contents {
        let mut contents = self.contents.clone();
        match &self.stream {
            Some(Stream { file, original: Some(text), .. }) => contents.texts.insert(file.clone(), text.clone()),
            Some(Stream { file, .. }) => contents.texts.remove(file),
            None => None,
        };
        contents
    }

    pub fn may_write(&self) -> Result<(), Refusal> {
        if self.is_read_only() { Err(Refusal::ReadOnly) } else { Ok(()) }
    }

    pub fn may_change(&self, file: &str) -> Result<(), Refusal> {
        self.may_write()?;
        self.folder.may_change(file).map_err(|error| Refusal::NeverWritten(error.to_string()))
    }

    /// Gives back the contents as they were, if the command has replaced them. An `Edit` only changes them in place.
    pub fn apply(&mut self, command: Command) -> Result<Option<Contents>, Refusal> {
        match command {
            Command::Edit { file, edit, what, group } => self.edit(file, &edit, what, group)?,
            Command::Change { what, revision, after } => return self.change(what, revision, *after),
            Command::OpenStream { file, is_passage } => {
                let original = self.contents.texts.get(&file).cloned();
                self.stream = Some(Stream { file, original, shown: None, is_passage });
            }
            Command::Stream(text) => return Ok(self.show_stream(text)),
            Command::EndStream { actor, change } => return self.end_stream(actor, change),
            Command::SetModelWork(work) => self.set_model_work(work),
            Command::Save => self.save(),
            Command::KeepPlace(place) => self.jobs.push(Job::Write(WriteJob::KeepPlace(place))),
            Command::Poll => self.jobs.push(Job::Write(WriteJob::Poll)),
            Command::Settle(conflict) => self.write(WriteJob::Settle(conflict)),
            Command::Forget(key) => self.write(WriteJob::Forget(key)),
            Command::Query(query) => self.jobs.push(Job::Read(ReadJob::Query(query))),
            Command::OnStore(task) => self.write(WriteJob::Task(task)),
            Command::AwaitStore(task) => self.wait_for(Awaited::Task(task)),
            Command::AwaitChange(task) => self.wait_for(Awaited::Change(task)),
            Command::Step { step, confirmed } => self.wait_for(Awaited::Step { step, confirmed }),
            Command::Restore(id) => self.wait_for(Awaited::Restore(id)),
            Command::Reload(what) => self.wait_for(Awaited::Reload(what)),
            Command::TakeOver => self.wait_for(Awaited::TakeOver),
        }
        Ok(None)
    }

    pub fn receive(&mut self, report: JobReport) -> Vec<Update> {
        let mut updates = Vec::new();
        match report {
            JobReport::Analysed { revision, analysis } => self.adopt(revision, analysis, &mut updates),
            JobReport::ReadingFailed(cause) => {
                self.has_failed_reading = true;
                updates.push(Update::ReadingFailed(cause));
            }
            JobReport::Saved { revision, failure: None } => (self.saved_revision, self.save_failure) = (revision, None),
            JobReport::Saved { failure: Some(failure), .. } => {
                if self.save_failure.replace(failure).is_none() {
                    updates.push(Update::SaveFailed);
                }
                self.save_at.get_or_insert(Instant::now() + RETRY_AFTER);
            }
            JobReport::Answered(answer) => {
                self.awaited = self.awaited.saturating_sub(1);
                self.take_answer(answer, &mut updates);
            }
            // What is awaited may bring the same news.
            JobReport::ChangedOutside if self.is_waiting() => self.write(WriteJob::Poll),
            JobReport::ChangedOutside => self.wait_for(Awaited::Reload(None)),
            JobReport::ModelWork(work) => self.set_model_work(work),
            JobReport::Conflicts(conflicts) => updates.push(Update::Conflicts(conflicts)),
            JobReport::Moved(folder) => {
                let place = folder.given.display();
                updates.push(Update::Alert(format!("The story's folder has moved. You are now in {place}")));
                self.jobs.push(Job::Follow(folder.clone()));
                self.folder = folder;
            }
            JobReport::Reply(reply) => updates.push(Update::Reply(reply)),
            JobReport::Alert(alert) => updates.push(Update::Alert(alert)),
        }
        updates
    }

    /// When `tick` next has something to do.
    pub fn deadline(&self) -> Option<Instant> {
        self.read_at.into_iter().chain(self.save_at).min()
    }

    /// Asks for whatever has come due.
    pub fn tick(&mut self, now: Instant) {
        if self.read_at.take_if(|due| *due <= now).is_some() {
            self.jobs.push(Job::Read(ReadJob::Analyse { revision: self.revision, contents: self.contents.clone() }));
        }
        if self.save_at.is_some_and(|due| due <= now) {
            self.save();
        }
    }

    pub fn is_about_to_save(&self) -> bool {
        self.jobs.iter().any(|job| matches!(job, Job::Write(WriteJob::Save { .. })))
    }

    pub fn take_jobs(&mut self) -> Vec<Job> {
        std::mem::take(&mut self.jobs)
    }

    /// Copies a text that jobs now hold, so that the next edit does not wait for a whole book to be copied.
    pub fn unshare(&mut self, file: &str) {
        if let Some(file) = self.contents.texts.get_mut(file)
            && Arc::strong_count(&file.text) > 1
        {
            file.text = Arc::new(diff::edited(&file.text, 0..file.text.len(), []));
        }
    }

    fn edit(&mut self, file: String, edit: &Edit, what: String, group: u64) -> Result<(), Refusal> {
        self.may_change(&file)?;
        if self.is_streaming_into(&file) {
            return Err(Refusal::Streaming);
        }
        if self.typing.group != Some(group) {
            self.save();
        }
        let own = self.contents.texts.get_mut(&file).filter(|it| it.text.get(edit.bytes.clone()).is_some());
        edit.apply(Arc::make_mut(&mut own.ok_or(Refusal::Stale)?.text));
        self.revision += 1;
        self.typing.files.insert(file);
        (self.typing.what, self.typing.group) = (what, Some(group));
        let now = Instant::now();
        self.read_at = Some(now + READ_AFTER);
        self.save_at = self.save_at.into_iter().chain([now + SAVE_WITHIN]).min();
        Ok(())
    }

    fn change(&mut self, what: String, revision: u64, mut after: Contents) -> Result<Option<Contents>, Refusal> {
        self.may_write()?;
        if revision != self.revision {
            return Err(Refusal::Stale);
        }
        after.models = self.contents.models.clone();
        let change = Change::between(&self.contents, &after, what);
        for file in change.files.keys() {
            self.may_change(file)?;
            if self.is_streaming_into(file) {
                return Err(Refusal::Streaming);
            }
        }
        self.save();
        let old = self.replace(after);
        self.submit(change);
        Ok(old)
    }

    fn show_stream(&mut self, text: String) -> Option<Contents> {
        let (stream, mut contents) = (self.stream.as_mut()?, self.contents.clone());
        contents.set(&stream.file, text.clone());
        stream.shown = Some(text);
        self.save();
        let was_saved = self.is_saved();
        let old = self.replace(contents);
        if was_saved {
            self.saved_revision = self.revision;
        }
        old
    }

    fn end_stream(
        &mut self,
        actor: Actor,
        change: Option<(String, Box<Contents>)>,
    ) -> Result<Option<Contents>, Refusal> {
        let before = self.without_stream();
        let (what, after) = change.map_or_else(|| (String::new(), before.clone()), |(what, after)| (what, *after));
        let change = Change { actor, ..Change::between(&before, &after, what) };
        for file in change.files.keys() {
            self.may_change(file)?;
        }
        self.save();
        self.stream = None;
        let old = self.replace(after);
        self.submit(change);
        Ok(old)
    }

    /// Gives back the old contents, if they differ.
    fn replace(&mut self, contents: Contents) -> Option<Contents> {
        let old = std::mem::replace(&mut self.contents, contents);
        self.contents.shows_draft = true;
        if old == self.contents {
            return None;
        }
        self.revision += 1;
        self.read_at = Some(Instant::now());
        Some(old)
    }

    fn set_model_work(&mut self, work: Arc<ModelWork>) {
        (self.contents.models, self.analysed_revision, self.read_at) = (work, None, Some(Instant::now()));
    }

    fn save(&mut self) {
        self.save_at = None;
        if self.typing.files.is_empty() && self.save_failure.is_none() {
            return;
        }
        let names = std::mem::take(&mut self.typing.files).into_iter();
        let files = names.filter_map(|name| Some((name.clone(), Some(self.contents.texts.get(&name)?.clone()))));
        let (what, group) = (self.typing.what.clone(), self.typing.group);
        self.submit(Change { what, actor: Actor::Author, group, files: files.collect() });
    }

    fn submit(&mut self, change: Change) {
        self.jobs.push(Job::Write(WriteJob::Save { revision: self.revision, change }));
    }

    fn write(&mut self, job: WriteJob) {
        self.save();
        self.jobs.push(Job::Write(job));
    }

    fn wait_for(&mut self, job: Awaited) {
        self.write(WriteJob::Awaited(job));
        self.awaited += 1;
    }

    fn adopt(&mut self, revision: u64, analysis: Arc<Analysis>, updates: &mut Vec<Update>) {
        // The second test rules out a late result for the story that was open before this one.
        if revision != self.revision || analysis.work.files.iter().any(|it| *it.text != self.contents.text(&it.name)) {
            return self.jobs.push(Job::Read(ReadJob::Discard(analysis)));
        }
        let old = self.analysis.replace(analysis.clone());
        if let Some(warning) = analysis.work.warnings.first()
            && old.as_ref().is_none_or(|old| old.work.warnings != analysis.work.warnings)
        {
            updates.push(Update::Said(warning.clone()));
        } else if !analysis.record.is_english && old.as_ref().is_none_or(|old| old.record.is_english) {
            updates.push(Update::Said(NOT_ENGLISH.into()));
        }
        self.jobs.extend(old.map(|old| Job::Read(ReadJob::Discard(old))));
        self.analysed_revision = Some(revision);
        updates.push(Update::Analysed);
    }

    fn take_answer(&mut self, answer: Answer, updates: &mut Vec<Update>) {
        match answer {
            Answer::Reloaded { contents, message, shows_change, reply } => {
                self.reload(contents, shows_change, updates);
                if !message.is_empty() {
                    updates.push(Update::Said(message));
                }
                updates.extend(reply.map(Update::Reply));
            }
            Answer::TookOver { contents, place } => {
                (self.holder, self.save_failure) = (None, None);
                self.reload(contents, false, updates);
                updates.push(Update::TookOver(place));
            }
            Answer::CrossesOutsideEdit(what) => {
                self.wait_for(Awaited::Reload(None));
                updates.push(Update::CrossesOutsideEdit(what));
            }
            Answer::Done(reply) => updates.extend(reply.map(Update::Reply)),
            Answer::Refused(reason) => updates.push(Update::Said(reason)),
        }
    }

    /// Any stream goes back over the text from the disk, unless its own file has changed there.
    fn reload(&mut self, mut contents: Contents, shows_change: bool, updates: &mut Vec<Update>) {
        if self.stream.take_if(|it| contents.texts.get(&it.file) != it.original.as_ref()).is_some() {
            updates.push(Update::StreamBroken);
        }
        if let Some(Stream { file, shown: Some(text), .. }) = &self.stream {
            contents.set(file, text.clone());
        }
        let old = self.replace(contents).map(Box::new);
        self.saved_revision = self.revision;
        updates.push(Update::Reloaded { old, shows_change });
    }
}
