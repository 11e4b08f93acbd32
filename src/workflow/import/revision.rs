//! Merging a revised copy: its changes since the book went out, on top of ours since then.

use std::ops::Range;

use anyhow::Result;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::Imported;
use super::moved::{Versions, carry_rewordings};
use super::pairing::{Pairing, pair};
use super::split::{Role, Row, as_chapter, file_for, joined};
use crate::formats::edition::{Kind, Piece, Zone, heading_of, pieces_in};
use crate::formats::inline;
use crate::ledger::{Anchor, Correction, Decision};
use crate::manuscript::{Edit, Layout, Listing, Manuscript, counted, diff, likeness, line_ending, wrap};
use crate::project::{Contents, Exchange, Exchanged};

/// Starts a heading's line, so that a split or a join merges as any other change does. No printable text has it.
const HEADING: char = '\u{1}';
/// The share of its words that a sentence keeps while it is still the one that a decision was about.
const SAME_SENTENCE: f32 = 0.6;

fn pieces(book: &Manuscript, chapter: usize) -> Vec<Piece> {
    let section = book.sections.iter().find(|it| it.chapter == Some(chapter));
    section.map_or(Vec::new(), |it| pieces_in(book, it, book.chapters[chapter].body..it.bytes.end, Zone::Story))
}

/// The same for the same words and emphasis, however they were wrapped or marked.
fn line(piece: &Piece) -> String {
    format!(
        "{}{}",
        if piece.kind == Kind::Section { "### " } else { "" },
        inline::markdown(&inline::runs(&piece.text, &[]))
    )
}

pub fn as_exchanged(book: &Manuscript, chapter: usize) -> Exchanged {
    let (own, text) = (&book.chapters[chapter], pieces(book, chapter).iter().map(|it| line(it) + "\n").collect());
    Exchanged { id: own.id.clone(), heading: inline::without_marks(&heading_of(book, chapter).0), text }
}

fn run_on<'a>(chapters: impl IntoIterator<Item = &'a Exchanged>) -> String {
    chapters.into_iter().map(|it| format!("{HEADING}{}\n{}", it.heading, it.text)).collect()
}

/// Each chapter's heading and lines.
fn parted(merged: &str) -> Vec<(String, String)> {
    let own = |chapter: &str| {
        chapter
            .replace(HEADING, "")
            .split_once('\n')
            .map_or((chapter.replace(HEADING, ""), String::new()), |it| (it.0.into(), it.1.into()))
    };
    merged.split(&format!("\n{HEADING}")).map(own).collect()
}

/// The edits that give a chapter these lines. A paragraph that stays keeps every byte.
fn rewriting(book: &Manuscript, chapter: usize, merged: &str) -> Vec<Edit> {
    let (own, pieces) = (&book.chapters[chapter], pieces(book, chapter));
    let (text, layout, old) =
        (&book.files[own.file].text, book.layouts[own.file], pieces.iter().map(line).collect::<Vec<_>>());
    let (new, ending): (Vec<String>, _) =
        (merged.lines().filter(|it| !it.trim().is_empty()).map(Into::into).collect(), line_ending(text));
    let gap =
        pieces.windows(2).map(|pair| &text[pair[0].bytes.end..pair[1].bytes.start]).find(|it| it.trim().is_empty());
    let gap = gap.map_or(ending.repeat(2), Into::into);
    let written = |line: &String| match layout {
        Layout::OnePerLine => line.clone(),
        Layout::Spaced | Layout::Packed(_) => {
            let width = if let Layout::Packed(width) = layout { width + 4 } else { 72 };
            let mut rows: Vec<String> = Vec::new();
            for row in wrap(line, width).into_iter().map(|row| &line[row]) {
                // A line that ended at a hyphen would gain a space when it is read again.
                match rows.last_mut().filter(|last| !last.ends_with(' ')) {
                    Some(last) => last.push_str(row),
                    None => rows.push(row.into()),
                }
            }
            rows.iter().map(|it| it.trim_end()).collect::<Vec<_>>().join(ending)
        }
    };
    let end_before = |at: usize| at.checked_sub(1).map_or(own.body, |at| pieces[at].bytes.end);
    let mut edits = Vec::new();
    for step in capture_diff_slices(Algorithm::Myers, &old, &new).into_iter().filter(|it| it.tag() != DiffTag::Equal) {
        let (gone, mut come) = (step.old_range(), new[step.new_range()].iter().map(written));
        for at in gone.clone() {
            let (bytes, insert) = (pieces[at].bytes.clone(), come.next());
            let start =
                if insert.is_some() { bytes.start } else { text[..bytes.start].trim_end().len().max(end_before(at)) };
            edits.push(Edit { bytes: start..bytes.end, insert: insert.unwrap_or_default() });
        }
        edits.push(match pieces.first().filter(|_| gone.end == 0) {
            Some(first) => {
                Edit { bytes: first.bytes.start..first.bytes.start, insert: come.map(|it| it + &gap).collect() }
            }
            None => Edit {
                bytes: end_before(gone.end)..end_before(gone.end),
                insert: come.map(|it| gap.clone() + &it).collect(),
            },
        });
    }
    edits
}

