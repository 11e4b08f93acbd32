//! A model's text as it arrives in the draft. It is only shown until it ends, and is then one change to the story.

use super::App;
use crate::drafting::{Ending, Rewording, Site};
use crate::manuscript::Edit;
use crate::project::{Actor, Change, Contents, DRAFTS, Text};
use crate::tui::actions::{Action, Pane};
use crate::tui::dialog::{Dialog, Item};
use crate::tui::difference;
use crate::tui::jobs::{Task, WriteJob};
use crate::tui::outline::Spot;

pub struct Stream {
    file: String,
    /// The file as it is on disk.
    original: Option<Text>,
    shown: Option<String>,
    /// It only adds to the author's text, so it can be kept at any point. Other streams take the place of something.
    is_passage: bool,
}

impl Stream {
    fn lift_from(&self, contents: &mut Contents) {
        match self.original.clone() {
            Some(text) => contents.texts.insert(self.file.clone(), text),
            None => contents.texts.remove(&self.file),
        };
    }
}

impl App {
    /// Makes ready for text that a task is about to send.
    pub(super) fn expect_stream(&mut self, file: String, is_passage: bool) {
        let original = self.contents.texts.get(&file).cloned();
        self.models.stream = Some(Stream { file, original, shown: None, is_passage });
    }

    pub(super) fn is_streaming_into(&self, file: &str) -> bool {
        self.models.stream.as_ref().is_some_and(|stream| stream.file == file)
    }

    /// Whether the cursor is in the text that a model is writing or checking.
    pub(super) fn is_with_the_model(&self) -> bool {
        self.is_streaming_into(&self.draft.file) || self.is_in_the_loop() && self.draft.file.starts_with(DRAFTS)
    }

    /// Takes new contents that are no work of the author's, and leaves their typing in another file undisturbed.
    fn show_quietly(&mut self, contents: Contents, file: &str) {
        self.save();
        let (run, today, was_saved) = (self.run.take(), self.today.clone(), self.is_saved());
        let elsewhere = (self.draft.file != file).then(|| self.draft.clone());
        self.replace(contents, false);
        // A passage counts as written, or undoing it would count against the day.
        self.today = if file.starts_with(DRAFTS) { today } else { self.today.clone() };
        self.saved_revision = if was_saved { self.revision } else { self.saved_revision };
        if let Some(draft) =
            elsewhere.filter(|draft| draft.file == self.draft.file && draft.bounds == self.draft.bounds)
        {
            (self.draft, self.run) = (draft, run);
        }
    }

    pub(super) fn show_stream(&mut self, file: &str, text: String) {
        let Some(stream) = self.models.stream.as_mut().filter(|stream| stream.file == file) else { return };
        let (is_first, is_passage) = (stream.shown.replace(text.clone()).is_none(), stream.is_passage);
        let (edit, mut contents) = (Edit::between(self.contents.text(file), &text), self.contents.clone());
        let keeps_up = self.draft.file == file && (is_first || self.draft.cursor.abs_diff(edit.bytes.start) < 200);
        let goes_there = is_first && !is_passage && self.has_waited();
        contents.set(file, text);
        self.show_quietly(contents, file);
        let end = Spot { file: file.into(), byte: edit.end() };
        if goes_there && self.draft.file != file {
            self.jump(end);
        } else if keeps_up || self.is_at_the_move_line() && !self.draft.is_adrift {
            self.go_to(end);
        }
    }

    /// Puts the stream back over contents that have come from the disk, or ends it if its file has changed there.
    pub(super) fn with_stream(&mut self, mut contents: Contents) -> Contents {
        match &self.models.stream {
            Some(stream) if contents.texts.get(&stream.file) == stream.original.as_ref() => {
                stream.shown.iter().for_each(|text| contents.set(&stream.file, text.clone()))
            }
            Some(_) => {
                self.models.stream = None;
                self.stop_task();
            }
            None => {}
        }
        contents
    }

