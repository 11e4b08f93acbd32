//! `throughline explain`.

use anyhow::{Result, anyhow};

use super::output::{Output, Run};
use crate::check::{JUDGED, RULES, Rule};

/// Say what a rule catches and what it lets pass, or list the rules
#[derive(clap::Args)]
pub struct ExplainArgs {
    rule: Option<String>,
    /// List the kinds of finding that a model's deep check makes
    #[arg(long)]
    judge: bool,
}

impl Run for ExplainArgs {
    const EXAMPLES: &[&str] = &["explain", "explain dead-character-acts"];

    fn run(&self) -> Result<Output> {
        explain(self.rule.as_deref(), self.judge)
    }
}

fn explain(name: Option<&str>, of_judge: bool) -> Result<Output> {
    let Some(name) = name else {
        let rules = if of_judge { JUDGED.iter().collect() } else { RULES.to_vec() };
        return Ok(rules
            .iter()
            .map(|rule| format!("{:<24}{:<10}{}\n", rule.name, rule.severity.key(), rule.summary))
            .collect::<String>()
            .into());
    };
    let rule =
        Rule::named(name).ok_or_else(|| anyhow!("{}. `throughline explain` lists them all", Rule::unknown(name)))?;
    Ok(rule.explanation().into())
}
