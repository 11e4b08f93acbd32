//! Tests of behaviour, through the binary. They are one crate so that it is linked once.

#[cfg(unix)]
mod bible;
#[cfg(unix)]
mod chapters;
mod commands;
#[cfg(unix)]
mod editing;
#[cfg(unix)]
mod history;
mod layers;
#[cfg(unix)]
mod look;
mod rules;
#[cfg(unix)]
mod safety;
mod support;
#[cfg(unix)]
mod terminal;
#[cfg(unix)]
mod workstation;
