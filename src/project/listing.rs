//! Finding a story's files on disk and reading their bytes, within limits.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::PoisonError;

use super::folder::{CONFLICTS, Kind};
use super::story_files::{STORY_FILES, STORY_FOLDERS, is_story_file};
use super::{Contents, Error, Files, Folder, Result, unreadable};
use crate::manuscript::counted;
use crate::manuscript::files::{Arrangement, SETTINGS_FILES, folder_of, is_missing_from, is_prose_name, last_part};
use crate::manuscript::links::joined;

const DEEPEST: usize = 6;
/// In bytes, of the book: nearly three million words, which take most of a gigabyte to read.
const MOST_PROSE: usize = 16 << 20;
/// A paragraph costs memory however short it is.
const MOST_LINES: usize = 500_000;
/// In bytes, of one file, and of the book with its notes and whatever is ignored.
const MOST_TEXT: u64 = 64 << 20;
/// Programs fill these with thousands of files, none of them the author's.
const INSTALLED: [&str; 4] = ["node_modules", "site-packages", "bower_components", "__pycache__"];
const CHAPTERS: &str = "chapters/";

/// Scrivener, novelWriter and Manuskript keep text files that make no sense by themselves.
fn is_foreign_project(folder: &Path) -> bool {
    folder.extension().is_some_and(|it| it == "scriv")
        || ["nwProject.nwx", "MANUSKRIPT"].iter().any(|it| folder.join(it).is_file())
}

fn passed_limit<'a>(files: impl Iterator<Item = &'a Vec<u8>>) -> Option<String> {
    let (mut size, mut lines) = (0, 0);
    for bytes in files {
        let [feeds, returns] = [b'\n', b'\r'].map(|end| memchr::memchr_iter(end, bytes).count());
        (size, lines) = (size + bytes.len(), lines + feeds.max(returns));
    }
    if size > MOST_PROSE {
        return Some(format!("{} MiB of text", MOST_PROSE >> 20));
    }
    (lines > MOST_LINES).then(|| counted(MOST_LINES, "line"))
}

impl Folder {
    pub(super) fn names(&self) -> Result<Vec<String>> {
        let mut names: Vec<String> =
            STORY_FILES.iter().filter(|name| self.path(name).is_file()).map(|name| name.to_string()).collect();
        for folder in STORY_FOLDERS {
            let entries = fs::read_dir(self.in_home(folder)).into_iter().flatten().flatten();
            let own = entries.filter(|it| it.path().is_file()).filter_map(|it| it.file_name().into_string().ok());
            let extension = if folder == super::LORE { ".json" } else { ".md" };
            let own = own.filter(|name| name.ends_with(extension) && !name.starts_with('.'));
            names.extend(own.map(|name| format!("{folder}{name}")));
        }
        match &self.kind {
            Kind::LooseFile(name) if self.path(name).exists() => {
                names.push(name.clone());
                if self.is_converted() && self.notes().is_none() {
                    self.read_file(name)?;
                }
                names.extend(self.notes().iter().flat_map(|notes| notes.keys().cloned()));
            }
            Kind::LooseFile(_) => {}
            Kind::LooseFolder | Kind::Project => self.list("", &mut names)?,
        }
        Ok(names)
    }

    /// A warning for each file beside the chapters that would be among them, if it were Markdown or text.
    pub(super) fn unread_chapters(&self, arrangement: &Arrangement) -> Vec<String> {
        let book: Vec<&str> = arrangement.book().map(|file| file.name.as_str()).collect();
        let folders: BTreeSet<&str> = book.iter().filter(|_| !self.is_one_file()).map(|name| folder_of(name)).collect();
        let mut names = Vec::new();
        for folder in folders {
            let entries = fs::read_dir(self.prose.join(folder).join(".")).into_iter().flatten().flatten();
            names.extend(entries.map(|entry| joined(folder, &entry.file_name().to_string_lossy())));
        }
        names.retain(|name| is_missing_from(name, &book) && arrangement.find(name).is_none());
        names.sort();
        names
            .iter()
            .map(|name| format!("{name} is named like a chapter, but is left out. Save it as Markdown or text"))
            .collect()
    }

    /// A project of another program's that a loose folder has in it.
    pub(super) fn foreign_project(&self) -> Option<PathBuf> {
        let entries = fs::read_dir(&self.prose).ok()?;
        if self.kind != Kind::LooseFolder {
            return None;
        }
        entries.flatten().map(|entry| entry.path()).filter(|path| is_foreign_project(path)).min()
    }

    /// Whether a file lies where an earlier release looked and this one does not. Its history may still have it.
    pub(super) fn passes_over(&self, name: &str) -> bool {
        let is_skipped =
            |folder: &str| INSTALLED.contains(&last_part(folder)) || is_foreign_project(&self.prose.join(folder));
        !is_story_file(name) && !self.is_one_file() && name.match_indices('/').any(|(at, _)| is_skipped(&name[..at]))
    }

