//! Which entries go into the next prompt, and why each does or does not. It follows World Info, but for its budget.

use std::collections::BTreeMap;

use super::keys::{Lore, Scanned};
use super::macros::dice;
use crate::ledger::{Cued, Logic, Play};

/// Timers are worked out afresh from the page, so that going back leaves none running. This many messages count.
const TIMERS_REACH: usize = 200;

/// An entry, by its book and its place there.
pub type Place = (usize, usize);

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub is_active: bool,
    pub reason: String,
}

#[derive(Default)]
pub struct Activation {
    /// An entry that is not here had none of its keys in the text.
    pub outcomes: BTreeMap<Place, Outcome>,
    pub tokens: usize,
    /// The book that each admitted text came from. A card often holds a copy of its lorebook.
    texts: BTreeMap<String, usize>,
}

pub struct Scan<'a> {
    pub books: &'a [&'a Lore],
    /// Moves and scenes, the oldest first.
    pub messages: &'a [String],
    pub settings: &'a Play,
    /// Entries that the player has overruled, and those that they have pinned.
    pub is_struck: &'a dyn Fn(&Cued) -> bool,
    pub pinned: &'a [Place],
}

struct Fired {
    place: Place,
    reason: String,
    hits: usize,
    is_sticky: bool,
}

enum Timer {
    Idle,
    Sticky,
    Cooling,
}

impl Cued {
    /// What it takes up in a prompt.
    pub fn tokens(&self) -> usize {
        (self.title.len() + self.content.len()).div_ceil(4)
    }
}

struct Pass<'a> {
    scan: &'a Scan<'a>,
    /// The last messages, as far back as anything looks.
    recent: Vec<Scanned>,
    /// What the entries already in say.
    recursed: Vec<Scanned>,
}

impl Scan<'_> {
    fn entry(&self, (book, at): Place) -> &Cued {
        &self.books[book].entries[at]
    }

    fn depth(&self, entry: &Cued) -> usize {
        let Some(mut characters) = entry.scan_characters else {
            return entry.scan_depth.unwrap_or(self.settings.scan_depth);
        };
        // A character is at most four bytes.
        characters *= 4;
        1 + self
            .messages
            .iter()
            .rev()
            .take_while(|it| characters.checked_sub(it.len()).map(|left| characters = left).is_some())
            .count()
    }

    fn misses(&self, entry: &Cued, count: usize) -> bool {
        dice(self.settings.seed, (&entry.id, count)) % 100 < u64::from(entry.miss_chance)
    }

    pub fn activate(&self) -> Activation {
        let entries = || self.books.iter().flat_map(|book| &book.entries);
        let deepest = entries()
            .map(|it| self.depth(it).saturating_add(if it.sticky + it.cooldown > 0 { TIMERS_REACH } else { 0 }))
            .max()
            .unwrap_or(0);
        let recent =
            self.messages[self.messages.len().saturating_sub(deepest)..].iter().map(|it| Scanned::of(it)).collect();
        let (mut pass, mut all) = (Pass { scan: self, recent, recursed: Vec::new() }, Activation::default());
        let (mut level, last_level) = (0, entries().map(|it| it.recursion_level).max().unwrap_or(0).min(20));
        loop {
            let admitted = self.admit(pass.fire(level, &mut all), &mut all);
            let said = admitted
                .iter()
                .map(|&it| self.entry(it))
                .filter(|it| !it.prevents_recursion)
                .map(|it| Scanned::of(&it.content));
            let before = pass.recursed.len();
            pass.recursed.extend(said);
            level += u32::from(level == 0 || pass.recursed.len() == before);
            if !self.settings.recursion || pass.recursed.len() == before && level > last_level {
                return all;
            }
        }
    }

    /// Of each group, only one. An entry too large for what is left is cut alone, and smaller ones still go in.
    fn admit(&self, mut fired: Vec<Fired>, all: &mut Activation) -> Vec<Place> {
        fired.sort_by_key(|it| {
            (
                !self.pinned.contains(&it.place),
                std::cmp::Reverse((self.entry(it.place).tier, it.is_sticky, self.entry(it.place).order)),
                it.place,
            )
        });
        let groups: std::collections::BTreeSet<&String> =
            fired.iter().flat_map(|it| &self.entry(it.place).groups).collect();
        for group in groups {
            let is_member = |place: Place| self.entry(place).groups.contains(group);
            let is_filled = all.outcomes.iter().any(|(place, it)| it.is_active && is_member(*place));
            let winner =
                self.winner(group, fired.iter().filter(|it| is_member(it.place)).collect()).filter(|_| !is_filled);
            for loser in fired.extract_if(.., |it| is_member(it.place) && Some(it.place) != winner) {
                all.outcomes.insert(
                    loser.place,
                    Outcome { is_active: false, reason: format!("another of its group “{group}” was chosen") },
                );
            }
        }
        let mut admitted = Vec::new();
        for Fired { place, reason, is_sticky, .. } in fired {
            let (entry, left) = (self.entry(place), self.settings.budget.saturating_sub(all.tokens));
            let cut = if !is_sticky && !self.pinned.contains(&place) && self.misses(entry, self.messages.len()) {
                Some(format!("it lost its {}% chance", 100 - entry.miss_chance))
            } else if all.texts.get(entry.content.trim()).is_some_and(|book| *book != place.0) {
                Some("another book has sent the same text".into())
            } else if entry.tokens() > left && !entry.ignores_budget {
                Some(format!("it is cut: it needs {} tokens, and {left} of the budget are left", entry.tokens()))
            } else {
                None
            };
            if cut.is_none() {
                all.tokens += entry.tokens();
                all.texts.insert(entry.content.trim().into(), place.0);
                admitted.push(place);
            }
            all.outcomes.insert(
                place,
                Outcome {
                    is_active: cut.is_none(),
                    reason: cut.map_or(reason.clone(), |cut| format!("{reason}, but {cut}")),
                },
            );
        }
        admitted
    }

    /// `members` come the highest in order first.
    fn winner(&self, group: &str, mut members: Vec<&Fired>) -> Option<Place> {
        if let Some(sticky) = members.iter().find(|it| it.is_sticky) {
            return Some(sticky.place);
        }
        let best = members.iter().map(|it| it.hits).max()?;
        members.retain(|it| it.hits == best || !self.entry(it.place).scores_in_group);
        let weight = |it: &Fired| u64::from(self.entry(it.place).group_weight);
        let mut draw = dice(self.settings.seed, (group, self.messages.len()))
            % members.iter().map(|it| weight(it)).sum::<u64>().max(1);
        let drawn = members.iter().find(|it| draw.checked_sub(weight(it)).map(|left| draw = left).is_none());
        members.iter().find(|it| self.entry(it.place).overrides_group).or(drawn).or(members.first()).map(|it| it.place)
    }
}

