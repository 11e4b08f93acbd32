//! Comparing models, and scoring a judge, from the workstation.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use clap::ValueEnum;

use crate::bench::{Bench, Figures, Mode, Trial};
use crate::tui::command::{Command, Message};
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::dialog::charts::Charts;
use crate::tui::dialog::{Body, Dialog, Item, typed_path};
use crate::tui::tasks::benching::{Benched, Benching};
use crate::tui::tasks::task::Task;

#[derive(Default)]
pub struct Benchmarks {
    /// It ended while the author was typing.
    unseen: Option<Benched>,
}

pub enum Msg {
    Offer,
    AskComparison,
    AskReport,
    AskTrial,
    /// What a form came to, or what is wrong with it.
    Estimate(Result<Benching>),
    Start(Benching),
    Report(String),
    SavePage(PathBuf),
    ShowCharts(Arc<Figures>),
    Ended {
        benched: Benched,
        may_open: bool,
    },
}

impl Message for Msg {}

impl Component for Benchmarks {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        match msg {
            Msg::Offer => match self.unseen.take() {
                Some(unseen) => self.show(&unseen, true, cx),
                None => {
                    let items = vec![
                        Item::new("Have models write stories, and check them", "", Msg::AskComparison),
                        Item::new("See the report of a run", "", Msg::AskReport),
                        Item::new("Score a judge on known errors", "", Msg::AskTrial),
                    ];
                    cx.open(Dialog::menu("Compare models", items, 0).numbered());
                }
            },
            Msg::AskComparison => cx.open(comparison_form()),
            Msg::AskReport => cx.open(Dialog::ask("A comparison", "The folder of results.", "", Msg::Report)),
            Msg::AskTrial => {
                let fields = ["Judge", "Labelled stories", "Only the first", "Cap on cost", "Cap on tokens"]
                    .map(|it| (it, String::new()));
                let intro = "Left blank, your own judge is tried on ten built-in stories whose errors are known.";
                cx.open(Dialog::form("Score a judge", intro, &fields, |answers| Msg::Estimate(trial(&answers))));
            }
            Msg::Estimate(Ok(benching)) => {
                cx.await_task("Estimating", Task::Bench { benching: benching.clone(), spends: false })
            }
            Msg::Estimate(Err(error)) => cx.say_error(error),
            Msg::Start(benching) => cx.start_task(Task::Bench { benching: benching.clone(), spends: true }),
            Msg::Report(typed) => {
                if let Some(folder) = typed_path(typed) {
                    cx.await_task("Reading", Task::Bench { benching: Benching::Report(folder), spends: true });
                }
            }
            Msg::SavePage(folder) => {
                cx.await_task("Saving", Task::Bench { benching: Benching::Page(folder.clone()), spends: true })
            }
            Msg::ShowCharts(figures) => {
                let charts = Charts {
                    all: figures.charts(),
                    place: [0; 3],
                    quote: Rc::new(|_| String::new()),
                    choose: Rc::new(|_| Command::Nothing),
                };
                cx.open(Dialog::new("Models compared", Vec::new(), Body::Charts(charts)));
            }
            Msg::Ended { benched, may_open } => self.show(benched, *may_open, cx),
        }
    }
}

impl Benchmarks {
    fn show(&mut self, benched: &Benched, may_open: bool, cx: &mut Context) {
        match benched {
            Benched::Estimate(benching, estimate) => {
                let items = vec![
                    Item::new("Go ahead", "", Msg::Start(benching.clone())),
                    Item::new("Not now", "", Command::Nothing),
                ];
                let intro = format!("{estimate} You can write meanwhile, and stop it at any time.");
                cx.open(Dialog::menu("The estimate", items, 0).introduced(&intro));
            }
            Benched::Saved(path) => cx.say(format!("Saved {}.", path.display())),
            // The author is typing, and a dialog would take their keys.
            Benched::Figures(..) | Benched::Scores(_) if !may_open => {
                self.unseen = Some(benched.clone());
                cx.alert = Some("the benchmark has ended. “Compare models” in the palette shows its result".into());
            }
            Benched::Figures(folder, figures, shortfall) => {
                let items = vec![
                    Item::new("See the charts", "", Msg::ShowCharts(figures.clone())),
                    Item::new("Save it as a web page, report.html in its folder", "", Msg::SavePage(folder.clone())),
                ];
                cx.open(Dialog::menu("Models compared", items, 0).introduced(shortfall).showing_text(&figures.text()));
            }
            Benched::Scores(table) => cx.open(Dialog::page("The judge's score", table)),
        }
    }
}

fn comparison_form() -> Dialog {
    let fields = [
        ("Results folder", ""),
        ("Models", ""),
        ("Bare, gated or both", "bare"),
        ("Judge", ""),
        ("Prompts file", ""),
        ("or stories to judge", ""),
        ("Words", "8000-10000"),
        ("Only the first", ""),
        ("Cap on cost", ""),
        ("Cap on tokens", ""),
    ];
    let intro = "Only the folder is needed; naming it again goes on with a run. Models are profiles or model names, \
                 with commas between. The judge `rules` is the offline rules alone.";
    let fields = fields.map(|(prompt, text)| (prompt, text.to_owned()));
    Dialog::form("Compare models", intro, &fields, |answers| Msg::Estimate(comparison(&answers)))
}

/// `None` for a field that was left blank.
fn number<T: std::str::FromStr>(text: &str, what: &str) -> Result<Option<T>> {
    let parse =
        |text: &str| text.replace([',', '$'], "").parse().map_err(|_| anyhow!("{what} is a number, not “{text}”"));
    Some(text).filter(|it| !it.is_empty()).map(parse).transpose()
}

fn word(text: &str) -> Option<String> {
    Some(text.to_owned()).filter(|it| !it.is_empty())
}

fn comparison(answers: &[String]) -> Result<Benching> {
    let out = typed_path(&answers[0]).ok_or_else(|| anyhow!("a run needs a folder for its results"))?;
    Ok(Benching::Run(Bench {
        models: answers[1].split(',').filter_map(|it| word(it.trim())).collect(),
        mode: Mode::from_str(&answers[2], true).map_err(|_| anyhow!("the mode is bare, gated or both"))?,
        judge: word(&answers[3]),
        prompts: typed_path(&answers[4]),
        stories: typed_path(&answers[5]),
        limit: number(&answers[7], "the limit")?,
        max_cost: number(&answers[8], "the cap")?,
        max_tokens: number(&answers[9], "the cap")?,
        ..Bench::new(out, answers[6].parse().map_err(anyhow::Error::msg)?)
    }))
}

fn trial(answers: &[String]) -> Result<Benching> {
    let (limit, max_cost) = (number(&answers[2], "the limit")?, number(&answers[3], "the cap")?);
    Ok(Benching::Judge(Trial {
        judge: word(&answers[0]),
        stories: typed_path(&answers[1]),
        limit,
        max_cost,
        max_tokens: number(&answers[4], "the cap")?,
        ..Trial::default()
    }))
}
