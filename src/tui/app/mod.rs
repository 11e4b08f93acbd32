//! The workstation's state, and how events change it. Does no I/O and never waits: it asks for jobs instead.

mod benching;
mod bible;
mod chapters;
mod commands;
mod curating;
mod editing;
mod events;
mod exporting;
mod files;
mod findings;
mod history;
mod importing;
mod input;
mod insight;
mod journal;
mod menus;
mod models;
mod mouse;
mod playing;
mod preferences;
mod reading;
mod remembering;
mod safety;
mod search;
mod set_up;
mod streaming;
#[cfg(test)]
mod tests;
mod triage;
mod vi;
mod writing;

use std::collections::{BTreeSet, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossterm::event::Event as Input;

use super::Next;
use super::actions::{Action, Pane};
use super::dialog::Dialog;
use super::draft::Draft;
use super::jobs::{Awaited, Job, ReadJob, SaveFailure, WriteJob};
use super::outline::{Outline, Part, Spot};
use super::settings::Settings;
use crate::brief::Card;
use crate::engine::{Analysis, assemble};
use crate::ledger::Entry;
use crate::manuscript::diff;
use crate::manuscript::files::Placed;
use crate::project::{Actor, Change, Conflict, Contents, Folder, Goal, Holder, Place, clock};

pub use importing::Preview;
pub use mouse::{Pointer, Region};

/// The pause in typing after which the card and the journal catch up. Sooner, they would flicker with every word.
const LOOK_AFTER: Duration = Duration::from_millis(700);

/// What only the holder of the terminal can do.
pub enum Errand {
    Copy(String),
    Redraw,
    EditFile { path: PathBuf, line: usize },
    EditText { text: String, line: usize },
    EditConfig,
}

type AfterReading = Box<dyn FnOnce(&mut App, Arc<Analysis>)>;

pub struct App {
    pub folder: Folder,
    pub contents: Contents,
    pub settings: Settings,
    pub title: String,
    pub goal: Goal,
    /// The day, and the words written on it.
    pub today: (String, isize),
    pub outline: Outline,
    /// The part of the outline that the draft shows.
    pub part: usize,
    pub draft: Draft,
    pub analysis: Option<Arc<Analysis>>,
    pub card: Card,
    pub journal: Vec<Entry>,
    /// Only a played story has this.
    pub play: Option<playing::Playing>,
    pub focus: Pane,
    pub zoomed: bool,
    pub in_focus_mode: bool,
    pub show_all: bool,
    /// The findings listed, as places in the analysis's, the most severe first.
    pub listed: Vec<usize>,
    pub selected_finding: usize,
    pub selected_entry: usize,
    pub dialog: Option<Dialog>,
    /// The chart, the row and the mark at which the insight was last left.
    insight_place: [usize; 3],
    unseen_bench: Option<super::jobs::Benched>,
    pub pointer: Pointer,
    /// Of the screen, at the last frame.
    pub width: usize,
    /// Shown until the next key.
    pub notice: Option<String>,
    pub errands: Vec<Errand>,
    pub leaving: Option<Next>,
    /// The link has dropped, or another window is taking over.
    pub has_hung_up: bool,
    /// Shown until Esc. Not a dialog, which would take keys meant for the text.
    alert: Option<String>,
    /// Shown until a save succeeds.
    save_failure: Option<SaveFailure>,
    /// Whoever has the story while it is read-only here.
    holder: Option<Holder>,
    conflicts: Vec<Conflict>,
    /// A note just written, to select once the journal has it.
    wanted_entry: Option<String>,
    /// Where each jump was made from.
    trail: Vec<(Spot, Pane)>,
    register: String,
    /// The findings and reviews that there were when the story was last closed.
    pub seen: Option<Vec<String>>,
    /// The question last cancelled and what had been typed, which is offered if it is asked again.
    abandoned: (String, String),
    /// Words that a finding must have to be listed.
    pub filter: String,
    /// The rows of the file list, as it was last shown.
    listed_files: Vec<Placed>,
    /// The same for the chapter list: the file and the title of each.
    listed_chapters: Vec<(String, String)>,
    bible: bible::Bible,
    models: models::Modelling,
    search: search::Search,
    browsing: history::Browsing,
    vi: vi::Vi,
    revision: u64,
    saved_revision: u64,
    analysed_revision: Option<u64>,
    /// The last reading failed, so none is on its way.
    has_failed_reading: bool,
    /// Typing only stretches the outline's parts, so a heading typed since this revision is not in it.
    outlined_revision: u64,
    dirty: BTreeSet<String>,
    run: Option<editing::Run>,
    /// The revision and the cursor just after Enter made a blank line.
    gap_made: Option<(u64, usize)>,
    read_at: Option<Instant>,
    save_at: Option<Instant>,
    look_at: Option<Instant>,
    looked_at: Option<u32>,
    /// Answers still to come from the saver, and what waits for the next reading.
    awaited: usize,
    after_reading: Option<AfterReading>,
    /// Keys that came meanwhile. They are meant for what is about to be shown.
    held: VecDeque<Input>,
    jobs: Vec<Job>,
}

impl App {
    pub fn new(folder: &Folder, mut contents: Contents, settings: Settings, is_demo: bool) -> App {
        contents.shows_draft = true;
        let (work, book, draft_status) = assemble(&contents);
        let outline = Outline::of_book(&book).with_sides(&contents, &draft_status, &work);
        let place = folder.last_place();
        let mut app = App {
            folder: folder.clone(),
            contents,
            title: work.title,
            goal: work.goal,
            today: (clock::today(), 0),
            outline,
            part: 0,
            draft: Draft::default(),
            analysis: None,
            card: Card::default(),
            journal: Vec::new(),
            play: work.play.as_ref().map(|_| Default::default()),
            focus: Pane::Draft,
            zoomed: false,
            in_focus_mode: false,
            show_all: false,
            listed: Vec::new(),
            selected_finding: 0,
            selected_entry: 0,
            dialog: None,
            insight_place: [0; 3],
            unseen_bench: None,
            pointer: Pointer::default(),
            width: 0,
            notice: settings.preferences.warnings.first().cloned(),
            settings,
            errands: Vec::new(),
            leaving: None,
            has_hung_up: false,
            alert: None,
            save_failure: None,
            holder: folder.holder(),
            conflicts: Vec::new(),
            wanted_entry: None,
            trail: Vec::new(),
            register: String::new(),
            seen: None,
            abandoned: Default::default(),
            filter: String::new(),
            listed_files: Vec::new(),
            listed_chapters: Vec::new(),
            bible: Default::default(),
            models: Default::default(),
            search: Default::default(),
            browsing: Default::default(),
            vi: Default::default(),
            revision: 0,
            saved_revision: 0,
            analysed_revision: None,
            has_failed_reading: false,
            outlined_revision: 0,
            dirty: BTreeSet::new(),
            run: None,
            gap_made: None,
            read_at: Some(Instant::now()),
            save_at: None,
            look_at: None,
            looked_at: None,
            awaited: 0,
            after_reading: None,
            held: VecDeque::new(),
            jobs: Vec::new(),
        };
        let first_chapter = app.outline.parts.iter().position(|part| part.chapter.is_some()).unwrap_or(0);
        app.outline.opening(first_chapter).into_iter().for_each(|spot| app.go_to(spot));
        if place.is_none() && folder.is_loose() && !folder.is_one_file() && work.arrangement.files.len() > 1 {
            app.tell_of_the_files(&work.arrangement);
        }
        app.resume(place);
        app.go_to_the_move_line();
        app.models.given = app.contents.clone();
        if is_demo {
            let (next, help) = (app.key_for(Action::NextFinding), app.key_for(Action::Help));
            app.say(format!("A scratch copy. {next} goes to the first slip; {help} shows the keys."));
        }
        app.offer_take_over();
        app
    }

    fn resume(&mut self, place: Option<Place>) {
        let Some(Place { file, byte, day, words, seen }) = place else { return };
        self.seen = seen;
        self.today.1 = if day == self.today.0 { words } else { 0 };
        if self.contents.texts.contains_key(&file) {
            self.go_to(Spot { file, byte });
        }
    }

    pub fn text(&self) -> &str {
        self.contents.text(&self.draft.file)
    }

    pub fn spot(&self) -> Spot {
        Spot { file: self.draft.file.clone(), byte: self.draft.cursor }
    }

    pub fn shown_part(&self) -> Option<&Part> {
        self.outline.parts.get(self.part)
    }

    fn part_name(&self) -> &str {
        self.shown_part().map_or("the draft", |part| &part.name)
    }

    pub fn is_saved(&self) -> bool {
        self.saved_revision == self.revision
    }

    pub fn is_waiting(&self) -> bool {
        self.awaited > 0 || self.after_reading.is_some()
    }

    /// Does something with the analysis of the text as it now stands, waiting for that if need be.
    fn once_read(&mut self, then: impl FnOnce(&mut App, Arc<Analysis>) + 'static) {
        match self.analysis.clone().filter(|it| self.analysed_revision == Some(self.revision) && it.record.is_settled) {
            // An awaited answer may bring other text, and would undo on screen whatever was changed before it came.
            Some(analysis) if self.awaited == 0 => then(self, analysis),
            _ => {
                self.after_reading = Some(Box::new(then));
                if std::mem::take(&mut self.has_failed_reading) {
                    self.read_at = Some(Instant::now());
                }
            }
        }
    }

    /// The paragraph at the cursor, by the last analysis.
    fn paragraph(&self) -> Option<u32> {
        let book = &self.analysis.as_ref()?.book;
        // An outline or a plan is about what comes after the end.
        let Some(file) = book.files.iter().position(|file| file.name == self.draft.file) else {
            return (book.paragraphs.len() as u32).checked_sub(1);
        };
        Some(book.paragraph_at(file, self.draft.cursor).unwrap_or(0))
    }

    pub fn say(&mut self, notice: impl Into<String>) {
        self.notice = Some(notice.into());
    }

    /// The key to name in a message. An action with none is still in the palette.
    pub fn key_for(&self, action: Action) -> String {
        let keys = [action, Action::Palette].map(|action| self.settings.keymap.key(action));
        keys.into_iter().find(|key| !key.is_empty()).unwrap_or_default().to_owned()
    }

    pub fn take_jobs(&mut self) -> Vec<Job> {
        std::mem::take(&mut self.jobs)
    }

    fn write(&mut self, job: WriteJob) {
        self.save();
        self.jobs.push(Job::Write(job));
    }

    fn wait_for(&mut self, job: Awaited) {
        self.write(WriteJob::Awaited(job));
        self.awaited += 1;
        self.run = None;
    }

    pub fn deadline(&self) -> Option<Instant> {
        [self.read_at, self.save_at, self.look_at].into_iter().flatten().min()
    }

    /// Asks for whatever has come due.
    pub fn tick(&mut self, now: Instant) {
        if self.read_at.take_if(|due| *due <= now).is_some() {
            self.jobs.push(Job::Read(ReadJob::Analyse { revision: self.revision, contents: self.contents.clone() }));
        }
        if self.save_at.is_some_and(|due| due <= now) {
            self.save();
        }
        if self.play.is_none() {
            self.catch_up();
        }
        let is_typing = self.is_typing();
        self.look_at.take_if(|due| *due <= now || !is_typing);
        let is_due = self.look_at.is_none() && self.analysed_revision == Some(self.revision);
        let paragraph = self.paragraph().filter(|at| is_due && self.looked_at != Some(*at));
        if let Some((analysis, paragraph)) = self.analysis.clone().zip(paragraph) {
            self.looked_at = Some(paragraph);
            self.jobs.push(Job::Read(ReadJob::Look { analysis, paragraph }));
        }
    }

    /// Takes a copy of the text that jobs now hold, so that the next key does not wait for a whole book to be copied.
    pub fn unshare(&mut self) {
        let file = self.contents.texts.get_mut(&self.draft.file);
        if let Some(file) = file.filter(|file| self.run.is_some() && Arc::strong_count(&file.text) > 1) {
            file.text = Arc::new(diff::edited(&file.text, 0..file.text.len(), []));
        }
    }

    fn place(&self) -> Place {
        Place {
            file: self.draft.file.clone(),
            byte: self.draft.cursor,
            day: self.today.0.clone(),
            words: self.today.1,
            seen: self.seen.clone(),
        }
    }

    pub fn finish(&mut self) {
        while !self.held.is_empty() {
            (self.awaited, self.after_reading) = (0, None);
            self.release_keys();
        }
        // After a hang-up the whole passage is still to come, and is there for the asking.
        (!self.has_hung_up).then(|| self.end_passage());
        self.save();
        self.note_seen();
        self.write(WriteJob::KeepPlace(self.place()));
    }

    fn save(&mut self) {
        self.save_at = None;
        if self.dirty.is_empty() && self.save_failure.is_none() {
            return;
        }
        let what = format!("{} in {}", self.run.as_ref().map_or("Typing", |run| run.verb), self.part_name());
        let dirty = std::mem::take(&mut self.dirty).into_iter();
        let files = dirty.filter_map(|name| Some((name.clone(), Some(self.contents.texts.get(&name)?.clone()))));
        self.submit(Change {
            what,
            actor: Actor::Author,
            group: self.run.as_ref().map(|run| run.id),
            files: files.collect(),
        });
    }

    fn submit(&mut self, change: Change) {
        self.jobs.push(Job::Write(WriteJob::Save { revision: self.revision, change }));
        self.jobs.push(Job::Write(WriteJob::KeepPlace(self.place())));
    }

    /// Changes the record or the prose as one operation. `None` if it was refused, of which the author is told.
    fn change<T>(&mut self, what: &str, change: impl FnOnce(&mut Contents) -> anyhow::Result<T>) -> Option<T> {
        self.may_write()?;
        self.save();
        let mut after = self.contents.clone();
        let outcome = change(&mut after).map_err(|error| self.say(error.to_string())).ok()?;
        after.models = self.contents.models.clone();
        let change = Change::between(&self.contents, &after, what.into());
        change.files.keys().try_for_each(|file| self.may_change(file))?;
        if change.files.keys().any(|file| self.is_streaming_into(file)) {
            self.say("A model is writing there. Stop it first, or wait until it has done.");
            return None;
        }
        self.replace(after, false);
        self.submit(change);
        Some(outcome)
    }

    /// Divides the text as it now stands, for whatever is about to act on a chapter by its place.
    fn renew_outline(&mut self) {
        if std::mem::replace(&mut self.outlined_revision, self.revision) != self.revision {
            let (work, book, draft_status) = assemble(&self.contents);
            self.outline.parts = Outline::of_book(&book).with_sides(&self.contents, &draft_status, &work).parts;
            self.show_part_at(&self.spot());
        }
    }

    fn show_part_at(&mut self, spot: &Spot) {
        self.part = self.outline.part_at(spot);
        if let Some(part) = self.outline.parts.get(self.part) {
            (self.draft.file, self.draft.is_chapter) = (part.file.clone(), part.chapter.is_some());
            self.draft.show(self.contents.text(&part.file), part.bytes.clone(), part.layout);
        } else {
            self.draft = Draft::default();
        }
    }

    fn go_to(&mut self, spot: Spot) {
        self.save();
        if self.draft.file != spot.file || !(self.draft.bounds.start..=self.draft.bounds.end).contains(&spot.byte) {
            self.draft.top = 0;
        }
        self.draft.place(spot.byte);
        self.draft.is_adrift = false;
        self.show_part_at(&spot);
    }

    fn jump(&mut self, spot: Spot) {
        self.trail.push((self.spot(), self.focus));
        self.go_to(spot);
        self.play.iter_mut().for_each(|play| play.is_editing = true);
        (self.focus, self.zoomed) = (Pane::Draft, self.zoomed && self.focus == Pane::Draft);
    }
}
