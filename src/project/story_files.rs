//! `throughline.toml` and the files in `story/`: read entry by entry, and rewritten around the author's comments.

use std::path::Path;

use serde::{Deserialize, Serialize};
use toml_edit::{ArrayOfTables, Item, Table};

use super::source::{Source, id_of, malformed, parse, set_keeping_comments, written};
use super::{Contents, Error, Result};
use crate::check::{Rule, RuleSettings, Settings};
use crate::ledger::{
    Canon, CanonEntity, CanonFact, Correction, Decision, Dependency, Drafting, Instructions, Mute, Note, Pass, Pin,
    Play, Rubric, SceneMark, Secret, Thread, Writing, Written,
};
use crate::manuscript::files::Role;
use crate::manuscript::{Charset, charset_named};

/// The version of the folder's format, and of the store's.
pub const FORMAT: u32 = 1;
pub const MANIFEST: &str = "throughline.toml";
const CANON: &str = "story/canon.toml";
const JOURNAL: &str = "story/journal.toml";
const DECISIONS: &str = "story/decisions.toml";
const SCENES: &str = "story/scenes.toml";
const SECRETS: &str = "story/secrets.toml";
const THREADS: &str = "story/threads.toml";
const GATES: &str = "story/gates.toml";
pub const PLAN: &str = "story/plan.md";
pub const PROPOSAL: &str = "story/proposal.toml";
pub const SAMPLE: &str = "story/voice.md";
pub const CARD: &str = "story/play/card.json";
pub const BRANCHES: &str = "story/play/branches.toml";
pub const STORY_FILES: [&str; 13] =
    [MANIFEST, CANON, JOURNAL, DECISIONS, SCENES, SECRETS, THREADS, GATES, PLAN, PROPOSAL, SAMPLE, CARD, BRANCHES];
pub const OUTLINES: &str = "story/outlines/";
pub const DRAFTS: &str = "story/drafts/";
pub const LOG: &str = "story/log/";
pub const LORE: &str = "story/lore/";
/// Each has a Markdown file for a chapter or, for lore, a JSON file for a book.
pub const STORY_FOLDERS: [&str; 4] = [OUTLINES, DRAFTS, LOG, LORE];

/// Whether a file of the story is of its record, and not of its prose.
pub fn is_story_file(name: &str) -> bool {
    STORY_FILES.contains(&name) || STORY_FOLDERS.iter().any(|folder| name.starts_with(folder))
}

/// A kind of entry in the record, which has an id.
pub trait Kept: Serialize {
    /// Its file, and the heading that it stands under.
    const PLACE: (&'static str, &'static str);
    fn id(&self) -> &str;
}

macro_rules! kept {
    ($($kind:ident $file:ident $key:literal)*) => {
        $(impl Kept for $kind {
            const PLACE: (&'static str, &'static str) = ($file, $key);

            fn id(&self) -> &str {
                &self.id
            }
        })*

        const PLACES: &[(&str, &str)] = &[$(($file, $key)),*];
    };
}

kept! {
    CanonFact CANON "fact"
    Dependency CANON "dependency"
    Decision DECISIONS "intended"
    Correction DECISIONS "correction"
    Mute DECISIONS "mute"
    SceneMark SCENES "scene"
    Secret SECRETS "secret"
    Thread THREADS "thread"
    Pass GATES "pass"
    Drafting GATES "draft"
    Written GATES "written"
    Pin GATES "pin"
}

#[derive(Default)]
pub struct Manifest {
    pub title: Option<String>,
    pub byline: Byline,
    pub imports: Vec<String>,
    pub chapters: Vec<ListedChapter>,
    pub roles: Vec<ChosenRole>,
    /// Of the files that are not UTF-8.
    pub encoding: Option<Charset>,
    pub rules: Settings,
    pub goal: Goal,
    pub is_finished: bool,
    pub earlier_books: Vec<String>,
    pub profile: Option<String>,
    pub instructions: Instructions,
    pub rubric: Rubric,
    pub play: Option<Play>,
}

/// For a title page.
#[derive(Clone, Debug, Default)]
pub struct Byline {
    pub author: Option<String>,
    pub contact: Vec<String>,
    pub language: Option<String>,
}

