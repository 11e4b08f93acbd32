//! `throughline bible`.

use anyhow::{Result, anyhow};
use serde_json::json;

use super::args::{BibleArgs, BibleCommand, Format};
use super::{Output, safe};
use crate::bible::{self, Clash, Row, View};
use crate::engine::Analysis;
use crate::project::{Change, Folder, Writer};
use crate::reader::Reader;

pub fn run(args: &BibleArgs) -> Result<Output> {
    let folder = crate::exchange::locate(&args.path)?;
    let before = folder.read()?;
    let analysis = Analysis::of(&before, &mut Reader::default());
    for warning in &analysis.problems() {
        super::tell("warning", warning);
    }
    let amendment = match args.command.clone().unwrap_or(BibleCommand::View(View::Cast)) {
        BibleCommand::View(view) => return show(args, &folder, &analysis, &view),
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
        text.extend(
            change.files.keys().map(|name| super::history::difference(name, before.text(name), after.text(name))),
        );
        if !args.yes {
            return Ok(format!("{text}Nothing was changed. Pass --yes to go ahead.\n").into());
        }
    }
    text += &relying;
    Writer::open(&folder, &before)?.commit(&change)?;
    Ok(format!("{text}{}: done.\n", safe(&change.what)).into())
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
        let row = |it: &Row| {
            let source = it.passage.map(|passage| analysis.book.locate(passage.quote));
            json!({"id": it.id(), "text": it.label, "note": it.aside, "detail": it.detail, "source": source})
        };
        return super::json(
            &json!({"version": 1, "title": page.title, "rows": page.rows.iter().map(row).collect::<Vec<_>>()}),
        );
    }
    let none = if args.search.is_some() || args.new { "Nothing matches." } else { page.advice };
    Ok(format!(
        "{}\n{}",
        safe(&page.title),
        if page.rows.is_empty() { format!("{none}\n") } else { listing(&page.rows, true) }
    )
    .into())
}
