//! The workstation's state, and how events change it. Does no I/O and never waits: it asks for jobs instead.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossterm::event::{Event as Input, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use super::actions::{Action, Pane, binding_for};
use super::dialog::{Dialog, Reply, list_step};
use super::draft::Draft;
use super::jobs::{Event, Job, ReadJob, WriteJob};
use super::outline::{Outline, Role, Spot};
use super::{Next, menus};
use crate::brief::Card;
use crate::check::Finding;
use crate::ledger::Entry;
use crate::manuscript::{Edit, Manuscript, ends_sentence};
use crate::project::{Change, Contents, Folder, Place};
use crate::workflow::{Analysis, NOT_ENGLISH};

/// The pause in typing after which the story is read again.
const READ_AFTER: Duration = Duration::from_millis(40);
/// The longest that typing stays unsaved.
const SAVE_WITHIN: Duration = Duration::from_millis(600);
/// A longer pause starts a new undo step.
const GROUP_PAUSE: Duration = Duration::from_secs(5);

/// A run of like edits at one place, which is one undo step.
struct Run {
    id: u64,
    deleting: bool,
    cursor: usize,
    last: Instant,
    /// Nothing more may join it.
    closed: bool,
}

pub struct App {
    pub folder: Folder,
    pub contents: Contents,
    pub title: String,
    pub outline: Outline,
    /// The part of the outline that the draft shows.
    pub part: usize,
    pub draft: Draft,
    pub analysis: Option<Arc<Analysis>>,
    pub card: Card,
    pub journal: Vec<Entry>,
    pub focus: Pane,
    pub zoomed: bool,
    pub show_all: bool,
    /// The findings listed, as places in the analysis's, the most severe first.
    pub listed: Vec<usize>,
    pub selected_finding: usize,
    pub selected_entry: usize,
    /// A note just written, to select once the journal has it.
    pub wanted_entry: Option<String>,
    pub dialog: Option<Dialog>,
    /// Where each jump was made from.
    pub trail: Vec<(Spot, Pane)>,
    pub register: String,
    /// Shown until the next key.
    pub notice: Option<String>,
    /// Shown until a save succeeds.
    pub save_failure: Option<String>,
    pub copied: Option<String>,
    pub leaving: Option<Next>,
    revision: u64,
    saved_revision: u64,
    analysed_revision: Option<u64>,
    dirty: BTreeSet<String>,
    run: Option<Run>,
    read_at: Option<Instant>,
    save_at: Option<Instant>,
    looked_at: Option<u32>,
    /// Keys that came while the story was being replaced, and wait for the new text.
    held: Option<Vec<Input>>,
    jobs: Vec<Job>,
}

impl App {
    pub fn new(folder: &Folder, contents: Contents, is_demo: bool) -> App {
        let work = contents.work();
        let outline = Outline::of_book(&Manuscript::new(work.files));
        let left_off = folder.last_place().filter(|place| contents.texts.contains_key(&place.file));
        let first_chapter = outline.parts.iter().position(|part| part.words.is_some()).unwrap_or(0);
        let start = left_off.map(|Place { file, byte }| Spot { file, byte }).or_else(|| outline.opening(first_chapter));
        let mut app = App {
            folder: folder.clone(),
            contents,
            title: work.title,
            outline,
            part: 0,
            draft: Draft::default(),
            analysis: None,
            card: Card::default(),
            journal: Vec::new(),
            focus: Pane::Draft,
            zoomed: false,
            show_all: false,
            listed: Vec::new(),
            selected_finding: 0,
            selected_entry: 0,
            wanted_entry: None,
            dialog: None,
            trail: Vec::new(),
            register: String::new(),
            notice: is_demo
                .then(|| "A scratch copy: change anything. Ctrl+N goes to the first slip; F1 shows the keys.".into()),
            save_failure: None,
            copied: None,
            leaving: None,
            revision: 0,
            saved_revision: 0,
            analysed_revision: None,
            dirty: BTreeSet::new(),
            run: None,
            read_at: Some(Instant::now()),
            save_at: None,
            looked_at: None,
            held: None,
            jobs: Vec::new(),
        };
        start.into_iter().for_each(|spot| app.go_to(spot));
        app
    }

    pub fn text(&self) -> &str {
        self.contents.text(&self.draft.file)
    }

    pub fn spot(&self) -> Spot {
        Spot { file: self.draft.file.clone(), byte: self.draft.cursor }
    }

