//! AI Dungeon's story cards, as World Info. Each entry keeps the original under `extensions`.

use serde_json::{Value, json};

use super::world_info::{book_of, text};

/// In messages. The game looks at no fewer than its last four actions.
const SCAN_DEPTH: usize = 4;

pub fn read(cards: &Value) -> Option<Value> {
    let all = cards.as_array().or(cards["storyCards"].as_array())?;
    all.iter().find(|it| it.get("keys").is_some() && (it.get("value").is_some() || it.get("entry").is_some()))?;
    let entry = |it: &Value| {
        // The spaces in a key count: " elf" does not fire on "shelf".
        let keys = it["keys"]
            .as_str()
            .map(|keys| json!(keys.split(',').filter(|key| !key.trim().is_empty()).collect::<Vec<_>>()));
        json!({
            "key": keys.unwrap_or(it["keys"].clone()), "content": it["value"].as_str().or(it["entry"].as_str()).unwrap_or_default(),
            "comment": text(&it["title"]), "caseSensitive": false, "matchWholeWords": false, "excludeRecursion": true,
            "scanDepth": SCAN_DEPTH, "extensions": {"ai_dungeon": it},
        })
    };
    Some(book_of(all.iter().filter(|it| it.is_object()).map(entry)))
}
