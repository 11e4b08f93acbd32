//! The Draft pane.

use std::ops::Range;

use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use super::{Canvas, text};
use crate::manuscript::{Emphasis, columns, emphases, graphemes, grouped, is_move, printable};
use crate::tui::actions::{Action, Pane};
use crate::tui::app::{App, Region};
use crate::tui::outline::{Mark, Role};
use crate::tui::theme::{self, Theme, Tone};

/// The look of the paragraph being drawn.
#[derive(Default)]
struct Markdown {
    bytes: Range<usize>,
    is_heading: bool,
    emphases: Vec<Emphasis>,
}

impl Markdown {
    /// The marks stay on screen, dimmed, so that the cursor never skips text that it cannot show.
    fn style(&self, at: usize, theme: &Theme) -> Style {
        let at = at - self.bytes.start;
        let around = self.emphases.iter().filter(|it| it.bytes.contains(&at));
        around.fold(if self.is_heading { theme[Tone::Strong] } else { Style::new() }, |style, it| match it.marks {
            marks if at < it.bytes.start + marks || at >= it.bytes.end - marks => style.patch(theme[Tone::Quiet]),
            1 => style.italic(),
            2 => style.bold(),
            _ => style.italic().bold(),
        })
    }
}

/// The first column of `pane` is for a finding's symbol, and the last for the space that ends a full row.
pub fn draw(canvas: &mut Canvas, app: &mut App, pane: Rect) {
    if app.outline.parts.is_empty() {
        let undo = app.key_for(Action::Undo);
        return canvas.advise(format!("The manuscript is gone from the disk. {undo} brings it back."), pane);
    }
    let pane = super::play::move_line(canvas, app, pane);
    let width = pane.width.saturating_sub(2).min(app.settings.preferences.measure).max(1);
    let area =
        Rect { x: pane.x + pane.width.saturating_sub(width).div_ceil(2), width: width + 1, ..pane }.intersection(pane);
    canvas.regions.push((area, Region::Text));
    (app.draft.width, app.draft.height) = (width.into(), area.height.into());
    match (app.contents.text(&app.draft.file), app.settings.preferences.typewriter) {
        _ if app.draft.is_adrift => {}
        (text, true) => app.draft.centre(text),
        (text, false) => app.draft.reveal(text),
    }
    app.draft.keep_markup_in_view(app.contents.text(&app.draft.file.clone()));
    let (draft, text, theme) = (&app.draft, app.text(), canvas.theme);
    let (rows, selection) = (draft.rows(text), draft.selection());
    let shown: Vec<(Range<usize>, u16)> =
        rows.from(draft.top).zip((area.top()..area.bottom()).skip(draft.margin)).collect();
    let marks = marks(app, shown.first().map_or(0, |it| it.0.start)..shown.last().map_or(0, |it| it.0.end));
    let shades = app.settings.preferences.shade && !app.is_bare();
    let unsure: Vec<_> = app.outline.unsure.iter().filter(|it| shades && it.0 == draft.file).map(|it| &it.1).collect();
    let (cursor_row, mut markdown) = (rows.at(draft.cursor), Markdown::default());
    for (row, y) in shown.iter().cloned() {
        if !row.is_empty() && !markdown.bytes.contains(&row.start) {
            let bytes = rows.piece(row.start).0;
            markdown = Markdown {
                is_heading: text[bytes.clone()].starts_with('#') || app.play.is_some() && is_move(&text[bytes.clone()]),
                emphases: emphases(&text[bytes.clone()]),
                bytes,
            };
        }
        let marks: Vec<&&Mark> =
            marks.iter().filter(|it| it.bytes.start < row.end && row.start < it.bytes.end).collect();
        if let Some(worst) = marks.iter().filter(|it| it.role != Role::Evidence).map(|it| it.severity).max() {
            let (symbol, tone) = theme::severity(worst);
            canvas.buffer.set_string(area.x.saturating_sub(2).max(pane.x), y, symbol, theme[tone]);
        }
        let mut x = area.x;
        for (offset, grapheme) in graphemes(&text[row.clone()]) {
            let (at, columns) = (row.start + offset, columns(grapheme) as u16);
            let own = if draft.is_hidden(at) { theme[Tone::Quiet] } else { markdown.style(at, &theme) };
            let style = own.patch(match marks.iter().find(|mark| mark.bytes.contains(&at)) {
                _ if selection.contains(&at) => theme[Tone::Selected],
                Some(mark) if mark.role == Role::Evidence => theme[Tone::Accent].underlined(),
                Some(mark) => theme[theme::severity(mark.severity).1].underlined(),
                None if unsure.iter().any(|bytes| bytes.contains(&at)) => theme[Tone::Unsure],
                None => Style::new(),
            });
            if columns > 0 && x + columns <= area.right() {
                let cell = canvas.buffer[(x, y)].set_style(style);
                match grapheme.chars().next().filter(|&c| printable(c) != c) {
                    Some(c) => cell.set_char(printable(c)),
                    None => cell.set_symbol(grapheme),
                };
            }
            x = x.saturating_add(columns);
        }
        if row == cursor_row && app.focus == Pane::Draft && !app.is_at_the_move_line() && app.dialog.is_none() {
            canvas.cursor = Some(Position::new(area.x + rows.column(&row, draft.cursor).min(draft.width) as u16, y));
        }
    }
    if let Some((_, y)) = shown.last()
        && app.shown_part().is_some_and(|part| part.words == Some(0))
        && !app.is_bare()
    {
        let first =
            if app.play.is_some() { "Enter has the narrator open the story" } else { "Type to begin; it saves itself" };
        let advice = format!("{first}. {} shows the keys.", app.key_for(Action::Help));
        canvas.advise(advice, Rect { y: y + 2, ..area }.intersection(area));
    }
}

