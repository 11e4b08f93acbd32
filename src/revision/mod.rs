//! Reshaping the book: its chapters, and the files that hold them.

mod chapters;
pub mod files;

pub use chapters::{NewChapter, Reshape, reshape};
