//! `bench judge`: scoring a checker against stories whose errors are known.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::entries::{listing, text_of};
use super::judging::{self, RULES};
use super::progress;
use super::showing::{as_text, figure, headed};
use super::statistics::ratio;
use crate::check::{Finding, Subtype};
use crate::insight::in_words;
use crate::ledger::{Passage, stable_id};
use crate::llm::{Caps, Profile, Usage};
use crate::manuscript::{Manuscript, Span, count_words, counted, one_line};
use crate::models::Models;

macro_rules! built_in {
    ($($name:literal)*) => {
        [$(($name, include_str!(concat!("../../fixtures/labelled/", $name, "/story.md")), include_str!(concat!("../../fixtures/labelled/", $name, "/labels.json")))),*]
    };
}

const BUILT_IN: [(&str, &str, &str); 10] = built_in!(
    "an-inconvenient-partiality" "death-and-the-damson-cheese" "dry-fork" "slack-water" "the-clockmakers-debt"
    "the-ember-of-karsk-ford" "the-long-burn" "the-mule-track" "the-winter-keepers" "what-we-did-with-the-house"
);
/// The labels' short names that are not the start of a subtype's key.
const SHORT_NAMES: [(&str, Subtype); 7] = [
    ("object", Subtype::CAUSAL_LOGIC),
    ("status", Subtype::CAUSAL_LOGIC),
    ("relationship", Subtype::MEMORY),
    ("quantity", Subtype::QUANTITY),
    ("geography", Subtype::GEOGRAPHY),
    ("skill_fluctuation", Subtype::SKILL),
    ("forgotten_ability", Subtype::FORGOTTEN_ABILITY),
];
/// In bytes. A longer passage points at nothing in particular, so it is never a hit.
const LONGEST_QUOTE: u32 = 600;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Trial {
    /// A folder with a folder for each story, which holds story.md and labels.json. The default is ten of our own
    #[arg(value_name = "DIR")]
    pub stories: Option<PathBuf>,
    /// The profile or model to try, or `rules` for the offline rules alone. The default is your judge
    #[arg(long, value_name = "NAME")]
    pub judge: Option<String>,
    /// Only the first N stories
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
    /// Keep the judge's work in this folder, so that a stopped run can go on
    #[arg(long, value_name = "DIR")]
    pub keep: Option<PathBuf>,
    /// Stop before this run could cost more, by the profile's prices
    #[arg(long, value_name = "AMOUNT")]
    pub max_cost: Option<f64>,
    /// Stop before this run could use more tokens
    #[arg(long, value_name = "N")]
    pub max_tokens: Option<usize>,
}

#[derive(Deserialize)]
struct Labels {
    errors: Vec<Label>,
    #[serde(default)]
    traps: Vec<Trap>,
}

#[derive(Deserialize)]
struct Label {
    subtype: String,
    fact_quote: String,
    error_quote: String,
    fix: String,
}

#[derive(Deserialize)]
struct Trap {
    quote: String,
}

struct Labelled {
    name: String,
    text: String,
    labels: Labels,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Score {
    errors: usize,
    caught: usize,
    false_alarms: usize,
    precision: Option<f64>,
    recall: Option<f64>,
    f1: Option<f64>,
}

#[derive(Debug, Default, Serialize)]
pub struct Scores {
    version: u32,
    judge: String,
    stories: usize,
    /// Each story that was not judged whole, and why. No figure counts those.
    pub failed: Vec<String>,
    #[serde(flatten)]
    overall: Score,
    subtypes: BTreeMap<String, Score>,
    traps: usize,
    traps_sprung: usize,
    usage: Usage,
    #[serde(skip)]
    is_built_in: bool,
}

pub struct Plan<'a> {
    trial: &'a Trial,
    models: &'a Models,
    judge: Option<Profile>,
    stories: Vec<Labelled>,
}

impl Label {
    fn key(&self) -> String {
        let name = one_line(&self.subtype).to_lowercase();
        let short = SHORT_NAMES.iter().find(|it| it.0 == name).map(|it| it.1);
        short
            .or(Subtype::all().find(|it| !name.is_empty() && it.key.starts_with(&name)))
            .map_or(name, |it| it.key.into())
    }
}

