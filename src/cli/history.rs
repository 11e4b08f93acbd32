//! `throughline history`, `undo` and `redo`.

use std::path::Path;

use anyhow::{Result, bail};

use super::{Output, safe};
use crate::project::{Folder, Outcome, Step, Writer};

/// `None` for a story that has never been changed here, which is then left without a store.
fn open(path: &Path) -> Result<Option<Writer>> {
    let folder = Folder::locate(path)?;
    let contents = folder.read()?;
    let writer = folder.has_store().then(|| Writer::open(&folder, &contents)).transpose()?;
    writer.iter().flat_map(|writer| &writer.notices).for_each(|notice| super::tell("warning", notice));
    Ok(writer)
}

pub fn list(path: &Path) -> Result<Output> {
    let operations = open(path)?.map(|mut writer| writer.operations(usize::MAX)).transpose()?.unwrap_or_default();
    let text: String =
        operations.iter().map(|(id, operation)| format!("{id:>5}  {}\n", safe(&operation.describe()))).collect();
    Ok(if text.is_empty() { "No changes yet.\n".into() } else { text }.into())
}

pub fn step(path: &Path, step: Step, confirmed: bool) -> Result<Output> {
    let outcome =
        open(path)?.map(|mut writer| writer.step(step, confirmed)).transpose()?.unwrap_or(Outcome::NothingToStep);
    if let Outcome::CrossesOutsideEdit(_) = outcome {
        bail!("{}. Pass --outside to undo it", outcome.describe(step));
    }
    Ok(format!("{}\n", safe(&outcome.describe(step))).into())
}
