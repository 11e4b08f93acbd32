//! A dialog, over whatever else is on screen.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Padding, Paragraph};
use unicode_width::UnicodeWidthStr;

use super::text::{cut, first_shown, wrapped};
use crate::tui::dialog::{Body, Dialog};
use crate::tui::theme;

const WIDEST: u16 = 96;
const ANSWER_ROWS: usize = 3;

pub fn hints(dialog: &Dialog) -> Vec<(&'static str, &'static str)> {
    match dialog.body {
        Body::Pick { .. } => vec![("↑↓", "move"), ("Enter", "choose"), ("Esc", "close"), ("type", "to narrow")],
        Body::Ask(_) => vec![("Enter", "accept"), ("Esc", "cancel")],
        Body::Page { .. } => vec![("↑↓", "scroll"), ("Esc", "close")],
    }
}

pub fn draw(frame: &mut Frame, dialog: &mut Dialog) {
    let screen = frame.area();
    let outer_width = screen.width.saturating_sub(2).min(WIDEST);
    let width = usize::from(outer_width.saturating_sub(4));
    let intro = if dialog.intro.is_empty() {
        Vec::new()
    } else {
        wrapped(&[(dialog.intro.clone(), theme::PLAIN)], width, 0, 5)
    };
    let page = if let Body::Page { text, .. } = &dialog.body { page(text, width) } else { Vec::new() };
    let (input_rows, body_rows) = match &dialog.body {
        Body::Pick { items, .. } => (1, items.len().max(1)),
        Body::Ask(_) => (ANSWER_ROWS, 0),
        Body::Page { .. } => (0, page.len()),
    };
    let height = (intro.len() + input_rows + body_rows + 2).min(usize::from(screen.height.saturating_sub(2))) as u16;
    let area = Rect::new((screen.width - outer_width) / 2, (screen.height - height) / 3, outer_width, height);
    let block =
        Block::bordered().border_type(BorderType::Thick).border_style(theme::ACCENT).padding(Padding::horizontal(1));
    let parts = [Constraint::Length(intro.len() as u16), Constraint::Length(input_rows as u16), Constraint::Fill(1)];
    let [above, input, below] = Layout::vertical(parts).areas(block.inner(area));
    let rows = usize::from(below.height);
    let (lines, more) = match &mut dialog.body {
        Body::Page { scroll, .. } => {
            *scroll = (*scroll).min(page.len().saturating_sub(rows));
            (page.iter().skip(*scroll).take(rows).cloned().collect(), *scroll + rows < page.len())
        }
        &mut Body::Pick { selected, .. } => items(dialog, selected, width, rows),
        Body::Ask(_) => (Vec::new(), false),
    };
    frame.render_widget(Clear, area);
    let block = block.title(Span::styled(format!(" {} ", dialog.title), theme::HEADING));
    frame.render_widget(block.title_bottom(Line::from(if more { " more ↓ " } else { "" }).right_aligned()), area);
    frame.render_widget(Paragraph::new(intro), above);
    frame.render_widget(Paragraph::new(lines), below);
    let [prompt, field] = Layout::horizontal([Constraint::Length(2), Constraint::Fill(1)]).areas(input);
    if !field.is_empty() {
        frame.render_widget(Span::styled("›", theme::HEADING), prompt);
        frame.render_widget(&dialog.input, field);
        dialog.input.rendered_cursor_position().into_iter().for_each(|position| frame.set_cursor_position(position));
    }
}

fn page(text: &str, width: usize) -> Vec<Line<'static>> {
    let line = |line: &str| {
        let indent = line.len() - line.trim_start().len();
        let is_heading = indent == 0 && line.len() < 16 && !line.ends_with('.');
        wrapped(
            &[(line.to_owned(), if is_heading { theme::ACCENT } else { theme::PLAIN })],
            width,
            indent.min(width / 2),
            usize::MAX,
        )
    };
    text.lines().flat_map(line).collect()
}

fn items(dialog: &Dialog, selected: usize, width: usize, rows: usize) -> (Vec<Line<'static>>, bool) {
    let (matches, first) = (dialog.matches(), first_shown(selected, rows));
    if matches.is_empty() {
        return (vec![Line::styled("Nothing to show.", theme::QUIET)], false);
    }
    let lines = matches.iter().enumerate().skip(first).take(rows).map(|(at, item)| {
        let aside = cut(&item.aside, width / 2);
        let label = cut(&item.label, width.saturating_sub(aside.width() + 2));
        let gap = " ".repeat(width.saturating_sub(label.width() + aside.width()));
        let line = Line::from(vec![Span::raw(label), Span::raw(gap), Span::styled(aside, theme::QUIET)]);
        if at == selected { line.style(theme::SELECTED) } else { line }
    });
    (lines.collect(), first + rows < matches.len())
}
