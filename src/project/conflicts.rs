//! Second versions of a file, which wait for the author's choice: another program's, or one that could not be saved.

use std::fs;
use std::path::{Path, PathBuf};

use super::folder::CONFLICTS;
use super::{Contents, Folder, Result, Text, atomic, unwritable};
use crate::ledger::stable_id;
use crate::manuscript::decode;

#[derive(Clone, Debug, PartialEq)]
pub struct Conflict {
    /// The story's file that it is a version of.
    pub file: String,
    pub copy: PathBuf,
    pub text: String,
    /// What both versions grew from.
    pub base: Option<String>,
    /// It is the author's own text, from a time when the story could not be written.
    pub is_rescued: bool,
}

/// A name with its folders in it, so that every copy lies in one folder.
fn flat(name: &str) -> String {
    name.replace('/', "+")
}

fn listing(folder: &Path) -> Vec<(String, PathBuf)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut all: Vec<_> = entries.filter_map(|it| Some((it.file_name().into_string().ok()?, it.path()))).collect();
    all.sort_by(|a, b| natord::compare(&a.0, &b.0));
    all
}

fn text_of(path: &Path) -> Option<String> {
    Some(decode(&fs::read(path).ok()?).ok()?.0)
}

impl Folder {
    fn base_of(&self, copy: &Path) -> PathBuf {
        self.private().join("bases").join(copy.file_name().unwrap_or_default())
    }

    /// Keeps another program's version of a file that is about to be written over.
    pub(super) fn keep_conflict(&self, number: u64, name: &str, theirs: &[u8], base: Option<&[u8]>) -> Result<PathBuf> {
        let copy = self.path(&format!("{CONFLICTS}{number}-{}", flat(name)));
        atomic::replace(&copy, Some(theirs)).map_err(unwritable(&copy))?;
        atomic::replace(&self.base_of(&copy), base).map_err(unwritable(&copy))?;
        Ok(copy)
    }

    fn rescue_prefix(&self) -> String {
        let real = fs::canonicalize(&self.given).unwrap_or_else(|_| self.given.clone());
        format!("throughline-unsaved-{}-", stable_id(&[&real.to_string_lossy()]))
    }

    /// A new folder for text that cannot be saved here: in the home folder if possible.
    pub fn rescue_folder(&self) -> std::io::Result<PathBuf> {
        let attempt = |place| tempfile::Builder::new().prefix(&self.rescue_prefix()).tempdir_in(place);
        let made = std::env::home_dir().and_then(|home| attempt(home).ok());
        Ok(made.map_or_else(|| attempt(std::env::temp_dir()), Ok)?.keep())
    }

    pub fn conflicts(&self, contents: &Contents) -> Vec<Conflict> {
        let conflict = |name: &str, copy: PathBuf, is_rescued: bool| {
            let file = contents.texts.keys().find(|file| flat(file) == name)?.clone();
            let text = text_of(&copy).filter(|text| text != contents.text(&file))?;
            Some(Conflict { file, text, base: text_of(&self.base_of(&copy)), copy, is_rescued })
        };
        let theirs = listing(&self.path(CONFLICTS)).into_iter();
        let (home, prefix) = (std::env::home_dir().map(|home| listing(&home)), self.rescue_prefix());
        let rescues = home.into_iter().flatten().filter(|(name, _)| name.starts_with(&prefix));
        let rescued = rescues.flat_map(|(_, folder)| listing(&folder));
        theirs
            .filter_map(|(name, copy)| conflict(name.split_once('-')?.1, copy, false))
            .chain(rescued.filter_map(|(name, copy)| conflict(&name, copy, true)))
            .collect()
    }

    /// Another program's version is in the history, so its copy can go. A rescued one is only renamed.
    pub fn settle(&self, conflict: &Conflict) -> Result<()> {
        let copy = &conflict.copy;
        let removed = || atomic::replace(&self.base_of(copy), None).and(atomic::replace(copy, None));
        if conflict.is_rescued { fs::rename(copy, copy.with_added_extension("settled")) } else { removed() }
            .map_err(unwritable(copy))
    }
}

pub fn rescue<'a>(folder: &Path, files: impl IntoIterator<Item = (&'a String, &'a Text)>) -> std::io::Result<()> {
    files.into_iter().try_for_each(|(name, text)| atomic::replace(&folder.join(flat(name)), Some(text.text.as_bytes())))
}
