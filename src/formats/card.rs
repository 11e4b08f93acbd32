//! Character cards, V1 to V3, as JSON or inside a PNG picture.

use base64::Engine;
use serde_json::Value;

use super::world_info::{number, text};
use crate::ledger::CharacterCard;

pub const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";

/// The JSON in a picture's text chunks. `None` if there is none, or it is damaged.
pub fn in_picture(picture: &[u8]) -> Option<Value> {
    let (mut rest, mut texts) = (picture.strip_prefix(PNG)?, Vec::new());
    while let Some((length, after)) = rest.split_first_chunk::<4>() {
        let Some((chunk, after)) = after.split_at_checked((u32::from_be_bytes(*length) as usize).saturating_add(4))
        else {
            break;
        };
        texts.extend(
            chunk.strip_prefix(b"tEXt").and_then(|it| it.split_at_checked(it.iter().position(|&byte| byte == 0)?)),
        );
        rest = after.get(4..).unwrap_or_default();
    }
    let found = |wanted: &[u8]| {
        let (_, encoded) = texts.iter().find(|(keyword, _)| keyword.eq_ignore_ascii_case(wanted))?;
        let bare: Vec<u8> =
            encoded[1..].iter().copied().filter(|byte| !byte.is_ascii_whitespace() && *byte != b'=').collect();
        serde_json::from_slice(&base64::engine::general_purpose::STANDARD_NO_PAD.decode(bare).ok()?).ok()
    };
    found(b"ccv3").or_else(|| found(b"chara")).or_else(|| found(b"naidata"))
}

/// A card's fields, wherever its version keeps them.
pub fn fields(card: &Value) -> &Value {
    card.get("data").filter(|it| it.is_object()).unwrap_or(card)
}

/// `None` if it is not a card.
pub fn read(card: &Value) -> Option<CharacterCard> {
    let own = Some(fields(card)).filter(|it| {
        (it["name"].is_string() || it.get("first_mes").is_some())
            && ["description", "first_mes"].iter().any(|key| it.get(key).is_some())
    })?;
    let greetings = [&own["first_mes"]].into_iter().chain(own["alternate_greetings"].as_array().into_iter().flatten());
    let note = &own["extensions"]["depth_prompt"];
    Some(CharacterCard {
        name: Some(text(&own["nickname"])).filter(|it| !it.is_empty()).unwrap_or(text(&own["name"])),
        description: text(&own["description"]),
        personality: text(&own["personality"]),
        scenario: text(&own["scenario"]),
        greetings: greetings.map(text).filter(|it| !it.trim().is_empty()).collect(),
        examples: text(&own["mes_example"]),
        system_prompt: text(&own["system_prompt"]),
        last_instructions: text(&own["post_history_instructions"]),
        note: (text(&note["prompt"]), number(&note["depth"]).unwrap_or(4).clamp(0, 1000) as usize),
    })
}
