//! Starting a project, and bringing a manuscript into one.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::manuscript::{Manuscript, counted, line_ending, one_line};
use crate::project::{Change, Contents, Error, Folder, Text, Writer};

fn is_vacant(path: &Path) -> bool {
    let is_hidden =
        |entry: std::io::Result<fs::DirEntry>| entry.is_ok_and(|it| it.file_name().to_string_lossy().starts_with('.'));
    !path.exists() || fs::read_dir(path).is_ok_and(|mut entries| entries.all(is_hidden))
}

pub fn new_story(path: &Path, title: Option<&str>) -> Result<Folder> {
    if !is_vacant(path) {
        bail!(
            "{} already exists and is not empty. Choose another name, or open it with `throughline {0}`",
            path.display()
        );
    }
    let folder = Folder::project(path);
    let mut contents = Contents::empty(&folder);
    contents.start_manifest(title.unwrap_or(&folder.name()));
    contents.add_chapter("chapters/01.md".into(), "# Chapter 1\n\n".into())?;
    Writer::found(&folder, &contents)?;
    Ok(folder)
}

pub struct Imported {
    pub folder: Folder,
    pub chapters: usize,
    pub words: usize,
    /// The files that hold the title page, preface, licence and the like.
    pub matter: Vec<String>,
}

impl Imported {
    pub fn describe(&self) -> String {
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
    let original = Folder::locate(source)?.read()?;
    if original.is_blank() {
        return Err(Error::Empty(source.to_owned()).into());
    }
    let work = original.work();
    let book = Manuscript::new(work.files);
    contents.start_manifest(&work.title);
    contents.adopt_record(&original);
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
    Ok(Imported { folder: folder.clone(), chapters: book.chapters.len(), words: book.words(), matter })
}

/// Adds an empty chapter after the last: as a file of its own in a project, or at the end of a loose manuscript.
pub fn add_chapter(contents: &mut Contents, folder: &Folder, title: &str) -> crate::project::Result<()> {
    let book = Manuscript::new(contents.work().files);
    let number =
        book.chapters.iter().rev().find_map(|it| it.written_number).map_or(book.chapters.len(), |it| it as usize) + 1;
    let title = one_line(title);
    let last = book.sections.iter().rfind(|it| it.chapter.is_some()).filter(|_| folder.is_loose());
    // The new heading is marked as the last one is, or the book's own way of marking chapters would be overruled.
    let previous = book
        .chapters
        .last()
        .filter(|_| last.is_some())
        .and_then(|it| Some((it.written_number, book.text(it.heading?))));
    let marks: String =
        previous.map_or("# ".into(), |(_, text)| text.chars().take_while(|c| matches!(c, '#' | ' ')).collect());
    let heading = match previous {
        Some((None, _)) if !title.is_empty() => title.clone(),
        Some((Some(_), text)) if !text.to_lowercase().contains("chap") => format!("{number}. {title}"),
        _ if title.is_empty() => format!("Chapter {number}"),
        _ => format!("Chapter {number}: {title}"),
    };
    let Some(last) = last else {
        return contents.add_chapter(
            vacant_name(contents, &format!("chapters/{number:02}"), &title),
            format!("{marks}{heading}\n\n"),
        );
    };
    let file = &book.files[last.file];
    let (before, after) = file.text.split_at(last.bytes.end);
    let added = format!("\n\n{marks}{}\n\n", heading.trim_end()).replace('\n', line_ending(&file.text));
    let prose = before.trim_end_matches(['\r', '\n']);
    contents
        .set(&file.name, [prose, &added, if after.is_empty() { "" } else { &before[prose.len()..] }, after].concat());
    Ok(())
}

/// A file name made only of letters, digits and hyphens, whatever the title holds.
fn vacant_name(contents: &Contents, start: &str, title: &str) -> String {
    let title = title.to_lowercase().replace(['\'', '’'], "");
    let words = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(6);
    let stem: String = words.fold(start.to_owned(), |stem, word| format!("{stem}-{word}")).chars().take(56).collect();
    let mut names = (1..).map(|copy| if copy == 1 { format!("{stem}.md") } else { format!("{stem}-{copy}.md") });
    names.find(|name| !contents.texts.contains_key(name)).unwrap_or_default()
}

/// Writes text that could not be saved in its own folder to a new one, in the home folder if possible.
pub fn rescue(files: &[(String, Text)]) -> Result<PathBuf> {
    let attempt = |place: PathBuf| -> std::io::Result<PathBuf> {
        let folder = tempfile::Builder::new().prefix("throughline-unsaved-").tempdir_in(place)?;
        files
            .iter()
            .try_for_each(|(name, text)| fs::write(folder.path().join(name.replace('/', "-")), text.text.as_bytes()))?;
        Ok(folder.keep())
    };
    let rescued =
        std::env::home_dir().and_then(|home| attempt(home).ok()).map_or_else(|| attempt(std::env::temp_dir()), Ok);
    rescued.context("your last changes could not be saved here, in your home folder or in the temporary folder")
}
