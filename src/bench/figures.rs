//! A comparison's figures, as its JSON has them. One that cannot be had is null.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::probabilities::Sums;
use super::results::{self, Story};
use super::statistics::{interval, mean, pearson, ratio};
use crate::check::Subtype;
use crate::manuscript::{counted, grouped};

/// Stories are grouped by length in steps of this many words, and all over the last step together.
const LENGTH_STEP: usize = 2000;
const LENGTH_STEPS: usize = 6;

#[derive(Serialize)]
pub struct Figures {
    version: u32,
    /// The lowest `ced` first.
    pub models: Vec<Standing>,
    /// Each the mean of the models' means.
    pub positions: Vec<Positions>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Standing {
    pub name: String,
    /// Those that were written and judged. Every figure but `ced_constory_with_failed` is of these.
    pub stories: usize,
    pub failed: usize,
    pub mean_words: Option<f64>,
    pub findings: usize,
    pub ced: Option<f64>,
    pub ced_interval: Option<[f64; 2]>,
    pub ced_constory: Option<f64>,
    pub ced_constory_interval: Option<[f64; 2]>,
    /// The benchmark's code takes a failed judgement for a clean one.
    ced_constory_with_failed: Option<f64>,
    pub grr: Option<f64>,
    pub grr_interval: Option<[f64; 2]>,
    pub categories: Vec<CategoryFigures>,
    pub by_length: Vec<Group>,
    pub length_correlation: Option<f64>,
    pub by_task: Vec<Group>,
    /// Between the counts of findings in each story, in the order of `categories`.
    pub correlation: [[Option<f64>; 5]; 5],
    pub positions: Vec<Positions>,
    pub probabilities: Option<BTreeMap<&'static str, Sureness>>,
}

#[derive(Serialize)]
pub struct CategoryFigures {
    pub category: &'static str,
    pub ced: Option<f64>,
    pub ced_interval: Option<[f64; 2]>,
    pub ced_constory: Option<f64>,
    ced_constory_interval: Option<[f64; 2]>,
}

#[derive(Serialize)]
pub struct Group {
    pub group: String,
    pub stories: usize,
    pub mean_findings: Option<f64>,
    pub ced: Option<f64>,
}

/// In per cent of the story.
#[derive(Clone, Serialize)]
pub struct Positions {
    pub subtype: &'static str,
    pub findings: usize,
    pub fact: f64,
    pub contradiction: f64,
    pub gap: f64,
}

#[derive(Serialize)]
pub struct Sureness {
    pub tokens: usize,
    pub entropy: Option<f64>,
    pub perplexity: Option<f64>,
    pub probability: Option<f64>,
}

fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4 + 0.0
}

impl Story {
    fn subtypes(&self, category: Option<&str>) -> Vec<&'static str> {
        self.errors
            .iter()
            .filter_map(|it| it.subtype)
            .filter(|it| category.is_none_or(|own| own == it.category))
            .map(|it| it.key)
            .collect()
    }

    /// As the benchmark's code counts errors: three of one subtype are one.
    fn kinds(&self, category: Option<&str>) -> f64 {
        BTreeSet::from_iter(self.subtypes(category)).len() as f64
    }

    fn ced(&self) -> f64 {
        crate::insight::report::density(self.errors.len(), self.words)
    }

    fn ced_constory(&self) -> f64 {
        self.kinds(None) * 1e4 / self.spaced_words as f64
    }

    fn quality(&self) -> f64 {
        self.spaced_words as f64 / (1.0 + self.kinds(None))
    }
}

fn groups<K: Ord>(stories: &[&Story], key: impl Fn(&Story) -> Option<K>, name: impl Fn(&K) -> String) -> Vec<Group> {
    let mut all: BTreeMap<K, Vec<&Story>> = BTreeMap::new();
    for story in stories {
        if let Some(key) = key(story) {
            all.entry(key).or_default().push(story);
        }
    }
    let group = |(key, own): (K, Vec<&Story>)| {
        let [mean_findings, ced] =
            [|it: &Story| it.errors.len() as f64, Story::ced].map(|of| mean(own.iter().map(|it| of(it))).map(rounded));
        Group { group: name(&key), stories: own.len(), mean_findings, ced }
    };
    all.into_iter().map(group).collect()
}

/// The mean of each subtype's.
fn averaged(all: &[Positions]) -> Vec<Positions> {
    let own = |subtype: Subtype| {
        let own = || all.iter().filter(|it| it.subtype == subtype.key);
        let of = |part: fn(&Positions) -> f64| mean(own().map(part)).map(rounded);
        Some(Positions {
            subtype: subtype.key,
            findings: own().map(|it| it.findings).sum(),
            fact: of(|it| it.fact)?,
            contradiction: of(|it| it.contradiction)?,
            gap: of(|it| it.gap)?,
        })
    };
    Subtype::all().filter_map(own).collect()
}

fn confidence(sums: Sums) -> Sureness {
    let each = |sum: f64| ratio([(sum, sums.tokens as f64)]);
    let perplexity = each(sums.log_probability).map(|it| rounded((-it).exp()));
    Sureness {
        tokens: sums.tokens,
        entropy: each(sums.entropy).map(rounded),
        perplexity,
        probability: each(sums.probability).map(rounded),
    }
}

