//! Help with examples, the man page and completions.

use std::path::Path;

use anyhow::{Result, bail};
use clap::Command;

use super::output::{Output, shown};

const MOST_EXAMPLES: usize = 4;
const EXIT_CODES: &str =
    "Exit codes: 0 fine; 1 a finding, a problem or a gate's refusal; 2 bad usage or input; 3 the model failed.";

fn with_examples<'a>(command: Command, examples: impl Iterator<Item = &'a str>) -> Command {
    let lines: String = examples.take(MOST_EXAMPLES).map(|it| format!("\n  throughline {it}")).collect();
    let own = command.get_after_help().map_or(String::new(), |it| format!("\n\n{it}"));
    command.after_help(format!("Examples:{lines}{own}"))
}

/// Each example goes with the command that it runs.
pub fn documented(top: Command, examples: &[&str]) -> Command {
    let top = top.mut_subcommands(|command| {
        let own: Vec<&str> =
            examples.iter().copied().filter(|it| it.split(' ').next() == Some(command.get_name())).collect();
        let command = command.mut_subcommands(|inner| {
            let name = inner.get_name().to_owned();
            with_examples(inner, own.iter().copied().filter(|it| it.split(' ').take(3).any(|word| word == name)))
        });
        with_examples(command, own.into_iter())
    });
    with_examples(top.after_help(EXIT_CODES), ["demo", "my-novel.md", "check chapters/"].into_iter())
}

pub fn completions(shell: clap_complete::Shell, mut top: Command) -> Output {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut top, "throughline", &mut script);
    String::from_utf8_lossy(&script).into_owned().into()
}

pub fn manual(top: Command, into: Option<&Path>) -> Result<Output> {
    let mut page = Vec::new();
    let Some(folder) = into else {
        clap_mangen::Man::new(top).render(&mut page)?;
        return Ok(String::from_utf8(page)?.into());
    };
    match std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(top, folder)) {
        Ok(()) => Ok(format!("Wrote a page for each command in {}.\n", shown(folder)).into()),
        Err(error) => bail!("cannot write in {}: {error}. Name a folder of your own", folder.display()),
    }
}
