//! Reading a folder of results: our reports at `<model>/<id>.json`, and the benchmark's evaluations at `<model>.csv`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::entries::{file_name, has_extension, listing, stem, story_in, task_named, text_of};
use super::probabilities::Probabilities;
use crate::check::Subtype;
use crate::formats::table::{self, Fields};
use crate::manuscript::{counted, one_line};

/// Holds how many stories the last run was to have.
pub const PLANNED: &str = ".work/planned";

#[derive(Debug, Default)]
pub struct Story {
    pub id: String,
    pub task: Option<&'static str>,
    pub words: usize,
    /// As the benchmark counts them: between white space.
    pub spaced_words: usize,
    pub errors: Vec<Slip>,
    /// Its judgement failed, in whole or in part. With no words, it was never written.
    pub has_failed: bool,
    pub probabilities: Option<Probabilities>,
    pub judge: String,
    /// The model's own name, and for a gated story how many chapters were let through.
    pub model: String,
    pub waived: Option<usize>,
    /// A fingerprint of its prompt and length, if one of our runs asked for it.
    prompt: Option<String>,
}

#[derive(Debug)]
pub struct Slip {
    /// `None` for one that is not of the taxonomy.
    pub subtype: Option<Subtype>,
    /// Of the fact and of the contradiction, in per cent of the story.
    pub positions: Option<(f64, f64)>,
}

/// As the benchmark finds a quote: with white space collapsed, and failing that by its first 50 characters.
fn position(story: &str, quote: &Value) -> Option<f64> {
    let quote = Some(one_line(quote.as_str()?)).filter(|it| !it.is_empty())?;
    let at = story.find(&quote).or_else(|| story.find(&quote.chars().take(50).collect::<String>()))?;
    Some(100.0 * story[..at].chars().count() as f64 / story.chars().count() as f64)
}

fn column(subtype: Subtype) -> String {
    format!("{}_{}", subtype.category, subtype.key)
}

fn evaluated(fields: &Fields, row: usize) -> Story {
    let field = |name: &str| fields.get(name).map_or("", |it| it.trim());
    let (text, mut errors) = (story_in(fields).map_or(String::new(), |it| one_line(it)), Vec::new());
    let (status, mut is_blank) = (field("evaluation_status").to_lowercase(), true);
    let mut has_failed = text.is_empty() || !["", "completed"].contains(&status.as_str());
    for subtype in Subtype::all() {
        let cell = field(&column(subtype));
        let (listed, count) = (
            serde_json::from_str::<Value>(cell).unwrap_or_default(),
            cell.to_lowercase().matches("exact_quote").count(),
        );
        let positions =
            |it: &Value| position(&text, &it["exact_quote"]).zip(position(&text, &it["contradiction_pair"]));
        // A cell that is not sound JSON still counts for each quote that it names.
        let count = listed
            .as_array()
            .map_or(count, |all| all.iter().filter(|it| it.to_string().to_lowercase().contains("exact_quote")).count());
        errors.extend((0..count).map(|at| Slip { subtype: Some(subtype), positions: positions(&listed[at]) }));
        has_failed |=
            cell.starts_with("ERROR") || count == 0 && !cell.is_empty() && !cell.contains("[]") && !listed.is_array();
        is_blank &= cell.is_empty();
    }
    let (id, words) = (
        Some(field("id")).filter(|it| !it.is_empty()).map_or(row.to_string(), Into::into),
        text.split_whitespace().count(),
    );
    Story {
        id,
        task: task_named(field("task_type")),
        words,
        spaced_words: words,
        errors,
        has_failed: has_failed || is_blank && status.is_empty(),
        judge: field("judge_model").into(),
        ..Story::default()
    }
}

