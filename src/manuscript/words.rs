//! Counting words, and making text fit and safe to show.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// A regular expression that is written in the source.
pub fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("a fixed pattern compiles")
}

/// A character of Chinese or Japanese.
pub(super) fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{30FA}' | '\u{30FC}' | '々' | '\u{3400}'..='\u{9FFF}' | '\u{20000}'..='\u{2FA1F}')
}

/// Dashes and other marks are not words. Chinese and Japanese count by character.
pub fn count_words(text: &str) -> usize {
    const LETTER: u8 = 1;
    const MARK: u8 = 2;
    // A table, because a branch at the edge of every word would be the slowest part of opening a long book.
    const ASCII: [u8; 128] = {
        let (mut table, mut byte) = ([MARK; 128], 0u8);
        while byte < 128 {
            if byte.is_ascii_alphanumeric() || byte <= b' ' {
                table[byte as usize] = if byte <= b' ' { 0 } else { LETTER };
            }
            byte += 1;
        }
        table
    };
    let (mut count, mut in_word, mut previous) = (0, 0, ' ');
    for c in text.chars() {
        let class = match c {
            '-' if previous == '-' => 0,
            ..='\x7F' => ASCII[c as usize],
            _ if is_ideograph(c) => {
                count += 1;
                0
            }
            '‘'..='”' => MARK,
            _ if c.is_whitespace() || matches!(c, '—' | '―') => 0,
            _ if c.is_alphanumeric() => LETTER,
            _ => MARK,
        };
        count += usize::from(class & LETTER & !in_word);
        (in_word, previous) = (class & LETTER | in_word & class >> 1, c);
    }
    count
}

/// A character that a terminal will show and not obey.
pub fn printable(c: char) -> char {
    match c {
        '\t' | '\n' | '\r' | '\u{2028}' | '\u{2029}' => ' ',
        '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => '\u{FFFD}',
        _ if c.is_control() => '\u{FFFD}',
        _ => c,
    }
}

/// The text on one printable line, with each run of white space as one space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").chars().map(printable).collect()
}

pub fn capitalise(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().map_or_else(String::new, |first| first.to_uppercase().chain(chars).collect())
}

/// "8,030".
pub fn grouped(count: usize) -> String {
    let digits = count.to_string();
    digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect::<Vec<_>>().join(",")
}

/// "1 word", "8,030 words".
pub fn counted(count: usize, noun: &str) -> String {
    if let Some((first, rest)) = noun.split_once(" or ")
        && count != 1
    {
        return format!("{} or {rest}s", counted(count, first));
    }
    match noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o'])) {
        _ if count == 1 => format!("1 {noun}"),
        Some(stem) => format!("{} {stem}ies", grouped(count)),
        None => format!("{} {noun}{}s", grouped(count), if noun.ends_with('x') { "e" } else { "" }),
    }
}

/// The bytes of each row when text is wrapped to a width. Spaces stay at the end of their row.
pub fn wrap(text: &str, width: usize) -> Vec<Range<usize>> {
    let mut rows = Vec::new();
    let (mut start, mut used) = (0, 0);
    // Where the row could end, and the columns up to there.
    let mut chance = (0, 0);
    for (at, grapheme) in graphemes(text) {
        let (columns, is_space) = (columns(grapheme), grapheme.starts_with([' ', '\t', '\r', '\n']));
        if used + columns > width + usize::from(is_space) && at > start {
            (start, used) = {
                let (end, taken) = if chance.0 > start && !is_space { chance } else { (at, used) };
                rows.push(start..end);
                (end, used - taken)
            };
        }
        used += columns;
        if is_space || columns == 2 || matches!(grapheme, "—" | "–" | "-") {
            chance = (at + grapheme.len(), used);
        }
    }
    rows.push(start..text.len());
    rows
}

/// Each grapheme and where it starts. Plain ASCII, which is most of any page, skips the Unicode tables.
pub fn graphemes(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let grapheme = match text.as_bytes()[at..] {
            [first, second, ..] if first.is_ascii() && second.is_ascii() && first != b'\r' => &text[at..=at],
            _ => text[at..].graphemes(true).next()?,
        };
        at += grapheme.len();
        Some((at - grapheme.len(), grapheme))
    })
}

/// The columns that one grapheme takes once it is made printable.
pub fn columns(grapheme: &str) -> usize {
    if grapheme.len() == 1 || grapheme.starts_with(|c| printable(c) != c) { 1 } else { grapheme.width() }
}

/// The words of a text as a search compares them: in lower case, without the commonest endings or the shortest words.
pub fn terms(text: &str) -> impl Iterator<Item = compact_str::CompactString> {
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|it| it.len() > 2 || it.starts_with(|c: char| c.is_ascii_digit()));
    words.map(|word| {
        let mut word = compact_str::CompactString::from_str_to_lowercase(word);
        let stem =
            ["ing", "ed", "es", "s", "e"].iter().find_map(|it| word.strip_suffix(it).filter(|stem| stem.len() > 2));
        word.truncate(stem.map_or(word.len(), str::len));
        word
    })
}

/// The share of their words that two short texts have in common, from 0 to 1.
pub fn likeness(a: &str, b: &str) -> f32 {
    let [a, b] = [a, b].map(|text| terms(text).filter(|word| word != "the").collect::<rustc_hash::FxHashSet<_>>());
    2.0 * a.intersection(&b).count() as f32 / (a.len() + b.len()).max(1) as f32
}

/// The known word that a mistyped one was most likely meant to be, if any is close.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let distances = known.into_iter().map(|it| (strsim::osa_distance(it, &typed), it));
    distances.filter(|(slips, it)| *slips <= it.len().div_ceil(4)).min_by_key(|it| it.0).map(|it| it.1)
}

/// A bit for each letter of a word. Each bit that another word lacks takes an edit, which rules out most pairs cheaply.
pub fn letter_bits(word: &str) -> u64 {
    word.chars().fold(0, |bits, c| bits | 1 << (c as u32 % 64))
}
