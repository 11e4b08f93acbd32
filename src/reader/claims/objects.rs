//! What becomes of things, who holds them, and when they are used.

use super::{Cues, Scan};
use crate::ledger::{Assertion, EntityKind, Fate};
use crate::reader::lexicon::{Class, Idiom, Tag};
use crate::reader::parse::{Clause, Link, Mood, Shape, Token};
use crate::reader::references::{Being, Reference};

pub fn find(scan: &mut Scan) {
    let mut eventful = false;
    for clause in scan.clauses().iter().filter(|clause| !clause.negated) {
        eventful |= fate(scan, clause).is_some();
    }
    if eventful || outcome(scan).is_some() {
        return;
    }
    for (index, phrase, _) in scan.phrases() {
        let Some(thing) = thing(scan, Some(index)).filter(|_| phrase.shape != Shape::Pronoun && !scan.is_simile(index))
        else {
            continue;
        };
        let novel = scan.parse.modifiers(index).iter().any(|it| it.is(Class::Novelty) || it.is(Class::Restoring));
        let clause = scan.clause_at(phrase.head);
        if !(novel || scan.is_indefinite(index) && phrase.determiner.is_some()) {
            used(scan, thing, index);
        } else if clause.is_none_or(|it| it.affirmed()) && (thing.named().is_none() || novel) {
            scan.observe(thing, Assertion::Another, phrase.start..phrase.end());
        }
    }
}

/// Whether a phrase after a token says that something ends in pieces: "to splinters", "was ash".
fn in_pieces(scan: &Scan, after: usize) -> bool {
    let parse = scan.parse;
    scan.phrases().any(|(_, phrase, head)| {
        let result = phrase.preposition.is_some_and(|at| matches!(parse.word(at), "to" | "into" | "in"))
            || parse.tokens.get(phrase.start.wrapping_sub(1)).is_some_and(|it| it.lemma == "be" || it.word == "but");
        let is_plural_or_mass = head.is_plural()
            || !matches!(head.lemma, "piece" | "bit" | "scrap" | "fragment" | "smoke" | "dust" | "flame");
        phrase.start > after && head.is(Class::Fragment) && result && is_plural_or_mass
    }) || (after..scan.segment.tokens.end)
        .any(|at| parse.reads(at, "in two") && parse.tag(at + 2) != Some(Tag::Noun) || parse.reads(at, "to dust"))
}

/// A sentence that ends in ruin or loss is about the thing that it handles first, whatever its verbs are.
fn outcome(scan: &mut Scan) -> Option<()> {
    let handled = |clause: &&Clause| {
        [clause.subject, clause.object].into_iter().flatten().find(|&it| {
            thing(scan, Some(it)).is_some_and(|it| it.being(scan.cast) == Being::Thing) && !scan.is_indefinite(it)
                || thing(scan, Some(it)).is_some_and(|it| it.named().is_some())
                || scan.parse.head(it).word == "it" && thing(scan, Some(it)).is_some()
        })
    };
    let candidates = scan
        .clauses()
        .iter()
        .filter(|it| {
            it.affirmed() && scan.parse.verb(it).tag == Tag::Verb && !scan.parse.verb(it).is(Class::Mental)
                || scan.parse.verb(it).lemma == "go"
        })
        .filter(|it| it.affirmed())
        .filter_map(|it| Some((it, handled(&it)?)));
    // "It is flattened beyond repair" says outright what is ruined.
    let verdict = scan
        .parse
        .idiom(scan.segment.tokens.clone(), Idiom::ForGood)
        .filter(|it| matches!(scan.parse.word(it.tokens.end - 1), "repair" | "mending"));
    if let Some(clause) = verdict.and_then(|it| scan.clause_at(it.tokens.start)).filter(|it| it.affirmed()) {
        let patient = handled(&clause)?;
        scan.assert(
            clause,
            thing(scan, Some(patient))?,
            Assertion::Fate(Fate::Destroyed),
            around(scan, clause, patient),
            Cues::of("beyond repair"),
        );
        return Some(());
    }
    let (clause, patient) = candidates.min_by_key(|(_, it)| scan.parse.phrases[*it].shape == Shape::Pronoun)?;
    let fate = if in_pieces(scan, clause.verb) {
        Fate::Destroyed
    } else if scan.has_idiom(Idiom::ForGood)
        && scan.says(&["gone", "lost", "again", "nothing", "last", "bottom", "recovered"])
    {
        Fate::Lost
    } else {
        return None;
    };
    let (it, focus) = (thing(scan, Some(patient))?, around(scan, clause, patient));
    scan.assert(
        clause,
        it,
        Assertion::Fate(fate),
        focus,
        Cues::of(if fate == Fate::Lost { "ends for good" } else { "ends in pieces" }),
    );
    Some(())
}

