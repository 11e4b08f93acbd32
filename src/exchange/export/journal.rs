//! The journal and the imported lore, as one book of World Info.

use anyhow::{Result, anyhow, ensure};
use serde_json::{Value, json};

use crate::engine::Analysis;
use crate::formats::world_info;
use crate::project::LORE;

/// An imported book as it came, but for the entries that have been edited, pinned or deleted here.
fn edited(analysis: &Analysis, file: &str, text: &str) -> Result<Value> {
    let mut book: Value = serde_json::from_str(text)
        .map_err(|error| anyhow!("{file} is not valid JSON: {error}. Fix it in an editor"))?;
    ensure!(book["entries"].is_object(), "{file} has no `entries`. Import it again");
    let canon = &analysis.work.canon;
    if let Some(entries) = book["entries"].as_object_mut() {
        entries.retain(|uid, entry| {
            let id = world_info::entry_id(file, uid);
            let note = canon.notes.iter().find(|it| it.replaces.as_ref() == Some(&id));
            if let Some(note) = note
                && entry.is_object()
            {
                let title = format!("{}: ", entry["comment"].as_str().unwrap_or_default().trim());
                entry["content"] = note.text.strip_prefix(&title).unwrap_or(&note.text).into();
            }
            if entry.is_object() && analysis.work.writing.pins.iter().any(|it| it.fact == id && !it.dropped) {
                entry["constant"] = true.into();
            }
            world_info::make_portable(entry);
            note.is_none_or(|it| !it.text.is_empty())
        });
    }
    Ok(book)
}

/// With `only`, just the imported book of that name.
pub fn as_world_info(analysis: &Analysis, only: Option<&str>) -> Result<Value> {
    let (lore, name) =
        (&analysis.work.lore, |file: &'_ String| file.trim_start_matches(LORE).trim_end_matches(".json").to_owned());
    if let Some(wanted) = only {
        let names = lore.iter().map(|it| name(&it.0)).collect::<Vec<_>>().join(", ");
        let own = lore.iter().find(|it| name(&it.0).eq_ignore_ascii_case(wanted.trim_end_matches(".json")));
        let (file, text) =
            own.ok_or_else(|| anyhow!("no imported book is called “{wanted}”. This story has: {names}"))?;
        return edited(analysis, file, text);
    }
    let mut books =
        lore.iter().map(|(file, text)| edited(analysis, file, text)).collect::<Result<Vec<_>>>()?.into_iter();
    let mut whole = books.next().unwrap_or(json!({"entries": {}}));
    for book in books {
        for (_, entry) in book["entries"].as_object().into_iter().flatten() {
            world_info::add(&mut whole, entry.clone());
        }
    }
    let cued: Vec<_> = lore
        .iter()
        .flat_map(|(file, text)| world_info::entries(file, &serde_json::from_str(text).unwrap_or_default()))
        .collect();
    let edits_lore = |id: &String| {
        analysis
            .work
            .canon
            .notes
            .iter()
            .any(|note| note.id == *id && cued.iter().any(|it| note.replaces.as_ref() == Some(&it.id)))
    };
    for own in analysis.memory(None).entries.into_iter().filter(|it| it.cued.tier > 0 && !edits_lore(&it.entry.id)) {
        let (entry, is_constant) = (own.entry, own.is_pinned || own.cued.tier > 1 && own.cued.constant.is_some());
        // What was only read from the lore is in the book already.
        if entry.source.is_some() || entry.by_author || lore.is_empty() || entry.keys.is_empty() {
            let title = entry.keys.first().cloned().unwrap_or(entry.kind.key().into());
            world_info::add(
                &mut whole,
                json!({"key": entry.keys, "comment": title, "content": entry.text, "constant": is_constant || entry.keys.is_empty()}),
            );
        }
    }
    Ok(whole)
}
