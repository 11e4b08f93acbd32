//! Pairs each number with an earlier one of the same things, for the rules on counts and on durations.

use super::{Conflict, Story};
use crate::ledger::{Assertion, Claim, EntityId, Measure};

pub struct Pair<'a> {
    pub earlier: &'a Measure,
    pub later: &'a Measure,
    pub same_owner: bool,
    pub same_verb: bool,
    /// Some are lost or gained between the two.
    pub changed: bool,
}

/// Each number is held against at most this many before it, which keeps the work linear.
const LOOK_BACK: usize = 40;

fn measure(claim: &Claim) -> Option<&Measure> {
    if let Assertion::Measure(measure) = &claim.assertion { Some(measure) } else { None }
}

/// `sameness` says how likely a pair is to measure one thing; 1 is as good as certain.
pub fn compare(story: &Story, durations: bool, sameness: fn(&Story, &Pair) -> f32) -> Vec<Conflict> {
    let nouns = story.record.grouped(|claim| {
        measure(claim).filter(|it| it.duration == durations).map(|it| if durations { "" } else { it.noun.as_str() })
    });
    let mut found = Vec::new();
    for (_, claims) in nouns {
        let counts: Vec<(&Claim, &Measure)> =
            claims.iter().filter_map(|&claim| Some((claim, measure(claim)?))).collect();
        let mut values: Vec<u32> =
            counts.iter().filter(|(_, it)| !it.change && !durations).map(|(_, it)| it.value).collect();
        values.sort_unstable();
        values.dedup();
        // The more ways a noun is counted, the likelier that two counts are of different things.
        let crowding = 0.1 * (values.len().saturating_sub(2) as f32).sqrt()
            + 0.45 * (1.0 - story.shortness())
            + if durations { 0.13 * (counts.len().clamp(6, LOOK_BACK) as f32 / 6.0).ln() } else { 0.0 };
        let mut reported = Vec::new();
        for (at, &(claim, later)) in counts.iter().enumerate().filter(|(_, (_, it))| !it.change) {
            let mut best: Option<(f32, &Claim, &Measure)> = None;
            let mut change = 0;
            for &(known, earlier) in counts[..at].iter().rev().take(LOOK_BACK) {
                // Two mules, between counts of twelve and ten, were some of the twelve.
                let is_part = !durations
                    && counts[..at]
                        .iter()
                        .rev()
                        .take(LOOK_BACK)
                        .any(|(_, it)| !it.change && it.value >= later.value && later.value > earlier.value);
                if earlier.sort != later.sort
                    && (!earlier.sort.is_empty() && !later.sort.is_empty()
                        || [&earlier.sort, &later.sort].iter().any(|it| *it == "in order"))
                    || durations && earlier.change
                {
                    continue;
                }
                if earlier.change {
                    change += earlier.value;
                    continue;
                }
                let (a, b) = (known.subject, claim.subject);
                let pair = Pair {
                    earlier,
                    later,
                    same_owner: a == b && a != EntityId::WORLD,
                    same_verb: earlier.verb == later.verb && !matches!(later.verb.as_str(), "" | "be" | "have"),
                    changed: change > 0,
                };
                let other_owner = a != b && a != EntityId::WORLD && b != EntityId::WORLD;
                let score = sameness(story, &pair)
                    - if other_owner { 0.35 } else { 0.0 }
                    - if is_part { if later.remainder { 1.0 } else { 0.3 } } else { 0.0 };
                let (then, now) = (minutes(earlier), minutes(later));
                if durations && (then.max(now) > 6 * then.min(now)) {
                    continue;
                }
                let rounded = earlier.noun != later.noun && then.abs_diff(now) * 4 < then;
                let grown =
                    durations && (rounded || now > then && story.days_between(known, claim) * 2 * DAY > now - then);
                let agrees = change > 0 && earlier.value.abs_diff(later.value) == change
                    || earlier.value == later.value && earlier.noun == later.noun
                    || grown;
                if agrees && (score > 0.2 && !durations || score > 0.45) || story.distance(known, claim) == 0 {
                    best = None;
                    break;
                }
                if !agrees && best.is_none_or(|(top, ..)| score >= top) {
                    best = Some((score, known, earlier));
                }
            }
            let Some((score, known, earlier)) =
                best.filter(|(_, _, earlier)| !reported.contains(&(later.value, earlier.value)))
            else {
                continue;
            };
            let message = format!("“{}” here, but “{}” {}", later.text, earlier.text, story.source(known, claim));
            let adjacent = story.distance(known, claim) <= 2 && story.same_scene(known, claim);
            let conflict = Conflict::between(story, known, claim, message).map(|it| {
                // Coins and feet count nothing in particular.
                Conflict { confidence: it.confidence.sqrt() * if later.unit { 0.7 } else { 0.9 }, ..it }
                    .scaled((score - crowding - 0.05).min(1.05) * if adjacent { 0.7 } else { 1.0 })
            });
            if conflict.as_ref().is_some_and(|it| it.confidence > 0.5) {
                reported.extend([(later.value, earlier.value), (earlier.value, later.value)]);
            }
            found.extend(conflict);
        }
    }
    found
}

const DAY: u64 = 24 * 60;

fn minutes(measure: &Measure) -> u64 {
    u64::from(measure.value)
        * match measure.noun.as_str() {
            "minute" => 1,
            "hour" => 60,
            "day" | "night" => DAY,
            "week" => 7 * DAY,
            "fortnight" => 14 * DAY,
            "month" => 30 * DAY,
            _ => 365 * DAY,
        }
}
