//! `throughline doctor`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::output::{FINDINGS, Format, Output, Run, safe, versioned};
use super::progress;
use crate::doctor::{self, Health, Remark};
use crate::exchange;
use crate::project::Folder;

/// Examine a story, the terminal and the models' set-up, and repair what is safe to. Nothing is sent
#[derive(clap::Args)]
pub struct DoctorArgs {
    /// The default is the project in this folder, if there is one
    path: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Run for DoctorArgs {
    const EXAMPLES: &[&str] = &["doctor my-novel"];

    fn run(&self) -> Result<Output> {
        examine(self.path.as_deref(), self.format)
    }
}

fn examine(path: Option<&Path>, format: Format) -> Result<Output> {
    let here = Path::new(".");
    let folder = path.or(Folder::is_project(here).then_some(here)).map(exchange::locate).transpose()?;
    let mut remarks =
        folder.as_ref().map_or(Vec::new(), |it| progress::during("Examining", || doctor::story(it, None)));
    remarks.extend(crate::tui::surroundings(folder.and_then(|it| it.read().ok()?.work().profile)));
    let line = |it: &Remark| format!("{:<10}{:<10}{}\n", it.health.key(), it.part, safe(&it.text));
    let text = match format {
        Format::Json => versioned(&Examination { remarks: &remarks })?.text,
        Format::Text => remarks.iter().map(line).collect(),
    };
    Ok(Output { text, code: if remarks.iter().any(|it| it.health == Health::Fault) { FINDINGS } else { 0 } })
}

#[derive(Serialize)]
struct Examination<'a> {
    remarks: &'a [Remark],
}
