//! Bringing in a manuscript, a revised copy of one, lore or a chat. The source is only ever read.

mod lore;
mod moved;
mod pairing;
mod revision;
mod split;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};

pub use lore::{add_card, card_at};
pub use revision::as_exchanged;
pub use split::{Adjustments, Role, Row};

use super::create::{found, is_vacant, start};
use super::play::{self, Beginning};
use crate::formats::{self, Left, Outside};
use crate::ledger::Note;
use crate::manuscript::{Listing, Manuscript, SourceFile, counted, one_line};
use crate::project::{self, Change, Contents, Error, Exchange, Folder, Writer};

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

fn convert(path: &Path) -> Result<String, String> {
    match formats::recognise(path).map_err(|cause| format!("{cause:#}"))? {
        Some(Outside::Manuscript(document)) => Ok(document.markdown()),
        _ => Err("it is not a manuscript. `throughline import` brings it into a project".into()),
    }
}

/// A project, loose text, or a manuscript in any format that can be imported.
pub fn locate(path: &Path) -> project::Result<Folder> {
    match formats::converted_at(path).filter(|_| !Folder::is_project(path)) {
        Some(whole) => Folder::converted(&whole, convert),
        None if formats::is_named_as_lore(path) && path.is_file() => Folder::converted(path, convert),
        None => Folder::locate(path),
    }
}

/// A manuscript, as it has been read.
struct Arrival {
    files: Vec<SourceFile>,
    title: String,
    author: Option<String>,
    notes: Vec<Note>,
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
        let folder = Folder::project(into);
        if Folder::is_project(into) {
            let imported = self.with(&folder, &mut Writer::open(&folder, &folder.read()?)?)?;
            return Ok((folder, imported));
        }
        let mut contents = Import::target(into)?;
        let imported = self.make(&folder, &mut contents)?;
        found(&folder, &contents)?;
        folder.keep_exchange(&imported.exchange);
        folder.shelve_all(&imported.models)?;
        Ok((folder, imported))
    }

    /// Adds to a project that is already open, as one operation.
    pub fn with(&self, folder: &Folder, writer: &mut Writer) -> Result<Imported> {
        let before = writer.contents()?;
        let mut after = before.clone();
        let (imported, name) = (self.make(folder, &mut after)?, self.source.file_name().unwrap_or_default());
        writer.commit(&Change::between(&before, &after, format!("Import {}", one_line(&name.to_string_lossy()))))?;
        folder.keep_exchange(&imported.exchange);
        folder.shelve_all(&imported.models)?;
        Ok(imported)
    }

    /// Writes nothing.
    pub fn preview(&self, into: &Path) -> Result<Imported> {
        self.make(&Folder::project(into), &mut Import::target(into)?)
    }

    fn target(into: &Path) -> Result<Contents> {
        if Folder::is_project(into) {
            return Ok(Folder::project(into).read()?);
        }
        ensure!(
            is_vacant(into),
            "{} is neither a throughline project nor empty. Name a new folder to import into",
            into.display()
        );
        Ok(Contents::empty(&Folder::project(into)))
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
        if is_new && !matches!(outside, None | Some(Outside::Manuscript(_))) {
            let blank = Beginning { premise: Some(String::new()), ..Beginning::default() };
            contents.start_manifest(&folder.name());
            start(contents, (!matches!(outside, Some(Outside::Lore(_)))).then_some(&blank))?;
        }
        let arrival = match outside {
            Some(Outside::Lore(book)) => return lore::add_book(contents, &source.name(), &book),
            Some(Outside::Card(card, left)) => return Ok(Imported { left: left.list(), ..add_card(contents, &card)? }),
            Some(Outside::Chat(chat)) => return lore::add_chat(contents, &chat),
            _ if contents.work().canon.play.is_some() => {
                bail!("a played story takes only cards, lore and chats. Import a manuscript into a novel")
            }
            Some(Outside::Manuscript(document)) => {
                let file =
                    SourceFile { name: source.name(), text: document.markdown().into(), listing: Listing::Unlisted };
                let (title, record) = (document.title.unwrap_or(source.name()), source.read()?);
                Arrival {
                    files: vec![file],
                    title,
                    author: document.author,
                    notes: document.notes,
                    left: document.left,
                    origin: document.origin,
                    record,
                }
            }
            None => {
                let mut record = source.read()?;
                record.work().canon.play.iter().for_each(|_| play::as_novel(&mut record));
                let work = record.work();
                Arrival {
                    files: work.files,
                    title: work.title,
                    author: work.byline.author,
                    notes: Vec::new(),
                    left: Left::default(),
                    origin: None,
                    record,
                }
            }
        };
        ensure!(!arrival.record.is_blank(), Error::Empty(self.source.clone()));
        self.add_manuscript(arrival, folder, contents)
    }

    fn add_manuscript(&self, arrival: Arrival, folder: &Folder, contents: &mut Contents) -> Result<Imported> {
        let rows = split::rows(&Manuscript::new(arrival.files), &self.adjustments)?;
        contents.start_manifest(&arrival.title);
        contents.adopt_record(&arrival.record);
        let work = contents.work();
        if let Some(author) = arrival.author.filter(|_| work.byline.author.is_none()) {
            contents.set_in_manifest("author", author.into())?;
        }
        let mut exchanges = if self.appends { Vec::new() } else { folder.exchanges() };
        exchanges.retain(|it| !it.is_import || work.imports.contains(&it.id()));
        // An editor may well put back words that we had earlier, so the nearest version is only a guess at the base.
        if let Some(origin) = arrival.origin.as_ref().filter(|origin| exchanges.iter().any(|it| it.id() == **origin)) {
            exchanges.retain(|it| it.id() == *origin || it.origin.as_ref() == Some(origin));
        }
        let revised = if self.appends { None } else { revision::merge(contents, &rows, &exchanges)? };
        let mut imported = revised.map_or_else(|| split::append(contents, &rows), Ok)?;
        imported.exchange.origin = arrival.origin;
        // An entry that is already there may have been edited here.
        let notes: Vec<&Note> =
            arrival.notes.iter().filter(|new| work.canon.notes.iter().all(|it| it.id != new.id)).collect();
        notes.iter().try_for_each(|note| contents.put_note(&note.id, Some(note)))?;
        imported.remarks.extend((!notes.is_empty()).then(|| {
            format!("The journal has {} from the notes on characters and places.", counted(notes.len(), "entry"))
        }));
        let mut imports = work.imports;
        imports.extend(Some(imported.exchange.id()).filter(|id| !imports.contains(id)));
        contents.set_in_manifest("imports", imports[imports.len().saturating_sub(MOST_IMPORTS)..].iter().collect())?;
        Ok(Imported { rows, left: arrival.left.list(), models: arrival.record.models, ..imported })
    }
}
