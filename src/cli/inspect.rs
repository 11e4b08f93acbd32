//! `throughline inspect`.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::files::FileRole;
use super::output::{Format, Output, Run, safe, versioned};
use super::story::analyse;
use crate::engine::Analysis;
use crate::ledger::{Assertion, Entity, EntityId, EntityKind, Moment};
use crate::manuscript::{Location, counted};

/// Show what the reader understood: files, chapters, cast and speakers
#[derive(clap::Args)]
pub struct InspectArgs {
    /// A project, a folder of chapters or one manuscript file
    path: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Run for InspectArgs {
    const EXAMPLES: &[&str] = &["inspect my-novel.md"];

    fn run(&self) -> Result<Output> {
        inspect(analyse(&self.path)?.1, self.format)
    }
}

fn inspect(analysis: &Analysis, format: Format) -> Result<Output> {
    let Analysis { book, record, .. } = analysis;
    let mut statuses = vec![("alive".to_owned(), None); record.entities.len()];
    for fact in
        record.facts(Moment::END).into_iter().filter(|fact| matches!(fact.claim.assertion, Assertion::Status(_)))
    {
        let chapter = fact.claim.paragraph().map(|at| book.paragraphs[at as usize].chapter + 1);
        statuses[fact.claim.subject.index()] = (fact.value, chapter);
    }
    let speaks = |id: EntityId| id == record.narrator && record.speech.iter().any(|it| it.speaker == Some(id));
    let listed = |(at, it): &(usize, &Entity)| it.mentions > 0 || it.is_named || speaks(EntityId::new(*at));
    let mut cast: Vec<(usize, &Entity)> = record.entities.iter().enumerate().filter(listed).collect();
    cast.sort_by_key(|(_, entity)| std::cmp::Reverse(entity.mentions));
    let (arrangement, unit) = (&analysis.work.arrangement, book.unit());
    if format == Format::Text {
        let mut text = format!("{}, {}\n\n", counted(book.chapters.len(), "chapter"), book.length());
        text.extend(
            book.chapters
                .iter()
                .zip(1..)
                .map(|(it, number)| format!("{number:>4}  {} ({})\n", safe(&it.name()), counted(it.words, unit))),
        );
        if arrangement.files.len() > 1 {
            text += &format!("\n{}", super::files::listing(arrangement));
        }
        text += "\nMentions  Kind          Name\n";
        for (at, entity) in cast {
            let status =
                Some(&statuses[at].0).filter(|it| *it != "alive").map_or(String::new(), |it| format!(" [{it}]"));
            let aliases =
                if entity.aliases.is_empty() { String::new() } else { format!(" ({})", entity.aliases.join(", ")) };
            text += &format!(
                "{:>8}  {:<12}  {}\n",
                entity.mentions,
                entity.kind.key(),
                safe(&format!("{}{aliases}{status}", entity.name))
            );
        }
        let known = record.speech.iter().filter(|it| it.speaker.is_some()).count();
        return Ok(format!("{text}\n{}, {known} with a speaker\n", counted(record.speech.len(), "quotation")).into());
    }
    let chapters = book.chapters.iter().zip(1..).map(|(it, number)| {
        let title = if it.title.is_empty() { it.name() } else { it.title.clone() };
        Chapter { number, id: &it.id, label: &it.label, title, words: it.words }
    });
    let cast = cast.into_iter().map(|(at, it)| {
        let (status, status_chapter) = ((it.kind == EntityKind::Character).then_some(&*statuses[at].0), statuses[at].1);
        CastMember {
            name: &it.name,
            kind: it.kind,
            aliases: &it.aliases,
            mentions: it.mentions,
            status,
            status_chapter,
        }
    });
    let speech = record.speech.iter().map(|it| {
        let Location { file, start, end, .. } = book.locate(it.span);
        Quotation { file, start, end, speaker: it.speaker.map(|id| record.name(id)) }
    });
    versioned(&Inspection {
        words: book.words(),
        english: record.is_english,
        files: FileRole::all(arrangement),
        chapters: chapters.collect(),
        cast: cast.collect(),
        speech: speech.collect(),
    })
}

#[derive(Serialize)]
struct Inspection<'a> {
    words: usize,
    english: bool,
    files: Vec<FileRole<'a>>,
    chapters: Vec<Chapter<'a>>,
    cast: Vec<CastMember<'a>>,
    speech: Vec<Quotation<'a>>,
}

#[derive(Serialize)]
struct Chapter<'a> {
    number: usize,
    id: &'a str,
    label: &'a str,
    title: String,
    words: usize,
}

#[derive(Serialize)]
struct CastMember<'a> {
    name: &'a str,
    kind: EntityKind,
    aliases: &'a [String],
    mentions: u32,
    status: Option<&'a str>,
    status_chapter: Option<u32>,
}

#[derive(Serialize)]
struct Quotation<'a> {
    file: String,
    start: usize,
    end: usize,
    speaker: Option<&'a str>,
}
