//! The third gate: a reader's pass for each chapter, without which the book is not exported.

use std::sync::Arc;

use futures_util::StreamExt;

use super::{Ending, Watcher, roles};
use crate::ledger::{Gate, Report};
use crate::manuscript::Manuscript;
use crate::models::{Model, Models, Subject};
use crate::project::Work;

/// How one chapter stands with its readers, as its text and the rubric now are.
#[derive(Clone, Debug)]
pub struct ReaderVerdict {
    /// From 0.
    pub chapter: usize,
    pub report: Option<Arc<Report>>,
    pub passes: bool,
    pub waiver: Option<String>,
    /// The pass mark, and the least that any one score may be.
    marks: (f64, f64),
}

impl ReaderVerdict {
    pub fn is_clear(&self) -> bool {
        self.passes || self.waiver.is_some()
    }

    pub fn verdict(&self) -> String {
        match (&self.report, &self.waiver) {
            (_, Some(reason)) if !self.passes => format!("waived: {reason}"),
            (Some(report), _) if self.passes => format!("passed with {}, by {}", report.mean(), report.by),
            (Some(report), _) if report.mean() < self.marks.0 => {
                format!("failed with {} of the {} needed, by {}", report.mean(), self.marks.0, report.by)
            }
            (Some(report), _) => format!("failed with a score under {}, by {}", self.marks.1, report.by),
            (None, _) => "not read as it now stands".into(),
        }
    }
}

/// For each chapter that has prose.
pub fn reader_verdicts(book: &Manuscript, work: &Work) -> Vec<ReaderVerdict> {
    let (writing, rubric) = (&work.writing, work.writing.rubric.fingerprint());
    let reception = |chapter: usize| {
        let text = book.fingerprint(chapter);
        let report = work.models.reports.iter().find(|it| it.text == text && it.rubric == rubric).cloned();
        let waiver = writing.pass(Gate::Reader, 0, &text).and_then(|it| it.waived.clone());
        ReaderVerdict {
            chapter,
            passes: report.as_ref().is_some_and(|it| writing.rubric.passes(it)),
            report,
            waiver,
            marks: (writing.rubric.pass_mark, writing.rubric.least),
        }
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
    let is_due = |it: &ReaderVerdict| {
        it.report.is_none() && (only.is_empty() && it.waiver.is_none() || only.contains(&it.chapter))
    };
    let due: Vec<usize> =
        reader_verdicts(&analysis.book, &analysis.work).into_iter().filter(is_due).map(|it| it.chapter).collect();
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
        let score = |&at: &usize| roles::criticise(model, &analysis.book, at, &analysis.work.writing.rubric);
        let unstarted = futures_util::stream::iter(due.iter().take_while(|_| !is_over.get()));
        let mut results = unstarted.map(score).buffer_unordered(client.profile.at_once()).enumerate();
        while let Some((done, result)) = results.next().await {
            match result {
                Ok(report) => {
                    folder.store_work(&report).unwrap_or_else(|error| models.meter.note(error.to_string()));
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
