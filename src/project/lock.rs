//! One writer at a time. The system drops the lock when its holder ends, however that happens.

use std::fmt;
use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::{Error, Folder, Result, clock, unwritable};

/// How long a holder is given to save and close.
const PATIENCE: Duration = Duration::from_secs(15);

const GLANCE: Duration = Duration::from_millis(200);

pub struct Lock {
    _held: File,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Holder {
    process: u32,
    host: String,
    terminal: Option<String>,
    since: u64,
}

impl fmt::Display for Holder {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.process == 0 {
            return write!(out, "an unknown process");
        }
        let terminal = self.terminal.as_ref().map_or(String::new(), |terminal| format!(" at {terminal}"));
        write!(out, "process {} on {}{terminal}, opened {}", self.process, self.host, clock::when(self.since))
    }
}

impl Holder {
    pub(super) fn process(&self) -> u32 {
        self.process
    }

    /// The holder's name has its own file, since some systems let nobody read a locked one.
    fn named_in(private: &Path) -> Holder {
        fs::read(private.join("holder")).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    fn this_process() -> Holder {
        let (host, terminal) = system::whereabouts();
        Holder { process: std::process::id(), host, terminal, since: clock::now() }
    }
}

impl Lock {
    pub fn take(private: &Path) -> Result<Lock> {
        let (path, name) = (private.join("lock"), private.join("holder"));
        let file = File::options().create(true).append(true).open(&path).map_err(unwritable(&path))?;
        // Another process that only looks for a holder has the lock for an instant.
        let deadline = Instant::now() + GLANCE;
        let mut taken = file.try_lock();
        while matches!(taken, Err(TryLockError::WouldBlock)) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
            taken = file.try_lock();
        }
        taken.map_err(|error| match error {
            TryLockError::WouldBlock => Error::Held(Holder::named_in(private)),
            TryLockError::Error(error) => unwritable(&path)(error),
        })?;
        let holder = serde_json::to_vec(&Holder::this_process()).map_err(std::io::Error::from);
        holder.and_then(|holder| fs::write(&name, holder)).map_err(unwritable(&name))?;
        Ok(Lock { _held: file })
    }
}

impl Folder {
    /// Whoever has the story open for writing.
    pub fn holder(&self) -> Option<Holder> {
        let file = File::open(self.private().join("lock")).ok()?;
        matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)).then(|| Holder::named_in(&self.private()))
    }

    /// Asks the holder to save and close, and waits until it has. It is never killed, so its typing is not lost.
    pub fn dismiss_holder(&self) -> Result<()> {
        let Some(holder) = self.holder() else { return Ok(()) };
        let is_local = holder.host == Holder::this_process().host;
        if !is_local || !system::ask_to_close(holder.process, &self.private().join("lock")) {
            return Err(Error::OutOfReach(holder));
        }
        let deadline = Instant::now() + PATIENCE;
        while self.holder().is_some() {
            if Instant::now() > deadline {
                return Err(Error::OutOfReach(holder));
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(())
    }
}

#[cfg(unix)]
mod system {
    use std::fs;
    use std::path::Path;

    use rustix::process::{Pid, Signal, kill_process};

    pub fn whereabouts() -> (String, Option<String>) {
        let terminal = rustix::termios::ttyname(std::io::stdin(), Vec::new()).ok().and_then(|it| it.into_string().ok());
        (rustix::system::uname().nodename().to_string_lossy().into_owned(), terminal)
    }

    pub fn ask_to_close(process: u32, lock: &Path) -> bool {
        // The same number can mean another process in a container, so where it can be told, it must have the lock open.
        let lock = fs::canonicalize(lock).unwrap_or_default();
        let is_lock = |file: fs::DirEntry| fs::read_link(file.path()).is_ok_and(|target| target == lock);
        let has_it = fs::read_dir(format!("/proc/{process}/fd")).is_ok_and(|files| files.flatten().any(is_lock));
        let id = i32::try_from(process).ok().and_then(Pid::from_raw).filter(|_| has_it || !cfg!(target_os = "linux"));
        // A stopped process acts on the first signal only after the second.
        id.is_some_and(|id| kill_process(id, Signal::TERM).is_ok_and(|()| kill_process(id, Signal::CONT).is_ok()))
    }
}

#[cfg(not(unix))]
mod system {
    pub fn whereabouts() -> (String, Option<String>) {
        (std::env::var("COMPUTERNAME").unwrap_or_default(), None)
    }

    pub fn ask_to_close(_process: u32, _lock: &std::path::Path) -> bool {
        false
    }
}
