//! `throughline facts`, `card` and `journal`.

use anyhow::Result;
use serde_json::{Value, json};

use super::args::{FactsArgs, Format, JournalArgs};
use super::{Output, rounded, safe};
use crate::brief::CardLine;
use crate::engine::Analysis;
use crate::ledger::{Claim, Fact, Moment, Voice};
use crate::manuscript::{one_line, wrap};
use crate::play::Remembered;

const CARD_SIZE: (usize, usize) = (78, 22);

/// The last paragraph of a chapter, or of the book.
fn end_of(analysis: &Analysis, chapter: Option<&str>) -> Result<u32> {
    let end = chapter.map(|it| analysis.chapter(it)).transpose()?.map(|at| analysis.book.chapters[at].paragraphs.end);
    Ok(end.unwrap_or(analysis.book.paragraphs.len() as u32).saturating_sub(1))
}

pub fn facts(args: &FactsArgs) -> Result<Output> {
    let (_, analysis) = super::analyse(&args.path)?;
    let record = &analysis.record;
    let moment = if args.at.is_some() { record.moment(end_of(analysis, args.at.as_deref())?) } else { Moment::END };
    let mut facts = if args.borderline { record.borderline_facts(moment) } else { record.facts(moment) };
    if let Some(name) = &args.entity {
        let entities: Vec<_> = record.find(name).into_iter().chain([analysis.entity(name)?]).collect();
        facts.retain(|fact| entities.contains(&fact.claim.subject));
    }
    facts.retain(|fact| args.category.as_ref().is_none_or(|it| it.eq_ignore_ascii_case(fact.category.key())));
    facts.sort_by_key(|fact| fact.claim.subject);
    if args.format == Format::Json {
        return super::json(
            &json!({"version": 1, "facts": facts.iter().map(|fact| fact_json(analysis, fact)).collect::<Vec<_>>()}),
        );
    }
    let source = |claim: &Claim| analysis.source(claim);
    let mut text = String::new();
    for group in facts.chunk_by(|a, b| a.claim.subject == b.claim.subject) {
        text += &format!("{}\n", one_line(record.name(group[0].claim.subject)));
        for fact in group {
            let lock = if fact.claim.locked { ", locked" } else { "" };
            text += &format!(
                "  {}\n",
                one_line(&format!("{}: {} ({}{lock})", fact.attribute, fact.value, source(fact.claim)))
            );
            text.extend(
                fact.history
                    .iter()
                    .rev()
                    .take(3)
                    .map(|(value, claim)| format!("    was {} ({})\n", one_line(value), source(claim))),
            );
        }
    }
    Ok(if text.is_empty() { "No facts match.\n".into() } else { text }.into())
}

fn fact_json(analysis: &Analysis, fact: &Fact) -> Value {
    let (book, record, claim) = (&analysis.book, &analysis.record, fact.claim);
    let source = |claim: &Claim| {
        claim.passage.map(|it| book.locate(it.quote)).or_else(|| claim.cited.as_ref()?.location.clone())
    };
    let (asserted_by, speaker) = match claim.voice {
        Voice::Narration => ("narration", None),
        Voice::Speaker(speaker) => ("speaker", speaker.map(|id| record.name(id))),
        Voice::Author => ("author", None),
        Voice::Model => ("model", None),
    };
    let moment = book.paragraphs.get(claim.time.at as usize).filter(|_| claim.passage.is_some());
    json!({
        "entity": record.name(claim.subject), "category": fact.category, "attribute": fact.attribute, "value": fact.value,
        "confidence": rounded(claim.confidence.into()), "locked": claim.locked, "source": source(claim),
        "history": fact.history.iter().map(|(value, claim)| json!({"value": value, "source": source(claim)})).collect::<Vec<_>>(),
        "book": claim.cited.as_ref().filter(|it| !it.is_note).map(|it| &it.book), "frame": claim.frame, "asserted_by": asserted_by, "speaker": speaker,
        "known_by": claim.known_by.iter().map(|&id| record.name(id)).collect::<Vec<_>>(),
        "story_time": moment.map(|it| json!({"chapter": it.chapter + 1, "paragraph": it.number, "earlier": claim.time.earlier})),
    })
}

pub fn card(analysis: &Analysis, chapter: Option<&str>) -> Result<Output> {
    let paragraph = end_of(analysis, chapter)?;
    let card = analysis.card(&analysis.journal(paragraph), paragraph);
    let rows = |name: &str, details: &str| {
        let line = safe(&[name, details].into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(": "));
        let indents = std::iter::once("  ").chain(std::iter::repeat("    "));
        wrap(&line, CARD_SIZE.0 - 4)
            .into_iter()
            .zip(indents)
            .take(2)
            .map(|(row, indent)| format!("{indent}{}\n", line[row].trim_end()))
            .collect::<Vec<_>>()
    };
    let mut text =
        if card.is_empty() { "Nothing is known yet.\n".into() } else { format!("As of {}\n", safe(&card.place)) };
    for line in card.fit(CARD_SIZE.1, |name, details| rows(name, details).len()) {
        text += &match line {
            CardLine::Heading(heading) => format!("{heading}\n"),
            CardLine::Item(name, details) => rows(&name, &details).concat(),
            CardLine::LeftOut(count) => format!("and {count} more; `throughline facts` has everything\n"),
        };
    }
    Ok(text.into())
}

pub fn journal(args: &JournalArgs) -> Result<Output> {
    let (_, analysis) = super::analyse(&args.path)?;
    let memory = analysis.memory(args.scan.as_deref());
    // A novel has no next prompt to be in, so with no text every entry is listed.
    let is_scanned = args.scan.is_some() || analysis.book.options().journal_is_memory;
    let verdict = |it: &Remembered| {
        if is_scanned { (it.is_active, it.reason.clone()) } else { (true, "no text was scanned".into()) }
    };
    if args.format == Format::Json {
        let entry = |own: &Remembered| {
            let (it, (active, reason)) = (&own.entry, verdict(own));
            json!({"id": it.id, "kind": it.kind, "text": it.text, "keys": it.keys, "active": active, "reason": reason,
                "tokens": own.cued.tokens(), "lore": own.cued.tier == 0, "pinned": own.is_pinned, "new": own.is_fresh, "scenes": own.turns})
        };
        let entries: Vec<_> = memory.entries.iter().map(entry).collect();
        return super::json(
            &json!({"version": 1, "entries": entries, "tokens": memory.tokens, "budget": memory.budget}),
        );
    }
    let line = |own: &Remembered| {
        let (active, reason) = verdict(own);
        let (kind, text) = (if own.cued.tier == 0 { "lore" } else { own.entry.kind.key() }, &own.entry.text);
        let why = if is_scanned {
            format!(" ({}{})", if active { "" } else { "left out: " }, safe(&reason))
        } else {
            String::new()
        };
        (active || args.scan.is_none() || reason.contains(", but")).then(|| format!("{kind:<10} {text}{why}\n"))
    };
    let text: String = memory.entries.iter().filter_map(line).collect();
    Ok(if text.is_empty() { "No entries.\n".into() } else { text }.into())
}