/// Those of the listed findings within some bytes, and the evidence of the selected one.
fn marks(app: &App, bytes: Range<usize>) -> Vec<&Mark> {
    let selected = app.finding().map(|(index, _)| index);
    let near =
        app.settled_marks().filter(|it| it.bytes.start < bytes.end && bytes.start < it.bytes.end && !app.is_bare());
    near.filter(
        |it| if it.role == Role::Evidence { Some(it.finding) == selected } else { app.listed.contains(&it.finding) },
    )
    .collect()
}

/// The counts, as fully as they fit.
pub fn status(app: &App, width: usize) -> String {
    let against = |count: isize, goal: Option<u32>| {
        let count_shown = format!("{}{}", if count < 0 { "−" } else { "" }, grouped(count.unsigned_abs()));
        let met = |goal: u32| if count >= goal as isize { " ✓" } else { "" };
        goal.map_or(count_shown.clone(), |goal| format!("{count_shown}/{}{}", grouped(goal as usize), met(goal)))
    };
    let long = app.shown_part().map_or("not checked".into(), |part| part.size());
    let short = app.shown_part().and_then(|part| part.words).map_or(long.clone(), grouped);
    let (book, today) = (against(app.outline.words() as isize, app.goal.book), against(app.today.1, app.goal.day));
    // Of one length, so that the border is not redrawn as it changes.
    let saved = if app.is_saved() { "saved " } else { "edited" };
    let whole = format!("{long} · book {book} · today {today} · {saved}");
    // The title gives way in steps, or it would change with every word counted.
    let titled = width.checked_sub(whole.width().next_multiple_of(8) + 3).filter(|room| *room >= 12);
    let forms = [
        titled.map_or(whole.clone(), |room| format!("{} · {whole}", text::cut(&app.title, room))),
        format!("{short} · book {book} · today {today} · {saved}"),
        format!("{short} · book {book} · today {today}"),
    ];
    forms
        .into_iter()
        .find(|form| form.width() <= width)
        .unwrap_or_else(|| text::cut(&format!("{short} · today {today}"), width))
}
