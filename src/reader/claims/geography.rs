//! Where places lie from one another.

use super::{Cues, Scan};
use crate::ledger::{Assertion, Term};
use crate::reader::lexicon::Class;
use crate::reader::references::{Being, Reference};

pub fn find(scan: &mut Scan) {
    let parse = scan.parse;
    let distance_at = |at: usize| {
        let unit = parse.tokens.get(at)?.value(Class::DistanceUnit)?;
        let vague = parse.tokens.get(at.wrapping_sub(2)).is_some_and(|it| it.is(Class::Vague));
        Some((parse.tokens.get(at.wrapping_sub(1))?.number.filter(|_| !vague)?, Term::from(unit)))
    };
    for (at, token) in scan.tokens() {
        let degrees = token
            .value(Class::Direction)
            .and_then(|it| it.parse::<u16>().ok())
            .filter(|_| !token.capitalised || token.initial);
        let lead = (scan.segment.tokens.start..at).rfind(|&it| !matches!(parse.word(it), "to" | "the" | "due"));
        let distance = if degrees.is_some() { lead.and_then(distance_at) } else { distance_at(at) };
        let direction_follows =
            (at + 1..at + 4).any(|it| parse.tokens.get(it).is_some_and(|it| it.is(Class::Direction)));
        if degrees.is_none() && (distance.is_none() || direction_follows) {
            continue;
        }
        let Some(clause) = scan.clause_at(at).filter(|it| !it.negated) else { continue };
        let site = |phrase: Option<usize>| {
            scan.reference(phrase).filter(|it| {
                it.being(scan.cast) == Being::Thing
                    && (it.named().is_some()
                        || phrase.is_some_and(|it| {
                            parse.head(it).is(Class::Building) || parse.head(it).is(Class::PlaceWord)
                        }))
            })
        };
        let after = |prepositions: &[&str]| {
            let hangs = |preposition: usize| {
                (at + 1..at + 6).contains(&preposition) && prepositions.contains(&parse.word(preposition))
            };
            site(scan.phrases().find(|(_, phrase, _)| phrase.preposition.is_some_and(hangs)).map(|(index, ..)| index))
        };
        let start = if degrees.is_some() && distance.is_some() {
            lead.unwrap_or(at) - 1
        } else {
            at - usize::from(distance.is_some())
        };
        let just_before = scan.phrases().find(|(_, phrase, _)| {
            phrase.end() == start || phrase.end() + 1 == start && parse.word(phrase.end()) == ","
        });
        let lies = parse.verb(clause).is(Class::Linking) || matches!(parse.verb(clause).lemma, "stand" | "sit");
        let placed = site(just_before.map(|(index, ..)| index)).or_else(|| site(clause.subject).filter(|_| lies));
        // "At the north end of the house."
        let aspect = parse.tokens.get(at + 1).is_some_and(|it| it.is(Class::Aspect));
        let where_is = || {
            scan.clauses()
                .iter()
                .find(|it| it.tokens.start > at && parse.word(it.tokens.start) == "where")
                .and_then(|it| site(it.subject))
        };
        let placed = if aspect { where_is().or_else(|| site(clause.subject).filter(|_| lies)) } else { placed };
        let (place, way) = match (placed, after(&["to", "toward", "towards", "for"])) {
            (Some(place), _) if aspect => (place, "an aspect"),
            _ if aspect => continue,
            (Some(place), _)
                if matches!(parse.word(at + 1), "of" | "from" | "away" | "off" | "distant" | "," | "." | "")
                    || degrees.is_none() =>
            {
                (place, "lies")
            }
            (_, Some(place)) => (place, "is headed for"),
            _ => continue,
        };
        let from = after(&["of", "from"]).and_then(Reference::named);
        scan.presuppose(
            place,
            Assertion::Bearing { from, degrees, distance },
            start.max(scan.segment.tokens.start)..at + 1,
            Cues::of(way).when(from.is_some(), "from a named place").when(lies, "stands there"),
        );
    }
}
