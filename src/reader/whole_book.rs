//! Weighs each claim about someone against the rest of the book.
//!
//! Hints add up: a funeral, a widow and a remark together are a death. And a doubtful report of someone who then goes
//! on living for chapters was a rumour, a figure of speech or a misreading. What is plainly told is never overruled,
//! or the slips against it would vanish.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::family::{Generations, Surnames};
use super::references::Being;
use super::scorer::{Choice, Question, Scorer, Site, log_odds};
use super::statement::{self, kind_of};
use crate::ledger::{Assertion, CONFIDENT, Claim, EntityId, EntityKind, Frame, Record, Status, Voice};
use crate::manuscript::Manuscript;

/// Narration that is this sure by itself is plainly told.
const PLAINLY_TOLD: f32 = 0.75;
/// The same for a look, an age or a tie, where the sentence names the person.
const TOLD_BY_NAME: f32 = 0.65;
/// And for the death of someone who goes on acting more than slips would explain.
const TOLD_BEYOND_DOUBT: f32 = 0.88;
/// So many signs of life after a death may be slips, and say nothing against it.
const FORGIVEN: usize = 2;
/// Each claim is held against at most this many of its kind on either side, which keeps the work linear.
const MOST_COMPARED: usize = 30;

/// What the whole book has on one person. The lists are of paragraphs, in order of telling.
#[derive(Default)]
struct Life {
    acts: Vec<u32>,
    named: Vec<u32>,
}

fn after(paragraphs: &[u32], told: u32) -> &[u32] {
    &paragraphs[paragraphs.partition_point(|&at| at <= told)..]
}

