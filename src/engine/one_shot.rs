//! Changes from a process that makes one and ends. If a workstation has the story, it makes the change for them.

use crate::project::{Change, Contents, Error, Folder, Request, Result, Writer};

/// `before` is what the change was worked out from.
pub fn commit(folder: &Folder, before: &Contents, change: &Change) -> Result<()> {
    match Writer::open(folder, before) {
        Err(Error::Held(holder)) => folder.hand_over(holder, &Request::change(before, change)),
        writer => writer?.commit(change).map(drop),
    }
}

pub fn snapshot(folder: &Folder, name: &str) -> Result<()> {
    match Writer::open(folder, &folder.read()?) {
        Err(Error::Held(holder)) => folder.hand_over(holder, &Request::Snapshot(name.into())),
        writer => writer?.snapshot(name),
    }
}
