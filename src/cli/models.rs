//! `throughline extract` and `models`, and the run that `check --deep` makes.

use std::cell::RefCell;
use std::io::{IsTerminal, Write, stderr, stdin};

use anyhow::{Result, bail};

use super::args::{ExtractArgs, RunArgs};
use super::{MODEL_FAILED, Output, progress, safe, tell};
use crate::deep_check::{self, Progress, Run, Studied, Study};
use crate::manuscript::counted;
use crate::models::{Models, Subject, block_on};
use crate::project::{Error, Preferences, ROLES};

pub fn open(path: &std::path::Path) -> Result<(Subject, Models)> {
    let folder = crate::exchange::locate(path)?;
    let (contents, preferences) = (folder.read()?, Preferences::load());
    for warning in &preferences.warnings {
        tell("warning", warning);
    }
    let subject = Subject::new(folder, contents);
    for warning in &subject.analysis.problems() {
        tell("warning", warning);
    }
    let models = Models::new(preferences.models, subject.analysis.work.profile.clone());
    Ok((subject, models))
}

pub fn end_progress(models: &Models) {
    progress::clear();
    for note in &models.meter.notes() {
        tell("warning", note);
    }
}

/// Ends when the process is asked to. A hang-up is not that, so what has been paid for still arrives.
pub async fn interruption() {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let _hang_up = signal(SignalKind::hangup());
        if let (Ok(mut interrupt), Ok(mut end)) = (signal(SignalKind::interrupt()), signal(SignalKind::terminate())) {
            return tokio::select! { _ = interrupt.recv() => {}, _ = end.recv() => {} };
        }
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}

/// Asks, if there is anyone to ask.
pub fn goes_ahead() -> Result<bool> {
    if !stdin().is_terminal() || !stderr().is_terminal() {
        return Ok(true);
    }
    let (mut answer, _) = (String::new(), stderr().write_all(b"Go ahead? [y/N] "));
    stdin().read_line(&mut answer)?;
    Ok(answer.trim().to_lowercase().starts_with('y'))
}

/// The user's models, with no story to name a profile.
pub fn own() -> Models {
    let preferences = Preferences::load();
    for warning in &preferences.warnings {
        tell("warning", warning);
    }
    Models::new(preferences.models, None)
}

/// `Err` has the estimate, if that was all that was wanted.
pub fn study(subject: &mut Subject, models: &Models, judges: bool, args: &RunArgs) -> Result<Result<Run, Output>> {
    if subject.contents.is_blank() {
        return Err(Error::Empty(subject.folder.given.clone()).into());
    }
    let only = args.chapter.iter().map(|it| subject.analysis.chapter(it)).collect::<Result<_>>()?;
    let study =
        Study { judges, only: (!args.chapter.is_empty()).then_some(only), again: args.again, keeps_others: false };
    let estimate = study.estimate(&subject.analysis, models)?;
    if args.estimate {
        return Ok(Err(format!("{}\n", safe(&estimate.describe())).into()));
    }
    tell("estimate", &estimate.describe());
    if estimate.is_large() && !args.yes && !goes_ahead()? {
        bail!("nothing was sent. --chapter keeps a run to some chapters, and --yes skips this question");
    }
    let (state, last) = (RefCell::default(), RefCell::new(("", usize::MAX)));
    let show = |it: Progress| {
        if it.done < it.total && last.replace((it.doing, it.done)) != (it.doing, it.done) {
            progress::show(&format!("{} · {}", it.stage(), it.usage.short()));
        }
    };
    let is_stopped = block_on(async {
        tokio::select! { biased; () = interruption() => true, () = study.run(subject, models, &state, &show) => false }
    })?;
    if is_stopped {
        subject.refresh();
    }
    end_progress(models);
    let (studied, usage): (Studied, _) = (state.into_inner(), models.meter.this_run());
    tell("usage", &usage.to_string());
    let done = if judges { "checked" } else { "read" };
    for line in &studied.shortfall(&subject.analysis.book, done) {
        tell("error", line);
    }
    if !studied.is_complete() {
        tell("note", "what was done is kept. Run it again to go on from there");
    }
    Ok(Ok(Run { studied, usage, model: models.profile(if judges { "judge" } else { "extractor" })?.model }))
}

pub fn extract(args: &ExtractArgs) -> Result<Output> {
    let (mut subject, models) = open(&args.path)?;
    let run = match study(&mut subject, &models, false, &args.run)? {
        Ok(run) => run,
        Err(estimate) => return Ok(estimate),
    };
    let analysis = &subject.analysis;
    let kept = analysis.record.claims.iter().filter(|it| it.voice == crate::ledger::Voice::Model).count();
    let (kept, dropped) = (counted(kept, "claim"), analysis.covered()[0].dropped);
    let said: String = analysis.models_said().iter().take(1).map(|line| format!("{}\n", safe(line))).collect();
    let text = format!("{said}The record has {kept} from a model; {dropped} had a quote that is not in the text.\n");
    Ok(Output { text, code: if run.studied.is_complete() { 0 } else { MODEL_FAILED } })
}

pub fn list(tests: bool) -> Result<Output> {
    let (models, mut output, mut tried) = (own(), Output::default(), Vec::new());
    for role in ROLES {
        let profile = models.profile(role)?;
        output.text += &safe(&format!("{role:<10} {}: {} at {}", profile.name, profile.model, profile.host()));
        output.text += "\n";
        if tests && !tried.contains(&profile) {
            tried.push(profile);
        }
    }
    for profile in &tried {
        let outcome = block_on(deep_check::try_out(profile, models.meter.clone()))?;
        let is_judge = models.profile("judge")? == *profile;
        if !outcome.as_ref().is_ok_and(|trial| trial.can_judge || !is_judge) {
            output.code = MODEL_FAILED;
        }
        let said = outcome.map_or_else(|failure| failure.message, |trial| trial.said);
        output.text += &format!("{}: {}.\n", safe(&profile.name), safe(&said));
    }
    end_progress(&models);
    output.text.extend(deep_check::spending(&models.meter).into_iter().map(|line| line + "\n"));
    Ok(output)
}
