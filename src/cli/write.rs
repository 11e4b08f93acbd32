//! `throughline write` and `revise`: the chapter loop, unattended.

use std::cell::RefCell;
use std::io::{IsTerminal, stderr, stdin};
use std::time::Instant;

use anyhow::{Result, anyhow, bail};
use futures_util::future::LocalBoxFuture;

use super::args::{ReviseArgs, RoundArgs, WriteArgs};
use super::models::{end_progress, interruption, open};
use super::{FINDINGS, MODEL_FAILED, Output, print, safe, shown, tell};
use crate::deep_check::Study;
use crate::drafting::{self, Ending, Move, Reached, Recheck, Step, Unattended, Watcher, reader_verdicts};
use crate::engine::{Analysis, Stage, draft_file, outline_file};
use crate::llm::Caps;
use crate::manuscript::{count_words, counted};
use crate::models::{Models, block_on};
use crate::project::{PROPOSAL, Writer};

/// Shows progress on stderr, and stops at Ctrl+C.
pub struct Console<'a> {
    models: &'a Models,
    started: Instant,
    /// "Chapter 3: ", and the last status.
    shown: RefCell<(String, String)>,
    interrupted: futures_util::future::Shared<LocalBoxFuture<'static, ()>>,
}

impl<'a> Console<'a> {
    pub fn new(models: &'a Models) -> Console<'a> {
        use futures_util::FutureExt;
        Console {
            models,
            started: Instant::now(),
            shown: RefCell::default(),
            interrupted: interruption().boxed_local().shared(),
        }
    }

    fn show(&self, more: &str) {
        let ((chapter, status), usage) = (&*self.shown.borrow(), self.models.meter.this_run().short());
        super::progress::show(&format!(
            "{chapter}{status}{more} · {usage} · {}",
            crate::project::clock::lasting(self.started.elapsed())
        ));
    }

    /// Clears the line of progress, for a result to be printed.
    pub fn end_line(&self) {
        if stderr().is_terminal() {
            super::progress::show("");
        }
    }

    pub fn close(&self) {
        end_progress(self.models);
        tell(
            "usage",
            &format!("{}, in {}", self.models.meter.this_run(), crate::project::clock::lasting(self.started.elapsed())),
        );
    }
}

impl Watcher for Console<'_> {
    fn status(&self, status: &str) {
        if std::mem::replace(&mut self.shown.borrow_mut().1, status.into()) != status {
            self.show("");
        }
    }

    fn text(&self, _: &str, text: &str) {
        if stderr().is_terminal() {
            self.show(&format!(", {}", counted(count_words(text), "word")));
        }
    }

    fn unless_stopped<'b>(&'b self, work: LocalBoxFuture<'b, ()>) -> LocalBoxFuture<'b, bool> {
        Box::pin(async {
            tokio::select! { biased; () = self.interrupted.clone() => true, () = work => false }
        })
    }
}

/// Why the loop stopped short, and what to do about it.
pub struct Halt(pub u8, pub String);

impl Halt {
    pub fn of(ending: Ending) -> Option<Halt> {
        let cause = match ending {
            Ending::Failed(failure) => failure.message,
            Ending::Stopped => "the run was stopped".into(),
            Ending::Done | Ending::Blocked(_) => return None,
        };
        Some(Halt(MODEL_FAILED, format!("{cause}. What was done is kept; run the command again to go on")))
    }

    pub fn tell(&self) -> u8 {
        let mut lines = self.1.lines();
        tell(if self.0 == FINDINGS { "stopped" } else { "error" }, lines.next().unwrap_or_default());
        lines.for_each(super::tell_more);
        self.0
    }
}

struct Loop<'a> {
    run: Unattended<'a>,
    console: &'a Console<'a>,
    args: &'a RoundArgs,
}

