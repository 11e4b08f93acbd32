use super::measures::{Pair, compare};
use super::{Conflict, Rule, Severity, Story, Subtype};

pub static RULE: Rule = Rule {
    name: "count-changes",
    subtype: Subtype::QUANTITY,
    severity: Severity::Major,
    summary: "The number of something changes",
    reason: "Both passages count the same things, and nothing between them adds or takes away the difference.",
    page: "\
Catches two counts of the same things that differ:

    The lantern slid along a row of seven doors.
    ...
    All nine doors were standing open.

It takes two counts to be of the same things when the later counts a known whole (“all nine”, “her five daughters”),
when they have one owner, or when their sentences share uncommon words. It follows losses: twelve mules, less two,
leave ten.

Lets pass: part of a set, rough numbers, and nouns that the book counts in many different ways.",
    check,
    // Play moves on quickly, and may well count another flight of steps.
    is_doubtful_in_play: |_, _| true,
    ..Rule::USUAL
};

fn check(story: &Story) -> Vec<Conflict> {
    compare(story, false, sameness)
}

fn sameness(story: &Story, pair: &Pair) -> f32 {
    let Pair { earlier, later, .. } = pair;
    let grows = later.value > earlier.value;
    // A smaller number with nothing to mark it as the whole may be only some of them.
    let signs = [
        (
            later.whole,
            0.6 * if pair.same_owner && earlier.value != later.value + 1 {
                1.0
            } else {
                story.rarity(&later.noun).max(story.shortness().powi(2))
                    * if later.common { story.shortness() } else { 1.0 }
            },
        ),
        (earlier.whole && grows && !later.common, 0.25 * story.rarity(&later.noun)),
        (later.remainder && (grows || pair.changed) && !later.unit, 0.25 + 0.4 * story.shortness()),
        (earlier.value.min(later.value) >= 20 && !later.unit, 0.45),
        (earlier.value.max(later.value) > 5 * earlier.value.min(later.value), -0.3),
        (pair.same_owner && !later.unit, 0.4),
        (pair.same_verb, 0.3),
        // People pass many floors and bends.
        (later.sort == "in order", -0.55),
        (later.remainder && !grows && !pair.changed, -0.8),
    ];
    let shared = 0.4 * story.overlap(&earlier.topic, &later.topic);
    shared
        + 0.3 * story.rarity(&later.noun)
        + signs.iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum::<f32>()
}
