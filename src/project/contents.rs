//! The decoded text of every file of a story, and the manuscript and record that it amounts to.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use super::record::{self, BRANCHES, CARD, Goal, LORE, MANIFEST, Manifest, is_record};
use super::{Files, Folder, Result, unreadable};
use crate::check::Settings;
use crate::ledger::{Canon, ModelWork, stable_id};
use crate::manuscript::{Encoding, Listing, SourceFile, decode};

/// Being `Eq`, two that share their text are equal without it being read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text {
    pub text: Arc<String>,
    pub encoding: Encoding,
}

/// Cheap to clone, so a job can take the story as it stood.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contents {
    pub texts: BTreeMap<String, Text>,
    /// The books before this one in its series, or why each could not be read.
    pub earlier: Vec<std::result::Result<Arc<EarlierBook>, String>>,
    pub models: Arc<ModelWork>,
    /// The book is taken to end with the draft of its next chapter.
    pub shows_draft: bool,
    /// The chapter, from 0, whose text is a revision on trial.
    pub tried_on: Option<usize>,
    fallback_title: String,
}

#[derive(Debug)]
pub struct EarlierBook {
    pub contents: Contents,
    /// Its cast and its final facts, once it has been read.
    pub legacy: OnceLock<Canon>,
}

impl PartialEq for EarlierBook {
    fn eq(&self, other: &EarlierBook) -> bool {
        self.contents == other.contents
    }
}

#[derive(Clone, Debug, Default)]
pub struct Work {
    pub title: String,
    pub byline: record::Byline,
    /// The ids of the imports that a revised copy may have grown from.
    pub imports: Vec<String>,
    /// In reading order.
    pub files: Vec<SourceFile>,
    pub canon: Canon,
    pub settings: Settings,
    pub goal: Goal,
    pub earlier_books: Vec<String>,
    /// These three are only parsed where they are needed. Each book of lore comes with its file's name.
    pub lore: Vec<(String, Arc<String>)>,
    pub card: Arc<String>,
    pub branches: Arc<String>,
    /// The name of one of the user's model profiles.
    pub profile: Option<String>,
    /// Faults in the record, each with its file and line. The rest of the record is still used.
    pub warnings: Vec<String>,
}

impl Contents {
    /// An earlier book's own list of earlier books is not followed, so no series can loop.
    pub(super) fn decode(folder: &Folder, files: &Files) -> Result<Contents> {
        let mut contents = Contents::decode_alone(folder, files)?;
        let read = |path: String| {
            let book = Folder::locate(&folder.path(MANIFEST).with_file_name(&path));
            let contents = book.and_then(|book| Contents::decode_alone(&book, &book.read_files()?));
            let fault = |error| format!("{MANIFEST}: the earlier book “{path}” is left out: {error}");
            contents.map(|contents| Arc::new(EarlierBook { contents, legacy: OnceLock::new() })).map_err(fault)
        };
        contents.earlier =
            Manifest::read(contents.text(MANIFEST), &mut Vec::new()).earlier_books.into_iter().map(read).collect();
        Ok(contents)
    }

    fn decode_alone(folder: &Folder, files: &Files) -> Result<Contents> {
        let mut contents = Contents::empty(folder);
        for (name, bytes) in files {
            let (text, encoding) = decode(bytes).map_err(|error| unreadable(&folder.path(name), error))?;
            contents.texts.insert(name.clone(), Text { text: Arc::new(text), encoding });
        }
        record::check_format(contents.text(MANIFEST), &folder.path(MANIFEST))?;
        contents.models = Arc::new(folder.model_work());
        Ok(contents)
    }

    pub(super) fn encode(&self) -> Files {
        self.texts.iter().map(|(name, text)| (name.clone(), text.encoding.encode(&text.text).0)).collect()
    }

    pub fn empty(folder: &Folder) -> Contents {
        Contents { fallback_title: folder.name(), ..Contents::default() }
    }

    pub fn without_draft(&self) -> Contents {
        Contents { shows_draft: false, ..self.clone() }
    }

    pub fn text(&self, name: &str) -> &str {
        self.texts.get(name).map_or("", |text| &text.text)
    }

    /// Replaces a file's text and keeps its encoding.
    pub fn set(&mut self, name: &str, text: String) {
        self.texts.entry(name.to_owned()).or_default().text = Arc::new(text);
    }

    pub(super) fn prose_names(&self) -> impl Iterator<Item = &String> {
        self.texts.keys().filter(|name| !is_record(name))
    }

    pub fn is_blank(&self) -> bool {
        self.prose_names().all(|name| self.text(name).trim().is_empty())
    }

    pub fn work(&self) -> Work {
        let mut warnings = Vec::new();
        let manifest = Manifest::read(self.text(MANIFEST), &mut warnings);
        let mut names: Vec<&String> = self.prose_names().collect();
        // A prologue comes first and an epilogue last, wherever the alphabet would put them.
        let end = |name: &str| {
            let stem = name.rsplit('/').next().unwrap_or(name).to_lowercase();
            i8::from(stem.starts_with("epilog")) - i8::from(stem.starts_with("prolog"))
        };
        names.sort_by(|a, b| end(a).cmp(&end(b)).then(natord::compare_ignore_case(a, b)));
        let listed: BTreeMap<&str, usize> =
            manifest.chapters.iter().enumerate().map(|(at, it)| (it.file.as_str(), at)).collect();
        names.sort_by_key(|name| listed.get(name.as_str()).copied().unwrap_or(usize::MAX));
        for absent in manifest.chapters.iter().filter(|it| !self.texts.contains_key(&it.file)) {
            warnings
                .push(format!("{MANIFEST} lists {}, which is not there. Restore it, or remove its entry", absent.file));
        }
        warnings.extend(self.earlier.iter().filter_map(|book| book.clone().err()));
        warnings.extend(self.models.faults.iter().cloned().chain(self.unmerged()));
        let source = |name: &String| {
            let listing = match listed.get(name.as_str()).map(|&at| &manifest.chapters[at]) {
                _ if manifest.play.is_some() => Listing::Played,
                None => Listing::Unlisted,
                Some(entry) if entry.matter => Listing::Matter,
                Some(entry) => Listing::Chapter(entry.id.clone().unwrap_or_else(|| stable_id(&[name]))),
            };
            SourceFile { name: name.clone(), text: self.texts[name].text.clone(), listing }
        };
        let mut canon = Canon { is_finished: manifest.is_finished, ..record::read_canon(self, &mut warnings) };
        (canon.writing.instructions, canon.writing.rubric) = (manifest.instructions, manifest.rubric);
        let (files, shared) = (names.into_iter().map(source).collect(), |name: &str| {
            self.texts.get(name).map(|it| it.text.clone()).unwrap_or_default()
        });
        canon.play = manifest.play;
        Work {
            files,
            lore: self
                .texts
                .keys()
                .filter(|name| name.starts_with(LORE))
                .map(|name| (name.clone(), shared(name)))
                .collect(),
            card: shared(CARD),
            branches: shared(BRANCHES),
            canon,
            title: manifest.title.unwrap_or_else(|| self.fallback_title.clone()),
            byline: manifest.byline,
            imports: manifest.imports,
            settings: manifest.rules,
            goal: manifest.goal,
            earlier_books: manifest.earlier_books,
            profile: manifest.profile,
            warnings,
        }
    }
}
