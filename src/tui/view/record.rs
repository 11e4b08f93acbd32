//! The State card and Journal panes.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::Canvas;
use crate::brief::CardLine;
use crate::tui::actions::{Action, Pane};
use crate::tui::app::{App, Region};
use crate::tui::theme::Tone;

const KIND_HEADINGS: [&str; 5] = ["Characters", "Places", "Facts", "Promises", "Open threads"];

fn empty(canvas: &mut Canvas, app: &App, area: Rect, advice: String) {
    canvas.advise(if app.analysis.is_some() { advice } else { "Reading the story…".into() }, area);
}

pub fn card(canvas: &mut Canvas, app: &App, area: Rect) {
    if app.card.is_empty() {
        let advice = "Nothing is known yet at the cursor. Write on, or move down: the card follows you.";
        return empty(canvas, app, area, advice.into());
    }
    let item = |name: &str, details: &str| {
        let joint = match (name, details) {
            ("", _) => "· ",
            (_, "") => "",
            _ => ": ",
        };
        let pieces = [(name.into(), Tone::Strong), (format!("{joint}{details}"), Tone::Text)];
        canvas.wrap(&pieces, area.width.into(), 2, if area.height > 24 { 4 } else { 3 })
    };
    let lines = |line| match line {
        CardLine::Heading(heading) => vec![Line::styled(heading, canvas.theme[Tone::Accent])],
        CardLine::Item(name, details) => item(&name, &details),
        CardLine::LeftOut(count) => vec![Line::styled(format!("and {count} more"), canvas.theme[Tone::Quiet])],
    };
    let fitting = app.card.fit(area.height.into(), |name, details| item(name, details).len());
    canvas.lines(fitting.into_iter().flat_map(lines).collect::<Vec<_>>(), area);
}

pub fn journal(canvas: &mut Canvas, app: &App, area: Rect) {
    if app.journal.is_empty() {
        let (pane, add) = (app.key_for(Action::NextPane), app.key_for(Action::AddNote));
        let advice = format!("No entries yet. They appear as you write; to add your own, {pane} here and press {add}.");
        return empty(canvas, app, area, advice);
    }
    let (focused, height) = (app.focus == Pane::Journal, usize::from(area.height));
    let (mut lines, mut selected_end) = (Vec::new(), 0);
    let first = if focused { app.selected_entry.saturating_sub(height) } else { 0 };
    // Out of focus, each kind gets a share of the pane instead of the first kind filling it.
    let kinds = app.journal.chunk_by(|a, b| a.kind == b.kind).count();
    let (share, mut of_kind) = (if focused { usize::MAX } else { (height / kinds).saturating_sub(1).max(1) }, 0);
    for (at, entry) in app.journal.iter().enumerate().skip(first) {
        if at == first || app.journal[at - 1].kind != entry.kind {
            lines.push((Line::styled(KIND_HEADINGS[entry.kind as usize], canvas.theme[Tone::Accent]), at));
            of_kind = 0;
        }
        of_kind += 1;
        let selected = focused && at == app.selected_entry;
        if of_kind <= share && lines.len() < 3 * height {
            let text = format!(
                "{}{}{}",
                app.remembered(at).map_or(String::new(), super::play::marks),
                if entry.by_author { "✎ " } else { "" },
                entry.text
            );
            let (tone, rows) = if selected { (Tone::Selected, 5) } else { (Tone::Text, 1) };
            lines.extend(canvas.wrap(&[(text, tone)], area.width.into(), 2, rows).into_iter().map(|line| (line, at)));
            let standing = app.remembered(at).filter(|_| selected).map(|own| (super::play::standing(own), Tone::Quiet));
            lines.extend(
                standing.into_iter().flat_map(|it| canvas.wrap(&[it], area.width.into(), 2, 6)).map(|line| (line, at)),
            );
        }
        selected_end = if selected { lines.len() } else { selected_end };
    }
    for ((line, at), row) in lines.into_iter().skip(selected_end.saturating_sub(height)).zip(area.rows()) {
        canvas.put(line, row);
        canvas.regions.push((row, Region::Row(Pane::Journal, at)));
    }
}
