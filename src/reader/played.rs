//! What is different about reading a played story: its marks, its asides, and moves that are only attempts.

use crate::ledger::{Assertion, Claim, PLAYER, Record, Status, has_word};
use crate::manuscript::{Manuscript, asides, is_move};

/// A paragraph as plain prose of the same length. An `*action*` is narration, and where speech has no quotation marks
/// of its own, whatever stands between actions is given some.
pub fn plain(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for aside in asides(text) {
        bytes[aside].fill(b' ');
    }
    if is_move(text) {
        bytes[0] = b' ';
    }
    let stars: Vec<usize> = (0..bytes.len()).filter(|&at| bytes[at] == b'*').collect();
    let has_bare_speech = text.starts_with('*') && !text.contains(['"', '“']) && !text.contains("**");
    for (count, &at) in stars.iter().enumerate() {
        bytes[at] = b' ';
        let beside = if count % 2 == 0 { at.wrapping_sub(1) } else { at + 1 };
        let is_between_actions = text.get(at.saturating_sub(2)..at + 3).is_some_and(|it| it.contains("* *"));
        if has_bare_speech && bytes.get(beside) == Some(&b' ') && !is_between_actions {
            bytes[beside] = b'"';
        }
    }
    String::from_utf8(bytes).unwrap_or_else(|_| text.into())
}

pub fn adapt(record: &mut Record, book: &Manuscript) {
    let mut claims = std::mem::take(&mut record.claims);
    // A narrator makes a wrong death come true, so "He's dead" is left for the model to read.
    let is_guessed_death = |claim: &Claim| {
        let (entity, words) = (record.entity(claim.subject), claim.passage.map_or("", |it| book.quote(it.quote)));
        claim.assertion == Assertion::Status(Status::Dead)
            && !(entity.is_named && entity.names().any(|name| has_word(words, name)))
    };
    claims.retain(|it| !is_guessed_death(it) && it.paragraph().is_none_or(|at| !is_move(book.text(at))));
    record.claims = claims;
    let narrator = record.narrator.index();
    if let Some(player) = record.entities.get_mut(narrator).filter(|it| narrator > 0 && !it.is_named) {
        (player.name, player.short_name) = (PLAYER.into(), PLAYER.into());
        player.aliases.clear();
    }
}
