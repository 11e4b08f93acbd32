//! Nothing is lost.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::support::{BINARY, Desk, SLIP, SOUND};
use crate::terminal::{ESC, F12, Terminal, ctrl};

/// A file where the record's folder would go stops every save, whoever the user is.
fn block_saving(desk: &Desk) {
    desk.write("book.md.throughline", "in the way");
}

#[test]
fn a_hang_up_or_termination_loses_nothing_and_leaves_the_terminal_sane() {
    for signal in ["-HUP", "-TERM", "-INT"] {
        let (desk, mut terminal) = Terminal::on(SOUND);
        terminal.send("Last words. ").sees("Last words. Mara").signal(signal).ends();
        assert!(desk.read("book.md").contains("Last words. Mara") && terminal.is_sane(), "{signal}");
    }
}

#[test]
#[cfg(debug_assertions)]
fn a_panic_loses_nothing_and_leaves_the_terminal_sane() {
    let desk = Desk::with(&[("book.md", SOUND)]);
    let mut terminal = Terminal::on_desk(&desk, &[("THROUGHLINE_PANIC_ON", "§")]);
    assert_eq!(terminal.send("Last words§").ends(), 2);
    assert!(terminal.screen().contains("tripped on purpose") && terminal.is_sane(), "{}", terminal.screen());
    assert!(desk.read("book.md").contains("Last wordsMara"));
}

#[test]
fn typing_is_saved_while_it_goes_on_and_outlasts_a_kill() {
    let (desk, mut terminal) = Terminal::on(SOUND);
    let typed = (1..400).find(|&count| {
        terminal.send("ab ").until("the word", |screen| screen.contents().matches("ab").count() >= count);
        std::thread::sleep(std::time::Duration::from_millis(20));
        desk.read("book.md").contains("ab ")
    });
    terminal.signal("-KILL").ends();
    assert!(typed.is_some());
    // The last save may have come in the middle of a word.
    Terminal::on_desk(&desk, &[]).sees(" ab ").send("on. ").quit();
    assert!(desk.read("book.md").contains("on. "));
}

#[test]
fn ctrl_c_and_esc_discard_nothing() {
    let (desk, mut terminal) = Terminal::on(SOUND);
    terminal.send("Kept. ").send(&ctrl('c')).sees("Nothing is selected").send(ESC).loses("Nothing is selected");
    terminal.send("\t\ta\rA long note").escape("New note").send("a\r").sees("A long note").quit();
    assert!(desk.read("book.md").contains("Kept. Mara"));
}

#[test]
fn a_file_changed_outside_reloads_with_the_cursor_on_its_words_and_undo_asks_first() {
    let (desk, mut terminal) = Terminal::on(SOUND);
    terminal.go_to("chapter 3").send("So ").until("the save", |_| desk.read("book.md").contains("So Tom"));
    desk.write("book.md", format!("{}\n{SLIP}\n", desk.read("book.md").replace("kept the light", "kept it")));
    terminal.sees("Reloaded").sees("Mara speaks").send(&ctrl('z')).sees("Undo an outside edit?").send("\rold ").quit();
    assert!(desk.read("book.md").contains("So old Tom") && desk.read("book.md").contains("kept it"));
}

#[test]
fn when_both_sides_changed_both_are_kept_and_the_author_chooses_from_a_diff() {
    let (mine, theirs) = (SOUND.replace("Mara Voss", "Here. Mara Voss"), SOUND.replace("dawn", "noon"));
    for (choice, expected) in [("\r", mine.replace("dawn", "noon")), ("j\r", mine.clone()), ("jj\r", theirs.clone())] {
        let (desk, mut terminal) = Terminal::on(SOUND);
        terminal.signal("-STOP").send("Here. ");
        desk.write("book.md", &theirs);
        terminal.signal("-CONT").sees("also changed on disk").quit();
        let copy = desk.path("book.md.throughline/story/conflicts").read_dir().unwrap().next().unwrap().unwrap().path();
        assert_eq!((desk.read("book.md"), std::fs::read_to_string(&copy).unwrap()), (mine.clone(), theirs.clone()));
        let mut terminal = Terminal::on_desk(&desk, &[]);
        terminal
            .sees("also changed on disk")
            .send(F12)
            .sees("[-dawn-]{+noon+}")
            .send(choice)
            .loses("also changed")
            .quit();
        assert!(desk.read("book.md") == expected && !copy.exists(), "{choice:?}");
    }
}

#[test]
fn text_that_cannot_be_saved_is_warned_of_rescued_and_offered_back() {
    let (desk, mut terminal) = Terminal::on(SOUND);
    block_saving(&desk);
    assert_eq!(terminal.send("Precious. ").sees("Not saved").send(&ctrl('q')).sees("unsaved text is in").ends(), 2);
    std::fs::remove_file(desk.path("book.md.throughline")).unwrap();
    Terminal::on_desk(&desk, &[]).sees("never saved here").send(F12).sees("{+Precious. +}").send("j\r").quit();
    assert!(desk.read("book.md").contains("Precious. Mara"));
}

