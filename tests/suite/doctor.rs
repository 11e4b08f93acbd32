//! `doctor`, and folders that other programs have been at.

use std::time::{Duration, SystemTime};

use crate::exchange::done;
use crate::support::{CONFIG, Desk, SOUND, files_in};

fn project() -> Desk {
    let desk = Desk::with(&[("book.md", SOUND)]);
    for it in ["import book.md --into book", "bible book fact Tom age 40"].iter() {
        done(&desk, it);
    }
    desk
}

fn first_chapter(desk: &Desk) -> String {
    format!("book/chapters/{}", files_in(&desk.path("book/chapters")).keys().next().unwrap())
}

#[test]
fn a_sound_story_is_said_to_be_and_a_loose_one_is_left_alone() {
    let desk = project();
    let said = done(&desk, "doctor book");
    assert!(said.contains("3 chapters") && said.contains("1 change, and each") && !said.contains("fault "), "{said}");
    assert!(done(&desk, "doctor book.md").contains("none yet") && !desk.path("book.md.throughline").exists());
}

#[test]
fn a_damaged_or_deleted_store_and_half_written_files_are_mended() {
    let desk = project();
    std::fs::remove_dir_all(desk.path("book/.throughline/store/texts")).unwrap();
    desk.write("book/chapters/.throughline-abc", "Last words");
    let draft = std::fs::File::options().write(true).open(desk.path("book/chapters/.throughline-abc")).unwrap();
    draft.set_modified(SystemTime::now() - Duration::from_secs(600)).unwrap();
    assert_eq!(done(&desk, "doctor book").matches("repaired").count(), 2);
    assert_eq!(desk.read("book/.throughline/abandoned/abc"), "Last words");
    assert!(!done(&desk, "doctor book").contains("repaired"));
    std::fs::remove_dir_all(desk.path("book/.throughline")).unwrap();
    for it in ["bible book fact Tom age 41 --replace", "undo book"].iter() {
        done(&desk, it);
    }
    assert!(done(&desk, "bible book about Tom").contains("40"));
}

#[test]
fn a_folder_that_is_put_back_to_an_older_state_keeps_the_newer_in_its_history() {
    let desk = project();
    std::fs::remove_file(desk.path("book/story/canon.toml")).unwrap();
    desk.write(&first_chapter(&desk), "# Chapter 1\n\nAn older draft.\n");
    assert!(done(&desk, "history book").contains("Outside edit"));
    done(&desk, "restore book 1");
    assert!(
        desk.read(&first_chapter(&desk)).contains("Mara Voss") && desk.read("book/story/canon.toml").contains("40")
    );
}

#[test]
fn what_needs_the_author_is_named_with_the_next_step() {
    let desk = project();
    desk.write(&first_chapter(&desk), "# Chapter 1\n\n<<<<<<< HEAD\nOne.\n=======\nTwo.\n>>>>>>> main\n");
    desk.write("book/chapters/9.sync-conflict-20260101.md", "Rain.");
    desk.write("book/throughline.toml", format!("finsihed = true\n{}", desk.read("book/throughline.toml")));
    desk.write(
        CONFIG,
        "thmee = \"dark\"\n[profile.own]\nprovider = \"ollama\"\nmodel = \"quill\"\nkey_env = \"NO_SUCH_KEY\"\n",
    );
    let ran = desk.run("doctor book");
    for words in ["line 3: a merge", "sync tool's second", "nearest is `finished`", "nearest is `theme`", "is not set"]
    {
        assert!(ran.code == 1 && ran.out.contains(words), "{words}: {}", ran.out);
    }
    assert!(desk.run("check book").err.contains("a merge has left two versions"));
}

#[test]
#[cfg(unix)]
fn the_doctor_is_in_the_palette() {
    let desk = project();
    let mut terminal = crate::terminal::Terminal::open(&desk, "book", 120, 36);
    terminal.sees("Contradictions ·").command("doctor").sees("History, fine: 1 change").sees("xterm-256color, 120x36");
    assert!(done(&desk, "doctor book").contains("not examined, since it is open"));
}

#[test]
fn a_kill_while_the_store_opens_costs_no_history() {
    let desk = project();
    desk.write("book/.throughline/store/snap.00000000FFFFFFFF.generating", "");
    assert!(done(&desk, "doctor book").contains("1 change, and each"));
}
