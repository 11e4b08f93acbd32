//! The third gate: a reader's pass for each chapter, without which the book is not exported.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail};
use futures_util::StreamExt;

use super::{Ending, Watcher};
use crate::formats;
use crate::ledger::{Gate, Report};
use crate::manuscript::{Manuscript, counted};
use crate::project::{Contents, Folder, Work, write_file};
use crate::roles::{self, Model};
use crate::workflow::models::{Models, Subject, chapter_list};
use crate::workflow::play::{self, Going};

/// How one chapter stands with its readers, as its text and the rubric now are.
#[derive(Clone, Debug)]
pub struct Reception {
    /// From 0.
    pub chapter: usize,
    pub report: Option<Arc<Report>>,
    pub passes: bool,
    pub waiver: Option<String>,
}

impl Reception {
    pub fn is_clear(&self) -> bool {
        self.passes || self.waiver.is_some()
    }

    pub fn verdict(&self) -> String {
        match (&self.report, &self.waiver) {
            (_, Some(reason)) if !self.passes => format!("waived: {reason}"),
            (Some(report), _) => {
                format!("{} with {}, by {}", if self.passes { "passed" } else { "failed" }, report.mean(), report.by)
            }
            (None, _) => "not read as it now stands".into(),
        }
    }
}

/// For each chapter that has prose.
pub fn receptions(book: &Manuscript, work: &Work) -> Vec<Reception> {
    let (writing, rubric) = (&work.canon.writing, work.canon.writing.rubric.fingerprint());
    let reception = |chapter: usize| {
        let text = book.fingerprint(chapter);
        let report = work.canon.models.reports.iter().find(|it| it.text == text && it.rubric == rubric).cloned();
        let waiver = writing.pass(Gate::Reader, 0, &text).and_then(|it| it.waived.clone());
        Reception { chapter, passes: report.as_ref().is_some_and(|it| writing.rubric.passes(it)), report, waiver }
    };
    (0..book.chapters.len())
        .filter(|&at| !book.chapters[at].paragraphs.is_empty() && writing.draft != Some(at))
        .map(reception)
        .collect()
}

/// Has the critic score whichever of these chapters, or of all, has no report yet.
pub async fn review(subject: &mut Subject, models: &Models, only: &[usize], watcher: &dyn Watcher) -> Ending {
    subject.show_draft(false);
    let (analysis, mut ending) = (subject.analysis.clone(), Ending::Done);
    let is_due =
        |it: &Reception| it.report.is_none() && (only.is_empty() && it.waiver.is_none() || only.contains(&it.chapter));
    let due: Vec<usize> =
        receptions(&analysis.book, &analysis.work).into_iter().filter(is_due).map(|it| it.chapter).collect();
    if due.is_empty() {
        return ending;
    }
    let (folder, reports) = (&subject.folder, &mut Arc::make_mut(&mut subject.contents.models).reports);
    let work = async {
        let tell = |done: usize| watcher.status(&format!("Scoring {} of {}", (done + 1).min(due.len()), due.len()));
        tell(0);
        let client = match models.client("critic").await {
            Ok(client) => client,
            Err(failure) => return ending = Ending::Failed(failure),
        };
        let (model, is_over) = (Model { client: &client, memory: folder }, std::cell::Cell::new(false));
        let score = |&at: &usize| roles::criticise(model, &analysis.book, at, &analysis.work.canon.writing.rubric);
        let unstarted = futures_util::stream::iter(due.iter().take_while(|_| !is_over.get()));
        let mut results = unstarted.map(score).buffer_unordered(client.profile.at_once()).enumerate();
        while let Some((done, result)) = results.next().await {
            match result {
                Ok(report) => {
                    folder.shelve(&report).unwrap_or_else(|error| models.meter.note(error.to_string()));
                    reports.push(Arc::new(report));
                }
                Err(failure) => {
                    (_, ending) = (is_over.set(is_over.get() || failure.stops_everything()), Ending::Failed(failure))
                }
            }
            tell(done + 1);
        }
    };
    let is_stopped = watcher.unless_stopped(Box::pin(work)).await;
    subject.refresh();
    if is_stopped { Ending::Stopped } else { ending }
}

#[derive(Clone, Debug, Default)]
pub struct Export {
    pub to: PathBuf,
    /// Without one, the file's extension tells.
    pub format: Option<String>,
    /// It skips the reader's gate.
    pub is_draft: bool,
    pub overwrites: bool,
    /// For a played story: a branch other than the page, and whether the player's moves are left out.
    pub branch: Option<String>,
    pub omits_moves: bool,
}

pub enum Exported {
    Done(String),
    /// By the gate, naming the chapters that have not passed.
    Refused(String),
    Exists,
}

pub fn export(folder: &Folder, contents: &Contents, order: &Export) -> Result<Exported> {
    let (mut contents, is_played) = (contents.clone(), contents.work().canon.play.is_some());
    if !is_played && (order.branch.is_some() || order.omits_moves) {
        bail!("only a played story has branches and moves");
    }
    order.branch.iter().try_for_each(|id| Going::To(id.clone()).make(&mut contents).map(drop))?;
    order.omits_moves.then(|| play::strike_moves(&mut contents));
    let (work, to) = (contents.work(), &order.to);
    let (book, extension) =
        (Manuscript::new(work.files.clone()), to.extension().map(|it| it.to_string_lossy().into_owned()));
    let text = match order.format.clone().or(extension).unwrap_or_default().to_lowercase().as_str() {
        "md" | "markdown" => formats::markdown(&book, &work.title),
        "txt" | "text" => formats::text(&book, &work.title),
        _ => bail!("cannot tell a format for {}. End its name with .md or .txt", to.display()),
    };
    if folder.would_hold(to) {
        bail!("{} would be part of the story itself. Export to another folder", to.display());
    }
    let all = receptions(&book, &work);
    let those = |has_report: bool| {
        all.iter()
            .filter(|it| !it.is_clear() && it.report.is_some() == has_report)
            .map(|it| it.chapter)
            .collect::<BTreeSet<_>>()
    };
    let lacks =
        [("Not yet read", those(false)), ("Failed", those(true))].into_iter().filter(|(_, own)| !own.is_empty());
    let lacks = lacks.map(|(words, own)| format!(" {words}: {}.", chapter_list(&book, &own))).collect::<String>();
    if !lacks.is_empty() && !order.is_draft && !is_played {
        return Ok(Exported::Refused(format!("no export before a reader's pass.{lacks}")));
    } else if to.exists() && !order.overwrites {
        return Ok(Exported::Exists);
    }
    write_file(to, text.as_bytes())?;
    let skipped = if order.is_draft { " It is a draft: the reader's gate was skipped." } else { "" };
    Ok(Exported::Done(format!(
        "Exported {} ({}) to {}.{skipped}",
        counted(all.len(), "chapter"),
        counted(book.words(), "word"),
        to.display()
    )))
}
