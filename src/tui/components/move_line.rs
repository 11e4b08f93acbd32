//! The line under a played story: making a move, and the four ways of going back.

use std::rc::Rc;
use std::sync::{Arc, Mutex};

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use tui_textarea::{CursorRenderMode, TextArea, WrapMode};
use unicode_width::UnicodeWidthStr;

use crate::drafting::{self, Ending, Rewording};
use crate::manuscript::{counted, printable};
use crate::play::{self, Cue, Manner, PageChange};
use crate::project::Actor;
use crate::reader::Reader;
use crate::tui::actions::{Action, Pane};
use crate::tui::canvas::Canvas;
use crate::tui::command::{Look, Message, News};
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::dialog::{Dialog, Item};
use crate::tui::keymap::typed;
use crate::tui::tasks::task::Task;
use crate::tui::theme::Tone;

pub struct MoveLine {
    line: TextArea<'static>,
    manner: Manner,
    look: Rc<Look>,
    /// The task that is updating the journal, and the revision at which one was last started.
    updating: Option<u64>,
    updated_at: Option<u64>,
    reader: Arc<Mutex<Reader>>,
    /// Enter was pressed while the narrator wrote.
    is_move_due: bool,
}

pub enum Msg {
    Key(KeyEvent),
    Insert(String),
    NextManner,
    Send,
    /// The move as it was when Enter was pressed.
    Make {
        typed: String,
        manner: Manner,
    },
    EditPage,
    Go(PageChange),
    ShowBranches,
    Retry,
    /// Takes the last scene off the page, and notes what it got wrong.
    TakeBackScene,
    Retell {
        correction: String,
    },
    /// With whatever the player should know of the reply.
    Narrated(Rewording, String),
    CheckScene {
        remarks: String,
        sends_move: bool,
    },
    TaskEnded(u64),
}

impl Message for Msg {}

impl Component for MoveLine {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        match msg {
            Msg::Key(key) => self.key(*key, cx),
            Msg::Insert(text) => self.insert(text),
            Msg::NextManner => self.manner = [Manner::Say, Manner::Direct, Manner::Do][self.manner as usize],
            Msg::Send => self.send(cx),
            Msg::Make { typed, manner } => self.make(typed, *manner, cx),
            Msg::EditPage => {
                (cx.focus.is_editing_page, cx.focus.pane) = (true, Pane::DRAFT);
                let key = cx.key_for(Action::Escape);
                cx.say(format!("Edit any move or scene; the record follows. {key} goes back to your move."));
            }
            Msg::Go(change) => self.go_back(change, cx),
            Msg::ShowBranches => show_branches(cx),
            Msg::Retry => {
                if cx.require_model() {
                    end_scene(cx);
                    cx.send(Msg::TakeBackScene);
                }
            }
            Msg::TakeBackScene => {
                let Some(analysis) = cx.analysis_or_retry() else { return };
                let correction = drafting::report(&analysis.last_scenes_errors());
                if self.turn_page(&PageChange::Retry, cx) {
                    cx.send(Msg::Retell { correction });
                }
            }
            Msg::Retell { correction } => {
                let Some(analysis) = cx.analysis_or_retry() else { return };
                self.narrate(Cue { analysis, new_move: None, correction: correction.clone() }, cx);
            }
            Msg::Narrated(scene, remarks) => self.take_scene(scene, remarks, cx),
            Msg::CheckScene { remarks, sends_move } => check_scene(remarks, *sends_move, cx),
            Msg::TaskEnded(id) => {
                // A fresh look then tells whether more of the page is waiting.
                if self.updating.take_if(|own| own == id).is_some() {
                    cx.looked_at = None;
                }
            }
        }
    }

    fn notify(&mut self, news: &News, cx: &mut Context) {
        if let News::Looked(look) = news {
            self.look = look.clone();
            self.update_the_journal(cx);
        }
    }
}

fn empty_line() -> TextArea<'static> {
    let mut line = TextArea::default();
    line.set_cursor_line_style(Default::default());
    line.set_cursor_render_mode(CursorRenderMode::Hidden);
    line.set_wrap_mode(WrapMode::Word);
    line
}

impl Default for MoveLine {
    fn default() -> MoveLine {
        let (look, reader) = Default::default();
        MoveLine {
            line: empty_line(),
            manner: Manner::Do,
            look,
            updating: None,
            updated_at: None,
            reader,
            is_move_due: false,
        }
    }
}

impl MoveLine {
    /// However many lines it has, it waits for Enter.
    fn insert(&mut self, text: &str) {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        self.line.insert_str(text.chars().map(|c| if c == '\n' { c } else { printable(c) }).collect::<String>());
    }

