//! Weekdays, dates and the passing of time.

use super::{Cues, Scan};
use crate::ledger::{Assertion, Date, Term, Topic};
use crate::reader::lexicon::{Class, Tag};
use crate::reader::parse::{Parse, Token};

fn place_in(names: &[&str], token: &Token) -> Option<u8> {
    token.capitalised.then(|| names.iter().position(|name| name.eq_ignore_ascii_case(&token.word)))?.map(|at| at as u8)
}

/// The date that starts at a token, and where it ends: "Monday, the 16th of July, 1917".
fn read(parse: &Parse, start: usize, limit: usize) -> Option<(Date, usize)> {
    let (mut date, mut end) = (Date::default(), start);
    for at in start..limit.min(start + 10) {
        let token = &parse.tokens[at];
        let month_follows = |from: usize| {
            parse
                .tokens
                .get(from + if parse.reads(from, "day of") { 2 } else { usize::from(parse.word(from) == "of") })
                .is_some_and(|it| place_in(&Date::MONTHS, it).is_some())
        };
        let counts_next = parse.tokens.get(at + 1).is_some_and(|next| next.is_plural());
        match token.number {
            _ if date.weekday.is_none() && place_in(&Date::WEEKDAYS, token).is_some() => {
                date.weekday = place_in(&Date::WEEKDAYS, token)
            }
            _ if date.month.is_none() && place_in(&Date::MONTHS, token).is_some() && token.tag == Tag::Name => {
                date.month = place_in(&Date::MONTHS, token).map(|it| it + 1)
            }
            Some(year @ 1000..=2999) if date.year.is_none() && token.end - token.start == 4 && !counts_next => {
                date.year = Some(year as u16)
            }
            Some(day @ 1..=31)
                if date.day.is_none()
                    && !counts_next
                    && (month_follows(at + 1)
                        || date.month.is_some() && end == at
                        || token.ordinal && end > start && parse.tag(at + 1) != Some(Tag::Noun)) =>
            {
                date.day = Some(day as u8)
            }
            _ if end > start && matches!(token.word.as_str(), "," | "the" | "of" | "day") => continue,
            _ => break,
        }
        end = at + 1;
    }
    (end > start).then_some((date, end))
}

pub fn find(scan: &mut Scan) {
    let parse = scan.parse;
    let mut at = scan.segment.tokens.start;
    while at < scan.segment.tokens.end {
        let token = &parse.tokens[at];
        if token.is(Class::TimeUnit) || token.is(Class::DayPart) || token.word == "birthday" {
            passing(scan, at);
        }
        let found =
            (token.capitalised || token.number.is_some()).then(|| read(parse, at, scan.segment.tokens.end)).flatten();
        let Some((date, end)) = found else {
            at += 1;
            continue;
        };
        dated(scan, date, at, end);
        at = end;
    }
}

fn dated(scan: &mut Scan, date: Date, at: usize, end: usize) {
    let parse = scan.parse;
    let is_person = scan.phrases().any(|(index, phrase, _)| {
        (phrase.name_start..phrase.end()).contains(&at) && scan.person(Some(index)).is_some()
    });
    let lead = (scan.segment.tokens.start..at).rfind(|&it| {
        !matches!(parse.word(it), "the" | "a" | "that" | "following" | "early" | "late" | "last" | "next")
    });
    let lead_word = lead.map_or("", |it| parse.word(it));
    let bound = matches!(
        lead_word,
        "every" | "each" | "until" | "till" | "before" | "after" | "from" | "between" | "or" | "and" | "to" | "by"
    ) || parse.word(end) == "or";
    if is_person || bound {
        return;
    }
    // "It was Monday", "a cold day for April", "the second week of October".
    let clause = scan.clause_at(at);
    let it_is = clause.is_some_and(|it| {
        parse.verb(it).lemma == "be"
            && it.affirmed()
            && !it.perfect
            && it.verb < at
            && at - it.verb < 7
            && it.subject.is_none_or(|it| parse.head(it).word == "it")
            && !matches!(lead_word, "on" | "in")
            && parse.word_before(at) != "that"
            && !matches!(parse.word(end), "that" | "when")
    });
    // A dateline may end in figures that are no year: "May 5th, 18—."
    let is_alone =
        || scan.tokens().all(|(other, it)| (at..end).contains(&other) || !it.word.contains(char::is_alphabetic));
    let is_now = it_is
        || lead_word == "for"
            && date.month.is_some()
            && date.day.is_none()
            && parse.tokens.get(end).is_none_or(|it| !it.is_word())
            && !clause.is_some_and(|it| it.passive)
        || clause.is_none() && (scan.segment.tokens.len() < end - at + 3 || is_alone());
    // With several dates in a sentence, each belongs to its own clause.
    let several = scan.tokens().any(|(other, token)| {
        !(at..end).contains(&other) && crate::reader::parse::is_calendar_word(&token.word) && token.capitalised
    });
    let reach = clause.filter(|_| several).map_or(scan.segment.tokens.clone(), |it| it.tokens.clone());
    let mut topic = if is_now { Topic::new() } else { scan.topic(reach, at..end) };
    if topic.is_empty() && !is_now {
        topic.push("then".into());
    }
    let world = scan.world();
    let happened = clause.is_some_and(|it| it.perfect)
        || scan.says(&["first"])
        || (1..=3).any(|back| {
            parse.word(at.wrapping_sub(back)) == "that"
                && parse.tag(at - back) == Some(Tag::Determiner)
                && date.year.is_some()
        });
    if is_now {
        let cues = Cues::of(if it_is {
            "it is"
        } else if clause.is_none() {
            "a dateline"
        } else {
            "for the season"
        });
        let cues = cues
            .when(date.weekday.is_some(), "a weekday")
            .when(date.year.is_some(), "a year")
            .when(date.day.is_some(), "a day");
        scan.presuppose(&world, Assertion::Dated { date, topic }, at..end, cues);
    } else {
        scan.observe(&world, Assertion::Dated { date, topic }, at..end);
    }
    scan.backdate(happened);
}