/// It keeps its level.
fn reheading(book: &Manuscript, chapter: usize, heading: &str) -> Edit {
    let (bytes, text) = (heading_of(book, chapter).1, &book.files[book.chapters[chapter].file].text);
    let level = text[bytes.clone()].bytes().take_while(|it| *it == b'#').count().max(1);
    let gap = if bytes.is_empty() { line_ending(text).repeat(2) } else { String::new() };
    Edit { bytes, insert: format!("{} {heading}{gap}", "#".repeat(level)) }
}

/// Where a passage is once its file is revised, if it is still much the same.
fn followed(anchor: &Anchor, old: &Manuscript, new: &Manuscript) -> Option<Anchor> {
    let (file, bytes) = old.bytes(anchor.find(old)?);
    let now = new.files.iter().position(|it| it.name == old.files[file].name)?;
    let follow = |bytes: Range<usize>, edit: &Edit| {
        let is_end_in_it = edit.bytes.start < bytes.end && bytes.end <= edit.bytes.end;
        let start = if edit.bytes.is_empty() { edit.follow_range(&bytes).start } else { edit.follow(bytes.start) };
        start..if is_end_in_it { edit.end() } else { edit.follow(bytes.end) }.max(start)
    };
    let bytes = diff::edits(&old.files[file].text, &new.files[now].text).iter().rev().fold(bytes, follow);
    Some(Anchor::of(new, new.span_at(now, bytes)?))
        .filter(|it| it != anchor && likeness(&it.quote, &anchor.quote) >= SAME_SENTENCE)
}

fn keep_decisions(contents: &mut Contents, old: &Manuscript) -> Result<()> {
    let work = contents.work();
    let new = Manuscript::new(work.files);
    for decision in work.canon.decisions {
        followed(&decision.anchor, old, &new)
            .map(|anchor| contents.keep(&Decision { anchor, ..decision }))
            .transpose()?;
    }
    for correction in work.canon.corrections {
        let at = correction.at.as_ref().and_then(|anchor| followed(anchor, old, &new));
        at.map(|at| contents.keep(&Correction { at: Some(at), ..correction })).transpose()?;
    }
    Ok(())
}

/// Lines of the copy's front and back matter that ours lacks.
fn has_other_matter(book: &Manuscript, rows: &[Row], title: &str) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let own = book
        .sections
        .iter()
        .filter(|it| it.chapter.is_none())
        .map(|it| letters(&book.files[it.file].text[it.bytes.clone()]));
    let own = own.collect::<String>() + &letters(title);
    let mut lines = rows.iter().filter(|it| it.role == Role::Matter).flat_map(|it| it.text.lines());
    lines.any(|line| !line.starts_with("<!--") && !own.contains(&letters(line)))
}

