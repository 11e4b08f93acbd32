use super::{Conflict, Rule, Severity, Story, Subtype};
use crate::ledger::Passage;
use crate::manuscript::one_line;

pub static RULE: Rule = Rule {
    name: "world-rule-broken",
    subtype: Subtype::CORE_RULES,
    severity: Severity::Major,
    summary: "A phrase that breaks one of your world rules is in the text",
    reason: "You listed the phrase as one that breaks the rule.",
    page: "\
Catches the phrases that you list against a rule of the world. With “the harbour closes at dusk” broken by “sailed at
midnight”:

    The ferry sailed at midnight.

Lets pass: the phrase straight after a negation (“never sailed at midnight”), and in a scene marked as a dream. It cannot
see a breach in other words.",
    check,
    ..Rule::USUAL
};

fn check(story: &Story) -> Vec<Conflict> {
    let is_denied = |it: &Passage| {
        let before = &story.book.text(it.quote.paragraph)[it.quote.start as usize..it.focus.start as usize];
        let denies = |word: &str| ["no", "not", "never", "nobody", "nothing"].contains(&word) || word.ends_with("n't");
        before.to_lowercase().replace('’', "'").split_whitespace().rev().take(3).any(denies)
    };
    let breach = |(rule, is_locked, passages): &(String, bool, Vec<Passage>)| {
        let real = passages.iter().filter(|it| !is_denied(it) && !story.record.plot.is_dream(it.quote.paragraph));
        let conflict = |&passage: &Passage| Conflict {
            passage,
            message: format!(
                "“{}” breaks your rule: {}",
                one_line(story.book.quote(passage.focus)),
                rule.trim_end_matches('.')
            ),
            confidence: 0.95,
            breaks_lock: *is_locked,
            ..Conflict::default()
        };
        real.map(conflict).collect::<Vec<_>>()
    };
    story.record.plot.breaches.iter().flat_map(breach).collect()
}
