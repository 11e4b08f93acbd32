use serde_json::json;

use crate::support::{Desk, SLIP, SOUND, column, list};

fn flawed() -> String {
    format!("{SOUND}\n{SLIP}\n")
}

#[test]
fn check_prints_like_a_compiler() {
    let ran = Desk::with(&[("book.md", &flawed())]).run("check book.md");
    let expected = "\
critical[dead-character-acts]: Chapter 3, paragraph 2: Mara speaks, but she died in chapter 2.
    --> book.md:15:19 (Chapter 3, paragraph 2)
   15 | “Close the door,” said Mara.
      |                   ^^^^^^^^^
    ::: book.md:9:1 (Chapter 2, paragraph 1)
    9 | Mara died before dawn.
      | ---------

1 finding (1 critical) in 3 chapters, ";
    assert!(ran.out.starts_with(expected), "{}", ran.out);
    assert_eq!(ran.code, 1);
}

#[test]
fn a_clean_report_says_what_ran_and_what_it_cannot_see() {
    let desk = Desk::with(&[("book.md", SOUND)]);
    let ran = desk.run("check book.md");
    assert!(
        ran.out.starts_with("Nothing found")
            && ran.out.contains("offline rules and no model")
            && ran.out.contains("cannot see")
    );
    assert_eq!(ran.code, 0);
    assert!(desk.run("check book.md --format short").err.contains("cannot see"));
    assert_eq!(desk.path("").read_dir().unwrap().count(), 1, "reading writes nothing");
}

#[test]
fn short_format_suits_an_editor_and_fail_on_sets_the_exit_code() {
    let desk = Desk::with(&[("drafts/book.md", &flawed())]);
    let ran = desk.run("check drafts/book.md --format short --fail-on never");
    assert!(ran.out.starts_with("drafts/book.md:15:19: Chapter 3, paragraph 2: Mara speaks"), "{}", ran.out);
    assert_eq!((ran.out.lines().count(), ran.code), (1, 0));
}

#[test]
fn spans_count_code_points_however_the_file_is_saved() {
    let text = flawed().replace('\n', "\r\n");
    let utf16: Vec<u8> = format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let legacy = encoding_rs::WINDOWS_1252.encode(&text).0.to_vec();
    for bytes in [text.clone().into_bytes(), format!("\u{FEFF}{text}").into_bytes(), utf16, legacy] {
        let desk = Desk::with(&[]);
        desk.write("book.txt", bytes);
        let finding = &desk.json("check book.txt")["findings"][0];
        assert_eq!(finding["passage"]["quote"], SLIP);
        for span in [&finding["passage"], &finding["evidence"][0]] {
            let [start, end] = ["start", "end"].map(|edge| span[edge].as_u64().unwrap() as usize);
            assert_eq!(text.chars().take(end).skip(start).collect::<String>(), span["quote"]);
        }
    }
}

#[test]
fn a_findings_id_survives_edits_elsewhere() {
    let desk = Desk::with(&[("a.md", &flawed()), ("b.md", &flawed().replace("Tom rowed", "It rained.\n\nTom rowed"))]);
    assert_eq!(desk.json("check a.md")["findings"][0]["id"], desk.json("check b.md")["findings"][0]["id"]);
}

#[test]
fn bad_input_is_named_and_exits_2() {
    let desk = Desk::with(&[
        ("empty.md", " \n"),
        ("folder/picture.png", "x"),
        ("new/throughline.toml", "format = 99"),
        ("book.md", SOUND),
    ]);
    desk.write("binary.md", b"\x7fELF\0\0\x01");
    for (args, cause) in [
        ("check gone.md", "gone.md does not exist"),
        ("gone.md", "gone.md does not exist"),
        ("check empty.md", "empty.md is empty"),
        ("inspect binary.md", "binary.md: it is not a text file"),
        ("check folder", "folder has no .md or .txt files"),
        ("check new", "format 99"),
        ("book.md", "needs a terminal"),
        ("demo", "needs a terminal"),
        ("", "needs a terminal"),
        ("new folder", "not empty"),
        ("card book.md --at 9", "no chapter `9`"),
        ("facts book.md --entity Marra", "the nearest is `Mara`"),
        ("explain name-drif", "the nearest is `name-drift`"),
    ] {
        let ran = desk.run(args);
        assert!(ran.code == 2 && ran.err.contains(cause) && ran.out.is_empty(), "`{args}`: {} {}", ran.code, ran.err);
    }
}

