//! The command line: a front end over `workflow`.

mod args;
mod bench;
mod bible;
mod brief;
mod check;
mod doctor;
mod exchange;
mod files;
mod help;
mod history;
mod inspect;
mod models;
mod play;
mod progress;
mod record;
mod report;
mod review;
mod write;

use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, anyhow};

use crate::check::{JUDGED, RULES, Rule};
use crate::engine::Analysis;
use crate::insight::report::rounded;
use crate::log;
use crate::manuscript::printable;
use crate::project::{Contents, Error, Folder, Step};
use crate::reader::Reader;
use args::{Args, Command};

const FINDINGS: u8 = 1;
const BAD_INPUT: u8 = 2;
const MODEL_FAILED: u8 = 3;

/// What a command prints, and how it exits.
#[derive(Default)]
struct Output {
    text: String,
    code: u8,
}

impl From<String> for Output {
    fn from(text: String) -> Output {
        Output { text, code: 0 }
    }
}

pub fn run() -> ExitCode {
    let outcome = help::arguments().and_then(dispatch).and_then(|output| {
        match std::io::stdout().write_all(output.text.as_bytes()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(anyhow!("cannot write the result: {error}")),
            _ => Ok(output.code),
        }
    });
    let code = outcome.unwrap_or_else(|error| {
        log::note("failed", &[("cause", error.downcast_ref().map_or("other", Error::kind).into())]);
        tell("error", &error.to_string());
        BAD_INPUT
    });
    log::note("ended", &[("code", usize::from(code).into())]);
    ExitCode::from(code)
}

fn start_log(path: &Path) -> Result<()> {
    log::start(path).map_err(|error| anyhow!("cannot keep a log in {}: {error}. Name another file", path.display()))?;
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        log::note_panic(panic);
        usual(panic);
    }));
    log::note("command", &[("name", help::command_name().into())]);
    Ok(())
}

fn dispatch(args: Args) -> Result<Output> {
    if let Some(path) = args.log.or(std::env::var_os("THROUGHLINE_LOG").filter(|it| !it.is_empty()).map(Into::into)) {
        start_log(&path)?;
    }
    if let Some(charset) = args.encoding {
        crate::project::name_encoding(charset);
    }
    let Some(command) = args.command else {
        return crate::tui::open(args.path.as_deref()).map(|()| Output::default());
    };
    match command {
        Command::Demo => crate::tui::open_demo().map(|()| Output::default()),
        Command::Play(args) => play::run(&args),
        Command::New { dir, title, play, premise, opening, card, player } => {
            let beginning = crate::play::Beginning { premise, opening, card, player };
            crate::exchange::new_story(&dir, title.as_deref(), play.then_some(&beginning))?;
            Ok(format!("Started a story in {0}. Open it with `throughline {0}`.\n", shown(&dir)).into())
        }
        Command::Import(args) => exchange::import(&args),
        Command::Check(args) if !args.deep && args.run != Default::default() => {
            Err(anyhow!("--chapter, --estimate, --yes and --again are for a model's run. Add --deep"))
        }
        Command::Check(args) if args.watch => check::watch(&args),
        Command::Check(args) if args.deep => check::deep(&args),
        Command::Check(args) => check::run(&args),
        Command::Extract(args) => models::extract(&args),
        Command::Brief(args) => brief::brief(&args),
        Command::Voice { path, format } => brief::voice(&path, format),
        Command::Write(args) => write::write(&args),
        Command::Revise(args) => write::revise(&args),
        Command::Review(args) => review::review(&args),
        Command::Export(args) => exchange::export(&args),
        Command::Bench(command) => bench::run(&command),
        Command::Models { test } => models::list(test),
        Command::Inspect { path, format } => inspect::run(analyse(&path)?.1, format),
        Command::Files(args) => files::run(&args),
        Command::Facts(args) => record::facts(&args),
        Command::Bible(args) => bible::run(&args),
        Command::Card { path, at } => record::card(analyse(&path)?.1, at.as_deref()),
        Command::Journal(args) => record::journal(&args),
        Command::Explain { rule, judge } => explain(rule.as_deref(), judge),
        Command::History { dir, show: Some(change), .. } => history::show(&dir, &change),
        Command::History { dir, format, .. } => history::list(&dir, format),
        Command::Snapshot { dir, name } => history::snapshot(&dir, &name),
        Command::Restore { dir, change } => history::restore(&dir, &change),
        Command::Undo { dir, outside } => history::step(&dir, Step::Undo, outside),
        Command::Doctor { path, format } => doctor::run(path.as_deref(), format),
        Command::Completions { shell } => Ok(help::completions(shell)),
        Command::Man { into } => help::manual(into.as_deref()),
        Command::Redo { dir } => history::step(&dir, Step::Redo, false),
    }
}

fn analyse(path: &Path) -> Result<(Folder, &'static Analysis)> {
    let folder = crate::exchange::locate(path)?;
    // The process ends straight after, and freeing a novel piece by piece takes longer than printing it.
    let analysis = analyse_with(&folder, &progress::during("Opening", || folder.read())?, Box::leak(Box::default()))?;
    Ok((folder, Box::leak(Box::new(analysis))))
}

fn analyse_with(folder: &Folder, contents: &Contents, reader: &mut Reader) -> Result<Analysis> {
    if contents.is_blank() {
        return Err(Error::Empty(folder.given.clone()).into());
    }
    let analysis = progress::during("Reading", || Analysis::of(contents, reader));
    for warning in &analysis.problems() {
        tell("warning", warning);
    }
    if !analysis.record.is_english {
        tell("warning", crate::engine::NOT_ENGLISH);
    }
    Ok(analysis)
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

fn tell(kind: &str, message: &str) {
    // A closed stderr is no reason to stop.
    let _ = writeln!(std::io::stderr(), "{kind}: {}", safe(message));
}

fn tell_more(line: &str) {
    let _ = writeln!(std::io::stderr(), "{}", safe(line));
}

/// For a result that should not wait for the end of a long run, which a closed stdout must not stop.
fn print(text: &str) {
    let _ = std::io::stdout().write_all(text.as_bytes());
}

fn safe(text: &str) -> String {
    text.chars().map(printable).collect()
}

fn shown(path: &Path) -> String {
    safe(&path.to_string_lossy())
}

fn json(value: &serde_json::Value) -> Result<Output> {
    // JSON escapes the ASCII controls but not the others, which some terminals obey.
    let escape = |c: char| if c > '~' && printable(c) != c { format!("\\u{:04x}", c as u32) } else { c.to_string() };
    let text = serde_json::to_string_pretty(value)? + "\n";
    Ok(if text.chars().any(|c| c > '~' && printable(c) != c) { text.chars().map(escape).collect() } else { text }
        .into())
}
