//! The bible's pages that run through the chapters: the log, a character's state, secrets, threads and decisions.

use rustc_hash::FxHashMap;

use super::View;
use super::pages::{Row, Target, fact_row};
use crate::engine::Analysis;
use crate::ledger::{Anchor, Assertion, Category, EntityId, Fact, Moment, Passage, Placed, Verdict};
use crate::manuscript::{capitalise, counted};

/// The most columns in the grid. In a longer book each stands for several chapters.
const GRID_WIDTH: usize = 30;

pub(super) fn learnt(analysis: &Analysis, at: Option<Placed>) -> String {
    match at.map(|it| it.chapter) {
        None => "does not know".into(),
        Some(0) => "knows from the start".into(),
        Some(chapter) => format!("learns in {}", analysis.book.chapter_label(chapter)),
    }
}

/// Each change to the world or to what someone knows, with its chapter counted from 1.
fn changes(analysis: &Analysis) -> Vec<(u32, Row)> {
    let (book, record, mut all) = (&analysis.book, &analysis.record, Vec::new());
    let is_noise = |it: &Fact| {
        record.entity(it.claim.subject).is_nobodys()
            || matches!(&it.claim.assertion, Assertion::Dated { topic, .. } if !topic.is_empty())
    };
    for fact in record.facts(Moment::END).iter().filter(|it| !is_noise(it)) {
        let steps: Vec<_> = fact.history.iter().cloned().chain([(fact.value.clone(), fact.claim)]).collect();
        for (at, (value, claim)) in steps.iter().enumerate().filter(|(_, (_, claim))| claim.passage.is_some()) {
            let mut row =
                fact_row(analysis, &Fact { value: value.clone(), claim, history: Vec::new(), ..fact.clone() });
            row.label += &at.checked_sub(1).map_or(String::new(), |before| format!(" (was {})", steps[before].0));
            row.target = if at + 1 == steps.len() { row.target } else { Target::Nothing };
            all.push((book.chapter_number(claim.told()), row));
        }
    }
    let mut note = |at: Option<Placed>, label: String, kind: &str| {
        all.extend(at.map(|at| (at.chapter, Row::new(label, kind, Target::Nothing).quoting(analysis, at.passage))));
    };
    for secret in &record.plot.secrets {
        for (who, at) in &secret.known {
            note(*at, format!("{} learns of {}", record.name(*who), secret.name), "knowledge");
        }
    }
    for thread in &record.plot.threads {
        note(Some(thread.planted), format!("Planted: {}", thread.text), "thread");
        note(thread.paid, format!("Paid off: {}", thread.text), "thread");
    }
    all.sort_by_key(|(chapter, row)| (*chapter, row.passage));
    all
}

pub(super) fn log(analysis: &Analysis, chapter: Option<usize>) -> Vec<Row> {
    let all = changes(analysis);
    let start = |at: usize| all.partition_point(|(number, _)| *number as usize <= at);
    let of = |at: usize| all[start(at)..start(at + 1)].iter().map(|(_, row)| row);
    let summary = |(at, chapter): (usize, &crate::manuscript::Chapter)| Row {
        detail: of(at).map(|row| row.label.clone()).collect(),
        ..Row::new(
            chapter.name(),
            counted(of(at).count(), "change"),
            Target::Page(View::Log { chapter: Some((at + 1).to_string()) }),
        )
    };
    chapter.map_or_else(
        || analysis.book.chapters.iter().enumerate().map(summary).collect(),
        |at| of(at).cloned().collect(),
    )
}

pub(super) fn state(analysis: &Analysis, id: EntityId) -> Vec<Row> {
    let (book, record) = (&analysis.book, &analysis.record);
    let facts_at = record.facts_through_time(id, &["status", "location", "wants"]);
    let row = |(chapter, number): (&crate::manuscript::Chapter, u32)| {
        let facts = facts_at(record.moment(chapter.paragraphs.end.saturating_sub(1)));
        let value = |attribute: &str| {
            facts
                .iter()
                .find(|it| it.attribute == attribute && (attribute != "status" || it.category == Category::Status))
                .map(|it| it.value.clone())
        };
        let knows = |known: &[(EntityId, Option<Placed>)]| {
            known.iter().any(|(who, at)| *who == id && at.is_some_and(|it| it.chapter <= number))
        };
        let secrets: Vec<&str> =
            record.plot.secrets.iter().filter(|it| knows(&it.known)).map(|it| it.name.as_str()).collect();
        let parts = [
            value("status").or(Some("alive".into())),
            value("location").map(|place| format!("last at {place}")),
            value("wants").map(|wish| format!("wants {wish}")),
            (!secrets.is_empty()).then(|| format!("knows of {}", secrets.join(", "))),
        ];
        let (parts, first) = (
            parts.into_iter().flatten().collect::<Vec<_>>(),
            record.mentions_in(chapter.paragraphs.clone()).iter().find(|it| it.entity == id),
        );
        let row = Row::new(
            format!("{}: {}", capitalise(&chapter.label), parts.join("; ")),
            if first.is_some() { "" } else { "not named" },
            Target::Nothing,
        );
        row.quoting(analysis, first.map(|it| it.passage))
    };
    book.chapters.iter().zip(1..).map(row).collect()
}

