//! Starting a project.

use std::fs;
use std::path::Path;

use anyhow::{Result, bail};

use super::import::{add_card, card_at};
use crate::play::{self, Beginning};
use crate::project::{Contents, Folder, MANIFEST, Writer};

pub(super) fn is_vacant(path: &Path) -> bool {
    let is_hidden =
        |entry: std::io::Result<fs::DirEntry>| entry.is_ok_and(|it| it.file_name().to_string_lossy().starts_with('.'));
    !path.exists() || fs::read_dir(path).is_ok_and(|mut entries| entries.all(is_hidden))
}

pub(super) fn start(contents: &mut Contents, played: Option<&Beginning>) -> Result<()> {
    if let Some(beginning) = played {
        play::begin(contents, beginning)?;
        if let Some(path) = &beginning.card {
            add_card(contents, &card_at(path)?)?;
        }
        return Ok(());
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
    found(&folder, &contents).map(|()| folder)
}

/// Writes a new project. If that fails, whatever was made for it is taken away again.
pub fn found(folder: &Folder, contents: &Contents) -> Result<()> {
    let path = &folder.given;
    let topmost = path.ancestors().take_while(|it| !it.as_os_str().is_empty() && it.symlink_metadata().is_err()).last();
    let own = [".throughline", "chapters", "story", MANIFEST]
        .map(|name| path.join(name))
        .into_iter()
        .filter(|it| !it.exists());
    let made: Vec<_> = own.chain(topmost.map(Path::to_owned)).collect();
    if let Err(error) = Writer::found(folder, contents) {
        for path in &made {
            let _ = fs::remove_dir_all(path).or_else(|_| fs::remove_file(path));
        }
        return Err(error.into());
    }
    Ok(())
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
    folder.may_change("")?;
    let copy = folder.copy_in(place);
    let mut copied = contents.clone();
    for (name, text) in contents.texts.iter().filter(|(name, _)| folder.may_change(name).is_err()) {
        copied.texts.remove(name);
        copied.texts.insert(Path::new(name).with_extension("md").to_string_lossy().into(), text.clone());
    }
    Writer::found(&copy, &copied)?;
    copy.store_all_work(&contents.models)?;
    Ok(copy)
}
