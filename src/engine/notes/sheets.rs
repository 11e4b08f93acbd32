//! A note as sheets: whom each of its parts is about, and its fields and sentences, however they are laid out.

use std::ops::Range;
use std::sync::Arc;

use super::fields::is_label;
use super::words::{as_name, has, is_in_plain_words, kind_in, name_in, words};
use crate::formats::inline::without_marks;
use crate::ledger::EntityKind;
use crate::manuscript::files::{folder_of, in_words, last_part, stem};
use crate::manuscript::{Form, Layout, Prose, is_scene_break, one_line, prose_of, yaml};
use crate::reader::is_kinship;

/// The level of a name that stands alone on a line, below that of every heading.
const LINE_LEVEL: usize = 7;

/// `Eyes: grey`. With no label, it is a sentence or a scrap of one.
#[derive(Clone, Debug)]
pub struct Field {
    /// In lower case.
    pub label: String,
    pub value: String,
    /// In the note's file.
    pub bytes: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Sheet {
    /// What is said under nobody's name has none.
    pub name: String,
    pub aliases: Vec<String>,
    /// What its folder or a heading above it suggests.
    pub likely_kind: Option<EntityKind>,
    /// What its own front matter says.
    pub stated_kind: Option<EntityKind>,
    pub fields: Vec<Field>,
}

/// What holds from a heading down to the next of its level.
#[derive(Clone, Copy, Default)]
struct Scope {
    level: usize,
    sheet: usize,
    kind: Option<EntityKind>,
    /// It is about other people or another time.
    is_elsewhere: bool,
}

struct Reading<'a> {
    prose: &'a Prose,
    sheets: Vec<Sheet>,
    scopes: Vec<Scope>,
    /// The heads of the columns of the table being read.
    columns: Vec<String>,
    /// A label that stood alone, and whose value is the next line.
    open_label: Option<String>,
    /// The indent of the last line, if that was an item of a list.
    item_indent: Option<usize>,
    /// The indent of an item such as `- Dog: Rex`, whose own items are not about the subject.
    foreign_indent: Option<usize>,
}

fn plain(text: &str) -> String {
    one_line(&without_marks(text).replace("**", ""))
}

fn without_bullet(line: &str) -> &str {
    let unnumbered =
        line.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(". ").filter(|_| !line.starts_with('.'));
    unnumbered.or(["- ", "* ", "+ ", "• "].iter().find_map(|mark| line.strip_prefix(mark))).unwrap_or(line).trim()
}

/// A line's label and what follows it.
fn labelled(line: &str) -> Option<(&str, &str)> {
    let (at, joint) =
        [":", " — ", " – ", " - ", " = ", "\t"].iter().filter_map(|it| Some((line.find(it)?, it))).min()?;
    let (label, value) = (line[..at].trim_matches(['[', ' ']), line[at + joint.len()..].trim_matches([':', ' ']));
    (!label.is_empty() && label.split(' ').count() <= 6).then_some((label, value))
}

fn is_about_subject(heading: &str) -> bool {
    has("own", heading) || is_label(&plain(heading).to_lowercase()) && !is_kinship(&plain(heading).to_lowercase())
}

