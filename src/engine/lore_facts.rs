//! Reading imported lore, and a card's description, for the facts that the story is then held to.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use aho_corasick::AhoCorasick;
use regex::Regex;
use rustc_hash::FxHashSet;

use super::series::cast_entry;
use crate::brief::Macros;
use crate::formats::{card, world_info};
use crate::ledger::{Assertion, Canon, CanonEntity, CanonFact, CharacterCard, Citation, Cued, Fact, Moment, Status};
use crate::manuscript::{Location, Manuscript, one_line};
use crate::project::{CARD, Work};
use crate::reader::{Given, ReadOptions, Reader};

/// How many books' facts are kept from one reading of a story to the next.
const MOST_KEPT: usize = 32;

/// Headings under which an entry goes on about its own subject.
const SECTIONS: [&str; 7] = ["appearance", "description", "physical", "profile", "overview", "details", "info"];
/// Words by which lore tells what is only said, or only so at times.
const HEDGES: [&str; 12] = [
    "believ",
    "rumo",
    "said to",
    "presum",
    "legend",
    "thought to",
    "suppos",
    "claim",
    "pretend",
    "disguis",
    " form",
    "when ",
];

#[derive(Default)]
struct Learnt {
    entities: Vec<CanonEntity>,
    /// Each with the id of its entry.
    facts: Vec<(String, CanonFact)>,
    /// Finds each word of a name, and tells whose it is.
    finder: Option<(AhoCorasick, Vec<usize>)>,
}

/// Looks and ages as cards list them: `Eyes: green`, `Age(31)`, `"amber eyes", "pink hair"`.
static LISTED: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let labelled =
        r#"(?m)(?:^|[\[{();,.*+|-] *| )(eyes?|hair|age|status)(?: colou?r)?\** *[:=(][ *"]*([a-z0-9 -]{1,30})"#;
    Regex::new(&format!(r#"(?i){labelled}|[\[(=:,;+"] *([a-z]+(?:[ -][a-z]+){{0,2}}) (eyes|hair) *(?:[\]),;"]|$)"#))
        .ok()
});

/// Whom an entry is about: its title, or else its first key, if that is written as a name.
fn subject(entry: &Cued) -> Option<String> {
    let is_name = |text: &String| {
        (1..=4).contains(&text.split(' ').count()) && text.split(' ').all(|it| it.starts_with(char::is_uppercase))
    };
    let title = Some(one_line(&entry.title))
        .filter(|title| entry.keys.iter().any(|key| title.to_lowercase().contains(key.trim().to_lowercase().as_str())));
    title.into_iter().chain(entry.keys.first().map(|it| one_line(it))).find(is_name)
}

/// An entry as paragraphs that the reader can take, each with the entry's own words that it stands for.
fn paragraphs(entry: &Cued, macros: &Macros) -> Vec<(String, String)> {
    let (mut all, mut name) = (Vec::new(), subject(entry));
    // Example dialogue and asides to the model state nothing.
    for line in entry
        .content
        .lines()
        .map(str::trim)
        .filter(|it| !it.is_empty() && !it.contains("{{user}}:") && !it.contains("{{char}}:"))
    {
        let text = one_line(&macros.expand(line, 0)).trim_start_matches(['#', '-', ' ']).to_owned();
        // A name on a line of its own heads what is said of someone else, and a section's heading is as likely as that.
        let head = text.trim_matches(|c: char| !c.is_alphanumeric());
        if head.split(' ').count() <= 3
            && head.split(' ').all(|it| it.starts_with(char::is_uppercase) && it.chars().all(char::is_alphabetic))
        {
            name = subject(entry)
                .filter(|own| own.contains(head) || SECTIONS.iter().any(|it| head.to_lowercase().contains(it)));
            continue;
        }
        let Some(name) = &name else {
            all.push((text, line.into()));
            continue;
        };
        let is_list = !crate::manuscript::ends_sentence(line)
            || line.starts_with('[')
            || line.split(' ').take(2).any(|it| it.contains(':'));
        for found in LISTED.iter().filter(|_| is_list).flat_map(|it| it.captures_iter(line)) {
            let [part, value] = [found.get(1).or(found.get(4)), found.get(2).or(found.get(3))]
                .map(|it| it.map_or("", |it| it.as_str()).trim().to_lowercase());
            let said = match part.as_str() {
                "status" if ["dead", "deceased"].contains(&value.as_str()) => format!("{name} died."),
                "status" => continue,
                "age" => format!("{name} is {} years old.", value.split(' ').next().unwrap_or_default()),
                part => format!("{name} has {value} {}.", if part == "eye" { "eyes" } else { part }),
            };
            all.push((said, found[0].trim_matches(|c: char| !c.is_alphanumeric()).into()));
        }
        let (first, rest) = text.split_once(' ').unwrap_or_default();
        let said = match first {
            "A" | "An" if all.is_empty() => format!("{name} is {} {rest}", first.to_lowercase()),
            "She" | "He" => format!("{name} {rest}"),
            "Her" | "His" => format!("{name}'s {rest}"),
            _ => text.clone(),
        };
        all.push((said, line.into()));
    }
    all
}

