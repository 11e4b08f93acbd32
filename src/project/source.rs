//! TOML that people write: read entry by entry, with each fault told by its line, and rewritten around their comments.

use std::borrow::Cow;

use serde::de::{DeserializeOwned, IntoDeserializer};
use toml_edit::{Document, DocumentMut, Item, Table, TableLike};

use super::tidy::{lower_refused_word, tidied};
use super::{Error, Result};
use crate::ledger::stable_id;
use crate::manuscript::nearest;

pub fn malformed(name: &str, text: &str, byte: Option<usize>, cause: &str) -> Error {
    let line = text.bytes().take(byte.unwrap_or(0)).filter(|&byte| byte == b'\n').count() + 1;
    Error::Malformed { name: name.into(), line, cause: cause.trim().replace('\n', "; ") }
}

pub fn parse(name: &str, text: &str) -> Result<Document<String>> {
    let text = tidied(text);
    Document::parse(text.to_string())
        .map_err(|error| malformed(name, &text, error.span().map(|span| span.start), error.message()))
}

const MOST_FAULTS: usize = 50;

/// Blanks the entry around a byte, or its line if it is under no heading, so that the rest keeps its line numbers.
fn blank_entry(text: &mut String, at: usize) {
    let at = text.floor_char_boundary(at.min(text.trim_end().len()));
    let starts = std::iter::once(0).chain(text.match_indices('\n').map(|(end, _)| end + 1));
    let is_heading = |start: &usize| text[*start..].trim_start_matches([' ', '\t']).starts_with('[');
    let (before, after): (Vec<usize>, Vec<usize>) = starts.partition(|&start| start <= at);
    let (start, end) = match before.iter().copied().rfind(is_heading) {
        Some(start) => (start, after.into_iter().find(is_heading)),
        None => (before.last().copied().unwrap_or(0), after.first().copied()),
    };
    let bytes = start..end.unwrap_or(text.len());
    let blank: String = text[bytes.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
    text.replace_range(bytes, &blank);
}

/// An entry's own id, or for one written without, an id made from what it says.
pub fn id_of(table: &dyn TableLike) -> String {
    let text = |key: &str| table.get(key)?.as_str();
    let values: Vec<String> = table.iter().map(|(_, it)| it.as_str().unwrap_or_default().to_owned()).collect();
    let derived = || {
        text("text")
            .map_or_else(|| stable_id(&values.iter().map(String::as_str).collect::<Vec<_>>()), |it| stable_id(&[it]))
    };
    text("id").map_or_else(derived, str::to_owned)
}

/// One file being read. A fault costs only the entry that it is in.
pub struct Source<'a> {
    name: &'a str,
    text: Cow<'a, str>,
    pub root: Table,
    warnings: &'a mut Vec<String>,
}

impl<'a> Source<'a> {
    pub fn new(name: &'a str, text: &'a str, warnings: &'a mut Vec<String>) -> Source<'a> {
        let text = tidied(text);
        let mut fixed = text.to_string();
        let root = (0..MOST_FAULTS).find_map(|_| match Document::parse(fixed.as_str()) {
            Ok(document) => Some(document.as_table().clone()),
            Err(error) => {
                let at = error.span().map(|span| span.start);
                warnings.push(malformed(name, &text, at, error.message()).to_string());
                blank_entry(&mut fixed, at.unwrap_or(0));
                None
            }
        });
        warnings.dedup();
        Source { name, text, root: root.unwrap_or_default(), warnings }
    }

    pub fn warn(&mut self, span: Option<std::ops::Range<usize>>, cause: &str) {
        self.warnings.push(malformed(self.name, &self.text, span.map(|span| span.start), cause).to_string());
    }

    pub fn errors(&self) -> usize {
        self.warnings.len()
    }

    pub fn last_fault(&self) -> Option<String> {
        self.warnings.last().cloned()
    }

    /// Whether the text has a table that a fault of syntax has cost it.
    pub fn has_lost(&self, key: &str) -> bool {
        !self.root.contains_key(key) && self.text.lines().any(|line| line.trim().starts_with(&format!("[{key}]")))
    }

    pub fn entry<T: DeserializeOwned>(&mut self, mut item: Item) -> Option<T> {
        let span = item.span();
        loop {
            match T::deserialize(item.clone().into_value().ok()?.into_deserializer()) {
                Err(error) if lower_refused_word(&mut item, error.message()) => {}
                entry => return entry.map_err(|error| self.warn(error.span().or(span), error.message())).ok(),
            }
        }
    }

    pub fn take<T: DeserializeOwned>(&mut self, key: &str) -> Option<T> {
        self.root.remove(key).and_then(|item| self.entry(item))
    }

    pub fn table(&mut self, key: &str) -> Table {
        let table = self.root.remove(key).map(Item::into_table).transpose();
        table
            .map_err(|other| self.warn(other.span(), &format!("it must be headed [{key}]")))
            .ok()
            .flatten()
            .unwrap_or_default()
    }

    /// Warns of every key that has not been taken.
    pub fn refuse_the_rest(&mut self, known: &str) {
        for (key, item) in std::mem::take(&mut self.root) {
            let names = known.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| *it != "and");
            let hint = nearest(&key, names).map_or(format!("There are {known}"), |it| format!("The nearest is `{it}`"));
            self.warn(item.span(), &format!("`{key}` is not a setting. {hint}"));
        }
    }

    /// Entries that each get an id, if they have none.
    pub fn identified<T: DeserializeOwned>(&mut self, key: &str) -> Vec<T> {
        let list = self.root.get_mut(key);
        let tables = list.into_iter().flat_map(|list| -> Vec<&mut dyn TableLike> {
            match list {
                Item::ArrayOfTables(tables) => tables.iter_mut().map(|it| it as &mut dyn TableLike).collect(),
                other => other
                    .as_array_mut()
                    .into_iter()
                    .flat_map(|it| it.iter_mut())
                    .filter_map(|it| Some(it.as_inline_table_mut()? as &mut dyn TableLike))
                    .collect(),
            }
        });
        for table in tables {
            table.insert("id", toml_edit::value(id_of(table)));
        }
        self.entries(key)
    }

    pub fn entries<T: DeserializeOwned>(&mut self, key: &str) -> Vec<T> {
        match self.root.remove(key) {
            Some(Item::ArrayOfTables(tables)) => {
                tables.into_iter().filter_map(|table| self.entry(Item::Table(table))).collect()
            }
            Some(other) => self.entry(other).unwrap_or_default(),
            None => Vec::new(),
        }
    }
}

pub fn set_keeping_comments(table: &mut Table, key: &str, new: &Item) {
    match (table.get_mut(key).and_then(Item::as_value_mut), new.as_value()) {
        (Some(old), Some(new)) => {
            let decor = old.decor().clone();
            *old = new.clone();
            *old.decor_mut() = decor;
        }
        _ => drop(table.insert(key, new.clone())),
    }
}

/// With the line ends that the file had.
pub fn written(document: &DocumentMut, old: &str) -> String {
    let text = document.to_string();
    if old.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
}
