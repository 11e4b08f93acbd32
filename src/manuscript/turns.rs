//! A played story's turns. A move is a paragraph that starts with `>`, and its scene is all that follows until the next.

use std::ops::Range;

use super::options::Options;
use super::{Listing, Manuscript};

#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    /// The opening has none.
    pub own_move: Option<u32>,
    /// Paragraphs. It is empty until the move has been answered.
    pub scene: Range<u32>,
}

pub fn is_move(paragraph: &str) -> bool {
    paragraph.trim_start().starts_with('>')
}

/// The bytes of each aside that is out of character: `((…))`, `(OOC …)` and `[OOC …]`.
pub fn asides(text: &str) -> Vec<Range<usize>> {
    let (lower, mut all, mut from) = (text.to_ascii_lowercase(), Vec::new(), 0);
    let next = |from: usize| {
        let forms = [("((", "))"), ("(ooc", ")"), ("[ooc", "]")].into_iter();
        let (start, close) = forms.filter_map(|(open, close)| Some((from + lower[from..].find(open)?, close))).min()?;
        Some(start..lower[start..].find(close).map_or(text.len(), |end| start + end + close.len()))
    };
    while let Some(aside) = next(from) {
        from = aside.end;
        all.push(aside);
    }
    if lower.trim_start_matches(['>', ' ']).starts_with("ooc:") {
        std::iter::once(0..text.len()).collect()
    } else {
        all
    }
}

impl Turn {
    pub fn paragraphs(&self) -> Range<u32> {
        self.own_move.unwrap_or(self.scene.start)..self.scene.end
    }
}

impl Manuscript {
    pub fn options(&self) -> &'static Options {
        let is_played = self.files.first().is_some_and(|file| file.listing == Listing::Played);
        if is_played { &Options::PLAY } else { &Options::NOVEL }
    }

    /// The opening first, which may be empty, and then one for each move.
    pub fn turns(&self) -> Vec<Turn> {
        let mut all = vec![Turn { own_move: None, scene: 0..0 }];
        for at in self.chapters.iter().flat_map(|chapter| chapter.paragraphs.clone()) {
            match all.last_mut() {
                Some(turn) if !is_move(self.text(at)) => {
                    turn.scene = if turn.scene.is_empty() { at } else { turn.scene.start }..at + 1
                }
                _ => all.push(Turn { own_move: Some(at), scene: at + 1..at + 1 }),
            }
        }
        all
    }
}
