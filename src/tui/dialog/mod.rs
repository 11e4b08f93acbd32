//! The kinds of dialog: a list to pick from, a line to fill in, a page to read, and charts.

mod chart_view;
pub mod charts;
pub mod view;

use std::rc::Rc;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use tui_textarea::{CursorMove, CursorRenderMode, TextArea, WrapMode};

use super::actions::Scope;
use super::command::Command;
use super::fuzzy;
use super::keymap::{list_step, typed};
use super::theme::{Tone, Toned};
use crate::manuscript::{one_line, printable};
use charts::Charts;

pub struct Item {
    pub label: Toned,
    /// Shown at the right: a key, a count.
    pub aside: String,
    pub command: Command,
}

#[derive(Default)]
pub struct List {
    pub items: Vec<Item>,
    /// Each label as it is matched, from the first letter typed.
    folded: Vec<String>,
    /// The items listed, the best match first.
    pub shown: Vec<usize>,
    /// A place in `shown`.
    pub selected: usize,
    /// What is typed narrows it.
    narrows: bool,
    is_numbered: bool,
}

type Answer = Rc<dyn Fn(Vec<String>) -> Command>;

pub enum Body {
    Pick(List),
    /// Is given each field's text.
    Ask(Answer),
    Page,
    Charts(Charts),
}

pub struct Field {
    pub prompt: &'static str,
    pub input: TextArea<'static>,
    /// Its text was offered, and gives way to the first letter typed.
    is_offer: bool,
}

pub struct Dialog {
    pub title: String,
    /// A line or two above the body.
    pub intro: String,
    pub fields: Vec<Field>,
    /// The field that has the keys.
    pub field: usize,
    pub body: Body,
    /// Text to read, under the list if there is one.
    pub page: Option<Vec<Toned>>,
    pub scroll: usize,
    /// The rows of the page that were last in view.
    pub page_rows: usize,
    pub scope: Option<Scope>,
    pub purpose: Option<Purpose>,
    /// Sent after every key that leaves it open.
    pub on_change: Command,
    pub on_close: Command,
}

/// For a dialog that closes by itself, when a task ends.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    AwaitTask(u64),
    OfferToStop,
}

pub enum Response {
    Stay,
    Close,
    Chosen(Command),
}

const DIGITS: &str = "1234567890";

impl Item {
    pub fn new(label: impl AsRef<str>, aside: impl AsRef<str>, command: impl Into<Command>) -> Item {
        Item {
            label: vec![(one_line(label.as_ref()), Tone::Text)],
            aside: one_line(aside.as_ref()),
            command: command.into(),
        }
    }
}

impl List {
    pub fn new(items: Vec<Item>, selected: usize) -> List {
        let (shown, selected) = ((0..items.len()).collect(), selected.min(items.len().saturating_sub(1)));
        List { items, shown, selected, ..List::default() }
    }

    fn narrow(&mut self, typed: &str) {
        if self.folded.is_empty() {
            let fold = |item: &Item| item.label.iter().map(|(text, _)| fuzzy::fold(text)).collect();
            self.folded = self.items.iter().map(fold).collect();
        }
        let query = fuzzy::fold(&one_line(typed));
        let rank = |label: &String| if query.is_empty() { Some(0) } else { fuzzy::rank(label, &query) };
        let mut ranked: Vec<_> = self.folded.iter().enumerate().filter_map(|(at, it)| Some((rank(it)?, at))).collect();
        ranked.sort_unstable();
        (self.shown, self.selected) = (ranked.into_iter().map(|(_, at)| at).collect(), 0);
    }

    pub fn step(&mut self, by: isize) {
        self.selected = self.selected.saturating_add_signed(by).min(self.shown.len().saturating_sub(1));
    }
}

impl Field {
    pub fn new(prompt: &'static str, text: &str) -> Field {
        let mut input = TextArea::new(vec![text.chars().map(printable).collect()]);
        input.set_cursor_line_style(Default::default());
        input.set_cursor_render_mode(CursorRenderMode::Hidden);
        input.move_cursor(CursorMove::End);
        Field { prompt, input, is_offer: false }
    }

    pub fn offering(prompt: &'static str, text: &str) -> Field {
        Field { is_offer: !text.is_empty(), ..Field::new(prompt, text) }
    }

