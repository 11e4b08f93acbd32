//! Work done off the screen's thread: one thread reads the story, and one writes it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;

use anyhow::{Result, anyhow, bail};
use tokio::sync::mpsc::UnboundedSender;

use crate::brief::Card;
use crate::ledger::Entry;
use crate::project::{Change, Contents, Folder, Outcome, Place, Step, Text, Writer};
use crate::reader::Reader;
use crate::workflow::{self, Analysis};

pub enum Job {
    Read(ReadJob),
    Write(WriteJob),
}

pub enum ReadJob {
    Analyse { revision: u64, contents: Contents },
    Look { analysis: Arc<Analysis>, paragraph: u32 },
}

pub enum WriteJob {
    Save {
        revision: u64,
        change: Change,
    },
    KeepPlace(Place),
    /// These three replace the story on screen, and are answered with `Event::Replaced`.
    Step {
        step: Step,
        confirmed: bool,
    },
    Reload,
    Import(PathBuf),
    History,
}

pub enum Event {
    Input(crossterm::event::Event),
    Hangup,
    Analysed { revision: u64, analysis: Arc<Analysis> },
    Looked { card: Card, journal: Vec<Entry> },
    Saved { revision: u64, failure: Option<String> },
    Replaced { contents: Option<Contents>, message: String },
    CrossesOutsideEdit(String),
    History(Vec<String>),
    Notice(String),
}

const LONGEST_HISTORY: usize = 500;

pub struct Jobs {
    reads: Sender<ReadJob>,
    writes: Sender<WriteJob>,
    saver: JoinHandle<Result<()>>,
}

impl Jobs {
    pub fn start(folder: Folder, seen: Contents, writer: Option<Writer>, events: UnboundedSender<Event>) -> Jobs {
        let ((reads, to_read), (writes, to_write)) = (channel(), channel());
        let for_reader = events.clone();
        std::thread::spawn(move || read(&to_read, &for_reader));
        let saver = Saver { folder, seen, writer, unsaved: Vec::new(), events };
        Jobs { reads, writes, saver: std::thread::spawn(move || saver.run(&to_write)) }
    }

    pub fn submit(&self, job: Job) {
        // A thread that has ended has already said why.
        match job {
            Job::Read(job) => drop(self.reads.send(job)),
            Job::Write(job) => drop(self.writes.send(job)),
        }
    }

    /// Waits until everything submitted is on disk.
    pub fn finish(self) -> Result<()> {
        drop(self.writes);
        self.saver
            .join()
            .map_err(|_| anyhow!("saving stopped on a fault of its own. Check the last thing you typed"))?
    }
}

/// Only the newest job of each kind is done, so fast typing causes one more reading and not a backlog.
fn read(jobs: &Receiver<ReadJob>, events: &UnboundedSender<Event>) {
    let mut reader = Reader::default();
    while let Ok(first) = jobs.recv() {
        let (mut analyse, mut look) = (None, None);
        for job in std::iter::once(first).chain(jobs.try_iter()) {
            match job {
                ReadJob::Analyse { revision, contents } => analyse = Some((revision, contents)),
                ReadJob::Look { analysis, paragraph } => look = Some((analysis, paragraph)),
            }
        }
        if let Some((analysis, paragraph)) = look {
            let journal = analysis.journal(paragraph);
            let _ = events.send(Event::Looked { card: analysis.card(&journal, paragraph), journal });
        }
        if let Some((revision, contents)) = analyse {
            let _ = events.send(Event::Analysed { revision, analysis: Arc::new(Analysis::of(&contents, &mut reader)) });
        }
    }
}

struct Saver {
    folder: Folder,
    /// What the screen was given, for a writer that is opened late.
    seen: Contents,
    writer: Option<Writer>,
    /// Files whose last save failed. They go with the next.
    unsaved: Vec<(String, Text)>,
    events: UnboundedSender<Event>,
}

impl Saver {
    fn run(mut self, jobs: &Receiver<WriteJob>) -> Result<()> {
        self.pass_on_notices();
        for job in jobs {
            let event = self.work(job);
            event.into_iter().for_each(|event| drop(self.events.send(event)));
            self.pass_on_notices();
        }
        if self.unsaved.is_empty() {
            return Ok(());
        }
        let Err(cause) = self.save(Change { what: "Typing".into(), group: None, files: Vec::new() }) else {
            return Ok(());
        };
        let rescue = workflow::rescue(&self.unsaved)?;
        bail!("{cause}. Your unsaved text is in {}", rescue.display())
    }

    fn pass_on_notices(&mut self) {
        let notices = self.writer.iter_mut().flat_map(|writer| writer.notices.drain(..));
        notices.for_each(|notice| drop(self.events.send(Event::Notice(notice))));
    }

    fn writer(&mut self) -> Result<&mut Writer> {
        let writer = self.writer.take().map_or_else(|| Writer::open(&self.folder, &self.seen), Ok)?;
        Ok(self.writer.insert(writer))
    }

    fn work(&mut self, job: WriteJob) -> Option<Event> {
        let refused = |error: anyhow::Error| Event::Replaced { contents: None, message: error.to_string() };
        Some(match job {
            WriteJob::Save { revision, change } => {
                Event::Saved { revision, failure: self.save(change).err().map(|it| it.to_string()) }
            }
            WriteJob::KeepPlace(place) => {
                self.writer.as_ref()?.keep_place(&place);
                return None;
            }
            WriteJob::History => {
                match self.writer.as_mut().map(|writer| writer.operations(LONGEST_HISTORY)).transpose() {
                    Ok(operations) => {
                        Event::History(operations.iter().flatten().map(|(_, it)| it.describe()).collect())
                    }
                    Err(error) => Event::Notice(error.to_string()),
                }
            }
            _ if !self.unsaved.is_empty() => refused(anyhow!("That has to wait until your text can be saved")),
            WriteJob::Step { step, confirmed } => self.step(step, confirmed).unwrap_or_else(refused),
            WriteJob::Reload => self.replaced(String::new()).unwrap_or_else(refused),
            WriteJob::Import(source) => self.import(&source).unwrap_or_else(refused),
        })
    }

    fn save(&mut self, mut change: Change) -> Result<()> {
        self.unsaved.retain(|(name, _)| !change.files.iter().any(|(newer, _)| newer == name));
        change.files.append(&mut self.unsaved);
        let outcome = self.writer().and_then(|writer| Ok(writer.commit(&change)?));
        outcome.inspect_err(|_| self.unsaved = change.files)
    }

    fn replaced(&mut self, message: String) -> Result<Event> {
        self.seen = self.writer.as_mut().map_or_else(|| self.folder.read(), Writer::contents)?;
        Ok(Event::Replaced { contents: Some(self.seen.clone()), message })
    }

    fn step(&mut self, step: Step, confirmed: bool) -> Result<Event> {
        match self
            .writer
            .as_mut()
            .map(|writer| writer.step(step, confirmed))
            .transpose()?
            .unwrap_or(Outcome::NothingToStep)
        {
            Outcome::CrossesOutsideEdit(what) => Ok(Event::CrossesOutsideEdit(what)),
            outcome => self.replaced(outcome.describe(step)),
        }
    }

    fn import(&mut self, source: &std::path::Path) -> Result<Event> {
        let folder = self.folder.clone();
        let imported = workflow::import_with(source, &folder, self.writer()?)?;
        self.replaced(imported.describe())
    }
}