/// In words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Goal {
    pub day: Option<u32>,
    pub book: Option<u32>,
}

#[derive(Deserialize)]
pub struct ListedChapter {
    pub id: Option<String>,
    pub file: String,
    /// A title page, preface or the like: kept in its place, but neither counted nor checked.
    #[serde(default)]
    matter: bool,
    /// It goes on with the chapter before.
    #[serde(default)]
    scene: bool,
}

impl ListedChapter {
    pub fn role(&self) -> Role {
        match (self.matter, self.scene) {
            (true, _) => Role::Matter,
            (_, true) => Role::Scene,
            _ => Role::Chapter,
        }
    }

    /// A new entry, without its flags.
    pub fn table(file: &str, role: Role) -> Table {
        let id = (role == Role::Chapter).then(|| ("id", crate::ledger::stable_id(&[file])));
        id.into_iter().chain([("file", file.to_owned())]).collect()
    }
}

/// The author's word on what a file is.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChosenRole {
    pub path: String,
    pub role: Role,
}

pub fn check_format(text: &str, path: &Path) -> Result<()> {
    let found = parse(MANIFEST, text).ok().and_then(|manifest| manifest.get("format")?.as_integer());
    match found.filter(|&found| found > i64::from(FORMAT)) {
        Some(found) => {
            Err(Error::NewerFormat { path: path.to_owned(), found: u32::try_from(found).unwrap_or(u32::MAX) })
        }
        None => Ok(()),
    }
}

impl Manifest {
    pub fn read(text: &str, warnings: &mut Vec<String>) -> Manifest {
        let mut source = Source::new(MANIFEST, text, warnings);
        let mut rules = Settings::default();
        for (name, item) in source.table("rules") {
            if Rule::named(&name).is_none() {
                source.warn(item.span(), &Rule::unknown(&name));
            } else if let Some(settings) = source.entry::<RuleSettings>(item) {
                rules.0.insert(name.to_string(), settings);
            }
        }
        // A fault in its settings does not make a played story a novel.
        let is_played = source.root.contains_key("play") || source.has_lost("play");
        source.root.remove("format");
        let span = source.root.get("encoding").and_then(Item::span);
        let encoding = source.take::<String>("encoding").map(|name| charset_named(&name)).transpose();
        let manifest = Manifest {
            encoding: encoding.map_err(|cause| source.warn(span, &cause)).ok().flatten(),
            roles: source.entries("file"),
            play: source.take("play").or(is_played.then(Play::default)),
            title: source.take("title"),
            byline: Byline {
                author: source.take("author"),
                contact: source.take("contact").unwrap_or_default(),
                language: source.take("language"),
            },
            imports: source.take("imports").unwrap_or_default(),
            goal: source.take("goal").unwrap_or_default(),
            is_finished: source.take("finished").unwrap_or(false),
            earlier_books: source.take("earlier_books").unwrap_or_default(),
            profile: source.take("profile"),
            instructions: source.take("writing").unwrap_or_default(),
            rubric: source.take("rubric").filter(|it: &Rubric| !it.criteria.is_empty()).unwrap_or_default(),
            chapters: source.entries("chapter"),
            rules,
        };
        source.refuse_the_rest(
            "format, title, author, contact, language, encoding, finished, earlier_books, imports, profile, [goal], [rules], \
             [writing], [rubric], [play], [[chapter]] and [[file]]",
        );
        manifest
    }
}

