use super::demo;
use crate::bible::{self, Amendment, Resolution, Target, View};
use crate::engine::Analysis;
use crate::project::{Change, Contents, Step, Writer};
use crate::reader::Reader;
use crate::revision::{Reshape, reshape};

fn any_amendment(analysis: &Analysis, random: &mut fastrand::Rng) -> Option<Amendment> {
    let view =
        random.choice([View::Facts { category: None }, View::Review, View::Findings, View::Decisions, View::Cast])?;
    let target = random.choice(bible::page(analysis, &view).unwrap().rows)?.target;
    let (chapter, other) = (random.u8(1..10).to_string(), String::from("Judith"));
    let choices = match target {
        Target::Fact { entity, attribute, locked, .. } => vec![
            Amendment::Lock { entity: entity.clone(), attribute: attribute.clone(), off: locked },
            Amendment::Retire { entity: entity.clone(), attribute: attribute.clone() },
            Amendment::Fact {
                entity,
                attribute,
                value: "green".into(),
                lock: false,
                from: chapter,
                broken_by: "the pear".into(),
                replace: true,
            },
        ],
        Target::Review { id, .. } => vec![
            Amendment::Dismiss { ids: vec![id.clone()] },
            Amendment::Confirm { id, value: String::new(), replace: true },
        ],
        Target::Finding { id, .. } => {
            let resolve =
                |&how| Amendment::Resolve { id: id.clone(), how, text: other.clone(), evidence: false, passage: true };
            <Resolution as clap::ValueEnum>::value_variants().iter().map(resolve).collect()
        }
        Target::Entity(entity) => vec![
            Amendment::Rename { entity: entity.clone(), to: format!("{entity}a") },
            Amendment::Merge { entity, into: other },
            Amendment::Scene {
                scene: chapter,
                kind: random.choice(["flashback", "dream", "flash-forward"])?.into(),
                date: String::new(),
                before: random.u8(..11).to_string(),
            },
        ],
        Target::Entry(id) => vec![Amendment::Reverse { id }],
        Target::Page(_) | Target::Nothing => Vec::new(),
    };
    random.choice(choices)
}

fn any_edit(contents: &mut Contents, random: &mut fastrand::Rng) {
    let name = random.choice(contents.work().files).unwrap().name;
    let mut paragraphs: Vec<String> = contents.text(&name).split("\n\n").map(Into::into).collect();
    let (here, there) = (random.usize(1..paragraphs.len()), random.usize(1..paragraphs.len()));
    match random.u8(..3) {
        0 => paragraphs.swap(here, there),
        1 => drop(paragraphs.remove(here)),
        _ => paragraphs[here] += " “Twenty-four jacks,” said Mr Latchford. Queenie narrowed her green eyes.",
    }
    contents.set(&name, paragraphs.join("\n\n"));
}

#[test]
fn any_run_of_edits_decisions_and_undos_reads_as_a_cold_read_of_the_folder_does() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = demo(scratch.path()).unwrap();
    let (mut contents, mut reader, mut random) =
        (folder.read().unwrap(), Reader::default(), fastrand::Rng::with_seed(4));
    let (mut writer, mut decided) = (Writer::open(&folder, &contents).unwrap(), 0);
    for turn in 0..120 {
        let (warm, cold) =
            (Analysis::of(&contents, &mut reader), Analysis::of(&folder.read().unwrap(), &mut Reader::default()));
        assert!(
            warm.record == cold.record && format!("{:?}", warm.findings) == format!("{:?}", cold.findings),
            "turn {turn}"
        );
        assert_eq!(warm.work.warnings, [""; 0], "turn {turn}");
        for view in [View::Log { chapter: None }, View::Secrets, View::Threads] {
            bible::page(&warm, &view).unwrap();
        }
        let mut after = contents.clone();
        let is_made = match random.u8(..10) {
            0 | 1 => {
                writer.step(if random.u8(..3) == 0 { Step::Redo } else { Step::Undo }, false).unwrap();
                contents = writer.contents().unwrap();
                continue;
            }
            2 | 3 => {
                any_edit(&mut after, &mut random);
                true
            }
            4 => reshape(&mut after, &folder, random.usize(..9), &Reshape::Move(random.usize(..9))).is_ok(),
            _ => {
                let made = any_amendment(&warm, &mut random).is_some_and(|it| it.make(&mut after, &warm, None).is_ok());
                decided += usize::from(made);
                made
            }
        };
        if is_made {
            writer.commit(&Change::between(&contents, &after, "Change".into())).unwrap();
            contents = after;
        }
    }
    assert!(decided > 30, "{decided}");
}

/// To accept a change, run the tests with `UPDATE_SNAPSHOTS=1` and read the difference.
#[test]
fn the_claims_of_the_bundled_stories_are_as_they_were() {
    let fixtures = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
    let mut stories = vec![fixtures.join("demo")];
    stories.extend(fixtures.join("labelled").read_dir().unwrap().map(|it| it.unwrap().path().join("story.md")));
    stories.sort();
    let mut text = String::new();
    for story in stories {
        let contents = crate::project::Folder::locate(&story).unwrap().read().unwrap();
        let Analysis { book, record, work, .. } = Analysis::of(&contents, &mut Reader::default());
        text += &format!("==== {}\n", work.title);
        for claim in &record.claims {
            let words = claim.passage.map_or("", |it| book.quote(it.focus));
            let said = record.describe(claim).map_or(String::new(), |(_, name, value)| format!(" | {name}: {value}"));
            let (at, subject) = (claim.told(), record.name(claim.subject));
            let words = crate::manuscript::one_line(&words[..words.floor_char_boundary(40)]);
            text += &format!("{at} {:.2} {subject} | {words}{said}\n", claim.confidence);
        }
    }
    let path = fixtures.join("snapshots/claims.txt");
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        std::fs::write(&path, &text).unwrap();
    }
    let before = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(before == text, "{:#?}", before.lines().zip(text.lines()).find(|(old, new)| old != new));
}
