//! A comparison as tables for a terminal, as CSV, and as a page with charts.

use anyhow::Result;
use unicode_width::UnicodeWidthStr;

use super::figures::{Figures, Group, Positions, Standing};
use crate::check::Subtype;
use crate::formats::chart::{Chart, Lane, Mark, Shape};
use crate::formats::{escaped, html, table};
use crate::insight::in_words;
use crate::manuscript::{counted, one_line};

const CATEGORIES: [&str; 5] = ["Character", "Fact", "Style", "Plot", "World"];

/// A title, and rows of which the first is the head.
pub type Table = (String, Vec<Vec<String>>);

pub fn figure(value: Option<f64>, places: usize) -> String {
    value.map_or("–".into(), |it| format!("{it:.places$}"))
}

fn within(value: Option<f64>, interval: Option<[f64; 2]>, places: usize) -> String {
    figure(value, places) + &interval.map_or(String::new(), |[low, high]| format!(" ({low:.2}–{high:.2})"))
}

pub fn headed(title: &str, head: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Table {
    (title.into(), std::iter::once(head.iter().map(|it| it.to_string()).collect()).chain(rows).collect())
}

pub fn as_text((title, rows): &Table) -> String {
    let widths: Vec<usize> =
        (0..rows[0].len()).map(|at| rows.iter().map(|row| one_line(&row[at]).width()).max().unwrap_or(0)).collect();
    let cell = |(text, width): (&String, &usize)| {
        format!("{}{}", one_line(text), " ".repeat(width + 2 - one_line(text).width()))
    };
    let line = |row: &Vec<String>| format!("{}\n", row.iter().zip(&widths).map(cell).collect::<String>().trim_end());
    format!("{}\n{}\n", one_line(title), rows.iter().map(line).collect::<String>())
}

fn dumbbell(it: &Positions) -> String {
    let [fact, contradiction] = [it.fact, it.contradiction].map(|at| (at / 100.0 * 29.0).round() as usize);
    let cell = |at| match at {
        _ if at == contradiction => '●',
        _ if at == fact => '○',
        _ if (fact.min(contradiction)..fact.max(contradiction)).contains(&at) => '─',
        _ => '·',
    };
    (0..30).map(cell).collect()
}

impl Figures {
    fn groups(&self, title: &str, name: &str, of: fn(&Standing) -> &Vec<Group>) -> Table {
        let rows = self.models.iter().flat_map(|model| {
            of(model).iter().map(|it| {
                vec![
                    model.name.clone(),
                    it.group.clone(),
                    it.stories.to_string(),
                    figure(it.mean_findings, 2),
                    figure(it.ced, 2),
                ]
            })
        });
        headed(title, &["Model", name, "Stories", "Findings a story", "CED"], rows)
    }

    fn tables(&self) -> Vec<Table> {
        let each = |row: &dyn Fn(&Standing) -> Vec<String>| {
            self.models.iter().map(|it| [vec![it.name.clone()], row(it)].concat()).collect::<Vec<_>>()
        };
        let leaders = each(&|it| {
            let rates = [
                within(it.ced, it.ced_interval, 4),
                within(it.ced_constory, it.ced_constory_interval, 4),
                within(it.grr, it.grr_interval, 2),
            ];
            [[it.stories.to_string(), it.failed.to_string(), figure(it.mean_words, 0)], rates].concat()
        });
        let by_category = each(&|it| it.categories.iter().map(|it| within(it.ced, it.ced_interval, 2)).collect());
        let positions = self.positions.iter().map(|it| {
            [
                vec![in_words(it.subtype), it.findings.to_string()],
                [it.fact, it.contradiction, it.gap].map(|it| format!("{it:.0}%")).into(),
                vec![dumbbell(it)],
            ]
            .concat()
        });
        let confidence = self.models.iter().flat_map(|model| {
            model.probabilities.iter().flatten().rev().map(move |(part, it)| {
                vec![
                    model.name.clone(),
                    in_words(part),
                    it.tokens.to_string(),
                    figure(it.entropy, 3),
                    figure(it.perplexity, 3),
                    figure(it.probability, 3),
                ]
            })
        });
        let correlation = |model: &Standing| {
            let rows = CATEGORIES
                .iter()
                .zip(model.correlation)
                .map(|(name, row)| [vec![name.to_string()], row.map(|it| figure(it, 2)).into()].concat());
            let rows = rows.filter(|_| model.correlation.as_flattened().iter().any(Option::is_some));
            headed(
                &format!("Pearson correlation between categories: {}", model.name),
                &[&[""], &CATEGORIES[..]].concat(),
                rows,
            )
        };
        let all = [
            headed(
                "Leaderboard (lower is better; 95% intervals)",
                &["Model", "Stories", "Failed", "Words", "CED", "CED (ConStory)", "GRR"],
                leaders,
            ),
            headed("CED by category", &[&["Model"], &CATEGORIES[..]].concat(), by_category),
            self.groups("Errors against length", "Words", |it| &it.by_length),
            headed(
                "Pearson correlation of findings with length",
                &["Model", "r"],
                each(&|it| vec![figure(it.length_correlation, 2)]),
            ),
            self.groups("Errors by kind of task", "Task", |it| &it.by_task),
            headed(
                "Mean positions",
                &["Subtype", "Findings", "Fact", "Contradiction", "Gap", "○ fact  ● contradiction"],
                positions,
            ),
            headed(
                "Token probabilities",
                &["Model", "Text", "Tokens", "Entropy", "Perplexity", "Probability"],
                confidence,
            ),
        ];
        all.into_iter().chain(self.models.iter().map(correlation)).filter(|it| it.1.len() > 1).collect()
    }

    pub fn text(&self) -> String {
        self.tables().iter().map(as_text).chain(self.notes.iter().map(|it| one_line(it) + "\n")).collect()
    }

    /// The leaderboard, a model to a row.
    pub fn csv(&self) -> Result<String> {
        let three = |name: &str| ["", "_low", "_high"].map(|end| format!("{name}{end}"));
        let rates = ["ced", "ced_constory", "grr"]
            .map(String::from)
            .into_iter()
            .chain(Subtype::CATEGORIES.map(|it| format!("ced_{it}")));
        let head = ["name", "stories", "failed", "findings"]
            .map(String::from)
            .into_iter()
            .chain(rates.flat_map(|it| three(&it)));
        let row = |it: &Standing| {
            let rates =
                [(it.ced, it.ced_interval), (it.ced_constory, it.ced_constory_interval), (it.grr, it.grr_interval)];
            let rates = rates.into_iter().chain(it.categories.iter().map(|it| (it.ced, it.ced_interval)));
            let cells = rates
                .flat_map(|(value, ends)| [value, ends.map(|it| it[0]), ends.map(|it| it[1])])
                .map(|it| it.map_or(String::new(), |it| it.to_string()));
            std::iter::once(it.name.clone())
                .chain([it.stories, it.failed, it.findings].map(|it| it.to_string()))
                .chain(cells)
                .collect()
        };
        table::as_csv(&std::iter::once(head.collect()).chain(self.models.iter().map(row)).collect::<Vec<_>>())
    }

    pub fn charts(&self) -> Vec<Chart> {
        let bar = |label: String, value: Option<f64>, ends: Option<[f64; 2]>| Lane {
            label,
            aside: within(value, ends, 2),
            bar: Some(value.unwrap_or(0.0)),
            lines: Vec::from_iter(ends.map(|it| (it[0], it[1], false))),
            marks: Vec::new(),
        };
        let each = |lanes: &dyn Fn(&Standing) -> Vec<Lane>| self.models.iter().flat_map(lanes).collect::<Vec<_>>();
        let grouped = |model: &Standing, groups: &[Group], of: fn(&Group) -> Option<f64>| {
            groups
                .iter()
                .map(|it| Lane {
                    aside: format!("{} · {}", figure(of(it), 2), counted(it.stories, "story")),
                    ..bar(format!("{}: {}", it.group, model.name), of(it), None)
                })
                .collect()
        };
        let categories = (0..CATEGORIES.len()).flat_map(|at| {
            each(&|it| {
                vec![bar(
                    format!("{}: {}", CATEGORIES[at], it.name),
                    it.categories[at].ced,
                    it.categories[at].ced_interval,
                )]
            })
        });
        let dumbbell = |it: &Positions| {
            let mark = |at: f64, shape, what: &str| Mark {
                at,
                shape,
                text: format!("The {what} is {at:.0}% of the way through, over {}.", counted(it.findings, "finding")),
                passage: None,
            };
            let marks = vec![mark(it.fact, Shape::Ring, "fact"), mark(it.contradiction, Shape::Dot, "contradiction")];
            Lane {
                label: in_words(it.subtype),
                aside: format!("gap {:.0}%", it.gap),
                bar: None,
                lines: vec![(it.fact, it.contradiction, false)],
                marks,
            }
        };
        let (ticks, rows) = (
            [0, 25, 50, 75, 100].map(|at| (f64::from(at), format!("{at}%"))).into(),
            self.positions.iter().map(dumbbell).collect(),
        );
        let all = [
            Chart::fitted(
                "CED",
                "Findings in 10,000 words, with 95% intervals. Lower is better.",
                each(&|it| vec![bar(it.name.clone(), it.ced, it.ced_interval)]),
            ),
            Chart::fitted(
                "GRR",
                "Mean rank among the models' stories for one prompt. Lower is better.",
                each(&|it| Vec::from_iter(it.grr.map(|_| bar(it.name.clone(), it.grr, it.grr_interval)))),
            ),
            Chart::fitted("By category", "Findings in 10,000 words.", categories.collect()),
            Chart::fitted(
                "By length",
                "Findings a story, by its words.",
                each(&|it| grouped(it, &it.by_length, |it| it.mean_findings)),
            ),
            Chart::fitted("By task", "Findings in 10,000 words.", each(&|it| grouped(it, &it.by_task, |it| it.ced))),
            Chart {
                title: "Fact to contradiction".into(),
                note: "The mean place of the fact (○) and of its contradiction (●) in a story.".into(),
                advice: "",
                most: 100.0,
                ticks,
                rows,
            },
        ];
        all.into_iter().filter(|it| !it.rows.is_empty()).collect()
    }

    pub fn html(&self) -> String {
        let notes: String = self.notes.iter().map(|it| format!("<p>{}</p>\n", escaped(it))).collect();
        let mut parts: Vec<String> = self
            .tables()
            .iter()
            .map(|(title, rows)| format!("<h2>{}</h2>\n{}", escaped(title), html::table(rows)))
            .collect();
        parts.splice(1..1, self.charts().iter().map(|chart| chart.html(&mut |_| None)));
        html::page(
            "Story consistency by model",
            &format!("<h1>Story consistency by model</h1>\n{notes}{}", parts.concat()),
        )
    }
}