/// The words as the JSON file has them, so that its text between `start` and `end` is the quote.
fn locate(file: &str, json: &str, entry: &Cued, words: &str) -> Option<Location> {
    let escaped = |text: &str| serde_json::to_string(text).map(|it| it[1..it.len() - 1].to_owned()).unwrap_or_default();
    let (quote, from) = (escaped(words), json.find(&escaped(&entry.content)).unwrap_or(0));
    let before = &json[..from + json[from..].find(&quote)?];
    let (start, column) = (before.chars().count(), before.rsplit('\n').next()?.chars().count() + 1);
    let (end, line) = (start + quote.chars().count(), before.matches('\n').count() + 1);
    Some(Location { file: file.into(), chapter: 0, paragraph: 0, start, end, quote, line, column })
}

fn learn(file: &str, json: &str, macros: &Macros) -> Learnt {
    let parsed = serde_json::from_str(json).unwrap_or_default();
    let described = card::read(&parsed).filter(|_| file == CARD).map(|it| Cued {
        keys: vec![it.name.clone()],
        title: it.name,
        content: it.description,
        ..Cued::default()
    });
    let entries: Vec<Cued> =
        world_info::entries(file, &parsed).into_iter().filter(|it| !it.is_disabled).chain(described).collect();
    let (mut text, mut origins) = (String::new(), Vec::new());
    for entry in &entries {
        for (said, written) in paragraphs(entry, macros) {
            origins.push((text.len(), entry, written));
            text += &format!("{said}\n\n");
        }
        text += "* * *\n\n";
    }
    let named = entries
        .iter()
        .filter_map(subject)
        .filter(|name| text.contains(&format!("{name} has ")) || text.contains(&format!("{name} is ")));
    let declare =
        |name: String| CanonEntity { id: None, name, kind: Default::default(), aliases: Vec::new(), gender: None };
    let (book, canon) =
        (Manuscript::of_prose(&text), Canon { entities: named.map(declare).collect(), ..Canon::default() });
    let record = Reader::default().read(&book, &Given::of(&canon), ReadOptions::WHOLE).unwrap_or_default();
    let lasts = |fact: &&Fact| {
        let kept = matches!(
            fact.claim.assertion,
            Assertion::Looks { .. } | Assertion::Kin { .. } | Assertion::Age(_) | Assertion::Status(Status::Dead)
        );
        let said = fact.claim.passage.map_or(String::new(), |it| book.quote(it.quote).to_lowercase());
        let disputes = |(_, attribute, value): (_, String, String)| attribute == fact.attribute && value != fact.value;
        let is_disputed = || {
            record
                .claims
                .iter()
                .filter(|it| it.subject == fact.claim.subject)
                .filter_map(|it| record.describe(it))
                .any(disputes)
        };
        kept && record.entity(fact.claim.subject).is_named
            && !HEDGES.iter().any(|it| said.contains(it))
            && !is_disputed()
    };
    let carried = |fact: &Fact| {
        let quote = fact.claim.passage?.quote;
        let (_, entry, written) =
            &origins[origins.partition_point(|it| it.0 <= book.bytes(quote).1.start).checked_sub(1)?];
        let words = Some(book.quote(quote))
            .filter(|it| written.contains(it))
            .unwrap_or(&written[..written.floor_char_boundary(200)]);
        let title = Some(one_line(&entry.title))
            .filter(|it| !it.is_empty())
            .or(entry.keys.first().cloned())
            .unwrap_or_default();
        let place = format!("the {} “{title}”", if file == CARD { "card" } else { "lore entry" });
        let cited = Some(Arc::new(Citation {
            book: file.into(),
            place,
            location: locate(file, json, entry, words),
            is_note: false,
        }));
        let (entity, category) = (Some(record.name(fact.claim.subject).into()), Some(fact.category));
        Some((
            entry.id.clone(),
            CanonFact {
                entity,
                category,
                attribute: fact.attribute.clone(),
                value: fact.value.clone(),
                cited,
                ..CanonFact::default()
            },
        ))
    };
    let facts: Vec<_> = record.facts(Moment::END).iter().filter(lasts).filter_map(carried).collect();
    let known: FxHashSet<&str> = facts.iter().flat_map(|(_, it)| subjects(it)).collect();
    let entities: Vec<CanonEntity> =
        record.entities.iter().filter(|it| known.contains(it.name.as_str())).map(cast_entry).collect();
    let words = entities
        .iter()
        .enumerate()
        .flat_map(|(at, it)| it.name.split(' ').filter(|it| it.len() > 2 && *it != "The").map(move |word| (word, at)));
    let (words, owners): (Vec<_>, Vec<_>) = words.unzip();
    Learnt { finder: AhoCorasick::new(words).ok().map(|it| (it, owners)), entities, facts }
}