impl Loop<'_> {
    fn path(&self, name: &str) -> String {
        shown(&self.run.subject.folder.path(name))
    }

    async fn chapter(&mut self) -> Result<Option<Halt>> {
        let number = self.run.subject.analysis.draft_status.number;
        self.console.shown.replace((format!("Chapter {number}: "), String::new()));
        let (reached, analysis) = (self.run.chapter().await?, self.run.subject.analysis.clone());
        let (draft, outline) = (self.path(&draft_file(number)), self.path(&outline_file(number)));
        let message = match reached {
            Reached::Halted(ending) => return Ok(Halt::of(ending)),
            Reached::Accepted => {
                let chapter = &analysis.book.chapters[number as usize - 1];
                self.console.end_line();
                print(&format!("Accepted {} ({}).\n", safe(&chapter.name()), counted(chapter.words, "word")));
                return Ok(None);
            }
            Reached::Approval if analysis.draft_status.stage == Stage::Proposed => format!(
                "a cast, rules and a plan wait for your approval in {}. Change what you like, then run this again with --approve",
                self.path(PROPOSAL)
            ),
            Reached::Approval => format!(
                "no prose before an approved outline. Chapter {number}'s is in {outline}. Change what you like, then run this again with --approve; --approve-outlines approves them all unread"
            ),
            Reached::CutOff => format!(
                "the draft of chapter {number} keeps being cut off, and a truncated draft never passes. It is kept in {draft}. Raise the model's `max_output` and --rounds, or end it yourself and pass --finished"
            ),
            Reached::Refused(violations) => {
                let (rounds, report) = (
                    counted(analysis.draft_status.drafting.rounds as usize + 1, "draft"),
                    drafting::report(&violations),
                );
                format!(
                    "chapter {number} fails the continuity check after {rounds}, and is not accepted. The draft is kept in {draft}\n{report}Edit it and run this again, or pass --rounds for more tries, --discard to start afresh, or --waive REASON"
                )
            }
        };
        Ok(Some(Halt(FINDINGS, message)))
    }

    /// The author's word on the chapter in hand, as the flags give it.
    fn obey(&mut self) -> Result<()> {
        let args = self.args;
        let moves = [
            args.discard.then_some(Move::Discard),
            args.finished.then_some(Move::Finished),
            args.waive.clone().map(Move::Waive),
        ];
        moves
            .iter()
            .flatten()
            .try_for_each(|made| self.run.make(made).map(|what| tell("note", &format!("{what}: done"))))
    }

    async fn recheck(&mut self, recheck: &Recheck, before: &Analysis) -> Option<Halt> {
        let (state, study) = (RefCell::default(), recheck.study());
        let estimate = study
            .estimate(&self.run.subject.analysis, self.console.models)
            .ok()
            .filter(|it| !it.is_large() || self.args.yes);
        let (console, tell_progress) = (self.console, |it: crate::deep_check::Progress| {
            self.console.status(&format!("{} later chapters", it.doing))
        });
        if estimate.is_some() {
            console
                .unless_stopped(Box::pin(study.run(&mut self.run.subject, console.models, &state, &tell_progress)))
                .await;
        } else {
            console.models.meter.note("the later chapters were held against the revision by the rules alone, since the judge would cost much. `check --deep` does that".into());
        }
        let analysis = &self.run.subject.analysis;
        let later = recheck.new_violations(before, analysis);
        let lines: String = later
            .iter()
            .map(|(at, it)| {
                format!("\n{}: {}", crate::manuscript::capitalise(&analysis.book.chapters[*at].label), it.summary)
            })
            .collect();
        match state.into_inner().shortfall(&analysis.book, "checked").first() {
            Some(shortfall) => Some(Halt(MODEL_FAILED, format!("the revision is accepted. {shortfall}{lines}"))),
            None => (!later.is_empty()).then(|| {
                Halt(
                    FINDINGS,
                    format!(
                        "the revision is accepted, and the later chapters are kept as they were. They have {}:{lines}",
                        counted(later.len(), "new finding")
                    ),
                )
            }),
        }
    }

    /// A revision is followed by a recheck of what comes after it.
    async fn chapter_and_recheck(&mut self) -> Result<Option<Halt>> {
        let before = self.run.subject.analysis.clone();
        Ok(match (self.chapter().await?, Recheck::after(&before)) {
            (None, Some(recheck)) => self.recheck(&recheck, &before).await,
            (halt, _) => halt,
        })
    }
}

fn run(
    args: &RoundArgs,
    dir: &std::path::Path,
    work: impl AsyncFnOnce(&mut Loop) -> Result<Option<Halt>>,
) -> Result<Output> {
    let (mut subject, models) = open(dir)?;
    if args.waive.is_none() {
        for role in &["outliner", "writer", "extractor", "judge"] {
            models.profile(role)?;
        }
    }
    let lacks_prices = |role: &&str| models.profile(role).is_ok_and(|it| it.price_in.or(it.price_out).is_none());
    if args.max_cost.is_some() && ["outliner", "writer", "extractor", "judge"].iter().all(lacks_prices) {
        bail!("--max-cost needs `price_in` and `price_out` in the model's profile. Set them, or use --max-tokens");
    }
    models.meter.for_this_run.set(Caps { cost: args.max_cost, tokens: args.max_tokens });
    let writer = Writer::open(&subject.folder, &subject.contents)?;
    let backlog = Study { keeps_others: true, ..Study::default() }.estimate(&subject.analysis, &models).ok();
    if backlog.is_some_and(|it| it.is_large())
        && !models.reads_only_when_asked()
        && (args.yes || stdin().is_terminal() && stderr().is_terminal())
    {
        tell("note", "a model has not read the book so far. The record is fuller if it does");
        // To decline is only to go on without it.
        let _ = super::models::study(
            &mut subject,
            &models,
            false,
            &super::args::RunArgs { yes: args.yes, ..Default::default() },
        );
    }
    let halt = block_on(async {
        let (console, instruction) = (Console::new(&models), args.instruction.as_deref().unwrap_or_default());
        let run = Unattended {
            subject,
            writer,
            models: &models,
            watcher: &console,
            instruction,
            rounds: args.rounds,
            delegates: false,
        };
        let mut own = Loop { run, console: &console, args };
        let halt = work(&mut own).await;
        own.console.close();
        halt
    })??;
    Ok(Output { code: halt.map_or(0, |it| it.tell()), ..Output::default() })
}

