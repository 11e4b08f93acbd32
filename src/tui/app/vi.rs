//! The vi keymap's modes, and what its commands do to the draft.

use std::ops::Range;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::App;
use super::editing::TYPING;
use crate::manuscript::{Edit, Query, line_ending};
use crate::project::KeymapName;
use crate::tui::actions::Action;
use crate::tui::dialog::Dialog;
use crate::tui::draft::Motion;
use crate::tui::draft::vi::{Command, Target, parse};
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

impl App {
    pub fn vi_mode(&self) -> Option<&'static str> {
        (self.settings.preferences.keymap == KeymapName::Vi).then_some(match () {
            _ if self.vi.is_inserting => "INSERT",
            _ if self.draft.is_marking || self.draft.anchor.is_some() => "VISUAL",
            _ => "NORMAL",
        })
    }

    /// Says whether the key was used. Any that is not does what it does in the default keymap.
    pub(super) fn vi_key(&mut self, key: KeyEvent) -> bool {
        let Some(mode) = self.vi_mode() else { return false };
        let control = key.code.as_char().filter(|_| key.modifiers == KeyModifiers::CONTROL);
        if mode == "NORMAL" && self.vi.pending.is_empty() {
            self.vi.recording = (Vec::new(), self.revision);
        }
        // Only keys that edit or move are repeated.
        if typed(key).is_some()
            || matches!(key.code, KeyCode::Esc | KeyCode::Enter | KeyCode::Backspace)
            || control == Some('w')
        {
            self.vi.recording.0.push(key);
        }
        match (key.code, typed(key), control) {
            (KeyCode::Esc, ..) => {
                self.draft.place(self.draft.cursor);
                self.vi.pending.clear();
                if std::mem::take(&mut self.vi.is_inserting) {
                    self.vi_go(Target::Move(Motion::Left), 1);
                }
            }
            _ if self.vi.is_inserting => return false,
            (_, Some('.'), _) if self.vi.pending.is_empty() => {
                self.vi.last_change.clone().into_iter().for_each(|key| self.key(key));
                return true;
            }
            (_, Some(c), _) => self.vi_command(c, mode == "VISUAL"),
            (KeyCode::Enter, ..) => self.vi_go(Target::Move(Motion::ParagraphOn), 1),
            (KeyCode::Backspace, ..) => self.vi_go(Target::Move(Motion::Left), 1),
            (.., Some('r')) => self.act(Action::Redo),
            (.., Some('d')) => self.act(Action::PageDown),
            (.., Some('u')) => self.act(Action::PageUp),
            _ => return false,
        }
        if !self.vi.is_inserting && self.vi.recording.1 != self.revision {
            self.vi.last_change = std::mem::replace(&mut self.vi.recording, (Vec::new(), self.revision)).0;
        }
        true
    }

    fn vi_command(&mut self, key: char, is_selecting: bool) {
        self.vi.pending.push(key);
        let (count, command) = parse(&self.vi.pending, is_selecting);
        if command != Command::Unfinished {
            self.vi.pending.clear();
        }
        match command {
            Command::Unfinished | Command::Unknown => {}
            Command::Go(target) => self.vi_go(target, count),
            Command::Operate(operator, target) => self.vi_operate(operator, target, count),
            Command::Overwrite(with) => {
                if let Some(bytes) = self.vi_reach(Target::Move(Motion::Right), count, 'r').filter(|it| !it.is_empty())
                {
                    self.edit(&Edit { bytes, insert: with.to_string().repeat(count) }, "Changing");
                    self.vi_go(Target::Move(Motion::Left), 1);
                }
            }
            Command::Plain(key) => self.vi_plain(key, count),
        }
    }

    fn vi_go(&mut self, target: Target, count: usize) {
        if let Target::Seek(..) = target {
            self.vi.last_seek = Some(target);
        }
        self.draft.is_marking |= self.draft.anchor.is_some();
        let text = self.contents.text(&self.draft.file);
        for _ in 0..count {
            let (rows, cursor) = (self.draft.rows(text), self.draft.cursor);
            match target {
                Target::Move(motion @ (Motion::Up | Motion::Down)) => self.draft.make(text, motion, false),
                Target::Object { around, kind } => rows.object(cursor, around, kind).into_iter().for_each(|bytes| {
                    (self.draft.anchor, self.draft.cursor) =
                        (Some(bytes.start), rows.before(bytes.end).max(bytes.start))
                }),
                _ => self.draft.go(rows.vi_target(cursor, target).map_or(cursor, |(at, _)| at), false),
            }
        }
        self.vi_settle();
    }

    /// Outside insert mode the cursor is on a character, not after the last.
    fn vi_settle(&mut self) {
        let rows = self.draft.rows(self.text());
        let paragraph = rows.paragraph(self.draft.cursor);
        if !self.vi.is_inserting && self.draft.cursor == paragraph.end && !paragraph.is_empty() {
            self.draft.cursor = rows.before(paragraph.end);
        }
    }

    /// The text that an operator acts on.
    fn vi_reach(&self, target: Target, count: usize, operator: char) -> Option<Range<usize>> {
        let (rows, cursor) = (self.draft.rows(self.text()), self.draft.cursor);
        let paragraphs = |from: usize, to: usize| rows.paragraph(from.min(to)).start..rows.paragraph(from.max(to)).end;
        let walk = |motion, times| (0..times).fold(cursor, |at, _| rows.target(rows.paragraph(at).start, motion));
        Some(match target {
            Target::Object { around, kind } => rows.object(cursor, around, kind)?,
            Target::Selection if self.vi.selects_paragraphs => paragraphs(self.draft.anchor.unwrap_or(cursor), cursor),
            Target::Selection if self.draft.is_marking => {
                self.draft.selection().start..rows.after(self.draft.selection().end)
            }
            Target::Selection => self.draft.selection(),
            Target::Paragraphs => paragraphs(cursor, walk(Motion::ParagraphOn, count - 1)),
            Target::Move(Motion::Down) => paragraphs(cursor, walk(Motion::ParagraphOn, count)),
            Target::Move(Motion::Up) => paragraphs(cursor, walk(Motion::ParagraphBack, count)),
            _ => {
                let (to, includes) = (0..count).try_fold((cursor, false), |(at, _), _| rows.vi_target(at, target))?;
                let mut bytes = cursor.min(to)..if includes { rows.after(to) } else { cursor.max(to) };
                // A word taken last leaves the paragraph's end, and one changed leaves the space after it.
                let spares_space = operator == 'c' || bytes.end > rows.paragraph(rows.before_space(bytes.end)).end;
                let words = self.text()[bytes.clone()].trim_end().len();
                if matches!(target, Target::Word('w' | 'W')) && spares_space && words > 0 {
                    bytes.end = bytes.start + words;
                }
                bytes
            }
        })
    }

    fn vi_operate(&mut self, operator: char, target: Target, count: usize) {
        let Some(mut bytes) = self.vi_reach(target, count, operator) else { return };
        let (text, rows) = (self.text()[bytes.clone()].to_owned(), self.draft.rows(self.text()));
        let is_whole = matches!(target, Target::Paragraphs | Target::Move(Motion::Up | Motion::Down))
            || target == Target::Selection && self.vi.selects_paragraphs;
        if is_whole && operator == 'd' {
            bytes = match rows.past_space(bytes.end) {
                next if next < rows.bounds.end => bytes.start..rows.paragraph(next).start,
                _ => rows.after(rows.before_space(bytes.start)).min(bytes.start)..bytes.end,
            };
        }
        let flip = |c: char| if c.is_uppercase() { c.to_lowercase().to_string() } else { c.to_uppercase().to_string() };
        let insert = if operator == '~' { text.chars().map(flip).collect() } else { String::new() };
        if operator != '~' && !text.is_empty() {
            self.vi.paragraphs = is_whole.then(|| text.clone());
            if operator == 'y' { self.keep(text) } else { self.register = text }
        }
        self.draft.place(bytes.start);
        self.vi.is_inserting = operator == 'c';
        if operator != 'y' {
            self.edit(&Edit { bytes, insert }, if operator == 'c' { TYPING } else { "Changing" });
        }
        self.vi_settle();
    }

    /// The break that this chapter has between paragraphs.
    fn paragraph_break(&self) -> String {
        let (chapter, ending) = (&self.text()[self.draft.bounds.clone()], line_ending(self.text()));
        let is_tight = !chapter.contains(&ending.repeat(2)) && chapter.trim().contains(ending);
        ending.repeat(if is_tight { 1 } else { 2 })
    }

    fn vi_plain(&mut self, key: char, count: usize) {
        let (rows, cursor) = (self.draft.rows(self.text()), self.draft.cursor);
        let (paragraph, gap) = (rows.paragraph(cursor), self.paragraph_break());
        let (next, word) = (rows.after(cursor).min(paragraph.end), rows.word(cursor));
        let following = rows.past_space(paragraph.end);
        let put = |at: usize, insert: String| Edit { bytes: at..at, insert };
        match key {
            'i' | 'a' | 'I' | 'A' | 'o' | 'O' => {
                let at = [cursor, next, paragraph.start, paragraph.end, paragraph.end, paragraph.start]
                    ["iaIAoO".find(key).unwrap_or(0)];
                self.draft.place(at);
                if matches!(key, 'o' | 'O') {
                    self.edit(&put(at, gap), TYPING);
                    self.draft.place(if key == 'O' { at } else { self.draft.cursor });
                }
                self.vi.is_inserting = true;
            }
            'p' | 'P' if self.draft.anchor.is_some() => {
                let bytes = self.vi_reach(Target::Selection, 1, 'p').unwrap_or(cursor..cursor);
                self.edit(&Edit { bytes, insert: self.register.clone() }, "Pasting");
            }
            'p' | 'P' if self.vi.paragraphs.as_ref() == Some(&self.register) => {
                let (at, text) = if key == 'p' {
                    (paragraph.end, gap + &self.register)
                } else {
                    (paragraph.start, self.register.clone() + &gap)
                };
                self.edit(&put(at, text.repeat(count)), "Pasting");
                self.draft.place(self.draft.rows(self.text()).past_space(at));
            }
            'p' | 'P' => {
                self.edit(&put(if key == 'p' { next } else { cursor }, self.register.repeat(count)), "Pasting");
                self.vi_go(Target::Move(Motion::Left), 1);
            }
            'J' if following < self.draft.bounds.end => {
                self.edit(&Edit { bytes: paragraph.end..following, insert: " ".into() }, "Changing")
            }
            'v' | 'V' if self.draft.is_marking => self.draft.place(cursor),
            'v' => (self.draft.anchor, self.draft.is_marking, self.vi.selects_paragraphs) = (Some(cursor), true, false),
            'V' => {
                self.draft.select(paragraph);
                (self.draft.is_marking, self.vi.selects_paragraphs) = (true, true);
            }
            ';' => self.vi.last_seek.into_iter().for_each(|target| self.vi_go(target, count)),
            '*' => self.seek(Query { text: self.text()[word].into(), match_case: true, whole_words: true }, None),
            '/' | '?' => self.act(Action::Find),
            'n' => self.act(Action::FindNext),
            'N' => self.act(Action::FindPrevious),
            'u' => self.act(Action::Undo),
            'Z' => self.act(Action::Quit),
            ':' => self.open(Dialog::ask("Command", "w, q, wq, s/old/new/ or %s/old/new/", "", App::vi_line)),
            _ => {}
        }
        self.vi.selects_paragraphs &= self.draft.is_marking;
    }

    fn vi_line(&mut self, line: &str) {
        match line.split('/').collect::<Vec<_>>()[..] {
            ["w" | "w!"] => self.act(Action::Save),
            ["q" | "q!" | "wq" | "x" | "qa" | "wqa"] => self.act(Action::Quit),
            [reach @ ("s" | "%s"), old, new, ..] => {
                self.seek(Query { text: old.into(), match_case: true, whole_words: false }, Some((new, reach == "s")))
            }
            _ => self.say(format!("There is no command “{line}”. {} lists them all.", self.key_for(Action::Palette))),
        }
    }
}
