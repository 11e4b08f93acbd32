//! The decoded text of every file of a story, and the manuscript and record that it amounts to.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use super::folder::Kind;
use super::roles::Evidence;
use super::story_files::{self, BRANCHES, CARD, Goal, LORE, MANIFEST, Manifest, is_story_file};
use super::{Error, Files, Folder, Result, unreadable};
use crate::check::Settings;
use crate::ledger::{Canon, ModelWork, Play, Writing, stable_id};
use crate::manuscript::files::{Arrangement, Placed, Role, last_part};
use crate::manuscript::{Edit, Encoding, Listing, SourceFile, counted, decode, decode_as, diff, yaml};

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
    is_encoding_named: bool,
    pub(super) kind: Kind,
    pub(super) evidence: Evidence,
    /// A warning for each file that looks like a chapter, and is of a kind that is not read.
    pub(super) unread: Vec<String>,
    /// Files outside the book that are not text: their bytes, and what is wrong.
    pub(super) undecoded: BTreeMap<String, (Arc<Vec<u8>>, String)>,
}

/// An edit that names its file, and the text that it expects to replace.
#[derive(Clone, Debug)]
pub struct Splice {
    pub file: String,
    pub edit: Edit,
    pub expected: String,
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
    pub byline: story_files::Byline,
    /// The ids of the imports that a revised copy may have grown from.
    pub imports: Vec<String>,
    /// In reading order.
    pub files: Vec<SourceFile>,
    /// The author's notes, each with its file's name.
    pub notes: Vec<(String, Arc<String>)>,
    /// Every file's role.
    pub arrangement: Arrangement,
    pub canon: Canon,
    /// The chapter loop's instructions, and what has passed its gates.
    pub writing: Writing,
    /// Only a played story has this.
    pub play: Option<Play>,
    /// What models have read, judged and scored.
    pub models: Arc<ModelWork>,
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
            let left_out = |error| format!("{MANIFEST}: the earlier book “{path}” is left out: {error}");
            contents.map(|contents| Arc::new(EarlierBook { contents, legacy: OnceLock::new() })).map_err(left_out)
        };
        contents.earlier =
            Manifest::read(contents.text(MANIFEST), &mut Vec::new()).earlier_books.into_iter().map(read).collect();
        Ok(contents)
    }

    pub(super) fn decode_alone(folder: &Folder, files: &Files) -> Result<Contents> {
        let mut contents = Contents::empty(folder);
        let settings = files.get(MANIFEST).and_then(|bytes| decode(bytes).ok()).unwrap_or_default().0;
        story_files::check_format(&settings, &folder.path(MANIFEST))?;
        let named = folder.encoding.or(Manifest::read(&settings, &mut Vec::new()).encoding);
        for (name, bytes) in files {
            match decode_as(bytes, named) {
                Ok((text, encoding)) => drop(contents.texts.insert(name.clone(), Text { text: text.into(), encoding })),
                Err(error) if is_story_file(name) => return Err(unreadable(&folder.path(name), error)),
                Err(error) => drop(contents.undecoded.insert(name.clone(), (bytes.clone().into(), error.to_string()))),
            }
        }
        if !contents.undecoded.is_empty() {
            for file in contents.arrangement().book() {
                if let Some((_, cause)) = contents.undecoded.get(&file.name) {
                    return Err(unreadable(&folder.path(&file.name), cause));
                }
            }
        }
        contents.models = Arc::new(folder.model_work());
        Ok(contents)
    }

    pub(super) fn encode(&self) -> Files {
        let texts = self.texts.iter().map(|(name, text)| (name.clone(), text.encoding.encode(&text.text).0));
        texts.chain(self.undecoded.iter().map(|(name, (bytes, _))| (name.clone(), bytes.to_vec()))).collect()
    }

    pub fn empty(folder: &Folder) -> Contents {
        Contents {
            fallback_title: folder.name(),
            is_encoding_named: folder.encoding.is_some(),
            kind: folder.kind.clone(),
            ..Contents::default()
        }
    }

    pub fn without_draft(&self) -> Contents {
        Contents { shows_draft: false, ..self.clone() }
    }

    pub fn text(&self, name: &str) -> &str {
        self.texts.get(name).map_or("", |text| &text.text)
    }

    /// Replaces a file's text and keeps its encoding.
    pub fn set(&mut self, name: &str, text: String) {
        if !is_story_file(name) && self.texts.contains_key(name) {
            self.evidence.forget(name);
        }
        self.texts.entry(name.to_owned()).or_default().text = Arc::new(text);
    }

    /// Makes edits that are in order within each file, or none if any does not find its text.
    pub fn splice(&mut self, splices: &[Splice]) -> Result<()> {
        if let Some(stale) =
            splices.iter().find(|it| self.text(&it.file).get(it.edit.bytes.clone()) != Some(&it.expected))
        {
            return Err(Error::Stale(stale.file.clone()));
        }
        for own in splices.chunk_by(|a, b| a.file == b.file) {
            let text = self.text(&own[0].file);
            self.set(&own[0].file, diff::edited(text, 0..text.len(), own.iter().map(|it| &it.edit)));
        }
        Ok(())
    }

    /// Whether a name is taken, even on a disk that does not tell capitals apart.
    pub fn has_file(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        self.texts.keys().chain(self.undecoded.keys()).any(|own| own.to_lowercase() == name)
    }

    pub(super) fn prose_names(&self) -> impl Iterator<Item = &String> {
        self.texts.keys().filter(|name| !is_story_file(name))
    }

    pub fn is_blank(&self) -> bool {
        self.arrangement().book().all(|file| self.text(&file.name).trim().is_empty())
    }

    /// Fails if some file could not be read again in an encoding.
    pub fn check_encoding(&self, charset: crate::manuscript::Charset) -> Result<()> {
        for (name, own) in self.texts.iter().filter(|(_, own)| own.encoding.is_guessed()) {
            decode_as(&own.encoding.encode(&own.text).0, Some(charset))
                .map_err(|error| unreadable(name.as_ref(), error))?;
        }
        Ok(())
    }

    /// Says which encoding was taken for each file that does not name its own, unless the author has named it.
    fn guesses(&self, arrangement: &Arrangement) -> Vec<String> {
        let mut guessed: BTreeMap<&str, Vec<&String>> = BTreeMap::new();
        for file in arrangement.files.iter().filter(|file| file.role != Role::Ignored) {
            if let Some(text) = self.texts.get(&file.name).filter(|text| text.encoding.is_guessed()) {
                guessed.entry(text.encoding.charset.name()).or_default().push(&file.name);
            }
        }
        let sentence = |(charset, names): (&str, Vec<&String>)| {
            let text = self.text(names[0]);
            let line = text.split(|c: char| !c.is_ascii()).next().unwrap_or_default().matches('\n').count() + 1;
            let others = if names.len() > 1 {
                format!(", like {},", counted(names.len() - 1, "other file"))
            } else {
                String::new()
            };
            format!(
                "{}{others} is not UTF-8, and was read as {charset}. If line {line} looks wrong, name another encoding with \
                 --encoding or from the palette",
                names[0]
            )
        };
        guessed.into_iter().map(sentence).collect()
    }

    pub fn work(&self) -> Work {
        let mut warnings = Vec::new();
        let mut manifest = Manifest::read(self.text(MANIFEST), &mut warnings);
        let mut arrangement = self.arranged(&manifest);
        for absent in manifest.chapters.iter().filter(|it| !self.texts.contains_key(&it.file)) {
            warnings
                .push(format!("{MANIFEST} lists {}, which is not there. Restore it, or remove its entry", absent.file));
        }
        for file in &mut arrangement.files {
            if let Some((_, cause)) = self.undecoded.get(&file.name) {
                if file.role != Role::Ignored {
                    warnings.push(format!("{} is left out, since {cause}", file.name));
                }
                (file.role, file.why) = (Role::Ignored, cause.split(". ").next().unwrap_or_default().into());
            }
        }
        warnings.extend(self.unread.iter().chain(&arrangement.warnings).cloned());
        warnings.extend(self.earlier.iter().filter_map(|book| book.clone().err()));
        warnings.extend(self.models.errors.iter().cloned().chain(self.unmerged(&arrangement)));
        if manifest.encoding.is_none() && !self.is_encoding_named {
            warnings.extend(self.guesses(&arrangement));
        }
        let ids: BTreeMap<&str, &Option<String>> = manifest.chapters.iter().map(|it| (&*it.file, &it.id)).collect();
        let source = |file: &Placed| {
            let listing = match (file.role, ids.get(&*file.name)) {
                _ if manifest.play.is_some() => Listing::Played,
                (Role::Matter, _) => Listing::Matter,
                (Role::Scene, _) => Listing::Scene,
                (_, Some(&id)) => Listing::Chapter(id.clone().unwrap_or_else(|| stable_id(&[&file.name]))),
                (_, None) => Listing::Unlisted,
            };
            let mut naming = file.naming.clone();
            if naming.heading.is_empty() && file.role == Role::Matter {
                naming.heading = last_part(&file.name).into();
            }
            SourceFile { naming, ..SourceFile::new(&file.name, self.texts[&file.name].text.clone(), listing) }
        };
        let files: Vec<SourceFile> = arrangement.book().map(source).collect();
        // A book of one file may give its title and its author in its front matter.
        let properties = if let [only] = &files[..] { yaml::properties(&only.text) } else { Vec::new() };
        let stated = |key: &str| yaml::find(&properties, &[key]).map(String::from);
        let title = manifest.title.or(arrangement.title.clone()).or(stated("title"));
        manifest.byline.author = manifest.byline.author.or(arrangement.author.clone()).or(stated("author"));
        let canon = Canon { is_finished: manifest.is_finished, ..story_files::read_canon(self, &mut warnings) };
        let (instructions, rubric) = (manifest.instructions, manifest.rubric);
        let writing = Writing { instructions, rubric, ..story_files::read_writing(self, &mut warnings) };
        let shared = |name: &str| self.texts.get(name).map(|it| it.text.clone()).unwrap_or_default();
        Work {
            files,
            notes: arrangement.with_role(Role::Note).map(|file| (file.name.clone(), shared(&file.name))).collect(),
            arrangement,
            lore: self
                .texts
                .keys()
                .filter(|name| name.starts_with(LORE))
                .map(|name| (name.clone(), shared(name)))
                .collect(),
            card: shared(CARD),
            branches: shared(BRANCHES),
            canon,
            writing,
            play: manifest.play,
            models: self.models.clone(),
            title: title.unwrap_or_else(|| self.fallback_title.clone()),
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
