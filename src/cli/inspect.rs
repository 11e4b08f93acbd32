//! `throughline inspect`.

use anyhow::Result;
use serde_json::json;

use super::args::Format;
use super::{Output, safe};
use crate::engine::Analysis;
use crate::ledger::{Assertion, Entity, EntityId, Moment};
use crate::manuscript::counted;

pub fn run(analysis: &Analysis, format: Format) -> Result<Output> {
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
        json!({"number": number, "id": it.id, "label": it.label, "title": title, "words": it.words})
    });
    let cast = cast.into_iter().map(|(at, it)| {
        let (status, chapter) = &statuses[at];
        let status = (it.kind == crate::ledger::EntityKind::Character).then_some(status);
        json!({"name": it.name, "kind": it.kind, "aliases": it.aliases, "mentions": it.mentions, "status": status, "status_chapter": chapter})
    });
    let speech = record.speech.iter().map(|it| {
        let at = book.locate(it.span);
        json!({"file": at.file, "start": at.start, "end": at.end, "speaker": it.speaker.map(|id| record.name(id))})
    });
    super::json(&json!({
        "version": 1, "words": book.words(), "english": record.is_english, "files": super::files::as_json(arrangement),
        "chapters": chapters.collect::<Vec<_>>(), "cast": cast.collect::<Vec<_>>(), "speech": speech.collect::<Vec<_>>(),
    }))
}
