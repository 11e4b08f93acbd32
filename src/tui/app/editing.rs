//! Changing the text in the draft, and grouping the changes into undo steps.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{App, Errand, LOOK_AFTER};
use crate::manuscript::{Edit, count_words, diff, line_ending};
use crate::project::clock;
use crate::tui::actions::{Action, Pane};
use crate::tui::dialog::{Dialog, Item, Reply};
use crate::tui::draft::{Motion, is_finished};
use crate::tui::jobs::Awaited;
use crate::tui::{fault, fuzzy};

/// Long enough to take a burst of keys as one.
const READ_AFTER: Duration = Duration::from_millis(2);
/// The longest that typing stays unsaved.
const SAVE_WITHIN: Duration = Duration::from_millis(600);
/// A longer pause starts a new undo step.
const GROUP_PAUSE: Duration = Duration::from_secs(5);
/// Taking back more bytes than this is deleting, and no longer mending a slip of the fingers.
const LONGEST_SLIP: usize = 8;

pub const TYPING: &str = "Typing";
const DELETING: &str = "Deleting";

/// A run of like edits at one place, which is one undo step.
pub struct Run {
    pub id: u64,
    /// For the history. Only typing and deleting go on from one edit to the next.
    pub verb: &'static str,
    start: usize,
    cursor: usize,
    /// The bytes taken back since the last were typed.
    slip: usize,
    last: Instant,
    /// A sentence has ended, and the next is a step of its own.
    closed: bool,
}

impl App {
    /// Whether the cursor is still where the last edit left it.
    pub(super) fn is_typing(&self) -> bool {
        self.focus == Pane::Draft && self.run.as_ref().is_some_and(|run| run.cursor == self.draft.cursor)
    }

    pub(super) fn act_in_text(&mut self, action: Action, selecting: bool) {
        let motion = match action {
            Action::NewParagraph => return self.start_paragraph(),
            Action::Left | Action::DeleteBack => Motion::Left,
            Action::Right | Action::DeleteOn => Motion::Right,
            Action::WordBack | Action::DeleteWordBack => Motion::WordBack,
            Action::WordOn | Action::DeleteWordOn => Motion::WordOn,
            Action::Up => Motion::Up,
            Action::Down => Motion::Down,
            Action::RowStart => Motion::RowStart,
            Action::RowEnd => Motion::RowEnd,
            Action::SentenceBack => Motion::SentenceBack,
            Action::SentenceOn => Motion::SentenceOn,
            Action::ParagraphBack => Motion::ParagraphBack,
            Action::ParagraphOn => Motion::ParagraphOn,
            Action::PageUp => Motion::PageUp,
            Action::PageDown => Motion::PageDown,
            Action::ChapterStart => Motion::Start,
            Action::ChapterEnd => Motion::End,
            _ => return,
        };
        if matches!(action, Action::DeleteBack | Action::DeleteOn | Action::DeleteWordBack | Action::DeleteWordOn) {
            self.edit(&self.draft.deletion(self.text(), motion), DELETING);
        } else {
            self.draft.make(self.contents.text(&self.draft.file.clone()), motion, selecting);
        }
    }

    /// Many press Enter twice for a blank line, so the second does nothing where the first has made one.
    fn start_paragraph(&mut self) {
        if self.gap_made.take() == Some((self.revision, self.draft.cursor)) {
            return;
        }
        let edit = self.draft.new_paragraph(self.text());
        self.edit(&edit, TYPING);
        let has_blank_line = edit.insert.matches(line_ending(self.text())).count() > 1;
        self.gap_made = has_blank_line.then_some((self.revision, self.draft.cursor));
    }

    pub(super) fn type_text(&mut self, typed: &str) {
        fault::trip_on(typed);
        self.edit(&self.draft.insert(self.text(), typed), TYPING);
    }

    pub(super) fn paste(&mut self, text: &str) {
        if self.dialog.is_some() {
            return self.tell_dialog(|dialog| {
                dialog.paste(text);
                Reply::Stay
            });
        }
        (self.focus, self.notice, self.draft.is_adrift) = (Pane::Draft, None, false);
        if self.is_at_the_move_line() {
            return self.add_to_the_move(text);
        }
        self.edit(&self.draft.insert(self.text(), text), "Pasting");
    }

