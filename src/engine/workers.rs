//! The threads that do a session's jobs: one reads the story, one writes it, and one watches its files.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{SendError, Sender, channel};
use std::thread::{Builder, JoinHandle};

use anyhow::{Context, Result, anyhow};

use super::jobs::{Job, JobReport, ReadJob, Reporter, WriteJob};
use super::reading;
use super::saver::Saver;
use crate::project::{Contents, Folder, Watch};

pub struct Workers {
    reads: Sender<ReadJob>,
    writes: Arc<Sender<WriteJob>>,
    /// The revision last asked for, which cancels any other reading.
    latest: Arc<AtomicU64>,
    saver: JoinHandle<Result<()>>,
    report: Reporter,
    watch: Watch,
}

fn watch(folder: Folder, writes: &Sender<WriteJob>) -> Watch {
    let writes = writes.clone();
    Watch::start(folder, move || drop(writes.send(WriteJob::Poll)))
}

impl Workers {
    /// `seen` is what the session was started with.
    pub fn start(folder: Folder, seen: Contents, is_read_only: bool, report: Reporter) -> Result<Workers> {
        let ((reads, to_read), (writes, to_write), latest) = (channel(), channel(), Arc::new(AtomicU64::new(0)));
        let saver = Saver::new(folder.clone(), seen, is_read_only, report.clone());
        let writes = Arc::new(writes);
        let queue = Arc::downgrade(&writes);
        let saver = Builder::new().spawn(move || saver.run(&to_write, queue));
        let saver = saver.context("cannot start the thread that saves. Close some programs, or raise `ulimit -u`")?;
        let (for_reader, wanted) = (report.clone(), latest.clone());
        // Without it, each reading is refused as it is asked for.
        let _ = Builder::new().spawn(move || reading::run(&to_read, &wanted, &for_reader));
        Ok(Workers { watch: watch(folder, &writes), reads, writes, latest, saver, report })
    }

    pub fn submit(&mut self, job: Job) {
        match job {
            Job::Read(job) => {
                if let ReadJob::Analyse { revision, .. } = job {
                    self.latest.store(revision, Ordering::Relaxed);
                }
                if let Err(SendError(ReadJob::Analyse { .. })) = self.reads.send(job) {
                    (self.report)(JobReport::ReadingFailed(reading::CANNOT_START.into()));
                }
            }
            // If the saver has ended, `finish` says why.
            Job::Write(job) => drop(self.writes.send(job)),
            Job::Follow(folder) => self.watch = watch(folder, &self.writes),
        }
    }

    /// Waits until everything submitted is on disk.
    pub fn finish(mut self) -> Result<()> {
        self.submit(Job::Write(WriteJob::Close));
        self.saver
            .join()
            .map_err(|_| anyhow!("saving stopped on an error of its own. Check the last thing you typed"))?
    }
}
