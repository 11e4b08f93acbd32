//! Draws the workstation from its state.

mod contradictions;
pub mod dialog;
mod draft;
mod record;
mod text;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Padding, Paragraph};
use unicode_width::UnicodeWidthStr;

use super::actions::{BINDINGS, Pane};
use super::app::App;
use super::theme;
use crate::manuscript::one_line;

pub fn draw(frame: &mut Frame, app: &mut App) {
    let width = usize::from(frame.area().width);
    let message = match (&app.save_failure, &app.notice) {
        (Some(failure), _) => {
            text::wrapped(&[(format!("Not saved: {failure}. Ctrl+S tries again."), theme::ALARM)], width, 0, 3)
        }
        (_, Some(notice)) => text::wrapped(&[(notice.clone(), theme::ACCENT)], width, 0, 3),
        _ => Vec::new(),
    };
    let [body, above_footer, footer] =
        Layout::vertical([Constraint::Fill(1), Constraint::Length(message.len() as u16), Constraint::Length(1)])
            .areas(frame.area());
    frame.render_widget(Paragraph::new(message), above_footer);
    frame.render_widget(keys(app, width), footer);
    for (pane, area) in arrange(frame, app, body) {
        let inner = border(frame, app, pane, area);
        match pane {
            _ if inner.is_empty() => {}
            Pane::Draft => draft::draw(frame, app, inner),
            Pane::Contradictions => contradictions::draw(frame, app, inner),
            Pane::Journal => record::journal(frame, app, inner),
            Pane::Card => record::card(frame, app, inner),
        }
    }
    if let Some(open) = &mut app.dialog {
        dialog::draw(frame, open);
    }
}

/// Three columns on a wide screen, two on an ordinary one, and tabs on a small one.
fn arrange(frame: &mut Frame, app: &App, area: Rect) -> Vec<(Pane, Rect)> {
    use Constraint::{Fill, Length};
    if app.zoomed || area.width < 70 || area.height < 15 {
        let [tabs, rest] = Layout::vertical([Length(1), Fill(1)]).areas(area);
        let tab = |pane: Pane| {
            Span::styled(format!(" {} ", pane.title()), if pane == app.focus { theme::SELECTED } else { theme::QUIET })
        };
        frame.render_widget(Line::from_iter(Pane::ALL.map(tab)), tabs);
        return vec![(app.focus, rest)];
    }
    let record = |column: Rect| {
        let (card, journal) = if app.focus == Pane::Journal { (1, 2) } else { (3, 2) };
        Layout::vertical([Fill(card), Fill(journal)]).areas(column)
    };
    let (draft, findings, [card, journal]) = if area.width >= 150 {
        let [left, draft, findings] = Layout::horizontal([Fill(2), Fill(4), Fill(2)]).areas(area);
        (draft, findings, record(left))
    } else {
        let [main, side] = Layout::horizontal([Fill(13), Fill(7)]).areas(area);
        let height =
            if app.focus == Pane::Contradictions { (area.height * 2 / 3).min(18) } else { (area.height / 3).min(12) };
        let [draft, findings] = Layout::vertical([Fill(1), Length(height)]).areas(main);
        (draft, findings, record(side))
    };
    vec![(Pane::Card, card), (Pane::Journal, journal), (Pane::Contradictions, findings), (Pane::Draft, draft)]
}

fn border(frame: &mut Frame, app: &App, pane: Pane, area: Rect) -> Rect {
    let focused = app.focus == pane;
    let part = app.outline.parts.get(app.part);
    let detail = match pane {
        Pane::Draft => part.map_or(String::new(), |part| one_line(&part.name)),
        Pane::Contradictions if app.analysis.is_some() => {
            format!("{}{}", app.listed.len(), if app.show_all { ", all shown" } else { "" })
        }
        _ => String::new(),
    };
    let room = usize::from(area.width).saturating_sub(pane.title().len() + 7);
    let mut title =
        vec![Span::styled(format!(" {} ", pane.title()), if focused { theme::HEADING } else { theme::STRONG })];
    title.extend((!detail.is_empty()).then(|| Span::raw(format!("· {} ", text::cut(&detail, room)))));
    let mut block = Block::bordered()
        .border_type(if focused { BorderType::Thick } else { BorderType::Rounded })
        .border_style(if focused { theme::ACCENT } else { theme::QUIET })
        .title_style(theme::PLAIN.not_dim().fg(ratatui::style::Color::Reset))
        .title(title)
        .padding(Padding::horizontal(u16::from(pane == Pane::Draft || area.width > 34)));
    let foot = match pane {
        Pane::Draft => draft::status(app, usize::from(area.width).saturating_sub(4)),
        Pane::Card => text::cut(&app.card.place, usize::from(area.width).saturating_sub(4)),
        _ => String::new(),
    };
    if !foot.is_empty() {
        block = block.title_bottom(Line::styled(format!(" {foot} "), theme::QUIET).right_aligned());
    }
    let inner = block.inner(area);
    frame.render_widget(block, area);
    inner
}

/// The keys that work now, as many as fit. Help always does.
fn keys(app: &App, width: usize) -> Line<'static> {
    let offered = BINDINGS
        .iter()
        .filter(|it| !it.hint.is_empty() && it.pane.is_none_or(|pane| pane == app.focus) && app.offers(it.action));
    let mut hints: Vec<(&str, &str)> =
        app.dialog.as_ref().map_or_else(|| offered.map(|it| (it.key(), it.hint)).collect(), dialog::hints);
    let length = |hints: &[(&str, &str)]| hints.iter().map(|(key, hint)| key.width() + hint.width() + 3).sum::<usize>();
    while let Some(last) = hints.iter().rposition(|(key, _)| *key != "F1").filter(|_| length(&hints) > width + 1) {
        hints.remove(last);
    }
    hints
        .into_iter()
        .flat_map(|(key, hint)| [Span::styled(format!(" {key}"), theme::HEADING), Span::raw(format!(" {hint} "))])
        .collect()
}
