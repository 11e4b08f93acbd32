//! Fitting styled text to a pane. All text reaches the screen through here or the draft, and is made printable.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::manuscript::{columns, graphemes, printable, wrap};

pub fn wrapped(pieces: &[(&str, Style)], width: usize, indent: usize, most_rows: usize) -> Vec<Line<'static>> {
    let pieces: Vec<(String, Style)> =
        pieces.iter().map(|(text, style)| (text.chars().map(printable).collect(), *style)).collect();
    let whole: String = pieces.iter().map(|(text, _)| text.as_str()).collect();
    let mut rows = wrap(&whole, width.max(2));
    let second = rows[0].end;
    rows.truncate(1);
    let rest = wrap(&whole[second..], width.saturating_sub(indent).max(2)).into_iter().filter(|row| !row.is_empty());
    rows.extend(rest.map(|row| second + row.start..second + row.end));
    let line = |(index, row): (usize, &std::ops::Range<usize>)| {
        let margin = if index == 0 { 0 } else { indent };
        let is_cut = index + 1 == most_rows && rows.len() > most_rows;
        let end = if is_cut {
            row.start + fitting(&whole[row.start..], width.saturating_sub(margin + 1)).len()
        } else {
            row.end
        };
        let (mut spans, mut start) = (vec![Span::raw(" ".repeat(margin))], 0);
        for (text, style) in &pieces {
            let (from, to) = (start.max(row.start), (start + text.len()).min(end));
            if from < to {
                spans.push(Span::styled(whole[from..to].to_owned(), *style));
            }
            start += text.len();
        }
        if is_cut {
            spans.push(Span::raw("…"));
        }
        Line::from(spans)
    };
    rows.iter().take(most_rows).enumerate().map(line).collect()
}

fn fitting(text: &str, width: usize) -> &str {
    let mut used = 0;
    let past = graphemes(text).find(|(_, grapheme)| {
        used += columns(grapheme);
        used > width
    });
    &text[..past.map_or(text.len(), |(at, _)| at)]
}

/// One printable row of at most this width.
pub fn cut(text: &str, width: usize) -> String {
    let text: String = text.chars().map(printable).collect();
    if fitting(&text, width).len() == text.len() {
        text
    } else {
        format!("{}…", fitting(&text, width.saturating_sub(1)))
    }
}

/// The first item to show, so that the selected one is in view. The list turns a page at a time, to save repaints.
pub fn first_shown(selected: usize, rows: usize) -> usize {
    selected - selected % rows.max(1)
}
