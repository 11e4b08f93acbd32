//! The charts of the story itself: who is on stage, its promises and its timeline.

use std::collections::BTreeMap;

use super::Survey;
use crate::formats::chart::{Chart, Lane, Shape};
use crate::ledger::{Assertion, EntityId, EntityKind, Fact, Moment, Passage, Status};
use crate::manuscript::{Span, capitalise, counted};

/// The most often named are shown, and beyond them anyone who has been on stage and dies.
const MAIN_CAST: usize = 20;

impl Survey<'_> {
    /// To be on stage is to speak, or to be named by the narration. Being spoken of is not.
    pub(super) fn stage(&self) -> Chart {
        let (book, record) = (self.book, &self.analysis.record);
        let named = record.mentions.iter().filter(|it| !it.in_speech).map(|it| (it.entity, it.passage));
        let spoken = record.speech.iter().filter_map(|it| Some((it.speaker?, Passage::around(book, it.span))));
        let mut seen: BTreeMap<EntityId, BTreeMap<u32, Passage>> = BTreeMap::new();
        for (id, passage) in named.chain(spoken).filter(|(id, _)| record.entity(*id).kind == EntityKind::Character) {
            let first =
                seen.entry(id).or_default().entry(book.chapter_number(passage.quote.paragraph)).or_insert(passage);
            *first = passage.min(*first);
        }
        let facts = record.facts(Moment::END);
        let death = |id: EntityId| {
            facts
                .iter()
                .find(|it| it.claim.subject == id && it.claim.assertion == Assertion::Status(Status::Dead))?
                .claim
                .passage
        };
        let mut cast: Vec<_> =
            seen.into_iter().filter(|(id, _)| record.entity(*id).is_named || *id == record.narrator).collect();
        cast.sort_by_key(|(id, own)| std::cmp::Reverse((own.len(), record.entity(*id).mentions)));
        let long = (book.chapters.len() as u32 / 5).max(3);
        let lane = |(id, own): (EntityId, BTreeMap<u32, Passage>)| {
            let (name, death, own) = (capitalise(record.name(id)), death(id), Vec::from_iter(own));
            let is_alive = |it: &Passage| death.is_none_or(|death| *it <= death);
            let gaps = own.windows(2).filter(|pair| pair[1].0 - pair[0].0 > long && is_alive(&pair[1].1));
            let gaps: Vec<_> = gaps
                .map(|pair| (pair[1].0 - pair[0].0 - 1, self.ruler.at(pair[0].1.quote), self.ruler.at(pair[1].1.quote)))
                .collect();
            let mark = |(_, it): &(u32, Passage)| {
                if is_alive(it) {
                    self.mark(*it, Shape::Presence, format!("{name} is on stage."))
                } else {
                    self.mark(*it, Shape::Ring, format!("{name} is named, after dying."))
                }
            };
            let mut marks: Vec<_> = own
                .iter()
                .map(mark)
                .chain(death.map(|it| self.mark(it, Shape::Death, format!("{name} is dead."))))
                .collect();
            marks.sort_by(|a, b| a.at.total_cmp(&b.at));
            let aside = match (death, gaps.iter().map(|it| it.0).max()) {
                (Some(death), _) => format!("† ch. {}", book.chapter_number(death.quote.paragraph)),
                (_, Some(longest)) => format!("away for {longest}"),
                _ => counted(own.len(), "chapter"),
            };
            Lane { label: name, aside, lines: gaps.iter().map(|it| (it.1, it.2, true)).collect(), marks, bar: None }
        };
        let shown = cast
            .into_iter()
            .enumerate()
            .filter(|(at, (id, own))| *at < MAIN_CAST || own.len() > 1 && death(*id).is_some());
        let note = format!(
            "■ first speaks or is named by the narration in a chapter; † a death; ○ named after it. Dots are an absence of {long} chapters or more."
        );
        self.across("On stage", &note, "Nobody has been named yet.", shown.map(|it| lane(it.1)).collect())
    }

    pub(super) fn promises(&self) -> Chart {
        let (book, record) = (self.book, &self.analysis.record);
        let lane = |text: &str, [planted, paid]: [Option<Passage>; 2], due: Option<u32>| {
            let [from, to] =
                [(planted, 0.0), (paid, 100.0)].map(|(it, or)| it.map_or(or, |it| self.ruler.at(it.quote)));
            let marks = [
                planted.map(|it| self.mark(it, Shape::Ring, format!("Planted: {text}"))),
                paid.map(|it| self.mark(it, Shape::Dot, format!("Paid off: {text}"))),
            ];
            let open = due.map_or("open".into(), |due| format!("open, due ch. {due}"));
            let aside = paid.map_or(open, |it| format!("paid in ch. {}", book.chapter_number(it.quote.paragraph)));
            Lane {
                label: capitalise(text),
                aside,
                lines: vec![(from, to, paid.is_none())],
                marks: marks.into_iter().flatten().collect(),
                bar: None,
            }
        };
        let authored = record
            .plot
            .threads
            .iter()
            .map(|it| lane(&it.text, [it.planted.passage, it.paid.and_then(|it| it.passage)], it.deadline));
        let read = |fact: &Fact| match &fact.claim.assertion {
            Assertion::Promise(text) => Some(lane(text, [fact.claim.passage, None], None)),
            Assertion::Settles(text) => Some(lane(text, [fact.history.first()?.1.passage, fact.claim.passage], None)),
            _ => None,
        };
        let mut lanes: Vec<Lane> = authored.chain(record.facts(Moment::END).iter().filter_map(read)).collect();
        lanes.sort_by(|a, b| a.lines[0].0.total_cmp(&b.lines[0].0));
        let advice = "No promise is on record. Add threads to the story bible, or have a model read the book.";
        self.across("Promises", "From planting (○) to payoff (●). A dotted line is still open.", advice, lanes)
    }

    pub(super) fn timeline(&self) -> Chart {
        let lane = |it: super::timeline::Happening| {
            let (label, told) = (capitalise(&it.what), self.ruler.at(it.passage.quote));
            let happens = self.ruler.at(Span { paragraph: it.time, start: 0, end: 0 });
            let lines = Vec::from_iter((it.time != it.passage.quote.paragraph).then_some((
                happens.min(told),
                happens.max(told),
                true,
            )));
            let aside = format!("ch. {}", self.book.chapter_number(it.passage.quote.paragraph));
            Lane { marks: vec![self.mark(it.passage, Shape::Dot, format!("{label}."))], label, aside, lines, bar: None }
        };
        let note = "Dates, leaps of time and deaths, in the story's order. ● is where each is told; dots lead to when it happens, if that is another time.";
        self.across(
            "Timeline",
            note,
            "The text gives no dates. A scene can be dated from the palette.",
            self.analysis.timeline().into_iter().map(lane).collect(),
        )
    }
}