#[test]
fn a_folder_is_read_in_natural_order() {
    let desk =
        Desk::with(&[("b/ch10.md", SLIP), ("b/ch2.md", "Mara died before dawn."), ("b/ch1.txt", "“Stay,” said Mara.")]);
    let finding = &desk.json("check b")["findings"][0];
    assert_eq!((&finding["passage"]["file"], &finding["passage"]["chapter"]), (&json!("ch10.md"), &json!(3)));
}

#[test]
fn inspect_gives_the_cast_and_the_speakers() {
    let seen = Desk::with(&[("book.md", SOUND)]).json("inspect book.md");
    let mara = json!({"name": "Mara Voss", "kind": "character", "aliases": ["Mara"], "mentions": 4, "status": "dead", "status_chapter": 2});
    assert_eq!(seen["cast"][0], mara);
    assert_eq!(column(&seen["speech"], "speaker"), ["Mara Voss"]);
    assert_eq!(list(&seen["chapters"]).len(), 3);
}

#[test]
fn facts_and_the_card_are_as_of_a_chapter() {
    let desk = Desk::with(&[("book.md", SOUND)]);
    assert_eq!(column(&desk.json("facts book.md --entity mara --at 1")["facts"], "value"), ["grey"]);
    assert_eq!(column(&desk.json("facts book.md --entity mara --at 2")["facts"], "value"), ["grey", "dead"]);
    assert_eq!(column(&desk.json("facts book.md --category status")["facts"], "asserted_by"), ["narration"]);
    assert!(!desk.run("card book.md --at 1").out.contains("dead"));
    assert!(desk.run("card book.md --at 3").out.contains("Mara Voss: dead (chapter 2); grey eyes"));
}

#[test]
fn an_explained_change_is_history() {
    let desk = Desk::with(&[("book.md", "Ida had black hair.\n\nIda dyed her hair red.\n\nIda brushed her red hair.")]);
    let fact = &desk.json("facts book.md")["facts"][0];
    assert_eq!((&fact["value"], column(&fact["history"], "value")), (&json!("red"), vec!["black"]));
}

#[test]
fn import_splits_a_book_and_keeps_its_words_and_findings() {
    let text = format!("A LIGHT\n\nby Someone\n\n{}", flawed());
    let desk = Desk::with(&[("book.md", &text), ("more.md", "# The <End>/..\n\nTom left.\n")]);
    assert!(desk.run("import book.md --into novel").out.starts_with("Imported 3 chapters"));
    let (before, after) = (desk.json("check book.md"), desk.json("check novel"));
    assert_eq!(
        (&before["words"], column(&before["findings"], "message")),
        (&after["words"], column(&after["findings"], "message"))
    );
    assert_eq!(desk.read("book.md"), text);
    assert!(desk.read("novel/chapters/00-front-matter.md").contains("by Someone"));

    desk.run("import more.md --into novel");
    assert!(desk.read("novel/chapters/04-the-end.md").contains("Tom left."));
    assert_eq!(desk.run("undo novel").out, "Undid: Import more.md\n");
    assert_eq!(desk.json("check novel")["chapters"], 3);
    desk.run("redo novel");
    assert_eq!(desk.json("check novel")["chapters"], 4);
    assert_eq!(desk.run("history novel").out.lines().count(), 3);
}

#[test]
fn undo_asks_before_it_crosses_an_outside_edit() {
    let desk = Desk::with(&[]);
    desk.run("new novel");
    desk.write("novel/chapters/01.md", "Written elsewhere.");
    assert!(desk.run("undo novel").err.contains("--outside"));
    desk.run("undo novel --outside");
    assert_eq!(desk.read("novel/chapters/01.md"), "# Chapter 1\n\n");
    desk.run("redo novel");
    assert_eq!(desk.read("novel/chapters/01.md"), "Written elsewhere.");
}

fn project(manifest: &str, canon: &str, prose: &str) -> Desk {
    Desk::with(&[
        ("p/throughline.toml", &format!("format = 1\n{manifest}")),
        ("p/story/canon.toml", canon),
        ("p/chapters/1.md", prose),
    ])
}

