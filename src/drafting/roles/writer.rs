//! The writer and the outliner. Each request starts afresh from the record, with no conversation behind it.

use serde::Deserialize;

use super::briefing::{Order, WRITER, length};
use crate::brief::Scene;
use crate::ledger::EntityKind;
use crate::llm::{Failure, Reply, Request, Schema};
use crate::manuscript::count_words;
use crate::models::excerpts::fenced;
use crate::models::{Model, Story};

const FIXER: &str = include_str!("prompts/fixer.md");
const OUTLINER: &str = include_str!("prompts/outliner.md");
const PLANNER: &str = include_str!("prompts/planner.md");
const STORYTELLER: &str = include_str!("prompts/storyteller.md");
const REST: &str = "Write the rest, going straight on from the end of <so_far> and repeating none of it.";
/// In bytes: the most of a text that is shown on either side of where writing goes on.
const NEAR: usize = 3000;

/// What a writer is asked for.
#[derive(Clone, Copy)]
pub enum Commission<'a> {
    Chapter,
    /// The rest of a chapter, which may be a rewrite that had a report to meet and an earlier `draft`.
    Rest {
        so_far: &'a str,
        draft: &'a str,
        report: &'a str,
    },
    /// A draft that does not fit is left out, unless it is a chapter of the manuscript.
    Rewrite {
        is_revision: bool,
        draft: &'a str,
        report: &'a str,
    },
    /// Prose between two texts of one chapter, perhaps in place of a third.
    Passage {
        before: &'a str,
        instead_of: &'a str,
        after: &'a str,
    },
}

fn tail(text: &str, bytes: usize) -> String {
    let kept = &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..];
    kept.split_once(' ').filter(|_| kept.len() < text.len()).map_or(kept.into(), |(_, words)| format!("… {words}"))
}

/// `room` is in bytes, for the texts that can be shown in part.
pub fn order<'a>(story: Story, scene: Scene<'a>, commission: Commission, room: usize) -> Order<'a> {
    let (number, length, near) = (scene.chapter, length(story), NEAR.min(room / 4));
    let (parts, request) = match commission {
        Commission::Chapter => (Vec::new(), format!("Write chapter {number}, in {length}.")),
        Commission::Rest { so_far, draft: "", report } => (
            vec![("report", report.into()), ("so_far", tail(so_far, room / 2))],
            format!("Chapter {number} is to have {length}, and has {} so far. {REST}", count_words(so_far)),
        ),
        Commission::Rest { so_far, draft, report } => (
            vec![("draft", draft.into()), ("report", report.into()), ("so_far", tail(so_far, near))],
            format!("<draft> is being written again, so that nothing in <report> is true of it. {REST}"),
        ),
        Commission::Rewrite { draft, report, is_revision }
            if is_revision || draft.len() + report.len() <= room * 2 / 3 =>
        {
            (
                vec![("draft", draft.into()), ("report", report.into())],
                format!(
                    "Write chapter {number} again, whole, so that nothing in <report> is true of it. Keep all of <draft> that is not at fault, and about its length. Do not explain a fault away: take it out."
                ),
            )
        }
        Commission::Rewrite { report, .. } => (
            vec![("report", report.into())],
            format!("Write chapter {number}, in {length}. An earlier draft had the faults in <report>: avoid them."),
        ),
        Commission::Passage { before, instead_of, after } => {
            let request = match (instead_of.is_empty(), after.trim().is_empty()) {
                (false, _) => format!("Write <passage> out more fully, in about {} words, keeping all that happens in it. Your words take its place, between <so_far> and <what_follows>.", (2 * count_words(instead_of)).max(120)),
                (true, true) => "Go straight on from the end of <so_far>, or of <recent_prose> if there is none, for about 250 words, repeating none of it.".into(),
                (true, false) => "Write only what is missing between <so_far> and <what_follows>, in up to 300 words, so that each join reads smoothly. Repeat neither.".into(),
            };
            let after = after[..after.floor_char_boundary(near / 2)].to_owned();
            (vec![("so_far", tail(before, near)), ("passage", instead_of.into()), ("what_follows", after)], request)
        }
    };
    let premise = (
        "premise",
        tail(story.writing.plan.split("\n\n").next().filter(|it| !it.starts_with("1.")).unwrap_or_default(), 600),
    );
    Order { system: WRITER, scene, parts: std::iter::once(premise).chain(parts).collect(), request }
}

