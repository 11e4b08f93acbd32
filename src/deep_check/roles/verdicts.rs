//! The judge's third stage: each suspicion is weighed afresh in its context, and every quote is looked for in the text.

use serde::Deserialize;

use super::extractor::share;
use super::judge::{JudgeContext, verdict_schema};
use crate::brief::Held;
use crate::check::{JUDGED, Severity, Subtype};
use crate::ledger::{Anchor, ModelFinding};
use crate::llm::{Failure, Request, Schema};
use crate::manuscript::Span;
use crate::models::Model;
use crate::models::excerpts::{FENCES, clipped, fenced, prose, surroundings};

const PROMPT: &str = include_str!("prompts/judge.md");
/// Faults that one passage can show with no other.
const NEEDS_NO_EVIDENCE: [Subtype; 5] =
    [Subtype::PERSPECTIVE, Subtype::TONE, Subtype::STYLE, Subtype::CAUSELESS, Subtype::ABANDONED];
/// In bytes.
const LARGEST_CASE: usize = 5000;
const REPLY_FOR_A_CASE: usize = 350;

pub struct Case {
    pub passage: Span,
    pub against: Option<Span>,
    pub fact: Option<Held>,
    pub suspicion: String,
}

#[derive(Deserialize)]
struct Decided {
    verdicts: Vec<Verdict>,
}

#[derive(Deserialize)]
struct Verdict {
    case: f64,
    explanation: String,
    quote: String,
    evidence: Vec<String>,
    conclusion: String,
    subtype: String,
    severity: String,
    confidence: f64,
    entity: String,
    message: String,
}

/// A case that is of no story.
const TRIAL_CASE: &str = "Case 1\nSuspect: her green eyes\nSuspicion: Her eyes were brown.\n\
    Ida's eyes were brown.\n\nThat evening Ida closed her green eyes.";

/// The field is not called `reasoning`, since Anthropic's models may refuse to fill one that is.
fn schema(subtypes: Schema) -> Schema {
    let verdict = vec![
        ("case", Schema::Number),
        ("explanation", Schema::Text),
        ("quote", Schema::Text),
        ("evidence", Schema::texts()),
        ("conclusion", verdict_schema()),
        ("subtype", subtypes),
        ("severity", Schema::OneOf(Severity::ALL.iter().rev().map(|it| it.key()).collect())),
        ("confidence", Schema::Number),
        ("entity", Schema::Text),
        ("message", Schema::Text),
    ];
    Schema::Object(vec![("verdicts", Schema::list_of(verdict))])
}

impl Case {
    /// Both passages in their context, with whatever lies between or follows that may explain them.
    fn set_out(&self, context: &JudgeContext, room: usize) -> String {
        let book = context.story.book;
        let fact = self
            .fact
            .iter()
            .map(|it| format!("Recorded: {}: {} ({})\n", it.heading, clipped(&it.text, 400), it.source));
        let head = format!(
            "Suspect: {}\nSuspicion: {}\n{}",
            clipped(book.quote(self.passage), 120),
            self.suspicion,
            fact.collect::<String>()
        );
        let others = self.against.or(self.fact.as_ref().and_then(|it| Some(it.passage?.focus)));
        let both: Vec<Span> = others.into_iter().chain([self.passage]).collect();
        let bare: usize = both.iter().map(|&it| prose(book, &surroundings(book, it, 0), true).len()).sum();
        let room = room.saturating_sub(head.len() + bare + 60);
        let mut spans: Vec<Span> = both.iter().flat_map(|&it| surroundings(book, it, room / 9)).collect();
        let quotes: Vec<&str> = both.iter().map(|&it| book.quote(it)).collect();
        let queries: Vec<String> =
            quotes.iter().map(|it| it.to_string()).chain([quotes.join(" "), self.suspicion.clone()]).collect();
        let end = Span { paragraph: book.paragraphs.len() as u32, ..Span::default() };
        let related = context.recall.passages(Span::default()..end, &queries, &[], room / 2);
        spans.extend(related.into_iter().flat_map(|it| {
            surroundings(book, it, 0).into_iter().filter(move |own| it.start <= own.start && own.end <= it.end + 60)
        }));
        spans.sort();
        spans.dedup();
        head + &prose(book, &spans, true)
    }
}