    pub fn offer(&mut self, text: &str) {
        self.is_offer = true;
        self.insert(text);
    }

    pub fn is_offer(&self) -> bool {
        self.is_offer
    }

    fn insert(&mut self, text: &str) {
        if self.is_offer {
            self.input.clear();
        }
        self.input.insert_str(text.chars().map(printable).collect::<String>());
    }
}

impl Dialog {
    pub fn new(title: &str, fields: Vec<Field>, body: Body) -> Dialog {
        Dialog {
            title: title.into(),
            intro: String::new(),
            fields,
            field: 0,
            body,
            page: None,
            scroll: 0,
            page_rows: 1,
            scope: None,
            purpose: None,
            on_change: Command::Nothing,
            on_close: Command::Nothing,
        }
    }

    /// A list that typing narrows.
    pub fn pick(title: &str, items: Vec<Item>, selected: usize) -> Dialog {
        Dialog::new(title, vec![Field::new("›", "")], Body::Pick(List { narrows: true, ..List::new(items, selected) }))
    }

    /// A list that takes no text, so that stray typing chooses nothing and letters can be commands.
    pub fn menu(title: &str, items: Vec<Item>, selected: usize) -> Dialog {
        Dialog::new(title, Vec::new(), Body::Pick(List::new(items, selected)))
    }

    /// A short line with no indent or full stop is a heading.
    pub fn page(title: &str, text: &str) -> Dialog {
        let is_heading = |line: &str| !line.starts_with(' ') && line.len() < 16 && !line.ends_with('.');
        let line = |line: &str| vec![(line.to_owned(), if is_heading(line) { Tone::Accent } else { Tone::Text })];
        Dialog::new(title, Vec::new(), Body::Page).showing(text.lines().map(line).collect())
    }

    /// `answer` makes a message of what was typed.
    pub fn ask<C: Into<Command>>(
        title: &str,
        intro: &str,
        text: &str,
        answer: impl Fn(String) -> C + 'static,
    ) -> Dialog {
        let mut field = Field::new("›", text);
        field.input.set_wrap_mode(WrapMode::Word);
        Dialog::new(title, vec![field], Body::Ask(Rc::new(move |mut texts| answer(texts.remove(0)).into())))
            .introduced(intro)
    }

