//! throughline is a program, not a library: `run` is all that this crate makes public.
//!
//! Each module imports only from those declared before it.

mod log;

mod manuscript;

mod ledger;

mod reader;

mod check;

mod brief;

mod llm;

mod roles;

mod project;

mod formats;

mod workflow;

mod tui;

mod cli;

pub use cli::run;
