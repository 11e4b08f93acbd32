//! The narrator's memory: the journal and the lore, with what goes into the next prompt and why.

use std::sync::{Arc, Mutex};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::brief::{Activation, Lore, Macros, Place, Scan, overrules};
use crate::engine::{Analysis, character_of};
use crate::formats::world_info;
use crate::ledger::{Assertion, Cued, Entry, EntryKind, Moment, Note, Play, Status, has_word};
use crate::manuscript::{Turn, one_line, terms};

/// In messages: an entry of the journal is called up by anything in the last three turns.
const JOURNAL_DEPTH: usize = 6;
/// Of deaths, rules and promises, only the latest this many go in with no key.
const MOST_CONSTANT: usize = 30;
/// In paragraphs: what changed in about the last ten turns is called to mind by "it" and "that", which no key can match.
const LATELY: u32 = 50;
/// In words.
const LONG_NOTE: usize = 25;

#[derive(Clone, Debug)]
pub struct Remembered {
    pub entry: Entry,
    /// As a narrator would be given it.
    pub cued: Cued,
    pub is_active: bool,
    pub reason: String,
    pub is_pinned: bool,
    /// The last scene added it, or changed it.
    pub is_fresh: bool,
    /// The turns on the page that were written with it.
    pub turns: Vec<usize>,
    /// For a correction, how the scene after it went.
    pub took: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Memory {
    pub entries: Vec<Remembered>,
    pub tokens: usize,
    pub budget: usize,
    /// The last turn, and which of how many takes of it is shown.
    pub turn: usize,
    pub takes: (usize, usize),
    /// The turns that are not yet in the record.
    pub unread: Vec<usize>,
}

/// All of the memory that a move cannot change. It is worked out while the player thinks, so a move waits for none of it.
pub struct Recall {
    journal: Vec<Entry>,
    /// The journal's cues, and then each book of lore.
    books: Vec<Arc<Lore>>,
    pub(super) turns: Vec<Turn>,
    pub(super) messages: Vec<String>,
    pub(super) unread: Vec<usize>,
    pinned: Vec<Place>,
    struck: FxHashSet<String>,
}

impl Recall {
    pub(super) fn scan(&self, messages: &[String], settings: &Play) -> Activation {
        let (books, is_struck) =
            (Vec::from_iter(self.books.iter().map(Arc::as_ref)), |it: &Cued| self.struck.contains(&it.id));
        Scan { books: &books, messages, settings, is_struck: &is_struck, pinned: &self.pinned }.activate()
    }

