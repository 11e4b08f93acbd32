//! Finds the promise that someone is said to keep or break: the last one that they made.

use rustc_hash::FxHashMap;

use crate::ledger::{Assertion, CONFIDENT, EntityId, Record};

pub fn settle(record: &mut Record) {
    let mut open: FxHashMap<EntityId, Vec<String>> = FxHashMap::default();
    for claim in &mut record.claims {
        match &mut claim.assertion {
            Assertion::Promise(text) if claim.confidence >= CONFIDENT => {
                open.entry(claim.subject).or_default().push(text.clone())
            }
            Assertion::Ends { promise, .. } if claim.confidence >= CONFIDENT => {
                *promise = open.get_mut(&claim.subject).and_then(Vec::pop).unwrap_or_default()
            }
            _ => {}
        }
    }
}
