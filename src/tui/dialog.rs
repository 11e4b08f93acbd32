//! The three kinds of dialog: a list to pick from, a line to fill in, and a page to read.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use tui_textarea::{CursorMove, CursorRenderMode, TextArea, WrapMode};

use super::Next;
use super::actions::Action;
use super::outline::Spot;
use crate::check::Rule;
use crate::ledger::{Entry, EntryKind};
use crate::manuscript::one_line;

#[derive(Clone, Debug)]
pub enum Choice {
    Do(Action),
    GoTo(Spot),
    Explain(&'static Rule),
    Ask(Question),
    Leave(Next),
    UndoOutsideEdit,
    Nothing,
}

/// What a line is being asked for.
#[derive(Clone, Debug)]
pub enum Question {
    Note {
        kind: EntryKind,
        entry: Option<Entry>,
    },
    /// For the finding with this id.
    Reason(String),
    ChapterTitle,
    PathToOpen,
    NewFolder,
    ImportSource,
    ImportInto,
}

pub struct Item {
    pub label: String,
    /// Shown at the right: a key, a count.
    pub aside: String,
    pub choice: Choice,
}

pub enum Body {
    Pick { items: Vec<Item>, selected: usize },
    Ask(Question),
    Page { text: String, scroll: usize },
}

pub struct Dialog {
    pub title: String,
    /// A line or two above the body.
    pub intro: String,
    pub body: Body,
    pub input: TextArea<'static>,
}

pub enum Reply {
    Stay,
    Close,
    Chosen(Choice),
    Answered(Question, String),
}

const PAGE: isize = 10;

impl Item {
    pub fn new(label: impl AsRef<str>, aside: impl AsRef<str>, choice: Choice) -> Item {
        Item { label: one_line(label.as_ref()), aside: one_line(aside.as_ref()), choice }
    }
}

impl Dialog {
    fn new(title: &str, body: Body, text: &str) -> Dialog {
        let mut input = TextArea::new(vec![one_line(text)]);
        input.set_cursor_line_style(Default::default());
        input.set_cursor_render_mode(CursorRenderMode::Hidden);
        input.set_wrap_mode(WrapMode::Word);
        input.move_cursor(CursorMove::End);
        Dialog { title: title.into(), intro: String::new(), body, input }
    }

    pub fn pick(title: &str, items: Vec<Item>, selected: usize) -> Dialog {
        Dialog::new(title, Body::Pick { items, selected }, "")
    }

    pub fn page(title: &str, text: String) -> Dialog {
        Dialog::new(title, Body::Page { text, scroll: 0 }, "")
    }

    pub fn ask(question: Question) -> Dialog {
        let (title, intro) = match &question {
            Question::Note { entry: Some(_), .. } => {
                ("Edit the entry", "Your wording takes the place of the record's.")
            }
            Question::Note { .. } => ("New note", "One short, positive statement works best."),
            Question::Reason(_) => ("Mark as intended", "Why? A lie, a dream, a misreading. It may be left blank."),
            Question::ChapterTitle => ("New chapter", "Its title, which may be left blank."),
            Question::PathToOpen => ("Open", "The path of a .md or .txt file, a folder of them, or a project."),
            Question::NewFolder => ("New story", "A name for its folder."),
            Question::ImportSource => ("Import", "The .md or .txt file, or the folder, whose chapters go after these."),
            Question::ImportInto => (
                "Import",
                "A name for a new project folder. This manuscript is copied into it, a file for each chapter.",
            ),
        };
        let text =
            if let Question::Note { entry: Some(entry), .. } = &question { entry.text.clone() } else { String::new() };
        Dialog::new(title, Body::Ask(question), &text).introduced(intro)
    }

    pub fn introduced(self, intro: &str) -> Dialog {
        Dialog { intro: intro.into(), ..self }
    }

    pub fn text(&self) -> String {
        self.input.lines().concat()
    }

    /// The items that have every word typed. Those where the words stand together, and end a word, come first.
    pub fn matches(&self) -> Vec<&Item> {
        let Body::Pick { items, .. } = &self.body else { return Vec::new() };
        let query = self.text().trim().to_lowercase();
        let rank = |item: &Item| {
            let label = item.label.to_lowercase();
            let whole = label.match_indices(&query).any(|(at, _)| {
                !label[at + query.len()..].starts_with(char::is_alphanumeric)
                    && !label[..at].ends_with(char::is_alphanumeric)
            });
            query
                .split(' ')
                .all(|word| label.contains(word))
                .then(|| u8::from(!query.is_empty() && !whole) + u8::from(!label.contains(&query)))
        };
        let mut found: Vec<(u8, &Item)> = items.iter().filter_map(|item| Some((rank(item)?, item))).collect();
        found.sort_by_key(|(rank, _)| *rank);
        found.into_iter().map(|(_, item)| item).collect()
    }

    pub fn paste(&mut self, text: &str) {
        self.input.insert_str(one_line(text));
        self.query_changed();
    }

    fn query_changed(&mut self) {
        if let Body::Pick { selected, .. } = &mut self.body {
            *selected = 0;
        }
    }

    pub fn key(&mut self, key: KeyEvent) -> Reply {
        let control = |c| key.code == KeyCode::Char(c) && key.modifiers == KeyModifiers::CONTROL;
        let last = self.matches().len().saturating_sub(1);
        match (&mut self.body, key.code, list_step(key.code)) {
            _ if key.code == KeyCode::Esc || control('c') => return Reply::Close,
            (Body::Page { .. }, KeyCode::Enter | KeyCode::F(1) | KeyCode::Char('q'), _) => return Reply::Close,
            (Body::Page { scroll, .. }, _, step) => *scroll = scroll.saturating_add_signed(step.unwrap_or(0)),
            (Body::Pick { selected, .. }, _, Some(step)) => *selected = selected.saturating_add_signed(step).min(last),
            (Body::Pick { selected, .. }, KeyCode::Enter, _) => {
                let selected = *selected;
                return self.matches().get(selected).map_or(Reply::Stay, |item| Reply::Chosen(item.choice.clone()));
            }
            (Body::Ask(question), KeyCode::Enter, _) => {
                return Reply::Answered(question.clone(), self.input.lines().concat());
            }
            (_, KeyCode::Tab | KeyCode::BackTab, _) => {}
            _ if control('m') || control('j') => {}
            _ if control('u') => drop(self.input.delete_line_by_head()),
            _ if self.input.input(key) => self.query_changed(),
            _ => {}
        }
        Reply::Stay
    }
}

/// How far a key moves through a list.
pub fn list_step(key: KeyCode) -> Option<isize> {
    match key {
        KeyCode::Up => Some(-1),
        KeyCode::Down => Some(1),
        KeyCode::PageUp => Some(-PAGE),
        KeyCode::PageDown => Some(PAGE),
        _ => None,
    }
}

/// A path as typed into a dialog, where no shell has expanded `~` or taken off quotes.
pub fn typed_path(text: &str) -> std::path::PathBuf {
    let text = text.trim().trim_matches(['"', '\'']);
    text.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest))).unwrap_or_else(|| text.into())
}