pub fn write(args: &WriteArgs) -> Result<Output> {
    run(&args.rounds, &args.dir, async |own| {
        own.run.delegates = args.approve_outlines;
        own.obey()?;
        match own.run.subject.analysis.draft_status.stage {
            Stage::Proposed if args.approve => drop(own.run.make(&Move::ApprovePlan)?),
            Stage::Unapproved if args.approve => drop(own.run.make(&Move::Approve { delegated: false })?),
            _ => {}
        }
        // The same command, run again after a stop, must not plan the book twice.
        let is_planned = |premise: &&String| {
            own.run.subject.analysis.draft_status.stage == Stage::Proposed
                || own.run.subject.contents.text(crate::project::PLAN).contains(&crate::manuscript::one_line(premise))
        };
        if let Some(premise) = args.premise.iter().find(|it| !is_planned(it)).cloned() {
            let chapters = args.plan.or(Some(args.chapters).filter(|it| *it >= 3));
            if let Some(halt) = Halt::of(own.run.take(Step::Propose { premise, chapters }).await?) {
                return Ok(Some(halt));
            }
        }
        let (first, folder) = (own.run.subject.analysis.draft_status.number, own.run.subject.folder.clone());
        // A run that stopped short goes on to the chapter that it was making for.
        let unfinished = folder
            .unfinished_run()
            .filter(|(count, last)| *count == args.chapters && (first..first.saturating_add(*count)).contains(last));
        let last = unfinished.map_or(first.saturating_add(args.chapters - 1), |(_, last)| last);
        folder.keep_run(Some((args.chapters, last)));
        while own.run.subject.analysis.draft_status.number <= last {
            let at = own.run.subject.analysis.draft_status.number as usize - 1;
            let halt = match own.chapter_and_recheck().await? {
                None if args.review => {
                    super::review::gate(&mut own.run.subject, own.console, own.console.models, &[at]).await
                }
                halt => halt,
            };
            if halt.is_some() {
                return Ok(halt);
            }
        }
        folder.keep_run(None);
        Ok(None)
    })
}

pub fn revise(args: &ReviseArgs) -> Result<Output> {
    run(&args.rounds, &args.dir, async |own| {
        let (analysis, chapter) = (own.run.subject.analysis.clone(), own.run.subject.analysis.chapter(&args.chapter)?);
        let is_begun = |own: &Loop| {
            own.run.subject.analysis.draft_status.drafting.revises.is_some()
                && own.run.subject.analysis.draft_status.number as usize == chapter + 1
        };
        if analysis.draft_status.stage == Stage::Proposed {
            bail!(
                "a proposal is waiting. Approve it with `throughline write --approve`, or delete {}",
                own.path(PROPOSAL)
            );
        }
        if is_begun(own) {
            own.obey()?;
        }
        if !is_begun(own) {
            let reception =
                reader_verdicts(&analysis.book, &analysis.work).into_iter().find(|it| it.chapter == chapter);
            let scores = reception
                .ok_or_else(|| anyhow!("that chapter has no prose to revise"))?
                .report
                .map(|it| it.lines().join("\n"));
            let report =
                scores.unwrap_or_default() + "\n" + &drafting::report(&drafting::violations(&analysis, chapter));
            if report.trim().is_empty() && args.rounds.instruction.is_none() {
                bail!(
                    "that chapter has no report or finding to revise it from. Run `throughline review`, or give --instruction"
                );
            }
            if let Some(halt) = Halt::of(own.run.take(Step::Revise { chapter, report }).await?) {
                return Ok(Some(halt));
            }
        }
        own.chapter_and_recheck().await
    })
}
