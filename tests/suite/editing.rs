//! Writing in the draft.

use crate::support::{CONFIG, Desk, SOUND};
use crate::terminal::{BACKSPACE, CTRL_END, DOWN, ESC, F3, LEFT, Terminal, ctrl};

/// The text after some keys, with the cursor at the start of its first paragraph.
fn after(config: &str, text: &str, keys: &str) -> String {
    let desk = Desk::with(&[("book.md", text), (CONFIG, config)]);
    Terminal::on_desk(&desk, &[]).send(keys).quit();
    desk.read("book.md")
}

#[test]
fn the_cursor_moves_and_selects_by_grapheme_word_sentence_and_paragraph() {
    let text = "Mr. Vane sat. “Who?” asked Zoe\u{308}. It rained.\n\n👩‍👩‍👧灯 Next one.\n";
    let (sentence, mark, cut) = (ctrl('d'), "\0", ctrl('x'));
    for (keys, expected) in [
        (format!("{sentence}|"), text.replace("“Who", "|“Who")),
        (format!("{sentence}{sentence}{LEFT}{LEFT}{BACKSPACE}"), text.replace("e\u{308}", "")),
        (format!("{sentence}{mark}{sentence}{cut}"), text.replace("“Who?” asked Zoe\u{308}. ", "")),
        (format!("\x1b[1;5B{}|", ctrl('u')), text.replace("It rained", "|It rained")),
        ("\x1b[1;5B\x1b[3~\x1b[C|".into(), text.replace("👩‍👩‍👧灯", "灯|")),
        ("\x1b[1;5C\x1b[1;6C,".into(), text.replace("Mr. Vane", "Mr,")),
        (
            format!("\x1b[1;2F{cut}{CTRL_END}{}", ctrl('v')),
            "\n\n👩‍👩‍👧灯 Next one.\nMr. Vane sat. “Who?” asked Zoe\u{308}. It rained.".into(),
        ),
    ] {
        assert_eq!(after("", text, &keys), expected, "{keys:?}");
    }
}

#[test]
fn a_row_is_a_screen_row_and_the_measure_is_centred() {
    let desk = Desk::with(&[("book.md", &"tide ".repeat(30)), (CONFIG, "measure = 40")]);
    let mut terminal = Terminal::on_desk(&desk, &[]);
    assert_eq!(terminal.find("tide"), (1, 19));
    terminal.send(DOWN).send("|").quit();
    assert_eq!(desk.read("book.md").find('|'), Some(40));
}

#[test]
fn a_key_split_by_a_slow_link_is_joined_again() {
    // A second Esc makes the first a key of its own, as a delay on the link would.
    assert_eq!(after("", "One.\nTwo.\n", &format!("{ESC}{ESC}[B|")), "One.\n|Two.\n");
}

#[test]
fn the_mouse_places_selects_scrolls_and_chooses() {
    let long: String = (1..60).map(|number| format!("Line {number} is here.\n\n")).collect();
    let (desk, mut terminal) = Terminal::on(&format!("One two three four.\n\n{long}"));
    terminal
        .mouse(0, "two")
        .mouse(32, "four")
        .send(&ctrl('c'))
        .until("the selection", |it| it.cell(1, 8).unwrap().inverse());
    terminal.mouse(0, "three").mouse(0, "three").send("3").sees("One two 3 four");
    assert!(terminal.has_sent("\x1b]52;c;dHdvIHRocmVlIA=="), "the copy goes to the terminal's clipboard");
    terminal.mouse(65, "Line 3 ").loses("One two").send("!").sees("One two 3! four");
    terminal.mouse(0, "Journal").sees("a add").mouse(0, "F1 help").sees("Everywhere").quit();
    assert!(desk.read("book.md").starts_with("One two 3! four"));
}

#[test]
fn replacing_is_previewed_skips_what_it_is_told_to_and_is_one_undo_step() {
    let (desk, mut terminal) = Terminal::on(SOUND);
    terminal.send(&ctrl('r')).send("mara\tNell").sees("4 matches in the book").sees("[-Mara-]{+Nell+} died");
    terminal.send(&ctrl('o')).sees("2 matches in this chapter").send(&ctrl('o')).send(&ctrl('x')).sees("1 skipped");
    assert_eq!(desk.read("book.md"), SOUND);
    let replaced = SOUND.replace("Mara", "Nell").replacen("Nell", "Mara", 1);
    terminal.send("\r").sees("Replaced 3 matches").until("the save", |_| desk.read("book.md") == replaced);
    terminal.send(&ctrl('z')).quit();
    assert_eq!(desk.read("book.md"), SOUND);
}

#[test]
fn finding_goes_from_match_to_match_across_chapters() {
    let (desk, mut terminal) = Terminal::on(SOUND);
    terminal.send(&ctrl('f')).send("tom\r").sees("Match 1 of 2").send(F3).sees("Draft · Chapter 3").send("Ned").quit();
    assert_eq!(desk.read("book.md"), SOUND.replace("Tom climbed", "Ned climbed"));
}

