//! Outside formats, one to a file. Nothing here touches the store.

mod ai_dungeon;
mod archive;
mod bundle;
pub mod card;
pub mod chart;
pub mod chat;
mod document;
pub mod docx;
pub mod edition;
pub mod epub;
pub mod html;
pub mod inline;
mod manuskript;
mod msgpack;
pub mod novelai;
mod novelwriter;
mod odt;
mod plain;
mod recognise;
mod rtf;
mod scrivener;
pub mod style_sheet;
pub mod table;
pub mod world_info;
mod xml;

pub use document::{Left, Sheet};
pub use plain::{markdown, text};
pub use recognise::{Outside, chapter_at, converted_at, is_named_as_lore, recognise};
pub use xml::escaped;

const LARGEST_FILE: u64 = 256 << 20;

fn read_whole(path: &std::path::Path) -> anyhow::Result<Vec<u8>> {
    let file = std::fs::metadata(path)?;
    anyhow::ensure!(file.is_file(), "it is not an ordinary file");
    anyhow::ensure!(
        file.len() <= LARGEST_FILE,
        "it is over {} MiB. Take its pictures out, or split it",
        LARGEST_FILE >> 20
    );
    Ok(std::fs::read(path)?)
}
