//! Another program's project folder, from which nothing outside it can be read.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::xml::Element;
use crate::ledger::{EntryKind, Note, stable_id};
use crate::manuscript::{decode, one_line};

pub struct Bundle(PathBuf);

impl Bundle {
    pub fn at(folder: &Path) -> Result<Bundle> {
        Ok(Bundle(folder.canonicalize()?))
    }

    /// `None` if there is no such file, which for a document means that it is empty.
    pub fn bytes(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let Ok(path) = self.0.join(name).canonicalize() else { return Ok(None) };
        ensure!(path.starts_with(&self.0), "its file {name} leads outside the project. Fix or remove that item");
        super::read_whole(&path).map(Some).with_context(|| format!("its file {name} cannot be read"))
    }

    pub fn text(&self, name: &str) -> Result<Option<String>> {
        let decoded = self.bytes(name)?.map(|bytes| decode(&bytes).map(|it| it.0)).transpose();
        decoded.map_err(|_| anyhow!("its file {name} is damaged. Restore it from a backup"))
    }

    /// The files below a folder of it, at any depth.
    pub fn names_in(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.join(folder)).into_iter().flatten().flatten();
        let own = entries.filter_map(|it| Some((it.file_name().into_string().ok()?, it.file_type().ok()?.is_dir())));
        let below = |(name, is_folder): (String, bool)| {
            let path = format!("{folder}{name}");
            if is_folder { self.names_in(&format!("{path}/")) } else { vec![path] }
        };
        own.filter(|(name, _)| !name.starts_with('.')).flat_map(below).collect()
    }

    pub fn xml(&self, name: &str) -> Result<Element> {
        let tree = Element::parse(&self.text(name)?.unwrap_or_default());
        tree.map_err(|cause| anyhow!("its file {name} is damaged: {cause}. Restore it from a backup"))
    }
}

/// A character's or a place's notes as one entry of the journal. Its id is the same at every import.
pub fn note(kind: EntryKind, names: &[&str], about: &str) -> Note {
    let mut keys: Vec<String> = names.iter().map(|it| one_line(it)).filter(|it| !it.is_empty()).collect();
    let (name, about) = (keys.first().cloned().unwrap_or_default(), one_line(about));
    let first_name = name
        .split_once(' ')
        .filter(|it| !it.1.contains(' '))
        .map(|it| it.0)
        .filter(|it| kind == EntryKind::Character && it.len() > 2 && *it != "The");
    keys.extend(first_name.filter(|it| !names.contains(it)).map(String::from));
    keys.dedup();
    let text = if about.is_empty() { name.clone() } else { format!("{name}: {about}") };
    Note { id: stable_id(&["imported", kind.key(), &name]), kind, text, keys, ..Note::default() }
}

/// The folder of the notes in which a sheet of some kind is known for one.
pub fn folder_for(kind: EntryKind) -> &'static str {
    if kind == EntryKind::Character { "Characters" } else { "Places" }
}
