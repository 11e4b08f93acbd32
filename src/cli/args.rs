//! The commands and their flags.

use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum};

use crate::workflow::bible::{Amendment, View};

/// A terminal workstation for long fiction. It keeps a record of what is true and catches contradictions.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
#[command(after_help = "Examples:\n  throughline demo\n  throughline my-novel.md\n  throughline check chapters/")]
pub struct Args {
    /// A project, a folder of chapters or one manuscript file, to open in the workstation
    pub path: Option<PathBuf>,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Open a scratch copy of the built-in sample story
    Demo,
    /// Start a novel
    New {
        dir: PathBuf,
        /// The default is the folder's name
        #[arg(long)]
        title: Option<String>,
    },
    /// Split a Markdown or text manuscript into a project's chapters
    Import {
        source: PathBuf,
        /// The project to create, or to add to
        #[arg(long, value_name = "DIR")]
        into: PathBuf,
    },
    /// Report contradictions
    Check(CheckArgs),
    /// Have a model read the chapters for facts, and keep them in the record
    Extract(ExtractArgs),
    /// Show which model each role uses, and what has been spent
    Models {
        /// Send each a short request
        #[arg(long)]
        test: bool,
    },
    /// Show what the reader understood: chapters, cast and speakers
    Inspect {
        path: PathBuf,
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
    /// Query the record of what is true
    Facts(FactsArgs),
    /// Browse and correct the story bible, and resolve findings
    Bible(BibleArgs),
    /// Print the state card
    Card {
        path: PathBuf,
        /// As of the end of this chapter, by its place in the book or its label
        #[arg(long, value_name = "CHAPTER")]
        at: Option<String>,
    },
    /// Print the journal
    Journal(JournalArgs),
    /// Say what a rule catches and what it lets pass, or list the rules
    Explain {
        rule: Option<String>,
        /// List the kinds of finding that a model's deep check makes
        #[arg(long)]
        judge: bool,
    },
    /// List the changes made to a story, newest first
    History {
        dir: PathBuf,
        /// Show one change word by word; for a snapshot, all that has changed since
        #[arg(long, value_name = "NUMBER|NAME")]
        show: Option<String>,
        #[arg(long, value_enum, default_value_t, conflicts_with = "show")]
        format: Format,
    },
    /// Give a name to the story as it stands, to compare with or restore later
    Snapshot { dir: PathBuf, name: String },
    /// Put the story back as it was after a change or at a snapshot. This can be undone
    Restore {
        dir: PathBuf,
        /// A number from `history`, a snapshot's name, or 0 for the story as it was first opened
        #[arg(value_name = "NUMBER|NAME")]
        change: String,
    },
    /// Take back the last change
    Undo {
        dir: PathBuf,
        /// Take it back even if another program made it
        #[arg(long)]
        outside: bool,
    },
    /// Make the last undone change again
    Redo { dir: PathBuf },
}

#[derive(clap::Args)]
pub struct CheckArgs {
    pub path: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    pub format: ReportFormat,
    /// Show doubtful findings too. They never change the exit code
    #[arg(long)]
    pub all: bool,
    /// Exit with 1 if there is a finding this severe
    #[arg(long, value_enum, default_value_t, value_name = "SEVERITY")]
    pub fail_on: FailOn,
    /// Keep running, and report again whenever the files change
    #[arg(long)]
    pub watch: bool,
    /// Have a model read and judge whatever has changed since it last did
    #[arg(long, conflicts_with = "watch")]
    pub deep: bool,
    #[command(flatten, next_help_heading = "With --deep")]
    pub run: RunArgs,
}

#[derive(clap::Args)]
pub struct ExtractArgs {
    pub path: PathBuf,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(clap::Args, Default, PartialEq)]
pub struct RunArgs {
    /// Keep the model to this chapter, by its place in the book or its label. It can be given again
    #[arg(long, value_name = "CHAPTER")]
    pub chapter: Vec<String>,
    /// Only say what the run would cost
    #[arg(long)]
    pub estimate: bool,
    /// Do not ask before a large run
    #[arg(long)]
    pub yes: bool,
    /// Ask the model again, even about text that has not changed
    #[arg(long)]
    pub again: bool,
}

#[derive(clap::Args)]
#[command(after_help = "A CHAPTER is its number, its label or some words in it.")]
pub struct BibleArgs {
    pub path: PathBuf,
    #[command(subcommand)]
    pub command: Option<BibleCommand>,
    /// Only the rows that have these words
    #[arg(long, global = true, value_name = "WORDS")]
    pub search: Option<String>,
    /// Only the findings and reviews that are new since the workstation was last closed
    #[arg(long, global = true)]
    pub new: bool,
    /// Make a change to the prose, instead of only showing it
    #[arg(long, global = true)]
    pub yes: bool,
    #[arg(long, global = true, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(Clone, Subcommand)]
pub enum BibleCommand {
    #[command(flatten)]
    View(View),
    #[command(flatten)]
    Amend(Amendment),
}

#[derive(clap::Args)]
pub struct FactsArgs {
    pub path: PathBuf,
    /// Only facts about this name or alias
    #[arg(long, value_name = "NAME")]
    pub entity: Option<String>,
    #[arg(long, ignore_case = true, value_parser = crate::ledger::Category::ALL.map(|(_, key)| key))]
    pub category: Option<String>,
    /// As of the end of this chapter, by its place in the book or its label
    #[arg(long, value_name = "CHAPTER")]
    pub at: Option<String>,
    /// Show the borderline facts that were kept out of the record
    #[arg(long)]
    pub borderline: bool,
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(clap::Args)]
pub struct JournalArgs {
    pub path: PathBuf,
    /// Show which entries this text calls to mind, and why
    #[arg(long, value_name = "TEXT")]
    pub scan: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum ReportFormat {
    #[default]
    Text,
    /// file:line:column: message, for an editor's error list
    Short,
    Json,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum FailOn {
    Minor,
    #[default]
    Major,
    Critical,
    Never,
}
