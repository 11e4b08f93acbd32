//! Draws the workstation from its state.

mod canvas;
mod charts;
mod contradictions;
pub mod dialog;
mod draft;
mod play;
mod record;
mod strip;
mod text;

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Padding};
use unicode_width::UnicodeWidthStr;

use super::actions::{Action, BINDINGS, Pane, Scope};
use super::app::{App, Region};
use super::theme::Tone;
use crate::manuscript::one_line;
pub use canvas::Canvas;

impl App {
    /// Whether only the text is shown.
    fn is_bare(&self) -> bool {
        self.in_focus_mode && self.focus == Pane::Draft
    }
}

pub fn draw(canvas: &mut Canvas, app: &mut App) {
    let width = usize::from(canvas.area().width);
    let warning = app.warning().map_or(Vec::new(), |warning| canvas.wrap(&[warning], width, 0, 4));
    let strip = strip::line(app, &canvas.theme, width).filter(|_| !app.is_bare() && app.play.is_none());
    let warning: Vec<Line> = warning.into_iter().chain(strip).collect();
    let rows = [Constraint::Fill(1), Constraint::Length(warning.len() as u16), Constraint::Length(1)];
    let [body, above_footer, footer] = Layout::vertical(rows).areas(canvas.area());
    canvas.lines(warning, above_footer);
    if app.is_bare() {
        canvas.regions.push((body, Region::Pane(Pane::Draft)));
        draft::draw(canvas, app, Rect { y: body.y + 1, ..body }.intersection(body));
    }
    for (pane, area) in arrange(canvas, app, body) {
        let inner = border(canvas, app, pane, area);
        match pane {
            _ if inner.is_empty() => {}
            Pane::Draft => draft::draw(canvas, app, inner),
            Pane::Contradictions => contradictions::draw(canvas, app, inner),
            Pane::Journal => record::journal(canvas, app, inner),
            Pane::Card => record::card(canvas, app, inner),
        }
    }
    if let Some(open) = &mut app.dialog {
        dialog::draw(canvas, open);
    }
    if !app.is_bare() || app.dialog.is_some() {
        keys(canvas, app, footer);
    }
    // A notice lies over the panes, so that they are not laid out again as it comes and goes.
    if let Some(notice) = &app.notice {
        let lines = canvas.wrap(&[(format!(" {notice}"), Tone::Accent)], width, 1, 4);
        let bottom = if app.is_bare() && above_footer.is_empty() { footer.bottom() } else { body.bottom() };
        let area = Rect::new(0, bottom.saturating_sub(lines.len() as u16), footer.width, lines.len() as u16);
        canvas.put(Clear, area);
        canvas.lines(lines, area);
    }
    (app.pointer.regions, app.width) = (std::mem::take(&mut canvas.regions), width);
}

