//! A chapter that is kept in Word or HTML among Markdown ones. It is converted to be read, and never written.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use super::Folder;
use super::folder::Kind;
use crate::manuscript::files::{is_document_name, is_missing_from, is_prose_name};

/// Gives a document as Markdown, if it can be read.
pub type DocumentReader = fn(&Path) -> Option<String>;

/// A file's length and time, and its Markdown as of then.
type Conversion = ((u64, Option<SystemTime>), Option<String>);

#[derive(Clone, Debug, Default)]
pub(super) struct Documents {
    reader: Option<DocumentReader>,
    /// Every save reads the whole story, and converting is slow.
    converted: Arc<Mutex<BTreeMap<String, Conversion>>>,
}

impl Folder {
    pub fn reading_documents(mut self, reader: DocumentReader) -> Folder {
        self.documents.reader = Some(reader);
        self
    }

    pub(super) fn is_document(&self, name: &str) -> bool {
        self.kind == Kind::LooseFolder && is_document_name(name)
    }

    pub(super) fn document(&self, name: &str) -> Option<String> {
        let (path, reader) = (self.path(name), self.documents.reader?);
        let stamp = fs::metadata(&path).map(|file| (file.len(), file.modified().ok())).ok()?;
        let mut converted = self.documents.converted.lock().unwrap_or_else(PoisonError::into_inner);
        if converted.get(name).is_none_or(|(known, _)| *known != stamp) {
            converted.insert(name.into(), (stamp, reader(&path)));
        }
        converted[name].1.clone()
    }

    /// Of the documents in a folder, those that are numbered as chapters which its prose files lack.
    pub(super) fn documents_among(&self, mut documents: Vec<String>, names: &[String]) -> Vec<String> {
        let mut known: Vec<&str> = names.iter().map(String::as_str).filter(|name| is_prose_name(name)).collect();
        // Where some are copies of chapters, so is one whose chapter has been deleted.
        let twins: BTreeSet<&str> = known.iter().filter_map(|name| Some(name.rsplit_once('.')?.0)).collect();
        let parts = |name: &String| name.rsplit_once('.').map(|(stem, kind)| (twins.contains(stem), kind.to_owned()));
        let exported: BTreeSet<String> = documents.iter().filter_map(parts).filter(|it| it.0).map(|it| it.1).collect();
        documents.retain(|name| parts(name).is_some_and(|(_, kind)| !exported.contains(&kind)));
        documents.sort();
        let mut chapters = Vec::new();
        for name in &documents {
            if is_missing_from(name, &known) && self.document(name).is_some() {
                known.push(name);
                chapters.push(name.clone());
            }
        }
        chapters
    }
}
