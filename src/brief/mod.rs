//! The record, put into words for one point of the story: the state card and the journal. No I/O.

mod card;
mod journal;
mod wording;

pub use card::{Card, CardLine};
pub use journal::journal;
pub use wording::when;
