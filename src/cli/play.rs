//! `throughline play`: turns of a played story, from a script.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::console::Console;
use super::output::{Halt, Output, Run, print, safe, tell};
use super::story::open_with_models;
use crate::drafting::report;
use crate::manuscript::{counted, one_line};
use crate::models::{Models, Subject, block_on};
use crate::play::{self, Cue, Manner, PageChange};
use crate::project::{Actor, Change, Contents, Writer};

/// Make moves in a played story, or go back, without the workstation
#[derive(clap::Args)]
pub struct PlayArgs {
    /// The story's folder
    dir: PathBuf,
    /// Each is answered in turn. Start one with " to speak, or with / to direct the narrator
    #[arg(value_name = "MOVE")]
    moves: Vec<String>,
    /// Take the last turn off the page
    #[arg(long)]
    back: bool,
    /// Have the last scene told again, and keep it as a take
    #[arg(long)]
    retry: bool,
    /// Branch from just after this scene
    #[arg(long, value_name = "SCENE")]
    from: Option<usize>,
    /// Go to this take or branch
    #[arg(long, value_name = "ID")]
    go: Option<String>,
    /// List the scenes, and the takes and branches with their ids
    #[arg(long, conflicts_with_all = ["moves", "back", "retry", "from", "go"])]
    tree: bool,
}

impl Run for PlayArgs {
    const EXAMPLES: &[&str] = &[r#"play tale "I light the lamp.""#, "play tale --retry"];

    fn run(&self) -> Result<Output> {
        let (subject, models) = open_with_models(&self.dir)?;
        if !subject.analysis.book.options().has_moves {
            bail!("{} is a novel. Start a story to play with `throughline new DIR --play`", self.dir.display());
        } else if self.tree {
            let row = |it: play::Fork| {
                let branch = it.branch.map_or(String::new(), |id| {
                    format!("{}└ {id}, {}: ", "  ".repeat(it.depth - 1), counted(it.scenes, "scene"))
                });
                format!("{:>4}  {}{}\n", it.turn, safe(&branch), one_line(&it.text[..it.text.floor_char_boundary(80)]))
            };
            return Ok(play::tree(&subject.contents)?.into_iter().map(row).collect::<String>().into());
        }
        (self.retry || !self.moves.is_empty()).then(|| models.profile("narrator")).transpose()?;
        let writer = Writer::open(&subject.folder, &subject.contents)?;
        let halt = block_on(async {
            let mut table = Table { subject, writer, models: &models, console: Console::new(&models) };
            let halt = table.run(self).await;
            table.console.close();
            halt
        })??;
        Ok(Output { code: halt.map_or(0, |it| it.tell()), ..Output::default() })
    }
}

struct Table<'a> {
    subject: Subject,
    writer: Writer,
    models: &'a Models,
    console: Console<'a>,
}

impl Table<'_> {
    fn change(&mut self, actor: Actor, change: impl FnOnce(&mut Contents) -> Result<String>) -> Result<()> {
        let before = self.subject.contents.clone();
        let what = change(&mut self.subject.contents)?;
        self.writer.commit(&Change { actor, ..Change::between(&before, &self.subject.contents, what) })?;
        Ok(())
    }

    fn is_waiting(&self) -> bool {
        self.subject.analysis.book.turns().last().is_some_and(|turn| turn.scene.is_empty())
    }

    async fn answer(&mut self, new_move: Option<String>, correction: String) -> Result<Option<Halt>> {
        let cue = Cue { analysis: self.subject.analysis.clone(), new_move, correction };
        let scene =
            play::narrate(&self.subject.folder, &self.subject.contents, &cue, self.models, &self.console).await?;
        self.change(Actor::Model, |contents| scene.take(contents).map(|()| "A scene".into()))?;
        if let Some(key) = &scene.spent {
            self.subject.folder.forget(key);
        }
        self.console.end_line();
        print(
            &scene.new[scene.old.trim_end().len()..]
                .trim_start()
                .lines()
                .map(|line| safe(line) + "\n")
                .chain(["\n".into()])
                .collect::<String>(),
        );
        self.subject.refresh();
        let halt = match Halt::of(scene.ending) {
            None if !self.models.reads_only_when_asked() => {
                Halt::of(play::update(&mut self.subject, self.models, &self.console).await)
            }
            halt => halt,
        };
        self.console.end_line();
        for it in &self.subject.analysis.last_scenes_errors() {
            tell("warning", &format!("{} --retry has it told again with that in mind", it.summary));
        }
        Ok(halt)
    }

    async fn run(&mut self, args: &PlayArgs) -> Result<Option<Halt>> {
        let correction = if args.retry { report(&self.subject.analysis.last_scenes_errors()) } else { String::new() };
        let page_changes = [
            args.go.clone().map(PageChange::To),
            args.from.map(PageChange::BranchFrom),
            args.back.then_some(PageChange::StepBack),
            args.retry.then_some(PageChange::Retry),
        ];
        for page_change in page_changes.iter().flatten() {
            self.change(Actor::Author, |contents| page_change.make(contents))?;
            self.subject.refresh();
        }
        let goes_on = args.retry || page_changes.iter().all(Option::is_none) || !args.moves.is_empty();
        if goes_on
            && self.is_waiting()
            && let Some(halt) = self.answer(None, correction).await?
        {
            return Ok(Some(halt));
        }
        for typed in &args.moves {
            let worded = Manner::Do.worded(typed);
            self.change(Actor::Author, |contents| PageChange::Add(worded.clone()).make(contents))?;
            if let Some(halt) = self.answer(Some(worded), String::new()).await? {
                return Ok(Some(halt));
            }
        }
        Ok(None)
    }
}