impl Reading<'_> {
    fn scope(&self) -> Scope {
        self.scopes.last().copied().unwrap_or_default()
    }

    fn leave(&mut self, level: usize) {
        while self.scopes.len() > 1 && self.scopes.pop_if(|scope| scope.level >= level).is_some() {}
    }

    /// The sheet of someone who has one, perhaps under a shorter or a longer name, or a new one.
    fn sheet_for(&mut self, (name, nickname): (String, Option<String>), kind: Option<EntityKind>) -> usize {
        let is_within = |a: &str, b: &str| !a.is_empty() && a.split(' ').all(|word| b.split(' ').any(|it| it == word));
        let own = self.scopes.first().map(|scope| scope.sheet);
        let own = own.filter(|&at| is_within(&self.sheets[at].name, &name) || is_within(&name, &self.sheets[at].name));
        let at = own.or(self.sheets.iter().position(|sheet| sheet.name == name)).unwrap_or(self.sheets.len());
        if at == self.sheets.len() {
            self.sheets.push(Sheet { likely_kind: kind, ..Sheet::default() });
        }
        if name.len() > self.sheets[at].name.len() {
            self.sheets[at].name = name;
        }
        self.sheets[at].aliases.extend(nickname);
        at
    }

    fn heading(&mut self, level: usize, title: &str) {
        self.leave(level);
        let label = plain(title).to_lowercase();
        let is_relative = is_kinship(label.trim_end_matches('s'));
        self.open_label = Some(label).filter(|label| is_label(label));
        let outer = self.scope();
        let is_someones = !self.sheets[outer.sheet].name.is_empty();
        let named = name_in(title).filter(|(name, _)| {
            !is_in_plain_words(name) || !is_someones && !has("elsewhere", name) && !has("settled", name)
        });
        let scope = match named {
            Some(name) => Scope {
                sheet: self.sheet_for(name, outer.kind.filter(|_| !is_someones)),
                is_elsewhere: outer.is_elsewhere && !is_someones,
                ..outer
            },
            None => Scope {
                kind: kind_in(title).or(outer.kind),
                is_elsewhere: outer.is_elsewhere
                    || has("elsewhere", title)
                    || is_relative
                    || is_someones && !is_about_subject(title),
                ..outer
            },
        };
        self.scopes.push(Scope { level, ..scope });
    }

    fn add(&mut self, sheet: usize, label: &str, value: &str, bytes: Range<usize>) {
        let (label, value) = (plain(label).to_lowercase().replace('_', " "), plain(value));
        let is_kin = is_kinship(&label)
            || value.split(' ').count() <= 3 && value.split(' ').any(|it| is_kinship(&it.to_lowercase()));
        if value.contains(char::is_alphanumeric) && (!self.scope().is_elsewhere || is_kin && !label.is_empty()) {
            self.sheets[sheet].fields.push(Field { label, value, bytes });
        }
    }

    fn row(&mut self, line: &str, bytes: Range<usize>) {
        let cells: Vec<String> = line.split('|').map(plain).collect();
        let is_for_names = |head: &String| {
            matches!(
                head.to_lowercase().trim_end_matches('s'),
                "name" | "full name" | "who" | "character" | "place" | "location"
            )
        };
        let lists_people = |heads: &[String]| {
            heads.iter().position(is_for_names).filter(|_| {
                heads.len() > 2 || heads.iter().all(|it| as_name(it).is_none_or(|(name, _)| is_in_plain_words(&name)))
            })
        };
        if self.columns.is_empty() {
            self.columns = cells.clone();
            if cells.len() > 2 || lists_people(&cells).is_some() {
                return;
            }
        }
        let (columns, scope) = (self.columns.clone(), self.scope());
        match lists_people(&columns) {
            Some(at) => {
                let Some(name) = cells.get(at).and_then(|cell| name_in(cell)) else { return };
                let sheet = self.sheet_for(name, kind_in(&columns[at]).or(scope.kind));
                for (label, value) in columns.iter().zip(&cells).filter(|(label, _)| !is_for_names(label)) {
                    self.add(sheet, label, value, bytes.clone());
                }
            }
            None if cells.len() == 2 => self.field(&cells[0], &cells[1], bytes),
            // A column for each person.
            None => {
                if is_label(&cells[0].to_lowercase()) {
                    for (name, value) in columns.iter().zip(&cells).skip(1) {
                        if let Some(name) = as_name(name).filter(|(name, _)| !is_in_plain_words(name)) {
                            let sheet = self.sheet_for(name, scope.kind);
                            self.add(sheet, &cells[0], value, bytes.clone());
                        }
                    }
                }
            }
        }
    }

    fn field(&mut self, label: &str, value: &str, bytes: Range<usize>) {
        let scope = self.scope();
        let is_name = matches!(label.to_lowercase().as_str(), "name" | "character" | "character name");
        match name_in(value).filter(|_| is_name && !scope.is_elsewhere) {
            Some(name)
                if self.sheets[scope.sheet].name.is_empty()
                    || scope.level >= LINE_LEVEL - 1 && !self.sheets[scope.sheet].fields.is_empty() =>
            {
                self.leave(LINE_LEVEL - 1);
                let sheet = self.sheet_for(name, scope.kind);
                self.scopes.push(Scope { level: LINE_LEVEL - 1, sheet, ..scope });
            }
            _ => self.add(scope.sheet, label, value, bytes),
        }
    }

    fn line(&mut self, line: &str, bytes: Range<usize>) {
        let words = plain(without_bullet(line));
        let (label, value) = labelled(&words).unwrap_or(("", &words));
        if let Some(open) = self.open_label.take()
            && label.is_empty()
            && words.split(' ').count() <= 5
            && !is_label(&words.to_lowercase())
        {
            return self.add(self.scope().sheet, &open, value, bytes);
        }
        let title = if value.is_empty() { label } else { &words };
        let stands_alone =
            title.split(' ').count() <= 5 && !title.ends_with('.') && (label.is_empty() || value.is_empty());
        let is_marked = without_bullet(line).starts_with("**") || value.is_empty();
        let is_someone = |text: &str| name_in(text).is_some_and(|(name, _)| !is_in_plain_words(&name));
        // The nearest heading is nobody's, so a name here starts an entry of a list of people.
        let outer = self.scopes.iter().rfind(|scope| scope.level < LINE_LEVEL).copied().unwrap_or_default();
        let is_list = self.sheets[outer.sheet].name.is_empty();
        if stands_alone
            && (is_list && is_someone(title)
                || is_marked && (is_list && name_in(title).is_some() || !is_someone(title)))
        {
            let is_section =
                !is_someone(title) && (is_label(&title.to_lowercase()) || has("elsewhere", title) || !is_list);
            self.heading(LINE_LEVEL + usize::from(is_section), title);
        } else if is_list && !is_label(&label.to_lowercase()) && is_someone(label) && self.scope().level <= LINE_LEVEL {
            self.heading(LINE_LEVEL, label);
            self.add(self.scope().sheet, "description", value, bytes);
        } else {
            // `Age: 31 | Eyes: grey`
            if !label.is_empty() {
                for part in words.split([';', '|', '·']) {
                    let (label, value) = labelled(part.trim()).unwrap_or(("description", part));
                    self.field(label, value, bytes.clone());
                }
            }
            if label.is_empty() {
                self.add(self.scope().sheet, "", value, bytes);
            }
        }
    }

    /// Follows the nesting of lists, and says whether a line is to be read.
    fn enter_line(&mut self, bytes: &Range<usize>) -> bool {
        let (before, line) = (&self.prose.text[..bytes.start], &self.prose.text[bytes.clone()]);
        let indent = before.len() - before.trim_end_matches([' ', '\t']).len() + line.len() - line.trim_start().len();
        let is_item = without_bullet(line.trim()) != line.trim();
        if std::mem::replace(&mut self.item_indent, is_item.then_some(indent)).is_some() && !is_item {
            self.leave(LINE_LEVEL + 1);
        }
        if self.foreign_indent.is_some_and(|outer| indent > outer) {
            return false;
        }
        let is_someones = self
            .scopes
            .iter()
            .rfind(|it| it.level < LINE_LEVEL)
            .is_some_and(|it| !self.sheets[it.sheet].name.is_empty());
        let is_foreign = labelled(&plain(without_bullet(line.trim())))
            .is_some_and(|(label, value)| !value.is_empty() && !is_about_subject(label));
        self.foreign_indent = (is_item && is_someones && is_foreign).then_some(indent);
        true
    }

    fn block(&mut self, bytes: Range<usize>, next: &str) {
        let (text, form) = (&self.prose.text[bytes.clone()], self.prose.form_at(bytes.start));
        let (level, source) = (text.bytes().take_while(|byte| *byte == b'#').count(), self.prose.outer_source(&bytes));
        if form != Form::Table {
            self.columns.clear();
        }
        if form == Form::Table {
            self.row(text, source);
        } else if (1..=6).contains(&level) && text.contains(char::is_alphanumeric) {
            self.heading(level.min(LINE_LEVEL - 2), text.trim_matches(['#', ' ']));
        } else if next.starts_with("===") {
            self.heading(1, text);
        } else if is_scene_break(text) && !(self.open_label.is_some() && text.contains(char::is_alphanumeric)) {
            self.leave(LINE_LEVEL);
        } else if form != Form::Fence && !text.starts_with(['"', '“']) && self.enter_line(&bytes) {
            self.line(text, source);
        }
    }
}

