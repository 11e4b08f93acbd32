//! The shape of the book, as charts that lead into the draft.

use std::rc::Rc;
use std::sync::Arc;

use super::App;
use crate::engine::Analysis;
use crate::formats::chart::{Chart, Mark};
use crate::manuscript::one_line;
use crate::tui::actions::Action;
use crate::tui::charts::Charts;
use crate::tui::dialog::{Body, Choice, Dialog};
use crate::tui::jobs::Task;
use crate::tui::outline::Spot;

impl App {
    pub(super) fn show_insight(&mut self) {
        self.once_read(|app, analysis| app.await_task("Measuring the book", Task::Insight(analysis)));
    }

    /// It opens where it was left, so that one mark after another can be followed.
    pub(super) fn open_insight(&mut self, analysis: Arc<Analysis>, all: Vec<Chart>) {
        let (title, quoted) = (format!("Insight · {}", self.title), analysis.clone());
        let quote = move |mark: &Mark| {
            mark.passage.map_or(String::new(), |it| {
                format!("{}: {}", quoted.book.place(it.quote), one_line(quoted.book.quote(it.quote)))
            })
        };
        let choose = move |charts: &Charts| {
            let (spot, place) =
                (charts.mark().and_then(|it| it.passage).map(|it| Spot::of(&analysis.book, it)), charts.place);
            let Some(spot) = spot else { return Choice::Nothing };
            Choice::run(move |app| {
                // Another program may have changed the file while the charts were open.
                let byte = app.contents.text(&spot.file).floor_char_boundary(spot.byte);
                app.jump(Spot { byte, ..spot.clone() });
                app.insight_place = place;
                app.say(format!("{} goes back to the chart.", app.key_for(Action::Insight)));
            })
        };
        let mut charts = Charts { all, place: [0; 3], quote: Rc::new(quote), choose: Rc::new(choose) };
        charts.select(self.insight_place);
        self.open(Dialog::new(&title, Vec::new(), Body::Charts(charts)));
    }
}
