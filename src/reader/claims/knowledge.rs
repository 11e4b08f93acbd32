//! Plain statements that someone learns a thing, or does not know it. They only ever propose an entry for review.

use super::{Cues, Scan};
use crate::ledger::Assertion;

const LONGEST: usize = 14;

pub fn find(scan: &mut Scan) {
    let parse = scan.parse;
    for clause in scan.clauses().iter().filter(|it| !it.passive) {
        let next = clause.verb + 1;
        let (knows, link) = match parse.verb(clause).lemma {
            "learn" | "discover" if !clause.negated => (true, next),
            "find" if !clause.negated && parse.word(next) == "out" => (true, next + 1),
            "know" if parse.word(next) == "nothing" => (false, next + 1),
            "know" if clause.negated => (false, next),
            "have" if parse.reads(next, "no idea") => (false, next + 2),
            _ => continue,
        };
        let person = scan.person(clause.subject).filter(|it| it.named().is_some());
        let Some(person) = person.filter(|_| !scan.in_speech() && matches!(parse.word(link), "that" | "about" | "of"))
        else {
            continue;
        };
        let end = (link + 1..scan.segment.tokens.end).find(|&at| !parse.tokens[at].is_word() && parse.word(at) != "'s");
        let matter = link + 1..end.unwrap_or(scan.segment.tokens.end);
        if (2..=LONGEST).contains(&matter.len()) {
            let assertion = Assertion::Knows { matter: scan.written(matter), knows };
            scan.assert(
                clause,
                person,
                assertion,
                clause.verb..next,
                Cues::of(parse.verb(clause).lemma).word("link", parse.word(link)),
            );
        }
    }
}
