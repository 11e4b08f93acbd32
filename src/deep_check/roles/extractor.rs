//! The extractor: the reader's cast and the record anchor a model, which then structures a chunk's facts.

use rustc_hash::FxHashSet;
use serde::Deserialize;

use crate::brief::{Held, entities_in, held_against};
use crate::ledger::{Category, Coverage, EntityId, ModelClaim, Reading};
use crate::llm::{Failure, Schema};
use crate::manuscript::{Chunk, Proof, likeness, one_line, terms};
use crate::models::excerpts::{FENCES, clipped, fenced, first_lines, listing, pieces, prose};
use crate::models::{Model, Story};

pub const PROMPT: &str = include_str!("prompts/extractor.md");
const CHRONICLER: &str = include_str!("prompts/chronicler.md");
/// The most bytes of the record that anchor one request.
pub const ANCHORS: usize = 3600;

#[derive(Deserialize)]
struct Extracted {
    summary: String,
    facts: Vec<ModelClaim>,
}

fn schema() -> Schema {
    let kinds =
        Category::ALL.map(|(_, key)| key).into_iter().chain(["knowledge", "want", "promise", "thread", "settled"]);
    let fact = vec![
        ("entity", Schema::Text),
        ("kind", Schema::OneOf(kinds.collect())),
        ("attribute", Schema::Text),
        ("value", Schema::Text),
        ("quote", Schema::Text),
        ("frame", Schema::OneOf(vec!["narration", "dialogue", "perception", "elsewhen"])),
        ("confidence", Schema::Number),
        ("turn", Schema::OneOf(vec!["plain", "change", "conflict"])),
        ("rests_on", Schema::Text),
    ];
    Schema::Object(vec![("summary", Schema::Text), ("facts", Schema::list_of(fact))])
}

fn cast(story: Story, chunk: &Chunk, room: usize) -> String {
    let record = story.record;
    let mut present = Vec::from_iter(entities_in(story.book, record, chunk.paragraphs.clone()));
    let has_voice = |id| id == record.narrator && record.speech.iter().any(|it| it.speaker == Some(id));
    present.retain(|&id| id != EntityId::WORLD && (record.entity(id).is_named || has_voice(id)));
    present.sort_by_key(|&id| (std::cmp::Reverse(record.entity(id).mentions), id));
    let line = |id: EntityId| {
        let entity = record.entity(id);
        let others =
            entity.aliases.iter().take(3).map(String::as_str).chain((id == record.narrator).then_some("the narrator"));
        std::iter::once(entity.name.as_str()).chain(others).collect::<Vec<_>>().join(" = ")
    };
    first_lines(present.into_iter().map(line), room).join("\n")
}

/// The author's facts and the open threads first, then the nearest in wording.
fn facts_text(story: Story, chunk: &Chunk, text: &str, mut room: usize) -> String {
    let (book, record) = (story.book, story.record);
    let open =
        record.plot.threads.iter().filter(|it| it.planted.chapter as usize <= chunk.chapter && it.paid.is_none());
    let threads = first_lines(open.map(|it| format!("- {}", one_line(&it.text))), room / 4).join("\n");
    room -= threads.len();
    let (held, words) = (held_against(book, record, story.canon, chunk), terms(text).collect::<FxHashSet<_>>());
    let mut ranked: Vec<(usize, &Held)> = held.iter().enumerate().collect();
    ranked.sort_by_cached_key(|(at, it)| {
        let shared = terms(&it.text).filter(|word| word.len() > 3 && words.contains(word)).count();
        std::cmp::Reverse((it.by_author, 2 * usize::from(it.is_open_thread) + shared.min(3), *at))
    });
    ranked.retain(|(_, it)| room.checked_sub(it.text.len() + it.heading.len() + 4).map(|left| room = left).is_some());
    ranked.sort_by_key(|(at, _)| *at);
    let listed = listing(&ranked.into_iter().map(|(_, it)| it).collect::<Vec<_>>(), false);
    if threads.is_empty() { listed } else { format!("{listed}The author's threads\n{threads}") }
}