    /// Each field is its prompt and the text that it offers.
    pub fn form<C: Into<Command>>(
        title: &str,
        intro: &str,
        fields: &[(&'static str, String)],
        answer: impl Fn(Vec<String>) -> C + 'static,
    ) -> Dialog {
        let fields = fields.iter().map(|(prompt, text)| Field::offering(prompt, text)).collect();
        Dialog::new(title, fields, Body::Ask(Rc::new(move |texts| answer(texts).into()))).introduced(intro)
    }

    /// Gives a menu's first ten items a digit that chooses them.
    pub fn numbered(mut self) -> Dialog {
        if let Body::Pick(list) = &mut self.body {
            for (item, digit) in list.items.iter_mut().zip(DIGITS.chars()) {
                item.aside = digit.into();
            }
            list.is_numbered = true;
        }
        self
    }

    /// Makes the text in its field give way to the first letter typed.
    pub fn replacing(mut self) -> Dialog {
        for field in &mut self.fields {
            field.is_offer = !field.input.is_empty();
        }
        self
    }

    pub fn introduced(self, intro: &str) -> Dialog {
        Dialog { intro: intro.into(), ..self }
    }

    pub fn showing(self, page: Vec<Toned>) -> Dialog {
        Dialog { page: Some(page), ..self }
    }

    pub fn showing_text(self, text: &str) -> Dialog {
        self.showing(plain_page(text))
    }

    pub fn within(self, scope: Scope) -> Dialog {
        Dialog { scope: Some(scope), ..self }
    }

    pub fn watched(self, on_change: impl Into<Command>) -> Dialog {
        Dialog { on_change: on_change.into(), ..self }
    }

    pub fn closing_with(self, on_close: impl Into<Command>) -> Dialog {
        Dialog { on_close: on_close.into(), ..self }
    }

    pub fn text(&self, field: usize) -> String {
        self.fields.get(field).map_or(String::new(), |field| field.input.lines().concat())
    }

    /// The selected item's place among all the items.
    pub fn selected(&self) -> Option<usize> {
        let Body::Pick(list) = &self.body else { return None };
        list.shown.get(list.selected).copied()
    }

    pub fn paste(&mut self, text: &str) {
        self.edit(|field| field.insert(&one_line(text)));
    }

    fn edit(&mut self, edit: impl FnOnce(&mut Field)) {
        let before = self.text(0);
        if let Some(field) = self.fields.get_mut(self.field) {
            edit(field);
            field.is_offer = false;
        }
        let typed = self.text(0);
        if let (Body::Pick(list @ List { narrows: true, .. }), true) = (&mut self.body, typed != before) {
            list.narrow(&typed);
        }
    }

    pub fn step(&mut self, by: isize) {
        match &mut self.body {
            Body::Pick(list) => list.step(by),
            Body::Charts(charts) => charts.step(by),
            _ => self.scroll = self.scroll.saturating_add_signed(by),
        }
    }

    pub fn choose(&self) -> Response {
        match &self.body {
            Body::Pick(list) => {
                self.selected().map_or(Response::Stay, |at| Response::Chosen(list.items[at].command.clone()))
            }
            Body::Ask(answer) => {
                Response::Chosen(answer((0..self.fields.len()).map(|at| self.text(at).trim().to_owned()).collect()))
            }
            Body::Page => Response::Close,
            Body::Charts(charts) => match (charts.choose)(charts) {
                Command::Nothing => Response::Stay,
                command => Response::Chosen(command),
            },
        }
    }

    pub fn key(&mut self, key: KeyEvent) -> Response {
        let control = |c| key.code == KeyCode::Char(c) && key.modifiers == KeyModifiers::CONTROL;
        let (takes_text, count) = (!self.fields.is_empty(), self.fields.len());
        if let (Body::Pick(List { is_numbered: true, items, .. }), KeyCode::Char(digit @ '0'..='9')) =
            (&self.body, key.code)
        {
            return items
                .get(DIGITS.find(digit).unwrap_or(0))
                .map_or(Response::Stay, |item| Response::Chosen(item.command.clone()));
        }
        if let (Body::Charts(charts), false) =
            (&mut self.body, matches!(key.code, KeyCode::Esc | KeyCode::Enter) || control('c'))
        {
            charts.key(key.code);
            return Response::Stay;
        }
        let is_form = count > 1 && matches!(self.body, Body::Ask(_));
        match (key.code, list_step(key.code, !takes_text), typed(key)) {
            _ if key.code == KeyCode::Esc || control('c') => return Response::Close,
            (KeyCode::F(1) | KeyCode::Char('q'), ..) if matches!(self.body, Body::Page) => return Response::Close,
            _ if key.code == KeyCode::Enter || control('j') || control('m') => return self.choose(),
            (KeyCode::Down, ..) if is_form => self.field = (self.field + 1) % count,
            (KeyCode::Up | KeyCode::BackTab, ..) if is_form => self.field = (self.field + count - 1) % count,
            (_, Some(by), _) => self.step(by),
            (KeyCode::Tab | KeyCode::BackTab, ..) if self.fields.len() > 1 => {
                self.field = (self.field + 1) % self.fields.len()
            }
            (KeyCode::Tab, ..) => self.scroll = self.scroll.saturating_add(self.page_rows),
            (KeyCode::BackTab, ..) => self.scroll = self.scroll.saturating_sub(self.page_rows),
            (.., Some(c)) => self.edit(|field| field.insert(c.encode_utf8(&mut [0; 4]))),
            _ if control('u') => self.edit(|field| _ = field.input.delete_line_by_head()),
            (KeyCode::Backspace, ..) if self.fields.get(self.field).is_some_and(Field::is_offer) => {
                self.edit(|it| it.insert(""))
            }
            _ => self.edit(|field| _ = field.input.input(key)),
        }
        Response::Stay
    }
}

pub fn plain_page(text: &str) -> Vec<Toned> {
    text.lines().map(|line| vec![(line.to_owned(), Tone::Text)]).collect()
}

/// A path as typed into a dialog, where no shell has expanded `~` or taken off quotes. `None` if it is blank.
pub fn typed_path(text: &str) -> Option<std::path::PathBuf> {
    let text = Some(text.trim().trim_matches(['"', '\''])).filter(|text| !text.is_empty())?;
    Some(text.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest))).unwrap_or_else(|| text.into()))
}
