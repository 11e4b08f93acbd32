//! Places the author's secrets, threads and story times in the book.

use rayon::prelude::*;

use super::authored::entity;
use super::modelled::SAME_MATTER;
use crate::ledger::{
    Assertion, CONFIDENT, Frame, Passage, Placed, PlacedSecret, PlacedThread, Record, SceneKind, Secret, Thread,
    TimedScene,
};
use crate::manuscript::{Manuscript, likeness};
use crate::reader::Given;

fn passages(book: &Manuscript, phrases: &[String]) -> Vec<Passage> {
    let found = phrases.iter().flat_map(|phrase| book.find(phrase));
    let mut all: Vec<Passage> = found.map(|focus| Passage { quote: book.sentence_around(focus), focus }).collect();
    all.retain(|it| book.paragraphs[it.quote.paragraph as usize].number > 0);
    all.sort();
    all.dedup_by_key(|passage| passage.quote);
    all
}

pub fn overlay(record: &mut Record, book: &Manuscript, given: &Given) {
    record.plot.is_finished = given.is_finished;
    time_scenes(record, book, given);
    let mentions =
        |it: &Secret| passages(book, if it.phrases.is_empty() { std::slice::from_ref(&it.name) } else { &it.phrases });
    let mentions: Vec<_> = given.secrets.par_iter().map(mentions).collect();
    record.plot.secrets =
        given.secrets.iter().zip(mentions).map(|(it, mentions)| secret(record, book, it, mentions)).collect();
    record.plot.threads = given.threads.iter().map(|it| thread(record, book, it)).collect();
    let rules = given.facts.iter().filter(|fact| !fact.broken_by.is_empty());
    for fact in rules {
        let from = fact.from.as_ref().map_or(0, |point| point.place(book, &mut Vec::new()).chapter);
        let mut found = passages(book, &fact.broken_by);
        found.retain(|it| book.chapter_number(record.plot.time_of(it.quote.paragraph)) >= from);
        record.plot.breaches.push((fact.value.clone(), fact.locked, found));
    }
}

fn secret(record: &mut Record, book: &Manuscript, secret: &Secret, mentions: Vec<Passage>) -> PlacedSecret {
    let listed =
        secret.known.iter().map(|(name, point)| (name, Some(point))).chain(secret.unaware.iter().map(|it| (it, None)));
    let known = listed
        .map(|(name, point)| (entity(record, name), point.map(|it| it.place(book, &mut record.plot.lost))))
        .collect();
    PlacedSecret {
        name: secret.name.clone(),
        established: secret.established.as_ref().map(|point| point.place(book, &mut record.plot.lost)),
        known,
        mentions,
    }
}

fn thread(record: &mut Record, book: &Manuscript, thread: &Thread) -> PlacedThread {
    let planted =
        thread.planted.as_ref().unwrap_or(&crate::ledger::Point::Chapter(1)).place(book, &mut record.plot.lost);
    let paid = thread.paid.as_ref().map(|point| point.place(book, &mut record.plot.lost));
    let placed = |it: Passage| Placed { chapter: book.chapter_number(it.quote.paragraph), passage: Some(it) };
    let said = passages(book, &thread.phrases).into_iter().filter(|it| !record.plot.is_dream(it.quote.paragraph));
    let settles = |it: &&crate::ledger::Claim| matches!(&it.assertion, Assertion::Settles(text) if it.confidence >= CONFIDENT && likeness(text, &thread.text) >= SAME_MATTER);
    let said = said.chain(record.claims.iter().filter(settles).filter_map(|it| it.passage));
    let said = said.map(placed).find(|it| it.chapter > planted.chapter);
    let Thread { id, text, earliest, deadline, .. } = thread.clone();
    PlacedThread { id, text, planted, earliest, deadline, paid: paid.or(said) }
}

