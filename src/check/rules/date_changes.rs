use super::{Conflict, Rule, Severity, Story, Subtype};
use crate::ledger::{Assertion, Claim, Date, Frame, Term};

pub static RULE: Rule = Rule {
    name: "date-changes",
    subtype: Subtype::ABSOLUTE_TIME,
    severity: Severity::Major,
    summary: "One event is given two weekdays, months, days or years",
    reason: "Both passages date the same event.",
    page:
        "\
Catches an event that moves in the calendar, and a present month or year that jumps with no time passing:

    The show was held on Saturday.
    ...
    “The annual show took place on Sunday.”

It takes two dates to be of one event when their sentences share uncommon words.

Lets pass: habits (“every Friday”), limits (“by Friday”, “until May”), and dates whose sentences have little in common.",
    check,
    ..Rule::USUAL
};

/// Each date is held against at most this many before it, which keeps the work linear.
const LOOK_BACK: usize = 80;

struct Dated<'a> {
    claim: &'a Claim,
    date: Date,
    topic: &'a [Term],
}

fn check(story: &Story) -> Vec<Conflict> {
    let dated = story.record.claims.iter().filter_map(|claim| match &claim.assertion {
        Assertion::Dated { date, topic } => Some(Dated { claim, date: *date, topic }),
        _ => None,
    });
    let dates: Vec<Dated> = dated.collect();
    let mut found: Vec<Conflict> = Vec::new();
    for (at, later) in dates.iter().enumerate() {
        let window = &dates[at.saturating_sub(LOOK_BACK)..at];
        let scored =
            window.iter().filter(|earlier| story.distance(earlier.claim, later.claim) > 0).filter_map(|earlier| {
                let differs = difference(earlier.date, later.date)?;
                Some((sameness(story, earlier, later), differs, earlier))
            });
        // The likeliest earlier telling decides: if that one agrees, nothing is wrong.
        let Some((score, true, earlier)) = scored.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1))) else {
            continue;
        };
        if found.iter().rev().take(LOOK_BACK).any(|it| Some(it.passage) == earlier.claim.passage && it.confidence > 0.5)
        {
            continue;
        }
        let message = format!(
            "this is dated {}, but it was {} {}",
            later.date,
            earlier.date,
            story.source(earlier.claim, later.claim)
        );
        found.extend(
            Conflict::between(story, earlier.claim, later.claim, message)
                .map(|it| Conflict { confidence: score.min(0.9), ..it }),
        );
    }
    found
}

/// Whether two dates differ, if they have any part in common to compare.
fn difference(a: Date, b: Date) -> Option<bool> {
    let parts =
        |date: Date| [date.weekday.map(u16::from), date.day.map(u16::from), date.month.map(u16::from), date.year];
    parts(a).into_iter().zip(parts(b)).filter_map(|(a, b)| Some(a? != b?)).reduce(|a, b| a || b)
}

/// Both tell of a wedding, a birth or a funeral, and nothing says that it is someone else's.
fn is_one_rite(story: &Story, a: &[Term], b: &[Term]) -> bool {
    let (in_a, in_b) = (story.people_in(a), story.people_in(b));
    let are_others = !in_a.is_empty() && !in_b.is_empty() && !in_a.iter().any(|it| in_b.contains(it));
    !are_others && a.iter().any(|it| matches!(it.as_str(), "marry" | "bear" | "bury") && b.contains(it))
}

fn sameness(story: &Story, earlier: &Dated, later: &Dated) -> f32 {
    let (a, b) = (earlier.date, later.date);
    let days = story.days_between(earlier.claim, later.claim);
    let near = story.distance(earlier.claim, later.claim) < 150;
    let years_slip =
        a.year.zip(b.year).is_some_and(|(a, b)| b < a && a - b <= 3) && a.month.is_some() && a.month == b.month;
    if a.year.zip(b.year).is_some_and(|(a, b)| a.abs_diff(b) > 10 && a.abs_diff(b) % 10 != 0) {
        return 0.0;
    }
    if earlier.topic.is_empty() && later.topic.is_empty() {
        let months_on = a.month.zip(b.month).map_or(0, |(a, b)| (12 + b - a) % 12);
        // A dateline may leap ahead; a remark on the season may not.
        let jumps = months_on >= 5 && days < 30 && later.claim.frame == Frame::Dialogue
            || a.year.zip(b.year).is_some_and(|(a, b)| b < a);
        return if jumps && near && earlier.claim.is_present() && later.claim.is_present() {
            0.62 * story.shortness()
        } else {
            0.0
        };
    }
    let shared = story.overlap(earlier.topic, later.topic);
    let share = shared / (earlier.topic.len().min(later.topic.len()).max(3) as f32).sqrt();
    let both = |a: Option<u8>, b: Option<u8>| a.is_some() && b.is_some();
    // Two dates alike in all but one part are likelier one date mistyped than two.
    let near_miss = both(a.month, b.month)
        && (a.month == b.month && (both(a.day, b.day) || a.year.is_some() && b.year.is_some())
            || both(a.day, b.day) && a.day == b.day);
    // Plain narration with a later date is just the story moving on. A slip comes when someone looks back.
    let looks_back = !later.claim.is_present() || later.claim.frame != Frame::Narration;
    let signs = [
        (years_slip, 0.55),
        (b.year > a.year && a.year.is_some() && a.month.is_some() && a.month == b.month, 0.18),
        (b.year.is_some() && a.month.zip(b.month).is_none(), -0.12),
        (near_miss, 0.22),
        (is_one_rite(story, earlier.topic, later.topic), 0.2),
        (!looks_back && !near_miss && shared < 1.7, -0.3),
        (a.weekday.is_some() && later.topic.len() < 2, -0.2),
    ];
    let score = 0.19
        + 0.22 * shared
        + 0.36 * share
        + signs.iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum::<f32>();
    score.min(1.1) * (0.25 + 0.75 * story.shortness())
}
