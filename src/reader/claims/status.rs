//! Deaths, imprisonment, disappearances and the ways back from them.

use super::Scan;
use crate::ledger::{Assertion, Status};
use crate::reader::lexicon::{self, Class, Idiom, Tag};
use crate::reader::parse::{Clause, Link, Mood, Shape};

pub fn find(scan: &mut Scan) {
    idioms(scan);
    for clause in scan.clauses() {
        if let Some((patient, status, strength)) = event(scan, clause).or_else(|| state(scan, clause)) {
            claim(scan, clause, patient, status, strength);
        }
    }
    for (index, phrase, head) in scan.phrases() {
        let late = phrase.shape == Shape::Name && is_called_late(scan, index);
        let whose = phrase.owner.or_else(|| scan.complement(index, "of")).filter(|_| head.is_noun(Class::Remains));
        let strength = match head.lemma {
            _ if late => 0.55,
            "corpse" | "skeleton" | "funeral" | "grave" | "coffin" | "headstone" | "gravestone" | "burial"
            | "autopsy" | "murder" | "widow" => 0.75,
            "body" if scan.parse.has(phrase.body..phrase.head, Class::Lifeless) => 0.9,
            "body" if is_handled_as_corpse(scan, index) => 0.7,
            "death" if whose.is_some_and(|it| it > index) => 0.72,
            "body" | "wake" | "ash" => continue,
            _ => 0.55,
        };
        let Some(dead) = scan.person(if late { Some(index) } else { whose }) else { continue };
        let by_pronoun = whose.is_some_and(|it| scan.parse.phrases[it].shape == Shape::Pronoun);
        let anticipated = scan.clause_at(phrase.head).is_some_and(|it| !it.affirmed())
            || scan.says(&["own", "until", "to his", "to her", "if"]);
        let strength = strength * if by_pronoun { 0.6 } else { 1.0 } * if anticipated { 0.6 } else { 1.0 };
        scan.presuppose(dead, Assertion::Status(Status::Dead), phrase.start..phrase.end(), strength);
    }
}

fn is_called_late(scan: &Scan, phrase: usize) -> bool {
    scan.parse.modifiers(phrase).iter().any(|token| token.word == "late" || token.is(Class::Lifeless))
}

fn is_handled_as_corpse(scan: &Scan, phrase: usize) -> bool {
    let concerned = scan.clauses().iter().filter(|it| it.subject == Some(phrase) || it.object == Some(phrase));
    let handles = |verb: &str| {
        matches!(
            verb,
            "find"
                | "discover"
                | "recover"
                | "bury"
                | "carry"
                | "lie"
                | "identify"
                | "burn"
                | "drag"
                | "wash"
                | "see"
                | "cover"
                | "wrap"
                | "lay"
        )
    };
    concerned.into_iter().any(|it| handles(scan.parse.verb(it).lemma))
}

fn claim(scan: &mut Scan, clause: &Clause, patient: usize, status: Status, strength: f32) {
    let status = match (clause.negated, status) {
        (false, _) => status,
        (true, Status::Missing) if scan.parse.verb(clause).lemma == "see" => status,
        (true, Status::Dead) if !scan.parse.verb(clause).is(Class::Killing) => Status::Alive,
        _ => return,
    };
    let phrase = &scan.parse.phrases[patient];
    let focus = phrase.start.min(clause.verb)..phrase.end().max(clause.verb + 1);
    let focus = if focus.len() > 8 { clause.verb..clause.verb + 1 } else { focus };
    let patients = std::iter::successors(Some(patient), |&it| scan.parse.phrases[it].joined_to).take(3);
    for person in patients.filter_map(|it| scan.person(Some(it))).collect::<Vec<_>>() {
        // Nobody reports their own death, or tells another of theirs, and means it.
        let word = scan.parse.head(patient).word.as_str();
        // "He was dead; but then he asked for water."
        let taken_back = status == Status::Dead
            && phrase.shape == Shape::Pronoun
            && scan.tokens().any(|(at, it)| at > clause.verb && at < clause.verb + 5 && it.word == "but");
        let strength = strength
            * if taken_back || phrase.shape == Shape::Common && scan.is_indefinite(patient) { 0.55 } else { 1.0 };
        if status != Status::Dead || !matches!(word, "i" | "me" | "you" | "we") {
            // "The Cossack" may be any of them.
            let of_a_people = phrase.determiner.is_some()
                && [Class::KnownName, Class::NotName].into_iter().any(|it| scan.parse.head(patient).is(it))
                || word.ends_with("men");
            let by_pronoun = if of_a_people {
                0.5
            } else if phrase.shape == Shape::Pronoun {
                0.88
            } else if person.confidence < 1.0 && phrase.determiner.is_some() {
                0.75
            } else {
                1.0
            };
            let in_passing = if matches!(clause.link, Link::Main | Link::Joined) { 1.0 } else { 0.9 };
            scan.assert(clause, person, Assertion::Status(status), focus.clone(), strength * by_pronoun * in_passing);
        }
    }
}

