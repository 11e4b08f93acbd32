//! A log that the user can turn on, to report a problem. It can only be given numbers and the program's own words, so
//! no text, name, path or key can reach it.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

static LOG: OnceLock<(File, PathBuf)> = OnceLock::new();

pub enum Value {
    Number(u64),
    Words(&'static str),
}

impl From<usize> for Value {
    fn from(number: usize) -> Value {
        Value::Number(number as u64)
    }
}

impl From<Duration> for Value {
    fn from(time: Duration) -> Value {
        Value::Number(time.as_millis() as u64)
    }
}

impl From<bool> for Value {
    fn from(is_so: bool) -> Value {
        Value::Words(if is_so { "yes" } else { "no" })
    }
}

impl From<&'static str> for Value {
    fn from(words: &'static str) -> Value {
        Value::Words(words)
    }
}

/// Adds to a file from now on, unless a log is already being kept. Gives the one that is.
pub fn start(path: &Path) -> io::Result<&'static Path> {
    if let Some((_, path)) = LOG.get() {
        return Ok(path);
    }
    // A slip of the finger must not add lines to a chapter.
    let mut opening = [0; 64];
    let is_filled = path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
    if is_filled
        && io::Read::read(&mut File::open(path)?, &mut opening)? > 0
        && !String::from_utf8_lossy(&opening).contains(" started version=")
    {
        return Err(io::Error::other("it is there already, and is not a log"));
    }
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.create(true).append(true).open(path)?;
    let (_, path) = LOG.get_or_init(|| (file, path.to_owned()));
    let [version, system, processor] = [env!("CARGO_PKG_VERSION"), std::env::consts::OS, std::env::consts::ARCH];
    note("started", &[("version", version.into()), ("system", system.into()), ("processor", processor.into())]);
    Ok(path)
}

pub fn note(event: &'static str, fields: &[(&'static str, Value)]) {
    if LOG.get().is_none() {
        return;
    }
    let mut line = event.to_owned();
    for (name, value) in fields {
        line += &match value {
            Value::Number(number) => format!(" {name}={number}"),
            Value::Words(words) => format!(" {name}={words:?}"),
        };
    }
    add(&line);
}

/// Only its place in our source. Its message may quote the story.
pub fn note_panic(panic: &std::panic::PanicHookInfo) {
    if let Some(place) = panic.location() {
        let file = place.file().rsplit_once("src").map_or(place.file(), |(_, own)| own);
        add(&format!("panic at src{file}:{}", place.line()));
    }
}

fn add(line: &str) {
    if let Some((file, _)) = LOG.get() {
        // A log that cannot be written is no reason to stop.
        let _ = (&*file).write_all(format!("{:.3} {line}\n", jiff::Timestamp::now()).as_bytes());
    }
}
