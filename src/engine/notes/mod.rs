//! The author's notes as the story's bible: their sheets give names and facts, and the prose is held to them.

mod fields;
mod sentences;
mod sheets;
mod words;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use aho_corasick::AhoCorasick;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ledger::{CanonEntity, CanonFact, Category, Citation, EntityKind};
use crate::manuscript::files::stem;
use crate::manuscript::{Location, Manuscript};
use crate::project::Work;
use crate::reader::is_ordinary_word;
use fields::Said;
use sheets::Field;

/// Of a sheet that nothing but its name shows to be one.
const MOST_LINES: usize = 30;

/// What one note says.
#[derive(Default)]
struct Learnt {
    /// Each with whether it is surely someone, even if the prose has not named them yet.
    entities: Vec<(CanonEntity, bool)>,
    facts: Vec<CanonFact>,
}

fn learn(path: &str, text: &Arc<String>) -> Learnt {
    let cited = |bytes: Range<usize>| {
        let (place, location) = (format!("your note “{}”", stem(path)), Some(Location::in_file(path, text, bytes)));
        Some(Arc::new(Citation { book: path.into(), place, location, is_note: true }))
    };
    let (mut sheets, mut learnt) = (sheets::read(path, text), Learnt::default());
    // In a long text that only has a name for its title, “her eyes” may be anyone's.
    for sheet in sheets.iter_mut().filter(|sheet| !sheet.name.is_empty() && sheet.fields.len() > MOST_LINES) {
        if sheet.stated_kind.or(sheet.likely_kind).is_none() && !sheet.fields.iter().any(Field::is_personal) {
            sheet.fields.retain(|field| !field.label.is_empty());
        }
    }
    for sheet in sheets.iter().filter(|sheet| !sheet.name.is_empty()) {
        let (name, aliases) = (sheet.name.clone(), sheet.aliases.clone());
        let mut entity = CanonEntity { id: None, name, kind: EntityKind::Character, aliases, gender: None };
        let mut facts = Vec::new();
        for field in &sheet.fields {
            let fact = |entity: &str, attribute: String, value, category| CanonFact {
                entity: Some(entity.into()),
                category: Some(category),
                attribute,
                value,
                cited: cited(field.bytes.clone()),
                ..CanonFact::default()
            };
            for said in field.said() {
                match said {
                    Said::Alias(alias) => entity.aliases.push(alias),
                    Said::Gender(gender) => entity.gender = entity.gender.or(Some(gender)),
                    Said::Fact { attribute, value, category } => {
                        facts.push(fact(&sheet.name, attribute.into(), value, category))
                    }
                    Said::Kin { who, relation } => {
                        facts.push(fact(&who, format!("relation to {}", sheet.name), relation, Category::Relationships))
                    }
                }
            }
        }
        let personal = sheet.fields.iter().filter(|field| field.is_personal()).count();
        let has_looks = facts.iter().any(|fact| fact.category == Some(Category::Appearance));
        let by_fields = (personal > 0 || has_looks && sheet.likely_kind.is_none()).then_some(EntityKind::Character);
        if let Some(kind) = sheet.stated_kind.or(by_fields).or(sheet.likely_kind) {
            let is_sure = sheet.stated_kind.is_some() || personal > 0 && !words::is_in_plain_words(&sheet.name);
            // A place's `parent` is the place that it is in.
            let is_of_people =
                |fact: &CanonFact| fact.category == Some(Category::Relationships) || fact.attribute == "fate";
            facts.retain(|fact| kind == EntityKind::Character || !is_of_people(fact));
            learnt.entities.push((CanonEntity { kind, ..entity }, is_sure));
            learnt.facts.extend(facts);
        }
    }
    // Sentences under nobody's name are read only in a note that is about the cast.
    if words::kind_in(path).is_none() && !words::has("settled", path) {
        sheets.retain(|sheet| !sheet.name.is_empty());
    }
    for (fact, bytes) in sentences::read(text, &sheets) {
        let is_listed = learnt.entities.iter().any(|(it, _)| Some(&it.name) == fact.entity.as_ref());
        if let Some(sheet) = sheets.iter().find(|sheet| !is_listed && Some(&sheet.name) == fact.entity.as_ref()) {
            let (name, aliases) = (sheet.name.clone(), sheet.aliases.clone());
            let is_person = fact.attribute != "color" && fact.attribute != "material";
            if is_person {
                learnt
                    .entities
                    .push((CanonEntity { id: None, name, kind: EntityKind::Character, aliases, gender: None }, false));
            }
        }
        learnt.facts.push(CanonFact { cited: cited(bytes), ..fact });
    }
    learnt
}

