//! Telling what a file is by what is in it.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;

use super::archive::{Archive, ZIP};
use super::bundle::Bundle;
use super::chat::{self, Chat};
use super::document::{Block, Document, Left};
use super::xml::Element;
use super::{
    ai_dungeon, card, docx, epub, manuskript, novelai, novelwriter, odt, read_whole, rtf, scrivener, world_info,
};
use crate::manuscript::files::{Placed, Role, in_words, is_prose_name, stem};
use crate::manuscript::{counted, decode};

/// The container of old Word files, and of encrypted new ones.
const COMPOUND: &[u8] = b"\xD0\xCF\x11\xE0";
const JPEG: &[u8] = b"\xFF\xD8\xFF";
/// Each gives World Info, if the JSON is of its kind.
const LORE: [fn(&Value) -> Option<Value>; 3] = [novelai::read, ai_dungeon::read, world_info::read];

const LARGEST_TEXT: usize = 64 << 20;
const MOST_VALUES: usize = 3_000_000;

pub enum Outside {
    Manuscript(Document),
    /// As World Info.
    Lore(Value),
    Card(Value, Left),
    Chat(Chat),
    Tale(novelai::Tale),
}

/// Another program's project: its folder, and the name of the file that lists its documents.
fn bundle_at(path: &Path) -> Option<(PathBuf, String)> {
    let is_list = |name: &String| {
        name == novelwriter::PROJECT
            || name == manuskript::MARKER
            || name.to_lowercase().ends_with(".scrivx") && !name.starts_with('.')
    };
    // Unless it is zipped, Manuskript's own file only stands for the folder beside it.
    let beside = path.with_extension("");
    if has_extension(path, &["msk"]) && beside.join(manuskript::MARKER).is_file() && !start_of(path).starts_with(ZIP) {
        return bundle_at(&beside);
    }
    if path.is_dir() {
        let names = std::fs::read_dir(path).ok()?.flatten().filter_map(|it| it.file_name().into_string().ok());
        // A sync tool's copy of the binder has a longer name.
        return Some((path.into(), names.filter(is_list).min_by_key(|name| (name.len(), name.clone()))?));
    }
    Some((
        std::path::absolute(path).ok()?.parent()?.into(),
        path.file_name()?.to_str().map(String::from).filter(is_list)?,
    ))
}

/// The file or folder that a manuscript is, if it is one that must be converted to be read.
pub fn converted_at(path: &Path) -> Option<PathBuf> {
    let is_packed = [ZIP, rtf::RTF, COMPOUND].iter().any(|magic| unmarked(&start_of(path)).starts_with(magic));
    let is_other =
        is_packed || path.is_file() && has_extension(path, &["fodt", "msk"]) || !documents_in(path).is_empty();
    bundle_at(path).map(|it| it.0).or(is_other.then(|| path.into()))
}

pub fn is_named_as_lore(path: &Path) -> bool {
    has_extension(path, &["json", "jsonl", "lorebook", "story", "scenario"])
}

