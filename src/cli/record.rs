//! `throughline facts`, `card` and `journal`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;

use super::output::{Format, Output, Run, safe, versioned};
use super::story::analyse;
use crate::brief::{self, CardLine};
use crate::engine::{self, Analysis};
use crate::exchange;
use crate::insight::report::rounded;
use crate::ledger::{Category, Claim, EntryKind, Fact, Frame, Moment, Voice};
use crate::manuscript::{Location, one_line, wrap};
use crate::play::Remembered;
use crate::project::Change;
use crate::reader::Reader;

/// Query the record of what is true
#[derive(clap::Args)]
pub struct FactsArgs {
    /// A project, a folder of chapters or one manuscript file
    path: PathBuf,
    /// Only facts about this name or alias
    #[arg(long, value_name = "NAME")]
    entity: Option<String>,
    #[arg(long, ignore_case = true, value_parser = crate::ledger::Category::ALL.map(|(_, key)| key))]
    category: Option<String>,
    /// As of the end of this chapter, by its place in the book or its label
    #[arg(long, value_name = "CHAPTER")]
    at: Option<String>,
    /// Show the borderline facts that were kept out of the record
    #[arg(long)]
    borderline: bool,
    /// Show each fact's passage, and the features that made it more or less sure
    #[arg(long)]
    why: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Run for FactsArgs {
    const EXAMPLES: &[&str] = &["facts my-novel --entity Mara --at 7", "facts my-novel --entity Mara --why"];

    fn run(&self) -> Result<Output> {
        let (_, analysis) = analyse(&self.path)?;
        let record = &analysis.record;
        let moment = if self.at.is_some() { record.moment(end_of(analysis, self.at.as_deref())?) } else { Moment::END };
        let mut facts = if self.borderline { record.borderline_facts(moment) } else { record.facts(moment) };
        if let Some(name) = &self.entity {
            let entities: Vec<_> = record.find(name).into_iter().chain([analysis.entity(name)?]).collect();
            facts.retain(|fact| entities.contains(&fact.claim.subject));
        }
        facts.retain(|fact| self.category.as_ref().is_none_or(|it| it.eq_ignore_ascii_case(fact.category.key())));
        facts.sort_by_key(|fact| fact.claim.subject);
        if self.format == Format::Json {
            return versioned(&Facts {
                facts: facts.iter().map(|fact| shown_fact(analysis, fact, self.why)).collect(),
            });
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
                if self.why {
                    text += &explanation(analysis, fact.claim);
                }
            }
        }
        Ok(if text.is_empty() { "No facts match.\n".into() } else { text }.into())
    }
}

fn explanation(analysis: &Analysis, claim: &Claim) -> String {
    let Some(passage) = claim.passage else { return String::new() };
    let mut text =
        format!("    {:.0}% sure: {}\n", claim.confidence * 100.0, safe(&one_line(analysis.book.quote(passage.quote))));
    for (feature, weight) in brief::reasons(claim) {
        text += &format!("    {weight:+5.1}  {feature}\n");
    }
    text
}

/// Print the state card
#[derive(clap::Args)]
pub struct CardArgs {
    /// A project, a folder of chapters or one manuscript file
    path: PathBuf,
    /// As of the end of this chapter, by its place in the book or its label
    #[arg(long, value_name = "CHAPTER")]
    at: Option<String>,
}

impl Run for CardArgs {
    const EXAMPLES: &[&str] = &["card my-novel --at 7"];

    fn run(&self) -> Result<Output> {
        card(analyse(&self.path)?.1, self.at.as_deref())
    }
}

