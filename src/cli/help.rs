//! Help with examples, the man page, completions, and a guess at a mistyped command.

use std::path::Path;

use anyhow::{Result, bail};
use clap::{Command, CommandFactory, FromArgMatches, Parser};

use super::Output;
use super::args::Args;
use crate::manuscript::nearest;

/// One to a line, without the program's name. Each goes with the command that it runs.
const EXAMPLES: &str = include_str!("examples.txt");
const MOST_EXAMPLES: usize = 4;
const EXIT_CODES: &str =
    "Exit codes: 0 fine; 1 a finding, a problem or a gate's refusal; 2 bad usage or input; 3 the model failed.";

fn with_examples<'a>(command: Command, examples: impl Iterator<Item = &'a str>) -> Command {
    let lines: String = examples.take(MOST_EXAMPLES).map(|it| format!("\n  throughline {it}")).collect();
    let own = command.get_after_help().map_or(String::new(), |it| format!("\n\n{it}"));
    command.after_help(format!("Examples:{lines}{own}"))
}

fn documented() -> Command {
    let top = Args::command().mut_subcommands(|command| {
        let own: Vec<&str> = EXAMPLES.lines().filter(|it| it.split(' ').next() == Some(command.get_name())).collect();
        let command = command.mut_subcommands(|inner| {
            let name = inner.get_name().to_owned();
            with_examples(inner, own.iter().copied().filter(|it| it.split(' ').take(3).any(|word| word == name)))
        });
        with_examples(command, own.into_iter())
    });
    with_examples(top.after_help(EXIT_CODES), ["demo", "my-novel.md", "check chapters/"].into_iter())
}

/// The command line. After a flag, a command's name would be taken for a path, so those that any command takes go behind it.
fn words() -> Vec<std::ffi::OsString> {
    let (mut words, mut name): (Vec<_>, _) = (std::env::args_os().collect(), 1);
    while words.get(name).is_some_and(|word| word == "--log" || word == "--encoding") {
        name += 2;
    }
    if words.get(name).is_some_and(|word| Args::command().find_subcommand(word).is_some()) {
        words[1..=name].rotate_right(1);
    }
    words
}

/// Exits with help or a usage error, if that is what the arguments come to.
pub fn arguments() -> Result<Args> {
    let words = words();
    let parsed = Args::try_parse_from(&words);
    let first = words.get(1).and_then(|it| it.to_str()).unwrap_or_default().to_owned();
    // A first word that is no command is taken for a path.
    if !parsed.as_ref().is_ok_and(|it| it.command.is_some())
        && !first.contains(['.', '/'])
        && !Path::new(&first).exists()
    {
        let top = Args::command();
        if let Some(meant) = nearest(&first, top.get_subcommands().map(Command::get_name)).filter(|it| *it != first) {
            bail!("there is no command or file `{first}`. Did you mean `throughline {meant}`?");
        }
    }
    parsed.or_else(|_| Ok(Args::from_arg_matches(&documented().get_matches_from(words))?))
}

/// The command that was given, in our own spelling of it.
pub fn command_name() -> &'static str {
    let matches = Args::command().try_get_matches_from(words()).ok();
    let given = matches.as_ref().and_then(|it| it.subcommand_name());
    EXAMPLES.lines().filter_map(|it| it.split(' ').next()).find(|name| Some(*name) == given).unwrap_or("workstation")
}

pub fn completions(shell: clap_complete::Shell) -> Output {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Args::command(), "throughline", &mut script);
    String::from_utf8_lossy(&script).into_owned().into()
}

pub fn manual(into: Option<&Path>) -> Result<Output> {
    let mut page = Vec::new();
    let Some(folder) = into else {
        clap_mangen::Man::new(documented()).render(&mut page)?;
        return Ok(String::from_utf8(page)?.into());
    };
    match std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(documented(), folder)) {
        Ok(()) => Ok(format!("Wrote a page for each command in {}.\n", super::shown(folder)).into()),
        Err(error) => bail!("cannot write in {}: {error}. Name a folder of your own", folder.display()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_an_example_and_every_example_is_understood() {
        for example in EXAMPLES.lines() {
            let parts = example.split(" > ").next().unwrap().split('"').enumerate();
            let words = parts.flat_map(|(at, it)| if at % 2 == 1 { vec![it] } else { it.split_whitespace().collect() });
            assert!(Args::try_parse_from(["throughline"].into_iter().chain(words)).is_ok(), "{example}");
        }
        let top = documented();
        for command in top.get_subcommands().flat_map(|it| it.get_subcommands().chain([it])) {
            let help = command.get_after_help().unwrap().to_string();
            assert!(help.contains("\n  throughline "), "{} has no example", command.get_name());
        }
    }
}
