//! `throughline bible`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Subcommand;
use serde::Serialize;

use super::output::{Format, Output, Run, difference, safe, tell, versioned};
use crate::bible::{self, Amendment, Clash, Row, View};
use crate::engine::{self, Analysis};
use crate::exchange;
use crate::manuscript::Location;
use crate::project::{Change, Folder};
use crate::reader::Reader;

/// Browse and correct the story bible, and resolve findings
#[derive(clap::Args)]
#[command(after_help = "A CHAPTER is its number, its label or some words in it.")]
pub struct BibleArgs {
    /// A project, a folder of chapters or one manuscript file
    path: PathBuf,
    #[command(subcommand)]
    command: Option<BibleCommand>,
    /// Only the rows that have these words
    #[arg(long, global = true, value_name = "WORDS")]
    search: Option<String>,
    /// Only the findings and reviews that are new since the workstation was last closed
    #[arg(long, global = true)]
    new: bool,
    /// Make a change to the prose, instead of only showing it
    #[arg(long, global = true)]
    yes: bool,
    #[arg(long, global = true, value_enum, default_value_t)]
    format: Format,
}

impl Run for BibleArgs {
    const EXAMPLES: &[&str] = &[
        "bible my-novel cast",
        "bible my-novel fact Mara eye_color grey --lock",
        "bible my-novel findings",
        r#"bible my-novel resolve 3f9a2c intended "She is lying""#,
        "bible my-novel about Mara",
        "bible my-novel facts relationships",
        "bible my-novel between Mara Tom",
        "bible my-novel state Mara",
        "bible my-novel log 7",
        "bible my-novel review --new",
        "bible my-novel secrets",
        "bible my-novel threads",
        "bible my-novel depends Mara rank",
        "bible my-novel decisions",
        "bible my-novel retire Mara rank",
        "bible my-novel lock Mara status",
        r#"bible my-novel rests-on "Mara: rank" "Mara: guild""#,
        r#"bible my-novel alias Mara "the Doctor""#,
        "bible my-novel merge Voss Mara",
        r#"bible my-novel split "Miss Voss""#,
        "bible my-novel kind Skerry place",
        "bible my-novel rename Tom Tobias --yes",
        "bible my-novel confirm 3f9a2c",
        "bible my-novel dismiss 3f9a2c 81be07",
        "bible my-novel mute --rule tense-slip",
        "bible my-novel scene 5 flashback --before 1",
        r#"bible my-novel secret "the second will" --established 3"#,
        r#"bible my-novel thread "Who sent the letter?" --planted 2 --deadline 20"#,
        "bible my-novel finished",
        "bible my-novel series ../book-one ../book-two",
        "bible my-novel reverse 3f9a2c",
    ];

    fn run(&self) -> Result<Output> {
        let folder = exchange::locate(&self.path)?;
        let before = folder.read()?;
        let analysis = Analysis::of(&before, &mut Reader::default());
        for warning in &analysis.problems() {
            tell("warning", warning);
        }
        let amendment = match self.command.clone().unwrap_or(BibleCommand::View(View::Cast)) {
            BibleCommand::View(view) => return show(self, &folder, &analysis, &view),
            BibleCommand::Amend(amendment) => amendment,
        };
        let relying = amendment.relying(&analysis).filter(|page| page.rows.len() > 1);
        let relying = relying.map_or(String::new(), |page| format!("{}\n{}", page.title, listing(&page.rows, false)));
        let mut after = before.clone();
        let what = amendment.make(&mut after, &analysis, None).map_err(|error| if error.is::<Clash>() { anyhow!(
        "{error}. Nothing was stored. Pass --replace to overrule it; `bible PATH depends` lists what relies on it"
    ) } else { error })?;
        let change = Change::between(&before, &after, what);
        let mut text = String::new();
        if amendment.needs_preview() {
            text.extend(change.files.keys().map(|name| difference(name, before.text(name), after.text(name))));
            if !self.yes {
                return Ok(format!("{text}Nothing was changed. Pass --yes to go ahead.\n").into());
            }
        }
        text += &relying;
        engine::commit(&folder, &before, &change)?;
        Ok(format!("{text}{}: done.\n", safe(&change.what)).into())
    }
}

#[derive(Clone, Subcommand)]
pub enum BibleCommand {
    #[command(flatten)]
    View(View),
    #[command(flatten)]
    Amend(Amendment),
}

fn listing(rows: &[Row], in_detail: bool) -> String {
    let text = |row: &Row| {
        let aside = if row.aside.is_empty() { String::new() } else { format!(" ({})", safe(&row.aside)) };
        let detail: String =
            row.detail.iter().filter(|_| in_detail).map(|line| format!("    {}\n", safe(line))).collect();
        format!(
            "{}{}{aside}\n{detail}",
            row.id().map_or(String::new(), |id| format!("{}  ", safe(id))),
            safe(&row.label)
        )
    };
    rows.iter().map(text).collect()
}

fn show(args: &BibleArgs, folder: &Folder, analysis: &Analysis, view: &View) -> Result<Output> {
    let (mut page, seen) = (bible::page(analysis, view)?, folder.last_place().and_then(|place| place.seen));
    page.rows.retain(|row| row.matches(args.search.as_deref().unwrap_or_default()) && (!args.new || row.is_new(&seen)));
    if args.format == Format::Json {
        let rows = page.rows.iter().map(|it| {
            let source = it.passage.map(|passage| analysis.book.locate(passage.quote));
            PageRow { id: it.id(), text: &it.label, note: &it.aside, detail: &it.detail, source }
        });
        return versioned(&Page { title: &page.title, rows: rows.collect() });
    }
    let none = if args.search.is_some() || args.new { "Nothing matches." } else { page.advice };
    Ok(format!(
        "{}\n{}",
        safe(&page.title),
        if page.rows.is_empty() { format!("{none}\n") } else { listing(&page.rows, true) }
    )
    .into())
}

#[derive(Serialize)]
struct Page<'a> {
    title: &'a str,
    rows: Vec<PageRow<'a>>,
}

#[derive(Serialize)]
struct PageRow<'a> {
    id: Option<&'a str>,
    text: &'a str,
    note: &'a str,
    detail: &'a [String],
    source: Option<Location>,
}
