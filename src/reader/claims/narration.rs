//! The person and tense of each sentence of narration.

use super::Scan;
use crate::ledger::{Assertion, Person};
use crate::reader::lexicon::{Class, Tag};
use crate::reader::parse::{Clause, Link, Mood, Shape};

pub fn find(scan: &mut Scan) {
    let parse = scan.parse;
    let main = scan.clauses().iter().find(|it| it.link == Link::Main && it.subject.is_some());
    let Some((clause, subject)) = main.and_then(|it| Some((it, it.subject?))) else { return };
    let (verb, head) = (parse.verb(clause), parse.head(subject));
    // Thoughts, letters and asides keep their own person and tense.
    let thought = scan.clauses().iter().any(|it| {
        matches!(parse.verb(it).lemma, "think" | "wonder" | "write" | "read")
            && !std::ptr::eq(it, clause)
            && it.link == Link::Main
    });
    if scan.in_speech() || verb.italic || thought || clause.mood == Mood::Unreal {
        return;
    }
    let actor = scan.person(Some(subject));
    let person = match head.word.as_str() {
        "i" | "we" => Some(Person::First),
        "you" => Some(Person::Second),
        "he" | "she" => Some(Person::Third),
        _ => actor.filter(|it| it.named().is_some()).map(|_| Person::Third),
    };
    let visible = verb.tag == Tag::Verb
        && (!verb.is(Class::Mental)
            || matches!(verb.lemma, "go" | "look" | "lie" | "wait" | "stay" | "get" | "leave" | "fall" | "make"))
        && ![Class::Believing, Class::Supposing, Class::Recalling].into_iter().any(|class| verb.is(class));
    let tagged = verb.is(Class::Speech)
        && parse.segments.iter().any(|it| it.sentence == scan.segment.sentence && it.quote.is_some());
    let action = person.is_some()
        && (visible && !verb.is(Class::Speech) || tagged)
        && !clause.perfect
        && !clause.passive
        && !clause.negated;
    let named = actor.filter(|_| parse.phrases[subject].shape == Shape::Name).cloned().unwrap_or_else(|| scan.world());
    let start = parse.phrases[subject].start;
    let focus = start.min(clause.verb)..parse.phrases[subject].end().max(clause.verb + 1);
    let in_step = |it: &&Clause| {
        matches!(it.link, Link::Main | Link::Joined)
            && it.tense == clause.tense
            && !it.perfect
            && it.mood == Mood::Real
            && parse.verb(it).tag == Tag::Verb
    };
    let actions = if action { scan.clauses().iter().filter(in_step).count().clamp(1, 9) as u8 } else { 0 };
    scan.presuppose(&named, Assertion::Told { person, tense: clause.tense, actions }, focus, 0.9);
}
