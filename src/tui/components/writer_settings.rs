//! What every brief asks of the writer: the author's voice, style and length.

use super::drafting_steps::edit_side;
use crate::check::Voice;
use crate::ledger::Instructions;
use crate::project::SAMPLE;
use crate::tui::command::{Command, Message};
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::dialog::{Dialog, Item};

#[derive(Default)]
pub struct WriterSettings;

pub enum Msg {
    ShowVoice,
    EditSample,
    AskStyle,
    /// The form's fields.
    SetStyle(Vec<String>),
}

impl Message for Msg {}

impl Component for WriterSettings {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        match msg {
            Msg::ShowVoice => {
                let Some(analysis) = cx.analysis_or_retry() else { return };
                let said = match Voice::of(&analysis.book, &analysis.work.writing, None) {
                    Some(voice) => format!("{}\n\n{}", voice.describe(), voice.examples.join("\n\n")),
                    None => "There is too little of your own prose to measure.".into(),
                };
                let items = vec![
                    Item::new("Close", "", Command::Nothing),
                    Item::new("Give a sample of the voice, to count as your own prose", "", Msg::EditSample),
                ];
                cx.open(Dialog::menu("Your voice", items, 0).showing_text(&said));
            }
            Msg::EditSample => edit_side(SAMPLE, "", cx),
            Msg::AskStyle => {
                let now = cx.contents().work().writing.instructions;
                let fields = [
                    ("Style", now.style.clone()),
                    ("Words a chapter", now.words.map_or(String::new(), |it| it.to_string())),
                    ("Rounds", now.rounds.to_string()),
                    ("Tokens of facts", now.brief_tokens.to_string()),
                ];
                let intro = "What every brief asks for. With no length, chapters are as long as yours.";
                cx.open(Dialog::form("Writing", intro, &fields, Msg::SetStyle));
            }
            Msg::SetStyle(answers) => match instructions(answers) {
                Some(own) => _ = cx.change("Set the writer's instructions", |it| Ok(it.set_table("writing", &own)?)),
                None => cx.say("The length, the rounds and the tokens are whole numbers."),
            },
        }
    }
}

fn instructions(answers: &[String]) -> Option<Instructions> {
    let [words, rounds, tokens] = [1, 2, 3].map(|at| answers[at].replace(',', ""));
    Some(Instructions {
        style: answers[0].clone(),
        words: Some(format!("0{words}").parse().ok()?).filter(|it| *it > 0),
        rounds: rounds.parse().ok()?,
        brief_tokens: tokens.parse().ok()?,
    })
}
