//! What stands between a draft and the manuscript, and the report on it that goes back to the writer.

use crate::check::{Finding, Severity};
use crate::engine::Analysis;
use crate::ledger::Passage;
use crate::manuscript::one_line;

#[derive(Clone, Debug, PartialEq)]
pub struct Violation {
    pub summary: String,
    /// Each passage at fault: its paragraph's place in the chapter, from 0, and its words.
    pub passages: Vec<(usize, String)>,
    /// Each with its place: "Chapter 2: Mara died."
    pub evidence: Vec<String>,
    /// It is of the telling as a whole, so no one paragraph can mend it.
    pub runs_through: bool,
}

impl Violation {
    pub fn of(analysis: &Analysis, finding: &Finding, chapter: usize) -> Violation {
        let (book, own) = (&analysis.book, &analysis.book.chapters[chapter].paragraphs);
        let faulty = std::iter::once(&finding.passage).chain(&finding.further);
        let is_here = |it: &&Passage| own.contains(&it.quote.paragraph);
        // An earlier chapter is never the writer's to change, whichever side the finding blames.
        let (here, there): (Vec<&Passage>, Vec<&Passage>) = if faulty.clone().any(|it| is_here(&it)) {
            (faulty.filter(is_here).collect(), finding.evidence.iter().collect())
        } else {
            (finding.evidence.iter().filter(is_here).collect(), vec![&finding.passage])
        };
        let quoted = |it: &Passage| one_line(book.quote(it.quote));
        Violation {
            summary: finding.summary.clone(),
            runs_through: here.is_empty() || finding.rule.subtype.category == "narrative_style",
            passages: here.into_iter().map(|it| ((it.quote.paragraph - own.start) as usize, quoted(it))).collect(),
            evidence: finding
                .earlier_book()
                .into_iter()
                .chain(there.into_iter().map(|it| format!("{}: {}", book.place(it.quote), quoted(it))))
                .collect(),
        }
    }
}

/// The major and critical findings that a chapter, from 0, is answerable for.
pub fn violations(analysis: &Analysis, chapter: usize) -> Vec<Violation> {
    let Some(own) = analysis.book.chapters.get(chapter).map(|it| &it.paragraphs) else { return Vec::new() };
    let is_answerable = |it: &&Finding| {
        let is_here = |it: &Passage| own.contains(&it.quote.paragraph);
        let is_due_here = |id: &String| {
            analysis.record.plot.threads.iter().any(|it| it.id == *id && it.deadline == Some(chapter as u32))
        };
        let upsets_earlier = it.passage.quote.paragraph < own.start && it.evidence.iter().any(is_here);
        is_here(&it.passage)
            || it.further.iter().any(is_here)
            || upsets_earlier
            || it.about.as_ref().is_some_and(is_due_here)
    };
    let blocking = analysis.findings.iter().filter(|it| it.stands() && it.severity >= Severity::Major);
    blocking.filter(is_answerable).map(|it| Violation::of(analysis, it, chapter)).collect()
}

pub fn report(violations: &[Violation]) -> String {
    let entry = |(violation, number): (&Violation, usize)| {
        let passages =
            violation.passages.iter().take(6).map(|(at, words)| format!("   Paragraph {}: {words}\n", at + 1));
        let evidence = violation.evidence.iter().take(2).map(|it| format!("   Against: {it}\n"));
        format!("{number}. {}\n{}", violation.summary, passages.chain(evidence).collect::<String>())
    };
    violations.iter().zip(1..).map(entry).collect()
}
