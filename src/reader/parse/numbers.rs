//! Joins the words of a number into one token: "two hundred and twelve", "four-and-twenty", "a dozen".

use super::Token;
use crate::manuscript::small_number;

#[derive(Clone, Copy)]
enum Part {
    Small(u32),
    Times(u32),
}

/// The value of one word, and whether it is an ordinal.
fn part(word: &str) -> Option<(Part, bool)> {
    if word.starts_with(|c: char| c.is_ascii_digit()) {
        let digits = word.trim_end_matches(char::is_alphabetic);
        let ordinal = ["st", "nd", "rd", "th"].contains(&&word[digits.len()..]);
        let value = digits.replace(',', "").parse().ok()?;
        if !(ordinal || digits.len() == word.len()) {
            return None;
        }
        return Some((Part::Small(value), ordinal));
    }
    // Most words are ruled out by their first letters.
    if !matches!(
        word.as_bytes(),
        [b'o', b'n', ..]
            | [b't', b'w' | b'h' | b'e', ..]
            | [b'f', b'o' | b'i', ..]
            | [b's', b'i' | b'e', ..]
            | [b'e', b'i' | b'l', ..]
            | [b'n', b'i', ..]
            | [b'h', b'u', ..]
            | [b'd', b'o', b'z', ..]
            | [b'm', b'i', b'l', ..]
    ) {
        return None;
    }
    match word {
        "the" | "that" | "they" | "this" | "there" | "them" | "then" | "their" | "for" | "on" => None,
        "dozen" => Some((Part::Times(12), false)),
        "hundred" => Some((Part::Times(100), false)),
        "thousand" => Some((Part::Times(1000), false)),
        "million" => Some((Part::Times(1_000_000), false)),
        _ if word.contains('-') => {
            let pieces =
                word.split('-').filter(|piece| *piece != "and").map(small_number).collect::<Option<Vec<_>>>()?;
            let [(a, false), (b, ordinal)] = pieces[..] else { return None };
            // "Four-thirty" is a time of day.
            (a.max(b) >= 20 && a.min(b) < 10 && (a > b || word.contains("-and-")))
                .then_some((Part::Small(a + b), ordinal))
        }
        _ => small_number(word).map(|(value, ordinal)| (Part::Small(value), ordinal)),
    }
}

/// The number that starts the tokens: its value, whether it is an ordinal, and how many tokens it takes.
fn read(tokens: &[Token]) -> Option<(u32, bool, usize)> {
    let at = |index: usize| part(&tokens.get(index)?.word);
    let mut used = usize::from(tokens[0].word == "a");
    let (mut total, mut group, mut ordinal) = match at(used)? {
        (Part::Times(_), _) => (0u32, 1u32, false),
        _ if used == 1 => return None,
        (Part::Small(value), ordinal) => {
            used = 1;
            (0, value, ordinal)
        }
    };
    while !ordinal {
        let joined = usize::from(tokens.get(used).is_some_and(|token| token.word == "and"));
        let round = group % 100 == 0 && total + group > 0;
        match at(used + joined) {
            Some((Part::Times(by), _)) if joined == 0 && by >= 1000 && total == 0 => {
                (total, group) = (group.checked_mul(by)?, 0)
            }
            Some((Part::Times(by), _)) if joined == 0 && (1..100).contains(&group) && by < 1000 => group *= by,
            Some((Part::Small(value), is_ordinal))
                if value < 100 && !tokens[used + joined].word.starts_with(char::is_numeric) =>
            {
                let tens_then_unit = joined == 0 && group % 10 == 0 && group % 100 >= 20 && value < 10;
                let unit_and_tens = joined == 1 && (1..10).contains(&group) && value >= 20 && value % 10 == 0;
                if !(round || tens_then_unit || unit_and_tens) {
                    break;
                }
                (group, ordinal) = (group.checked_add(value)?, is_ordinal);
            }
            _ => break,
        }
        used += joined + 1;
    }
    Some((total.checked_add(group)?, ordinal, used))
}

pub fn join(tokens: &mut Vec<Token>) {
    let (mut from, mut to) = (0, 0);
    while from < tokens.len() {
        let number = read(&tokens[from..]);
        let used = number.map_or(1, |(_, _, used)| used);
        let end = tokens[from + used - 1].end;
        tokens.swap(from, to);
        if let Some((value, ordinal, _)) = number {
            (tokens[to].number, tokens[to].ordinal, tokens[to].end) = (Some(value), ordinal, end);
            if used > 1 {
                tokens[to].word = compact_str::format_compact!("{value}");
            }
        }
        (from, to) = (from + used, to + 1);
    }
    tokens.truncate(to);
}
