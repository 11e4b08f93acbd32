//! Scores every fact for a scene that is about to be written, and takes the best within a budget.

use rustc_hash::{FxHashMap, FxHashSet};

use super::held::{entities_in, is_worth_holding};
use super::wording::Known;
use crate::ledger::{
    Assertion, Category, EntityId, EntityKind, Entry, Fact, Moment, Note, Pin, Placed, Record, Voice, has_word,
    stable_id,
};
use crate::manuscript::{Manuscript, capitalise, counted, one_line, terms};

/// A fact under this has nothing to do with the scene, and is not sent even if there is room.
const UNRELATED: f32 = 0.3;
/// The paragraphs before the scene that say who is likely to be in it.
const LAST_PARAGRAPHS: u32 = 10;

/// Where a scene stands, and what is known of it.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    /// From 1.
    pub chapter: u32,
    /// The first paragraph that is not yet told.
    pub at: u32,
    /// For a scene out of order, the paragraph that it takes place just before.
    pub before: Option<u32>,
    pub outline: &'a str,
    pub instruction: &'a str,
    /// Any other words that say who will be in it.
    pub expected: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Rules,
    People,
    Relationships,
    Things,
    Unknown,
    Promises,
    Notes,
    Timeline,
}

#[derive(Clone, Debug)]
pub struct Scored {
    /// The same whatever its value is, so that a pin outlasts a change.
    pub id: String,
    pub section: Section,
    /// The card that it goes on, if any.
    pub owner: String,
    pub words: String,
    /// From 1. 0 is from the start.
    pub chapter: u32,
    pub score: f32,
    pub reasons: Vec<String>,
    pub is_sent: bool,
    is_always_sent: bool,
}

impl Scored {
    pub fn text(&self) -> String {
        if self.owner.is_empty() { self.words.clone() } else { format!("{}: {}", self.owner, self.words) }
    }

    fn new(id: String, section: Section, words: String, score: f32, reason: impl Into<String>) -> Scored {
        let (owner, words, reasons) = (String::new(), one_line(&words), vec![reason.into()]);
        Scored { id, section, owner, words, chapter: 0, score, reasons, is_sent: false, is_always_sent: false }
    }

    fn raise(&mut self, by: f32, reason: impl Into<String>) {
        self.score += by;
        self.reasons.push(reason.into());
    }
}

struct Scorer<'a> {
    known: Known<'a>,
    scene: &'a Scene<'a>,
    /// Those who are expected, each with how surely and why.
    expected: FxHashMap<EntityId, (f32, &'static str)>,
    words: FxHashSet<crate::ledger::Term>,
    /// The chapter that is the scene's present.
    now: u32,
    /// The chapters, from 1, in which a model has found facts.
    read: FxHashSet<u32>,
}

impl Scene<'_> {
    fn moment(&self) -> Moment {
        let told = self.at.checked_sub(1);
        // Before the first paragraph only the author's facts hold, and those are told at 0 too.
        Moment { told: told.unwrap_or(0), story_time: self.before.map(|it| it.saturating_sub(1)) }
    }

    fn expected(&self, book: &Manuscript, record: &Record) -> FxHashMap<EntityId, (f32, &'static str)> {
        let lately = self.at.saturating_sub(LAST_PARAGRAPHS)..self.at;
        let lately = if self.before.is_some() { 0..0 } else { lately };
        let mut all: FxHashMap<_, _> =
            entities_in(book, record, lately).into_iter().map(|id| (id, (0.3, "in the last paragraphs"))).collect();
        for (text, why) in
            [(self.expected, "close by"), (self.outline, "in the outline"), (self.instruction, "in your instruction")]
        {
            let words: FxHashSet<_> = terms(text).collect();
            if !text.is_empty() {
                for (at, entity) in record.entities.iter().enumerate() {
                    let id = EntityId::new(at);
                    let is_own_word =
                        |word: &str| word.len() > 3 && has_word(text, word) && record.find(word).contains(&id);
                    let is_meant = if entity.is_named {
                        entity.names().any(|name| has_word(text, name)) || entity.name.split(' ').any(is_own_word)
                    } else {
                        terms(&entity.name).last().is_some_and(|word| words.contains(&word))
                    };
                    if is_meant {
                        all.insert(id, (if entity.is_named { 0.5 } else { 0.3 }, why));
                    }
                }
            }
        }
        all.remove(&EntityId::WORLD);
        all
    }
}