/// Of the earlier versions, the base is the nearest to theirs.
fn versions(ours: &[Exchanged], theirs: &[Exchanged], pairing: &Pairing) -> Versions {
    let sides =
        [(ours, &pairing.ours), (theirs, &pairing.theirs)].map(|(all, own)| run_on(own.iter().map(|&at| &all[at])));
    let distance =
        |base: &String| diff::edits(base, &sides[1]).iter().map(|it| it.bytes.len() + it.insert.len()).sum::<usize>();
    Versions { base: pairing.bases.iter().map(|it| run_on(it.iter().copied())).min_by_key(distance), sides }
}

/// What a merge comes to, before any file is changed.
#[derive(Default)]
struct Changes {
    /// For each of the book's files.
    edits: Vec<Vec<Edit>>,
    /// New chapters, in order, each with the file that it follows.
    added: Vec<(Option<usize>, Row)>,
    changed: usize,
    /// The chapters that each remark is about.
    remarks: Vec<(&'static str, String)>,
}

impl Changes {
    /// Chapters of ours and of theirs that share their text are merged as one run.
    fn merge(&mut self, book: &Manuscript, ours: &[Exchanged], pairing: &Pairing, versions: &Versions) {
        let Versions { sides: [mine, their], base } = versions;
        let (merged, clashes) = diff::merge(base.as_ref().unwrap_or(mine), mine, their);
        let (label, mut merged) = (&book.chapters[pairing.ours[0]].label, parted(&merged).into_iter());
        let before = self.changed;
        for &at in &pairing.ours {
            let (chapter, section) = (&book.chapters[at], book.sections.iter().find(|it| it.chapter == Some(at)));
            let edits: Vec<Edit> =
                match merged.next() {
                    Some((heading, text)) => (heading != ours[at].heading)
                        .then(|| reheading(book, at, &heading))
                        .into_iter()
                        .chain(rewriting(book, at, &text))
                        .collect(),
                    None => {
                        self.remarks.push(("Joined to the chapter before", chapter.label.clone()));
                        Vec::from_iter(section.map(|it| Edit {
                            bytes: heading_of(book, at).1.start..it.bytes.end,
                            insert: String::new(),
                        }))
                    }
                };
            self.changed += usize::from(!edits.is_empty());
            self.edits[chapter.file].extend(edits);
        }
        for (heading, text) in merged {
            self.remarks.push(("Split off", heading.clone()));
            let text = format!("# {heading}\n\n{}\n", text.trim().replace('\n', "\n\n"));
            self.added.push((
                pairing.ours.last().map(|&at| book.chapters[at].file),
                Row::new(Role::Chapter, &heading, &heading, text),
            ));
        }
        self.remarks.extend((clashes > 0).then(|| {
            (
                "Both sides changed the same words. Find “[[” and keep one side of each [[yours || theirs]], in",
                format!("{label} ({clashes})"),
            )
        }));
        let is_blind = base.is_none() && self.changed > before;
        self.remarks.extend(is_blind.then(|| {
            ("The text as it went out is not on record, so the copy's wording replaces yours in", label.clone())
        }));
    }

    fn make(&mut self, contents: &mut Contents, book: &Manuscript) -> Result<()> {
        for (file, edits) in book.files.iter().zip(&mut self.edits).filter(|it| !it.1.is_empty()) {
            edits.sort_by_key(|it| (it.bytes.start, it.bytes.end));
            contents.set(&file.name, diff::edited(&file.text, 0..file.text.len(), &*edits));
        }
        self.added.sort_by_key(|it| it.0);
        for (after, row) in self.added.iter().rev() {
            let place = after.map_or(book.chapters.first().map_or(0, |it| it.file), |it| it + 1);
            contents.insert_files(
                place,
                vec![file_for(contents, row, book.chapters.iter().filter(|it| it.file < place).count() + 1, 2)],
            )?;
        }
        for file in book.files.iter().filter(|it| !it.text.trim().is_empty()) {
            contents.text(&file.name).trim().is_empty().then(|| contents.texts.remove(&file.name));
        }
        if book.files.iter().any(|it| !contents.texts.contains_key(&it.name)) {
            contents.list_files(&Vec::from_iter(
                contents.work().files.into_iter().map(|it| (it.name, it.listing == Listing::Matter)),
            ))?;
        }
        keep_decisions(contents, book)
    }

