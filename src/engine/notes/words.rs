//! The words by which a sheet is understood, and telling a name from a heading.

use std::sync::LazyLock;

use crate::formats::inline::without_marks;
use crate::ledger::EntityKind;
use crate::manuscript::{WordLists, capitalise, one_line};
use crate::reader::is_ordinary_word;

const PARTICLES: [&str; 14] =
    ["of", "the", "de", "del", "der", "van", "von", "la", "le", "di", "da", "al", "bin", "ap"];

pub fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// Whether `words.txt` has a word, in lower case, in a class.
pub fn is_a(class: &str, word: &str) -> bool {
    static WORDS: LazyLock<WordLists> = LazyLock::new(|| WordLists::parse(include_str!("words.txt")));
    WORDS.has_singular_or_plural(class, word)
}

pub fn has(class: &str, text: &str) -> bool {
    words(text).any(|word| is_a(class, &word))
}

/// What a heading, a tag or a path says that its subjects are. Its last such word counts.
pub fn kind_in(text: &str) -> Option<EntityKind> {
    let kinds = [
        ("character", EntityKind::Character),
        ("place", EntityKind::Place),
        ("organisation", EntityKind::Organisation),
    ];
    words(text).filter_map(|word| kinds.iter().find(|(class, _)| is_a(class, &word)).map(|it| it.1)).last()
}

fn says_nothing(word: &str) -> bool {
    ["label", "character", "place", "organisation"].iter().any(|class| is_a(class, word))
}

/// Whether a name could as well be a heading, such as “Fighting Style”.
pub fn is_in_plain_words(name: &str) -> bool {
    words(name).all(|word| is_ordinary_word(&word) || says_nothing(&word) || is_a("elsewhere", &word))
}

/// Text as a name, if it is written as one. A nickname in quotation marks comes apart from it.
pub fn as_name(text: &str) -> Option<(String, Option<String>)> {
    let text = one_line(&without_marks(text).replace(['“', '”'], "\""));
    let (name, nickname) = match text.split('"').collect::<Vec<_>>()[..] {
        [before, nickname, after] if !before.trim().is_empty() => {
            (format!("{before} {after}"), Some(nickname.to_owned()))
        }
        _ => (text.replace('"', ""), None),
    };
    let mut name = one_line(name.trim_matches(|c: char| !c.is_alphanumeric()));
    if !name.contains(char::is_lowercase) && name.len() > 3 {
        name = name.split(' ').map(|word| capitalise(&word.to_lowercase())).collect::<Vec<_>>().join(" ");
    }
    let is_word = |word: &str| {
        word.starts_with(char::is_uppercase) && word.chars().all(|c| c.is_alphanumeric() || "'’-.".contains(c))
            || PARTICLES.contains(&word)
    };
    let parts: Vec<&str> = name.split(' ').collect();
    let is_possessive = parts.iter().any(|word| word.ends_with("'s") || word.ends_with("’s"));
    let is_name = parts.len() <= 5 && parts.iter().all(|word| is_word(word)) && name.contains(char::is_uppercase);
    (is_name && !is_possessive && !words(&name).all(|word| says_nothing(&word))).then_some((name, nickname))
}

/// The name in a title such as “Character Profile: Mara Voss” or “Mara Voss (the keeper)”.
pub fn name_in(title: &str) -> Option<(String, Option<String>)> {
    let title = without_marks(title).replace(" - ", "—");
    let title = title.trim_start_matches(|c: char| !c.is_alphabetic() && !"\"“".contains(c));
    let candidates = title.split([':', '—', '–', '(', ',', '|']).take(2).filter_map(|part| {
        let mut parts: Vec<&str> = part.split_whitespace().collect();
        let is_label = |word: &str| {
            is_a("label", &word.to_lowercase()) && word != "The" || is_a("character", &word.to_lowercase())
        };
        while parts.pop_if(|word| is_label(word)).is_some() {}
        let lead = parts.iter().take_while(|word| is_label(word)).count();
        as_name(&parts[lead..].join(" ")).filter(|_| !part.contains(')'))
    });
    candidates.min_by_key(|(name, _)| is_in_plain_words(name))
}
