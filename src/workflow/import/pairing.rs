//! Which chapters of a copy are which of ours, told by their wording. One may be several, after a split or a join.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::manuscript::{HeadingKind, heading_kind, likeness};
use crate::project::{Exchange, Exchanged};

/// The share of its runs of three words that a chapter has in common with another version of itself.
const SAME_TEXT: f32 = 0.3;
/// A chapter with fewer runs than this in a much longer one has them there by chance.
const LEAST_RUNS: usize = 8;

/// Chapters that share their text. Either side may have none.
#[derive(Default)]
pub struct Pairing<'a> {
    pub ours: Vec<usize>,
    pub theirs: Vec<usize>,
    /// The same chapters at each exchange that had them, the newest first.
    pub bases: Vec<Vec<&'a Exchanged>>,
}

fn runs(text: &str) -> FxHashSet<u64> {
    let words: Vec<String> =
        text.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).map(str::to_lowercase).collect();
    words.windows(words.len().clamp(1, 3)).map(|run| FxBuildHasher.hash_one(run)).collect()
}

/// Tells which of the copy's chapters a text overlaps.
struct Index {
    holders: FxHashMap<u64, Vec<usize>>,
    sizes: Vec<usize>,
}

impl Index {
    fn of(theirs: &[Exchanged]) -> Index {
        let mut index = Index { holders: FxHashMap::default(), sizes: Vec::new() };
        for (at, own) in theirs.iter().map(|it| runs(&it.text)).enumerate() {
            index.sizes.push(own.len());
            own.into_iter().for_each(|run| index.holders.entry(run).or_default().push(at));
        }
        index
    }

    /// A run that several chapters have is a refrain, and shows nothing unless there is nothing else to go by.
    fn overlapping(&self, text: &str) -> Vec<usize> {
        let (own, mut shared) = (runs(text), vec![0; self.sizes.len()]);
        let holders: Vec<&Vec<usize>> = own.iter().filter_map(|run| self.holders.get(run)).collect();
        let telling = holders.iter().filter(|it| it.len() == 1).count();
        holders.iter().filter(|it| it.len() == 1 || telling == 0).flat_map(|it| *it).for_each(|&at| shared[at] += 1);
        let size = own.len() - if telling > 0 { holders.len() - telling } else { 0 };
        let is_shared = |&at: &usize| {
            let whole = if shared[at] >= LEAST_RUNS {
                size.min(self.sizes[at])
            } else {
                size.max(if size < own.len() { 0 } else { self.sizes[at] })
            };
            shared[at] > 0 && shared[at] as f32 >= SAME_TEXT * whole as f32
        };
        (0..self.sizes.len()).filter(is_shared).collect()
    }
}

/// In the copy's order, and then those that only we have. `None` if it is not a copy of this book.
pub fn pair<'a>(ours: &[Exchanged], theirs: &[Exchanged], exchanges: &'a [Exchange]) -> Option<Vec<Pairing<'a>>> {
    let (index, mut known) = (Index::of(theirs), FxHashMap::<&str, Vec<usize>>::default());
    for chapter in exchanges.iter().flat_map(|it| &it.chapters).chain(ours) {
        known.entry(&chapter.text).or_insert_with(|| index.overlapping(&chapter.text));
    }
    // A chapter that has been written afresh here is known by what it was.
    let versions = |own: &Exchanged| {
        exchanges
            .iter()
            .flat_map(|it| &it.chapters)
            .filter(|it| it.id == own.id)
            .map(|it| it.text.as_str())
            .collect::<Vec<_>>()
    };
    let linked = |own: &Exchanged| {
        std::iter::once(own.text.as_str())
            .chain(versions(own))
            .map(|it| known[it].clone())
            .find(|it| !it.is_empty())
            .unwrap_or_default()
    };
    let mut links: Vec<Vec<usize>> = ours.iter().map(linked).collect();
    let (found, written) =
        (links.iter().flatten().collect::<FxHashSet<_>>().len(), ours.iter().filter(|it| !it.text.is_empty()).count());
    (found > 0 && (2 * found >= theirs.len() || 2 * links.iter().filter(|it| !it.is_empty()).count() >= written))
        .then_some(())?;
    // One that is very short, or that the editor wrote afresh, is known by its heading and its place.
    for at in 0..ours.len() {
        let next = links[..at].iter().rev().find_map(|it| it.last()).map_or(0, |last| last + 1);
        let is_it = |&other: &usize| {
            let (own, their) = (&ours[at], &theirs[other]);
            let has_its_number = matches!(heading_kind(&own.heading), kind @ HeadingKind::Numbered(_) if kind == heading_kind(&their.heading));
            !links.iter().flatten().any(|it| *it == other)
                && (own.heading == their.heading
                    || other == next && (has_its_number || likeness(&own.text, &their.text) >= 0.5))
        };
        if links[at].is_empty() {
            links[at] = Vec::from_iter((next..theirs.len()).chain(0..next).find(is_it));
        }
    }
    let mut groups: Vec<usize> = (0..theirs.len()).collect();
    for own in &links {
        let joined: Vec<usize> = own.iter().map(|&at| groups[at]).collect();
        groups
            .iter_mut()
            .filter(|it| joined.contains(it))
            .for_each(|it| *it = joined.iter().copied().min().unwrap_or(*it));
    }
    let pairing = |group: usize| {
        let own: Vec<usize> =
            (0..ours.len()).filter(|&at| links[at].first().is_some_and(|&it| groups[it] == group)).collect();
        let their: Vec<usize> = (0..theirs.len()).filter(|&at| groups[at] == group).collect();
        let belongs = |past: &&Exchanged| match (
            ours.iter().position(|it| it.id == past.id),
            known[past.text.as_str()].as_slice(),
        ) {
            (Some(at), _) => own.contains(&at),
            (None, []) => their.iter().any(|&at| theirs[at].heading == past.heading),
            (None, overlaps) => overlaps.iter().any(|it| their.contains(it)),
        };
        let bases = exchanges
            .iter()
            .map(|it| it.chapters.iter().filter(belongs).collect::<Vec<_>>())
            .filter(|it| !it.is_empty())
            .collect();
        Pairing { ours: own, theirs: their, bases }
    };
    let only_ours =
        (0..ours.len()).filter(|&at| links[at].is_empty()).map(|at| Pairing { ours: vec![at], ..Pairing::default() });
    Some((0..theirs.len()).filter(|&at| groups[at] == at).map(pairing).chain(only_ours).collect())
}