    fn said(&mut self) -> Vec<String> {
        self.remarks.sort_by_key(|it| it.0);
        let sentence = |own: &[(&str, String)]| {
            format!("{}: {}.", own[0].0, own.iter().map(|it| it.1.as_str()).collect::<Vec<_>>().join(", "))
        };
        self.remarks.chunk_by(|a, b| a.0 == b.0).map(sentence).collect()
    }
}

/// `None` unless half of these chapters are versions of ours, or half of ours are among them.
pub(super) fn merge(contents: &mut Contents, rows: &[Row], exchanges: &[Exchange]) -> Result<Option<Imported>> {
    let (before, work) = (contents.clone(), contents.work());
    let (book, chapters) =
        (Manuscript::new(work.files), Vec::from_iter(joined(rows).into_iter().filter(|it| it.role == Role::Chapter)));
    let read = |row: &Row| {
        let book = as_chapter(&row.text);
        let own = book.chapters.first().map(|it| (as_exchanged(&book, 0), it.heading.is_some())).unwrap_or_default();
        Exchanged { id: String::new(), heading: if own.1 { own.0.heading } else { row.name.clone() }, text: own.0.text }
    };
    let (theirs, ours): (Vec<_>, Vec<_>) =
        (chapters.iter().map(read).collect(), (0..book.chapters.len()).map(|at| as_exchanged(&book, at)).collect());
    let Some(pairings) = pair(&ours, &theirs, exchanges) else { return Ok(None) };
    let (mut changes, mut after) = (Changes { edits: vec![Vec::new(); book.files.len()], ..Changes::default() }, None);
    let mut all: Vec<Versions> = pairings.iter().map(|it| versions(&ours, &theirs, it)).collect();
    carry_rewordings(&mut all);
    for (pairing, versions) in pairings.iter().zip(&all) {
        match (pairing.ours.last(), pairing.theirs.first().map(|&at| &chapters[at])) {
            (Some(&last), Some(_)) => {
                changes.merge(&book, &ours, pairing, versions);
                after = Some(book.chapters[last].file);
            }
            (Some(&own), None) => {
                changes.remarks.push(("Not in the copy, and left as they are", book.chapters[own].label.clone()))
            }
            (None, Some(row)) if pairing.bases.is_empty() => {
                changes.remarks.push(("New in the copy", row.name.clone()));
                changes.added.push((after, row.clone()));
            }
            (None, row) => {
                changes.remarks.extend(row.map(|it| ("Deleted here, and not brought back", it.name.clone())))
            }
        }
    }
    changes.make(contents, &book)?;
    let is_in_order = pairings.iter().filter(|it| !it.theirs.is_empty()).filter_map(|it| it.ours.first()).is_sorted();
    let more = [
        (!is_in_order, "The copy has the chapters in another order. Yours is kept."),
        (has_other_matter(&book, rows, &work.title), "The copy has other front or back matter. Yours is kept."),
    ];
    let names = contents
        .work()
        .files
        .into_iter()
        .chain(book.files.clone())
        .map(|it| it.name)
        .collect::<std::collections::BTreeSet<_>>();
    let revised = names
        .into_iter()
        .map(|name| [name.clone(), before.text(&name).into(), contents.text(&name).into()])
        .filter(|it| it[1] != it[2]);
    Ok(Some(Imported {
        came: format!("a revised copy, which changes {} of {}", changes.changed, counted(ours.len(), "chapter")),
        remarks: changes.said().into_iter().chain(more.iter().filter(|it| it.0).map(|it| it.1.into())).collect(),
        revised: Some(revised.collect()),
        exchange: Exchange { is_import: true, chapters: theirs, ..Exchange::default() },
        ..Imported::default()
    }))
}
