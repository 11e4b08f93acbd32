//! The sample story that is built into the program.

use std::path::Path;

use anyhow::Result;

use crate::project::{Contents, Folder, Writer};

macro_rules! files {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../fixtures/demo/", $name)))),*] };
}

const FILES: [(&str, &str); 13] = files! {
    "throughline.toml" "story/canon.toml" "story/secrets.toml" "story/threads.toml"
    "chapters/01.md" "chapters/02.md" "chapters/03.md" "chapters/04.md" "chapters/05.md"
    "chapters/06.md" "chapters/07.md" "chapters/08.md" "chapters/09.md"
};

/// Writes a copy of the sample story into an empty folder.
pub fn demo(path: &Path) -> Result<Folder> {
    let folder = Folder::project(path);
    let mut contents = Contents::empty(&folder);
    for (name, text) in FILES {
        contents.set(name, text.into());
    }
    Writer::found(&folder, &contents)?;
    Ok(folder)
}
