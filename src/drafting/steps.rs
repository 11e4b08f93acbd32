//! Each thing that the loop has a model do.

use std::cell::RefCell;
use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use futures_util::future::LocalBoxFuture;

use super::roles::{self, Commission};
use super::stream::{receive, tidied};
use super::{Move, UNFINISHED, Violation, report};
use crate::deep_check::{Progress, Studied, Study};
use crate::engine::{DraftStatus, Stage, draft_file, outline_file};
use crate::ledger::{Drafting, stable_id, text_id};
use crate::llm::{Failure, FailureKind};
use crate::manuscript::{count_words, counted, ends_sentence, one_line, sentence_ends};
use crate::models::{Model, Models, Subject};
use crate::project::PLAN;

/// A draft with faults in more paragraphs than this is written again, not mended.
const MOST_REPAIRS: usize = 6;
/// Where the rest of the book is too much to read unasked, this many chapters before the new one are still read.
const RECENT_CHAPTERS: usize = 3;

/// A front end, as a step sees it.
pub trait Watcher {
    fn status(&self, status: &str);
    /// All that a file would hold, were the text that is arriving to stop here.
    fn text(&self, file: &str, text: &str);
    /// The probabilities of a piece of prose that has just come, where the server gave them.
    fn tokens(&self, _: &[crate::llm::Token]) {}
    /// Runs some work until it ends or the author stops it. Says whether they did.
    fn unless_stopped<'a>(&'a self, work: LocalBoxFuture<'a, ()>) -> LocalBoxFuture<'a, bool>;
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Propose {
        premise: String,
        chapters: Option<u32>,
    },
    Outline,
    /// Writes the draft, or the rest of it.
    Draft,
    Check,
    Fix(Vec<Violation>),
    /// Begins a revision of a chapter, from 0, that is in the manuscript.
    Revise {
        chapter: usize,
        report: String,
    },
}

#[derive(Clone, Debug, Default)]
pub enum Ending {
    #[default]
    Done,
    Blocked(Vec<Violation>),
    Failed(Failure),
    Stopped,
}

#[derive(Clone, Debug, Default)]
pub struct Stepped {
    /// To be made whatever the ending, since it may hold text that has been paid for.
    pub made: Option<Move>,
    pub ending: Ending,
    /// The key of a reply that can be forgotten once the move is safely made.
    pub spent: Option<String>,
}

impl From<Ending> for Stepped {
    fn from(ending: Ending) -> Stepped {
        Stepped { ending, ..Stepped::default() }
    }
}

pub(super) struct StepRunner<'a> {
    pub subject: &'a mut Subject,
    pub models: &'a Models,
    pub watcher: &'a dyn Watcher,
    pub instruction: &'a str,
}

impl Step {
    /// `instruction` is the author's, for this run.
    pub async fn take(
        &self,
        subject: &mut Subject,
        models: &Models,
        instruction: &str,
        watcher: &dyn Watcher,
    ) -> Result<Stepped> {
        subject.show_draft(false);
        ensure!(
            !subject.analysis.book.options().has_moves,
            "this story is played, not written. Import it into a new project to make a novel of it"
        );
        let (draft_status, mut runner) =
            (subject.analysis.draft_status.clone(), StepRunner { subject, models, watcher, instruction });
        let needs = match self {
            Step::Draft => Stage::Undrafted,
            Step::Check | Step::Fix(_) => Stage::Drafted,
            _ => Stage::Proposed,
        };
        ensure!(
            draft_status.stage >= needs,
            "chapter {} is not ready for that. Its outline must be approved first",
            draft_status.number
        );
        let stepped = match self {
            Step::Propose { premise, chapters } => runner.propose(premise, *chapters).await,
            Step::Outline => runner.outline(&draft_status).await,
            Step::Draft => runner.draft(&draft_status).await,
            Step::Check => return runner.check(&draft_status).await,
            Step::Fix(violations) => runner.fix(&draft_status, violations).await,
            Step::Revise { .. } if draft_status.drafting.revises.is_some() => {
                bail!("chapter {} is being revised. Accept or discard that first", draft_status.number)
            }
            Step::Revise { chapter, report } => runner.revise(*chapter, report).await,
        };
        Ok(stepped.unwrap_or_else(Stepped::from))
    }
}

