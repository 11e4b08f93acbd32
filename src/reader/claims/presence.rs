//! Who speaks or acts in the present scene, and where they are.

use super::{Cues, Scan};
use crate::ledger::{Act, Assertion, EntityKind};
use crate::reader::lexicon::{Class, Form, Tag};
use crate::reader::parse::{Clause, Link, Mood, Shape};
use crate::reader::references::By;

pub fn find(scan: &mut Scan) {
    for clause in scan.clauses().iter().filter(|clause| clause.affirmed() && clause.link != Link::Infinitive) {
        let subjects = std::iter::successors(clause.subject, |&it| scan.parse.phrases[it].joined_to).take(3);
        if !scan.in_speech() && !clause.perfect && matches!(clause.link, Link::Main | Link::Joined) {
            attends(scan, clause);
        }
        for subject in subjects.collect::<Vec<_>>() {
            if !scan.in_speech() && !clause.perfect && clause.mood == Mood::Real {
                act(scan, clause, subject);
            }
            whereabouts(scan, clause, subject);
        }
    }
}

/// Someone who is not the subject, but has to be there for the clause to be true.
fn companion(scan: &Scan, clause: &Clause) -> Option<usize> {
    let (parse, verb) = (scan.parse, scan.parse.verb(clause));
    let is_busy = |&object: &usize| {
        let next = parse.tokens.get(parse.phrases[object].end());
        next.is_some_and(|it| {
            it.form == Form::Ing && it.tag == Tag::Verb && !matches!(it.lemma, "lie" | "hang" | "float" | "die")
        })
    };
    match verb.lemma {
        "bring" | "carry" | "drive" | "open" | "greet" | "meet" | "follow" | "lead" | "interrupt" | "join"
        | "serve" | "wake" | "accompany"
            if clause.passive =>
        {
            scan.governed(clause, &["by"]).next()
        }
        _ if clause.passive => None,
        "observe" | "meet" | "greet" | "join" | "overtake" | "beckon" => clause.object,
        "see" | "find" | "watch" => clause.object.filter(is_busy),
        "hand" | "pass" | "offer" | "pour" if clause.object.is_some() => {
            clause.second_object.and(clause.object).or_else(|| scan.governed(clause, &["to", "for"]).next())
        }
        "leave" => clause.object.filter(|&it| {
            parse.tag(parse.phrases[it].end() + 1) == Some(Tag::Verb) && parse.word(parse.phrases[it].end()) == "to"
        }),
        // "Behind her came Tom."
        "come" | "stand" | "sit" | "walk" | "ride"
            if parse.tag(scan.segment.tokens.start) == Some(Tag::Preposition) && clause.object.is_some() =>
        {
            clause.object
        }
        _ if verb.is(Class::Together) => scan.governed(clause, &["with"]).next(),
        _ => None,
    }
}

fn attends(scan: &mut Scan, clause: &Clause) {
    let parse = scan.parse;
    let is_named = |&it: &usize| parse.phrases[it].shape == Shape::Name && !parse.phrases[it].is_owner;
    let Some((phrase, person)) =
        companion(scan, clause).filter(is_named).and_then(|it| Some((it, scan.person(Some(it))?)))
    else {
        return;
    };
    if scan.has(Class::Lifeless) || scan.has(Class::Remains) || clause.mood != Mood::Real {
        return;
    }
    let setting = &scan.line.setting;
    let cues = Cues::of("a companion")
        .when(setting.backstory_from.is_some(), "in backstory")
        .when(!setting.remembered.is_empty(), "just remembered");
    let acts = Assertion::Acts {
        act: Act::Acts,
        in_prison: setting.in_prison,
        is_hedged: setting.backstory_from.is_some() || !setting.remembered.is_empty(),
    };
    scan.assert(clause, person, acts, clause.verb..parse.phrases[phrase].end(), cues);
}

