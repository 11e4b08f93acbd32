//! Actions, and the scopes in which their keys work.

pub mod table;

use table::action_table;

/// Known by its title.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pane(pub &'static str);

impl Pane {
    pub const DRAFT: Pane = Pane("Draft");
    pub const CONTRADICTIONS: Pane = Pane("Contradictions");
    pub const JOURNAL: Pane = Pane("Journal");
    pub const CARD: Pane = Pane("State card");

    pub fn title(self) -> &'static str {
        self.0
    }
}

/// Where a key works. A dialog takes every key, and has only its own scope's actions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Everywhere,
    In(Pane),
    /// In the draft too, but kept out of the palette.
    Typing,
    Chapters,
    Files,
    History,
    Search,
    Bible,
    /// The line under a played story.
    Move,
}

impl Scope {
    pub fn title(self) -> &'static str {
        match self {
            Scope::Everywhere => "Everywhere",
            Scope::In(pane) => pane.title(),
            Scope::Typing => "Moving",
            Scope::Chapters => "Chapter list",
            Scope::Files => "File list",
            Scope::History => "History",
            Scope::Search => "Find",
            Scope::Bible => "Story bible",
            Scope::Move => "Move line",
        }
    }

    /// Whether its keys work while another scope has the focus.
    pub fn covers(self, focus: Scope) -> bool {
        match self {
            Scope::Everywhere => matches!(focus, Scope::Everywhere | Scope::In(_) | Scope::Typing | Scope::Move),
            Scope::Typing | Scope::In(Pane::DRAFT) => matches!(focus, Scope::Typing | Scope::In(Pane::DRAFT)),
            own => own == focus,
        }
    }
}

pub struct Binding {
    pub action: Action,
    /// A key of the user's config, so a released one is never changed.
    pub name: &'static str,
    pub scope: Scope,
    /// The default keys, separated by spaces. The first is the one shown.
    pub keys: &'static str,
    /// A word or two, if it has a place in the footer.
    pub hint: &'static str,
    pub help: &'static str,
}

macro_rules! declare {
    ($($scope:expr => { $($action:ident $name:literal $keys:literal $hint:literal $help:literal => $message:expr;)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Action { $($($action),*),* }

        pub const BINDINGS: &[Binding] =
            &[$($(Binding { action: Action::$action, name: $name, scope: $scope, keys: $keys, hint: $hint, help: $help }),*),*];
    };
}

action_table!(declare);

impl Action {
    /// Whether it is for this kind of story.
    pub fn suits(self, is_played: bool) -> bool {
        use Action::*;
        match (self, self.binding().scope) {
            (PinEntry | Audit | RestingScenes | PlaySettings | MakeNovel, _) | (_, Scope::Move) => is_played,
            (WriteChapter | Continue | Expand | FillGap | Regenerate | Brief | Voice | Style | ReaderPass, _)
            | (SplitChapter | Files, _)
            | (_, Scope::Chapters | Scope::Files) => !is_played,
            _ => true,
        }
    }

    pub fn binding(self) -> &'static Binding {
        &BINDINGS[self as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_every_key() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/keys.md");
        let old = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
        let mut page = old.split("\n## ").next().unwrap().to_owned();
        let mut groups: Vec<_> = BINDINGS.chunk_by(|a, b| a.scope == b.scope).collect();
        groups.sort_by_key(|it| it[0].scope != Scope::Everywhere);
        for group in groups {
            page += &format!("\n## {}\n\n| Keys | Does | Name |\n|---|---|---|\n", group[0].scope.title());
            for binding in group {
                let keys: Vec<String> = binding.keys.split_whitespace().map(|key| format!("`{key}`")).collect();
                page += &format!("| {} | {} | `{}` |\n", keys.join(", "), binding.help, binding.name);
            }
        }
        match std::env::var_os("UPDATE_SNAPSHOTS") {
            Some(_) => std::fs::write(path, page).unwrap(),
            None => assert!(page == old, "run `UPDATE_SNAPSHOTS=1 cargo test`"),
        }
    }
}
