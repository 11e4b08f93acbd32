//! Starting a project, and bringing a manuscript into one.

use std::fs;
use std::path::Path;

use anyhow::{Result, bail};

use super::play::{self, Beginning};
use crate::manuscript::{Manuscript, counted, one_line};
use crate::project::{Change, Contents, Error, Folder, Writer};

fn is_vacant(path: &Path) -> bool {
    let is_hidden =
        |entry: std::io::Result<fs::DirEntry>| entry.is_ok_and(|it| it.file_name().to_string_lossy().starts_with('.'));
    !path.exists() || fs::read_dir(path).is_ok_and(|mut entries| entries.all(is_hidden))
}

fn start(contents: &mut Contents, played: Option<&Beginning>) -> Result<()> {
    if let Some(beginning) = played {
        return play::begin(contents, beginning);
    }
    contents.add_chapter("chapters/01.md".into(), "# Chapter 1\n\n".into())?;
    Ok(contents.write_out_rubric()?)
}

pub fn new_story(path: &Path, title: Option<&str>, played: Option<&Beginning>) -> Result<Folder> {
    if !is_vacant(path) {
        bail!(
            "{} already exists and is not empty. Choose another name, or open it with `throughline {0}`",
            path.display()
        );
    }
    let folder = Folder::project(path);
    let mut contents = Contents::empty(&folder);
    contents.start_manifest(title.unwrap_or(&folder.name()));
    start(&mut contents, played)?;
    Writer::found(&folder, &contents)?;
    Ok(folder)
}

pub struct Imported {
    pub folder: Folder,
    pub chapters: usize,
    pub words: usize,
    /// The files that hold the title page, preface, licence and the like.
    pub matter: Vec<String>,
    /// What came in, if it was a card or lore.
    pub lore: Option<String>,
}

impl Imported {
    pub fn describe(&self) -> String {
        if let Some(lore) = &self.lore {
            return lore.clone();
        }
        let kept = if self.matter.is_empty() {
            String::new()
        } else {
            format!(" Kept outside the chapters: {}.", self.matter.join(", "))
        };
        format!("Imported {} ({}).{kept}", counted(self.chapters, "chapter"), counted(self.words, "word"))
    }
}

/// Creates a project from a manuscript, or adds to one. The source is only read.
pub fn import(source: &Path, into: &Path) -> Result<Imported> {
    let folder = Folder::project(into);
    if Folder::is_project(into) {
        return import_with(source, &folder, &mut Writer::open(&folder, &folder.read()?)?);
    }
    if !is_vacant(into) {
        bail!("{} is neither a throughline project nor empty. Name a new folder to import into", into.display());
    }
    let mut contents = Contents::empty(&folder);
    let imported = split(source, &folder, &mut contents)?;
    Writer::found(&folder, &contents)?;
    Ok(imported)
}

/// Adds a manuscript to a project that is already open, as one operation.
pub fn import_with(source: &Path, folder: &Folder, writer: &mut Writer) -> Result<Imported> {
    let before = writer.contents()?;
    let mut after = before.clone();
    let imported = split(source, folder, &mut after)?;
    let name = source.file_name().unwrap_or_default().to_string_lossy();
    writer.commit(&Change::between(&before, &after, format!("Import {}", one_line(&name))))?;
    Ok(imported)
}

/// Gives each of the source's chapters a file, after those that the project has.
fn split(source: &Path, folder: &Folder, contents: &mut Contents) -> Result<Imported> {
    if let Some(json) = play::lore_in(source)? {
        if contents.texts.is_empty() {
            contents.start_manifest(&folder.name());
            let blank = Beginning { premise: Some(String::new()), ..Beginning::default() };
            start(contents, (!crate::formats::world_info::is_world_info(&json)).then_some(&blank))?;
        }
        let lore = Some(play::bring_in(contents, source, &json)?);
        return Ok(Imported { folder: folder.clone(), chapters: 0, words: 0, matter: Vec::new(), lore });
    } else if contents.work().canon.play.is_some() {
        bail!("a played story takes only cards and World Info. Import a manuscript into a novel");
    }
    let mut original = Folder::locate(source)?.read()?;
    original.work().canon.play.iter().for_each(|_| play::as_novel(&mut original));
    if original.is_blank() {
        return Err(Error::Empty(source.to_owned()).into());
    }
    let work = original.work();
    let book = Manuscript::new(work.files);
    contents.start_manifest(&work.title);
    contents.adopt_record(&original);
    folder.shelve_all(&original.models)?;
    let (mut number, mut matter) = (Manuscript::new(contents.work().files).chapters.len(), Vec::new());
    let width = (number + book.chapters.len()).to_string().len().max(2);
    for section in &book.sections {
        let text = book.files[section.file].text[section.bytes.clone()].to_owned();
        number += usize::from(section.chapter.is_some());
        let title = section.chapter.map_or(&section.name, |at| &book.chapters[at].title);
        let name = vacant_name(contents, &format!("chapters/{number:0width$}"), title);
        match section.chapter {
            Some(_) => contents.add_chapter(name, text)?,
            None if text.trim().is_empty() => {}
            None => {
                contents.add_matter(name.clone(), text)?;
                matter.push(name);
            }
        }
    }
    Ok(Imported { folder: folder.clone(), chapters: book.chapters.len(), words: book.words(), matter, lore: None })
}

/// A file name made only of letters, digits and hyphens, whatever the title holds.
pub(super) fn vacant_name(contents: &Contents, start: &str, title: &str) -> String {
    let title = title.to_lowercase().replace(['\'', '’'], "");
    let words = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(6);
    let stem: String = words.fold(start.to_owned(), |stem, word| format!("{stem}-{word}")).chars().take(56).collect();
    let mut names = (1..).map(|copy| if copy == 1 { format!("{stem}.md") } else { format!("{stem}-{copy}.md") });
    names.find(|name| !contents.texts.contains_key(name)).unwrap_or_default()
}

/// Writes the whole story to a new folder, for when its own cannot be written.
pub fn save_copy(contents: &Contents, folder: &Folder, place: &Path) -> Result<Folder> {
    if !is_vacant(place) {
        bail!("{} already exists and is not empty. Name a new folder", place.display());
    }
    let copy = folder.copy_in(place);
    Writer::found(&copy, contents)?;
    copy.shelve_all(&contents.models)?;
    Ok(copy)
}
