//! The chapter loop in the workstation. It runs on by itself, but for wherever a gate needs the author.

use super::App;
use crate::deep_check::Study;
use crate::drafting::{Ending, Move, Step, Stepped, Violation, report, violations};
use crate::engine::{Analysis, DraftStatus, Stage, assemble, draft_file, outline_file};
use crate::ledger::text_id;
use crate::manuscript::counted;
use crate::project::{Actor, Contents, PLAN, PROPOSAL, SAMPLE};
use crate::tui::actions::{Action, Pane};
use crate::tui::dialog::{Choice, Dialog, Item};
use crate::tui::difference;
use crate::tui::jobs::Task;
use crate::tui::theme::{Tone, Toned};

pub(super) fn page(text: &str) -> Vec<Toned> {
    text.lines().map(|line| vec![(line.to_owned(), Tone::Text)]).collect()
}

fn stepping(label: impl AsRef<str>, step: Step) -> Item {
    Item::run(label, "", move |app| app.step(step.clone()))
}

/// Makes a move, and goes on from there.
fn moving(label: impl AsRef<str>, made: Move) -> Item {
    Item::run(label, "", move |app| app.make_move(&made).into_iter().for_each(|_| app.go_on_writing()))
}

fn waiving(label: &str) -> Item {
    Item::run(label, "", |app| {
        app.open(Dialog::ask(
            "Waive the gate",
            "Why? The reason is recorded, and holds until the text changes.",
            "",
            |app, reason| app.make_move(&Move::Waive(reason.into())).into_iter().for_each(|_| app.go_on_writing()),
        ))
    })
}

fn editing(label: &str, file: String, opening: &'static str) -> Item {
    Item::run(label, "", move |app| app.edit_side(&file, opening))
}

impl App {
    fn draft_status(&self) -> DraftStatus {
        assemble(&self.contents.without_draft()).2
    }

    /// What stops the draft in hand. A revision is not in the analysis, so only its last check can say.
    pub fn blocking(&self, analysis: &Analysis) -> Vec<Violation> {
        let known = self.models.blocked.iter().filter(|(draft, _)| *draft == text_id(&analysis.draft_status.draft));
        match analysis.work.writing.draft {
            _ if analysis.draft_status.is_waived => Vec::new(),
            Some(at) => violations(analysis, at),
            None => known.flat_map(|(_, all)| all.clone()).collect(),
        }
    }

    pub(super) fn step(&mut self, step: Step) {
        let may_lack_model = step == Step::Check && self.draft_status().is_waived;
        if self.may_write().is_some() && (may_lack_model || self.needs_model().is_some()) {
            self.start_task(Task::Step { step, instruction: self.models.instruction.clone() });
        }
    }

    /// The file that a step's text will arrive in.
    pub(super) fn file_for(&self, step: &Step) -> Option<String> {
        match step {
            Step::Outline => Some(outline_file(self.draft_status().number)),
            Step::Draft | Step::Fix(_) => Some(draft_file(self.draft_status().number)),
            Step::Revise { .. } | Step::Check | Step::Propose { .. } => None,
        }
    }

    pub(super) fn make_move(&mut self, made: &Move) -> Option<String> {
        let folder = self.folder.clone();
        match made.actor() {
            Actor::Model => self.land(Actor::Model, |contents| made.make(contents, &folder)),
            _ => {
                let mut after = self.contents.clone();
                let what = made
                    .make(&mut after, &folder)
                    .map_err(|error| self.say(crate::manuscript::capitalise(&error.to_string())))
                    .ok()?;
                self.change(&what, |contents| Ok(std::mem::replace(contents, after))).map(|_| what)
            }
        }
    }

    /// Opens one of the loop's files in the draft pane, making it if need be.
    pub(super) fn edit_side(&mut self, file: &str, opening: &str) {
        if !self.contents.texts.contains_key(file) {
            self.change(&format!("Start {file}"), |contents: &mut Contents| {
                contents.set(file, opening.into());
                Ok(())
            });
        }
        let part = self.outline.parts.iter().position(|part| part.file == file);
        let byte = if self.contents.text(file) == opening { opening.len() } else { 0 };
        part.and_then(|at| self.outline.opening(at))
            .into_iter()
            .for_each(|spot| self.jump(crate::tui::outline::Spot { byte, ..spot }));
    }

