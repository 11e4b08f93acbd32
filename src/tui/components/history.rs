//! Undo, redo and the history view: every operation, its word-level diff, and the ways back.

use anyhow::Result;

use super::chapters;
use crate::engine::{self, Store};
use crate::manuscript::{diff, one_line};
use crate::project::{Step, Summary};
use crate::tui::actions::{Action, Scope};
use crate::tui::command::{Command, Message};
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::dialog::{Dialog, Item};
use crate::tui::difference;
use crate::tui::theme::{Tone, Toned};

#[derive(Default)]
pub struct History {
    operations: Vec<Summary>,
    /// One diff is asked for at a time, so that holding an arrow key builds no backlog.
    is_asking: bool,
    /// The operation whose diff is shown, and the prose that it took out.
    shown: Option<(u64, String)>,
}

pub enum Msg {
    Undo,
    Redo,
    AskToUndoOutsideEdit(String),
    UndoOutsideEdit,
    Show,
    Listed(Vec<Summary>),
    Selected,
    Compared {
        id: u64,
        difference: Vec<Toned>,
        removed: String,
    },
    /// A place in the list.
    OfferRestore(usize),
    Restore(u64),
    CopyRemoved(String),
    AskSnapshot,
    Snapshot(String),
    SnapshotTaken(String),
}

impl Message for Msg {}

impl Component for History {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        match msg {
            // While text is arriving there is nothing of it to undo yet.
            Msg::Undo if cx.session.stream().is_some() => {
                cx.end_passage();
                cx.tasks.stop();
            }
            Msg::Undo => step(Step::Undo, false, cx),
            Msg::Redo => step(Step::Redo, false, cx),
            Msg::AskToUndoOutsideEdit(what) => {
                let back = format!("{} brings it back", cx.key_for(Action::Redo));
                let items =
                    vec![Item::new("Keep it", "", Command::Nothing), Item::new("Undo it", back, Msg::UndoOutsideEdit)];
                let intro = format!("The last change was made by another program: {what}.");
                cx.open(Dialog::menu("Undo an outside edit?", items, 0).introduced(&intro));
            }
            Msg::UndoOutsideEdit => step(Step::Undo, true, cx),
            Msg::Show => cx.on_store(|store| {
                Ok(Msg::Listed(if store.folder().has_store() { store.writer()?.operations()? } else { Vec::new() }))
            }),
            Msg::Listed(operations) => self.show(operations, cx),
            Msg::Selected => self.compare_selected(cx),
            Msg::Compared { id, difference, removed } => {
                self.is_asking = false;
                if self.selected_id(cx) == Some(*id)
                    && let Some(dialog) = &mut cx.dialog
                {
                    (dialog.page, dialog.scroll) = (Some(difference.clone()), 0);
                    self.shown = Some((*id, removed.clone()));
                }
                self.compare_selected(cx);
            }
            Msg::OfferRestore(at) => self.offer_restore(&self.operations[*at], cx),
            Msg::Restore(id) => _ = cx.apply(engine::Command::Restore(*id)),
            Msg::CopyRemoved(text) => {
                cx.copy(text.clone());
                cx.say(format!("Copied. {} pastes it.", cx.key_for(Action::Paste)));
            }
            Msg::AskSnapshot => {
                let intro = "A name for the story as it stands, such as “sent to the editor”.";
                cx.open(Dialog::ask("Snapshot", intro, "", Msg::Snapshot));
            }
            Msg::Snapshot(name) if name.is_empty() => {}
            Msg::Snapshot(name) => {
                let name = one_line(name);
                cx.on_store(move |store| Ok(store.writer()?.snapshot(&name).map(|()| Msg::SnapshotTaken(name))?));
            }
            Msg::SnapshotTaken(name) => cx.say(format!("Took the snapshot “{name}”. It is in the history.")),
        }
    }
}

fn step(step: Step, confirmed: bool, cx: &mut Context) {
    if cx.is_showing(Scope::Chapters) {
        cx.send(chapters::Msg::ForgetSelection);
    }
    cx.apply(engine::Command::Step { step, confirmed });
}

fn compare(id: u64, store: &mut dyn Store) -> Result<Msg> {
    let (mut difference, mut removed) = (Vec::new(), Vec::new());
    let revisions = store.writer()?.revisions(id)?;
    for revision in &revisions {
        difference.extend(difference::of(&revision.file, &revision.old, &revision.new));
        if !revision.file.ends_with(".toml") {
            removed.extend(diff::edits(&revision.old, &revision.new).into_iter().map(|edit| &revision.old[edit.bytes]));
        }
    }
    if difference.is_empty() {
        difference.push(vec![("No difference.".into(), Tone::Quiet)]);
    }
    removed.retain(|text| !text.trim().is_empty());
    Ok(Msg::Compared { id, difference, removed: removed.join("\n\n") })
}

impl History {
    fn show(&mut self, operations: &[Summary], cx: &mut Context) {
        *self = History { operations: operations.to_vec(), ..History::default() };
        let mut items = Vec::new();
        for (at, operation) in operations.iter().enumerate() {
            let aside = format!("{} {}", operation.size(), operation.when());
            let mut item = Item::new(operation.label(), aside, Msg::OfferRestore(at));
            item.label[0].1 = if operation.step == Step::Snapshot { Tone::Heading } else { Tone::Text };
            items.push(item);
        }
        let none = "No changes yet. Whatever you write, decide or reorder will be listed here.";
        let dialog = Dialog::pick("History", items, 0).introduced(if operations.is_empty() { none } else { "" });
        cx.open(dialog.within(Scope::History).showing(Vec::new()).watched(Msg::Selected));
        self.compare_selected(cx);
    }

    fn selected_id(&self, cx: &Context) -> Option<u64> {
        if cx.is_showing(Scope::History) { Some(self.operations.get(cx.selected()?)?.id) } else { None }
    }

    fn compare_selected(&mut self, cx: &mut Context) {
        if let Some(id) = self.selected_id(cx)
            && self.shown.as_ref().is_none_or(|(shown, _)| *shown != id)
            && !self.is_asking
        {
            self.is_asking = true;
            cx.on_store(move |store| compare(id, store));
        }
    }

    fn offer_restore(&self, &Summary { id, step, ref what, .. }: &Summary, cx: &mut Context) {
        let mut items = if step == Step::Snapshot {
            vec![Item::new("Restore the story to this snapshot", "", Msg::Restore(id))]
        } else {
            vec![
                Item::new("Restore the story to just after this", "", Msg::Restore(id)),
                Item::new("Restore it to just before this", "", Msg::Restore(id - 1)),
            ]
        };
        if let Some((_, removed)) = self.shown.as_ref().filter(|(own, text)| *own == id && !text.is_empty()) {
            items.push(Item::new("Copy the text that was taken out", "", Msg::CopyRemoved(removed.clone())));
        }
        let intro = format!("{what}. Restoring is itself a change, so {} takes it back.", cx.key_for(Action::Undo));
        cx.open(Dialog::menu("Restore", items, 0).introduced(&intro).closing_with(Msg::Show));
    }
}