pub(super) fn subjects(fact: &CanonFact) -> impl Iterator<Item = &str> {
    fact.entity.as_deref().into_iter().chain(fact.attribute.strip_prefix("relation to "))
}

fn learnt(file: &str, json: &Arc<String>, macros: &Macros) -> Arc<Learnt> {
    type Kept = ((String, Arc<String>, Macros), Arc<Learnt>);
    static KEPT: Mutex<Vec<Kept>> = Mutex::new(Vec::new());
    let (key, kept) =
        ((file.to_owned(), json.clone(), macros.clone()), || KEPT.lock().unwrap_or_else(PoisonError::into_inner));
    let known = kept().iter().find(|it| it.0 == key).map(|it| it.1.clone());
    known.unwrap_or_else(|| {
        let (own, mut kept) = (Arc::new(learn(file, json, macros)), kept());
        kept.truncate(MOST_KEPT);
        kept.insert(0, (key, own.clone()));
        own
    })
}

/// Adds what the lore says of whoever the story names. The author's own facts, and their edits to an entry, come first.
pub fn overlay(work: &mut Work) {
    let books: Vec<_> =
        work.lore.iter().cloned().chain((!work.card.is_empty()).then(|| (CARD.into(), work.card.clone()))).collect();
    for (file, json) in books {
        let (learnt, canon) = (learnt(&file, &json, &character_of(work).1), &mut work.canon);
        let Some((finder, owners)) = &learnt.finder else { continue };
        let hits = work.files.iter().flat_map(|file| finder.find_overlapping_iter(file.text.as_str()));
        let named: FxHashSet<&str> = hits.map(|hit| learnt.entities[owners[hit.pattern()]].name.as_str()).collect();
        let settled: FxHashSet<_> = canon.facts.iter().map(CanonFact::matter).collect();
        let replaced: FxHashSet<&String> = canon.notes.iter().filter_map(|it| it.replaces.as_ref()).collect();
        let holds = |(id, fact): &&(String, CanonFact)| {
            fact.entity.as_deref().is_some_and(|it| named.contains(it))
                && !replaced.contains(id)
                && !settled.contains(&fact.matter())
        };
        let facts: Vec<CanonFact> = learnt.facts.iter().filter(holds).map(|it| it.1.clone()).collect();
        let needed: FxHashSet<&str> = facts.iter().flat_map(subjects).collect();
        super::series::add_to_cast(canon, learnt.entities.iter().filter(|it| needed.contains(it.name.as_str())));
        canon.facts.splice(0..0, facts);
    }
}

/// The card of a played story, and the macros that name its character and its player.
pub fn character_of(work: &crate::project::Work) -> (CharacterCard, Macros) {
    let card = serde_json::from_str(&work.card).ok().as_ref().and_then(card::read).unwrap_or_default();
    let character = if card.name.is_empty() { "the narrator" } else { &card.name };
    let macros = Macros::new(character, &card, &work.play.clone().unwrap_or_default());
    (card, macros)
}
