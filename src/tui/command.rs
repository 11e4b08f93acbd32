//! What a component, a key or a dialog asks the workstation to do. Each is a plain value.

use std::any::Any;
use std::path::PathBuf;
use std::rc::Rc;

use crossterm::event::KeyEvent;

use super::actions::Action;
use super::outline::Spot;
use crate::brief::Card;
use crate::engine::Analysis;
use crate::exchange::import::Import;
use crate::ledger::{Entry, Passage};
use crate::manuscript::{Edit, Manuscript};
use crate::play::{Beginning, Memory};

#[derive(Clone)]
pub enum Command {
    Nothing,
    /// For the one component whose `Msg` it is.
    Send(Rc<dyn Any>),
    /// For every component.
    Tell(News),
    /// As if its key had been pressed.
    Act(Action),
    /// The same, once its pane has the focus.
    Choose(Action),
    Key(KeyEvent),
    OpenPalette,
    Jump(Spot),
    Leave(Box<Next>),
}

impl Command {
    pub fn visit(book: &Manuscript, passage: Option<Passage>) -> Command {
        passage.map_or(Command::Nothing, |passage| Command::Jump(Spot::of(book, passage)))
    }
}

/// Marks the type of a component's messages, which can then be made into commands.
pub trait Message: Any {}

/// For a component that only shows things, and is sent nothing.
impl Message for std::convert::Infallible {}

impl<M: Message> From<M> for Command {
    fn from(message: M) -> Command {
        Command::Send(Rc::new(message))
    }
}

impl From<Next> for Command {
    fn from(next: Next) -> Command {
        Command::Leave(Box::new(next))
    }
}

/// What has happened, for any component that cares.
#[derive(Clone)]
pub enum News {
    /// Something other than typing has changed the story. Each file of the book that differs comes with its edits.
    TextReplaced(Rc<[(String, Vec<Edit>)]>),
    Looked(Rc<Look>),
    /// Something was asked for that needs a model, and none is set up.
    ModelNeeded,
    /// A change to the record has been made or given up, so the page that it was asked from can come back.
    Amended,
    /// Once for each pass of the loop.
    Tick,
}

/// What is true at the cursor.
#[derive(Default)]
pub struct Look {
    pub card: Card,
    pub journal: Vec<Entry>,
    /// Only a played story has this.
    pub memory: Option<Memory>,
}

impl Look {
    pub fn at(analysis: &Analysis, paragraph: u32) -> Look {
        let mut look = Look { journal: analysis.journal(paragraph), ..Look::default() };
        look.card = analysis.card(&look.journal, paragraph);
        if analysis.book.options().journal_is_memory {
            // It is the narrator's memory for the next scene, wherever the cursor is.
            let memory = look.memory.insert(analysis.memory(None));
            look.journal = memory.entries.iter().map(|it| it.entry.clone()).collect();
        }
        look
    }
}

/// What only the holder of the terminal can do.
pub enum TerminalEffect {
    Copy(String),
    Redraw,
    EditFile { path: PathBuf, line: usize },
    EditText { text: String, line: usize },
    EditConfig,
}

/// What to open next.
#[derive(Clone, Debug, PartialEq)]
pub enum Next {
    Demo,
    Open(PathBuf),
    New(PathBuf),
    Play(PathBuf, Beginning),
    /// A manuscript is opened, and its split shown, before it is imported into this folder.
    Preview(Import, PathBuf),
    Import(Import, PathBuf),
    Quit,
}
