//! The vi keymap's modes, and what its commands do to the draft.

use std::ops::Range;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::search;
use crate::manuscript::{Edit, Query, line_ending};
use crate::project::KeymapName;
use crate::tui::actions::Action;
use crate::tui::command::{Command, Message};
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::dialog::Dialog;
use crate::tui::draft::Motion;
use crate::tui::draft::vi::{Target, ViCommand, parse};
use crate::tui::editor::TYPING;
use crate::tui::keymap::typed;

#[derive(Default)]
pub struct Vi {
    is_inserting: bool,
    pending: String,
    /// The selection is of whole paragraphs.
    selects_paragraphs: bool,
    /// The register's text, if that was taken as whole paragraphs.
    paragraphs: Option<String>,
    last_seek: Option<Target>,
    /// The keys of the command under way, and the revision before it.
    recording: (Vec<KeyEvent>, u64),
    last_change: Vec<KeyEvent>,
}

pub enum Msg {
    /// What was typed after a colon.
    Line(String),
}

impl Message for Msg {}

impl Component for Vi {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        match msg {
            Msg::Line(line) => run_line(line, cx),
        }
    }
}

impl Vi {
    pub fn mode(&self, cx: &Context) -> Option<&'static str> {
        (cx.settings.preferences.keymap == KeymapName::Vi).then_some(match () {
            _ if self.is_inserting => "INSERT",
            _ if cx.editor.draft.is_marking || cx.editor.draft.anchor.is_some() => "VISUAL",
            _ => "NORMAL",
        })
    }

    /// Says whether the key was used. Any that is not does what it does in the default keymap.
    pub fn key(&mut self, key: KeyEvent, cx: &mut Context) -> bool {
        let Some(mode) = self.mode(cx) else { return false };
        let control = key.code.as_char().filter(|_| key.modifiers == KeyModifiers::CONTROL);
        if mode == "NORMAL" && self.pending.is_empty() {
            self.recording = (Vec::new(), cx.session.revision());
        }
        // Only keys that edit or move are repeated.
        if typed(key).is_some()
            || matches!(key.code, KeyCode::Esc | KeyCode::Enter | KeyCode::Backspace)
            || control == Some('w')
        {
            self.recording.0.push(key);
        }
        match (key.code, typed(key), control) {
            (KeyCode::Esc, ..) => {
                cx.editor.draft.place(cx.editor.draft.cursor);
                self.pending.clear();
                if std::mem::take(&mut self.is_inserting) {
                    self.go(Target::Move(Motion::Left), 1, cx);
                }
            }
            _ if self.is_inserting => return false,
            (_, Some('.'), _) if self.pending.is_empty() => {
                for key in &self.last_change {
                    cx.send(Command::Key(*key));
                }
                return true;
            }
            (_, Some(c), _) => self.take_key(c, mode == "VISUAL", cx),
            (KeyCode::Enter, ..) => self.go(Target::Move(Motion::ParagraphOn), 1, cx),
            (KeyCode::Backspace, ..) => self.go(Target::Move(Motion::Left), 1, cx),
            (.., Some('r')) => cx.send(Command::Act(Action::Redo)),
            (.., Some('d')) => cx.send(Command::Act(Action::PageDown)),
            (.., Some('u')) => cx.send(Command::Act(Action::PageUp)),
            _ => return false,
        }
        if !self.is_inserting && self.recording.1 != cx.session.revision() {
            self.last_change = std::mem::replace(&mut self.recording, (Vec::new(), cx.session.revision())).0;
        }
        true
    }

    fn take_key(&mut self, key: char, is_selecting: bool, cx: &mut Context) {
        self.pending.push(key);
        let (count, command) = parse(&self.pending, is_selecting);
        if command != ViCommand::Unfinished {
            self.pending.clear();
        }
        match command {
            ViCommand::Unfinished | ViCommand::Unknown => {}
            ViCommand::Go(target) => self.go(target, count, cx),
            ViCommand::Operate(operator, target) => self.operate(operator, target, count, cx),
            ViCommand::Overwrite(with) => {
                if let Some(bytes) = self.reach(Target::Move(Motion::Right), count, 'r', cx).filter(|it| !it.is_empty())
                {
                    cx.edit(&Edit { bytes, insert: with.to_string().repeat(count) }, "Changing");
                    self.go(Target::Move(Motion::Left), 1, cx);
                }
            }
            ViCommand::Plain(key) => self.plain(key, count, cx),
        }
    }

    fn go(&mut self, target: Target, count: usize, cx: &mut Context) {
        if let Target::Seek(..) = target {
            self.last_seek = Some(target);
        }
        cx.editor.draft.is_marking |= cx.editor.draft.anchor.is_some();
        let text = cx.session.contents().text(&cx.editor.draft.file);
        for _ in 0..count {
            let (rows, cursor) = (cx.editor.draft.rows(text), cx.editor.draft.cursor);
            match target {
                Target::Move(motion @ (Motion::Up | Motion::Down)) => cx.editor.draft.make(text, motion, false),
                Target::Object { around, kind } => rows.object(cursor, around, kind).into_iter().for_each(|bytes| {
                    (cx.editor.draft.anchor, cx.editor.draft.cursor) =
                        (Some(bytes.start), rows.before(bytes.end).max(bytes.start))
                }),
                _ => cx.editor.draft.go(rows.vi_target(cursor, target).map_or(cursor, |(at, _)| at), false),
            }
        }
        self.settle(cx);
    }

    /// Outside insert mode the cursor is on a character, not after the last.
    fn settle(&mut self, cx: &mut Context) {
        let rows = cx.editor.draft.rows(cx.text());
        let paragraph = rows.paragraph(cx.editor.draft.cursor);
        if !self.is_inserting && cx.editor.draft.cursor == paragraph.end && !paragraph.is_empty() {
            cx.editor.draft.cursor = rows.before(paragraph.end);
        }
    }

    /// The text that an operator acts on.
    fn reach(&self, target: Target, count: usize, operator: char, cx: &Context) -> Option<Range<usize>> {
        let (rows, cursor) = (cx.editor.draft.rows(cx.text()), cx.editor.draft.cursor);
        let paragraphs = |from: usize, to: usize| rows.paragraph(from.min(to)).start..rows.paragraph(from.max(to)).end;
        let walk = |motion, times| (0..times).fold(cursor, |at, _| rows.target(rows.paragraph(at).start, motion));
        Some(match target {
            Target::Object { around, kind } => rows.object(cursor, around, kind)?,
            Target::Selection if self.selects_paragraphs => {
                paragraphs(cx.editor.draft.anchor.unwrap_or(cursor), cursor)
            }
            Target::Selection if cx.editor.draft.is_marking => {
                cx.editor.draft.selection().start..rows.after(cx.editor.draft.selection().end)
            }
            Target::Selection => cx.editor.draft.selection(),
            Target::Paragraphs => paragraphs(cursor, walk(Motion::ParagraphOn, count - 1)),
            Target::Move(Motion::Down) => paragraphs(cursor, walk(Motion::ParagraphOn, count)),
            Target::Move(Motion::Up) => paragraphs(cursor, walk(Motion::ParagraphBack, count)),
            _ => {
                let (to, includes) = (0..count).try_fold((cursor, false), |(at, _), _| rows.vi_target(at, target))?;
                let mut bytes = cursor.min(to)..if includes { rows.after(to) } else { cursor.max(to) };
                // A word taken last leaves the paragraph's end, and one changed leaves the space after it.
                let spares_space = operator == 'c' || bytes.end > rows.paragraph(rows.before_space(bytes.end)).end;
                let words = cx.text()[bytes.clone()].trim_end().len();
                if matches!(target, Target::Word('w' | 'W')) && spares_space && words > 0 {
                    bytes.end = bytes.start + words;
                }
                bytes
            }
        })
    }

    fn operate(&mut self, operator: char, target: Target, count: usize, cx: &mut Context) {
        let Some(mut bytes) = self.reach(target, count, operator, cx) else { return };
        let (text, rows) = (cx.text()[bytes.clone()].to_owned(), cx.editor.draft.rows(cx.text()));
        let is_whole = matches!(target, Target::Paragraphs | Target::Move(Motion::Up | Motion::Down))
            || target == Target::Selection && self.selects_paragraphs;
        if is_whole && operator == 'd' {
            bytes = match rows.past_space(bytes.end) {
                next if next < rows.bounds.end => bytes.start..rows.paragraph(next).start,
                _ => rows.after(rows.before_space(bytes.start)).min(bytes.start)..bytes.end,
            };
        }
        let flip = |c: char| if c.is_uppercase() { c.to_lowercase().to_string() } else { c.to_uppercase().to_string() };
        let insert = if operator == '~' { text.chars().map(flip).collect() } else { String::new() };
        if operator != '~' && !text.is_empty() {
            self.paragraphs = is_whole.then(|| text.clone());
            if operator == 'y' { cx.copy(text) } else { cx.editor.register = text }
        }
        cx.editor.draft.place(bytes.start);
        self.is_inserting = operator == 'c';
        if operator != 'y' {
            cx.edit(&Edit { bytes, insert }, if operator == 'c' { TYPING } else { "Changing" });
        }
        self.settle(cx);
    }

    /// The break that this chapter has between paragraphs.
    fn paragraph_break(&self, cx: &Context) -> String {
        let (chapter, ending) = (&cx.text()[cx.editor.draft.bounds.clone()], line_ending(cx.text()));
        let is_tight = !chapter.contains(&ending.repeat(2)) && chapter.trim().contains(ending);
        ending.repeat(if is_tight { 1 } else { 2 })
    }

    fn plain(&mut self, key: char, count: usize, cx: &mut Context) {
        let (rows, cursor) = (cx.editor.draft.rows(cx.text()), cx.editor.draft.cursor);
        let (paragraph, gap) = (rows.paragraph(cursor), self.paragraph_break(cx));
        let (next, word) = (rows.after(cursor).min(paragraph.end), rows.word(cursor));
        let following = rows.past_space(paragraph.end);
        let put = |at: usize, insert: String| Edit { bytes: at..at, insert };
        match key {
            'i' | 'a' | 'I' | 'A' | 'o' | 'O' => {
                let at = [cursor, next, paragraph.start, paragraph.end, paragraph.end, paragraph.start]
                    ["iaIAoO".find(key).unwrap_or(0)];
                cx.editor.draft.place(at);
                if matches!(key, 'o' | 'O') {
                    cx.edit(&put(at, gap), TYPING);
                    cx.editor.draft.place(if key == 'O' { at } else { cx.editor.draft.cursor });
                }
                self.is_inserting = true;
            }
            'p' | 'P' if cx.editor.draft.anchor.is_some() => {
                let bytes = self.reach(Target::Selection, 1, 'p', cx).unwrap_or(cursor..cursor);
                cx.edit(&Edit { bytes, insert: cx.editor.register.clone() }, "Pasting");
            }
            'p' | 'P' if self.paragraphs.as_ref() == Some(&cx.editor.register) => {
                let (at, text) = if key == 'p' {
                    (paragraph.end, gap + &cx.editor.register)
                } else {
                    (paragraph.start, cx.editor.register.clone() + &gap)
                };
                cx.edit(&put(at, text.repeat(count)), "Pasting");
                cx.editor.draft.place(cx.editor.draft.rows(cx.text()).past_space(at));
            }
            'p' | 'P' => {
                cx.edit(&put(if key == 'p' { next } else { cursor }, cx.editor.register.repeat(count)), "Pasting");
                self.go(Target::Move(Motion::Left), 1, cx);
            }
            'J' if following < cx.editor.draft.bounds.end => {
                cx.edit(&Edit { bytes: paragraph.end..following, insert: " ".into() }, "Changing")
            }
            'v' | 'V' if cx.editor.draft.is_marking => cx.editor.draft.place(cursor),
            'v' => {
                (cx.editor.draft.anchor, cx.editor.draft.is_marking, self.selects_paragraphs) =
                    (Some(cursor), true, false)
            }
            'V' => {
                cx.editor.draft.select(paragraph);
                (cx.editor.draft.is_marking, self.selects_paragraphs) = (true, true);
            }
            ';' => self.last_seek.into_iter().for_each(|target| self.go(target, count, cx)),
            '*' => {
                cx.send(search::Msg::Seek(Query { text: cx.text()[word].into(), match_case: true, whole_words: true }))
            }
            '/' | '?' => cx.send(Command::Act(Action::Find)),
            'n' => cx.send(Command::Act(Action::FindNext)),
            'N' => cx.send(Command::Act(Action::FindPrevious)),
            'u' => cx.send(Command::Act(Action::Undo)),
            'Z' => cx.send(Command::Act(Action::Quit)),
            ':' => cx.open(Dialog::ask("Command", "w, q, wq, s/old/new/ or %s/old/new/", "", Msg::Line)),
            _ => {}
        }
        self.selects_paragraphs &= cx.editor.draft.is_marking;
    }
}

fn run_line(line: &str, cx: &mut Context) {
    match line.split('/').collect::<Vec<_>>()[..] {
        ["w" | "w!"] => cx.send(Command::Act(Action::Save)),
        ["q" | "q!" | "wq" | "x" | "qa" | "wqa"] => cx.send(Command::Act(Action::Quit)),
        [reach @ ("s" | "%s"), old, new, ..] => {
            let query = Query { text: old.into(), match_case: true, whole_words: false };
            cx.send(search::Msg::Substitute { query, with: new.into(), in_chapter: reach == "s" });
        }
        _ => cx.say(format!("There is no command “{line}”. {} lists them all.", cx.key_for(Action::Palette))),
    }
}
