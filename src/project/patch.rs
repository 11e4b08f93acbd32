//! The difference that an operation made to one file, which can be applied in either direction.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::Files;

/// Stored: see `store` before changing it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    pub name: String,
    existed: bool,
    exists: bool,
    hunks: Vec<Hunk>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Hunk {
    /// The bytes that stay as they are since the hunk before.
    kept: u64,
    removed: Vec<u8>,
    inserted: Vec<u8>,
}

/// A change wider than this is split by lines, so that edits at both ends of a book do not store the middle.
const WIDEST_HUNK: usize = 2048;

impl Patch {
    pub fn between(old: &Files, new: &Files) -> Vec<Patch> {
        let names = old.keys().chain(new.keys().filter(|name| !old.contains_key(*name)));
        let changed = names.filter(|name| old.get(*name) != new.get(*name));
        fn bytes<'a>(files: &'a Files, name: &str) -> &'a [u8] {
            files.get(name).map_or(&[], Vec::as_slice)
        }
        let patch = |name: &String| Patch {
            name: name.clone(),
            existed: old.contains_key(name),
            exists: new.contains_key(name),
            hunks: hunks(bytes(old, name), bytes(new, name)),
        };
        changed.map(patch).collect()
    }

    pub fn inverse(&self) -> Patch {
        let flip =
            |hunk: &Hunk| Hunk { kept: hunk.kept, removed: hunk.inserted.clone(), inserted: hunk.removed.clone() };
        Patch {
            name: self.name.clone(),
            existed: self.exists,
            exists: self.existed,
            hunks: self.hunks.iter().map(flip).collect(),
        }
    }

    /// `None` if the file is not as the patch expects, and the files are then not to be trusted.
    pub fn apply(&self, files: &mut Files) -> Option<()> {
        let (bytes, mut at) = (files.entry(self.name.clone()).or_default(), 0usize);
        for hunk in &self.hunks {
            at = at.checked_add(usize::try_from(hunk.kept).ok()?)?;
            if !bytes.get(at..)?.starts_with(&hunk.removed) {
                return None;
            }
            bytes.splice(at..at + hunk.removed.len(), hunk.inserted.iter().copied());
            at += hunk.inserted.len();
        }
        if !self.exists {
            files.remove(&self.name);
        }
        Some(())
    }
}

fn hunks(old: &[u8], new: &[u8]) -> Vec<Hunk> {
    let (head, tail) = crate::manuscript::diff::shared_ends(old, new);
    let (old, new) = (&old[head..old.len() - tail], &new[head..new.len() - tail]);
    if old.len().min(new.len()) <= WIDEST_HUNK {
        return vec![Hunk { kept: head as u64, removed: old.to_vec(), inserted: new.to_vec() }];
    }
    let [old, new] = [old, new].map(|bytes| bytes.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
    let deadline = Some(Instant::now() + Duration::from_millis(300));
    let (mut hunks, mut kept) = (Vec::new(), head as u64);
    for step in crate::manuscript::diff::steps(&old, &new, deadline) {
        let removed = old[step.old_range()].concat();
        if step.tag() == similar::DiffTag::Equal {
            kept += removed.len() as u64;
        } else {
            hunks.push(Hunk { kept: std::mem::take(&mut kept), removed, inserted: new[step.new_range()].concat() });
        }
    }
    hunks
}