/// "Three days later", "the next morning", "years passed".
fn passing(scan: &mut Scan, at: usize) {
    let (parse, token) = (scan.parse, &scan.parse.tokens[at]);
    let unit: u32 = token
        .value(Class::TimeUnit)
        .and_then(|days| days.parse().ok())
        .unwrap_or(if token.word == "birthday" { 365 } else { 1 });
    let before = parse.word_before(at);
    let number =
        parse.tokens.get(at.wrapping_sub(1)).and_then(|it| it.number).filter(|_| !parse.tokens[at - 1].ordinal);
    let moves_on = matches!(parse.word(at + 1), "later" | "passed" | "pass" | "afterwards" | "afterward" | "on")
        && (parse.word(at + 1) != "on" || parse.word(at + 2) == ",")
        || parse.reads(at + 1, "went by")
        || parse.reads(at + 1, "had passed")
        || parse.reads(at + 1, "after") && token.is_plural()
        || parse.word(at.wrapping_sub(2)) == "after"
            && at - 2 == scan.segment.tokens.start
            && parse.word(at + 1) != "of";
    let count = if token.word == "birthday" || matches!(before, "next" | "following") {
        1
    } else if moves_on {
        number.unwrap_or(if token.is_plural() { 10 } else { 1 })
    } else {
        return;
    };
    let is_real = scan.clause_at(at).is_none_or(|it| it.affirmed());
    let exact = (number.is_some() || !token.is_plural()) && is_real;
    let world = scan.world();
    if unit > 0 && (!scan.in_speech() || token.word == "birthday") {
        scan.observe(
            &world,
            Assertion::Elapsed { days: unit.saturating_mul(count), exact },
            at.saturating_sub(1).max(scan.segment.tokens.start)..at + 1,
        );
    }
}

/// A particular day and time of day that the segment names: "on Friday night", "at nine on the third of May".
pub fn occasion(scan: &Scan) -> Option<Topic> {
    let mut dates = scan
        .tokens()
        .filter(|(_, it)| it.capitalised)
        .filter_map(|(at, _)| read(scan.parse, at, scan.segment.tokens.end));
    let (date, _) = dates.find(|(date, _)| date.weekday.is_some() || date.day.is_some())?;
    let part = scan.tokens().find(|(_, token)| token.is(Class::DayPart)).map(|(_, token)| token.word.as_str());
    let is_hour = |(at, token): &(usize, &Token)| {
        matches!(scan.parse.word_before(*at), "at" | "from" | "past")
            && token.number.is_some_and(|hour| (6..=11).contains(&hour))
    };
    // An hour from six to eleven, with nothing to say that it is morning, is taken to be in the evening.
    let part = part.or(scan.tokens().find(is_hour).map(|_| "night"))?;
    Some(vec![Term::from(date.to_string()), if matches!(part, "evening" | "midnight") { "night" } else { part }.into()])
}
