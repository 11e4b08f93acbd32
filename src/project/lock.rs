//! One writer at a time. The system drops the lock when its holder ends, however that happens.

use std::fs::{self, File, TryLockError};
use std::path::Path;

use super::{Error, Result, unwritable};

pub struct Lock {
    _held: File,
}

impl Lock {
    pub fn take(private: &Path) -> Result<Lock> {
        // The holder's name has its own file, since some systems let nobody read a locked one.
        let (path, holder) = (private.join("lock"), private.join("holder"));
        let file = File::options().create(true).append(true).open(&path).map_err(unwritable(&path))?;
        match file.try_lock() {
            Ok(()) => fs::write(&holder, format!("process {}", std::process::id())).map_err(unwritable(&holder))?,
            Err(TryLockError::WouldBlock) => {
                return Err(Error::Held(fs::read_to_string(&holder).unwrap_or_else(|_| "an unknown process".into())));
            }
            Err(TryLockError::Error(error)) => return Err(unwritable(&path)(error)),
        }
        Ok(Lock { _held: file })
    }
}
