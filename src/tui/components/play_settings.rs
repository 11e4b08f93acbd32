//! A played story's own settings, and making a novel of it.

use crate::exchange::import::Import;
use crate::ledger::{Play, Sampler};
use crate::tui::command::{Message, Next};
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::dialog::{Dialog, typed_path};

const SAMPLERS: [Sampler; 3] = [Sampler::Temperature, Sampler::TopP, Sampler::MinP];

#[derive(Default)]
pub struct PlaySettings;

pub enum Msg {
    Ask,
    /// The form's fields.
    Set(Vec<String>),
    AskForNovel,
    MakeNovel(String),
}

impl Message for Msg {}

impl Component for PlaySettings {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        let now = cx.contents().work().play.unwrap_or_default();
        match msg {
            Msg::Ask => {
                let [temperature, top_p, min_p] =
                    SAMPLERS.map(|it| now.sampler.get(&it).map_or(String::new(), f64::to_string));
                let fields = [
                    ("Your name", now.player.clone()),
                    ("Persona", now.persona.clone()),
                    ("Author's note", now.note.clone()),
                    ("Premise", now.premise.clone()),
                    ("Budget in tokens", now.budget.to_string()),
                    ("Temperature", temperature),
                    ("Top P", top_p),
                    ("Min P", min_p),
                ];
                cx.open(Dialog::form("Play", "A sampler that is left blank is not sent.", &fields, Msg::Set));
            }
            Msg::Set(answers) => match changed(now, answers) {
                Some(own) => _ = cx.change("Change the settings of play", |it| Ok(it.set_table("play", &own)?)),
                None => cx.say("The budget and the samplers are numbers, so nothing was changed."),
            },
            Msg::AskForNovel => {
                let intro = "A name for a new project folder. This branch is copied there, without your moves.";
                cx.open(Dialog::ask("Make a novel of it", intro, "", Msg::MakeNovel));
            }
            Msg::MakeNovel(typed) => {
                if let Some(into) = typed_path(typed) {
                    cx.send(Next::Import(Import::of(cx.session.folder().given.clone()), into));
                }
            }
        }
    }
}

/// `None` if a number is not one.
fn changed(now: Play, answers: &[String]) -> Option<Play> {
    let [player, persona, note, premise] = [0, 1, 2, 3].map(|at| answers[at].clone());
    let mut own = Play { player, persona, note, premise, budget: answers[4].replace(',', "").parse().ok()?, ..now };
    for (sampler, answer) in SAMPLERS.into_iter().zip(&answers[5..]) {
        if answer.is_empty() {
            own.sampler.remove(&sampler);
        } else {
            own.sampler.insert(sampler, answer.parse().ok().filter(|it: &f64| it.is_finite())?);
        }
    }
    Some(own)
}