    pub(super) fn keep(&mut self, text: String) {
        self.errands.push(Errand::Copy(text.clone()));
        self.register = text;
    }

    pub(super) fn copy(&mut self, cut: bool) {
        let bytes = self.draft.selection();
        self.keep(self.text()[bytes.clone()].to_owned());
        self.draft.is_marking = false;
        if cut {
            self.edit(&Edit { bytes, insert: String::new() }, "Cutting");
        }
    }

    /// The run that an edit goes on with, if it does.
    fn run_for(&self, edit: &Edit, verb: &str) -> Option<Run> {
        let run =
            self.run.as_ref().filter(|run| self.is_typing() && !run.closed && run.last.elapsed() < GROUP_PAUSE)?;
        let slip = if edit.insert.is_empty() { run.slip + edit.bytes.len() } else { 0 };
        let fixs_slip = (run.verb, verb) == (TYPING, DELETING)
            && slip <= LONGEST_SLIP
            && edit.bytes.start > run.start
            && edit.bytes.end == run.cursor;
        let goes_on = run.verb == verb && [TYPING, DELETING].contains(&verb) && self.draft.selection().is_empty();
        (goes_on || fixs_slip).then_some(Run { slip, ..*run })
    }

    pub(super) fn edit(&mut self, edit: &Edit, verb: &'static str) {
        if edit.bytes.is_empty() && edit.insert.is_empty()
            || self.may_change(&self.draft.file.clone()).and_then(|()| self.may_type()).is_none()
        {
            return;
        }
        let (run, now) = (self.run_for(edit, verb), Instant::now());
        if run.is_none() {
            self.save();
        }
        let Some(file) = self.contents.texts.get_mut(&self.draft.file) else { return };
        let is_private =
            [edit.bytes.start.saturating_sub(1), edit.bytes.start].iter().all(|at| self.draft.is_hidden(*at));
        let words = if is_private { 0 } else { words_gained(&file.text, edit) };
        edit.apply(Arc::make_mut(&mut file.text));
        let before = &file.text[..edit.end()];
        let closed = edit.insert.ends_with([' ', '\n']) && is_finished(before);
        self.draft.follow(edit);
        self.draft.read_markup(&file.text, self.draft.cursor);
        self.outline.follow(self.part, edit);
        if let Some(count) = self.outline.parts.get_mut(self.part).and_then(|part| part.words.as_mut()) {
            *count = count.saturating_add_signed(words);
            self.count_written(words);
        }
        let spots = self.trail.iter_mut().filter(|(spot, _)| spot.file == self.draft.file);
        spots.for_each(|(spot, _)| spot.byte = edit.follow(spot.byte));
        self.revision += 1;
        let fresh = Run { id: self.revision, verb, start: edit.bytes.start, cursor: 0, slip: 0, last: now, closed };
        self.run = Some(Run { cursor: self.draft.cursor, last: now, closed, ..run.unwrap_or(fresh) });
        self.dirty.insert(self.draft.file.clone());
        (self.read_at, self.look_at) = (Some(now + READ_AFTER), Some(now + LOOK_AFTER));
        self.save_at = self.save_at.into_iter().chain([now + SAVE_WITHIN]).min();
    }

    pub(super) fn count_written(&mut self, words: isize) {
        if words != 0 {
            let day = clock::today();
            self.today = (day.clone(), words + if day == self.today.0 { self.today.1 } else { 0 });
        }
    }

