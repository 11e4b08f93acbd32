//! Writes that either happen whole or leave the old file in place, with its owner, its mode and its other names.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::access;

pub const DRAFT_PREFIX: &str = ".throughline-";

/// New bytes, synced beside the file that they are for.
pub struct Draft<'a> {
    file: NamedTempFile,
    path: PathBuf,
    bytes: &'a [u8],
    /// A rename would cost the file its owner or a hard link.
    goes_in_place: bool,
}

impl<'a> Draft<'a> {
    pub fn beside(path: &Path, bytes: &'a [u8]) -> io::Result<Draft<'a>> {
        Draft::make(path, bytes, false)
    }

    fn make(path: &Path, bytes: &'a [u8], is_private: bool) -> io::Result<Draft<'a>> {
        trip(path, Moment::Drafting)?;
        // A link is written through, not replaced.
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        fs::create_dir_all(folder_of(&path))?;
        let old = fs::metadata(&path).ok();
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        let create = |name: &Path| access::create(name, is_private || old.is_some());
        let mut file = tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder_of(&path), create)?;
        file.as_file_mut().write_all(bytes)?;
        let mut goes_in_place = false;
        if let Some(old) = old {
            goes_in_place = access::is_shared(&old) || access::give_owner(file.as_file(), &old).is_err();
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file().sync_all()?;
        Ok(Draft { file, path, bytes, goes_in_place })
    }

    pub fn land(self) -> io::Result<()> {
        trip(&self.path, Moment::Landing)?;
        if self.goes_in_place {
            return overwrite(&self.path, self.bytes);
        }
        self.file.persist(&self.path)?;
        // Not every system can sync a folder, and the rename has happened either way.
        let _ = File::open(folder_of(&self.path)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn overwrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    // It grows first, so that a full disk is met before any old byte has gone.
    let length = file.seek(io::SeekFrom::End(0))?;
    let (within, beyond) = bytes.split_at(bytes.len().min(length as usize));
    file.write_all(beyond).inspect_err(|_| drop(file.set_len(length)))?;
    file.rewind()?;
    file.write_all(within)?;
    file.set_len(bytes.len() as u64)?;
    file.sync_all()
}

pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    Draft::beside(path, bytes)?.land()
}

/// A new file can be read by its owner alone.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    Draft::make(path, bytes, true)?.land()
}

/// A file that is not there is no error.
pub fn remove(path: &Path) -> io::Result<()> {
    trip(path, Moment::Landing)?;
    fs::remove_file(path).or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    Drafting,
    Landing,
}

#[cfg(test)]
pub type Trip = Box<dyn FnMut(&Path, Moment) -> io::Result<()>>;

#[cfg(test)]
thread_local! {
    /// Lets a test fail a write of its own thread's, or act just before it.
    pub static TRIP: std::cell::RefCell<Option<Trip>> = const { std::cell::RefCell::new(None) };
}

#[cfg(test)]
pub fn trip(path: &Path, moment: Moment) -> io::Result<()> {
    TRIP.with_borrow_mut(|trip| trip.as_mut().map_or(Ok(()), |trip| trip(path, moment)))
}

#[cfg(not(test))]
pub fn trip(_: &Path, _: Moment) -> io::Result<()> {
    Ok(())
}
