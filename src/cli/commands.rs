//! The list of subcommands, and reading the command line.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use super::help;
use super::output::{Output, Run};
use crate::manuscript::nearest;

/// A terminal workstation for long fiction. It keeps a record of what is true and catches contradictions.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
pub struct Args {
    /// A project, a folder of chapters or one manuscript file, to open in the workstation
    pub path: Option<PathBuf>,
    /// Read text that is not UTF-8 as this, such as windows-1251 or macintosh, and not as it is detected
    #[arg(long, global = true, value_name = "NAME", value_parser = crate::manuscript::charset_named)]
    pub encoding: Option<crate::manuscript::Charset>,
    /// Add what the program does to a file, to report a problem. It has none of your text, names or keys
    #[arg(long, global = true, value_name = "FILE")]
    pub log: Option<PathBuf>,
    #[command(subcommand)]
    pub command: Option<Command>,
}

macro_rules! commands {
    ($($name:ident($args:ty),)*) => {
        #[derive(Subcommand)]
        pub enum Command {
            $($name($args),)*
            #[cfg(feature = "training")]
            #[command(hide = true)]
            Train(crate::training::TrainArgs),
        }

        impl Command {
            pub fn run(&self) -> Result<Output> {
                match self {
                    $(Command::$name(args) => args.run(),)*
                    #[cfg(feature = "training")]
                    Command::Train(args) => args.train(Path::new(".")).map(|()| String::new().into()),
                }
            }
        }

        fn examples() -> Vec<&'static str> {
            [$(<$args>::EXAMPLES),*].concat()
        }
    };
}

// Help lists them in this order.
commands! {
    Demo(super::new::DemoArgs),
    New(super::new::NewArgs),
    Play(super::play::PlayArgs),
    Import(super::exchange::ImportArgs),
    Check(super::check::CheckArgs),
    Extract(super::models::ExtractArgs),
    Brief(super::brief::BriefArgs),
    Voice(super::brief::VoiceArgs),
    Write(super::write::WriteArgs),
    Revise(super::write::ReviseArgs),
    Review(super::review::ReviewArgs),
    Export(super::exchange::ExportArgs),
    Bench(super::bench::BenchArgs),
    Models(super::models::ModelsArgs),
    Inspect(super::inspect::InspectArgs),
    Files(super::files::FilesArgs),
    Facts(super::record::FactsArgs),
    Bible(super::bible::BibleArgs),
    Card(super::record::CardArgs),
    Journal(super::record::JournalArgs),
    Explain(super::explain::ExplainArgs),
    History(super::history::HistoryArgs),
    Snapshot(super::history::SnapshotArgs),
    Restore(super::history::RestoreArgs),
    Undo(super::history::UndoArgs),
    Redo(super::history::RedoArgs),
    Doctor(super::doctor::DoctorArgs),
    Completions(CompletionsArgs),
    Man(ManArgs),
}

/// Print a shell's completion script
#[derive(clap::Args)]
pub struct CompletionsArgs {
    shell: clap_complete::Shell,
}

impl Run for CompletionsArgs {
    const EXAMPLES: &[&str] = &[
        "completions bash > ~/.local/share/bash-completion/completions/throughline",
        "completions fish > ~/.config/fish/completions/throughline.fish",
    ];

    fn run(&self) -> Result<Output> {
        Ok(help::completions(self.shell, Args::command()))
    }
}

/// Print the man page
#[derive(clap::Args)]
pub struct ManArgs {
    /// Write a page for each command in this folder instead
    #[arg(long, value_name = "DIR")]
    into: Option<PathBuf>,
}

impl Run for ManArgs {
    const EXAMPLES: &[&str] = &["man --into ~/.local/share/man/man1"];

    fn run(&self) -> Result<Output> {
        help::manual(documented(), self.into.as_deref())
    }
}

fn documented() -> clap::Command {
    help::documented(Args::command(), &examples())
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
        if let Some(meant) =
            nearest(&first, top.get_subcommands().map(clap::Command::get_name)).filter(|it| *it != first)
        {
            bail!("there is no command or file `{first}`. Did you mean `throughline {meant}`?");
        }
    }
    parsed.or_else(|_| Ok(Args::from_arg_matches(&documented().get_matches_from(words))?))
}

/// The command that was given, in our own spelling of it.
pub fn command_name() -> &'static str {
    let matches = Args::command().try_get_matches_from(words()).ok();
    let given = matches.as_ref().and_then(|it| it.subcommand_name());
    examples()
        .into_iter()
        .filter_map(|it| it.split(' ').next())
        .find(|name| Some(*name) == given)
        .unwrap_or("workstation")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_an_example_and_every_example_is_understood() {
        for example in examples() {
            let parts = example.split(" > ").next().unwrap().split('"').enumerate();
            let words = parts.flat_map(|(at, it)| if at % 2 == 1 { vec![it] } else { it.split_whitespace().collect() });
            assert!(Args::try_parse_from(["throughline"].into_iter().chain(words)).is_ok(), "{example}");
        }
        let top = documented();
        for command in
            top.get_subcommands().filter(|it| !it.is_hide_set()).flat_map(|it| it.get_subcommands().chain([it]))
        {
            let help = command.get_after_help().unwrap().to_string();
            assert!(help.contains("\n  throughline "), "{} has no example", command.get_name());
        }
    }
}
