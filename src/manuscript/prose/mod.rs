//! A file's prose as a reader would see it, with the way back from each byte to the file.
//!
//! Notes to self and Markdown's disguises are cut out. Headings, scene breaks and emphasis keep their marks.

mod blocks;
mod cuts;
mod extensions;
mod footnotes;
mod html;
mod markdown;
mod plans;
mod private;
mod rewrite;

use std::ops::Range;
use std::sync::Arc;

use cuts::{Cut, CutKind};
pub use footnotes::with_footnotes_apart;
pub use private::{front_matter, front_matter_as_comment, title_block};

/// How some lines are set apart from the running text. None of them can head a chapter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Running,
    Quotation,
    Fence,
    Table,
    Footnote,
}

#[derive(Clone, Debug)]
pub struct Footnote {
    pub label: String,
    pub bytes: Range<usize>,
}

/// Every range here is of `text`, unless it is said to be of the source.
#[derive(Clone, Debug, Default)]
pub struct Prose {
    pub text: Arc<String>,
    pub footnotes: Vec<Footnote>,
    /// Where each footnote is called, as an empty range.
    pub footnote_marks: Vec<Footnote>,
    pub pictures: usize,
    /// In the source, the scene plans that were cut.
    pub plans: Vec<Range<usize>>,
    /// In order, and none within another.
    forms: Vec<(Range<usize>, Form)>,
    cuts: Vec<Cut>,
}

/// What the passes over a file have found, in the source's bytes.
#[derive(Default)]
struct Found {
    cuts: Vec<Cut>,
    forms: Vec<(Range<usize>, Form)>,
    footnotes: Vec<Footnote>,
    footnote_marks: Vec<Footnote>,
    pictures: usize,
    plans: Vec<Range<usize>>,
}

impl Prose {
    pub fn of(source: &Arc<String>) -> Prose {
        let mut found = Found::default();
        let public = private::hide(source, &mut found);
        Prose::parse(source, &public, found)
    }

    /// In a chapter a scene's plan is private too. In a note, such lines are what is read.
    pub fn of_chapter(source: &Arc<String>) -> Prose {
        let mut found = Found::default();
        let mut public = private::hide(source, &mut found);
        found.plans = plans::find(&public);
        private::cut(&mut public, found.plans.clone(), &mut found);
        Prose::parse(source, &public, found)
    }

    /// `public` is the source with spaces in place of what is private.
    fn parse(source: &Arc<String>, public: &str, mut found: Found) -> Prose {
        let blocks = blocks::find(public, &mut found);
        for block in &blocks.marked_up {
            markdown::parse(public, block, &blocks.link_labels, &mut found);
        }
        footnotes::extend(public, &mut found);
        Prose::assemble(source, found)
    }

    /// In play `>` starts a move and stars mark an action, so only notes to self are cut.
    pub fn of_play(source: &Arc<String>) -> Prose {
        let mut found = Found::default();
        private::hide(source, &mut found);
        Prose::assemble(source, found)
    }

    fn assemble(source: &Arc<String>, found: Found) -> Prose {
        let mut cuts = cuts::in_order(source, found.cuts);
        let text = if cuts.is_empty() { source.clone() } else { Arc::new(cuts::apply(source, &mut cuts)) };
        let mut prose = Prose { text, cuts, pictures: found.pictures, plans: found.plans, ..Prose::default() };
        let mut forms = found.forms;
        forms.sort_by_key(|(bytes, _)| (bytes.start, std::cmp::Reverse(bytes.end)));
        for (bytes, form) in forms {
            let bytes = prose.of_source_range(&bytes);
            if !bytes.is_empty() && prose.forms.last().is_none_or(|(last, _)| last.end <= bytes.start) {
                prose.forms.push((bytes, form));
            }
        }
        let moved = |it: Footnote| Footnote { bytes: prose.of_source_range(&it.bytes), ..it };
        (prose.footnotes, prose.footnote_marks) =
            (found.footnotes.into_iter().map(moved).collect(), found.footnote_marks.into_iter().map(moved).collect());
        prose
    }

    pub fn form_at(&self, at: usize) -> Form {
        let next = self.forms.partition_point(|(bytes, _)| bytes.end <= at);
        self.forms.get(next).filter(|(bytes, _)| bytes.start <= at).map_or(Form::Running, |(_, form)| *form)
    }

    pub fn starts_footnote(&self, at: usize) -> bool {
        self.footnotes.binary_search_by_key(&at, |footnote| footnote.bytes.start).is_ok()
    }

    /// Where a byte of the source is in the prose. One that was cut is where its cut is.
    pub fn of_source(&self, at: usize) -> usize {
        match self.cuts[..self.cuts.partition_point(|cut| cut.source.start <= at)].last() {
            Some(cut) if at < cut.source.end => cut.prose.start,
            Some(cut) => cut.prose.end + at - cut.source.end,
            None => at,
        }
    }

    pub fn of_source_range(&self, bytes: &Range<usize>) -> Range<usize> {
        self.of_source(bytes.start)..self.of_source(bytes.end)
    }

