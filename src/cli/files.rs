//! `throughline files`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use serde_json::{Value, json};

use super::args::Format;
use super::{Output, safe};
use crate::manuscript::files::{Arrangement, Placed, Role};
use crate::project::{Change, Writer};
use crate::revision::files::{FileChange, change_file, named};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("change").requires("file").multiple(true))]
pub struct FilesArgs {
    /// A project or a folder of chapters
    path: PathBuf,
    /// The file to change, by its path or the end of its path
    #[arg(requires = "change")]
    file: Option<String>,
    /// Give it this role
    #[arg(long, value_enum, group = "change")]
    role: Option<Role>,
    /// Have its role worked out again
    #[arg(long, group = "change", conflicts_with = "role")]
    forget: bool,
    /// Move it to just before another file of the book
    #[arg(long, value_name = "FILE", group = "change")]
    before: Option<String>,
    /// Move it to just after another
    #[arg(long, value_name = "FILE", group = "change", conflicts_with = "before")]
    after: Option<String>,
    /// Rename it, and fix every link to it
    #[arg(long, value_name = "NAME", group = "change")]
    rename: Option<String>,
    #[arg(long, value_enum, default_value_t, conflicts_with = "change")]
    format: Format,
}

/// A scene's file is part of a chapter, and has that role too.
pub fn as_json(arrangement: &Arrangement) -> Value {
    let file = |it: &Placed| {
        let role = if it.role == Role::Scene { Role::Chapter } else { it.role };
        json!({"path": it.name, "role": role, "why": it.why, "scene": it.role == Role::Scene})
    };
    arrangement.files.iter().map(file).collect()
}

pub fn listing(arrangement: &Arrangement) -> String {
    arrangement
        .files
        .iter()
        .map(|it| format!("{:<8} {} ({})\n", it.role.key(), safe(&it.name), safe(&it.why)))
        .collect()
}

pub fn run(args: &FilesArgs) -> Result<Output> {
    let folder = crate::exchange::locate(&args.path)?;
    let before = folder.read()?;
    let Some(file) = &args.file else {
        return match args.format {
            Format::Json => super::json(&json!({"version": 1, "files": as_json(&before.work().arrangement)})),
            Format::Text => Ok(listing(&before.work().arrangement).into()),
        };
    };
    let (mut after, mut said) = (before.clone(), Vec::new());
    let file = named(&before.work(), file)?.name.clone();
    if let Some(change) = args.role.map(FileChange::Role).or(args.forget.then_some(FileChange::Forget)) {
        said.push(change_file(&mut after, &folder, &file, &change)?);
    }
    if let Some(other) = args.before.as_ref().or(args.after.as_ref()) {
        let work = after.work();
        let other = &named(&work, other)?.name;
        let place = work.arrangement.book().filter(|it| it.name != file).position(|it| it.name == *other);
        let place = place.ok_or_else(|| anyhow!("{other} is not another file of the book. Name one that is"))?;
        said.push(change_file(
            &mut after,
            &folder,
            &file,
            &FileChange::Move(place + usize::from(args.after.is_some())),
        )?);
    }
    if let Some(name) = &args.rename {
        said.push(change_file(&mut after, &folder, &file, &FileChange::Rename(name.clone()))?);
    }
    let change = Change::between(&before, &after, said.join("; "));
    Writer::open(&folder, &before)?.commit(&change)?;
    Ok(format!("{}: done.\n", safe(&change.what)).into())
}