fn is_figure(scan: &Scan, at: usize) -> bool {
    let many_times = scan.parse.tokens[at + 1..].iter().take(3).any(|it| it.word == "times" || it.word == "deaths");
    many_times || scan.parse.idiom(at + 1..at + 2, Idiom::NotReallyDead).is_some()
}

/// A turn of phrase that tells of a death, a disappearance or a sentence.
fn idioms(scan: &mut Scan) {
    for (idiom, status, strength) in [
        (Idiom::Death, Status::Dead, 0.82),
        (Idiom::Disappearance, Status::Missing, 0.85),
        (Idiom::Sentence, Status::Imprisoned, 0.85),
    ] {
        let Some(turn) = scan.parse.idiom(scan.segment.tokens.clone(), idiom) else { continue };
        let Some(clause) = scan.clause_at(turn.tokens.end - 1).filter(|it| !it.negated || status != Status::Imprisoned)
        else {
            continue;
        };
        let named = turn
            .person
            .and_then(|at| scan.phrases().find(|(_, phrase, _)| (phrase.name_start..phrase.end()).contains(&at)))
            .map(|(index, ..)| index);
        let patient = clause
            .object
            .filter(|&it| status == Status::Imprisoned && scan.person(Some(it)).is_some())
            .or(clause.subject);
        let denied = scan.says(&["no", "never", "nobody", "not", "n't", "missing", "without"]);
        let is_speaker =
            |phrase: usize| matches!(scan.parse.head(phrase).word.as_str(), "i" | "me" | "my" | "you" | "your");
        if let Some(person) = scan.person(named.or(patient).filter(|&it| !is_speaker(it)))
            && (status != Status::Missing || denied)
        {
            // In a memory, "he" is as likely to be someone long gone as anyone in the room.
            let recalled = clause.mood == Mood::Recalled
                && named.or(patient).is_some_and(|it| scan.parse.phrases[it].shape == Shape::Pronoun);
            scan.assert(
                clause,
                person,
                Assertion::Status(status),
                turn.tokens.clone(),
                strength * if recalled { 0.6 } else { 1.0 },
            );
        }
    }
}

/// A verb that changes someone's status.
fn event(scan: &Scan, clause: &Clause) -> Option<(usize, Status, f32)> {
    let (parse, verb) = (scan.parse, scan.parse.verb(clause));
    let done_to = if clause.passive { clause.subject } else { clause.object };
    let after = |words: &[&str]| clause.predicate().take(7).any(|at| words.iter().any(|words| parse.reads(at, words)));
    let ongoing = verb.word.ends_with("ing");
    let reflexive = clause.object.is_some_and(|it| parse.head(it).word.ends_with("self"));
    if verb.tag != Tag::Verb {
        None
    } else if verb.is(Class::Dying) && (clause.object.is_none() || verb.lemma != "drown") {
        (!ongoing && !is_figure(scan, clause.verb)).then_some((
            clause.subject?,
            Status::Dead,
            if verb.lemma == "succumb" { 0.5 } else { 0.97 },
        ))
    } else if verb.lemma == "fall" && after(&["in battle", "in action"]) {
        Some((clause.subject?, Status::Dead, 0.9))
    } else if clause.subject.is_some_and(|it| parse.head(it).is_noun(Class::Fatal))
        && (matches!(verb.lemma, "take" | "claim")
            && !scan.has(Class::Direction)
            && !after(&["to", "down", "past", "through", "along", "by", "back", "again"])
            || verb.lemma == "carry" && after(&["off"]))
    {
        Some((clause.object?, Status::Dead, 0.7))
    } else if verb.is(Class::Killing) {
        let hanged = verb.lemma != "hang" || verb.word == "hanged";
        let figure = verb.lemma == "bury"
            && (reflexive
                || after(&["in work", "in her", "in his", "in a book", "in the book", "in thought", "alive", "up to"]))
            || matches!(verb.lemma, "kill" | "bury")
                && clause.subject.is_some_and(|it| matches!(parse.head(it).word.as_str(), "it" | "that"))
                && !clause.passive;
        let strength = if ongoing {
            0.5
        } else if verb.lemma == "mourn" || verb.lemma == "strangle" {
            0.6
        } else {
            0.92
        };
        (hanged && !figure).then_some((if reflexive { clause.subject? } else { done_to? }, Status::Dead, strength))
    } else if after(&["dead", "to death"])
        && matches!(
            verb.lemma,
            "shoot" | "find" | "strike" | "stab" | "beat" | "pronounce" | "declare" | "burn" | "crush" | "put"
        )
    {
        Some((done_to?, Status::Dead, 0.92))
    } else if verb.is(Class::Jailing) && (verb.lemma != "sentence" || !after(&["to death"])) {
        Some((done_to?, Status::Imprisoned, if matches!(verb.lemma, "arrest" | "convict") { 0.65 } else { 0.88 }))
    } else if (clause.passive || clause.object.is_some())
        && ![Class::Mental, Class::Speech, Class::Freeing].into_iter().any(|it| verb.is(it))
        && !matches!(verb.lemma, "visit" | "see" | "follow" | "find")
        && (in_prison(scan, clause) || verb.lemma == "lock" && after(&["up", "away", "in"]))
    {
        Some((done_to?, Status::Imprisoned, 0.85))
    } else if verb.is(Class::Freeing) {
        Some((done_to.filter(|_| verb.lemma != "escape").or(clause.subject)?, Status::Free, 0.8))
    } else if after(&["free"])
        || after(&["out"])
            && (verb.lemma == "let"
                || matches!(verb.lemma, "get" | "break" | "come" | "walk")
                    && (scan.has(Class::Prison)
                        || clause.object.is_none() && verb.lemma != "come" && verb.lemma != "walk"))
    {
        Some((clause.object.filter(|&it| scan.person(Some(it)).is_some()).or(clause.subject)?, Status::Free, 0.62))
    } else if verb.is(Class::Vanishing) {
        let lasting = after(&["without", "ago"])
            || clause.perfect && scan.says(&["since", "never", "no one", "nobody", "no trace"]);
        lasting.then_some((clause.subject?, Status::Missing, 0.8))
    } else if verb.lemma == "see"
        && clause.negated
        && after(&["since", "again"])
        && (clause.passive || scan.says(&["nobody", "no one"]))
    {
        Some((done_to?, Status::Missing, 0.75))
    } else if verb.is(Class::Reviving) {
        Some((done_to.filter(|&it| scan.person(Some(it)).is_some()).or(clause.subject)?, Status::Alive, 0.85))
    } else if matches!(verb.lemma, "find" | "return" | "reappear")
        || verb.lemma == "turn" && after(&["up"])
        || verb.lemma == "come" && after(&["back", "home"])
    {
        let person = if verb.lemma == "find" { done_to } else { clause.subject };
        Some((person?, if after(&["alive", "to life", "from the dead"]) { Status::Alive } else { Status::Found }, 0.7))
    } else if matches!(verb.lemma, "turn" | "transform" | "change")
        && after(&["into", "to stone"])
        && (clause.passive || clause.object.is_some())
    {
        Some((done_to?, Status::Transformed, 0.7))
    } else {
        None
    }
}