    /// In the source, just before the character at a position, and so after anything that was cut there.
    pub fn source_start(&self, at: usize) -> usize {
        match self.cuts[..self.cuts.partition_point(|cut| cut.prose.start <= at)].last() {
            Some(cut) if at < cut.prose.end => cut.source.start,
            Some(cut) => cut.source.end + at - cut.prose.end,
            None => at,
        }
    }

    /// In the source, just after the character before a position.
    pub fn source_end(&self, at: usize) -> usize {
        match self.cuts[..self.cuts.partition_point(|cut| cut.prose.start < at)].last() {
            Some(cut) => cut.source.end + at.saturating_sub(cut.prose.end),
            None => at,
        }
    }

    /// The cuts that left nothing at a position.
    fn cuts_at(&self, at: usize) -> impl DoubleEndedIterator<Item = &Cut> {
        let edge = |at| self.cuts.partition_point(|cut| cut.prose.start < at);
        self.cuts[edge(at)..edge(at + 1)].iter().filter(|cut| cut.prose.is_empty())
    }

    /// The source of some prose. A link that it runs into or out of is taken whole.
    pub fn source(&self, bytes: &Range<usize>) -> Range<usize> {
        let start = self.source_start(bytes.start);
        if bytes.is_empty() {
            return start..start;
        }
        let tight = start..self.source_end(bytes.end);
        let mut wide = tight.clone();
        for cut in self.cuts_at(bytes.start).chain(self.cuts_at(bytes.end)) {
            let CutKind::Paired(pair) = &cut.kind else { continue };
            if tight.start < pair.end && pair.end <= tight.end || tight.contains(&pair.start) {
                wide = wide.start.min(pair.start)..wide.end.max(pair.end);
            }
        }
        wide
    }

    /// The source of a paragraph or a heading, with the marks that open and close it.
    pub fn outer_source(&self, bytes: &Range<usize>) -> Range<usize> {
        let belongs = |cut: &&Cut| !cut.is_whole_lines && !matches!(cut.kind, CutKind::Private | CutKind::Space);
        let first = self.cuts_at(bytes.start).rev().take_while(belongs).last();
        let last = self.cuts_at(bytes.end).take_while(belongs).last();
        let start = first.map_or(self.source_start(bytes.start), |cut| cut.source.start);
        start..last.map_or(self.source_end(bytes.end), |cut| cut.source.end).max(start)
    }

    /// In the source, the start of the line that starts at a position. Whole lines that were cut stay above it.
    pub fn source_line_start(&self, at: usize) -> usize {
        let first = self.cuts_at(at).rev().take_while(|cut| !cut.is_whole_lines).last();
        first.map_or(self.source_start(at), |cut| cut.source.start)
    }

    /// In the source, the end of the line that ends at a position.
    pub fn source_line_end(&self, at: usize) -> usize {
        let last = self.cuts_at(at).take_while(|cut| !cut.is_whole_lines).last();
        last.map_or(self.source_end(at), |cut| cut.source.end)
    }

    /// The source's bytes that no reader will see.
    pub fn hidden(&self) -> impl Iterator<Item = Range<usize>> {
        let is_hidden = |cut: &&Cut| cut.prose.is_empty() && cut.kind != CutKind::Space;
        self.cuts.iter().filter(is_hidden).map(|cut| cut.source.clone())
    }

    /// Whether a byte of the source is in a comment or the like.
    pub fn is_private(&self, at: usize) -> bool {
        self.private().any(|bytes| bytes.contains(&at))
    }

    /// The source's comments, front matter and struck words.
    pub fn private(&self) -> impl Iterator<Item = Range<usize>> {
        self.cuts.iter().filter(|cut| cut.kind == CutKind::Private).map(|cut| cut.source.clone())
    }

    /// The source's bytes in which every line stands alone.
    pub fn unwrapped(&self) -> Vec<Range<usize>> {
        let fences = self.forms.iter().filter(|(_, form)| *form == Form::Fence).map(|(bytes, _)| self.source(bytes));
        let hidden = self.cuts.iter().filter(|cut| cut.is_whole_lines).map(|cut| cut.source.clone());
        let mut all: Vec<_> = fences.chain(hidden).collect();
        all.sort_by_key(|bytes| bytes.start);
        all
    }
}

/// The prose of a scrap of Markdown.
pub fn prose_of(markdown: &str) -> String {
    Arc::unwrap_or_clone(Prose::of(&Arc::new(markdown.to_owned())).text)
}

/// One line of prose as Markdown that reads back the same, whatever in it looks like markup.
pub fn as_markdown(line: &str) -> String {
    const MARKS: &str = "\\[<>&%{~`|=^:";
    let could_open_a_fence = line.starts_with("```") || line.starts_with("~~~") && line.contains(char::is_alphanumeric);
    if !line.contains(|c| MARKS.contains(c)) && !line.contains("---") || prose_of(line) == line && !could_open_a_fence {
        return line.to_owned();
    }
    let mut escaped = String::with_capacity(line.len() + 8);
    for (at, c) in line.char_indices() {
        let is_own_escape = c == '\\' && line[at + 1..].starts_with(markdown::STILL_ESCAPED);
        if MARKS.contains(c) && !is_own_escape || c == '-' && line[..at].ends_with('-') {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

#[cfg(test)]
mod tests;