fn act(scan: &mut Scan, clause: &Clause, subject: usize) {
    let (parse, verb) = (scan.parse, scan.parse.verb(clause));
    let Some(actor) = scan.person(Some(subject)) else { return };
    let beside = |step: isize| {
        let own = parse.segments.partition_point(|it| it.tokens.start < scan.segment.tokens.start);
        parse
            .segments
            .get(own.wrapping_add_signed(step))
            .is_some_and(|it| it.quote.is_some() && it.sentence == scan.segment.sentence)
    };
    let speaks = (verb.is(Class::Speech) || clause.inverted) && (beside(-1) || beside(1));
    let moves = matches!(verb.lemma, "go" | "look" | "make" | "get" | "keep" | "wait" | "stay")
        && matches!(parse.tag(clause.verb + 1), Some(Tag::Preposition | Tag::To | Tag::Adverb));
    // "Reg was outside the pub", unlike "Reg was in his grave".
    let stands_there = verb.lemma == "be"
        && clause.link == Link::Main
        && matches!(parse.word(clause.verb + 1), "outside" | "at" | "behind" | "beside" | "there")
        && !parse.has(scan.segment.tokens.clone(), Class::Remains)
        && !matches!(parse.word(clause.verb + 2), "peace" | "rest" | "the" if parse.word(clause.verb + 3) == "bottom" || parse.word(clause.verb + 2) != "the");
    let addressed = clause.passive
        && clause.link != Link::Participle
        && matches!(verb.lemma, "question" | "ask" | "summon" | "introduce" | "invite" | "wake");
    let as_body = parse.has(clause.tokens.clone(), Class::Lifeless)
        || verb.is(Class::Dying)
        || verb.is(Class::Killing) && clause.object.is_none();
    let habitual = parse.tokens[clause.tokens.start..clause.verb]
        .iter()
        .any(|it| matches!(it.word.as_str(), "always" | "often" | "once"));
    let way = match clause.link {
        _ if as_body
            || habitual
            || clause.passive && !addressed
            || verb.tag != Tag::Verb && !stands_there
            || parse.phrases[subject].determiner.is_some_and(|at| parse.word(at) == "a") =>
        {
            return;
        }
        _ if speaks => "speaks",
        _ if addressed => "is addressed",
        _ if stands_there => "stands there",
        _ if verb.is(Class::Mental) && !moves => return,
        Link::Main | Link::Joined if verb.is(Class::Speech) => "is reported",
        Link::Main | Link::Joined => "acts",
        Link::Subordinate if matches!(parse.word(clause.tokens.start), "while" | "as" | "until") => "acts meanwhile",
        _ => "acts in a lesser clause",
    };
    let setting = &scan.line.setting;
    let remembered = actor.named().is_some_and(|id| setting.remembered.contains(&id));
    let backstory = scan.has_reached(setting.backstory_from);
    let mediated = scan.has_reached(setting.mediated_from) && (verb.is(Class::Speech) || beside(-1) || beside(1));
    let namesake =
        parse.modifiers(subject).iter().any(|it| matches!(it.word.as_str(), "young" | "younger" | "elder" | "other"));
    let cues = Cues::of(way)
        .when(remembered, "just remembered")
        .when(backstory, "in backstory")
        .when(mediated, "beside a letter or recording")
        .when(namesake, "may be a namesake");
    let phrase = &parse.phrases[subject];
    let adjacent = clause.inverted || clause.verb.abs_diff(phrase.head) < 4;
    let focus = if adjacent {
        phrase.start.min(clause.verb)..phrase.end().max(clause.verb + 1)
    } else {
        phrase.start..phrase.end()
    };
    let leaves = matches!(verb.lemma, "leave" | "depart" | "exit") && scan.person(clause.object).is_none()
        || matches!(verb.lemma, "go" | "walk" | "run" | "hurry" | "drive" | "ride" | "storm" | "stalk" | "stride")
            && matches!(parse.word(clause.verb + 1), "out" | "away" | "off");
    let act = match () {
        _ if speaks => Act::Speaks,
        _ if leaves => Act::Leaves,
        _ => Act::Acts,
    };
    let is_lesser = way == "acts in a lesser clause";
    let is_hedged = remembered
        || backstory && speaks
        || mediated
        || namesake
        || is_lesser
        || !matches!(actor.by, By::Name | By::Narrator);
    scan.assert(clause, actor, Assertion::Acts { act, in_prison: setting.in_prison, is_hedged }, focus, cues);
}

fn whereabouts(scan: &mut Scan, clause: &Clause, subject: usize) {
    let verb = scan.parse.verb(clause);
    let Some(person) = scan.person(Some(subject)).filter(|_| verb.is(Class::Moving) || verb.lemma == "spend") else {
        return;
    };
    let prepositions: &[&str] = if verb.lemma == "be" { &["in", "at"] } else { &["in", "at", "into", "to"] };
    let reached = clause.object.filter(|_| verb.is(Class::BeingAt));
    let is_place = |&phrase: &usize| {
        let named = scan.reference(Some(phrase)).and_then(|it| it.named());
        named.is_some_and(|id| scan.cast.entity(id).kind == EntityKind::Place)
    };
    let Some(phrase) = reached.into_iter().chain(scan.governed(clause, prepositions)).find(is_place) else { return };
    let Some(place) = scan.reference(Some(phrase)).and_then(|it| it.named()) else { return };
    let stays = scan.parse.phrases[phrase].preposition.is_some_and(|at| matches!(scan.parse.word(at), "in" | "at"));
    let when = super::dates::occasion(scan).filter(|_| stays);
    let focus = scan.parse.phrases[phrase].start..scan.parse.phrases[phrase].end();
    let cues =
        Cues::of(if stays { "stays" } else { "goes" }).word("anchor", verb.lemma).when(when.is_some(), "at a time");
    scan.assert(clause, person, Assertion::At { place, when }, focus, cues);
}