    pub(super) fn entry(&self, (book, at): Place) -> &Cued {
        &self.books[book].entries[at]
    }
}

fn places(books: &[Arc<Lore>]) -> impl Iterator<Item = (Place, &Cued)> {
    books
        .iter()
        .enumerate()
        .flat_map(|(book, own)| own.entries.iter().enumerate().map(move |(at, it)| ((book, at), it)))
}

/// The card does not change from turn to turn, so an entry that finds its keys there always does.
fn fires_on_the_card(entry: &Cued, macros: &Macros) -> bool {
    let fields: Vec<String> =
        entry.also_scans.iter().map(|name| macros.expand(&format!("{{{{{name}}}}}"), 0)).collect();
    let (keys, secondary, content) = (entry.keys.clone(), entry.secondary.clone(), entry.content.clone());
    let (logic, matches_case, matches_parts) = (entry.logic, entry.matches_case, entry.matches_parts);
    let alone =
        Cued { keys, secondary, content, logic, matches_case, matches_parts, ignores_budget: true, ..Cued::default() };
    let (lore, messages) = (Lore::new(vec![alone]), [fields.join("\n")]);
    let scan =
        Scan { books: &[&lore], messages: &messages, settings: &Play::default(), is_struck: &|_| false, pinned: &[] };
    scan.activate().outcomes.values().any(|outcome| outcome.is_active)
}

/// Making a large book ready takes far longer than a scan of it, so the last few are kept.
fn ready(name: &str, text: &Arc<String>, macros: &Macros) -> Arc<Lore> {
    type Kept = (String, Arc<String>, Macros, Arc<Lore>);
    static KEPT: Mutex<Vec<Kept>> = Mutex::new(Vec::new());
    let mut kept = KEPT.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    if let Some((.., lore)) = kept.iter().find(|it| it.0 == name && it.1 == *text && it.2 == *macros) {
        return lore.clone();
    }
    let mut entries = world_info::entries(name, &serde_json::from_str(text).unwrap_or_default());
    let keys = entries.iter_mut().flat_map(|it| it.keys.iter_mut().chain(&mut it.secondary));
    for key in keys.filter(|key| key.contains("{{")) {
        *key = macros.expand(key, 0);
    }
    for entry in entries.iter_mut().filter(|entry| !entry.also_scans.is_empty()) {
        entry.constant =
            entry.constant.or(fires_on_the_card(entry, macros).then_some("one of its keys is in the card"));
    }
    let lore = Arc::new(Lore::new(entries));
    kept.retain(|it| it.0 != name);
    kept.push((name.into(), text.clone(), macros.clone(), lore.clone()));
    lore
}

/// What to try in place of a note that denies something or runs long. Naming a wrong thing keeps it in a model's mind.
pub fn better_form(note: &str) -> Option<(&'static str, String)> {
    let (lower, words) = (note.to_lowercase().replace('’', "'"), note.split_whitespace().collect::<Vec<_>>());
    if ["not", "never", "don't", "isn't", "wasn't", "doesn't", "aren't", "no longer", "stop"]
        .iter()
        .any(|it| has_word(&lower, it))
    {
        let is_name = |word: &&&str| {
            word.starts_with(char::is_uppercase)
                && !["Do", "Don't", "Don’t", "Never", "Stop", "I", "The"].contains(*word)
        };
        let subject = words
            .iter()
            .find(is_name)
            .map_or(String::new(), |name| format!("{} is ", name.trim_end_matches([',', ':', '.'])));
        return Some((
            "A denial keeps the wrong thing in the narrator's mind. Saying what is so works better.",
            subject,
        ));
    }
    let first = note.split_inclusive(['.', ';']).next().unwrap_or(note).trim_end_matches(';');
    (words.len() > LONG_NOTE).then(|| ("One short statement is followed better than a long one.", first.into()))
}

impl Analysis {
    /// In play, marks a new note with what it corrects and the scene that it holds from. Gives the ids of the entries
    /// that yield to it: the one that was edited, or else those that it speaks against.
    pub fn mark_correction(&self, note: &mut Note, edited: Option<&Entry>) -> Vec<String> {
        if !self.book.options().notes_overrule {
            return Vec::new();
        }
        let (was, ids) =
            edited.map_or_else(|| self.overruled_by(&note.text), |it| (it.text.clone(), vec![it.id.clone()]));
        note.was = Some(was).filter(|it| !it.is_empty() && !note.text.is_empty());
        note.scene = Some(self.book.turns().len());
        ids
    }

    /// Each move and each scene of some turns.
    pub(super) fn messages(&self, turns: &[Turn]) -> Vec<String> {
        let scene = |turn: &Turn| turn.scene.clone().map(|at| self.book.text(at)).collect::<Vec<_>>().join("\n\n");
        let own = |turn: &Turn| [turn.own_move.map_or(String::new(), |at| self.book.text(at).into()), scene(turn)];
        turns.iter().flat_map(own).filter(|message| !message.is_empty()).collect()
    }

