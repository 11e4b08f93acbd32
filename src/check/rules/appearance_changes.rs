use super::{Conflict, Fixing, Rule, Severity, Story, Subtype};
use crate::check::finding::attestation;
use crate::ledger::{Assertion, Claim, EntityKind, Feature, Frame, Term};

pub static RULE: Rule = Rule {
    name: "appearance-changes",
    subtype: Subtype::APPEARANCE,
    severity: Severity::Major,
    summary: "A colour, material, build, handedness or the side of a scar changes",
    reason: "The story gives no cause for the change.",
    page: "\
Catches a lasting feature of a person, animal or thing that changes with no cause: the colour of eyes, hair or a
beard; a thing's colour or material; the side of a scar, wound or lost limb; handedness; height and build.

    Her eyes were grey as slate.
    ...
    Mara narrowed her green eyes.

Lets pass: shades of one colour (auburn and red); dye, paint, wigs and hair that turns grey over years; eyes red from
weeping; similes; how someone looked in a flashback; and a second thing of the same kind.",
    length_adjusted: true,
    check,
    fix,
    cause,
    ..Rule::USUAL
};

fn check(story: &Story) -> Vec<Conflict> {
    let features = story.record.grouped(|claim| match &claim.assertion {
        Assertion::Looks { feature, .. } | Assertion::Changes(feature) => Some((claim.subject, feature)),
        _ => None,
    });
    features.into_iter().flat_map(|((_, feature), claims)| changes(story, feature, &claims)).collect()
}

fn look(claim: &Claim) -> (&str, &[Term]) {
    if let Assertion::Looks { word, shades, .. } = &claim.assertion { (word, shades) } else { ("", &[]) }
}

fn agree(a: &Claim, b: &Claim) -> bool {
    // A gold curtain may well be velvet.
    let among = |claim: &Claim, shades: &[&str]| look(claim).1.iter().any(|shade| shades.contains(&shade.as_str()));
    let tinted = |a, b| {
        among(a, &["gold", "silver", "ivory", "copper", "bronze"]) && among(b, &["velvet", "silk", "satin", "lace"])
    };
    look(a).1.iter().any(|shade| look(b).1.contains(shade)) || tinted(a, b) || tinted(b, a)
}

fn changes(story: &Story, feature: &Feature, claims: &[&Claim]) -> Vec<Conflict> {
    // The surest claim for each look that the story has accounted for, and the conflicts for each that it has not.
    let mut accepted: Vec<&Claim> = Vec::new();
    let mut slips: Vec<(&Claim, Vec<Conflict>)> = Vec::new();
    let mut explained = false;
    let attested = |known: &Claim| attestation(known, claims.iter().copied().take(200).filter(|it| agree(known, it)));
    for &claim in claims {
        if matches!(claim.assertion, Assertion::Changes(_)) {
            explained = !accepted.first().is_some_and(|first| first.locked);
            continue;
        }
        let surest = accepted.iter().copied().rev().max_by(|a, b| a.confidence.total_cmp(&b.confidence));
        match (accepted.iter_mut().find(|known| agree(known, claim)), surest) {
            (Some(known), _) if claim.confidence > known.confidence + 0.1 => *known = claim,
            (Some(_), _) => explained &= story.record.entity(claim.subject).is_named,
            (None, Some(known))
                if !explained
                    && story.distance(known, claim)
                        + u32::from(known.passage.map(|it| it.quote) != claim.passage.map(|it| it.quote))
                        > 0 =>
            {
                let conflict = Conflict::between(story, known, claim, message(story, feature, known, claim))
                    .map(|it| it.scaled(attested(known) * steadiness(story, feature, known, claim)));
                match slips.iter_mut().find(|(first, _)| agree(first, claim)) {
                    Some((_, conflicts)) => conflicts.extend(conflict),
                    None => slips.push((claim, Vec::from_iter(conflict))),
                }
                continue;
            }
            (None, _) => {
                accepted.push(claim);
                explained = false;
            }
        }
    }
    // Something seen in many colours is several things.
    let variety =
        if slips.len() + accepted.len() > 2 && !story.record.entity(claims[0].subject).is_named { 0.7 } else { 1.0 };
    slips.into_iter().filter_map(|(_, conflicts)| Conflict::merge(conflicts)).map(|it| it.scaled(variety)).collect()
}

/// How unlikely the feature is to have changed of its own accord.
fn steadiness(story: &Story, feature: &Feature, earlier: &Claim, later: &Claim) -> f32 {
    let years_pass =
        story.days_between(earlier, later) >= 365 || [earlier.frame, later.frame].contains(&Frame::OtherTime);
    let subject = story.record.entity(later.subject);
    let far = story.distance(earlier, later) > 400;
    let greys = |claim: &Claim| look(claim).1.iter().any(|shade| shade == "grey" || shade == "white");
    match feature {
        _ if earlier.locked => 1.0,
        // "The man" is a different one each time.
        _ if subject.is_nobodys() && subject.kind == EntityKind::Character => 0.5,
        Feature::Color(part) if part == "hair" || part == "beard" => {
            if years_pass && greys(later) || !later.is_present() && greys(earlier) {
                0.4
            } else if far && greys(later) {
                0.55
            } else {
                1.0
            }
        }
        Feature::Height | Feature::Build if years_pass || far => 0.55,
        Feature::Side { mark, .. } if mark == "injury" && far => 0.6,
        // Of things with no name, a long book has many that look alike.
        Feature::Color(_) | Feature::Material if far && !story.record.entity(later.subject).is_named => {
            if story.record.entity(later.subject).is_nobodys() { 0.6 } else { 0.9 }
        }
        _ => 1.0,
    }
}

fn message(story: &Story, feature: &Feature, earlier: &Claim, later: &Claim) -> String {
    let (name, now, then, source) =
        (story.name(later.subject), look(later).0, look(earlier).0, story.source(earlier, later));
    match feature {
        Feature::Color(part) if part == "eye" => format!("{name}'s eyes are {now}, but they were {then} {source}"),
        Feature::Color(part) if !part.is_empty() => format!("{name}'s {part} is {now}, but it was {then} {source}"),
        Feature::Side { mark, part } => {
            format!("{name}'s {mark} ({part}) is on the {now}, but it was on the {then} {source}")
        }
        _ => {
            let (is, was) = story.agreeing(later.subject, ("is", "was"), ("are", "were"));
            format!("{name} {is} {now}, but {was} {then} {source}")
        }
    }
}

/// Puts back the look that the record has.
pub(super) fn fix(fixing: &Fixing) -> Option<(String, String)> {
    let Assertion::Looks { feature, word, .. } = &fixing.claim?.assertion else { return None };
    let right = (fixing.recorded)(&feature.key()).filter(|right| right != word)?;
    Some((word.to_string(), right))
}

fn cause(claim: &Claim) -> Option<Assertion> {
    let Assertion::Looks { feature, .. } = &claim.assertion else { return None };
    Some(Assertion::Changes(feature.clone()))
}
