//! Bringing in lore, a character card, a chat or a NovelAI scenario.

use std::path::Path;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::Imported;
use crate::brief::Macros;
use crate::formats::chat::{Chat, Message};
use crate::formats::novelai::Tale;
use crate::formats::{Left, Outside, card, world_info};
use crate::ledger::Play;
use crate::manuscript::{counted, one_line};
use crate::play::{self, Takes};
use crate::project::{CARD, Contents, LORE};
use crate::revision::files::NOTES;

pub fn card_at(path: &Path) -> Result<Value> {
    match super::recognise(path)? {
        Some(Outside::Card(card, _)) => Ok(card),
        _ => bail!("{} is not a character card. Name its .json, .png or .charx file", path.display()),
    }
}

/// What its entries ask for that has no effect here. It is all kept, and exported again.
fn unused(book: &Value) -> Left {
    let mut left = Left::default();
    for entry in book["entries"].as_object().into_iter().flat_map(|it| it.values()) {
        let (novelai, has) =
            (&entry["extensions"]["novelai"], |value: &Value| value.as_array().is_some_and(|it| !it.is_empty()));
        left.add("script to run", usize::from(entry["automationId"].as_str().is_some_and(|it| !it.is_empty())));
        left.add(
            "character filter",
            usize::from(has(&entry["characterFilter"]["names"]) || has(&entry["characterFilter"]["tags"])),
        );
        left.add("outlet entry", usize::from(world_info::is_for_an_outlet(entry)));
        left.add("special-request entry", usize::from(world_info::is_for_other_requests(entry)));
        left.add(
            "message role",
            usize::from(entry["position"] == 4 && entry["role"].as_u64().is_some_and(|role| role > 0)),
        );
        left.add("embedding search", usize::from(entry["vectorized"] == true));
        left.add("advanced condition", usize::from(has(&novelai["advancedConditions"])));
        left.add(
            "phrase weighting",
            novelai["loreBiasGroups"].as_array().into_iter().flatten().filter(|it| has(&it["phrases"])).count(),
        );
    }
    left
}

fn unknown_macros<'a>(macros: &Macros, texts: impl Iterator<Item = &'a String>) -> Option<String> {
    let names: std::collections::BTreeSet<String> = texts.flat_map(|text| macros.unknown_in(text)).collect();
    let shown: Vec<String> = names.iter().take(8).map(|name| format!("{{{{{}}}}}", one_line(name))).collect();
    (!names.is_empty()).then(|| format!("These macros are not run: {}.", shown.join(", ")))
}

pub(super) fn add_book(contents: &mut Contents, name: &str, book: &Value) -> Result<Imported> {
    let name: String =
        name.to_lowercase().chars().map(|c| if c.is_alphanumeric() { c } else { '-' }).take(60).collect();
    let file = format!("{LORE}{}.json", Some(name.trim_matches('-')).filter(|it| !it.is_empty()).unwrap_or("lore"));
    let replaced = contents.texts.contains_key(&file).then(|| format!("It takes the place of the earlier {file}."));
    contents.set(&file, serde_json::to_string_pretty(book)? + "\n");
    let entries = world_info::entries("", book);
    let macros = Macros::new("", &Default::default(), &Play::default());
    let remarks = replaced.into_iter().chain(unknown_macros(&macros, entries.iter().map(|it| &it.content))).collect();
    Ok(Imported {
        came: counted(entries.len(), "lore entry"),
        remarks,
        left: unused(book).list(),
        ..Imported::default()
    })
}

/// A scene's line must not be taken for a move.
fn as_scene(text: &str) -> String {
    text.lines().map(|line| line.trim_start().trim_start_matches(['>', ' '])).collect::<Vec<_>>().join("\n")
}

