//! Going back.

use crate::support::{Desk, SLIP, SOUND, column};
use crate::terminal::{BACKSPACE, DOWN, F7, Terminal, ctrl};

#[test]
fn typing_is_grouped_by_sentence_with_its_slips() {
    let (desk, mut terminal) = Terminal::on(SOUND);
    terminal.send(&format!("Mr. Vane waitde{BACKSPACE}{BACKSPACE}ed. Then he left. ")).quit();
    assert_eq!(column(&desk.json("history book.md")["operations"], "what"), ["Typing in Chapter 1"; 2]);
    assert!(desk.run("history book.md --show 1").out.contains("{+Mr. Vane waited. +}Mara"));
}

#[test]
fn undo_crosses_chapters_decisions_and_restarts() {
    let text = format!("{SOUND}\n{SLIP}\n");
    let (desk, mut terminal) = Terminal::on(&text);
    terminal.sees("Contradictions · 1").send("\ti\r").sees("Nothing found").go_to("chapter 2").send("Alas. ").quit();
    let mut terminal = Terminal::on_desk(&desk, &[]);
    terminal.go_to("chapter 1").send(&ctrl('z')).sees("Undid: Typing").sees("Draft · Chapter 2");
    terminal.send(&ctrl('z')).sees("Contradictions · 1").quit();
    assert_eq!(desk.read("book.md"), text);
    assert!(!desk.path("book.md.throughline/story/decisions.toml").exists());
}

#[test]
fn the_history_shows_words_changed_and_restores_any_state_as_an_operation() {
    let (desk, mut terminal) = Terminal::on(SOUND);
    terminal.send(&ctrl('r')).send("grey\tgreen\r").command("snapshot").send("first draft\r").sees("Took the snapshot");
    terminal.send("Dusk. ").send(F7).sees("Typing in Chapter 1: “Dusk.”").sees("{+Dusk. +}Mara");
    terminal
        .send(DOWN)
        .send(DOWN)
        .sees("were [-grey-]{+green+}.")
        .send("\r")
        .sees("just before")
        .send("j\r")
        .sees("Restored");
    assert_eq!(desk.read("book.md"), SOUND);
    terminal
        .send(&ctrl('z'))
        .sees("Dusk. Mara")
        .send(F7)
        .sees("Undo: Restore")
        .send("first draft\r\r")
        .sees("Restored the snap");
    terminal.quit();
    assert_eq!(desk.read("book.md"), SOUND.replace("grey", "green"));
}

#[test]
fn snapshots_are_taken_compared_and_restored_by_command() {
    let desk = Desk::with(&[("book.md", SOUND)]);
    assert_eq!(desk.run("snapshot book.md sent").code, 0);
    desk.write("book.md", SOUND.replace("dawn", "noon"));
    assert!(desk.run("history book.md --show sent").out.contains("[-dawn-]{+noon+}"));
    assert_eq!(desk.run("restore book.md sent").out, "Restored the snapshot “sent”.\n");
    assert_eq!(desk.read("book.md"), SOUND);
    desk.run("snapshot book.md again");
    assert!(desk.run("undo book.md").out.contains("Undid: Restore") && desk.read("book.md").contains("noon"));
    for unknown in ["99", "never", "18446744073709551615"] {
        let ran = desk.run(&format!("restore book.md {unknown}"));
        assert!(ran.code == 2 && ran.err.contains("no change"), "{}", ran.err);
    }
}
