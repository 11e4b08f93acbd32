//! The Journal pane: writing in it and, in play, correcting and auditing the narrator's memory.

use std::collections::BTreeSet;
use std::rc::Rc;

use ratatui::layout::Rect;

use super::drafting_steps::make_move;
use super::journal_view;
use crate::bible;
use crate::drafting::Move;
use crate::ledger::{Entry, EntryKind, Note, Passage};
use crate::manuscript::{capitalise, counted, one_line};
use crate::play::{Memory, Remembered, better_form};
use crate::tui::actions::{Action, Pane};
use crate::tui::canvas::Canvas;
use crate::tui::command::{Command, Look, Message, News};
use crate::tui::component::{Component, PaneView};
use crate::tui::context::Context;
use crate::tui::dialog::{Dialog, Item};
use crate::tui::outline::Spot;

const AUDITED: usize = 5;

#[derive(Default)]
pub struct JournalPane {
    look: Rc<Look>,
    selected: usize,
    /// A note just written, to select once the journal has it.
    wanted: Option<String>,
    /// The turns that were written with what was last corrected.
    resting: Vec<usize>,
    /// The entries of the audit under way.
    audited: Vec<Entry>,
}

pub enum Msg {
    AskKind,
    AskNote(EntryKind),
    EditEntry,
    DeleteEntry,
    /// It takes the place of any entry. With no text, that is deleted.
    PutNote {
        kind: EntryKind,
        entry: Option<Entry>,
        text: String,
    },
    GoToSource,
    GoTo(Passage),
    PinEntry,
    ShowResting,
    StartAudit,
    /// These three have a place among the audit's entries.
    Audit(usize),
    AskAuditFix(usize),
    FixInAudit(usize, String),
}

impl Message for Msg {}

impl Component for JournalPane {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        let selected = self.look.journal.get(self.selected).cloned();
        match (msg, selected) {
            (Msg::AskKind, _) => {
                let items = EntryKind::ALL.map(|kind| Item::new(capitalise(kind.key()), "", Msg::AskNote(kind)));
                let dialog = Dialog::pick("What kind of note?", items.into(), EntryKind::Fact as usize);
                cx.open(dialog.introduced("Choose one. The note comes next."));
            }
            (&Msg::AskNote(kind), _) => {
                let intro = "One short, positive statement works best.";
                cx.open(Dialog::ask("New note", intro, "", move |text| Msg::PutNote { kind, entry: None, text }));
            }
            (Msg::EditEntry, Some(entry)) => {
                let (intro, text) = ("Your wording takes the place of the record's.", entry.text.clone());
                cx.open(Dialog::ask("Edit the entry", intro, &text, move |text| in_place_of(&entry, text)));
            }
            (Msg::DeleteEntry, Some(entry)) => self.put_note(entry.kind, Some(&entry), "", cx),
            (Msg::PutNote { kind, entry, text }, _) => self.put_note(*kind, entry.as_ref(), text, cx),
            (Msg::GoToSource, Some(Entry { source: Some(source), .. })) => cx.send(Msg::GoTo(source)),
            (Msg::EditEntry | Msg::DeleteEntry | Msg::GoToSource, _) => {}
            (Msg::GoTo(source), _) => {
                let Some(analysis) = cx.analysis_or_retry() else { return };
                if analysis.book.holds(source.focus) {
                    cx.jump(&Spot::of(&analysis.book, *source));
                }
            }
            (Msg::PinEntry, _) => self.pin(cx),
            (Msg::ShowResting, _) => self.show_resting(cx),
            (Msg::StartAudit, _) => self.start_audit(cx),
            (Msg::Audit(at), _) => self.audit(*at, cx),
            (&Msg::AskAuditFix(at), _) => {
                let (intro, text) = ("Say what is so. With no words, it is deleted.", &self.audited[at].text);
                cx.open(Dialog::ask("Fix the entry", intro, text, move |text| Msg::FixInAudit(at, text)));
            }
            (Msg::FixInAudit(at, text), _) => {
                let entry = self.audited[*at].clone();
                self.put_note(entry.kind, Some(&entry), text, cx);
                if cx.dialog.is_none() {
                    self.audit(at + 1, cx);
                }
            }
        }
    }

    fn offers(&self, msg: &Msg, _cx: &Context) -> bool {
        let entry = self.look.journal.get(self.selected);
        match msg {
            Msg::EditEntry | Msg::DeleteEntry | Msg::PinEntry => entry.is_some(),
            Msg::GoToSource => entry.is_some_and(|entry| entry.source.is_some()),
            _ => true,
        }
    }

    fn notify(&mut self, news: &News, cx: &mut Context) {
        let News::Looked(look) = news else { return };
        let wanted = self.wanted.take().or_else(|| Some(self.look.journal.get(self.selected)?.id.clone()));
        let same = look.journal.iter().position(|entry| Some(&entry.id) == wanted.as_ref());
        let kept = same.unwrap_or(self.selected.min(look.journal.len().saturating_sub(1)));
        self.selected = if cx.focus.pane == Pane::JOURNAL { kept } else { 0 };
        self.look = look.clone();
    }

    fn as_pane(&mut self) -> Option<&mut dyn PaneView> {
        Some(self)
    }
}

impl PaneView for JournalPane {
    fn pane(&self) -> Pane {
        Pane::JOURNAL
    }

    fn draw(&mut self, canvas: &mut Canvas, cx: &mut Context, area: Rect) {
        journal_view::draw(canvas, cx, &self.look, self.selected, area);
    }

