//! Taking a chapter through the loop with nobody to ask.

use anyhow::Result;

use super::{Ending, Move, Next, Policy, Step, Violation, Watcher};
use crate::manuscript::counted;
use crate::models::{Models, Subject};
use crate::project::{Change, Writer};

pub struct Unattended<'a> {
    pub subject: Subject,
    pub writer: Writer,
    pub models: &'a Models,
    pub watcher: &'a dyn Watcher,
    pub instruction: &'a str,
    /// How often a failed draft may go back. Without it, the project says.
    pub rounds: Option<u32>,
    /// Plans and outlines are approved unread.
    pub delegates: bool,
}

/// How far a chapter got.
pub enum Reached {
    Accepted,
    /// A plan or an outline waits for approval.
    Approval,
    /// Its drafts keep being cut off.
    CutOff,
    Refused(Vec<Violation>),
    Halted(Ending),
}

impl Unattended<'_> {
    pub fn make(&mut self, made: &Move) -> Result<String> {
        let (before, kept) = (self.writer.contents()?, self.subject.contents.models.clone());
        let mut after = before.clone();
        let what = made.make(&mut after, &self.subject.folder)?;
        self.writer.commit(&Change { actor: made.actor(), ..Change::between(&before, &after, what.clone()) })?;
        for notice in self.writer.notices.drain(..) {
            self.models.meter.note(notice);
        }
        // What could not be stored is still known for this run.
        after.models = if after.models.readings.len() < kept.readings.len() { kept } else { after.models };
        self.subject.contents = after;
        self.subject.refresh();
        Ok(what)
    }

    pub async fn take(&mut self, step: Step) -> Result<Ending> {
        let stepped = step.take(&mut self.subject, self.models, self.instruction, self.watcher).await?;
        if let Some(made) = &stepped.made {
            self.make(made)?;
        }
        if let Some(key) = &stepped.spent {
            self.subject.folder.forget(key);
        }
        Ok(stepped.ending)
    }

    /// Takes the chapter in hand to its acceptance, or as far as it can go.
    pub async fn chapter(&mut self) -> Result<Reached> {
        let mut refused = None;
        loop {
            let analysis = &self.subject.analysis;
            let rounds = self.rounds.unwrap_or(analysis.work.writing.instructions.rounds);
            let policy = Policy { rounds, delegates: self.delegates, sends_back: true };
            let step = match policy.next(&analysis.draft_status, refused.take()) {
                Next::Take(step) => step,
                Next::Make(made) => {
                    self.make(&made)?;
                    continue;
                }
                Next::Approval => return Ok(Reached::Approval),
                Next::CutOff => return Ok(Reached::CutOff),
                Next::Refused(violations) => return Ok(Reached::Refused(violations)),
            };
            if let Step::Fix(violations) = &step {
                self.watcher.status(&format!("Refused, with {}", counted(violations.len(), "violation")));
            }
            match self.take(step.clone()).await? {
                Ending::Blocked(violations) if step == Step::Check => refused = Some(violations),
                Ending::Done if step == Step::Check => return Ok(Reached::Accepted),
                Ending::Done | Ending::Blocked(_) => {}
                ending @ (Ending::Failed(_) | Ending::Stopped) => return Ok(Reached::Halted(ending)),
            }
        }
    }
}