/// What the claims that are compared with one another are about.
#[derive(PartialEq, Eq, Hash)]
enum Matter<'a> {
    Status(&'static str),
    Look(&'a crate::ledger::Feature),
    Tie(EntityId),
    Trait(&'a str),
}

fn matter(claim: &Claim) -> Option<(EntityId, Matter<'_>)> {
    let matter = match &claim.assertion {
        Assertion::Status(status @ (Status::Dead | Status::Missing | Status::Imprisoned)) => {
            Matter::Status(status.key())
        }
        _ if !claim.is_read() => return None,
        Assertion::Looks { feature, .. } => Matter::Look(feature),
        Assertion::Age(_) => Matter::Trait("age"),
        Assertion::Stated { attribute, .. } => Matter::Trait(attribute),
        Assertion::Kin { of: Some(of), .. } => {
            return Some((claim.subject.min(*of), Matter::Tie(claim.subject.max(*of))));
        }
        _ => return None,
    };
    Some((claim.subject, matter))
}

fn agree(a: &Claim, b: &Claim) -> bool {
    let last_word = |value: &'_ str| value.rsplit(' ').next().unwrap_or_default().len();
    match (&a.assertion, &b.assertion) {
        (Assertion::Looks { shades, .. }, Assertion::Looks { shades: theirs, .. }) => {
            shades.iter().any(|it| theirs.contains(it))
        }
        (Assertion::Age(a), Assertion::Age(b)) => a.abs_diff(*b) <= 1,
        (Assertion::Kin { kinship, .. }, Assertion::Kin { kinship: theirs, .. }) => {
            kinship.tie == if a.subject == b.subject { &theirs.tie } else { &theirs.inverse }
        }
        (Assertion::Stated { value, .. }, Assertion::Stated { value: theirs, .. }) => {
            value[value.len() - last_word(value)..] == theirs[theirs.len() - last_word(theirs)..]
        }
        (a, b) => a == b,
    }
}

/// `draft` is a chapter that is on trial, so nothing in it can overturn a death.
pub fn weigh(record: &mut Record, book: &Manuscript, draft: Option<usize>, scorer: &Scorer) {
    let on_trial = draft.and_then(|at| book.chapters.get(at)).map_or(0..0, |it| it.paragraphs.clone());
    let mut lives: Vec<Life> = record.entities.iter().map(|_| Life::default()).collect();
    for mention in record.mentions.iter().filter(|it| !on_trial.contains(&it.passage.quote.paragraph)) {
        lives[mention.entity.index()].named.push(mention.passage.quote.paragraph);
    }
    let mut groups: FxHashMap<(EntityId, Matter), Vec<usize>> = FxHashMap::default();
    for (at, claim) in
        record.claims.iter().enumerate().filter(|(_, it)| it.voice != Voice::Author && it.time.at == it.told())
    {
        let (acts, subject) = (&mut lives[claim.subject.index()].acts, record.entity(claim.subject));
        if matches!(claim.assertion, Assertion::Acts { .. }) {
            let is_plain =
                matches!(claim.assertion, Assertion::Acts { is_hedged: false, .. }) && claim.confidence >= CONFIDENT;
            let is_sure = claim.is_present() && is_plain && !on_trial.contains(&claim.told());
            acts.extend(Some(claim.told()).filter(|told| is_sure && acts.last() != Some(told)));
        } else if subject.kind == EntityKind::Character
            && (subject.is_named || record.narrators.contains(&claim.subject))
            && let Some(matter) = matter(claim)
        {
            groups.entry(matter).or_default().push(at);
        }
    }

    let (surnames, generations) = (Surnames::in_record(record), Generations::in_record(record));
    let mut weighed = Vec::new();
    for group in groups.values() {
        for (place, &at) in group.iter().enumerate() {
            let claim = &record.claims[at];
            let near = &group[place.saturating_sub(MOST_COMPARED)..(place + MOST_COMPARED).min(group.len())];
            let others = near
                .iter()
                .map(|&it| &record.claims[it])
                .filter(|it| it.passage.map(|it| it.quote) != claim.passage.map(|it| it.quote));
            let topic = || statement::of(&record.entity(claim.subject).short_name, &claim.assertion, &record.entities);
            let mut choice = scorer.ask(Question::Book, claim.passage.map(Site::at), topic).explained();
            let kind = kind_of(&claim.assertion, Being::Person);
            choice.option(if kind == "kin" && claim.is_guessed { "guessed kin" } else { kind }, || vec!["yes".into()]);
            choice.value("the sentence alone", log_odds(claim.confidence));
            weigh_company(&mut choice, claim, others);
            if let Assertion::Kin { of: Some(of), kinship } = &claim.assertion {
                surnames.weigh(&mut choice, claim.subject, &kinship.tie, *of);
                generations.weigh(&mut choice, claim.subject, &kinship.tie, *of);
            }
            let life = &lives[claim.subject.index()];
            choice.value("is often named", (life.named.len() as f32).ln_1p() / 3.0);
            // People are described as they come in. Later, an unnamed "he" who is described is as likely a newcomer.
            let so_far = life.named.len() - after(&life.named, claim.told()).len();
            let is_by_name = record.is_named_in_sentence(claim);
            let nearness = match () {
                _ if is_by_name => "named in the sentence",
                _ if record.is_named_in_paragraph(claim) => "named in the paragraph",
                _ => "not named here",
            };
            choice.word("subject", nearness);
            choice.flag("subject is guessed at", claim.is_guessed);
            choice.add("mentions so far", nearness, (so_far as f32).ln_1p() / 3.0 * (1.0 - claim.confidence));
            if matches!(claim.assertion, Assertion::Status(_)) {
                weigh_life(&mut choice, claim, life, record.paragraphs);
            }
            let is_outright = is_by_name
                && !claim.is_guessed
                && !matches!(claim.assertion, Assertion::Status(_) | Assertion::Stated { .. });
            let lives_on =
                matches!(claim.assertion, Assertion::Status(_)) && after(&life.acts, claim.told()).len() > 2 * FORGIVEN;
            let least = match () {
                _ if lives_on => TOLD_BEYOND_DOUBT,
                _ if is_outright => TOLD_BY_NAME,
                _ => PLAINLY_TOLD,
            };
            weighed.push((at, claim.confidence >= least && claim.frame == Frame::Narration, choice.weigh()));
        }
    }
    let ties: Vec<Vec<usize>> =
        groups.into_iter().filter(|it| matches!(it.0.1, Matter::Tie(_))).map(|it| it.1).collect();
    for (at, is_plain, (probability, reasons)) in weighed {
        let claim = &mut record.claims[at];
        if is_plain && probability < claim.confidence || !claim.is_read() && probability > claim.confidence {
            continue;
        }
        claim.confidence = probability;
        if let Some(why) = &mut claim.why {
            *why = Arc::new([&why[..], &reasons].concat());
        }
    }
    // Two people have one tie, so a guess at another is no likelier than that the surest is wrong.
    for group in ties {
        let Some(surest) =
            group.iter().map(|&it| &record.claims[it]).max_by(|a, b| a.confidence.total_cmp(&b.confidence)).cloned()
        else {
            continue;
        };
        for at in group {
            let claim = &mut record.claims[at];
            if claim.is_guessed && !agree(claim, &surest) {
                claim.confidence = claim.confidence.min(1.0 - surest.confidence);
            }
        }
    }
}

fn weigh_company<'a>(choice: &mut Choice, claim: &Claim, others: impl Iterator<Item = &'a Claim>) {
    let mut surest_outright = 0f32;
    let (mut agreeing, mut differing, mut surest, mut surest_before, mut surest_against) = (0.0, 0.0, 0f32, 0f32, 0f32);
    for other in others {
        if agree(claim, other) {
            agreeing += other.confidence;
            surest = surest.max(other.confidence);
            surest_outright = surest_outright.max(if other.is_guessed { 0.0 } else { other.confidence });
            surest_before = surest_before.max(if other.told() <= claim.told() { other.confidence } else { 0.0 });
        } else {
            differing += other.confidence;
            surest_against = surest_against.max(other.confidence);
        }
    }
    choice.value("share that agree", agreeing / (agreeing + differing + 1.0));
    choice.value("others agree", f32::ln_1p(agreeing));
    choice.value("others differ", f32::ln_1p(differing));
    choice.value("the surest that agrees", surest);
    choice.value("the surest that is no guess", surest_outright);
    choice.value("the surest before it", surest_before);
    choice.value("the surest that differs", surest_against);
}

fn weigh_life(choice: &mut Choice, claim: &Claim, life: &Life, paragraphs: u32) {
    let (acts, named) = (after(&life.acts, claim.told()), after(&life.named, claim.told()));
    let later = acts.len().saturating_sub(if claim.frame == Frame::Narration { FORGIVEN } else { FORGIVEN / 2 });
    choice.flag("is hearsay, and they act again", claim.frame != Frame::Narration && later > 0);
    choice.count("acts later", later);
    choice.value("share of acts that come later", later as f32 / (life.acts.len() + 1) as f32);
    choice.value("share of names that come later", named.len() as f32 / (life.named.len() + 1) as f32);
    let before = life.acts.len() - acts.len();
    choice.flag("is never on stage", life.acts.len() <= FORGIVEN);
    if later == 0 && before > FORGIVEN {
        // To stop for good with much of the book to go says more than to stop on its last page.
        let rest = (paragraphs - claim.told()) as f32 / paragraphs.max(1) as f32;
        choice.value("acts no more", (before as f32 * rest).ln_1p());
        choice.count("paragraphs since they last acted", (claim.told() - life.acts[before - 1]) as usize);
    }
}
