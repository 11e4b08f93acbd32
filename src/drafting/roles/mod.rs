//! What the outliner, the writer and the critic are asked, and what is made of their answers.

mod briefing;
mod critic;
mod writer;

pub use briefing::Brief;
pub use critic::criticise;
pub use writer::{Commission, Proposal, fix, order, outline, propose, write, write_bare};
