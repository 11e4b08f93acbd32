use super::{Conflict, Rule, Severity, Story, Subtype};
use crate::ledger::{Assertion, CONFIDENT, Claim};

pub static RULE: Rule = Rule {
    name: "lock-broken",
    subtype: Subtype::MEMORY,
    severity: Severity::Critical,
    summary: "The story changes a status, holder, condition or location that you locked",
    reason: "A locked fact is one that the story may not change.",
    page: "\
Catches a change to a locked fact of a kind that stories may otherwise change freely. With Mara's status locked as alive:

    Mara died before dawn.

Lets pass: an unlocked fact; and what is told of another time. Other rules hold a locked look, age or relation, and
their findings are then critical too.",
    check,
    fix: super::appearance_changes::fix,
    ..Rule::USUAL
};

fn check(story: &Story) -> Vec<Conflict> {
    let record = story.record;
    let changes_freely = |it: &Claim| {
        matches!(
            it.assertion,
            Assertion::Status(_) | Assertion::Fate(_) | Assertion::HeldBy { .. } | Assertion::At { .. }
        )
    };
    let locked: rustc_hash::FxHashSet<_> =
        record.claims.iter().filter(|it| it.locked && changes_freely(it)).map(|it| it.subject).collect();
    let described = |claim: &Claim| record.describe(claim).map(|(_, attribute, value)| (attribute, value));
    let facts = record.grouped(|it| {
        (locked.contains(&it.subject) && changes_freely(it)).then(|| Some((it.subject, described(it)?.0)))?
    });
    let broken = |((subject, attribute), claims): (_, Vec<&Claim>)| {
        let mut claims = claims.into_iter().skip_while(|claim| !claim.locked);
        let lock = claims.next()?;
        let (subject, held) = (story.name(subject), described(lock)?.1);
        let conflict = |claim: &Claim| {
            let value = described(claim).map(|(_, value)| value).filter(|value| *value != held)?;
            Conflict::between(
                story,
                lock,
                claim,
                format!("{subject}'s {attribute} is now {value}, but you locked it as {held}"),
            )
        };
        Conflict::merge(
            claims
                .filter(|it| it.confidence >= CONFIDENT && it.frame != crate::ledger::Frame::OtherTime)
                .filter_map(conflict)
                .collect(),
        )
    };
    facts.into_iter().filter_map(broken).collect()
}
