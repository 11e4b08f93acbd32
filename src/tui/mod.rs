//! The workstation: one loop of event, command, update, draw. It shows an `engine::Session` through components.

mod actions;
mod canvas;
mod colour;
mod command;
mod component;
mod components;
mod context;
mod dialog;
mod difference;
mod draft;
mod editor;
mod event;
mod examine;
mod external;
mod finding_list;
mod focus;
mod fuzzy;
mod keymap;
mod main_loop;
mod outline;
mod settings;
mod tasks;
mod terminal;
mod text;
mod theme;
mod workstation;

pub use examine::surroundings;
pub use main_loop::{open, open_demo};