fn thing<'a>(scan: &Scan<'a>, phrase: Option<usize>) -> Option<&'a Reference> {
    let is_movable = |it: &&Reference| {
        it.named().is_none_or(|id| matches!(scan.cast.entity(id).kind, EntityKind::Object | EntityKind::Other))
    };
    let is_landscape = |noun: &Token| {
        (noun.is(Class::PlaceWord) || noun.is(Class::Plant)) && !noun.is(Class::Artifact) && noun.tag == Tag::Noun
    };
    scan.reference(phrase.filter(|&it| !is_landscape(scan.parse.head(it))))
        .filter(|it| it.being(scan.cast) != Being::Person)
        .filter(is_movable)
}

fn fate(scan: &mut Scan, clause: &Clause) -> Option<()> {
    let (parse, verb) = (scan.parse, scan.parse.verb(clause));
    let object =
        [clause.second_object, clause.object].into_iter().flatten().find(|&it| thing(scan, Some(it)).is_some());
    let parted_with = verb.lemma == "part" || verb.lemma == "make" && parse.word(clause.verb + 1) == "off";
    let object = object.or_else(|| scan.governed(clause, &["with"]).next().filter(|_| parted_with));
    let patient = object.or(clause.subject.filter(|_| {
        clause.passive
            || verb.lemma == "fetch"
            || clause.object.is_none()
            || verb.is(Class::Discarding) && scan.person(clause.subject).is_none()
    }))?;
    let it = thing(scan, Some(patient))?;
    let rest = clause.verb + 1..scan.segment.tokens.end;
    let soon = |words: &[&str]| rest.clone().take(6).any(|at| words.contains(&parse.word(at)));
    let is_final = scan.has_idiom(Idiom::ForGood);
    let into_many = scan.governed(clause, &["into"]).any(|it| parse.phrases[it].number.is_some());
    let in_pieces = into_many || in_pieces(scan, clause.verb);
    let into_abyss = soon(&["overboard"])
        || scan.phrases().any(|(_, phrase, head)| {
            let towards = phrase.preposition.is_some_and(|at| {
                at > clause.verb
                    && (matches!(parse.word(at), "into" | "down" | "beneath")
                        || parse.word(at) == "through" && parse.word_before(at) == "down"
                        || parse.word(at) == "in" && object.is_some()
                        || parse.word(at) == "to" && verb.lemma == "feed")
            });
            let dipped =
                matches!(verb.lemma, "put" | "carry" | "push" | "thrust" | "shove" | "wash" | "go" | "sail" | "roll")
                    && matches!(
                        head.lemma,
                        "water"
                            | "dark"
                            | "darkness"
                            | "bay"
                            | "harbour"
                            | "harbor"
                            | "sea"
                            | "river"
                            | "stream"
                            | "current"
                            | "well"
                    )
                    && !scan.says(&["down"])
                    && !is_final;
            towards && head.is(Class::Abyss) && !dipped
                || phrase.preposition.is_some_and(|at| at > clause.verb && parse.word(at) == "over")
                    && matches!(head.lemma, "side" | "rail" | "cliff" | "edge" | "parapet")
        });
    let acted_on = object.is_some() || clause.passive;
    let is_vessel =
        it.being(scan.cast) == Being::Animal || parse.head(patient).is(Class::Vehicle) || it.named().is_some();
    let (fate, way) = match verb.lemma {
        // To find a thing by touch, or fish it out of a pocket, is only to use it.
        "find" if clause.subject.is_some_and(|it| parse.head(it).is(Class::Body)) => return None,
        "fish" if !scan.has(Class::Abyss) => return None,
        "part" if parted_with && acted_on => (Fate::GivenAway, "parted with"),
        "make" if parted_with && acted_on => (Fate::Lost, "made off with"),
        "take" | "swallow" | "claim" | "consume" | "devour"
            if object.is_some()
                && clause.subject.is_some_and(|it| parse.head(it).is_noun(Class::Abyss))
                && (parse.phrases[patient].owner.is_some() && !is_vessel || is_final) =>
        {
            (Fate::Lost, "swallowed")
        }
        "be" | "lie" if parse.reads(clause.verb + 1, "at the bottom of") && scan.has(Class::Abyss) => {
            (Fate::Lost, "at the bottom")
        }
        _ if verb.is(Class::Restoring) && acted_on || soon(&["back"]) && acted_on && !verb.is(Class::Discarding) => {
            (Fate::Restored, "restored")
        }
        _ if it.being(scan.cast) == Being::Animal
            && (verb.is(Class::Dying) || verb.is(Class::Killing) && acted_on || verb.lemma == "shoot" && acted_on) =>
        {
            (Fate::Destroyed, "an animal dies")
        }
        "destroy" | "smash" | "shatter" | "wreck" | "incinerate" | "demolish" | "scuttle" | "founder" | "explode"
        | "disintegrate" => (Fate::Destroyed, "wrecked"),
        "sink" if verb.word.ends_with("ing") && clause.link != Link::Participle => return None,
        "sink"
            if parse.phrases[patient].shape == Shape::Pronoun
                || parse.head(patient).is(Class::Vehicle)
                || it.named().is_some()
                || into_abyss
                || is_final =>
        {
            (Fate::Lost, "sunk")
        }
        _ if verb.is(Class::Destroying)
            && (in_pieces || is_final || verb.lemma == "burn" && soon(&["down"]) || soon(&["up"]) && acted_on) =>
        {
            (Fate::Destroyed, "broken up")
        }
        "melt" | "dissolve" => (Fate::Destroyed, "melted"),
        "burn" | "break" | "crush" | "snap" | "shred"
            if acted_on && !soon(&["open", "shut", "off", "out", "on", "against", "closed"]) =>
        {
            (Fate::Destroyed, "broken")
        }
        _ if verb.is(Class::Losing) && acted_on && (verb.lemma != "steal" || clause.passive) => (Fate::Lost, "lost"),
        _ if verb.is(Class::Discarding)
            && (acted_on || !is_vessel)
            && (into_abyss || is_final || verb.lemma == "throw" && soon(&["away"])) =>
        {
            (Fate::Lost, "thrown")
        }
        "be" if matches!(parse.word(clause.verb + 1), "lost" | "gone") => (Fate::Lost, "is gone"),
        "fetch" if object.is_none() && clause.object.is_some_and(|it| parse.phrases[it].number.is_some()) => {
            (Fate::Sold, "fetched a price")
        }
        _ if verb.is(Class::Selling) && acted_on => (Fate::Sold, "sold"),
        _ if verb.is(Class::Giving) && acted_on => return give(scan, clause, it, patient, is_final || soon(&["away"])),
        _ => return None,
    };
    let focus = around(scan, clause, patient);
    // A thing mended in a dream stays broken.
    let unreal = clause.mood == Mood::Recalled || scan.has_reached(scan.line.setting.other_time_from);
    if fate == Fate::Restored && unreal && !clause.perfect {
        return Some(());
    }
    let in_passing = clause.subject.is_none() && clause.link != Link::Infinitive
        || clause.link == Link::Participle && verb.word.ends_with("ing")
        || scan.is_indefinite(patient) && parse.head(patient).is_plural();
    let cues = Cues::of(way)
        .word("anchor", verb.lemma)
        .when(in_passing, "in passing")
        .when(is_final, "for good")
        .when(in_pieces, "in pieces")
        .when(into_abyss, "into the depths")
        .when(acted_on, "is acted on")
        .when(parse.phrases[patient].owner.is_some(), "has an owner")
        .when(scan.is_indefinite(patient), "indefinite");
    scan.assert(clause, it, Assertion::Fate(fate), focus, cues);
    Some(())
}

