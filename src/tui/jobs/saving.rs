//! The thread that owns the story's files and its history.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use anyhow::{Result, anyhow, bail};

use super::{Answer, Awaited, Event, Events, SaveFailure, WriteJob};
use crate::log;
use crate::manuscript::diff;
use crate::project::{Change, Contents, Error, Folder, ModelWorkStamp, Outcome, Preferences, Writer};
use crate::tui::actions::Action;
use crate::tui::{difference, fault};

/// Each may hold a whole book, so later ones are joined to the last.
const MOST_UNSAVED: usize = 50;

pub struct Saver {
    folder: Folder,
    /// What the screen was last given, while there is no writer to know it.
    seen: Contents,
    /// A loose manuscript gets its store at the first change.
    writer: Option<Writer>,
    is_read_only: bool,
    /// Every change whose save has failed, in order. They go with the next.
    unsaved: Vec<Change>,
    rescue: Option<PathBuf>,
    /// The rescue has all that is unsaved.
    is_rescued: bool,
    /// The models' work, as it was when the screen was last given it.
    shelves: Option<ModelWorkStamp>,
    events: Events,
}

impl Saver {
    pub fn new(folder: Folder, seen: Contents, is_read_only: bool, events: Events) -> Saver {
        let (unsaved, rescue, is_rescued) = (Vec::new(), None, false);
        Saver { folder, seen, writer: None, is_read_only, unsaved, rescue, is_rescued, shelves: None, events }
    }

    pub fn run(mut self, jobs: &Receiver<WriteJob>) -> Result<()> {
        self.start();
        for job in jobs.iter().take_while(|job| !matches!(job, WriteJob::Close)) {
            self.attend(job);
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
            self.tell(Event::Notice(error.to_string()));
        }
        let notices = self.writer.iter_mut().flat_map(|writer| writer.notices.drain(..));
        notices.for_each(|notice| drop(self.events.send(Event::Notice(notice))));
    }

    fn follow_move(&mut self) {
        let Some(folder) = (!self.is_read_only).then(|| self.folder.follow()).flatten() else { return };
        log::note("folder followed", &[]);
        // If it cannot be opened there, the next save says why.
        self.writer = self.writer.take().and_then(|writer| writer.follow(&folder).ok());
        self.folder = folder.clone();
        self.tell(Event::Moved(folder));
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
        outcome.unwrap_or_else(|_| Err(anyhow!("saving stopped on {}", fault::last())))
    }

    fn tell(&self, event: Event) {
        let _ = self.events.send(event);
    }

    fn tell_conflicts(&self, contents: &Contents) {
        let mut conflicts = self.folder.conflicts(contents);
        conflicts.retain(|it| !self.is_read_only && self.rescue.as_ref().is_none_or(|own| !it.copy.starts_with(own)));
        self.tell(Event::Conflicts(conflicts));
    }

    fn writer(&mut self) -> Result<&mut Writer> {
        if self.is_read_only {
            bail!("The story is open read-only. Take it over first");
        }
        Ok(match &mut self.writer {
            Some(writer) => writer,
            none => none.insert(Writer::open(&self.folder, &self.seen)?),
        })
    }

