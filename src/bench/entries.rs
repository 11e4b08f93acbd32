//! What a run goes through: prompts, or stories that already exist. They are read one at a time.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};

use crate::formats::table::{self, Fields};
use crate::ledger::stable_id;
use crate::manuscript::{decode, one_line};

const OWN_PROMPTS: &str = include_str!("../../fixtures/prompts.jsonl");

/// Each kind of task, and what a writer is told that it is.
const TASKS: [(&str, &str); 4] = [
    ("generation", "Write the story that this asks for."),
    ("continuation", "Carry this story on to its end, keeping to all that it has set down."),
    ("expansion", "Tell this at full length, keeping every event and fact in it."),
    ("completion", "Write the whole story, so that it has this beginning and arrives at this ending."),
];

#[derive(Clone, Debug, Default)]
pub struct BenchItem {
    /// Safe as a file's name.
    pub id: String,
    pub task: Option<&'static str>,
    pub language: String,
    pub prompt: String,
    /// For a story that exists: its model's name, and its text or why it has none.
    pub told: Option<(String, Result<String, String>)>,
}

pub type Entries = Box<dyn Iterator<Item = Result<BenchItem>>>;

/// A name that leads nowhere else, and that two different names never share.
pub fn file_name(name: &str) -> String {
    let kept = |c: char| if c.is_alphanumeric() || "-_.+".contains(c) { c } else { '-' };
    let safe: String = name.trim().chars().map(kept).take(60).collect();
    if safe == name.trim() && !safe.starts_with('.') {
        safe
    } else {
        format!("{}-{}", safe.trim_matches(['.', '-']), &stable_id(&[name])[..6])
    }
}

pub fn task_named(name: &str) -> Option<&'static str> {
    TASKS.iter().map(|it| it.0).find(|it| it.eq_ignore_ascii_case(name.trim()))
}

/// The benchmark names this column after the model.
pub fn story_in(fields: &Fields) -> Option<&String> {
    fields
        .get("generated_story")
        .or(fields.get("story"))
        .or(fields.iter().find(|it| it.0.ends_with("_story")).map(|it| it.1))
}

impl BenchItem {
    fn of(fields: &Fields, row: usize) -> Result<BenchItem> {
        let field = |names: &[&str]| {
            names.iter().find_map(|it| fields.get(*it)).map(|it| it.trim()).filter(|it| !it.is_empty())
        };
        let unknown = |name| {
            anyhow!("row {row} has the task “{}”. There are {}", one_line(name), TASKS.map(|it| it.0).join(", "))
        };
        Ok(BenchItem {
            id: field(&["id"]).map_or(row.to_string(), file_name),
            task: field(&["task_type", "task"])
                .map(|name| task_named(name).ok_or_else(|| unknown(name)))
                .transpose()?,
            language: field(&["language"]).unwrap_or_default().into(),
            prompt: field(&["prompt"]).unwrap_or_default().into(),
            told: None,
        })
    }

    /// The prompt, and what kind of task it is.
    pub fn order(&self) -> String {
        format!("{}\n\n{}", self.prompt, TASKS.iter().find(|it| Some(it.0) == self.task).unwrap_or(&TASKS[0]).1)
    }
}

/// With no file, our own twelve.
pub fn prompts(path: Option<&Path>) -> Result<Entries> {
    let rows = path.map_or_else(|| Ok(table::json_lines(OWN_PROMPTS.as_bytes())), table::rows)?;
    let name = path.map_or(String::new(), |it| it.display().to_string());
    Ok(Box::new(rows.zip(1..).map(move |(fields, row)| {
        let entry = BenchItem::of(&fields?, row).map_err(|error| anyhow!("{name}: {error}"))?;
        ensure!(
            !entry.prompt.is_empty(),
            "{name}: row {row} has no `prompt`. Give each row one, and if you like an `id` and a `task_type`"
        );
        Ok(BenchItem { task: entry.task.or(Some(TASKS[0].0)), ..entry })
    })))
}

/// The files and folders in a folder, in natural order, without the hidden ones.
pub fn listing(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(folder)
        .map_err(|error| anyhow!("cannot read {}: {error}. Name a folder", folder.display()))?;
    let mut all: Vec<PathBuf> =
        entries.flatten().filter(|it| !it.file_name().to_string_lossy().starts_with('.')).map(|it| it.path()).collect();
    all.sort_by(|a, b| natord::compare(&a.to_string_lossy(), &b.to_string_lossy()));
    Ok(all)
}

pub fn has_extension(path: &Path, any: &[&str]) -> bool {
    path.is_file() && path.extension().is_some_and(|own| any.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

pub fn text_of(path: &Path) -> Result<String> {
    let text = || anyhow::Ok(decode(&std::fs::read(path)?)?.0);
    text().map_err(|error| anyhow!("cannot read {}: {error}", path.display()))
}

pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

/// A table of them, a folder of them, or a folder with such a folder for each model.
pub fn stories(path: &Path) -> Result<Entries> {
    if path.is_file() {
        let usual = stem(path);
        return Ok(Box::new(table::rows(path)?.zip(1..).map(move |(fields, row)| {
            let (fields, none) = (fields?, String::new());
            let story = match (
                story_in(&fields).unwrap_or(&none),
                fields.get("generation_error").filter(|it| !it.trim().is_empty()),
            ) {
                (_, Some(error)) => Err(one_line(error)),
                _ if row == 1 && story_in(&fields).is_none() => {
                    bail!("{usual} has no column `generated_story` or `story`")
                }
                (story, _) => Ok(story.clone()),
            };
            Ok(BenchItem {
                told: Some((
                    file_name(fields.get("model_name").filter(|it| !it.trim().is_empty()).unwrap_or(&usual)),
                    story,
                )),
                ..BenchItem::of(&fields, row)?
            })
        })));
    }
    let (mut files, top) = (Vec::new(), std::path::absolute(path)?);
    let is_story = |it: &PathBuf| has_extension(it, &["md", "txt"]) && !stem(it).eq_ignore_ascii_case("readme");
    for folder in std::iter::once(top).chain(listing(path)?.into_iter().filter(|it| it.is_dir())) {
        let model = file_name(&folder.file_name().unwrap_or_default().to_string_lossy());
        files.extend(listing(&folder)?.into_iter().filter(is_story).map(|it| (model.clone(), it)));
    }
    let entry = |(model, file): (String, PathBuf)| {
        Ok(BenchItem {
            id: file_name(&stem(&file)),
            told: Some((model, text_of(&file).map_err(|it| it.to_string()))),
            ..BenchItem::default()
        })
    };
    Ok(Box::new(files.into_iter().map(entry)))
}
