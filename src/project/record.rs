//! `throughline.toml` and the files in `story/`: read entry by entry, and rewritten around the author's comments.

use std::path::Path;

use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Serialize};
use toml_edit::{ArrayOfTables, Document, Item, Table};

use super::{Contents, Error, Result};
use crate::check::{Rule, RuleSettings, Settings};
use crate::ledger::{Canon, CanonEntity, Decision, Note};
use crate::manuscript::Listing;

/// The version of the folder's format, and of the store's.
pub const FORMAT: u32 = 1;
pub const MANIFEST: &str = "throughline.toml";
const CANON: &str = "story/canon.toml";
const JOURNAL: &str = "story/journal.toml";
const DECISIONS: &str = "story/decisions.toml";
pub const RECORD_FILES: [&str; 4] = [MANIFEST, CANON, JOURNAL, DECISIONS];

#[derive(Default)]
pub struct Manifest {
    pub title: Option<String>,
    pub chapters: Vec<ListedChapter>,
    pub rules: Settings,
}

#[derive(Serialize, Deserialize)]
pub struct ListedChapter {
    pub id: Option<String>,
    pub file: String,
    /// A title page, preface or the like: kept in its place, but neither counted nor checked.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub matter: bool,
}

fn malformed(name: &str, text: &str, byte: Option<usize>, cause: &str) -> Error {
    let line = text.bytes().take(byte.unwrap_or(0)).filter(|&byte| byte == b'\n').count() + 1;
    Error::Malformed { name: name.into(), line, cause: cause.trim().replace('\n', "; ") }
}

fn parse<'a>(name: &str, text: &'a str) -> Result<Document<&'a str>> {
    Document::parse(text).map_err(|error| malformed(name, text, error.span().map(|span| span.start), error.message()))
}

pub fn check_format(text: &str, path: &Path) -> Result<()> {
    let found = parse(MANIFEST, text).ok().and_then(|manifest| manifest.get("format")?.as_integer());
    match found.filter(|&found| found > i64::from(FORMAT)) {
        Some(found) => {
            Err(Error::NewerFormat { path: path.to_owned(), found: u32::try_from(found).unwrap_or(u32::MAX) })
        }
        None => Ok(()),
    }
}

/// One file being read. A fault costs only the entry that it is in.
struct Source<'a> {
    name: &'a str,
    text: &'a str,
    root: Table,
    warnings: &'a mut Vec<String>,
}

impl<'a> Source<'a> {
    fn new(name: &'a str, text: &'a str, warnings: &'a mut Vec<String>) -> Source<'a> {
        let root = parse(name, text).map(|document| document.as_table().clone());
        Source {
            name,
            text,
            root: root.map_err(|error| warnings.push(error.to_string())).unwrap_or_default(),
            warnings,
        }
    }

    fn warn(&mut self, span: Option<std::ops::Range<usize>>, cause: &str) {
        self.warnings.push(malformed(self.name, self.text, span.map(|span| span.start), cause).to_string());
    }

    fn entry<T: DeserializeOwned>(&mut self, item: Item) -> Option<T> {
        let span = item.span();
        let entry = T::deserialize(item.into_value().ok()?.into_deserializer());
        entry.map_err(|error| self.warn(error.span().or(span), error.message())).ok()
    }

    fn entries<T: DeserializeOwned>(&mut self, key: &str) -> Vec<T> {
        match self.root.remove(key) {
            Some(Item::ArrayOfTables(tables)) => {
                tables.into_iter().filter_map(|table| self.entry(Item::Table(table))).collect()
            }
            Some(other) => self.entry(other).unwrap_or_default(),
            None => Vec::new(),
        }
    }
}

impl Manifest {
    pub fn read(text: &str, warnings: &mut Vec<String>) -> Manifest {
        let mut source = Source::new(MANIFEST, text, warnings);
        let mut rules = Settings::default();
        for (name, item) in source.root.remove("rules").and_then(|it| it.into_table().ok()).unwrap_or_default() {
            if Rule::named(&name).is_none() {
                source.warn(item.span(), &Rule::unknown(&name));
            } else if let Some(settings) = source.entry::<RuleSettings>(item) {
                rules.0.insert(name.to_string(), settings);
            }
        }
        Manifest {
            title: source.root.remove("title").and_then(|it| source.entry(it)),
            chapters: source.entries("chapter"),
            rules,
        }
    }
}

pub fn read_canon(contents: &Contents, warnings: &mut Vec<String>) -> Canon {
    let mut canon = Source::new(CANON, contents.text(CANON), warnings);
    let (entities, facts) = (canon.entries("entity"), canon.entries("fact"));
    let mut notes: Vec<Note> = Source::new(JOURNAL, contents.text(JOURNAL), warnings).entries("note");
    for note in notes.iter_mut().filter(|note| note.id.is_empty()) {
        note.id = crate::ledger::stable_id(&[&note.text]);
    }
    Canon {
        entities,
        facts,
        notes,
        decisions: Source::new(DECISIONS, contents.text(DECISIONS), warnings).entries("intended"),
    }
}

/// The id that a table has, or that a hand-written note without one is given.
fn id_of(table: &Table) -> Option<String> {
    let text = |key: &str| table.get(key)?.as_str();
    text("id").map(str::to_owned).or_else(|| Some(crate::ledger::stable_id(&[text("text")?])))
}

/// Changes to the record. Each fails, changing nothing, if the file has a fault that a rewrite could lose text to.
impl Contents {
    fn rewrite(&mut self, name: &str, key: &str, mut change: impl FnMut(&mut ArrayOfTables)) -> Result<()> {
        let old = self.text(name);
        let parsed = parse(name, old)?;
        if let Some(other) = parsed.get(key).filter(|item| !item.is_array_of_tables()) {
            return Err(malformed(
                name,
                old,
                other.span().map(|span| span.start),
                &format!("each entry must be headed [[{key}]]"),
            ));
        }
        let mut document = parsed.into_mut();
        let tables = document.entry(key).or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
        tables.as_array_of_tables_mut().into_iter().for_each(&mut change);
        let text = document.to_string();
        let text = if old.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text };
        self.set(name, text);
        Ok(())
    }

