//! The role of each file in an author's folder, and the order of those that are the book.
//!
//! The author's choices come first, then an index, then the evidence of names and texts.

mod arrange;
mod file;
mod index;
mod index_edits;
mod members;
mod names;
mod new_name;
mod sample;
mod survey;
#[cfg(test)]
mod tests;
mod tree;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use index::{Index, SETTINGS_FILES};
pub use names::{
    PROSE_EXTENSIONS, folder_of, in_words, is_document_name, is_missing_from, is_prose_name, last_part, stem,
};
pub use new_name::{extension_like, is_numbered, name_between, retitled, title_in};
pub use sample::Sample;

use super::Naming;
use file::File;
use names::Name;

/// Where a project keeps its chapters.
pub const CHAPTERS: &str = "chapters";

/// Each file's text, by its path from the top folder.
pub type Texts<'a> = BTreeMap<&'a str, &'a Arc<String>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// It starts a chapter, or holds several
    Chapter,
    /// It goes on with the chapter before it
    Scene,
    /// Front or back matter: exported, but neither counted nor checked
    Matter,
    /// Your own notes: read for facts, and never exported
    Note,
    /// Neither read nor exported
    Ignored,
}

impl Role {
    pub fn key(self) -> &'static str {
        match self {
            Role::Chapter => "chapter",
            Role::Scene => "scene",
            Role::Matter => "matter",
            Role::Note => "note",
            Role::Ignored => "ignored",
        }
    }

    pub fn is_in_book(self) -> bool {
        matches!(self, Role::Chapter | Role::Scene | Role::Matter)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Placed {
    pub name: String,
    pub role: Role,
    /// Reads on from “because”.
    pub why: String,
    pub naming: Naming,
    /// It is left out of the book, though it is narrative and lies beside the chapters.
    pub is_doubtful: bool,
}

impl Placed {
    pub fn new(name: &str, role: Role, why: impl Into<String>) -> Placed {
        let naming = Naming { heading: Name::of(stem(name)).heading(), ..Naming::default() };
        Placed { name: name.into(), role, why: why.into(), naming, is_doubtful: false }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Arrangement {
    /// The book's in reading order, then the notes, then the rest.
    pub files: Vec<Placed>,
    pub index: Option<Index>,
    /// As the index or the book's own settings give them.
    pub title: Option<String>,
    pub author: Option<String>,
    pub warnings: Vec<String>,
}

impl Arrangement {
    /// Lays on the author's word: the book's files that they have put in order, and the roles that they have given.
    pub fn choose(&mut self, listed: &[(&str, Role)], roles: &[(&str, Role)], by: &str) {
        let places: FxHashMap<&str, usize> = listed.iter().enumerate().rev().map(|(at, it)| (it.0, at)).collect();
        let chosen: FxHashMap<&str, Role> = listed.iter().chain(roles).copied().collect();
        let mut joined = Vec::new();
        for file in &mut self.files {
            let Some(&role) = chosen.get(&*file.name) else { continue };
            if role.is_in_book() && !file.role.is_in_book() && !places.contains_key(&*file.name) {
                joined.push(file.name.clone());
            }
            if role != file.role {
                file.naming.chapter = None;
            }
            (file.role, file.why, file.is_doubtful) = (role, format!("{by} says so"), false);
        }
        for name in joined {
            self.put_among_the_book(&name);
        }
        // A part's heading stays where it is when chapters move.
        let is_chapter = |file: &&mut Placed| file.role == Role::Chapter;
        let parts: Vec<_> = self.files.iter_mut().filter(is_chapter).map(|file| file.naming.part.take()).collect();
        self.files.sort_by_key(|file| match file.role {
            Role::Note => (1, 0),
            Role::Ignored => (2, 0),
            _ => (0, places.get(&*file.name).copied().unwrap_or(usize::MAX)),
        });
        for (file, part) in self.files.iter_mut().filter(is_chapter).zip(parts) {
            file.naming.part = part;
        }
    }

    /// Moves a file to just after the one of the book that its name would follow.
    fn put_among_the_book(&mut self, name: &str) {
        let Some(from) = self.files.iter().position(|file| file.name == name) else { return };
        let (file, own) = (self.files.remove(from), Name::of(stem(name)));
        let is_before = |other: &Placed| match own.matter().unwrap_or(own.end()) {
            ..0 => other.role == Role::Matter && Name::of(stem(&other.name)).matter().is_some_and(|end| end < 0),
            0 if !own.numbers.is_empty() && folder_of(&other.name) == folder_of(name) => {
                natord::compare_ignore_case(&other.name, name).is_lt()
            }
            0 => matches!(other.role, Role::Chapter | Role::Scene) && Name::of(stem(&other.name)).end() <= 0,
            _ => true,
        };
        let place =
            self.files.iter().rposition(|other| other.role.is_in_book() && is_before(other)).map_or(0, |at| at + 1);
        self.files.insert(place, file);
    }

    pub fn book(&self) -> impl Iterator<Item = &Placed> {
        self.files.iter().filter(|file| file.role.is_in_book())
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &Placed> {
        self.files.iter().filter(move |file| file.role == role)
    }

    pub fn find(&self, name: &str) -> Option<&Placed> {
        self.files.iter().find(|file| file.name == name)
    }
}
