//! Interactive fiction. The branch being played is ordinary chapters, so the record is always that of the page.

mod memory;
mod narrator;
mod page;
mod scene;
mod start;
mod telling;

pub use memory::{Memory, Remembered, better_form};
pub use page::{Fork, Manner, PageChange, Takes, as_novel, lay_out, strike_moves, takes, tree};
pub use start::{Beginning, OPENINGS, begin};
pub use telling::{Cue, narrate, update};

#[cfg(test)]
mod tests;
