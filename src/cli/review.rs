//! `throughline review`: the reader's gate.

use anyhow::{Result, bail};
use serde_json::json;

use super::args::{Format, ReviewArgs};
use super::write::{Console, Halt};
use super::{FINDINGS, Output, safe};
use crate::drafting::{self, Move, ReaderVerdict, reader_verdicts};
use crate::manuscript::counted;
use crate::models::{Models, Subject, block_on};
use crate::project::{Change, Writer};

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

pub fn review(args: &ReviewArgs) -> Result<Output> {
    let (mut subject, models) = super::models::open(&args.path)?;
    let only = args.chapter.iter().map(|it| subject.analysis.chapter(it)).collect::<Result<Vec<_>>>()?;
    let is_due = standing(&subject, &only).iter().any(|it| it.report.is_none() && !it.is_clear());
    let halt = if let Some(reason) = &args.waive {
        let (before, mut after) = (subject.contents.clone(), subject.contents.clone());
        let failed: Vec<_> = standing(&subject, &only).into_iter().filter(|it| !it.is_clear()).collect();
        failed.iter().try_for_each(|it| {
            Move::WaiveReader(it.chapter, reason.clone()).make(&mut after, &subject.folder).map(drop)
        })?;
        let what = format!("Waive the reader's pass of {}", counted(failed.len(), "chapter"));
        Writer::open(&subject.folder, &before)?.commit(&Change::between(&before, &after, what))?;
        subject.contents = after;
        subject.refresh();
        None
    } else if is_due && !args.list {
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
    if args.format == Format::Json {
        let row = |it: &ReaderVerdict| {
            let report = it.report.as_deref();
            json!({"chapter": it.chapter + 1, "passed": it.passes, "waived": it.waiver, "by": report.map(|it| &it.by),
                "mean": report.map(|it| it.mean()), "scores": report.map(|it| &it.scores), "summary": report.map(|it| &it.summary)})
        };
        return Ok(Output {
            code,
            ..super::json(&json!({"version": 1, "chapters": all.iter().map(row).collect::<Vec<_>>()}))?
        });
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
