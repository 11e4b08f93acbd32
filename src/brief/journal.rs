//! The journal as of a paragraph: one line for each character, place, fact, promise and open thread.

use super::wording::Known;
use crate::ledger::{
    Assertion, Claim, EntityId, EntityKind, Entry, EntryKind, Fate, Note, Passage, Placed, PlacedThread, Record, Status,
};
use crate::manuscript::{Manuscript, capitalise, one_line};

/// What befalls "the parcel" or "the man" is worth a line only if it is told this surely.
const PLAINLY_TOLD: f32 = 0.85;

/// By kind; within a kind the author's notes come first, then whatever came up most recently.
pub fn journal(book: &Manuscript, record: &Record, notes: &[Note], paragraph: u32) -> Vec<Entry> {
    let known = Known::yielding_to(
        book,
        record,
        record.moment(paragraph),
        &Vec::from_iter(notes.iter().map(|it| it.text.as_str())),
    );
    let mut derived = named(&known, paragraph);
    derived.extend(threads(&known, paragraph));
    derived.extend(happenings(&known));
    derived.retain(|entry| !notes.iter().any(|note| note.replaces.as_ref() == Some(&entry.id)));
    let own = notes.iter().filter(|note| !note.text.trim().is_empty());
    let own = own.map(Entry::of_note);
    let mut entries: Vec<Entry> = own.chain(derived).collect();
    entries.sort_by_key(|entry| entry.kind);
    entries
}

fn entry(known: &Known, kind: EntryKind, subject: EntityId, key: &str, text: &str, source: Option<Passage>) -> Entry {
    let entity = known.record.entity(subject);
    let keys = entity.names().filter(|_| subject != EntityId::WORLD).map(str::to_owned).collect();
    Entry { id: known.record.entry_id(subject, key), kind, text: one_line(text), keys, source, by_author: false }
}

fn named(known: &Known, paragraph: u32) -> Vec<Entry> {
    let record = known.record;
    let mut seen: Vec<Option<(Passage, u32)>> = vec![None; record.entities.len()];
    for mention in record.mentions_in(0..paragraph.saturating_add(1)) {
        seen[mention.entity.index()].get_or_insert((mention.passage, 0)).1 = mention.passage.quote.paragraph;
    }
    // In play an entry leads to where it last changed, and whoever only a model has noticed has one too.
    for passage in known
        .facts
        .iter()
        .filter(|_| known.book.options().journal_is_memory)
        .filter_map(|it| Some((it.claim.subject, it.claim.passage?)))
    {
        let (source, last) = seen[passage.0.index()].get_or_insert((passage.1, 0));
        (*source, *last) = (passage.1.max(*source), passage.1.quote.paragraph.max(*last));
    }
    let mut met: Vec<(EntityId, Passage, u32)> = seen
        .iter()
        .enumerate()
        .filter_map(|(at, it)| it.map(|(first, last)| (EntityId::new(at), first, last)))
        .collect();
    met.sort_by_key(|(_, _, last)| std::cmp::Reverse(*last));
    let line = |(id, first, _): (EntityId, Passage, u32)| {
        let (entity, details) = (record.entity(id), known.details(id));
        let kind = match entity.kind {
            _ if id == EntityId::WORLD || entity.mentions < 2 && details.is_empty() => return None,
            EntityKind::Character => EntryKind::Character,
            EntityKind::Place => EntryKind::Place,
            _ => return None,
        };
        let about = if details.is_empty() {
            format!("first in {}", known.book.chapter_of(first.quote.paragraph).label)
        } else {
            details.join("; ")
        };
        Some(entry(known, kind, id, "", &format!("{}: {about}", entity.name), Some(first)))
    };
    met.into_iter().filter_map(line).collect()
}

/// Those still open, the soonest due first.
fn threads(known: &Known, paragraph: u32) -> Vec<Entry> {
    let (book, chapter) = (known.book, known.book.chapter_number(paragraph));
    let has_come = |it: Placed| it.passage.map_or(it.chapter <= chapter, |it| it.quote.paragraph <= paragraph);
    let mut open: Vec<_> =
        known.record.plot.threads.iter().filter(|it| has_come(it.planted) && !it.paid.is_some_and(has_come)).collect();
    open.sort_by_key(|thread| thread.deadline.unwrap_or(u32::MAX));
    let line = |thread: &PlacedThread| {
        let when = match (thread.earliest.filter(|&earliest| earliest > chapter), thread.deadline) {
            (Some(earliest), _) => format!(" (not before {})", book.chapter_label(earliest)),
            (None, Some(due)) => format!(" (due by {})", book.chapter_label(due)),
            (None, None) => String::new(),
        };
        entry(
            known,
            EntryKind::Promise,
            EntityId::WORLD,
            &thread.id,
            &format!("{}{when}", thread.text),
            thread.planted.passage,
        )
    };
    open.into_iter().map(line).collect()
}

fn happenings(known: &Known) -> Vec<Entry> {
    let mut entries = Vec::new();
    let is_scenery = |claim: &Claim| known.record.entity(claim.subject).is_nobodys() && claim.confidence < PLAINLY_TOLD;
    for fact in known.facts.iter().rev().filter(|fact| !is_scenery(fact.claim)) {
        let (claim, name) = (fact.claim, capitalise(known.record.name(fact.claim.subject)));
        let when = known.since(claim);
        let (kind, text) = match &claim.assertion {
            Assertion::Status(Status::Missing | Status::Imprisoned) | Assertion::Fate(Fate::Lost) => {
                (EntryKind::Thread, format!("{name}: {}{when}", fact.value))
            }
            Assertion::Status(Status::Dead) | Assertion::Fate(Fate::Destroyed | Fate::Sold | Fate::GivenAway) => {
                (EntryKind::Fact, format!("{name}: {}{when}", fact.value))
            }
            Assertion::HeldBy { .. } => (EntryKind::Fact, format!("{name}: with {}{when}", fact.value)),
            Assertion::Stated { .. }
                if known.book.options().journal_is_memory
                    && known.record.entity(claim.subject).kind == EntityKind::Object =>
            {
                (EntryKind::Fact, format!("{name}: {}", known.phrase(fact).unwrap_or_default().1))
            }
            Assertion::Knows { matter, knows }
                if known.book.options().journal_is_memory && claim.voice == crate::ledger::Voice::Model =>
            {
                (EntryKind::Fact, format!("{name} {}: {matter}", if *knows { "learnt" } else { "has not learnt" }))
            }
            Assertion::Dated { topic, .. } if topic.is_empty() => {
                (EntryKind::Fact, format!("It is {}{when}", fact.value))
            }
            // A promise ends with whoever made it.
            Assertion::Promise(_) if known.is_dead(claim.subject) => continue,
            Assertion::Promise(text) if claim.subject == EntityId::WORLD => (EntryKind::Thread, text.clone()),
            Assertion::Promise(_) => (EntryKind::Promise, known.statement(fact).unwrap_or_default()),
            _ => match known.statement(fact) {
                Some(text) => (EntryKind::Fact, text),
                None => continue,
            },
        };
        entries.push(entry(known, kind, claim.subject, &fact.attribute, &text, claim.passage));
    }
    entries
}