    /// Takes the next step that needs no word from the author.
    fn go_on_writing(&mut self) {
        let (draft_status, key) = (self.draft_status(), self.key_for(Action::WriteChapter));
        let has_rounds = draft_status.drafting.rounds < self.contents.work().writing.instructions.rounds;
        let (file, what) = match draft_status.stage {
            Stage::NoOutline => return self.step(Step::Outline),
            Stage::Undrafted => return self.step(Step::Draft),
            Stage::Unfinished if has_rounds => return self.step(Step::Draft),
            Stage::Unfinished => {
                return self.say(format!("The draft keeps being cut off, so it cannot pass. {key} has the ways on."));
            }
            Stage::Drafted => return self.step(Step::Check),
            Stage::Proposed => (PROPOSAL.into(), "The cast, rules and plan wait for you".into()),
            Stage::Unapproved => (
                outline_file(draft_status.number),
                format!("The outline of chapter {} waits for you", draft_status.number),
            ),
        };
        if self.has_waited() {
            self.edit_side(&file, "");
        }
        self.say(format!("{what}. Change what you like; {key} approves it."));
    }

    pub(super) fn take_step(&mut self, Stepped { made, ending, spent }: Stepped, cost: &str) {
        let is_made = match &made {
            Some(accept @ Move::Accept { .. }) => return self.accept(accept.clone(), cost.into()),
            Some(made) => self.make_move(made).is_some(),
            None => self.land(Actor::Model, |_| Ok(String::new())).is_some(),
        };
        self.forget(&spent.filter(|_| is_made));
        match ending {
            Ending::Blocked(all) => {
                let (count, key) = (counted(all.len(), "finding"), self.key_for(Action::WriteChapter));
                self.say(format!("The continuity check refuses the draft: {count}. Edit it, dismiss what is wrongly found, or send it back with {key}."));
                self.models.blocked = Some((text_id(&self.draft_status().draft), all));
                if self.has_waited() && self.draft_status().drafting.revises.is_none() {
                    self.focus = Pane::Contradictions;
                }
            }
            ending if self.tell_ending(&ending, cost) && is_made && made.is_some() => self.go_on_writing(),
            _ => {}
        }
    }

    fn accept(&mut self, made: Move, cost: String) {
        let draft_status = self.draft_status();
        if draft_status.drafting.revises.is_some() {
            self.models.passed = Some((made, self.revision));
            let notice = format!("The revision has passed. {} shows it. {cost}", self.key_for(Action::WriteChapter));
            return if self.has_waited() { self.write_chapter() } else { self.say(notice) };
        }
        // The author may have changed the book while the judge read.
        self.once_read(move |app, analysis| {
            let was_there = app.draft.file == draft_file(draft_status.number);
            if !app.blocking(&analysis).is_empty() {
                app.say("The story changed during the check, and the draft no longer passes.");
            } else if let Some(what) = app.make_move(&made) {
                let part =
                    app.outline.parts.iter().position(|part| part.chapter == Some(draft_status.number as usize - 1));
                part.filter(|_| was_there)
                    .and_then(|at| app.outline.opening(at))
                    .into_iter()
                    .for_each(|spot| app.go_to(spot));
                app.models.instruction.clear();
                app.say(format!("{what}: done. {} takes it back. {cost}", app.key_for(Action::Undo)));
            }
        });
    }

    fn offer_revision(&mut self, analysis: &Analysis, made: Move) {
        let (draft_status, total) = (&analysis.draft_status, analysis.book.chapters.len());
        let (at, old) =
            (draft_status.number as usize - 1, analysis.book.chapter_text(draft_status.number as usize - 1));
        let take = Item::run("Take it", "the later chapters are then checked against it", move |app| {
            let Some(what) = app.make_move(&made) else { return };
            app.say(format!("{what}: done."));
            if at + 1 < total && app.settings.preferences.models.is_set_up() {
                let later =
                    Study { judges: true, only: Some((at + 1..total).collect()), keeps_others: true, again: false };
                app.await_task("Working out the cost of checking the later chapters", Task::Estimate(later));
            }
        });
        let items = vec![
            take,
            Item::run("Leave it", "", |app| drop(app.make_move(&Move::Discard))),
            Item::new("Decide later", "", Choice::Nothing),
        ];
        let changes = difference::of(&analysis.book.chapters[at].name(), &old, draft_status.draft.trim());
        self.open(Dialog::menu("The revision has passed", items, 0).showing(changes));
    }