impl Model<'_> {
    /// Prose is long, so it is left more of a small context than data is.
    fn prose_request(&self, role: &'static str, system: &str) -> Request {
        Request { reply_room: (self.client.context() * 2 / 5).min(8000), ..self.request(role, system, None) }
    }

    async fn prose<'a>(
        &self,
        role: &'static str,
        story: Story<'_>,
        order: impl Fn(usize) -> Order<'a>,
        on_text: &dyn Fn(&str),
    ) -> Result<Reply, Failure> {
        let write = async |_| {
            let blank = self.prose_request(role, order(0).system);
            let room = self.client.room(&blank);
            let request = Request { turns: vec![order(room).brief(story, room).user], ..blank };
            self.client.send(&request, &mut |text| on_text(text)).await
        };
        self.fitting(0, write).await
    }
}

pub async fn write(
    model: Model<'_>,
    story: Story<'_>,
    scene: Scene<'_>,
    commission: Commission<'_>,
    on_text: &dyn Fn(&str),
) -> Result<Reply, Failure> {
    model.prose("writer", story, |room| order(story, scene, commission, room), on_text).await
}

/// Of a long plan, only its first paragraph and the lines near this chapter's.
fn plan_near(plan: &str, chapter: u32) -> String {
    let number = |line: &str| line.trim_start().split_once('.').and_then(|(number, _)| number.parse::<u32>().ok());
    let near = plan.lines().filter(|line| number(line).is_none_or(|own| own + 1 >= chapter && own <= chapter + 6));
    let last = plan
        .lines()
        .filter_map(number)
        .max()
        .map_or(String::new(), |last| format!("\n(The plan ends with chapter {last}.)"));
    near.collect::<Vec<_>>().join("\n") + &last
}

pub async fn outline(
    model: Model<'_>,
    story: Story<'_>,
    scene: Scene<'_>,
    plan: &str,
    on_text: &dyn Fn(&str),
) -> Result<Reply, Failure> {
    let plan = plan_near(plan, scene.chapter);
    let own =
        plan.lines().find(|line| line.trim_start().starts_with(&format!("{}.", scene.chapter))).unwrap_or_default();
    let order = |room: usize| Order {
        system: OUTLINER,
        // The plan's line says who is expected, as an outline will.
        scene: Scene { outline: "", expected: own, ..scene },
        parts: vec![("plan", plan[..plan.floor_char_boundary(room / 2)].into())],
        request: format!("Outline chapter {}, which is to have {}.", scene.chapter, length(story)),
    };
    model.prose("outliner", story, order, on_text).await
}

#[derive(Deserialize)]
struct Mended {
    repairs: Vec<Repair>,
}

#[derive(Deserialize)]
struct Repair {
    paragraph: f64,
    text: String,
}

