//! The record as it bears on one chunk of the book: what is known of all who are in it, and every rule of the world.

use rustc_hash::FxHashSet;

use crate::ledger::{
    Assertion, Canon, Category, Claim, EntityId, Entry, Fact, Frame, Moment, Passage, Record, Status, Voice, stable_id,
};
use crate::manuscript::{Chunk, Manuscript, one_line, terms};

/// In bytes. Knowledge, promises and dates pile up without end, so only this much of them goes, the nearest in wording.
const PASSING_MATTERS: usize = 5000;

#[derive(Clone, Debug)]
pub struct Held {
    /// Changes only with what it says.
    pub id: String,
    /// What it is about: a name, or a heading such as "Rules of the world".
    pub heading: String,
    pub text: String,
    /// "ch 3, said".
    pub source: String,
    pub passage: Option<Passage>,
    pub by_author: bool,
    pub is_open_thread: bool,
    pub is_passing: bool,
}

impl Held {
    fn of(book: &Manuscript, record: &Record, fact: &Fact) -> Held {
        let claim = fact.claim;
        let (heading, text) = match &claim.assertion {
            Assertion::Rule(rule) => ("Rules of the world", rule.clone()),
            _ if claim.subject == EntityId::WORLD && fact.category == Category::WorldRules => {
                ("Rules of the world", format!("{}: {}", fact.label(), fact.value))
            }
            Assertion::Promise(thread) if claim.subject == EntityId::WORLD => ("Open threads", thread.clone()),
            _ if claim.subject == EntityId::WORLD => ("The story", format!("{}: {}", fact.label(), fact.value)),
            _ => (record.name(claim.subject), format!("{}: {}", fact.label(), fact.value)),
        };
        let place = claim.paragraph().map(|at| format!("ch {}", book.chapter_number(at)));
        let how = match claim.frame {
            _ if claim.locked => Some("locked"),
            _ if claim.cited.is_some() && !claim.is_authors_own() => Some("earlier book"),
            _ if claim.voice == Voice::Author => Some("author"),
            _ if claim.confidence < crate::ledger::CONFIDENT => Some("unsure"),
            Frame::Narration => None,
            Frame::Dialogue => Some("said"),
            Frame::Perception => Some("believed"),
            Frame::OtherTime => Some("of the past"),
        };
        let is_open_thread = matches!(claim.assertion, Assertion::Promise(_));
        let by_author = claim.voice == Voice::Author;
        Held {
            id: record.fact_id(claim).unwrap_or_default(),
            heading: heading.into(),
            text,
            source: place.into_iter().chain(how.map(String::from)).collect::<Vec<_>>().join(", "),
            passage: claim.passage,
            by_author,
            is_open_thread,
            is_passing: !by_author
                && (fact.category == Category::Timeline || matches!(claim.assertion, Assertion::Knows { .. })),
        }
    }

    fn authored(id: String, heading: &str, text: String) -> Held {
        let (heading, text, source) = (heading.into(), one_line(&text), "author".into());
        Held { id, heading, text, source, passage: None, by_author: true, is_open_thread: false, is_passing: false }
    }
}

/// Those named in some paragraphs or made claims about there, and whatever else the record knows by a word of theirs.
pub fn entities_in(book: &Manuscript, record: &Record, paragraphs: std::ops::Range<u32>) -> FxHashSet<EntityId> {
    let words: FxHashSet<_> = paragraphs.clone().flat_map(|at| terms(book.text(at))).collect();
    let mentioned = record.mentions_in(paragraphs.clone()).iter().map(|it| it.entity);
    let concerned = record.claims_in(paragraphs).iter().map(|it| it.subject);
    let is_meant = |id: &EntityId| {
        let entity = record.entity(*id);
        (entity.mentions == 0 || !entity.is_named)
            && terms(&entity.name).last().is_some_and(|word| words.contains(&word))
    };
    let described = (0..record.entities.len()).map(EntityId::new).filter(is_meant);
    mentioned.chain(concerned).chain(described).chain([EntityId::WORLD, record.narrator]).collect()
}