    /// The journal's entries as cues. Deaths, rules and promises that are due need no key.
    fn cues(&self, journal: &[Entry]) -> Vec<Cued> {
        let (is_played, mut constants) = (self.book.options().journal_is_memory, 0);
        let lasting = self.record.facts_where(|it| matches!(it.assertion, Assertion::Status(_) | Assertion::Rule(_)));
        let lasting: FxHashMap<String, &Assertion> = lasting
            .iter()
            .map(|it| (self.record.entry_id(it.claim.subject, &it.attribute), &it.claim.assertion))
            .collect();
        let is_due = |entry: &Entry| {
            let soon = |it: &&crate::ledger::PlacedThread| {
                it.deadline.is_some_and(|due| due as usize <= self.book.chapters.len() + 1)
            };
            is_played || self.record.plot.threads.iter().filter(soon).any(|it| entry.text.starts_with(&it.text))
        };
        let cue = |(at, entry): (usize, &Entry)| {
            let constant = match (lasting.get(&entry.id), entry.kind) {
                _ if entry.by_author && is_played => Some("it is your own"),
                (Some(Assertion::Status(Status::Dead)), _) => Some("a death needs no key"),
                (Some(Assertion::Rule(_)), _) => Some("a rule needs no key"),
                (_, EntryKind::Promise) if is_due(entry) => Some("a promise that is due needs no key"),
                (_, EntryKind::Thread) if is_played => Some("an open thread needs no key"),
                (_, EntryKind::Character) if entry.keys.iter().any(|key| key == crate::ledger::PLAYER) => {
                    Some("it is about you")
                }
                _ => None,
            };
            constants += usize::from(constant.is_some() && !entry.by_author);
            let constant = constant.filter(|_| entry.by_author || constants <= MOST_CONSTANT);
            let is_recent =
                |it: crate::ledger::Passage| it.quote.paragraph + LATELY >= self.book.paragraphs.len() as u32;
            let tier = 1 + u8::from(constant.is_some()) + u8::from(entry.by_author);
            let constant =
                constant.or((is_played && entry.source.is_some_and(is_recent)).then_some("it changed lately"));
            let title = match entry.kind {
                _ if entry.by_author => "The player's: ",
                EntryKind::Promise => "Promised, by ",
                EntryKind::Thread => "Still open: ",
                _ => "",
            };
            // "The brass key" is called up by "key".
            let heads = entry
                .keys
                .iter()
                .filter(|key| key.starts_with("the ") || key.contains("'s ") || !key.contains(char::is_uppercase))
                .filter_map(|key| key.rsplit(' ').next());
            Cued {
                id: entry.id.clone(),
                title: title.into(),
                content: entry.text.clone(),
                keys: entry.keys.iter().map(String::as_str).chain(heads).map(Into::into).collect(),
                tier,
                constant,
                order: -(at as i64),
                scan_depth: Some(JOURNAL_DEPTH),
                excludes_recursion: true,
                prevents_recursion: true,
                ..Cued::default()
            }
        };
        journal.iter().enumerate().map(cue).collect()
    }

    pub fn recall(&self) -> Arc<Recall> {
        self.derived(|| {
            let (canon, macros) = (&self.work.canon, character_of(&self.work).1);
            let turns = if self.book.options().journal_is_memory { self.book.turns() } else { Vec::new() };
            let journal = self.journal((self.book.paragraphs.len() as u32).saturating_sub(1));
            let lore = self.work.lore.iter().map(|(name, text)| ready(name, text, &macros));
            let books: Vec<_> = std::iter::once(Lore::new(self.cues(&journal)).into()).chain(lore).collect();
            let pins: FxHashSet<&str> =
                self.work.writing.pins.iter().filter(|it| !it.dropped).map(|it| it.fact.as_str()).collect();
            let pinned = places(&books).filter(|(_, it)| pins.contains(it.id.as_str())).map(|it| it.0).collect();
            let struck = canon.notes.iter().filter_map(|it| it.replaces.clone()).collect();
            Recall {
                messages: self.messages(&turns),
                unread: self.unread(&turns),
                journal,
                books,
                turns,
                pinned,
                struck,
            }
        })
    }

    fn unread(&self, turns: &[Turn]) -> Vec<usize> {
        let read: FxHashSet<&str> = self.work.models.readings.iter().map(|it| it.of.text.as_str()).collect();
        let chunks = self.book.chunks().into_iter().filter(|it| !read.contains(it.id.as_str()));
        let ends: FxHashSet<u32> = chunks.map(|it| it.paragraphs.end).collect();
        (0..turns.len()).filter(|&at| !turns[at].scene.is_empty() && ends.contains(&turns[at].scene.end)).collect()
    }

