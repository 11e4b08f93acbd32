//! Handing the chapter to the author's own editor, and taking it back.

use crate::engine;
use crate::manuscript::{Edit, line_ending};
use crate::tui::command::{Message, TerminalEffect};
use crate::tui::component::Component;
use crate::tui::context::Context;

const VERB: &str = "Using your own editor";

#[derive(Default)]
pub struct OwnEditor;

pub enum Msg {
    Open,
    /// All that was typed has been saved, or has failed to be.
    Saved,
    FileEdited,
    TextEdited(String),
}

impl Message for Msg {}

impl Component for OwnEditor {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        let bounds = cx.editor.draft.bounds.clone();
        match msg {
            Msg::Open => {
                if cx.may_change_draft() {
                    cx.await_store(|store| {
                        // The history must have the text as it was, for what the editor does to be undone.
                        let _ = store.writer();
                        Ok(Msg::Saved)
                    });
                }
            }
            // A chapter that is a whole file is edited in place, and any other as a copy.
            Msg::Saved => {
                let (text, draft) = (cx.text(), &cx.editor.draft);
                let line = text[bounds.start..draft.cursor].matches(line_ending(text)).count() + 1;
                let effect = if bounds.len() == text.len() && cx.session.save_failure().is_none() {
                    TerminalEffect::EditFile { path: cx.session.folder().path(&draft.file), line }
                } else {
                    TerminalEffect::EditText { text: text[bounds].to_owned(), line }
                };
                cx.effects.push(effect);
            }
            Msg::FileEdited => {
                cx.apply(engine::Command::Reload(Some(format!("{VERB} in {}", cx.editor.part_name()))));
            }
            Msg::TextEdited(edited) => {
                let text = cx.text();
                // Editors end a file with a line end, which the guard before the next heading already supplies.
                let is_added = bounds.end < text.len() && !text[bounds.clone()].ends_with(['\n', '\r']);
                let edited = if is_added { edited.trim_end_matches(['\n', '\r']) } else { edited };
                let Edit { bytes, insert } = Edit::between(&text[bounds.clone()], edited);
                cx.edit(&Edit { bytes: bounds.start + bytes.start..bounds.start + bytes.end, insert }, VERB);
            }
        }
    }
}
