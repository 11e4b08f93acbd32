//! Findings, and the rules that compare claims to make them. No I/O and no models.

mod finding;
mod judged;
mod rules;
mod settings;
mod story;
mod taxonomy;
mod voice;

use std::cell::LazyCell;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use finding::Finding;
pub use judged::JUDGED;
pub use rules::{Basis, Fixing, RULES, Rule, cause_of};
pub use settings::{RuleSettings, Settings};
pub use story::Story;
pub use taxonomy::{Severity, Subtype};
pub use voice::{DRIFTS, Voice, authorship};

use crate::ledger::{Anchor, Canon, Decision, Judgement, Record, stable_id};
use crate::manuscript::{is_move, one_line};

/// Below this a finding is not worth showing even on request.
const LEAST_CONFIDENCE: f32 = 0.25;

/// Every finding, doubtful and dismissed ones too, in the order of the book.
pub fn run(story: &Story, settings: &Settings, canon: &Canon, judgements: &[Arc<Judgement>]) -> Vec<Finding> {
    let (book, record) = (story.book, story.record);
    let found_by = |rule: &&'static Rule| {
        let conflicts = (rule.check)(story)
            .into_iter()
            .map(|it| if rule.length_adjusted { it.length_adjusted(story) } else { it })
            .filter(|conflict| conflict.confidence >= LEAST_CONFIDENCE && !spans_a_change(record, rule, conflict));
        conflicts.map(|conflict| Finding::new(rule, conflict, book, settings)).collect::<Vec<_>>()
    };
    let mut findings: Vec<Finding> =
        RULES.par_iter().filter(|rule| settings.is_enabled(rule)).flat_map_iter(found_by).collect();
    findings.sort_by(|a, b| a.passage.cmp(&b.passage).then(b.confidence.total_cmp(&a.confidence)));
    findings.dedup_by(|later, earlier| (later.passage.focus, &later.about) == (earlier.passage.focus, &earlier.about));
    judged::add_to(&mut findings, book, record, settings, canon, judgements);
    findings.retain(|it| !it.rule.is_judged() || it.confidence >= LEAST_CONFIDENCE);
    if book.options().has_moves {
        // A player's move is in their own words, and is only an attempt.
        findings.retain(|it| !is_move(book.text(it.passage.quote.paragraph)));
        for finding in &mut findings {
            finding.is_doubtful |= (finding.rule.is_doubtful_in_play)(book, finding);
        }
    }
    findings.sort_by_key(|it| it.passage);
    let mut repeats: FxHashMap<String, usize> = FxHashMap::default();
    let mutes: Vec<_> =
        canon.mutes.iter().map(|mute| (mute, mute.entity.as_ref().map(|name| record.find(name)))).collect();
    let places = LazyCell::new(|| Anchor::find_all(&Vec::from_iter(canon.decisions.iter().map(|it| &it.anchor)), book));
    for finding in &mut findings {
        let quoted = |span| one_line(book.quote(span));
        let id = stable_id(&[
            finding.rule.name,
            &quoted(finding.passage.quote),
            &(quoted(finding.passage.focus) + finding.about.as_deref().unwrap_or_default()),
        ]);
        let count = repeats.entry(id.clone()).and_modify(|count| *count += 1).or_insert(1);
        finding.id = if *count == 1 { id } else { format!("{id}-{count}") };
        // A judge who is asked again may file the same fault under another subtype, and a rule may come to find it too.
        let is_of_its_kind = |it: &Decision| {
            it.rule == finding.rule.name
                || finding.rule.is_judged()
                || Rule::named(&it.rule).is_some_and(Rule::is_judged)
        };
        let anchor = Anchor::of(book, finding.passage.quote);
        let mut on_rule =
            canon.decisions.iter().enumerate().filter(|(_, it)| it.about == finding.about && is_of_its_kind(it));
        let decision = on_rule.find(|&(index, it)| {
            if it.rule == finding.rule.name && !finding.rule.is_judged() {
                it.anchor.matches(&anchor)
            } else {
                places[index].is_some_and(|at| at.overlaps(finding.passage.focus))
            }
        });
        let mute = mutes.iter().find(|(mute, subjects)| {
            mute.rule.as_ref().is_none_or(|rule| rule == finding.rule.name)
                && subjects.as_ref().map_or(mute.rule.is_some(), |subjects| subjects.contains(&finding.subject))
        });
        finding.decision = decision.map(|(_, it)| it.id.clone()).or(mute.map(|(it, _)| it.id.clone()));
    }
    findings
}

/// Whether the author has said that the story changes between a conflict's two sides. No change breaks a lock.
fn spans_a_change(record: &Record, rule: &Rule, conflict: &finding::Conflict) -> bool {
    let spans = |at: u32| {
        conflict.passage.quote.paragraph >= at
            && conflict.evidence.iter().all(|it| it.quote.paragraph < at || conflict.passage.quote.paragraph == at)
    };
    let mut changes = record.plot.changes.iter();
    !conflict.breaks_lock
        && changes.any(|(name, subject, at)| name == rule.name && *subject == conflict.subject && spans(*at))
}
