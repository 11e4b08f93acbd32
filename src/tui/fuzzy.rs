//! Narrowing a list by what is typed.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Without capitals, accents or curly apostrophes.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.to_lowercase().nfd().filter(|&c| !is_combining_mark(c)).map(|c| if c == '’' { '\'' } else { c }).collect()
}

/// Lower is better: the query as whole words, as part of a word, its words in any order, its letters in order.
pub fn rank(label: &str, query: &str) -> Option<usize> {
    let starts = |at: usize| !label[..at].ends_with(char::is_alphanumeric);
    let standing = |(at, _): (usize, &str)| {
        usize::from(!starts(at)) * 2 + usize::from(label[at + query.len()..].starts_with(char::is_alphanumeric))
    };
    if let Some(best) = label.match_indices(query).map(standing).min() {
        return Some(best);
    }
    if query.split(' ').all(|word| label.contains(word)) {
        let is_whole = |word: &str| label.split(|c: char| !c.is_alphanumeric()).any(|own| own == word);
        return Some(4 + query.split(' ').filter(|word| !is_whole(word)).count());
    }
    let spread = |(start, _): (usize, &str)| {
        let mut letters = label[start..].char_indices();
        query.chars().filter(|c| *c != ' ').try_fold(0, |_, c| letters.find(|(_, own)| *own == c).map(|(at, _)| at))
    };
    let least = label.match_indices(query.chars().next()?).filter(|(at, _)| starts(*at)).filter_map(spread).min()?;
    (least <= 4 * query.len() + 4).then_some(100 + least)
}
