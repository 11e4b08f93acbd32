//! Checking one story afresh, by the rules and by the judge if there is one.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::deep_check::{Studied, Study};
use crate::engine::Analysis;
use crate::llm::{Failure, Profile, Usage, likely_tokens};
use crate::models::{Models, Subject};
use crate::project::{Contents, Folder};

/// What stands for having no model as the judge.
pub const RULES: &str = "rules";

/// With no name, the user's own judge, if they have one.
pub fn judge_named(models: &Models, name: Option<&str>) -> Result<Option<Profile>, Failure> {
    match name {
        Some(RULES) => Ok(None),
        Some(name) => models.named(name, "judge").map(Some),
        None => Ok(models.profile("judge").ok()),
    }
}

/// Reading and judging a story of this many words, by the sizes of the requests that they make.
pub fn likely_usage(words: usize, judge: &Profile) -> Usage {
    let (bytes, chapters, (reading, judging)) =
        (words * 11 / 2, words.div_ceil(2000), crate::deep_check::roles::overheads());
    let (sent, received) = (
        likely_tokens(4 * bytes + chapters * (reading + judging + 6000)),
        likely_tokens(bytes * 2 / 5 + chapters * 3600),
    );
    Usage { requests: 3 * chapters, sent, received, ..Usage::default() }.priced(judge)
}

/// What the judge has done is kept in `work`, and is not asked for again. A judgement that is not whole is an error.
pub async fn check(work: &Path, story: &str, judge: Option<&Models>) -> Result<Arc<Analysis>> {
    let folder = Folder::project(work);
    let mut contents = Contents::empty(&folder);
    contents.set("story.md", story.into());
    contents.models = folder.model_work().into();
    let mut subject = Subject::new(folder, contents);
    ensure!(subject.analysis.book.words() > 0, "the story is empty");
    ensure!(
        judge.is_some() || subject.analysis.record.is_english,
        "the rules read only English, so this story needs a model as its judge"
    );
    if let Some(models) = judge {
        let state = RefCell::<Studied>::default();
        Study { judges: true, ..Study::default() }.run(&mut subject, models, &state, &|_| {}).await;
        state.into_inner().failure().map_or(Ok(()), Err)?;
    }
    Ok(subject.analysis)
}
