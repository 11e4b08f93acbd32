//! What other threads report, and the component that each report is for.

use std::any::Any;
use std::rc::Rc;

use super::Workstation;
use crate::drafting::Ending;
use crate::engine::{self, JobReport, Update};
use crate::tui::actions::Pane;
use crate::tui::command::{Command, Look, News};
use crate::tui::components::{
    benchmarks, export_form, gates, history, insight_view, model_reading, model_setup, move_line, passages,
    reader_pass, safety,
};
use crate::tui::dialog::{Dialog, Purpose};
use crate::tui::tasks::task::{Outcome, TaskReport};

impl Workstation {
    pub fn take_report(&mut self, report: JobReport) {
        let may_go_on = matches!(report, JobReport::Analysed { .. } | JobReport::Answered(_));
        for update in self.cx.session.receive(report) {
            self.take_update(update);
            self.run_sent();
        }
        if may_go_on && let Some(command) = self.retry.take() {
            self.run(command);
        }
        self.release_input();
    }

    fn take_update(&mut self, update: Update) {
        let cx = &mut self.cx;
        match update {
            Update::Analysed => {
                let Some(analysis) = cx.session.analysis().cloned() else { return };
                (cx.title, cx.goal, cx.looked_at) = (analysis.work.title.clone(), analysis.work.goal, None);
                cx.editor.adopt(&cx.session, &analysis);
                let unfinished = cx.unfinished_sentence();
                cx.findings.adopt(analysis, &cx.editor, &unfinished);
                if cx.focus.pane == Pane::DRAFT {
                    cx.findings.select_at_cursor(&cx.editor);
                }
            }
            Update::ReadingFailed(cause) => {
                self.retry = None;
                self.release_input();
                self.cx.say(cause);
            }
            Update::Reloaded { old, shows_change } => {
                if let Some(old) = old {
                    cx.follow(&old, shows_change);
                }
                if cx.focus.is_at_move_line() {
                    cx.go_to_move_line();
                }
            }
            Update::StreamBroken => cx.tasks.stop(),
            Update::TookOver(place) => {
                if let Some(place) = place {
                    cx.resume(place);
                }
                cx.say("The other window has saved and closed. The story is yours.");
            }
            Update::CrossesOutsideEdit(what) => cx.send(history::Msg::AskToUndoOutsideEdit(what)),
            Update::SaveFailed => cx.alert = None,
            Update::Conflicts(conflicts) => cx.send(safety::Msg::Conflicts(conflicts)),
            Update::Reply(reply) => cx.send(match reply.downcast::<Look>() {
                Ok(look) => Command::Tell(News::Looked(Rc::from(look))),
                Err(message) => Command::Send(Rc::from(message as Box<dyn Any>)),
            }),
            Update::Said(notice) => cx.say(notice),
            Update::Alert(alert) => cx.alert = Some(alert),
        }
    }

    pub fn take_task_report(&mut self, id: u64, report: TaskReport) {
        let running = self.cx.tasks.running.as_mut().filter(|it| it.id == id);
        match (report, running) {
            (TaskReport::Status(status), Some(running)) => running.status = status,
            (TaskReport::Streamed { file, text }, Some(_)) => self.run(passages::Msg::Streamed { file, text }.into()),
            (TaskReport::Status(_) | TaskReport::Streamed { .. }, None) => {}
            (TaskReport::Ended(outcome), _) => self.end_task(id, *outcome),
        }
    }

    fn end_task(&mut self, id: u64, outcome: Outcome) {
        let cx = &mut self.cx;
        let has_run = cx.tasks.running.take_if(|it| it.id == id).is_some();
        let is_awaited = cx.dialog.take_if(|it| it.purpose == Some(Purpose::AwaitTask(id))).is_some();
        cx.apply(engine::Command::Poll);
        cx.tasks.is_following_on = has_run;
        cx.send(move_line::Msg::TaskEnded(id));
        match outcome {
            Outcome::Narrated(scene, _) if !has_run => cx.forget_reply(&scene.spent),
            Outcome::Updated(Ending::Failed(failure)) => {
                cx.say(format!("The journal is behind, since {}.", failure.message))
            }
            _ if !has_run && !is_awaited => {}
            Outcome::Stepped(stepped, cost) => cx.send(gates::Msg::Stepped(stepped, cost)),
            Outcome::Passage(passage, cost) => cx.send(passages::Msg::Written(passage, cost)),
            Outcome::Reworded(rewording, cost) => cx.send(passages::Msg::Reworded(rewording, cost)),
            Outcome::Narrated(scene, remarks) => cx.send(move_line::Msg::Narrated(scene, remarks)),
            Outcome::Listed(profile, listed) => cx.send(model_setup::Msg::Listed(profile, listed)),
            Outcome::Tried(profile, said) => cx.send(model_setup::Msg::Tried(profile, said)),
            Outcome::Spending(lines) => cx.open(Dialog::page("Spending", &lines.join("\n"))),
            Outcome::Estimated(study, estimate) => cx.send(model_reading::Msg::Estimated(study, estimate)),
            Outcome::Unread(count) => cx.send(model_reading::Msg::Unread(count)),
            Outcome::Reviewed(ending, cost) => cx.send(reader_pass::Msg::Reviewed(ending, cost)),
            Outcome::Exported(order, exported) => cx.send(export_form::Msg::Exported(order, exported)),
            Outcome::Insight(analysis, charts) => cx.send(insight_view::Msg::Measured(analysis, charts)),
            Outcome::Benched(benched) => {
                cx.send(benchmarks::Msg::Ended { benched, may_open: is_awaited || cx.has_waited() })
            }
            Outcome::Said(notice) => cx.say(notice),
            Outcome::Failed(cause) => {
                if has_run {
                    cx.drop_stream();
                }
                cx.tell_of_failure(cause);
            }
            Outcome::Updated(_) | Outcome::Nothing => {}
        }
        self.run_sent();
        let cx = &mut self.cx;
        if cx.tasks.running.is_none()
            && let Some(task) = cx.tasks.next.take()
        {
            cx.start_task(task);
        }
        cx.tasks.is_following_on = false;
        if cx.tasks.running.is_none() {
            cx.dialog.take_if(|it| it.purpose == Some(Purpose::OfferToStop));
        }
    }
}
