//! Drawing the journal and, in play, how each entry stands in the narrator's memory.

use ratatui::layout::Rect;
use ratatui::text::Line;

use crate::manuscript::{counted, grouped};
use crate::play::{Memory, Remembered};
use crate::tui::actions::{Action, Pane};
use crate::tui::canvas::{Canvas, Region};
use crate::tui::command::Look;
use crate::tui::context::Context;
use crate::tui::theme::Tone;

const KIND_HEADINGS: [&str; 5] = ["Characters", "Places", "Facts", "Promises", "Open threads"];
/// In columns, of the budget's bar.
const BAR: usize = 8;

pub fn draw(canvas: &mut Canvas, cx: &Context, look: &Look, selected_entry: usize, area: Rect) {
    let remembered = |at: usize| look.memory.as_ref()?.entries.get(at);
    if look.journal.is_empty() {
        let (pane, add) = (cx.key_for(Action::NextPane), cx.key_for(Action::AddNote));
        let advice = format!("No entries yet. They appear as you write; to add your own, {pane} here and press {add}.");
        return canvas.advise(cx.once_read(&advice), area);
    }
    let (focused, height) = (cx.focus.pane == Pane::JOURNAL, usize::from(area.height));
    let (mut lines, mut selected_end) = (Vec::new(), 0);
    let first = if focused { selected_entry.saturating_sub(height) } else { 0 };
    // Out of focus, each kind gets a share of the pane instead of the first kind filling it.
    let kinds = look.journal.chunk_by(|a, b| a.kind == b.kind).count();
    let (share, mut of_kind) = (if focused { usize::MAX } else { (height / kinds).saturating_sub(1).max(1) }, 0);
    for (at, entry) in look.journal.iter().enumerate().skip(first) {
        if at == first || look.journal[at - 1].kind != entry.kind {
            lines.push((Line::styled(KIND_HEADINGS[entry.kind as usize], canvas.theme[Tone::Accent]), at));
            of_kind = 0;
        }
        of_kind += 1;
        let selected = focused && at == selected_entry;
        if of_kind <= share && lines.len() < 3 * height {
            let text = format!(
                "{}{}{}",
                remembered(at).map_or(String::new(), marks),
                if entry.by_author { "✎ " } else { "" },
                entry.text
            );
            let (tone, rows) = if selected { (Tone::Selected, 5) } else { (Tone::Text, 1) };
            lines.extend(canvas.wrap(&[(text, tone)], area.width.into(), 2, rows).into_iter().map(|line| (line, at)));
            let standing = remembered(at).filter(|_| selected).map(|own| (standing(own), Tone::Quiet));
            lines.extend(
                standing.into_iter().flat_map(|it| canvas.wrap(&[it], area.width.into(), 2, 6)).map(|line| (line, at)),
            );
        }
        selected_end = if selected { lines.len() } else { selected_end };
    }
    for ((line, at), row) in lines.into_iter().skip(selected_end.saturating_sub(height)).zip(area.rows()) {
        canvas.put(line, row);
        canvas.regions.push((row, Region::Row(Pane::JOURNAL, at)));
    }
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
fn marks(own: &Remembered) -> String {
    let sent = if own.is_pinned {
        '◆'
    } else if own.is_active {
        '●'
    } else {
        '○'
    };
    format!("{sent}{}", if own.is_fresh { '+' } else { ' ' })
}

fn standing(own: &Remembered) -> String {
    let (sent, took) = (
        if own.is_active { "In the next prompt" } else { "Left out" },
        own.took.as_ref().map_or(String::new(), |it| format!(" {it}.")),
    );
    format!("{sent}: {}. Used in {}.{took}", own.reason, counted(own.turns.len(), "scene"))
}
