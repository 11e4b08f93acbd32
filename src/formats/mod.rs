//! Outside formats, one to a file. Nothing here touches the store.

mod plain;

pub use plain::{markdown, text};
