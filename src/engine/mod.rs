//! An open story: its unsaved text, its latest analysis, and the commands that change it.
//!
//! A `Session` does no I/O and never waits. It asks for `Job`s, which `Workers` do on other threads, and is then given
//! their `JobReport`s. Nothing here knows of the screen, or of any one feature.

mod analysis;
mod command;
mod draft;
mod jobs;
mod lore_facts;
mod notes;
mod one_shot;
pub mod panics;
mod reading;
mod saver;
mod series;
mod session;
#[cfg(test)]
mod tests;
mod workers;

pub use analysis::{Analysis, CANNOT_SEE, NOT_ENGLISH, WORLD};
pub use command::{Command, Refusal, Update};
pub use draft::{DraftStatus, Stage, assemble, draft_file, flashback_marks, flashback_to, outline_file};
pub use jobs::{Job, JobReport, Store};
#[cfg(test)]
pub use jobs::{ReadJob, WriteJob};
pub use lore_facts::character_of;
pub use one_shot::{commit, snapshot};
pub use reading::yield_to_typing;
#[cfg(test)]
pub use saver::Saver;
pub use session::Session;
pub use workers::Workers;
