//! `throughline demo` and `new`.

use std::path::PathBuf;

use anyhow::Result;

use super::output::{Output, Run, shown};
use crate::exchange;
use crate::play::Beginning;

/// Open a scratch copy of the built-in sample story
#[derive(clap::Args)]
pub struct DemoArgs {}

impl Run for DemoArgs {
    const EXAMPLES: &[&str] = &["demo"];

    fn run(&self) -> Result<Output> {
        crate::tui::open_demo().map(|()| Output::default())
    }
}

/// Start a novel, or a story to play
#[derive(clap::Args)]
pub struct NewArgs {
    /// The story's folder
    dir: PathBuf,
    /// The default is the folder's name
    #[arg(long)]
    title: Option<String>,
    /// Make it interactive fiction, with a model as its narrator
    #[arg(long)]
    play: bool,
    /// The narrator opens the story from this
    #[arg(long, value_name = "TEXT", requires = "play")]
    premise: Option<String>,
    /// A built-in opening. With nothing else given, it is the first
    #[arg(long, requires = "play", conflicts_with = "card", value_parser = crate::play::OPENINGS.map(|it| it.0))]
    opening: Option<String>,
    /// A character card, as JSON or PNG
    #[arg(long, value_name = "FILE", requires = "play")]
    card: Option<PathBuf>,
    /// Your character's name
    #[arg(long, value_name = "NAME", requires = "play")]
    player: Option<String>,
}

impl Run for NewArgs {
    const EXAMPLES: &[&str] =
        &[r#"new my-novel --title "The Salt Road""#, "new tale --play --card sera.png --player Wren"];

    fn run(&self) -> Result<Output> {
        let [premise, opening, player] = [&self.premise, &self.opening, &self.player].map(Clone::clone);
        let beginning = Beginning { premise, opening, card: self.card.clone(), player };
        exchange::new_story(&self.dir, self.title.as_deref(), self.play.then_some(&beginning))?;
        Ok(format!("Started a story in {0}. Open it with `throughline {0}`.\n", shown(&self.dir)).into())
    }
}
