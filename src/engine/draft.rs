//! How the chapter in hand stands. It is read from the story's files, since its draft is checked as part of the book.

use crate::ledger::{Anchor, Drafting, Gate, Point, SceneKind, SceneMark, stable_id, text_id};
use crate::manuscript::{Listing, Manuscript, SourceFile, one_line};
use crate::project::{Contents, DRAFTS, OUTLINES, PLAN, PROPOSAL, SAMPLE, Work};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// A first cast, rules and plan wait for approval.
    Proposed,
    #[default]
    NoOutline,
    Unapproved,
    Undrafted,
    Unfinished,
    Drafted,
}

/// Where the loop stands.
#[derive(Clone, Debug, Default)]
pub struct DraftStatus {
    /// The chapter in hand, from 1: one that is being revised, or else the first after the last that has prose.
    pub number: u32,
    pub stage: Stage,
    pub outline: String,
    pub draft: String,
    pub drafting: Drafting,
    /// The author has waived the continuity check for the draft as it stands.
    pub is_waived: bool,
    /// The loop's files that can be edited beside the book, each with its name for people.
    pub sides: Vec<(String, String)>,
}

pub fn outline_file(number: u32) -> String {
    format!("{OUTLINES}{number:02}.md")
}

pub fn draft_file(number: u32) -> String {
    format!("{DRAFTS}{number:02}.md")
}

impl DraftStatus {
    fn of(contents: &Contents, work: &Work, book: &Manuscript) -> DraftStatus {
        let (writing, has) = (&work.writing, |file: &str| contents.texts.contains_key(file));
        let written = book.chapters.iter().rposition(|it| !it.paragraphs.is_empty()).map_or(0, |at| at as u32 + 1);
        let is_revision = |it: &&Drafting| {
            it.revises.is_some() && (1..=written).contains(&it.chapter) && has(&draft_file(it.chapter))
        };
        let number = writing.draftings.iter().find(is_revision).map_or(written + 1, |it| it.chapter);
        let [outline, draft] = [outline_file(number), draft_file(number)].map(|file| contents.text(&file).to_owned());
        let own =
            writing.draftings.iter().find(|it| it.chapter == number && it.revises.is_some() == (number <= written));
        // A draft with no entry is the author's own, and is for whatever the outline is.
        let fresh = || Drafting {
            id: format!("draft-{number}"),
            chapter: number,
            outline: text_id(&outline),
            ..Drafting::default()
        };
        let drafting = own.filter(|_| has(&draft_file(number))).cloned().unwrap_or_else(fresh);
        let is_approved =
            drafting.revises.is_some() || writing.pass(Gate::Outline, number, &text_id(&outline)).is_some();
        let stage = if has(PROPOSAL) {
            Stage::Proposed
        } else if !is_approved && outline.trim().is_empty() {
            Stage::NoOutline
        } else if !is_approved {
            Stage::Unapproved
        } else if draft.trim().is_empty() || drafting.revises.is_none() && drafting.outline != text_id(&outline) {
            Stage::Undrafted
        } else if drafting.unfinished {
            Stage::Unfinished
        } else {
            Stage::Drafted
        };
        let revision = drafting.revises.iter().map(|_| (draft_file(number), format!("Revision of chapter {number}")));
        let sides = [
            (outline_file(number), format!("Outline of chapter {number}")),
            (PROPOSAL.into(), "Proposal".into()),
            (PLAN.into(), "Plan".into()),
            (SAMPLE.into(), "Voice sample".into()),
        ];
        let sides = revision.chain(sides).filter(|(file, _)| has(file)).collect();
        let is_waived = writing.pass(Gate::Continuity, number, &text_id(&draft)).is_some();
        DraftStatus { number, stage, outline, draft, drafting, is_waived, sides }
    }

    /// From the files alone, with no wait for an analysis.
    pub fn now(contents: &Contents) -> DraftStatus {
        assemble(&contents.without_draft()).2
    }

    /// Whether anything of the chapter has been begun.
    pub fn is_under_way(&self) -> bool {
        self.stage != Stage::NoOutline || !self.draft.is_empty()
    }

    /// From the outline's first line, if that is a heading.
    pub fn title(&self) -> String {
        let heading = self.outline.trim_start().lines().next().and_then(|line| line.strip_prefix('#'));
        let title = one_line(heading.unwrap_or_default().trim_start_matches('#'));
        let is_number = |words: &str| words.to_lowercase().starts_with("chapter") && words.split(' ').count() <= 2;
        let title = title
            .split_once([':', '.', '—'])
            .filter(|(words, _)| is_number(words.trim()))
            .map_or(&*title, |(_, rest)| rest.trim());
        if is_number(title) {
            String::new()
        } else {
            title[..title.floor_char_boundary(80)].trim_matches(['*', '_', '"']).into()
        }
    }
}

/// The chapter that an outline's line "Time: before chapter 3" names. 0 is before the story.
pub fn flashback_to(outline: &str) -> Option<u32> {
    let named = |line: &str| {
        let line = line.to_lowercase();
        let rest = line.trim_start_matches(['-', '*', ' ']).strip_prefix("time")?.split_once("before ")?.1;
        let number =
            rest.strip_prefix("chapter ").and_then(|it| it.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
        number.or(rest.starts_with("the story").then_some(0))
    };
    outline.lines().find_map(named)
}

/// Marks each scene of a chapter as the flashback that its outline says it is.
pub fn flashback_marks(book: &Manuscript, chapter: usize, outline: &str) -> Vec<SceneMark> {
    let Some(before) = flashback_to(outline).filter(|&before| before as usize <= chapter) else { return Vec::new() };
    let paragraphs = book.chapters.get(chapter).map_or(0..0, |it| it.paragraphs.clone());
    let opens = |&at: &u32| {
        at == paragraphs.start || book.paragraphs[at as usize].scene != book.paragraphs[at as usize - 1].scene
    };
    let mark = |at: u32| {
        let at = Anchor::of(book, book.opening(at));
        SceneMark {
            id: stable_id(&[&at.quote]),
            kind: SceneKind::Flashback,
            date: None,
            before: Some(Point::Chapter(before)),
            at,
        }
    };
    paragraphs.clone().filter(opens).map(mark).collect()
}

/// The story's record and its book. Where the contents show the draft, the book ends with that.
pub fn assemble(contents: &Contents) -> (Work, Manuscript, DraftStatus) {
    let mut work = contents.work();
    let mut book = Manuscript::new(work.files.clone());
    let draft_status = DraftStatus::of(contents, &work, &book);
    let (file, place) = (draft_file(draft_status.number), draft_status.number as usize - 1);
    match contents.texts.get(&file).filter(|_| contents.shows_draft) {
        Some(_) if draft_status.drafting.revises.is_some() => {}
        Some(draft) => {
            // Files that only wait for their prose would put the draft out of its place.
            let is_waiting = |file: usize| {
                book.sections
                    .iter()
                    .filter(|it| it.file == file)
                    .find_map(|it| it.chapter)
                    .is_some_and(|first| first >= place)
            };
            work.files =
                work.files.iter().enumerate().filter(|(at, _)| !is_waiting(*at)).map(|it| it.1.clone()).collect();
            work.files.push(SourceFile::new(&file, draft.text.clone(), Listing::Draft));
            book = Manuscript::new(work.files.clone());
            let at = book.chapters.len() - 1;
            work.canon.scenes.extend(flashback_marks(&book, at, &draft_status.outline));
            work.writing.draft = Some(at);
        }
        None => {}
    }
    (work, book, draft_status)
}
