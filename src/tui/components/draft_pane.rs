//! The Draft pane: moving about the text, and changing it.

use ratatui::layout::Rect;

use super::{draft_view, move_line};
use crate::engine::panics;
use crate::manuscript::{Edit, line_ending, one_line};
use crate::tui::actions::Pane;
use crate::tui::canvas::Canvas;
use crate::tui::command::Message;
use crate::tui::component::{Component, PaneView};
use crate::tui::context::Context;
use crate::tui::draft::Motion;
use crate::tui::editor::{DELETING, TYPING};

#[derive(Default)]
pub struct DraftPane {
    /// The revision and the cursor just after Enter made a blank line.
    gap_made: Option<(u64, usize)>,
}

pub enum Msg {
    Type(char),
    Move(Motion),
    Select(Motion),
    Delete(Motion),
    NewParagraph,
    Mark,
    SelectAll,
    Copy,
    Cut,
    /// From the register.
    Paste,
    /// Pasted text, which goes to any dialog or move line that has the keys.
    Insert(String),
}

impl Message for Msg {}

impl Component for DraftPane {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        let draft = &mut cx.editor.draft;
        let text = cx.session.contents().text(&draft.file);
        match msg {
            Msg::Type(c) => {
                let typed = c.to_string();
                panics::trip_on(&typed);
                let edit = draft.insert(text, &typed);
                cx.edit(&edit, TYPING);
            }
            Msg::Move(motion) => draft.make(text, *motion, false),
            Msg::Select(motion) => draft.make(text, *motion, true),
            Msg::Delete(motion) => {
                let edit = draft.deletion(text, *motion);
                cx.edit(&edit, DELETING);
            }
            Msg::NewParagraph => self.start_paragraph(cx),
            Msg::Mark if draft.is_marking => draft.place(draft.cursor),
            Msg::Mark => draft.is_marking = true,
            Msg::SelectAll => draft.select(draft.bounds.clone()),
            Msg::Copy | Msg::Cut => {
                let bytes = draft.selection();
                let selected = text[bytes.clone()].to_owned();
                draft.is_marking = false;
                cx.copy(selected);
                if matches!(msg, Msg::Cut) {
                    cx.edit(&Edit { bytes, insert: String::new() }, "Cutting");
                }
            }
            Msg::Paste => paste(&cx.editor.register.clone(), cx),
            Msg::Insert(pasted) => paste(pasted, cx),
        }
    }

    fn offers(&self, msg: &Msg, cx: &Context) -> bool {
        match msg {
            Msg::Copy | Msg::Cut => !cx.editor.draft.selection().is_empty(),
            Msg::Paste => !cx.editor.register.is_empty(),
            _ => true,
        }
    }

    fn as_pane(&mut self) -> Option<&mut dyn PaneView> {
        Some(self)
    }
}

impl PaneView for DraftPane {
    fn pane(&self) -> Pane {
        Pane::DRAFT
    }

    fn draw(&mut self, canvas: &mut Canvas, cx: &mut Context, area: Rect) {
        draft_view::draw(canvas, cx, area);
    }

    fn detail(&self, cx: &Context) -> String {
        cx.editor.shown_part().map_or(String::new(), |part| one_line(&part.name))
    }

    fn foot(&self, cx: &Context, width: usize) -> String {
        draft_view::status(cx, width)
    }
}

impl DraftPane {
    /// Many press Enter twice for a blank line, so the second does nothing where the first has made one.
    fn start_paragraph(&mut self, cx: &mut Context) {
        if self.gap_made.take() == Some((cx.session.revision(), cx.editor.draft.cursor)) {
            return;
        }
        let edit = cx.editor.draft.new_paragraph(cx.text());
        cx.edit(&edit, TYPING);
        if edit.insert.matches(line_ending(cx.text())).count() > 1 {
            self.gap_made = Some((cx.session.revision(), cx.editor.draft.cursor));
        }
    }
}

fn paste(text: &str, cx: &mut Context) {
    if let Some(dialog) = &mut cx.dialog {
        dialog.paste(text);
        let on_change = dialog.on_change.clone();
        return cx.send(on_change);
    }
    (cx.focus.pane, cx.notice, cx.editor.draft.is_adrift) = (Pane::DRAFT, None, false);
    if cx.focus.is_at_move_line() {
        cx.send(move_line::Msg::Insert(text.into()));
    } else {
        cx.edit(&cx.editor.draft.insert(cx.text(), text), "Pasting");
    }
}