    fn work(&mut self, job: WriteJob) -> Result<()> {
        let event = match job {
            WriteJob::Save { revision, change } => Event::Saved { revision, failure: self.save(Some(change)) },
            WriteJob::KeepPlace(place) => {
                self.writer.iter().for_each(|_| self.folder.keep_place(&place));
                return Ok(());
            }
            WriteJob::Poll => {
                self.tell_of_model_work();
                let is_news = self.unsaved.is_empty() && self.has_news();
                let Some(news) = is_news.then_some(Event::ChangedOutside) else { return Ok(()) };
                news
            }
            WriteJob::Close => return Ok(()),
            WriteJob::History if !self.folder.has_store() => Event::History(Vec::new()),
            WriteJob::History => Event::History(self.writer()?.operations()?),
            WriteJob::CutReplies => Event::CutReplies(self.folder.cut_replies()),
            WriteJob::Examine => {
                let of_story = crate::doctor::story(&self.folder, self.writer.as_mut());
                Event::Examined([of_story, crate::tui::surroundings(self.seen.work().profile)].concat())
            }
            WriteJob::KeepLog => {
                let folder = Preferences::state_folder();
                let started = std::fs::create_dir_all(&folder).and_then(|()| log::start(&folder.join("log.txt")));
                let path = started.map_err(|error| anyhow!("cannot keep a log in {}: {error}", folder.display()))?;
                Event::Notice(format!("Until you quit, a log is kept in {}", path.display()))
            }
            WriteJob::Compare(id) => {
                let revisions = self.writer()?.revisions(id)?;
                let prose = revisions.iter().filter(|it| !it.file.ends_with(".toml"));
                let removed =
                    prose.flat_map(|it| diff::edits(&it.old, &it.new).into_iter().map(|edit| &it.old[edit.bytes]));
                let removed = removed.filter(|text| !text.trim().is_empty()).collect::<Vec<_>>().join("\n\n");
                let difference = revisions.iter().flat_map(|it| difference::of(&it.file, &it.old, &it.new)).collect();
                Event::Compared { id, difference, removed }
            }
            WriteJob::Snapshot(name) => {
                self.writer()?.snapshot(&name)?;
                Event::Said(format!("Took the snapshot “{name}”. It is in the history."))
            }
            // The copy stays until the choice is safely on disk.
            WriteJob::Settle(_) | WriteJob::Forget(_) if !self.unsaved.is_empty() => return Ok(()),
            WriteJob::Settle(conflict) => return Ok(self.folder.settle(&conflict)?),
            WriteJob::Forget(key) => {
                self.folder.forget(&key);
                return Ok(());
            }
            WriteJob::Shelve(report) => {
                return Ok(self.folder.store_work(&report).map(|()| self.tell_of_model_work())?);
            }
            WriteJob::Prefer(key, value) => return Ok(Preferences::store(&key, &value)?),
            WriteJob::SaveElsewhere { contents, place, to } => {
                let copy = crate::exchange::save_copy(&contents, &self.folder, &to)?;
                copy.keep_place(&place);
                self.forget_unsaved();
                Event::SavedElsewhere(copy.given)
            }
            WriteJob::Awaited(job) => {
                let answer = self.guarded(|saver| saver.answer(job));
                Event::Answered(answer.unwrap_or_else(|error| Answer::Refused(error.to_string())))
            }
        };
        self.tell(event);
        Ok(())
    }

    fn tell_of_model_work(&mut self) {
        let stamp = self.folder.model_work_stamp();
        if self.shelves.replace(stamp.clone()) != Some(stamp) {
            let work = Arc::new(self.folder.model_work());
            if std::mem::replace(&mut self.seen.models, work.clone()) != work {
                self.tell(Event::ModelWork(work));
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
            self.folder.read().iter().for_each(|contents| self.tell_conflicts(contents));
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

    fn forget_unsaved(&mut self) {
        self.unsaved.clear();
        self.rescue.take().into_iter().for_each(|folder| drop(std::fs::remove_dir_all(folder)));
    }

    fn contents(&mut self) -> Result<Contents> {
        self.seen = self.writer.as_mut().map_or_else(|| self.folder.read(), Writer::contents)?;
        Ok(self.seen.clone())
    }

    fn answer(&mut self, job: Awaited) -> Result<Answer> {
        let shows_change = !matches!(job, Awaited::Reload(None));
        let message = match job {
            Awaited::Before(action) => {
                // The history must have the text as it was, for what the editor does to be undone.
                let _ = (action == Action::ExternalEditor).then(|| self.writer().map(drop));
                return Ok(Answer::Proceed(action));
            }
            Awaited::TakeOver => return self.take_over(),
            _ if !self.unsaved.is_empty() => bail!("That has to wait until your text can be saved"),
            Awaited::Step { step, .. } if !self.folder.has_store() => Outcome::NothingToStep.describe(step),
            Awaited::Step { step, confirmed } => match self.writer()?.step(step, confirmed)? {
                Outcome::CrossesOutsideEdit(what) => return Ok(Answer::CrossesOutsideEdit(what)),
                outcome => outcome.describe(step),
            },
            Awaited::Reload(None) if self.has_news() => "Reloaded a change made by another program.".into(),
            Awaited::Reload(own) => {
                own.zip(self.writer.as_mut()).map(|(what, writer)| writer.own_outside_edits(what)).transpose()?;
                String::new()
            }
            Awaited::Restore(id) => self.writer()?.restore(id)?,
            Awaited::Preview(mut preview) => {
                preview.outcome = preview.import.preview(&preview.into)?;
                return Ok(Answer::Previewed(preview));
            }
            Awaited::Import(import) => {
                let said = import.with(&self.folder.clone(), self.writer()?)?.describe(true);
                return Ok(Answer::Imported { contents: self.contents()?, said });
            }
        };
        Ok(Answer::Replaced { contents: self.contents()?, message, shows_change })
    }

    fn take_over(&mut self) -> Result<Answer> {
        if self.writer.is_none() {
            self.folder.dismiss_holder()?;
            self.writer = Some(Writer::open(&self.folder, &self.seen)?);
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
