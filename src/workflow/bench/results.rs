//! Reading a folder of results: our reports at `<model>/<id>.json`, and the benchmark's evaluations at `<model>.csv`.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::entries::{has_extension, listing, stem, story_in, task_named, text_of};
use super::probabilities::Probabilities;
use crate::check::Subtype;
use crate::formats::table::{self, Fields};
use crate::manuscript::one_line;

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

fn evaluated(fields: &Fields, row: usize) -> Story {
    let field = |name: &str| fields.get(name).map_or("", |it| it.trim());
    let (text, mut errors) = (story_in(fields).map_or(String::new(), |it| one_line(it)), Vec::new());
    let mut has_failed = text.is_empty() || !["", "completed"].contains(&field("evaluation_status"));
    for subtype in Subtype::all() {
        let cell = field(&format!("{}_{}", subtype.category, subtype.key));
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
        has_failed |= cell.starts_with("ERROR");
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
        has_failed,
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
        waived: (made["gated"] == true).then(|| count(&made["waived"]).unwrap_or(0)),
    }
}

/// Each model's stories. No story's text is kept.
pub fn read(folder: &Path, warnings: &mut Vec<String>) -> Result<BTreeMap<String, Vec<Story>>> {
    let mut all: BTreeMap<String, Vec<Story>> = BTreeMap::new();
    for path in listing(folder)? {
        if path.is_dir() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            all.entry(name.into())
                .or_default()
                .extend(listing(&path)?.iter().filter(|it| has_extension(it, &["json"])).map(|it| reported(it)));
        } else if has_extension(&path, &["csv"]) {
            for (fields, row) in table::rows(&path)?.zip(1..) {
                let fields = fields?;
                if row == 1
                    && (story_in(&fields).is_none()
                        || !Subtype::all().any(|it| fields.contains_key(&format!("{}_{}", it.category, it.key))))
                {
                    warnings.push(format!(
                        "{} is left out: it lacks an evaluation file's story or subtype columns",
                        path.display()
                    ));
                    break;
                }
                all.entry(stem(&path)).or_default().push(evaluated(&fields, row));
            }
        }
    }
    all.retain(|_, stories| !stories.is_empty());
    ensure!(
        !all.is_empty(),
        "{} has no reports at <model>/<id>.json, and no evaluations at <model>.csv. `bench run` makes them",
        folder.display()
    );
    Ok(all)
}
