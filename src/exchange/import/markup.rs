//! The links, pictures and footnotes of a paragraph that an editor has moved, which their copy does not have.

use std::sync::Arc;

use super::moved::SAME_PARAGRAPH;
use crate::formats::edition::{Kind, Piece, scene_pieces};
use crate::manuscript::{Manuscript, Prose, diff, likeness, line_ending, with_footnotes_apart};

/// The paragraphs of the book that have markup, each with its file.
pub(super) struct MarkedUp<'a> {
    book: &'a Manuscript,
    pieces: Vec<(usize, Piece)>,
}

impl<'a> MarkedUp<'a> {
    pub fn of(book: &'a Manuscript) -> MarkedUp<'a> {
        let mut pieces = Vec::new();
        for section in book.sections.iter().filter(|section| section.chapter.is_some()) {
            let (source, prose) = (&book.files[section.file].text, &book.prose[section.file]);
            for piece in scene_pieces(book, section) {
                let has_markup = source[prose.outer_source(&piece.prose)].contains('[');
                if has_markup && piece.kind == Kind::Prose && !piece.is_line {
                    pieces.push((section.file, piece));
                }
            }
        }
        MarkedUp { book, pieces }
    }

    /// A line of the copy with the markup that it has in the book, for a file whose text is `into`. Its comments stay
    /// where they were, and its footnotes come along.
    pub fn restored(&self, line: &str, into: &str) -> Option<String> {
        let words = line.trim_start_matches("> ");
        let scored = self.pieces.iter().map(|own| (likeness(&own.1.text, words), own));
        let (_, (file, piece)) = scored.filter(|it| it.0 >= SAME_PARAGRAPH).max_by(|a, b| a.0.total_cmp(&b.0))?;
        let (source, prose) = (&self.book.files[*file].text, &self.book.prose[*file]);
        let (outer, mut edits) =
            (prose.outer_source(&piece.prose), prose.rewording(source, piece.prose.clone(), words));
        edits.retain(|edit| outer.start <= edit.bytes.start && edit.bytes.end <= outer.end);
        let text = Arc::new(diff::edited(source, outer, &edits));
        let mut paragraphs = vec![Prose::of(&text).without_private(&text)];
        let is_called = |at: usize| piece.prose.start < at && at <= piece.prose.end;
        paragraphs.extend(prose.footnotes_where(source, |at, _| is_called(at) && into != source.as_str()));
        Some(with_footnotes_apart(&paragraphs.join(&line_ending(into).repeat(2)), into))
    }
}
