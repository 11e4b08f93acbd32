//! The book as one Markdown or text file, with each paragraph on one line.

use crate::manuscript::{Manuscript, Section, asides, emphases, is_scene_break, one_line};

enum Block {
    Heading(usize, String),
    Break,
    Prose(String),
}

fn blocks_in(book: &Manuscript, section: &Section, bytes: std::ops::Range<usize>) -> Vec<Block> {
    let text = &book.files[section.file].text;
    let block = |raw: &str| match raw.trim_start_matches('#') {
        _ if raw.starts_with("<!--") && raw.ends_with("-->") => None,
        title if title.len() < raw.len() && title.starts_with(' ') && title.contains(char::is_alphanumeric) => {
            Some(Block::Heading(
                if section.chapter.is_some() && !bytes.contains(&section.bytes.start) { 3 } else { 2 },
                one_line(title),
            ))
        }
        _ if is_scene_break(raw) && !raw.contains(char::is_alphanumeric) => Some(Block::Break),
        _ if book.is_played() => {
            let mut clean = raw.to_owned();
            asides(raw).into_iter().rev().for_each(|aside| clean.replace_range(aside, ""));
            clean.contains(char::is_alphanumeric).then(|| Block::Prose(one_line(&clean)))
        }
        _ => Some(Block::Prose(one_line(raw))),
    };
    book.layouts[section.file].blocks(text, bytes.clone()).into_iter().filter_map(|it| block(&text[it])).collect()
}

fn blocks(book: &Manuscript, title: &str) -> Vec<Block> {
    let mut all = Vec::new();
    for section in &book.sections {
        let Some(chapter) = section.chapter.map(|at| &book.chapters[at]) else {
            all.extend(blocks_in(book, section, section.bytes.clone()));
            continue;
        };
        // The heading of a part comes before the chapter's own.
        let heading = chapter.heading.map_or(chapter.body, |at| book.paragraphs[at as usize].bytes.start);
        all.extend(blocks_in(book, section, section.bytes.start..heading));
        all.extend((!chapter.paragraphs.is_empty()).then(|| Block::Heading(2, one_line(&chapter.name()))));
        all.extend(blocks_in(book, section, chapter.body..section.bytes.end));
    }
    let is_title =
        |it: &Block| matches!(it, Block::Heading(_, own) | Block::Prose(own) if own.eq_ignore_ascii_case(title));
    all.splice(..usize::from(all.first().is_some_and(is_title)), [Block::Heading(1, one_line(title))]);
    all
}

fn joined(blocks: impl Iterator<Item = String>) -> String {
    blocks.collect::<Vec<_>>().join("\n\n") + "\n"
}

/// The prose is Markdown already. A title is not, so what could be taken for a tag in it is escaped.
pub fn markdown(book: &Manuscript, title: &str) -> String {
    joined(blocks(book, title).into_iter().map(|block| match block {
        Block::Heading(level, text) => format!("{} {}", "#".repeat(level), text.replace('<', "\\<")),
        Block::Break => "* * *".into(),
        Block::Prose(text) => text,
    }))
}

fn without_emphasis(text: &str) -> String {
    let marked = emphases(text);
    let is_mark = |at: usize| {
        marked
            .iter()
            .any(|it| it.bytes.contains(&at) && (at < it.bytes.start + it.marks || at >= it.bytes.end - it.marks))
    };
    text.char_indices().filter(|(at, _)| !is_mark(*at)).map(|(_, c)| c).collect()
}

pub fn text(book: &Manuscript, title: &str) -> String {
    joined(blocks(book, title).into_iter().map(|block| match block {
        Block::Heading(2, text) => format!("\n{}", without_emphasis(&text)),
        Block::Break => "* * *".into(),
        Block::Heading(_, text) | Block::Prose(text) => without_emphasis(&text),
    }))
}