fn reported(path: &Path) -> Story {
    let report: Value = text_of(path).ok().and_then(|it| serde_json::from_str(&it).ok()).unwrap_or_default();
    let (made, count, name) = (
        &report["bench"],
        |it: &Value| it.as_u64().map(|it| it as usize),
        |it: &Value| it.as_str().unwrap_or_default().to_owned(),
    );
    let beside = std::cell::LazyCell::new(|| {
        ["md", "txt"].iter().find_map(|it| text_of(&path.with_extension(it)).ok()).map(|it| one_line(&it))
    });
    let slip = |it: &Value| {
        let found = || {
            position(beside.as_ref()?, &it["evidence"][0]["quote"])
                .zip(position(beside.as_ref()?, &it["passage"]["quote"]))
        };
        let positions = if it["position"].is_object() {
            it["position"]["fact"].as_f64().zip(it["position"]["contradiction"].as_f64())
        } else {
            found()
        };
        Slip { subtype: Subtype::all().find(|own| it["subtype"] == own.key), positions }
    };
    let (words, findings) = (count(&report["words"]).unwrap_or(0), report["findings"].as_array());
    Story {
        id: stem(path),
        task: task_named(&name(&made["task"])),
        words,
        spaced_words: count(&made["spaced_words"]).filter(|it| *it > 0).unwrap_or(words),
        errors: findings.into_iter().flatten().filter(|it| it["doubtful"] != true).map(slip).collect(),
        has_failed: words == 0 || findings.is_none() || report["checked"]["complete"] == false,
        probabilities: serde_json::from_value(made["probabilities"].clone()).ok(),
        judge: made["judge"].as_str().map_or(name(&report["checked"]["model"]), Into::into),
        model: name(&made["model"]),
        prompt: made["prompt"].as_str().map(Into::into),
        waived: (made["gated"] == true).then(|| count(&made["waived"]).unwrap_or(0)),
    }
}

fn evaluations(path: &Path, warnings: &mut Vec<String>) -> Result<Vec<Story>> {
    let (mut stories, name) = (Vec::new(), path.display());
    for (fields, row) in table::rows(path)?.zip(1..) {
        let fields = fields?;
        if fields.values().all(|it| it.trim().is_empty()) {
            continue;
        } else if stories.is_empty() {
            let lacking = Subtype::all().filter(|it| !fields.contains_key(&column(*it))).count();
            if story_in(&fields).is_none() || lacking == Subtype::all().count() {
                warnings.push(format!("{name} is left out: it lacks an evaluation file's story or subtype columns."));
                break;
            } else if lacking > 0 {
                warnings.push(format!(
                    "{name} lacks the columns of {}, so its figures are too low.",
                    counted(lacking, "subtype")
                ));
            }
        }
        stories.push(evaluated(&fields, row));
    }
    Ok(stories)
}

/// A folder's name stands for a model's only because some characters cannot be in one.
fn model_of(folder: &Path, stories: &[Story]) -> String {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let real = stories.iter().find_map(|it| {
        let rest = name.strip_prefix(&file_name(&it.model)).filter(|rest| ["", "+gated"].contains(rest))?;
        Some(format!("{}{rest}", one_line(&it.model)))
    });
    real.unwrap_or(name.into())
}

/// What would make the figures mislead.
fn cautions(folder: &Path, all: &BTreeMap<String, Vec<Story>>) -> Vec<String> {
    let (mut cautions, mut prompts) = (Vec::new(), BTreeMap::<&str, BTreeSet<&str>>::new());
    for (model, stories) in all {
        let ids: BTreeSet<&str> = stories.iter().map(|it| it.id.as_str()).collect();
        if ids.len() < stories.len() {
            cautions.push(format!("{model} has stories that share an id. Only the first of them is ranked."));
        }
        for it in stories {
            prompts.entry(&it.id).or_default().extend(it.prompt.as_deref());
        }
    }
    if prompts.values().any(|it| it.len() > 1) {
        cautions.push("Stories with one id were written for different prompts or lengths, so GRR does not compare like with like.".into());
    }
    let planned: usize = text_of(&folder.join(PLANNED)).ok().and_then(|it| it.parse().ok()).unwrap_or(0);
    let held: usize = all.values().map(Vec::len).sum();
    if held < planned {
        cautions.push(format!("The run is not finished: it has {held} of {}.", counted(planned, "story")));
    }
    cautions
}

/// Each model's stories. No story's text is kept.
pub fn read(folder: &Path, warnings: &mut Vec<String>) -> Result<BTreeMap<String, Vec<Story>>> {
    let mut all: BTreeMap<String, Vec<Story>> = BTreeMap::new();
    for path in listing(folder)? {
        if path.is_dir() {
            let stories: Vec<Story> =
                listing(&path)?.iter().filter(|it| has_extension(it, &["json"])).map(|it| reported(it)).collect();
            all.entry(model_of(&path, &stories)).or_default().extend(stories);
        } else if has_extension(&path, &["csv"]) {
            all.entry(stem(&path)).or_default().extend(evaluations(&path, warnings)?);
        }
    }
    all.retain(|_, stories| !stories.is_empty());
    ensure!(
        !all.is_empty(),
        "{} has no reports at <model>/<id>.json, and no evaluations at <model>.csv. {}",
        folder.display(),
        warnings.first().map_or("`bench run` makes them", String::as_str)
    );
    warnings.extend(cautions(folder, &all));
    Ok(all)
}
