//! Text that could not be saved, kept wherever there is room and found again when its story is next opened.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::conflicts::listing;
use super::folder::Kind;
use super::{Change, Folder, access, atomic};
use crate::ledger::stable_id;

const PREFIX: &str = "throughline-unsaved-";

/// Those that last longest come first. A full disk often holds the home folder too.
pub(super) fn usual_places() -> Vec<PathBuf> {
    let shared = ["/var/tmp", "/tmp", "/dev/shm"].into_iter().filter(|_| cfg!(unix)).map(PathBuf::from);
    let all = std::env::home_dir().into_iter().chain([std::env::temp_dir()]).chain(shared);
    let mut places = Vec::new();
    for place in all.chain(std::env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from)) {
        if !places.contains(&place) {
            places.push(place);
        }
    }
    places
}

fn write_all(folder: &Path, unsaved: &Change) -> io::Result<()> {
    fs::metadata(folder)?;
    for (name, text) in &unsaved.files {
        if let Some(text) = text {
            atomic::write_private(&folder.join(name), text.text.as_bytes())?;
        }
    }
    Ok(())
}

fn files_below(folder: &Path, prefix: &str, all: &mut Vec<(String, PathBuf)>) {
    for (name, path) in listing(folder) {
        if path.symlink_metadata().is_ok_and(|it| it.is_dir()) {
            files_below(&path, &format!("{prefix}{name}/"), all);
        } else {
            all.push((format!("{prefix}{name}"), path));
        }
    }
}

impl Folder {
    /// One for the story's path, and one that outlasts a rename of its folder.
    fn rescue_ids(&self) -> Vec<String> {
        let anchor = self.anchor.get();
        let real = anchor.map(|it| it.story.clone()).or_else(|| fs::canonicalize(&self.given).ok());
        let own_name = if let Kind::LooseFile(name) = &self.kind { name.as_str() } else { "" };
        let lasting = anchor.and_then(|it| it.identity()).map(|identity| stable_id(&[&identity, own_name]));
        [stable_id(&[&real.as_ref().unwrap_or(&self.given).to_string_lossy()])].into_iter().chain(lasting).collect()
    }

    fn rescue_in(&self, place: &Path, unsaved: &Change) -> io::Result<PathBuf> {
        let prefix = format!("{PREFIX}{}-", self.rescue_ids().join("-"));
        let folder = tempfile::Builder::new().prefix(&prefix).tempdir_in(place)?;
        access::close_to_others(folder.path())?;
        write_all(folder.path(), unsaved)?;
        Ok(folder.keep())
    }

    /// Gives the folder that has all of it: the one that was used before, while that has room.
    pub fn rescue(&self, unsaved: &Change, before: Option<&Path>) -> Option<PathBuf> {
        if let Some(folder) = before.filter(|folder| write_all(folder, unsaved).is_ok()) {
            return Some(folder.to_owned());
        }
        let folder = self.rescue_places.iter().find_map(|place| self.rescue_in(place, unsaved).ok())?;
        let _ = before.map(fs::remove_dir_all);
        Some(folder)
    }

    /// Each rescued file's name in the story, and its copy. Anyone can make a folder in `/tmp`, so only ours count.
    pub(super) fn rescued(&self) -> Vec<(String, PathBuf)> {
        let (ids, mut all) = (self.rescue_ids(), Vec::new());
        for (name, folder) in self.rescue_places.iter().flat_map(|place| listing(place)) {
            let is_this_story = name.starts_with(PREFIX) && name.split('-').any(|part| ids.iter().any(|id| id == part));
            if is_this_story && folder.symlink_metadata().is_ok_and(|it| it.is_dir() && access::is_ours(&it)) {
                files_below(&folder, "", &mut all);
            }
        }
        all
    }
}
