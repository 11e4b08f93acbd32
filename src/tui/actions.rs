//! Every action, declared once. The keymap, the footer, the palette and the help all come from this table.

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
            Scope::Typing | Scope::In(Pane::Draft) => matches!(focus, Scope::Typing | Scope::In(Pane::Draft)),
            own => own == focus,
        }
    }
}

pub struct Binding {
    pub action: Action,
    pub scope: Scope,
    /// The default keys, separated by spaces. The first is the one shown.
    pub keys: &'static str,
    /// A word or two, if it has a place in the footer.
    pub hint: &'static str,
    pub help: &'static str,
}

macro_rules! actions {
    ($($scope:expr => { $($action:ident $keys:literal $hint:literal $help:literal)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Action { $($($action),*),* }

        pub const BINDINGS: &[Binding] =
            &[$($(Binding { action: Action::$action, scope: $scope, keys: $keys, hint: $hint, help: $help }),*),*];
    };
}

// An action's name is a key of the user's config, so a released one is never renamed.
actions! {
    Scope::Move => {
        SendMove "Enter" "send" "Send the move; with none, the narrator goes on"
        Manner "Ctrl+K" "do/say/direct" "Do, say or direct the narrator"
        Retry "Ctrl+R" "retry" "Retry the scene, with any correction, and keep this take"
        StepBack "Ctrl+B" "step back" "Step back a scene"
        EditPage "Ctrl+Up Ctrl+A" "edit" "Edit a move or a scene"
        Branches "Ctrl+O" "branches" "Branch from any scene, or go to another branch"
        NextTake "" "" "Show the next take (→ on an empty line)"
        PreviousTake "" "" "Show the take before (← on an empty line)"
    }
    Scope::In(Pane::Contradictions) => {
        GoToPassage "Enter" "go there" "Go to the finding's passage"
        Resolve "r" "resolve" "Resolve the finding"
        GoToEvidence "e" "evidence" "Go to the passage that it contradicts"
        Misread "x" "misread" "Say that the finding's passage was misread"
        Fix "f" "fix" "See and take the offered fix"
        Intend "i" "intended" "Mark the finding as intended, or take that back"
        DismissMany "m" "mute" "Dismiss findings together, or mute an entity or a rule"
        Filter "/" "filter" "Filter the findings, or show only the new ones"
        Regenerate "g" "regenerate" "Have a model mend the finding, and see the changes first"
        Passages "p" "" "List every passage of the finding"
        Explain "?" "why" "Explain the finding's rule"
        ShowAll "a" "all" "Show or hide doubtful and intended findings"
    }
    Scope::In(Pane::Journal) => {
        AddNote "a" "add" "Add a note to the journal"
        EditEntry "e" "edit" "Edit the journal entry"
        DeleteEntry "d Delete" "delete" "Delete the journal entry"
        PinEntry "p" "pin" "Pin the entry, so that it is in every prompt"
        Audit "A" "audit" "Audit the five entries that matter most"
        GoToSource "Enter" "source" "Go to where the journal entry comes from"
    }
    Scope::In(Pane::Card) => {
        Facts "Enter" "all facts" "Browse every fact known at the cursor"
    }
    Scope::Everywhere => {
        Back "Ctrl+T Ctrl+B" "back" "Come back from the last jump"
        Help "F1" "help" "Show the keys"
        Palette "Ctrl+P" "commands" "List every command"
        NextPane "Tab" "panes" "Go to the next pane"
        PreviousPane "Shift+Tab" "" "Go to the previous pane"
        GoTo "Ctrl+G" "go to" "Go to a chapter, a scene or a character"
        Bible "F4" "bible" "Open the story bible"
        Quit "Ctrl+Q" "quit" "Save and quit"
        NextFinding "Ctrl+N F8" "next finding" "Go to the next finding in the book"
        DeepCheck "F10" "deep check" "Deep check: have a model judge what has changed, or stop it"
        WriteChapter "F11 Shift+F12" "write" "Write the next chapter with a model, through its gates"
        Find "Ctrl+F" "find" "Find words in the chapter or the book"
        FindNext "F3" "" "Go to the next match"
        FindPrevious "Shift+F3" "" "Go to the previous match"
        Replace "Ctrl+R" "" "Replace words, with a preview"
        Chapters "Ctrl+O" "chapters" "Organise the chapters"
        Files "Shift+F2" "" "Files: see what each is taken for, and change its role or place"
        NextChapter "F6 Ctrl+PageDown" "" "Go to the next chapter"
        PreviousChapter "F5 Ctrl+PageUp" "" "Go to the previous chapter"
        Undo "Ctrl+Z" "undo" "Undo"
        Redo "Ctrl+Y" "" "Redo"
        History "F7" "history" "Show the history of changes, and restore any"
        Save "Ctrl+S" "" "Save now (saving is automatic)"
        Zoom "F2" "zoom" "Zoom the pane, or bring the others back"
        FocusMode "F9" "focus" "Focus mode: show only the text"
        ExternalEditor "Ctrl+E" "" "Open the chapter in your own editor ($EDITOR)"
        Conflicts "F12" "" "Choose between two versions of a file"
        Escape "Esc" "" "Return to the draft"
        Redraw "Ctrl+L" "" "Draw the screen again"
        Insight "Shift+F4" "" "Insight: the shape of the book, in charts"
        Cast "" "" "Browse the cast: aliases, merges and splits"
        Review "" "" "Review the borderline facts"
        Secrets "" "" "Secrets: who knows what, when"
        Threads "" "" "Promises and threads"
        ChapterLog "" "" "Show the chapter log"
        Decisions "" "" "List and reverse decisions"
        Worklist "" "" "Show the worklist of passages that relied on the last fact changed"
        AddFact "" "" "Add a fact"
        AddRule "" "" "Add a world rule"
        SceneTime "" "" "Date this scene, or mark it as a flashback, dream or flash-forward"
        RenameCharacter "" "" "Rename a character in the prose and the record"
        Finished "" "" "Mark the book as finished, or as not"
        Series "" "" "Name the earlier books of the series"
        Brief "" "" "Show the brief: what a writer is told, and why"
        Voice "" "" "Show your voice as it is measured, or give a sample"
        Style "" "" "Set the writer's style instructions and length"
        ReaderPass "" "" "The reader's pass: score the chapters, or revise one"
        Export "" "" "Export the book, its findings, its bible or its journal"
        RestingScenes "" "" "Scenes that rest on what you last corrected"
        PlaySettings "" "" "Set your persona, the author's note and the samplers"
        MakeNovel "" "" "Make a novel of this story"
        SetUpModel "" "" "Set up a model"
        CutReplies "" "" "Replies that were cut: read or copy the whole of one"
        Models "" "" "Models: profiles, roles, the daily cap and spending"
        Compare "" "" "Compare models: run a benchmark, see its report, or score a judge"
        ReadWithModel "" "" "Have a model read the book for facts"
        StopModel "" "" "Stop the model's task"
        Shade "" "" "Shade the sentences that a model was unsure of, or stop"
        Rules "" "" "Read about the rules, and what they cannot see"
        Problems "" "" "Show problems with the record and the settings"
        Doctor "" "" "Doctor: examine the story, its history, the terminal and the models"
        KeepLog "" "" "Keep a log, with none of your text in it, to report a fault"
        DayGoal "" "" "Set a goal of words for each day"
        BookGoal "" "" "Set a goal of words for the book"
        Theme "" "" "Choose a theme"
        Typewriter "" "" "Turn typewriter scrolling on or off"
        Measure "" "" "Set the measure: the width of the text"
        ViKeys "" "" "Turn the vi keymap on or off"
        Mouse "" "" "Turn the mouse on or off"
        EditConfig "" "" "Edit the settings and remap keys in your own editor"
        Encoding "" "" "Name the encoding of text that is not UTF-8"
        Reload "" "" "Reload files changed by another program"
        TakeOver "" "" "Take the story over from another window"
        SaveElsewhere "" "" "Save the story in another folder, and go on there"
        Import "" "" "Import a manuscript, a revised copy, lore, a card or a chat"
        Open "" "" "Open another story, or start one"
    }
    Scope::In(Pane::Draft) => {
        Mark "Ctrl+Space" "" "Start or stop selecting as you move"
        SelectAll "Ctrl+A" "" "Select the whole chapter"
        Copy "Ctrl+C" "" "Copy"
        Cut "Ctrl+X" "" "Cut"
        Paste "Ctrl+V" "" "Paste what was last copied here"
        FollowLink "Ctrl+] Ctrl+5" "follow" "Follow the link at the cursor"
        Complete "Ctrl+K" "name" "Complete a name from the cast"
        Continue "Shift+F10" "" "Have a model continue from the cursor"
        Expand "" "" "Have a model expand the selection"
        FillGap "" "" "Have a model fill the gap at the cursor"
        SplitChapter "" "" "Split the chapter at the cursor"
    }
    Scope::Typing => {
        Left "Left" "" "A character back. With Shift, any move selects"
        Right "Right" "" "A character on"
        Up "Up" "" "A row up"
        Down "Down" "" "A row down"
        WordBack "Ctrl+Left" "" "A word back"
        WordOn "Ctrl+Right" "" "A word on"
        RowStart "Home" "" "The start of the row"
        RowEnd "End" "" "The end of the row"
        SentenceBack "Ctrl+U" "" "A sentence back"
        SentenceOn "Ctrl+D" "" "A sentence on"
        ParagraphBack "Ctrl+Up" "" "A paragraph back"
        ParagraphOn "Ctrl+Down" "" "A paragraph on"
        PageUp "PageUp" "" "A page up"
        PageDown "PageDown" "" "A page down"
        ChapterStart "Ctrl+Home" "" "The start of the chapter"
        ChapterEnd "Ctrl+End" "" "The end of the chapter"
        NewParagraph "Enter Ctrl+J" "" "Start a new paragraph"
        DeleteBack "Backspace Ctrl+H" "" "Delete the character before the cursor"
        DeleteOn "Delete" "" "Delete the character after it"
        DeleteWordBack "Ctrl+W Ctrl+Backspace" "" "Delete the word before the cursor"
        DeleteWordOn "Ctrl+Delete" "" "Delete the word after it"
    }
    Scope::Chapters => {
        AddChapter "a" "add" "Add a chapter after this one"
        RenameChapter "r" "rename" "Rename the chapter"
        MoveChapterUp "K Shift+Up" "earlier" "Move the chapter earlier"
        MoveChapterDown "J Shift+Down" "later" "Move the chapter later"
        MergeChapter "m" "merge" "Merge the chapter with the next"
        DeleteChapter "d Delete" "delete" "Delete the chapter"
        ListFiles "f" "files" "List every file, with the notes"
        MoveChapterTo "t" "move to" "Move the chapter to another place in the book"
    }
    Scope::Files => {
        AsChapter "c" "chapter" "Make the file a chapter"
        AsNote "n" "note" "Make the file a note"
        AsIgnored "i" "ignore" "Ignore the file"
        AsMatter "m" "matter" "Make the file front or back matter"
        AsScene "s" "scene" "Make the file a scene of the chapter before"
        MoveFileUp "K Shift+Up" "up" "Move the file earlier in the book"
        MoveFileDown "J Shift+Down" "down" "Move the file later in the book"
        RenameFile "r" "rename" "Rename the file, and mend the links to it"
        NewNote "a" "add" "Start a new note, such as a character's sheet"
    }
    Scope::Bible => {
        Confirm "c" "confirm" "Confirm the review"
        Modify "m e" "modify" "Change the fact, review, secret or thread"
        Remove "d Delete" "dismiss" "Dismiss the review, retire the fact or reverse the decision"
        RemoveGroup "D" "all of theirs" "Dismiss all that are listed about this subject"
        RemoveListed "X" "all" "Dismiss all that are listed"
        LockFact "l" "lock" "Lock the fact, or unlock it"
        Add "a" "add" "Add a fact, rule, secret or thread"
        SearchBible "/" "search" "Search the page"
        CastChanges "n" "names" "Merge, split, alias or rename"
        WhatDepends "w" "depends" "List what depends on the fact"
        CharacterState "s" "state" "Show the character chapter by chapter"
        Between "b" "between" "Show all that holds between them and another"
        RestsOn "o" "rests on" "Say that the fact rests on another"
    }
    Scope::History => {
        Snapshot "Ctrl+N" "snapshot" "Take a named snapshot of the story"
    }
    Scope::Search => {
        SkipMatch "Ctrl+X" "skip" "Leave this match as it is, or take it back in"
        ReplaceOne "Ctrl+D" "only this" "Replace only this match"
        AddReplacement "Ctrl+R" "replace" "Go on from finding to replacing"
        Reach "Ctrl+O" "chapter/book" "Search the chapter, or the whole book"
        MatchCase "Ctrl+T" "case" "Match capitals, or ignore them"
        WholeWords "Ctrl+E" "words" "Match only whole words, or parts too"
    }
}

impl Action {
    pub fn binding(self) -> &'static Binding {
        &BINDINGS[self as usize]
    }
}

impl Binding {
    /// "next-finding".
    pub fn name(&self) -> String {
        let hyphenated = |c: char| c.is_uppercase().then_some('-').into_iter().chain(c.to_lowercase());
        format!("{:?}", self.action).chars().flat_map(hyphenated).skip(1).collect()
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
                page += &format!("| {} | {} | `{}` |\n", keys.join(", "), binding.help, binding.name());
            }
        }
        match std::env::var_os("UPDATE_SCREENS") {
            Some(_) => std::fs::write(path, page).unwrap(),
            None => assert!(page == old, "run `UPDATE_SCREENS=1 cargo test`"),
        }
    }
}
