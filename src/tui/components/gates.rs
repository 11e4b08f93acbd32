//! The chapter loop in the workstation. It runs on by itself, but for wherever a gate needs the author.

use ratatui::text::Line;

use super::drafting_steps::{ask_waiver, edit_side, make_move, take_step};
use super::{brief_view, gate_strip};
use crate::deep_check::Study;
use crate::drafting::{self, Ending, Move, Policy, Recheck, Step, Stepped, Violation, violations};
use crate::engine::{Analysis, DraftStatus, Stage, draft_file, outline_file};
use crate::ledger::text_id;
use crate::manuscript::counted;
use crate::project::{Contents, PLAN, PROPOSAL};
use crate::tui::actions::{Action, Pane};
use crate::tui::command::{Command, Message};
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::dialog::{Dialog, Item};
use crate::tui::difference;
use crate::tui::tasks::task::Task;
use crate::tui::theme::Theme;

#[derive(Default)]
pub struct Gates {
    /// A fingerprint of the draft last refused, and why it was.
    refused: Option<(String, Vec<Violation>)>,
    /// The acceptance of a revision that has passed, and the revision of the story for which that holds.
    passed: Option<(Move, u64)>,
}

pub enum Msg {
    Show,
    Take(Step),
    /// With what it cost.
    Stepped(Stepped, String),
    /// Makes a move, and goes on from there.
    Make(Move),
    Accept {
        made: Move,
        number: u32,
        cost: String,
    },
    TakeRevision(Move, Option<Study>),
    DiscardDraft,
    DiscardProposal,
    /// The file, and what it starts with if it is new.
    Edit(String, &'static str),
    AskWaiver,
    AskPremise,
    Propose(String),
    AskInstruction,
    Instruct(String),
}

impl Message for Msg {}

impl Component for Gates {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        match msg {
            Msg::Show => self.show(cx),
            Msg::Take(step) => take_step(step.clone(), cx),
            Msg::Stepped(stepped, cost) => self.take_stepped(stepped, cost, cx),
            Msg::Make(made) => {
                if make_move(made, cx).is_some() {
                    self.go_on(None, cx);
                }
            }
            Msg::Accept { made, number, cost } => self.accept(made, *number, cost, cx),
            Msg::TakeRevision(made, recheck) => {
                let Some(what) = make_move(made, cx) else { return };
                cx.say(format!("{what}: done."));
                if let Some(study) = recheck.clone()
                    && cx.settings.preferences.models.is_set_up()
                {
                    cx.await_task("Working out the cost of checking the later chapters", Task::Estimate(study));
                }
            }
            Msg::DiscardDraft => _ = make_move(&Move::Discard, cx),
            Msg::DiscardProposal => _ = cx.change("Discard the proposal", |it| Ok(it.texts.remove(PROPOSAL))),
            Msg::Edit(file, opening) => edit_side(file, opening, cx),
            Msg::AskWaiver => ask_waiver(|reason| Msg::Make(Move::Waive(reason)), cx),
            Msg::AskPremise => {
                let intro = "The story in a line or two. You will see what is proposed before any of it is used.";
                cx.open(Dialog::ask("Premise", intro, "", Msg::Propose));
            }
            Msg::Propose(premise) if premise.is_empty() => {}
            Msg::Propose(premise) => take_step(Step::Propose { premise: premise.clone(), chapters: None }, cx),
            Msg::AskInstruction => {
                let intro = "It goes with each request to the writer and the outliner, until a chapter is accepted.";
                cx.open(Dialog::ask("Instruction", intro, &cx.tasks.instruction, Msg::Instruct));
            }
            Msg::Instruct(words) => cx.tasks.instruction = words.clone(),
        }
    }
}