    /// As of the end of the page. With `scanned`, that text stands in for the last messages.
    pub fn memory(&self, scanned: Option<&str>) -> Memory {
        let (canon, settings) = (&self.work.canon, self.work.play.clone().unwrap_or_default());
        let (recall, macros) = (self.recall(), character_of(&self.work).1);
        let Recall { journal, books, turns, pinned, struck, .. } = &*recall;
        let scanned = scanned.map(|text| vec![text.to_owned()]);
        let activation = recall.scan(scanned.as_ref().unwrap_or(&recall.messages), &settings);
        let last = turns.iter().rfind(|it| !it.scene.is_empty()).map(|it| it.paragraphs().start);
        let before = last.map(|start| start.checked_sub(1).map_or(Vec::new(), |at| self.journal(at)));
        let before: Option<FxHashSet<String>> = before.map(|all| all.into_iter().map(|it| it.text).collect());
        let mut used = self.turns_by_entry(turns);
        let remembered = |(place, cued): (Place, &Cued)| {
            let lore = || {
                let text = [&cued.title, &cued.content]
                    .map(|it| it.trim())
                    .into_iter()
                    .filter(|it| !it.is_empty())
                    .collect::<Vec<_>>()
                    .join(": ");
                Entry {
                    id: cued.id.clone(),
                    kind: EntryKind::Fact,
                    text: one_line(&macros.expand(&text, 0)),
                    keys: cued.keys.clone(),
                    source: None,
                    by_author: false,
                }
            };
            let (entry, outcome) = (
                journal.get(place.1).filter(|_| place.0 == 0).cloned().unwrap_or_else(lore),
                activation.outcomes.get(&place),
            );
            let silent = if cued.is_disabled {
                "it is switched off"
            } else if cued.content.trim().is_empty() {
                "it is empty"
            } else {
                "none of its keys is in the text"
            };
            Remembered {
                is_active: outcome.is_some_and(|it| it.is_active),
                reason: outcome.map_or(silent.into(), |it| it.reason.clone()),
                is_pinned: pinned.contains(&place),
                is_fresh: place.0 == 0
                    && !entry.by_author
                    && before.as_ref().is_some_and(|before| !before.contains(&entry.text)),
                turns: used.remove(entry.id.as_str()).unwrap_or_default(),
                took: canon.notes.iter().find(|it| it.id == entry.id).and_then(|note| self.took(note, turns)),
                cued: cued.clone(),
                entry,
            }
        };
        let mut entries: Vec<Remembered> =
            places(books).filter(|(_, it)| !struck.contains(&it.id)).map(remembered).collect();
        entries.sort_by_key(|it| it.entry.kind);
        let turn = turns.len().saturating_sub(1);
        Memory {
            entries,
            tokens: activation.tokens,
            budget: settings.budget,
            turn,
            takes: super::takes(&self.work.branches, turn),
            unread: recall.unread.clone(),
        }
    }

    fn turns_by_entry(&self, turns: &[Turn]) -> FxHashMap<&str, Vec<usize>> {
        let tellings: FxHashMap<&str, &str> =
            self.work.models.tellings.iter().map(|it| (it.text.as_str(), it.entries.as_str())).collect();
        let mut used = FxHashMap::<&str, Vec<usize>>::default();
        for (at, turn) in turns.iter().enumerate() {
            let ids = tellings
                .get(self.book.fingerprint_of(turn.paragraphs()).as_str())
                .into_iter()
                .flat_map(|it| it.split(' '));
            for id in ids {
                used.entry(id).or_default().push(at);
            }
        }
        used
    }

    /// Whether the first scene after a correction still has a word that the correction took out.
    fn took(&self, note: &Note, turns: &[Turn]) -> Option<String> {
        let (was, turn) = (note.was.as_ref()?, note.scene?);
        let scene = self.messages(&[Turn { own_move: None, ..turns.get(turn)?.clone() }]).pop()?.to_lowercase();
        let is_gone = |word: &&str| {
            word.len() > 3
                && !["your", "with", "last", "wants"].contains(word)
                && terms(word).all(|own| terms(&note.text).all(|kept| kept != own))
        };
        let was = was.to_lowercase();
        Some(match was.split(|c: char| !c.is_alphanumeric()).filter(is_gone).find(|word| has_word(&scene, word)) {
            Some(word) => format!("Your correction may not have taken: scene {turn} still says “{word}”"),
            None => format!("Your correction took: scene {turn} has nothing of the old version"),
        })
    }

    /// What a new note takes out of the record, and the ids of the entries that said so.
    pub fn overruled_by(&self, note: &str) -> (String, Vec<String>) {
        let facts = self.record.facts(Moment::END).into_iter().filter(|it| overrules(note, &self.record, it));
        let id = |it: &crate::ledger::Fact, key: &str| self.record.entry_id(it.claim.subject, key);
        let (values, ids): (Vec<_>, Vec<_>) =
            facts.map(|it| (it.value.clone(), [id(&it, ""), id(&it, &it.attribute)])).unzip();
        (values.join("; "), ids.concat())
    }
}
