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
    /// A key of the user's config, so a released one is never changed.
    pub name: &'static str,
    pub scope: Scope,
    /// The default keys, separated by spaces. The first is the one shown.
    pub keys: &'static str,
    /// A word or two, if it has a place in the footer.
    pub hint: &'static str,
    pub help: &'static str,
}

macro_rules! actions {
    ($($scope:expr => { $($action:ident $name:literal $keys:literal $hint:literal $help:literal)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Action { $($($action),*),* }

        pub const BINDINGS: &[Binding] =
            &[$($(Binding { action: Action::$action, name: $name, scope: $scope, keys: $keys, hint: $hint, help: $help }),*),*];
    };
}

actions! {
    Scope::Move => {
        SendMove "send-move" "Enter" "send" "Send the move; with none, the narrator goes on"
        Manner "manner" "Ctrl+K" "do/say/direct" "Do, say or direct the narrator"
        Retry "retry" "Ctrl+R" "retry" "Retry the scene, with any correction, and keep this take"
        StepBack "step-back" "Ctrl+B" "step back" "Step back a scene"
        EditPage "edit-page" "Ctrl+Up Ctrl+A" "edit" "Edit a move or a scene"
        Branches "branches" "Ctrl+O" "branches" "Branch from any scene, or go to another branch"
        NextTake "next-take" "" "" "Show the next take (→ on an empty line)"
        PreviousTake "previous-take" "" "" "Show the take before (← on an empty line)"
    }
    Scope::In(Pane::Contradictions) => {
        GoToPassage "go-to-passage" "Enter" "go there" "Go to the finding's passage"
        Resolve "resolve" "r" "resolve" "Resolve the finding"
        GoToEvidence "go-to-evidence" "e" "evidence" "Go to the passage that it contradicts"
        Misread "misread" "x" "misread" "Say that the finding's passage was misread"
        Fix "fix" "f" "fix" "See and take the offered fix"
        Intend "intend" "i" "intended" "Mark the finding as intended, or take that back"
        DismissMany "dismiss-many" "m" "mute" "Dismiss findings together, or mute an entity or a rule"
        Filter "filter" "/" "filter" "Filter the findings, or show only the new ones"
        Regenerate "regenerate" "g" "regenerate" "Have a model fix the finding, and see the changes first"
        Passages "passages" "p" "" "List every passage of the finding"
        Explain "explain" "?" "why" "Explain the finding's rule"
        ShowAll "show-all" "a" "all" "Show or hide doubtful and intended findings"
    }
    Scope::In(Pane::Journal) => {
        AddNote "add-note" "a" "add" "Add a note to the journal"
        EditEntry "edit-entry" "e" "edit" "Edit the journal entry"
        DeleteEntry "delete-entry" "d Delete" "delete" "Delete the journal entry"
        PinEntry "pin-entry" "p" "pin" "Pin the entry, so that it is in every prompt"
        Audit "audit" "A" "audit" "Audit the five entries that matter most"
        GoToSource "go-to-source" "Enter" "source" "Go to where the journal entry comes from"
    }
    Scope::In(Pane::Card) => {
        Facts "facts" "Enter" "all facts" "Browse every fact known at the cursor"
    }
    Scope::Everywhere => {
        Back "back" "Ctrl+T Ctrl+B" "back" "Come back from the last jump"
        Help "help" "F1" "help" "Show the keys"
        Palette "palette" "Ctrl+P" "commands" "List every command"
        NextPane "next-pane" "Tab" "panes" "Go to the next pane"
        PreviousPane "previous-pane" "Shift+Tab" "" "Go to the previous pane"
        GoTo "go-to" "Ctrl+G" "go to" "Go to a chapter, a scene or a character"
        Bible "bible" "F4" "bible" "Open the story bible"
        Quit "quit" "Ctrl+Q" "quit" "Save and quit"
        NextFinding "next-finding" "Ctrl+N F8" "next finding" "Go to the next finding in the book"
        DeepCheck "deep-check" "F10" "deep check" "Deep check: have a model judge what has changed, or stop it"
        WriteChapter "write-chapter" "F11 Shift+F12" "write" "Write the next chapter with a model, through its gates"
        Find "find" "Ctrl+F" "find" "Find words in the chapter or the book"
        FindNext "find-next" "F3" "" "Go to the next match"
        FindPrevious "find-previous" "Shift+F3" "" "Go to the previous match"
        Replace "replace" "Ctrl+R" "" "Replace words, with a preview"
        Chapters "chapters" "Ctrl+O" "chapters" "Organise the chapters"
        Files "files" "Shift+F2" "" "Files: see what each is taken for, and change its role or place"
        NextChapter "next-chapter" "F6 Ctrl+PageDown" "" "Go to the next chapter"
        PreviousChapter "previous-chapter" "F5 Ctrl+PageUp" "" "Go to the previous chapter"
        Undo "undo" "Ctrl+Z" "undo" "Undo"
        Redo "redo" "Ctrl+Y" "" "Redo"
        History "history" "F7" "history" "Show the history of changes, and restore any"
        Save "save" "Ctrl+S" "" "Save now (saving is automatic)"
        Zoom "zoom" "F2" "zoom" "Zoom the pane, or bring the others back"
        FocusMode "focus-mode" "F9" "focus" "Focus mode: show only the text"
        ExternalEditor "external-editor" "Ctrl+E" "" "Open the chapter in your own editor ($EDITOR)"
        Conflicts "conflicts" "F12" "" "Choose between two versions of a file"
        Escape "escape" "Esc" "" "Return to the draft"
        Redraw "redraw" "Ctrl+L" "" "Draw the screen again"
        Insight "insight" "Shift+F4" "" "Insight: the shape of the book, in charts"
        Cast "cast" "" "" "Browse the cast: aliases, merges and splits"
        Review "review" "" "" "Review the borderline facts"
        Secrets "secrets" "" "" "Secrets: who knows what, when"
        Threads "threads" "" "" "Promises and threads"
        ChapterLog "chapter-log" "" "" "Show the chapter log"
        Decisions "decisions" "" "" "List and reverse decisions"
        Worklist "worklist" "" "" "Show the worklist of passages that relied on the last fact changed"
        AddFact "add-fact" "" "" "Add a fact"
        AddRule "add-rule" "" "" "Add a world rule"
        SceneTime "scene-time" "" "" "Date this scene, or mark it as a flashback, dream or flash-forward"
        RenameCharacter "rename-character" "" "" "Rename a character in the prose and the record"
        Finished "finished" "" "" "Mark the book as finished, or as not"
        Series "series" "" "" "Name the earlier books of the series"
        Brief "brief" "" "" "Show the brief: what a writer is told, and why"
        Voice "voice" "" "" "Show your voice as it is measured, or give a sample"
        Style "style" "" "" "Set the writer's style instructions and length"
        ReaderPass "reader-pass" "" "" "The reader's pass: score the chapters, or revise one"
        Export "export" "" "" "Export the book, its findings, its bible or its journal"
        RestingScenes "resting-scenes" "" "" "Scenes that rest on what you last corrected"
        PlaySettings "play-settings" "" "" "Set your persona, the author's note and the samplers"
        MakeNovel "make-novel" "" "" "Make a novel of this story"
        SetUpModel "set-up-model" "" "" "Set up a model"
        CutReplies "cut-replies" "" "" "Replies that were cut: read or copy the whole of one"
        Models "models" "" "" "Models: profiles, roles, the daily cap and spending"
        Compare "compare" "" "" "Compare models: run a benchmark, see its report, or score a judge"
        ReadWithModel "read-with-model" "" "" "Have a model read the book for facts"
        StopModel "stop-model" "" "" "Stop the model's task"
        Shade "shade" "" "" "Shade the sentences that a model was unsure of, or stop"
        Rules "rules" "" "" "Read about the rules, and what they cannot see"
        Problems "problems" "" "" "Show problems with the record and the settings"
        Doctor "doctor" "" "" "Doctor: examine the story, its history, the terminal and the models"
        KeepLog "keep-log" "" "" "Keep a log, with none of your text in it, to report a problem"
        DayGoal "day-goal" "" "" "Set a goal of words for each day"
        BookGoal "book-goal" "" "" "Set a goal of words for the book"
        Theme "theme" "" "" "Choose a theme"
        Typewriter "typewriter" "" "" "Turn typewriter scrolling on or off"
        Measure "measure" "" "" "Set the measure: the width of the text"
        ViKeys "vi-keys" "" "" "Turn the vi keymap on or off"
        Mouse "mouse" "" "" "Turn the mouse on or off"
        EditConfig "edit-config" "" "" "Edit the settings and remap keys in your own editor"
        Encoding "encoding" "" "" "Name the encoding of text that is not UTF-8"
        Reload "reload" "" "" "Reload files changed by another program"
        TakeOver "take-over" "" "" "Take the story over from another window"
        SaveElsewhere "save-elsewhere" "" "" "Save the story in another folder, and go on there"
        Import "import" "" "" "Import a manuscript, a revised copy, lore, a card or a chat"
        Open "open" "" "" "Open another story, or start one"
    }
    Scope::In(Pane::Draft) => {
        Mark "mark" "Ctrl+Space" "" "Start or stop selecting as you move"
        SelectAll "select-all" "Ctrl+A" "" "Select the whole chapter"
        Copy "copy" "Ctrl+C" "" "Copy"
        Cut "cut" "Ctrl+X" "" "Cut"
        Paste "paste" "Ctrl+V" "" "Paste what was last copied here"
        FollowLink "follow-link" "Ctrl+] Ctrl+5" "follow" "Follow the link at the cursor"
        Complete "complete" "Ctrl+K" "name" "Complete a name from the cast"
        Continue "continue" "Shift+F10" "" "Have a model continue from the cursor"
        Expand "expand" "" "" "Have a model expand the selection"
        FillGap "fill-gap" "" "" "Have a model fill the gap at the cursor"
        SplitChapter "split-chapter" "" "" "Split the chapter at the cursor"
    }
    Scope::Typing => {
        Left "left" "Left" "" "A character back. With Shift, any move selects"
        Right "right" "Right" "" "A character on"
        Up "up" "Up" "" "A row up"
        Down "down" "Down" "" "A row down"
        WordBack "word-back" "Ctrl+Left" "" "A word back"
        WordOn "word-on" "Ctrl+Right" "" "A word on"
        RowStart "row-start" "Home" "" "The start of the row"
        RowEnd "row-end" "End" "" "The end of the row"
        SentenceBack "sentence-back" "Ctrl+U" "" "A sentence back"
        SentenceOn "sentence-on" "Ctrl+D" "" "A sentence on"
        ParagraphBack "paragraph-back" "Ctrl+Up" "" "A paragraph back"
        ParagraphOn "paragraph-on" "Ctrl+Down" "" "A paragraph on"
        PageUp "page-up" "PageUp" "" "A page up"
        PageDown "page-down" "PageDown" "" "A page down"
        ChapterStart "chapter-start" "Ctrl+Home" "" "The start of the chapter"
        ChapterEnd "chapter-end" "Ctrl+End" "" "The end of the chapter"
        NewParagraph "new-paragraph" "Enter Ctrl+J" "" "Start a new paragraph"
        DeleteBack "delete-back" "Backspace Ctrl+H" "" "Delete the character before the cursor"
        DeleteOn "delete-on" "Delete" "" "Delete the character after it"
        DeleteWordBack "delete-word-back" "Ctrl+W Ctrl+Backspace" "" "Delete the word before the cursor"
        DeleteWordOn "delete-word-on" "Ctrl+Delete" "" "Delete the word after it"
    }
    Scope::Chapters => {
        AddChapter "add-chapter" "a" "add" "Add a chapter after this one"
        RenameChapter "rename-chapter" "r" "rename" "Rename the chapter"
        MoveChapterUp "move-chapter-up" "K Shift+Up" "earlier" "Move the chapter earlier"
        MoveChapterDown "move-chapter-down" "J Shift+Down" "later" "Move the chapter later"
        MergeChapter "merge-chapter" "m" "merge" "Merge the chapter with the next"
        DeleteChapter "delete-chapter" "d Delete" "delete" "Delete the chapter"
        ListFiles "list-files" "f" "files" "List every file, with the notes"
        MoveChapterTo "move-chapter-to" "t" "move to" "Move the chapter to another place in the book"
    }
    Scope::Files => {
        AsChapter "as-chapter" "c" "chapter" "Make the file a chapter"
        AsNote "as-note" "n" "note" "Make the file a note"
        AsIgnored "as-ignored" "i" "ignore" "Ignore the file"
        AsMatter "as-matter" "m" "matter" "Make the file front or back matter"
        AsScene "as-scene" "s" "scene" "Make the file a scene of the chapter before"
        MoveFileUp "move-file-up" "K Shift+Up" "up" "Move the file earlier in the book"
        MoveFileDown "move-file-down" "J Shift+Down" "down" "Move the file later in the book"
        RenameFile "rename-file" "r" "rename" "Rename the file, and fix the links to it"
        NewNote "new-note" "a" "add" "Start a new note, such as a character's sheet"
    }
    Scope::Bible => {
        Confirm "confirm" "c" "confirm" "Confirm the review"
        Modify "modify" "m e" "modify" "Change the fact, review, secret or thread"
        Remove "remove" "d Delete" "dismiss" "Dismiss the review, retire the fact or reverse the decision"
        RemoveGroup "remove-group" "D" "all of theirs" "Dismiss all that are listed about this subject"
        RemoveListed "remove-listed" "X" "all" "Dismiss all that are listed"
        LockFact "lock-fact" "l" "lock" "Lock the fact, or unlock it"
        Add "add" "a" "add" "Add a fact, rule, secret or thread"
        SearchBible "search-bible" "/" "search" "Search the page"
        CastChanges "cast-changes" "n" "names" "Merge, split, alias or rename"
        WhatDepends "what-depends" "w" "depends" "List what depends on the fact"
        CharacterState "character-state" "s" "state" "Show the character chapter by chapter"
        Between "between" "b" "between" "Show all that holds between them and another"
        RestsOn "rests-on" "o" "rests on" "Say that the fact rests on another"
    }
    Scope::History => {
        Snapshot "snapshot" "Ctrl+N" "snapshot" "Take a named snapshot of the story"
    }
    Scope::Search => {
        SkipMatch "skip-match" "Ctrl+X" "skip" "Leave this match as it is, or take it back in"
        ReplaceOne "replace-one" "Ctrl+D" "only this" "Replace only this match"
        AddReplacement "add-replacement" "Ctrl+R" "replace" "Go on from finding to replacing"
        Reach "reach" "Ctrl+O" "chapter/book" "Search the chapter, or the whole book"
        MatchCase "match-case" "Ctrl+T" "case" "Match capitals, or ignore them"
        WholeWords "whole-words" "Ctrl+E" "words" "Match only whole words, or parts too"
    }
}

impl Action {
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
        match std::env::var_os("UPDATE_SCREENS") {
            Some(_) => std::fs::write(path, page).unwrap(),
            None => assert!(page == old, "run `UPDATE_SCREENS=1 cargo test`"),
        }
    }
}
