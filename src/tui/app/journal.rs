//! Writing in the journal.

use super::App;
use crate::ledger::{Entry, EntryKind};
use crate::manuscript::capitalise;
use crate::tui::actions::Action;
use crate::tui::dialog::{Dialog, Item};
use crate::tui::outline::Spot;

impl App {
    pub(super) fn add_note(&mut self) {
        let ask = |kind| {
            let intro = "One short, positive statement works best.";
            Dialog::ask("New note", intro, "", move |app, text| app.put_note(kind, None, text))
        };
        let item = |kind: EntryKind| Item::run(capitalise(kind.key()), "", move |app| app.open(ask(kind)));
        self.open(
            Dialog::pick("What kind of note?", EntryKind::ALL.map(item).into(), EntryKind::Fact as usize)
                .introduced("Choose one. The note comes next."),
        );
    }

    pub(super) fn act_on_entry(&mut self, action: Action) {
        let Some(entry) = self.journal.get(self.selected_entry).cloned() else { return };
        match action {
            Action::EditEntry => {
                let (intro, text) = ("Your wording takes the place of the record's.", entry.text.clone());
                let answer = move |app: &mut App, text: &str| app.put_note(entry.kind, Some(&entry), text);
                self.open(Dialog::ask("Edit the entry", intro, &text, answer));
            }
            Action::DeleteEntry => self.put_note(entry.kind, Some(&entry), ""),
            _ => self.once_read(move |app, analysis| {
                let source = entry.source.filter(|source| analysis.book.holds(source.focus));
                source.into_iter().for_each(|source| app.jump(Spot::of(&analysis.book, source)));
            }),
        }
    }

    /// With no text, the entry is deleted.
    pub(super) fn put_note(&mut self, kind: EntryKind, entry: Option<&Entry>, text: &str) {
        if entry.map_or("", |it| &it.text) == text {
            return;
        }
        let mut note = crate::bible::note_for(&self.contents.work().canon.notes, entry, kind, text);
        let resting = self.as_correction(&mut note, entry);
        let kept = !text.is_empty() || note.replaces.is_some();
        let what = if text.is_empty() { "Delete a journal entry" } else { "Write a journal note" };
        self.notice = text.is_empty().then(|| format!("Deleted. {} brings it back.", self.key_for(Action::Undo)));
        let is_made =
            self.change(what, |contents| Ok(contents.put_note(&note.id, Some(&note).filter(|_| kept))?)).is_some();
        if is_made && self.play.is_some() && !text.is_empty() {
            self.after_correcting(&note, &resting);
        }
        self.wanted_entry = Some(note.id);
    }
}
