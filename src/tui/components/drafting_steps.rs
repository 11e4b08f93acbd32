//! What several components ask of the chapter loop: a step, a move, or one of its files in the draft pane.

use crate::drafting::{Move, Step};
use crate::engine::DraftStatus;
use crate::project::Actor;
use crate::tui::command::Message;
use crate::tui::context::Context;
use crate::tui::dialog::Dialog;
use crate::tui::outline::Spot;
use crate::tui::tasks::task::Task;

pub fn take_step(step: Step, cx: &mut Context) {
    let may_lack_model = step == Step::Check && DraftStatus::now(cx.contents()).is_waived;
    if cx.may_write() && (may_lack_model || cx.require_model()) {
        cx.start_task(Task::Step { step, instruction: cx.tasks.instruction.clone() });
    }
}

/// Gives what it did, or `None` if it was refused.
pub fn make_move(made: &Move, cx: &mut Context) -> Option<String> {
    let folder = cx.session.folder().clone();
    if made.actor() == Actor::Model {
        return cx.land(Actor::Model, |contents| made.make(contents, &folder));
    }
    let mut after = cx.contents().clone();
    let what = made.make(&mut after, &folder).map_err(|error| cx.say_error(error)).ok()?;
    cx.replace(&what, after).then_some(what)
}

/// Opens a file beside the book, which starts with `opening` if it has to be made.
pub fn edit_side(file: &str, opening: &str, cx: &mut Context) {
    if !cx.contents().texts.contains_key(file) {
        let mut after = cx.contents().clone();
        after.set(file, opening.into());
        cx.replace(&format!("Start {file}"), after);
    }
    let byte = if cx.contents().text(file) == opening { opening.len() } else { 0 };
    if let Some(spot) = cx.editor.outline.opening_where(|part| part.file == file) {
        cx.jump(&Spot { byte, ..spot });
    }
}

pub fn ask_waiver<M: Message>(answer: impl Fn(String) -> M + 'static, cx: &mut Context) {
    cx.open(Dialog::ask(
        "Waive the gate",
        "Why? The reason is recorded, and holds until the text changes.",
        "",
        answer,
    ));
}
