//! What becomes of things, who holds them, and when they are used.

use super::Scan;
use crate::ledger::{Assertion, Fate};
use crate::reader::lexicon::{Class, Tag};
use crate::reader::parse::{Clause, Link, Mood, Shape};
use crate::reader::references::{Being, Reference};

const FOR_GOOD: [&str; 10] = [
    "for good",
    "for ever",
    "forever",
    "never",
    "beyond repair",
    "past mending",
    "beyond mending",
    "to the bottom",
    "to the ground",
    "gone",
];

pub fn find(scan: &mut Scan) {
    let mut eventful = false;
    for clause in scan.clauses().iter().filter(|clause| !clause.negated) {
        eventful |= fate(scan, clause).is_some();
    }
    for (index, phrase, _) in scan.phrases() {
        let Some(thing) = thing(scan, Some(index)).filter(|_| phrase.shape != Shape::Pronoun && !scan.is_simile(index))
        else {
            continue;
        };
        let focus = phrase.start..phrase.end();
        let novel = scan.parse.modifiers(index).iter().any(|it| it.is(Class::Novelty) || it.is(Class::Restoring));
        let real = scan.clause_at(phrase.head).is_none_or(|it| it.affirmed());
        if (novel || scan.is_indefinite(index) && phrase.determiner.is_some())
            && real
            && thing.named().is_none()
            && !eventful
        {
            scan.presuppose(thing, Assertion::Fate(Fate::Restored), focus, 0.5);
        } else if !eventful {
            used(scan, thing, index);
        }
    }
}

fn thing<'a>(scan: &Scan<'a>, phrase: Option<usize>) -> Option<&'a Reference> {
    scan.reference(phrase).filter(|it| it.being(scan.cast) != Being::Person)
}

fn fate(scan: &mut Scan, clause: &Clause) -> Option<()> {
    let (parse, verb) = (scan.parse, scan.parse.verb(clause));
    let object =
        [clause.second_object, clause.object].into_iter().flatten().find(|&it| thing(scan, Some(it)).is_some());
    let patient = object.or(clause.subject.filter(|_| {
        clause.passive || clause.object.is_none() || verb.is(Class::Discarding) && scan.person(clause.subject).is_none()
    }))?;
    let it = thing(scan, Some(patient))?;
    let rest = clause.verb + 1..scan.segment.tokens.end;
    let soon = |words: &[&str]| rest.clone().take(6).any(|at| words.contains(&parse.word(at)));
    let is_final = scan.says(&FOR_GOOD);
    let in_pieces = parse.tokens[rest.clone()].iter().take(16).any(|token| token.is_noun(Class::Fragment))
        || scan.says(&["in two"]);
    let into_abyss = soon(&["overboard"])
        || scan.phrases().any(|(_, phrase, head)| {
            let towards = phrase.preposition.is_some_and(|at| {
                at > clause.verb
                    && (matches!(parse.word(at), "into" | "down" | "beneath" | "under")
                        || parse.word(at) == "in" && object.is_some()
                        || parse.word(at) == "to" && verb.lemma == "feed")
            });
            towards && head.is(Class::Abyss)
                || phrase.preposition.is_some_and(|at| at > clause.verb && parse.word(at) == "over")
                    && matches!(head.lemma, "side" | "rail" | "cliff" | "edge" | "parapet")
        });
    let acted_on = object.is_some() || clause.passive;
    let is_vessel =
        it.being(scan.cast) == Being::Animal || parse.head(patient).is(Class::Vehicle) || it.named().is_some();
    let (fate, strength) = match verb.lemma {
        _ if verb.is(Class::Restoring) && acted_on || soon(&["back"]) && acted_on && !verb.is(Class::Discarding) => {
            (Fate::Restored, 0.8)
        }
        _ if it.being(scan.cast) == Being::Animal
            && (verb.is(Class::Dying) || verb.is(Class::Killing) && acted_on || verb.lemma == "shoot" && acted_on) =>
        {
            (Fate::Destroyed, 0.85)
        }
        "destroy" | "smash" | "shatter" | "wreck" | "incinerate" | "demolish" | "scuttle" | "founder" | "explode"
        | "disintegrate" => (Fate::Destroyed, 0.92),
        "sink" if parse.head(patient).is(Class::Vehicle) || it.named().is_some() || into_abyss || is_final => {
            (Fate::Lost, 0.9)
        }
        _ if verb.is(Class::Destroying)
            && (in_pieces || is_final || verb.lemma == "burn" && soon(&["down"]) || soon(&["up"]) && acted_on) =>
        {
            (Fate::Destroyed, 0.92)
        }
        "burn" | "break" | "crush" | "snap" | "melt" | "shred"
            if acted_on && !soon(&["open", "shut", "off", "out", "on", "against", "closed"]) =>
        {
            (Fate::Destroyed, 0.72)
        }
        _ if verb.is(Class::Losing) && acted_on && (verb.lemma != "steal" || clause.passive) => {
            (Fate::Lost, if is_final { 0.92 } else { 0.8 })
        }
        _ if verb.is(Class::Discarding)
            && (acted_on || !is_vessel)
            && (into_abyss || is_final && scan.says(&FOR_GOOD[..3]) || verb.lemma == "throw" && soon(&["away"])) =>
        {
            (Fate::Lost, if is_final { 0.95 } else { 0.85 })
        }
        "be" if matches!(parse.word(clause.verb + 1), "lost" | "gone") => {
            (Fate::Lost, if scan.says(&FOR_GOOD[..3]) { 0.9 } else { 0.62 })
        }
        _ if verb.is(Class::Selling) && acted_on => (Fate::Sold, 0.92),
        _ if verb.is(Class::Giving) && acted_on => return give(scan, clause, it, patient, is_final || soon(&["away"])),
        _ => return None,
    };
    let focus = around(scan, clause, patient);
    scan.assert(clause, it, Assertion::Fate(fate), focus, strength);
    Some(())
}

