//! Every action, declared once. The keymap, the footer, the palette and the help all come from this table.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pane {
    Draft,
    Contradictions,
    Journal,
    Card,
}

impl Pane {
    pub const ALL: [Pane; 4] = [Pane::Draft, Pane::Contradictions, Pane::Journal, Pane::Card];

    pub fn title(self) -> &'static str {
        ["Draft", "Contradictions", "Journal", "State card"][self as usize]
    }
}

pub struct Binding {
    pub action: Action,
    /// `None` if it works in every pane.
    pub pane: Option<Pane>,
    /// Separated by spaces. The first is the one shown.
    pub keys: &'static str,
    /// A word or two, if it has a place in the footer.
    pub hint: &'static str,
    pub help: &'static str,
}

macro_rules! actions {
    ($($pane:expr => { $($action:ident $keys:literal $hint:literal $help:literal)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Action { $($($action),*),* }

        pub const BINDINGS: &[Binding] =
            &[$($(Binding { action: Action::$action, pane: $pane, keys: $keys, hint: $hint, help: $help }),*),*];
    };
}

actions! {
    Some(Pane::Contradictions) => {
        GoToPassage "Enter" "go there" "Go to the finding's passage"
        GoToEvidence "e" "evidence" "Go to the passage that it contradicts"
        Intend "i" "intended" "Mark the finding as intended, or take that back"
        Passages "p" "" "List every passage of the finding"
        Explain "?" "why" "Explain the finding's rule"
        ShowAll "a" "all" "Show or hide doubtful and intended findings"
    }
    Some(Pane::Journal) => {
        AddNote "a" "add" "Add a note to the journal"
        EditEntry "e" "edit" "Edit the journal entry"
        DeleteEntry "d Delete" "delete" "Delete the journal entry"
        GoToSource "Enter" "source" "Go to where the journal entry comes from"
    }
    Some(Pane::Card) => {
        Facts "Enter" "all facts" "Browse every fact known at the cursor"
    }
    Some(Pane::Draft) => {
        SelectAll "Ctrl+A" "" "Select the whole chapter"
        Copy "Ctrl+C" "" "Copy"
        Cut "Ctrl+X" "" "Cut"
        Paste "Ctrl+V" "" "Paste what was last copied here"
    }
    None => {
        Back "Ctrl+B" "back" "Come back from the last jump"
        Help "F1" "help" "Show the keys"
        Palette "Ctrl+P" "commands" "List every command"
        NextPane "Tab" "panes" "Go to the next pane"
        PreviousPane "Shift+Tab" "" "Go to the previous pane"
        Chapters "Ctrl+G" "chapters" "Go to a chapter"
        Quit "Ctrl+Q" "quit" "Save and quit"
        NextFinding "Ctrl+N F8" "next finding" "Go to the next finding in the book"
        NextChapter "F6 Ctrl+PageDown" "" "Go to the next chapter"
        PreviousChapter "F5 Ctrl+PageUp" "" "Go to the previous chapter"
        Undo "Ctrl+Z" "undo" "Undo"
        Redo "Ctrl+Y" "" "Redo"
        Save "Ctrl+S" "" "Save now (saving is automatic)"
        Zoom "F2" "" "Zoom the pane, or bring the others back"
        Escape "Esc" "" "Return to the draft"
        AddChapter "" "" "Add a chapter at the end"
        Cast "" "" "Browse the cast, places and aliases"
        Borderline "" "" "Browse the borderline facts kept out of the record"
        Rules "" "" "Read about the rules, and what they cannot see"
        Problems "" "" "Show problems with the record and lost decisions"
        History "" "" "Show the history of changes"
        Reload "" "" "Reload files changed by another program"
        Import "" "" "Import a manuscript"
        Open "" "" "Open another story, or start one"
    }
}

impl Binding {
    pub fn key(&self) -> &'static str {
        self.keys.split(' ').next().unwrap_or_default()
    }
}

pub fn binding_for(key: KeyEvent, pane: Pane) -> Option<&'static Binding> {
    let name = match key.code {
        KeyCode::BackTab => "Shift+Tab".to_owned(),
        KeyCode::Char(c) if key.modifiers == KeyModifiers::CONTROL => format!("Ctrl+{}", c.to_ascii_uppercase()),
        KeyCode::Char(c) => c.to_string(),
        KeyCode::F(number) => format!("F{number}"),
        code if key.modifiers.contains(KeyModifiers::CONTROL) => format!("Ctrl+{code:?}"),
        code => format!("{code:?}"),
    };
    BINDINGS
        .iter()
        .find(|it| it.pane.is_none_or(|own| own == pane) && it.keys.split_whitespace().any(|key| key == name))
}
