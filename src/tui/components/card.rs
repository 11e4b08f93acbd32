//! The State card pane.

use std::rc::Rc;

use ratatui::layout::Rect;
use ratatui::text::Line;

use crate::brief::CardLine;
use crate::engine::Analysis;
use crate::ledger::EntityId;
use crate::tui::actions::Pane;
use crate::tui::canvas::Canvas;
use crate::tui::command::{Command, Look, Message, News};
use crate::tui::component::{Component, PaneView};
use crate::tui::context::Context;
use crate::tui::dialog::{Dialog, Item};
use crate::tui::theme::Tone;

#[derive(Default)]
pub struct CardPane {
    look: Rc<Look>,
}

pub enum Msg {
    ListFacts,
}

impl Message for Msg {}

impl Component for CardPane {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        match msg {
            Msg::ListFacts => {
                let Some(analysis) = cx.analysis_or_retry() else { return };
                cx.dialog = cx.paragraph().map(|paragraph| facts(&analysis, paragraph));
            }
        }
    }

    fn notify(&mut self, news: &News, _cx: &mut Context) {
        if let News::Looked(look) = news {
            self.look = look.clone();
        }
    }

    fn as_pane(&mut self) -> Option<&mut dyn PaneView> {
        Some(self)
    }
}

impl PaneView for CardPane {
    fn pane(&self) -> Pane {
        Pane::CARD
    }

    fn draw(&mut self, canvas: &mut Canvas, cx: &mut Context, area: Rect) {
        if self.look.card.is_empty() {
            let advice = "Nothing is known yet at the cursor. Write on, or move down: the card follows you.";
            return canvas.advise(cx.once_read(advice), area);
        }
        let item = |name: &str, details: &str| {
            let joint = match (name, details) {
                ("", _) => "· ",
                (_, "") => "",
                _ => ": ",
            };
            let pieces = [(name.into(), Tone::Strong), (format!("{joint}{details}"), Tone::Text)];
            canvas.wrap(&pieces, area.width.into(), 2, if area.height > 24 { 4 } else { 3 })
        };
        let lines = |line| match line {
            CardLine::Heading(heading) => vec![Line::styled(heading, canvas.theme[Tone::Accent])],
            CardLine::Item(name, details) => item(&name, &details),
            CardLine::LeftOut(count) => vec![Line::styled(format!("and {count} more"), canvas.theme[Tone::Quiet])],
        };
        let fitting = self.look.card.fit(area.height.into(), |name, details| item(name, details).len());
        canvas.lines(fitting.into_iter().flat_map(lines).collect::<Vec<_>>(), area);
    }

    fn foot(&self, _cx: &Context, _width: usize) -> String {
        self.look.card.place.clone()
    }
}

fn facts(analysis: &Analysis, paragraph: u32) -> Dialog {
    let record = &analysis.record;
    let mut facts = record.facts(record.moment(paragraph));
    facts.sort_by_key(|fact| (fact.claim.subject == EntityId::WORLD, fact.claim.subject));
    let items = facts.iter().map(|fact| {
        let label = format!("{}: {}, {}", record.name(fact.claim.subject), fact.label(), fact.value);
        let source = fact.claim.paragraph().map_or("your record", |at| &analysis.book.chapter_of(at).label);
        Item::new(label, source, Command::visit(&analysis.book, fact.claim.passage))
    });
    Dialog::pick("Facts, as of the cursor", items.collect(), 0)
}