impl Verdict {
    /// `None` if a quote is not in the text, or if nothing is shown to be contradicted.
    fn proved(&self, context: &JudgeContext, cases: &[Case]) -> Option<ModelFinding> {
        let book = context.story.book;
        let case = cases.get((self.case as usize).wrapping_sub(1)).or(cases.first())?;
        let passage = context.locate(&self.quote, case.passage.paragraph, None)?;
        let own_fact = case.fact.as_ref().filter(|it| it.by_author);
        // The author's fact is no passage, though a model may quote it as one.
        let is_the_fact = |quote: &str| own_fact.is_some_and(|it| crate::manuscript::likeness(quote, &it.text) > 0.6);
        let near = case.against.map_or(case.passage.paragraph, |it| it.paragraph);
        let mut evidence = Vec::new();
        for quote in self.evidence.iter().filter(|it| !it.trim().is_empty()).take(4) {
            match context.locate(quote, near, Some(passage)) {
                Some(span) => evidence.push(span),
                None if is_the_fact(quote) || context.locate(quote, near, None).is_some() => {}
                None => return None,
            }
        }
        let recorded = case.fact.as_ref().and_then(|it| Some(it.passage?.focus));
        evidence.extend(case.against.or(recorded).filter(|it| evidence.is_empty() && !it.overlaps(passage)));
        let stands_alone = own_fact.is_some() || NEEDS_NO_EVIDENCE.iter().any(|it| it.key == self.subtype);
        let said = [&self.message, &self.explanation, &case.suspicion].into_iter().find(|it| !it.trim().is_empty());
        (stands_alone || !evidence.is_empty()).then(|| ModelFinding {
            subtype: self.subtype.clone(),
            severity: self.severity.clone(),
            confidence: share(self.confidence),
            entity: clipped(&self.entity, 100),
            message: said.map_or("This goes against what was told before".into(), |it| clipped(it, 300)),
            reasoning: clipped(&self.explanation, 1200),
            passage: Anchor::of(book, passage),
            evidence: evidence.into_iter().map(|it| Anchor::of(book, it)).collect(),
            fact: own_fact.map(|it| it.id.clone()),
        })
    }
}

fn blank_request(model: Model) -> Request {
    let subtypes: Vec<&str> = JUDGED.iter().map(|rule| rule.subtype.key).collect();
    let prompt = PROMPT.replace("{subtypes}", &subtypes.join(", "));
    model.request("judge", &prompt, Some(schema(Schema::OneOf(subtypes))))
}

/// Asks for one verdict as a run would. Only the shape of the answer matters.
pub async fn try_judging(model: Model<'_>) -> Result<(), Failure> {
    model.ask::<Decided>(&blank_request(model), fenced("case", TRIAL_CASE), None).await.map(drop)
}

/// The findings that are upheld and proved, and the number that were upheld but not proved.
pub async fn decide(
    model: Model<'_>,
    context: &JudgeContext<'_>,
    cases: &[Case],
    most: usize,
) -> Result<(Vec<ModelFinding>, usize), Failure> {
    let blank = blank_request(model);
    let room = model.client.room(&blank).saturating_sub(FENCES);
    let at_once = (room.min(most) / LARGEST_CASE).min(blank.reply_room / REPLY_FOR_A_CASE).max(1);
    let (mut findings, mut dropped) = (Vec::new(), 0);
    for cases in cases.chunks(at_once) {
        let each = (room / cases.len()).min(LARGEST_CASE);
        let set_out =
            |(case, number): (&Case, usize)| fenced("case", &format!("Case {number}\n{}", case.set_out(context, each)));
        let decided: Decided = model.ask(&blank, cases.iter().zip(1..).map(set_out).collect(), None).await?;
        for verdict in decided.verdicts.iter().filter(|it| it.conclusion == "contradictory") {
            match verdict.proved(context, cases) {
                Some(finding) => findings.push(finding),
                None => dropped += 1,
            }
        }
    }
    Ok((findings, dropped))
}
