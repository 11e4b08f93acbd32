//! Numbers of things, and lengths of time.

use super::Scan;
use crate::ledger::{Assertion, Measure};
use crate::reader::lexicon::Class;
use crate::reader::parse::{Clause, Link, Mood, Shape, Token};

pub fn find(scan: &mut Scan) {
    let parse = scan.parse;
    for (index, phrase, _) in scan.phrases() {
        let couple = phrase.attached_to.filter(|&it| {
            matches!(parse.head(it).word.as_str(), "couple" | "brace") && !parse.head(index).is(Class::Period)
        });
        // "The sixty-first floor" is as fixed as any count.
        let ordinal = (phrase.body..phrase.head).find(|&at| {
            parse.tokens[at].ordinal
                && parse.tokens[at].number >= Some(5)
                && !parse.head(index).is(Class::Period)
                && phrase.shape == Shape::Common
        });
        let numbered = phrase.number.or(ordinal).and_then(|at| Some((at, parse.tokens[at].number?)));
        let Some((at, value)) = numbered.or(couple.map(|it| (parse.phrases[it].start, 2))) else { continue };
        // "All sixty of her wolves" counts the wolves; "two of her wolves" does not.
        let all_of =
            scan.complement(index, "of").filter(|_| phrase.shape == Shape::Number && parse.word_before(at) == "all");
        // "We lost the two at the bridge, which left ten mules": a bare number counts what its sentence does.
        let sibling = || {
            scan.phrases()
                .find(|(_, other, head)| other.number.is_some() && head.is_plural() && phrase.shape == Shape::Number)
                .map(|(index, ..)| index)
        };
        let is_loss = |clause: &Clause| {
            (clause.object == Some(index) || clause.subject == Some(index)) && is_losing(parse.verb(clause))
        };
        // "A crew of seven."
        let body = phrase.attached_to.filter(|&it| {
            phrase.shape == Shape::Number
                && parse.word_before(at) == "of"
                && parse.head(it).is(Class::Group)
                && !parse.head(it).is_plural()
        });
        let numbered = scan.clause_at(at).filter(|it| it.object == Some(index) && parse.verb(it).lemma == "number");
        let body = body.or(numbered.and_then(|it| it.subject).filter(|_| phrase.shape == Shape::Number));
        // "The jars, all sixty of them."
        let them = all_of
            .filter(|&it| parse.head(it).word == "them")
            .and_then(|_| scan.phrases().filter(|(other, _, head)| *other < index && head.is_plural()).last())
            .map(|(other, ..)| other);
        let counted = them
            .or(body)
            .or(all_of)
            .or_else(|| sibling().filter(|_| scan.clause_at(at).is_some_and(is_loss)))
            .unwrap_or(index);
        let borrowed = counted != index && all_of.is_none() && body.is_none();
        let head = parse.head(counted);
        let before = parse.tokens.get(phrase.start.wrapping_sub(1));
        let vague = before.is_some_and(|it| it.is(Class::Vague) && phrase.body == phrase.start || it.word == "or")
            || matches!(parse.word(phrase.start), "some" | "every" | "a") && phrase.start < at
            || parse.word(phrase.end()) == "or";
        let clause = scan.clause_at(at);
        let is_rate = matches!(parse.word(phrase.end()), "per" | "each" | "apiece")
            || parse.word(phrase.end()) == "a"
                && parse.tokens.get(phrase.end() + 1).is_some_and(|it| it.is(Class::TimeUnit));
        let is_age = parse.word(phrase.end()) == "old" || parse.reads(phrase.end(), "of age");
        if value < 2 && !borrowed
            || !head.is_plural()
                && ordinal.is_none()
                && body.is_none()
                && !matches!(head.lemma, "head" | "sheep" | "deer" | "fish" | "cattle" | "crew" | "craft" | "horse")
            || is_rate
            || vague
            || is_age
            || scan.is_simile(index)
            || head.is(Class::DistanceUnit) && parse.tokens.get(phrase.end()).is_some_and(|it| it.is(Class::Direction))
        {
            continue;
        }
        let owner = parse.phrases[counted].owner;
        let whole = ordinal.is_none_or(|at| parse.tokens[at].number > Some(12))
            && (!scan.is_indefinite(counted) || body.is_some() || all_of.is_some())
            && !parse
                .modifiers(counted)
                .iter()
                .any(|it| matches!(it.word.as_str(), "first" | "last" | "next" | "other") || it.word.ends_with("est"));
        // "In thirty years he had never cooked" denies the cooking, not the years.
        let is_denied = |it: &Clause| it.negated && (phrase.preposition.is_none() || at > it.verb);
        if clause.is_some_and(|it| is_denied(it) || it.mood == Mood::Unreal && it.link != Link::Infinitive) && !whole {
            continue;
        }
        let verb = clause.map(|it| parse.verb(it));
        let duration = head.is(Class::TimeUnit);
        let subject = clause
            .and_then(|it| it.subject)
            .filter(|&it| it != index && (duration || verb.is_some_and(|it| it.lemma == "have")));
        let whose = scan
            .reference(owner.or(subject))
            .filter(|it| it.named().is_some() && it.is_likely())
            .cloned()
            .unwrap_or_else(|| scan.world());
        let end = parse.phrases[counted.max(index)].end().min(if borrowed { phrase.end() } else { usize::MAX });
        let lost = clause.is_some_and(is_loss);
        let sort = if ordinal.is_some() {
            "in order"
        } else if duration {
            if matches!(parse.word(end), "ago" | "back" | "agone") { "ago" } else { "long" }
        } else {
            parse.modifiers(counted).iter().find(|it| it.is(Class::Color)).map_or("", |it| &it.word)
        };
        let measure = Measure {
            noun: head.term().into(),
            sort: sort.into(),
            value,
            text: scan.written(at..end).into(),
            verb: verb.filter(|it| !it.is(Class::Light) || it.lemma == "do").map_or("", |it| it.term()).into(),
            unit: head.is(Class::MeasureUnit),
            common: head.is(Class::GenericPerson) || head.lemma == "person" || head.is(Class::Body),
            topic: scan.topic(scan.segment.tokens.clone(), end - 1..end),
            whole,
            remainder: scan.says(&["left", "remaining", "remained", "surviving"]) && !duration,
            change: lost && !whole
                || borrowed
                || parse.word(at + 1) == "more"
                || matches!(parse.word(phrase.start), "another")
                || matches!(parse.word(end), "later" | "earlier" | "after" | "before") && duration,
            duration,
        };
        scan.observe(&whose, Assertion::Measure(measure), at..end);
    }
}

fn is_losing(verb: &Token) -> bool {
    [Class::Losing, Class::Dying, Class::Killing, Class::Selling].into_iter().any(|class| verb.is(class))
}
