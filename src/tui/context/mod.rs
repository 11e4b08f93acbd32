//! What every component is lent: the session, the cursor, the focus, and ways to speak to the author.

mod changes;
mod model_tasks;

use std::ops::Range;
use std::sync::Arc;

use super::actions::{Action, Pane, Scope};
use super::command::{Command, TerminalEffect};
use super::dialog::{Body, Dialog, Response};
use super::editor::Editor;
use super::finding_list::FindingList;
use super::focus::Focus;
use super::outline::{Outline, Part, Spot};
use super::settings::Settings;
use super::tasks::Tasks;
use crate::engine::{self, Analysis, Session};
use crate::manuscript::capitalise;
use crate::project::{Contents, Goal, Place, Work};

pub struct Context {
    pub session: Session,
    pub settings: Settings,
    pub editor: Editor,
    pub findings: FindingList,
    pub focus: Focus,
    pub tasks: Tasks,
    pub title: String,
    pub goal: Goal,
    pub dialog: Option<Dialog>,
    /// Shown until the next key.
    pub notice: Option<String>,
    /// Shown until Esc. Not a dialog, which would take keys meant for the text.
    pub alert: Option<String>,
    pub effects: Vec<TerminalEffect>,
    /// The paragraph that the card and the journal are of, by the latest analysis.
    pub looked_at: Option<u32>,
    /// Of the screen, at the last frame.
    pub width: usize,
    /// The question last asked and, if it was cancelled, what had been typed. That is offered if it is asked again.
    abandoned: (String, String),
    commands: Vec<Command>,
    wants_analysis: bool,
}

impl Context {
    pub fn new(session: Session, settings: Settings, outline: Outline, work: &Work, panes: Vec<Pane>) -> Context {
        Context {
            editor: Editor::new(outline, session.contents()),
            session,
            notice: settings.preferences.warnings.first().cloned(),
            settings,
            findings: FindingList::default(),
            focus: Focus::new(panes, work.play.is_some()),
            tasks: Tasks::default(),
            title: work.title.clone(),
            goal: work.goal,
            dialog: None,
            alert: None,
            effects: Vec::new(),
            looked_at: None,
            width: 0,
            abandoned: Default::default(),
            commands: Vec::new(),
            wants_analysis: false,
        }
    }

    /// It is carried out once the component has returned.
    pub fn send(&mut self, command: impl Into<Command>) {
        self.commands.push(command.into());
    }

    pub fn take_commands(&mut self) -> Vec<Command> {
        std::mem::take(&mut self.commands)
    }

    /// The analysis of the text as it stands. On `None` the component is to return at once: keys are then held, and it
    /// is sent the same message again when there is one.
    pub fn analysis_or_retry(&mut self) -> Option<Arc<Analysis>> {
        let analysis = self.session.current_analysis();
        self.wants_analysis = analysis.is_none();
        analysis
    }

    pub fn take_retry(&mut self) -> bool {
        std::mem::take(&mut self.wants_analysis)
    }

    pub fn contents(&self) -> &Contents {
        self.session.contents()
    }

    /// Of the file that the draft shows.
    pub fn text(&self) -> &str {
        self.contents().text(&self.editor.draft.file)
    }

    /// The paragraph at the cursor, by the latest analysis.
    pub fn paragraph(&self) -> Option<u32> {
        let (book, draft) = (&self.session.analysis()?.book, &self.editor.draft);
        // An outline or a plan is about what comes after the end.
        let Some(file) = book.files.iter().position(|file| file.name == draft.file) else {
            return (book.paragraphs.len() as u32).checked_sub(1);
        };
        Some(book.paragraph_at(file, draft.cursor).unwrap_or(0))
    }

    pub fn is_typing(&self) -> bool {
        self.focus.pane == Pane::DRAFT && self.editor.is_at_last_edit()
    }

    /// The sentence still being typed, whose findings are not yet shown.
    pub fn unfinished_sentence(&self) -> Option<Range<usize>> {
        if self.is_typing() { self.editor.unfinished_sentence(self.text()) } else { None }
    }

