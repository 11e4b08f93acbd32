//! Tests of behaviour, through the binary. They are one crate so that it is linked once.

mod commands;
mod layers;
mod rules;
mod support;
#[cfg(unix)]
mod terminal;
#[cfg(unix)]
mod workstation;
