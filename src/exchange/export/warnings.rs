//! What an export leaves out that may be prose, and what it takes along that may be private.

use std::sync::LazyLock;

use regex::Regex;

use crate::manuscript::files::Arrangement;
use crate::manuscript::{Location, Manuscript, SourceFile, count_words, counted, pattern};

/// In words. A longer comment may be a scene between two marks that were never meant as a pair.
const LONGEST_COMMENT: usize = 200;

static PLAN: LazyLock<Regex> = LazyLock::new(|| {
    let labels = "synopsis|summary|pov|goal|conflict|outcome|stakes|beats|word ?count|notes?|todo";
    pattern(&format!(r"(?mR)^[-*_ \t]*(?i:{labels})[*_]*:[*_]* +[^ ]|^#+ +(?i:{labels}|characters) *$|^#(?i:todo)"))
});

fn place(file: &SourceFile, at: usize) -> String {
    format!("{}, line {}", file.name, Location::in_file(&file.name, &file.text, at..at).line)
}

fn plans_left_out(book: &Manuscript) -> Option<String> {
    let mut all = book.files.iter().zip(&book.prose).flat_map(|(file, it)| it.plans.iter().map(move |own| (file, own)));
    let words: usize = all.clone().map(|(file, bytes)| count_words(&file.text[bytes.clone()])).sum();
    let (file, bytes) = all.next()?;
    let (notes, words) = (counted(all.count() + 1, "scene note"), counted(words, "word"));
    Some(format!("It leaves out {notes}, from {}, with {words} in all.", place(file, bytes.start)))
}

/// A lone line that looks like a plan may be meant, so it goes out.
fn plans(book: &Manuscript) -> Option<String> {
    let mut found = Vec::new();
    for (file, prose) in book.files.iter().zip(&book.prose) {
        found.extend(PLAN.find_iter(&prose.text).map(|it| (file, prose.source_start(it.start()))));
    }
    let (&(file, at), lines) = (found.first()?, counted(found.len(), "line"));
    Some(format!(
        "It has what may be a planning note on {lines}, from {}. Text between %% marks stays private.",
        place(file, at)
    ))
}

fn long_comment(book: &Manuscript) -> Option<String> {
    let mut all = Vec::new();
    for (file, prose) in book.files.iter().zip(&book.prose) {
        let comments = prose.private().filter(|bytes| file.text[bytes.clone()].starts_with(['%', '<', '{']));
        all.extend(comments.map(|bytes| (count_words(&file.text[bytes.clone()]), file, bytes.start)));
    }
    let (words, file, at) = all.into_iter().max_by_key(|it| it.0).filter(|it| it.0 > LONGEST_COMMENT)?;
    Some(format!("Its longest comment, which is left out, has {} from {}.", counted(words, "word"), place(file, at)))
}

fn stray_story(arrangement: &Arrangement) -> Option<String> {
    let names: Vec<&str> = arrangement.files.iter().filter(|it| it.is_doubtful).map(|it| it.name.as_str()).collect();
    let (first, files) = (names.first()?, counted(names.len(), "file"));
    Some(format!("It leaves out {files} of narrative beside the chapters, starting with {first}. “Files” says why."))
}

/// Each sentence has a space before it.
pub(super) fn of(book: &Manuscript, arrangement: &Arrangement) -> String {
    [stray_story(arrangement), long_comment(book), plans_left_out(book), plans(book)]
        .into_iter()
        .flatten()
        .map(|it| format!(" {it}"))
        .collect()
}