    fn key(&mut self, key: KeyEvent, cx: &mut Context) {
        match (key.code, typed(key)) {
            (KeyCode::Left | KeyCode::Right, _) if self.line.is_empty() => {
                self.go_back(&PageChange::Flip { forward: key.code == KeyCode::Right }, cx)
            }
            (KeyCode::PageUp | KeyCode::PageDown, _) => {
                let draft = &mut cx.editor.draft;
                let page = draft.height.saturating_sub(2).max(1) as isize;
                draft.scroll(
                    cx.session.contents().text(&draft.file),
                    if key.code == KeyCode::PageUp { -page } else { page },
                );
            }
            (_, Some(c)) => self.insert(c.encode_utf8(&mut [0; 4])),
            (KeyCode::Char('u'), None) => _ = self.line.delete_line_by_head(),
            _ => _ = self.line.input(key),
        }
    }

    /// Says whether it was turned.
    fn turn_page(&mut self, change: &PageChange, cx: &mut Context) -> bool {
        end_scene(cx);
        if cx.land(Actor::Author, |contents| change.make(contents)).is_none() {
            return false;
        }
        // An update for a take that has left the page is of no use to it.
        if !matches!(change, PageChange::Add(_))
            && let Some(stale) = self.updating.take()
        {
            cx.tasks.stop_one(stale);
        }
        cx.go_to_move_line();
        true
    }

    fn go_back(&mut self, change: &PageChange, cx: &mut Context) {
        if !self.turn_page(change, cx) || matches!(change, PageChange::Flip { .. }) {
            return;
        }
        let notes = match cx.contents().work().canon.notes.iter().filter(|it| !it.text.is_empty()).count() {
            0 => "Any notes of yours stay.".into(),
            count => format!("Your {} stayed.", counted(count, "note")),
        };
        let tree = cx.key_for(Action::Branches);
        cx.say(format!("The record is back to this page. {notes} What you left is in the tree ({tree})."));
    }

    fn send(&mut self, cx: &mut Context) {
        if cx.session.stream().is_some() {
            self.is_move_due = !self.line.is_empty();
            cx.say("The narrator is still writing, and your move follows. Esc stops both.");
        } else if cx.require_model() {
            cx.send(Msg::Make { typed: self.line.lines().join(" "), manner: self.manner });
        }
    }

    fn make(&mut self, typed: &str, manner: Manner, cx: &mut Context) {
        let Some(analysis) = cx.analysis_or_retry() else { return };
        let is_unanswered = analysis.book.turns().last().is_some_and(|turn| turn.scene.is_empty());
        let new_move = if is_unanswered && typed.trim().is_empty() { None } else { Some(manner.worded(typed)) };
        if let Some(worded) = &new_move
            && !self.turn_page(&PageChange::Add(worded.clone()), cx)
        {
            return;
        }
        self.line = empty_line();
        self.narrate(Cue { analysis, new_move, correction: String::new() }, cx);
    }

    /// A move does not wait behind another task, which keeps what it has done.
    fn narrate(&mut self, cue: Cue, cx: &mut Context) {
        cx.tasks.abandon();
        self.is_move_due = false;
        cx.start_task(Task::Narrate(cue));
    }

    fn take_scene(&self, scene: &Rewording, remarks: &str, cx: &mut Context) {
        let is_taken = cx.session.is_streaming_into(&scene.file)
            && cx.land(Actor::Model, |contents| scene.take(contents).map(|()| "A scene".into())).is_some();
        cx.forget_reply(&scene.spent);
        if cx.focus.is_at_move_line() {
            cx.go_to_move_line();
        }
        if let Ending::Failed(failure) = &scene.ending {
            cx.tell_of_failure(format!("{}. {} tries again", failure.message, cx.key_for(Action::Retry)));
        } else if is_taken {
            let sends_move = self.is_move_due && matches!(scene.ending, Ending::Done);
            cx.send(Msg::CheckScene { remarks: remarks.into(), sends_move });
        }
    }

    /// Has the journal catch up with the page, unless the page is being written or edited.
    fn update_the_journal(&mut self, cx: &mut Context) {
        let is_current = cx.looked_at.is_some() && cx.session.is_analysed();
        let is_free = cx.reads_unasked() && cx.session.stream().is_none() && !cx.focus.is_editing_page;
        let is_due = self.look.memory.as_ref().is_some_and(|it| !it.unread.is_empty())
            && self.updating.is_none()
            && self.updated_at != Some(cx.session.revision());
        if is_current && is_free && is_due {
            self.updating = Some(cx.submit_task(Task::Update(self.reader.clone())));
            self.updated_at = Some(cx.session.revision());
        }
    }