/// Each note is read again only when it changes.
fn learn_all(notes: &[(String, Arc<String>)]) -> Vec<Arc<Learnt>> {
    type Kept = FxHashMap<String, (Arc<String>, Arc<Learnt>)>;
    static KEPT: Mutex<Option<Kept>> = Mutex::new(None);
    let kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner).take().unwrap_or_default();
    let learnt = |(path, text): &(String, Arc<String>)| match kept.get(path) {
        Some((known, learnt)) if known == text => learnt.clone(),
        _ => Arc::new(learn(path, text)),
    };
    let all: Vec<Arc<Learnt>> = notes.par_iter().map(learnt).collect();
    let now = notes.iter().zip(&all).map(|((path, text), learnt)| (path.clone(), (text.clone(), learnt.clone())));
    *KEPT.lock().unwrap_or_else(PoisonError::into_inner) = Some(now.collect());
    all
}

/// Of some names, those that the prose has: whole, or by a word that is only a name.
fn named_in<'a>(book: &Manuscript, names: impl Iterator<Item = &'a str>) -> FxHashSet<&'a str> {
    let mut signs: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for name in names {
        let own = name.split(' ').filter(|word| word.len() > 2 && !is_ordinary_word(&word.to_lowercase()));
        for sign in own.chain([name.trim_start_matches("The ")]) {
            signs.entry(sign).or_default().push(name);
        }
    }
    let Ok(finder) = AhoCorasick::new(signs.keys()) else { return FxHashSet::default() };
    let mut is_found = vec![false; signs.len()];
    for text in book.prose.iter().map(|prose| prose.text.as_str()) {
        for hit in finder.find_overlapping_iter(text) {
            let (before, after) = (&text[..hit.start()], &text[hit.end()..]);
            // An ordinary word has a capital at the start of any sentence.
            let is_ordinary = || is_ordinary_word(&text[hit.range()].to_lowercase());
            let is_found = &mut is_found[hit.pattern()];
            *is_found = *is_found
                || !before.ends_with(char::is_alphanumeric)
                    && !after.starts_with(char::is_alphanumeric)
                    && (before.trim_end_matches(' ').ends_with(|c: char| c.is_lowercase() || c == ',')
                        || !is_ordinary());
        }
    }
    signs.into_values().zip(is_found).filter(|(_, is_found)| *is_found).flat_map(|(names, _)| names).collect()
}

/// One entry for each person, though several notes are about them under shorter and longer names.
fn merged(mut entities: Vec<CanonEntity>) -> Vec<CanonEntity> {
    entities.sort_by_key(|entity| std::cmp::Reverse(entity.name.split(' ').count()));
    let mut all: Vec<CanonEntity> = Vec::new();
    for entity in entities {
        let is_same = |known: &&mut CanonEntity| {
            let is_within = entity.name.split(' ').all(|word| known.name.split(' ').any(|it| it == word));
            known.name == entity.name
                || known.kind == entity.kind
                    && (is_within || known.aliases.contains(&entity.name) && entity.aliases.contains(&known.name))
        };
        match &mut all.iter_mut().filter(is_same).collect::<Vec<_>>()[..] {
            [known] => {
                known.gender = known.gender.or(entity.gender);
                known.aliases.extend(entity.aliases.into_iter().chain([entity.name]));
            }
            _ => all.push(entity),
        }
    }
    // A name that two people have is nobody's alias.
    let mut bearers: FxHashMap<String, FxHashSet<usize>> = FxHashMap::default();
    for (at, entity) in all.iter().enumerate() {
        for name in entity.aliases.iter().chain([&entity.name]) {
            bearers.entry(name.clone()).or_default().insert(at);
        }
    }
    for entity in &mut all {
        let mut seen = FxHashSet::from_iter([entity.name.clone()]);
        entity.aliases.retain(|alias| bearers[alias].len() == 1 && seen.insert(alias.clone()));
    }
    all
}

