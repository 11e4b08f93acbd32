//! The bible's pages about entities and facts, as rows that either front end can show.

use anyhow::{Result, bail};

use super::{View, character, plot_pages, reviews};
use crate::engine::Analysis;
use crate::ledger::{Assertion, CONFIDENT, Category, Claim, EntityId, EntityKind, Fact, Moment, Passage};
use crate::manuscript::{capitalise, counted, one_line};

pub struct Page {
    pub title: String,
    /// What to do next, for when there are no rows.
    pub advice: &'static str,
    pub rows: Vec<Row>,
}

#[derive(Clone, Default)]
pub struct Row {
    pub label: String,
    pub aside: String,
    /// Shown for the selected row: its history, its quote.
    pub detail: Vec<String>,
    /// What made the reader as sure as it is.
    pub why: Option<String>,
    pub passage: Option<Passage>,
    /// The words of its quotes that matter.
    pub focuses: Vec<String>,
    pub target: Target,
}

/// What a row's keys act on.
#[derive(Clone, Default, PartialEq)]
pub enum Target {
    #[default]
    Nothing,
    Page(View),
    Entity(String),
    Fact {
        entity: String,
        attribute: String,
        value: String,
        locked: bool,
    },
    /// With the entity that it is about, by which reviews and findings group.
    Review {
        id: String,
        entity: String,
        value: String,
    },
    Finding {
        id: String,
        entity: String,
    },
    /// A decision, secret or thread, by its id.
    Entry(String),
}

impl Row {
    pub(super) fn new(label: impl Into<String>, aside: impl Into<String>, target: Target) -> Row {
        Row { label: label.into(), aside: aside.into(), target, ..Row::default() }
    }

    pub(super) fn quoting(mut self, analysis: &Analysis, passage: Option<Passage>) -> Row {
        let book = &analysis.book;
        self.detail.extend(passage.map(|it| format!("{}: {}", book.place(it.quote), one_line(book.quote(it.quote)))));
        self.focuses.extend(passage.filter(|it| it.focus != it.quote).map(|it| one_line(book.quote(it.focus))));
        Row { passage: self.passage.or(passage), ..self }
    }

    pub fn matches(&self, words: &str) -> bool {
        let text = [&self.label, &self.aside]
            .into_iter()
            .chain(&self.detail)
            .fold(String::new(), |all, it| all + " " + it)
            .to_lowercase();
        words.to_lowercase().split_whitespace().all(|word| text.contains(word))
    }

    /// `seen` has the ids of the findings and reviews that there were last time.
    pub fn is_new(&self, seen: &Option<Vec<String>>) -> bool {
        let (Target::Review { id, .. } | Target::Finding { id, .. }) = &self.target else { return false };
        seen.as_ref().is_some_and(|seen| !seen.contains(id))
    }

    pub fn id(&self) -> Option<&str> {
        let (Target::Review { id, .. } | Target::Finding { id, .. } | Target::Entry(id)) = &self.target else {
            return None;
        };
        Some(id)
    }
}

/// "allies in chapters 1 to 8, enemies from 9".
fn history(analysis: &Analysis, fact: &Fact) -> Option<String> {
    // A prologue has a place in the book, but no number.
    let written_number = |paragraph: u32| {
        let chapters = &analysis.book.chapters[..analysis.book.chapter_number(paragraph) as usize];
        let numbered = chapters.iter().filter(|it| it.label.contains("chapter")).count() as u32;
        chapters.last().and_then(|it| it.label.strip_prefix("chapter ")?.parse().ok()).unwrap_or(numbered)
    };
    let start = |claim: &Claim| match claim.paragraph() {
        Some(told) if claim.time.at == 0 && told > 0 => 0,
        told => told.map_or(1, |_| written_number(claim.time.at)),
    };
    let values: Vec<(&String, u32)> = fact
        .history
        .iter()
        .map(|(value, claim)| (value, start(claim)))
        .chain([(&fact.value, start(fact.claim))])
        .collect();
    let past = values.windows(2).rev().take(8).rev().map(|pair| match (pair[0].1, pair[1].1.saturating_sub(1)) {
        (0, _) => format!("{} before the story, ", pair[0].0),
        (from, to) if to > from => format!("{} in chapters {from} to {to}, ", pair[0].0),
        (from, _) => format!("{} in chapter {from}, ", pair[0].0),
    });
    (values.len() > 1).then(|| format!("{}{} from {}", past.collect::<String>(), fact.value, start(fact.claim)))
}