/// `rivals` has, for each prompt, the quality of every model's story.
fn standing(name: &str, all: &[Story], rivals: &BTreeMap<&str, BTreeMap<&str, f64>>) -> Standing {
    let stories: Vec<&Story> = all.iter().filter(|it| !it.has_failed).collect();
    let pairs = |of: &dyn Fn(&Story) -> (f64, f64)| stories.iter().map(|it| of(it)).collect::<Vec<_>>();
    let estimate = |pairs: Vec<(f64, f64)>| {
        (ratio(pairs.iter().copied()).map(rounded), interval(&pairs).map(|it| it.map(rounded)))
    };
    let rank = |group: &BTreeMap<&str, f64>| {
        group.get(name).filter(|_| group.len() > 1).map(|own| 1 + group.values().filter(|it| *it > own).count())
    };
    let ((ced, ced_interval), (ced_constory, ced_constory_interval)) =
        (estimate(pairs(&|it| (it.ced(), 1.0))), estimate(pairs(&|it| (it.ced_constory(), 1.0))));
    let (grr, grr_interval) = estimate(rivals.values().filter_map(rank).map(|it| (it as f64, 1.0)).collect());
    let count = |story: &Story, category| story.subtypes(Some(category)).len() as f64;
    let category = |category| {
        let (ced, ced_interval) = estimate(pairs(&|it| (count(it, category), it.words as f64 / 1e4)));
        let (ced_constory, ced_constory_interval) =
            estimate(pairs(&|it| (it.kinds(Some(category)), it.spaced_words as f64 / 1e4)));
        CategoryFigures { category, ced, ced_interval, ced_constory, ced_constory_interval }
    };
    let length = |step: &usize| match [*step, step + 1].map(|it| grouped(it * LENGTH_STEP)) {
        [from, _] if *step == LENGTH_STEPS => format!("{from} and over"),
        [from, to] => format!("{from} to {to}"),
    };
    let placed = stories.iter().flat_map(|it| &it.errors).filter_map(|it| Some((it.subtype?.key, it.positions?)));
    let placed: Vec<_> = placed
        .map(|(subtype, (fact, contradiction))| Positions {
            subtype,
            findings: 1,
            fact,
            contradiction,
            gap: (fact - contradiction).abs(),
        })
        .collect();
    let recorded = || stories.iter().filter_map(|it| it.probabilities);
    Standing {
        name: name.into(),
        stories: stories.len(),
        failed: all.len() - stories.len(),
        mean_words: mean(stories.iter().map(|it| it.words as f64)).map(f64::round),
        findings: stories.iter().map(|it| it.errors.len()).sum(),
        ced,
        ced_interval,
        ced_constory,
        ced_constory_interval,
        ced_constory_with_failed: mean(all.iter().filter(|it| it.spaced_words > 0).map(Story::ced_constory))
            .map(rounded),
        grr,
        grr_interval,
        categories: Subtype::CATEGORIES.map(category).into(),
        by_length: groups(&stories, |it| Some((it.words / LENGTH_STEP).min(LENGTH_STEPS)), length),
        length_correlation: pearson(&pairs(&|it| (it.words as f64, it.errors.len() as f64))).map(rounded),
        by_task: groups(&stories, |it| it.task, |task| task.to_string()),
        correlation: Subtype::CATEGORIES
            .map(|a| Subtype::CATEGORIES.map(|b| pearson(&pairs(&|it| (count(it, a), count(it, b)))).map(rounded))),
        positions: averaged(&placed),
        probabilities: recorded().next().map(|_| {
            [
                ("whole", confidence(recorded().map(|it| it.whole).sum())),
                ("errors", confidence(recorded().map(|it| it.errors).sum())),
            ]
            .into()
        }),
    }
}

/// What a reader must know before trusting the figures.
fn notes(all: &BTreeMap<String, Vec<Story>>) -> Vec<String> {
    let judges: BTreeSet<&str> = all
        .values()
        .flatten()
        .filter(|it| !it.has_failed && !it.judge.is_empty())
        .map(|it| it.judge.as_str())
        .collect();
    let named = judges
        .iter()
        .map(|it| if *it == super::judging::RULES { "the offline rules alone" } else { it })
        .collect::<Vec<_>>()
        .join(", and by ");
    let mixed = if judges.len() > 1 { " Figures from different judges cannot be compared." } else { "" };
    let mut notes = Vec::from_iter((!judges.is_empty()).then(|| format!("Scored by {named}.{mixed}")));
    for (name, stories) in all {
        let (failed, waived) = (
            stories.iter().filter(|it| it.has_failed).count(),
            stories.iter().filter_map(|it| it.waived).reduce(usize::saturating_add),
        );
        notes.extend(waived.map(|count| format!(
            "{name} is gated: its stories have already been filtered by the same rules that score them, which favours it. {} failed every round and went in anyway.",
            counted(count, "chapter")
        )));
        if stories.iter().any(|it| !it.model.is_empty() && it.model == it.judge) {
            notes.push(format!("{name} was judged by itself."));
        }
        if failed > 0 {
            notes.push({
                format!(
                    "{name} has {} that failed to be written or judged. No figure counts those.",
                    counted(failed, "story")
                )
            });
        }
    }
    notes
}

impl Figures {
    pub fn of(folder: &Path) -> Result<Figures> {
        let mut warnings = Vec::new();
        let (all, mut rivals) = (results::read(folder, &mut warnings)?, BTreeMap::<&str, BTreeMap<&str, f64>>::new());
        for (name, story) in
            all.iter().flat_map(|(name, own)| own.iter().map(move |it| (name, it))).filter(|it| !it.1.has_failed)
        {
            rivals.entry(&story.id).or_default().entry(name).or_insert(story.quality());
        }
        let mut models: Vec<Standing> = all.iter().map(|(name, stories)| standing(name, stories, &rivals)).collect();
        models.sort_by(|a, b| a.ced.unwrap_or(f64::INFINITY).total_cmp(&b.ced.unwrap_or(f64::INFINITY)));
        let positions = averaged(&models.iter().flat_map(|it| it.positions.clone()).collect::<Vec<_>>());
        Ok(Figures { version: 1, models, positions, notes: [notes(&all), warnings].concat() })
    }
}
