//! A model's help with prose that is there, and its text as it arrives in the draft.

use super::gates;
use crate::drafting::{Rewording, Site};
use crate::engine;
use crate::manuscript::Edit;
use crate::tui::actions::{Action, Pane};
use crate::tui::command::Message;
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::dialog::{Dialog, Item};
use crate::tui::difference;
use crate::tui::outline::Spot;
use crate::tui::tasks::task::Task;

#[derive(Default)]
pub struct Passages {
    /// A model's version that is yet to be taken or left.
    offer: Option<Rewording>,
}

pub enum Msg {
    Continue,
    Expand,
    FillGap,
    Streamed {
        file: String,
        text: String,
    },
    /// These two come with what they cost.
    Written(Rewording, String),
    Reworded(Rewording, String),
    AskToReword,
    Reword {
        finding: String,
        whole: bool,
    },
    /// Shows the version that is waiting, or else the chapter loop's gates.
    OfferOrGates,
    Decide {
        takes: bool,
    },
}

impl Message for Msg {}

impl Component for Passages {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        match msg {
            Msg::Continue | Msg::Expand | Msg::FillGap => ask_for_passage(msg, cx),
            Msg::Streamed { file, text } => show_stream(file, text, cx),
            Msg::Written(passage, cost) => self.take_passage(passage, cost, cx),
            Msg::Reworded(rewording, cost) => self.offer_rewording(rewording, cost, cx),
            Msg::AskToReword => ask_to_reword(cx),
            Msg::Reword { finding, whole } => cx.start_task(Task::Reword { finding: finding.clone(), whole: *whole }),
            Msg::OfferOrGates if cx.offers_to_stop() => {}
            Msg::OfferOrGates => match &self.offer {
                Some(offer) => show_offer(offer, cx),
                None => cx.send(gates::Msg::Show),
            },
            Msg::Decide { takes } => {
                let Some(offer) = self.offer.take() else { return };
                if *takes && cx.take_rewording(&offer, "Take a model's version") {
                    cx.say(format!("Taken. {} takes it back.", cx.key_for(Action::Undo)));
                }
                cx.forget_reply(&offer.spent);
            }
        }
    }

    fn offers(&self, msg: &Msg, cx: &Context) -> bool {
        !matches!(msg, Msg::AskToReword) || cx.findings.finding().is_some()
    }
}

impl Passages {
    fn take_passage(&mut self, passage: &Rewording, cost: &str, cx: &mut Context) {
        if passage.is_fragment && passage.old != passage.new {
            cx.drop_stream();
            cx.tell_ending(&passage.ending, cost);
            self.offer = Some(passage.clone());
            let key = cx.key_for(Action::WriteChapter);
            return cx.say(format!("It is unfinished, so your words are as they were. {key} shows what came."));
        }
        // Without a stream, the author has stopped it and has what came.
        let is_taken = cx.session.is_streaming_into(&passage.file) && cx.take_rewording(passage, "A model's passage");
        if cx.tell_ending(&passage.ending, cost) && is_taken {
            cx.say(format!("Written. {} takes it back. {cost}", cx.key_for(Action::Undo)));
        }
        cx.forget_reply(&passage.spent);
    }

    fn offer_rewording(&mut self, rewording: &Rewording, cost: &str, cx: &mut Context) {
        if !cx.tell_ending(&rewording.ending, cost) {
            return;
        }
        if rewording.old == rewording.new {
            return cx.say(format!("The model offered no change that is whole. {cost}"));
        }
        self.offer = Some(rewording.clone());
        if cx.has_waited() {
            show_offer(rewording, cx);
        } else {
            cx.say(format!("The model's version is ready. {} shows it. {cost}", cx.key_for(Action::WriteChapter)));
        }
    }
}

fn show_offer(offer: &Rewording, cx: &mut Context) {
    let items = vec![
        Item::new("Take it", "", Msg::Decide { takes: true }),
        Item::new("Leave it", "", Msg::Decide { takes: false }),
    ];
    let page = difference::of(&offer.file, &offer.old, &offer.new);
    cx.open(Dialog::menu("The model's version", items, 0).showing(page));
}

fn show_stream(file: &str, text: &str, cx: &mut Context) {
    let Some(stream) = cx.session.stream().filter(|stream| stream.file == file) else { return };
    let (is_first, edit, draft) =
        (stream.shown.is_none(), Edit::between(cx.contents().text(file), text), &cx.editor.draft);
    let keeps_up = draft.file == file && (is_first || draft.cursor.abs_diff(edit.bytes.start) < 200);
    let goes_there = is_first && !stream.is_passage && cx.has_waited();
    cx.apply_quietly(engine::Command::Stream(text.into()));
    let end = Spot { file: file.into(), byte: edit.end() };
    if goes_there && cx.editor.draft.file != file {
        cx.jump(&end);
    } else if keeps_up || cx.focus.is_at_move_line() && !cx.editor.draft.is_adrift {
        cx.go_to(&end);
    }
}

fn ask_for_passage(kind: &Msg, cx: &mut Context) {
    if cx.offers_to_stop() {
        return;
    }
    let (draft, expands) = (&cx.editor.draft, matches!(kind, Msg::Expand));
    let bytes = if expands { draft.selection() } else { draft.cursor..draft.cursor };
    if expands && bytes.is_empty() {
        return cx.say("Select the words to expand first.");
    }
    let site = Site { file: draft.file.clone(), bytes, is_gap: matches!(kind, Msg::FillGap) };
    if cx.may_change_draft() && cx.require_model() {
        // The site would not outlast a wait, and what was being read is read first anyway.
        cx.tasks.abandon();
        cx.start_task(Task::Passage { site, instruction: cx.tasks.instruction.clone() });
        cx.focus.pane = Pane::DRAFT;
        cx.editor.draft.place(cx.editor.draft.cursor);
    }
}

fn ask_to_reword(cx: &mut Context) {
    let Some(finding) = cx.findings.finding() else { return };
    let item = |label: &str, whole| Item::new(label, "", Msg::Reword { finding: finding.id.clone(), whole });
    let items =
        vec![item("Have the model fix the passage", false), item("Have it write the whole chapter again", true)];
    let intro = format!("{} You will see the changes first.", finding.message());
    if cx.require_model() {
        cx.open(Dialog::menu("Regenerate", items, 0).numbered().introduced(&intro));
    }
}
