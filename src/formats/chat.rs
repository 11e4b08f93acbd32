//! SillyTavern's chats.

use anyhow::{Result, anyhow};
use serde_json::{Value, json};

use super::document::Left;
use super::world_info::text;

#[derive(Debug, Default)]
pub struct Chat {
    pub player: Option<String>,
    pub character: Option<String>,
    pub note: String,
    pub scenario: String,
    pub messages: Vec<Message>,
    /// How many of them were hidden from the model.
    pub hidden: usize,
    pub left: Left,
}

#[derive(Debug)]
pub struct Message {
    pub is_players: bool,
    /// Its swipes, of which there is at least the one in force.
    pub takes: Vec<String>,
    pub chosen: usize,
}

fn words(value: &Value) -> String {
    text(value.get("message").unwrap_or(value))
}

/// A notice of the program's own, or a comment. An ordinary turn has `is_system` too, once `/hide` has hidden it.
fn is_notice(message: &Value) -> bool {
    let is_programs = ["", "System", "SillyTavern System", "Note"].contains(&text(&message["name"]).as_str());
    let kind = message["extra"]["type"].as_str();
    message["is_system"] == true
        && kind != Some("narrator")
        && (kind.is_some() || is_programs || message["extra"]["isSmallSys"] == true)
}

/// By its first line, which is a header or, in some exports, already a message.
pub fn is_chat(text: &str) -> bool {
    let first =
        text.lines().find(|line| !line.trim().is_empty()).and_then(|line| serde_json::from_str::<Value>(line).ok());
    first.is_some_and(|it| ["chat_metadata", "user_name", "mes"].iter().any(|key| it.get(key).is_some()))
}

pub fn read(whole: &str) -> Result<Chat> {
    let line = |(at, line): (usize, &str)| {
        serde_json::from_str(line)
            .map_err(|_| anyhow!("line {} of the chat is damaged. Export it again, or remove that line", at + 1))
    };
    let rows: Vec<Value> =
        whole.lines().enumerate().filter(|it| !it.1.trim().is_empty()).map(line).collect::<Result<_>>()?;
    let (header, all) = (rows.first().unwrap_or(&Value::Null), || rows.iter().filter(|it| it.get("mes").is_some()));
    let spoken = |is_players: bool| all().filter(move |it| !is_notice(it) && (it["is_user"] == true) == is_players);
    let name = |is_players: bool, key: &str| {
        let mut names = spoken(is_players).map(|it| text(&it["name"])).chain([text(&header[key])]);
        names.find(|it| !["", "unused", "You"].contains(&it.as_str()))
    };
    let (character, metadata) = (name(false, "character_name"), &header["chat_metadata"]);
    let message = |it: &Value| {
        let is_players = it["is_user"] == true;
        let mut takes: Vec<String> =
            it["swipes"].as_array().into_iter().flatten().filter(|_| !is_players).map(words).collect();
        // `mes` is the text in force, and may have been edited since its swipe was kept.
        let chosen = it["swipe_id"].as_u64().map_or(0, |it| it as usize).min(takes.len());
        takes.splice(chosen..takes.len().min(chosen + 1), [words(&it["mes"])]);
        if !is_players && it["name"].as_str().is_some_and(|own| Some(own) != character.as_deref()) {
            for take in &mut takes {
                *take = format!("{}: {take}", text(&it["name"]));
            }
        }
        Message { is_players, takes, chosen }
    };
    let mut left = Left::default();
    left.add("system message", all().filter(|it| is_notice(it)).count());
    left.add("reasoning block", all().filter(|it| !text(&it["extra"]["reasoning"]).trim().is_empty()).count());
    left.add(
        "attachment",
        all()
            .filter(|it| {
                ["image", "file", "media", "files"]
                    .iter()
                    .any(|key| !it["extra"][key].is_null() && it["extra"][key] != json!([]))
            })
            .count(),
    );
    left.add("script variable", metadata["variables"].as_object().map_or(0, |it| it.len()));
    left.add("linked World Info book", usize::from(!text(&metadata["world_info"]).is_empty()));
    let messages = all().filter(|it| !is_notice(it)).map(message).collect();
    Ok(Chat {
        player: name(true, "user_name"),
        character,
        note: text(&metadata["note_prompt"]),
        scenario: text(&metadata["scenario"]),
        messages,
        hidden: all().filter(|it| it["is_system"] == true && !is_notice(it)).count(),
        left,
    })
}
