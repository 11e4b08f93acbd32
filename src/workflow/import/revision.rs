//! Merging a revised copy: its changes since the book went out, on top of ours since then.

use std::hash::BuildHasher;

use anyhow::Result;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::Imported;
use super::split::{Role, Row, as_chapter, file_for, joined};
use crate::formats::edition::{Kind, Piece, Zone, pieces_in};
use crate::formats::inline;
use crate::ledger::{Anchor, Correction, Decision};
use crate::manuscript::{Edit, Headline, Layout, Manuscript, counted, diff, likeness, line_ending, wrap};
use crate::project::{Contents, Exchange, Exchanged};

/// The share of their runs of three words that two versions of one chapter have in common.
const SAME_CHAPTER: f32 = 0.3;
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
    Exchanged { id: own.id.clone(), title: own.title.clone(), text }
}

fn shingles(text: &str) -> FxHashSet<u64> {
    let words: Vec<String> =
        text.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).map(str::to_lowercase).collect();
    words.windows(words.len().clamp(1, 3)).map(|run| FxBuildHasher.hash_one(run)).collect()
}

/// For each of theirs, the id of the chapter that it is a version of. Each id is given once, to the likest.
fn matches<'a>(theirs: &[Exchanged], known: &[&'a Exchanged]) -> Vec<Option<&'a str>> {
    let (mut holders, mut sizes) = (FxHashMap::<u64, Vec<usize>>::default(), Vec::new());
    for (at, own) in known.iter().map(|it| shingles(&it.text)).enumerate() {
        sizes.push(own.len());
        own.into_iter().for_each(|shingle| holders.entry(shingle).or_default().push(at));
    }
    let mut pairs = Vec::new();
    for (at, own) in theirs.iter().map(|it| shingles(&it.text)).enumerate() {
        let mut shared = vec![0; known.len()];
        own.iter().filter_map(|it| holders.get(it)).flatten().for_each(|&other| shared[other] += 1);
        let scored =
            |(other, shared): (usize, usize)| (shared as f32 / own.len().max(sizes[other]).max(1) as f32, at, other);
        pairs.extend(shared.into_iter().enumerate().map(scored).filter(|it| it.0 >= SAME_CHAPTER));
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut found = vec![None; theirs.len()];
    for (_, at, other) in pairs {
        let id = Some(known[other].id.as_str());
        found[at] = found[at].or(id.filter(|_| !found.contains(&id)));
    }
    found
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

fn retitling(book: &Manuscript, chapter: usize, title: &str) -> Option<Edit> {
    let own = &book.chapters[chapter];
    let bytes = book.paragraphs[own.heading? as usize].bytes.start..own.body;
    let mut headline = Headline {
        text: book.files[own.file].text[bytes.clone()].into(),
        number: own.written_number,
        title: own.title.clone(),
    };
    headline.retitle(title);
    Some(Edit { bytes, insert: headline.text })
}

/// Where a passage is once its file is revised, if it is still much the same.
fn followed(anchor: &Anchor, old: &Manuscript, new: &Manuscript) -> Option<Anchor> {
    let (file, bytes) = old.bytes(anchor.find(old)?);
    let now = new.files.iter().position(|it| it.name == old.files[file].name)?;
    let follow = |bytes: std::ops::Range<usize>, edit: &Edit| {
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

/// `None` if fewer than half of these chapters are versions of ours. No chapter of ours is ever removed.
pub(super) fn merge(contents: &mut Contents, rows: &[Row], exchanges: &[Exchange]) -> Result<Option<Imported>> {
    let (before, book) = (contents.clone(), Manuscript::new(contents.work().files));
    let rows: Vec<Row> = joined(rows).into_iter().filter(|it| it.role == Role::Chapter).collect();
    let read = |row: &Row| {
        Some(as_chapter(&row.text))
            .filter(|it| !it.chapters.is_empty())
            .map(|it| as_exchanged(&it, 0))
            .unwrap_or_default()
    };
    let (mut theirs, ours): (Vec<_>, Vec<_>) =
        (rows.iter().map(read).collect(), (0..book.chapters.len()).map(|at| as_exchanged(&book, at)).collect());
    let mut seen = FxHashSet::default();
    let past: Vec<&Exchanged> =
        exchanges.iter().flat_map(|it| &it.chapters).filter(|it| seen.insert((&it.id, &it.title, &it.text))).collect();
    let mut ids = matches(&theirs, &ours.iter().chain(past.iter().copied()).collect::<Vec<_>>());
    let place_of = |id: &str| ours.iter().position(|it| it.id == id);
    if 2 * ids.iter().flatten().filter_map(|id| place_of(id)).count() < theirs.len() {
        return Ok(None);
    }
    // A chapter that was written afresh is known by its heading.
    for at in 0..ids.len() {
        let same = book.chapters.iter().find(|it| it.name() == rows[at].name && !ids.contains(&Some(&it.id)));
        ids[at] = ids[at].or(same.map(|it| it.id.as_str()));
    }
    let (mut edits, mut added, mut after) = (vec![Vec::new(); book.files.len()], Vec::new(), None);
    let [mut changed, mut clashing, mut baseless, mut deleted]: [Vec<String>; 4] = Default::default();
    for (at, (own, id)) in theirs.iter_mut().zip(&ids).enumerate() {
        own.id = id.unwrap_or_default().into();
        let Some(chapter) = id.and_then(place_of) else {
            if id.is_some() {
                deleted.push(rows[at].name.clone())
            } else {
                added.push((at, after))
            }
            continue;
        };
        let (mine, label) = (&ours[chapter], &book.chapters[chapter].label);
        let distance = |it: &&&Exchanged| {
            diff::edits(&it.text, &own.text).iter().map(|it| it.bytes.len() + it.insert.len()).sum::<usize>()
        };
        let base = past.iter().filter(|it| it.id == own.id).min_by_key(distance).copied();
        let (merged, clashes) = diff::merge(&base.unwrap_or(mine).text, &mine.text, &own.text);
        let is_retitled = base.unwrap_or(mine).title == mine.title
            && own.title != mine.title
            && book.chapters[chapter].heading.is_some();
        let title = retitling(&book, chapter, &own.title).filter(|_| is_retitled);
        changed.extend((merged != mine.text || title.is_some()).then(|| label.clone()));
        clashing.extend((clashes > 0).then(|| format!("{label} ({clashes})")));
        baseless.extend((base.is_none() && merged != mine.text).then(|| label.clone()));
        edits[book.chapters[chapter].file].extend(title.into_iter().chain(rewriting(&book, chapter, &merged)));
        after = Some(book.chapters[chapter].file);
    }
    for (file, mut edits) in book.files.iter().zip(edits).filter(|it| !it.1.is_empty()) {
        edits.sort_by_key(|it| (it.bytes.start, it.bytes.end));
        contents.set(&file.name, diff::edited(&file.text, 0..file.text.len(), &edits));
    }
    let first = book.chapters.first().map_or(0, |it| it.file);
    for &(at, after) in added.iter().rev() {
        let file = file_for(contents, &rows[at], at + 1, 2);
        theirs[at].id = crate::ledger::stable_id(&[&file.0]);
        contents.insert_files(after.map_or(first, |it| it + 1), vec![file])?;
    }
    keep_decisions(contents, &book)?;
    let absent: Vec<String> =
        book.chapters.iter().filter(|it| !ids.contains(&Some(&it.id))).map(|it| it.label.clone()).collect();
    let remarks = [
        ("New in the copy", added.iter().map(|it| rows[it.0].name.clone()).collect()),
        ("Both sides changed the same words, which are marked [[yours || theirs]], in", clashing),
        ("The text as it went out is not on record, so the copy's wording replaces yours in", baseless),
        ("Deleted here, and not brought back", deleted),
        ("Not in the copy, and left as they are", absent),
    ];
    let mut remarks: Vec<String> = remarks
        .iter()
        .filter(|it| !it.1.is_empty())
        .map(|(words, own)| format!("{words}: {}.", own.join(", ")))
        .collect();
    let is_in_order = ids.iter().flatten().filter_map(|id| place_of(id)).is_sorted();
    remarks.extend((!is_in_order).then(|| "The copy has the chapters in another order. Yours is kept.".into()));
    let files = contents.work().files.into_iter().filter(|it| *it.text != before.text(&it.name));
    Ok(Some(Imported {
        came: format!("a revised copy, which changes {} of {}", changed.len(), counted(ours.len(), "chapter")),
        revised: Some(files.map(|it| [it.name.clone(), before.text(&it.name).into(), it.text.to_string()]).collect()),
        exchange: Exchange { is_import: true, chapters: theirs },
        remarks,
        ..Imported::default()
    }))
}