/// `before` is what was read of this chunk before it was edited.
pub async fn extract(
    model: Model<'_>,
    story: Story<'_>,
    chunk: &Chunk,
    before: &[&Reading],
) -> Result<Reading, Failure> {
    let book = story.book;
    let read = async |most: usize| {
        let blank = model.request(
            "extractor",
            if book.options().journal_is_memory { CHRONICLER } else { PROMPT },
            Some(schema()),
        );
        let room = model.client.room(&blank).saturating_sub(FENCES);
        // The reply grows with the text, and must fit too.
        let (anchors, most) = ((room / 3).min(ANCHORS + 700), most.min(blank.reply_room * 5));
        let mut all = Vec::new();
        for piece in pieces(book, chunk.paragraphs.clone(), most.min(room - anchors)) {
            let text = prose(book, &piece, false);
            let (cast, facts_text) =
                (cast(story, chunk, anchors / 5), facts_text(story, chunk, &text, anchors - anchors / 5));
            let user = fenced("cast", &cast) + &fenced("record", &facts_text) + &fenced("chapter", &text);
            all.push(model.ask::<Extracted>(&blank, user, Some(&text)).await?);
        }
        Ok(all)
    };
    let replies = model.fitting(book.size(chunk.paragraphs.clone()), read).await?;
    let summary = one_line(&replies.iter().map(|it| it.summary.as_str()).collect::<Vec<_>>().join(" "));
    let (proof, mut of) = (Proof::new(book, chunk.paragraphs.clone()), Coverage::new(model.name(), book, chunk));
    let mut claims = Vec::new();
    for claim in replies.into_iter().flat_map(|it| it.facts) {
        let Some(span) = proof.first(&claim.quote) else {
            of.dropped += 1;
            continue;
        };
        let [entity, attribute, value, rests_on] =
            [claim.entity, claim.attribute, claim.value, claim.rests_on].map(|it| clipped(&it, 300));
        let (quote, confidence) = (one_line(book.quote(span)), share(claim.confidence));
        claims.push(ModelClaim { entity, attribute, value, quote, confidence, rests_on, ..claim });
    }
    let before: Vec<&Reading> =
        before.iter().copied().filter(|it| it.of.model == of.model && it.of.text != of.text).collect();
    Ok(Reading { summary: clipped(&summary, 1200), of, claims: steadied(claims, &before, chunk, &proof) })
}

/// Some models give a confidence in per cent.
pub fn share(confidence: f64) -> f64 {
    (if confidence > 1.0 { confidence } else { confidence * 100.0 }).clamp(0.0, 100.0).round() / 100.0
}

/// A model words things afresh each time. Paragraphs that have not changed keep their claims as they were, but for how
/// they are framed, so that the author's decisions stay attached and later chapters are not judged again for nothing.
fn steadied(new: Vec<ModelClaim>, before: &[&Reading], chunk: &Chunk, proof: &Proof) -> Vec<ModelClaim> {
    let known: FxHashSet<u32> = before.iter().flat_map(|it| it.of.marks()).collect();
    let is_unchanged = |it: &ModelClaim| {
        proof.first(&it.quote).and_then(|at| chunk.mark_of(at.paragraph)).is_some_and(|mark| known.contains(&mark))
    };
    let old: Vec<&ModelClaim> =
        before.iter().flat_map(|it| &it.claims).filter(|it| proof.first(&it.quote).is_some()).collect();
    let is_same = |a: &ModelClaim, b: &ModelClaim| {
        let spans = proof.first(&a.quote).zip(proof.first(&b.quote));
        a.entity == b.entity && a.kind == b.kind && spans.is_some_and(|(a, b)| a.overlaps(b))
    };
    let reframed = |it: &&ModelClaim| {
        let now = new.iter().find(|own| is_same(own, it) && own.frame != it.frame).unwrap_or(it);
        ModelClaim { frame: now.frame, confidence: now.confidence, ..(*it).clone() }
    };
    let kept = old.iter().filter(|it| is_unchanged(it)).map(reframed);
    let fresh = new.iter().filter(|it| !is_unchanged(it)).map(|it| {
        let worded =
            old.iter().find(|own| is_same(own, it) && own.frame == it.frame && likeness(&own.value, &it.value) >= 0.5);
        worded.map_or(it, |own| own).clone()
    });
    let mut all: Vec<ModelClaim> = kept.chain(fresh).collect();
    all.sort_by_cached_key(|it| proof.first(&it.quote));
    all.dedup();
    all
}
