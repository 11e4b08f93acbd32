//! An edit as a value, so that marks on the text can follow it.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub bytes: Range<usize>,
    pub insert: String,
}

impl Edit {
    /// The one replacement that turns `old` into `new`.
    pub fn between(old: &str, new: &str) -> Edit {
        let (head, tail) = super::diff::shared_ends(old.as_bytes(), new.as_bytes());
        let (head, tail) = (old.floor_char_boundary(head), old.len() - old.ceil_char_boundary(old.len() - tail));
        Edit { bytes: head..old.len() - tail, insert: new[head..new.len() - tail].to_owned() }
    }

    pub fn apply(&self, text: &mut String) {
        text.replace_range(self.bytes.clone(), &self.insert);
    }

    /// Where the inserted text ends.
    pub fn end(&self) -> usize {
        self.bytes.start + self.insert.len()
    }

    /// Where a position lands. One at the point of insertion stays before the new text.
    pub fn follow(&self, position: usize) -> usize {
        if position <= self.bytes.start {
            position
        } else if position < self.bytes.end {
            self.bytes.start
        } else {
            position - self.bytes.end + self.end()
        }
    }

    /// Where a marked range lands. Text typed at either edge stays outside it.
    pub fn follow_range(&self, range: &Range<usize>) -> Range<usize> {
        let start = if range.start >= self.bytes.end {
            range.start - self.bytes.end + self.end()
        } else {
            self.follow(range.start)
        };
        start..self.follow(range.end).max(start)
    }
}
