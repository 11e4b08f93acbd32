//! Where the author is in the book: the outline, the cursor, the way back, and the run of typing.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::actions::Pane;
use super::draft::{Draft, is_finished};
use super::outline::{Outline, Part, Spot};
use crate::engine::{self, Analysis, Refusal, Session, assemble};
use crate::manuscript::{Edit, count_words, diff};
use crate::project::{Contents, clock};

/// The pause in typing after which the card and the journal catch up. Sooner, they would flicker with every word.
const LOOK_AFTER: Duration = Duration::from_millis(700);
/// A longer pause starts a new undo step.
const GROUP_PAUSE: Duration = Duration::from_secs(5);
/// Taking back more bytes than this is deleting, and no longer fixing a slip of the fingers.
const LONGEST_SLIP: usize = 8;

pub const TYPING: &str = "Typing";
pub const DELETING: &str = "Deleting";

#[derive(Default)]
pub struct Editor {
    pub outline: Outline,
    /// The part of the outline that the draft shows.
    pub part: usize,
    pub draft: Draft,
    /// The day, and the words written on it.
    pub today: (String, isize),
    /// Where each jump was made from.
    pub trail: Vec<(Spot, Pane)>,
    pub register: String,
    pub run: Option<Run>,
    /// While the author types, the card and the journal wait until this.
    pub look_at: Option<Instant>,
    /// Typing only stretches the outline's parts, so a heading typed since this revision is not in it.
    outlined_revision: u64,
}

/// A run of like edits at one place, which is one undo step.
#[derive(Clone, Copy)]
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
    is_closed: bool,
}

fn outline_of(contents: &Contents) -> Outline {
    let (work, book, draft_status) = assemble(contents);
    Outline::of_book(&book).with_sides(contents, &draft_status, &work)
}

impl Editor {
    pub fn new(outline: Outline, contents: &Contents) -> Editor {
        let first_chapter = outline.parts.iter().position(|part| part.chapter.is_some()).unwrap_or(0);
        let mut editor = Editor { outline, today: (clock::today(), 0), ..Editor::default() };
        if let Some(spot) = editor.outline.opening(first_chapter) {
            editor.go_to(contents, &spot);
        }
        editor
    }

    pub fn spot(&self) -> Spot {
        Spot { file: self.draft.file.clone(), byte: self.draft.cursor }
    }

    pub fn shown_part(&self) -> Option<&Part> {
        self.outline.parts.get(self.part)
    }

    pub fn part_name(&self) -> &str {
        self.shown_part().map_or("the draft", |part| &part.name)
    }

    /// Whether the cursor is still where the last edit left it.
    pub fn is_at_last_edit(&self) -> bool {
        self.run.is_some_and(|run| run.cursor == self.draft.cursor)
    }

    pub fn go_to(&mut self, contents: &Contents, spot: &Spot) {
        if self.draft.file != spot.file || !(self.draft.bounds.start..=self.draft.bounds.end).contains(&spot.byte) {
            self.draft.top = 0;
        }
        self.draft.place(spot.byte);
        self.draft.is_adrift = false;
        self.show_part_at(contents, spot);
    }

    fn show_part_at(&mut self, contents: &Contents, spot: &Spot) {
        self.part = self.outline.part_at(spot);
        if let Some(part) = self.outline.parts.get(self.part) {
            (self.draft.file, self.draft.is_chapter) = (part.file.clone(), part.chapter.is_some());
            self.draft.show(contents.text(&part.file), part.bytes.clone(), part.layout);
        } else {
            self.draft = Draft::default();
        }
    }

    /// Divides the text as it now stands, for whatever is about to act on a chapter by its place.
    pub fn renew_outline(&mut self, session: &Session) {
        if std::mem::replace(&mut self.outlined_revision, session.revision()) != session.revision() {
            self.outline.parts = outline_of(session.contents()).parts;
            self.show_part_at(session.contents(), &self.spot());
        }
    }

    pub fn adopt(&mut self, session: &Session, analysis: &Analysis) {
        self.outline = Outline::of(analysis).with_sides(session.contents(), &analysis.draft_status, &analysis.work);
        self.outlined_revision = session.revision();
        self.show_part_at(session.contents(), &self.spot());
    }

    /// The run that an edit goes on with, if it does.
    fn run_for(&self, edit: &Edit, verb: &str) -> Option<Run> {
        let run =
            self.run.filter(|run| self.is_at_last_edit() && !run.is_closed && run.last.elapsed() < GROUP_PAUSE)?;
        let slip = if edit.insert.is_empty() { run.slip + edit.bytes.len() } else { 0 };
        let fixes_slip = (run.verb, verb) == (TYPING, DELETING)
            && slip <= LONGEST_SLIP
            && edit.bytes.start > run.start
            && edit.bytes.end == run.cursor;
        let goes_on = run.verb == verb && [TYPING, DELETING].contains(&verb) && self.draft.selection().is_empty();
        (goes_on || fixes_slip).then_some(Run { slip, ..run })
    }

