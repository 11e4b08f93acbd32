//! Keeping the author's decisions on their sentences when a revised copy rewords them.

use std::ops::Range;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::revision::SAME_SENTENCE;
use crate::ledger::{Anchor, Correction, Decision};
use crate::manuscript::{Edit, Manuscript, diff, likeness};
use crate::project::Contents;

pub(super) fn keep_decisions(contents: &mut Contents, old: &Manuscript) -> Result<()> {
    let work = contents.work();
    let (decisions, mut corrections) = (work.canon.decisions, work.canon.corrections);
    corrections.retain(|it| it.at.is_some());
    let anchors = decisions.iter().map(|it| &it.anchor).chain(corrections.iter().flat_map(|it| &it.at));
    let anchors: Vec<&Anchor> = anchors.collect();
    if anchors.is_empty() {
        return Ok(());
    }
    let mut moved = followed(&anchors, old, &Manuscript::new(work.files)).into_iter();
    let decisions = decisions.into_iter().filter_map(|it| Some(Decision { anchor: moved.next()??, ..it }));
    contents.keep_all(&decisions.collect::<Vec<_>>())?;
    let corrections = corrections.into_iter().filter_map(|it| Some(Correction { at: Some(moved.next()??), ..it }));
    Ok(contents.keep_all(&corrections.collect::<Vec<_>>())?)
}

/// Where each passage is once its file is revised, if it has changed and is still much the same.
fn followed(anchors: &[&Anchor], old: &Manuscript, new: &Manuscript) -> Vec<Option<Anchor>> {
    let places: FxHashMap<&str, usize> = new.files.iter().enumerate().map(|(at, it)| (&*it.name, at)).collect();
    let mut edits_by_file = FxHashMap::default();
    let follow = |(anchor, span): (&&Anchor, Option<_>)| {
        let (file, bytes) = old.bytes(span?);
        let now = *places.get(&*old.files[file].name)?;
        let edits =
            edits_by_file.entry(file).or_insert_with(|| diff::edits(&old.files[file].text, &new.files[now].text));
        let moved = Anchor::of(new, new.span_at(now, edits.iter().rev().fold(bytes, through))?);
        (moved != **anchor && likeness(&moved.quote, &anchor.quote) >= SAME_SENTENCE).then_some(moved)
    };
    anchors.iter().zip(Anchor::find_all(anchors, old)).map(follow).collect()
}

/// A passage whose last words are replaced ends with the new ones.
fn through(bytes: Range<usize>, edit: &Edit) -> Range<usize> {
    let is_end_in_it = edit.bytes.start < bytes.end && bytes.end <= edit.bytes.end;
    let start = if edit.bytes.is_empty() { edit.follow_range(&bytes).start } else { edit.follow(bytes.start) };
    start..if is_end_in_it { edit.end() } else { edit.follow(bytes.end) }.max(start)
}
