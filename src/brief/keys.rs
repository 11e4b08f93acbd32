//! Finds which of very many keys a text has. Word edges are Unicode's.

use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use fancy_regex::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use crate::ledger::{Cued, has_word};

/// Steps that a pattern may take back before it is given up as not matching. That is about a millisecond.
const MOST_BACKTRACKING: usize = 50_000;

/// A text, as it is written and in lower case.
#[derive(Clone, Default)]
pub struct Scanned {
    written: String,
    lower: String,
}

impl Scanned {
    pub fn of(text: &str) -> Scanned {
        let written: String =
            if text.is_ascii() { text.into() } else { text.nfc().collect::<String>().replace('’', "'") };
        Scanned { lower: written.to_lowercase(), written }
    }

    /// The last characters of some texts, which come the newest first, as one.
    pub fn tail<'a>(texts: impl Iterator<Item = &'a Scanned>, characters: usize) -> Scanned {
        let backwards: Vec<char> =
            texts.flat_map(|it| it.written.chars().rev().chain(['\n'])).take(characters).collect();
        Scanned::of(&backwards.into_iter().rev().collect::<String>())
    }
}

/// Entries, made ready to be matched.
pub struct Lore {
    pub entries: Vec<Cued>,
    plain: Option<AhoCorasick>,
    /// The entry of each plain key.
    owners: Vec<usize>,
    /// The entries that no plain key vouches for: constant or timed ones, and those with a pattern.
    always_tried: Vec<usize>,
    patterns: FxHashMap<String, OnceLock<Option<Regex>>>,
}

/// `/pattern/flags`, as JavaScript writes one.
fn as_pattern(key: &str) -> Option<(&str, &str)> {
    let (pattern, flags) = key.strip_prefix('/')?.rsplit_once('/')?;
    (!pattern.is_empty() && flags.chars().all(|flag| "gimsuy".contains(flag))).then_some((pattern, flags))
}

fn compile(key: &str) -> Option<Regex> {
    let (pattern, flags) = as_pattern(key)?;
    let flags: String = flags.chars().filter(|flag| "ims".contains(*flag)).map(|flag| format!("(?{flag})")).collect();
    let pattern = flags + &pattern.replace("\\/", "/").replace('’', "'");
    RegexBuilder::new(&pattern).backtrack_limit(MOST_BACKTRACKING).delegate_size_limit(1 << 20).build().ok()
}

impl Lore {
    pub fn new(entries: Vec<Cued>) -> Lore {
        let own =
            entries.iter().enumerate().flat_map(|(at, it)| it.keys.iter().map(move |key| (at, Scanned::of(key).lower)));
        let (owners, plain): (Vec<usize>, Vec<String>) = own.filter(|(_, key)| !key.is_empty()).unzip();
        let is_odd = |it: &Cued| {
            let is_composite = |key: &String| as_pattern(key).is_some() || it.joins_keys && key.contains(" & ");
            it.constant.is_some() || it.sticky + it.cooldown > 0 || it.keys.iter().any(is_composite)
        };
        let patterns =
            entries.iter().flat_map(|it| it.keys.iter().chain(&it.secondary)).filter(|key| as_pattern(key).is_some());
        Lore {
            plain: AhoCorasick::new(plain).ok(),
            owners,
            always_tried: (0..entries.len()).filter(|&at| is_odd(&entries[at])).collect(),
            patterns: patterns.map(|key| (key.clone(), OnceLock::new())).collect(),
            entries,
        }
    }

    /// Every entry that these texts could fire, and some that they will not.
    pub fn candidates(&self, texts: &[Scanned]) -> Vec<usize> {
        let hits =
            self.plain.iter().flat_map(|plain| texts.iter().flat_map(|text| plain.find_overlapping_iter(&text.lower)));
        let mut all: Vec<usize> =
            hits.map(|hit| self.owners[hit.pattern()]).chain(self.always_tried.iter().copied()).collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    /// A pattern that does not compile counts as plain text.
    pub fn has(&self, entry: &Cued, key: &str, texts: &[&Scanned]) -> bool {
        if let Some(regex) = self.patterns.get(key).and_then(|own| own.get_or_init(|| compile(key)).as_ref()) {
            return texts.iter().any(|text| regex.is_match(text.written.as_str()).unwrap_or(false));
        }
        if entry.joins_keys && key.contains(" & ") {
            return key.split(" & ").all(|own| self.has(entry, own.trim(), texts));
        }
        let side = |it: &'_ Scanned| if entry.matches_case { it.written.clone() } else { it.lower.clone() };
        let key = side(&Scanned::of(key));
        let within = |text: &&Scanned| {
            let text = if entry.matches_case { &text.written } else { &text.lower };
            if entry.matches_parts { text.contains(&key) } else { has_word(text, &key) }
        };
        !key.is_empty() && texts.iter().any(within)
    }
}
