//! What each action, choice and answer does.

use super::actions::{Action, BINDINGS, Pane};
use super::app::App;
use super::dialog::{Choice, Dialog, Question, Reply, typed_path};
use super::jobs::WriteJob;
use super::outline::{Role, Spot};
use super::{Next, menus, welcome};
use crate::ledger::{Entry, EntryKind};
use crate::manuscript::Edit;
use crate::project::Step;
use crate::workflow;

const STILL_READING: &str = "Still reading the story; try again in a moment.";

impl App {
    /// Whether an action would do anything now.
    pub fn offers(&self, action: Action) -> bool {
        let entry = self.journal.get(self.selected_entry);
        match action {
            Action::GoToPassage | Action::Intend | Action::Passages | Action::Explain => self.finding().is_some(),
            Action::GoToEvidence => self.finding().is_some_and(|(_, finding)| !finding.evidence.is_empty()),
            Action::NextFinding => !self.listed.is_empty(),
            Action::EditEntry | Action::DeleteEntry => entry.is_some(),
            Action::GoToSource => entry.is_some_and(|entry| entry.source.is_some()),
            Action::Back => !self.trail.is_empty(),
            Action::Copy | Action::Cut => !self.draft.selection().is_empty(),
            Action::Paste => !self.register.is_empty(),
            _ => true,
        }
    }

    pub fn act(&mut self, action: Action) {
        if !self.offers(action) {
            self.notice =
                (action == Action::Copy).then(|| "Nothing is selected to copy. Ctrl+Q saves and quits.".into());
            return;
        }
        let entry = self.journal.get(self.selected_entry).cloned();
        match action {
            Action::GoToPassage => self.go_to_mark(Role::Passage),
            Action::GoToEvidence => self.go_to_mark(Role::Evidence),
            Action::Intend => self.intend(),
            Action::Explain => self.dialog = self.finding().map(|(_, finding)| menus::explain(finding.rule)),
            Action::ShowAll => self.show_all ^= true,
            Action::AddNote => self.dialog = Some(menus::note_kinds()),
            Action::EditEntry => {
                self.dialog = entry.map(|entry| Dialog::ask(Question::Note { kind: entry.kind, entry: Some(entry) }))
            }
            Action::DeleteEntry => entry.into_iter().for_each(|entry| self.put_note(entry.kind, Some(&entry), "")),
            Action::GoToSource => match self.current_analysis().zip(entry.and_then(|entry| entry.source)) {
                Some((analysis, source)) if analysis.book.holds(source.focus) => {
                    self.jump(Spot::of(&analysis.book, source))
                }
                _ => self.notice = Some(STILL_READING.into()),
            },
            Action::SelectAll => self.draft.select_all(),
            Action::Copy | Action::Cut => self.copy(action == Action::Cut),
            Action::Paste => self.paste(&self.register.clone()),
            Action::Back => {
                if let Some((spot, pane)) = self.trail.pop() {
                    self.go_to(spot);
                    self.focus = pane;
                }
            }
            Action::Help => self.dialog = Some(menus::help()),
            Action::Palette => self.dialog = Some(menus::palette(self)),
            Action::NextPane => self.focus = Pane::ALL[(self.focus as usize + 1) % Pane::ALL.len()],
            Action::PreviousPane => {
                self.focus = Pane::ALL[(self.focus as usize + Pane::ALL.len() - 1) % Pane::ALL.len()]
            }
            Action::Chapters => self.dialog = Some(menus::chapters(self)),
            Action::Quit => self.leaving = Some(Next::Quit),
            Action::NextFinding => self.next_finding(),
            Action::NextChapter => self.outline.opening(self.part + 1).into_iter().for_each(|spot| self.go_to(spot)),
            Action::PreviousChapter => {
                self.outline.opening(self.part.wrapping_sub(1)).into_iter().for_each(|spot| self.go_to(spot))
            }
            Action::Undo => self.write(WriteJob::Step { step: Step::Undo, confirmed: false }),
            Action::Redo => self.write(WriteJob::Step { step: Step::Redo, confirmed: false }),
            Action::Save => self.save(),
            Action::Zoom => self.zoomed ^= true,
            Action::Escape => {
                (self.focus, self.zoomed) = (Pane::Draft, self.zoomed && self.focus == Pane::Draft);
                self.draft.place(self.draft.cursor);
            }
            Action::AddChapter => self.dialog = Some(Dialog::ask(Question::ChapterTitle)),
            Action::Passages | Action::Facts | Action::Borderline | Action::Cast | Action::Problems => {
                self.browse(action)
            }
            Action::Rules => self.dialog = Some(menus::rules()),
            Action::History => self.write(WriteJob::History),
            Action::Reload => self.write(WriteJob::Reload),
            Action::Import => {
                self.dialog = Some(Dialog::ask(if self.folder.is_loose() {
                    Question::ImportInto
                } else {
                    Question::ImportSource
                }))
            }
            Action::Open => self.dialog = Some(welcome::menu()),
        }
        self.list_findings();
    }