/// New text for some of a chapter's paragraphs, by their places from 0. Those `at_fault` are shown, with as many of
/// their neighbours as fit. There are none if the model would rather write the chapter again.
pub async fn fix(
    model: Model<'_>,
    story: Story<'_>,
    scene: Scene<'_>,
    paragraphs: &[&str],
    at_fault: &[usize],
    report: &str,
) -> Result<Vec<(usize, String)>, Failure> {
    let schema =
        Schema::Object(vec![("repairs", Schema::list_of(vec![("paragraph", Schema::Number), ("text", Schema::Text)]))]);
    let ask = async |_| {
        let blank = model.request("writer", FIXER, Some(schema.clone()));
        let (room, distance) =
            (model.client.room(&blank), |at: &usize| at_fault.iter().map(|own| own.abs_diff(*at)).min());
        let (mut shown, mut left) = (Vec::from_iter(0..paragraphs.len()), (room / 2).saturating_sub(report.len()));
        shown.sort_by_key(distance);
        shown.retain(|at| {
            left.checked_sub(paragraphs[*at].len() + 8).map(|rest| left = rest).is_some() || at_fault.contains(at)
        });
        shown.sort_unstable();
        let draft = shown.iter().map(|&at| format!("[{}] {}\n\n", at + 1, paragraphs[at])).collect();
        let order = Order {
            system: FIXER,
            scene,
            parts: vec![("draft", draft), ("report", report.into())],
            request: "Mend the draft.".into(),
        };
        let fixed: Mended = model.ask(&blank, order.brief(story, room).user, None).await?;
        let repair = |it: Repair| {
            let at = (it.paragraph as usize).checked_sub(1).filter(|at| shown.contains(at))?;
            let text = it.text.trim().trim_start_matches(&format!("[{}]", at + 1)).trim();
            (!text.is_empty() && text != paragraphs[at]).then(|| (at, text.to_owned()))
        };
        Ok(fixed.repairs.into_iter().filter_map(repair).collect())
    };
    model.fitting(0, ask).await
}

/// A first cast, rules and plan. It is kept as TOML for the author to change.
#[derive(Debug, Default, Deserialize, serde::Serialize)]
#[serde(default)]
pub struct Proposal {
    pub premise: String,
    pub rules: Vec<String>,
    pub chapters: Vec<String>,
    pub cast: Vec<Proposed>,
}

#[derive(Debug, Deserialize, serde::Serialize)]
pub struct Proposed {
    pub name: String,
    #[serde(default)]
    pub kind: EntityKind,
    #[serde(default)]
    pub facts: Vec<ProposedFact>,
}

#[derive(Debug, Deserialize, serde::Serialize)]
pub struct ProposedFact {
    pub attribute: String,
    pub value: String,
}

pub async fn propose(model: Model<'_>, premise: &str, chapters: Option<u32>) -> Result<Proposal, Failure> {
    let facts = Schema::list_of(vec![("attribute", Schema::Text), ("value", Schema::Text)]);
    let cast = Schema::list_of(vec![
        ("name", Schema::Text),
        ("kind", Schema::OneOf(vec!["character", "place"])),
        ("facts", facts),
    ]);
    let schema = Schema::Object(vec![("cast", cast), ("rules", Schema::texts()), ("chapters", Schema::texts())]);
    let count = chapters.map_or("as many chapters as it needs, from 5 to 24".into(), |it| format!("{it} chapters"));
    let user = format!("{}Plan {count}.", fenced("premise", premise));
    let proposal: Proposal = model.ask(&model.request("outliner", PLANNER, Some(schema)), user, None).await?;
    Ok(Proposal { premise: premise.into(), ..proposal })
}

/// A whole story from its prompt alone, with no record. `so_far` is what came before a reply was cut off.
pub async fn write_bare(model: Model<'_>, order: &str, so_far: &str, on_text: &dyn Fn(&str)) -> Result<Reply, Failure> {
    let write = async |_| {
        let blank = model.prose_request("writer", STORYTELLER);
        let room = model.client.room(&blank).saturating_sub(order.len() + 300);
        let rest = format!(
            "\n\n{}The story has {} words so far. {REST}",
            fenced("so_far", &tail(so_far, room)),
            count_words(so_far)
        );
        let request = Request { turns: vec![order.to_owned() + if so_far.is_empty() { "" } else { &rest }], ..blank };
        model.client.send(&request, &mut |text| on_text(text)).await
    };
    model.fitting(0, write).await
}