impl Scorer<'_> {
    fn shared_words(&self, text: &str) -> usize {
        terms(text).filter(|word| word.len() > 3 && self.words.contains(word)).collect::<FxHashSet<_>>().len()
    }

    /// Its section, its words, the other entity that it concerns, and what its kind is worth.
    fn worded(&self, fact: &Fact) -> Option<(Section, String, Option<EntityId>, f32)> {
        let (record, claim, value) = (self.known.record, fact.claim, &fact.value);
        let (name, is_person) =
            (record.name(claim.subject), record.entity(claim.subject).kind == EntityKind::Character);
        let other = ["relation to ", "view of "].iter().find_map(|words| fact.attribute.strip_prefix(words));
        let other_id = other.and_then(|name| record.find(name).first().copied());
        Some(match (&claim.assertion, other) {
            (Assertion::Kin { of, .. }, Some(other)) => {
                (Section::Relationships, format!("{name} is {other}'s {value}"), *of, 0.3)
            }
            (_, Some(other)) if fact.attribute.starts_with("view") => {
                (Section::Relationships, format!("{name} views {other} as: {value}"), other_id, 0.3)
            }
            (_, Some(other)) => (Section::Relationships, format!("{name} is to {other}: {value}"), other_id, 0.3),
            (Assertion::Promise(_), _) if self.known.is_dead(claim.subject) => return None,
            (Assertion::Promise(_), _) if claim.subject == EntityId::WORLD => {
                (Section::Promises, format!("Open: {value}"), None, 0.35)
            }
            (Assertion::Promise(_), _) => (Section::Promises, format!("{name} has promised: {value}"), None, 0.2),
            (Assertion::Knows { matter, knows: false }, _) => {
                (Section::Unknown, format!("{name} does not know: {matter}"), None, 0.3)
            }
            (Assertion::Knows { matter, .. }, _) => (Section::People, format!("knows: {matter}"), None, 0.1),
            // The reader takes some long sentences of speech for rules, and a writer would obey them.
            (Assertion::Rule(_), _) if value.len() > 100 && !matches!(claim.voice, Voice::Author | Voice::Model) => {
                (Section::Rules, value.clone(), None, 0.05)
            }
            _ if fact.category == Category::WorldRules => (
                Section::Rules,
                self.known.statement(fact).unwrap_or(format!("{name}, {}: {value}", fact.label())),
                None,
                0.8,
            ),
            _ if claim.subject == EntityId::WORLD => {
                (Section::Timeline, format!("{}: {value}", fact.label()), None, 0.2)
            }
            (Assertion::Status(_), _) if value != "alive" => (Section::People, value.to_uppercase(), None, 0.7),
            (Assertion::Fate(_), _) if value != "restored" => (Section::Things, value.to_uppercase(), None, 0.35),
            (assertion, _) => {
                let holder = if let Assertion::HeldBy { holder, .. } = assertion { Some(*holder) } else { None };
                let worth = if matches!(assertion, Assertion::At { .. }) {
                    0.1
                } else if is_person {
                    0.25
                } else {
                    0.15
                };
                (if is_person { Section::People } else { Section::Things }, self.known.phrase(fact)?.1, holder, worth)
            }
        })
    }

    fn fact(&self, fact: &Fact) -> Option<Scored> {
        let (Known { book, record, .. }, claim) = (&self.known, fact.claim);
        let ((section, words, other, worth), entity) = (self.worded(fact)?, record.entity(claim.subject));
        let kind = match section {
            Section::Rules => "a rule of the world".into(),
            _ if matches!(claim.assertion, Assertion::Status(_)) => "a status".into(),
            Section::Promises => "still open".into(),
            _ => fact.category.key().replace('_', " "),
        };
        let mut own = Scored::new(record.entry_id(fact.claim.subject, &fact.attribute), section, words, worth, kind);
        let has_card = matches!(section, Section::People | Section::Things);
        own.owner = if has_card { capitalise(&entity.name) } else { String::new() };
        own.chapter = claim.paragraph().map_or(0, |at| book.chapter_number(at));
        let concerned = [claim.subject].into_iter().chain(other).filter_map(|id| Some((id, self.expected.get(&id)?)));
        let concerned = concerned.max_by(|a, b| a.1.0.total_cmp(&b.1.0));
        if let Some((id, (surely, why))) = concerned {
            own.raise(*surely, format!("{} is {why}", record.entity(id).short_name));
        }
        let shared = self.shared_words(&own.words);
        if shared > 0 {
            own.raise(0.08 * shared.min(3) as f32, format!("shares {} with the scene", counted(shared, "word")));
        }
        let is_related = concerned.is_some() || shared > 0 || claim.subject == EntityId::WORLD;
        if own.chapter > 0 && own.chapter + 3 >= self.now {
            own.raise(if is_related || !fact.history.is_empty() { 0.15 } else { 0.04 }, "from the last three chapters");
        }
        if claim.voice == Voice::Author && is_related {
            own.raise(0.1, "your own");
        }
        // Of the many dead in a long book, those who mattered come first.
        own.score += (entity.mentions as f32).ln_1p() / 200.0;
        let is_guessed = !entity.is_named
            && claim.subject != EntityId::WORLD
            && !matches!(claim.voice, Voice::Author | Voice::Model);
        if is_guessed && self.read.contains(&own.chapter) {
            own.raise(-0.7 * own.score, "the model that read its chapter passed it over");
        }
        if matches!(claim.assertion, Assertion::At { .. }) && own.chapter > 0 && own.chapter + 2 < self.now {
            own.raise(-0.7 * own.score, "likely to have changed since");
        }
        if claim.locked {
            own.is_always_sent = is_related;
            own.raise(if is_related { 2.0 } else { 0.5 }, "locked");
        }
        Some(own)
    }

    fn plot(&self) -> Vec<Scored> {
        let (Known { record, .. }, chapter, mut all) = (&self.known, self.scene.chapter, Vec::new());
        for secret in &record.plot.secrets {
            let (name, id) = (&secret.name, |who: &str| stable_id(&[who, &secret.name]));
            if let Some(first) = secret.established.filter(|it| it.chapter > chapter) {
                let words = format!("Nothing may refer to {name} before chapter {}", first.chapter);
                all.push(Scored::new(id(""), Section::Unknown, words, 0.9, "a secret still to come"));
            }
            for (who, learnt) in &secret.known {
                let (person, is_expected) = (record.name(*who), self.expected.contains_key(who));
                let (words, worth) = match learnt.map(|it| it.chapter) {
                    Some(at) if at < self.now => (format!("{person} knows of {name}"), 0.1),
                    Some(at) if at == self.now => (format!("{person} learns of {name} in this chapter"), 0.5),
                    _ => (format!("{person} does not know of {name}"), 0.4),
                };
                let mut own = Scored::new(id(person), Section::Unknown, words, worth, "a secret");
                if is_expected {
                    own.raise(0.5, format!("{person} is expected"));
                }
                all.push(own);
            }
        }
        let has_come = |it: Placed| it.passage.map_or(it.chapter < chapter, |it| it.quote.paragraph < self.scene.at);
        for thread in record.plot.threads.iter().filter(|it| !it.paid.is_some_and(has_come)) {
            let (terms, worth, why) = match (thread.earliest.filter(|&it| it > chapter), thread.deadline) {
                _ if thread.planted.chapter > chapter => continue,
                (Some(earliest), _) => {
                    (format!("Must NOT be resolved before chapter {earliest}"), 0.9, "may not resolve yet")
                }
                (_, Some(due)) if due <= chapter => ("Must be resolved in this chapter".into(), 1.2, "due now"),
                (_, Some(due)) => {
                    (format!("Open, due by chapter {due}"), if due <= chapter + 3 { 0.7 } else { 0.5 }, "still open")
                }
                (None, None) => ("Open".into(), 0.5, "still open"),
            };
            let id = record.entry_id(EntityId::WORLD, &thread.id);
            all.push(Scored::new(id, Section::Promises, format!("{terms}: {}", thread.text), worth, why));
        }
        all
    }

    fn note(&self, entry: &Entry) -> Scored {
        let mut own = Scored::new(entry.id.clone(), Section::Notes, entry.text.clone(), 0.45, "your note");
        let is_expected = |key: &&String| self.known.record.find(key).iter().any(|id| self.expected.contains_key(id));
        let named = entry.key_in(self.scene.outline).or(entry.key_in(self.scene.instruction));
        if let Some(key) = named.or(entry.keys.iter().find(is_expected).map(String::as_str)) {
            own.raise(0.6, format!("called up by “{key}”"));
        }
        own
    }
}

