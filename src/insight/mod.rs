//! The shape of a book, as charts in which every mark leads to a passage.

mod check_report;
mod page;
mod plot;
pub mod report;
pub mod timeline;

pub use check_report::CheckReport;
pub use page::page;

use crate::check::{DRIFTS, Finding, Subtype, Voice};
use crate::engine::Analysis;
use crate::formats::chart::{Chart, Lane, Mark, Shape};
use crate::ledger::Passage;
use crate::manuscript::{Manuscript, Span, capitalise, counted};
use report::density;

/// Tells how far through the book a passage is, in per cent of its prose.
pub struct Ruler(Vec<usize>);

impl Ruler {
    pub fn of(book: &Manuscript) -> Ruler {
        let ends = book.paragraphs.iter().scan(0, |end, it| {
            *end += it.prose.len();
            Some(*end)
        });
        Ruler(std::iter::once(0).chain(ends).collect())
    }

    pub fn at(&self, span: Span) -> f64 {
        let before = |paragraph: usize| self.0[paragraph.min(self.0.len() - 1)];
        100.0 * (before(span.paragraph as usize) + span.start as usize) as f64 / before(usize::MAX).max(1) as f64
    }
}

struct Survey<'a> {
    analysis: &'a Analysis,
    book: &'a Manuscript,
    ruler: Ruler,
}

/// "Timeline plot".
pub fn in_words(key: &str) -> String {
    capitalise(&key.replace('_', " "))
}

impl Survey<'_> {
    fn mark(&self, passage: Passage, shape: Shape, text: impl Into<String>) -> Mark {
        Mark { at: self.ruler.at(passage.quote), shape, text: text.into(), passage: Some(passage) }
    }

    fn chapter_start(&self, chapter: usize) -> f64 {
        self.book
            .chapters
            .get(chapter)
            .map_or(100.0, |it| self.ruler.at(Span { paragraph: it.paragraphs.start, start: 0, end: 0 }))
    }

    /// A chart across the length of the book, with a few chapters as its ticks.
    fn across(&self, title: &str, note: &str, advice: &'static str, rows: Vec<Lane>) -> Chart {
        let mut ticks: Vec<(f64, String)> = Vec::new();
        for (start, chapter) in (0..self.book.chapters.len()).map(|at| (self.chapter_start(at), at + 1)) {
            if ticks.last().is_none_or(|last| start - last.0 >= 15.0) && start < 95.0 {
                ticks.push((start, format!("ch. {chapter}")));
            }
        }
        Chart { title: title.into(), note: note.into(), advice, most: 100.0, ticks, rows }
    }

    fn finding(&self, it: &Finding) -> Mark {
        self.mark(it.passage, Shape::Finding(it.severity), it.summary.clone())
    }

    fn density(&self, label: String, findings: Vec<&&Finding>, words: usize) -> Lane {
        let (value, marks) = (density(findings.len(), words), findings.iter().map(|it| self.finding(it)).collect());
        Lane {
            label,
            aside: format!("{value:.2} · {}", counted(findings.len(), "finding")),
            bar: Some(value),
            marks,
            ..Lane::default()
        }
    }

    fn densities(&self, findings: &[&Finding]) -> [Chart; 2] {
        let (book, findings) = (self.book, findings.iter().filter(|it| it.stands()).collect::<Vec<_>>());
        let those = |is_it: &dyn Fn(&Finding) -> bool| findings.iter().copied().filter(|it| is_it(it)).collect();
        let categories = Subtype::CATEGORIES
            .map(|key| self.density(in_words(key), those(&|it| it.rule.subtype.category == key), book.words()));
        let chapters = book.chapters.iter().zip(1..).map(|(chapter, number)| {
            self.density(
                chapter.name(),
                those(&|it| book.chapter_number(it.passage.quote.paragraph) == number),
                chapter.words,
            )
        });
        let whole =
            format!("Findings in 10,000 words (CED). The whole book has {:.2}.", density(findings.len(), book.words()));
        [
            Chart::fitted("By category", &whole, categories.into()),
            Chart::fitted("By chapter", &whole, chapters.collect()),
        ]
    }

    fn dumbbells(&self, findings: &[&Finding]) -> Chart {
        let lane = |it: &&Finding| {
            let facts = it
                .evidence
                .iter()
                .map(|&fact| self.mark(fact, Shape::Ring, format!("The fact behind: {}", it.summary)));
            let mut marks: Vec<Mark> = facts.chain([self.finding(it)]).collect();
            marks.sort_by(|a, b| a.at.total_cmp(&b.at));
            let (from, to) = (marks[0].at, marks[marks.len() - 1].at);
            // A fact of the record's holds from before the first page.
            let (line, aside) = if it.evidence.is_empty() {
                ((0.0, to, true), String::new())
            } else {
                ((from, to, false), format!("{:.0}% apart", to - from))
            };
            Lane { label: it.summary.clone(), aside, lines: vec![line], marks, bar: None }
        };
        let note =
            "From each fact (○) to what contradicts it (● minor, ▲ major, ✖ critical), across the length of the book.";
        self.across("Fact to contradiction", note, "Nothing was found.", findings.iter().map(lane).collect())
    }

    fn drift(&self) -> Chart {
        let (book, writing) = (self.book, &self.analysis.work.writing);
        let drifts = Voice::of(book, writing, None).map_or(Vec::new(), |voice| voice.by_chapter(book, writing));
        let lanes = drifts.into_iter().map(|(at, by_model, drift)| {
            let (chapter, words) =
                (&book.chapters[at], [(drift.distance > DRIFTS, " far"), (by_model, " (a model's)")]);
            let aside =
                format!("{:.1}{}", drift.distance, words.iter().filter(|it| it.0).map(|it| it.1).collect::<String>());
            let mark = self.mark(
                Passage::whole(book.opening(chapter.paragraphs.start)),
                Shape::Dot,
                capitalise(&drift.figures.join("; ")) + ".",
            );
            Lane {
                label: chapter.name(),
                aside,
                bar: Some(drift.distance.into()),
                marks: vec![mark],
                ..Lane::default()
            }
        });
        let note = format!(
            "How far each chapter's prose is from the rest of the author's. About 1 is usual, and over {DRIFTS} is far."
        );
        Chart {
            advice: "There is too little prose to measure.",
            ..Chart::fitted("Voice drift", &note, lanes.collect())
        }
    }
}

pub fn charts(analysis: &Analysis, findings: &[&Finding]) -> Vec<Chart> {
    let survey = Survey { analysis, book: &analysis.book, ruler: Ruler::of(&analysis.book) };
    let others = [survey.dumbbells(findings), survey.stage(), survey.promises(), survey.timeline(), survey.drift()];
    survey.densities(findings).into_iter().chain(others).collect()
}
