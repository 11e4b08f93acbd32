//! Bringing in a manuscript, a revised copy of one, lore or a chat. The source is only ever read.

mod decisions;
mod lore;
mod markup;
mod moved;
mod pairing;
mod revision;
mod split;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};

use super::create::{found, is_vacant, start};
use crate::formats::{self, Left, Outside};
use crate::ledger::Note;
use crate::manuscript::{Listing, Manuscript, SourceFile, counted, files, one_line};
use crate::play::{self, Beginning};
use crate::project::{self, Change, Contents, Converted, Error, Exchange, Folder, Writer};
use crate::revision::files::{NOTES, safe_name};

pub use lore::{add_card, card_at};
pub use revision::as_exchanged;
pub use split::{Adjustments, Role, Row};

/// How many of a project's imports `throughline.toml` lists.
const MOST_IMPORTS: usize = 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Import {
    pub source: PathBuf,
    pub adjustments: Adjustments,
    /// Its chapters go after ours, even if they look like a revised copy of them.
    pub appends: bool,
}

/// What an import does, or would do.
#[derive(Clone, Default)]
pub struct Imported {
    /// How a manuscript is split.
    pub rows: Vec<Row>,
    /// Reads on from "Imported": "24 chapters (75,000 words)".
    pub came: String,
    /// Sentences on what else the author should know.
    pub remarks: Vec<String>,
    pub left: Vec<String>,
    /// For a revised copy: each file that changes, with its text before and after.
    pub revised: Option<Vec<[String; 3]>>,
    exchange: Exchange,
    models: std::sync::Arc<crate::ledger::ModelWork>,
}

impl Imported {
    pub fn describe(&self, is_done: bool) -> Vec<String> {
        let left = (!self.left.is_empty()).then(|| format!("Not carried over: {}.", self.left.join(", ")));
        let came = format!("{} {}.", if is_done { "Imported" } else { "This would import" }, self.came);
        std::iter::once(came).chain(self.remarks.clone()).chain(left).collect()
    }
}

fn recognise(path: &Path) -> Result<Option<Outside>> {
    formats::recognise(path).map_err(|cause| anyhow!("cannot read {}: {cause:#}", path.display()))
}

fn convert(path: &Path) -> Result<Converted, String> {
    match formats::recognise(path).map_err(|cause| format!("{cause:#}"))? {
        Some(Outside::Manuscript(document) | Outside::Tale(formats::novelai::Tale { document, .. })) => {
            Ok(Converted { text: document.markdown(), notes: note_files(&document.sheets) })
        }
        _ => Err("it is not a manuscript. `throughline import` brings it into a project".into()),
    }
}

/// Each sheet under a name of its own in the project's notes.
fn note_files(sheets: &[formats::Sheet]) -> BTreeMap<String, String> {
    let (mut files, mut taken) = (BTreeMap::new(), BTreeSet::new());
    for sheet in sheets {
        let [folder, name] = [&sheet.folder, &sheet.title].map(|it| safe_name(it).unwrap_or("Untitled".into()));
        let mut paths = (1..).map(|copy| {
            format!("{NOTES}/{folder}/{name}{}.md", if copy > 1 { format!(" {copy}") } else { String::new() })
        });
        files.extend(paths.find(|path| taken.insert(path.to_lowercase())).map(|path| (path, sheet.text.clone())));
    }
    files
}

/// A project, loose text, or a manuscript in any format that can be imported.
pub fn locate(path: &Path) -> project::Result<Folder> {
    match formats::converted_at(path).filter(|_| !Folder::is_project(path)) {
        Some(whole) => Folder::converted(&whole, convert),
        None if formats::is_named_as_lore(path) && path.is_file() => Folder::converted(path, convert),
        None => Ok(Folder::locate(path)?.reading_documents(formats::chapter_at)),
    }
}

/// Whether a path is named as a copy that has come back, and not as a folder for a new project.
pub fn is_a_copy(path: &Path) -> bool {
    let is_named_so = |own: &std::ffi::OsStr| {
        ["docx", "odt", "rtf", "epub", "md", "txt"].iter().any(|it| own.eq_ignore_ascii_case(it))
    };
    path.extension().is_some_and(is_named_so)
}

fn no_project(into: &Path) -> String {
    format!(
        "{} is neither a throughline project nor empty, and this is no revised copy of it. Name a new folder to import into",
        into.display()
    )
}

/// A manuscript, as it has been read.
struct Arrival {
    files: Vec<SourceFile>,
    title: String,
    author: Option<String>,
    notes: Vec<Note>,
    /// The author's notes, by the names that they get here.
    sheets: BTreeMap<String, String>,
    left: Left,
    /// The export that it says it came from.
    origin: Option<String>,
    /// Any record that the source has beside it.
    record: Contents,
}

