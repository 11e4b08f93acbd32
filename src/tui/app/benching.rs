//! Comparing models, and scoring a judge, from the workstation.

use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Result, anyhow};
use clap::ValueEnum;

use super::App;
use crate::bench::{Bench, Figures, Mode, Trial};
use crate::manuscript::capitalise;
use crate::tui::charts::Charts;
use crate::tui::dialog::{Body, Choice, Dialog, Item, typed_path};
use crate::tui::jobs::{Benched, Benching, Task};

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

fn form(title: &str, intro: &str, fields: &[(&'static str, &str)], read: fn(&[String]) -> Result<Benching>) -> Dialog {
    let fields: Vec<_> = fields.iter().map(|(prompt, text)| (*prompt, text.to_string())).collect();
    Dialog::form(title, intro, &fields, move |answers| {
        let benching = read(answers).map_err(|error| capitalise(&error.to_string()));
        Choice::run(move |app| match benching.clone() {
            Ok(benching) => app.await_task("Estimating", Task::Bench { benching, spends: false }),
            Err(cause) => app.say(cause),
        })
    })
}

impl App {
    pub(super) fn offer_benches(&mut self) {
        if let Some(unseen) = self.unseen_bench.take() {
            return self.take_benched(unseen, true);
        }
        let run = || {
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
            let intro = "Only the folder is needed; naming it again goes on with a run. Models are profiles or model names, with commas between. The judge `rules` is the offline rules alone.";
            form("Compare models", intro, &fields, comparison)
        };
        let judge = || {
            let fields =
                ["Judge", "Labelled stories", "Only the first", "Cap on cost", "Cap on tokens"].map(|it| (it, ""));
            form(
                "Score a judge",
                "Left blank, your own judge is tried on ten built-in stories whose errors are known.",
                &fields,
                trial,
            )
        };
        let report = || {
            Dialog::ask("A comparison", "The folder of results.", "", |app, answer| {
                typed_path(answer).into_iter().for_each(|folder| {
                    app.await_task("Reading", Task::Bench { benching: Benching::Report(folder), spends: true })
                })
            })
        };
        let items = vec![
            Item::new("Have models write stories, and check them", "", Choice::Open(run)),
            Item::new("See the report of a run", "", Choice::Open(report)),
            Item::new("Score a judge on known errors", "", Choice::Open(judge)),
        ];
        self.open(Dialog::menu("Compare models", items, 0).numbered());
    }

    fn show_figures(&mut self, folder: PathBuf, figures: Rc<Figures>, shortfall: String) {
        let (own, page) = (
            figures.clone(),
            figures.text().lines().map(|line| vec![(line.into(), crate::tui::theme::Tone::Text)]).collect(),
        );
        let charts = Item::run("See the charts", "", move |app| {
            let charts = Charts {
                all: own.charts(),
                place: [0; 3],
                quote: Rc::new(|_| String::new()),
                choose: Rc::new(|_| Choice::Nothing),
            };
            app.open(Dialog::new("Models compared", Vec::new(), Body::Charts(charts)))
        });
        let save = Item::run("Save it as a web page, report.html in its folder", "", move |app| {
            app.await_task("Saving", Task::Bench { benching: Benching::Page(folder.clone()), spends: true })
        });
        self.open(Dialog::menu("Models compared", vec![charts, save], 0).introduced(&shortfall).showing(page));
    }

    pub(super) fn take_benched(&mut self, benched: Benched, may_open: bool) {
        match benched {
            Benched::Estimate(benching, estimate) => {
                let go = Item::run("Go ahead", "", move |app| {
                    app.start_task(Task::Bench { benching: benching.clone(), spends: true })
                });
                let intro = format!("{estimate} You can write meanwhile, and stop it at any time.");
                self.open(
                    Dialog::menu("The estimate", vec![go, Item::new("Not now", "", Choice::Nothing)], 0)
                        .introduced(&intro),
                );
            }
            Benched::Figures(folder, figures, shortfall) if may_open => {
                self.show_figures(folder, figures.into(), shortfall)
            }
            Benched::Scores(table) if may_open => self.open(Dialog::page("The judge's score", &table)),
            // The author is typing, and a dialog would take their keys.
            unseen => {
                self.unseen_bench = Some(unseen);
                self.alert = Some("the benchmark has ended. “Compare models” in the palette shows its result".into());
            }
        }
    }
}
