use super::{Conflict, Rule, Severity, Story, Subtype};
use crate::ledger::{Assertion, Claim, Fate};

pub static RULE: Rule = Rule {
    name: "gone-object-used",
    subtype: Subtype::CAUSAL_LOGIC,
    severity: Severity::Major,
    summary: "A thing that was destroyed, lost, sold or given away is used",
    reason: "Nothing between the two mends, finds, returns or replaces it.",
    page: "\
Catches the use of a thing that is gone:

    A hoof came down on the ivory horn and crushed it to splinters.
    ...
    Teodric unslung his ivory horn and blew.

Lets pass: a thing that is mended, reforged, found, bought back or replaced; its pieces; remembering or missing it;
and another thing of the same kind. The more things of that kind the book has, the less sure the rule is.",
    length_adjusted: true,
    check,
    cause: |claim| matches!(claim.assertion, Assertion::Used { .. }).then_some(Assertion::Fate(Fate::Restored)),
    ..Rule::USUAL
};

fn check(story: &Story) -> Vec<Conflict> {
    let things = story.record.grouped(|claim| {
        matches!(claim.assertion, Assertion::Fate(_) | Assertion::Another | Assertion::Used { .. })
            .then_some(claim.subject)
    });
    let mut found = Vec::new();
    for (thing, claims) in things {
        let mut gone: Option<(&Claim, Fate)> = None;
        let (mut conflicts, mut others) = (Vec::new(), 0);
        for claim in claims {
            match (&claim.assertion, gone) {
                // Another of the kind comes into the story, which may or may not be the one used later.
                (Assertion::Another, Some((known, _))) => {
                    others += i32::from(story.distance(known, claim) > 0 && claim.is_present());
                }
                (Assertion::Fate(Fate::Restored), Some((known, _)))
                    if !known.locked && story.distance(known, claim) > 0 =>
                {
                    found.extend(Conflict::merge(std::mem::take(&mut conflicts)));
                    gone = None;
                }
                (Assertion::Fate(fate), _)
                    if *fate != Fate::Restored && gone.is_none_or(|(known, _)| claim.confidence > known.confidence) =>
                {
                    gone = Some((claim, *fate))
                }
                (Assertion::Used { .. }, Some((known, fate)))
                    if claim.is_present() && story.distance(known, claim) > 0 =>
                {
                    let (is, it_was) = story.agreeing(thing, ("is", "it was"), ("are", "they were"));
                    let message = format!(
                        "{} {is} in use, but {it_was} {} {}",
                        story.name(thing),
                        fate.key(),
                        story.source(known, claim)
                    );
                    let aftermath = story.distance(known, claim) <= 3 && story.same_scene(known, claim);
                    conflicts.extend(
                        Conflict::between(story, known, claim, message)
                            .map(|it| it.scaled(if aftermath { 0.55 } else { 0.62f32.powi(others) })),
                    );
                }
                _ => {}
            }
        }
        // A thing that goes on being used for the rest of the book was probably not the one that went.
        let many = conflicts.len() > 4;
        found.extend(Conflict::merge(conflicts).map(|it| it.scaled(if many { 0.7 } else { 1.0 })));
    }
    found
}