fn labelled(name: &str, text: &str, labels: &str) -> Result<Labelled> {
    let labels: Labels =
        serde_json::from_str(labels).map_err(|error| anyhow!("{name}/labels.json is not as it should be: {error}"))?;
    // The labels' quotes are matched to the letter, so the line ends must be one kind.
    let text = text.replace("\r\n", "\n");
    let facts = labels.errors.iter().map(|it| &it.fact_quote).filter(|it| !it.is_empty());
    for quote in
        labels.errors.iter().map(|it| &it.error_quote).chain(facts).chain(labels.traps.iter().map(|it| &it.quote))
    {
        ensure!(
            !quote.is_empty() && text.contains(quote),
            "{name}/labels.json quotes words that its story lacks: {}",
            one_line(quote)
        );
    }
    Ok(Labelled { name: name.into(), text, labels })
}

impl Trial {
    /// Contacts nothing.
    pub fn plan<'a>(&'a self, models: &'a Models) -> Result<Plan<'a>> {
        let read = |folder: &PathBuf| {
            labelled(
                &folder.file_name().unwrap_or_default().to_string_lossy(),
                &text_of(&folder.join("story.md"))?,
                &text_of(&folder.join("labels.json"))?,
            )
        };
        let within = |folder: &Path| {
            anyhow::Ok(
                [folder.to_owned()].into_iter().chain(listing(folder)?).filter(|it| it.join("labels.json").is_file()),
            )
        };
        let mut stories: Vec<Labelled> = match &self.stories {
            Some(folder) => within(folder)?.map(|it| read(&it)).collect::<Result<_>>()?,
            None => BUILT_IN.iter().map(|it| labelled(it.0, it.1, it.2)).collect::<Result<_>>()?,
        };
        stories.truncate(self.limit.unwrap_or(usize::MAX));
        ensure!(
            !stories.is_empty(),
            "there is no labelled story there. Each is a folder with story.md and labels.json"
        );
        Ok(Plan { trial: self, models, judge: judging::judge_named(models, self.judge.as_deref())?, stories })
    }
}

fn touches(passage: &Passage, places: &[Span]) -> bool {
    passage.quote.end - passage.quote.start <= LONGEST_QUOTE && places.iter().any(|it| it.overlaps(passage.quote))
}

/// Where a quote first stands, in each of its paragraphs.
fn places(book: &Manuscript, quote: &str) -> Vec<Span> {
    quote.split("\n\n").filter_map(|part| book.find_quote(part).first().copied()).collect()
}

impl Score {
    fn worked_out(&mut self) {
        let share = |over: usize, under: usize| ratio([(over as f64, under as f64)]).map(|it| (it * 1e3).round() / 1e3);
        (self.precision, self.recall) =
            (share(self.caught, self.caught + self.false_alarms), share(self.caught, self.errors));
        self.f1 = share(2 * self.caught, self.errors + self.caught + self.false_alarms);
    }
}

impl Scores {
    fn count(&mut self, subtype: String, add: impl Fn(&mut Score)) {
        add(self.subtypes.entry(subtype).or_default());
        add(&mut self.overall);
    }

    pub fn text(&self) -> String {
        let row = |(name, it): (&str, &Score)| {
            let counts = [it.errors, it.caught, it.false_alarms].map(|it| it.to_string());
            [vec![in_words(name)], counts.into(), [it.precision, it.recall, it.f1].map(|it| figure(it, 3)).into()]
                .concat()
        };
        let rows = self.subtypes.iter().map(|it| (it.0.as_str(), it.1)).chain([("all", &self.overall)]).map(row);
        let judge =
            if self.judge == RULES { "The offline rules".into() } else { format!("The rules and {}", self.judge) };
        let table = headed(
            &format!("{judge}, on {}", counted(self.stories, "story")),
            &["Subtype", "Errors", "Caught", "False alarms", "Precision", "Recall", "F1"],
            rows,
        );
        let caution = "These stories are model-written and model-labelled. The rules were developed on them, so they do better here than on new prose.\n";
        let failed: String = self.failed.iter().map(|it| format!("Left out: {}.\n", one_line(it))).collect();
        format!(
            "{}Traps sprung: {} of {}. Cost: {}.\n{failed}{}",
            as_text(&table),
            self.traps_sprung,
            self.traps,
            self.usage,
            if self.is_built_in { caution } else { "" }
        )
    }
}

