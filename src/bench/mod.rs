//! Comparing models by how straight they keep a story, and checkers by what they catch.

mod entries;
mod figures;
mod judging;
mod labelled;
mod probabilities;
mod results;
mod run;
mod showing;
mod statistics;
mod stories;

pub use figures::Figures;
pub use labelled::Trial;
pub use run::{Bench, Mode, Outcome, Words};

use std::cell::RefCell;

use futures_util::future::LocalBoxFuture;

use crate::drafting::Watcher;
use crate::llm::Token;

/// Work that nobody watches, and that is stopped by being dropped.
#[derive(Default)]
struct Unwatched {
    /// Where the probabilities of prose are kept as it comes.
    token_log: Option<RefCell<std::fs::File>>,
}

impl Watcher for Unwatched {
    fn status(&self, _: &str) {}

    fn text(&self, _: &str, _: &str) {}

    fn tokens(&self, tokens: &[Token]) {
        // Without them, a story only has no figures for its probabilities.
        let line = serde_json::to_string(tokens).unwrap_or_default() + "\n";
        if let Some(log) = &self.token_log {
            let _ = std::io::Write::write_all(&mut *log.borrow_mut(), line.as_bytes());
        }
    }

    fn unless_stopped<'a>(&'a self, work: LocalBoxFuture<'a, ()>) -> LocalBoxFuture<'a, bool> {
        Box::pin(async {
            work.await;
            false
        })
    }
}

/// "████░░░░ 12 of 24".
fn progress(done: usize, total: usize) -> String {
    const WIDTH: usize = 16;
    let full = (done * WIDTH / total.max(1)).min(WIDTH);
    format!("{}{} {done} of {total}", "█".repeat(full), "░".repeat(WIDTH - full))
}
