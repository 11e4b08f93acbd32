//! The story bible: what can be looked at, and what can be changed. The command line and the workstation share both.

mod cast;
mod character;
mod decide;
mod entries;
mod facts;
mod pages;
mod plot_pages;
mod resolve;
mod review;

use anyhow::{Result, bail};
use clap::{Subcommand, ValueEnum};

use crate::engine::Analysis;
use crate::ledger::Point;
use crate::manuscript::{counted, one_line};
use crate::project::Contents;

pub use decide::{mark_intended, note_for};
pub use pages::{Row, Target, page};
pub use resolve::{Side, fixes, misread_side};
pub use review::reviews;

#[derive(Clone, Debug, PartialEq, Subcommand)]
pub enum View {
    /// The workstation's list of the other pages.
    #[command(skip)]
    Index,
    /// List the characters, places and things
    Cast,
    /// Show one of them: facts, descriptions, scenes, and where last seen
    About { entity: String },
    /// Show every fact, or those of one category
    Facts { category: Option<String> },
    /// Show all that holds between two characters, in each direction
    Between { one: String, other: String },
    /// Show a character's status, place, knowledge and wants, chapter by chapter
    State { entity: String },
    /// Show what changed in each chapter, or in one
    Log { chapter: Option<String> },
    /// List the borderline facts that wait for a decision, the most consequential first
    Review,
    /// List the findings by what they are about, with their ids
    Findings,
    /// Show who knows what, and from when
    Secrets,
    /// List the promises and threads
    Threads,
    /// List the facts and passages that rely on a fact
    Depends { entity: String, attribute: String },
    /// List every decision, with its id
    Decisions,
}

#[derive(Clone, Debug, PartialEq, Subcommand)]
pub enum Amendment {
    /// Add or change a fact. For a world rule: fact world rule "The harbour closes at dusk"
    Fact {
        entity: String,
        /// Such as eye_color, status, age, location, wants or "relation to NAME"
        attribute: String,
        value: String,
        #[arg(long)]
        lock: bool,
        /// It holds from this chapter on, and the earlier value until then
        #[arg(long, value_name = "CHAPTER", default_value = "", hide_default_value = true)]
        from: String,
        /// Phrases that go against it, separated by semicolons
        #[arg(long, value_name = "PHRASES", default_value = "", hide_default_value = true)]
        broken_by: String,
        /// Store it even though the record says otherwise
        #[arg(long)]
        replace: bool,
    },
    /// Take a fact out of the record
    Retire { entity: String, attribute: String },
    /// Make it critical to break a fact
    Lock {
        entity: String,
        attribute: String,
        #[arg(long)]
        off: bool,
    },
    /// Say that one fact rests on another. Write each as "Mara: rank"
    RestsOn { fact: String, on: String },
    /// Give someone another name that they go by
    Alias { entity: String, alias: String },
    /// Say that two entities are one
    Merge { entity: String, into: String },
    /// Say that an alias is really someone else
    Split { alias: String },
    /// Say what an entity is: character, place, organisation, object or other
    Kind { entity: String, kind: String },
    /// Rename someone in the prose and the record
    Rename { entity: String, to: String },
    /// Accept a review
    Confirm {
        id: String,
        /// With this value instead
        #[arg(long, default_value = "", hide_default_value = true)]
        value: String,
        /// Accept it even though the record says otherwise
        #[arg(long)]
        replace: bool,
    },
    /// Dismiss reviews or findings
    Dismiss {
        #[arg(required = true)]
        ids: Vec<String>,
    },
    /// Resolve a finding
    Resolve {
        id: String,
        how: Resolution,
        /// The reason, or whom the passage is about
        #[arg(default_value = "", hide_default_value = true)]
        text: String,
        /// It is the evidence that was misread, and not the later passage
        #[arg(long)]
        evidence: bool,
        /// It is the later passage that was misread, whichever seems likelier
        #[arg(long, conflicts_with = "evidence")]
        passage: bool,
    },
    /// Hide the findings of a rule, about an entity, or both
    #[command(group = clap::ArgGroup::new("what").required(true).multiple(true))]
    Mute {
        #[arg(long, group = "what")]
        rule: Option<String>,
        #[arg(long, group = "what")]
        entity: Option<String>,
    },
    /// Date a scene, or mark it as a flashback, dream or flash-forward
    Scene {
        /// A chapter, for its first scene, or some words in the scene
        scene: String,
        #[arg(default_value = "present")]
        kind: String,
        #[arg(long, default_value = "", hide_default_value = true)]
        date: String,
        /// It takes place just before this chapter
        #[arg(long, value_name = "CHAPTER", default_value = "", hide_default_value = true)]
        before: String,
    },
    /// Add or change a secret
    Secret {
        name: String,
        /// Words that give it away, separated by semicolons
        #[arg(long)]
        phrases: Option<String>,
        /// Who learns it when, as "Mara 0; Ionescu 14; Tom never"
        #[arg(long)]
        known: Option<String>,
        #[arg(long, value_name = "CHAPTER")]
        established: Option<String>,
    },
    /// Add or change a promise or thread
    Thread {
        text: String,
        #[arg(long, value_name = "CHAPTER")]
        planted: Option<String>,
        #[arg(long, value_name = "CHAPTER")]
        earliest: Option<String>,
        #[arg(long, value_name = "CHAPTER")]
        deadline: Option<String>,
        #[arg(long, value_name = "CHAPTER")]
        paid: Option<String>,
        /// Words that pay it off, separated by semicolons
        #[arg(long)]
        phrases: Option<String>,
    },
    /// Mark the book as finished, so that open threads are findings
    Finished {
        #[arg(long)]
        off: bool,
    },
    /// Name the earlier books of the series, in order
    Series { books: Vec<String> },
    /// Take back a decision, or remove any entry, by its id
    Reverse { id: String },
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Resolution {
    /// The passage does not say that
    Misread,
    /// The speaker, or the person meant, is someone else
    Person,
    /// The passage is a memory, dream or letter
    Frame,
    /// Take the offered fix to the prose
    Fix,
    /// The later passage is the right one
    Right,
    /// The story changes here
    Change,
    Intended,
}

/// The record says otherwise, and nothing was stored.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Clash(pub String);

/// One amendment being made.
struct Amender<'a> {
    contents: &'a mut Contents,
    analysis: &'a Analysis,
    /// The paragraph that "here" means.
    here: Option<u32>,
}

