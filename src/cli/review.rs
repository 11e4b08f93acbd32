//! `throughline review`: the reader's gate.

use std::path::PathBuf;

use anyhow::{Result, bail};
use serde::Serialize;

use super::console::Console;
use super::output::{FINDINGS, Format, Halt, Output, Run, safe, versioned};
use super::story::open_with_models;
use crate::drafting::{self, Move, ReaderVerdict, reader_verdicts};
use crate::engine;
use crate::ledger::Score;
use crate::manuscript::counted;
use crate::models::{Models, Subject, block_on};
use crate::project::Change;

/// Have a critic score each chapter against the rubric, as it must be before export
#[derive(clap::Args)]
pub struct ReviewArgs {
    /// A project, a folder of chapters or one manuscript file
    path: PathBuf,
    /// Only this chapter, by its place in the book or its label. It can be given again
    #[arg(long, value_name = "CHAPTER")]
    chapter: Vec<String>,
    /// Only show how each chapter stands, and send nothing
    #[arg(long)]
    list: bool,
    /// Let the chapters that have not passed through. The reason is recorded
    #[arg(long, value_name = "REASON")]
    waive: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Run for ReviewArgs {
    const EXAMPLES: &[&str] = &["review my-novel --chapter 4", "review my-novel --list"];

    fn run(&self) -> Result<Output> {
        let (mut subject, models) = open_with_models(&self.path)?;
        let only = self.chapter.iter().map(|it| subject.analysis.chapter(it)).collect::<Result<Vec<_>>>()?;
        let is_due = standing(&subject, &only).iter().any(|it| it.report.is_none() && !it.is_clear());
        let halt = if let Some(reason) = &self.waive {
            let (before, mut after) = (subject.contents.clone(), subject.contents.clone());
            let failed: Vec<_> = standing(&subject, &only).into_iter().filter(|it| !it.is_clear()).collect();
            failed.iter().try_for_each(|it| {
                Move::WaiveReader(it.chapter, reason.clone()).make(&mut after, &subject.folder).map(drop)
            })?;
            let what = format!("Waive the reader's pass of {}", counted(failed.len(), "chapter"));
            engine::commit(&subject.folder, &before, &Change::between(&before, &after, what))?;
            subject.contents = after;
            subject.refresh();
            None
        } else if is_due && !self.list {
            if let Err(failure) = models.profile("critic") {
                bail!("{failure}. With no model, a person can fill in the rubric in the workstation");
            }
            block_on(async {
                let console = Console::new(&models);
                let halt = gate(&mut subject, &console, &models, &only).await;
                console.close();
                halt
            })?
        } else {
            refusal(&subject, &only)
        };
        let (all, book, code) = (standing(&subject, &only), &subject.analysis.book, halt.map_or(0, |it| it.tell()));
        if self.format == Format::Json {
            let chapters = all.iter().map(ChapterReview::of).collect();
            return Ok(Output { code, ..versioned(&Reviews { chapters })? });
        }
        let entry = |it: &ReaderVerdict| {
            let lines = it.report.iter().filter(|_| !it.passes || !only.is_empty()).flat_map(|it| it.lines());
            format!(
                "{}: {}\n{}",
                safe(&book.chapters[it.chapter].name()),
                safe(&it.verdict()),
                lines.map(|line| format!("    {}\n", safe(&line))).collect::<String>()
            )
        };
        Ok(Output { text: all.iter().map(entry).collect(), code })
    }
}

fn standing(subject: &Subject, only: &[usize]) -> Vec<ReaderVerdict> {
    let mut all = reader_verdicts(&subject.analysis.book, &subject.analysis.work);
    all.retain(|it| only.is_empty() || only.contains(&it.chapter));
    all
}

fn refusal(subject: &Subject, only: &[usize]) -> Option<Halt> {
    let failed = standing(subject, only).into_iter().filter(|it| !it.is_clear()).map(|it| it.chapter).collect();
    let failed = Some(crate::deep_check::chapter_list(&subject.analysis.book, &failed)).filter(|it| !it.is_empty())?;
    Some(Halt(
        FINDINGS,
        format!(
            "no reader has passed {failed}. `throughline review` gives the reports, `revise` works from one, and `review --waive REASON` lets a chapter through"
        ),
    ))
}

/// Has the critic read some chapters, or all, and stops if any fails.
pub async fn gate(subject: &mut Subject, console: &Console<'_>, models: &Models, only: &[usize]) -> Option<Halt> {
    Halt::of(drafting::review(subject, models, only, console).await).or_else(|| refusal(subject, only))
}

#[derive(Serialize)]
struct Reviews<'a> {
    chapters: Vec<ChapterReview<'a>>,
}

#[derive(Serialize)]
struct ChapterReview<'a> {
    chapter: usize,
    passed: bool,
    waived: Option<&'a str>,
    by: Option<&'a str>,
    mean: Option<f64>,
    scores: Option<&'a [Score]>,
    summary: Option<&'a str>,
}

impl ChapterReview<'_> {
    fn of(verdict: &ReaderVerdict) -> ChapterReview<'_> {
        let report = verdict.report.as_deref();
        ChapterReview {
            chapter: verdict.chapter + 1,
            passed: verdict.passes,
            waived: verdict.waiver.as_deref(),
            by: report.map(|it| &*it.by),
            mean: report.map(|it| it.mean()),
            scores: report.map(|it| &*it.scores),
            summary: report.map(|it| &*it.summary),
        }
    }
}