    /// Ends any stream, and changes the story that was under it. `None` if that was refused, of which the author is told.
    pub(super) fn land(
        &mut self,
        actor: Actor,
        change: impl FnOnce(&mut Contents) -> anyhow::Result<String>,
    ) -> Option<String> {
        let (stream, mut before) = (self.models.stream.take(), self.contents.clone());
        stream.iter().for_each(|stream| stream.lift_from(&mut before));
        let mut after = before.clone();
        let what = self.may_write().and_then(|()| {
            change(&mut after).map_err(|error| self.say(crate::manuscript::capitalise(&error.to_string()))).ok()
        });
        let files = Change::between(&before, &after, String::new()).files;
        let what = what.filter(|_| files.keys().all(|file| self.may_change(file).is_some()));
        let after = if what.is_some() { after } else { before.clone() };
        let made = Change { actor, ..Change::between(&before, &after, what.clone().unwrap_or_default()) };
        self.show_quietly(after, &stream.map_or(String::new(), |it| it.file));
        self.run = self.run.take().filter(|_| made.files.is_empty());
        self.submit(made);
        what
    }

    /// Stops the text that is arriving in a file, and keeps what came. Says whether the file can be changed at once.
    pub(super) fn interrupt(&mut self, file: &str) -> bool {
        let Some(stream) = self.models.stream.as_ref().filter(|stream| stream.file == file) else { return true };
        let (is_passage, old) = (stream.is_passage, stream.original.clone().unwrap_or_default().text.to_string());
        let so_far = Rewording {
            file: file.into(),
            new: stream.shown.clone().unwrap_or(old.clone()),
            old,
            ..Rewording::default()
        };
        self.stop_task();
        is_passage && self.take_rewording(&so_far, "A model's passage").is_some()
    }

    /// Typing never waits: it ends a passage that is arriving. A draft is the model's until Esc.
    pub(super) fn may_type(&mut self) -> Option<()> {
        if self.models.stream.as_ref().is_some_and(|it| it.file == self.draft.file && !it.is_passage) {
            self.say("The model is writing here. Esc stops it, and keeps what came.");
            return None;
        }
        self.interrupt(&self.draft.file.clone()).then_some(())
    }

    pub(super) fn end_passage(&mut self) {
        let file = self.models.stream.as_ref().filter(|it| it.is_passage).map(|it| it.file.clone());
        file.into_iter().for_each(|file| _ = self.interrupt(&file));
    }

    fn take_rewording(&mut self, rewording: &Rewording, what: &str) -> Option<String> {
        let what = format!("{what} in {}", self.part_name());
        self.land(Actor::Model, |contents| {
            if rewording.old == rewording.new { Ok(what) } else { rewording.take(contents).map(|()| what) }
        })
    }

    pub(super) fn ask_for_passage(&mut self, action: Action) {
        if self.models.running.as_ref().is_some_and(|it| it.was_asked_for) {
            return self.offer_to_stop();
        }
        if action == Action::Expand && self.draft.selection().is_empty() {
            return self.say("Select the words to expand first.");
        }
        let bytes =
            if action == Action::Expand { self.draft.selection() } else { self.draft.cursor..self.draft.cursor };
        let site = Site { file: self.draft.file.clone(), bytes, is_gap: action == Action::FillGap };
        if self.may_change(&site.file).and_then(|()| self.needs_model()).is_some() {
            // The site would not outlast a wait, and what was being read is read first anyway.
            self.stop_task();
            self.models.running = None;
            self.start_task(Task::Passage { site, instruction: self.models.instruction.clone() });
            (self.focus, _) = (Pane::Draft, self.draft.place(self.draft.cursor));
        }
    }

    pub(super) fn forget(&mut self, spent: &Option<String>) {
        spent.iter().for_each(|key| self.write(WriteJob::Forget(key.clone())));
    }

