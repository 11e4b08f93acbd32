//! The story's timeline: its dates, its leaps of time, its deaths, and the scenes that are told out of order.

use crate::engine::Analysis;
use crate::ledger::{Assertion, CONFIDENT, Claim, Moment, Passage, Status, has_word};
use crate::manuscript::one_line;

/// In days. A shorter wait is only the story going on.
const LEAST_LEAP: u32 = 7;

/// Other sentences only speak of a length of time.
const LEAPS: [&str; 4] = ["later", "passed", "after", "afterwards"];

pub struct Happening {
    pub what: String,
    pub passage: Passage,
    /// The paragraph of the main story at which it happens, wherever it is told.
    pub time: u32,
    /// For a dated event that is looked back on, from before the first page: its year, month and day.
    earlier: Option<(u16, Option<u8>, Option<u8>)>,
}

impl Analysis {
    /// In order of story time.
    pub fn timeline(&self) -> Vec<Happening> {
        let (book, record) = (&self.book, &self.record);
        let of = |claim: &Claim, what: String| {
            Some(Happening { what, passage: claim.passage?, time: claim.time.at, earlier: None })
        };
        let first_year = record.claims.iter().find_map(|it| match &it.assertion {
            Assertion::Dated { date, topic } if topic.is_empty() && it.is_present() => date.year,
            _ => None,
        });
        let dated = record.claims.iter().filter(|it| it.confidence >= CONFIDENT).filter_map(|it| match &it.assertion {
            Assertion::Dated { date, .. } => match date.year.filter(|year| Some(*year) < first_year) {
                Some(year) => Some(Happening {
                    time: 0,
                    earlier: Some((year, date.month, date.day)),
                    ..of(it, date.to_string())?
                }),
                None => of(it, date.to_string()),
            },
            Assertion::Elapsed { days, .. } if it.is_present() && *days >= LEAST_LEAP => {
                let words = one_line(book.quote(it.passage?.focus));
                let sentence = book.quote(it.passage?.quote).to_lowercase();
                let is_leap = LEAPS.iter().any(|it| has_word(&sentence, it));
                of(it, words).filter(|_| is_leap)
            }
            _ => None,
        });
        let is_death = |it: &crate::ledger::Fact| {
            it.claim.assertion == Assertion::Status(Status::Dead) && record.entity(it.claim.subject).is_named
        };
        let deaths = record
            .facts(Moment::END)
            .into_iter()
            .filter(is_death)
            .filter_map(|it| of(it.claim, format!("{} is dead", record.name(it.claim.subject))));
        let scenes = record.plot.scenes.iter().map(|it| Happening {
            what: crate::brief::when(book, it),
            passage: Passage::whole(book.opening(it.paragraphs.start)),
            time: record.plot.time_of(it.paragraphs.start),
            earlier: None,
        });
        let mut all: Vec<Happening> = dated.chain(deaths).chain(scenes).filter(|it| !it.what.is_empty()).collect();
        all.sort_by_key(|it| (it.earlier.is_none(), it.earlier, it.time, it.passage));
        all.dedup_by(|a, b| a.what == b.what && a.time == b.time);
        all
    }
}
