//! Promises that characters make, and rules that the story lays down.

use super::Scan;
use crate::ledger::{Assertion, Tense};
use crate::reader::lexicon::{Class, Idiom, Tag};
use crate::reader::parse::Mood;

pub fn find(scan: &mut Scan) {
    let parse = scan.parse;
    for clause in scan.clauses().iter().filter(|it| parse.verb(it).is_verb(Class::Promising) && it.affirmed()) {
        let Some(person) = scan.person(clause.subject).filter(|it| it.named().is_some()) else { continue };
        let own_words = scan.in_speech()
            && clause.tense == Some(Tense::Present)
            && clause.subject.is_some_and(|it| parse.head(it).word == "i");
        // "I promise" often follows or leads what is promised, in a sentence of its own.
        let looks_ahead = |it: &&crate::reader::parse::Segment| {
            parse.tokens[it.tokens.clone()].iter().any(|it| matches!(it.word.as_str(), "will" | "'ll" | "shall"))
        };
        let near =
            parse.segments.iter().filter(|it| it.quote.is_some() && it.sentence.abs_diff(scan.segment.sentence) <= 1);
        let promised = if own_words {
            near.filter(looks_ahead)
                .min_by_key(|it| it.sentence.abs_diff(scan.segment.sentence))
                .map(|it| it.tokens.clone())
        } else {
            (parse.word(clause.verb + 1) == "to" && parse.tag(clause.verb + 2) == Some(Tag::Verb) && !scan.in_speech())
                .then(|| clause.verb + 1..scan.segment.tokens.end)
        };
        if let Some(tokens) = promised {
            let text = scan.written(tokens).trim_end_matches([',', '.']).to_owned();
            let text = if own_words { format!("“{text}”") } else { text };
            scan.assert(
                clause,
                person,
                Assertion::Promise(text),
                clause.verb..clause.verb + 1,
                if own_words { 0.95 } else { 0.58 },
            );
        }
    }
    let first = scan.clauses().first().filter(|it| !scan.segment.question && it.mood != Mood::Recalled);
    let universal = first.is_some_and(|it| {
        let bans = matches!(parse.word(it.group), "may" | "shall")
            || it.tense == Some(Tense::Present)
                && parse.verb(it).tag == Tag::Verb
                && !parse.verb(it).is(Class::Speech)
                && scan.says(&["between", "after", "without", "unless"]);
        bans && it.subject.is_some_and(|subject| parse.word(parse.phrases[subject].start) == "no")
            && scan.segment.tokens.len() > 7
    });
    if universal || first.is_some() && scan.has_idiom(Idiom::Decree) {
        let (world, tokens) = (scan.world(), scan.segment.tokens.clone());
        let text = scan.written(tokens.clone()).trim_end_matches([',', '.']).to_owned();
        scan.presuppose(&world, Assertion::Rule(text), tokens, 0.75);
    }
}
