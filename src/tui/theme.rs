//! Styles by role, in the terminal's own sixteen colours. Colour never carries meaning alone.

use ratatui::style::{Color, Style};

use crate::check::Severity;

pub const PLAIN: Style = Style::new();
pub const QUIET: Style = Style::new().dim();
pub const STRONG: Style = Style::new().bold();
pub const SELECTED: Style = Style::new().reversed();
pub const ACCENT: Style = Style::new().fg(Color::Cyan);
pub const HEADING: Style = ACCENT.bold();
pub const ALARM: Style = Style::new().fg(Color::Red).bold();

pub fn severity(severity: Severity) -> (&'static str, Style) {
    match severity {
        Severity::Critical => ("✖", PLAIN.fg(Color::Red)),
        Severity::Major => ("▲", PLAIN.fg(Color::Yellow)),
        Severity::Minor => ("●", PLAIN.fg(Color::Blue)),
    }
}
