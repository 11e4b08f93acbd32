use super::{Conflict, Rule, Severity, Story, Subtype};
use rustc_hash::FxHashMap;

use crate::check::Finding;
use crate::ledger::{Act, Assertion, CONFIDENT, Claim, Status};
use crate::manuscript::Manuscript;

pub static RULE: Rule = Rule {
    name: "dead-character-acts",
    subtype: Subtype::CAUSAL_LOGIC,
    severity: Severity::Critical,
    summary: "A dead character speaks or acts in a present scene",
    reason: "Nothing between the two brings the character back, and the later passage is not a memory, dream or letter.",
    page: "\
Catches a character who speaks or does something after the story has told of their death:

    Mara died before dawn.
    ...
    “Pass the salt,” said Mara.

Lets pass: memories, dreams, flashbacks, letters, recordings and ghosts; the dead person's belongings (“Mara's flat”);
what they would have said; and a death that the story takes back (“Mara was alive”, a faked death, a revival).
A death that is only reported in dialogue is set aside if its subject goes on living for several paragraphs.",
    check,
    cause: returns,
    is_doubtful_in_play: is_by_pronoun,
    ..Rule::USUAL
};

fn check(story: &Story) -> Vec<Conflict> {
    let lives = story.record.grouped(|claim| {
        matches!(claim.assertion, Assertion::Status(_) | Assertion::Acts { .. }).then_some(claim.subject)
    });
    let mut found = Vec::new();
    let mut haunted: FxHashMap<u32, Vec<usize>> = FxHashMap::default();
    let scene = |conflict: &Conflict| story.book.paragraphs[conflict.passage.quote.paragraph as usize].scene;
    for (who, claims) in lives {
        let mut death: Option<&Claim> = None;
        let mut conflicts = Vec::new();
        for claim in claims {
            match (&claim.assertion, death) {
                (Assertion::Status(Status::Dead), _) if claim.confidence >= CONFIDENT * 0.8 => {
                    let surer =
                        death.is_none_or(|known| claim.confidence > known.confidence + 0.1 && conflicts.is_empty());
                    death = if surer { Some(claim) } else { death };
                }
                (Assertion::Status(Status::Alive), Some(known)) if !known.locked && claim.is_present() => {
                    // Learning that someone is alive also explains their having just walked in.
                    conflicts.retain(|it: &Conflict| it.passage.quote.paragraph + 6 < claim.told());
                    found.extend(Conflict::merge(std::mem::take(&mut conflicts)));
                    death = None;
                }
                (Assertion::Acts { act, .. }, Some(known))
                    if claim.is_present() && story.distance(known, claim) > 0 =>
                {
                    let does = if *act == Act::Speaks { "speaks" } else { "acts" };
                    let dead = if known.time.earlier || known.passage.is_none() && known.cited.is_none() {
                        "is already dead"
                    } else {
                        "died"
                    };
                    let message = format!(
                        "{} {does}, but {} {dead} {}",
                        story.name(who),
                        story.pronoun(who),
                        story.source(known, claim)
                    );
                    // Straight after a death, the narration often goes back over the last moments.
                    // In a long book, a doubtful death and a passing act are too often a tale told afterwards.
                    let hearsay =
                        if *act != Act::Speaks && known.confidence < 0.8 { 0.6 + 0.4 * story.shortness() } else { 1.0 };
                    let retold =
                        *act != Act::Speaks && story.distance(known, claim) <= 2 && story.same_scene(known, claim);
                    conflicts.extend(
                        Conflict::between(story, known, claim, message)
                            .map(|it| it.scaled(if retold { 0.65 } else { 1.0 } * hearsay)),
                    );
                }
                _ => {}
            }
        }
        for run in conflicts.chunk_by(|a, b| scene(a) == scene(b)) {
            haunted.entry(scene(&run[0])).or_default().push(run.len());
        }
        found.extend(Conflict::merge(conflicts));
    }
    // A scene with several of the dead in it is far likelier a flashback than several slips.
    let in_flashback = |it: &Conflict| {
        haunted.get(&scene(it)).is_some_and(|dead| dead.len() > 1 && dead.iter().sum::<usize>() > 2)
            && story.shortness() < 0.8
    };
    found.into_iter().map(|it| if in_flashback(&it) { it.scaled(0.5) } else { it }).collect()
}

pub(super) fn returns(claim: &Claim) -> Option<Assertion> {
    matches!(claim.assertion, Assertion::Acts { .. }).then_some(Assertion::Status(Status::Alive))
}

/// A played story's short scenes may well say “he” of a newcomer.
fn is_by_pronoun(book: &Manuscript, finding: &Finding) -> bool {
    let focus = book.quote(finding.passage.focus).to_lowercase();
    focus.split(' ').next().is_some_and(|word| ["he", "she", "they"].contains(&word))
}