    pub fn say(&mut self, notice: impl Into<String>) {
        self.notice = Some(notice.into());
    }

    pub fn say_done(&mut self, what: &str) {
        self.say(format!("{what}: done. {} takes it back.", self.key_for(Action::Undo)));
    }

    pub fn say_error(&mut self, error: impl ToString) {
        self.say(capitalise(&error.to_string()));
    }

    /// What an empty pane says, which until the first analysis is that it is on its way.
    pub fn once_read(&self, advice: &str) -> String {
        if self.session.analysis().is_some() { advice } else { "Reading the story…" }.into()
    }

    /// The key to name in a message. An action with none is still in the palette.
    pub fn key_for(&self, action: Action) -> String {
        let keys = [action, Action::Palette].map(|action| self.settings.keymap.key(action));
        keys.into_iter().find(|key| !key.is_empty()).unwrap_or_default().to_owned()
    }

    /// To the register, and to the terminal's clipboard.
    pub fn copy(&mut self, text: String) {
        self.effects.push(TerminalEffect::Copy(text.clone()));
        self.editor.register = text;
    }

    pub fn open(&mut self, mut dialog: Dialog) {
        if matches!(dialog.body, Body::Ask(_)) {
            let question = [dialog.title.as_str(), &dialog.intro, &dialog.text(0)].concat();
            let (asked, typed) = std::mem::replace(&mut self.abandoned, (question, String::new()));
            if asked == self.abandoned.0 && !typed.is_empty() {
                dialog.fields[0].offer(&typed);
            }
        }
        self.dialog = Some(dialog);
    }

    /// Has the open dialog respond to something, and gives the command that comes of it.
    pub fn tell_dialog(&mut self, tell: impl FnOnce(&mut Dialog) -> Response) -> Command {
        let Some(mut dialog) = self.dialog.take() else { return Command::Nothing };
        match tell(&mut dialog) {
            Response::Stay => self.dialog.insert(dialog).on_change.clone(),
            Response::Chosen(command) => command,
            Response::Close => {
                if matches!(dialog.body, Body::Ask(_)) {
                    self.abandoned.1 = dialog.text(0);
                }
                dialog.on_close
            }
        }
    }

    pub fn is_showing(&self, scope: Scope) -> bool {
        self.dialog.as_ref().is_some_and(|dialog| dialog.scope == Some(scope))
    }

    /// The selected item of the open dialog, among all its items.
    pub fn selected(&self) -> Option<usize> {
        self.dialog.as_ref()?.selected()
    }

    pub fn go_to(&mut self, spot: &Spot) {
        self.apply(engine::Command::Save);
        self.editor.go_to(self.session.contents(), spot);
    }

    /// The same, with a way back.
    pub fn jump(&mut self, spot: &Spot) {
        self.editor.trail.push((self.editor.spot(), self.focus.pane));
        self.go_to(spot);
        self.focus.is_editing_page = true;
        self.focus.go_to_draft();
    }

    /// Does nothing in a novel.
    pub fn go_to_move_line(&mut self) {
        if !self.focus.is_played {
            return;
        }
        (self.focus.is_editing_page, self.focus.pane) = (false, Pane::DRAFT);
        if let Some(Part { file, .. }) = self.editor.outline.parts.iter().rfind(|part| part.chapter.is_some()) {
            self.go_to(&Spot { file: file.clone(), byte: self.contents().text(file).trim_end().len() });
        }
    }

    pub fn place(&self) -> Place {
        let (Spot { file, byte }, (day, words)) = (self.editor.spot(), self.editor.today.clone());
        Place { file, byte, day, words, seen: self.findings.seen.clone() }
    }

    pub fn resume(&mut self, Place { file, byte, day, words, seen }: Place) {
        self.findings.seen = seen;
        self.editor.today.1 = if day == self.editor.today.0 { words } else { 0 };
        if self.contents().texts.contains_key(&file) {
            self.go_to(&Spot { file, byte });
        }
    }
}
