//! Marks that kills, merges and sync tools leave on a story's folder, and mending those that are safe to mend.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use super::atomic::DRAFT_PREFIX;
use super::story_files::is_story_file;
use super::{Contents, Folder, Result, unwritable};
use crate::manuscript::files::Arrangement;

/// What Dropbox, Nextcloud, Syncthing and Seafile put in the name of a file's second version.
const SECOND_VERSIONS: [&str; 3] = ["conflicted copy", ".sync-conflict-", "(sfconflict "];
/// A younger draft may be one that another command is still writing.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);

impl Contents {
    /// Files that hold two versions of their text, or are themselves a second version.
    pub(super) fn unmerged(&self, arrangement: &Arrangement) -> impl Iterator<Item = String> {
        let in_book: rustc_hash::FxHashSet<&String> = arrangement.book().map(|file| &file.name).collect();
        self.texts.iter().filter_map(move |(name, own)| {
            let (text, plain) = (own.text.as_str(), name.to_lowercase());
            let starts_line = |at: &usize| *at == 0 || text[..*at].ends_with('\n');
            let is_clash = |at: &usize| text[..*at].contains("[[") || text[*at..].contains("]]");
            let all = |mark| memchr::memmem::find_iter(text.as_bytes(), mark);
            let own_mark = || all(" || ").next().filter(|_| in_book.contains(name)).filter(is_clash);
            let is_read = in_book.contains(name) || is_story_file(name);
            let marker = is_read.then(|| all("<<<<<<< ").find(starts_line).or_else(own_mark)).flatten();
            let in_text = marker.map(|at| {
                let line = text[..at].matches('\n').count() + 1;
                format!("{name}, line {line}: a merge has left two versions here. Keep one, and delete the markers")
            });
            in_text.or_else(|| {
                SECOND_VERSIONS.iter().any(|it| plain.contains(it)).then(|| {
                    let how = if is_read { "is read as part of the story" } else { "is left out of the book" };
                    format!("{name} is a sync tool's second version, and {how}. Merge it or move it")
                })
            })
        })
    }
}

impl Folder {
    /// Gathers the files that a kill left half-written. They may hold a last few words, so they are kept.
    pub fn gather_abandoned_drafts(&self) -> Result<Option<PathBuf>> {
        let (place, mut found) = (self.private().join("abandoned"), false);
        let is_abandoned = |it: &fs::DirEntry| {
            let age = it.metadata().and_then(|it| it.modified()).ok().and_then(|it| it.elapsed().ok());
            it.file_name().to_string_lossy().starts_with(DRAFT_PREFIX) && age.is_some_and(|it| it > ABANDONED_AFTER)
        };
        let with_files = self.names()?.into_iter().filter_map(|name| Some(self.path(&name).parent()?.join(".")));
        let folders: BTreeSet<PathBuf> =
            self.roots().into_iter().chain(with_files).filter_map(|it| it.canonicalize().ok()).collect();
        let entries = folders.into_iter().filter_map(|root| fs::read_dir(root).ok()).flatten().flatten();
        for draft in entries.filter(is_abandoned) {
            let to = place.join(draft.file_name().to_string_lossy().replace(DRAFT_PREFIX, ""));
            fs::create_dir_all(&place).and_then(|()| fs::rename(draft.path(), &to)).map_err(unwritable(&to))?;
            found = true;
        }
        Ok(found.then_some(place))
    }

    /// Writes and removes a file beside the text, as a save would.
    pub fn try_writing(&self) -> Result<()> {
        let folder = self.roots().swap_remove(0);
        let probe = tempfile::Builder::new().prefix(DRAFT_PREFIX).tempfile_in(&folder);
        let written = probe.and_then(|it| fs::write(it.path(), [0; 1 << 16]));
        written.map_err(|cause| unwritable(&self.given)(cause.kind().into()))
    }
}