impl Gates {
    pub fn strip(&self, cx: &Context, theme: &Theme, width: usize) -> Option<Line<'static>> {
        gate_strip::line(cx, &|analysis| self.blocking(analysis).len(), theme, width)
    }

    /// What stops the draft in hand. A revision is not in the analysis, so only its last check can say.
    fn blocking(&self, analysis: &Analysis) -> Vec<Violation> {
        match (analysis.work.writing.draft, &self.refused) {
            _ if analysis.draft_status.is_waived => Vec::new(),
            (Some(at), _) => violations(analysis, at),
            (None, Some((draft, all))) if *draft == text_id(&analysis.draft_status.draft) => all.clone(),
            (None, _) => Vec::new(),
        }
    }

    /// Takes the next step that needs no word from the author.
    fn go_on(&mut self, refused: Option<Vec<Violation>>, cx: &mut Context) {
        let (status, key) = (DraftStatus::now(cx.contents()), cx.key_for(Action::WriteChapter));
        let rounds = cx.contents().work().writing.instructions.rounds;
        match (Policy { rounds, delegates: false, sends_back: false }).next(&status, refused) {
            drafting::Next::Take(step) => take_step(step, cx),
            drafting::Next::Make(made) => cx.send(Msg::Make(made)),
            drafting::Next::CutOff => {
                cx.say(format!("The draft keeps being cut off, so it cannot pass. {key} has the ways on."))
            }
            drafting::Next::Approval => {
                let (file, what) = if status.stage == Stage::Proposed {
                    (PROPOSAL.into(), "The cast, rules and plan wait for you".into())
                } else {
                    (outline_file(status.number), format!("The outline of chapter {} waits for you", status.number))
                };
                if cx.has_waited() {
                    edit_side(&file, "", cx);
                }
                cx.say(format!("{what}. Change what you like; {key} approves it."));
            }
            drafting::Next::Refused(all) => {
                let ways = format!("Edit it, dismiss what is wrongly found, or send it back with {key}.");
                cx.say(format!("The continuity check refuses the draft: {}. {ways}", counted(all.len(), "finding")));
                self.refused = Some((text_id(&status.draft), all));
                if cx.has_waited() && status.drafting.revises.is_none() {
                    cx.focus.pane = Pane::CONTRADICTIONS;
                }
            }
        }
    }

    fn take_stepped(&mut self, Stepped { made, ending, spent }: &Stepped, cost: &str, cx: &mut Context) {
        let is_made = match made {
            Some(accept @ Move::Accept { .. }) => return self.take_pass(accept.clone(), cost, cx),
            Some(made) => make_move(made, cx).is_some(),
            None => {
                cx.drop_stream();
                true
            }
        };
        if is_made {
            cx.forget_reply(spent);
        }
        if let Ending::Blocked(all) = ending {
            self.go_on(Some(all.clone()), cx);
        } else if cx.tell_ending(ending, cost) && is_made && made.is_some() {
            self.go_on(None, cx);
        }
    }

    /// A new chapter is accepted at once, and a revision only once the author has seen it.
    fn take_pass(&mut self, made: Move, cost: &str, cx: &mut Context) {
        let status = DraftStatus::now(cx.contents());
        if status.drafting.revises.is_none() {
            return cx.send(Msg::Accept { made, number: status.number, cost: cost.into() });
        }
        self.passed = Some((made, cx.session.revision()));
        if cx.has_waited() {
            cx.send(Command::Act(Action::WriteChapter));
        } else {
            cx.say(format!("The revision has passed. {} shows it. {cost}", cx.key_for(Action::WriteChapter)));
        }
    }

    fn accept(&self, made: &Move, number: u32, cost: &str, cx: &mut Context) {
        // The author may have changed the book while the judge read.
        let Some(analysis) = cx.analysis_or_retry() else { return };
        if !self.blocking(&analysis).is_empty() {
            return cx.say("The story changed during the check, and the draft no longer passes.");
        }
        let was_there = cx.editor.draft.file == draft_file(number);
        let Some(what) = make_move(made, cx) else { return };
        if was_there && let Some(spot) = cx.editor.outline.opening_where(|it| it.chapter == Some(number as usize - 1)) {
            cx.go_to(&spot);
        }
        cx.tasks.instruction.clear();
        cx.say(format!("{what}: done. {} takes it back. {cost}", cx.key_for(Action::Undo)));
    }

    fn show(&self, cx: &mut Context) {
        let Some(analysis) = cx.analysis_or_retry() else { return };
        if let Some((made, revision)) = &self.passed
            && *revision == cx.session.revision()
            && let Some(recheck) = Recheck::after(&analysis)
        {
            cx.open(revision_menu(&analysis, made, &recheck));
        } else {
            cx.open(gate_menu(&analysis.draft_status, &self.blocking(&analysis), cx.contents()));
        }
    }
}