pub(super) fn fact_row(analysis: &Analysis, fact: &Fact) -> Row {
    let (claim, entity) = (fact.claim, analysis.subject_name(fact.claim.subject).to_owned());
    let owner = if claim.subject == EntityId::WORLD { String::new() } else { format!("{entity}, ") };
    let standing = match (claim.locked, claim.confidence) {
        (true, _) => "locked".into(),
        (_, 1.0) if claim.is_authors_own() => "yours".into(),
        (_, confidence) => format!("{:.0}%", confidence * 100.0),
    };
    let target =
        Target::Fact { entity, attribute: fact.attribute.clone(), value: fact.value.clone(), locked: claim.locked };
    let mut row = Row::new(capitalise(&format!("{owner}{}: {}", fact.label(), fact.value)), standing, target);
    row.detail.extend(history(analysis, fact).map(|it| capitalise(&it)));
    let is_unchecked = matches!(claim.assertion, Assertion::Stated { .. }) && !claim.is_read();
    if is_unchecked {
        row.detail.push("No rule reads this attribute or value.".into());
    }
    row.detail.extend(analysis.breakers_of(&fact.value).iter().map(|phrases| format!("Broken by: {phrases}")));
    let cited = claim
        .cited
        .as_ref()
        .and_then(|it| it.location.as_ref())
        .map_or(String::new(), |it| format!(": {}", one_line(&it.quote)));
    if claim.passage.is_none() {
        row.detail.push(format!("From {}{cited}", analysis.source(claim)));
    }
    let mut row = row.quoting(analysis, claim.passage);
    let reasons =
        crate::brief::reasons(claim).into_iter().take(3).map(|(feature, weight)| format!("{feature} ({weight:+.1})"));
    row.why = claim.is_read().then(|| format!("Why: {}", reasons.collect::<Vec<_>>().join("; ")));
    row
}

/// The larger a subject is in the book, the earlier it comes. What is said of "the door" comes last.
fn facts(analysis: &Analysis, is_wanted: impl Fn(&Fact) -> bool) -> Vec<Row> {
    let mut facts = analysis.record.facts(Moment::END);
    facts.retain(is_wanted);
    facts.sort_by_key(|it| (std::cmp::Reverse(analysis.record.entity(it.claim.subject).mentions), it.claim.subject));
    facts.iter().map(|fact| fact_row(analysis, fact)).collect()
}

fn index(analysis: &Analysis) -> Vec<Row> {
    let (plot, standing) = (&analysis.record.plot, analysis.findings.iter().filter(|it| it.stands()).count());
    let link = |label: &str, aside: String, view| Row::new(label, aside, Target::Page(view));
    let category = |(_, key): &(Category, &str)| {
        link(
            &format!("Facts: {}", key.replace('_', " ")),
            String::new(),
            View::Facts { category: Some(key.to_string()) },
        )
    };
    let pages = [
        link("Review queue", format!("{} waiting", reviews(analysis).len()), View::Review),
        link("Cast", "characters, places and things".into(), View::Cast),
        link("Secrets: who knows what", plot.secrets.len().to_string(), View::Secrets),
        link("Promises and threads", plot.threads.len().to_string(), View::Threads),
        link("Chapter log", "what changed where".into(), View::Log { chapter: None }),
        link("Findings, by subject", standing.to_string(), View::Findings),
        link("Decisions", "and scenes' times".into(), View::Decisions),
        link("Every fact", String::new(), View::Facts { category: None }),
    ];
    pages.into_iter().chain(Category::ALL.iter().map(category)).collect()
}

fn cast(analysis: &Analysis) -> Vec<Row> {
    let mut named: Vec<_> = analysis.record.entities.iter().filter(|it| it.is_named).collect();
    named.sort_by_key(|it| (it.kind != EntityKind::Character, std::cmp::Reverse(it.mentions)));
    let row = |it: &crate::ledger::Entity| Row {
        detail: vec![format!(
            "Also: {}",
            if it.aliases.is_empty() { "no other name".into() } else { it.aliases.join(", ") }
        )],
        ..Row::new(&it.name, format!("{}, {}", it.kind.key(), it.mentions), Target::Entity(it.name.clone()))
    };
    named.into_iter().map(row).collect()
}

