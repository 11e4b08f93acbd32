//! The move line, and the four ways of going back.

use std::sync::{Arc, Mutex};

use crossterm::event::{KeyCode, KeyEvent};
use tui_textarea::{CursorRenderMode, TextArea, WrapMode};

use super::App;
use crate::drafting::{Ending, Rewording, report};
use crate::manuscript::{capitalise, counted, printable};
use crate::play::{self, Cue, Manner, Memory, PageChange};
use crate::project::Actor;
use crate::reader::Reader;
use crate::tui::actions::{Action, Pane, Scope};
use crate::tui::dialog::{Dialog, Item};
use crate::tui::jobs::{Job, Task};
use crate::tui::keymap::typed;
use crate::tui::outline::Spot;

pub struct Playing {
    pub line: TextArea<'static>,
    pub manner: Manner,
    /// The keys go to the page, and not to the move line.
    pub is_editing: bool,
    pub memory: Memory,
    /// The turns that were written with what was last corrected.
    pub(super) resting: Vec<usize>,
    /// The task that is updating the journal, and the revision at which one was last started.
    pub(super) updating: Option<u64>,
    updated_at: Option<u64>,
    reader: Arc<Mutex<Reader>>,
    /// Enter was pressed while the narrator wrote.
    is_move_due: bool,
}

impl Default for Playing {
    fn default() -> Playing {
        let mut line = TextArea::default();
        line.set_cursor_line_style(Default::default());
        line.set_cursor_render_mode(CursorRenderMode::Hidden);
        line.set_wrap_mode(WrapMode::Word);
        Playing {
            line,
            manner: Manner::Do,
            is_editing: false,
            memory: Memory::default(),
            resting: Vec::new(),
            updating: None,
            updated_at: None,
            reader: Arc::default(),
            is_move_due: false,
        }
    }
}

impl App {
    pub fn is_at_the_move_line(&self) -> bool {
        self.focus == Pane::Draft && self.play.as_ref().is_some_and(|play| !play.is_editing)
    }

    /// Where keys go when no dialog is open.
    pub fn scope(&self) -> Scope {
        if self.is_at_the_move_line() { Scope::Move } else { Scope::In(self.focus) }
    }

    pub(super) fn go_to_the_move_line(&mut self) {
        let Some(play) = &mut self.play else { return };
        (play.is_editing, self.focus) = (false, Pane::Draft);
        let last = self.outline.parts.iter().rfind(|part| part.chapter.is_some());
        let end =
            last.map(|part| Spot { file: part.file.clone(), byte: self.contents.text(&part.file).trim_end().len() });
        end.into_iter().for_each(|end| self.go_to(end));
    }

    /// However many lines it has, it waits for Enter.
    pub(super) fn add_to_the_move(&mut self, text: &str) {
        let text: String = text
            .replace("\r\n", "\n")
            .replace('\r', "\n")
            .chars()
            .map(|c| if c == '\n' { c } else { printable(c) })
            .collect();
        self.play.iter_mut().for_each(|play| _ = play.line.insert_str(&text));
    }

    pub(super) fn key_in_the_move_line(&mut self, key: KeyEvent) {
        let (Some(play), page) = (&mut self.play, self.draft.height.saturating_sub(2).max(1) as isize) else { return };
        match (key.code, typed(key)) {
            (KeyCode::Left | KeyCode::Right, _) if play.line.is_empty() => {
                self.go_back(PageChange::Flip { forward: key.code == KeyCode::Right })
            }
            (KeyCode::PageUp | KeyCode::PageDown, _) => self.draft.scroll(
                self.contents.text(&self.draft.file.clone()),
                if key.code == KeyCode::PageUp { -page } else { page },
            ),
            (_, Some(c)) => self.add_to_the_move(c.encode_utf8(&mut [0; 4])),
            (KeyCode::Char('u'), None) => drop(play.line.delete_line_by_head()),
            _ => drop(play.line.input(key)),
        }
    }

    pub(super) fn act_in_play(&mut self, action: Action) {
        let Some(play) = &mut self.play else { return };
        match action {
            Action::SendMove => self.send_move(),
            Action::Manner => play.manner = [Manner::Say, Manner::Direct, Manner::Do][play.manner as usize],
            Action::EditPage => {
                (play.is_editing, self.focus) = (true, Pane::Draft);
                self.say(format!(
                    "Edit any move or scene; the record follows. {} goes back to your move.",
                    self.key_for(Action::Escape)
                ));
            }
            Action::StepBack => self.go_back(PageChange::StepBack),
            Action::NextTake | Action::PreviousTake => {
                self.go_back(PageChange::Flip { forward: action == Action::NextTake })
            }
            Action::Branches => self.show_tree(),
            Action::Retry if self.needs_model().is_some() => {
                self.end_scene();
                self.once_read(|app, analysis| {
                    let correction = report(&analysis.last_scenes_errors());
                    if app.turn_page(&PageChange::Retry).is_some() {
                        app.once_read(|app, analysis| app.narrate(Cue { analysis, new_move: None, correction }));
                    }
                })
            }
            _ => {}
        }
    }

    /// Keeps what has come of a scene, and frees the narrator at once.
    fn end_scene(&mut self) {
        if self.models.stream.is_some() {
            self.end_passage();
            self.models.running = None;
        }
    }

    fn turn_page(&mut self, page_change: &PageChange) -> Option<String> {
        self.end_scene();
        let what = self.land(Actor::Author, |contents| page_change.make(contents))?;
        // An update for a take that has left the page is of no use to it.
        let stale = self
            .play
            .as_mut()
            .filter(|_| !matches!(page_change, PageChange::Add(_)))
            .and_then(|play| play.updating.take());
        self.jobs.extend(stale.map(Job::Stop));
        self.go_to_the_move_line();
        Some(what)
    }

