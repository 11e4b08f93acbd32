use crate::support::{Desk, SLIP, SOUND};
use crate::terminal::{BACKSPACE, CTRL_END, DOWN, ESC, F1, Terminal, ctrl, underlined};

const FINDING: &str = "Mara speaks, but she died in chapter 2";

fn open(text: &str) -> (Desk, Terminal) {
    let desk = Desk::with(&[("book.md", text)]);
    let mut terminal = Terminal::open(&desk, "book.md", 120, 36);
    terminal.sees("Contradictions ·");
    (desk, terminal)
}

fn go_to_chapter(terminal: &mut Terminal, number: u32) {
    terminal.send(&format!("{}chapter {number}\r", ctrl('g'))).sees(&format!("Draft · Chapter {number}"));
}

#[test]
fn typing_speech_for_the_dead_brings_up_the_finding_and_deleting_it_clears_it() {
    let (desk, mut terminal) = open(SOUND);
    terminal.sees("Nothing found");
    go_to_chapter(&mut terminal, 3);
    terminal.send(CTRL_END).send(SLIP).sees(FINDING);
    terminal.until("the underline", |screen| underlined(screen).contains("said Mara"));
    terminal.until("the autosave", |_| desk.read("book.md").ends_with(SLIP));
    terminal.send(&BACKSPACE.repeat(SLIP.chars().count())).loses(FINDING).sees("Nothing found").quit();
    assert_eq!(desk.read("book.md"), SOUND);
}

#[test]
fn the_demo_opens_with_four_panes_at_every_size() {
    let desk = Desk::with(&[]);
    for (cols, rows) in [(80, 24), (220, 60), (50, 20)] {
        let mut terminal = Terminal::open(&desk, "demo", cols, rows);
        for title in ["Draft", "State card", "Journal", "Contradictions", "The train stopped", "F1 help"] {
            terminal.sees(title);
        }
        terminal.send("\t").sees("Amos speaks").send(F1).sees("Everywhere").quit();
    }
}

#[test]
fn the_card_follows_the_cursor_both_ways() {
    let (desk, mut terminal) = open(SOUND);
    terminal.sees("Mara Voss: grey eyes");
    go_to_chapter(&mut terminal, 3);
    terminal.sees("dead (chapter 2)");
    go_to_chapter(&mut terminal, 1);
    terminal.loses("dead (chapter 2)").sees("Mara Voss: grey eyes").quit();
    assert!(!desk.path("book.md.throughline").exists(), "looking makes no record");
}

#[test]
fn a_finding_shows_both_passages_and_jumps_to_either_and_back() {
    let (_desk, mut terminal) = open(&format!("{SOUND}\n{SLIP}\n"));
    terminal.send("\t").sees(SLIP).sees("Mara died before dawn.");
    terminal.send("e").sees("Draft · Chapter 2").send(&ctrl('b')).sees("Draft · Chapter 1");
    terminal.send("\r").sees("Draft · Chapter 3").send(&ctrl('b')).send("?").sees("Lets pass").quit();
}

#[test]
fn an_intended_finding_stays_dismissed_through_edits_and_is_listed_if_its_passage_goes() {
    let (desk, mut terminal) = open(&format!("{SOUND}\n{SLIP}\n"));
    terminal.send("\tiShe haunts him\r").sees("Nothing found").quit();
    assert!(desk.read("book.md.throughline/story/decisions.toml").contains("She haunts him"));
    assert!(desk.read("book.md.throughline/story/canon.toml").contains("name = \"Mara Voss\""));
    desk.write("book.md", format!("{SOUND}\nIt rained.\n\n{SLIP}\n"));
    assert_eq!(desk.run("check book.md").code, 0);
    desk.write("book.md", format!("{SOUND}\n“Open the door,” said Mara.\n"));
    let ran = desk.run("check book.md");
    assert!(ran.code == 1 && ran.err.contains("no longer in the text"), "{}", ran.err);
}

#[test]
fn notes_are_added_and_edited_around_the_authors_comments() {
    let desk = Desk::with(&[("book.md", SOUND)]);
    let journal = "book.md.throughline/story/journal.toml";
    desk.write(journal, "# Mine.\n[[note]]\nkind = \"character\"\ntext = \"Tom limps\" # check this\n");
    let mut terminal = Terminal::open(&desk, "book.md", 120, 36);
    terminal.sees("✎ Tom limps").send("\t\te").send(" badly\r").sees("✎ Tom limps badly");
    terminal.send("apromise\rTom will come back\r").sees("Open promises").sees("✎ Tom will come back");
    terminal.send(&ctrl('z')).loses("Tom will come back").quit();
    let text = desk.read(journal);
    assert!(
        text.contains("# Mine.") && text.contains("\"Tom limps badly\" # check this") && !text.contains("come back"),
        "{text}"
    );
}

#[test]
fn bytes_that_were_not_edited_stay_as_they_were() {
    let wrapped = "\u{FEFF}A LIGHT\r\n\r\nCHAPTER I.\r\n\r\nThe tide went out at four and the boats\r\nlay down in the mud one after the\r\nother.\r\n";
    let (desk, mut terminal) = open(wrapped);
    terminal.sees("The tide went out at four and the boats lay down").send("Écoute.\r").sees("Écoute.").quit();
    assert_eq!(desk.read("book.md"), wrapped.replace("The tide", "Écoute.\r\n\r\nThe tide"));
}

