//! The Contradictions pane: the list, and both passages of the selected finding.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use super::text::{cut, first_shown, wrapped};
use crate::check::Finding;
use crate::ledger::Passage;
use crate::manuscript::{Manuscript, capitalise, counted};
use crate::tui::actions::Pane;
use crate::tui::app::App;
use crate::tui::theme;
use crate::workflow::{Analysis, CANNOT_SEE, NOT_ENGLISH};

pub fn draw(frame: &mut Frame, app: &App, area: Rect) {
    let (width, height) = (usize::from(area.width), usize::from(area.height));
    let lines = match (&app.analysis, app.finding()) {
        (Some(analysis), Some((_, finding))) => list(app, analysis, finding, width, height),
        (Some(analysis), None) => wrapped(&[(nothing_found(analysis), theme::QUIET)], width, 0, height),
        (None, _) => vec![Line::styled("Reading the story…", theme::QUIET)],
    };
    frame.render_widget(Paragraph::new(lines), area);
}

fn nothing_found(analysis: &Analysis) -> String {
    let hidden = match analysis.findings.len() {
        0 => String::new(),
        count => format!(" {count} doubtful or intended: press a here to see them."),
    };
    if analysis.ledger.is_english {
        format!("Nothing found by {}.{hidden} {CANNOT_SEE}", counted(analysis.rules_run().len(), "offline rule"))
    } else {
        NOT_ENGLISH.into()
    }
}

fn list(app: &App, analysis: &Analysis, selected: &Finding, width: usize, height: usize) -> Vec<Line<'static>> {
    let book = &analysis.book;
    let focused = app.focus == Pane::Contradictions;
    let mut detail = wrapped(&[(selected.message(), theme::STRONG)], width, 0, 4);
    if height >= 10 || focused {
        let rows = (height.saturating_sub(detail.len() + 2 + app.listed.len().min(3)) / 2).clamp(1, 10);
        detail.extend(quotation(book, selected.passage, theme::severity(selected.severity).1, width, rows));
        detail.extend(selected.evidence.iter().take(1).flat_map(|&it| quotation(book, it, theme::ACCENT, width, rows)));
    }
    if !selected.further.is_empty() {
        detail.push(Line::styled(
            format!("And {} (p lists them)", counted(selected.further.len(), "more passage")),
            theme::QUIET,
        ));
    }
    let rows = height.saturating_sub(detail.len() + 1).clamp(1, app.listed.len());
    let row = |(at, &index): (usize, &usize)| {
        let finding = &analysis.findings[index];
        let (symbol, style) = theme::severity(finding.severity);
        let standing = if finding.decision.is_some() {
            "(intended) "
        } else if finding.is_doubtful {
            "(doubtful) "
        } else {
            ""
        };
        let label = capitalise(&book.chapter_of(finding.passage.quote.paragraph).label).replace("Chapter ", "Ch ");
        let text = cut(&format!("{standing}{label}: {}", finding.summary), width.saturating_sub(2));
        let highlight = match at == app.selected_finding {
            true if focused => theme::SELECTED,
            true => theme::STRONG,
            false => theme::PLAIN,
        };
        Line::from(vec![Span::styled(format!("{symbol} "), style), Span::styled(text, highlight)])
    };
    let mut lines: Vec<Line> =
        app.listed.iter().enumerate().skip(first_shown(app.selected_finding, rows)).take(rows).map(row).collect();
    lines.resize(rows, Line::default());
    lines.push(Line::styled("─".repeat(width), theme::QUIET));
    lines.extend(detail);
    lines
}

/// A passage with the words that matter underlined. If it is too long for its rows, its start gives way.
fn quotation(book: &Manuscript, passage: Passage, accent: Style, width: usize, rows: usize) -> Vec<Line<'static>> {
    let (text, Passage { quote, focus }) = (book.text(passage.quote.paragraph), passage);
    let piece = |from: u32, to: u32| {
        text[from as usize..to as usize].lines().map(str::trim_start).collect::<Vec<_>>().join(" ")
    };
    let label = format!("{}: ", capitalise(&book.chapter_of(quote.paragraph).label));
    let (mut before, matter) = (piece(quote.start, focus.start), piece(focus.start, focus.end));
    let room = (width.saturating_sub(8) * rows).saturating_sub(label.len() + matter.len());
    if before.len() > room {
        let kept = &before[before.ceil_char_boundary(before.len() - room * 2 / 3)..];
        before = format!("…{}", kept.split_once(' ').map_or("", |(_, words)| words));
    }
    let gap = if text[focus.end as usize..quote.end as usize].starts_with([' ', '\t']) { " " } else { "" };
    let pieces = [
        (label, theme::QUIET),
        (before, theme::PLAIN),
        (matter, accent.underlined()),
        (format!("{gap}{}", piece(focus.end, quote.end)), theme::PLAIN),
    ];
    wrapped(&pieces, width, 2, rows)
}
