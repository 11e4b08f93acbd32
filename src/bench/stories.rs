//! Having a model write one story: bare, or through the chapter loop. Either goes on from where a killed run left it.

use std::path::Path;

use anyhow::{Result, bail};

use super::{Unwatched, Words};
use crate::drafting::{Ending, Move, Reached, Step, Unattended, receive, roles};
use crate::engine::Stage;
use crate::exchange::create::found;
use crate::formats::edition::{Edition, Imprint};
use crate::ledger::{Instructions, stable_id};
use crate::llm::{Failure, FailureKind};
use crate::manuscript::{count_words, ends_sentence};
use crate::models::{Model, Models, Subject};
use crate::project::{Contents, Folder, PLAN, Writer, write_file};

/// For one story, each going on from where the last was cut off.
const MOST_REQUESTS: usize = 6;
const WORDS_A_CHAPTER: usize = 1800;

impl Words {
    pub fn middle(self) -> usize {
        self.least.midpoint(self.most)
    }

    pub fn chapters(self) -> usize {
        self.middle().div_ceil(WORDS_A_CHAPTER)
    }
}

fn went_on(ending: Ending) -> Result<()> {
    match ending {
        Ending::Failed(failure) => Err(failure.into()),
        Ending::Stopped => bail!("it was stopped"),
        Ending::Done | Ending::Blocked(_) => Ok(()),
    }
}

pub async fn bare(work: &Path, order: &str, words: Words, models: &Models, watcher: &Unwatched) -> Result<String> {
    let (folder, kept, client) = (Folder::project(work), work.join("so-far.md"), models.client("writer").await?);
    let (order, model) = (
        format!("{order} It is to have {} to {} words.", words.least, words.most),
        Model { client: &client, memory: &folder },
    );
    let mut story = std::fs::read_to_string(&kept).unwrap_or_default();
    for _ in 0..MOST_REQUESTS {
        let (ask, key) = (
            async |on_text: &dyn Fn(&str)| roles::write_bare(model, &order, &story, on_text).await,
            stable_id(&[&story]),
        );
        let arrived = receive(&folder, &key, &client.profile.model, watcher, &|_| {}, ask).await;
        if arrived.failure.as_ref().is_some_and(|it| it.kind == FailureKind::Declined) {
            folder.forget(&key);
        }
        went_on(arrived.ending(&arrived.text))?;
        let joint = if story.is_empty() {
            ""
        } else if ends_sentence(&story) {
            "\n\n"
        } else {
            " "
        };
        story = format!("{story}{joint}{}", arrived.text.trim());
        if arrived.is_whole || count_words(&story) >= words.most {
            return Ok(story + "\n");
        }
        write_file(&kept, story.as_bytes())?;
    }
    Err(Failure::new(FailureKind::CutOff, "the story kept being cut off. Raise the profile's `max_output`").into())
}

/// The model is its own outliner, reader and judge. A chapter that fails its last round is let through, since leaving such
/// stories out would flatter the gates. Gives how many were, too.
pub async fn gated(
    work: &Path,
    order: &str,
    words: Words,
    models: &Models,
    watcher: &Unwatched,
) -> Result<(String, usize)> {
    let (folder, chapters) = (Folder::project(&work.join("novel")), words.chapters() as u32);
    if !Folder::is_project(&folder.given) {
        let mut contents = Contents::empty(&folder);
        contents.set_table(
            "writing",
            &Instructions { words: Some(words.middle() as u32 / chapters), ..Instructions::default() },
        )?;
        contents.add_chapter("chapters/01.md".into(), "# Chapter 1\n\n".into())?;
        found(&folder, &contents)?;
    }
    let (contents, instruction) = (folder.read()?, format!("The whole story answers this request: {order}"));
    let (writer, subject) = (Writer::open(&folder, &contents)?, Subject::new(folder, contents));
    let mut run =
        Unattended { subject, writer, models, watcher, instruction: &instruction, rounds: None, delegates: true };
    if run.subject.analysis.draft_status.stage != Stage::Proposed && run.subject.contents.text(PLAN).is_empty() {
        went_on(run.take(Step::Propose { premise: order.into(), chapters: Some(chapters) }).await?)?;
    }
    while run.subject.analysis.draft_status.number <= chapters {
        match run.chapter().await? {
            Reached::Accepted => {}
            Reached::Refused(_) => drop(run.make(&Move::Waive("It failed its last round, in a benchmark".into()))?),
            Reached::Halted(ending) => went_on(ending)?,
            Reached::CutOff | Reached::Approval => {
                bail!("a chapter kept being cut off. Raise the profile's `max_output`")
            }
        }
    }
    let analysis = &run.subject.analysis;
    let (text, passes) =
        (crate::formats::markdown(&Edition::of(&analysis.book, Imprint::default())), &analysis.work.writing.passes);
    Ok((text.split_once("\n\n").unwrap_or_default().1.into(), passes.iter().filter(|it| it.waived.is_some()).count()))
}
