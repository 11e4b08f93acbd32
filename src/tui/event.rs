//! All that can wake the loop.

use super::tasks::task::TaskReport;
use crate::engine::JobReport;

pub type Events = tokio::sync::mpsc::UnboundedSender<Event>;

pub enum Event {
    Input(crossterm::event::Event),
    Hangup,
    Interrupt,
    Redraw,
    /// A program that had the terminal has ended.
    Returned(std::io::Result<std::process::ExitStatus>),
    Engine(Box<JobReport>),
    /// From the model's task with this id.
    Task(u64, TaskReport),
}
