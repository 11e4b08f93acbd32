//! Where a story was when it was read. If its folder moves, it is followed or reported, and never made again.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::folder::Kind;
use super::{Error, Folder, Result, access, atomic, unwritable};

#[derive(Debug)]
pub(super) struct Anchor {
    /// The real paths of the story as it was named, and of the folder that its prose is in.
    pub story: PathBuf,
    root: PathBuf,
    /// It stays with the folder through a rename.
    handle: Option<File>,
}

impl Anchor {
    pub fn identity(&self) -> Option<String> {
        access::identity(&self.handle.as_ref()?.metadata().ok()?)
    }

    /// Another folder may have been given its name since.
    fn has_moved(&self) -> bool {
        !self.root.exists() || self.present_place().is_some_and(|place| place != self.root && place.is_dir())
    }

    /// Only Linux tells where an open folder is now.
    #[cfg(target_os = "linux")]
    fn present_place(&self) -> Option<PathBuf> {
        use std::os::fd::AsRawFd;
        fs::read_link(format!("/proc/self/fd/{}", self.handle.as_ref()?.as_raw_fd())).ok()
    }

    #[cfg(not(target_os = "linux"))]
    fn present_place(&self) -> Option<PathBuf> {
        None
    }
}

impl Folder {
    pub(super) fn drop_anchor(&self) {
        if let (Ok(story), Ok(root)) = (fs::canonicalize(&self.given), fs::canonicalize(self.prose.join("."))) {
            self.anchor.get_or_init(|| Anchor { story, handle: File::open(&root).ok(), root });
        }
    }

    pub(super) fn check_in_place(&self) -> Result<()> {
        match self.anchor.get() {
            Some(anchor) if anchor.has_moved() => Err(Error::Moved(anchor.root.clone())),
            _ => Ok(()),
        }
    }

    /// The story in its new place, if its folder has been renamed or moved on the same disk. A record that lay beside
    /// the folder is brought along.
    pub fn follow(&self) -> Option<Folder> {
        let anchor = self.anchor.get().filter(|anchor| anchor.has_moved())?;
        let is_thrown_away =
            |root: &PathBuf| root.iter().any(|it| it == "Trash" || it.to_string_lossy().starts_with(".Trash"));
        let root = anchor.present_place().filter(|root| root.is_dir() && !is_thrown_away(root))?;
        let moved = |path: &Path| path.strip_prefix(&anchor.root).map_or(path.to_owned(), |inner| root.join(inner));
        let (given, home) = match &self.kind {
            Kind::Project => (root.clone(), root.clone()),
            Kind::LooseFile(name) => (root.join(name), moved(&self.home)),
            Kind::LooseFolder => (root.clone(), root.with_added_extension("throughline")),
        };
        if self.kind == Kind::LooseFolder && self.home.exists() && !home.exists() {
            fs::rename(&self.home, &home).ok()?;
        }
        let folder = Folder { given, prose: root, home, anchor: Default::default(), ..self.clone() };
        folder.drop_anchor();
        Some(folder)
    }

    /// Makes the folder that git ignores. It has copies of the text, so it is as private as the most private file.
    pub(super) fn make_private(&self) -> Result<PathBuf> {
        self.check_in_place()?;
        let private = self.private();
        fs::create_dir_all(&private).map_err(unwritable(&private))?;
        let names = self.names().unwrap_or_default();
        // Not every disk has modes, and another user's folder is theirs to close.
        let _ = access::close_like(&private, names.iter().filter_map(|name| fs::metadata(self.path(name)).ok()));
        if !private.join(".gitignore").exists() {
            fs::write(private.join(".gitignore"), "*\n").map_err(unwritable(&private))?;
        }
        Ok(private)
    }

    /// Writes a file of our own, in the record or in its private folder.
    pub(super) fn write_own(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.check_in_place()?;
        if path.starts_with(self.private()) && !self.private().join(".gitignore").exists() {
            self.make_private()?;
        }
        atomic::write(path, bytes).map_err(unwritable(path))
    }
}
