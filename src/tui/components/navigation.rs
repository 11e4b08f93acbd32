//! Going from pane to pane and from place to place.

use crate::engine::Analysis;
use crate::ledger::EntityKind;
use crate::manuscript::{one_line, prose_of};
use crate::tui::actions::{Action, Pane};
use crate::tui::command::{Command, Message, TerminalEffect};
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::dialog::{Dialog, Item};
use crate::tui::outline::Spot;

#[derive(Default)]
pub struct Navigation;

pub enum Msg {
    Back,
    NextPane,
    PreviousPane,
    AskWhere,
    NextChapter,
    PreviousChapter,
    FocusMode,
    Escape,
}

impl Message for Msg {}

impl Component for Navigation {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        match msg {
            Msg::Back => {
                if let Some((spot, pane)) = cx.editor.trail.pop() {
                    cx.go_to(&spot);
                    cx.focus.pane = pane;
                }
            }
            Msg::NextPane => cx.focus.turn(true),
            Msg::PreviousPane => cx.focus.turn(false),
            Msg::AskWhere => cx.open(places(cx)),
            Msg::NextChapter => go_to_part(cx.editor.part + 1, cx),
            Msg::PreviousChapter => go_to_part(cx.editor.part.wrapping_sub(1), cx),
            Msg::FocusMode => {
                (cx.focus.in_focus_mode, cx.focus.pane) = (!cx.focus.in_focus_mode, Pane::DRAFT);
                let key = cx.key_for(Action::FocusMode);
                cx.notice = cx.focus.in_focus_mode.then(|| format!("{key} brings the panes back."));
            }
            Msg::Escape if cx.focus.is_played => cx.go_to_move_line(),
            Msg::Escape => {
                cx.focus.go_to_draft();
                cx.editor.draft.place(cx.editor.draft.cursor);
            }
        }
    }

    fn offers(&self, msg: &Msg, cx: &Context) -> bool {
        !matches!(msg, Msg::Back) || !cx.editor.trail.is_empty()
    }
}

pub fn zoom(cx: &mut Context) {
    cx.focus.is_zoomed ^= true;
}

pub fn redraw(cx: &mut Context) {
    cx.effects.push(TerminalEffect::Redraw);
}

fn go_to_part(part: usize, cx: &mut Context) {
    if let Some(spot) = cx.editor.outline.opening(part) {
        cx.go_to(&spot);
    }
}

/// Chapters, then the scenes of those that have several, then characters by their first mention.
fn places(cx: &Context) -> Dialog {
    let (parts, mut items) = (&cx.editor.outline.parts, Vec::new());
    for part in parts {
        items.push(Item::new(
            &part.name,
            part.size(),
            Command::Jump(Spot { file: part.file.clone(), byte: part.opening }),
        ));
    }
    for part in parts.iter().filter(|part| part.scenes.len() > 1) {
        let (text, name) = (cx.contents().text(&part.file), part.name.split(':').next().unwrap_or_default());
        for (&byte, number) in part.scenes.iter().zip(1..) {
            let opening =
                one_line(&prose_of(&text[text.floor_char_boundary(byte)..text.floor_char_boundary(byte + 70)]));
            let jump = Command::Jump(Spot { file: part.file.clone(), byte });
            items.push(Item::new(format!("{name}, scene {number}: {opening}"), "scene", jump));
        }
    }
    if let Some(analysis) = cx.session.analysis() {
        items.extend(characters(analysis));
    }
    Dialog::pick("Go to", items, cx.editor.part)
}

/// The most mentioned first.
fn characters(Analysis { book, record, .. }: &Analysis) -> Vec<Item> {
    let (mut seen, mut items) = (rustc_hash::FxHashSet::default(), Vec::new());
    let mut firsts: Vec<_> = record.mentions.iter().filter(|it| seen.insert(it.entity)).collect();
    firsts.sort_by_key(|it| std::cmp::Reverse(record.entity(it.entity).mentions));
    for first in firsts {
        let entity = record.entity(first.entity);
        if entity.kind == EntityKind::Character {
            let (names, aside) =
                (entity.names().collect::<Vec<_>>().join(", "), format!("{}, {}", entity.kind.key(), entity.mentions));
            items.push(Item::new(names, aside, Command::visit(book, Some(first.passage))));
        }
    }
    items
}