impl Import {
    pub fn of(source: PathBuf) -> Import {
        Import { source, ..Import::default() }
    }

    /// Creates a project, or adds to one.
    pub fn run(&self, into: &Path) -> Result<(Folder, Imported)> {
        let folder = Import::story_at(into)?;
        if !is_vacant(into) {
            // A loose manuscript is to get no record from an import that fails.
            if folder.is_loose() {
                self.preview(into)?;
            }
            let imported = self.with(&folder, &mut Writer::open(&folder, &folder.read()?)?)?;
            return Ok((folder, imported));
        }
        let mut contents = Contents::empty(&folder);
        let imported = self.make(&folder, &mut contents)?;
        found(&folder, &contents)?;
        folder.keep_exchange(&imported.exchange);
        folder.store_all_work(&imported.models)?;
        Ok((folder, imported))
    }

    /// Adds to a project that is already open, as one operation.
    pub fn with(&self, folder: &Folder, writer: &mut Writer) -> Result<Imported> {
        let before = writer.contents()?;
        let mut after = before.clone();
        let (imported, name) = (self.make(folder, &mut after)?, self.source.file_name().unwrap_or_default());
        writer.commit(&Change::between(&before, &after, format!("Import {}", one_line(&name.to_string_lossy()))))?;
        folder.keep_exchange(&imported.exchange);
        folder.store_all_work(&imported.models)?;
        Ok(imported)
    }

    /// Writes nothing.
    pub fn preview(&self, into: &Path) -> Result<Imported> {
        let folder = Import::story_at(into)?;
        self.make(&folder, &mut if is_vacant(into) { Contents::empty(&folder) } else { folder.read()? })
    }

    /// A project that is there or is to be made, or a loose manuscript.
    fn story_at(into: &Path) -> Result<Folder> {
        if Folder::is_project(into) || is_vacant(into) {
            return Ok(Folder::project(into));
        }
        let folder = locate(into)?;
        folder.may_change("")?;
        match folder.read() {
            Err(Error::NoChapters(_)) => bail!(no_project(into)),
            other => Ok(other.map(|_| folder)?),
        }
    }

    fn make(&self, folder: &Folder, contents: &mut Contents) -> Result<Imported> {
        let (source, is_new) = (locate(&self.source)?, contents.texts.is_empty());
        ensure!(
            !source.is_converted() || !source.would_hold(&folder.given),
            "{} is inside {}, which an import never changes. Name a folder outside it",
            folder.given.display(),
            source.given.display()
        );
        let outside = if Folder::is_project(&self.source) { None } else { recognise(&self.source)? };
        ensure!(
            !folder.is_loose() || matches!(outside, None | Some(Outside::Manuscript(_))),
            no_project(&folder.given)
        );
        // A NovelAI story is a manuscript with lore, unless it was played or is to be.
        let (outside, beside) = match outside {
            Some(Outside::Tale(mut tale))
                if !tale.is_played && !tale.document.blocks.is_empty() && contents.work().play.is_none() =>
            {
                (Some(Outside::Manuscript(std::mem::take(&mut tale.document))), Some(tale))
            }
            other => (other, None),
        };
        if is_new && !matches!(outside, None | Some(Outside::Manuscript(_))) {
            let blank = Beginning { premise: Some(String::new()), ..Beginning::default() };
            let tale = if let Some(Outside::Tale(tale)) = &outside { Some(tale) } else { None };
            contents.start_manifest(&tale.and_then(|it| it.document.title.clone()).unwrap_or(folder.name()));
            let is_played = !matches!(outside, Some(Outside::Lore(_))) && tale.is_none_or(|it| it.is_played);
            start(contents, is_played.then_some(&blank))?;
        }
        let mut encodings = Vec::new();
        let arrival = match outside {
            Some(Outside::Lore(book)) => return lore::add_book(contents, &source.name(), &book),
            Some(Outside::Card(card, left)) => {
                let mut imported = add_card(contents, &card)?;
                imported.left.extend(left.list());
                return Ok(imported);
            }
            Some(Outside::Tale(tale)) => return lore::add_tale(contents, &source.name(), &tale),
            Some(Outside::Chat(chat)) => return lore::add_chat(contents, &chat),
            _ if contents.work().play.is_some() => {
                bail!("a played story takes only cards, lore and chats. Import a manuscript into a novel")
            }
            Some(Outside::Manuscript(document)) => {
                let file = SourceFile::new(&source.name(), document.markdown(), Listing::Unlisted);
                let (title, record) = (document.title.unwrap_or(source.name()), source.read()?);
                Arrival {
                    files: vec![file],
                    title,
                    author: document.author,
                    notes: document.notes,
                    sheets: note_files(&document.sheets),
                    left: document.left,
                    origin: document.origin,
                    record,
                }
            }
            None => {
                let mut record = source.read()?;
                if record.work().play.is_some() {
                    play::as_novel(&mut record);
                }
                let (work, mut left) = (record.work(), Left::default());
                for file in work.arrangement.with_role(files::Role::Ignored) {
                    left.name("ignored file", &file.name);
                }
                let moved = |(name, text): &(String, std::sync::Arc<String>)| {
                    (format!("{NOTES}/{}", name.trim_start_matches(&format!("{NOTES}/"))), text.to_string())
                };
                encodings = work
                    .warnings
                    .iter()
                    .filter(|it| it.contains("was read as") || it.contains("is left out"))
                    .cloned()
                    .collect();
                Arrival {
                    sheets: work.notes.iter().map(moved).collect(),
                    files: work.files,
                    title: work.title,
                    author: work.byline.author,
                    notes: Vec::new(),
                    left,
                    origin: None,
                    record,
                }
            }
        };
        ensure!(!arrival.record.is_blank(), Error::Empty(self.source.clone()));
        let mut imported = self.add_manuscript(arrival, folder, contents)?;
        if let Some(tale) = beside {
            let more = lore::add_tale(contents, &source.name(), &tale)?;
            imported.came += &format!(" and {}", more.came);
            imported.remarks.extend(more.remarks);
            imported.left.extend(more.left);
        }
        imported.remarks.extend(encodings.into_iter().map(|warning: String| warning + "."));
        Ok(imported)
    }

