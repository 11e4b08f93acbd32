//! The chapter loop. Where it stands is read from the project each time, so it can stop anywhere and go on.
//!
//! A `Step` has a model do something and changes nothing. What comes of it is a `Move`, which either front end makes
//! as one operation.

mod continuity;
mod gate;
mod moves;
mod next;
mod passage;
mod reader;
mod recheck;
mod refusal;
pub mod roles;
mod steps;
mod stream;
mod unattended;

pub use continuity::{Violation, report, violations};
pub use moves::Move;
pub use next::{Next, Policy, UNFINISHED};
pub use passage::{Rewording, Site};
pub use reader::{ReaderVerdict, reader_verdicts, review};
pub use recheck::Recheck;
pub use steps::{Ending, Step, Stepped, Watcher};
pub use stream::{receive, tidied};
pub use unattended::{Reached, Unattended};

use crate::brief::Scene;
use crate::engine::{Analysis, flashback_to, outline_file};
use crate::project::Contents;
use roles::{Brief, Commission};

impl Analysis {
    /// The start of a chapter, from 1, that need not be written yet.
    fn scene<'a>(&self, number: u32, outline: &'a str, instruction: &'a str) -> Scene<'a> {
        let start = |number: u32| {
            self.book.chapters.get(number as usize - 1).map(|it| it.heading.unwrap_or(it.paragraphs.start))
        };
        let at = start(number).unwrap_or(self.book.paragraphs.len() as u32);
        let named =
            flashback_to(outline).filter(|&it| it < number).and_then(|it| if it == 0 { Some(0) } else { start(it) });
        let before = named.or(self.record.plot.scene_at(at).and_then(|scene| scene.before));
        Scene { chapter: number, at, before, outline, instruction, expected: "" }
    }

    /// What a writer of a chapter, from 1, would be sent.
    pub fn brief(&self, contents: &Contents, number: u32, instruction: &str) -> Brief {
        let scene = self.scene(number.max(1), contents.text(&outline_file(number)), instruction);
        roles::order(self.story(), scene, Commission::Chapter, usize::MAX).brief(self.story(), usize::MAX)
    }
}
