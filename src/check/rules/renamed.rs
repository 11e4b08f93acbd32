use super::{Conflict, Rule, Severity, Story, Subtype};
use crate::ledger::{Assertion, Claim, EntityId};

pub static RULE: Rule = Rule {
    name: "renamed",
    subtype: Subtype::NOMENCLATURE,
    severity: Severity::Major,
    summary: "An animal, ship, place or relation is given a different name",
    reason: "Both passages name the same thing, and the names differ.",
    page: "\
Catches one thing with two names:

    She fed her cat, Bishop.
    ...
    Her cat, Deacon, wanted his breakfast.

It also covers a person of whom there is only one, such as someone's wife or mother.

Lets pass: two names that appear together, which must be two things, and kinds of which the book has several.",
    check,
};

/// Relations that someone has only one of.
const SOLE_KIN: [&str; 6] = ["mother", "father", "wife", "husband", "fiancé", "fiancée"];

fn check(story: &Story) -> Vec<Conflict> {
    let roles = story.ledger.grouped(|claim| match &claim.assertion {
        Assertion::Called(_) => Some((claim.subject, "")),
        Assertion::Kin { of, kinship } => Some((*of, kinship.word.as_str())),
        _ => None,
    });
    let name = |claim: &Claim| if let Assertion::Called(name) = claim.assertion { name } else { claim.subject };
    let mut found = Vec::new();
    for ((holder, role), claims) in roles {
        let first = claims[0];
        let Some(&other) = claims.iter().find(|claim| name(claim) != name(first)) else { continue };
        let many = claims.iter().any(|claim| name(claim) != name(first) && name(claim) != name(other));
        let (old, new) = (name(first), name(other));
        let fewest = story.ledger.entity(new).mentions.min(story.ledger.entity(old).mentions);
        if many || fewest > 2 || appear_together(story, old, new) {
            continue;
        }
        let what =
            if role.is_empty() { story.name(holder).to_owned() } else { format!("{}'s {role}", story.name(holder)) };
        let one_only = if role.is_empty() { !what.starts_with("the ") } else { SOLE_KIN.contains(&role) };
        let message =
            format!("{what} is called {}, but was {} {}", story.name(new), story.name(old), story.source(first, other));
        let strength = if one_only { 0.5 + 0.45 * story.compactness() } else { 0.75 * story.compactness() };
        found.extend(Conflict::between(first, other, message).map(|it| it.scaled(strength)));
    }
    found
}

fn appear_together(story: &Story, a: EntityId, b: EntityId) -> bool {
    let rarer = if story.ledger.entity(a).mentions < story.ledger.entity(b).mentions { a } else { b };
    story.ledger.mentions.iter().filter(|mention| mention.entity == rarer).any(|mention| {
        let paragraph = mention.passage.quote.paragraph;
        story
            .ledger
            .mentions_in(paragraph..paragraph + 1)
            .iter()
            .any(|other| other.entity != rarer && [a, b].contains(&other.entity))
    })
}
