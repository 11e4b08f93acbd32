//! TOML that people write: read entry by entry, with each fault told by its line, and rewritten around their comments.

use serde::de::{DeserializeOwned, IntoDeserializer};
use toml_edit::{Document, DocumentMut, Item, Table};

use super::{Error, Result};

pub fn malformed(name: &str, text: &str, byte: Option<usize>, cause: &str) -> Error {
    let line = text.bytes().take(byte.unwrap_or(0)).filter(|&byte| byte == b'\n').count() + 1;
    Error::Malformed { name: name.into(), line, cause: cause.trim().replace('\n', "; ") }
}

pub fn parse<'a>(name: &str, text: &'a str) -> Result<Document<&'a str>> {
    Document::parse(text).map_err(|error| malformed(name, text, error.span().map(|span| span.start), error.message()))
}

/// One file being read. A fault costs only the entry that it is in.
pub struct Source<'a> {
    name: &'a str,
    text: &'a str,
    pub root: Table,
    warnings: &'a mut Vec<String>,
}

impl<'a> Source<'a> {
    pub fn new(name: &'a str, text: &'a str, warnings: &'a mut Vec<String>) -> Source<'a> {
        let root = parse(name, text).map(|document| document.as_table().clone());
        Source {
            name,
            text,
            root: root.map_err(|error| warnings.push(error.to_string())).unwrap_or_default(),
            warnings,
        }
    }

    pub fn warn(&mut self, span: Option<std::ops::Range<usize>>, cause: &str) {
        self.warnings.push(malformed(self.name, self.text, span.map(|span| span.start), cause).to_string());
    }

    pub fn entry<T: DeserializeOwned>(&mut self, item: Item) -> Option<T> {
        let span = item.span();
        let entry = T::deserialize(item.into_value().ok()?.into_deserializer());
        entry.map_err(|error| self.warn(error.span().or(span), error.message())).ok()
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
            self.warn(item.span(), &format!("`{key}` is not a setting. There are {known}"));
        }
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
