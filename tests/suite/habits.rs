//! What is expected of any command, and the limits.

use crate::exchange::{done, zipped};
use crate::support::{Desk, Ran, SLIP, SOUND};

#[test]
fn help_has_examples_and_there_are_completions_and_man_pages() {
    let desk = Desk::with(&[]);
    assert!(done(&desk, "bible x lock --help").contains("Examples:\n  throughline bible my-novel lock"));
    assert!(done(&desk, "completions zsh").contains("--fail-on") && done(&desk, "man").contains(".TH throughline 1"));
    done(&desk, "man --into pages");
    assert!(desk.read("pages/throughline-bench-run.1").contains("Examples"));
}

#[test]
fn a_mistyped_command_gets_a_suggestion_unless_a_file_has_that_name() {
    let desk = Desk::with(&[("cart", SOUND)]);
    for typed in ["chekc", "chekc book.md", "Check book.md"] {
        let ran = desk.run(typed);
        assert!(ran.code == 2 && ran.err.contains("Did you mean `throughline check`?"), "{}", ran.err);
    }
    assert!(desk.run("cart").err.contains("needs a terminal"));
}

#[test]
fn a_closed_pipe_is_met_quietly() {
    let desk = Desk::with(&[("book.md", SOUND)]);
    for command in ["inspect book.md", "explain", "completions bash", "man", "--help", "doctor"] {
        let mut child = desk.start(command);
        drop(child.stdout.take());
        let ran = Ran::of(child);
        assert_eq!((ran.code, ran.err.as_str()), (0, ""), "{command}");
    }
}

#[test]
#[cfg(unix)]
fn an_escape_in_a_files_name_never_reaches_the_terminal() {
    let desk = Desk::with(&[("book/1\x1b[2J.md", &format!("{SOUND}\n{SLIP}\n"))]);
    for command in [
        "check book",
        "check book --format short",
        "inspect book",
        "doctor book",
        "check \x1b[2J",
        "check book --\x1b[2J",
    ] {
        let ran = desk.run(command);
        assert!(!(ran.out + &ran.err).contains('\x1b'), "{command}");
    }
}

#[test]
fn a_paragraph_of_two_megabytes_is_read() {
    let desk = Desk::with(&[("book.md", &"Tom rowed home, and “Stay,” Mara said to her brother. ".repeat(38_000))]);
    assert_eq!(desk.json("check book.md")["words"], 380_000);
}

#[test]
fn what_is_past_a_limit_is_refused_with_the_limit() {
    let desk =
        Desk::with(&[("long.md", &"word ".repeat(3_400_000)), ("deep.rtf", &format!("{{\\rtf1{}", "{".repeat(5000)))]);
    desk.write("deep.docx", zipped(&[("word/document.xml", &"<w:p>".repeat(5000))]));
    desk.write("lines.md", "a\n".repeat(600_000));
    desk.write("lore.json", format!("[{}0]", "0,".repeat(3_100_000)));
    for (command, limit) in [
        ("check lines.md", "500,000 lines"),
        ("import lore.json --into new", "3,000,000 values"),
        ("check long.md", "16 MiB"),
        ("import long.md --into new", "16 MiB"),
        ("check deep.rtf", "1000 deep"),
        ("check deep.docx", "200 deep"),
    ] {
        let ran = desk.run(command);
        assert!(ran.code == 2 && ran.err.contains(limit) && !desk.path("new").exists(), "{}", ran.err);
    }
}

#[test]
fn the_record_is_read_as_a_word_processor_types_it() {
    let plain = "[[entity]] # Tom’s\nname = \"Tom O’Hare\"\nkind = \"place\"\naliases = [\"Tom\", \"the “Oar”\"]\n";
    let typed =
        "[[entity]] # Tom’s\r\tname\u{a0}= ‘Tom O’Hare’\rkind = “Place”\raliases = [“Tom”,\u{a0}\"the “Oar”\"]\r";
    let [plain, typed] = [plain, typed].map(|canon| {
        let desk = Desk::with(&[("book.md", SOUND), ("book.md.throughline/story/canon.toml", canon)]);
        done(&desk, "bible book.md fact Mara age 30");
        let ran = desk.run("inspect book.md");
        ran.out + &ran.err
    });
    assert!(plain.contains("Tom O’Hare") && !plain.contains("warning"), "{plain}");
    assert_eq!(plain, typed);
}
