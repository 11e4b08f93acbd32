//! From a story's files to its analysis. Nothing here knows of the screen, or of any one feature.

mod analysis;
mod draft;
mod lore_facts;
mod notes;
mod series;

pub use analysis::{Analysis, CANNOT_SEE, NOT_ENGLISH, WORLD};
pub use draft::{DraftStatus, Stage, assemble, draft_file, flashback_marks, flashback_to, outline_file};
pub use lore_facts::character_of;