    pub fn reply(&mut self, reply: Reply) {
        match reply {
            Reply::Stay | Reply::Close | Reply::Chosen(Choice::Nothing) => {}
            Reply::Chosen(Choice::Do(action)) => {
                self.focus =
                    BINDINGS.iter().find(|it| it.action == action).and_then(|it| it.pane).unwrap_or(self.focus);
                self.act(action);
            }
            Reply::Chosen(Choice::GoTo(spot)) => self.jump(spot),
            Reply::Chosen(Choice::Explain(rule)) => self.dialog = Some(menus::explain(rule)),
            Reply::Chosen(Choice::Ask(question)) => self.dialog = Some(Dialog::ask(question)),
            Reply::Chosen(Choice::Leave(next)) => self.leaving = Some(next),
            Reply::Chosen(Choice::UndoOutsideEdit) => self.write(WriteJob::Step { step: Step::Undo, confirmed: true }),
            Reply::Answered(question, answer) => self.answer(question, answer.trim()),
        }
    }

    fn answer(&mut self, question: Question, answer: &str) {
        match question {
            Question::Note { kind, entry } if entry.as_ref().map_or("", |it| &it.text) != answer => {
                self.put_note(kind, entry.as_ref(), answer)
            }
            Question::Note { .. } => {}
            Question::Reason(id) => {
                let analysis = self.analysis.clone().unwrap_or_default();
                if let Some(finding) = analysis.findings.iter().find(|finding| finding.id == id) {
                    self.notice = Some("Marked as intended. Ctrl+Z takes it back; a shows it again.".into());
                    self.change("Mark a finding as intended", |contents| {
                        workflow::mark_intended(contents, &analysis, finding, answer)
                    });
                }
            }
            Question::ChapterTitle => {
                let folder = self.folder.clone();
                self.change("Add a chapter", |contents| workflow::add_chapter(contents, &folder, answer));
                self.focus = Pane::Draft;
            }
            _ if answer.is_empty() => {}
            Question::PathToOpen | Question::NewFolder => self.leaving = welcome::destination(&question, answer),
            Question::ImportSource => self.write(WriteJob::Import(typed_path(answer))),
            Question::ImportInto => {
                self.leaving = Some(Next::Import { source: self.folder.given.clone(), into: typed_path(answer) })
            }
        }
    }

    fn browse(&mut self, action: Action) {
        let Some(analysis) = self.current_analysis() else {
            self.notice = Some(STILL_READING.into());
            return;
        };
        self.dialog = match action {
            Action::Passages => self.finding().map(|(_, finding)| menus::passages(&analysis, finding)),
            Action::Cast => Some(menus::cast(&analysis)),
            Action::Problems => Some(menus::problems(&analysis)),
            _ => self.paragraph().map(|paragraph| menus::facts(&analysis, paragraph, action == Action::Borderline)),
        };
    }

    fn jump(&mut self, spot: Spot) {
        self.trail.push((self.spot(), self.focus));
        self.go_to(spot);
        (self.focus, self.zoomed) = (Pane::Draft, self.zoomed && self.focus == Pane::Draft);
    }

    fn go_to_mark(&mut self, role: Role) {
        let selected = self.finding().map(|(index, _)| index);
        let mark = self.outline.marks.iter().find(|mark| Some(mark.finding) == selected && mark.role == role);
        mark.map(|mark| mark.spot()).into_iter().for_each(|spot| self.jump(spot));
    }

    fn next_finding(&mut self) {
        let order = |spot: &Spot| (self.outline.part_at(spot), spot.byte);
        let marks =
            self.outline.marks.iter().filter(|mark| mark.role == Role::Passage && self.listed.contains(&mark.finding));
        let here = order(&self.spot());
        let next = marks.map(|mark| mark.spot()).min_by_key(|spot| (order(spot) <= here, order(spot)));
        next.into_iter().for_each(|spot| self.jump(spot));
    }

    fn intend(&mut self) {
        match self.finding().map(|(_, finding)| (finding.id.clone(), finding.decision.clone())) {
            Some((_, Some(decision))) => {
                self.change("Reopen a finding", |contents| contents.put_decision(&decision, None))
            }
            Some((id, None)) => self.dialog = Some(Dialog::ask(Question::Reason(id))),
            None => {}
        }
    }

    /// With no text, the entry is deleted.
    fn put_note(&mut self, kind: EntryKind, entry: Option<&Entry>, text: &str) {
        let note = workflow::note_for(&self.contents.work().canon.notes, entry, kind, text);
        let kept = !text.is_empty() || note.replaces.is_some();
        let what = if text.is_empty() { "Delete a journal entry" } else { "Write a journal note" };
        self.notice = text.is_empty().then(|| "Deleted. Ctrl+Z brings it back.".into());
        self.change(what, |contents| contents.put_note(&note.id, Some(&note).filter(|_| kept)));
        self.wanted_entry = Some(note.id);
    }

    fn copy(&mut self, cut: bool) {
        let bytes = self.draft.selection();
        self.register = self.text()[bytes.clone()].to_owned();
        self.copied = Some(self.register.clone());
        if cut {
            self.edit(&Edit { bytes, insert: String::new() }, true);
        }
    }
}