/// What is kept of an unfinished draft, and what is to join it to the rest. A model's last half sentence is not kept.
fn sound_part(draft_status: &DraftStatus) -> (&str, &'static str) {
    let draft = draft_status.draft.trim_end();
    let paragraph = draft.rfind("\n\n").map_or(0, |at| at + 2);
    match sentence_ends(draft, paragraph..draft.len()).last() {
        _ if ends_sentence(draft) => (draft, "\n\n"),
        _ if text_id(draft) != draft_status.drafting.text => (draft, " "),
        Some((end, _)) => (&draft[..end], " "),
        None => (draft[..paragraph].trim_end(), "\n\n"),
    }
}

impl StepRunner<'_> {
    /// `Err` if it was stopped or failed.
    pub(super) async fn finish<T>(&self, work: impl Future<Output = Result<T, Failure>>) -> Result<T, Ending> {
        let outcome = RefCell::new(None);
        self.watcher.unless_stopped(Box::pin(async { drop(outcome.replace(Some(work.await))) })).await;
        outcome.into_inner().ok_or(Ending::Stopped)?.map_err(Ending::Failed)
    }

    pub(super) async fn study(&mut self, study: Study, doing: &str) -> Result<(), Ending> {
        let (state, watcher) = (RefCell::<Studied>::default(), self.watcher);
        let tell = |it: Progress| match it.total {
            1 => watcher.status(&format!("{} {doing}", it.doing)),
            total => watcher.status(&format!("{} {doing}, {} of {total}", it.doing, (it.done + 1).min(total))),
        };
        if watcher.unless_stopped(Box::pin(study.run(self.subject, self.models, &state, &tell))).await {
            return Err(Ending::Stopped);
        }
        state.into_inner().failure().map_or(Ok(()), |failure| Err(Ending::Failed(failure)))
    }

    /// Has the chapters before one read, so that a brief or a gate has their facts.
    pub(super) async fn catch_up(&mut self, number: u32) -> Result<(), Ending> {
        let before = |from: usize| Study {
            only: Some((from..number as usize - 1).collect::<BTreeSet<_>>()),
            keeps_others: true,
            ..Study::default()
        };
        if self.models.reads_only_when_asked() {
            return Ok(());
        }
        let estimate = before(0).estimate(&self.subject.analysis, self.models).map_err(Ending::Failed)?;
        if !estimate.is_large() {
            return self.study(before(0), "earlier chapters").await;
        }
        let unread = counted(estimate.to_read.len(), "earlier chapter");
        self.models.meter.note(format!("a model has yet to read {unread}, so only the last few were read now. Have it read the book for a fuller record"));
        self.study(before((number as usize - 1).saturating_sub(RECENT_CHAPTERS)), "the last chapters").await
    }

    async fn propose(&mut self, premise: &str, chapters: Option<u32>) -> Result<Stepped, Ending> {
        self.watcher.status("Planning");
        let client = self.finish(self.models.client("outliner")).await?;
        let proposal = self
            .finish(roles::propose(Model { client: &client, memory: &self.subject.folder }, premise, chapters))
            .await?;
        let unwritten =
            |error| Failure::new(FailureKind::Malformed, format!("the proposal cannot be written: {error}. Ask again"));
        let text = toml_edit::ser::to_string_pretty(&proposal).map_err(|error| Ending::Failed(unwritten(error)))?;
        Ok(Stepped { made: Some(Move::Propose(text)), ..Stepped::default() })
    }

    async fn outline(&mut self, draft_status: &DraftStatus) -> Result<Stepped, Ending> {
        self.catch_up(draft_status.number).await?;
        self.watcher.status("Outlining");
        let (Subject { folder, contents, analysis, .. }, client) =
            (&*self.subject, self.finish(self.models.client("outliner")).await?);
        let (model, scene) =
            (Model { client: &client, memory: folder }, analysis.scene(draft_status.number, "", self.instruction));
        let key = stable_id(&[
            "outline",
            &draft_status.number.to_string(),
            &draft_status.outline,
            contents.text(PLAN),
            self.instruction,
        ]);
        // Half an outline is not worth going on from.
        folder.forget_partial(&key);
        let show = |text: &str| self.watcher.text(&outline_file(draft_status.number), text);
        let ask = async |on_text: &dyn Fn(&str)| {
            roles::outline(model, analysis.story(), scene, contents.text(PLAN), on_text).await
        };
        let arrived = receive(folder, &key, "", self.watcher, &show, ask).await;
        let ending = match arrived.ending(&arrived.text) {
            Ending::Done if arrived.is_cut_off => Ending::Failed(Failure::new(
                FailureKind::CutOff,
                "the outline was cut off at the model's length limit. Finish it yourself, or raise `max_output`",
            )),
            ending => ending,
        };
        let text: String = arrived.text.lines().map(|line| one_line(line) + "\n").collect();
        let is_kept = !text.trim().is_empty() && arrived.failure.is_none();
        arrived.account_for(if is_kept { &text } else { "" }, folder, &self.models.meter);
        let text = if arrived.is_whole { text } else { text + UNFINISHED };
        let made =
            is_kept.then(|| Move::Outline { number: draft_status.number, base: text_id(&draft_status.outline), text });
        Ok(Stepped { made, ending, spent: arrived.spent(key) })
    }

    /// Has the writer write, and makes a draft of `kept` and whatever comes.
    async fn write(
        &mut self,
        mut drafting: Drafting,
        kept: (&str, &str),
        commission: Commission<'_>,
    ) -> Result<Stepped, Ending> {
        let (number, file) = (drafting.chapter, draft_file(drafting.chapter));
        self.catch_up(number).await?;
        self.watcher.status(if drafting.rounds == 0 { "Drafting" } else { "Drafting again" });
        let (Subject { folder, contents, analysis, .. }, client) =
            (&*self.subject, self.finish(self.models.client("writer")).await?);
        let (outline, base) = (contents.text(&outline_file(number)), text_id(contents.text(&file)));
        let (model, scene) =
            (Model { client: &client, memory: folder }, analysis.scene(number, outline, self.instruction));
        let key = format!(
            "{number:02}-{}",
            stable_id(&[
                &base,
                &text_id(outline),
                &drafting.rounds.to_string(),
                drafting.revises.as_deref().unwrap_or_default()
            ])
        );
        let whole = |text: &str| {
            [kept.0, &tidied(text)].into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(kept.1)
        };
        let show = |text: &str| self.watcher.text(&file, &whole(text));
        let ask =
            async |on_text: &dyn Fn(&str)| roles::write(model, analysis.story(), scene, commission, on_text).await;
        let arrived = receive(folder, &key, &client.profile.model, self.watcher, &show, ask).await;
        let new = tidied(arrived.story());
        if let Commission::Rewrite { draft, is_revision: false, .. } = commission
            && arrived.is_whole
            && !new.is_empty()
            && count_words(&new) * 3 < count_words(draft)
        {
            arrived.account_for("", folder, &self.models.meter);
            let cause = format!(
                "the writer sent back only {}, so the draft is left as it was",
                counted(count_words(&new), "word")
            );
            return Ok(Stepped {
                made: None,
                ending: Ending::Failed(Failure::new(FailureKind::Malformed, cause)),
                spent: Some(key),
            });
        }
        drafting.unfinished = !arrived.is_whole;
        drafting.earlier = match commission {
            Commission::Rewrite { draft, is_revision, .. }
                if drafting.unfinished && (is_revision || draft.len() < client.context()) =>
            {
                draft.into()
            }
            Commission::Rest { draft, .. } if drafting.unfinished => draft.into(),
            _ => String::new(),
        };
        drafting.rounds += u32::from(arrived.is_cut_off && matches!(commission, Commission::Rest { .. }));
        arrived.account_for(&new, folder, &self.models.meter);
        let made = (!new.is_empty()).then(|| Move::Draft { base, text: whole(&arrived.text), drafting });
        Ok(Stepped { made, ending: arrived.ending(&new), spent: arrived.spent(key) })
    }

    async fn draft(&mut self, draft_status: &DraftStatus) -> Result<Stepped, Ending> {
        let (drafting, kept) = (draft_status.drafting.clone(), sound_part(draft_status));
        if let Some(at) =
            drafting.revises.as_ref().filter(|_| kept.0.is_empty()).map(|_| draft_status.number as usize - 1)
        {
            let (draft, report) = (self.subject.analysis.book.chapter_text(at), &draft_status.drafting.report);
            let drafting = Drafting { rounds: drafting.rounds + 1, ..drafting };
            return self
                .write(drafting, ("", ""), Commission::Rewrite { draft: &draft, report, is_revision: true })
                .await;
        }
        if draft_status.stage == Stage::Unfinished && !kept.0.is_empty() {
            return self
                .write(
                    drafting,
                    kept,
                    Commission::Rest {
                        so_far: kept.0,
                        draft: &draft_status.drafting.earlier,
                        report: &draft_status.drafting.report,
                    },
                )
                .await;
        }
        let rounds = if draft_status.stage == Stage::Unfinished { drafting.rounds + 1 } else { 0 };
        let drafting = Drafting { outline: text_id(&draft_status.outline), rounds, report: String::new(), ..drafting };
        self.write(drafting, ("", ""), Commission::Chapter).await
    }

    async fn revise(&mut self, chapter: usize, report: &str) -> Result<Stepped, Ending> {
        let (analysis, number) = (self.subject.analysis.clone(), chapter as u32 + 1);
        let revises = Some(analysis.book.fingerprint(chapter));
        let drafting = Drafting {
            id: format!("draft-{number}"),
            chapter: number,
            revises,
            report: report.into(),
            ..Drafting::default()
        };
        self.write(
            drafting,
            ("", ""),
            Commission::Rewrite { draft: &analysis.book.chapter_text(chapter), report, is_revision: true },
        )
        .await
    }

    async fn fix(&mut self, draft_status: &DraftStatus, violations: &[Violation]) -> Result<Stepped, Ending> {
        let (report, rounds) = (report(violations), draft_status.drafting.rounds + 1);
        let drafting = Drafting { rounds, report: report.clone(), ..draft_status.drafting.clone() };
        let original = draft_status
            .drafting
            .revises
            .as_ref()
            .map(|_| self.subject.analysis.book.chapter_text(draft_status.number as usize - 1));
        if let Some(draft) = original.filter(|it| count_words(&draft_status.draft) * 3 < count_words(it)) {
            let (report, drafting) =
                (&draft_status.drafting.report, Drafting { rounds, ..draft_status.drafting.clone() });
            return self
                .write(drafting, ("", ""), Commission::Rewrite { draft: &draft, report, is_revision: true })
                .await;
        }
        let at_fault =
            Vec::from_iter(violations.iter().flat_map(|it| &it.passages).map(|it| it.0).collect::<BTreeSet<_>>());
        let has_failed_before = violations.iter().any(|it| draft_status.drafting.report.contains(&it.summary));
        if at_fault.len() <= MOST_REPAIRS && !has_failed_before && violations.iter().all(|it| !it.runs_through) {
            self.watcher.status("Mending the draft");
            if let Some(text) = self.fixed(draft_status.number, &draft_status.draft, &at_fault, &report).await? {
                return Ok(Stepped {
                    made: Some(Move::Draft { base: text_id(&draft_status.draft), text, drafting }),
                    ..Stepped::default()
                });
            }
        }
        self.write(
            drafting,
            ("", ""),
            Commission::Rewrite {
                draft: &draft_status.draft,
                report: &report,
                is_revision: draft_status.drafting.revises.is_some(),
            },
        )
        .await
    }

    /// A chapter's text with some paragraphs mended, and every other byte as it was. `None` if the writer mends none.
    pub(super) async fn fixed(
        &self,
        number: u32,
        text: &str,
        at_fault: &[usize],
        report: &str,
    ) -> Result<Option<String>, Ending> {
        let (Subject { folder, contents, analysis, .. }, client) =
            (&*self.subject, self.finish(self.models.client("writer")).await?);
        let (own, scene) = (
            crate::manuscript::Manuscript::of_prose(text),
            analysis.scene(number, contents.text(&outline_file(number)), self.instruction),
        );
        let paragraphs: Vec<String> = (0..own.paragraphs.len() as u32).map(|at| one_line(own.text(at))).collect();
        let paragraphs: Vec<&str> = paragraphs.iter().map(String::as_str).collect();
        let fix = roles::fix(
            Model { client: &client, memory: folder },
            analysis.story(),
            scene,
            &paragraphs,
            at_fault,
            report,
        );
        let mut repairs = match self.finish(fix).await {
            Err(Ending::Failed(failure))
                if matches!(failure.kind, FailureKind::Malformed | FailureKind::CutOff | FailureKind::TooLong) =>
            {
                Vec::new()
            }
            outcome => outcome?,
        };
        repairs.sort_by_key(|(at, _)| *at);
        repairs.dedup_by_key(|(at, _)| *at);
        let mut edits = Vec::new();
        for (at, new) in &repairs {
            let new = tidied(new).replace('\n', crate::manuscript::line_ending(text));
            edits.extend(own.prose[0].rewording(text, own.paragraphs[*at].prose.clone(), &new));
        }
        Ok((!repairs.is_empty()).then(|| crate::manuscript::diff::edited(text, 0..text.len(), &edits)))
    }
}
