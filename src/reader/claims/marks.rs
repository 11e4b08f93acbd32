//! Left and right: the side of a scar or wound, and handedness.

use super::looks::{bearer, described_by};
use super::{Cues, Scan};
use crate::ledger::{Assertion, Feature};
use crate::reader::lexicon::{Class, Tag};
use crate::reader::references::Being;

/// A mark further than this many words from its side is taken to be about something else.
const REACH: usize = 10;

pub fn find(scan: &mut Scan) {
    for (at, token) in scan.tokens() {
        let (side, rest) = token.word.split_once('-').unwrap_or((&token.word, ""));
        if matches!(side, "left" | "right") && matches!(rest, "handed" | "hander") || token.word == "southpaw" {
            let side = if side == "right" { "right" } else { "left" };
            let one_off = scan.clause_at(at).is_some_and(|it| !scan.parse.verb(it).is(Class::Linking) && it.verb < at);
            let looks = Assertion::Looks {
                feature: Feature::Handedness,
                word: format!("{side}-handed").into(),
                shades: vec![side.into()],
            };
            if let Some(person) = described_by(scan, at) {
                scan.presuppose(person, looks, at..at + 1, Cues::of("handed").when(one_off, "of one deed"));
            }
        }
    }
    let both_sides = scan.says(&["left"])
        && scan.says(&["right"])
        && scan.phrases().filter(|(index, ..)| side_of(scan, *index).is_some()).count() > 1;
    if !both_sides {
        for (index, phrase, head) in scan.phrases() {
            let (Some(side), Some(part)) = (side_of(scan, index), head.value(Class::Limb)) else { continue };
            // "The left side of his face."
            let whole = scan.complement(index, "of").filter(|_| part == "side");
            let part = whole.map_or(part, |it| scan.parse.head(it).value(Class::Limb).unwrap_or("face"));
            // "A glass eye on the left side."
            let part = phrase
                .attached_to
                .filter(|_| part == "side")
                .and_then(|it| scan.parse.head(it).value(Class::Limb))
                .unwrap_or(part);
            let marks = scan.tokens().filter(|(at, it)| {
                it.is(Class::Mark)
                    && (it.lemma != "burn" || it.tag == Tag::Noun)
                    && !(phrase.body..phrase.head).any(|own| own == *at && it.word == "left")
                    && at.abs_diff(phrase.head) <= REACH
                    && fits(scan, *at, index)
            });
            let Some((at, mark)) = marks
                .min_by_key(|(at, _)| at.abs_diff(phrase.head))
                .and_then(|(at, it)| Some((at, it.value(Class::Mark)?)))
            else {
                continue;
            };
            let subject = || scan.person(scan.clause_at(phrase.head)?.subject).map(|it| (it, "the subject"));
            let Some((person, how)) = bearer(scan, whole.unwrap_or(index))
                .filter(|it| it.0.being(scan.cast) != Being::Thing)
                .or_else(subject)
            else {
                continue;
            };
            let looks = Assertion::Looks {
                feature: Feature::Side { mark: mark.into(), part: part.into() },
                word: side.into(),
                shades: vec![side.into()],
            };
            scan.presuppose(
                person,
                looks,
                at.min(phrase.body)..phrase.end().max(at + 1),
                Cues::of("a side")
                    .word("borne by", how)
                    .word("mark", mark)
                    .word("anchor", scan.parse.tokens[at].term()),
            );
        }
    }
}

fn side_of<'a>(scan: &Scan<'a>, phrase: usize) -> Option<&'a str> {
    scan.parse.modifiers(phrase).iter().map(|token| token.word.as_str()).find(|word| matches!(*word, "left" | "right"))
}

/// Words such as "glass", "bad" and "break" mark a limb only when said of it directly.
fn fits(scan: &Scan, mark: usize, limb: usize) -> bool {
    let (parse, phrase) = (scan.parse, &scan.parse.phrases[limb]);
    let direct_only = matches!(
        parse.tokens[mark].term(),
        "glass"
            | "wooden"
            | "bad"
            | "empty"
            | "break"
            | "broken"
            | "lose"
            | "cast"
            | "hook"
            | "chrome"
            | "mechanical"
            | "ruined"
            | "shattered"
            | "brand"
            | "missing"
            | "artificial"
            | "leave"
            | "stiff"
            | "twisted"
            | "favour"
            | "favor"
            | "crush"
            | "shoot"
            | "bite"
            | "ache"
            | "dressing"
    );
    let clause = scan.clause_at(phrase.head);
    let said_of_it = clause.is_some_and(|it| {
        it.subject == Some(limb) && it.tokens.contains(&mark) && parse.verb(it).is(Class::Linking)
            || it.verb == mark && (it.object == Some(limb) || it.subject == Some(limb))
    });
    let on_it = phrase.attached_to.is_some_and(|it| parse.phrases[it].head == mark)
        && phrase.preposition.is_some_and(|at| parse.word(at) != "in");
    // "With his stump" is another limb than the one whose side is given.
    let is_another = scan.phrases().any(|(other, it, _)| {
        other != limb
            && it.head == mark
            && it.owner.is_some()
            && it.preposition.is_some_and(|at| parse.word(at) == "with")
    });
    !direct_only && !is_another || (phrase.body..phrase.head).contains(&mark) || said_of_it || on_it
}
