//! `throughline brief` and `voice`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use serde::Serialize;

use super::output::{Format, Output, Run, safe, tell, versioned};
use crate::check::{DRIFTS, Voice};
use crate::drafting::Move;
use crate::engine::{self, Analysis};
use crate::exchange;
use crate::insight::report::rounded;
use crate::manuscript::counted;
use crate::project::{Change, SAMPLE};
use crate::reader::Reader;

/// Show the prompt that a writer of a chapter would get, and each fact's score. Nothing is sent
#[derive(clap::Args)]
pub struct BriefArgs {
    /// A project, a folder of chapters or one manuscript file
    path: PathBuf,
    /// By its place in the book or its label. The default is the next to be written
    #[arg(long, value_name = "CHAPTER")]
    chapter: Option<String>,
    /// As it would be given to `write`
    #[arg(long, value_name = "TEXT")]
    instruction: Option<String>,
    /// Put the fact with this id in every brief
    #[arg(long, value_name = "ID")]
    pin: Vec<String>,
    /// Leave it out of every brief. Drafts are still checked against it
    #[arg(long, value_name = "ID")]
    drop: Vec<String>,
    /// Take back a pin or a drop
    #[arg(long, value_name = "ID")]
    release: Vec<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Run for BriefArgs {
    const EXAMPLES: &[&str] = &["brief my-novel --chapter 12"];

    fn run(&self) -> Result<Output> {
        let folder = exchange::locate(&self.path)?;
        let (mut contents, mut reader) = (folder.read()?, Reader::default());
        let (mut analysis, instruction) =
            (Analysis::of(&contents, &mut reader), self.instruction.as_deref().unwrap_or_default());
        for warning in &analysis.problems() {
            tell("warning", warning);
        }
        let next = analysis.book.chapters.len() as u32 + 1;
        let number = match &self.chapter {
            None => analysis.draft_status.number,
            Some(given) if given.trim().parse() == Ok(next) => next,
            Some(given) => {
                analysis.chapter(given).map_err(|error| anyhow!("{error}. The next to be written is {next}"))? as u32
                    + 1
            }
        };
        let choices = [(&self.pin, Some(true)), (&self.drop, Some(false)), (&self.release, None)];
        for (id, keep) in choices.iter().flat_map(|(ids, keep)| ids.iter().map(move |id| (id, *keep))) {
            let fact = analysis.brief(&contents, number, instruction).facts.into_iter().find(|it| it.id == *id);
            let (text, before) =
                (fact.ok_or_else(|| anyhow!("no fact of this brief has the id `{id}`"))?.text(), contents.clone());
            let what = Move::Pin { fact: id.clone(), text, keep }.make(&mut contents, &folder)?;
            engine::commit(&folder, &before, &Change::between(&before, &contents, what))?;
            analysis = Analysis::of(&contents, &mut reader);
        }
        let brief = analysis.brief(&contents, number, instruction);
        if self.format == Format::Json {
            let facts = brief.facts.iter().map(|it| BriefFact {
                id: &it.id,
                text: it.text(),
                score: rounded(it.score.into()),
                sent: it.is_sent,
                reason: it.reasons.join("; "),
            });
            return versioned(&Brief {
                chapter: number,
                prompt: brief.prompt(),
                tokens: brief.tokens(),
                facts: facts.collect(),
            });
        }
        let listed = |sent: bool| {
            let own = brief.facts.iter().filter(|it| it.is_sent == sent);
            let rows: Vec<String> = own
                .map(|it| format!("{}  {:.2}  {} ({})\n", it.id, it.score, it.text(), it.reasons.join("; ")))
                .collect();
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
}

/// Measure your voice, and how far each chapter is from it
#[derive(clap::Args)]
pub struct VoiceArgs {
    /// A project, a folder of chapters or one manuscript file
    path: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Run for VoiceArgs {
    const EXAMPLES: &[&str] = &["voice my-novel"];

    fn run(&self) -> Result<Output> {
        voice(&self.path, self.format)
    }
}

fn lines(text: &str) -> String {
    text.lines().map(|line| safe(line) + "\n").collect()
}

fn voice(path: &std::path::Path, format: Format) -> Result<Output> {
    let work = exchange::locate(path)?.read()?.work();
    let (book, writing) = (crate::manuscript::Manuscript::new(work.files.clone()), &work.writing);
    let voice = Voice::of(&book, writing, None)
        .ok_or_else(|| anyhow!("there is too little of your own prose to measure. Put a page of it in {SAMPLE}"))?;
    let drifts = voice.by_chapter(&book, writing);
    if format == Format::Json {
        let chapters = drifts.iter().map(|(at, by_model, it)| ChapterDrift {
            chapter: at + 1,
            by_model: *by_model,
            drift: rounded(it.distance.into()),
            drifts: it.distance > DRIFTS,
            furthest: &it.figures,
        });
        let (person, tense) = (voice.all.person(), voice.all.tense());
        return versioned(&MeasuredVoice {
            voice: voice.describe(),
            person,
            tense,
            examples: &voice.examples,
            chapters: chapters.collect(),
        });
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

#[derive(Serialize)]
struct Brief<'a> {
    chapter: u32,
    prompt: String,
    tokens: usize,
    facts: Vec<BriefFact<'a>>,
}

#[derive(Serialize)]
struct BriefFact<'a> {
    id: &'a str,
    text: String,
    score: f64,
    sent: bool,
    reason: String,
}

#[derive(Serialize)]
struct MeasuredVoice<'a> {
    voice: String,
    person: Option<&'a str>,
    tense: Option<&'a str>,
    examples: &'a [String],
    chapters: Vec<ChapterDrift<'a>>,
}

#[derive(Serialize)]
struct ChapterDrift<'a> {
    chapter: usize,
    by_model: bool,
    drift: f64,
    drifts: bool,
    furthest: &'a [String],
}
