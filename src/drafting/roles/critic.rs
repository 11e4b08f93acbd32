//! The critic, who is given the rubric and the manuscript and nothing else.

use serde::Deserialize;

use crate::ledger::{Report, Rubric, Score};
use crate::llm::{Failure, FailureKind, Memory, Schema};
use crate::manuscript::{Manuscript, Proof, one_line};
use crate::models::Model;
use crate::models::excerpts::{FENCES, clipped, fenced, pieces, prose, surroundings};

const PROMPT: &str = include_str!("prompts/critic.md");

#[derive(Deserialize)]
struct Scored {
    scores: Vec<Score>,
    summary: String,
}

/// Holds on only to replies that score every criterion, so that one which does not is asked for again next time.
struct Whole<'a>(&'a dyn Memory, &'a Rubric);

fn score_for<'a>(scored: &'a Scored, name: &str) -> Option<&'a Score> {
    scored.scores.iter().find(|it| it.criterion.trim().eq_ignore_ascii_case(name) && (1.0..=5.0).contains(&it.score))
}

impl Memory for Whole<'_> {
    fn recall(&self, key: &str) -> Option<String> {
        self.0.recall(key)
    }

    fn keep(&self, key: &str, reply: &str) {
        if serde_json::from_str(reply)
            .is_ok_and(|own| self.1.criteria.iter().all(|it| score_for(&own, &it.name).is_some()))
        {
            self.0.keep(key, reply);
        }
    }
}

/// A chapter too long for the context is read in pieces, whose scores are averaged.
pub async fn criticise(
    model: Model<'_>,
    book: &Manuscript,
    chapter: usize,
    rubric: &Rubric,
) -> Result<Report, Failure> {
    let (paragraphs, model) =
        (book.chapters[chapter].paragraphs.clone(), Model { memory: &Whole(model.memory, rubric), ..model });
    let criteria = fenced(
        "rubric",
        &rubric.criteria.iter().map(|it| format!("{}: {}\n", it.name, it.question)).collect::<String>(),
    );
    let last = book.chapters[..chapter].iter().rev().find_map(|it| it.paragraphs.clone().last());
    let ending =
        last.and_then(|at| book.slices(at, 60).last().map(|&it| surroundings(book, it, 500))).unwrap_or_default();
    let criteria =
        format!("{criteria}This is chapter {} of the {} written so far.\n\n", chapter + 1, book.chapters.len());
    let opening = criteria + &fenced("before", &prose(book, &ending, false));
    let read = async |most: usize| {
        let score = vec![
            ("criterion", Schema::Text),
            ("comment", Schema::Text),
            ("quote", Schema::Text),
            ("score", Schema::Number),
        ];
        let blank = model.request(
            "critic",
            PROMPT,
            Some(Schema::Object(vec![("scores", Schema::list_of(score)), ("summary", Schema::Text)])),
        );
        let all = pieces(
            book,
            paragraphs.clone(),
            most.min(model.client.room(&blank).saturating_sub(FENCES + opening.len())),
        );
        let mut replies = Vec::new();
        for (piece, number) in all.iter().zip(1..) {
            let part = if all.len() > 1 {
                format!("This is part {number} of {} of the chapter.", all.len())
            } else {
                String::new()
            };
            replies.push(
                model
                    .ask::<Scored>(
                        &blank,
                        format!("{opening}{}{part}", fenced("chapter", &prose(book, piece, false))),
                        None,
                    )
                    .await?,
            );
        }
        Ok(replies)
    };
    let (replies, proof) =
        (model.fitting(book.size(paragraphs.clone()), read).await?, Proof::new(book, paragraphs.clone()));
    let mut scores = Vec::new();
    for name in rubric.criteria.iter().map(|it| &it.name) {
        let own = replies.iter().map(|it| score_for(it, name)).collect::<Option<Vec<_>>>().unwrap_or_default();
        let Some(lowest) = own.iter().min_by(|a, b| a.score.total_cmp(&b.score)) else {
            let message =
                format!("{} gave no score from 1 to 5 for “{name}”. Try again, or use a stronger model", model.name());
            return Err(Failure::new(FailureKind::Malformed, message));
        };
        let score = (own.iter().map(|it| it.score).sum::<f64>() / own.len() as f64 * 10.0).round() / 10.0;
        let quote = proof.first(&lowest.quote).map_or(String::new(), |it| one_line(book.quote(it)));
        scores.push(Score { criterion: name.clone(), score, comment: clipped(&lowest.comment, 500), quote });
    }
    let summary = clipped(&replies.iter().map(|it| it.summary.as_str()).collect::<Vec<_>>().join(" "), 800);
    Ok(Report {
        by: model.name().into(),
        text: book.fingerprint(chapter),
        rubric: rubric.fingerprint(),
        summary,
        scores,
    })
}
