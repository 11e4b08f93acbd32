//! Interactive fiction. The branch being played is ordinary chapters, so the record is always that of the page.

mod memory;
mod page;
mod start;
mod telling;

pub use memory::{Memory, Recall, Remembered, better_form};
pub use page::{Fork, Going, Manner, as_novel, strike_moves, takes, tree};
pub use start::{Beginning, OPENINGS, begin, bring_in, lore_in};
pub use telling::{Cue, narrate, update};

#[cfg(test)]
mod tests;