    /// The names that the words before the cursor could be the start of, the most used first, with where each starts.
    fn completions(&self) -> Vec<(usize, String)> {
        let Some(record) = self.analysis.as_ref().map(|it| &it.record) else { return Vec::new() };
        let mut uses = vec![0; record.names.len()];
        record.mentions.iter().for_each(|mention| uses[mention.name as usize] += 1);
        let whole = record.names.iter().zip(uses).map(|(name, uses)| (name.text.as_str(), uses));
        let declared = self.analysis.iter().flat_map(|it| &it.work.canon.entities);
        let declared =
            declared.flat_map(|it| std::iter::once(&it.name).chain(&it.aliases)).map(|name| (name.as_str(), 1));
        let mut names: Vec<(&str, usize)> = whole.chain(declared).collect();
        names.sort_by_key(|(_, uses)| std::cmp::Reverse(*uses));
        let words =
            names.iter().flat_map(|(name, _)| name.split(' ').skip(1)).filter(|it| it.starts_with(char::is_uppercase));
        let names: Vec<&str> = names.iter().map(|(name, _)| *name).chain(words).collect();
        let (rows, cursor) = (self.draft.rows(self.text()), self.draft.cursor);
        let mut starts: Vec<usize> =
            std::iter::successors(Some(cursor), |&at| Some(rows.target(at, Motion::WordBack))).take(4).collect();
        starts.retain(|&at| at < cursor || !self.text()[..cursor].ends_with(char::is_alphanumeric));
        let from = |&start: &usize| {
            let (typed, mut seen) = (fuzzy::fold(&self.text()[start..cursor]), rustc_hash::FxHashSet::default());
            // The half-typed word may have joined the cast itself.
            let own = &self.text()[start..rows.word(rows.before(cursor)).end.max(cursor)];
            let goes_on = |name: &&&str| **name != own && fuzzy::fold(name).starts_with(&typed);
            names
                .iter()
                .filter(goes_on)
                .filter(|name| seen.insert(**name))
                .map(|name| (start, name.to_string()))
                .collect::<Vec<_>>()
        };
        starts.iter().rev().map(from).find(|found| !found.is_empty()).unwrap_or_default()
    }

    pub(super) fn complete(&mut self) {
        let (cursor, revision) = (self.draft.cursor, self.revision);
        let put = move |app: &mut App, (start, name): &(usize, String)| {
            if app.revision == revision {
                app.edit(&Edit { bytes: *start..cursor, insert: name.clone() }, TYPING);
            }
        };
        match &self.completions()[..] {
            [] => self.say("No name in the cast starts like that."),
            [only] => put(self, only),
            several => {
                let item = |found: (usize, String)| Item::run(found.1.clone(), "", move |app| put(app, &found));
                self.open(Dialog::pick("Complete the name", several.iter().cloned().map(item).collect(), 0));
            }
        }
    }

    /// A chapter that is a whole file is edited in place, and any other as a copy.
    pub(super) fn hand_over(&mut self) {
        let (text, bounds) = (self.text(), self.draft.bounds.clone());
        let line = text[bounds.start..self.draft.cursor].matches(line_ending(text)).count() + 1;
        self.errands.push(if bounds.len() == text.len() && self.save_failure.is_none() {
            Errand::EditFile { path: self.folder.path(&self.draft.file), line }
        } else {
            Errand::EditText { text: text[bounds].to_owned(), line }
        });
    }

    /// With no text, it is the file itself that was edited.
    pub fn take_back(&mut self, edited: Option<String>) {
        const VERB: &str = "Using your own editor";
        let Some(edited) = edited else {
            return self.wait_for(Awaited::Reload(Some(format!("{VERB} in {}", self.part_name()))));
        };
        let (text, bounds) = (self.text(), self.draft.bounds.clone());
        // Editors end a file with a line end, which the guard before the next heading already supplies.
        let is_added = bounds.end < text.len() && !text[bounds.clone()].ends_with(['\n', '\r']);
        let edited = if is_added { edited.trim_end_matches(['\n', '\r']) } else { &edited };
        let Edit { bytes, insert } = Edit::between(&text[bounds.clone()], edited);
        self.edit(&Edit { bytes: bounds.start + bytes.start..bounds.start + bytes.end, insert }, VERB);
    }
}

fn words_gained(text: &str, edit: &Edit) -> isize {
    const REACH: usize = 64;
    let around = text.floor_char_boundary(edit.bytes.start.saturating_sub(REACH))
        ..text.floor_char_boundary(edit.bytes.end + REACH);
    count_words(&diff::edited(text, around.clone(), [edit])) as isize - count_words(&text[around]) as isize
}
