//! Holds the components, and carries commands between them. It does no I/O and never waits.

mod dispatch;
mod input;
mod layout;
mod mouse;
mod reports;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::time::Instant;

use crossterm::event::Event as Input;
use ratatui::layout::{Position, Rect};

use super::actions::Action;
use super::canvas::Region;
use super::command::{Command, Look, News, Next};
use super::components::{Components, file_list, model_reading, safety};
use super::context::Context;
use super::outline::Outline;
use super::settings::Settings;
use crate::engine::{self, Job, Session, assemble};
use crate::project::{Contents, Folder};

pub struct Workstation {
    pub cx: Context,
    pub leaving: Option<Next>,
    components: Components,
    /// Of the last frame. A later one lies over an earlier.
    regions: Vec<(Rect, Region)>,
    /// When and where the last click was, and how many came in a row.
    last_click: Option<(Instant, Position, usize)>,
    is_dragging_text: bool,
    /// It is run again once the text has been read.
    retry: Option<Command>,
    /// Input that came while something was awaited. It is meant for what is about to be shown.
    held: VecDeque<Input>,
}

impl Workstation {
    pub fn new(folder: Folder, contents: Contents, settings: Settings, is_demo: bool) -> Workstation {
        let (place, is_loose_folder) = (folder.last_place(), folder.is_loose() && !folder.is_one_file());
        let (session, mut components) = (Session::new(folder, contents), Components::default());
        let (work, book, draft_status) = assemble(session.contents());
        let outline = Outline::of_book(&book).with_sides(session.contents(), &draft_status, &work);
        let panes = components.all_mut().into_iter().filter_map(|it| Some(it.view()?.pane())).collect();
        let mut cx = Context::new(session, settings, outline, &work, panes);
        match place {
            Some(place) => cx.resume(place),
            None if is_loose_folder && work.arrangement.files.len() > 1 => {
                file_list::tell_of(&work.arrangement, &mut cx)
            }
            None => {}
        }
        cx.go_to_move_line();
        if is_demo {
            let (next, help) = (cx.key_for(Action::NextFinding), cx.key_for(Action::Help));
            cx.say(format!("A scratch copy. {next} goes to the first slip; {help} shows the keys."));
        }
        let (leaving, regions, last_click, is_dragging_text, retry, held) = Default::default();
        let mut workstation =
            Workstation { cx, leaving, components, regions, last_click, is_dragging_text, retry, held };
        workstation.run(model_reading::Msg::TakeAsGiven.into());
        workstation.run(safety::Msg::OfferTakeOver.into());
        workstation
    }

    /// Whether input is being held.
    pub fn is_waiting(&self) -> bool {
        self.cx.session.is_waiting() || self.retry.is_some()
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.cx.session.deadline().into_iter().chain(self.cx.editor.look_at).min()
    }

    /// Asks for whatever has come due.
    pub fn tick(&mut self, now: Instant) {
        self.cx.session.tick(now);
        self.run(Command::Tell(News::Tick));
        let (is_typing, cx) = (self.cx.is_typing(), &mut self.cx);
        cx.editor.look_at.take_if(|due| *due <= now || !is_typing);
        if cx.editor.look_at.is_none()
            && cx.session.is_analysed()
            && let Some(paragraph) = cx.paragraph()
            && cx.looked_at.replace(paragraph) != Some(paragraph)
            && let Some(analysis) = cx.session.analysis().cloned()
        {
            cx.apply(engine::Command::Query(Box::new(move || Box::new(Look::at(&analysis, paragraph)))));
        }
    }

    /// The author's place is kept with every save.
    pub fn take_jobs(&mut self) -> Vec<Job> {
        if self.cx.session.is_about_to_save() {
            self.cx.apply(engine::Command::KeepPlace(self.cx.place()));
        }
        self.cx.session.take_jobs()
    }

    pub fn finish(&mut self, has_hung_up: bool) {
        while let Some(input) = self.held.pop_front() {
            self.retry = None;
            self.take_input(input);
        }
        // After a hang-up the whole passage is still to come, and is there for the asking.
        if !has_hung_up {
            self.cx.end_passage();
        }
        self.cx.apply(engine::Command::Save);
        self.cx.findings.note_seen();
        self.cx.apply(engine::Command::KeepPlace(self.cx.place()));
    }
}