/// Every fact that holds for the scene, the best first. Those that are sent come to at most `bytes`, but for the
/// locked and the pinned.
pub fn scored(
    book: &Manuscript,
    record: &Record,
    notes: &[Note],
    pins: &[Pin],
    scene: &Scene,
    mut bytes: usize,
) -> Vec<Scored> {
    let scorer = Scorer {
        known: Known::at(book, record, scene.moment()),
        scene,
        expected: scene.expected(book, record),
        words: [scene.outline, scene.instruction, scene.expected].into_iter().flat_map(terms).collect(),
        read: record
            .claims
            .iter()
            .filter(|it| it.voice == Voice::Model)
            .map(|it| book.chapter_number(it.told()))
            .collect(),
        now: scene.before.map_or(scene.chapter, |at| if at == 0 { 0 } else { book.chapter_number(at) }),
    };
    let is_struck = |id: &str| notes.iter().any(|note| note.replaces.as_deref() == Some(id));
    let holds = |it: &&Fact| {
        let is_restated = it.claim.voice != Voice::Author && is_struck(&record.entry_id(it.claim.subject, ""));
        (scene.at > 0 || it.claim.passage.is_none()) && is_worth_holding(record, it.claim) && !is_restated
    };
    let facts = scorer.known.facts.iter().filter(holds).filter_map(|it| scorer.fact(it));
    let written = notes.iter().map(Entry::of_note).filter(|it| !it.text.is_empty()).map(|it| scorer.note(&it));
    let mut all: Vec<Scored> = facts.chain(scorer.plot()).filter(|it| !is_struck(&it.id)).chain(written).collect();
    let pin = |id: &str| pins.iter().find(|pin| pin.fact == id).map(|pin| !pin.dropped);
    for own in all.iter_mut().filter(|it| pin(&it.id) == Some(true)) {
        own.is_always_sent = true;
        own.raise(1.0, "pinned");
    }
    all.sort_by(|a, b| {
        b.is_always_sent.cmp(&a.is_always_sent).then(b.score.total_cmp(&a.score)).then(b.chapter.cmp(&a.chapter))
    });
    let mut carded = FxHashSet::default();
    for own in &mut all {
        let size = own.words.len() + 4 + if carded.contains(&own.owner) { 0 } else { own.owner.len() };
        let cut = if pin(&own.id) == Some(false) {
            Some("dropped by you")
        } else if own.is_always_sent {
            None
        } else if own.score < UNRELATED {
            Some("cut as unrelated")
        } else {
            (size > bytes).then_some("cut for lack of room")
        };
        own.reasons.extend(cut.map(String::from));
        own.is_sent = cut.is_none();
        if own.is_sent {
            bytes = bytes.saturating_sub(size);
            carded.insert(own.owner.clone());
        }
    }
    all
}

