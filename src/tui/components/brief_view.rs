//! The brief for the chapter in hand. Choosing a fact pins it, drops it and releases it by turns.

use super::drafting_steps::make_move;
use crate::drafting::Move;
use crate::manuscript::counted;
use crate::tui::command::Message;
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::dialog::{Dialog, Item, plain_page};

#[derive(Default)]
pub struct BriefView {
    /// For each fact, why it has its score.
    reasons: Vec<String>,
    row: usize,
}

pub enum Msg {
    /// With this row selected.
    Show(usize),
    Selected,
    ShowPrompt(String),
    Pin(Move),
}

impl Message for Msg {}

impl Component for BriefView {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        match msg {
            Msg::Show(selected) => self.show(*selected, cx),
            Msg::Selected => {
                let Some(dialog) = &mut cx.dialog else { return };
                self.row = dialog.selected().unwrap_or(0);
                let own = self.reasons.get(self.row.wrapping_sub(1)).map_or("Enter shows it.\n ", String::as_str);
                dialog.page = Some(plain_page(&format!("{own}\n ")));
            }
            Msg::ShowPrompt(prompt) => {
                cx.open(Dialog::page("The exact prompt", "").showing_text(prompt).closing_with(Msg::Show(0)))
            }
            Msg::Pin(made) => {
                if let Some(what) = make_move(made, cx) {
                    cx.say(format!("{what}: done."));
                    cx.send(Msg::Show(self.row));
                }
            }
        }
    }
}

impl BriefView {
    fn show(&mut self, selected: usize, cx: &mut Context) {
        let Some(analysis) = cx.analysis_or_retry() else { return };
        let (number, pins) = (analysis.draft_status.number, &analysis.work.writing.pins);
        let brief = analysis.brief(cx.contents(), number, &cx.tasks.instruction);
        let mut items =
            vec![Item::new("The exact prompt", counted(brief.tokens(), "token"), Msg::ShowPrompt(brief.prompt()))];
        self.reasons.clear();
        for fact in &brief.facts {
            let (standing, keep) = match pins.iter().find(|pin| pin.fact == fact.id) {
                Some(pin) => (if pin.dropped { "dropped" } else { "pinned" }, None),
                None => (if fact.is_sent { "sent" } else { "cut" }, Some(!fact.is_sent)),
            };
            let pin = Move::Pin { fact: fact.id.clone(), text: fact.text(), keep };
            items.push(Item::new(fact.text(), format!("{standing} {:.2}", fact.score), Msg::Pin(pin)));
            self.reasons.push(format!("{}\nWhy: {}.", fact.text(), fact.reasons.join("; ")));
        }
        let (sent, all) = (brief.facts.iter().filter(|it| it.is_sent).count(), counted(brief.facts.len(), "fact"));
        let intro = format!(
            "{sent} of {all} are sent. Enter drops one that is sent, pins one that is cut, and releases either."
        );
        let dialog = Dialog::pick(&format!("The brief for chapter {number}"), items, selected);
        cx.open(dialog.introduced(&intro).watched(Msg::Selected));
        cx.send(Msg::Selected);
    }
}