    fn notes(&self) -> std::sync::MutexGuard<'_, Option<BTreeMap<String, String>>> {
        self.converted_notes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether every release has read a file of this name. A history may be older than the reading of any other.
    pub(super) fn has_always_read(&self, name: &str) -> bool {
        let is_plain = [".md", ".markdown", ".txt", ".text"].iter().any(|it| name.to_lowercase().ends_with(it));
        is_story_file(name)
            || match &self.kind {
                Kind::Project => is_plain && name.starts_with(CHAPTERS),
                Kind::LooseFolder => is_plain,
                Kind::LooseFile(own) => own == name,
            }
    }

    pub(super) fn read_file(&self, name: &str) -> Result<Vec<u8>> {
        let path = self.path(name);
        if let Some(convert) = self.converter
            && !is_story_file(name)
        {
            if !self.has_always_read(name) {
                return Ok(self.notes().as_ref().and_then(|notes| notes.get(name)).cloned().unwrap_or_default().into());
            }
            let converted = convert(&path).map_err(|cause| unreadable(&path, cause))?;
            *self.notes() = Some(converted.notes);
            return Ok(converted.text.into());
        }
        if self.is_document(name) {
            return self.document(name).map(String::into_bytes).ok_or_else(|| unreadable(&path, "it is damaged"));
        }
        if fs::metadata(&path).is_ok_and(|file| file.len() > MOST_TEXT) {
            return Err(unreadable(&path, format!("it is over {} MiB. Split it", MOST_TEXT >> 20)));
        }
        fs::read(&path).map_err(|error| unreadable(&path, error))
    }

    pub(super) fn read_files(&self) -> Result<Files> {
        let (mut files, mut size) = (Files::new(), 0);
        for name in self.names()? {
            let bytes = self.read_file(&name)?;
            size += if is_story_file(&name) { 0 } else { bytes.len() as u64 };
            if size > MOST_TEXT {
                return Err(Error::TooLong(self.given.clone(), format!("{} MiB of text", MOST_TEXT >> 20)));
            }
            files.insert(name, bytes);
        }
        Ok(files)
    }

    /// Nothing is read that would not fit in memory, and nothing written that could not be read again.
    pub(super) fn check_size(&self, files: &Files) -> Result<()> {
        let too_long = |limit| Err(Error::TooLong(self.given.clone(), limit));
        for (name, bytes) in files {
            if bytes.len() as u64 > MOST_TEXT {
                return too_long(format!("{} MiB in {name}", MOST_TEXT >> 20));
            } else if let Some(limit) = passed_limit([bytes].into_iter())
                && !is_story_file(name)
            {
                return too_long(limit);
            }
        }
        if passed_limit(files.iter().filter(|(name, _)| !is_story_file(name)).map(|(_, bytes)| bytes)).is_none() {
            return Ok(());
        }
        let arrangement = Contents::decode_alone(self, files)?.arrangement();
        passed_limit(arrangement.book().filter_map(|file| files.get(&file.name))).map_or(Ok(()), too_long)
    }

    /// A project opens whatever lies around its chapters, so there a file that cannot be read is passed over.
    fn list(&self, prefix: &str, names: &mut Vec<String>) -> Result<()> {
        let (folder, is_project) = (self.prose.join(prefix), self.kind == Kind::Project);
        let is_optional = is_project && !prefix.starts_with(CHAPTERS);
        let entries = match fs::read_dir(folder.join(".")) {
            Err(_) if is_optional => return Ok(()),
            entries => entries.map_err(|error| unreadable(&folder, error))?,
        };
        let (first, mut documents) = (names.len(), Vec::new());
        for entry in entries {
            let path = entry.map_err(|error| unreadable(&folder, error))?.path();
            let own = path.file_name().unwrap_or_default();
            let Some(name) = own.to_str() else {
                if is_prose_name(&own.to_string_lossy()) && path.is_file() && !is_optional {
                    return Err(unreadable(&path, "its name is not valid Unicode. Rename it"));
                }
                continue;
            };
            let whole = format!("{prefix}{name}");
            if name.starts_with(['.', '~']) || name.ends_with(".throughline") || INSTALLED.contains(&name) {
                continue;
            }
            if path.is_dir() {
                let is_apart = is_optional && (whole == "story" || whole != "chapters" && Folder::is_project(&path));
                if prefix.matches('/').count() < DEEPEST && !is_apart && !is_foreign_project(&path) {
                    self.list(&format!("{whole}/"), names)?;
                }
            } else if (is_prose_name(name) || SETTINGS_FILES.contains(&name)) && path.is_file() {
                let is_fit =
                    || fs::File::open(&path).and_then(|it| it.metadata()).is_ok_and(|it| it.len() <= MOST_PROSE as u64);
                if !is_story_file(&whole) && !whole.starts_with(CONFLICTS) && (!is_optional || is_fit()) {
                    names.push(whole);
                }
            } else if self.is_document(name) {
                documents.push(whole);
            }
        }
        names.extend(self.documents_among(documents, &names[first..]));
        Ok(())
    }
}
