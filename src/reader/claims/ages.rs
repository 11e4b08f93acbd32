//! How old people are.

use super::Scan;
use super::looks::described_by;
use crate::ledger::Assertion;
use crate::manuscript::small_number;
use crate::reader::lexicon::{Class, Tag};
use crate::reader::parse::{Link, Mood};
use crate::reader::references::Reference;

const OLDEST: u32 = 120;

pub fn find(scan: &mut Scan) {
    let parse = scan.parse;
    for (at, token) in scan.tokens() {
        if let Some(years) = token.word.strip_suffix("-year-old").and_then(compound_number) {
            let as_noun = scan
                .phrases()
                .find(|(_, phrase, _)| phrase.head == at)
                .and_then(|(index, ..)| scan.person(Some(index)).cloned());
            if let Some(person) = as_noun.or_else(|| described_by(scan, at)) {
                scan.presuppose(&person, Assertion::Age(years), at..at + 1, 0.85);
            }
        }
        if let Some((person, years)) =
            token.number.filter(|years| (2..=OLDEST).contains(years)).and_then(|it| owned_age(scan, at, it))
        {
            scan.presuppose(person, Assertion::Age(years), at..at + 2, 0.85);
        }
        let Some(years) = token.number.filter(|years| (2..=OLDEST).contains(years) && !token.ordinal) else { continue };
        let explicit =
            ["years old", "years of age", "summers old", "winters old"].iter().find(|words| parse.reads(at + 1, words));
        let end = at + 1 + explicit.map_or(0, |words| words.split(' ').count());
        let stands_alone = !matches!(parse.tag(at + 1), Some(Tag::Noun | Tag::Adjective | Tag::Name | Tag::Number))
            && !matches!(parse.word(at + 1), "of" | "or" | "to" | "when" | "then" | "at")
            && (parse.word(at + 1) != "in"
                || parse.tokens.get(at.wrapping_sub(1)).is_some_and(|it| it.lemma == "turn"));
        if explicit.is_none() && !stands_alone
            || parse.tokens.get(at.wrapping_sub(1)).is_some_and(|it| it.is(Class::Vague))
            || parse.word(end) == "when"
        {
            continue;
        }
        let lead = (scan.segment.tokens.start..at)
            .rfind(|&it| !matches!(parse.word(it), "only" | "just" | "now" | "already" | "barely" | "all" | "then"));
        let lead_word = lead.map_or("", |it| parse.word(it));
        let clause = scan.clause_at(at);
        let phrase_before = scan
            .phrases()
            .find(|(_, phrase, _)| Some(phrase.end()) == lead || lead_word == "aged" && Some(phrase.end() + 1) == lead)
            .map(|(index, ..)| index);
        match clause.filter(|it| Some(it.verb) == lead && matches!(parse.verb(it).lemma, "be" | "turn")) {
            // "When she was seven" and "she had been seven" are about another time.
            Some(clause) if clause.link == Link::Subordinate || clause.negated || clause.mood == Mood::Recalled => {}
            // "Had just turned nineteen" is her age now.
            Some(clause)
                if clause.perfect && parse.verb(clause).lemma == "turn" && parse.word_before(clause.verb) == "just" =>
            {
                if let Some(it) = scan.person(clause.subject) {
                    scan.presuppose(it, Assertion::Age(years), at..end, 0.85);
                }
            }
            Some(clause) => {
                if let Some(person) = scan.person(clause.subject) {
                    scan.assert(clause, person, Assertion::Age(years), at..end, 0.95);
                }
            }
            None if matches!(lead_word, "of" | "aged" | ",")
                && (lead_word != "," || explicit.is_some() || parse.word(end) == ",") =>
            {
                let person = scan
                    .person(phrase_before)
                    .or_else(|| scan.person(clause?.subject).filter(|_| explicit.is_some() && lead_word != "of"));
                if let Some(person) = person {
                    scan.presuppose(person, Assertion::Age(years), at..end, 0.85);
                }
            }
            // "At fifty-two, he was too old for this."
            None if lead_word == "at" && lead == Some(scan.segment.tokens.start) && years > 12 => {
                if let Some((clause, person)) = clause.and_then(|it| Some((it, scan.person(it.subject)?))) {
                    let strength = if parse.verb(clause).is(Class::Mental) || parse.verb(clause).tag != Tag::Verb {
                        0.8
                    } else {
                        0.5
                    };
                    scan.assert(clause, person, Assertion::Age(years), at..end, strength);
                }
            }
            // "Anna, at nineteen, knew everything."
            None if lead_word == "at"
                && years > 12
                && parse.word(at - 1) == "at"
                && parse.word_before(at - 1) == ","
                && parse.word(end) == "," =>
            {
                let before = scan.phrases().find(|(_, phrase, _)| phrase.end() + 2 == at).map(|(index, ..)| index);
                let is_now = scan.clauses().iter().any(|it| it.subject == before && !it.perfect);
                if is_now && let Some(it) = scan.person(before) {
                    scan.presuppose(it, Assertion::Age(years), at..end, 0.8);
                }
            }
            // “How old are you?” “Fifteen.”
            None if lead.is_none() && scan.line.setting.answers_age => {
                let speaker = scan.segment.quote.and_then(|quote| scan.line.speakers[quote].as_ref());
                if let Some(speaker) = speaker {
                    scan.presuppose(speaker, Assertion::Age(years), at..end, 0.9);
                }
            }
            None => {}
        }
    }
}

/// "In all her nineteen years", "she was in her twentieth year", "it was her nineteenth birthday".
fn owned_age<'a>(scan: &Scan<'a>, at: usize, number: u32) -> Option<(&'a Reference, u32)> {
    let parse = scan.parse;
    let (_, phrase, head) = scan.phrases().find(|(_, phrase, _)| phrase.body == at && phrase.head == at + 1)?;
    let is_so_now = scan.clause_at(at).is_some_and(|it| {
        parse.verb(it).lemma == "be"
            && it.link == Link::Main
            && it.affirmed()
            && !it.perfect
            && (1..4).contains(&(at - it.verb.min(at)))
    });
    // "Her twenty years at the mill" are not her age.
    let is_qualified = parse.tag(phrase.end()) == Some(Tag::Preposition) || parse.word(phrase.end()) == "as";
    let years = match (head.word.as_str(), parse.tokens[at].ordinal) {
        _ if is_qualified => return None,
        ("years" | "summers", false) if matches!(parse.word_before(phrase.start), "all" | "for" | "despite") => number,
        ("year", true) if is_so_now && number > 9 => number - 1,
        ("birthday", true) if is_so_now => number,
        _ => return None,
    };
    Some((scan.person(phrase.owner)?, years))
}

fn compound_number(words: &str) -> Option<u32> {
    words.parse().ok().or_else(|| words.split('-').take(2).map(|word| small_number(word).map(|(value, _)| value)).sum())
}
