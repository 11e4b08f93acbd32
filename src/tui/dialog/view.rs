//! A dialog, over whatever else is on screen.

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Padding};
use unicode_width::UnicodeWidthStr;

use super::{Body, Dialog, List};
use crate::tui::actions::Scope;
use crate::tui::canvas::{Canvas, Region};
use crate::tui::text::{cut, first_shown};
use crate::tui::theme::{Tone, Toned};

const WIDEST: u16 = 104;
const ANSWER_ROWS: usize = 3;

pub fn hints(dialog: &Dialog) -> Vec<(&'static str, &'static str)> {
    let mut hints = match dialog.body {
        Body::Pick(_) if dialog.scope == Some(Scope::History) => vec![("Enter", "restore"), ("Esc", "close")],
        Body::Pick(_) if dialog.scope == Some(Scope::Bible) => vec![("Enter", "go"), ("Esc", "back")],
        Body::Pick(_) if dialog.scope.is_some() => vec![("Esc", "close")],
        Body::Pick(_) => vec![("↑↓", "move"), ("Enter", "choose"), ("Esc", "close")],
        Body::Ask(_) if dialog.fields.len() > 1 => vec![("Tab", "next field"), ("Enter", "accept"), ("Esc", "cancel")],
        Body::Ask(_) => vec![("Enter", "accept"), ("Esc", "cancel")],
        Body::Charts(_) => {
            vec![("Tab", "next chart"), ("↑↓", "row"), ("←→", "mark"), ("Enter", "go there"), ("Esc", "close")]
        }
        Body::Page => vec![("↑↓", "scroll"), ("Esc", "close")],
    };
    let is_list = matches!(dialog.body, Body::Pick(_));
    if is_list && dialog.page.is_some() {
        hints.push(("Tab", "read on"));
    }
    if is_list && !dialog.fields.is_empty() && dialog.scope != Some(Scope::Search) {
        hints.push(("type", "to narrow"));
    }
    hints
}

pub fn draw(canvas: &mut Canvas, dialog: &mut Dialog) {
    if let Body::Charts(charts) = &dialog.body {
        return super::chart_view::draw(canvas, &dialog.title, charts);
    }
    let (screen, theme) = (canvas.area(), canvas.theme);
    let outer_width = if screen.width < WIDEST + 8 { screen.width } else { WIDEST };
    let (width, tallest) = (usize::from(outer_width.saturating_sub(4)), usize::from(screen.height.saturating_sub(3)));
    let intro =
        canvas.wrap(&[(dialog.intro.clone(), Tone::Text)], width, 0, if dialog.intro.is_empty() { 0 } else { 6 });
    let field_rows =
        if matches!(dialog.body, Body::Ask(_)) && dialog.fields.len() == 1 { ANSWER_ROWS } else { dialog.fields.len() };
    let room = tallest.saturating_sub(intro.len() + field_rows);
    let page = dialog
        .page
        .as_deref()
        .map_or(Vec::new(), |page| page_lines(canvas, page, width, dialog.scroll.saturating_add(room)));
    // A list whose contents come and go keeps one size, so that its frame is not redrawn at every key.
    let is_lively = matches!(dialog.scope, Some(Scope::Search | Scope::History))
        || dialog.scope == Some(Scope::Bible) && dialog.page.is_some();
    let (list_rows, page_rows) = match &dialog.body {
        Body::Pick(list) if dialog.page.is_some() => {
            let rows = if dialog.scope == Some(Scope::Bible) {
                room - (room / 3).min(9)
            } else if is_lively {
                room / 2
            } else {
                list.items.len().min(room / 2)
            };
            (rows, if is_lively { room - rows } else { (page.len() + 1).min(room - rows) })
        }
        Body::Pick(list) => (if is_lively { room.min(24) } else { list.items.len().max(1).min(room) }, 0),
        _ => (0, page.len().min(room)),
    };
    let rows = [intro.len(), field_rows, list_rows, page_rows];
    let height = (rows.iter().sum::<usize>().min(tallest) as u16 + 2).min(screen.height);
    let area = Rect::new(
        (screen.width - outer_width) / 2,
        (screen.height - height).saturating_sub(1) / 3,
        outer_width,
        height,
    );
    let block = Block::bordered()
        .border_type(BorderType::Thick)
        .border_style(theme[Tone::Focus])
        .padding(Padding::horizontal(1));
    let [above, fields, listing, mut reading] =
        Layout::vertical(rows.map(|it| Constraint::Length(it as u16))).areas(block.inner(area));
    canvas.put(Clear, area);
    canvas.lines(intro, above);
    let mut more = false;
    if let Body::Pick(list) = &dialog.body {
        more = items(
            canvas,
            list,
            listing,
            dialog.scope == Some(Scope::Search) || list.items.is_empty() && !dialog.intro.is_empty(),
        );
        canvas.lines([Line::styled("─".repeat(width), theme[Tone::Border])], reading);
        reading = Rect { y: reading.y + 1, ..reading }.intersection(reading);
    }
    if dialog.page.is_some() {
        dialog.page_rows = usize::from(reading.height).saturating_sub(1).max(1);
        dialog.scroll = dialog.scroll.min(page.len().saturating_sub(reading.height.into()));
        more = dialog.scroll + usize::from(reading.height) < page.len();
        canvas.lines(page.into_iter().skip(dialog.scroll), reading);
    }
    let block = block.title(Span::styled(format!(" {} ", cut(&dialog.title, width)), theme[Tone::Heading]));
    canvas.put(block.title_bottom(Line::from(if more { " more ↓ " } else { "" }).right_aligned()), area);
    let each = (field_rows / dialog.fields.len().max(1)) as u16;
    for (at, field) in dialog.fields.iter_mut().enumerate() {
        let row = Rect { y: fields.y + at as u16, height: each, ..fields }.intersection(fields);
        let [prompt, input] =
            Layout::horizontal([Constraint::Length(field.prompt.width() as u16 + 1), Constraint::Fill(1)]).areas(row);
        if !input.is_empty() {
            canvas.put(
                Span::styled(field.prompt, theme[if at == dialog.field { Tone::Heading } else { Tone::Quiet }]),
                prompt,
            );
            canvas.put(&field.input, input);
            let offered = if field.is_offer() && at == dialog.field { field.input.lines().concat().width() } else { 0 };
            canvas.buffer.set_style(
                Rect { width: offered.min(input.width.into()) as u16, height: 1, ..input },
                theme[Tone::Selected],
            );
            canvas.cursor = field.input.rendered_cursor_position().filter(|_| at == dialog.field).or(canvas.cursor);
        }
    }
}

