//! The person and tense of each sentence of narration.

use super::Scan;
use crate::ledger::{Assertion, Person, Tense};
use crate::reader::lexicon::{Class, Tag};
use crate::reader::parse::{Clause, Link, Mood, Shape};

pub fn find(scan: &mut Scan) {
    let parse = scan.parse;
    let main =
        scan.clauses().iter().find(|it| it.link == Link::Main && it.subject.is_some() && it.mood != Mood::Unreal);
    let Some((clause, subject)) = main.and_then(|it| Some((it, it.subject?))) else { return };
    let (verb, head) = (parse.verb(clause), parse.head(subject));
    // Thoughts, letters, chat logs and asides keep their own person and tense.
    let reports = |it: &Clause| {
        matches!(parse.verb(it).lemma, "think" | "wonder" | "write" | "read" | "type") && it.link == Link::Main
    };
    let framed =
        scan.clauses().iter().any(|it| reports(it) && it.subject.is_none_or(|own| parse.head(own).word != head.word));
    let after_label = parse.tokens[..clause.verb].iter().take(4).any(|it| it.word == ":");
    if scan.in_speech() || verb.italic || framed || after_label {
        return;
    }
    let actor = scan.person(Some(subject));
    let person = match head.word.as_str() {
        "i" | "we" => Some(Person::First),
        "you" => Some(Person::Second),
        "he" | "she" => Some(Person::Third),
        _ => actor.filter(|it| it.named().is_some()).map(|_| Person::Third),
    };
    // A storyteller's asides are in the present. An "I" with a past is someone in the story.
    let takes_part = |it: &Clause| {
        head.word == "i"
            && it.tense == Some(Tense::Past)
            && it.mood == Mood::Real
            && it.link == Link::Main
            && !parse.verb(it).is(Class::Believing)
            && parse.verb(it).tag == Tag::Verb
    };
    let same_subject = |it: &&Clause| {
        it.subject.is_some_and(|it| parse.head(it).word == head.word || parse.phrases[it].shape == Shape::Pronoun)
    };
    let actions = scan
        .clauses()
        .iter()
        .filter(same_subject)
        .filter(|it| person.is_some() && (is_action(scan, it) || takes_part(it)))
        .count()
        .min(9) as u8;
    // A sentence in two tenses is either misread or means to compare then and now.
    let mixed = scan.clauses().iter().any(|it| it.tense == Some(Tense::Past)) && clause.tense == Some(Tense::Present);
    let tense = clause.tense.filter(|_| {
        !mixed
            && is_action(scan, clause)
            && !scan.says(&[
                "now",
                "these days",
                "nowadays",
                "still",
                "once",
                "one night",
                "one day",
                "one morning",
                "last year",
            ])
            && clause.verb.abs_diff(parse.phrases[subject].head) <= 2
    });
    let named = actor.filter(|_| parse.phrases[subject].shape == Shape::Name).cloned().unwrap_or_else(|| scan.world());
    let focus = parse.phrases[subject].start.min(clause.verb)..parse.phrases[subject].end().max(clause.verb + 1);
    scan.observe(&named, Assertion::Told { person, tense, actions }, focus);
}

/// Whether someone does a thing that could be watched.
fn is_action(scan: &Scan, clause: &Clause) -> bool {
    let (parse, verb) = (scan.parse, scan.parse.verb(clause));
    let moves = matches!(verb.lemma, "go" | "look" | "lie" | "wait" | "stay" | "get" | "leave" | "fall" | "make");
    let inward =
        [Class::Believing, Class::Supposing, Class::Recalling, Class::Speech].into_iter().any(|class| verb.is(class));
    let visible = (!verb.is(Class::Mental) || moves) && !inward && verb.lemma != "wear";
    let tags_speech = verb.is(Class::Speech) && parse.has_speech(scan.segment.sentence);
    let happens = matches!(clause.link, Link::Main | Link::Joined)
        && clause.mood == Mood::Real
        && !clause.perfect
        && !clause.passive
        && !clause.negated;
    verb.tag == Tag::Verb && happens && (visible || tags_speech)
}