/// Print the journal
#[derive(clap::Args)]
pub struct JournalArgs {
    /// A project, a folder of chapters or one manuscript file
    path: PathBuf,
    /// Show which entries this text calls to mind, and why
    #[arg(long, value_name = "TEXT")]
    scan: Option<String>,
    /// Add a note to the journal
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["scan", "format"])]
    add: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Run for JournalArgs {
    const EXAMPLES: &[&str] =
        &[r#"journal my-novel --scan "Mara met the ferryman""#, r#"journal my-novel --add "Mara cannot swim""#];

    fn run(&self) -> Result<Output> {
        if let Some(text) = &self.add {
            return add_note(&self.path, text);
        }
        let (_, analysis) = analyse(&self.path)?;
        let memory = analysis.memory(self.scan.as_deref());
        // A novel has no next prompt to be in, so with no text every entry is listed.
        let is_scanned = self.scan.is_some() || analysis.book.options().journal_is_memory;
        let verdict = |it: &Remembered| {
            if is_scanned { (it.is_active, it.reason.clone()) } else { (true, "no text was scanned".into()) }
        };
        if self.format == Format::Json {
            let entries = memory.entries.iter().map(|own| {
                let (it, (active, reason)) = (&own.entry, verdict(own));
                JournalEntry {
                    id: &it.id,
                    kind: it.kind,
                    text: &it.text,
                    keys: &it.keys,
                    active,
                    reason,
                    tokens: own.cued.tokens(),
                    lore: own.cued.tier == 0,
                    pinned: own.is_pinned,
                    new: own.is_fresh,
                    scenes: &own.turns,
                }
            });
            return versioned(&Journal { entries: entries.collect(), tokens: memory.tokens, budget: memory.budget });
        }
        let line = |own: &Remembered| {
            let (active, reason) = verdict(own);
            let (kind, text) = (if own.cued.tier == 0 { "lore" } else { own.entry.kind.key() }, &own.entry.text);
            let why = if is_scanned {
                format!(" ({}{})", if active { "" } else { "left out: " }, safe(&reason))
            } else {
                String::new()
            };
            (active || self.scan.is_none() || reason.contains(", but")).then(|| format!("{kind:<10} {text}{why}\n"))
        };
        let text: String = memory.entries.iter().filter_map(line).collect();
        Ok(if text.is_empty() { "No entries.\n".into() } else { text }.into())
    }
}

const CARD_SIZE: (usize, usize) = (78, 22);

/// The last paragraph of a chapter, or of the book.
fn end_of(analysis: &Analysis, chapter: Option<&str>) -> Result<u32> {
    let end = chapter.map(|it| analysis.chapter(it)).transpose()?.map(|at| analysis.book.chapters[at].paragraphs.end);
    Ok(end.unwrap_or(analysis.book.paragraphs.len() as u32).saturating_sub(1))
}

fn shown_fact<'a>(analysis: &'a Analysis, fact: &'a Fact, why: bool) -> ShownFact<'a> {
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
    ShownFact {
        entity: record.name(claim.subject),
        category: fact.category,
        attribute: &fact.attribute,
        value: &fact.value,
        confidence: rounded(claim.confidence.into()),
        locked: claim.locked,
        source: source(claim),
        history: fact.history.iter().map(|(value, claim)| EarlierValue { value, source: source(claim) }).collect(),
        book: claim.cited.as_ref().filter(|it| !it.is_note).map(|it| &*it.book),
        frame: claim.frame,
        asserted_by,
        speaker,
        known_by: claim.known_by.iter().map(|&id| record.name(id)).collect(),
        story_time: moment.map(|it| ShownTime {
            chapter: it.chapter + 1,
            paragraph: it.number,
            earlier: claim.time.earlier,
        }),
        why: why.then(|| {
            brief::reasons(claim)
                .into_iter()
                .map(|(feature, it)| ShownReason { feature, weight: rounded(it.into()) })
                .collect()
        }),
    }
}

fn card(analysis: &Analysis, chapter: Option<&str>) -> Result<Output> {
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

fn add_note(path: &Path, text: &str) -> Result<Output> {
    let (folder, text) = (exchange::locate(path)?, one_line(text));
    ensure!(!text.is_empty(), "a note needs some words. Give them after --add");
    let before = folder.read()?;
    let (mut after, analysis) = (before.clone(), Analysis::of(&before, &mut Reader::default()));
    let mut note = crate::bible::note_for(&analysis.work.canon.notes, None, EntryKind::Fact, &text);
    analysis.mark_correction(&mut note, None);
    after.put_note(&note.id, Some(&note))?;
    engine::commit(&folder, &before, &Change::between(&before, &after, "Write a journal note".into()))?;
    Ok("Added to the journal.\n".to_owned().into())
}

#[derive(Serialize)]
struct Facts<'a> {
    facts: Vec<ShownFact<'a>>,
}

#[derive(Serialize)]
struct ShownFact<'a> {
    entity: &'a str,
    category: Category,
    attribute: &'a str,
    value: &'a str,
    confidence: f64,
    locked: bool,
    source: Option<Location>,
    history: Vec<EarlierValue<'a>>,
    book: Option<&'a str>,
    frame: Frame,
    asserted_by: &'a str,
    speaker: Option<&'a str>,
    known_by: Vec<&'a str>,
    story_time: Option<ShownTime>,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<Vec<ShownReason>>,
}

#[derive(Serialize)]
struct ShownReason {
    feature: String,
    weight: f64,
}

#[derive(Serialize)]
struct EarlierValue<'a> {
    value: &'a str,
    source: Option<Location>,
}

#[derive(Serialize)]
struct ShownTime {
    chapter: u32,
    paragraph: u32,
    earlier: bool,
}

#[derive(Serialize)]
struct Journal<'a> {
    entries: Vec<JournalEntry<'a>>,
    tokens: usize,
    budget: usize,
}

#[derive(Serialize)]
struct JournalEntry<'a> {
    id: &'a str,
    kind: EntryKind,
    text: &'a str,
    keys: &'a [String],
    active: bool,
    reason: String,
    tokens: usize,
    lore: bool,
    pinned: bool,
    new: bool,
    scenes: &'a [usize],
}