fn has_extension(path: &Path, any: &[&str]) -> bool {
    path.extension().is_some_and(|own| any.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

fn start_of(path: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    let _ = path.is_file().then(|| std::fs::File::open(path)?.take(8).read_to_end(&mut start));
    start
}

/// In order, the files of a folder that has a word processor's file for each chapter and no other prose.
fn documents_in(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<String> =
        entries.filter_map(|it| it.file_name().into_string().ok()).filter(|it| !it.starts_with(['.', '~'])).collect();
    let is_prose =
        |name: &String| is_prose_name(name) && !["readme", "license"].contains(&stem(name).to_lowercase().as_str());
    if names.iter().any(|name| is_prose(name) || folder.join(name).is_dir()) {
        return Vec::new();
    }
    names.retain(|name| has_extension(Path::new(name), &["docx", "odt", "rtf"]));
    let end = |name: &str| {
        i8::from(name.to_lowercase().starts_with("epilog")) - i8::from(name.to_lowercase().starts_with("prolog"))
    };
    names.sort_by(|a, b| end(a).cmp(&end(b)).then(natord::compare_ignore_case(a, b)));
    if names.len() > 1 { names } else { Vec::new() }
}

fn of_documents(folder: &Path) -> Result<Option<Outside>> {
    let mut book = Document { blocks: vec![Block::StoryStarts], ..Document::default() };
    for name in documents_in(folder) {
        let Some(Outside::Manuscript(own)) =
            of_bytes(&folder.join(&name)).with_context(|| format!("its file {name}"))?
        else {
            bail!("its file {name} is not a manuscript. Move it out of the folder");
        };
        let heading = Placed::new(&name, Role::Chapter, "").naming.heading;
        book.add_chapter(
            Some(heading.trim_start_matches("1. ")).filter(|it| !it.is_empty()).unwrap_or(stem(&name)).into(),
            own,
        );
    }
    Ok((book.blocks.len() > 1).then_some(Outside::Manuscript(book)))
}

/// One chapter in a word processor's format or in HTML, as Markdown.
pub fn chapter_at(path: &Path) -> Option<String> {
    let mut document = if has_extension(path, &["html"]) {
        epub::read_alone(&Element::parse(&decode(&read_whole(path).ok()?).ok()?.0).ok()?)
    } else {
        let Some(Outside::Manuscript(document)) = of_bytes(path).ok()? else { return None };
        document
    };
    document.blocks.retain(|block| !matches!(block, Block::StoryStarts | Block::StoryEnds));
    Some(document.markdown())
}

fn of_manuskript(names: Vec<String>, mut text: impl FnMut(&str) -> Result<String>) -> Result<Outside> {
    let has_revisions = names.iter().any(|name| name == "revisions.xml");
    let files = names.into_iter().filter(|name| manuskript::is_read(name)).map(|name| Ok((name.clone(), text(&name)?)));
    manuskript::read(&files.collect::<Result<_>>()?, has_revisions).map(Outside::Manuscript)
}

fn unmarked(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes)
}

/// JSON takes many times its size in memory, so its values are counted before it is parsed.
pub(super) fn bounded(json: &[u8]) -> Result<&[u8]> {
    let is_within = memchr::memchr3_iter(b',', b'[', b'{', json).nth(MOST_VALUES).is_none();
    ensure!(is_within, "it has over {}. Split it", counted(MOST_VALUES, "value"));
    Ok(json)
}

fn of_json(json: Value, left: Left) -> Result<Outside> {
    if let Some(tale) = novelai::read_tale(&json) {
        return tale.map(Outside::Tale);
    }
    match LORE.iter().find_map(|read| read(&json)) {
        Some(book) => Ok(Outside::Lore(book)),
        None if card::read(&json).is_some() => Ok(Outside::Card(json, left)),
        None => bail!("it is JSON, but neither a character card nor World Info, story cards or a file of NovelAI's"),
    }
}

fn of_archive(bytes: &[u8]) -> Result<Outside> {
    let mut archive = Archive::open(bytes)?;
    if archive.has("META-INF/container.xml") {
        epub::read(&mut archive).map(Outside::Manuscript)
    } else if archive.has("_rels/.rels") || archive.has("word/document.xml") {
        docx::read(&mut archive).map(Outside::Manuscript)
    } else if archive.has("card.json") {
        let (json, mut left) =
            (serde_json::from_slice(bounded(archive.text("card.json")?.as_bytes())?), Left::default());
        left.add("picture or sound", archive.names_in("assets/").len());
        of_json(json.map_err(|error| anyhow!("its card.json is damaged: {error}. Download it again"))?, left)
    } else if archive.has("content.xml") || archive.has("encrypted-package") {
        odt::read(&mut archive).map(Outside::Manuscript)
    } else if archive.has(manuskript::MARKER) || archive.has("outline.xml") {
        of_manuskript(archive.names_in(""), |name| archive.text(name))
    } else {
        bail!(
            "it is a zip archive, but not a Word or ODT file, an EPUB, a Manuskript project or a character card. Unpack it first"
        )
    }
}

fn of_bytes(path: &Path) -> Result<Option<Outside>> {
    let (bytes, extension) = (read_whole(path)?, path.extension().unwrap_or_default().to_string_lossy().to_lowercase());
    let has =
        |text: &str| memchr::memmem::find(&bytes, &text.bytes().flat_map(|it| [it, 0]).collect::<Vec<_>>()).is_some();
    // Some CHARX files are a JPEG with the archive after it.
    let is_after_picture = bytes.starts_with(JPEG) && memchr::memmem::find(&bytes, ZIP).is_some();
    if bytes.starts_with(ZIP) || is_after_picture || extension == "charx" {
        return of_archive(&bytes).map(Some);
    } else if unmarked(&bytes).starts_with(rtf::RTF) {
        return rtf::read(unmarked(&bytes)).map(|it| Some(Outside::Manuscript(it)));
    } else if bytes.starts_with(COMPOUND) && (has("EncryptedPackage") || extension == "docx") {
        bail!(
            "it is encrypted with a password, or is not a .docx file at all. In Word, save a copy as .docx without one"
        );
    } else if bytes.starts_with(COMPOUND) {
        bail!("it is in Word's old .doc format. Save it as .docx");
    } else if extension == "msk" {
        bail!("it is a Manuskript project whose folder is not beside it. Put the two together, or save it as one file");
    } else if bytes.starts_with(card::PNG) || bytes.starts_with(JPEG) {
        let json = card::in_picture(&bytes).ok_or_else(|| {
            anyhow!("it is a picture with no character card or lorebook in it, or a damaged one. Download it again")
        })?;
        return of_json(json, Left::default()).map(Some);
    }
    ensure!(bytes.len() <= LARGEST_TEXT, "it is over {} MiB of text. Split it", LARGEST_TEXT >> 20);
    let decoded = decode(&bytes).map(|it| it.0);
    if decoded.is_err() && ["docx", "odt", "epub", "rtf"].contains(&extension.as_str()) {
        bail!("it is damaged: it does not start as a .{extension} file does. Copy or save it again");
    }
    let (text, is_named_so) =
        (decoded.unwrap_or_default().replace("\r\n", "\n").replace('\r', "\n"), is_named_as_lore(path));
    if extension == "fodt" {
        let tree = Element::parse(&text).map_err(|cause| anyhow!("it is damaged: {cause}. Copy or save it again"))?;
        return odt::read_trees(&tree, &tree, &tree).map(|it| Some(Outside::Manuscript(it)));
    }
    match serde_json::from_slice::<Value>(bounded(text.as_bytes())?) {
        _ if chat::is_chat(&text) => chat::read(&text).map(|it| Some(Outside::Chat(it))),
        Ok(json) if is_named_so || json.is_object() || json.is_array() => of_json(json, Left::default()).map(Some),
        Err(error) if is_named_so || text.trim_start().starts_with("{\"") => {
            bail!("it is not valid JSON: {error}. Export it again")
        }
        _ => Ok(None),
    }
}

/// `None` for Markdown, plain text or a folder of them. An error says why, and leaves naming the file to the caller.
pub fn recognise(path: &Path) -> Result<Option<Outside>> {
    match bundle_at(path) {
        Some((folder, list)) if list == novelwriter::PROJECT => {
            Ok(Some(Outside::Manuscript(novelwriter::read(&Bundle::at(&folder)?)?)))
        }
        Some((folder, list)) if list == manuskript::MARKER => {
            let bundle = Bundle::at(&folder)?;
            of_manuskript(bundle.names_in(""), |name| Ok(bundle.text(name)?.unwrap_or_default())).map(Some)
        }
        Some((folder, list)) => Ok(Some(Outside::Manuscript(scrivener::read(&Bundle::at(&folder)?, &list)?))),
        None if path.is_file() => {
            let mut outside = of_bytes(path)?;
            if let Some(Outside::Card(card, _)) = &mut outside {
                card::name_if_nameless(card, &in_words(&path.file_stem().unwrap_or_default().to_string_lossy()));
            }
            Ok(outside)
        }
        None => of_documents(path),
    }
}