impl Pass<'_> {
    /// The key that fires an entry after `back` messages are taken off the end, and how many of its keys hit.
    /// `Err` says why its secondary keys hold it back.
    fn matched(
        &self,
        place: Place,
        back: usize,
        recursed: &[Scanned],
    ) -> Option<Result<(String, usize), &'static str>> {
        let (book, entry) = (self.scan.books[place.0], self.scan.entry(place));
        let recent = || self.recent.iter().rev().skip(back).take(self.scan.depth(entry));
        let tail = entry.scan_characters.map(|characters| Scanned::tail(recent(), characters));
        let texts: Vec<&Scanned> = recent().filter(|_| tail.is_none()).chain(&tail).chain(recursed).collect();
        let keys: Vec<&String> = entry.keys.iter().filter(|key| book.has(entry, key, &texts)).collect();
        let first = (*keys.first()?).clone();
        let (others, all) =
            (entry.secondary.iter().filter(|key| book.has(entry, key, &texts)).count(), entry.secondary.len());
        Some(match entry.logic {
            _ if all == 0 => Ok((first, keys.len())),
            Logic::AndAny if others == 0 => Err("none of its secondary keys is there"),
            Logic::AndAll if others < all => Err("not all of its secondary keys are there"),
            Logic::NotAny if others > 0 => Err("one of its secondary keys rules it out"),
            Logic::NotAll if others == all => Err("its secondary keys together rule it out"),
            Logic::AndAny | Logic::AndAll => Ok((first, keys.len() + others)),
            Logic::NotAny | Logic::NotAll => Ok((first, keys.len())),
        })
    }

    /// Plays an entry's firings forward over the earlier prompts, of which there was one every two messages.
    fn timer(&self, place: Place) -> Timer {
        let (entry, now) = (self.scan.entry(place), self.scan.messages.len());
        let mut last: Option<usize> = None;
        for back in (2..now.min(if entry.sticky + entry.cooldown > 0 { TIMERS_REACH } else { 0 })).step_by(2).rev() {
            let (count, fires) =
                (now - back, || entry.constant.is_some() || matches!(self.matched(place, back, &[]), Some(Ok(_))));
            let is_free = count >= entry.delay && last.is_none_or(|at| count >= at + entry.sticky + entry.cooldown);
            last = if is_free && fires() && !self.scan.misses(entry, count) { Some(count) } else { last };
        }
        match last.map(|at| now - at) {
            Some(since) if since < entry.sticky => Timer::Sticky,
            Some(since) if since < entry.sticky + entry.cooldown => Timer::Cooling,
            _ => Timer::Idle,
        }
    }

    /// `level` is 0 in the first pass. Entries that are held back for good are noted in `all`.
    fn fire(&self, level: u32, all: &mut Activation) -> Vec<Fired> {
        let (scan, mut fired) = (self.scan, Vec::new());
        let own = |(number, book): (usize, &&Lore)| {
            let found = book.candidates(&self.recent).into_iter().chain(book.candidates(&self.recursed));
            found.map(|at| (number, at)).collect::<Vec<Place>>()
        };
        let candidates: std::collections::BTreeSet<Place> =
            scan.books.iter().enumerate().flat_map(own).chain(scan.pinned.iter().copied()).collect();
        for place in candidates {
            let (entry, known) = (scan.entry(place), all.outcomes.get(&place));
            let may_yet_fire = known.is_none_or(|it| !it.is_active && it.reason.contains("secondary"));
            if !may_yet_fire
                || entry.is_disabled
                || (scan.is_struck)(entry)
                || entry.content.trim().is_empty()
                || level > 0 && entry.excludes_recursion
            {
                continue;
            }
            let (timer, direct) = (self.timer(place), || matches!(self.matched(place, 0, &[]), Some(Ok(_))));
            let verdict = match (&timer, entry.constant) {
                _ if scan.pinned.contains(&place) => Ok(("you pinned it".into(), 0)),
                _ if scan.messages.len() < entry.delay => Err(format!("it waits until message {}", entry.delay)),
                (Timer::Sticky, _) => Ok(("it is sticky, and fired lately".into(), 0)),
                (Timer::Cooling, _) => Err("it is cooling down".into()),
                _ if entry.recursion_level > level => continue,
                (_, Some(why)) => Ok((why.into(), 0)),
                _ => match self.matched(place, 0, &self.recursed) {
                    Some(Ok((key, hits))) => Ok((
                        format!("{} has “{key}”", if level == 0 || direct() { "the text" } else { "another entry" }),
                        hits,
                    )),
                    Some(Err(why)) => Err(why.into()),
                    None => continue,
                },
            };
            match verdict {
                Ok((reason, hits)) => {
                    fired.push(Fired { place, reason, hits, is_sticky: matches!(timer, Timer::Sticky) })
                }
                Err(reason) => drop(all.outcomes.insert(place, Outcome { is_active: false, reason })),
            }
        }
        fired
    }
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::*;

    #[test]
    #[ignore = "a benchmark: cargo test --lib five_thousand -- --ignored --nocapture"]
    fn five_thousand_entries_are_matched() {
        let entry = |at: usize| Cued {
            id: at.to_string(),
            keys: vec![
                format!("name{at}"),
                if at.is_multiple_of(100) { format!("/gate ?{at}s?\\b/i") } else { format!("the hall{at}") },
            ],
            content: format!("It lies by the old road, and is kept by name{}. ", at / 2).repeat(3),
            ..Cued::default()
        };
        let scene = |from: usize| {
            (from..from + 15)
                .map(|at| format!("You walk on to name{} as the cold rain comes down. ", at * 97))
                .collect()
        };
        let (lore, messages) = (Lore::new((0..5000).map(entry).collect()), [scene(0), scene(15)]);
        let scan = Scan {
            books: &[&lore],
            messages: &messages,
            settings: &Play::default(),
            is_struck: &|_| false,
            pinned: &[],
        };
        let mut runs: Vec<_> = (0..101)
            .map(|_| (Instant::now(), scan.activate()))
            .map(|(start, it)| (start.elapsed(), it.outcomes.len()))
            .collect();
        runs.sort();
        println!("median {:?}, slowest {:?}, {} fired", runs[50].0, runs[100].0, runs[50].1);
        assert!(runs[50].1 > 30);
    }
}
