//! Which chapters of a copy are which of ours, told by their wording. One may be several, after a split or a join.

use std::collections::BTreeMap;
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
            for run in own {
                index.holders.entry(run).or_default().push(at);
            }
        }
        index
    }

    /// A run that several chapters have is a refrain, and shows nothing unless there is nothing else to go by.
    fn overlapping(&self, text: &str) -> Vec<usize> {
        let (own, mut shared) = (runs(text), BTreeMap::<usize, usize>::new());
        let holders: Vec<&Vec<usize>> = own.iter().filter_map(|run| self.holders.get(run)).collect();
        let telling = holders.iter().filter(|it| it.len() == 1).count();
        for &at in holders.iter().filter(|it| it.len() == 1 || telling == 0).flat_map(|it| *it) {
            *shared.entry(at).or_default() += 1;
        }
        let size = own.len() - if telling > 0 { holders.len() - telling } else { 0 };
        let is_shared = |&(at, count): &(usize, usize)| {
            let whole = if count >= LEAST_RUNS {
                size.min(self.sizes[at])
            } else {
                size.max(if size < own.len() { 0 } else { self.sizes[at] })
            };
            count as f32 >= SAME_TEXT * whole as f32
        };
        shared.into_iter().filter(is_shared).map(|(at, _)| at).collect()
    }
}

fn by_heading(chapters: &[Exchanged]) -> FxHashMap<&str, Vec<usize>> {
    let mut places = FxHashMap::<&str, Vec<usize>>::default();
    for (at, chapter) in chapters.iter().enumerate() {
        places.entry(&chapter.heading).or_default().push(at);
    }
    places
}

/// One that is very short, or that the editor wrote afresh, is known by its heading and its place.
fn link_by_heading(ours: &[Exchanged], theirs: &[Exchanged], links: &mut [Vec<usize>]) {
    let (mut taken, mut next): (FxHashSet<usize>, _) = (links.iter().flatten().copied().collect(), 0);
    let by_heading = by_heading(theirs);
    for (own, links) in ours.iter().zip(links) {
        if links.is_empty() {
            let is_in_its_place = |their: &Exchanged| {
                let kind = heading_kind(&own.heading);
                matches!(kind, HeadingKind::Numbered(_)) && kind == heading_kind(&their.heading)
                    || likeness(&own.text, &their.text) >= 0.5
            };
            let by_place = theirs.get(next).is_some_and(is_in_its_place).then_some(next);
            let named = by_heading.get(own.heading.as_str()).map_or(&[][..], Vec::as_slice);
            let (earlier, later) = named.split_at(named.partition_point(|&at| at < next));
            links.extend(by_place.iter().chain(later).chain(earlier).find(|at| !taken.contains(at)));
            taken.extend(links.first());
        }
        next = links.last().map_or(next, |last| last + 1);
    }
}

/// For each of the copy's chapters, the first of all those that it shares a chapter of ours with.
fn groups(count: usize, links: &[Vec<usize>]) -> Vec<usize> {
    let mut leaders: Vec<usize> = (0..count).collect();
    let first = |leaders: &[usize], mut at: usize| {
        while leaders[at] != at {
            at = leaders[at];
        }
        at
    };
    for pair in links.iter().flat_map(|own| own.windows(2)) {
        let [one, other] = [pair[0], pair[1]].map(|at| first(&leaders, at));
        leaders[one.max(other)] = one.min(other);
    }
    for at in 0..count {
        leaders[at] = leaders[leaders[at]];
    }
    leaders
}

/// In the copy's order, and then those that only we have. `None` if it is not a copy of this book.
pub fn pair<'a>(ours: &[Exchanged], theirs: &[Exchanged], exchanges: &'a [Exchange]) -> Option<Vec<Pairing<'a>>> {
    let (index, mut known) = (Index::of(theirs), FxHashMap::<&str, Vec<usize>>::default());
    for chapter in exchanges.iter().flat_map(|it| &it.chapters).chain(ours) {
        known.entry(&chapter.text).or_insert_with(|| index.overlapping(&chapter.text));
    }
    // A chapter that has been written afresh here is known by what it was.
    let mut as_it_was = FxHashMap::<&str, &Vec<usize>>::default();
    for past in exchanges.iter().flat_map(|it| &it.chapters).filter(|it| !known[&*it.text].is_empty()) {
        as_it_was.entry(&past.id).or_insert(&known[&*past.text]);
    }
    let linked = |own: &Exchanged| {
        let now = Some(&known[&*own.text]).filter(|it| !it.is_empty());
        now.or(as_it_was.get(&*own.id).copied()).cloned().unwrap_or_default()
    };
    let mut links: Vec<Vec<usize>> = ours.iter().map(linked).collect();
    let (found, written) =
        (links.iter().flatten().collect::<FxHashSet<_>>().len(), ours.iter().filter(|it| !it.text.is_empty()).count());
    if !(found > 0 && (2 * found >= theirs.len() || 2 * links.iter().filter(|it| !it.is_empty()).count() >= written)) {
        return None;
    }
    link_by_heading(ours, theirs, &mut links);

    let (groups, mut pairings, mut only_ours) =
        (groups(theirs.len(), &links), BTreeMap::<usize, Pairing>::new(), Vec::new());
    for (at, group) in groups.iter().enumerate() {
        pairings.entry(*group).or_default().theirs.push(at);
    }
    for (at, own) in links.iter().enumerate() {
        match own.first() {
            Some(&their) => pairings.entry(groups[their]).or_default().ours.push(at),
            None => only_ours.push(Pairing { ours: vec![at], ..Pairing::default() }),
        }
    }
    let by_id: FxHashMap<&str, usize> = ours.iter().enumerate().rev().map(|(at, it)| (&*it.id, at)).collect();
    let by_heading = by_heading(theirs);
    for exchange in exchanges {
        let mut bases = BTreeMap::<usize, Vec<&Exchanged>>::new();
        for past in &exchange.chapters {
            let their: Vec<usize> = match (by_id.get(&*past.id), known[&*past.text].as_slice()) {
                (Some(&at), _) => links[at].first().copied().into_iter().collect(),
                (None, []) => by_heading.get(&*past.heading).cloned().unwrap_or_default(),
                (None, overlaps) => overlaps.into(),
            };
            for group in their.into_iter().map(|at| groups[at]).collect::<FxHashSet<_>>() {
                bases.entry(group).or_default().push(past);
            }
        }
        for (group, base) in bases {
            pairings.entry(group).or_default().bases.push(base);
        }
    }
    Some(pairings.into_values().chain(only_ours).collect())
}
