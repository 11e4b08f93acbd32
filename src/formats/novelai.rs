//! NovelAI's lorebooks, as World Info. Each entry keeps the original under `extensions`.

use serde_json::{Value, json};

use super::world_info::{book_of, text};

pub fn read(book: &Value) -> Option<Value> {
    // A scenario has its lorebook inside it.
    let book = book.get("lorebook").unwrap_or(book);
    book.get("lorebookVersion")?;
    let entry = |it: &Value| {
        let mut categories = book["categories"].as_array().into_iter().flatten();
        let is_category_off = categories.any(|own| own["id"] == it["category"] && own["enabled"] == false);
        let context = &it["contextConfig"];
        let content = [&context["prefix"], &it["text"], &context["suffix"]].map(text).concat();
        json!({
            "key": it["keys"], "content": content.trim(), "comment": text(&it["displayName"]), "constant": it["forceActivation"] == true,
            "disable": it["enabled"] == false || is_category_off, "order": context["budgetPriority"].as_i64().unwrap_or(400),
            "excludeRecursion": it["nonStoryActivatable"] != true, "caseSensitive": false, "matchWholeWords": true,
            "extensions": {"novelai": it},
        })
    };
    Some(book_of(book["entries"].as_array().into_iter().flatten().filter(|it| it.is_object()).map(entry)))
}
