//! The thread that owns the story's files and its history.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::{Result, anyhow, bail};

use super::jobs::{Answer, Awaited, JobReport, Reporter, SaveFailure, Store, WriteJob};
use super::panics;
use crate::log;
use crate::project::{Change, Contents, Error, Folder, InboxWatch, ModelWorkStamp, Outcome, Request, Writer};

/// Each may hold a whole book, so later ones are joined to the last.
const MOST_UNSAVED: usize = 50;
/// How often to look where the system will not tell.
const INBOX_EVERY: Duration = Duration::from_millis(200);

pub struct Saver {
    folder: Folder,
    /// What the session was last given, while there is no writer to know it.
    seen: Contents,
    /// A loose manuscript gets its store at the first change.
    writer: Option<Writer>,
    is_read_only: bool,
    /// Every change whose save has failed, in order. They go with the next.
    unsaved: Vec<Change>,
    rescue: Option<PathBuf>,
    /// The rescue has all that is unsaved.
    is_rescued: bool,
    /// The models' work, as it was when the session was last given it.
    model_work: Option<ModelWorkStamp>,
    /// The last change made for another process, until the session has it.
    handed_over: Option<String>,
    inbox: Option<InboxWatch>,
    /// Its own queue. It is weak, so that the thread still ends when every other sender has gone.
    queue: Weak<Sender<WriteJob>>,
    report: Reporter,
}

impl Saver {
    pub fn new(folder: Folder, seen: Contents, is_read_only: bool, report: Reporter) -> Saver {
        let (unsaved, rescue, is_rescued) = (Vec::new(), None, false);
        Saver {
            folder,
            seen,
            writer: None,
            is_read_only,
            unsaved,
            rescue,
            is_rescued,
            model_work: None,
            handed_over: None,
            inbox: None,
            queue: Weak::new(),
            report,
        }
    }

