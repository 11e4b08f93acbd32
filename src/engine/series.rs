//! Starting a book from the final state of those before it.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Analysis;
use crate::ledger::{Assertion, Canon, CanonEntity, CanonFact, Citation, EntityId, EntityKind, Fact, Moment};
use crate::project::{Contents, EarlierBook};
use crate::reader::Reader;

/// A later book's word takes the place of an earlier's, and this book's own record of both.
pub fn inherit(canon: &mut Canon, contents: &Contents) {
    for book in contents.earlier.iter().flatten().rev() {
        let legacy = book.legacy.get_or_init(|| legacy_of(book));
        add_to_cast(canon, legacy.entities.iter());
        let settled: FxHashSet<_> = canon.facts.iter().filter(|it| it.from.is_none()).map(CanonFact::matter).collect();
        let is_new = |fact: &&CanonFact| fact.attribute == "rule" || !settled.contains(&fact.matter());
        let inherited: Vec<CanonFact> = legacy.facts.iter().filter(is_new).cloned().collect();
        canon.facts.splice(0..0, inherited);
    }
}

pub(super) fn cast_entry(it: &crate::ledger::Entity) -> CanonEntity {
    CanonEntity { id: None, name: it.name.clone(), kind: it.kind, aliases: it.aliases.clone(), gender: it.gender }
}

/// Each that has no name which the cast list already has.
pub(super) fn add_to_cast<'a>(canon: &mut Canon, new: impl Iterator<Item = &'a CanonEntity>) {
    let names = |it: &CanonEntity| std::iter::once(it.name.clone()).chain(it.aliases.clone()).collect::<Vec<_>>();
    let taken: FxHashSet<String> = canon.entities.iter().flat_map(names).collect();
    canon.entities.extend(new.filter(|it| !names(it).iter().any(|name| taken.contains(name))).cloned());
}

fn legacy_of(book: &EarlierBook) -> Canon {
    let Analysis { work, book, record, .. } = &Analysis::of(&book.contents, &mut Reader::default());
    // Unnamed things are this book's own, and time passes between books.
    let lasts = |fact: &&Fact| match fact.claim.assertion {
        Assertion::Age(_)
        | Assertion::At { .. }
        | Assertion::Dated { .. }
        | Assertion::Promise(_)
        | Assertion::Settles(_)
        | Assertion::Called(_) => false,
        _ => fact.claim.subject == EntityId::WORLD || !record.entity(fact.claim.subject).is_nobodys(),
    };
    let with_phrases: Vec<&CanonFact> = work.canon.facts.iter().filter(|it| !it.broken_by.is_empty()).collect();
    let carried = |fact: &Fact| {
        let quote = fact.claim.passage.map(|passage| passage.quote);
        let place =
            quote.map_or(work.title.clone(), |it| format!("{}, {}", work.title, book.chapter_of(it.paragraph).label));
        let written = with_phrases.iter().find(|it| it.value == fact.value);
        CanonFact {
            entity: (fact.claim.subject != EntityId::WORLD).then(|| record.name(fact.claim.subject).into()),
            category: Some(fact.category),
            attribute: if matches!(fact.claim.assertion, Assertion::Rule(_)) {
                fact.label()
            } else {
                fact.attribute.clone()
            },
            value: fact.value.clone(),
            locked: fact.claim.locked,
            broken_by: written.map(|it| it.broken_by.clone()).unwrap_or_default(),
            cited: Some(Arc::new(Citation {
                book: work.title.clone(),
                place,
                location: quote.map(|it| book.locate(it)),
                is_note: false,
            })),
            ..CanonFact::default()
        }
    };
    let facts: Vec<CanonFact> = record.facts(Moment::END).iter().filter(lasts).map(carried).collect();
    let subjects: FxHashSet<&String> = facts.iter().filter_map(|it| it.entity.as_ref()).collect();
    let matters =
        |it: &&crate::ledger::Entity| it.is_named && it.kind != EntityKind::Other && subjects.contains(&it.name);
    Canon { entities: record.entities.iter().filter(matters).map(cast_entry).collect(), facts, ..Canon::default() }
}
