//! The history view: every operation, its word-level diff, and the ways back.

use super::App;
use crate::manuscript::one_line;
use crate::project::{Step, Summary};
use crate::tui::actions::{Action, Scope};
use crate::tui::dialog::{Choice, Dialog, Item};
use crate::tui::jobs::{Awaited, WriteJob};
use crate::tui::theme::{Tone, Toned};

#[derive(Default)]
pub struct Browsing {
    /// Each listed operation's number.
    ids: Vec<u64>,
    /// One diff is asked for at a time, so that holding an arrow key builds no backlog.
    is_asking: bool,
    /// The operation whose diff is shown, and the prose that it took out.
    shown: Option<(u64, String)>,
}

impl App {
    pub(super) fn show_history(&mut self, operations: Vec<Summary>) {
        self.browsing = Browsing { ids: operations.iter().map(|it| it.id).collect(), ..Browsing::default() };
        let intro = if operations.is_empty() {
            "No changes yet. Whatever you write, decide or reorder will be listed here."
        } else {
            ""
        };
        let item = |operation: Summary| {
            let (label, aside) = (operation.label(), format!("{} {}", operation.size(), operation.when()));
            let (id, is_snapshot) = (operation.id, operation.step == Step::Snapshot);
            let mut item = Item::run(label, aside, move |app| app.offer_restore(id, is_snapshot, &operation.what));
            item.label[0].1 = if is_snapshot { Tone::Heading } else { Tone::Text };
            item
        };
        let dialog = Dialog::pick("History", operations.into_iter().map(item).collect(), 0).introduced(intro);
        self.open(dialog.within(Scope::History).showing(Vec::new()).watched(App::compare_selected));
        self.compare_selected();
    }

    fn selected_operation(&self) -> Option<u64> {
        let dialog = self.dialog.as_ref().filter(|dialog| dialog.scope == Some(Scope::History))?;
        self.browsing.ids.get(dialog.selected()?).copied()
    }

    fn compare_selected(&mut self) {
        let shown = self.browsing.shown.as_ref().map(|(id, _)| *id);
        if let Some(id) = self.selected_operation().filter(|&id| Some(id) != shown && !self.browsing.is_asking) {
            self.browsing.is_asking = true;
            self.write(WriteJob::Compare(id));
        }
    }

    pub(super) fn show_comparison(&mut self, id: u64, mut difference: Vec<Toned>, removed: String) {
        self.browsing.is_asking = false;
        let is_wanted = self.selected_operation() == Some(id);
        if let Some(dialog) = self.dialog.as_mut().filter(|_| is_wanted) {
            difference.extend(difference.is_empty().then(|| vec![("No difference.".into(), Tone::Quiet)]));
            (dialog.page, dialog.scroll, self.browsing.shown) = (Some(difference), 0, Some((id, removed)));
        }
        self.compare_selected();
    }

    fn offer_restore(&mut self, id: u64, is_snapshot: bool, what: &str) {
        let restore = |label: &str, id: u64| Item::run(label, "", move |app| app.wait_for(Awaited::Restore(id)));
        let mut items = if is_snapshot {
            vec![restore("Restore the story to this snapshot", id)]
        } else {
            vec![restore("Restore the story to just after this", id), restore("Restore it to just before this", id - 1)]
        };
        if let Some((_, removed)) = self.browsing.shown.clone().filter(|(own, text)| *own == id && !text.is_empty()) {
            items.push(Item::run("Copy the text that was taken out", "", move |app| {
                app.keep(removed.clone());
                app.say(format!("Copied. {} pastes it.", app.key_for(Action::Paste)));
            }));
        }
        let intro = format!("{what}. Restoring is itself a change, so {} takes it back.", self.key_for(Action::Undo));
        let dialog = Dialog::menu("Restore", items, 0).introduced(&intro);
        self.open(Dialog { on_close: Choice::run(|app| app.act(Action::History)), ..dialog });
    }

    pub(super) fn name_snapshot(&mut self) {
        let intro = "A name for the story as it stands, such as “sent to the editor”.";
        self.open(Dialog::ask("Snapshot", intro, "", |app, name| {
            if !name.is_empty() {
                app.write(WriteJob::Snapshot(one_line(name)));
            }
        }));
    }
}
