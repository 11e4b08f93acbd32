//! Hearing of changes to a story's files, without polling.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use notify::{Event, RecursiveMode, Watcher};

use super::Folder;
use crate::manuscript::files::PROSE_EXTENSIONS;

/// Editors save in several steps, and the file may be empty or gone between them.
const QUIET: Duration = Duration::from_millis(200);
const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// How often to look where the system will not tell.
const POLL_EVERY: Duration = Duration::from_secs(1);

/// Watches until it is dropped.
pub struct Watch(Sender<bool>);

fn may_matter(path: &Path) -> bool {
    let extension = path.extension().map(|it| it.to_string_lossy().to_lowercase());
    !path.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.'))
        && extension.is_none_or(|it| {
            PROSE_EXTENSIONS
                .iter()
                .chain(&["toml", "yml", "yaml", "json", "throughline", "docx", "odt", "epub", "rtf", "html"])
                .any(|own| it == *own)
        })
}

/// Folders are watched, not files, since a file that is replaced takes its watch with it.
fn folders(folder: &Folder) -> BTreeSet<PathBuf> {
    let files = folder.names().unwrap_or_default().into_iter().map(|name| folder.path(&name));
    let linked = files.filter_map(|path| Some(path.canonicalize().ok()?.parent()?.to_owned()));
    linked.chain(folder.roots().into_iter().filter_map(|path| path.canonicalize().ok())).collect()
}

impl Watch {
    /// `changed` is called once at the start, and then whenever the files may have changed.
    pub fn start(folder: Folder, changed: impl Fn() + Send + 'static) -> Watch {
        let (sender, stirred) = channel();
        let heard = sender.clone();
        // Without the thread, outside edits are still found at each save.
        let _ = std::thread::Builder::new().spawn(move || {
            let hear = move |event: notify::Result<Event>| {
                let is_idle =
                    |it: Event| it.kind.is_access() || !it.need_rescan() && !it.paths.iter().any(|it| may_matter(it));
                if !event.is_ok_and(is_idle) {
                    let _ = heard.send(true);
                }
            };
            let mut watcher = notify::recommended_watcher(hear).ok();
            loop {
                let is_heard = watcher.as_mut().is_some_and(|watcher| {
                    folders(&folder).iter().all(|path| watcher.watch(path, RecursiveMode::NonRecursive).is_ok())
                });
                changed();
                let mut next = stirred.recv_timeout(if is_heard { Duration::MAX } else { POLL_EVERY });
                let latest = Instant::now() + LONGEST_WAIT;
                while next == Ok(true) && Instant::now() < latest {
                    next = stirred.recv_timeout(QUIET);
                }
                if next == Ok(false) {
                    return;
                }
            }
        });
        Watch(sender)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.0.send(false);
    }
}
