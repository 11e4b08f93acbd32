//! The Draft pane.

use ratatui::Frame;
use ratatui::layout::Rect;
use unicode_segmentation::UnicodeSegmentation;

use super::text;
use crate::manuscript::{columns, counted, printable};
use crate::tui::actions::Pane;
use crate::tui::app::App;
use crate::tui::outline::{Mark, Role};
use crate::tui::theme;

/// The widest that a row of prose gets.
const MEASURE: u16 = 84;

pub fn draw(frame: &mut Frame, app: &mut App, area: Rect) {
    let width = area.width.min(MEASURE);
    let area = Rect { x: area.x + (area.width - width) / 2, width, ..area };
    // One column is kept for the cursor, and for the space that ends a full row.
    (app.draft.width, app.draft.height) = (usize::from(width - 1), usize::from(area.height));
    app.draft.reveal(app.contents.text(&app.draft.file.clone()));
    let (draft, text) = (&app.draft, app.text());
    let selected = app.finding().map(|(index, _)| index);
    let is_shown = |mark: &&Mark| {
        mark.file == draft.file
            && if mark.role == Role::Evidence {
                Some(mark.finding) == selected
            } else {
                app.listed.contains(&mark.finding)
            }
    };
    let marks: Vec<&Mark> = app.outline.marks.iter().filter(is_shown).collect();
    let (rows, selection) = (draft.rows(text), draft.selection());
    let cursor_row = rows.at(draft.cursor);
    for (row, y) in rows.from(draft.top).zip(area.top()..area.bottom()) {
        let plain = if text[row.clone()].starts_with('#') { theme::STRONG } else { theme::PLAIN };
        let mut x = area.x;
        for (offset, grapheme) in text[row.clone()].grapheme_indices(true) {
            let at = row.start + offset;
            let style = match marks.iter().find(|mark| mark.bytes.contains(&at)) {
                _ if selection.contains(&at) => theme::SELECTED,
                Some(mark) if mark.role == Role::Evidence => theme::ACCENT.underlined(),
                Some(mark) => theme::severity(mark.severity).1.underlined(),
                None => plain,
            };
            let stand_in = grapheme.chars().next().filter(|&c| printable(c) != c).map(|c| printable(c).to_string());
            if x < area.right() {
                frame.buffer_mut().set_stringn(
                    x,
                    y,
                    stand_in.as_deref().unwrap_or(grapheme),
                    usize::from(area.right() - x),
                    style,
                );
            }
            x = x.saturating_add(columns(grapheme) as u16);
        }
        if row == cursor_row && app.focus == Pane::Draft && app.dialog.is_none() {
            frame.set_cursor_position((area.x + rows.column(&row, draft.cursor).min(draft.width) as u16, y));
        }
    }
}

pub fn status(app: &App, width: usize) -> String {
    let book: usize = app.outline.parts.iter().filter_map(|part| part.words).sum();
    let chapter = app
        .outline
        .parts
        .get(app.part)
        .and_then(|part| part.words)
        .map_or("not checked".into(), |words| counted(words, "word"));
    // Of one length, so that the border is not redrawn as it changes.
    let saved = if app.is_saved() { "saved " } else { "edited" };
    let counts = format!(
        "{chapter} · book {} · {saved}",
        counted(book, "word").trim_end_matches(char::is_alphabetic).trim_end()
    );
    match width.checked_sub(counts.chars().count() + 3).filter(|room| *room >= 12) {
        Some(room) => format!("{} · {counts}", text::cut(&app.title, room)),
        None => counts,
    }
}
