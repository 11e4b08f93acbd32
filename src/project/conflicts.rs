//! Second versions of a file, which wait for the author's choice: another program's, or one that could not be saved.

use std::fs;
use std::path::{Path, PathBuf};

use super::folder::CONFLICTS;
use super::intent::stays_inside;
use super::{Contents, Folder, Result, atomic, is_story_file, unwritable};
use crate::manuscript::decode;
use crate::manuscript::files::{SETTINGS_FILES, is_prose_name, last_part};

/// In bytes. Most disks take 255.
const LONGEST_NAME: usize = 220;

#[derive(Clone, Debug, PartialEq)]
pub struct Conflict {
    /// The story's file that it is a version of, which may not be there.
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
    let whole = name.replace('/', "+");
    whole[whole.ceil_char_boundary(whole.len().saturating_sub(LONGEST_NAME))..].into()
}

/// The file that a copy's name stands for.
fn original(name: &str, contents: &Contents) -> Option<String> {
    if let Some(known) = contents.texts.keys().find(|file| *file == name || flat(file) == name) {
        return Some(known.clone());
    }
    let file = if name.contains('/') { name.into() } else { name.replace('+', "/") };
    let is_of_a_story = is_prose_name(&file) || is_story_file(&file) || SETTINGS_FILES.contains(&last_part(&file));
    (is_of_a_story && stays_inside(&file) && !file.ends_with(".settled")).then_some(file)
}

pub(super) fn listing(folder: &Path) -> Vec<(String, PathBuf)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut all: Vec<_> = entries.filter_map(|it| Some((it.file_name().into_string().ok()?, it.path()))).collect();
    all.sort_by(|a, b| natord::compare(&a.0, &b.0));
    all
}

fn text_of(path: &Path) -> Option<String> {
    Some(decode(&fs::read(path).ok()?).ok()?.0)
}

/// A path in a folder that no earlier copy has, and that sorts after them all.
fn next_copy(folder: &Path, name: &str) -> PathBuf {
    let numbers = listing(folder).into_iter().filter_map(|(own, _)| own.split_once('-')?.0.parse::<u64>().ok());
    folder.join(format!("{}-{}", numbers.max().unwrap_or(0).saturating_add(1), flat(name)))
}

impl Folder {
    fn base_of(&self, copy: &Path) -> PathBuf {
        self.private().join("bases").join(copy.file_name().unwrap_or_default())
    }

    /// Keeps a version of a file for the author to compare with the one that stands.
    pub(super) fn keep_conflict(&self, name: &str, other: &[u8], base: Option<&[u8]>) -> Result<PathBuf> {
        self.check_in_place()?;
        let (folder, own) = (self.path(CONFLICTS), flat(name));
        // A save that fails is tried again and again.
        for (listed, copy) in listing(&folder) {
            if listed.split_once('-').is_some_and(|it| it.1 == own) && fs::read(&copy).is_ok_and(|it| it == other) {
                return Ok(copy);
            }
        }
        let copy = next_copy(&folder, name);
        match base {
            Some(base) => atomic::write_private(&self.base_of(&copy), base),
            None => atomic::remove(&self.base_of(&copy)),
        }
        .and_then(|()| atomic::write_private(&copy, other))
        .map_err(unwritable(&copy))?;
        Ok(copy)
    }

    /// Keeps a version that needs no choice, and that the history may not have.
    pub(super) fn keep_replaced(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let copy = next_copy(&self.make_private()?.join("replaced"), name);
        atomic::write_private(&copy, bytes).map_err(unwritable(&copy))
    }

    pub fn conflicts(&self, contents: &Contents) -> Vec<Conflict> {
        let conflict = |name: &str, copy: PathBuf, is_rescued: bool| {
            let file = original(name, contents)?;
            let text = text_of(&copy).filter(|text| text != contents.text(&file))?;
            let base = text_of(&self.base_of(&copy)).filter(|_| !is_rescued && contents.texts.contains_key(&file));
            Some(Conflict { file, text, base, copy, is_rescued })
        };
        let theirs = listing(&self.path(CONFLICTS)).into_iter();
        theirs
            .filter_map(|(name, copy)| conflict(name.split_once('-')?.1, copy, false))
            .chain(self.rescued().into_iter().filter_map(|(name, copy)| conflict(&name, copy, true)))
            .collect()
    }

    /// The copy is put out of the way, and not deleted.
    pub fn settle(&self, conflict: &Conflict) -> Result<()> {
        let copy = &conflict.copy;
        if conflict.is_rescued {
            return fs::rename(copy, copy.with_added_extension("settled")).map_err(unwritable(copy));
        }
        self.keep_replaced(&conflict.file, &fs::read(copy).map_err(unwritable(copy))?)?;
        atomic::remove(&self.base_of(copy)).and(atomic::remove(copy)).map_err(unwritable(copy))
    }
}
