//! The user's own `config.toml`, which holds for every story, and the themes beside it.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use serde::Deserialize;
use toml_edit::Item;

use super::source::{self, Source};
use super::{ModelSettings, Result, atomic, unreadable, unwritable};
use crate::manuscript::decode;

const MEASURES: std::ops::RangeInclusive<u16> = 20..=400;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum KeymapName {
    Default,
    #[serde(alias = "vim")]
    Vi,
}

#[derive(Clone, Debug)]
pub struct Preferences {
    pub theme: String,
    pub keymap: KeymapName,
    /// The widest that a row of prose gets, in columns.
    pub measure: u16,
    pub typewriter: bool,
    pub mouse: bool,
    /// The draft marks the sentences that a model was unsure of.
    pub shade: bool,
    /// What the terminal can show, where its environment does not say.
    pub colors: Option<String>,
    /// By the name of the action.
    pub keys: BTreeMap<String, Vec<String>>,
    pub models: ModelSettings,
    pub warnings: Vec<String>,
}

fn folder() -> PathBuf {
    etcetera::choose_base_strategy().map(|it| it.config_dir()).unwrap_or_default().join("throughline")
}

/// `None` if there is no such file.
fn text_of(path: &Path) -> Result<Option<String>> {
    match std::fs::read(path) {
        Ok(bytes) => Ok(Some(decode(&bytes).map_err(|error| unreadable(path, error))?.0)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(unreadable(path, error)),
    }
}

impl Preferences {
    pub fn path() -> PathBuf {
        folder().join("config.toml")
    }

    /// For what belongs to this user and to no story, and is not a setting.
    pub fn state_folder() -> PathBuf {
        let base = etcetera::choose_base_strategy().map(|it| it.state_dir().unwrap_or(it.data_dir()));
        base.unwrap_or_default().join("throughline")
    }

    /// A faulty setting gets a warning and its default.
    pub fn load() -> Preferences {
        let (path, mut warnings) = (Preferences::path(), Vec::new());
        let text = text_of(&path).map_err(|error| warnings.push(error.to_string())).ok().flatten().unwrap_or_default();
        Preferences::read(&path.to_string_lossy(), &text, warnings)
    }

    pub fn read(name: &str, text: &str, mut warnings: Vec<String>) -> Preferences {
        let mut source = Source::new(name, text, &mut warnings);
        let mut keys = BTreeMap::new();
        for (action, item) in source.table("keys") {
            let listed = if item.is_str() { source.entry(item).map(|key| vec![key]) } else { source.entry(item) };
            keys.extend(listed.map(|listed| (action.to_string(), listed)));
        }
        let colors = source.root.remove("colors").map(|it| it.as_str().map_or(it.to_string(), Into::into));
        let preferences = Preferences {
            theme: source.take("theme").unwrap_or_else(|| "default".into()),
            keymap: source.take("keymap").unwrap_or(KeymapName::Default),
            measure: source.take("measure").unwrap_or(76).clamp(*MEASURES.start(), *MEASURES.end()),
            typewriter: source.take("typewriter").unwrap_or(false),
            mouse: source.take("mouse").unwrap_or(true),
            shade: source.take("shade").unwrap_or(true),
            colors: colors.map(|it| it.trim().to_lowercase()),
            keys,
            models: ModelSettings::read(&mut source),
            warnings: Vec::new(),
        };
        source.refuse_the_rest(
            "theme, keymap, measure, typewriter, mouse, shade, colors, [keys], [models] and [profile.NAME]",
        );
        Preferences { warnings, ..preferences }
    }

    /// Changes one setting, or with `Item::None` removes it, and keeps the rest of the file as it is.
    /// `keys` leads through its tables to it.
    pub fn store(keys: &[String], value: &Item) -> Result<()> {
        let (path, Some((key, tables))) = (Preferences::path(), keys.split_last()) else { return Ok(()) };
        let (name, old) = (path.to_string_lossy(), text_of(&path)?.unwrap_or_default());
        let mut document = source::parse(&name, &old)?.into_mut();
        let mut table = document.as_table_mut();
        for key in tables {
            let mut fresh = toml_edit::Table::new();
            fresh.set_implicit(true);
            let inner = table.entry(key).or_insert(fresh.into()).as_table_mut();
            table = inner
                .ok_or_else(|| source::malformed(&name, &old, old.find(key), &format!("it must be headed [{key}]")))?;
        }
        source::set_keeping_comments(table, key, value);
        atomic::write(&path, source::written(&document, &old).as_bytes()).map_err(unwritable(&path))
    }

    /// The user's themes, by name.
    pub fn themes() -> BTreeMap<String, PathBuf> {
        let paths = std::fs::read_dir(folder().join("themes")).into_iter().flatten().flatten().map(|it| it.path());
        let themes = paths.filter(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml")));
        themes.filter_map(|path| Some((path.file_stem()?.to_str()?.to_lowercase(), path))).collect()
    }

    pub fn theme_text(path: &Path) -> Result<String> {
        Ok(text_of(path)?.unwrap_or_default())
    }
}
