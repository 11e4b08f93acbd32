//! What every command has in common: its result, its exit codes, and text that is safe to print.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use clap::ValueEnum;
use serde::Serialize;

use crate::drafting::Ending;
use crate::manuscript::diff::{self, Wording};
use crate::manuscript::printable;

pub const FINDINGS: u8 = 1;
pub const BAD_INPUT: u8 = 2;
pub const MODEL_FAILED: u8 = 3;

/// What a command prints, and how it exits.
#[derive(Default)]
pub struct Output {
    pub text: String,
    pub code: u8,
}

impl From<String> for Output {
    fn from(text: String) -> Output {
        Output { text, code: 0 }
    }
}

/// A subcommand's arguments.
pub trait Run {
    /// For its help, without the program's name.
    const EXAMPLES: &[&str];

    fn run(&self) -> Result<Output>;
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

/// Why the loop stopped short, and what to do about it.
pub struct Halt(pub u8, pub String);

impl Halt {
    pub fn of(ending: Ending) -> Option<Halt> {
        let cause = match ending {
            Ending::Failed(failure) => failure.message,
            Ending::Stopped => "the run was stopped".into(),
            Ending::Done | Ending::Blocked(_) => return None,
        };
        Some(Halt(MODEL_FAILED, format!("{cause}. What was done is kept; run the command again to go on")))
    }

    pub fn tell(&self) -> u8 {
        let mut lines = self.1.lines();
        tell(if self.0 == FINDINGS { "stopped" } else { "error" }, lines.next().unwrap_or_default());
        for line in lines {
            tell_more(line);
        }
        self.0
    }
}

pub fn tell(kind: &str, message: &str) {
    // A closed stderr is no reason to stop.
    let _ = writeln!(std::io::stderr(), "{kind}: {}", safe(message));
}

pub fn tell_more(line: &str) {
    let _ = writeln!(std::io::stderr(), "{}", safe(line));
}

/// For a result that should not wait for the end of a long run, which a closed stdout must not stop.
pub fn print(text: &str) {
    let _ = std::io::stdout().write_all(text.as_bytes());
}

pub fn safe(text: &str) -> String {
    text.chars().map(printable).collect()
}

pub fn shown(path: &Path) -> String {
    safe(&path.to_string_lossy())
}

/// A result as JSON, beside `"version": 1`.
pub fn versioned(result: &impl Serialize) -> Result<Output> {
    #[derive(Serialize)]
    struct Versioned<T> {
        version: u32,
        #[serde(flatten)]
        result: T,
    }
    json(&Versioned { version: 1, result })
}

pub fn json(value: &impl Serialize) -> Result<Output> {
    // JSON escapes the ASCII controls but not the others, which some terminals obey.
    let escape = |c: char| if c > '~' && printable(c) != c { format!("\\u{:04x}", c as u32) } else { c.to_string() };
    let text = serde_json::to_string_pretty(value)? + "\n";
    Ok(if text.chars().any(|c| c > '~' && printable(c) != c) { text.chars().map(escape).collect() } else { text }
        .into())
}
pub fn difference(file: &str, old: &str, new: &str) -> String {
    let marked = |(text, wording): &(String, Wording)| wording.marked(&safe(text));
    let line = |passage: &Vec<_>| format!("  {}\n", passage.iter().map(marked).collect::<String>());
    format!("{}\n{}", safe(file), diff::passages(old, new).iter().map(line).collect::<String>())
}
