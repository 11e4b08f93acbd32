//! A sheet's sentences, read for looks, ages and kinship by the same reader as the prose.

use std::ops::Range;

use super::sheets::Sheet;
use super::words::{has, is_in_plain_words, words};
use crate::ledger::{Assertion, Canon, CanonEntity, CanonFact, EntityKind, Moment};
use crate::manuscript::{Manuscript, as_markdown, ends_sentence, sentence_ends};
use crate::reader::{Given, ReadOptions, Reader, is_kinship};

/// A note that has more is a history, and no sheet.
const MOST_SENTENCES: usize = 200;
const TOPICS: [&str; 14] = [
    "eyes", "eyed", "hair", "haired", "beard", "scar", "old", "aged", "handed", "tall", "short", "built", "painted",
    "walls",
];

/// A sentence that the reader can take alone. A sheet leaves out its subject, or calls them “she”.
fn with_subject(name: &str, sentence: &str) -> String {
    let (first, rest) = sentence.split_once(' ').unwrap_or((sentence, ""));
    let lowered = format!("{} {rest}", first.to_lowercase());
    let whole = match first.to_lowercase().as_str() {
        _ if name.is_empty() => sentence.to_owned(),
        "she" | "he" => format!("{name} {rest}"),
        "her" | "his" => format!("{name}'s {rest}"),
        "she's" | "he's" | "she’s" | "he’s" => format!("{name} is {rest}"),
        "is" | "has" => format!("{name} {lowered}"),
        _ if words(sentence).take(4).any(|word| word == "scar")
            && !sentence.contains(name.split(' ').next().unwrap_or(name)) =>
        {
            format!("{name} has a {}", lowered.trim_start_matches("a "))
        }
        "a" | "an" => format!("{name} is {lowered}"),
        _ if words(sentence).take(2).any(|word| is_kinship(&word))
            && rest.contains("of ")
            && first.starts_with(char::is_alphabetic)
            && is_kinship(&first.to_lowercase()) =>
        {
            format!("{name} is the {lowered}")
        }
        _ => sentence.to_owned(),
    };
    if ends_sentence(&whole) { whole } else { whole + "." }
}

fn is_female_pronoun(word: &str) -> Option<bool> {
    match word {
        "she" | "her" => Some(true),
        "he" | "his" => Some(false),
        _ => None,
    }
}

/// Whether a sentence has someone in it who is not its sheet's subject, and whom “she” may then mean.
fn has_another(sheet: &Sheet, sentence: &str) -> bool {
    let all: Vec<&str> = sentence.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let is_name = |pair: &[&str]| {
        let is_place = ["in", "at", "on", "from", "the"].contains(&pair[0]) || pair[0].starts_with(char::is_uppercase);
        pair[1].starts_with(char::is_uppercase) && !sheet.name.contains(pair[1]) && !is_place
    };
    all.windows(2).any(is_name) || has("companion", sentence) || words(sentence).any(|word| is_kinship(&word))
}

/// Each fact, with the bytes of the note that it comes from.
pub fn read(source: &str, sheets: &[Sheet]) -> Vec<(CanonFact, Range<usize>)> {
    let (mut text, mut origins) = (String::new(), Vec::new());
    for sheet in sheets {
        let mut is_female = None;
        for field in sheet.fields.iter().filter(|field| field.is_description()) {
            let (mut start, mut follows_another) = (0, false);
            let ends: Vec<_> = sentence_ends(&field.value, 0..field.value.len()).collect();
            for (end, next) in ends.into_iter().chain([(field.value.len(), 0)]) {
                let sentence = field.value[std::mem::replace(&mut start, next)..end].trim();
                let is_of_use = words(sentence)
                    .any(|word| TOPICS.contains(&word.as_str()) || is_kinship(&word) || word.parse::<u8>().is_ok());
                let own_word = words(sentence).next().and_then(|word| is_female_pronoun(&word));
                let is_anothers = own_word.is_some_and(|own| follows_another || *is_female.get_or_insert(own) != own);
                follows_another = has_another(sheet, sentence) || follows_another && own_word.is_some();
                if is_of_use
                    && !is_anothers
                    && !has("hedge", sentence)
                    && !sentence.contains(['?', '"', '“'])
                    && origins.len() < MOST_SENTENCES
                {
                    let own = source[field.bytes.clone()].find(sentence).map(|at| field.bytes.start + at);
                    origins.push((text.len(), own.map_or(field.bytes.clone(), |at| at..at + sentence.len())));
                    let sentence = if field.label.starts_with("scar") && !sentence.contains("car") {
                        format!("scar on the {sentence}")
                    } else {
                        sentence.into()
                    };
                    text += &format!("{}\n\n* * *\n\n", as_markdown(&with_subject(&sheet.name, &sentence)));
                }
            }
        }
    }
    if origins.is_empty() {
        return Vec::new();
    }
    let declared = |sheet: &Sheet| CanonEntity {
        id: None,
        name: sheet.name.clone(),
        kind: sheet.stated_kind.or(sheet.likely_kind).unwrap_or(EntityKind::Character),
        aliases: sheet.aliases.clone(),
        gender: None,
    };
    let canon =
        Canon { entities: sheets.iter().filter(|it| !it.name.is_empty()).map(declared).collect(), ..Canon::default() };
    let book = Manuscript::of_prose(&text);
    let record = Reader::default().read(&book, &Given::of(&canon), ReadOptions::WHOLE).unwrap_or_default();
    let mut all = Vec::new();
    for fact in record.facts(Moment::END) {
        let Some(passage) = fact.claim.passage else { continue };
        let is_of_now = !words(book.quote(passage.quote))
            .any(|word| ["was", "were", "at", "since", "ago"].contains(&word.as_str()));
        let has_relative = words(book.text(passage.quote.paragraph)).any(|word| is_kinship(&word));
        let lasts = match &fact.claim.assertion {
            Assertion::Looks { .. } => !has_relative,
            Assertion::Kin { of, .. } => of.is_some_and(|of| record.entity(of).is_named),
            Assertion::Age(_) => is_of_now && !has_relative,
            _ => false,
        };
        let origin = origins.partition_point(|(start, _)| *start <= book.bytes(passage.quote).1.start).checked_sub(1);
        let name = record.name(fact.claim.subject);
        let is_someone = record.entity(fact.claim.subject).is_named
            && (!is_in_plain_words(name) || sheets.iter().any(|sheet| sheet.name == name));
        if let Some(origin) = origin
            && lasts
            && is_someone
        {
            let (entity, category) = (Some(name.into()), Some(fact.category));
            let own =
                CanonFact { entity, category, attribute: fact.attribute, value: fact.value, ..CanonFact::default() };
            all.push((own, origins[origin].1.clone()));
        }
    }
    all
}