/// Whom a whole note is about, by its front matter, its name or its folder's.
fn subject_of(path: &str, properties: &[yaml::Value]) -> Option<(String, Option<String>)> {
    let stated = yaml::find(properties, &["name", "character", "title"]).and_then(|it| name_in(&prose_of(it)));
    let is_kind_given = kind_in(folder_of(path)).is_some() || !properties.is_empty();
    let own = name_in(&in_words(stem(path)));
    let is_name = |(name, _): &(String, _)| !is_in_plain_words(name) || is_kind_given && !has("elsewhere", name);
    let folders = name_in(&in_words(last_part(folder_of(path)))).filter(|(name, _)| !is_in_plain_words(name));
    let is_part_of_sheet =
        own.as_ref().is_none_or(|(name, _)| is_in_plain_words(name)) && kind_in(stem(path)).is_none();
    stated
        .filter(is_name)
        .or(folders.filter(|_| is_part_of_sheet && kind_in(folder_of(path)).is_some()))
        .or(own.filter(is_name))
}

pub fn read(path: &str, source: &Arc<String>) -> Vec<Sheet> {
    let (prose, properties) = (Prose::of(source), yaml::properties(source));
    let kind = kind_in(path);
    let is_elsewhere = has("elsewhere", stem(path)) && kind_in(stem(path)).is_none()
        || kind.is_none() && has("elsewhere", folder_of(path)) && !has("settled", stem(path));
    let mut reading = Reading {
        prose: &prose,
        sheets: vec![Sheet::default()],
        scopes: Vec::new(),
        columns: Vec::new(),
        open_label: None,
        item_indent: None,
        foreign_indent: None,
    };
    let sheet = subject_of(path, &properties).map_or(0, |name| reading.sheet_for(name, kind));
    reading.scopes.push(Scope { level: 0, sheet, kind, is_elsewhere });
    // Fields in a list are of several times or people.
    let is_own = |value: &&yaml::Value| match &value.keys[..] {
        [outer, _] => value.depth == 0 && is_about_subject(outer),
        keys => keys.len() < 2,
    };
    for value in properties.iter().filter(is_own) {
        let key = value.keys.last().map_or("", String::as_str);
        if ["type", "kind", "category", "tags"].contains(&key.to_lowercase().as_str()) {
            let own = &mut reading.sheets[sheet].stated_kind;
            *own = own.or(kind_in(&value.text).filter(|_| words(last_part(&value.text)).count() <= 2));
        } else {
            reading.add(sheet, key, &prose_of(&value.text), value.line.clone());
        }
    }
    // Obsidian's `key:: value` is not prose, and is read in its place among the rest.
    let mut inline = prose
        .hidden()
        .filter(|it| source[it.clone()].contains("::") && !source[it.clone()].starts_with(['%', '<', ':']))
        .peekable();
    let layout = Layout::detect(&prose.text);
    let mut blocks: Vec<Range<usize>> = Vec::new();
    for line in Layout::OnePerLine.blocks(&prose, 0..prose.text.len()) {
        let goes_on = |last: &&mut Range<usize>| {
            let is_next = prose.text[last.end..line.start].matches('\n').count() == 1;
            layout != Layout::OnePerLine
                && is_next
                && prose.text[line.clone()].starts_with(char::is_lowercase)
                && !prose.text[line.clone()].contains(':')
        };
        match blocks.last_mut().filter(goes_on) {
            Some(last) => last.end = line.end,
            None => blocks.push(line),
        }
    }
    for at in 0..=blocks.len() {
        let start = blocks.get(at).map_or(source.len(), |block| prose.source_start(block.start));
        while let Some(bytes) = inline.next_if(|bytes| bytes.start < start) {
            if let Some((label, value)) =
                source[bytes.clone()].split_once("::").filter(|(label, _)| !label.contains('\n'))
            {
                reading.field(label, &prose_of(value), bytes);
            }
        }
        if let Some(block) = blocks.get(at) {
            reading.block(block.clone(), blocks.get(at + 1).map_or("", |next| &prose.text[next.clone()]));
        }
    }
    reading.sheets
}