/// Its greetings are the takes of an empty story's opening.
pub fn add_card(contents: &mut Contents, json: &Value) -> Result<Imported> {
    let (own, book) =
        (card::read(json).unwrap_or_default(), world_info::from_character_book(&card::fields(json)["character_book"]));
    let lore = book.map(|book| add_book(contents, &format!("{} card", own.name), &book)).transpose()?;
    let (lore, name) =
        (lore.unwrap_or(Imported { came: "no lore".into(), ..Imported::default() }), one_line(&own.name));
    let Some(settings) = contents.work().play else {
        let remarks = vec!["The rest of a card is only for play.".into()];
        return Ok(Imported { came: format!("{} from the card of {name}", lore.came), remarks, ..lore });
    };
    contents.set(CARD, serde_json::to_string_pretty(json)? + "\n");
    let macros = Macros::new(&own.name, &own, &settings);
    if play::tree(contents)?.iter().all(|it| it.text.is_empty()) {
        let all = own.greetings.iter().map(|it| as_scene(&macros.expand(it, 0))).collect();
        play::lay_out(contents, &[Takes { all, chosen: 0 }])?;
    }
    let texts =
        [&own.description, &own.personality, &own.scenario, &own.examples, &own.system_prompt, &own.last_instructions];
    let texts = || texts.into_iter().chain(&own.greetings);
    let mut remarks = lore.remarks.clone();
    remarks.extend(unknown_macros(&macros, texts()));
    if texts().any(|text| text.contains("var::")) {
        remarks
            .push("The card's macros set variables. Here a variable lasts only through the text that sets it.".into());
    }
    let extensions = &card::fields(json)["extensions"];
    let scripts =
        [&extensions["regex_scripts"], &extensions["risuai"]["customScripts"], &extensions["risuai"]["triggerscript"]];
    let (mut left, scripts) = (lore.left.clone(), scripts.iter().filter_map(|it| it.as_array()).map(Vec::len).sum());
    if scripts > 0 {
        left.push(counted(scripts, "script"));
    }
    Ok(Imported {
        remarks,
        left,
        came: format!("the card of {name}, with {} and {}", counted(own.greetings.len(), "greeting"), lore.came),
        ..lore
    })
}

/// A move and the messages that answer it. A swipe of any of them is a take of the turn.
fn turn(messages: &[Message]) -> Takes {
    let worded = |message: &Message, take: usize| {
        if message.is_players {
            format!("> {}", Some(one_line(&message.takes[take])).filter(|it| !it.is_empty()).unwrap_or("…".into()))
        } else {
            as_scene(&message.takes[take])
        }
    };
    let with = |swapped: usize, take: usize| {
        let own = messages.iter().enumerate().map(|(at, it)| worded(it, if at == swapped { take } else { it.chosen }));
        own.collect::<Vec<_>>().join("\n\n")
    };
    let (mut all, last) = (Vec::new(), messages.len() - 1);
    for (at, message) in messages.iter().enumerate().rev() {
        all.extend(
            (0..message.takes.len()).filter(|take| at == last || *take != message.chosen).map(|take| with(at, take)),
        );
    }
    Takes { all, chosen: messages[last].chosen }
}

