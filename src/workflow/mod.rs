//! The use cases, shared by the workstation and the command line. Nothing here touches the screen.

mod analyse;
pub mod bench;
pub mod bible;
mod chapters;
mod create;
mod decide;
mod demo;
pub mod doctor;
pub mod export;
pub mod files;
pub mod import;
pub mod insight;
mod lore_facts;
pub mod models;
mod notes;
pub mod play;
pub mod report;
mod series;
mod timeline;
pub mod writing;

pub use analyse::{Analysis, CANNOT_SEE, NOT_ENGLISH};
pub use chapters::{NewChapter, Reshape, reshape};
pub use create::{new_story, save_copy};
pub use decide::{mark_intended, note_for};
pub use demo::demo;
pub use import::locate;

#[cfg(test)]
mod tests;
