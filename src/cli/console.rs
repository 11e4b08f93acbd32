//! A long run as the terminal sees it: progress, questions and Ctrl+C.

use std::cell::RefCell;
use std::io::{IsTerminal, Write, stderr, stdin};
use std::time::Instant;

use anyhow::Result;
use futures_util::future::LocalBoxFuture;

use super::output::tell;
use super::progress;
use crate::drafting::Watcher;
use crate::manuscript::{count_words, counted};
use crate::models::Models;

/// Shows progress on stderr, and stops at Ctrl+C.
pub struct Console<'a> {
    pub models: &'a Models,
    started: Instant,
    /// "Chapter 3: ", and the last status.
    shown: RefCell<(String, String)>,
    interrupted: futures_util::future::Shared<LocalBoxFuture<'static, ()>>,
}

impl<'a> Console<'a> {
    pub fn new(models: &'a Models) -> Console<'a> {
        use futures_util::FutureExt;
        Console {
            models,
            started: Instant::now(),
            shown: RefCell::default(),
            interrupted: interruption().boxed_local().shared(),
        }
    }

    fn show(&self, more: &str) {
        let ((chapter, status), usage) = (&*self.shown.borrow(), self.models.meter.this_run().short());
        progress::show(&format!(
            "{chapter}{status}{more} · {usage} · {}",
            crate::project::clock::lasting(self.started.elapsed())
        ));
    }

    pub fn start_chapter(&self, number: u32) {
        self.shown.replace((format!("Chapter {number}: "), String::new()));
    }

    /// Clears the line of progress, for a result to be printed.
    pub fn end_line(&self) {
        if stderr().is_terminal() {
            progress::show("");
        }
    }

    pub fn close(&self) {
        end_progress(self.models);
        tell(
            "usage",
            &format!("{}, in {}", self.models.meter.this_run(), crate::project::clock::lasting(self.started.elapsed())),
        );
    }
}

impl Watcher for Console<'_> {
    fn status(&self, status: &str) {
        if std::mem::replace(&mut self.shown.borrow_mut().1, status.into()) != status {
            self.show("");
        }
    }

    fn text(&self, _: &str, text: &str) {
        if stderr().is_terminal() {
            self.show(&format!(", {}", counted(count_words(text), "word")));
        }
    }

    fn unless_stopped<'b>(&'b self, work: LocalBoxFuture<'b, ()>) -> LocalBoxFuture<'b, bool> {
        Box::pin(async {
            tokio::select! { biased; () = self.interrupted.clone() => true, () = work => false }
        })
    }
}

pub fn end_progress(models: &Models) {
    progress::clear();
    for note in &models.meter.notes() {
        tell("warning", note);
    }
}

/// Ends when the process is asked to. A hang-up is not that, so what has been paid for still arrives.
pub async fn interruption() {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let _hang_up = signal(SignalKind::hangup());
        if let (Ok(mut interrupt), Ok(mut end)) = (signal(SignalKind::interrupt()), signal(SignalKind::terminate())) {
            return tokio::select! { _ = interrupt.recv() => {}, _ = end.recv() => {} };
        }
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}

/// Asks, if there is anyone to ask.
pub fn goes_ahead() -> Result<bool> {
    if !stdin().is_terminal() || !stderr().is_terminal() {
        return Ok(true);
    }
    let (mut answer, _) = (String::new(), stderr().write_all(b"Go ahead? [y/N] "));
    stdin().read_line(&mut answer)?;
    Ok(answer.trim().to_lowercase().starts_with('y'))
}
