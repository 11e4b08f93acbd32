//! `throughline history`, `undo`, `redo`, `snapshot` and `restore`.

use std::path::Path;

use anyhow::{Result, bail};
use serde_json::json;

use super::args::Format;
use super::{Output, safe};
use crate::manuscript::diff::{self, Wording};
use crate::manuscript::one_line;
use crate::project::{Error, Outcome, Step, Summary, Writer};

/// `None` for a story that has never been changed here, which is then left without a store.
fn open(path: &Path) -> Result<Option<Writer>> {
    let folder = crate::exchange::locate(path)?;
    let contents = folder.read()?;
    let writer = folder.has_store().then(|| Writer::open(&folder, &contents)).transpose()?;
    for notice in writer.iter().flat_map(|writer| &writer.notices) {
        super::tell("warning", notice);
    }
    Ok(writer)
}

/// The story's writer, and the operation that a number or a snapshot's name stands for.
fn find(path: &Path, change: &str) -> Result<(Writer, u64)> {
    let unknown = || Error::NoSuchChange(format!("“{change}”"));
    let mut writer = open(path)?.ok_or_else(unknown)?;
    let wanted = format!("snapshot: {}", one_line(change).to_lowercase());
    let named =
        writer.operations()?.into_iter().find(|it| it.step == Step::Snapshot && it.what.to_lowercase() == wanted);
    let id = change.trim().parse().ok().or(named.map(|it| it.id)).ok_or_else(unknown)?;
    Ok((writer, id))
}

pub fn list(path: &Path, format: Format) -> Result<Output> {
    let operations = open(path)?.map(|mut writer| writer.operations()).transpose()?.unwrap_or_default();
    if format == Format::Json {
        let entry = |it: &Summary| {
            json!({
                "id": it.id, "time": it.time, "what": it.what, "snapshot": it.step == Step::Snapshot,
                "words_added": it.gist.added, "words_removed": it.gist.removed,
            })
        };
        return super::json(&json!({"version": 1, "operations": operations.iter().map(entry).collect::<Vec<_>>()}));
    }
    let row = |it: &Summary| format!("{:>5}  {:<12}  {:<9} {}\n", it.id, it.when(), it.size(), safe(&it.label()));
    let text: String = operations.iter().map(row).collect();
    Ok(if text.is_empty() { "No changes yet.\n".into() } else { text }.into())
}

pub fn difference(file: &str, old: &str, new: &str) -> String {
    let marked = |(text, wording): &(String, Wording)| wording.marked(&safe(text));
    let line = |passage: &Vec<_>| format!("  {}\n", passage.iter().map(marked).collect::<String>());
    format!("{}\n{}", safe(file), diff::passages(old, new).iter().map(line).collect::<String>())
}

pub fn show(path: &Path, change: &str) -> Result<Output> {
    let (writer, id) = find(path, change)?;
    let text: String = writer.revisions(id)?.iter().map(|it| difference(&it.file, &it.old, &it.new)).collect();
    Ok(if text.is_empty() { "No difference.\n".into() } else { text }.into())
}

pub fn snapshot(path: &Path, name: &str) -> Result<Output> {
    let (folder, name) = (crate::exchange::locate(path)?, one_line(name));
    if name.is_empty() || name.parse::<u64>().is_ok() {
        bail!("a snapshot needs a name that is not just a number, such as “draft 2”");
    }
    Writer::open(&folder, &folder.read()?)?.snapshot(&name)?;
    Ok(format!("Took the snapshot “{name}”.\n").into())
}

pub fn restore(path: &Path, change: &str) -> Result<Output> {
    let (mut writer, id) = find(path, change)?;
    Ok(format!("{}\n", safe(&writer.restore(id)?)).into())
}

pub fn step(path: &Path, step: Step, confirmed: bool) -> Result<Output> {
    let outcome =
        open(path)?.map(|mut writer| writer.step(step, confirmed)).transpose()?.unwrap_or(Outcome::NothingToStep);
    if let Outcome::CrossesOutsideEdit(_) = outcome {
        bail!("{}. Pass --outside to undo it", outcome.describe(step));
    }
    Ok(format!("{}\n", safe(&outcome.describe(step))).into())
}
