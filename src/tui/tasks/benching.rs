//! A benchmark, as a task.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::bench::{Bench, Figures, Outcome, Trial};
use crate::manuscript::capitalise;
use crate::models::Models;
use crate::project::write_file;

#[derive(Clone)]
pub enum Benching {
    Run(Bench),
    Judge(Trial),
    Report(PathBuf),
    /// Saves the report of a folder in it.
    Page(PathBuf),
}

#[derive(Clone)]
pub enum Benched {
    Estimate(Benching, String),
    /// With what the run left undone.
    Figures(PathBuf, Arc<Figures>, String),
    Scores(String),
    Saved(PathBuf),
}

impl Benching {
    /// Unless it `spends`, it only estimates.
    pub async fn work(&self, spends: bool, models: &Models, show: &dyn Fn(&str)) -> Result<Benched> {
        let sentences = |lines: &[String]| lines.iter().map(|it| capitalise(it) + ". ").collect::<String>();
        Ok(match self {
            Benching::Run(bench) => {
                let (plan, outcome) = (bench.plan(models)?, Outcome::default());
                if !spends {
                    return Ok(Benched::Estimate(self.clone(), sentences(&plan.warnings) + &plan.describe()));
                }
                plan.run(&outcome, show).await?;
                let shortfall = sentences(&plan.shortfall(&outcome));
                let figures = Figures::of(&bench.out).map_err(|error| anyhow::anyhow!("{shortfall}{error}"))?;
                Benched::Figures(bench.out.clone(), figures.into(), shortfall)
            }
            Benching::Judge(trial) if spends => Benched::Scores(trial.plan(models)?.run(show).await?.text()),
            Benching::Judge(trial) => Benched::Estimate(self.clone(), trial.plan(models)?.describe()),
            Benching::Report(folder) => Benched::Figures(folder.clone(), Figures::of(folder)?.into(), String::new()),
            Benching::Page(folder) => {
                let path = folder.join("report.html");
                ensure!(!path.exists(), "{} already exists. Move it away first", path.display());
                write_file(&path, Figures::of(folder)?.html().as_bytes())?;
                Benched::Saved(path)
            }
        })
    }
}
