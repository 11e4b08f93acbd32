//! The reader's gate in the workstation.

use std::sync::Arc;

use super::drafting_steps::{ask_waiver, make_move, take_step};
use crate::drafting::{self, Ending, Move, ReaderVerdict, Step, reader_verdicts, violations};
use crate::engine::{self, Analysis};
use crate::ledger::{Report, Rubric, Score};
use crate::manuscript::{capitalise, counted};
use crate::project::MANIFEST;
use crate::tui::actions::Action;
use crate::tui::command::{Command, Message, TerminalEffect};
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::dialog::{Dialog, Item};
use crate::tui::tasks::task::Task;

const SCORES: [&str; 5] = ["It fails", "Weak", "Competent", "Good enough to publish", "Outstanding"];

#[derive(Default)]
pub struct ReaderPass;

pub enum Msg {
    List,
    /// With the analysis that it was listed from.
    Show(Arc<Analysis>, ReaderVerdict),
    /// Has the critic score these chapters, or with none all that need it.
    Review(Vec<usize>),
    /// With what it cost.
    Reviewed(Ending, String),
    Revise {
        chapter: usize,
        report: String,
    },
    AskWaiver(usize),
    Waive(usize, String),
    /// Asks for the next score that a person's report lacks, and at last for a comment.
    AskScore(Rubric, Report),
    Scored(Rubric, Report),
    EditRubric,
    RubricSaved,
}

impl Message for Msg {}

impl Component for ReaderPass {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        match msg {
            Msg::List => list(cx),
            Msg::Show(analysis, verdict) => cx.open(chapter_menu(analysis, verdict)),
            Msg::Review(only) => {
                if cx.require_model() {
                    cx.start_task(Task::Review(only.clone()));
                }
            }
            Msg::Reviewed(ending, cost) => {
                if cx.tell_ending(ending, cost) {
                    cx.say(format!("The critic has done. “The reader's pass” in the palette has the reports. {cost}"));
                }
            }
            Msg::Revise { chapter, report } => {
                take_step(Step::Revise { chapter: *chapter, report: report.clone() }, cx)
            }
            &Msg::AskWaiver(chapter) => ask_waiver(move |reason| Msg::Waive(chapter, reason), cx),
            Msg::Waive(chapter, reason) => {
                if make_move(&Move::WaiveReader(*chapter, reason.clone()), cx).is_some() {
                    cx.send(Msg::List);
                }
            }
            Msg::AskScore(rubric, so_far) => cx.open(score_dialog(rubric.clone(), so_far.clone())),
            Msg::Scored(rubric, report) => keep_report(rubric, report.clone(), cx),
            Msg::EditRubric => {
                if cx.change("Write the rubric out", |contents| Ok(contents.write_out_rubric()?)).is_some() {
                    cx.await_store(|_| Ok(Msg::RubricSaved));
                }
            }
            Msg::RubricSaved => {
                let line =
                    cx.contents().text(MANIFEST).lines().position(|line| line.starts_with("[rubric")).unwrap_or(0) + 1;
                cx.effects.push(TerminalEffect::EditFile { path: cx.session.folder().path(MANIFEST), line });
            }
        }
    }
}

fn list(cx: &mut Context) {
    let Some(analysis) = cx.analysis_or_retry() else { return };
    let (all, chapters, mut items) =
        (reader_verdicts(&analysis.book, &analysis.work), &analysis.book.chapters, Vec::new());
    let unread: Vec<usize> =
        all.iter().filter(|it| it.report.is_none() && !it.is_clear()).map(|it| it.chapter).collect();
    if !unread.is_empty() {
        let label = format!("Have the critic score the {} not yet read", counted(unread.len(), "chapter"));
        let words = counted(unread.iter().map(|&at| chapters[at].words).sum(), "word");
        items.push(Item::new(label, words, Msg::Review(Vec::new())));
    }
    for own in &all {
        items.push(Item::new(chapters[own.chapter].name(), own.verdict(), Msg::Show(analysis.clone(), own.clone())));
    }
    items.push(Item::new("Edit the rubric in your own editor", "", Msg::EditRubric));
    items.push(Item::new("Export the book", "", Command::Act(Action::Export)));
    let (passed, all) = (all.iter().filter(|it| it.is_clear()).count(), counted(all.len(), "chapter"));
    let intro = format!("{passed} of {all} may be exported. Changing a chapter or the rubric withdraws its pass.");
    cx.open(Dialog::menu("The reader's pass", items, 0).introduced(&intro));
}

fn chapter_menu(analysis: &Analysis, verdict: &ReaderVerdict) -> Dialog {
    let (chapter, rubric) = (verdict.chapter, &analysis.work.writing.rubric);
    let said = verdict.report.as_ref().map_or(String::new(), |it| it.lines().join("\n"));
    let first = if verdict.report.is_some() {
        let report = format!("{said}\n{}", drafting::report(&violations(analysis, chapter)));
        Item::new("Have the writer revise it from this report", "", Msg::Revise { chapter, report })
    } else {
        Item::new("Have the critic score it", "", Msg::Review(vec![chapter]))
    };
    let blank = Report {
        by: "a person".into(),
        text: analysis.book.fingerprint(chapter),
        rubric: rubric.fingerprint(),
        ..Report::default()
    };
    let items = vec![
        first,
        Item::new("Score it myself", "", Msg::AskScore(rubric.clone(), blank)),
        Item::new("Waive the pass", "", Msg::AskWaiver(chapter)),
    ];
    let dialog = Dialog::menu(&analysis.book.chapters[chapter].name(), items, 0).numbered();
    let dialog = dialog.introduced(&capitalise(&verdict.verdict())).closing_with(Msg::List);
    if said.is_empty() { dialog } else { dialog.showing_text(&said) }
}

fn score_dialog(rubric: Rubric, so_far: Report) -> Dialog {
    let Some(criterion) = rubric.criteria.get(so_far.scores.len()) else {
        let answer = move |summary| Msg::Scored(rubric.clone(), Report { summary, ..so_far.clone() });
        return Dialog::ask("Your report", "What would most improve it? This may be left blank.", "", answer);
    };
    let mut items = Vec::new();
    for (meaning, score) in SCORES.into_iter().zip(1_u8..) {
        let mut report = so_far.clone();
        report.scores.push(Score { criterion: criterion.name.clone(), score: score.into(), ..Score::default() });
        items.push(Item::new(meaning, "", Msg::AskScore(rubric.clone(), report)));
    }
    Dialog::menu(&capitalise(&criterion.name), items, 2).numbered().introduced(&criterion.question)
}

fn keep_report(rubric: &Rubric, report: Report, cx: &mut Context) {
    cx.say(format!("It {} with {}.", if rubric.passes(&report) { "passes" } else { "fails" }, report.mean()));
    let mut work = (*cx.contents().models).clone();
    work.reports.insert(0, report.clone().into());
    cx.apply(engine::Command::SetModelWork(work.into()));
    cx.apply(engine::Command::OnStore(Box::new(move |store| Ok(store.folder().store_work(&report).map(|()| None)?))));
    cx.apply(engine::Command::Poll);
}
