//! How much of the book models have been through as it now stands.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::engine::Analysis;
use crate::ledger::{Covering, covering};
use crate::manuscript::{Chunk, Manuscript, capitalise};
use crate::project::Contents;

/// Chapters count from 0.
#[derive(Clone, Debug, Default)]
pub struct Covered {
    pub models: BTreeSet<String>,
    /// Edited since a model went through them.
    pub changed: BTreeSet<usize>,
    pub untouched: BTreeSet<usize>,
    /// What the models said with a quote that is not in the text.
    pub dropped: usize,
}

impl Covered {
    fn by<T: Covering>(all: &[Arc<T>], book: &Manuscript, chunks: &[Chunk]) -> Covered {
        let mut covered = Covered::default();
        for (chunk, own) in chunks.iter().zip(covering(all, book, chunks)) {
            covered.models.extend(own.iter().map(|it| it.of().model.clone()));
            match own.first().map(|it| it.of()) {
                Some(of) if of.text == chunk.id => covered.dropped = covered.dropped.saturating_add(of.dropped),
                Some(_) => drop(covered.changed.insert(chunk.chapter)),
                None => drop(covered.untouched.insert(chunk.chapter)),
            }
        }
        covered
    }

    /// `done` is "read" or "judged". `None` if no model has done any of it.
    fn describe(&self, book: &Manuscript, done: &str) -> Option<String> {
        let models = Some(Vec::from_iter(self.models.iter().cloned()).join(" and ")).filter(|it| !it.is_empty())?;
        let list = |words: &str, chapters: &BTreeSet<usize>| {
            if chapters.is_empty() { String::new() } else { format!(" {words}: {}.", chapter_list(book, chapters)) }
        };
        let (changed, untouched) = (
            list(&format!("Changed since a model {done} them"), &self.changed),
            list(&format!("Not {done}"), &self.untouched),
        );
        Some(format!("{} by {models}.{changed}{untouched}", capitalise(done)))
    }
}

/// "Prologue, chapter 3 to chapter 7".
pub fn chapter_list(book: &Manuscript, chapters: &BTreeSet<usize>) -> String {
    let (all, label) = (Vec::from_iter(chapters.iter().copied()), |at: &usize| book.chapter_label(*at as u32 + 1));
    let runs = all.chunk_by(|a, b| a + 1 == *b).flat_map(|run| match run {
        [first, _, _, _, .., last] => vec![format!("{} to {}", label(first), label(last))],
        _ => run.iter().map(label).collect(),
    });
    runs.collect::<Vec<_>>().join(", ")
}

/// More chunks than this are not read unasked, even if all were edited just now.
const MOST_UNASKED: usize = 5;

/// The chapters that a model is to read unasked, and how many others it has not read. Unasked are those written since
/// the story was `given`, and a few stragglers of a book that has been read; never the one that the author is in.
pub fn backlog(contents: &Contents, given: &Contents, current: Option<usize>) -> (BTreeSet<usize>, usize) {
    let [now, then] = [contents, given].map(|it| Manuscript::new(it.work().files).chunks());
    let readings = &contents.models.readings;
    let unread: Vec<&Chunk> = now.iter().filter(|it| readings.iter().all(|own| own.of.text != it.id)).collect();
    let are_stragglers = !readings.is_empty() && unread.len() <= MOST_UNASKED && 2 * unread.len() <= now.len();
    let is_new = |it: &&&Chunk| are_stragglers || then.iter().all(|old| old.id != it.id);
    let (new, old): (Vec<&&Chunk>, Vec<&&Chunk>) = unread.iter().partition(is_new);
    let chapters = |own: &[&&Chunk]| own.iter().map(|it| it.chapter).collect::<BTreeSet<_>>();
    if new.len() > MOST_UNASKED {
        (BTreeSet::new(), chapters(&[new, old].concat()).len())
    } else {
        (chapters(&new).into_iter().filter(|at| Some(*at) != current).collect(), chapters(&old).len())
    }
}

impl Analysis {
    /// By reading, and by judging.
    pub fn covered(&self) -> [Covered; 2] {
        let (book, work, chunks) = (&self.book, &self.work.models, self.book.chunks());
        [Covered::by(&work.readings, book, &chunks), Covered::by(&work.judgements, book, &chunks)]
    }

    /// What a report says of the models' work. Nothing if there is none.
    pub fn models_said(&self) -> Vec<String> {
        let work = &self.work.models;
        if work.readings.is_empty() && work.judgements.is_empty() {
            return Vec::new();
        }
        self.covered().iter().zip(["read", "judged"]).filter_map(|(it, done)| it.describe(&self.book, done)).collect()
    }
}
