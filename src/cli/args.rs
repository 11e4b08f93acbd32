//! The commands and their flags.

use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum};

use crate::bible::{Amendment, View};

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

#[derive(Subcommand)]
pub enum Command {
    /// Open a scratch copy of the built-in sample story
    Demo,
    /// Start a novel, or a story to play
    New {
        /// The story's folder
        dir: PathBuf,
        /// The default is the folder's name
        #[arg(long)]
        title: Option<String>,
        /// Make it interactive fiction, with a model as its narrator
        #[arg(long)]
        play: bool,
        /// The narrator opens the story from this
        #[arg(long, value_name = "TEXT", requires = "play")]
        premise: Option<String>,
        /// A built-in opening. With nothing else given, it is the first
        #[arg(long, requires = "play", conflicts_with = "card", value_parser = crate::play::OPENINGS.map(|it| it.0))]
        opening: Option<String>,
        /// A character card, as JSON or PNG
        #[arg(long, value_name = "FILE", requires = "play")]
        card: Option<PathBuf>,
        /// Your character's name
        #[arg(long, value_name = "NAME", requires = "play")]
        player: Option<String>,
    },
    /// Make moves in a played story, or go back, without the workstation
    Play(PlayArgs),
    /// Bring in a manuscript or a revised copy of one, lore, a character card or a chat
    Import(ImportArgs),
    /// Report contradictions
    Check(CheckArgs),
    /// Have a model read the chapters for facts, and keep them in the record
    Extract(ExtractArgs),
    /// Show the prompt that a writer of a chapter would get, and each fact's score. Nothing is sent
    Brief(BriefArgs),
    /// Measure your voice, and how far each chapter is from it
    Voice {
        /// A project, a folder of chapters or one manuscript file
        path: PathBuf,
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
    /// Have a model outline, draft and check the next chapter, and accept it if it passes
    Write(WriteArgs),
    /// Have a model revise a chapter from its reader's report, and recheck those after it
    Revise(ReviseArgs),
    /// Have a critic score each chapter against the rubric, as it must be before export
    Review(ReviewArgs),
    /// Write out the book, its findings, its bible or its journal
    Export(ExportArgs),
    /// Compare models by the contradictions in their stories, or try a checker on known ones
    #[command(subcommand)]
    Bench(super::bench::BenchCommand),
    /// Show which model each role uses, and what has been spent
    Models {
        /// Send each a short request
        #[arg(long)]
        test: bool,
    },
    /// Show what the reader understood: files, chapters, cast and speakers
    Inspect {
        /// A project, a folder of chapters or one manuscript file
        path: PathBuf,
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
    /// List each file's role in a folder, or change one's role, place or name
    Files(super::files::FilesArgs),
    /// Query the record of what is true
    Facts(FactsArgs),
    /// Browse and correct the story bible, and resolve findings
    Bible(BibleArgs),
    /// Print the state card
    Card {
        /// A project, a folder of chapters or one manuscript file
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
        /// The story's folder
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
        /// The story's folder
        dir: PathBuf,
        /// A number from `history`, a snapshot's name, or 0 for the story as it was first opened
        #[arg(value_name = "NUMBER|NAME")]
        change: String,
    },
    /// Take back the last change
    Undo {
        /// The story's folder
        dir: PathBuf,
        /// Take it back even if another program made it
        #[arg(long)]
        outside: bool,
    },
    /// Make the last undone change again
    Redo { dir: PathBuf },
    /// Examine a story, the terminal and the models' set-up, and repair what is safe to. Nothing is sent
    Doctor {
        /// The default is the project in this folder, if there is one
        path: Option<PathBuf>,
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man {
        /// Write a page for each command in this folder instead
        #[arg(long, value_name = "DIR")]
        into: Option<PathBuf>,
    },
}

#[derive(clap::Args)]
pub struct CheckArgs {
    /// A project, a folder of chapters or one manuscript file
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
pub struct PlayArgs {
    /// The story's folder
    pub dir: PathBuf,
    /// Each is answered in turn. Start one with " to speak, or with / to direct the narrator
    #[arg(value_name = "MOVE")]
    pub moves: Vec<String>,
    /// Take the last turn off the page
    #[arg(long)]
    pub back: bool,
    /// Have the last scene told again, and keep it as a take
    #[arg(long)]
    pub retry: bool,
    /// Branch from just after this scene
    #[arg(long, value_name = "SCENE")]
    pub from: Option<usize>,
    /// Go to this take or branch
    #[arg(long, value_name = "ID")]
    pub go: Option<String>,
    /// List the scenes, and the takes and branches with their ids
    #[arg(long, conflicts_with_all = ["moves", "back", "retry", "from", "go"])]
    pub tree: bool,
}

#[derive(clap::Args)]
pub struct BriefArgs {
    /// A project, a folder of chapters or one manuscript file
    pub path: PathBuf,
    /// By its place in the book or its label. The default is the next to be written
    #[arg(long, value_name = "CHAPTER")]
    pub chapter: Option<String>,
    /// As it would be given to `write`
    #[arg(long, value_name = "TEXT")]
    pub instruction: Option<String>,
    /// Put the fact with this id in every brief
    #[arg(long, value_name = "ID")]
    pub pin: Vec<String>,
    /// Leave it out of every brief. Drafts are still checked against it
    #[arg(long, value_name = "ID")]
    pub drop: Vec<String>,
    /// Take back a pin or a drop
    #[arg(long, value_name = "ID")]
    pub release: Vec<String>,
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(clap::Args)]
pub struct WriteArgs {
    /// The story's folder
    pub dir: PathBuf,
    /// How many to write. A run that stopped short, given again, writes the rest of them
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    pub chapters: u32,
    /// Approve the outline, or the proposal, that is waiting
    #[arg(long)]
    pub approve: bool,
    /// Approve every outline unread, for an unattended run
    #[arg(long)]
    pub approve_outlines: bool,
    /// First propose a cast, rules and a plan from this
    #[arg(long, value_name = "TEXT")]
    pub premise: Option<String>,
    /// How many chapters that plan is to have
    #[arg(long, value_name = "N", requires = "premise")]
    pub plan: Option<u32>,
    /// Have the critic score each chapter once it is accepted, and stop if it fails
    #[arg(long)]
    pub review: bool,
    #[command(flatten)]
    pub rounds: RoundArgs,
}

#[derive(clap::Args)]
pub struct ReviseArgs {
    /// The story's folder
    pub dir: PathBuf,
    /// By its place in the book or its label
    #[arg(long, value_name = "CHAPTER")]
    pub chapter: String,
    #[command(flatten)]
    pub rounds: RoundArgs,
}

#[derive(clap::Args)]
pub struct RoundArgs {
    /// Words of your own for the outliner and the writer
    #[arg(long, value_name = "TEXT")]
    pub instruction: Option<String>,
    /// How often a failed draft may go back to the writer. The default is the project's, or 3
    #[arg(long, value_name = "N")]
    pub rounds: Option<u32>,
    /// Let the chapter in hand through the gate that stops it. The reason is recorded
    #[arg(long, value_name = "REASON")]
    pub waive: Option<String>,
    /// Throw the draft in hand away, and start afresh
    #[arg(long)]
    pub discard: bool,
    /// Say that the unfinished draft in hand is whole
    #[arg(long, conflicts_with = "discard")]
    pub finished: bool,
    /// Stop before this run could cost more, by the profiles' prices
    #[arg(long, value_name = "AMOUNT")]
    pub max_cost: Option<f64>,
    /// Stop before this run could use more tokens
    #[arg(long, value_name = "N")]
    pub max_tokens: Option<usize>,
    /// Have a model read or judge the rest of a long book without asking
    #[arg(long)]
    pub yes: bool,
}

#[derive(clap::Args)]
pub struct ReviewArgs {
    /// A project, a folder of chapters or one manuscript file
    pub path: PathBuf,
    /// Only this chapter, by its place in the book or its label. It can be given again
    #[arg(long, value_name = "CHAPTER")]
    pub chapter: Vec<String>,
    /// Only show how each chapter stands, and send nothing
    #[arg(long)]
    pub list: bool,
    /// Let the chapters that have not passed through. The reason is recorded
    #[arg(long, value_name = "REASON")]
    pub waive: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(clap::Args)]
pub struct ImportArgs {
    /// Word, EPUB, RTF, Markdown, text, Scrivener, novelWriter, World Info, a card, NovelAI, AI Dungeon or a chat
    pub source: PathBuf,
    /// The project to create, or to add to
    #[arg(long, value_name = "DIR")]
    pub into: PathBuf,
    /// Show the split and, for a revised copy, what would change. Nothing is written
    #[arg(long)]
    pub dry_run: bool,
    /// Start a chapter at the paragraph that opens with these words
    #[arg(long, value_name = "WORDS")]
    pub split: Vec<String>,
    /// Join this row of the split to the one before it
    #[arg(long, value_name = "ROW", value_delimiter = ',')]
    pub join: Vec<usize>,
    /// Keep this row outside the chapters
    #[arg(long, value_name = "ROW", value_delimiter = ',')]
    pub matter: Vec<usize>,
    /// Make this row a chapter
    #[arg(long, value_name = "ROW", value_delimiter = ',')]
    pub chapter: Vec<usize>,
    /// Add the chapters after the project's, even if they look like a revised copy
    #[arg(long)]
    pub append: bool,
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(clap::Args)]
pub struct ExportArgs {
    /// A project, a folder of chapters or one manuscript file
    pub path: PathBuf,
    #[arg(long, value_name = "FILE")]
    pub to: PathBuf,
    /// The default is by the file's extension
    #[arg(long = "as", value_name = "FORMAT", value_enum, ignore_case = true)]
    pub form: Option<crate::exchange::export::Form>,
    /// For the title page, in place of `author` in throughline.toml
    #[arg(long, value_name = "NAME")]
    pub author: Option<String>,
    /// Of World Info: only the imported book of this name
    #[arg(long, value_name = "NAME")]
    pub book: Option<String>,
    /// Skip the reader's gate
    #[arg(long)]
    pub draft: bool,
    /// Of a played story: this branch, by its id from `play --tree`
    #[arg(long, value_name = "ID")]
    pub branch: Option<String>,
    /// Of a played story: leave out your moves
    #[arg(long)]
    pub no_moves: bool,
    /// Overwrite the file if it exists
    #[arg(long)]
    pub force: bool,
}

#[derive(clap::Args)]
pub struct ExtractArgs {
    /// A project, a folder of chapters or one manuscript file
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
    /// A project, a folder of chapters or one manuscript file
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
    /// A project, a folder of chapters or one manuscript file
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
    /// A project, a folder of chapters or one manuscript file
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
    /// One page that stands alone, with charts
    Html,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum FailOn {
    Minor,
    #[default]
    Major,
    Critical,
    Never,
}
