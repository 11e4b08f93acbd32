//! Replies that have been paid for, whole or in part, kept by what was asked so that none is paid for twice.
//!
//! Nothing here fails: a reply that cannot be kept is still used.

use std::fs::{self, File};
use std::path::PathBuf;

use super::{DRAFTS, Folder, atomic};
use crate::llm::Memory;

/// Held while prose is being asked for, by one process at a time.
pub struct Pen {
    _held: Option<File>,
}

impl Memory for Folder {
    fn recall(&self, key: &str) -> Option<String> {
        fs::read_to_string(self.private().join("replies").join(key)).ok()
    }

    fn keep(&self, key: &str, reply: &str) {
        let _ = atomic::replace(&self.private().join("replies").join(key), Some(reply.as_bytes()));
        let _ = fs::write(self.private().join(".gitignore"), "*\n");
    }
}

impl Folder {
    /// Beside the drafts, where a person would look for it after a crash.
    fn partial_path(&self, key: &str) -> PathBuf {
        self.in_record(DRAFTS).join(format!("{key}.partial"))
    }

    pub fn partial(&self, key: &str) -> Option<String> {
        fs::read_to_string(self.partial_path(key)).ok()
    }

    pub fn keep_partial(&self, key: &str, text: &str) {
        let _ = atomic::replace(&self.partial_path(key), Some(text.as_bytes()));
    }

    pub fn forget_partial(&self, key: &str) {
        let _ = fs::remove_file(self.partial_path(key));
    }

    /// For prose that is now in the story, so that asking again gets another take.
    pub fn forget(&self, key: &str) {
        self.forget_partial(key);
        let _ = fs::remove_file(self.private().join("replies").join(key));
    }

    /// `None` while another process has it, such as one that is finishing a request after a hang-up.
    pub fn take_pen(&self) -> Option<Pen> {
        let file = File::options().create(true).append(true).open(self.private().join("pen")).ok();
        let is_taken = file.as_ref().is_some_and(|file| matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock)));
        (!is_taken).then_some(Pen { _held: file })
    }

    /// How many chapters a run that stopped short was asked for, and the number of its last.
    pub fn unfinished_run(&self) -> Option<(u32, u32)> {
        serde_json::from_slice(&fs::read(self.private().join("run.json")).ok()?).ok()
    }

    pub fn keep_run(&self, run: Option<(u32, u32)>) {
        let _ = atomic::replace(
            &self.private().join("run.json"),
            run.and_then(|it| serde_json::to_vec(&it).ok()).as_deref(),
        );
    }
}
