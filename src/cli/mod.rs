//! The command line. Each subcommand turns its arguments into a call on a feature, and prints the result.

mod bench;
mod bible;
mod brief;
mod check;
mod commands;
mod console;
mod doctor;
mod exchange;
mod explain;
mod files;
mod help;
mod history;
mod inspect;
mod models;
mod new;
mod output;
mod play;
mod progress;
mod record;
mod report;
mod review;
mod story;
mod write;

use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, anyhow};

use crate::log;
use crate::project::Error;
use commands::Args;
use output::{BAD_INPUT, Output, tell};

pub fn run() -> ExitCode {
    let outcome = commands::arguments().and_then(dispatch).and_then(|output| {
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
    log::note("command", &[("name", commands::command_name().into())]);
    Ok(())
}

fn dispatch(args: Args) -> Result<Output> {
    if let Some(path) = args.log.or(std::env::var_os("THROUGHLINE_LOG").filter(|it| !it.is_empty()).map(Into::into)) {
        start_log(&path)?;
    }
    if let Some(charset) = args.encoding {
        crate::project::name_encoding(charset);
    }
    match &args.command {
        Some(command) => command.run(),
        None => crate::tui::open(args.path.as_deref()).map(|()| Output::default()),
    }
}