    pub(super) fn write_chapter(&mut self) {
        if self.models.running.as_ref().is_some_and(|it| it.was_asked_for) {
            return self.offer_to_stop();
        } else if self.models.offer.is_some() {
            return self.show_offer();
        }
        self.once_read(|app, analysis| {
            match app.models.passed.clone().filter(|(_, revision)| *revision == app.revision) {
                Some((made, _)) if analysis.draft_status.drafting.revises.is_some() => {
                    app.offer_revision(&analysis, made)
                }
                _ => app.open(app.gate_menu(&analysis)),
            }
        });
    }

    fn gate_menu(&self, analysis: &Analysis) -> Dialog {
        let (draft_status, blocking) = (&analysis.draft_status, self.blocking(analysis));
        let (number, outline) = (draft_status.number, |label| editing(label, outline_file(draft_status.number), "# "));
        let (discard, look) = (
            Item::run("Discard the draft", "", |app| drop(app.make_move(&Move::Discard))),
            editing("Go to the draft", draft_file(number), ""),
        );
        let (intro, mut items, shown) = match draft_status.stage {
            Stage::Proposed => {
                let drop_it = Item::run("Discard them", "", |app| {
                    _ = app.change("Discard the proposal", |it| Ok(it.texts.remove(PROPOSAL)))
                });
                (
                    "A cast, rules and a plan wait for your approval.",
                    vec![
                        moving("Approve them, and outline", Move::ApprovePlan),
                        editing("Edit them", PROPOSAL.into(), ""),
                        drop_it,
                    ],
                    self.contents.text(PROPOSAL).into(),
                )
            }
            Stage::NoOutline => {
                let premise =
                    Item::run("Have the model propose a cast, rules and a plan from a premise", "", App::ask_premise);
                let mut items = vec![
                    stepping("Have the model outline it", Step::Outline),
                    outline("Write the outline myself"),
                    waiving("Draft it with no outline"),
                ];
                items.insert(if number == 1 && self.contents.text(PLAN).is_empty() { 0 } else { 2 }, premise);
                ("No prose before an approved outline.", items, String::new())
            }
            Stage::Unapproved => {
                let items = vec![
                    moving("Approve the outline, and draft", Move::Approve { delegated: false }),
                    outline("Edit the outline"),
                    stepping("Have the model outline it afresh", Step::Outline),
                ];
                ("No prose before an approved outline.", items, draft_status.outline.clone())
            }
            Stage::Undrafted => (
                "The outline is approved.",
                vec![stepping("Draft it", Step::Draft), outline("Edit the outline")],
                draft_status.outline.clone(),
            ),
            Stage::Unfinished => (
                "The draft is unfinished, so it cannot pass.",
                vec![
                    stepping("Have the model go on", Step::Draft),
                    moving("It is finished: check it", Move::Finished),
                    look,
                    discard,
                ],
                String::new(),
            ),
            Stage::Drafted if blocking.is_empty() => (
                "The draft waits for its continuity check.",
                vec![
                    stepping("Check it, and accept it if it passes", Step::Check),
                    look,
                    discard,
                    waiving("Accept it with no check"),
                ],
                String::new(),
            ),
            Stage::Drafted => {
                let items = vec![
                    stepping("Send it back to the writer, who may rewrite all of it", Step::Fix(blocking.clone())),
                    look,
                    stepping("Check it again", Step::Check),
                    waiving("Accept it as it is"),
                    discard,
                ];
                ("The continuity check refuses the draft.", items, report(&blocking))
            }
        };
        items.extend([
            Item::run("Show the brief", "", |app| app.show_brief(0)),
            Item::run("Give the writer an instruction", "", App::ask_instruction),
            editing("Edit the plan", PLAN.into(), "1. "),
        ]);
        let dialog = Dialog::menu(&format!("Chapter {number}"), items, 0).numbered().introduced(intro);
        if shown.is_empty() { dialog } else { dialog.showing(page(&shown)) }
    }

    fn ask_premise(&mut self) {
        self.open(Dialog::ask(
            "Premise",
            "The story in a line or two. You will see what is proposed before any of it is used.",
            "",
            |app, premise| {
                (!premise.is_empty()).then(|| app.step(Step::Propose { premise: premise.into(), chapters: None }));
            },
        ));
    }

    fn ask_instruction(&mut self) {
        let intro = "It goes with each request to the writer and the outliner, until a chapter is accepted.";
        self.open(Dialog::ask("Instruction", intro, &self.models.instruction, |app, words| {
            app.models.instruction = words.into()
        }));
    }