    /// Updates the first table that `is_it` picks, adds one if there is none, or with no `entry` removes it.
    fn put(
        &mut self,
        name: &str,
        key: &str,
        is_it: impl Fn(&Table) -> bool,
        entry: Option<&impl Serialize>,
    ) -> Result<()> {
        let fields = entry.and_then(|entry| toml_edit::ser::to_document(entry).ok());
        self.rewrite(name, key, |tables| {
            let place = tables.iter().position(&is_it);
            match (place.and_then(|at| tables.get_mut(at)), &fields) {
                (Some(table), Some(fields)) => {
                    fields.iter().for_each(|(key, value)| set_keeping_comments(table, key, value))
                }
                (None, Some(fields)) => tables.push(fields.iter().map(|(key, value)| (key, value.clone())).collect()),
                (_, None) => place.into_iter().for_each(|at| drop(tables.remove(at))),
            }
        })
    }

    pub fn put_note(&mut self, id: &str, note: Option<&Note>) -> Result<()> {
        self.put(JOURNAL, "note", |table| id_of(table).as_deref() == Some(id), note)
    }

    pub fn put_decision(&mut self, id: &str, decision: Option<&Decision>) -> Result<()> {
        self.put(DECISIONS, "intended", |table| id_of(table).as_deref() == Some(id), decision)
    }

    pub fn put_entity(&mut self, entity: &CanonEntity) -> Result<()> {
        self.put(CANON, "entity", |table| table.get("name").and_then(Item::as_str) == Some(&entity.name), Some(entity))
    }

    /// Adds a chapter's file, and lists it after the others.
    pub fn add_chapter(&mut self, file: String, text: String) -> Result<()> {
        let id = Some(crate::ledger::stable_id(&[&file, &text]));
        self.add_listed(ListedChapter { id, file, matter: false }, text)
    }

    pub fn add_matter(&mut self, file: String, text: String) -> Result<()> {
        self.add_listed(ListedChapter { id: None, file, matter: true }, text)
    }

    fn add_listed(&mut self, entry: ListedChapter, text: String) -> Result<()> {
        // Unlisted files come after listed ones, so they are listed first to keep their place.
        for file in self.work().files.into_iter().filter(|file| file.listing == Listing::Unlisted) {
            let id = Some(crate::ledger::stable_id(&[&file.name]));
            self.put(MANIFEST, "chapter", |_| false, Some(&ListedChapter { id, file: file.name, matter: false }))?;
        }
        self.put(MANIFEST, "chapter", |_| false, Some(&entry))?;
        self.set(&entry.file, text);
        Ok(())
    }

    /// Takes over another story's canon, journal and decisions, where this one has none of its own.
    pub fn adopt_record(&mut self, other: &Contents) {
        for (name, text) in other.texts.iter().filter(|(name, _)| [CANON, JOURNAL, DECISIONS].contains(&name.as_str()))
        {
            self.texts.entry(name.clone()).or_insert_with(|| text.clone());
        }
    }

    /// Gives a story its `throughline.toml`, if it has none.
    pub fn start_manifest(&mut self, title: &str) {
        if !self.texts.contains_key(MANIFEST) {
            self.set(MANIFEST, format!("format = {FORMAT}\ntitle = {}\n", toml_edit::Value::from(title)));
        }
    }
}

fn set_keeping_comments(table: &mut Table, key: &str, new: &Item) {
    match (table.get_mut(key).and_then(Item::as_value_mut), new.as_value()) {
        (Some(old), Some(new)) => {
            let decor = old.decor().clone();
            *old = new.clone();
            *old.decor_mut() = decor;
        }
        _ => drop(table.insert(key, new.clone())),
    }
}
