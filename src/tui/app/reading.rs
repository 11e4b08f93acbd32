//! The reader's gate in the workstation.

use super::writing::page;
use super::{App, Errand};
use crate::drafting::{Move, ReaderVerdict, Step, reader_verdicts, report, violations};
use crate::engine::Analysis;
use crate::ledger::{Report, Rubric, Score};
use crate::manuscript::counted;
use crate::project::MANIFEST;
use crate::tui::dialog::{Choice, Dialog, Item};
use crate::tui::jobs::{Awaited, Task, WriteJob};

impl App {
    fn review(&mut self, only: Vec<usize>) {
        self.needs_model().into_iter().for_each(|()| self.start_task(Task::Review(only.clone())));
    }

    pub(super) fn list_receptions(&mut self) {
        self.once_read(|app, analysis| {
            let all = reader_verdicts(&analysis.book, &analysis.work);
            let unread = all.iter().filter(|it| it.report.is_none() && !it.is_clear()).count();
            let words: usize = all
                .iter()
                .filter(|it| it.report.is_none() && !it.is_clear())
                .map(|it| analysis.book.chapters[it.chapter].words)
                .sum();
            let mut items = Vec::from_iter((unread > 0).then(|| {
                Item::run(
                    format!("Have the critic score the {} not yet read", counted(unread, "chapter")),
                    counted(words, "word"),
                    |app| app.review(Vec::new()),
                )
            }));
            items.extend(all.iter().map(|it| {
                let (own, analysis) = (it.clone(), analysis.clone());
                Item::run(analysis.book.chapters[it.chapter].name(), it.verdict(), move |app| {
                    app.show_reception(&analysis, &own)
                })
            }));
            items.extend([
                Item::run("Edit the rubric in your own editor", "", App::edit_rubric),
                Item::run("Export the book", "", App::ask_export),
            ]);
            let passed = all.iter().filter(|it| it.is_clear()).count();
            let intro = format!(
                "{passed} of {} may be exported. Changing a chapter or the rubric withdraws its pass.",
                counted(all.len(), "chapter")
            );
            app.open(Dialog::menu("The reader's pass", items, 0).introduced(&intro));
        });
    }

    fn edit_rubric(&mut self) {
        if self.change("Write the rubric out", |contents| Ok(contents.write_out_rubric()?)).is_some() {
            let line =
                self.contents.text(MANIFEST).lines().position(|line| line.starts_with("[rubric")).unwrap_or(0) + 1;
            self.wait_for(Awaited::Before(crate::tui::actions::Action::Escape));
            self.once_read(move |app, _| app.errands.push(Errand::EditFile { path: app.folder.path(MANIFEST), line }));
        }
    }

    fn show_reception(&mut self, analysis: &Analysis, reception: &ReaderVerdict) {
        let (chapter, rubric) = (reception.chapter, analysis.work.writing.rubric.clone());
        let blank = Report {
            by: "a person".into(),
            text: analysis.book.fingerprint(chapter),
            rubric: rubric.fingerprint(),
            ..Report::default()
        };
        let said = reception.report.as_ref().map_or(String::new(), |it| it.lines().join("\n"));
        let first = match &reception.report {
            Some(_) => {
                let report = format!("{said}\n{}", report(&violations(analysis, chapter)));
                Item::run("Have the writer revise it from this report", "", move |app| {
                    app.step(Step::Revise { chapter, report: report.clone() })
                })
            }
            None => Item::run("Have the critic score it", "", move |app| app.review(vec![chapter])),
        };
        let waive = Item::run("Waive the pass", "", move |app| {
            app.open(Dialog::ask(
                "Waive the gate",
                "Why? The reason is recorded, and holds until the text changes.",
                "",
                move |app, reason| {
                    app.make_move(&Move::WaiveReader(chapter, reason.into()))
                        .into_iter()
                        .for_each(|_| app.list_receptions())
                },
            ))
        });
        let items = vec![
            first,
            Item::run("Score it myself", "", move |app| app.ask_score(rubric.clone(), blank.clone())),
            waive,
        ];
        let dialog = Dialog::menu(&analysis.book.chapters[chapter].name(), items, 0)
            .numbered()
            .introduced(&crate::manuscript::capitalise(&reception.verdict()));
        let dialog = if said.is_empty() { dialog } else { dialog.showing(page(&said)) };
        self.open(Dialog { on_close: Choice::run(App::list_receptions), ..dialog });
    }

    /// One key for each criterion, and then a comment.
    fn ask_score(&mut self, rubric: Rubric, so_far: Report) {
        let Some(criterion) = rubric.criteria.get(so_far.scores.len()).cloned() else {
            return self.open(Dialog::ask(
                "Your report",
                "What would most improve it? This may be left blank.",
                "",
                move |app, summary| {
                    let report = Report { summary: summary.into(), ..so_far.clone() };
                    app.say(format!(
                        "It {} with {}.",
                        if rubric.passes(&report) { "passes" } else { "fails" },
                        report.mean()
                    ));
                    let mut work = (*app.contents.models).clone();
                    work.reports.insert(0, report.clone().into());
                    app.take_model_work(work.into());
                    app.write(WriteJob::Shelve(report));
                },
            ));
        };
        let item = |(meaning, score): (&str, u8)| {
            let (rubric, mut report) = (rubric.clone(), so_far.clone());
            report.scores.push(Score { criterion: criterion.name.clone(), score: score.into(), ..Score::default() });
            Item::run(meaning, "", move |app| app.ask_score(rubric.clone(), report.clone()))
        };
        let items = ["It fails", "Weak", "Competent", "Good enough to publish", "Outstanding"]
            .into_iter()
            .zip(1..)
            .map(item)
            .collect();
        self.open(
            Dialog::menu(&crate::manuscript::capitalise(&criterion.name), items, 2)
                .numbered()
                .introduced(&criterion.question),
        );
    }
}