/// The facts that are sent, as a writer reads them. `summaries` are of the last few chapters, each with its number.
pub fn render(facts: &[Scored], summaries: &[(u32, String)], present: &str) -> String {
    use Section::*;
    let headings = [
        (Rules, "Rules of the world"),
        (People, "Characters"),
        (Relationships, "Relationships"),
        (Things, "Places and things"),
        (Unknown, "Who knows what"),
        (Promises, "Promises and threads"),
        (Notes, "The author's notes"),
    ];
    let within = |section| facts.iter().filter(move |it| it.is_sent && it.section == section);
    let mut text = String::new();
    for (section, heading) in headings {
        let mut lines: Vec<(&str, String)> = Vec::new();
        for fact in within(section) {
            match lines.iter_mut().find(|(owner, _)| !owner.is_empty() && *owner == fact.owner) {
                Some((_, card)) => *card += &format!("; {}", fact.words),
                None => lines
                    .push((&fact.owner, format!("{} {}", if section == Rules { "RULE:" } else { "-" }, fact.text()))),
            }
        }
        if !lines.is_empty() {
            text.push_str(&format!("{heading}\n"));
        }
        text.extend(lines.iter().map(|(_, line)| format!("{line}\n")).chain((!lines.is_empty()).then(|| "\n".into())));
    }
    let mut events: Vec<(u32, &String)> =
        summaries.iter().map(|(at, it)| (*at, it)).chain(within(Timeline).map(|it| (it.chapter, &it.words))).collect();
    events.sort_by_key(|(chapter, _)| *chapter);
    let event = |(chapter, words): (u32, &String)| {
        if chapter == 0 { format!("- {words}\n") } else { format!("- Chapter {chapter}: {words}\n") }
    };
    format!("{text}Timeline\n{}- NOW: {present}", events.into_iter().map(event).collect::<String>())
}