/// Under each secret, a row of the grid for each character: `·` until they learn it, and `█` from then on.
pub(super) fn secrets(analysis: &Analysis) -> Vec<Row> {
    let (record, chapters, mut rows) = (&analysis.record, analysis.book.chapters.len().max(1), Vec::new());
    let columns = chapters.min(GRID_WIDTH);
    for (secret, entry) in record.plot.secrets.iter().zip(&analysis.work.canon.secrets) {
        let (target, first) = (Target::Entry(entry.id.clone()), secret.established);
        let detail = vec![format!(
            "Given away by: {}. {}.",
            if entry.phrases.is_empty() { entry.name.clone() } else { entry.phrases.join("; ") },
            counted(secret.mentions.len(), "mention")
        )];
        let aside = first.map_or(format!("chapters 1 to {chapters}"), |it| {
            format!("established in {}", analysis.book.chapter_label(it.chapter))
        });
        rows.push(
            Row { detail, ..Row::new(capitalise(&secret.name), aside, target.clone()) }
                .quoting(analysis, secret.mentions.first().copied()),
        );
        let mut known = secret.known.clone();
        known.sort_by_key(|(_, at)| at.map_or(u32::MAX, |it| it.chapter));
        rows.extend(known.into_iter().map(|(who, at)| {
            let cell = |column: usize| {
                if at.is_some_and(|it| it.chapter as usize <= column * chapters / columns) { '█' } else { '·' }
            };
            let label = format!("{} {}", (1..=columns).map(cell).collect::<String>(), record.name(who));
            Row::new(label, learnt(analysis, at), target.clone()).quoting(analysis, at.and_then(|it| it.passage))
        }));
    }
    rows
}

pub(super) fn threads(analysis: &Analysis) -> Vec<Row> {
    let label = |chapter| analysis.book.chapter_label(chapter);
    let row = |thread: &crate::ledger::PlacedThread| {
        let terms = [
            ("Planted in", Some(thread.planted.chapter)),
            ("not before", thread.earliest),
            ("due by", thread.deadline),
        ];
        let terms: Vec<String> =
            terms.into_iter().filter_map(|(words, chapter)| Some(format!("{words} {}", label(chapter?)))).collect();
        let aside = thread.paid.map_or("open".into(), |paid| format!("paid in {}", label(paid.chapter)));
        let row =
            Row { detail: vec![terms.join("; ")], ..Row::new(&thread.text, aside, Target::Entry(thread.id.clone())) };
        row.quoting(analysis, thread.planted.passage).quoting(analysis, thread.paid.and_then(|it| it.passage))
    };
    analysis.record.plot.threads.iter().map(row).collect()
}

/// The newest of each kind first.
pub(super) fn decisions(analysis: &Analysis) -> Vec<Row> {
    let (book, canon) = (&analysis.book, &analysis.work.canon);
    let mut anchors: Vec<&Anchor> = canon.decisions.iter().map(|it| &it.anchor).collect();
    anchors.extend(canon.corrections.iter().filter_map(|it| it.at.as_ref()));
    let places: FxHashMap<_, _> = anchors.iter().copied().zip(Anchor::find_all(&anchors, book)).collect();
    let row = |id: &String, label: String, kind: &str, anchor: Option<&Anchor>| {
        let found = anchor.and_then(|it| places.get(it).copied().unwrap_or_else(|| it.find(book))).map(Passage::whole);
        let lost = anchor.filter(|_| found.is_none()).map(|it| format!("No longer in the text: {}", it.quote));
        let aside = if lost.is_some() { "lost" } else { kind };
        Row { detail: Vec::from_iter(lost), ..Row::new(label, aside, Target::Entry(id.clone())) }
            .quoting(analysis, found)
    };
    let corrections = canon.corrections.iter().rev().map(|it| {
        let to = it.to.as_deref().unwrap_or_default();
        let verdict = match it.verdict {
            Verdict::Dismissed => "not so".into(),
            Verdict::Retired => format!("retired {to}"),
            Verdict::Confirmed => format!("confirmed {to}"),
            Verdict::Locked => "locked".into(),
            Verdict::SomeoneElse => format!("it is {to}"),
            Verdict::AnotherTime => "of another time".into(),
            Verdict::Changed => "changes from here on".into(),
        };
        let attribute = it.attribute.as_ref().map_or(String::new(), |it| format!(", {}", it.replace('_', " ")));
        row(&it.id, format!("{}{attribute}: {verdict}", it.entity), "correction", it.at.as_ref())
    });
    let intended = canon
        .decisions
        .iter()
        .rev()
        .map(|it| row(&it.id, format!("{}: {}", it.rule, it.reason), "intended", Some(&it.anchor)));
    let mutes = canon.mutes.iter().map(|it| {
        row(
            &it.id,
            format!(
                "{} for {}",
                it.rule.as_deref().unwrap_or("Every rule"),
                it.entity.as_deref().unwrap_or("the whole book")
            ),
            "muted",
            None,
        )
    });
    let scenes = canon.scenes.iter().map(|it| {
        let timed = it.at.find(book).and_then(|at| analysis.record.plot.scene_at(at.paragraph));
        row(&it.id, timed.map_or(it.kind.key().into(), |scene| crate::brief::when(book, scene)), "scene", Some(&it.at))
    });
    let resting = canon
        .dependencies
        .iter()
        .map(|it| row(&it.id, format!("{} rests on {}", it.fact, it.rests_on), "dependency", None));
    corrections.chain(intended).chain(mutes).chain(scenes).chain(resting).collect()
}
