//! `throughline doctor`.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::args::Format;
use super::{FINDINGS, Output, progress, safe};
use crate::doctor::{self, Health, Remark};
use crate::project::Folder;

pub fn run(path: Option<&Path>, format: Format) -> Result<Output> {
    let here = Path::new(".");
    let folder = path.or(Folder::is_project(here).then_some(here)).map(crate::exchange::locate).transpose()?;
    let mut remarks =
        folder.as_ref().map_or(Vec::new(), |it| progress::during("Examining", || doctor::story(it, None)));
    remarks.extend(crate::tui::surroundings(folder.and_then(|it| it.read().ok()?.work().profile)));
    let line = |it: &Remark| format!("{:<10}{:<10}{}\n", it.health.key(), it.part, safe(&it.text));
    let text = match format {
        Format::Json => super::json(&json!({"version": 1, "remarks": remarks}))?.text,
        Format::Text => remarks.iter().map(line).collect(),
    };
    Ok(Output { text, code: if remarks.iter().any(|it| it.health == Health::Fault) { FINDINGS } else { 0 } })
}
