//! Replies that have been paid for, whole or in part, kept by what was asked so that none is paid for twice.
//!
//! A reply that cannot be kept is still used.

use std::fs::{self, File};
use std::path::PathBuf;

use super::conflicts::listing;
use super::{DRAFTS, Folder, Result, atomic, clock};
use crate::llm::Memory;

/// Older ones are dropped.
const MOST_CUT_REPLIES: usize = 200;

/// Held while prose is being asked for, by one process at a time.
pub struct Pen {
    _held: Option<File>,
}

impl Memory for Folder {
    fn recall(&self, key: &str) -> Option<String> {
        fs::read_to_string(self.private().join("replies").join(key)).ok()
    }

    fn keep(&self, key: &str, reply: &str) {
        let _ = self.write_own(&self.private().join("replies").join(key), reply.as_bytes());
    }
}

impl Folder {
    /// Beside the drafts, where a person would look for it after a crash.
    fn partial_path(&self, key: &str) -> PathBuf {
        self.in_home(DRAFTS).join(format!("{key}.partial"))
    }

    pub fn partial(&self, key: &str) -> Option<String> {
        fs::read_to_string(self.partial_path(key)).ok()
    }

    pub fn keep_partial(&self, key: &str, text: &str) {
        let _ = self.write_own(&self.partial_path(key), text.as_bytes());
    }

    pub fn forget_partial(&self, key: &str) {
        let _ = fs::remove_file(self.partial_path(key));
    }

    /// For prose that is now in the story, so that asking again gets another take.
    pub fn forget(&self, key: &str) {
        self.forget_partial(key);
        let _ = fs::remove_file(self.private().join("replies").join(key));
    }

    /// Keeps the whole of a reply of which only part was used.
    pub fn keep_cut_reply(&self, reply: &str) -> Result<PathBuf> {
        let folder = self.private().join("cut");
        let earlier = listing(&folder);
        let last = earlier.iter().filter_map(|(name, _)| name.strip_suffix(".txt")?.parse::<u64>().ok()).max();
        let path = folder.join(format!("{}.txt", last.unwrap_or(0).saturating_add(1)));
        self.write_own(&path, reply.as_bytes())?;
        for (_, old) in earlier.iter().rev().skip(MOST_CUT_REPLIES - 1) {
            let _ = fs::remove_file(old);
        }
        Ok(path)
    }

    /// Each with when it came, the newest first.
    pub fn cut_replies(&self) -> Vec<(String, String)> {
        let read = |(_, path): (String, PathBuf)| {
            let time = fs::metadata(&path).ok()?.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
            Some((clock::when(time.as_secs()), fs::read_to_string(path).ok()?))
        };
        listing(&self.private().join("cut")).into_iter().rev().filter_map(read).collect()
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
        let path = self.private().join("run.json");
        match run {
            Some((count, last)) => drop(self.write_own(&path, format!("[{count},{last}]").as_bytes())),
            None => drop(atomic::remove(&path)),
        }
    }
}
