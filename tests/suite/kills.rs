//! `kill -9` at random moments. `KILLS=500 cargo test kills` is the full run.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::exchange::done;
use crate::support::{Desk, files_in, list, setting};
use crate::terminal::Terminal;
use crate::writing::{author, project};

type Story = BTreeMap<String, Vec<u8>>;

fn story(desk: &Desk, folder: &str) -> Story {
    let mut files = files_in(&desk.path(folder));
    files.retain(|name, _| !name.contains(".throughline"));
    files
}

/// The project opens, its history was not set aside, and every change in it can be restored.
fn reopened(desk: &Desk) -> Story {
    let remarks = desk.json("doctor book")["remarks"].clone();
    let is_sound =
        |it: &serde_json::Value| it["health"] == "fine" || it["health"] == "repaired" && it["part"] == "files";
    assert!(list(&remarks).iter().all(is_sound), "{remarks}");
    story(desk, "book")
}

/// Runs a command on a copy, then kills it on the project, within the time that it took. Gives what the copy came to.
fn kill_during(desk: &Desk, command: &str, random: &mut Rng) -> Story {
    let _ = std::fs::remove_dir_all(desk.path("copy"));
    desk.copy_in(&desk.path("book"), "copy");
    let start = Instant::now();
    done(desk, &command.replace("book", "copy"));
    let (whole, mut child) = (start.elapsed(), desk.start(command));
    std::thread::sleep(whole.mul_f64(random.f64()));
    child.kill().and_then(|()| child.wait()).unwrap();
    story(desk, "copy")
}

fn typing(desk: &Desk, round: u64, random: &mut Rng) -> bool {
    let (before, mut terminal) = (story(desk, "book"), Terminal::open(desk, "book", 120, 36));
    terminal.sees("Contradictions ·");
    let (end, mut typed) = (Instant::now() + Duration::from_millis(random.u64(..400)), String::new());
    while Instant::now() < end {
        let word = format!("w{round}x{}. ", typed.len());
        terminal.send(&word).send(if random.bool() { "\x13" } else { "" });
        typed += &word;
        std::thread::sleep(Duration::from_micros(random.u64(..20_000)));
    }
    let saved_in = |story: &Story| {
        let text = String::from_utf8(story.values().flatten().copied().collect()).unwrap();
        (0..=typed.len())
            .rfind(|&length| text.contains(&typed[..length]) && (length == 0 || typed[..length].contains('x')))
            .unwrap()
    };
    let saved = saved_in(&story(desk, "book"));
    terminal.signal("-KILL").ends();
    let after = reopened(desk);
    assert!(saved_in(&after) >= saved, "a saved word is lost");
    for (name, old) in &before {
        let kept = after[name].iter().zip(old).take_while(|(a, b)| a == b).count();
        assert!(after[name].ends_with(&old[kept..]) && after[name].len() >= old.len(), "{name} has lost text");
    }
    after != before
}

fn accepting(desk: &Desk, random: &mut Rng) -> bool {
    let before = story(desk, "book");
    let (whole, after) = (kill_during(desk, "write book --approve-outlines", random), reopened(desk));
    for (name, old) in before.iter().filter(|it| it.0.starts_with("chapters/") || it.0.contains("decisions")) {
        assert_eq!(&after[name], old, "{name}");
    }
    let new: Vec<_> = after.iter().filter(|it| it.0.starts_with("chapters/") && !before.contains_key(it.0)).collect();
    assert!(new.iter().all(|(name, text)| whole[*name] == **text), "half a chapter was accepted");
    !new.is_empty()
}

fn all_or_nothing(desk: &Desk, command: &str, random: &mut Rng) -> bool {
    let before = story(desk, "book");
    let (whole, after) = (kill_during(desk, command, random), reopened(desk));
    assert!(after == before || after == whole, "`{command}` was half done");
    after != before
}

#[test]
fn no_kill_loses_a_saved_word_or_a_decision_or_leaves_half_a_change() {
    let (server, mut random, mut changed) = (author(|_| None), Rng::with_seed(setting("SEED", 0)), [0; 4]);
    let mut desk = Desk::with(&[]);
    for round in 0..setting("KILLS", 12) {
        if round % 20 == 0 {
            desk = project(&server, "[models]\nreading = \"manual\"\n");
            done(&desk, "bible book mute --rule chapter-numbering");
        }
        desk.write("more.md", format!("# Gulls {round}\n\nGulls rose.\n\n# Fog {round}\n\nFog came in.\n"));
        changed[round as usize % 4] += u32::from(match round % 4 {
            0 => typing(&desk, round, &mut random),
            1 => all_or_nothing(&desk, "import more.md --into book --append", &mut random),
            2 => accepting(&desk, &mut random),
            _ => {
                done(&desk, "import more.md --into book --append");
                all_or_nothing(&desk, "undo book", &mut random)
            }
        });
        assert!(desk.read("book/story/decisions.toml").contains("chapter-numbering"));
    }
    println!("Kills after the change had landed, in typing, importing, accepting and undoing: {changed:?}");
}