/// Wraps no further than one row past those wanted, since a diff can be a whole book.
fn page_lines(canvas: &Canvas, page: &[Toned], width: usize, wanted: usize) -> Vec<Line<'static>> {
    let lines = |paragraph: &Toned| {
        let text = paragraph.first().map_or("", |(text, _)| text);
        // A row of a table hangs under its second column.
        let indent = text.strip_prefix("  ").map_or(0, |rest| rest.rfind("  ").map_or(2, |gap| gap + 4));
        canvas.wrap(paragraph, width, indent.min(width / 2), usize::MAX)
    };
    page.iter().flat_map(lines).take(wanted.saturating_add(1)).collect()
}

/// Says whether there are more below. `is_explained` if the intro already says why the list is empty.
fn items(canvas: &mut Canvas, list: &List, area: Rect, is_explained: bool) -> bool {
    let (width, rows, theme) = (usize::from(area.width), usize::from(area.height), canvas.theme);
    if list.shown.is_empty() && !is_explained {
        canvas.advise(if list.items.is_empty() { "Nothing yet." } else { "Nothing matches. Type less." }.into(), area);
    }
    let first = first_shown(list.selected, rows);
    for ((at, &index), row) in list.shown.iter().enumerate().skip(first).zip(area.rows()) {
        let (item, is_selected) = (&list.items[index], at == list.selected);
        let aside = cut(&item.aside, width / 2);
        let tone = |own: Tone| if is_selected && own != Tone::Found { Tone::Text } else { own };
        let label: Toned = item.label.iter().map(|(text, own)| (text.clone(), tone(*own))).collect();
        canvas.lines(canvas.wrap(&label, width.saturating_sub(aside.width() + 2), 0, 1), row);
        canvas.put(
            Line::styled(aside, theme[tone(Tone::Quiet)]).right_aligned(),
            Rect { x: row.right() - cut(&item.aside, width / 2).width() as u16, ..row }.intersection(row),
        );
        if is_selected {
            canvas.buffer.set_style(row, theme[Tone::Selected]);
        }
        canvas.regions.push((row, Region::Item(at)));
    }
    first + rows < list.shown.len()
}