fn between(analysis: &Analysis, one: EntityId, other: EntityId) -> Vec<Row> {
    let (record, book) = (&analysis.record, &analysis.book);
    let names = |fact: &Fact, id: EntityId| {
        record.entity(id).names().any(|name| fact.attribute.ends_with(name) || fact.value.contains(name))
    };
    let mut rows = facts(analysis, |it| {
        it.claim.subject == one && names(it, other) || it.claim.subject == other && names(it, one)
    });
    for secret in &record.plot.secrets {
        let knows = |id| {
            secret
                .known
                .iter()
                .find(|(who, _)| *who == id)
                .map(|(_, at)| format!("{} {}", record.name(id), plot_pages::learnt(analysis, *at)))
        };
        rows.extend(knows(one).zip(knows(other)).map(|(a, b)| {
            Row::new(format!("{}: {a}; {b}", capitalise(&secret.name)), "secret", Target::Page(View::Secrets))
        }));
    }
    let scene = |it: &crate::ledger::Mention| book.paragraphs[it.passage.quote.paragraph as usize].scene;
    let shared = record.mentions.chunk_by(|a, b| scene(a) == scene(b)).filter_map(|scene| {
        let first = |id| scene.iter().find(|it| it.entity == id && !it.in_speech).map(|it| it.passage);
        first(one).zip(first(other)).map(|(a, b)| a.max(b))
    });
    let met = |it: Passage| {
        Row::new(format!("Both in a scene of {}", book.chapter_of(it.quote.paragraph).label), "", Target::Nothing)
            .quoting(analysis, Some(it))
    };
    rows.into_iter().chain(shared.map(met)).collect()
}

/// The fact, those that rest on it however far down, and under each the passages that say it or use its value.
fn depends(analysis: &Analysis, root: Fact) -> Vec<Row> {
    let (record, mut rows, mut queue, mut seen) = (&analysis.record, Vec::new(), vec![(root, 0)], Vec::new());
    while let Some((fact, depth)) = queue.pop() {
        let (key, subject) = (analysis.key(&fact), fact.claim.subject);
        if seen.contains(&key) {
            continue;
        }
        let own = fact_row(analysis, &fact);
        rows.push(Row { label: format!("{}{}", "↳ ".repeat(depth), own.label), ..own });
        let says = |it: &&Claim| {
            it.subject == subject
                && it.confidence >= CONFIDENT / 2.0
                && record
                    .describe(it)
                    .is_some_and(|(_, attribute, value)| attribute == fact.attribute && value == fact.value)
        };
        let is_about = |at: u32| {
            subject == EntityId::WORLD || record.mentions_in(at..at + 1).iter().any(|it| it.entity == subject)
        };
        let uses = analysis
            .book
            .find(&fact.value)
            .into_iter()
            .filter(|it| is_about(it.paragraph) && !matches!(fact.claim.assertion, Assertion::Looks { .. }));
        let uses = uses.map(|focus| Passage { quote: analysis.book.sentence_around(focus), focus });
        let mut passages: Vec<Passage> = record
            .claims
            .iter()
            .filter(says)
            .filter_map(|it| {
                it.passage.filter(|own| own.focus != own.quote || it.voice != crate::ledger::Voice::Author)
            })
            .chain(uses)
            .collect();
        passages.sort();
        passages.dedup_by_key(|it| it.quote.paragraph);
        let passage = |it: Passage| {
            Row::new(
                format!("· {}", one_line(analysis.book.quote(it.quote))),
                &analysis.book.chapter_of(it.quote.paragraph).label,
                Target::Nothing,
            )
            .quoting(analysis, Some(it))
        };
        rows.extend(passages.into_iter().map(passage));
        let resting = analysis
            .work
            .canon
            .dependencies
            .iter()
            .chain(&analysis.record.plot.dependencies)
            .filter(|it| analysis.fact_named(&it.rests_on).is_ok_and(|on| analysis.key(&on) == key));
        queue.extend(resting.filter_map(|it| Some((analysis.fact_named(&it.fact).ok()?, depth + 1))));
        seen.push(key);
    }
    rows
}

