//! `throughline import` and `export`.

use anyhow::{Result, bail};
use serde_json::json;

use super::args::{ExportArgs, Format, ImportArgs};
use super::write::Halt;
use super::{FINDINGS, Output, progress, safe, shown};
use crate::exchange::export::{Export, Exported};
use crate::exchange::import::{Adjustments, Import, Row};
use crate::manuscript::grouped;
use crate::project::Error;

pub fn import(args: &ImportArgs) -> Result<Output> {
    let [joins, as_matter, as_chapters] =
        [&args.join, &args.matter, &args.chapter].map(|it| it.iter().copied().collect());
    let adjustments = Adjustments { splits: args.split.clone(), joins, as_matter, as_chapters };
    let import = Import { source: args.source.clone(), adjustments, appends: args.append };
    let work = || if args.dry_run { import.preview(&args.into) } else { import.run(&args.into).map(|it| it.1) };
    let imported = progress::during("Importing", work)?;
    let (said, revised) = (imported.describe(!args.dry_run), imported.revised.as_deref().unwrap_or_default());
    if args.format == Format::Json {
        let row =
            |(it, row): (&Row, usize)| json!({"row": row, "role": it.role.key(), "name": it.name, "words": it.words});
        let (rows, files): (Vec<_>, Vec<_>) =
            (imported.rows.iter().zip(1..).map(row).collect(), revised.iter().map(|it| &it[0]).collect());
        return super::json(
            &json!({"version": 1, "done": !args.dry_run, "summary": said.join(" "), "split": rows, "revised": files, "not_carried": imported.left}),
        );
    }
    let row = |(it, row): (&Row, usize)| {
        let opening =
            if args.dry_run && !it.opening.is_empty() { format!(" · {}…", it.opening) } else { String::new() };
        format!("{row:>4}  {:<8}{:>8}  {}{opening}\n", it.role.key(), grouped(it.words), safe(&it.name))
    };
    let mut text: String = said.iter().map(|line| safe(line) + "\n").collect();
    if !imported.rows.is_empty() && (args.dry_run || imported.revised.is_none()) {
        text += &format!(
            "\n Row  As         Words  Name\n{}\n",
            imported.rows.iter().zip(1..).map(row).collect::<String>()
        );
    }
    text.extend(revised.iter().map(|[file, old, new]| super::history::difference(file, old, new)));
    text += &match (args.dry_run, imported.rows.is_empty()) {
        (true, true) => "Nothing was written.\n".into(),
        (true, false) => "Nothing was written. --split, --join, --matter and --chapter adjust the split.\n".into(),
        (false, _) => format!("Open it with `throughline {}`.\n", shown(&args.into)),
    };
    Ok(text.into())
}

pub fn export(args: &ExportArgs) -> Result<Output> {
    let folder = crate::exchange::locate(&args.path)?;
    let contents = Some(folder.read()?).filter(|it| !it.is_blank()).ok_or_else(|| Error::Empty(args.path.clone()))?;
    for warning in &contents.work().warnings {
        super::tell("warning", warning);
    }
    let order = Export {
        to: args.to.clone(),
        form: args.form,
        author: args.author.clone(),
        book: args.book.clone(),
        is_draft: args.draft,
        overwrites: args.force,
        branch: args.branch.clone(),
        omits_moves: args.no_moves,
    };
    Ok(match progress::during("Exporting", || order.run(&folder, &contents))? {
        Exported::Exists => bail!("{} already exists. Choose another name, or pass --force", args.to.display()),
        Exported::Done(done) => format!("{}\n", safe(&done)).into(),
        Exported::Refused(refusal) => {
            let advice = "`throughline review` scores them or waives them, `revise` works from a report, and --draft skips this gate";
            Output { code: Halt(FINDINGS, format!("{refusal} {advice}")).tell(), ..Output::default() }
        }
    })
}
