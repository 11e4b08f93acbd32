//! The move line, and what the journal shows of the narrator's memory.

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::Canvas;
use crate::manuscript::{counted, grouped};
use crate::play::{Memory, Remembered};
use crate::tui::app::App;
use crate::tui::theme::Tone;

const BAR: usize = 8;

/// Draws it at the foot of the Draft pane, and gives what is left for the page.
pub fn move_line(canvas: &mut Canvas, app: &App, pane: Rect) -> Rect {
    let Some(play) = app.play.as_ref().filter(|_| pane.height >= 5 && pane.width >= 20) else { return pane };
    let rows: usize = play.line.lines().iter().map(|line| line.width() / (usize::from(pane.width) - 14) + 1).sum();
    let heights =
        [Constraint::Fill(1), Constraint::Length(1), Constraint::Length(rows.min(usize::from(pane.height) / 3) as u16)];
    let [page, rule, line] = Layout::vertical(heights).areas(pane);
    let (turn, (take, takes), theme) = (play.memory.turn, play.memory.takes, canvas.theme);
    let place =
        if takes > 1 { format!(" scene {turn} · ← take {take} of {takes} → ") } else { format!(" scene {turn} ") };
    let place = app.model_status(true).map_or(place, |status| format!(" {status} "));
    let dashes = "─".repeat(usize::from(pane.width).saturating_sub(place.width() + 1));
    canvas.put(
        Line::from(vec![Span::styled(dashes, theme[Tone::Border]), Span::styled(place, theme[Tone::Accent])]),
        rule,
    );
    let prompt = format!(" {} › ", play.manner.label());
    let [label, input] =
        Layout::horizontal([Constraint::Length(prompt.width() as u16), Constraint::Fill(1)]).areas(line);
    canvas.put(Span::styled(prompt, theme[if app.is_at_the_move_line() { Tone::Heading } else { Tone::Quiet }]), label);
    canvas.put(&play.line, input);
    if play.line.is_empty() {
        let advice = if app.settings.preferences.models.is_set_up() {
            "your move; \" to speak, / to direct, or Enter to go on"
        } else {
            "to play you need a model: Enter sets one up"
        };
        canvas.put(Span::styled(advice, theme[Tone::Quiet]), input);
    }
    if app.is_at_the_move_line() && app.dialog.is_none() {
        canvas.cursor = play.line.rendered_cursor_position().or(Some(input.as_position()));
    }
    page
}

/// "███░░░░░ 812 of 2,000".
pub fn budget(memory: &Memory) -> String {
    let full = (memory.tokens * BAR).div_ceil(memory.budget.max(1)).min(BAR);
    let waiting = if memory.unread.is_empty() { String::new() } else { format!(" · {} to read", memory.unread.len()) };
    format!(
        "{}{} {} of {}{waiting}",
        "█".repeat(full),
        "░".repeat(BAR - full),
        grouped(memory.tokens),
        grouped(memory.budget)
    )
}

/// Whether it is in the next prompt, and whether the last scene changed it.
pub fn marks(own: &Remembered) -> String {
    let sent = if own.is_pinned {
        '◆'
    } else if own.is_active {
        '●'
    } else {
        '○'
    };
    format!("{sent}{}", if own.is_fresh { '+' } else { ' ' })
}

pub fn standing(own: &Remembered) -> String {
    let (sent, took) = (
        if own.is_active { "In the next prompt" } else { "Left out" },
        own.took.as_ref().map_or(String::new(), |it| format!(" {it}.")),
    );
    format!("{sent}: {}. Used in {}.{took}", own.reason, counted(own.turns.len(), "scene"))
}