fn review(analysis: &Analysis) -> Vec<Row> {
    let row = |review: super::review::Review| {
        let (claim, entity) = (review.claims[0], analysis.subject_name(review.claims[0].subject).to_owned());
        let (label, value) = match &claim.assertion {
            Assertion::Promise(vow) => (format!("{entity} vows {vow}"), format!("{entity}: {vow}")),
            Assertion::Knows { matter, knows } => {
                (format!("{entity} {}: {matter}", if *knows { "learns" } else { "does not know" }), matter.clone())
            }
            _ => (format!("{entity}, {}: {}", review.attribute.replace('_', " "), review.value), review.value.clone()),
        };
        let mut row = Row::new(
            capitalise(&label),
            format!("{:.0}%", claim.confidence * 100.0),
            Target::Review { id: review.id, entity, value },
        );
        row.detail.extend(review.against.map(|old| format!("Conflicts with the record, which has: {old}")));
        review.claims.iter().take(3).fold(row, |row, claim| row.quoting(analysis, claim.passage))
    };
    reviews(analysis).into_iter().map(row).collect()
}

fn findings(analysis: &Analysis) -> Vec<Row> {
    let mut standing: Vec<_> = analysis.findings.iter().filter(|it| it.stands()).collect();
    standing.sort_by_key(|it| (it.subject, it.rule.name));
    let row = |it: &crate::check::Finding| {
        let target = Target::Finding { id: it.id.clone(), entity: analysis.subject_name(it.subject).into() };
        Row::new(&it.summary, it.rule.name, target)
            .quoting(analysis, Some(it.passage))
            .quoting(analysis, it.evidence.first().copied())
    };
    standing.into_iter().map(row).collect()
}

pub fn page(analysis: &Analysis, view: &View) -> Result<Page> {
    const NO_FACTS: &str = "No facts yet. They appear as you write, and you can add your own.";
    let name = |entity: &str| analysis.entity(entity).map(|id| (id, capitalise(analysis.subject_name(id))));
    let (title, advice, rows) = match view {
        View::Index => ("Story bible".into(), "", index(analysis)),
        View::Cast => ("Cast".into(), "Nobody is named yet. Write on, or add a fact about someone.", cast(analysis)),
        View::About { entity } => name(entity).map(|(id, name)| (name, NO_FACTS, character::rows(analysis, id)))?,
        View::Facts { category: None } => ("Facts".into(), NO_FACTS, facts(analysis, |_| true)),
        View::Facts { category: Some(key) } => {
            let Some((category, key)) =
                Category::ALL.iter().find(|(_, own)| own.eq_ignore_ascii_case(&key.replace([' ', '-'], "_")))
            else {
                bail!("`{key}` is no category. There are {}", Category::ALL.map(|(_, key)| key).join(", "))
            };
            (capitalise(&key.replace('_', " ")), NO_FACTS, facts(analysis, |it| it.category == *category))
        }
        View::Between { one, other } => {
            let ((one, first), (other, second)) = (name(one)?, name(other)?);
            (
                format!("{first} and {second}"),
                "Nothing holds between them yet. Add a “relation to” fact.",
                between(analysis, one, other),
            )
        }
        View::State { entity } => name(entity).map(|(id, name)| {
            (format!("{name}, chapter by chapter"), "No chapters yet.", plot_pages::state(analysis, id))
        })?,
        View::Log { chapter } => {
            let chapter = chapter.as_deref().map(|it| analysis.chapter(it)).transpose()?;
            let title = chapter.map_or("Chapter log".into(), |at| analysis.book.chapters[at].name());
            (title, "Nothing in the record changes here.", plot_pages::log(analysis, chapter))
        }
        View::Review => ("Review queue".into(), "Nothing is waiting. Write on.", review(analysis)),
        View::Findings => ("Findings".into(), "Nothing is found. Write on.", findings(analysis)),
        View::Secrets => (
            "Who knows what".into(),
            "No secrets yet. Add one, with who learns it when.",
            plot_pages::secrets(analysis),
        ),
        View::Threads => (
            "Promises and threads".into(),
            "No threads yet. Add one, or confirm a vow in the review queue.",
            plot_pages::threads(analysis),
        ),
        View::Depends { entity, attribute } => {
            let rows = depends(analysis, analysis.fact(entity, attribute)?);
            let passages = rows.iter().filter(|it| it.target == Target::Nothing).count();
            (
                format!(
                    "Relying on it: {}, {}",
                    counted(rows.len() - passages - 1, "fact"),
                    counted(passages, "passage")
                ),
                "",
                rows,
            )
        }
        View::Decisions => (
            "Decisions".into(),
            "No decisions yet. Resolve a finding, or answer a review.",
            plot_pages::decisions(analysis),
        ),
    };
    Ok(Page { title, advice, rows })
}
