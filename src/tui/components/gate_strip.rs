//! One row that shows where the chapter in hand stands among the gates, and what a model is doing.

use ratatui::text::{Line, Span};

use crate::engine::{Analysis, Stage};
use crate::manuscript::counted;
use crate::tui::actions::Action;
use crate::tui::context::Context;
use crate::tui::theme::{Theme, Tone};

/// `None` when there is nothing to show. The gates give way first where it is narrow.
pub fn line(cx: &Context, blocking: &dyn Fn(&Analysis) -> usize, theme: &Theme, width: usize) -> Option<Line<'static>> {
    let status = cx.tasks.status(true);
    let analysis = cx.session.analysis().filter(|it| it.draft_status.is_under_way() || cx.tasks.is_in_the_loop());
    let doing = |status: &str| Span::styled(format!(" {status}"), theme[Tone::Accent]);
    let Some(analysis) = analysis else { return status.map(|status| doing(status).into()) };
    let (draft_status, blocking) = (&analysis.draft_status, blocking(analysis));
    let is_refused = draft_status.stage == Stage::Drafted && blocking > 0 && status.is_none();
    let (at, waits) = match draft_status.stage {
        Stage::Proposed => (0, "approve the plan".into()),
        Stage::NoOutline => (0, "outline it".into()),
        Stage::Unapproved => (0, "approve the outline".into()),
        Stage::Undrafted => (1, "draft it".into()),
        Stage::Unfinished => (1, "finish the draft".into()),
        Stage::Drafted if cx.tasks.is_in_the_loop() && cx.session.stream().is_some() => (1, String::new()),
        Stage::Drafted if is_refused => (2, format!("settle {}", counted(blocking, "finding"))),
        Stage::Drafted => (2, "check it".into()),
    };
    let gate = |(place, name): (usize, &str)| match place.cmp(&at) {
        std::cmp::Ordering::Less => Span::styled(format!(" ✓ {name} "), theme[Tone::Added]),
        std::cmp::Ordering::Equal if is_refused => Span::styled(format!(" ✖ {name} "), theme[Tone::Critical]),
        std::cmp::Ordering::Equal => Span::styled(format!(" ▸ {name} "), theme[Tone::Heading]),
        std::cmp::Ordering::Greater => Span::styled(format!(" · {name} "), theme[Tone::Quiet]),
    };
    let gates = ["outline", "draft", "check", "accept", "reader"].into_iter().enumerate().map(gate);
    let (name, doing) = (
        Span::styled(format!(" Chapter {} ", draft_status.number), theme[Tone::Strong]),
        doing(status.unwrap_or(&format!("{} to {waits}", cx.key_for(Action::WriteChapter)))),
    );
    let with =
        |gates: Vec<Span<'static>>| Line::from_iter([name.clone()].into_iter().chain(gates).chain([doing.clone()]));
    Some(
        Some(with(gates.clone().collect()))
            .filter(|it| it.width() <= width)
            .unwrap_or_else(|| with(gates.skip(at).take(1).collect())),
    )
}
