//! Keeps an index in step with the book, a line at a time, so that the rest of it stays as the author wrote it.

use std::ops::Range;

use super::Role;
use super::index::{Index, IndexEntry};
use super::names::{last_part, stem};
use crate::manuscript::yaml::quoted;
use crate::manuscript::{Edit, diff, line_ending};

/// A line's indent and list marks, and what follows them.
fn parted(line: &str) -> (&str, &str) {
    let mut rest = line.trim_start();
    while let Some(after) = rest.strip_prefix("- ").or(rest.strip_prefix("* ")) {
        rest = after.trim_start();
    }
    line.split_at(line.len() - rest.len())
}

impl Index {
    /// An entry's line without its marks, for another file of the same folder and another title.
    fn worded(&self, text: &str, like: &IndexEntry, file: &str, title: &str) -> Option<String> {
        let (old, written) = (last_part(like.file.as_deref()?), parted(&text[like.line.clone()]).1);
        if self.is_longform {
            return Some(quoted(stem(file)));
        }
        let is_link = written.contains("](");
        let spaced =
            |name: &str| if is_link && !written.contains('<') { name.replace(' ', "%20") } else { name.into() };
        let (at, old) = [old.to_owned(), spaced(old)].into_iter().find_map(|old| Some((written.rfind(&old)?, old)))?;
        let (before, after) = (&written[..at], &written[at + old.len()..]);
        let before = match (like.title.as_str(), before.rsplit_once(if is_link { "](" } else { ": " })) {
            ("", _) | (_, None) => before.to_owned(),
            (_, Some((lead, path))) if is_link => {
                format!("{}[{}]({path}", lead.split('[').next()?, title.replace(['[', ']'], ""))
            }
            (_, Some((_, path))) => format!("{}: {path}", quoted(title)),
        };
        Some(format!("{before}{}{after}", spaced(last_part(file))))
    }

    /// Only an entry that has its line to itself can be moved or copied.
    fn is_by_line(&self) -> bool {
        let listed: Vec<&Range<usize>> =
            self.entries.iter().filter(|it| it.file.is_some()).map(|it| &it.line).collect();
        listed.windows(2).all(|pair| pair[0].end < pair[1].start)
    }

    /// The index with a file under its new name and title.
    pub fn renamed(&self, text: &str, old: &str, new: &str, title: Option<&str>) -> Option<String> {
        let entry = self.entry_of(old)?;
        if !self.is_by_line() {
            return None;
        }
        let insert = self.worded(text, entry, new, title.unwrap_or(&entry.title))?;
        let bytes = entry.line.start + parted(&text[entry.line.clone()]).0.len()..entry.line.end;
        Some(diff::edited(text, 0..text.len(), [&Edit { bytes, insert }]))
    }

    /// The marks of an entry at a depth, below one at another. The first item of a list within a list has both their marks.
    fn longform_marks(&self, text: &str, depth: usize, above: usize) -> String {
        let first = &text[self.entries[0].line.clone()];
        let (indent, shared) = (&first[..first.len() - first.trim_start().len()], depth.min(above).max(1));
        format!("{indent}{}{}", "  ".repeat(shared - 1), "- ".repeat(depth + 1 - shared))
    }

    /// The index listing the files of `old` as `new` has them, each with its title. A file that is new is listed as the
    /// one before it is. `None` if that cannot be done line by line.
    pub fn relisted(&self, text: &str, old: &[(&str, Role)], new: &[(&str, String)]) -> Option<String> {
        if !self.is_by_line() {
            return None;
        }
        let has = |entry: &&IndexEntry, files: &[&str]| entry.file.as_deref().is_some_and(|file| files.contains(&file));
        let is_chapter =
            |entry: &IndexEntry| old.iter().any(|it| *it == (entry.file.as_deref().unwrap_or_default(), Role::Chapter));
        let (old, names): (Vec<&str>, Vec<&str>) =
            (old.iter().map(|it| it.0).collect(), new.iter().map(|it| it.0).collect());
        let (ending, mut edits) = (line_ending(text), Vec::new());
        let mut places = self.entries.iter().filter(|entry| has(entry, &names));
        let (mut last_place, mut last_chapter, mut above): (Option<&IndexEntry>, Option<&IndexEntry>, _) =
            (None, None, 0);
        for (file, title) in new {
            if let Some(entry) = self.entry_of(file) {
                let place =
                    places.next().filter(|place| place.line == entry.line || !place.is_fixed && !entry.is_fixed)?;
                // A chapter goes into whatever part it is moved to, and a scene or a part's page keeps its depth.
                let like = if is_chapter(entry) && is_chapter(place) { place } else { entry };
                let mut earlier = self
                    .entries
                    .iter()
                    .filter(|it| it.line.end < place.line.start && (has(it, &names) || !has(it, &old)));
                if let Some(unmoved) = earlier.next_back().filter(|it| !has(it, &old)) {
                    above = unmoved.depth;
                }
                let is_same = place.line == entry.line && (!self.is_longform || like.depth <= 1);
                let marks = if self.is_longform && !is_same {
                    self.longform_marks(text, like.depth, above)
                } else {
                    parted(&text[like.line.clone()]).0.into()
                };
                edits.push(Edit { bytes: place.line.clone(), insert: marks + parted(&text[entry.line.clone()]).1 });
                (last_place, above) = (Some(place), like.depth);
                if is_chapter(entry) {
                    last_chapter = Some(like);
                }
            } else if !old.contains(file) {
                let (place, like) =
                    last_place.zip(last_chapter.or(last_place)).filter(|(a, b)| !a.is_fixed && !b.is_fixed)?;
                let marks = parted(&text[like.line.clone()]).0;
                let own = marks.rfind(['-', '*']).filter(|_| marks.trim().len() > 1).unwrap_or(0);
                let line = format!("{}{}{}", " ".repeat(own), &marks[own..], self.worded(text, like, file, title)?);
                edits.push(Edit { bytes: place.line.end..place.line.end, insert: format!("{ending}{line}") });
                above = like.depth;
            }
        }
        for gone in self.entries.iter().filter(|entry| has(entry, &old) && !has(entry, &names)) {
            let end = (gone.line.end + ending.len()).min(text.len());
            let next = self.entries.iter().find(|it| it.line.start == end);
            if gone.is_fixed || next.is_some_and(|next| self.is_longform && next.depth > 1 && !has(&next, &old)) {
                return None;
            }
            let line_above = text[..gone.line.start].lines().next_back().unwrap_or_default();
            let indent = |line: &str| line.len() - line.trim_start().len();
            // MkDocs refuses a section that has no page.
            let was_its_only_page = line_above.trim_start().starts_with("- ")
                && line_above.ends_with(':')
                && indent(&text[end..]) <= indent(line_above);
            let start = if was_its_only_page {
                gone.line.start.saturating_sub(line_above.len() + ending.len())
            } else {
                gone.line.start
            };
            edits.push(Edit { bytes: start..end, insert: String::new() });
        }
        edits.sort_by_key(|edit| (edit.bytes.start, edit.bytes.end));
        let is_sound = edits.windows(2).all(|pair| pair[0].bytes.end <= pair[1].bytes.start);
        is_sound.then(|| diff::edited(text, 0..text.len(), &edits))
    }
}
