//! All that the reader is told beside the prose.

use std::sync::Arc;

use crate::ledger::{Assertion, Canon, CanonEntity, CanonFact, Claim, Correction, Reading, SceneMark, Secret, Thread};

#[derive(Clone, Copy)]
pub struct Given<'a> {
    pub entities: &'a [CanonEntity],
    pub facts: &'a [CanonFact],
    pub corrections: &'a [Correction],
    pub scenes: &'a [SceneMark],
    pub secrets: &'a [Secret],
    pub threads: &'a [Thread],
    pub is_finished: bool,
    /// The claims that models have made.
    pub readings: &'a [Arc<Reading>],
    /// The chapter, from 0, that is only a draft.
    pub draft: Option<usize>,
    /// What must have happened for a claim to be true, where the author has overruled the named rule.
    pub cause_of: fn(&str, &Claim) -> Option<Assertion>,
}

impl<'a> Given<'a> {
    /// The author's entries alone.
    pub fn of(canon: &'a Canon) -> Given<'a> {
        Given {
            entities: &canon.entities,
            facts: &canon.facts,
            corrections: &canon.corrections,
            scenes: &canon.scenes,
            secrets: &canon.secrets,
            threads: &canon.threads,
            is_finished: canon.is_finished,
            readings: &[],
            draft: None,
            cause_of: |_, _| None,
        }
    }
}
