//! A word-level diff, ready to show.

use super::theme::{Tone, Toned};
use crate::manuscript::diff::{self, Wording};

/// A longer run is shown by its two ends.
const LONGEST_RUN: usize = 6000;

pub fn piece(text: &str, wording: Wording) -> (String, Tone) {
    let mut text = text.replace("\r\n", "\n").replace('\r', "\n").replace("\n\n", " ¶ ");
    if text.len() > LONGEST_RUN {
        let (start, end) = (text.floor_char_boundary(LONGEST_RUN / 2), text.len() - LONGEST_RUN / 2);
        text.replace_range(start..text.ceil_char_boundary(end), " […] ");
    }
    (wording.marked(&text), [Tone::Text, Tone::Removed, Tone::Added][wording as usize])
}

pub fn of(file: &str, old: &str, new: &str) -> Vec<Toned> {
    let toned = |passage: Vec<(String, Wording)>| passage.iter().map(|(text, wording)| piece(text, *wording)).collect();
    let passages = diff::passages(old, new).into_iter().flat_map(|passage| [toned(passage), Toned::new()]);
    std::iter::once(vec![(file.to_owned(), Tone::Accent)]).chain(passages).collect()
}