    pub fn run(mut self, jobs: &Receiver<WriteJob>, queue: Weak<Sender<WriteJob>>) -> Result<()> {
        self.queue = queue;
        self.start();
        loop {
            if self.writer.is_some() {
                self.serve_inbox();
            }
            let must_look = self.writer.is_some() && self.inbox.is_none();
            match jobs.recv_timeout(if must_look { INBOX_EVERY } else { Duration::MAX }) {
                Ok(WriteJob::Close) | Err(RecvTimeoutError::Disconnected) => break,
                Ok(job) => self.attend(job),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        self.close()
    }

    pub fn start(&mut self) {
        if self.folder.has_store() || !self.folder.is_loose() {
            // A story that cannot be written can still be read; the first save says what is wrong.
            let _ = self.guarded(|saver| saver.writer().map(drop));
        }
        self.tell_conflicts(&self.seen);
    }

    pub fn attend(&mut self, job: WriteJob) {
        self.follow_move();
        if let Err(error) = self.guarded(|saver| saver.work(job)) {
            self.tell(JobReport::Alert(error.to_string()));
        }
        for notice in self.writer.iter_mut().flat_map(|writer| writer.notices.drain(..)) {
            (self.report)(JobReport::Alert(notice));
        }
    }

    fn follow_move(&mut self) {
        if self.is_read_only {
            return;
        }
        let Some(folder) = self.folder.follow() else { return };
        log::note("folder followed", &[]);
        // If it cannot be opened there, the next save says why.
        self.writer = self.writer.take().and_then(|writer| writer.follow(&folder).ok());
        self.folder = folder.clone();
        self.tell(JobReport::Moved(folder));
    }

    pub fn close(mut self) -> Result<()> {
        match self.save(None) {
            None => Ok(()),
            Some(SaveFailure { cause, rescue: Some(rescue), .. }) => {
                bail!("{cause}. Your unsaved text is in {}", rescue.display())
            }
            Some(SaveFailure { cause, .. }) => {
                bail!("{cause}. Your last changes could not be saved anywhere else either")
            }
        }
    }

    fn guarded<T>(&mut self, work: impl FnOnce(&mut Saver) -> Result<T>) -> Result<T> {
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self)));
        outcome.unwrap_or_else(|_| Err(anyhow!("saving stopped on {}", panics::last())))
    }

    fn tell(&self, report: JobReport) {
        (self.report)(report);
    }

    fn open_writer(&mut self) -> Result<&mut Writer> {
        let writer = match self.writer.take() {
            Some(writer) => writer,
            None => {
                let (writer, queue) = (Writer::open(&self.folder, &self.seen)?, self.queue.clone());
                self.inbox = self.folder.open_inbox(move || {
                    if let Some(queue) = queue.upgrade() {
                        let _ = queue.send(WriteJob::Poll);
                    }
                });
                writer
            }
        };
        Ok(self.writer.insert(writer))
    }

    fn tell_conflicts(&self, contents: &Contents) {
        let mut conflicts = self.folder.conflicts(contents);
        conflicts.retain(|it| !self.is_read_only && self.rescue.as_ref().is_none_or(|own| !it.copy.starts_with(own)));
        self.tell(JobReport::Conflicts(conflicts));
    }

    fn work(&mut self, job: WriteJob) -> Result<()> {
        match job {
            WriteJob::Save { revision, change } => {
                let failure = self.save(Some(change));
                self.tell(JobReport::Saved { revision, failure });
            }
            WriteJob::KeepPlace(place) if self.writer.is_some() => self.folder.keep_place(&place),
            WriteJob::Poll => {
                self.tell_of_model_work();
                if self.unsaved.is_empty() && self.has_news() {
                    self.tell(JobReport::ChangedOutside);
                }
            }
            // The copy stays until the choice is safely on disk.
            WriteJob::Settle(conflict) if self.unsaved.is_empty() => self.folder.settle(&conflict)?,
            WriteJob::Forget(key) if self.unsaved.is_empty() => self.folder.forget(&key),
            WriteJob::Task(task) => {
                if let Some(reply) = task(self)? {
                    self.tell(JobReport::Reply(reply));
                }
            }
            WriteJob::Awaited(job) => {
                let answer = self.guarded(|saver| saver.answer(job));
                self.tell(JobReport::Answered(answer.unwrap_or_else(|error| Answer::Refused(error.to_string()))));
            }
            WriteJob::KeepPlace(_) | WriteJob::Settle(_) | WriteJob::Forget(_) | WriteJob::Close => {}
        }
        Ok(())
    }

    /// Does what other processes have asked for, since only the holder may write.
    fn serve_inbox(&mut self) {
        for (ticket, request) in self.folder.take_requests() {
            let outcome = self.guarded(|saver| {
                saver.require_saved()?;
                match &request {
                    Request::Snapshot(name) => saver.writer()?.snapshot(name)?,
                    Request::Change { what, files } => {
                        saver.writer()?.commit_for_another(what, files)?;
                        saver.handed_over = Some(what.clone());
                    }
                }
                Ok(())
            });
            ticket.answer(outcome.map_err(|error| error.to_string()));
            self.attend(WriteJob::Poll);
        }
    }

    fn tell_of_model_work(&mut self) {
        let stamp = self.folder.model_work_stamp();
        if self.model_work.replace(stamp.clone()) != Some(stamp) {
            let work = Arc::new(self.folder.model_work());
            if std::mem::replace(&mut self.seen.models, work.clone()) != work {
                self.tell(JobReport::ModelWork(work));
            }
        }
    }

    fn has_news(&self) -> bool {
        self.writer.as_ref().map_or_else(
            || {
                self.folder
                    .read()
                    .is_ok_and(|it| (it.texts, &it.earlier) != (self.seen.texts.clone(), &self.seen.earlier))
            },
            Writer::has_news,
        )
    }

    /// All that is unsaved, as one change.
    fn all_unsaved(&self) -> Option<Change> {
        self.unsaved.iter().cloned().reduce(|mut all, next| {
            all.files.extend(next.files);
            all
        })
    }

    fn commit(&mut self, change: &Change) -> Result<()> {
        if self.guarded(|saver| Ok(saver.writer()?.commit(change)?))? {
            log::note("conflict kept", &[]);
            if let Ok(contents) = self.folder.read() {
                self.tell_conflicts(&contents);
            }
        }
        Ok(())
    }

    /// One by one, so that the history has each.
    fn commit_unsaved(&mut self) -> Result<()> {
        while let Some(first) = self.unsaved.first().cloned() {
            if let Err(error) = self.commit(&first) {
                // A later change may have made the book short enough again.
                let is_too_long = matches!(error.downcast_ref(), Some(Error::TooLong(..)));
                let Some(all) = self.all_unsaved().filter(|_| is_too_long) else { return Err(error) };
                return self.commit(&all);
            }
            self.unsaved.remove(0);
        }
        Ok(())
    }

    fn save(&mut self, change: Option<Change>) -> Option<SaveFailure> {
        if let Some(change) = change.filter(|change| !change.files.is_empty()) {
            let is_full = self.unsaved.len() >= MOST_UNSAVED;
            match self.unsaved.last_mut() {
                Some(last) if is_full || last.group.is_some() && last.group == change.group => {
                    last.files.extend(change.files)
                }
                _ => self.unsaved.push(change),
            }
            self.is_rescued = false;
        }
        let (files, started) = (self.all_unsaved()?.files.len(), std::time::Instant::now());
        let Err(error) = self.commit_unsaved() else {
            log::note("saved", &[("files", files.into()), ("ms", started.elapsed().into())]);
            self.forget_unsaved();
            return None;
        };
        if !self.is_rescued {
            let rescue = self.all_unsaved().and_then(|all| self.folder.rescue(&all, self.rescue.as_deref()));
            self.is_rescued = rescue.is_some();
            self.rescue = rescue.or(self.rescue.take());
        }
        let kind = error.downcast_ref().map_or("other", Error::kind);
        log::note("save failed", &[("cause", kind.into()), ("rescued", self.is_rescued.into())]);
        let holder = if let Some(Error::Held(holder)) = error.downcast_ref() { Some(holder.clone()) } else { None };
        Some(SaveFailure { cause: error.to_string(), rescue: self.rescue.clone().filter(|_| self.is_rescued), holder })
    }

    fn contents(&mut self) -> Result<Contents> {
        self.seen = self.writer.as_mut().map_or_else(|| self.folder.read(), Writer::contents)?;
        Ok(self.seen.clone())
    }

    fn answer(&mut self, job: Awaited) -> Result<Answer> {
        let (shows_change, mut reply) = (!matches!(job, Awaited::Reload(None)), None);
        if !matches!(job, Awaited::Task(_) | Awaited::TakeOver) {
            self.require_saved()?;
        }
        let message = match job {
            Awaited::Task(task) => return Ok(Answer::Done(task(self)?)),
            Awaited::TakeOver => return self.take_over(),
            Awaited::Step { step, .. } if !self.folder.has_store() => Outcome::NothingToStep.describe(step),
            Awaited::Step { step, confirmed } => match self.writer()?.step(step, confirmed)? {
                Outcome::CrossesOutsideEdit(what) => return Ok(Answer::CrossesOutsideEdit(what)),
                outcome => outcome.describe(step),
            },
            Awaited::Reload(None) if self.has_news() => match self.handed_over.take() {
                Some(what) => format!("From the command line: {what}."),
                None => "Reloaded a change made by another program.".into(),
            },
            Awaited::Reload(own) => {
                if let Some((what, writer)) = own.zip(self.writer.as_mut()) {
                    writer.own_outside_edits(what)?;
                }
                String::new()
            }
            Awaited::Restore(id) => self.writer()?.restore(id)?,
            Awaited::Change(task) => {
                reply = task(self)?;
                String::new()
            }
        };
        Ok(Answer::Reloaded { contents: self.contents()?, message, shows_change, reply })
    }

    fn take_over(&mut self) -> Result<Answer> {
        if self.writer.is_none() {
            self.folder.dismiss_holder()?;
            self.open_writer()?;
        }
        let place = self.folder.last_place().filter(|_| std::mem::take(&mut self.is_read_only));
        self.is_read_only = false;
        if let Some(failure) = self.save(None) {
            bail!(failure.cause);
        }
        let contents = self.contents()?;
        self.tell_conflicts(&contents);
        Ok(Answer::TookOver { contents, place })
    }
}

impl Store for Saver {
    fn folder(&self) -> &Folder {
        &self.folder
    }

    fn writer(&mut self) -> Result<&mut Writer> {
        if self.is_read_only {
            bail!("The story is open read-only. Take it over first");
        }
        self.open_writer()
    }

    fn writer_if_open(&mut self) -> Option<&mut Writer> {
        self.writer.as_mut()
    }

    fn require_saved(&self) -> Result<()> {
        if !self.unsaved.is_empty() {
            bail!("That has to wait until your text can be saved");
        }
        Ok(())
    }

    fn forget_unsaved(&mut self) {
        self.unsaved.clear();
        if let Some(folder) = self.rescue.take() {
            let _ = std::fs::remove_dir_all(folder);
        }
    }
}