/// It becomes the page. What was on the page is kept as a branch.
pub(super) fn add_chat(contents: &mut Contents, chat: &Chat) -> Result<Imported> {
    let Some(now) = contents.work().play else {
        bail!("a chat is a played story, and this is a novel. Import it into a new folder")
    };
    let or = |new: &String, old: &String| if new.trim().is_empty() { old.clone() } else { new.clone() };
    let (note, premise) = (or(&chat.note, &now.note), or(&chat.scenario, &now.premise));
    let player = chat.player.clone().unwrap_or(now.player.clone());
    let settings = Play { note, premise, player, ..now };
    let macros = Macros::new(chat.character.as_deref().unwrap_or("the narrator"), &Default::default(), &settings);
    contents.set_table("play", &settings)?;
    let opening = chat.messages.first().is_some_and(|it| it.is_players).then(Takes::default);
    let mut turns: Vec<Takes> =
        opening.into_iter().chain(chat.messages.chunk_by(|_, next| !next.is_players).map(turn)).collect();
    for greeting in turns.iter_mut().take(1).flat_map(|it| &mut it.all) {
        *greeting = macros.expand(greeting, 0);
    }
    let was_played = play::tree(contents)?.len() > 1;
    play::lay_out(contents, &turns)?;
    let mut remarks = Vec::from_iter(was_played.then(|| "What was on the page is kept as a branch.".into()));
    if let Some(name) = chat.character.as_ref()
        && !contents.texts.contains_key(CARD)
    {
        contents.set(CARD, format!("{:#}\n", json!({"name": name, "description": ""})));
        remarks.push(format!(
            "A chat has no card in it. Import the card of {} too, for the narrator to have.",
            one_line(name)
        ));
    }
    if chat.hidden > 0 {
        remarks.push(format!("It has {}, which the narrator now sees.", counted(chat.hidden, "hidden turn")));
    }
    if turns.len() > 1 {
        remarks.push({
            "With a model set up, opening it has the latest turns read into the journal, at a request each.".into()
        });
    }
    let others = counted(chat.messages.iter().map(|it| it.takes.len() - 1).sum(), "other take");
    Ok(Imported {
        came: format!("a chat of {}, with {others}", counted(chat.messages.len(), "message")),
        remarks,
        left: chat.left.list(),
        ..Imported::default()
    })
}

/// A scenario or a text adventure becomes the page, unless this is a novel. What was on the page is kept as a branch.
pub(super) fn add_tale(contents: &mut Contents, name: &str, tale: &Tale) -> Result<Imported> {
    let mut imported = tale.lore.as_ref().map(|book| add_book(contents, name, book)).transpose()?.unwrap_or_default();
    let mut came = Vec::from_iter(tale.lore.as_ref().map(|_| imported.came.clone()));
    let text = tale.document.markdown();
    let mut kept = vec![("Description", tale.description.as_str())];
    if let Some(now) = contents.work().play {
        let after =
            |old: &str, new: &str| format!("{}\n\n{}", old.replace(new.trim(), "").trim(), new.trim()).trim().into();
        let (premise, note) = (after(&now.premise, &tale.memory), after(&now.note, &tale.authors_note));
        contents.set_table("play", &Play { premise, note, ..now })?;
        let lines: Vec<&str> = text.lines().filter(|line| !line.is_empty()).collect();
        let opening = lines.first().is_some_and(|line| line.starts_with('>')).then(Takes::default);
        let turn = |own: &[&str]| Takes { all: vec![own.join("\n\n")], chosen: 0 };
        let turns: Vec<Takes> =
            opening.into_iter().chain(lines.chunk_by(|_, next| !next.starts_with('>')).map(turn)).collect();
        if !turns.is_empty() {
            play::lay_out(contents, &turns)?;
        }
        let parts = [
            ("the text", &text),
            ("the memory as the premise", &tale.memory),
            ("the author's note", &tale.authors_note),
        ];
        came.extend(parts.into_iter().filter(|it| !it.1.trim().is_empty()).map(|it| it.0.to_owned()));
    } else {
        kept.extend([("Memory", &*tale.memory), ("Author's note", &*tale.authors_note)]);
        if tale.is_played {
            kept.push(("Opening", &*text));
        }
    }
    kept.retain(|(_, words)| !words.trim().is_empty());
    if !kept.is_empty() {
        let mut files = (1..)
            .map(|copy| format!("{NOTES}/NovelAI{}.md", if copy > 1 { format!(" {copy}") } else { String::new() }));
        let note: String =
            kept.iter().map(|(heading, words)| format!("## {heading}\n\n{}\n\n", words.trim())).collect();
        let file = files.find(|file| !contents.has_file(file) || contents.text(file) == note).unwrap_or_default();
        let headings: Vec<String> = kept.iter().map(|(heading, _)| heading.to_lowercase()).collect();
        imported.remarks.push(format!("{file} has its {}.", headings.join(", ")));
        contents.set(&file, note);
    }
    imported.left.extend(tale.document.left.list());
    Ok(Imported { came: if came.is_empty() { "no lore".into() } else { came.join(", ") }, ..imported })
}
