//! The only module that knows sled and bincode.
//!
//! bincode has no field names, so a released type is frozen: a new shape is a new variant of `Stored`, added last.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::history::Operation;
use super::{Error, Files, Result};

#[derive(Serialize, Deserialize)]
enum Stored<T> {
    V1(T),
}

/// A damaged length must not make the decoder ask for all the memory there is.
const LARGEST_VALUE: usize = 1 << 30;

pub fn encode<T: Serialize>(value: &T) -> Result<Vec<u8>> {
    bincode::serde::encode_to_vec(Stored::V1(value), bincode::config::standard()).map_err(failed)
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    match bincode::serde::decode_from_slice(bytes, bincode::config::standard().with_limit::<LARGEST_VALUE>()) {
        Ok((Stored::V1(value), used)) if used == bytes.len() => Ok(value),
        _ => Err(failed("a stored value is damaged")),
    }
}

fn failed(cause: impl ToString) -> Error {
    Error::Store(cause.to_string())
}

pub struct Store {
    db: sled::Db,
    /// By number, from 1.
    operations: sled::Tree,
    /// By the number of the operation that they come just before: each file's name and hash.
    snapshots: sled::Tree,
    /// File contents, by hash.
    blobs: sled::Tree,
}

fn number(key: &[u8]) -> Result<u64> {
    Ok(u64::from_be_bytes(key.try_into().map_err(failed)?))
}

impl Store {
    pub fn open(path: &Path) -> Result<Store> {
        // With no flushing thread the program is wholly idle between keys.
        let db = sled::Config::new().path(path).cache_capacity(16 << 20).flush_every_ms(None).open().map_err(failed)?;
        let tree = |name: &str| db.open_tree(name).map_err(failed);
        Ok(Store { operations: tree("operations")?, snapshots: tree("snapshots")?, blobs: tree("blobs")?, db })
    }

    pub fn put(&self, id: u64, operation: &Operation) -> Result<()> {
        self.operations.insert(id.to_be_bytes(), encode(operation)?).map_err(failed)?;
        self.db.flush().map(drop).map_err(failed)
    }

    pub fn get(&self, id: u64) -> Result<Option<Operation>> {
        self.operations.get(id.to_be_bytes()).map_err(failed)?.map(|bytes| decode(&bytes)).transpose()
    }

    pub fn operations_from(&self, first: u64) -> impl DoubleEndedIterator<Item = Result<(u64, Operation)>> {
        self.operations.range(first.to_be_bytes()..).map(|row| {
            let (key, bytes) = row.map_err(failed)?;
            Ok((number(&key)?, decode(&bytes)?))
        })
    }

    pub fn put_snapshot(&self, before: u64, files: &Files) -> Result<()> {
        let mut listing: Vec<(&String, Vec<u8>)> = Vec::new();
        for (name, bytes) in files {
            let hash = Sha256::digest(bytes).to_vec();
            if !self.blobs.contains_key(&hash).map_err(failed)? {
                self.blobs.insert(&hash, bytes.as_slice()).map_err(failed)?;
            }
            listing.push((name, hash));
        }
        self.snapshots.insert(before.to_be_bytes(), encode(&listing)?).map_err(failed)?;
        self.db.flush().map(drop).map_err(failed)
    }

    pub fn last_snapshot(&self) -> Result<Option<(u64, Files)>> {
        let Some((key, listing)) = self.snapshots.last().map_err(failed)? else { return Ok(None) };
        let file = |(name, hash): (String, Vec<u8>)| {
            let bytes = self.blobs.get(&hash).map_err(failed)?.filter(|bytes| Sha256::digest(bytes).as_slice() == hash);
            Ok((name, bytes.ok_or_else(|| failed("a stored file is damaged"))?.to_vec()))
        };
        let files = decode::<Vec<(String, Vec<u8>)>>(&listing)?.into_iter().map(file).collect::<Result<Files>>()?;
        Ok(Some((number(&key)?, files)))
    }
}