#[test]
fn rules_are_adjusted_in_the_manifest() {
    let severities =
        |manifest: &str| column(&project(manifest, "", &flawed()).json("check p")["findings"], "severity").join(" ");
    assert_eq!(severities(""), "critical");
    assert_eq!(severities("[rules.dead-character-acts]\nseverity = \"minor\""), "minor");
    assert_eq!(severities("[rules.dead-character-acts]\nenabled = false"), "");
    let strict = project("[rules.dead-character-acts]\nmin_confidence = 1.0", "", &flawed());
    assert_eq!(
        (list(&strict.json("check p")["findings"]).len(), list(&strict.json("check p --all")["findings"]).len()),
        (0, 1)
    );
}

#[test]
fn breaking_a_locked_fact_is_critical_and_a_bad_entry_costs_only_itself() {
    let canon = "[[fact]]\nentity = \"Mara\"\n\n[[fact]]\nentity = \"Mara\"\nattribute = \"eye_color\"\nvalue = \"brown\"\nlocked = true\n";
    let desk = project("", canon, SOUND);
    assert_eq!(column(&desk.json("check p")["findings"], "severity"), ["critical"]);
    assert!(desk.run("check p").err.contains("story/canon.toml, line 1: missing field `attribute`"));
}

#[test]
fn the_authors_fact_about_an_unnamed_thing_is_checked() {
    let canon = "[[fact]]\nentity = \"the horn\"\nattribute = \"condition\"\nvalue = \"destroyed\"";
    let desk = project("", canon, "Tom came in and blew the horn.");
    assert_eq!(column(&desk.json("check p")["findings"], "rule"), ["gone-object-used"]);
}

#[test]
fn the_authors_aliases_join_names() {
    let prose = "“Go,” said Mara.\n\nMara died before dawn.\n\n* * *\n\n“Wait,” said Sparrow.";
    assert_eq!(project("", "", prose).run("check p").code, 0);
    assert_eq!(project("", "[[entity]]\nname = \"Mara\"\naliases = [\"Sparrow\"]", prose).run("check p").code, 1);
}

#[test]
fn another_language_is_told_so_and_still_counted_and_matched() {
    let desk =
        project("", "", "Вера стояла у окна и долго смотрела на море. Никто не пришёл, и она закрыла дверь на ключ.");
    desk.write("p/story/journal.toml", "[[note]]\ntext = \"Вера живёт у моря\"\n");
    assert!(desk.run("check p").err.contains("not seem to be in English"));
    assert_eq!(desk.json("check p")["words"], 18);
    let fires = |text: &str| desk.json(&format!("journal p --scan {text}"))["entries"][0]["active"].clone();
    assert_eq!((fires("Вера!"), fires("Веранда")), (json!(true), json!(false)));
}

#[test]
fn terminal_escapes_in_a_manuscript_are_never_printed() {
    let desk = Desk::with(&[(
        "book.md",
        &flawed().replace("the door", "the \x1b]0;x\x07\u{9b}door").replace("Chapter 3", "Chapter 3: \x1b[2J"),
    )]);
    for args in ["check", "check --format short", "check --format json", "inspect", "card", "facts", "journal"] {
        let out = desk.run(&format!("{args} book.md")).out;
        assert!(!out.is_empty() && !out.contains(['\x1b', '\x07', '\u{9b}']), "{args}");
    }
}

#[test]
fn the_engine_finds_the_demos_slips_and_nothing_else() {
    let report = Desk::with(&[]).json(&format!("check {}/fixtures/demo", env!("CARGO_MANIFEST_DIR")));
    let mut rules = column(&report["findings"], "rule");
    rules.sort_unstable();
    let slips = [
        "appearance-changes",
        "appearance-changes",
        "dead-character-acts",
        "gone-object-used",
        "kinship-changes",
        "name-drift",
    ];
    assert_eq!((rules, &report["chapters"]), (slips.to_vec(), &json!(9)));
}

#[test]
fn a_paragraph_past_the_checkers_limit_opens_and_is_warned_of() {
    let desk = Desk::with(&[(
        "book.md",
        &format!("{SOUND}\n{}\n\n{SLIP}\n", "the water and the rest of it, ".repeat(36_000)),
    )]);
    let ran = desk.run("check book.md");
    assert!(ran.code == 1 && ran.err.contains("Chapter 3, paragraph 2 is over 1 MiB"), "{}", ran.err);
}
