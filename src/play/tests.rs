use std::sync::Arc;

use super::{Beginning, PageChange, begin, tree};
use crate::engine::Analysis;
use crate::ledger::{Category, ClaimKind, Coverage, Frame, ModelClaim, Novelty, Reading};
use crate::project::Contents;
use crate::reader::Reader;

const SCENES: [&str; 6] = [
    "The lamp shatters on the stones.",
    "*Sera lights the lamp.* Come in, then.",
    "Sera is your captain. Her eyes are grey.",
    "Tom died before dawn.",
    "“Row,” says Tom.",
    "Rain falls. ((OOC: Sera died.))",
];

/// As a model would, it makes claims of each turn that has not been read.
fn read_new_turns(contents: &mut Contents, analysis: &Analysis) {
    for chunk in
        analysis.book.chunks().iter().filter(|it| analysis.work.models.readings.iter().all(|own| own.of.text != it.id))
    {
        let [first, last] =
            [chunk.paragraphs.start, chunk.paragraphs.end - 1].map(|at| analysis.book.text(at).to_owned());
        let (kind, frame, turn) = (ClaimKind::Fact(Category::Status), Frame::Narration, Novelty::Plain);
        // It is quoted from the move, which every take of the turn has too.
        let claim = ModelClaim {
            entity: "Sera".into(),
            kind,
            attribute: "last did".into(),
            value: last,
            quote: first,
            frame,
            confidence: 0.9,
            turn,
            rests_on: String::new(),
        };
        let reading = Reading {
            summary: String::new(),
            of: Coverage::new("scripted", &analysis.book, chunk),
            claims: vec![claim],
        };
        Arc::make_mut(&mut contents.models).readings.push(reading.into());
    }
}

fn record(contents: &mut Contents, reader: &mut Reader) -> (crate::ledger::Record, Vec<(String, bool)>) {
    let before = Analysis::of(contents, reader);
    read_new_turns(contents, &before);
    let analysis = Analysis::of(contents, reader);
    let memory = analysis.memory(None).entries.into_iter().map(|it| (it.entry.text, it.is_active)).collect();
    (analysis.record, memory)
}

fn started() -> Contents {
    let mut contents = Contents::default();
    contents.start_manifest("Play");
    begin(&mut contents, &Beginning::default()).unwrap();
    contents
}

#[test]
fn after_any_way_of_going_back_the_record_is_that_of_a_fresh_replay_and_no_scene_is_lost() {
    for seed in 0..3 {
        let (mut random, mut contents, mut reader, mut told) =
            (fastrand::Rng::with_seed(seed), started(), Reader::default(), Vec::new());
        for step in 0..90 {
            let (rows, scene) =
                (tree(&contents).unwrap(), format!("{} It is hour {step}.", SCENES[random.usize(..SCENES.len())]));
            let row = &rows[random.usize(..rows.len())];
            let mut answer = |page_change: PageChange| {
                told.push(format!("hour {step}."));
                vec![page_change, PageChange::Add(scene.clone())]
            };
            let page_changes = match random.usize(..12) {
                0 => vec![PageChange::StepBack],
                1 | 2 => answer(PageChange::Retry),
                3 => vec![PageChange::Flip { forward: random.bool() }],
                4 if step % 4 == 0 => vec![PageChange::BranchFrom(row.turn)],
                5 => Vec::from_iter(row.branch.clone().map(PageChange::To)),
                6 => {
                    contents.set(
                        "chapters/001.md",
                        contents.text("chapters/001.md").replacen(
                            ["shatters", "grey", "You wait"][step % 3],
                            "holds",
                            1,
                        ),
                    );
                    Vec::new()
                }
                _ => answer(PageChange::Add("> You wait a while.".into())),
            };
            let mut after = contents.clone();
            contents = if page_changes.iter().all(|it| it.make(&mut after).is_ok()) { after } else { contents };
            let mut replay = Contents::default();
            replay.start_manifest("Play");
            begin(&mut replay, &Beginning { premise: Some(String::new()), ..Beginning::default() }).unwrap();
            for turn in tree(&contents).unwrap().into_iter().filter(|it| it.depth == 0) {
                PageChange::Add(turn.text).make(&mut replay).unwrap();
            }
            assert!(
                record(&mut contents, &mut reader) == record(&mut replay, &mut Reader::default()),
                "seed {seed}, step {step}"
            );
        }
        let everything: String = contents.texts.values().map(|it| it.text.as_str()).collect();
        assert!(told.iter().all(|hour| everything.matches(hour.as_str()).count() == 1), "seed {seed}");
    }
}
