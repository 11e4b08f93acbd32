//! Where a story's files are: in a project, or loose with their record beside them.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::record::{MANIFEST, RECORD_FILES, RECORD_FOLDERS, is_record};
use super::{Contents, Error, Files, Result, unreadable};
use crate::manuscript::counted;

#[derive(Clone, Debug, PartialEq, Eq)]
enum Kind {
    Project,
    LooseFile(String),
    LooseFolder,
}

#[derive(Clone, Debug)]
pub struct Folder {
    /// The path as the user gave it.
    pub given: PathBuf,
    prose: PathBuf,
    record: PathBuf,
    kind: Kind,
    /// Set for a manuscript of another program's, which is only ever read.
    converter: Option<Converter>,
    pub(super) parsed: Arc<super::shelf::Parsed>,
}

/// Gives the Markdown that a file or a folder would be imported as, or why it cannot be.
pub type Converter = fn(&Path) -> std::result::Result<String, String>;

pub(super) const PROSE_EXTENSIONS: [&str; 4] = ["md", "markdown", "txt", "text"];
const DEEPEST: usize = 6;
/// In bytes: nearly three million words, which take most of a gigabyte to read.
const MOST_PROSE: usize = 16 << 20;
/// A paragraph costs memory however short it is.
const MOST_LINES: usize = 500_000;
const LARGEST_FILE: u64 = 64 << 20;

impl Folder {
    pub fn locate(path: &Path) -> Result<Folder> {
        let real = fs::canonicalize(path).map_err(|error| match error.kind() {
            ErrorKind::NotFound => Error::Missing(path.to_owned()),
            _ => unreadable(path, error),
        })?;
        let mut beside = real.clone().into_os_string();
        beside.push(".throughline");
        let loose = |prose: &Path, kind| Folder {
            given: path.to_owned(),
            prose: prose.to_owned(),
            record: beside.into(),
            kind,
            converter: None,
            parsed: Arc::default(),
        };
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
        let record = real.with_added_extension("throughline");
        Ok(Folder { given: path.to_owned(), prose, record, kind, converter: Some(converter), parsed: Arc::default() })
    }

    /// Refuses a change to prose that is in another program's format.
    pub fn may_change(&self, name: &str) -> Result<()> {
        if self.is_converted() && !is_record(name) { Err(Error::Converted(self.given.clone())) } else { Ok(()) }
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
            record: path.to_owned(),
            kind: Kind::Project,
            converter: None,
            parsed: Arc::default(),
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
        let record = std::path::absolute(&given).unwrap_or_default().with_added_extension("throughline");
        Folder {
            given,
            prose: place.to_owned(),
            record,
            kind: self.kind.clone(),
            converter: None,
            parsed: Arc::default(),
        }
    }

    /// The folders that a new file of the story could appear in.
    pub(super) fn roots(&self) -> Vec<PathBuf> {
        let record = [".", "story"]
            .iter()
            .chain(&super::shelf::SHELVES)
            .chain(&RECORD_FOLDERS)
            .map(|name| self.record.join(name));
        [self.prose.join("."), self.prose.join("chapters")].into_iter().chain(record).collect()
    }

    pub(super) fn in_record(&self, name: &str) -> PathBuf {
        self.record.join(name)
    }

    /// The title to use when the record gives none.
    pub fn name(&self) -> String {
        let real = std::path::absolute(&self.given).unwrap_or_default();
        let name = if matches!(self.kind, Kind::LooseFile(_)) { real.file_stem() } else { real.file_name() };
        name.map_or("Untitled".into(), |name| name.to_string_lossy().into_owned())
    }

