//! The book as one Markdown or text file, with each paragraph on one line.

use super::edition::{Edition, Kind, Piece, Zone};
use super::inline::without_marks;
use crate::manuscript::one_line;

/// Text that is not Markdown, so that nothing in it is taken for a tag, a link or emphasis.
pub fn escaped_for_markdown(text: &str) -> String {
    one_line(text).chars().flat_map(|c| "\\<*_[`|".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

fn joined(title: String, edition: &Edition, line: impl Fn(&Piece) -> String) -> String {
    std::iter::once(title).chain(edition.pieces.iter().map(line)).collect::<Vec<_>>().join("\n\n") + "\n"
}

pub fn markdown(edition: &Edition) -> String {
    let line = |piece: &Piece| match piece.kind {
        Kind::Break | Kind::Prose => one_line(&piece.text),
        kind => {
            let marks = if kind == Kind::Section && piece.zone == Zone::Story { "###" } else { "##" };
            format!("{marks} {}", piece.text.replace("\\<", "<").replace('<', "\\<"))
        }
    };
    joined(format!("# {}", escaped_for_markdown(&edition.imprint.title)), edition, line)
}

pub fn text(edition: &Edition) -> String {
    let line = |piece: &Piece| {
        let gap = if matches!(piece.kind, Kind::Part | Kind::Chapter) { "\n" } else { "" };
        format!("{gap}{}", without_marks(&piece.text))
    };
    joined(one_line(&edition.imprint.title), edition, line)
}
