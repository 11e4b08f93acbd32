//! Which facts a player's note speaks against. It is told by what the note is about, and needs no model.

use crate::ledger::{Assertion, Fact, Ledger, PLAYER, has_word};
use crate::manuscript::terms;

/// Words by which a note gives a status, or the state of a thing.
const STATUSES: [&str; 10] =
    ["alive", "dead", "died", "lives", "living", "survived", "free", "missing", "imprisoned", "escaped"];
const CONDITIONS: [&str; 9] = ["whole", "intact", "unbroken", "broken", "destroyed", "lost", "have", "still", "works"];

/// Whether a note gives another value for the same thing about the same person.
pub fn overrules(note: &str, ledger: &Ledger, fact: &Fact) -> bool {
    let (entity, note) = (ledger.entity(fact.claim.subject), note.to_lowercase().replace('’', "'"));
    let has = |words: &str| has_word(&note, &words.to_lowercase());
    let is_named = match entity.is_named {
        true => entity.names().any(has) || entity.name.split(' ').any(|word| word.len() > 3 && has(word)),
        false => {
            entity.name == PLAYER && ["i", "my", "me"].into_iter().any(has)
                || entity.name.rsplit(' ').next().is_some_and(has)
        }
    };
    let has_all = |text: &str| {
        terms(text).filter(|it| it != "color" && it != "the").all(|word| terms(&note).any(|own| own == word))
    };
    let is_about_it = || match (&fact.claim.assertion, fact.attribute.strip_prefix("relation to ")) {
        (_, Some(PLAYER)) => ["my", "me", "your", "our"].into_iter().any(has),
        (_, Some(other)) => ledger.find(other).iter().any(|&id| ledger.entity(id).names().any(has)),
        (Assertion::Status(_), _) => STATUSES.into_iter().any(has),
        (Assertion::Fate(_), _) => CONDITIONS.into_iter().any(has),
        (Assertion::Age(_), _) => ["age", "aged", "years"].into_iter().any(has),
        (Assertion::HeldBy { .. }, _) => ["has", "have", "carries", "carry", "holds", "keeps"].into_iter().any(has),
        _ => terms(&fact.attribute).next().is_some() && has_all(&fact.attribute),
    };
    let is_denial = ["not", "isn't", "don't", "never", "no longer"].into_iter().any(has);
    is_named && if has(&fact.value) { is_denial } else { is_about_it() }
}
