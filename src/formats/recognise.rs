//! Telling what a file is by what is in it.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use serde_json::Value;

use super::archive::{Archive, ZIP};
use super::bundle::Bundle;
use super::chat::{self, Chat};
use super::document::{Document, Left};
use super::{ai_dungeon, card, docx, epub, novelai, novelwriter, read_whole, rtf, scrivener, world_info};
use crate::manuscript::{counted, decode};

/// The container of old Word files, and of encrypted new ones.
const COMPOUND: &[u8] = b"\xD0\xCF\x11\xE0";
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
}

/// Another program's project: its folder, and the name of the file that lists its documents.
fn bundle_at(path: &Path) -> Option<(PathBuf, String)> {
    let is_list = |name: &String| {
        name == novelwriter::PROJECT || name.to_lowercase().ends_with(".scrivx") && !name.starts_with('.')
    };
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
    let mut start = Vec::new();
    let _ = path.is_file().then(|| std::fs::File::open(path)?.take(8).read_to_end(&mut start));
    let is_packed = [ZIP, rtf::RTF, COMPOUND].iter().any(|magic| unmarked(&start).starts_with(magic));
    bundle_at(path).map(|it| it.0).or(is_packed.then(|| path.into()))
}

pub fn is_named_as_lore(path: &Path) -> bool {
    path.extension().is_some_and(|own| ["json", "jsonl", "lorebook"].iter().any(|it| own.eq_ignore_ascii_case(it)))
}

fn unmarked(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes)
}

/// JSON takes many times its size in memory, so its values are counted before it is parsed.
fn bounded(json: &[u8]) -> Result<&[u8]> {
    let is_within = memchr::memchr3_iter(b',', b'[', b'{', json).nth(MOST_VALUES).is_none();
    ensure!(is_within, "it has over {}. Split it", counted(MOST_VALUES, "value"));
    Ok(json)
}

fn of_json(json: Value, left: Left) -> Result<Outside> {
    match LORE.iter().find_map(|read| read(&json)) {
        Some(book) => Ok(Outside::Lore(book)),
        None if card::read(&json).is_some() => Ok(Outside::Card(json, left)),
        None => bail!("it is JSON, but neither a character card nor World Info, a NovelAI lorebook or story cards"),
    }
}

fn of_archive(bytes: &[u8]) -> Result<Outside> {
    let mut archive = Archive::open(bytes)?;
    match () {
        _ if archive.has("META-INF/container.xml") => epub::read(&mut archive).map(Outside::Manuscript),
        _ if archive.has("_rels/.rels") || archive.has("word/document.xml") => {
            docx::read(&mut archive).map(Outside::Manuscript)
        }
        _ if archive.has("card.json") => {
            let (json, mut left) =
                (serde_json::from_slice(bounded(archive.text("card.json")?.as_bytes())?), Left::default());
            left.add("picture or sound", archive.count("assets/"));
            of_json(json.map_err(|error| anyhow!("its card.json is damaged: {error}. Download it again"))?, left)
        }
        _ if archive.has("content.xml") => bail!("it is an OpenDocument file. Save it as .docx"),
        _ => bail!("it is a zip archive, but not a Word file, an EPUB or a character card. Unpack it first"),
    }
}

fn of_bytes(path: &Path) -> Result<Option<Outside>> {
    let (bytes, extension) = (read_whole(path)?, path.extension().unwrap_or_default().to_string_lossy().to_lowercase());
    let has =
        |text: &str| memchr::memmem::find(&bytes, &text.bytes().flat_map(|it| [it, 0]).collect::<Vec<_>>()).is_some();
    // Some CHARX files are a JPEG with the archive after it.
    if bytes.starts_with(ZIP) || extension == "charx" {
        return of_archive(&bytes).map(Some);
    } else if unmarked(&bytes).starts_with(rtf::RTF) {
        return rtf::read(unmarked(&bytes)).map(|it| Some(Outside::Manuscript(it)));
    } else if bytes.starts_with(COMPOUND) && (has("EncryptedPackage") || extension == "docx") {
        bail!(
            "it is encrypted with a password, or is not a .docx file at all. In Word, save a copy as .docx without one"
        );
    } else if bytes.starts_with(COMPOUND) {
        bail!("it is in Word's old .doc format. Save it as .docx");
    } else if bytes.starts_with(card::PNG) {
        let json = card::in_picture(&bytes).ok_or_else(|| {
            anyhow!("it is a picture with no character card or lorebook in it, or a damaged one. Download it again")
        })?;
        return of_json(json, Left::default()).map(Some);
    }
    ensure!(bytes.len() <= LARGEST_TEXT, "it is over {} MiB of text. Split it", LARGEST_TEXT >> 20);
    let decoded = decode(&bytes).map(|it| it.0);
    if decoded.is_err() && ["docx", "epub", "rtf"].contains(&extension.as_str()) {
        bail!("it is damaged: it does not start as a .{extension} file does. Copy or save it again");
    }
    let (text, is_named_so) =
        (decoded.unwrap_or_default().replace("\r\n", "\n").replace('\r', "\n"), is_named_as_lore(path));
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
        Some((folder, list)) => Ok(Some(Outside::Manuscript(scrivener::read(&Bundle::at(&folder)?, &list)?))),
        None if path.is_file() => of_bytes(path),
        None => Ok(None),
    }
}