pub fn read_canon(contents: &Contents, warnings: &mut Vec<String>) -> Canon {
    let mut source = Source::new(CANON, contents.text(CANON), warnings);
    let (entities, facts, dependencies) =
        (source.entries("entity"), source.identified("fact"), source.identified("dependency"));
    source.refuse_the_rest("[[entity]], [[fact]] and [[dependency]]");
    let mut source = Source::new(DECISIONS, contents.text(DECISIONS), warnings);
    let (decisions, corrections, mutes) =
        (source.identified("intended"), source.identified("correction"), source.identified("mute"));
    source.refuse_the_rest("[[intended]], [[correction]] and [[mute]]");
    fn only<T: serde::de::DeserializeOwned>(
        contents: &Contents,
        name: &str,
        key: &str,
        warnings: &mut Vec<String>,
    ) -> Vec<T> {
        let mut source = Source::new(name, contents.text(name), warnings);
        let entries = source.identified(key);
        source.refuse_the_rest(&format!("only entries headed [[{key}]]"));
        entries
    }
    Canon {
        entities,
        facts,
        dependencies,
        decisions,
        corrections,
        mutes,
        notes: only(contents, JOURNAL, "note", warnings),
        scenes: only(contents, SCENES, "scene", warnings),
        secrets: only(contents, SECRETS, "secret", warnings),
        threads: only(contents, THREADS, "thread", warnings),
        is_finished: false,
    }
}

pub fn read_writing(contents: &Contents, warnings: &mut Vec<String>) -> Writing {
    let mut source = Source::new(GATES, contents.text(GATES), warnings);
    let writing = Writing {
        passes: source.identified("pass"),
        draftings: source.identified("draft"),
        written: source.identified("written"),
        pins: source.identified("pin"),
        plan: contents.text(PLAN).into(),
        sample: contents.text(SAMPLE).into(),
        draft: contents.tried_on,
        ..Writing::default()
    };
    source.refuse_the_rest("[[pass]], [[draft]], [[written]] and [[pin]]");
    writing
}

fn set_fields(table: &mut Table, fields: &Table) {
    table.retain(|key, _| fields.contains_key(key));
    for (key, value) in fields {
        set_keeping_comments(table, key, value);
    }
}

/// Changes to the record. Each fails, changing nothing, if the file has a fault that a rewrite could lose text to.
impl Contents {
    pub(super) fn rewrite(&mut self, name: &str, key: &str, change: impl FnOnce(&mut ArrayOfTables)) -> Result<()> {
        let old = self.text(name);
        let parsed = parse(name, old)?;
        if let Some(other) = parsed.get(key).filter(|item| !item.is_array_of_tables()) {
            return Err(malformed(
                name,
                old,
                other.span().map(|span| span.start),
                &format!("each entry must be headed [[{key}]]"),
            ));
        }
        let mut document = parsed.into_mut();
        let tables = document.entry(key).or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
        if let Some(tables) = tables.as_array_of_tables_mut() {
            change(tables);
        }
        self.set(name, written(&document, old));
        Ok(())
    }

    /// Updates the first table that `is_it` picks, adds one if there is none, or with no `entry` removes it.
    pub(super) fn put(
        &mut self,
        name: &str,
        key: &str,
        is_it: impl Fn(&Table) -> bool,
        entry: Option<&impl Serialize>,
    ) -> Result<()> {
        let fields = entry.map(|entry| super::as_toml(name, entry)).transpose()?;
        self.rewrite(name, key, |tables| {
            let place = tables.iter().position(&is_it);
            match (place.and_then(|at| tables.get_mut(at)), &fields) {
                (Some(table), Some(fields)) => set_fields(table, fields),
                (None, Some(fields)) => tables.push(fields.iter().map(|(key, value)| (key, value.clone())).collect()),
                (_, None) => {
                    if let Some(at) = place {
                        tables.remove(at);
                    }
                }
            }
        })
    }

    pub fn put_note(&mut self, id: &str, note: Option<&Note>) -> Result<()> {
        self.put(JOURNAL, "note", |table| id_of(table) == id, note)
    }

    /// Adds an entry, or changes the one with its id.
    pub fn keep<T: Kept>(&mut self, entry: &T) -> Result<()> {
        self.put(T::PLACE.0, T::PLACE.1, |table| id_of(table) == entry.id(), Some(entry))
    }

    /// Changes the entries with these ids, in one rewrite of their file.
    pub fn keep_all<T: Kept>(&mut self, entries: &[T]) -> Result<()> {
        let (name, key) = T::PLACE;
        let mut by_id = rustc_hash::FxHashMap::default();
        for entry in entries {
            by_id.insert(entry.id(), super::as_toml(name, entry)?);
        }
        if by_id.is_empty() {
            return Ok(());
        }
        self.rewrite(name, key, |tables| {
            for table in tables.iter_mut() {
                if let Some(fields) = by_id.remove(id_of(table).as_str()) {
                    set_fields(table, &fields);
                }
            }
        })
    }

