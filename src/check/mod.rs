//! Findings, and the rules that compare claims to make them. No I/O and no models.

mod finding;
mod rules;
mod settings;
mod story;
mod taxonomy;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use finding::Finding;
pub use rules::{RULES, Rule};
pub use settings::{RuleSettings, Settings};
pub use taxonomy::Severity;

use crate::ledger::{Anchor, Decision, Ledger, stable_id};
use crate::manuscript::{Manuscript, one_line};
use story::Story;

/// Below this a finding is not worth showing even on request.
const LEAST_CONFIDENCE: f32 = 0.25;

/// Every finding, doubtful and dismissed ones too, in the order of the book.
pub fn run(book: &Manuscript, ledger: &Ledger, settings: &Settings, decisions: &[Decision]) -> Vec<Finding> {
    let story = Story::new(book, ledger);
    let found_by = |rule: &&'static Rule| {
        let conflicts = (rule.check)(&story)
            .into_iter()
            .map(|it| if rule.tempered { it.tempered(&story) } else { it })
            .filter(|conflict| conflict.confidence >= LEAST_CONFIDENCE);
        conflicts.map(|conflict| Finding::new(rule, conflict, book, settings)).collect::<Vec<_>>()
    };
    let mut findings: Vec<Finding> =
        RULES.par_iter().filter(|rule| settings.is_enabled(rule)).flat_map_iter(found_by).collect();
    findings.sort_by(|a, b| a.passage.cmp(&b.passage).then(b.confidence.total_cmp(&a.confidence)));
    findings.dedup_by(|later, earlier| later.passage.focus == earlier.passage.focus);
    let mut repeats: FxHashMap<String, usize> = FxHashMap::default();
    for finding in &mut findings {
        let quoted = |span| one_line(book.quote(span));
        let id = stable_id(&[finding.rule.name, &quoted(finding.passage.quote), &quoted(finding.passage.focus)]);
        let count = repeats.entry(id.clone()).and_modify(|count| *count += 1).or_insert(1);
        finding.id = if *count == 1 { id } else { format!("{id}-{count}") };
        let mut on_rule = decisions.iter().filter(|decision| decision.rule == finding.rule.name);
        let decision = on_rule.find(|decision| decision.anchor.matches(&Anchor::of(book, finding.passage.quote)));
        finding.decision = decision.map(|decision| decision.id.clone());
    }
    findings
}