pub(super) fn is_worth_holding(record: &Record, claim: &Claim) -> bool {
    let is_scenery = record.entity(claim.subject).is_nobodys() && claim.confidence < 0.85;
    let is_loose_date = matches!(&claim.assertion, Assertion::Dated { topic, .. } if !topic.is_empty());
    !matches!(claim.assertion, Assertion::Settles(_) | Assertion::Ends { .. })
        && (claim.voice == Voice::Model || !is_scenery && !is_loose_date)
}

/// As of just before the chunk, in the order of telling, with those under one heading together.
pub fn held_against(book: &Manuscript, record: &Record, canon: &Canon, chunk: &Chunk) -> Vec<Held> {
    let (start, present) = (chunk.paragraphs.start, entities_in(book, record, chunk.paragraphs.clone()));
    let is_before = |it: &Claim| it.paragraph().is_none_or(|at| at < start || it.voice == Voice::Author && at == start);
    let mut facts = record.facts_where(|it| present.contains(&it.subject) && is_before(it));
    // A death is doubted if the dead go on to appear. Whether that is a flashback or the very slip is for the judge.
    let is_death = |it: &Claim| it.voice == Voice::Model && it.assertion == Assertion::Status(Status::Dead);
    let doubted = record.borderline_facts_where(|it| is_death(it) && present.contains(&it.subject) && is_before(it));
    let is_recorded =
        |it: &Fact| facts.iter().any(|own| own.claim.subject == it.claim.subject && own.attribute == it.attribute);
    let doubted: Vec<Fact> = doubted.into_iter().filter(|it| !is_recorded(it)).collect();
    facts.extend(doubted);
    let facts = facts.iter().filter(|it| is_worth_holding(record, it.claim));
    let (mut passing, mut held): (Vec<Held>, Vec<Held>) =
        facts.map(|it| Held::of(book, record, it)).partition(|it| it.is_passing);
    let text: Vec<&str> = chunk.paragraphs.clone().map(|at| book.text(at)).collect();
    let text = text.join("\n");
    let words: FxHashSet<_> = terms(&text).collect();
    passing.sort_by_cached_key(|it| {
        let (shared, all) =
            terms(&it.text).fold((0, 1), |(shared, all), word| (shared + usize::from(words.contains(&word)), all + 1));
        std::cmp::Reverse((100 * shared / all, it.passage))
    });
    let mut room = PASSING_MATTERS;
    held.extend(
        passing.into_iter().filter(|it| room.checked_sub(it.text.len() + 12).map(|left| room = left).is_some()),
    );
    let now = book.chapter_number(record.plot.time_of(start));
    for (secret, entry) in record.plot.secrets.iter().zip(&canon.secrets) {
        let unaware =
            secret.known.iter().filter(|(who, at)| present.contains(who) && at.is_none_or(|it| it.chapter > now));
        held.extend(unaware.map(|(who, _)| {
            Held::authored(entry.entry_id(), record.name(*who), format!("does not yet know of {}", secret.name))
        }));
    }
    let is_called = |note: &&crate::ledger::Note| {
        let entry = Entry::of_note(note);
        !entry.text.is_empty() && (entry.keys.is_empty() || entry.key_in(&text).is_some())
    };
    held.extend(
        canon
            .notes
            .iter()
            .filter(is_called)
            .map(|it| Held::authored(it.entry_id(), "The author's notes", it.text.clone())),
    );
    let headings: Vec<String> = held.iter().map(|it| it.heading.clone()).collect();
    held.sort_by_cached_key(|it| {
        (it.heading != "Rules of the world", headings.iter().position(|own| *own == it.heading))
    });
    held
}

/// Every promise and thread still open when the book ends, and who made it.
pub fn open_at_the_end(book: &Manuscript, record: &Record) -> Vec<Held> {
    let facts = record.facts(Moment::END);
    facts
        .iter()
        .filter(|it| it.claim.voice == Voice::Model)
        .map(|it| Held::of(book, record, it))
        .filter(|it| it.is_open_thread)
        .collect()
}

/// The same for the same facts, wherever in the book they were told.
pub fn fingerprint(held: &[Held]) -> String {
    let mut ids: Vec<String> = held.iter().map(|it| format!("{} {}", it.id, it.heading)).collect();
    ids.sort_unstable();
    stable_id(&ids.iter().map(String::as_str).collect::<Vec<_>>())
}
