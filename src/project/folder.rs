//! Where a story's files are: in a project, or loose with their record beside them.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use super::anchor::Anchor;
use super::story_files::{MANIFEST, STORY_FOLDERS, is_story_file};
use super::{Contents, Error, Result, unreadable};
use crate::manuscript::Charset;
use crate::manuscript::files::{is_prose_name, stem};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) enum Kind {
    #[default]
    Project,
    LooseFile(String),
    LooseFolder,
}

#[derive(Clone, Debug)]
pub struct Folder {
    /// The path as the user gave it.
    pub given: PathBuf,
    /// The author's word on text that is not UTF-8, for this run.
    pub encoding: Option<Charset>,
    pub(super) prose: PathBuf,
    pub(super) home: PathBuf,
    /// Set once it has been read.
    pub(super) anchor: Arc<OnceLock<Anchor>>,
    /// Where text may go that cannot be saved here.
    pub rescue_places: Vec<PathBuf>,
    pub(super) kind: Kind,
    /// Set for a manuscript of another program's, which is only ever read.
    pub(super) converter: Option<Converter>,
    /// Its notes, as of its last conversion.
    pub(super) converted_notes: Arc<Mutex<Option<BTreeMap<String, String>>>>,
    pub(super) documents: super::documents::Documents,
    pub(super) parsed: Arc<super::model_work::Parsed>,
}

/// The Markdown that a manuscript would be imported as, and its notes by their names.
#[derive(Clone, Debug, Default)]
pub struct Converted {
    pub text: String,
    pub notes: BTreeMap<String, String>,
}

/// An error says why a file or a folder cannot be converted.
pub type Converter = fn(&Path) -> std::result::Result<Converted, String>;

static NAMED_ENCODING: OnceLock<Charset> = OnceLock::new();

/// For the rest of the run, text that is not UTF-8 is taken to be in this.
pub fn name_encoding(charset: Charset) {
    NAMED_ENCODING.get_or_init(|| charset);
}

impl Folder {
    pub fn locate(path: &Path) -> Result<Folder> {
        let real = fs::canonicalize(path).map_err(|error| match error.kind() {
            ErrorKind::NotFound => Error::Missing(path.to_owned()),
            _ => unreadable(path, error),
        })?;
        let mut beside = real.clone().into_os_string();
        beside.push(".throughline");
        let loose =
            |prose: &Path, kind| Folder { prose: prose.to_owned(), home: beside.into(), kind, ..Folder::project(path) };
        match (path.parent(), path.file_name().and_then(|name| name.to_str())) {
            _ if Folder::is_project(path) => Ok(Folder::project(path)),
            _ if real.is_dir() => Ok(loose(path, Kind::LooseFolder)),
            _ if !real.is_file() => Err(unreadable(path, "it is not an ordinary file. Save the text to a file first")),
            (Some(parent), Some(MANIFEST)) => Ok(Folder::project(parent)),
            (Some(parent), Some(name)) => Ok(loose(parent, Kind::LooseFile(name.to_owned()))),
            _ => Err(unreadable(path, "its name is not valid Unicode. Rename it")),
        }
    }

    /// A manuscript in another program's format, as if it were one loose file.
    pub fn converted(path: &Path, converter: Converter) -> Result<Folder> {
        let real = fs::canonicalize(path).map_err(|error| unreadable(path, error))?;
        let named = if path.file_name().is_some() { path } else { &real };
        let name = named
            .file_name()
            .and_then(|it| it.to_str())
            .ok_or_else(|| unreadable(path, "its name is not valid Unicode. Rename it"))?;
        let (prose, kind) = (named.parent().unwrap_or(named).to_owned(), Kind::LooseFile(name.into()));
        let home = real.with_added_extension("throughline");
        Ok(Folder { prose, home, kind, converter: Some(converter), ..Folder::project(path) })
    }

    /// Refuses a change to prose that is in another program's format.
    pub fn may_change(&self, name: &str) -> Result<()> {
        if self.is_document(name) {
            return Err(Error::Document(name.into()));
        }
        if self.is_converted() && !is_story_file(name) { Err(Error::Converted(self.given.clone())) } else { Ok(()) }
    }

    pub fn is_converted(&self) -> bool {
        self.converter.is_some()
    }

    pub fn is_project(path: &Path) -> bool {
        path.join(MANIFEST).is_file()
    }

