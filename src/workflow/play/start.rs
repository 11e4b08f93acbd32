//! Starting a played story, and bringing cards and lore into any story.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use serde_json::Value;

use super::Going;
use super::telling::tidied_scene;
use crate::brief::Macros;
use crate::formats::{card, world_info};
use crate::ledger::Play;
use crate::manuscript::{counted, decode};
use crate::project::{CARD, Contents, LORE};

/// Each has a premise as its first paragraph, and then its opening scene.
pub const OPENINGS: [(&str, &str); 3] = [
    ("lighthouse", include_str!("../../../fixtures/openings/lighthouse.md")),
    ("caravan", include_str!("../../../fixtures/openings/caravan.md")),
    ("station", include_str!("../../../fixtures/openings/station.md")),
];
const LARGEST_CARD: u64 = 64 << 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Beginning {
    pub premise: Option<String>,
    pub opening: Option<String>,
    pub card: Option<std::path::PathBuf>,
    pub player: Option<String>,
}

/// The JSON of a card or a lore book. `None` for a file of any other kind.
pub fn lore_in(path: &Path) -> Result<Option<Value>> {
    if !std::fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() <= LARGEST_CARD) {
        return Ok(None);
    }
    let (bytes, name) =
        (std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?, path.display());
    if bytes.starts_with(card::PNG) {
        return card::in_picture(&bytes).map(Some).ok_or_else(|| {
            anyhow!("{name} is a picture with no character card in it, or a damaged one. Download the card again")
        });
    }
    let (text, is_named_so) =
        (decode(&bytes).unwrap_or_default().0, path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json")));
    match serde_json::from_str::<Value>(&text) {
        Ok(json) if world_info::is_world_info(&json) || card::read(&json).is_some() => Ok(Some(json)),
        Ok(json) if is_named_so || json.is_object() => {
            bail!("{name} is JSON, but neither a character card nor World Info")
        }
        Err(error) if is_named_so => bail!("{name} is not valid JSON: {error}. Export it again"),
        _ => Ok(None),
    }
}

fn add_book(contents: &mut Contents, name: &str, book: &Value) -> Result<String> {
    let name: String =
        name.to_lowercase().chars().map(|c| if c.is_alphanumeric() { c } else { '-' }).take(60).collect();
    contents.set(
        &format!("{LORE}{}.json", Some(name.trim_matches('-')).filter(|it| !it.is_empty()).unwrap_or("lore")),
        serde_json::to_string_pretty(book)? + "\n",
    );
    Ok(counted(world_info::entries("", book).len(), "lore entry").replace("entrys", "entries"))
}

/// Adds a card or a book to a story, and says what came in. A card's greetings are the takes of an empty story's opening.
pub fn bring_in(contents: &mut Contents, source: &Path, json: &Value) -> Result<String> {
    let Some(own) = card::read(json).filter(|_| !world_info::is_world_info(json)) else {
        return Ok(format!(
            "Imported {}.",
            add_book(contents, &source.file_stem().unwrap_or_default().to_string_lossy(), json)?
        ));
    };
    let book = world_info::from_character_book(&card::fields(json)["character_book"]);
    let lore = book
        .map(|book| add_book(contents, &format!("{} card", own.name), &book))
        .transpose()?
        .unwrap_or("no lore".into());
    let Some(Play { player, persona, seed, .. }) = contents.work().canon.play else {
        return Ok(format!("Imported {lore} from the card of {}. The rest of a card is only for play.", own.name));
    };
    contents.set(CARD, serde_json::to_string_pretty(json)? + "\n");
    let (macros, is_empty) = (
        Macros { character: own.name.clone(), player, persona, seed },
        super::tree(contents)?.iter().all(|it| it.text.is_empty()),
    );
    for (at, greeting) in own.greetings.iter().enumerate().filter(|_| is_empty) {
        (at > 0).then(|| Going::Retry.make(contents)).transpose()?;
        Going::Add(tidied_scene(&macros.expand(greeting, 0).replace("\n>", "\n"))).make(contents)?;
    }
    (is_empty && own.greetings.len() > 1).then(|| Going::Flip { forward: true }.make(contents)).transpose()?;
    Ok(format!("Imported the card of {}, with {} and {lore}.", own.name, counted(own.greetings.len(), "greeting")))
}

/// Makes a story with nothing in it into one to play. With nothing given, it has the first built-in opening.
pub fn begin(contents: &mut Contents, beginning: &Beginning) -> Result<()> {
    let Beginning { premise, opening, card, player } = beginning.clone();
    let name = opening.or((premise.is_none() && card.is_none()).then(|| OPENINGS[0].0.into()));
    let unknown =
        |name: &str| anyhow!("there is no opening “{name}”. There are {}", OPENINGS.map(|it| it.0).join(", "));
    let opening = name
        .map(|name| {
            OPENINGS.iter().find(|it| it.0 == name).and_then(|it| it.1.split_once("\n\n")).ok_or_else(|| unknown(&name))
        })
        .transpose()?;
    let (premise, usual) = (premise.or(opening.map(|it| it.0.into())).unwrap_or_default(), Play::default());
    contents.set_table("play", &Play { premise, player: player.unwrap_or(usual.player.clone()), ..usual })?;
    contents.set("chapters/001.md", "# Chapter 1\n".into());
    opening.iter().try_for_each(|(_, scene)| Going::Add(scene.to_string()).make(contents).map(drop))?;
    if let Some(path) = card {
        let json = lore_in(&path)?
            .ok_or_else(|| anyhow!("{} is not a character card. Name its .json or .png file", path.display()))?;
        bring_in(contents, &path, &json)?;
    }
    Ok(())
}
