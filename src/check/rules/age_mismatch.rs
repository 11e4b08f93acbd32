use super::{Conflict, Rule, Severity, Story, Subtype};
use crate::ledger::{Assertion, Claim};

pub static RULE: Rule = Rule {
    name: "age-mismatch",
    subtype: Subtype::QUANTITY,
    severity: Severity::Major,
    summary: "An age does not fit an earlier one and the time that has passed",
    reason: "The time that the story lets pass between the two does not make up the difference.",
    page: "\
Catches someone who grows younger, or older by more than the story allows:

    She was four-and-twenty.
    ...
    “I am seven-and-twenty,” said Cecily.

Lets pass: a birthday, years that are said to pass, ages in memories and flashbacks, and rough ages (“about forty”).
In a long book, where years may pass unsaid, growing older is only a doubtful finding.",
    length_adjusted: true,
    check,
    ..Rule::USUAL
};

fn check(story: &Story) -> Vec<Conflict> {
    let age = |claim: &Claim| if let Assertion::Age(years) = claim.assertion { Some(i64::from(years)) } else { None };
    let mut found = Vec::new();
    for (who, claims) in story.record.grouped(|claim| age(claim).filter(|_| claim.is_present()).map(|_| claim.subject))
    {
        let mut known = claims[0];
        let mut conflicts = Vec::new();
        for &claim in &claims[1..] {
            let (Some(then), Some(now)) = (age(known), age(claim)) else { continue };
            let years = (story.days_between(known, claim) / 365) as i64;
            if (0..=years + 1).contains(&(now - then)) && (now - then + 1 >= years || !is_exact(story, known, claim))
                || story.distance(known, claim) == 0
            {
                known = if claim.confidence >= known.confidence - 0.1 { claim } else { known };
                continue;
            }
            let since = if years > 0 { format!(", {years} years before") } else { String::new() };
            let message = format!("{} is {now}, but was {then} {}{since}", story.name(who), story.source(known, claim));
            let may_be_unsaid =
                now > then && (story.distance(known, claim) > 300 || years > 0 && !is_exact(story, known, claim));
            let another_age = (now - then).abs() > 25;
            conflicts.extend(
                Conflict::between(story, known, claim, message)
                    .map(|it| it.scaled(if may_be_unsaid || another_age { 0.55 } else { 1.0 })),
            );
        }
        found.extend(Conflict::merge(conflicts));
    }
    found
}

/// Whether every long stretch of time between the two claims is given as a number.
fn is_exact(story: &Story, earlier: &Claim, later: &Claim) -> bool {
    let between = story.record.claims_in(earlier.told().min(later.told())..earlier.told().max(later.told()) + 1);
    story.distance(earlier, later) <= 300
        && !between.iter().any(|claim| matches!(claim.assertion, Assertion::Elapsed { days: 365.., exact: false }))
}
