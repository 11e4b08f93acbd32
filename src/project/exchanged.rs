//! The chapters as they were each time that the book went out or came in. A revised copy is merged against these.

use std::fs;

use serde::{Deserialize, Serialize};

use super::Folder;
use crate::ledger::stable_id;

/// Older ones are dropped.
const MOST_KEPT: usize = 40;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Exchange {
    /// An import counts only while `throughline.toml` lists its id, so that undoing one forgets it.
    pub is_import: bool,
    /// For an import, the id of the export that it grew from.
    pub origin: Option<String>,
    pub chapters: Vec<Exchanged>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Exchanged {
    /// The chapter's lasting id, where that is known.
    pub id: String,
    pub heading: String,
    /// A paragraph to a line.
    pub text: String,
}

impl Exchange {
    pub fn id(&self) -> String {
        let parts = self.chapters.iter().flat_map(|it| [it.id.as_str(), &it.heading, &it.text]);
        stable_id(&parts.chain([if self.is_import { "in" } else { "out" }]).collect::<Vec<_>>())
    }
}

impl Folder {
    /// The newest first.
    fn exchange_files(&self) -> Vec<std::path::PathBuf> {
        let mut all: Vec<_> = fs::read_dir(self.private().join("exchanged")).into_iter().flatten().flatten().collect();
        all.sort_by_cached_key(|it| std::cmp::Reverse(it.metadata().and_then(|it| it.modified()).ok()));
        all.into_iter().map(|it| it.path()).collect()
    }

    /// The newest first.
    pub fn exchanges(&self) -> Vec<Exchange> {
        self.exchange_files().iter().filter_map(|path| serde_json::from_slice(&fs::read(path).ok()?).ok()).collect()
    }

    /// A failure costs only a later merge its base, which that merge then reports.
    pub fn keep_exchange(&self, exchange: &Exchange) {
        if !self.is_converted() && !exchange.chapters.is_empty() {
            let path = self.private().join(format!("exchanged/{}.json", exchange.id()));
            let _ = serde_json::to_vec(exchange).map(|bytes| self.write_own(&path, &bytes));
            for old in self.exchange_files().iter().skip(MOST_KEPT) {
                let _ = fs::remove_file(old);
            }
        }
    }
}
