//! `throughline brief` and `voice`.

use anyhow::{Result, anyhow};
use serde_json::json;

use super::args::{BriefArgs, Format};
use super::{Output, rounded, safe};
use crate::brief::Scored;
use crate::check::{DRIFTS, Voice};
use crate::drafting::Move;
use crate::engine::Analysis;
use crate::manuscript::counted;
use crate::project::{Change, SAMPLE, Writer};
use crate::reader::Reader;

fn lines(text: &str) -> String {
    text.lines().map(|line| safe(line) + "\n").collect()
}

pub fn brief(args: &BriefArgs) -> Result<Output> {
    let folder = crate::exchange::locate(&args.path)?;
    let (mut contents, mut reader) = (folder.read()?, Reader::default());
    let (mut analysis, instruction) =
        (Analysis::of(&contents, &mut reader), args.instruction.as_deref().unwrap_or_default());
    for warning in &analysis.problems() {
        super::tell("warning", warning);
    }
    let next = analysis.book.chapters.len() as u32 + 1;
    let number = match &args.chapter {
        None => analysis.draft_status.number,
        Some(given) if given.trim().parse() == Ok(next) => next,
        Some(given) => {
            analysis.chapter(given).map_err(|error| anyhow!("{error}. The next to be written is {next}"))? as u32 + 1
        }
    };
    let choices = [(&args.pin, Some(true)), (&args.drop, Some(false)), (&args.release, None)];
    for (id, keep) in choices.iter().flat_map(|(ids, keep)| ids.iter().map(move |id| (id, *keep))) {
        let fact = analysis.brief(&contents, number, instruction).facts.into_iter().find(|it| it.id == *id);
        let (text, before) =
            (fact.ok_or_else(|| anyhow!("no fact of this brief has the id `{id}`"))?.text(), contents.clone());
        let what = Move::Pin { fact: id.clone(), text, keep }.make(&mut contents, &folder)?;
        Writer::open(&folder, &before)?.commit(&Change::between(&before, &contents, what))?;
        analysis = Analysis::of(&contents, &mut reader);
    }
    let brief = analysis.brief(&contents, number, instruction);
    if args.format == Format::Json {
        let fact = |it: &Scored| json!({"id": it.id, "text": it.text(), "score": rounded(it.score.into()), "sent": it.is_sent, "reason": it.reasons.join("; ")});
        let facts: Vec<_> = brief.facts.iter().map(fact).collect();
        return super::json(
            &json!({"version": 1, "chapter": number, "prompt": brief.prompt(), "tokens": brief.tokens(), "facts": facts}),
        );
    }
    let listed = |sent: bool| {
        let own = brief.facts.iter().filter(|it| it.is_sent == sent);
        let rows: Vec<String> =
            own.map(|it| format!("{}  {:.2}  {} ({})\n", it.id, it.score, it.text(), it.reasons.join("; "))).collect();
        format!("\n{} {}\n{}", if sent { "Sent:" } else { "Cut:" }, counted(rows.len(), "fact"), rows.concat())
    };
    Ok(lines(&format!(
        "{}\n\n---\nAbout {}. Nothing was sent.\n{}{}",
        brief.prompt(),
        counted(brief.tokens(), "token"),
        listed(true),
        listed(false)
    ))
    .into())
}

pub fn voice(path: &std::path::Path, format: Format) -> Result<Output> {
    let work = crate::exchange::locate(path)?.read()?.work();
    let (book, writing) = (crate::manuscript::Manuscript::new(work.files.clone()), &work.writing);
    let voice = Voice::of(&book, writing, None)
        .ok_or_else(|| anyhow!("there is too little of your own prose to measure. Put a page of it in {SAMPLE}"))?;
    let drifts = voice.by_chapter(&book, writing);
    if format == Format::Json {
        let rows = drifts.iter().map(|(at, by_model, it)| {
            json!({"chapter": at + 1, "by_model": by_model, "drift": rounded(it.distance.into()), "drifts": it.distance > DRIFTS, "furthest": it.figures})
        });
        let (person, tense) = (voice.all.person(), voice.all.tense());
        return super::json(
            &json!({"version": 1, "voice": voice.describe(), "person": person, "tense": tense, "examples": voice.examples, "chapters": rows.collect::<Vec<_>>()}),
        );
    }
    let rows = drifts.iter().map(|(at, by_model, it)| {
        let figures = if it.distance > DRIFTS { format!(": {}", it.figures.join("; ")) } else { String::new() };
        format!(
            "{:>5.1}  {}{}{figures}\n",
            it.distance,
            book.chapters[*at].name(),
            if *by_model { " (a model's)" } else { "" }
        )
    });
    Ok(lines(&format!("{}\n\nDrift, where over {DRIFTS} is far:\n{}", voice.describe(), rows.collect::<String>()))
        .into())
}