    /// Where a file of the story is on disk.
    pub fn path(&self, name: &str) -> PathBuf {
        let in_record = is_record(name) || name.starts_with(CONFLICTS);
        if in_record { self.record.join(name) } else { self.prose.join(name) }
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
            Kind::LooseFolder => self.prose.join("."),
            Kind::Project => self.prose.join("chapters"),
        };
        [own, self.record.join("story"), self.path(MANIFEST)].iter().any(|it| real(path).starts_with(real(it)))
    }

    /// The part that git ignores: the store, the lock and the cursor's place.
    pub(super) fn private(&self) -> PathBuf {
        self.record.join(".throughline")
    }

    /// Reads every file of the story. Takes no lock and writes nothing.
    pub fn read(&self) -> Result<Contents> {
        let mut files = self.read_files()?;
        super::writer::overlay_intent(self, &mut files);
        let contents = Contents::decode(self, &files)?;
        if contents.prose_names().next().is_none() {
            return Err(Error::NoChapters(self.given.clone()));
        }
        Ok(contents)
    }

    pub(super) fn names(&self) -> Result<Vec<String>> {
        let mut names: Vec<String> =
            RECORD_FILES.iter().filter(|name| self.path(name).is_file()).map(|name| name.to_string()).collect();
        for folder in RECORD_FOLDERS {
            let entries = fs::read_dir(self.record.join(folder)).into_iter().flatten().flatten();
            let own = entries.filter(|it| it.path().is_file()).filter_map(|it| it.file_name().into_string().ok());
            names.extend(
                own.filter(|name| {
                    name.ends_with(if folder == super::LORE { ".json" } else { ".md" }) && !name.starts_with('.')
                })
                .map(|name| format!("{folder}{name}")),
            );
        }
        match &self.kind {
            Kind::LooseFile(name) => names.extend(self.path(name).exists().then(|| name.clone())),
            Kind::LooseFolder => self.list("", &mut names)?,
            Kind::Project if self.prose.join("chapters").is_dir() => self.list("chapters/", &mut names)?,
            Kind::Project => {}
        }
        Ok(names)
    }

    pub(super) fn read_file(&self, name: &str) -> Result<Vec<u8>> {
        let path = self.path(name);
        if let Some(convert) = self.converter.filter(|_| !is_record(name)) {
            return convert(&path).map(String::into_bytes).map_err(|cause| unreadable(&path, cause));
        } else if fs::metadata(&path).is_ok_and(|file| file.len() > LARGEST_FILE) {
            return Err(unreadable(&path, format!("it is over {} MiB. Split it", LARGEST_FILE >> 20)));
        }
        fs::read(&path).map_err(|error| unreadable(&path, error))
    }

    pub(super) fn read_files(&self) -> Result<Files> {
        let (mut files, mut size) = (Files::new(), (0, 0));
        for name in self.names()? {
            let bytes = self.read_file(&name)?;
            self.add_size(&mut size, &name, &bytes)?;
            files.insert(name, bytes);
        }
        Ok(files)
    }

    /// Adds a file to the bytes and lines of the prose so far, unless that passes a limit.
    fn add_size(&self, size: &mut (usize, usize), name: &str, bytes: &[u8]) -> Result<()> {
        if !is_record(name) {
            let [feeds, returns] = [b'\n', b'\r'].map(|end| memchr::memchr_iter(end, bytes).count());
            *size = (size.0 + bytes.len(), size.1 + feeds.max(returns));
        }
        let limit = match *size {
            (prose, _) if prose > MOST_PROSE => format!("{} MiB of text", MOST_PROSE >> 20),
            (_, lines) if lines > MOST_LINES => counted(MOST_LINES, "line"),
            _ if bytes.len() as u64 > LARGEST_FILE => format!("{} MiB in {name}", LARGEST_FILE >> 20),
            _ => return Ok(()),
        };
        Err(Error::TooLong(self.given.clone(), limit))
    }

    /// Nothing is written that could not be opened again.
    pub(super) fn check_size(&self, files: &Files) -> Result<()> {
        let mut size = (0, 0);
        files.iter().try_for_each(|(name, bytes)| self.add_size(&mut size, name, bytes))
    }

    fn list(&self, prefix: &str, names: &mut Vec<String>) -> Result<()> {
        let folder = self.prose.join(prefix);
        for entry in fs::read_dir(&folder).map_err(|error| unreadable(&folder, error))? {
            let path = entry.map_err(|error| unreadable(&folder, error))?.path();
            let extension = path.extension().and_then(|it| it.to_str()).unwrap_or_default().to_lowercase();
            let is_prose = PROSE_EXTENSIONS.contains(&extension.as_str()) && path.is_file();
            match path.file_name().and_then(|name| name.to_str()) {
                None if is_prose => return Err(unreadable(&path, "its name is not valid Unicode. Rename it")),
                Some(name) if name.starts_with(['.', '~']) || extension == "throughline" => {}
                Some(name) if is_prose && is_record(&format!("{prefix}{name}")) => {}
                Some(name) if is_prose => names.push(format!("{prefix}{name}")),
                Some(name) if path.is_dir() && prefix.matches('/').count() < DEEPEST => {
                    self.list(&format!("{prefix}{name}/"), names)?
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// Holds the other side's text when a file changes on disk and in the workstation at once.
pub(super) const CONFLICTS: &str = "story/conflicts/";
