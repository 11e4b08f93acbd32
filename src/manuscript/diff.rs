//! Differences between two texts, word by word: to show, to merge, and to keep a cursor on its words.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::{DiffOp, DiffTag};
use unicode_segmentation::UnicodeSegmentation;

use super::Edit;

/// After this the rest is given as one replacement, which is coarser but still right.
const PATIENCE: Duration = Duration::from_millis(300);
/// The bytes of unchanged text that are shown on each side of a change.
const CONTEXT: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wording {
    Same,
    Removed,
    Added,
}

impl Wording {
    /// As `git diff --word-diff` writes it, so that it reads without colour.
    pub fn marked(self, text: &str) -> String {
        match self {
            Wording::Same => text.to_owned(),
            Wording::Removed => format!("[-{text}-]"),
            Wording::Added => format!("{{+{text}+}}"),
        }
    }
}

/// How many bytes two texts share at the start, and how many more at the end.
pub fn shared_ends(old: &[u8], new: &[u8]) -> (usize, usize) {
    const BLOCK: usize = 256;
    let same = |(a, b): &(&u8, &u8)| a == b;
    let head = BLOCK * old.chunks_exact(BLOCK).zip(new.chunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
    let head = head + old[head..].iter().zip(&new[head..]).take_while(same).count();
    let (old, new) = (&old[head..], &new[head..]);
    let tail = BLOCK * old.rchunks_exact(BLOCK).zip(new.rchunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
    (head, tail + old.iter().rev().skip(tail).zip(new.iter().rev().skip(tail)).take_while(same).count())
}

/// The steps from one list of pieces to another. All are compared as bytes, so that the algorithm is compiled once.
pub fn steps<T: AsRef<[u8]>>(old: &[T], new: &[T], deadline: Option<Instant>) -> Vec<DiffOp> {
    let [old, new] = [old, new].map(|pieces| pieces.iter().map(T::as_ref).collect::<Vec<_>>());
    let mut steps = Compact::new(Replace::new(Capture::new()), &old[..], &new[..]);
    let Ok(()) = myers::diff_deadline(&mut steps, &old[..], 0..old.len(), &new[..], 0..new.len(), deadline);
    steps.into_inner().into_inner().into_ops()
}

/// The bytes of each run of pieces that differs, in the old text and in the new.
fn differing(old: &[&str], new: &[&str], deadline: Instant) -> Vec<(Range<usize>, Range<usize>)> {
    let length = |pieces: &[&str]| pieces.iter().map(|piece| piece.len()).sum::<usize>();
    let (mut runs, mut ends): (Vec<(Range<usize>, Range<usize>)>, _) = (Vec::new(), (0, 0));
    let mut joined = false;
    for step in steps(old, new, Some(deadline)) {
        let starts = ends;
        ends = (ends.0 + length(&old[step.old_range()]), ends.1 + length(&new[step.new_range()]));
        match (step.tag(), runs.last_mut()) {
            // Two changes with only a space between them read as one.
            (DiffTag::Equal, _) => joined = old[step.old_range()].iter().all(|piece| piece.trim().is_empty()),
            (_, Some(last)) if joined => (last.0.end, last.1.end) = ends,
            _ => {
                runs.push((starts.0..ends.0, starts.1..ends.1));
                joined = true;
            }
        }
    }
    runs
}

/// The edits that turn `old` into `new`, in order, each in whole words and in `old`'s bytes.
pub fn edits(old: &str, new: &str) -> Vec<Edit> {
    let (head, tail) = shared_ends(old.as_bytes(), new.as_bytes());
    let head = memchr::memrchr(b'\n', &old.as_bytes()[..head]).map_or(0, |at| at + 1);
    let tail = memchr::memchr(b'\n', &old.as_bytes()[old.len() - tail..]).map_or(0, |at| tail - at - 1);
    let (old, new) = (&old[head..old.len() - tail], &new[head..new.len() - tail]);
    let deadline = Instant::now() + PATIENCE;
    let [old_lines, new_lines] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let refine = |(before, after): (Range<usize>, Range<usize>)| {
        let (start, after) = (head + before.start, &new[after]);
        let [old_words, new_words] = [&old[before], after].map(|text| text.split_word_bounds().collect::<Vec<_>>());
        let edit = move |(from, to): (Range<usize>, Range<usize>)| Edit {
            bytes: start + from.start..start + from.end,
            insert: after[to].to_owned(),
        };
        differing(&old_words, &new_words, deadline).into_iter().map(edit)
    };
    differing(&old_lines, &new_lines, deadline).into_iter().flat_map(refine).collect()
}

/// Some bytes of a text, with edits that lie in order within them.
pub fn edited<'a>(text: &str, bytes: Range<usize>, edits: impl IntoIterator<Item = &'a Edit>) -> String {
    let (mut result, mut at) = (String::with_capacity(bytes.len() + 1024), bytes.start);
    for edit in edits {
        result.extend([&text[at..edit.bytes.start], &edit.insert]);
        at = edit.bytes.end;
    }
    result + &text[at..bytes.end]
}

/// Each changed passage, with a few words around it.
pub fn passages(old: &str, new: &str) -> Vec<Vec<(String, Wording)>> {
    let passage = |edits: &[Edit]| {
        let first = edits[0].bytes.start;
        let lead = &old[old.floor_char_boundary(first.saturating_sub(CONTEXT))..first];
        let (mark, lead) = lead.split_once(' ').filter(|_| lead.len() < first).map_or(("", lead), |it| ("…", it.1));
        let (mut pieces, mut at) = (vec![(format!("{mark}{lead}"), Wording::Same)], first);
        for edit in edits {
            pieces.push((old[at..edit.bytes.start].to_owned(), Wording::Same));
            pieces.push((old[edit.bytes.clone()].to_owned(), Wording::Removed));
            pieces.push((edit.insert.clone(), Wording::Added));
            at = edit.bytes.end;
        }
        let rest = &old[at..old.floor_char_boundary(at + CONTEXT)];
        let is_cut = at + rest.len() < old.len();
        let (rest, mark) = rest.rsplit_once(' ').filter(|_| is_cut).map_or((rest, ""), |it| (it.0, "…"));
        pieces.push((format!("{rest}{mark}"), Wording::Same));
        pieces.retain(|(text, _)| !text.is_empty());
        pieces
    };
    edits(old, new).chunk_by(|a, b| b.bytes.start - a.bytes.end < 2 * CONTEXT).map(passage).collect()
}

/// Both sides' changes to `base`, and the number of places that both changed. Those read `[[mine || theirs]]`.
pub fn merge(base: &str, mine: &str, theirs: &str) -> (String, usize) {
    let side = |text: &str, is_mine: bool| edits(base, text).into_iter().map(move |edit| (edit, is_mine));
    let mut all: Vec<(Edit, bool)> = side(mine, true).chain(side(theirs, false)).collect();
    all.sort_by_key(|(edit, _)| (edit.bytes.start, edit.bytes.end));
    let (mut merged, mut clashes, mut rest) = (Vec::new(), 0, all.as_slice());
    while let Some((first, _)) = rest.first() {
        let (mut bytes, mut count) = (first.bytes.clone(), 1);
        while let Some((next, _)) = rest.get(count).filter(|(it, _)| it.bytes.start < bytes.end || it.bytes == bytes) {
            (bytes.end, count) = (bytes.end.max(next.bytes.end), count + 1);
        }
        let [mine, theirs] = [true, false].map(|wanted| {
            edited(base, bytes.clone(), rest[..count].iter().filter(|(_, side)| *side == wanted).map(|(edit, _)| edit))
        });
        let insert = match count {
            1 => first.insert.clone(),
            _ if mine == theirs => mine,
            _ => {
                clashes += 1;
                format!("[[{mine} || {theirs}]]")
            }
        };
        merged.push(Edit { bytes, insert });
        rest = &rest[count..];
    }
    (edited(base, 0..base.len(), &merged), clashes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_edits_between_any_two_texts_turn_one_into_the_other() {
        let pieces = ["tide", "é", "è", " ", " ", "\n", "\r\n", "灯", ".", "“", "”"];
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..400 {
            let mut text = |most| (0..random.usize(..most)).map(|_| pieces[random.usize(..11)]).collect::<String>();
            let (start, end) = (text(300), text(300));
            let (old, new) = ([start.as_str(), &text(30), &end].concat(), [start.as_str(), &text(30), &end].concat());
            assert_eq!(edited(&old, 0..old.len(), &edits(&old, &new)), new);
            assert_eq!(edited(&old, 0..old.len(), [&Edit::between(&old, &new)]), new);
            assert_eq!(passages(&old, &new).is_empty(), old == new);
            assert_eq!(merge(&old, &new, &new), (new.clone(), 0));
            assert_eq!(merge(&old, &old, &new), (new, 0));
        }
    }

    #[test]
    fn a_merge_takes_both_sides_and_marks_where_they_clash() {
        let base = "The grey boat left at four.\n";
        let merged = |theirs| merge(base, "The red boat left at four.\n", theirs);
        assert_eq!(merged("The grey boat left at six.\n"), ("The red boat left at six.\n".into(), 0));
        assert_eq!(merged("The blue boat left at four.\n"), ("The [[red || blue]] boat left at four.\n".into(), 1));
    }
}