    pub(super) fn ask_style(&mut self) {
        let now = self.contents.work().writing.instructions;
        let fields = [
            ("Style", now.style.clone()),
            ("Words a chapter", now.words.map_or(String::new(), |it| it.to_string())),
            ("Rounds", now.rounds.to_string()),
            ("Tokens of facts", now.brief_tokens.to_string()),
        ];
        let intro = "What every brief asks for. With no length, chapters are as long as yours.";
        self.open(Dialog::form("Writing", intro, &fields, |answers| {
            let (style, [words, rounds, tokens]) =
                (answers[0].clone(), [1, 2, 3].map(|at| answers[at].replace(',', "")));
            Choice::run(move |app| {
                let (Ok(words), Ok(rounds), Ok(brief_tokens)) =
                    (format!("0{words}").parse::<u32>(), rounds.parse(), tokens.parse())
                else {
                    return app.say("The length, the rounds and the tokens are whole numbers.");
                };
                let own = crate::ledger::Instructions {
                    words: Some(words).filter(|it| *it > 0),
                    style: style.clone(),
                    rounds,
                    brief_tokens,
                };
                app.change("Set the writer's instructions", |contents| Ok(contents.set_table("writing", &own)?));
            })
        }));
    }

    pub(super) fn show_voice(&mut self) {
        self.once_read(|app, analysis| {
            let voice = crate::check::Voice::of(&analysis.book, &analysis.work.writing, None);
            let said = voice.map_or("There is too little of your own prose to measure.".into(), |it| {
                format!("{}\n\n{}", it.describe(), it.examples.join("\n\n"))
            });
            let items = vec![
                Item::new("Close", "", Choice::Nothing),
                editing("Give a sample of the voice, to count as your own prose", SAMPLE.into(), ""),
            ];
            app.open(Dialog::menu("Your voice", items, 0).showing(page(&said)));
        });
    }

    /// For the chapter in hand. Choosing a fact pins it, drops it and releases it by turns.
    pub(super) fn show_brief(&mut self, selected: usize) {
        self.once_read(move |app, analysis| {
            let (number, pins) = (analysis.draft_status.number, &analysis.work.writing.pins);
            let brief = analysis.brief(&app.contents, number, &app.models.instruction);
            let (prompt, sent) = (brief.prompt(), brief.facts.iter().filter(|it| it.is_sent).count());
            let whole = Item::run("The exact prompt", counted(brief.tokens(), "token"), move |app| {
                app.open(Dialog {
                    on_close: Choice::run(|app| app.show_brief(0)),
                    ..Dialog::page("The exact prompt", "").showing(page(&prompt))
                })
            });
            let item = |fact: &crate::brief::Scored| {
                let now = pins.iter().find(|pin| pin.fact == fact.id).map(|pin| !pin.dropped);
                let made = Move::Pin {
                    fact: fact.id.clone(),
                    text: fact.text(),
                    keep: now.map_or(Some(!fact.is_sent), |_| None),
                };
                let standing = now
                    .map_or(if fact.is_sent { "sent" } else { "cut" }, |keep| if keep { "pinned" } else { "dropped" });
                Item::run(fact.text(), format!("{standing} {:.2}", fact.score), move |app| {
                    let Some(what) = app.make_move(&made) else { return };
                    app.show_brief(app.models.brief_row);
                    app.say(format!("{what}: done."));
                })
            };
            let items = std::iter::once(whole).chain(brief.facts.iter().map(item)).collect();
            let why: Vec<String> =
                brief.facts.iter().map(|it| format!("{}\nWhy: {}.", it.text(), it.reasons.join("; "))).collect();
            let explain = move |app: &mut App| {
                let Some(dialog) = &mut app.dialog else { return };
                app.models.brief_row = dialog.selected().unwrap_or(0);
                let own = why.get(app.models.brief_row.wrapping_sub(1));
                dialog.page = Some(page(&format!("{}\n ", own.map_or("Enter shows it.\n ", String::as_str))));
            };
            let intro = format!(
                "{sent} of {} are sent. Enter drops one that is sent, pins one that is cut, and releases either.",
                counted(brief.facts.len(), "fact")
            );
            app.open(
                Dialog::pick(&format!("The brief for chapter {number}"), items, selected)
                    .introduced(&intro)
                    .watched(explain.clone()),
            );
            explain(app);
        });
    }
}