    /// Says whether it ended well.
    pub(super) fn tell_ending(&mut self, ending: &Ending, cost: &str) -> bool {
        match ending {
            Ending::Failed(failure) => self.tell_of_failure(failure.message.clone()),
            Ending::Stopped => self.say(format!("Stopped. What came is kept. {cost}")),
            Ending::Done | Ending::Blocked(_) => return true,
        }
        false
    }

    pub(super) fn take_passage(&mut self, passage: Rewording, cost: &str) {
        if passage.is_fragment && passage.old != passage.new {
            self.land(Actor::Model, |_| Ok(String::new()));
            self.tell_ending(&passage.ending, cost);
            self.models.offer = Some(passage);
            return self.say(format!(
                "It is unfinished, so your words are as they were. {} shows what came.",
                self.key_for(Action::WriteChapter)
            ));
        }
        // Without a stream, the author has stopped it and has what came.
        let is_taken =
            self.is_streaming_into(&passage.file) && self.take_rewording(&passage, "A model's passage").is_some();
        if self.tell_ending(&passage.ending, cost) && is_taken {
            self.say(format!("Written. {} takes it back. {cost}", self.key_for(Action::Undo)));
        }
        self.forget(&passage.spent);
    }

    pub(super) fn ask_to_reword(&mut self) {
        let Some((id, message)) = self.finding().map(|(_, it)| (it.id.clone(), it.message())) else { return };
        let item = |label: &str, whole: bool| {
            let id = id.clone();
            Item::run(label, "", move |app| app.start_task(Task::Reword { finding: id.clone(), whole }))
        };
        let items =
            vec![item("Have the model fix the passage", false), item("Have it write the whole chapter again", true)];
        if self.needs_model().is_some() {
            self.open(
                Dialog::menu("Regenerate", items, 0)
                    .numbered()
                    .introduced(&format!("{message} You will see the changes first.")),
            );
        }
    }

    pub(super) fn offer_rewording(&mut self, rewording: Rewording, cost: &str) {
        match self.tell_ending(&rewording.ending, cost) {
            true if rewording.old == rewording.new => {
                self.say(format!("The model offered no change that is whole. {cost}"))
            }
            true => {
                self.models.offer = Some(rewording);
                if self.has_waited() {
                    self.show_offer()
                } else {
                    self.say(format!(
                        "The model's version is ready. {} shows it. {cost}",
                        self.key_for(Action::WriteChapter)
                    ))
                }
            }
            false => {}
        }
    }

    pub(super) fn list_cut_replies(&mut self, replies: Vec<(String, String)>) {
        if replies.is_empty() {
            return self.say("Nothing has been cut from a reply in this story.");
        }
        let item = |(when, reply): (String, String)| {
            let start = reply[..reply.floor_char_boundary(200)].to_owned();
            Item::run(start, when, move |app| app.show_cut_reply(&reply))
        };
        self.open(Dialog::pick("Replies that were cut", replies.into_iter().map(item).collect(), 0));
    }

    fn show_cut_reply(&mut self, reply: &str) {
        let whole = reply.to_owned();
        let copy = Item::run("Copy it", "", move |app| {
            app.keep(whole.clone());
            app.say(format!("Copied. {} pastes it.", app.key_for(Action::Paste)));
        });
        self.open(Dialog::menu("The whole reply", vec![copy], 0).showing(super::writing::page(reply)));
    }

    pub(super) fn show_offer(&mut self) {
        let Some(offer) = &self.models.offer else { return };
        let decide = |label: &str, takes: bool| {
            Item::run(label, "", move |app| {
                let Some(offer) = app.models.offer.take() else { return };
                if takes && app.take_rewording(&offer, "Take a model's version").is_some() {
                    app.say(format!("Taken. {} takes it back.", app.key_for(Action::Undo)));
                }
                app.forget(&offer.spent);
            })
        };
        let page = difference::of(&offer.file, &offer.old, &offer.new);
        self.open(
            Dialog::menu("The model's version", vec![decide("Take it", true), decide("Leave it", false)], 0)
                .showing(page),
        );
    }
}
