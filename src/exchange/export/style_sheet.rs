//! What a copy editor needs from the record and the prose.

use std::collections::BTreeMap;

use crate::brief::Known;
use crate::engine::Analysis;
use crate::formats::inline::without_marks;
use crate::formats::style_sheet::{Listed, StyleSheet};
use crate::ledger::{Assertion, EntityId, EntityKind, Moment};
use crate::manuscript::{Manuscript, capitalise, grouped};

/// British spellings and their American forms, as endings or whole words.
const VARIANTS: [(&str, &str); 12] = [
    ("our", "or"),
    ("oured", "ored"),
    ("ourite", "orite"),
    ("ise", "ize"),
    ("ised", "ized"),
    ("ising", "izing"),
    ("tre", "ter"),
    ("elled", "eled"),
    ("elling", "eling"),
    ("ence", "ense"),
    ("grey", "gray"),
    ("wards", "ward"),
];

/// Words that the book writes in more than one way: with a hyphen and without, or both British and American.
fn spellings(book: &Manuscript) -> Vec<Listed> {
    let mut counts: BTreeMap<String, (usize, u32)> = BTreeMap::new();
    for at in 0..book.paragraphs.len() as u32 {
        let words = book.text(at).split(|c: char| !c.is_alphabetic() && c != '-').flat_map(|it| it.split("--"));
        for it in words.map(|it| it.trim_matches('-')).filter(|it| it.len() > 3) {
            counts.entry(it.to_lowercase()).or_insert((0, at)).0 += 1;
        }
    }
    let pair = |word: &String| {
        // In a short word the ending is the word: "four" and "for".
        let respelt = VARIANTS.iter().filter_map(|(ours, theirs)| {
            Some(format!("{}{theirs}", word.strip_suffix(ours).filter(|stem| stem.len() > 2 || *ours == "grey")?))
        });
        let mut others = respelt.chain(word.contains('-').then(|| word.replace('-', "")));
        let mut forms = [counts.get_key_value(word)?, others.find_map(|it| counts.get_key_value(&it))?];
        forms.sort_by_key(|(_, (count, _))| std::cmp::Reverse(*count));
        let [(usual, (most, _)), (other, (fewest, at))] = forms;
        let details = vec![format!("{} against {}", grouped(*most), grouped(*fewest))];
        Some(Listed {
            name: usual.clone(),
            also: vec![other.clone()],
            details,
            first: Some(book.chapter_of(*at).label.clone()),
        })
    };
    counts.keys().filter_map(pair).collect()
}

pub fn of(analysis: &Analysis) -> StyleSheet {
    let Analysis { book, record, work, .. } = analysis;
    let (known, label) = (Known::at(book, record, Moment::END), |at: u32| book.chapter_of(at).label.clone());
    let mut firsts = vec![None; record.entities.len()];
    for it in record.mentions.iter().rev() {
        firsts[it.entity.index()] = Some(it.passage.quote.paragraph);
    }
    let named = |kinds: &[EntityKind]| {
        let listed = |id: EntityId| {
            let (entity, mut details) = (record.entity(id), known.details(id));
            let notes = work.canon.notes.iter().filter_map(|it| it.text.strip_prefix(&format!("{}: ", entity.name)));
            details.extend(notes.map(String::from));
            let is_listed =
                entity.is_named && kinds.contains(&entity.kind) && (entity.mentions > 1 || !details.is_empty());
            is_listed.then(|| Listed {
                name: entity.name.clone(),
                also: entity.aliases.clone(),
                details,
                first: firsts[id.index()].map(label),
            })
        };
        let mut all: Vec<Listed> = (0..record.entities.len()).map(EntityId::new).filter_map(listed).collect();
        all.sort_by_cached_key(|it| it.name.to_lowercase());
        all
    };
    let event = |it: crate::insight::timeline::Happening| Listed {
        name: capitalise(&it.what),
        details: vec![without_marks(book.quote(it.passage.quote))],
        first: Some(label(it.passage.quote.paragraph)),
        ..Listed::default()
    };
    let rules = known.facts.iter().filter(|it| matches!(it.claim.assertion, Assertion::Rule(_))).map(|it| Listed {
        name: it.value.clone(),
        details: Vec::from_iter(it.claim.locked.then(|| "locked".into())),
        first: it.claim.paragraph().map(label),
        ..Listed::default()
    });
    StyleSheet {
        version: 1,
        title: work.title.clone(),
        cast: named(&[EntityKind::Character]),
        places: named(&[EntityKind::Place]),
        spellings: named(&[EntityKind::Organisation, EntityKind::Object, EntityKind::Other])
            .into_iter()
            .chain(spellings(book))
            .collect(),
        timeline: analysis.timeline().into_iter().map(event).collect(),
        rules: rules.collect(),
    }
}