    pub fn project(path: &Path) -> Folder {
        Folder {
            given: path.to_owned(),
            prose: path.to_owned(),
            home: path.to_owned(),
            kind: Kind::Project,
            encoding: NAMED_ENCODING.get().copied(),
            converter: None,
            converted_notes: Arc::default(),
            documents: Default::default(),
            parsed: Arc::default(),
            anchor: Arc::default(),
            rescue_places: super::rescue::usual_places(),
        }
    }

    pub fn is_loose(&self) -> bool {
        self.kind != Kind::Project
    }

    /// Whether the story is one file, so that a new chapter cannot have its own.
    pub fn is_one_file(&self) -> bool {
        matches!(self.kind, Kind::LooseFile(_))
    }

    /// Where a copy of this story would lie in another folder.
    pub fn copy_in(&self, place: &Path) -> Folder {
        let given = match &self.kind {
            Kind::Project => return Folder::project(place),
            Kind::LooseFile(name) => place.join(name),
            Kind::LooseFolder => place.to_owned(),
        };
        let home = std::path::absolute(&given).unwrap_or_default().with_added_extension("throughline");
        Folder { given, home, kind: self.kind.clone(), encoding: self.encoding, ..Folder::project(place) }
    }

    /// The folders that a new file of the story could appear in.
    pub(super) fn roots(&self) -> Vec<PathBuf> {
        let home = [".", "story"]
            .iter()
            .chain(&super::model_work::WORK_FOLDERS)
            .chain(&STORY_FOLDERS)
            .map(|name| self.home.join(name));
        [self.prose.join("."), self.prose.join("chapters")].into_iter().chain(home).collect()
    }

    pub(super) fn in_home(&self, name: &str) -> PathBuf {
        self.home.join(name)
    }

    /// The title to use when the record gives none.
    pub fn name(&self) -> String {
        let real = std::path::absolute(&self.given).unwrap_or_default();
        let name = if matches!(self.kind, Kind::LooseFile(_)) { real.file_stem() } else { real.file_name() };
        name.map_or("Untitled".into(), |name| name.to_string_lossy().into_owned())
    }

    /// Where a file of the story is on disk.
    pub fn path(&self, name: &str) -> PathBuf {
        let in_home = is_story_file(name) || name.starts_with(CONFLICTS);
        if in_home { self.home.join(name) } else { self.prose.join(name) }
    }

    /// Whether a file written at a path would be, or overwrite, a file of the story.
    pub fn would_hold(&self, path: &Path) -> bool {
        let real = |path: &Path| {
            let whole = std::path::absolute(path).unwrap_or_default();
            let nearest =
                whole.ancestors().find_map(|it| Some(it.canonicalize().ok()?.join(whole.strip_prefix(it).ok()?)));
            nearest.unwrap_or(whole)
        };
        let own = match &self.kind {
            Kind::LooseFile(name) => self.prose.join(name),
            Kind::LooseFolder if is_prose_name(&path.to_string_lossy()) => self.prose.join("."),
            Kind::LooseFolder => self.home.clone(),
            Kind::Project => self.prose.join("chapters"),
        };
        let documents = self.names().unwrap_or_default().into_iter().filter(|name| self.is_document(name));
        let mut all = [own, self.home.join("story"), self.path(MANIFEST)]
            .into_iter()
            .chain(documents.map(|name| self.path(&name)));
        all.any(|it| real(path).starts_with(real(&it)))
    }

    /// The part that git ignores: the store, the lock and the cursor's place.
    pub(super) fn private(&self) -> PathBuf {
        self.home.join(".throughline")
    }

    /// Reads every file of the story. Takes no lock and writes nothing.
    pub fn read(&self) -> Result<Contents> {
        self.drop_anchor();
        let mut files = self.read_files()?;
        self.overlay_unfinished(&mut files);
        self.check_size(&files)?;
        let mut contents = Contents::decode(self, &files)?;
        let arrangement = contents.arrangement();
        let has_no_story = arrangement.book().all(|file| stem(&file.name).eq_ignore_ascii_case("readme"));
        if has_no_story && let Some(inner) = self.foreign_project() {
            let cause = format!("its story is in another program's project. Open {} instead", inner.display());
            return Err(unreadable(&self.given, cause));
        }
        if arrangement.book().next().is_none() {
            return Err(Error::NoChapters(self.given.clone()));
        }
        contents.unread = self.unread_chapters(&arrangement);
        Ok(contents)
    }
}

/// Holds the other side's text when a file changes on disk and in the workstation at once.
pub(super) const CONFLICTS: &str = "story/conflicts/";
