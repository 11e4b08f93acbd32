//! The only module that knows sled and bincode.
//!
//! bincode has no field names, so a released type is frozen: a new shape is a new variant of `Stored`, added last.

use std::fs::{File, TryLockError};
use std::io::ErrorKind;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::history::Operation;
use super::{Error, Files, Result, atomic};

#[derive(Serialize, Deserialize)]
enum Stored<T> {
    V1(T),
}

/// A damaged length must not make the decoder ask for all the memory there is.
const LARGEST_VALUE: usize = 1 << 30;

pub fn encode<T: Serialize>(value: &T) -> Result<Vec<u8>> {
    to_bytes(&Stored::V1(value))
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    from_bytes(bytes).map(|Stored::V1(value)| value)
}

/// These two are for an enum that has its own variant for each shape.
pub fn to_bytes<T: Serialize>(value: &T) -> Result<Vec<u8>> {
    bincode::serde::encode_to_vec(value, bincode::config::standard()).map_err(failed)
}

pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    match bincode::serde::decode_from_slice(bytes, bincode::config::standard().with_limit::<LARGEST_VALUE>()) {
        Ok((value, used)) if used == bytes.len() => Ok(value),
        _ => Err(failed("a stored value is damaged")),
    }
}

fn failed(cause: impl ToString) -> Error {
    Error::Store(cause.to_string())
}

/// After an error in one of its own threads, sled can wait for ever.
const PATIENCE: Duration = Duration::from_secs(10);

const CLOSES_WITHIN: Duration = Duration::from_secs(5);

pub struct Store {
    path: PathBuf,
    db: sled::Db,
    /// By number, from 1.
    operations: sled::Tree,
    /// By the number of the operation that they come just before: each file's name and hash.
    snapshots: sled::Tree,
}

fn number(key: &[u8]) -> Result<u64> {
    Ok(u64::from_be_bytes(key.try_into().map_err(failed)?))
}

/// A full or read-only disk is not damage, and must not get the store set aside.
fn refused(path: &Path) -> impl Fn(sled::Error) -> Error {
    use ErrorKind::{FileTooLarge, PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
    move |error| match error {
        sled::Error::Io(cause)
            if matches!(
                cause.kind(),
                StorageFull | QuotaExceeded | FileTooLarge | PermissionDenied | ReadOnlyFilesystem
            ) || cause.to_string().contains("could not acquire lock") =>
        {
            // sled wraps the cause in its own debugging text.
            Error::StoreUnwritable { path: path.to_owned(), cause: cause.kind().into() }
        }
        other => failed(other),
    }
}

/// sled's own threads may hold a store for a moment after it has been dropped.
pub fn wait_until_closed(path: &Path) {
    let deadline = Instant::now() + CLOSES_WITHIN;
    let is_held = || File::open(path.join("db")).is_ok_and(|db| matches!(db.try_lock(), Err(TryLockError::WouldBlock)));
    while is_held() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(5));
    }
}

impl Store {
    pub fn open(path: &Path) -> Result<Store> {
        // A kill can leave one of sled's own snapshots half-written, which it would take for damage. Its log has the same.
        let entries = std::fs::read_dir(path).into_iter().flatten().flatten().map(|it| it.path());
        for it in entries.filter(|it| it.extension().is_some_and(|it| it == "generating")) {
            let _ = std::fs::remove_file(it);
        }
        // With no flushing thread the program is wholly idle between keys.
        let config = sled::Config::new().path(path).cache_capacity(16 << 20).flush_every_ms(None);
        let db = config.open().map_err(refused(path))?;
        let tree = |name: &str| db.open_tree(name).map_err(refused(path));
        let (operations, snapshots) = (tree("operations")?, tree("snapshots")?);
        Ok(Store { path: path.to_owned(), operations, snapshots, db })
    }

    /// Writes and syncs on a thread of its own, so that a store that hangs cannot stop the text from being saved.
    fn write(&self, tree: &sled::Tree, key: Vec<u8>, value: Vec<u8>) -> Result<()> {
        atomic::trip(&self.path, atomic::Moment::Landing).map_err(failed)?;
        let (db, tree, (done, outcome)) = (self.db.clone(), tree.clone(), std::sync::mpsc::channel());
        std::thread::spawn(move || {
            let written = tree.insert(key, value).and_then(|_| db.flush());
            // Before the answer, or the store might still be open when it is next opened.
            drop((db, tree));
            done.send(written)
        });
        let written = outcome.recv_timeout(PATIENCE).map_err(|_| failed("it has stopped answering"))?;
        written.map(drop).map_err(refused(&self.path))
    }

    pub fn put(&self, id: u64, operation: &Operation) -> Result<()> {
        self.write(&self.operations, id.to_be_bytes().into(), encode(operation)?)
    }

    pub fn get(&self, id: u64) -> Result<Option<Operation>> {
        self.operations.get(id.to_be_bytes()).map_err(failed)?.map(|bytes| decode(&bytes)).transpose()
    }

    pub fn operations(&self, ids: RangeInclusive<u64>) -> impl DoubleEndedIterator<Item = Result<(u64, Operation)>> {
        self.operations.range(ids.start().to_be_bytes()..=ids.end().to_be_bytes()).map(|row| {
            let (key, bytes) = row.map_err(failed)?;
            Ok((number(&key)?, decode(&bytes)?))
        })
    }

    /// A snapshot's files lie beside the database, by hash. Inside it, sled would keep several copies of each.
    fn text_path(&self, hash: &[u8]) -> PathBuf {
        self.path.join("texts").join(hash.iter().map(|byte| format!("{byte:02x}")).collect::<String>())
    }

    pub fn put_snapshot(&self, before: u64, files: &Files) -> Result<()> {
        let mut listing: Vec<(&String, Vec<u8>)> = Vec::new();
        for (name, bytes) in files {
            let hash = Sha256::digest(bytes).to_vec();
            let path = self.text_path(&hash);
            if !path.exists() {
                atomic::write(&path, bytes).map_err(|cause| Error::StoreUnwritable { path: path.clone(), cause })?;
            }
            listing.push((name, hash));
        }
        self.write(&self.snapshots, before.to_be_bytes().into(), encode(&listing)?)
    }

    /// The last snapshot that comes before an operation, and the number of the first operation after it.
    pub fn snapshot_before(&self, id: u64) -> Result<Option<(u64, Files)>> {
        let last = self.snapshots.range(..=id.to_be_bytes()).next_back().transpose().map_err(failed)?;
        let Some((key, listing)) = last else { return Ok(None) };
        let file = |(name, hash): (String, Vec<u8>)| {
            let bytes =
                std::fs::read(self.text_path(&hash)).ok().filter(|bytes| Sha256::digest(bytes).as_slice() == hash);
            Ok((name, bytes.ok_or_else(|| failed("a stored file is damaged"))?))
        };
        let files = decode::<Vec<(String, Vec<u8>)>>(&listing)?.into_iter().map(file).collect::<Result<Files>>()?;
        Ok(Some((number(&key)?, files)))
    }
}