/// Two colours that share a word, such as “dark brown” and “brown”, are one.
fn agree(a: &CanonFact, b: &CanonFact) -> bool {
    let spelt = |fact: &CanonFact| fact.value.replace("gray", "grey").replace("blonde", "blond");
    words::words(&spelt(a)).any(|word| words::words(&spelt(b)).any(|it| it == word))
}

/// Adds what the notes say. The cast list and the facts in `story/` come first.
pub fn overlay(work: &mut Work, book: &Manuscript) {
    if work.notes.is_empty() {
        return;
    }
    let learnt = learn_all(&work.notes);
    let (entities, facts) = (|| learnt.iter().flat_map(|it| &it.entities), || learnt.iter().flat_map(|it| &it.facts));
    let names = entities().flat_map(|(it, _)| it.aliases.iter().chain([&it.name])).map(String::as_str);
    let named = named_in(book, names.chain(facts().flat_map(super::lore_facts::subjects)));
    let matters = |(it, is_sure): &&(CanonEntity, bool)| {
        *is_sure || it.aliases.iter().chain([&it.name]).any(|name| named.contains(name.as_str()))
    };
    let cast = merged(entities().filter(matters).map(|(it, _)| it.clone()).collect());
    let mut main_names: FxHashMap<&str, &str> = FxHashMap::default();
    for entity in cast.iter().chain(&work.canon.entities) {
        let own = || entity.aliases.iter().chain([&entity.name]);
        let sheets: Vec<&str> = own().filter_map(|name| main_names.get(name.as_str()).copied()).collect();
        main_names.extend(own().map(String::as_str).chain(sheets).map(|name| (name, entity.name.as_str())));
    }
    let main_name = |name: &str| {
        let own = main_names.get(name).map(|own| main_names.get(own).unwrap_or(own).to_string());
        own.or(named.contains(name).then(|| name.into()))
    };
    let settled: FxHashSet<_> = work
        .canon
        .facts
        .iter()
        .filter(|it| it.from.is_none())
        .map(|it| (it.entity.as_deref().and_then(main_name), it.attribute.replace("colour", "color").replace(' ', "_")))
        .collect();
    let mut by_matter: BTreeMap<(String, String), Vec<CanonFact>> = BTreeMap::new();
    for fact in facts() {
        let attribute = match fact.attribute.strip_prefix("relation to ") {
            Some(other) => main_name(other).map(|other| format!("relation to {other}")),
            None => Some(fact.attribute.clone()),
        };
        let Some((entity, attribute)) = fact.entity.as_deref().and_then(main_name).zip(attribute) else { continue };
        if !settled.contains(&(Some(entity.clone()), attribute.replace(' ', "_"))) {
            let own = CanonFact { entity: Some(entity.clone()), attribute: attribute.clone(), ..fact.clone() };
            by_matter.entry((entity, attribute)).or_default().push(own);
        }
    }
    let mut kept = Vec::new();
    for ((entity, attribute), mut facts) in by_matter {
        let is_checked = attribute == "age" || attribute.ends_with("_color");
        match facts.iter().find(|other| is_checked && !agree(&facts[0], other)) {
            Some(other) => work.warnings.push(disagreement(&entity, &facts[0], other)),
            None => kept.push(facts.swap_remove(0)),
        }
    }
    super::series::add_to_cast(&mut work.canon, cast.iter());
    work.canon.facts.splice(0..0, kept);
}

fn disagreement(entity: &str, one: &CanonFact, other: &CanonFact) -> String {
    let [here, there] = [one, other].map(|fact| {
        let place = fact.cited.as_ref().and_then(|cited| cited.location.as_ref());
        place.map_or(fact.value.clone(), |it| format!("{} in {}, line {}", fact.value, it.file, it.line))
    });
    format!("{entity}'s {} is {here}, but {there}, so the prose is held to neither", one.attribute.replace('_', " "))
}

#[cfg(test)]
mod tests;