#[test]
fn front_matter_can_be_reached_and_edited() {
    let (desk, mut terminal) = open(&format!("A Light\n\n{SOUND}"));
    terminal.send(&format!("{}front\r", ctrl('g'))).sees("Draft · Front matter").send("Not ").quit();
    assert!(desk.read("book.md").starts_with("Not A Light"));
}

#[test]
fn a_paste_is_one_undo_step_and_undo_and_the_cursor_outlast_a_restart() {
    let (desk, mut terminal) = open(SOUND);
    go_to_chapter(&mut terminal, 2);
    terminal.send("Alas. \x1b[200~One.\rTwo. \x1b[201~").sees("Two. Mara died").quit();
    let mut terminal = Terminal::open(&desk, "book.md", 120, 36);
    terminal.sees("Draft · Chapter 2").send(&ctrl('z')).sees("Alas. Mara died").send(&ctrl('z')).loses("Alas");
    terminal.send(&ctrl('y')).send("So ").sees("Alas. So Mara died").quit();
    assert_eq!(desk.read("book.md"), SOUND.replace("Mara died", "Alas. So Mara died"));
}

#[test]
fn a_second_window_is_told_who_has_the_story_and_check_still_works() {
    let (desk, mut terminal) = open(SOUND);
    terminal.send("Ah. ").until("the autosave", |_| desk.read("book.md").contains("Ah. "));
    assert_eq!(Terminal::open(&desk, "book.md", 120, 36).sees("open in another window (process ").ends(), 2);
    assert_eq!(desk.run("check book.md").code, 0);
    terminal.quit();
}

#[test]
fn a_hang_up_or_termination_loses_nothing() {
    for signal in ["-HUP", "-TERM"] {
        let (desk, mut terminal) = open(SOUND);
        terminal.send("Last words. ").sees("Last words. Mara").signal(signal).ends();
        assert!(desk.read("book.md").contains("Last words. Mara"), "{signal}");
    }
}

#[test]
fn a_file_changed_on_both_sides_is_kept_twice() {
    let (desk, mut terminal) = open(SOUND);
    desk.write("book.md", "Written elsewhere.");
    terminal.send("Here. ").sees("also changed on disk").quit();
    let copy = desk.path("book.md.throughline/story/conflicts").read_dir().unwrap().next().unwrap().unwrap();
    assert_eq!(std::fs::read_to_string(copy.path()).unwrap(), "Written elsewhere.");
    assert!(desk.read("book.md").contains("Here. Mara"));
}

#[test]
fn text_that_cannot_be_saved_is_warned_of_and_rescued() {
    let (desk, mut terminal) = open(SOUND);
    desk.write("book.md.throughline", "a file where the record would go");
    assert_eq!(
        terminal.send("Precious. ").sees("Not saved").send(&ctrl('q')).sees("Your unsaved text is in").ends(),
        2
    );
    let mut entries = desk.path("").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let rescue = entries.find(|path| path.to_string_lossy().contains("throughline-unsaved")).unwrap();
    assert!(std::fs::read_to_string(rescue.join("book.md")).unwrap().contains("Precious. Mara"));
}

#[test]
fn with_no_story_it_offers_one_and_a_new_story_grows_by_the_palette() {
    let desk = Desk::with(&[("more.md", "# Chapter 3\n\nTom left.\n")]);
    let mut terminal = Terminal::open(&desk, "", 100, 30);
    terminal.sees("Try the demo").send("open\rgone.md\r").sees("gone.md does not exist");
    terminal.send(DOWN).send("\rnovel\r").sees("Draft · Chapter 1").send("It began.");
    terminal.command("add a chapter").send("Storm\r").sees("Draft · Chapter 2: Storm").send("It blew.");
    terminal.command("import").send("more.md\r").sees("Imported 1 chapter");
    terminal.command("history").sees("Typing in Chapter 2: Storm").send(ESC).loses("Typing in").quit();
    assert_eq!(desk.read("novel/chapters/01.md"), "# Chapter 1\n\nIt began.");
    assert_eq!(desk.read("novel/chapters/02-storm.md"), "# Chapter 2: Storm\n\nIt blew.");
    assert_eq!(desk.json("check novel")["chapters"], 3);
}

#[test]
fn any_keys_on_any_screen_leave_the_workstation_standing() {
    let keys = [
        "a",
        "é",
        "👩‍👩‍👧",
        "灯",
        " ",
        "\r",
        "\t",
        "# Chapter 9",
        BACKSPACE,
        BACKSPACE,
        "\x1b[3~",
        "\x1b[A",
        DOWN,
        "\x1b[C",
        "\x1b[D",
        "\x1b[1;2A",
        "\x1b[1;5D",
        "\x1b[1;5A",
        "\x1b[1;5B",
        "\x1b[H",
        "\x1b[F",
        CTRL_END,
        "\x1b[5~",
        "\x1b[6~",
        "\x1b[15~",
        "\x1b[17~",
        "\x01",
        "\x02",
        "\x0e",
        "\x16",
        "\x17",
        "\x18",
        "\x19",
        "\x1a",
        "e",
        "i",
        "\x03",
    ];
    for (seed, (cols, rows)) in [(80, 24), (12, 5), (200, 50)].into_iter().enumerate() {
        let desk = Desk::with(&[("book.md", &format!("{SOUND}\n{SLIP}\n").replace('\n', "\r\n"))]);
        let mut terminal = Terminal::open(&desk, "book.md", cols, rows);
        let mut random = fastrand::Rng::with_seed(seed as u64);
        terminal.sees("Draft");
        for _ in 0..600 {
            terminal.send(keys[random.usize(..keys.len())]);
        }
        terminal.quit();
    }
}
