//! Which facts a player's note speaks against. It is told by what the note is about, and needs no model.

use crate::ledger::{Assertion, Claim, Fact, Note, PLAYER, Record, has_word};
use crate::manuscript::{Manuscript, terms};

/// Words by which a note gives a status, or the state of a thing.
const STATUSES: [&str; 10] =
    ["alive", "dead", "died", "lives", "living", "survived", "free", "missing", "imprisoned", "escaped"];
const CONDITIONS: [&str; 9] = ["whole", "intact", "unbroken", "broken", "destroyed", "lost", "have", "still", "works"];

/// The words of a note that may name whose attribute it gives. "Tom: …" is about Tom, and "Mara's brother" is not about Mara.
fn subjects(note: &str, record: &Record, attribute: &str) -> String {
    if let Some((head, _)) = note.split_once(": ").filter(|it| !record.find(it.0).is_empty()) {
        return head.into();
    }
    let is_kin = |word: &str| crate::reader::is_kinship(word.trim_matches(|c: char| !c.is_alphanumeric()));
    let mut parts: Vec<&str> = note.split("'s ").collect();
    for at in 1..parts.len() {
        if parts[at].split(' ').take(2).any(|word| is_kin(word) && !attribute.contains(word)) {
            parts[at - 1] = parts[at - 1].rsplit_once(' ').map_or("", |it| it.0);
        }
    }
    parts.join(" ")
}

/// Whether a note gives another value for the same thing about the same person.
pub fn overrules(note: &str, record: &Record, fact: &Fact) -> bool {
    let (entity, note) = (record.entity(fact.claim.subject), note.to_lowercase().replace('’', "'"));
    let has = |words: &str| has_word(&note, &words.to_lowercase());
    let about = if fact.attribute.starts_with("relation to ") {
        note.clone()
    } else {
        subjects(&note, record, &fact.attribute)
    };
    let names = |words: &str| has_word(&about, &words.to_lowercase());
    let is_named = if entity.is_named {
        entity.names().any(names) || entity.name.split(' ').any(|word| word.len() > 3 && names(word))
    } else {
        entity.name == PLAYER && ["i", "my", "me"].into_iter().any(has)
            || entity.name.rsplit(' ').next().is_some_and(has)
    };
    let has_all = |text: &str| {
        terms(text).filter(|it| it != "color" && it != "the").all(|word| terms(&note).any(|own| own == word))
    };
    let is_about_it = || match (&fact.claim.assertion, fact.attribute.strip_prefix("relation to ")) {
        (_, Some(PLAYER)) => ["my", "me", "your", "our"].into_iter().any(has),
        (_, Some(other)) => record.find(other).iter().any(|&id| record.entity(id).names().any(has)),
        (Assertion::Status(_), _) => STATUSES.into_iter().any(has),
        (Assertion::Fate(_), _) => CONDITIONS.into_iter().any(has),
        (Assertion::Age(_), _) => ["age", "aged", "years"].into_iter().any(has),
        (Assertion::HeldBy { .. }, _) => ["has", "have", "carries", "carry", "holds", "keeps"].into_iter().any(has),
        _ => terms(&fact.attribute).next().is_some() && has_all(&fact.attribute),
    };
    let is_denial = ["not", "isn't", "don't", "never", "no longer"].into_iter().any(has);
    is_named && if has(&fact.value) { is_denial } else { is_about_it() }
}

/// A played story's record for the rules, if any note overrules something: without what was said before its correction.
/// So a scene that follows the correction is right, and one that then goes back on it is not.
pub fn as_corrected(book: &Manuscript, record: &Record, notes: &[Note]) -> Option<Record> {
    if !book.options().notes_overrule || notes.is_empty() {
        return None;
    }
    let turns = book.turns();
    let written_at = |note: &Note| note.scene.and_then(|at| turns.get(at)).map_or(u32::MAX, |it| it.paragraphs().start);
    let is_corrected = |claim: &Claim| {
        let Some((category, attribute, value)) = record.describe(claim) else { return false };
        let fact = Fact { category, attribute, value, claim, history: Vec::new() };
        notes.iter().any(|note| claim.told() < written_at(note) && overrules(&note.text, record, &fact))
    };
    let gone: Vec<bool> = record.claims.iter().map(is_corrected).collect();
    let (mut corrected, mut gone) = (gone.contains(&true).then(|| record.clone())?, gone.into_iter());
    corrected.claims.retain(|_| gone.next() == Some(false));
    corrected.plot.order.clear();
    Some(corrected)
}