    fn foot(&self, cx: &Context, _width: usize) -> String {
        if !cx.focus.is_played {
            return String::new();
        }
        journal_view::budget(self.look.memory.as_ref().unwrap_or(&Memory::default()))
    }

    fn step(&mut self, by: isize, _cx: &mut Context) {
        self.selected = self.selected.saturating_add_signed(by).min(self.look.journal.len().saturating_sub(1));
    }

    fn row_action(&self) -> Option<Action> {
        Some(Action::GoToSource)
    }
}

fn in_place_of(entry: &Entry, text: String) -> Msg {
    Msg::PutNote { kind: entry.kind, entry: Some(entry.clone()), text }
}

impl JournalPane {
    fn remembered(&self) -> &[Remembered] {
        self.look.memory.as_ref().map_or(&[], |memory| &memory.entries)
    }

    fn put_note(&mut self, kind: EntryKind, entry: Option<&Entry>, text: &str, cx: &mut Context) {
        if entry.map_or("", |it| &it.text) == text {
            return;
        }
        let mut note = bible::note_for(&cx.contents().work().canon.notes, entry, kind, text);
        let resting = self.as_correction(&mut note, entry, cx);
        let kept = (!text.is_empty() || note.replaces.is_some()).then_some(&note);
        let what = if text.is_empty() { "Delete a journal entry" } else { "Write a journal note" };
        cx.notice = text.is_empty().then(|| format!("Deleted. {} brings it back.", cx.key_for(Action::Undo)));
        let is_made = cx.change(what, |contents| Ok(contents.put_note(&note.id, kept)?)).is_some();
        if is_made && cx.focus.is_played && !text.is_empty() {
            self.resting = resting;
            self.after_correcting(&note, cx);
        }
        self.wanted = Some(note.id);
    }

    /// In play, gives the turns that were written with what a note corrects.
    fn as_correction(&self, note: &mut Note, entry: Option<&Entry>, cx: &Context) -> Vec<usize> {
        let ids = cx.session.analysis().map_or(Vec::new(), |it| it.mark_correction(note, entry));
        let corrected = self.remembered().iter().filter(|it| ids.contains(&it.entry.id));
        Vec::from_iter(BTreeSet::from_iter(corrected.flat_map(|it| it.turns.clone())))
    }

    /// The note is already kept. This only offers what may follow from it, and takes no key unless there is a better form.
    fn after_correcting(&self, note: &Note, cx: &mut Context) {
        if let Some((why, start)) = better_form(&note.text) {
            let intro = format!("Your note is kept. {why} Enter takes this in its place, and Esc leaves yours.");
            let own = Entry::of_note(note);
            let answer = move |text: String| {
                if text.ends_with(" is") || text.is_empty() { Command::Nothing } else { in_place_of(&own, text).into() }
            };
            return cx.open(Dialog::ask("A better form?", &intro, &start, answer));
        }
        let (turns, mut said) = (&self.resting, String::from("Noted, for every scene from now on."));
        if !turns.is_empty() {
            let last: Vec<String> = turns[turns.len().saturating_sub(8)..].iter().map(ToString::to_string).collect();
            let (count, more, last) =
                (counted(turns.len(), "scene"), if turns.len() > 8 { "… " } else { "" }, last.join(", "));
            said += &format!(" {count} written with the old version: number {more}{last}.");
            said += " “Scenes that rest on” in the palette goes to them.";
        }
        cx.say(said);
    }

    fn show_resting(&self, cx: &mut Context) {
        let Some(analysis) = cx.analysis_or_retry() else { return };
        let (book, turns) = (&analysis.book, analysis.book.turns());
        let item = |&at: &usize| {
            let first = turns.get(at)?.scene.clone().next()?;
            let label = format!("{at}: {}", one_line(book.quote(book.opening(first))));
            Some(Item::new(label, "", Command::visit(book, Some(Passage::whole(book.whole(first))))))
        };
        cx.open(Dialog::menu("Scenes written with the old version", self.resting.iter().filter_map(item).collect(), 0));
    }

    fn pin(&self, cx: &mut Context) {
        let Some(Remembered { entry, is_pinned, .. }) = self.remembered().get(self.selected) else { return };
        let text = entry.text[..entry.text.floor_char_boundary(60)].to_owned();
        make_move(&Move::Pin { fact: entry.id.clone(), text, keep: (!is_pinned).then_some(true) }, cx);
    }

    /// Those in the next prompt that the player has not written: the newly changed first, then the most relied on.
    fn start_audit(&mut self, cx: &mut Context) {
        let mut all: Vec<&Remembered> =
            self.remembered().iter().filter(|it| it.cued.tier > 0 && !it.entry.by_author).collect();
        all.sort_by_key(|it| std::cmp::Reverse((it.is_active, it.is_fresh, it.turns.len())));
        self.audited = all.into_iter().take(AUDITED).map(|it| it.entry.clone()).collect();
        self.audit(0, cx);
    }

    fn audit(&self, at: usize, cx: &mut Context) {
        let Some(entry) = self.audited.get(at) else {
            return cx.say(if at == 0 { "The journal has nothing to audit yet." } else { "The audit is done." });
        };
        let title = format!("Audit, {} of {}", at + 1, self.audited.len());
        let items = vec![Item::new("Keep it", "", Msg::Audit(at + 1)), Item::new("Fix it", "", Msg::AskAuditFix(at))];
        cx.open(Dialog::menu(&title, items, 0).numbered().introduced(&entry.text));
    }
}
