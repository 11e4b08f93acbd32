use super::{Basis, Conflict, Rule, Severity, Story, Subtype};
use crate::ledger::{EntityId, Passage, PlacedSecret};

pub static RULE: Rule = Rule {
    name: "knows-too-early",
    subtype: Subtype::KNOWLEDGE,
    severity: Severity::Major,
    summary: "A secret is spoken of before it is learnt, or before the story establishes it",
    reason: "Your list of secrets says who learns it, and when.",
    page: "\
Catches a secret's key phrases in the speech or thought of someone who learns it in a later chapter, or anywhere before
the chapter that establishes it. With “the ledger” known to Ionescu from chapter 14, in chapter 9:

    “Burn the ledger,” said Ionescu.

Lets pass: the chapter in which it is learnt; dreams; narration that is nobody's thought; and speech whose speaker is
unclear. A speaker whom the secret does not list is only doubtful. A flashback is held to what was known at its time.",
    check,
    basis: Basis::Speech,
    ..Rule::USUAL
};

const MINDFUL: [&str; 8] = ["thought", "knew", "remembered", "mentioned", "thinks", "knows", "remembers", "mentions"];

fn check(story: &Story) -> Vec<Conflict> {
    story.record.plot.secrets.iter().flat_map(|secret| early(story, secret)).collect()
}

/// Whoever says the words, or is said just before them to have them in mind.
fn teller(story: &Story, Passage { quote, focus }: Passage) -> Option<EntityId> {
    let speech = &story.record.speech;
    let last =
        speech[..speech.partition_point(|it| it.span <= crate::manuscript::Span { end: u32::MAX, ..focus })].last();
    if let Some(spoken) = last.filter(|it| it.span.paragraph == focus.paragraph && it.span.end >= focus.end) {
        return spoken.speaker;
    }
    let text = story.book.text(focus.paragraph);
    let mindful = story.record.mentions_in(focus.paragraph..focus.paragraph + 1).iter().rfind(|it| {
        let between = text.get(it.passage.focus.end as usize..focus.start as usize).unwrap_or_default();
        let mut words = between.split_whitespace();
        it.passage.focus.start >= quote.start
            && words.next().is_some_and(|verb| MINDFUL.contains(&verb))
            && !words.any(|word| matches!(word, "nothing" | "little" | "no" | "not"))
    });
    mindful.map(|mention| mention.entity)
}

fn early(story: &Story, secret: &PlacedSecret) -> Vec<Conflict> {
    let (book, plot, name) = (story.book, &story.record.plot, &secret.name);
    let conflict = |&passage: &Passage| {
        let paragraph = passage.quote.paragraph;
        let (told, time) = (book.chapter_number(paragraph), plot.time_of(paragraph));
        let now = if time == 0 && paragraph > 0 { 0 } else { book.chapter_number(time) };
        let found = |subject, at: Option<Passage>, message, confidence| {
            Some(Conflict {
                subject,
                passage,
                evidence: Vec::from_iter(at),
                message,
                confidence,
                ..Conflict::default()
            })
        };
        if let Some(first) = secret.established.filter(|it| told < it.chapter) {
            let message =
                format!("This refers to {name}, which is only established in {}", book.chapter_label(first.chapter));
            return found(EntityId::WORLD, first.passage, message, 0.95);
        }
        let who = teller(story, passage)?;
        if plot.is_dream(paragraph) || secret.known.is_empty() {
            return None;
        }
        let (opening, they) = (format!("{} mentions {name}, which", story.name(who)), story.pronoun(who));
        match secret.known.iter().find(|(known, _)| *known == who).map(|(_, learnt)| *learnt) {
            Some(Some(learnt)) if learnt.chapter <= now || learnt.chapter == told => None,
            Some(Some(learnt)) => found(
                who,
                learnt.passage,
                format!("{opening} {they} only learns about in {}", book.chapter_label(learnt.chapter)),
                0.9,
            ),
            Some(None) => found(who, None, format!("{opening} {they} does not know about"), 0.9),
            None => found(who, None, format!("{opening} {they} is not listed as knowing"), 0.4),
        }
    };
    let mut all: Vec<Conflict> = secret.mentions.iter().filter_map(conflict).collect();
    all.sort_by_key(|it| it.subject);
    all.chunk_by(|a, b| a.subject == b.subject).filter_map(|own| Conflict::merge(own.to_vec())).collect()
}
