//! A paragraph that one side moved and the other reworded. Merged as they stand, it would be in the book twice.

use rustc_hash::FxHashMap;
use similar::DiffTag;

use crate::manuscript::{diff, likeness};

pub(super) const SAME_PARAGRAPH: f32 = 0.6;

/// A run of chapters, with a paragraph to a line.
pub struct Versions {
    /// Ours and theirs.
    pub sides: [String; 2],
    /// What both grew from, if that is on record.
    pub base: Option<String>,
}

/// Each paragraph that one side reworded and the other has just once, unchanged, with its new wording.
fn rewordings(all: &[Versions], side: usize) -> FxHashMap<String, String> {
    let mut counts: FxHashMap<&str, (usize, usize)> = FxHashMap::default();
    for own in all {
        for line in own.sides[1 - side].lines() {
            counts.entry(line).or_default().0 += 1;
        }
        for line in own.base.iter().flat_map(|it| it.lines()) {
            counts.entry(line).or_default().1 += 1;
        }
    }
    let mut found = FxHashMap::default();
    for (base, own) in all.iter().filter_map(|it| Some((it.base.as_ref()?, &it.sides[side]))) {
        let [old, new] = [base, own].map(|it| it.lines().collect::<Vec<_>>());
        for (tag, gone, come) in diff::steps(&old, &new, None).iter().map(|it| it.as_tag_tuple()) {
            let pairs = old[gone.clone()].iter().zip(&new[come.clone()]);
            let pairs = pairs.filter(|_| tag == DiffTag::Replace && gone.len() == come.len());
            let pairs =
                pairs.filter(|(old, new)| counts.get(**old) == Some(&(1, 1)) && likeness(old, new) >= SAME_PARAGRAPH);
            found.extend(pairs.map(|(old, new)| (old.to_string(), new.to_string())));
        }
    }
    found.retain(|old, new| !old.starts_with(char::is_control) && !new.starts_with(char::is_control));
    found
}

/// Gives every version the new wording, so that only the move is left to merge.
pub fn carry_rewordings(all: &mut [Versions]) {
    for side in 0..2 {
        let wordings = rewordings(all, side);
        for text in all.iter_mut().flat_map(|it| it.base.iter_mut().chain([&mut it.sides[1 - side]])) {
            *text = text.lines().flat_map(|line| [wordings.get(line).map_or(line, String::as_str), "\n"]).collect();
        }
    }
}
