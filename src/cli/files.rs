//! `throughline files`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use serde::Serialize;

use super::output::{Format, Output, Run, safe, versioned};
use crate::manuscript::files::{Arrangement, Placed, Role};
use crate::project::Change;
use crate::revision::files::{FileChange, change_file, named};
use crate::{engine, exchange};

/// List each file's role in a folder, or change one's role, place or name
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

impl Run for FilesArgs {
    const EXAMPLES: &[&str] = &[
        "files my-novel",
        "files my-novel ideas.md --role note",
        "files my-novel interlude.md --role chapter --after 04.md",
        r#"files my-novel Mara.md --rename "Mara Voss""#,
    ];

    fn run(&self) -> Result<Output> {
        let folder = exchange::locate(&self.path)?;
        let before = folder.read()?;
        let Some(file) = &self.file else {
            return match self.format {
                Format::Json => versioned(&Files { files: FileRole::all(&before.work().arrangement) }),
                Format::Text => Ok(listing(&before.work().arrangement).into()),
            };
        };
        let (mut after, mut said) = (before.clone(), Vec::new());
        let file = named(&before.work(), file)?.name.clone();
        if let Some(change) = self.role.map(FileChange::Role).or(self.forget.then_some(FileChange::Forget)) {
            said.push(change_file(&mut after, &folder, &file, &change)?);
        }
        if let Some(other) = self.before.as_ref().or(self.after.as_ref()) {
            let work = after.work();
            let other = &named(&work, other)?.name;
            let place = work.arrangement.book().filter(|it| it.name != file).position(|it| it.name == *other);
            let place = place.ok_or_else(|| anyhow!("{other} is not another file of the book. Name one that is"))?;
            said.push(change_file(
                &mut after,
                &folder,
                &file,
                &FileChange::Move(place + usize::from(self.after.is_some())),
            )?);
        }
        if let Some(name) = &self.rename {
            said.push(change_file(&mut after, &folder, &file, &FileChange::Rename(name.clone()))?);
        }
        let change = Change::between(&before, &after, said.join("; "));
        engine::commit(&folder, &before, &change)?;
        Ok(format!("{}: done.\n", safe(&change.what)).into())
    }
}

pub fn listing(arrangement: &Arrangement) -> String {
    arrangement
        .files
        .iter()
        .map(|it| format!("{:<8} {} ({})\n", it.role.key(), safe(&it.name), safe(&it.why)))
        .collect()
}

#[derive(Serialize)]
struct Files<'a> {
    files: Vec<FileRole<'a>>,
}

/// A scene's file is part of a chapter, and has that role too.
#[derive(Serialize)]
pub struct FileRole<'a> {
    path: &'a str,
    role: Role,
    why: &'a str,
    scene: bool,
}

impl FileRole<'_> {
    pub fn all(arrangement: &Arrangement) -> Vec<FileRole<'_>> {
        let mut all = Vec::new();
        for Placed { name, role, why, .. } in &arrangement.files {
            let scene = *role == Role::Scene;
            all.push(FileRole { path: name, role: if scene { Role::Chapter } else { *role }, why, scene });
        }
        all
    }
}