/// Three columns on a wide screen, two on an ordinary one, and tabs on a small one.
fn arrange(canvas: &mut Canvas, app: &App, area: Rect) -> Vec<(Pane, Rect)> {
    use Constraint::{Fill, Length};
    if app.is_bare() {
        return Vec::new();
    }
    if app.zoomed || area.width < 70 || area.height < 15 {
        let [mut tabs, rest] = Layout::vertical([Length(1), Fill(1)]).areas(area);
        for pane in Pane::ALL {
            let count =
                (pane == Pane::Contradictions && !app.listed.is_empty()).then(|| format!("{} ", app.listed.len()));
            let tone = if pane == app.focus { Tone::Selected } else { Tone::Quiet };
            let tab = Span::styled(format!(" {} {}", pane.title(), count.unwrap_or_default()), canvas.theme[tone]);
            put_next(canvas, &mut tabs, tab.into(), Some(Region::Pane(pane)));
        }
        return vec![(app.focus, rest)];
    }
    let record = |column: Rect| {
        let (card, journal) = if app.focus == Pane::Journal || app.play.is_some() { (1, 2) } else { (3, 2) };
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

/// Draws at the start of a row, and leaves the rest of it.
fn put_next(canvas: &mut Canvas, row: &mut Rect, line: Line, region: Option<Region>) {
    let own = Rect { width: row.width.min(line.width() as u16), ..*row };
    canvas.put(line, own);
    canvas.regions.extend(region.map(|region| (own, region)));
    *row = Rect { x: own.right(), width: row.width - own.width, ..*row };
}

fn border(canvas: &mut Canvas, app: &App, pane: Pane, area: Rect) -> Rect {
    let (focused, theme) = (app.focus == pane, canvas.theme);
    let detail = match pane {
        Pane::Draft => app.shown_part().map_or(String::new(), |part| one_line(&part.name)),
        Pane::Contradictions if app.analysis.is_some() => {
            let filter = if app.filter.is_empty() { String::new() } else { format!(" with “{}”", app.filter) };
            format!("{}{filter}{}", app.listed.len(), if app.show_all { ", all shown" } else { "" })
        }
        _ => String::new(),
    };
    let room = usize::from(area.width).saturating_sub(pane.title().len() + 7);
    let mut title =
        vec![Span::styled(format!(" {} ", pane.title()), theme[if focused { Tone::Heading } else { Tone::Strong }])];
    if !detail.is_empty() {
        title.push(Span::raw(format!("· {} ", text::cut(&detail, room))));
    }
    let mut block = Block::bordered()
        .border_type(if focused { BorderType::Thick } else { BorderType::Rounded })
        .border_style(theme[if focused { Tone::Focus } else { Tone::Border }])
        .title_style(Style::new().not_dim().not_bold().fg(Color::Reset))
        .title(title)
        .padding(Padding::horizontal(u16::from(pane != Pane::Draft && area.width > 34)));
    let foot = match pane {
        Pane::Draft => draft::status(app, usize::from(area.width).saturating_sub(4)),
        Pane::Card => text::cut(&app.card.place, usize::from(area.width).saturating_sub(4)),
        Pane::Contradictions => {
            text::cut(app.model_status(false).unwrap_or_default(), usize::from(area.width).saturating_sub(4))
        }
        Pane::Journal => app.play.as_ref().map_or(String::new(), |it| {
            text::cut(&play::budget(&it.memory), usize::from(area.width).saturating_sub(4))
        }),
    };
    if !foot.is_empty() {
        block = block.title_bottom(Line::styled(format!(" {foot} "), theme[Tone::Quiet]).right_aligned());
    }
    let inner = block.inner(area);
    canvas.put(block, area);
    canvas.regions.push((area, Region::Pane(pane)));
    inner
}

/// The keys that work now, as many as fit. Help always does.
fn keys(canvas: &mut Canvas, app: &App, mut row: Rect) {
    let (keymap, theme) = (&app.settings.keymap, canvas.theme);
    let marking = app.draft.is_marking.then_some("SELECTING");
    if let Some(mode) = app.vi_mode().or(marking)
        && app.scope() == Scope::In(Pane::Draft)
        && app.dialog.is_none()
    {
        put_next(canvas, &mut row, Line::styled(format!(" {mode} "), theme[Tone::Selected]), None);
    }
    let focus = app.dialog.as_ref().map_or(Some(app.scope()), |dialog| dialog.scope);
    let offered =
        BINDINGS.iter().filter(|it| focus.is_some_and(|focus| it.scope.covers(focus)) && app.offers(it.action));
    let own = offered.map(|it| (keymap.key(it.action), app.hint(it.action), Some(it.action)));
    let general = app.dialog.iter().flat_map(dialog::hints).map(|(key, hint)| (key, hint, None));
    let mut hints: Vec<_> = own.chain(general).filter(|(key, hint, _)| !key.is_empty() && !hint.is_empty()).collect();
    let length =
        |hints: &[(&str, &str, _)]| hints.iter().map(|(key, hint, _)| key.width() + hint.width() + 3).sum::<usize>();
    while let Some(last) =
        hints.iter().rposition(|it| it.2 != Some(Action::Help)).filter(|_| length(&hints) > usize::from(row.width) + 1)
    {
        hints.remove(last);
    }
    for (key, hint, action) in hints {
        let line =
            Line::from(vec![Span::styled(format!(" {key}"), theme[Tone::Heading]), Span::raw(format!(" {hint} "))]);
        put_next(canvas, &mut row, line, action.map(Region::Key));
    }
}
