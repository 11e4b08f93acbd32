//! Outside formats, one to a file. Nothing here touches the store.

pub mod card;
mod plain;
pub mod world_info;

pub use plain::{markdown, text};