fn around(scan: &Scan, clause: &Clause, phrase: usize) -> std::ops::Range<usize> {
    let phrase = &scan.parse.phrases[phrase];
    let focus = phrase.start.min(clause.verb)..phrase.end().max(clause.verb + 1);
    if focus.len() > 10 { phrase.start..phrase.end() } else { focus }
}

fn give(scan: &mut Scan, clause: &Clause, it: &Reference, patient: usize, for_good: bool) -> Option<()> {
    let receiver = clause.object.filter(|&object| object != patient).or_else(|| scan.governed(clause, &["to"]).next());
    let holder = scan.person(receiver).filter(|it| it.is_likely()).and_then(Reference::named);
    let focus = around(scan, clause, patient);
    let owned = scan.parse.phrases[patient].owner.is_some();
    let kept = for_good
        || scan.says(&["to keep", "as a gift", "for a keepsake"])
        || matches!(scan.parse.verb(clause).lemma, "donate" | "bequeath" | "surrender");
    let cues = Cues::of(if holder.is_some() { "handed to someone" } else { "given" })
        .word("anchor", scan.parse.verb(clause).lemma)
        .when(kept, "for good")
        .when(owned, "has an owner");
    let cues = scan.person(receiver).map_or(cues.clone(), |receiver| cues.with_other(receiver));
    match holder {
        Some(holder) => scan.assert(
            clause,
            it,
            Assertion::HeldBy { holder, from: scan.person(clause.subject).and_then(Reference::named) },
            focus,
            cues,
        ),
        None if kept || owned => scan.assert(clause, it, Assertion::Fate(Fate::GivenAway), focus, cues),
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
    if ruined
        || of_the_mind
            && !phrase
                .preposition
                .is_some_and(|at| matches!(parse.word(at), "on" | "into" | "with" | "through" | "for"))
        || looks_back
    {
        return;
    }
    let way = match phrase.preposition.map(|at| parse.word(at)) {
        _ if clause.object == Some(index) || clause.second_object == Some(index) => "the object",
        _ if clause.subject == Some(index) => "the subject",
        Some("for") if matches!(verb.lemma, "feel" | "reach" | "grope") => "felt for",
        Some("of" | "about" | "for" | "without" | "since" | "after" | "before" | "over") => return,
        Some(_) => "governed",
        None => "loose",
    };
    let backstory = scan.has_reached(scan.line.setting.backstory_from);
    let by = scan
        .person(clause.subject)
        .filter(|it| it.is_likely())
        .and_then(Reference::named)
        .filter(|_| verb.lemma != "see" && verb.lemma != "look");
    // A thing that is nobody's and only part of the scenery may be any of its kind.
    let is_scenery = phrase.owner.is_none()
        && thing.named().is_none()
        && (parse.head(index).is_plural() || clause.object != Some(index) && phrase.body == phrase.head);
    let cues = Cues::of(way)
        .when(verb.lemma == "be", "only is")
        .when(is_scenery, "scenery")
        .when(backstory, "in backstory")
        .when(purpose, "a purpose");
    scan.presuppose(thing, Assertion::Used { by }, phrase.start..phrase.end(), cues);
}

fn is_fateful(scan: &Scan, clause: &Clause) -> bool {
    [Class::Destroying, Class::Losing, Class::Selling, Class::Giving, Class::Discarding]
        .into_iter()
        .any(|class| scan.parse.verb(clause).is(class))
}