#[test]
fn go_to_finds_chapters_scenes_and_characters_loosely_and_names_complete() {
    let (desk, mut terminal) =
        Terminal::on(&format!("{SOUND}\n* * *\n\nÉlodie Brandt came by ferry. Élodie smiled.\n"));
    terminal.go_to("chptr 2").sees("Draft · Chapter 2").go_to("3 scene 2").send("1").go_to("voss").send("2");
    terminal.send(CTRL_END).send(" Mara V").send(&ctrl('k')).send(" met elodie b").send(&ctrl('k')).quit();
    let text = desk.read("book.md");
    assert!(
        text.contains("1Élodie") && text.contains("2Mara Voss") && text.contains("Mara Voss met Élodie Brandt"),
        "{text}"
    );
}

#[test]
fn words_are_counted_for_the_chapter_the_book_and_the_day_against_goals() {
    let (desk, mut terminal) = Terminal::on(SOUND);
    terminal.sees("17 words · book 29 · today 0").send("— Yes — 灯台。 ").sees("20 words · book 32 · today 3");
    terminal
        .command("goal day")
        .send("3\r")
        .command("goal book")
        .send("50,000\r")
        .sees("book 32/50,000 · today 3/3 ✓")
        .quit();
    Terminal::on_desk(&desk, &[]).sees("today 3/3").send(&ctrl('z').repeat(3)).sees("book 29 · today 0").quit();
    let place = "book.md.throughline/.throughline/place.json";
    desk.write(place, r#"{"file": "book.md", "day": "2001-01-01", "words": 500}"#);
    Terminal::on_desk(&desk, &[]).sees("today 0").quit();
}

#[test]
fn keys_are_remapped_and_a_faulty_one_is_named() {
    let config = "[keys]\nfind = \"F4\"\nchapter-end = [\"ctrl+f\"]\nundo = \"z\"\nnext-findng = \"F2\"\n";
    let desk = Desk::with(&[("book.md", SOUND), (CONFIG, config)]);
    let mut terminal = Terminal::on_desk(&desk, &[]);
    terminal.sees("Did you mean `next-finding`?").sees("F4 find").send(&ctrl('f')).send("z").sees("Skerry.z");
    terminal.command("problems").sees("`undo` cannot have “z”").quit();
}

#[test]
fn the_vi_keymap_edits_as_vi_does() {
    let text = "One two three. Four “five six” seven.\n\nEight nine.\n\nTen.\n";
    for (keys, expected) in [
        ("2dw", text.replace("One two ", "")),
        ("wcwTWO\x1bw.", text.replace("two three", "TWO TWO")),
        (")fvci\"5\x1b", text.replace("five six", "5")),
        ("dis", text.replace("One two three.", "")),
        ("}ddp", text.replace("Eight nine.\n\nTen.", "Ten.\n\nEight nine.")),
        ("veyA \x1bp", text.replace("seven.", "seven. One")),
        ("oNew.\x1bgg~rN$x", text.replace("One", "oNe").replace("seven.", "seven\n\nNew.")),
        ("dtru", text.into()),
        ("/nine\rD", text.replace("nine.", "")),
        (":%s/e/E/\r\r", text.replace('e', "E")),
    ] {
        assert_eq!(after("keymap = \"vi\"", text, keys), expected, "{keys:?}");
    }
    let (desk, mut terminal) = Terminal::on(text);
    assert_eq!(terminal.command("vi keymap").sees("NORMAL").send("i").sees("INSERT").send("\x1b:wq\r").ends(), 0);
    assert_eq!(desk.read(CONFIG), "keymap = \"vi\"\n");
}

#[test]
fn a_chapter_goes_to_the_authors_editor_and_comes_back() {
    let script = "read -r typed; sed \"s/dawn/$typed/\" \"$1\" > edited; cat edited > \"$1\"";
    let desk = Desk::with(&[("book.md", SOUND), ("editor.sh", script)]);
    desk.run("import book.md --into novel");
    for (story, file) in [("book.md", "book.md"), ("novel", "novel/chapters/02.md")] {
        let before = desk.read(file);
        let mut terminal = Terminal::open_with(&desk, story, (120, 36), &[("EDITOR", "sh editor.sh")]);
        terminal
            .go_to("chapter 2")
            .sees("Draft · Chapter 2")
            .send(&ctrl('e'))
            .until("the editor", |it| !it.alternate_screen());
        terminal.send("noon\n").sees("Mara died before noon.");
        terminal.until("the save", |_| desk.read(file) == before.replace("dawn", "noon"));
        terminal.send(&ctrl('z')).sees("Undid: Using your own editor").quit();
        assert_eq!(desk.read(file), before);
    }
    let whole = Desk::with(&[("book.md", "Before dawn.\n"), ("editor.sh", script)]);
    let mut terminal = Terminal::on_desk(&whole, &[("EDITOR", "sh editor.sh")]);
    terminal.send(&ctrl('e')).until("the editor", |it| !it.alternate_screen()).send("noon\n").sees("Before noon.");
    terminal.send(&ctrl('z')).sees("Before dawn.").quit();
    Terminal::on_desk(&desk, &[("EDITOR", "no-such-editor")]).send(&ctrl('e')).sees("could not be run").quit();
}
