//! `throughline play`: turns of a played story, from a script.

use anyhow::{Result, bail};

use super::args::PlayArgs;
use super::write::{Console, Halt};
use super::{Output, print, safe, tell};
use crate::drafting::report;
use crate::manuscript::{counted, one_line};
use crate::models::{Models, Subject, block_on};
use crate::play::{self, Cue, Manner, PageChange};
use crate::project::{Actor, Change, Contents, Writer};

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

pub fn run(args: &PlayArgs) -> Result<Output> {
    let (subject, models) = super::models::open(&args.dir)?;
    if !subject.analysis.book.options().has_moves {
        bail!("{} is a novel. Start a story to play with `throughline new DIR --play`", args.dir.display());
    } else if args.tree {
        let row = |it: play::Fork| {
            let branch = it.branch.map_or(String::new(), |id| {
                format!("{}└ {id}, {}: ", "  ".repeat(it.depth - 1), counted(it.scenes, "scene"))
            });
            format!("{:>4}  {}{}\n", it.turn, safe(&branch), one_line(&it.text[..it.text.floor_char_boundary(80)]))
        };
        return Ok(play::tree(&subject.contents)?.into_iter().map(row).collect::<String>().into());
    }
    (args.retry || !args.moves.is_empty()).then(|| models.profile("narrator")).transpose()?;
    let writer = Writer::open(&subject.folder, &subject.contents)?;
    let halt = block_on(async {
        let mut table = Table { subject, writer, models: &models, console: Console::new(&models) };
        let halt = table.run(args).await;
        table.console.close();
        halt
    })??;
    Ok(Output { code: halt.map_or(0, |it| it.tell()), ..Output::default() })
}
