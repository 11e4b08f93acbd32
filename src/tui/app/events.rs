//! What the other threads report, and how new text and new readings take the place of the old.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::App;
use crate::engine::{Analysis, NOT_ENGLISH, assemble};
use crate::ledger::ModelWork;
use crate::manuscript::{Edit, diff};
use crate::project::{Contents, Step};
use crate::tui::Next;
use crate::tui::actions::{Action, Pane};
use crate::tui::dialog::{Choice, Dialog, Item};
use crate::tui::jobs::{Answer, Awaited, Event, Job, ReadJob, WriteJob};
use crate::tui::outline::{Outline, Spot};

const RETRY_AFTER: Duration = Duration::from_secs(3);

impl App {
    pub fn update(&mut self, event: Event) {
        match event {
            Event::Input(input) => self.input(input),
            // The second test rules out a late result for the story that was open before this one.
            Event::Analysed { revision, analysis }
                if revision == self.revision
                    && analysis.work.files.iter().all(|it| *it.text == self.contents.text(&it.name)) =>
            {
                self.adopt(analysis)
            }
            Event::Analysed { analysis, .. } => self.jobs.push(Job::Read(ReadJob::Discard(analysis))),
            Event::Looked { card, journal, memory } => {
                self.play.iter_mut().zip(memory).for_each(|(play, memory)| play.memory = memory);
                let wanted =
                    self.wanted_entry.take().or_else(|| Some(self.journal.get(self.selected_entry)?.id.clone()));
                let selected = journal.iter().position(|entry| Some(&entry.id) == wanted.as_ref());
                let kept = selected.unwrap_or(self.selected_entry.min(journal.len().saturating_sub(1)));
                self.selected_entry = if self.focus == Pane::Journal { kept } else { 0 };
                (self.card, self.journal) = (card, journal);
                self.update_the_journal();
            }
            Event::Saved { revision, failure: None } => (self.saved_revision, self.save_failure) = (revision, None),
            Event::Saved { failure, .. } => {
                self.alert.take_if(|_| self.save_failure.is_none());
                (self.save_failure, self.save_at) = (failure, self.save_at.or(Some(Instant::now() + RETRY_AFTER)))
            }
            Event::Answered(answer) => {
                self.awaited -= 1;
                self.take_answer(answer);
                self.go_on();
            }
            // What is awaited may bring the same news.
            Event::ChangedOutside if self.awaited > 0 => self.write(WriteJob::Poll),
            Event::ChangedOutside => self.wait_for(Awaited::Reload(None)),
            Event::ModelWork(work) => self.take_model_work(work),
            Event::ModelAtWork { id, status } => self.show_status(id, status),
            Event::Streamed { id, file, text } if self.is_running(id) => self.show_stream(&file, text),
            Event::Streamed { .. } => {}
            Event::ModelDone { id, told } => self.take_told(id, told),
            Event::Conflicts(conflicts) => self.conflicts = conflicts,
            Event::CutReplies(replies) => self.list_cut_replies(replies),
            Event::History(operations) => self.show_history(operations),
            Event::Compared { id, difference, removed } => self.show_comparison(id, difference, removed),
            Event::SavedElsewhere(path) => (self.save_failure, self.leaving) = (None, Some(Next::Open(path))),
            Event::Moved(folder) => {
                self.alert = Some(format!("The story's folder has moved. You are now in {}", folder.given.display()));
                self.jobs.push(Job::Follow(folder.clone()));
                self.folder = folder;
            }
            Event::ReadingFailed(notice) => {
                (self.after_reading, self.has_failed_reading) = (None, true);
                self.release_keys();
                self.say(notice);
            }
            Event::Examined(remarks) => self.open(crate::tui::examine::page(&remarks)),
            Event::Said(notice) => self.say(notice),
            Event::Notice(notice) => self.alert = Some(notice),
            Event::Hangup | Event::Interrupt | Event::Redraw | Event::Returned(_) => {}
        }
    }

    pub(super) fn take_model_work(&mut self, work: Arc<ModelWork>) {
        (self.contents.models, self.analysed_revision, self.read_at) = (work, None, Some(Instant::now()));
    }

    fn take_answer(&mut self, answer: Answer) {
        match answer {
            Answer::Replaced { contents, message, shows_change } => {
                let contents = self.with_stream(contents);
                self.replace(contents, shows_change);
                self.saved_revision = self.revision;
                self.is_at_the_move_line().then(|| self.go_to_the_move_line());
                self.notice = Some(message).filter(|it| !it.is_empty()).or(self.notice.take());
            }
            Answer::Previewed(preview) => self.show_preview(preview.into()),
            Answer::Imported { contents, said } => {
                self.take_answer(Answer::Replaced { contents, message: String::new(), shows_change: true });
                self.tell_of_import(&said, true);
                self.after_import();
            }
            Answer::TookOver { contents, place } => {
                self.replace(contents, false);
                (self.holder, self.save_failure, self.saved_revision) = (None, None, self.revision);
                self.resume(place);
                self.say("The other window has saved and closed. The story is yours.");
            }
            Answer::CrossesOutsideEdit(what) => {
                let undo = |app: &mut App| app.wait_for(Awaited::Step { step: Step::Undo, confirmed: true });
                let back = format!("{} brings it back", self.key_for(Action::Redo));
                let items = vec![Item::new("Keep it", "", Choice::Nothing), Item::run("Undo it", back, undo)];
                let intro = format!("The last change was made by another program: {what}.");
                self.open(Dialog::menu("Undo an outside edit?", items, 0).introduced(&intro));
                self.wait_for(Awaited::Reload(None));
            }
            Answer::Proceed(Action::ExternalEditor) => self.hand_over(),
            Answer::Proceed(action) => self.after_saving(action),
            Answer::Refused(reason) => self.say(reason),
        }
    }