    fn go_back(&mut self, page_change: PageChange) {
        if self.turn_page(&page_change).is_some() && !matches!(page_change, PageChange::Flip { .. }) {
            let (notes, tree) = (
                self.contents.work().canon.notes.iter().filter(|it| !it.text.is_empty()).count(),
                self.key_for(Action::Branches),
            );
            let notes = if notes > 0 {
                format!(" Your {} stayed.", counted(notes, "note"))
            } else {
                " Any notes of yours stay.".into()
            };
            self.say(format!("The record is back to this page.{notes} What you left is in the tree ({tree})."));
        }
    }

    fn send_move(&mut self) {
        if self.models.stream.is_some() {
            self.play.iter_mut().for_each(|play| play.is_move_due = !play.line.is_empty());
            return self.say("The narrator is still writing, and your move follows. Esc stops both.");
        }
        let (Some(()), Some(play)) = (self.needs_model(), &self.play) else { return };
        let (typed, manner) = (play.line.lines().join(" "), play.manner);
        self.once_read(move |app, analysis| {
            let is_unanswered =
                analysis.book.turns().last().is_some_and(|turn| turn.scene.is_empty()) && typed.trim().is_empty();
            let new_move = (!is_unanswered).then(|| manner.worded(&typed));
            if new_move.clone().is_none_or(|it| app.turn_page(&PageChange::Add(it)).is_some()) {
                app.play.iter_mut().for_each(|play| play.line = Playing::default().line);
                app.narrate(Cue { analysis, new_move, correction: String::new() });
            }
        });
    }

    /// A move does not wait behind another task, which keeps what it has done.
    fn narrate(&mut self, cue: Cue) {
        self.stop_task();
        self.models.running = None;
        self.play.iter_mut().for_each(|play| play.is_move_due = false);
        self.start_task(Task::Narrate(cue));
    }

    pub(super) fn take_scene(&mut self, scene: Rewording, remarks: String) {
        let is_taken = self.is_streaming_into(&scene.file)
            && self.land(Actor::Model, |contents| scene.take(contents).map(|()| "A scene".into())).is_some();
        let is_move_due =
            self.play.as_ref().is_some_and(|play| play.is_move_due) && matches!(scene.ending, Ending::Done);
        self.forget(&scene.spent);
        self.is_at_the_move_line().then(|| self.go_to_the_move_line());
        match &scene.ending {
            Ending::Failed(failure) => {
                self.tell_of_failure(format!("{}. {} tries again", failure.message, self.key_for(Action::Retry)))
            }
            _ if is_taken => self.once_read(move |app, analysis| {
                let (turn, retry) = (analysis.book.turns().len() - 1, app.key_for(Action::Retry));
                let fault = analysis
                    .last_scenes_errors()
                    .first()
                    .map(|it| format!("{} {retry} retries the scene with that correction.", it.summary));
                let is_news =
                    |id: &str| analysis.work.canon.notes.iter().any(|it| it.id == id && it.scene == Some(turn));
                let has_news = analysis.work.canon.notes.iter().any(|it| it.scene == Some(turn));
                let took = has_news
                    .then(|| {
                        analysis
                            .memory(None)
                            .entries
                            .into_iter()
                            .filter(|it| is_news(&it.entry.id))
                            .find_map(|it| it.took)
                    })
                    .flatten();
                // After a fault, the player may want the scene again instead.
                (is_move_due && fault.is_none()).then(|| app.send_move());
                let said = remarks + &fault.or(took.map(|it| format!("{it}."))).unwrap_or_default();
                app.notice = Some(said).filter(|it| !it.is_empty());
            }),
            _ => {}
        }
    }

    /// Has the journal catch up with the page, unless the page is being written or edited.
    pub(super) fn update_the_journal(&mut self) {
        let (settings, is_current) = (
            &self.settings.preferences.models,
            self.looked_at.is_some() && self.analysed_revision == Some(self.revision),
        );
        let is_free =
            settings.is_set_up() && !settings.is_manual && self.models.stream.is_none() && !self.is_read_only();
        let is_due = |it: &Playing| {
            !it.is_editing
                && it.updating.is_none()
                && !it.memory.unread.is_empty()
                && it.updated_at != Some(self.revision)
        };
        if let Some(play) = self.play.as_ref().filter(|it| is_free && is_current && is_due(it)) {
            let (id, revision) = (self.submit_task(Task::Update(play.reader.clone())), self.revision);
            self.play.iter_mut().for_each(|play| (play.updating, play.updated_at) = (Some(id), Some(revision)));
        }
    }

    fn show_tree(&mut self) {
        let rows = match play::tree(&self.contents) {
            Ok(rows) => rows,
            Err(error) => return self.say(capitalise(&error.to_string())),
        };
        let item = |it: &play::Fork| {
            let (page_change, text) = (
                it.branch.clone().map_or(PageChange::BranchFrom(it.turn), PageChange::To),
                &it.text[..it.text.floor_char_boundary(200)],
            );
            let (mark, aside) = match it.depth {
                0 => ("│".into(), String::new()),
                depth => (format!("{}└", "·".repeat(depth)), counted(it.scenes, "scene")),
            };
            Item::run(format!("{} {mark} {text}", it.turn), aside, move |app| app.go_back(page_change.clone()))
        };
        let (intro, last) = (
            "Enter on a scene of the page branches from just after it; on a branch (└), it goes there. Nothing is lost either way.",
            rows.iter().rposition(|it| it.depth == 0),
        );
        self.open(Dialog::pick("Branches", rows.iter().map(item).collect(), last.unwrap_or(0)).introduced(intro));
    }
}
