//! Stories in and out: starting one, importing and exporting.

pub mod create;
mod demo;
pub mod export;
pub mod import;
#[cfg(test)]
mod tests;

pub use create::{new_story, save_copy};
pub use demo::demo;
pub use import::locate;