    /// Takes new text for the story. The cursor goes to the change, or else stays on its words, as every mark does.
    pub(super) fn replace(&mut self, contents: Contents, shows_change: bool) {
        let old = std::mem::replace(&mut self.contents, contents);
        self.contents.shows_draft = true;
        if old == self.contents {
            return;
        }
        let grown = self.play.as_ref().and_then(|_| self.outline.grown(&old, &self.contents));
        let outline = grown.unwrap_or_else(|| {
            let (work, book, draft_status) = assemble(&self.contents);
            Outline::of_book(&book).with_sides(&self.contents, &draft_status, &work)
        });
        let mut spot = self.spot();
        self.mark_hits();
        self.revision += 1;
        (self.run, self.read_at, self.look_at) = (None, Some(Instant::now()), None);
        let names = || outline.parts.chunk_by(|a, b| a.file == b.file).map(|parts| &parts[0].file);
        let changed: Vec<&String> =
            names().filter(|name| old.texts.get(*name) != self.contents.texts.get(*name)).collect();
        let listed = self.outline.parts.chunk_by(|a, b| a.file == b.file).map(|parts| &parts[0].file);
        let is_recast = !outline.parts.iter().map(|it| &it.name).eq(self.outline.parts.iter().map(|it| &it.name));
        let was_current = std::mem::replace(&mut self.outlined_revision, self.revision) + 1 == self.revision;
        if changed.is_empty() && names().eq(listed) && !is_recast && was_current {
            return self.refresh_dialog();
        }
        for &name in &changed {
            for edit in diff::edits(old.text(name), self.contents.text(name)).iter().rev() {
                self.outline.follow_marks(name, edit);
                let spots = self.trail.iter_mut().map(|(spot, _)| spot).chain(&mut self.search.ends).chain([&mut spot]);
                spots.filter(|spot| spot.file == *name).for_each(|spot| spot.byte = edit.follow(spot.byte));
                self.draft.top = if self.draft.file == *name { edit.follow(self.draft.top) } else { self.draft.top };
            }
        }
        if let Some(&name) = changed.iter().min_by_key(|name| ***name != spot.file).filter(|_| shows_change) {
            let edit = Edit::between(old.text(name), self.contents.text(name));
            // The end of a change across the book is nowhere that the author has been.
            spot =
                Spot { file: name.clone(), byte: if edit.insert.len() < 4000 { edit.end() } else { edit.bytes.start } };
        }
        let before = (self.outline.chapters(), self.outline.words());
        let is_edit = !changed.is_empty() && outline.parts.len() == self.outline.parts.len();
        self.outline.parts = outline.parts;
        // Importing or deleting a chapter is not a day's writing.
        if before.0 == self.outline.chapters() && is_edit {
            self.count_written(self.outline.words() as isize - before.1 as isize);
        }
        self.go_to(spot);
        self.refresh_dialog();
    }

    fn adopt(&mut self, analysis: Arc<Analysis>) {
        let known = self.analysis.as_ref().map(|old| (&old.work.warnings, old.record.is_english));
        if let Some(warning) =
            analysis.work.warnings.first().filter(|_| known.is_none_or(|(old, _)| *old != analysis.work.warnings))
        {
            self.say(warning);
        } else if !analysis.record.is_english && known.is_none_or(|(_, was_english)| was_english) {
            self.say(NOT_ENGLISH);
        }
        let selected = self.finding().map(|(_, finding)| finding.id.clone());
        (self.outline, self.title, self.goal) = (
            Outline::of(&analysis).with_sides(&self.contents, &analysis.draft_status, &analysis.work),
            analysis.work.title.clone(),
            analysis.work.goal,
        );
        self.jobs.extend(self.analysis.replace(analysis.clone()).map(|old| Job::Read(ReadJob::Discard(old))));
        (self.analysed_revision, self.outlined_revision, self.looked_at) = (Some(self.revision), self.revision, None);
        self.show_part_at(&self.spot());
        self.list_findings();
        let same = self.listed.iter().position(|&at| Some(&analysis.findings[at].id) == selected.as_ref());
        self.selected_finding = same.unwrap_or(self.selected_finding);
        self.select_finding_at_cursor();
        self.go_on();
    }

    fn go_on(&mut self) {
        self.after_reading.take().into_iter().for_each(|then| self.once_read(then));
        self.release_keys();
    }
}