    fn add_manuscript(&self, arrival: Arrival, folder: &Folder, contents: &mut Contents) -> Result<Imported> {
        let rows = split::rows(&Manuscript::new(arrival.files), &self.adjustments)?;
        contents.start_manifest(&if folder.is_loose() { contents.work().title } else { arrival.title });
        contents.adopt_story_files(&arrival.record);
        let work = contents.work();
        if let Some(author) = arrival.author
            && work.byline.author.is_none()
        {
            contents.set_in_manifest("author", author.into())?;
        }
        let mut exchanges = if self.appends { Vec::new() } else { folder.exchanges() };
        exchanges.retain(|it| !it.is_import || work.imports.contains(&it.id()));
        // An editor may well put back words that we had earlier, so the nearest version is only a guess at the base.
        if let Some(origin) = arrival.origin.as_ref().filter(|origin| exchanges.iter().any(|it| it.id() == **origin)) {
            exchanges.retain(|it| it.id() == *origin || it.origin.as_ref() == Some(origin));
        }
        let revised = if self.appends { None } else { revision::merge(contents, folder, &rows, &exchanges)? };
        ensure!(revised.is_some() || !folder.is_loose(), no_project(&folder.given));
        let mut imported = revised.map_or_else(|| split::append(contents, &rows), Ok)?;
        imported.exchange.origin = arrival.origin;
        // An entry that is already there may have been edited here.
        let notes: Vec<&Note> =
            arrival.notes.iter().filter(|new| work.canon.notes.iter().all(|it| it.id != new.id)).collect();
        for note in &notes {
            contents.put_note(&note.id, Some(note))?;
        }
        if !notes.is_empty() {
            imported.remarks.push({
                format!("The journal has {} from the notes on characters and places.", counted(notes.len(), "entry"))
            });
        }
        let is_new = |(name, _): &(&String, &String)| !contents.has_file(name) && !folder.is_one_file();
        let (new, kept): (Vec<_>, Vec<_>) = arrival.sheets.iter().partition(is_new);
        let differing = kept.iter().filter(|(name, text)| contents.text(name) != *text).count();
        if !new.is_empty() {
            imported.remarks.push(format!("{NOTES}/ has {}.", counted(new.len(), "new note")));
        }
        if differing > 0 {
            imported
                .remarks
                .push(format!("The source has another version of {}. Yours is kept.", counted(differing, "note")));
        }
        for (name, text) in &new {
            contents.set(name, text.to_string());
        }
        let found = contents.arrangement();
        for (name, _) in new.iter().filter(|(name, _)| found.find(name).is_some_and(|it| it.role != files::Role::Note))
        {
            contents.choose_role(name, Some(files::Role::Note))?;
        }
        let mut imports = work.imports;
        imports.extend(Some(imported.exchange.id()).filter(|id| !imports.contains(id)));
        contents.set_in_manifest("imports", imports[imports.len().saturating_sub(MOST_IMPORTS)..].iter().collect())?;
        Ok(Imported { rows, left: arrival.left.list(), models: arrival.record.models, ..imported })
    }
}
