//! The shape of the book, as charts that lead into the draft.

use std::rc::Rc;
use std::sync::Arc;

use crate::engine::Analysis;
use crate::formats::chart::Chart;
use crate::ledger::Passage;
use crate::manuscript::one_line;
use crate::tui::actions::Action;
use crate::tui::command::{Command, Message};
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::dialog::charts::Charts;
use crate::tui::dialog::{Body, Dialog};
use crate::tui::outline::Spot;
use crate::tui::tasks::task::Task;

#[derive(Default)]
pub struct InsightView {
    /// The chart, the row and the mark at which it was left. It opens there, so that one mark after another can be followed.
    place: [usize; 3],
}

pub enum Msg {
    Measure,
    Measured(Arc<Analysis>, Vec<Chart>),
    GoTo { spot: Spot, place: [usize; 3] },
}

impl Message for Msg {}

impl Component for InsightView {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        match msg {
            Msg::Measure => {
                let Some(analysis) = cx.analysis_or_retry() else { return };
                cx.await_task("Measuring the book", Task::Insight(analysis));
            }
            Msg::Measured(analysis, all) => {
                let mut charts = charts_of(analysis.clone(), all.clone());
                charts.select(self.place);
                cx.open(Dialog::new(&format!("Insight · {}", cx.title), Vec::new(), Body::Charts(charts)));
            }
            Msg::GoTo { spot, place } => {
                // Another program may have changed the file while the charts were open.
                let byte = cx.contents().text(&spot.file).floor_char_boundary(spot.byte);
                cx.jump(&Spot { byte, ..spot.clone() });
                self.place = *place;
                cx.say(format!("{} goes back to the chart.", cx.key_for(Action::Insight)));
            }
        }
    }
}

fn charts_of(analysis: Arc<Analysis>, all: Vec<Chart>) -> Charts {
    let quoted = analysis.clone();
    let quote = move |mark: &crate::formats::chart::Mark| {
        let Some(Passage { quote, .. }) = mark.passage else { return String::new() };
        format!("{}: {}", quoted.book.place(quote), one_line(quoted.book.quote(quote)))
    };
    let choose = move |charts: &Charts| match charts.mark().and_then(|it| it.passage) {
        Some(passage) => Msg::GoTo { spot: Spot::of(&analysis.book, passage), place: charts.place }.into(),
        None => Command::Nothing,
    };
    Charts { all, place: [0; 3], quote: Rc::new(quote), choose: Rc::new(choose) }
}
