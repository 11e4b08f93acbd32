//! The numbers that headings use: 12, XII, Twelve, Twenty-first.

const UNITS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
                     sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const IRREGULAR_ORDINALS: [(&str, u32); 7] =
    [("first", 1), ("second", 2), ("third", 3), ("fifth", 5), ("eighth", 8), ("ninth", 9), ("twelfth", 12)];

/// The value of one lower-case number word below a hundred, and whether it is an ordinal.
pub fn small_number(word: &str) -> Option<(u32, bool)> {
    let place = |list: &str, word: &str| list.split(' ').position(|it| it == word).map(|at| at as u32);
    let cardinal = |word: &str| place(UNITS, word).or_else(|| place(TENS, word).map(|at| 20 + 10 * at));
    if let Some(value) = cardinal(word) {
        return Some((value, false));
    }
    let irregular = IRREGULAR_ORDINALS.iter().find(|(ordinal, _)| *ordinal == word).map(|(_, value)| *value);
    let tens = || cardinal(&format!("{}y", word.strip_suffix("ieth")?));
    irregular.or_else(tens).or_else(|| cardinal(word.strip_suffix("th")?)).map(|value| (value, true))
}

/// The number that the text starts with, and the text after it.
pub(super) fn leading_number(text: &str) -> Option<(u32, &str)> {
    let (word, mut rest) = split_word(text);
    if let Some(number) = word.parse().ok().filter(|number| *number < 10_000).or_else(|| roman(word)) {
        return Some((number, rest));
    }
    let (mut total, _) = small_number(&word.to_lowercase())?;
    while let Some(tail) = rest.strip_prefix([' ', '-']) {
        let (word, after) = split_word(tail);
        let word = word.to_lowercase();
        match small_number(&word) {
            Some((value, _)) if total >= 20 && total % 10 == 0 && (value < 10 || total % 100 == 0) => total += value,
            None if word == "hundred" && total < 10 => total *= 100,
            None if word == "and" && total >= 100 => {}
            _ => break,
        }
        rest = after;
    }
    Some((total, rest))
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_alphanumeric()).unwrap_or(text.len()))
}

/// Stops short of D and M, which spell words more often than chapter numbers.
fn roman(word: &str) -> Option<u32> {
    const STEPS: [(&str, u32); 9] =
        [("C", 100), ("XC", 90), ("L", 50), ("XL", 40), ("X", 10), ("IX", 9), ("V", 5), ("IV", 4), ("I", 1)];
    if word.len() > 12 {
        return None;
    }
    let upper = word.to_ascii_uppercase();
    let (mut rest, mut total) = (upper.as_str(), 0);
    for (letters, value) in STEPS {
        while let Some(after) = rest.strip_prefix(letters) {
            (rest, total) = (after, total + value);
        }
    }
    (rest.is_empty() && total > 0).then_some(total)
}
