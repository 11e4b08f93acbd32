//! The State card and Journal panes.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::Paragraph;

use super::text::wrapped;
use crate::brief::CardLine;
use crate::tui::actions::Pane;
use crate::tui::app::App;
use crate::tui::theme;

fn empty(frame: &mut Frame, app: &App, area: Rect, advice: &str) {
    let text = if app.analysis.is_some() { advice } else { "Reading the story…" };
    frame.render_widget(
        Paragraph::new(wrapped(&[(text.into(), theme::QUIET)], area.width.into(), 0, area.height.into())),
        area,
    );
}

pub fn card(frame: &mut Frame, app: &App, area: Rect) {
    if app.card.is_empty() {
        return empty(
            frame,
            app,
            area,
            "Nothing is known yet at the cursor. Write on, or move down: the card follows you.",
        );
    }
    let item = |name: &str, details: &str| {
        let joint = if name.is_empty() {
            "· "
        } else if details.is_empty() {
            ""
        } else {
            ": "
        };
        wrapped(
            &[(name.into(), theme::STRONG), (format!("{joint}{details}"), theme::PLAIN)],
            area.width.into(),
            2,
            if area.height > 24 { 4 } else { 3 },
        )
    };
    let lines =
        app.card.fit(area.height.into(), |name, details| item(name, details).len()).into_iter().flat_map(|line| {
            match line {
                CardLine::Heading(heading) => vec![Line::styled(heading, theme::ACCENT)],
                CardLine::Item(name, details) => item(&name, &details),
                CardLine::LeftOut(count) => vec![Line::styled(format!("and {count} more"), theme::QUIET)],
            }
        });
    frame.render_widget(Paragraph::new(lines.collect::<Vec<_>>()), area);
}

const KIND_HEADINGS: [&str; 5] = ["Characters", "Places", "Facts", "Promises", "Open threads"];

pub fn journal(frame: &mut Frame, app: &App, area: Rect) {
    if app.journal.is_empty() {
        return empty(
            frame,
            app,
            area,
            "No entries yet. They appear as you write; to add your own, Tab here and press a.",
        );
    }
    let (focused, height) = (app.focus == Pane::Journal, usize::from(area.height));
    let (mut lines, mut selected_end) = (Vec::new(), 0);
    let first = if focused { app.selected_entry.saturating_sub(height) } else { 0 };
    // Out of focus, each kind gets a share of the pane instead of the first kind filling it.
    let kinds = app.journal.chunk_by(|a, b| a.kind == b.kind).count();
    let (share, mut of_kind) = (if focused { usize::MAX } else { (height / kinds).saturating_sub(1).max(1) }, 0);
    for (at, entry) in app.journal.iter().enumerate().skip(first) {
        if at == first || app.journal[at - 1].kind != entry.kind {
            lines.push(Line::styled(KIND_HEADINGS[entry.kind as usize], theme::ACCENT));
            of_kind = 0;
        }
        of_kind += 1;
        let selected = focused && at == app.selected_entry;
        if of_kind <= share && lines.len() < 3 * height {
            let text = format!("{}{}", if entry.by_author { "✎ " } else { "" }, entry.text);
            lines.extend(wrapped(
                &[(text, if selected { theme::SELECTED } else { theme::PLAIN })],
                area.width.into(),
                2,
                if selected { 5 } else { 1 },
            ));
        }
        selected_end = if selected { lines.len() } else { selected_end };
    }
    frame.render_widget(Paragraph::new(lines.split_off(selected_end.saturating_sub(height))), area);
}
