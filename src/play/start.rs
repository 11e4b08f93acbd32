//! Starting a played story.

use anyhow::{Result, anyhow};

use super::PageChange;
use crate::ledger::Play;
use crate::project::Contents;

/// Each has a premise as its first paragraph, and then its opening scene.
pub const OPENINGS: [(&str, &str); 3] = [
    ("lighthouse", include_str!("../../fixtures/openings/lighthouse.md")),
    ("caravan", include_str!("../../fixtures/openings/caravan.md")),
    ("station", include_str!("../../fixtures/openings/station.md")),
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Beginning {
    pub premise: Option<String>,
    pub opening: Option<String>,
    pub card: Option<std::path::PathBuf>,
    pub player: Option<String>,
}

/// Makes a story with nothing in it into one to play. With nothing given, it has the first built-in opening.
/// The caller imports any card.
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
    if let Some((_, scene)) = opening {
        PageChange::Add(scene.to_string()).make(contents)?;
    }
    Ok(())
}