    /// Removes the entry with an id, of whatever kind. Says whether there was one.
    pub fn discard(&mut self, id: &str) -> Result<bool> {
        let has_it = |(name, key): &&(&str, &str)| {
            let entries: Vec<serde_json::Value> = Source::new(name, self.text(name), &mut Vec::new()).identified(key);
            entries.iter().any(|entry| entry["id"] == id)
        };
        let Some((name, key)) = PLACES.iter().find(has_it) else { return Ok(false) };
        self.put(name, key, |table| id_of(table) == id, None::<&Note>).map(|()| true)
    }

    /// With no entity, the one of that name leaves the cast list.
    pub fn put_entity(&mut self, name: &str, entity: Option<&CanonEntity>) -> Result<()> {
        self.put(CANON, "entity", |table| table.get("name").and_then(Item::as_str) == Some(name), entity)
    }

    /// Sets a key at the top of `throughline.toml`.
    pub fn set_in_manifest(&mut self, key: &str, value: toml_edit::Value) -> Result<()> {
        self.start_manifest(&self.work().title);
        let old = self.text(MANIFEST);
        let mut document = parse(MANIFEST, old)?.into_mut();
        set_keeping_comments(&mut document, key, &Item::Value(value));
        self.set(MANIFEST, written(&document, old));
        Ok(())
    }

    /// Sets a table of `throughline.toml`, and leaves its comments.
    pub fn set_table(&mut self, key: &str, fields: &impl Serialize) -> Result<()> {
        self.start_manifest(&self.work().title);
        let (old, fields) = (self.text(MANIFEST), super::as_toml(MANIFEST, fields)?);
        let mut document = parse(MANIFEST, old)?.into_mut();
        let mut table = document.remove(key).and_then(|it| it.into_table().ok()).unwrap_or_default();
        table.retain(|key, _| fields.contains_key(key));
        for (key, value) in fields.iter() {
            set_keeping_comments(
                &mut table,
                key,
                &value.clone().into_array_of_tables().map_or_else(|other| other, Item::from),
            );
        }
        document.insert(key, Item::Table(table));
        self.set(MANIFEST, written(&document, old));
        Ok(())
    }

    /// Puts the default rubric in `throughline.toml` if it has none, where it can be seen and changed.
    pub fn write_out_rubric(&mut self) -> Result<()> {
        if parse(MANIFEST, self.text(MANIFEST))?.contains_key("rubric") {
            Ok(())
        } else {
            self.set_table("rubric", &Rubric::default())
        }
    }

    /// `key` is `day` or `book`. With no words, the goal is dropped.
    pub fn set_goal(&mut self, key: &str, words: Option<u32>) -> Result<()> {
        let old = self.text(MANIFEST);
        let mut document = parse(MANIFEST, old)?.into_mut();
        let mut goal = document.remove("goal").and_then(|it| it.into_table().ok()).unwrap_or_default();
        match words {
            Some(words) => set_keeping_comments(&mut goal, key, &toml_edit::value(i64::from(words))),
            None => drop(goal.remove(key)),
        }
        if !goal.is_empty() {
            document.insert("goal", Item::Table(goal));
        }
        self.set(MANIFEST, written(&document, old));
        Ok(())
    }

    /// Takes over another story's record, where this one has none of its own.
    pub fn adopt_story_files(&mut self, other: &Contents) {
        for (name, text) in other.texts.iter().filter(|(name, _)| is_story_file(name) && *name != MANIFEST) {
            self.texts.entry(name.clone()).or_insert_with(|| text.clone());
        }
    }

    /// Gives a story its `throughline.toml`, if it has none.
    pub fn start_manifest(&mut self, title: &str) {
        if !self.texts.contains_key(MANIFEST) {
            self.set(MANIFEST, format!("format = {FORMAT}\ntitle = {}\n", toml_edit::Value::from(title)));
        }
    }
}