    /// Draws it at the foot of the Draft pane, and gives what is left for the page.
    pub fn draw(&self, canvas: &mut Canvas, cx: &Context, pane: Rect) -> Rect {
        if pane.height < 5 || pane.width < 20 {
            return pane;
        }
        let rows: usize = self.line.lines().iter().map(|line| line.width() / (usize::from(pane.width) - 14) + 1).sum();
        let heights = [
            Constraint::Fill(1),
            Constraint::Length(1),
            Constraint::Length(rows.min(usize::from(pane.height) / 3) as u16),
        ];
        let [page, rule, line] = Layout::vertical(heights).areas(pane);
        let ((turn, (take, takes)), theme) =
            (self.look.memory.as_ref().map(|it| (it.turn, it.takes)).unwrap_or_default(), canvas.theme);
        let place = if takes > 1 {
            format!(" scene {turn} · ← take {take} of {takes} → ")
        } else {
            format!(" scene {turn} ")
        };
        let place = cx.tasks.status(true).map_or(place, |status| format!(" {status} "));
        let dashes = "─".repeat(usize::from(pane.width).saturating_sub(place.width() + 1));
        canvas.put(
            Line::from(vec![Span::styled(dashes, theme[Tone::Border]), Span::styled(place, theme[Tone::Accent])]),
            rule,
        );
        let prompt = format!(" {} › ", self.manner.label());
        let [label, input] =
            Layout::horizontal([Constraint::Length(prompt.width() as u16), Constraint::Fill(1)]).areas(line);
        canvas.put(
            Span::styled(prompt, theme[if cx.focus.is_at_move_line() { Tone::Heading } else { Tone::Quiet }]),
            label,
        );
        canvas.put(&self.line, input);
        if self.line.is_empty() {
            let advice = if cx.settings.preferences.models.is_set_up() {
                "your move; \" to speak, / to direct, or Enter to go on"
            } else {
                "to play you need a model: Enter sets one up"
            };
            canvas.put(Span::styled(advice, theme[Tone::Quiet]), input);
        }
        if cx.focus.is_at_move_line() && cx.dialog.is_none() {
            canvas.cursor = self.line.rendered_cursor_position().or(Some(input.as_position()));
        }
        page
    }
}

/// Keeps what has come of a scene, and frees the narrator at once.
fn end_scene(cx: &mut Context) {
    if cx.session.stream().is_some() {
        cx.end_passage();
        cx.tasks.running = None;
    }
}

/// Tells of a contradiction in the new scene, or else of a correction that it has followed.
fn check_scene(remarks: &str, sends_move: bool, cx: &mut Context) {
    let Some(analysis) = cx.analysis_or_retry() else { return };
    let (turn, mut said) = (analysis.book.turns().len() - 1, remarks.to_owned());
    if let Some(error) = analysis.last_scenes_errors().first() {
        // The player may want the scene again, and not their next move.
        said += &format!("{} {} retries the scene with that correction.", error.summary, cx.key_for(Action::Retry));
        return cx.say(said);
    }
    let news: Vec<&String> =
        analysis.work.canon.notes.iter().filter(|it| it.scene == Some(turn)).map(|it| &it.id).collect();
    if !news.is_empty()
        && let Some(took) =
            analysis.memory(None).entries.into_iter().filter(|it| news.contains(&&it.entry.id)).find_map(|it| it.took)
    {
        said += &format!("{took}.");
    }
    cx.notice = Some(said).filter(|it| !it.is_empty());
    if sends_move {
        cx.send(Msg::Send);
    }
}

fn show_branches(cx: &mut Context) {
    let forks = match play::tree(cx.contents()) {
        Ok(forks) => forks,
        Err(error) => return cx.say_error(error),
    };
    let mut items = Vec::new();
    for fork in &forks {
        let (mark, aside) = match fork.depth {
            0 => ("│".into(), String::new()),
            depth => (format!("{}└", "·".repeat(depth)), counted(fork.scenes, "scene")),
        };
        let change = fork.branch.clone().map_or(PageChange::BranchFrom(fork.turn), PageChange::To);
        let text = &fork.text[..fork.text.floor_char_boundary(200)];
        items.push(Item::new(format!("{} {mark} {text}", fork.turn), aside, Msg::Go(change)));
    }
    let intro = "Enter on a scene of the page branches from just after it; on a branch (└), it goes there. \
                 Nothing is lost either way.";
    let last = forks.iter().rposition(|it| it.depth == 0).unwrap_or(0);
    cx.open(Dialog::pick("Branches", items, last).introduced(intro));
}