impl Amendment {
    /// Whether it changes the prose, and so is shown first.
    pub fn needs_preview(&self) -> bool {
        matches!(self, Amendment::Rename { .. } | Amendment::Resolve { how: Resolution::Fix, .. })
    }

    /// What relies on the fact that it changes, if it changes one.
    pub fn relying(&self, analysis: &Analysis) -> Option<pages::Page> {
        let (Amendment::Fact { entity, attribute, .. } | Amendment::Retire { entity, attribute }) = self else {
            return None;
        };
        page(analysis, &View::Depends { entity: entity.clone(), attribute: attribute.clone() }).ok()
    }

    pub fn overriding(mut self) -> Amendment {
        if let Amendment::Fact { replace, .. } | Amendment::Confirm { replace, .. } = &mut self {
            *replace = true;
        }
        self
    }

    /// Changes `contents`, and says what it did. On an error they are not to be used.
    pub fn make(&self, contents: &mut Contents, analysis: &Analysis, here: Option<u32>) -> Result<String> {
        let mut amender = Amender { contents, analysis, here };
        let what = match self {
            Amendment::Fact { .. } | Amendment::Retire { .. } | Amendment::Lock { .. } => amender.amend_fact(self)?,
            Amendment::RestsOn { fact, on } => amender.rest_on(fact, on)?,
            Amendment::Alias { entity, alias } => amender.alias(entity, alias)?,
            Amendment::Merge { entity, into } => amender.merge(entity, into)?,
            Amendment::Split { alias } => amender.split(alias)?,
            Amendment::Kind { entity, kind } => amender.set_kind(entity, kind)?,
            Amendment::Rename { entity, to } => amender.rename(entity, to)?,
            Amendment::Confirm { id, value, replace } => amender.confirm(id, value, *replace)?,
            Amendment::Dismiss { ids } => amender.dismiss(ids)?,
            Amendment::Resolve { id, how, text, evidence, passage } => {
                let is_open = *how == Resolution::Misread && !passage;
                let blames_evidence = is_open && misread_side(analysis, amender.finding(id)?) == Some(Side::Evidence);
                amender.resolve(id, *how, text, *evidence || blames_evidence)?
            }
            Amendment::Mute { rule, entity } => amender.mute(rule.as_deref(), entity.as_deref())?,
            Amendment::Scene { .. } | Amendment::Secret { .. } | Amendment::Thread { .. } => {
                amender.amend_plot(self)?
            }
            Amendment::Finished { off } => {
                amender.contents.set_in_manifest("finished", (!off).into())?;
                format!("Mark the book as {}finished", if *off { "un" } else { "" })
            }
            Amendment::Series { books } => {
                amender.contents.set_in_manifest("earlier_books", books.iter().collect())?;
                format!("Start from {}", counted(books.len(), "earlier book"))
            }
            Amendment::Reverse { id } if amender.contents.discard(id)? => "Remove an entry from the record".into(),
            Amendment::Reverse { id } => bail!("no entry has the id `{id}`. `bible PATH decisions` lists them"),
        };
        Ok(one_line(&what))
    }
}

impl Amender<'_> {
    /// `None` for a blank. A chapter that is written is held by its words, so that it can move.
    fn point(&self, text: &str) -> Result<Option<Point>> {
        let (book, text) = (&self.analysis.book, text.trim());
        if text.is_empty() {
            return Ok(None);
        }
        let chapter = self.analysis.chapter(text);
        let first = chapter.as_ref().ok().and_then(|&at| book.chapters[at].paragraphs.clone().next());
        let paragraph = first.or(self.here.filter(|&at| text == "here" && (at as usize) < book.paragraphs.len()));
        match (paragraph, text.parse()) {
            (Some(paragraph), _) => Ok(Some(Point::at(book, book.opening(paragraph)))),
            (None, Ok(number)) => Ok(Some(Point::Chapter(number))),
            _ => match book.find(text).first() {
                Some(&words) => Ok(Some(Point::at(book, book.sentence_around(words)))),
                None => chapter.map(|at| Some(Point::Chapter(at as u32 + 1))),
            },
        }
    }
}

fn phrases(text: &str) -> Vec<String> {
    text.split(';').map(one_line).filter(|phrase| !phrase.is_empty()).collect()
}
