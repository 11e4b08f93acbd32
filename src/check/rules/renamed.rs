use super::{Basis, Conflict, Rule, Severity, Story, Subtype};
use crate::ledger::{Assertion, Claim, EntityId, EntityKind, Mention, Name};
use rustc_hash::FxHashMap;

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

It also covers a person of whom there is only one, such as someone's wife or mother, and a name of two words that
comes back once with one of them changed (the Blue Heron, the Blue Pelican).

Lets pass: two names that appear together, which must be two things, and kinds of which the book has several.",
    check,
    basis: Basis::Names,
    ..Rule::USUAL
};

/// Relations that someone has only one of.
const SOLE_KIN: [&str; 6] = ["mother", "father", "wife", "husband", "fiancé", "fiancée"];

fn check(story: &Story) -> Vec<Conflict> {
    let mut found = by_role(story);
    found.extend(by_form(story));
    found
}

/// "The Blue Heron", then once "the Blue Pelican": half of a name is kept and half forgotten.
fn by_form(story: &Story) -> Vec<Conflict> {
    let record = story.record;
    let mut seen: FxHashMap<(usize, &str), Vec<(&Mention, &Name)>> = FxHashMap::default();
    let mut found = Vec::new();
    for mention in &record.mentions {
        let (name, entity) = (&record.names[mention.name as usize], record.entity(mention.entity));
        // A last word such as "Station" that follows two others is left out of the comparison.
        let ([first, last] | [first, last, _]) = &name.parts[..] else { continue };
        let is_one_of_a_set = ["north", "south", "east", "west", "upper", "lower", "old", "new", "great", "little"]
            .contains(&first.as_str());
        if name.parts.len() == 3 && !name.generic || is_one_of_a_set {
            continue;
        }
        for (place, shared) in [first, last].into_iter().enumerate() {
            let earlier = seen.entry((place, shared)).or_default();
            if earlier.len() > 2 || earlier.iter().any(|(known, _)| known.entity == mention.entity) {
                continue;
            }
            earlier.push((mention, name));
            let [(known, known_name), _] = earlier[..] else { continue };
            let is_person = |it: &Mention| record.entity(it.entity).kind == EntityKind::Character;
            if name.parts.get(2) != known_name.parts.get(2)
                || entity.mentions > 1
                || mention.introduces
                || name.declared
                || is_person(known) && place == 1
                || appear_together(story, known.entity, mention.entity)
            {
                continue;
            }
            let same_initial = name.parts[1 - place].chars().next() == known_name.parts[1 - place].chars().next();
            let strength = match place {
                0 if is_person(known) => {
                    if strsim::levenshtein(last, &known_name.parts[1]) <= 2 {
                        0.85
                    } else {
                        0.5
                    }
                }
                0 if is_person(mention) && !name.familiar[1]
                    || name.familiar[0]
                        && name.generic
                        && known_name.generic
                        && !same_initial
                        && record.entity(known.entity).mentions < 2 =>
                {
                    0.45
                }
                0 => 0.64,
                _ if name.generic => 0.42,
                _ => 0.55,
            };
            let (then, now) = (known.passage.quote.paragraph, mention.passage.quote.paragraph);
            found.push(Conflict {
                subject: known.entity,
                passage: mention.passage,
                evidence: vec![known.passage],
                message: format!(
                    "“{}” is named only here, and may be “{}” {}",
                    name.text,
                    known_name.text,
                    story.where_from(then, now)
                ),
                confidence: (strength + if same_initial { 0.2 } else { 0.0 }) * story.shortness(),
                ..Conflict::default()
            });
        }
    }
    found
}

fn by_role(story: &Story) -> Vec<Conflict> {
    let roles = story.record.grouped(|claim| match &claim.assertion {
        Assertion::Called(_) => Some((claim.subject, "")),
        Assertion::Kin { of: Some(of), kinship } => Some((*of, kinship.word.as_str())),
        _ => None,
    });
    let name = |claim: &Claim| if let Assertion::Called(name) = claim.assertion { name } else { claim.subject };
    let mut found = Vec::new();
    for ((holder, role), claims) in roles {
        let first = claims[0];
        let Some(&other) = claims.iter().find(|claim| name(claim) != name(first)) else { continue };
        let many = claims.iter().any(|claim| name(claim) != name(first) && name(claim) != name(other));
        let (old, new) = (name(first), name(other));
        let fewest = story.record.entity(new).mentions.min(story.record.entity(old).mentions);
        if many || fewest > 2 || appear_together(story, old, new) {
            continue;
        }
        let what =
            if role.is_empty() { story.name(holder).to_owned() } else { format!("{}'s {role}", story.name(holder)) };
        let one_only =
            if role.is_empty() { !story.record.entity(holder).is_nobodys() } else { SOLE_KIN.contains(&role) };
        let message =
            format!("{what} is called {}, but was {} {}", story.name(new), story.name(old), story.source(first, other));
        let strength = if one_only { 0.5 + 0.45 * story.shortness() } else { 0.75 * story.shortness() };
        found.extend(Conflict::between(story, first, other, message).map(|it| it.scaled(strength)));
    }
    found
}

fn appear_together(story: &Story, a: EntityId, b: EntityId) -> bool {
    let rarer = if story.record.entity(a).mentions < story.record.entity(b).mentions { a } else { b };
    story.record.mentions.iter().filter(|mention| mention.entity == rarer).any(|mention| {
        let paragraph = mention.passage.quote.paragraph;
        story
            .record
            .mentions_in(paragraph..paragraph + 1)
            .iter()
            .any(|other| other.entity != rarer && [a, b].contains(&other.entity))
    })
}