impl Plan<'_> {
    pub fn usage(&self) -> Usage {
        self.judge
            .iter()
            .flat_map(|judge| self.stories.iter().map(|it| judging::likely_usage(2 * count_words(&it.text), judge)))
            .sum()
    }

    pub fn describe(&self) -> String {
        let judge = self
            .judge
            .as_ref()
            .map_or("the offline rules".into(), |it| format!("the rules and {} at {}", it.model, it.host()));
        format!(
            "{} to check, flawed and fixed, by {judge}: about {}.",
            counted(self.stories.len(), "story"),
            self.usage().short()
        )
    }

    /// Any finding in the mended story is a false alarm, and so is a new one in the flawed story that points at no error.
    async fn score(&self, story: &Labelled, work: &Path, judge: Option<&Models>, scores: &mut Scores) -> Result<()> {
        let fixed =
            story.labels.errors.iter().fold(story.text.clone(), |text, it| text.replace(&it.error_quote, &it.fix));
        let check = async |text: &str| judging::check(&work.join(stable_id(&[text, &scores.judge])), text, judge).await;
        let (sound, flawed) = futures_util::future::try_join(check(&fixed), check(&story.text)).await?;
        let wording = |book: &Manuscript, it: &Finding| (it.rule.name, one_line(book.quote(it.passage.quote)));
        let alarms: Vec<&Finding> = sound.findings.iter().filter(|it| it.stands()).collect();
        let (known, book): (BTreeSet<_>, _) =
            (alarms.iter().map(|it| wording(&sound.book, it)).collect(), &flawed.book);
        let found: Vec<&Finding> =
            flawed.findings.iter().filter(|it| it.stands() && !known.contains(&wording(book, it))).collect();
        let catches = |it: &Finding, label: &Label| {
            let (error, fact) = (places(book, &label.error_quote), places(book, &label.fact_quote));
            touches(&it.passage, &error)
                || touches(&it.passage, &fact) && it.evidence.iter().any(|own| touches(own, &error))
        };
        for label in &story.labels.errors {
            let is_caught = found.iter().any(|it| catches(it, label));
            scores
                .count(label.key(), |it| (it.errors, it.caught) = (it.errors + 1, it.caught + usize::from(is_caught)));
        }
        let strays = found.iter().filter(|it| !story.labels.errors.iter().any(|label| catches(it, label)));
        for it in strays.chain(&alarms) {
            scores.count(it.rule.subtype.key.into(), |it| it.false_alarms += 1);
        }
        let is_sprung = |trap: &&Trap| alarms.iter().any(|it| touches(&it.passage, &places(&sound.book, &trap.quote)));
        scores.traps_sprung += story.labels.traps.iter().filter(is_sprung).count();
        (scores.stories, scores.traps) = (scores.stories + 1, scores.traps + story.labels.traps.len());
        Ok(())
    }

    pub async fn run(&self, show: &dyn Fn(&str)) -> Result<Scores> {
        let (scratch, judge) = (tempfile::tempdir()?, self.judge.as_ref().map(|it| self.models.only(it)));
        let (work, name) =
            (self.trial.keep.as_deref().unwrap_or(scratch.path()), self.judge.as_ref().map_or(RULES, |it| &it.model));
        let mut scores =
            Scores { version: 1, judge: name.into(), is_built_in: self.trial.stories.is_none(), ..Scores::default() };
        self.models.meter.for_this_run.set(Caps { cost: self.trial.max_cost, tokens: self.trial.max_tokens });
        for (at, story) in self.stories.iter().enumerate() {
            show(&progress(at, self.stories.len()));
            let Err(error) = self.score(story, work, judge.as_ref(), &mut scores).await else { continue };
            let stops = error.downcast_ref().is_some_and(crate::llm::Failure::stops_everything);
            scores.failed.extend(
                self.stories[at..]
                    .iter()
                    .take(if stops { usize::MAX } else { 1 })
                    .map(|it| format!("{}, since {error}", it.name)),
            );
            if stops {
                break;
            }
        }
        for score in scores.subtypes.values_mut().chain([&mut scores.overall]) {
            score.worked_out();
        }
        Ok(Scores { usage: self.models.meter.this_run(), ..scores })
    }
}