fn revision_menu(Analysis { book, draft_status, .. }: &Analysis, made: &Move, recheck: &Recheck) -> Dialog {
    let take = Msg::TakeRevision(made.clone(), (!recheck.is_empty()).then(|| recheck.study()));
    let items = vec![
        Item::new("Take it", "the later chapters are then checked against it", take),
        Item::new("Leave it", "", Msg::DiscardDraft),
        Item::new("Decide later", "", Command::Nothing),
    ];
    let at = draft_status.number as usize - 1;
    let changes = difference::of(&book.chapters[at].name(), &book.chapter_text(at), draft_status.draft.trim());
    Dialog::menu("The revision has passed", items, 0).showing(changes)
}

fn gate_menu(status: &DraftStatus, blocking: &[Violation], contents: &Contents) -> Dialog {
    let outline = || Msg::Edit(outline_file(status.number), "# ");
    let (look, discard) =
        (("Go to the draft", Msg::Edit(draft_file(status.number), "")), ("Discard the draft", Msg::DiscardDraft));
    let (intro, choices, shown) = match status.stage {
        Stage::Proposed => {
            let choices = vec![
                ("Approve them, and outline", Msg::Make(Move::ApprovePlan)),
                ("Edit them", Msg::Edit(PROPOSAL.into(), "")),
                ("Discard them", Msg::DiscardProposal),
            ];
            ("A cast, rules and a plan wait for your approval.", choices, contents.text(PROPOSAL).into())
        }
        Stage::NoOutline => {
            let mut choices = vec![
                ("Have the model outline it", Msg::Take(Step::Outline)),
                ("Write the outline myself", outline()),
                ("Draft it with no outline", Msg::AskWaiver),
            ];
            let premise = ("Have the model propose a cast, rules and a plan from a premise", Msg::AskPremise);
            choices.insert(if status.number == 1 && contents.text(PLAN).is_empty() { 0 } else { 2 }, premise);
            ("No prose before an approved outline.", choices, String::new())
        }
        Stage::Unapproved => {
            let choices = vec![
                ("Approve the outline, and draft", Msg::Make(Move::Approve { delegated: false })),
                ("Edit the outline", outline()),
                ("Have the model outline it afresh", Msg::Take(Step::Outline)),
            ];
            ("No prose before an approved outline.", choices, status.outline.clone())
        }
        Stage::Undrafted => {
            let choices = vec![("Draft it", Msg::Take(Step::Draft)), ("Edit the outline", outline())];
            ("The outline is approved.", choices, status.outline.clone())
        }
        Stage::Unfinished => {
            let choices = vec![
                ("Have the model go on", Msg::Take(Step::Draft)),
                ("It is finished: check it", Msg::Make(Move::Finished)),
                look,
                discard,
            ];
            ("The draft is unfinished, so it cannot pass.", choices, String::new())
        }
        Stage::Drafted if blocking.is_empty() => {
            let choices = vec![
                ("Check it, and accept it if it passes", Msg::Take(Step::Check)),
                look,
                discard,
                ("Accept it with no check", Msg::AskWaiver),
            ];
            ("The draft waits for its continuity check.", choices, String::new())
        }
        Stage::Drafted => {
            let choices = vec![
                ("Send it back to the writer, who may rewrite all of it", Msg::Take(Step::Fix(blocking.to_vec()))),
                look,
                ("Check it again", Msg::Take(Step::Check)),
                ("Accept it as it is", Msg::AskWaiver),
                discard,
            ];
            ("The continuity check refuses the draft.", choices, drafting::report(blocking))
        }
    };
    let mut items: Vec<Item> = choices.into_iter().map(|(label, msg)| Item::new(label, "", msg)).collect();
    items.extend([
        Item::new("Show the brief", "", brief_view::Msg::Show(0)),
        Item::new("Give the writer an instruction", "", Msg::AskInstruction),
        Item::new("Edit the plan", "", Msg::Edit(PLAN.into(), "1. ")),
    ]);
    let dialog = Dialog::menu(&format!("Chapter {}", status.number), items, 0).numbered().introduced(intro);
    if shown.is_empty() { dialog } else { dialog.showing_text(&shown) }
}