    pub fn is_saved(&self) -> bool {
        self.saved_revision == self.revision
    }

    /// The analysis, if it is of the text as it now stands.
    pub fn current_analysis(&self) -> Option<Arc<Analysis>> {
        self.analysis.clone().filter(|_| self.analysed_revision == Some(self.revision))
    }

    pub fn finding(&self) -> Option<(usize, &Finding)> {
        let index = *self.listed.get(self.selected_finding)?;
        Some((index, self.analysis.as_ref()?.findings.get(index)?))
    }

    /// The paragraph at the cursor, by the last analysis.
    pub fn paragraph(&self) -> Option<u32> {
        let book = &self.analysis.as_ref()?.book;
        let file = book.files.iter().position(|file| file.name == self.draft.file)?;
        Some(book.paragraph_at(file, self.draft.cursor).unwrap_or(0))
    }

    pub fn take_jobs(&mut self) -> Vec<Job> {
        std::mem::take(&mut self.jobs)
    }

    pub fn write(&mut self, job: WriteJob) {
        self.save();
        if matches!(job, WriteJob::Step { .. } | WriteJob::Reload | WriteJob::Import(_)) {
            (self.held, self.run) = (Some(Vec::new()), None);
        }
        self.jobs.push(Job::Write(job));
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.read_at.into_iter().chain(self.save_at).min()
    }

    /// Asks for whatever has come due.
    pub fn tick(&mut self, now: Instant) {
        if self.read_at.take_if(|due| *due <= now).is_some() {
            self.jobs.push(Job::Read(ReadJob::Analyse { revision: self.revision, contents: self.contents.clone() }));
        }
        if self.save_at.is_some_and(|due| due <= now) {
            self.save();
        }
        if let Some((analysis, paragraph)) =
            self.current_analysis().zip(self.paragraph()).filter(|(_, at)| self.looked_at != Some(*at))
        {
            self.looked_at = Some(paragraph);
            self.jobs.push(Job::Read(ReadJob::Look { analysis, paragraph }));
        }
    }

    pub fn finish(&mut self) {
        let Spot { file, byte } = self.spot();
        self.write(WriteJob::KeepPlace(Place { file, byte }));
    }

