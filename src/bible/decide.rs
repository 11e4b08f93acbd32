//! The author's decisions, as changes to the record's text.

use crate::check::Finding;
use crate::engine::Analysis;
use crate::ledger::{Anchor, CanonEntity, Decision, Entry, EntryKind, Note, stable_id};
use crate::project::{Contents, Result};

/// Records that a finding is meant. Its subject gets a lasting id, if this is the first decision about it.
pub fn mark_intended(contents: &mut Contents, analysis: &Analysis, finding: &Finding, reason: &str) -> Result<()> {
    let subject = analysis.record.entity(finding.subject);
    let mut entity = subject.lasting_id.clone();
    if entity.is_none() && subject.is_named {
        entity = Some(stable_id(&["entity", &subject.name]));
        let (name, kind) = (subject.name.clone(), subject.kind);
        let listed = analysis.work.canon.entities.iter().find(|it| it.name == name).cloned();
        let listed = listed.unwrap_or(CanonEntity { id: None, name, kind, aliases: Vec::new(), gender: None });
        contents.put_entity(&subject.name, Some(&CanonEntity { id: entity.clone(), ..listed }))?;
    }
    let (anchor, about) = (Anchor::of(&analysis.book, finding.passage.quote), finding.about.clone());
    let id = stable_id(&[
        finding.rule.name,
        &anchor.before,
        &anchor.quote,
        &anchor.after,
        about.as_deref().unwrap_or_default(),
    ]);
    let decision = Decision { id, rule: finding.rule.name.into(), reason: reason.trim().into(), entity, about, anchor };
    contents.keep(&decision)
}

/// The note that a new entry, or a change to an existing one, comes to. A derived entry yields to its note.
pub fn note_for(notes: &[Note], entry: Option<&Entry>, kind: EntryKind, text: &str) -> Note {
    let existing =
        entry.filter(|entry| entry.by_author).and_then(|entry| notes.iter().find(|note| note.id == entry.id));
    let replaces = existing.map_or(entry.map(|entry| entry.id.clone()), |note| note.replaces.clone());
    let fresh = || stable_id(&[text, replaces.as_deref().unwrap_or_default(), &notes.len().to_string()]);
    let keys = existing.map(|note| note.keys.clone()).unwrap_or_default();
    Note {
        id: existing.map_or_else(fresh, |note| note.id.clone()),
        kind,
        text: text.trim().into(),
        keys,
        replaces,
        ..Note::default()
    }
}
