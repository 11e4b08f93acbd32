//! `throughline history`, `undo`, `redo`, `snapshot` and `restore`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde::Serialize;

use super::output::{Format, Output, Run, difference, safe, tell, versioned};
use crate::manuscript::one_line;
use crate::project::{Error, Outcome, Step, Summary, Writer};
use crate::{engine, exchange};

/// List the changes made to a story, newest first
#[derive(clap::Args)]
pub struct HistoryArgs {
    /// The story's folder
    dir: PathBuf,
    /// Show one change word by word; for a snapshot, all that has changed since
    #[arg(long, value_name = "NUMBER|NAME")]
    show: Option<String>,
    #[arg(long, value_enum, default_value_t, conflicts_with = "show")]
    format: Format,
}

impl Run for HistoryArgs {
    const EXAMPLES: &[&str] = &["history my-novel", "history my-novel --show 42"];

    fn run(&self) -> Result<Output> {
        match &self.show {
            Some(change) => show(&self.dir, change),
            None => list(&self.dir, self.format),
        }
    }
}

/// Give a name to the story as it stands, to compare with or restore later
#[derive(clap::Args)]
pub struct SnapshotArgs {
    dir: PathBuf,
    name: String,
}

impl Run for SnapshotArgs {
    const EXAMPLES: &[&str] = &[r#"snapshot my-novel "sent to editor""#];

    fn run(&self) -> Result<Output> {
        snapshot(&self.dir, &self.name)
    }
}

/// Put the story back as it was after a change or at a snapshot. This can be undone
#[derive(clap::Args)]
pub struct RestoreArgs {
    /// The story's folder
    dir: PathBuf,
    /// A number from `history`, a snapshot's name, or 0 for the story as it was first opened
    #[arg(value_name = "NUMBER|NAME")]
    change: String,
}

impl Run for RestoreArgs {
    const EXAMPLES: &[&str] = &[r#"restore my-novel "sent to editor""#];

    fn run(&self) -> Result<Output> {
        restore(&self.dir, &self.change)
    }
}

/// Take back the last change
#[derive(clap::Args)]
pub struct UndoArgs {
    /// The story's folder
    dir: PathBuf,
    /// Take it back even if another program made it
    #[arg(long)]
    outside: bool,
}

impl Run for UndoArgs {
    const EXAMPLES: &[&str] = &["undo my-novel"];

    fn run(&self) -> Result<Output> {
        step(&self.dir, Step::Undo, self.outside)
    }
}

/// Make the last undone change again
#[derive(clap::Args)]
pub struct RedoArgs {
    dir: PathBuf,
}

impl Run for RedoArgs {
    const EXAMPLES: &[&str] = &["redo my-novel"];

    fn run(&self) -> Result<Output> {
        step(&self.dir, Step::Redo, false)
    }
}

/// `None` for a story that has never been changed here, which is then left without a store.
fn open(path: &Path) -> Result<Option<Writer>> {
    let folder = exchange::locate(path)?;
    let contents = folder.read()?;
    let writer = folder.has_store().then(|| Writer::open(&folder, &contents)).transpose()?;
    for notice in writer.iter().flat_map(|writer| &writer.notices) {
        tell("warning", notice);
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

fn list(path: &Path, format: Format) -> Result<Output> {
    let operations = open(path)?.map(|mut writer| writer.operations()).transpose()?.unwrap_or_default();
    if format == Format::Json {
        return versioned(&Operations { operations: operations.iter().map(Operation::of).collect() });
    }
    let row = |it: &Summary| format!("{:>5}  {:<12}  {:<9} {}\n", it.id, it.when(), it.size(), safe(&it.label()));
    let text: String = operations.iter().map(row).collect();
    Ok(if text.is_empty() { "No changes yet.\n".into() } else { text }.into())
}

fn show(path: &Path, change: &str) -> Result<Output> {
    let (writer, id) = find(path, change)?;
    let text: String = writer.revisions(id)?.iter().map(|it| difference(&it.file, &it.old, &it.new)).collect();
    Ok(if text.is_empty() { "No difference.\n".into() } else { text }.into())
}

fn snapshot(path: &Path, name: &str) -> Result<Output> {
    let (folder, name) = (exchange::locate(path)?, one_line(name));
    if name.is_empty() || name.parse::<u64>().is_ok() {
        bail!("a snapshot needs a name that is not just a number, such as “draft 2”");
    }
    engine::snapshot(&folder, &name)?;
    Ok(format!("Took the snapshot “{name}”.\n").into())
}

fn restore(path: &Path, change: &str) -> Result<Output> {
    let (mut writer, id) = find(path, change)?;
    Ok(format!("{}\n", safe(&writer.restore(id)?)).into())
}

fn step(path: &Path, step: Step, confirmed: bool) -> Result<Output> {
    let outcome =
        open(path)?.map(|mut writer| writer.step(step, confirmed)).transpose()?.unwrap_or(Outcome::NothingToStep);
    if let Outcome::CrossesOutsideEdit(_) = outcome {
        bail!("{}. Pass --outside to undo it", outcome.describe(step));
    }
    Ok(format!("{}\n", safe(&outcome.describe(step))).into())
}

#[derive(Serialize)]
struct Operations<'a> {
    operations: Vec<Operation<'a>>,
}

#[derive(Serialize)]
struct Operation<'a> {
    id: u64,
    time: u64,
    what: &'a str,
    snapshot: bool,
    words_added: usize,
    words_removed: usize,
}

impl Operation<'_> {
    fn of(it: &Summary) -> Operation<'_> {
        let (snapshot, words_added, words_removed) = (it.step == Step::Snapshot, it.gist.added, it.gist.removed);
        Operation { id: it.id, time: it.time, what: &it.what, snapshot, words_added, words_removed }
    }
}