fn in_prison(scan: &Scan, clause: &Clause) -> bool {
    let is_cell = |phrase: usize| lexicon::value(Class::Prison, scan.parse.head(phrase).term()).is_some();
    scan.governed(clause, &["in", "into", "to"]).any(is_cell)
}

/// "She was dead", "he lay in prison".
fn state(scan: &Scan, clause: &Clause) -> Option<(usize, Status, f32)> {
    let (parse, verb, subject) = (scan.parse, scan.parse.verb(clause), clause.subject?);
    let serves = matches!(verb.lemma, "serve" | "do")
        && clause.object.is_some_and(|it| {
            parse.head(it).is(Class::TimeUnit) || matches!(parse.head(it).lemma, "sentence" | "life" | "time")
        });
    if serves
        && (in_prison(scan, clause)
            || scan.has(Class::Prison)
            || verb.word.ends_with("ing")
            || clause.object.is_some_and(|it| !parse.head(it).is(Class::TimeUnit)))
    {
        return Some((subject, Status::Imprisoned, 0.85));
    }
    if parse.reads(clause.verb + 1, "no more") && verb.lemma == "be" && parse.tag(clause.verb + 3) == Some(Tag::Stop) {
        return Some((subject, Status::Dead, 0.8));
    }
    if !verb.is(Class::Linking) && !matches!(verb.lemma, "sit" | "rot" | "languish")
        || clause.link == Link::Participle && !matches!(verb.lemma, "lie" | "be")
    {
        return None;
    }
    let seeming = matches!(verb.lemma, "seem" | "look" | "appear");
    let is_filler = |at: &usize| {
        parse.tag(*at) == Some(Tag::Adverb) && !parse.tokens[*at].is(Class::Hedge)
            || matches!(parse.word(*at), "stone" | "not" | "n't" | "long" | "down")
            || parse.tokens[*at].number.is_some()
            || parse.tokens[*at].is(Class::TimeUnit)
    };
    let at = clause.predicate().find(|at| !is_filler(at))?;
    let word = &parse.tokens[at];
    if seeming {
        None
    } else if word.is(Class::Lifeless) {
        let describes_next = matches!(parse.tag(at + 1), Some(Tag::Adjective | Tag::Noun));
        (!is_figure(scan, at) && !describes_next && parse.word(at + 1) != "until").then_some((
            subject,
            Status::Dead,
            0.95,
        ))
    } else if word.word == "alive" && !clause.negated {
        Some((subject, Status::Alive, 0.9))
    } else if word.word == "missing" && clause.object.is_none() {
        Some((subject, Status::Missing, 0.85))
    } else if word.word == "free" || word.word == "out" && (scan.has(Class::Prison) || scan.says(&["bail", "parole"])) {
        Some((subject, Status::Free, 0.7))
    } else if word.is(Class::Stricken) {
        Some((subject, Status::Incapacitated, 0.8))
    } else {
        (in_prison(scan, clause) && !clause.perfect && verb.lemma != "go"
            || verb.lemma == "go" && in_prison(scan, clause) && scan.says(&["to prison", "to jail"]))
        .then_some((subject, Status::Imprisoned, 0.88))
    }
}
