//! What a model can be set to do, and what can come of it.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::benching::{Benched, Benching};
use crate::deep_check::{Estimate, Study};
use crate::drafting::{Ending, Rewording, Site, Step, Stepped};
use crate::engine::{Analysis, DraftStatus, draft_file, outline_file};
use crate::exchange::export::{Export, Exported};
use crate::formats::chart::Chart;
use crate::llm::{Profile, Usage};
use crate::play;
use crate::project::{Contents, Folder, ModelSettings};
use crate::reader::Reader;

pub enum Task {
    List(Profile),
    Try(Profile),
    Spending,
    Estimate(Study),
    Study(Study),
    Step {
        step: Step,
        instruction: String,
    },
    Passage {
        site: Site,
        instruction: String,
    },
    Reword {
        finding: String,
        whole: bool,
    },
    /// Has the critic score these chapters, or with none all that need it.
    Review(Vec<usize>),
    Export(Export),
    Insight(Arc<Analysis>),
    Bench {
        benching: Benching,
        spends: bool,
    },
    Narrate(play::Cue),
    /// Brings a played story's journal up to its page, with the reader that the last update left warm.
    Update(Arc<Mutex<Reader>>),
    /// Reads what has been written since `since`, but for the chapter that the author is in.
    CatchUp {
        since: Contents,
        current: Option<usize>,
    },
}

impl Task {
    /// The file that its text will arrive in, and whether that only adds to the author's.
    pub fn stream(&self, contents: &Contents) -> Option<(String, bool)> {
        match self {
            Task::Step { step: Step::Outline, .. } => Some((outline_file(DraftStatus::now(contents).number), false)),
            Task::Step { step: Step::Draft | Step::Fix(_), .. } => {
                Some((draft_file(DraftStatus::now(contents).number), false))
            }
            Task::Narrate(_) => Some((contents.work().files.pop()?.name, true)),
            Task::Passage { site, .. } => Some((site.file.clone(), site.bytes.is_empty())),
            _ => None,
        }
    }
}

pub struct ModelJob {
    pub id: u64,
    pub task: Task,
    pub folder: Folder,
    pub contents: Contents,
    pub settings: ModelSettings,
    pub tally: Tally,
}

pub enum TaskJob {
    Start(Box<ModelJob>),
    Stop(u64),
}

pub enum TaskReport {
    Status(String),
    /// All that a file would hold if the model stopped now.
    Streamed {
        file: String,
        text: String,
    },
    Ended(Box<Outcome>),
}

pub type TaskReporter = Arc<dyn Fn(u64, TaskReport) + Send + Sync>;

/// The usage and the time of the tasks that one key has led to.
pub type Tally = Arc<Mutex<(Usage, Duration)>>;

/// How a task ended.
pub enum Outcome {
    Listed(Profile, Result<Vec<String>, String>),
    Tried(Profile, Result<String, String>),
    Spending(Vec<String>),
    Estimated(Study, Estimate),
    /// Chapters that no model has read, and that are too many to read unasked.
    Unread(usize),
    /// These four come with what they cost.
    Stepped(Stepped, String),
    Passage(Rewording, String),
    Reworded(Rewording, String),
    Reviewed(Ending, String),
    Exported(Export, Exported),
    Insight(Arc<Analysis>, Vec<Chart>),
    Benched(Benched),
    /// With whatever the player should know of the reply.
    Narrated(Rewording, String),
    Updated(Ending),
    Said(String),
    Failed(String),
    Nothing,
}
