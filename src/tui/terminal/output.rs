//! The thread that writes to the terminal. A dead link blocks only this, so saving and closing still work.

use std::io::{self, Write};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::tui::event::{Event, Events};

const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Default)]
struct Backlog {
    unwritten: usize,
    /// A frame was skipped, and is to be asked for again.
    is_owed: bool,
}

pub struct FrameWriter {
    texts: Sender<String>,
    backlog: Arc<(Mutex<Backlog>, Condvar)>,
}

/// Not `stdout()` itself, whose lock a blocked write would keep from the rest of the program.
#[cfg(unix)]
fn terminal() -> io::Result<impl Write + Send> {
    Ok(std::fs::File::from(std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?))
}

#[cfg(not(unix))]
fn terminal() -> io::Result<impl Write + Send> {
    crossterm::ansi_support::supports_ansi().then(io::stdout).ok_or_else(|| io::Error::other("it takes no ANSI codes"))
}

fn lock(backlog: &Mutex<Backlog>) -> MutexGuard<'_, Backlog> {
    backlog.lock().unwrap_or_else(PoisonError::into_inner)
}

impl FrameWriter {
    pub fn open(events: Events) -> io::Result<FrameWriter> {
        let (mut terminal, (texts, to_write)) = (terminal()?, channel::<String>());
        let output = FrameWriter { texts, backlog: Arc::default() };
        let shared = output.backlog.clone();
        std::thread::spawn(move || {
            for text in to_write {
                if terminal.write_all(text.as_bytes()).and_then(|()| terminal.flush()).is_err() {
                    let _ = events.send(Event::Hangup);
                }
                let mut backlog = lock(&shared.0);
                backlog.unwritten -= 1;
                if backlog.unwritten == 0 && std::mem::take(&mut backlog.is_owed) {
                    let _ = events.send(Event::Redraw);
                }
                shared.1.notify_all();
            }
        });
        Ok(output)
    }

    pub fn send(&self, text: String) {
        if !text.is_empty() {
            lock(&self.backlog.0).unwritten += 1;
            let _ = self.texts.send(text);
        }
    }

    /// Whether the terminal has taken everything so far. If not, `Event::Redraw` says when it has.
    pub fn is_ready(&self) -> bool {
        let mut backlog = lock(&self.backlog.0);
        backlog.is_owed = backlog.unwritten > 0;
        !backlog.is_owed
    }

    pub fn drain(&self) {
        drop(self.backlog.1.wait_timeout_while(lock(&self.backlog.0), PATIENCE, |it| it.unwritten > 0));
    }
}