    /// Makes an edit in the draft's file, which the cursor and every mark then follow.
    pub fn edit(&mut self, session: &mut Session, edit: &Edit, verb: &'static str) -> Result<(), Refusal> {
        let (now, file) = (Instant::now(), self.draft.file.clone());
        let id = session.revision() + 1;
        let fresh = Run { id, verb, start: edit.bytes.start, cursor: 0, slip: 0, last: now, is_closed: false };
        let run = self.run_for(edit, verb).unwrap_or(fresh);
        if !session.contents().texts.contains_key(&file) {
            return Ok(());
        }
        let is_private =
            [edit.bytes.start.saturating_sub(1), edit.bytes.start].iter().all(|at| self.draft.is_hidden(*at));
        let words = if is_private { 0 } else { words_gained(session.contents().text(&file), edit) };
        let what = format!("{} in {}", run.verb, self.part_name());
        session.apply(engine::Command::Edit { file: file.clone(), edit: edit.clone(), what, group: run.id })?;
        let text = session.contents().text(&file);
        self.draft.follow(edit);
        self.draft.read_markup(text, self.draft.cursor);
        self.outline.follow(self.part, edit);
        if let Some(count) = self.outline.parts.get_mut(self.part).and_then(|part| part.words.as_mut()) {
            *count = count.saturating_add_signed(words);
            self.count_written(words);
        }
        for (spot, _) in &mut self.trail {
            spot.follow(&file, edit);
        }
        let is_closed = edit.insert.ends_with([' ', '\n']) && is_finished(&text[..edit.end()]);
        self.run = Some(Run { cursor: self.draft.cursor, last: now, is_closed, ..run });
        self.look_at = Some(now + LOOK_AFTER);
        Ok(())
    }

    fn count_written(&mut self, words: isize) {
        if words != 0 {
            let day = clock::today();
            self.today = (day.clone(), words + if day == self.today.0 { self.today.1 } else { 0 });
        }
    }

    /// Takes the session's new text. The cursor goes to the change, or else stays on its words, as every mark does.
    /// Gives the edits of each file that differs.
    pub fn follow(
        &mut self,
        old: &Contents,
        session: &Session,
        shows_change: bool,
        is_played: bool,
    ) -> Vec<(String, Vec<Edit>)> {
        let (new, mut spot) = (session.contents(), self.spot());
        let grown = if is_played { self.outline.grown(old, new) } else { None };
        let outline = grown.unwrap_or_else(|| outline_of(new));
        (self.run, self.look_at) = (None, None);
        let changed: Vec<&String> =
            outline.files().filter(|name| old.texts.get(*name) != new.texts.get(*name)).collect();
        let is_recast = !outline.parts.iter().map(|it| &it.name).eq(self.outline.parts.iter().map(|it| &it.name));
        let was_current = std::mem::replace(&mut self.outlined_revision, session.revision()) + 1 == session.revision();
        let mut all = Vec::new();
        if changed.is_empty() && outline.files().eq(self.outline.files()) && !is_recast && was_current {
            return all;
        }
        for &name in &changed {
            let edits = diff::edits(old.text(name), new.text(name));
            for edit in edits.iter().rev() {
                self.outline.follow_marks(name, edit);
                for spot in self.trail.iter_mut().map(|(spot, _)| spot).chain([&mut spot]) {
                    spot.follow(name, edit);
                }
                if self.draft.file == *name {
                    self.draft.top = edit.follow(self.draft.top);
                }
            }
            all.push((name.clone(), edits));
        }
        if shows_change && let Some(&name) = changed.iter().min_by_key(|name| ***name != spot.file) {
            let edit = Edit::between(old.text(name), new.text(name));
            // The end of a change across the book is nowhere that the author has been.
            let byte = if edit.insert.len() < 4000 { edit.end() } else { edit.bytes.start };
            spot = Spot { file: name.clone(), byte };
        }
        let (chapters, words) = (self.outline.chapters(), self.outline.words());
        let is_edit = !changed.is_empty() && outline.parts.len() == self.outline.parts.len();
        self.outline.parts = outline.parts;
        // Importing or deleting a chapter is not a day's writing.
        if chapters == self.outline.chapters() && is_edit {
            self.count_written(self.outline.words() as isize - words as isize);
        }
        self.go_to(new, &spot);
        all
    }

    /// The sentence at the cursor, if it has not ended and so may yet come right. Words put into the middle of an old
    /// one are no such sentence.
    pub fn unfinished_sentence(&self, text: &str) -> Option<Range<usize>> {
        let (rows, cursor) = (self.draft.rows(text), self.draft.cursor);
        let paragraph = rows.piece(cursor).0;
        let (before, after) = (&text[paragraph.start..cursor], text[cursor..paragraph.end].trim_start());
        let has_ended = is_finished(before) || before.trim().is_empty();
        let opens = after.is_empty() || after.starts_with(|c: char| c.is_uppercase() || "“‘\"'*_".contains(c));
        (!has_ended && opens).then(|| rows.sentence(rows.before_space(cursor)).start..cursor)
    }
}

fn words_gained(text: &str, edit: &Edit) -> isize {
    const REACH: usize = 64;
    let around = text.floor_char_boundary(edit.bytes.start.saturating_sub(REACH))
        ..text.floor_char_boundary(edit.bytes.end + REACH);
    count_words(&diff::edited(text, around.clone(), [edit])) as isize - count_words(&text[around]) as isize
}
