//! `throughline bench`.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::console::{Console, goes_ahead};
use super::output::{Format, MODEL_FAILED, Output, Run, json, safe, tell};
use super::story::own_models;
use crate::bench::{Bench, Figures, Outcome, Trial};
use crate::drafting::Watcher;
use crate::llm::Usage;
use crate::models::{Models, block_on};

/// Compare models by the contradictions in their stories, or try a checker on known ones
#[derive(clap::Args)]
pub struct BenchArgs {
    #[command(subcommand)]
    command: BenchCommand,
}

impl Run for BenchArgs {
    const EXAMPLES: &[&str] = &[
        "bench run results --model small --model large --mode both --judge strong",
        "bench report results --format csv",
        "bench judge --judge small",
        "bench run results --stories my-stories --judge rules",
    ];

    fn run(&self) -> Result<Output> {
        match &self.command {
            BenchCommand::Run { bench, consent } => compare(bench, consent),
            BenchCommand::Judge { trial, consent, format } => judge(trial, consent, *format),
            BenchCommand::Report { dir, format } => {
                let figures = Figures::of(dir)?;
                match format {
                    FiguresFormat::Text => Ok(figures.text().into()),
                    FiguresFormat::Json => json(&figures),
                    FiguresFormat::Csv => figures.csv().map(Into::into),
                    FiguresFormat::Html => Ok(figures.html().into()),
                }
            }
        }
    }
}

#[derive(clap::Subcommand)]
pub enum BenchCommand {
    /// Have each model write a story for each prompt, and check them all
    Run {
        #[command(flatten)]
        bench: Bench,
        #[command(flatten)]
        consent: Consent,
    },
    /// Compare the models in a folder of results
    Report {
        /// It has reports at <model>/<id>.json, or ConStory-Bench's evaluations at <model>.csv
        dir: PathBuf,
        #[arg(long, value_enum, default_value_t)]
        format: FiguresFormat,
    },
    /// Score a checker against stories whose errors are known
    Judge {
        #[command(flatten)]
        trial: Trial,
        #[command(flatten)]
        consent: Consent,
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
}

#[derive(clap::Args)]
pub struct Consent {
    /// Only say what the run would cost
    #[arg(long)]
    estimate: bool,
    /// Do not ask before spending
    #[arg(long)]
    yes: bool,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum FiguresFormat {
    #[default]
    Text,
    Json,
    Csv,
    Html,
}

impl Consent {
    /// The estimate, if that is all that is wanted.
    fn ask(&self, estimate: &str, usage: Usage) -> Result<Option<Output>> {
        if self.estimate {
            return Ok(Some(format!("{}\n", safe(estimate)).into()));
        }
        tell("estimate", estimate);
        ensure!(
            self.yes || usage.requests == 0 || goes_ahead()?,
            "nothing was sent. --limit makes a run smaller, and --yes skips this question"
        );
        Ok(None)
    }
}

/// `None` if it was interrupted.
fn watched<T>(models: &Models, work: impl AsyncFnOnce(&dyn Fn(&str)) -> Result<T>) -> Result<Option<T>> {
    let outcome = block_on(async {
        let (console, mut outcome) = (Console::new(models), None);
        let work = async { outcome = Some(work(&|progress| console.status(progress)).await) };
        console.unless_stopped(Box::pin(work)).await;
        console.close();
        outcome
    });
    outcome?.transpose()
}

fn compare(bench: &Bench, consent: &Consent) -> Result<Output> {
    let (models, outcome) = (own_models(), Outcome::default());
    let plan = bench.plan(&models)?;
    for warning in &plan.warnings {
        tell("warning", warning);
    }
    if let Some(estimate) = consent.ask(&plan.describe(), plan.usage)? {
        return Ok(estimate);
    }
    watched(&models, async |show| plan.run(&outcome, show).await)?;
    let shortfall = plan.shortfall(&outcome);
    for line in &shortfall {
        tell("error", line);
    }
    if !shortfall.is_empty() {
        tell("note", "what was done is kept. Run it again to go on, and to retry what failed");
    }
    Ok(Output {
        text: Figures::of(&bench.out).map(|it| it.text()).unwrap_or_default(),
        code: if shortfall.is_empty() { 0 } else { MODEL_FAILED },
    })
}

fn judge(trial: &Trial, consent: &Consent, format: Format) -> Result<Output> {
    let models = own_models();
    let plan = trial.plan(&models)?;
    if let Some(estimate) = consent.ask(&plan.describe(), plan.usage())? {
        return Ok(estimate);
    }
    let Some(scores) = watched(&models, async |show| plan.run(show).await)? else {
        tell("error", "the run was stopped. With --keep, one can go on from where it was");
        return Ok(Output { code: MODEL_FAILED, ..Output::default() });
    };
    let text = if format == Format::Json { json(&scores)?.text } else { scores.text() };
    Ok(Output { text, code: if scores.failed.is_empty() { 0 } else { MODEL_FAILED } })
}