    pub fn save(&mut self) {
        self.save_at = None;
        if self.dirty.is_empty() && self.save_failure.is_none() {
            return;
        }
        let verb = if self.run.as_ref().is_some_and(|run| run.deleting) { "Deleting" } else { "Typing" };
        let what = format!("{verb} in {}", self.outline.parts.get(self.part).map_or("the draft", |part| &part.name));
        let files = std::mem::take(&mut self.dirty)
            .into_iter()
            .filter_map(|name| Some((name.clone(), self.contents.texts.get(&name)?.clone())));
        let change = Change { what, group: self.run.as_ref().map(|run| run.id), files: files.collect() };
        self.jobs.push(Job::Write(WriteJob::Save { revision: self.revision, change }));
    }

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
            Event::Analysed { .. } | Event::Hangup => {}
            Event::Looked { card, journal } => {
                let wanted =
                    self.wanted_entry.take().or_else(|| Some(self.journal.get(self.selected_entry)?.id.clone()));
                let selected = journal.iter().position(|entry| Some(&entry.id) == wanted.as_ref());
                let kept = selected.unwrap_or(self.selected_entry.min(journal.len().saturating_sub(1)));
                self.selected_entry = if self.focus == Pane::Journal { kept } else { 0 };
                (self.card, self.journal) = (card, journal);
            }
            Event::Saved { revision, failure } => {
                self.saved_revision = if failure.is_none() { revision } else { self.saved_revision };
                self.save_failure = failure;
            }
            Event::Replaced { contents, message } => {
                contents.into_iter().for_each(|contents| self.replace(contents));
                self.notice = Some(message).filter(|it| !it.is_empty()).or(self.notice.take());
                self.release_keys();
            }
            Event::CrossesOutsideEdit(what) => {
                // Keys pressed before the question appeared must not answer it.
                self.write(WriteJob::Reload);
                self.dialog = Some(menus::confirm_outside_undo(&what));
            }
            Event::History(lines) => self.dialog = Some(menus::history(&lines)),
            Event::Notice(notice) => self.dialog = Some(Dialog::page("Please note", notice)),
        }
    }

    fn release_keys(&mut self) {
        self.held.take().into_iter().flatten().for_each(|input| self.input(input));
    }

    fn input(&mut self, input: Input) {
        if let Some(held) = &mut self.held {
            return held.push(input);
        }
        match (input, &mut self.dialog) {
            // Over a slow link, Esc and the next key can arrive together and read as Alt.
            (Input::Key(key), _)
                if key.modifiers.contains(KeyModifiers::ALT)
                    && matches!(key.code, KeyCode::Char(_))
                    && !cfg!(windows) =>
            {
                self.key(KeyCode::Esc.into());
                self.key(KeyEvent::new(key.code, key.modifiers - KeyModifiers::ALT));
            }
            (Input::Key(key), _) if key.kind != KeyEventKind::Release => self.key(key),
            (Input::Paste(text), Some(dialog)) => dialog.paste(&text),
            (Input::Paste(text), None) => self.paste(&text),
            (Input::FocusGained, None) if self.save_failure.is_none() => self.write(WriteJob::Reload),
            _ => {}
        }
    }

    fn key(&mut self, key: KeyEvent) {
        self.notice = None;
        let action = binding_for(key, self.focus).map(|binding| binding.action);
        if let Some(dialog) = self.dialog.as_mut().filter(|_| action != Some(Action::Quit)) {
            let reply = dialog.key(key);
            self.dialog.take_if(|_| !matches!(reply, Reply::Stay));
            return self.reply(reply);
        }
        let step = |selected: usize, length: usize| {
            let jump = match key.code {
                KeyCode::Home => isize::MIN,
                KeyCode::End => isize::MAX,
                KeyCode::Char('k') => -1,
                KeyCode::Char('j') => 1,
                code => list_step(code).unwrap_or(0),
            };
            selected.saturating_add_signed(jump).min(length.saturating_sub(1))
        };
        match (action, self.focus) {
            (Some(action), _) => self.act(action),
            (None, Pane::Draft) => match self.draft.key(self.contents.text(&self.draft.file.clone()), key) {
                Some(edit) => self.edit(&edit, false),
                None => self.list_findings(),
            },
            (None, Pane::Contradictions) => self.selected_finding = step(self.selected_finding, self.listed.len()),
            (None, Pane::Journal) => self.selected_entry = step(self.selected_entry, self.journal.len()),
            (None, Pane::Card) => {}
        }
    }

    pub fn paste(&mut self, text: &str) {
        self.focus = Pane::Draft;
        self.edit(&self.draft.insert(self.text(), text), true);
    }

    /// `alone` makes the edit an undo step of its own.
    pub fn edit(&mut self, edit: &Edit, alone: bool) {
        let (now, deleting) = (Instant::now(), edit.insert.is_empty());
        let carries_on = |run: &Run| {
            !run.closed && run.deleting == deleting && run.cursor == self.draft.cursor && now - run.last < GROUP_PAUSE
        };
        let id = self.run.as_ref().filter(|run| !alone && carries_on(run)).map(|run| run.id);
        if id.is_none() {
            self.save();
        }
        let Some(file) = self.contents.texts.get_mut(&self.draft.file) else { return };
        edit.apply(Arc::make_mut(&mut file.text));
        let closed = alone || edit.insert == " " && ends_sentence(&file.text[..edit.end()]);
        self.draft.follow(edit);
        self.outline.follow(self.part, edit);
        self.trail
            .iter_mut()
            .filter(|(spot, _)| spot.file == self.draft.file)
            .for_each(|(spot, _)| spot.byte = edit.follow(spot.byte));
        self.revision += 1;
        self.run =
            Some(Run { id: id.unwrap_or(self.revision), deleting, cursor: self.draft.cursor, last: now, closed });
        self.dirty.insert(self.draft.file.clone());
        (self.read_at, self.save_at) = (Some(now + READ_AFTER), self.save_at.or(Some(now + SAVE_WITHIN)));
    }

    /// Makes a change to the record, or to the list of chapters, as one operation.
    pub fn change(&mut self, what: &str, change: impl FnOnce(&mut Contents) -> crate::project::Result<()>) {
        self.save();
        let mut after = self.contents.clone();
        if let Err(error) = change(&mut after) {
            self.notice = Some(error.to_string());
            return;
        }
        let change = Change::between(&self.contents, &after, what.into());
        self.replace(after);
        self.saved_revision = self.revision - 1;
        self.jobs.push(Job::Write(WriteJob::Save { revision: self.revision, change }));
    }

    /// Takes new text for the story, and puts the cursor where it differs.
    fn replace(&mut self, contents: Contents) {
        let old = std::mem::replace(&mut self.contents, contents);
        if old == self.contents {
            return;
        }
        let work = self.contents.work();
        let differs = |name: &&String| old.text(name) != self.contents.text(name);
        let names = || work.files.iter().map(|file| &file.name);
        let changed = names().filter(differs).min_by_key(|name| **name != self.draft.file);
        let spot = changed.map(|name| Spot {
            file: name.clone(),
            byte: Edit::between(old.text(name), self.contents.text(name)).end(),
        });
        let moved = spot.is_some()
            || !names().eq(self.outline.parts.chunk_by(|a, b| a.file == b.file).map(|parts| &parts[0].file));
        self.revision += 1;
        (self.saved_revision, self.run, self.read_at) = (self.revision, None, Some(Instant::now()));
        if moved {
            self.outline = Outline::of_book(&Manuscript::new(work.files));
            self.go_to(spot.unwrap_or_else(|| self.spot()));
        }
    }

    fn adopt(&mut self, analysis: Arc<Analysis>) {
        let known = self.analysis.as_ref().map(|old| (&old.work.warnings, old.ledger.is_english));
        if let Some(warning) =
            analysis.work.warnings.first().filter(|_| known.is_none_or(|(old, _)| *old != analysis.work.warnings))
        {
            self.notice = Some(warning.clone());
        } else if !analysis.ledger.is_english && known.is_none_or(|(_, was_english)| was_english) {
            self.notice = Some(NOT_ENGLISH.into());
        }
        let selected = self.finding().map(|(_, finding)| finding.id.clone());
        (self.outline, self.title) = (Outline::of(&analysis), analysis.work.title.clone());
        (self.analysis, self.analysed_revision, self.looked_at) = (Some(analysis.clone()), Some(self.revision), None);
        self.show_part_at(&self.spot());
        self.list_findings();
        let same = self.listed.iter().position(|&at| Some(&analysis.findings[at].id) == selected.as_ref());
        self.selected_finding = same.unwrap_or(self.selected_finding);
        self.select_finding_at_cursor();
    }

    /// Leaves out a finding in the sentence still being typed, which may yet come right.
    pub fn list_findings(&mut self) {
        let Some(analysis) = &self.analysis else { return };
        let typing = self.focus == Pane::Draft
            && self.run.as_ref().is_some_and(|run| !run.deleting && !run.closed && run.cursor == self.draft.cursor);
        let unfinished = |at: usize| {
            let mut own = self
                .outline
                .marks
                .iter()
                .filter(|mark| mark.finding == at && mark.role == Role::Passage && mark.file == self.draft.file);
            own.any(|mark| {
                (mark.sentence.end..=mark.sentence.end + 1).contains(&self.draft.cursor)
                    && !self.text().get(mark.sentence.clone()).is_some_and(ends_sentence)
            })
        };
        let mut listed: Vec<usize> = (0..analysis.findings.len())
            .filter(|&at| (self.show_all || analysis.findings[at].stands()) && !(typing && unfinished(at)))
            .collect();
        listed.sort_by_key(|&at| (!analysis.findings[at].stands(), std::cmp::Reverse(analysis.findings[at].severity)));
        self.selected_finding = self.selected_finding.min(listed.len().saturating_sub(1));
        self.listed = listed;
        self.select_finding_at_cursor();
    }

    fn select_finding_at_cursor(&mut self) {
        let cursor = self.draft.cursor;
        let mut here = self.outline.marks.iter().filter(|it| {
            it.role != Role::Evidence
                && it.file == self.draft.file
                && (it.sentence.start..=it.sentence.end + 1).contains(&cursor)
        });
        let listed = here.find_map(|mark| self.listed.iter().position(|&at| at == mark.finding));
        self.selected_finding = listed.filter(|_| self.focus == Pane::Draft).unwrap_or(self.selected_finding);
    }

    fn show_part_at(&mut self, spot: &Spot) {
        self.part = self.outline.part_at(spot);
        if let Some(part) = self.outline.parts.get(self.part) {
            self.draft.file = part.file.clone();
            self.draft.show(self.contents.text(&part.file), part.bytes.clone(), part.layout);
        } else {
            self.draft = Draft::default();
        }
    }

    pub fn go_to(&mut self, spot: Spot) {
        self.save();
        if self.draft.file != spot.file || !self.draft.bounds.contains(&spot.byte) {
            self.draft.top = 0;
        }
        self.draft.place(spot.byte);
        self.show_part_at(&spot);
    }
}
