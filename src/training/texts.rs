//! The texts that are trained on: those of the manifest, and the examples beside the patterns.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::FOLDS;
use super::labels::{Labels, hash};
use crate::manuscript::{Listing, Manuscript, SourceFile};
use crate::reader::{Reader, patterns};

pub struct Text {
    pub name: String,
    /// The group that it is held out with. An example's is past the last, so that it is never held out.
    pub fold: usize,
    pub book: Manuscript,
    pub labels: Arc<Labels>,
    pub reader: Reader,
}

fn text(name: &str, fold: usize, prose: String, labels: impl FnOnce(&Manuscript) -> Labels) -> Text {
    let book = Manuscript::new(vec![SourceFile::new(name, prose, Listing::Unlisted)]);
    Text { name: name.into(), fold, labels: Arc::new(labels(&book)), book, reader: Reader::default() }
}

pub fn load(training: &Path, public: &Path) -> Result<Vec<Text>> {
    let manifest = std::fs::read_to_string(training.join("manifest.tsv")).context("cannot read the manifest")?;
    let mut texts = Vec::new();
    for (row, line) in manifest.lines().skip(1).enumerate() {
        let mut fields = line.split('\t');
        let (name, expected) = fields.next().zip(fields.next()).context("a line of the manifest is cut short")?;
        let own = training.join("stories").join(name);
        let path = if own.exists() { own } else { public.join(name) };
        let prose = std::fs::read_to_string(&path)
            .with_context(|| format!("cannot read {}. tools/training_data.py fetches the texts", path.display()))?;
        ensure!(hash(&prose) == expected, "{} is not the text that was labelled. Fetch it again", path.display());
        let stem = name.split('.').next().unwrap_or_default();
        let labels = std::fs::read_to_string(training.join(format!("labels/{stem}.txt"))).unwrap_or_default();
        texts.push(text(name, row % FOLDS, prose, |book| Labels::parse(&labels, book)));
    }
    for (prose, statement, is_true) in patterns::examples() {
        texts.push(text("example.md", FOLDS, prose, |_| Labels::of_example(statement, is_true)));
    }
    Ok(texts)
}
