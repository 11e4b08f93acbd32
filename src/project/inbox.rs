//! How a second process has the holder of a story make a change for it.
//!
//! It leaves `NAME.request` in the inbox. The holder takes that by renaming it, and then writes `NAME.answer`. Only one
//! of them can move the file, so a request that is withdrawn has not been made.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use notify::{Event, RecursiveMode, Watcher};
use serde::{Deserialize, Serialize};

use super::{Change, Contents, Error, Folder, Holder, Result, unwritable};

/// For the holder to take a request, and then to answer it.
const TAKEN_WITHIN: Duration = Duration::from_secs(10);
const ANSWERED_WITHIN: Duration = Duration::from_secs(60);
/// Has the number of the process that reads the inbox. Other holders, such as a long `write`, do not.
const READER: &str = "reader";

#[derive(Serialize, Deserialize)]
pub enum Request {
    Change { what: String, files: Vec<Replacement> },
    Snapshot(String),
}

/// `None` is a file that is not there.
#[derive(Serialize, Deserialize)]
pub struct Replacement {
    pub name: String,
    pub expected: Option<String>,
    pub new: Option<String>,
}

pub type InboxWatch = notify::RecommendedWatcher;

/// A request that has been taken, and waits for its answer.
pub struct Ticket(PathBuf);

impl Request {
    pub fn change(before: &Contents, change: &Change) -> Request {
        let mut files = Vec::new();
        for (name, new) in &change.files {
            let [expected, new] = [before.texts.get(name), new.as_ref()].map(|it| it.map(|it| it.text.to_string()));
            files.push(Replacement { name: name.clone(), expected, new });
        }
        Request::Change { what: change.what.clone(), files }
    }
}

/// The file appears whole or not at all.
fn post(path: &Path, value: &impl Serialize) -> std::io::Result<()> {
    let draft = path.with_added_extension("part");
    fs::write(&draft, serde_json::to_vec(value)?)?;
    fs::rename(draft, path)
}

impl Ticket {
    pub fn answer(self, outcome: std::result::Result<(), String>) {
        // Without an answer, the other process says that it cannot tell.
        let _ = post(&self.0.with_extension("answer"), &outcome);
        let _ = fs::remove_file(self.0);
    }
}

impl Folder {
    fn inbox(&self) -> PathBuf {
        self.private().join("inbox")
    }

    /// For the holder. Whatever was left from before is thrown away, since nobody is waiting for it.
    ///
    /// `arrived` is called for each request while the result is kept. With `None`, the holder must keep looking.
    pub fn open_inbox(&self, arrived: impl Fn() + Send + 'static) -> Option<InboxWatch> {
        let inbox = self.inbox();
        let _ = fs::remove_dir_all(&inbox);
        // Without an inbox, other processes are told that the story is held.
        fs::create_dir(&inbox).and_then(|()| fs::write(inbox.join(READER), std::process::id().to_string())).ok()?;
        let is_request = |path: &PathBuf| path.extension().is_some_and(|it| it == "request");
        let hear = move |event: notify::Result<Event>| {
            if event.is_ok_and(|it| it.paths.iter().any(is_request)) {
                arrived();
            }
        };
        let mut watcher = notify::recommended_watcher(hear).ok()?;
        watcher.watch(&inbox, RecursiveMode::NonRecursive).ok()?;
        Some(watcher)
    }

    pub fn take_requests(&self) -> Vec<(Ticket, Request)> {
        let mut requests = Vec::new();
        for entry in fs::read_dir(self.inbox()).into_iter().flatten().flatten() {
            let (path, taken) = (entry.path(), entry.path().with_extension("taken"));
            if path.extension().is_none_or(|it| it != "request") || fs::rename(&path, &taken).is_err() {
                continue;
            }
            match fs::read(&taken).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)) {
                Ok(request) => requests.push((Ticket(taken), request)),
                Err(_) => Ticket(taken).answer(Err("it is another version of throughline. Close it first".into())),
            }
        }
        requests
    }

    /// Has the holder carry out a request, and waits until it has.
    pub fn hand_over(&self, holder: Holder, request: &Request) -> Result<()> {
        let inbox = self.inbox();
        if !fs::read_to_string(inbox.join(READER)).is_ok_and(|it| it == holder.process().to_string()) {
            return Err(Error::Held(holder));
        }
        let path = inbox.join(format!("{:016x}.request", fastrand::u64(..)));
        post(&path, request).map_err(unwritable(&path))?;
        let (answer, started) = (path.with_extension("answer"), Instant::now());
        loop {
            // Asked first, so that an answer given just before it closed is still read.
            let has_gone = self.holder().is_none();
            if let Ok(bytes) = fs::read(&answer) {
                let _ = fs::remove_file(&answer);
                let outcome = serde_json::from_slice(&bytes).unwrap_or_else(|error| Err(error.to_string()));
                return outcome.map_err(Error::HandOver);
            }
            if (has_gone || started.elapsed() > TAKEN_WITHIN) && fs::remove_file(&path).is_ok() {
                return Err(Error::HandOver(
                    "it did not answer, and nothing was changed. Run the command again".into(),
                ));
            }
            if has_gone || started.elapsed() > ANSWERED_WITHIN {
                return Err(Error::HandOver(
                    "it took the change, but did not answer. Look in the history for it".into(),
                ));
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}