#[test]
fn a_failed_save_is_tried_again_by_itself() {
    let (desk, mut terminal) = Terminal::on(SOUND);
    block_saving(&desk);
    terminal.send("Precious. ").sees("Not saved").send("More. ").sees("More. Mara").sees("Not saved");
    std::fs::remove_file(desk.path("book.md.throughline")).unwrap();
    terminal.loses("Not saved").quit();
    assert!(desk.read("book.md").contains("Precious. More. Mara"));
    assert!(!desk.path("").read_dir().unwrap().any(|it| it.unwrap().file_name().to_string_lossy().contains("unsaved")));
}

#[test]
fn a_failed_save_offers_another_place() {
    let (desk, mut terminal) = Terminal::on(SOUND);
    block_saving(&desk);
    terminal.send("Precious. ").send(&ctrl('s')).sees("in another folder").send("\rsafe\r").loses("Not saved");
    let is_open = |name: &String| name.ends_with("inbox/reader");
    terminal
        .until("the copy", |_| {
            desk.path("safe").exists() && crate::support::files_in(&desk.path("safe")).keys().any(is_open)
        })
        .send("More. ")
        .quit();
    assert_eq!(desk.read("safe/book.md"), SOUND.replace("Mara Voss", "Precious. More. Mara Voss"));
    assert_eq!(desk.read("book.md"), SOUND);
}

#[test]
fn a_decision_or_a_note_from_the_command_line_shows_in_the_open_workstation() {
    let (desk, mut terminal) = Terminal::on(&format!("{SOUND}\n{SLIP}\n"));
    terminal.sees("Contradictions · 1").send("Dawn. ").until("the save", |_| desk.read("book.md").contains("Dawn."));
    let id = desk.json("check book.md")["findings"][0]["id"].as_str().unwrap().to_owned();
    for args in [
        &format!("bible book.md resolve {id} intended"),
        "snapshot book.md one",
        "journal book.md --add Tom~fears~gulls",
    ] {
        let ran = desk.run(args);
        assert_eq!(ran.code, 0, "{args}: {}", ran.err);
    }
    terminal.sees("Contradictions · 0").sees("Tom fears gulls").send(&ctrl('z')).sees("Undid: Write a journal note");
    terminal.loses("Tom fears gulls").quit();
    assert!(desk.run("history book.md").out.contains("Mark a finding as intended"));
}

#[test]
fn a_second_window_names_the_first_and_reads_along_or_takes_over() {
    let (desk, mut first) = Terminal::on(SOUND);
    first.send("Ah. ").until("the autosave", |_| desk.read("book.md").contains("Ah. "));
    assert_eq!(desk.run("check book.md").code, 0);
    assert!(desk.run("undo book.md").err.contains("open in another window"));
    let mut second = Terminal::open(&desk, "book.md", 120, 36);
    second.sees(&format!("open in another window (process {} ", first.id())).send("j\rX").sees("until you take");
    first.send("One. ");
    second.sees("Ah. One. Mara");
    // Stopped, it has had no chance to save these words.
    first.send("Mid-sent").sees("Mid-sent").signal("-STOP");
    second.command("take over").send("\r").sees("The story is yours").send("ence. ").quit();
    assert_eq!(first.ends(), 0);
    assert_eq!(desk.read("book.md"), SOUND.replace("Mara Voss", "Ah. One. Mid-sentence. Mara Voss"));
}

#[test]
fn check_watch_reports_again_when_the_file_changes() {
    let desk = Desk::with(&[("book.md", SOUND)]);
    let mut command = Command::new(BINARY);
    command.args(["check", "--watch"]).arg(desk.path("book.md")).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut watcher = command.spawn().unwrap();
    let (sender, lines) = std::sync::mpsc::channel();
    let output = BufReader::new(watcher.stdout.take().unwrap());
    std::thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
    let next = || lines.recv_timeout(std::time::Duration::from_secs(30)).ok();
    let sees = |text: &str| std::iter::from_fn(next).any(|line| line.contains(text));
    let was_clean = sees("Nothing found");
    desk.write("book.md", format!("{SOUND}\n{SLIP}\n"));
    let caught = sees("Mara speaks");
    watcher.kill().unwrap();
    watcher.wait().unwrap();
    assert!(was_clean && caught);
}

#[test]
#[cfg(target_os = "linux")]
fn a_folder_that_is_renamed_while_open_is_followed_with_its_record() {
    let desk = Desk::with(&[("novel/book.md", SOUND)]);
    let mut terminal = Terminal::open(&desk, "novel", 120, 36);
    terminal.sees("Contradictions ·").send("One. ").until("the save", |_| desk.read("novel/book.md").contains("One. "));
    std::fs::rename(desk.path("novel"), desk.path("moved")).unwrap();
    terminal.send("Two. ").sees("folder has moved").until("the save", |_| desk.read("moved/book.md").contains("Two. "));
    desk.write("moved/book.md", desk.read("moved/book.md").replace("Skerry", "Holm"));
    terminal.sees("Holm").quit();
    assert!(!desk.path("novel").exists() && !desk.path("novel.throughline").exists());
    assert!(desk.run("history moved").out.contains("One."));
}