fn around(scan: &Scan, clause: &Clause, phrase: usize) -> std::ops::Range<usize> {
    let phrase = &scan.parse.phrases[phrase];
    let focus = phrase.start.min(clause.verb)..phrase.end().max(clause.verb + 1);
    if focus.len() > 10 { phrase.start..phrase.end() } else { focus }
}

fn give(scan: &mut Scan, clause: &Clause, it: &Reference, patient: usize, for_good: bool) -> Option<()> {
    let receiver = clause.object.filter(|&object| object != patient).or_else(|| scan.governed(clause, &["to"]).next());
    let holder = scan.person(receiver).filter(|it| it.sureness > 0.6).and_then(Reference::named);
    let focus = around(scan, clause, patient);
    let owned = scan.parse.phrases[patient].owner.is_some();
    let kept = for_good
        || scan.says(&["to keep", "as a gift", "for a keepsake"])
        || matches!(scan.parse.verb(clause).lemma, "donate" | "bequeath" | "surrender");
    // Handing something over is too everyday to say that the giver is without it.
    let strength = if kept {
        0.9
    } else if scan.parse.verb(clause).lemma == "give" {
        if owned { 0.8 } else { 0.7 }
    } else {
        0.55
    };
    match holder {
        Some(holder) => scan.assert(
            clause,
            it,
            Assertion::HeldBy { holder, from: scan.person(clause.subject).and_then(Reference::named) },
            focus,
            strength,
        ),
        None if kept || owned => scan.assert(clause, it, Assertion::Fate(Fate::GivenAway), focus, strength),
        None => return None,
    }
    Some(())
}

fn used(scan: &mut Scan, thing: &Reference, index: usize) {
    let (parse, phrase) = (scan.parse, &scan.parse.phrases[index]);
    let Some(clause) = scan.clause_at(phrase.head) else { return };
    let verb = parse.verb(clause);
    let purpose = clause.link == Link::Infinitive;
    if scan.in_speech()
        || clause.perfect
        || clause.negated
        || clause.mood != Mood::Real && !purpose
        || phrase.is_owner && thing.named().is_none()
    {
        return;
    }
    let ruined = parse.modifiers(index).iter().any(|it| {
        it.tag == Tag::Adjective
            && matches!(
                it.word.as_str(),
                "broken"
                    | "lost"
                    | "ruined"
                    | "smashed"
                    | "shattered"
                    | "burnt"
                    | "burned"
                    | "missing"
                    | "dead"
                    | "stolen"
                    | "sunken"
                    | "wrecked"
            )
    });
    let of_the_mind =
        [Class::Recalling, Class::Supposing, Class::Believing, Class::Speech].into_iter().any(|class| verb.is(class))
            || matches!(
                verb.lemma,
                "miss" | "mourn" | "regret" | "mention" | "describe" | "forget" | "love" | "need" | "know" | "cost"
            );
    let looks_back = scan.clauses().iter().any(|it| {
        it.perfect
            && it.link == Link::Relative
            && it.tokens.start == phrase.end() + usize::from(parse.word(phrase.end()) == ",")
            && is_fateful(scan, it)
    });
    if ruined || of_the_mind || looks_back || scan.tokens().any(|(_, it)| it.is_noun(Class::Fragment)) {
        return;
    }
    let strength = match phrase.preposition.map(|at| parse.word(at)) {
        _ if clause.object == Some(index) || clause.second_object == Some(index) => {
            if verb.lemma == "be" {
                0.5
            } else {
                0.95
            }
        }
        _ if clause.subject == Some(index) => {
            if verb.lemma == "be" || clause.passive {
                0.68
            } else {
                0.85
            }
        }
        Some("of" | "about" | "for" | "without" | "since" | "after" | "before" | "over") => return,
        Some(_) => 0.85,
        None => 0.7,
    };
    let backstory = scan.line.setting.backstory_from.is_some_and(|from| from <= scan.segment.sentence);
    let by = scan
        .person(clause.subject)
        .filter(|it| it.sureness > 0.6)
        .and_then(Reference::named)
        .filter(|_| verb.lemma != "see" && verb.lemma != "look");
    let strength = strength * if backstory { 0.8 } else { 1.0 } * if purpose { 0.75 } else { 1.0 };
    scan.presuppose(thing, Assertion::Used { by }, phrase.start..phrase.end(), strength);
}

fn is_fateful(scan: &Scan, clause: &Clause) -> bool {
    [Class::Destroying, Class::Losing, Class::Selling, Class::Giving, Class::Discarding]
        .into_iter()
        .any(|class| scan.parse.verb(clause).is(class))
}