/// A scene out of order goes where the author says, or by its date, or else before or after the whole story.
fn time_scenes(record: &mut Record, book: &Manuscript, given: &Given) {
    let (end, plot) = (book.paragraphs.len() as u32, &mut record.plot);
    for mark in given.scenes {
        let Some(quote) = mark.at.find(book) else {
            plot.lost.push(format!("the scene of mark {} is no longer in the text: {}", mark.id, mark.at.quote));
            continue;
        };
        let before = mark.before.as_ref().map(|point| point.place(book, &mut plot.lost));
        let before = before.map(|it| it.passage.map_or(if it.chapter == 0 { 0 } else { end }, |it| it.quote.paragraph));
        plot.scenes.push(TimedScene {
            paragraphs: book.scene_around(quote.paragraph),
            kind: mark.kind,
            date: mark.date.clone(),
            before,
        });
    }
    plot.scenes.sort_by_key(|scene| scene.paragraphs.start);
    let mut line: Vec<TimedScene> = Vec::new();
    for scene in
        plot.scenes.iter().filter(|it| it.kind == SceneKind::Present && it.before.is_none() && it.date.is_some())
    {
        if line.last().is_none_or(|last| last.date <= scene.date) {
            line.push(scene.clone());
        }
    }
    for scene in
        plot.scenes.iter_mut().filter(|it| it.before.is_none() && it.kind != SceneKind::Dream && !line.contains(it))
    {
        let later = line.iter().position(|it| scene.date.is_some() && it.date > scene.date);
        scene.before = match (later, scene.kind) {
            (Some(0), SceneKind::Flashback | SceneKind::Present) => Some(0),
            (Some(later), _) => Some(line[later].paragraphs.start),
            (None, SceneKind::Flashback) => {
                Some(line.last().filter(|_| scene.date.is_some()).map_or(0, |it| it.paragraphs.end))
            }
            (None, SceneKind::FlashForward) => Some(end),
            (None, _) => None,
        };
    }
    retime(record);
}

fn retime(record: &mut Record) {
    let plot = &mut record.plot;
    // A scene that opens "Ten years earlier" is read as a memory throughout. Once it is placed, it is that time's present.
    for scene in plot.scenes.iter().filter(|scene| scene.before.is_some_and(|before| before > 0)) {
        let own = record.claims.iter_mut().filter(|it| it.paragraph().is_some_and(|at| scene.paragraphs.contains(&at)));
        let mut own: Vec<_> = own.filter(|it| !matches!(it.assertion, Assertion::Told { .. })).collect();
        if own.iter().all(|claim| claim.frame == Frame::OtherTime) {
            for claim in &mut own {
                (claim.frame, claim.time.earlier) = (Frame::Narration, false);
            }
        }
    }
    // How a sentence is told belongs to the telling, whenever its events take place.
    record.claims.retain_mut(|claim| {
        let scene = claim.paragraph().and_then(|at| plot.scene_at(at));
        let Some(scene) = scene.filter(|_| !matches!(claim.assertion, Assertion::Told { .. })) else { return true };
        let Some(before) = scene.before else { return scene.kind != SceneKind::Dream };
        // Nothing says how long before the story it is, so it is of another time, as any memory is.
        if before == 0 {
            (claim.frame, claim.time.earlier) = (Frame::OtherTime, true);
        }
        claim.time.at = before.saturating_sub(1);
        scene.kind != SceneKind::Dream && !matches!(claim.assertion, Assertion::Elapsed { .. })
    });
    if plot.scenes.iter().any(|scene| scene.before.is_some()) {
        let is_moved = |claim: &crate::ledger::Claim| claim.time.at != claim.told() && !claim.time.earlier;
        plot.order = (0..record.claims.len() as u32).collect();
        plot.order.sort_by_key(|&at| {
            let claim = &record.claims[at as usize];
            (claim.passage.is_some(), claim.time.at, !claim.time.earlier || claim.time.at > 0, is_moved(claim))
        });
    }
}
