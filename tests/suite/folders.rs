//! An author's own folder: its files' roles, its notes, and what goes out.

use crate::exchange::{done, part, revise, titles};
use crate::support::{Desk, column, files_in, list};

const FOG: &str = "---\nsynopsis: Tom dies later\n---\n# Fog\n\n[[Mara Voss|Mara]] kept the light. %%too slow?%% Tom rowed \
                   home. “Stay,” said Mara.\n";
const ICE: &str = "# Ice\n\nThe sea froze. <!-- Tom is dead by now --> Mara’s eyes were blue. “Go,” said Tom.\n";
const SHEET: &str = "# Mara Voss\n\n- Age: 31\n- Eyes: grey\n";

fn vault() -> Desk {
    Desk::with(&[
        ("b/01-fog.md", FOG),
        ("b/02-ice.md", ICE),
        ("b/README.md", "# Salt\n\nA novel that I keep in git.\n"),
        ("b/outline.md", "- Tom drowns\n- [[Mara Voss]] leaves\n"),
        ("b/characters/Mara Voss.md", SHEET),
        ("b/old/01-fog.md", "# Fog\n\nMara died.\n"),
    ])
}

fn roles(desk: &Desk, path: &str) -> Vec<String> {
    let files = desk.json(&format!("inspect {path}"))["files"].clone();
    assert!(column(&files, "why").iter().all(|why| why.contains(' ')), "{files}");
    column(&files, "role").iter().zip(column(&files, "path")).map(|(role, path)| format!("{role} {path}")).collect()
}

#[test]
fn only_the_book_is_counted_and_goes_out() {
    let desk = vault();
    let before = files_in(&desk.path("b"));
    assert_eq!(
        roles(&desk, "b"),
        [
            "chapter 01-fog.md",
            "chapter 02-ice.md",
            "note characters/Mara Voss.md",
            "note outline.md",
            "ignored README.md",
            "ignored old/01-fog.md"
        ]
    );
    assert_eq!(desk.json("check b")["words"], 20);
    for form in ["txt", "md", "docx", "epub"] {
        done(&desk, &format!("export b --to out.{form} --draft"));
        let text = match form {
            "docx" => part(&desk, "out.docx", "word/document.xml"),
            "epub" => crate::exchange::unzipped(&desk, "out.epub").into_iter().map(|it| it.1).collect(),
            _ => desk.read(&format!("out.{form}")),
        };
        assert!(
            text.contains("Mara kept the light. Tom rowed home.") && text.contains("The sea froze. Mara"),
            "{text}"
        );
        for private in ["synopsis", "too slow", "dead by now", "drowns", "in git", "Age:", "Mara died", "[["] {
            assert!(!text.contains(private), "{private} is in the {form}");
        }
    }
    assert_eq!(files_in(&desk.path("b")), before);
}

#[test]
fn the_prose_is_held_to_a_sheet_and_both_spans_point_into_their_files() {
    let desk = vault();
    let findings = desk.json("check b")["findings"].clone();
    assert_eq!(column(&findings, "rule").len(), 1, "{findings}");
    let evidence = &findings[0]["evidence"][0];
    assert!(evidence["file"] == "characters/Mara Voss.md" && evidence["quote"] == "- Eyes: grey", "{evidence}");
    for span in [&findings[0]["passage"], evidence] {
        let [start, end] = ["start", "end"].map(|key| span[key].as_u64().unwrap() as usize);
        let text = desk.read(&format!("b/{}", span["file"].as_str().unwrap()));
        assert_eq!(span["quote"], text.chars().take(end).skip(start).collect::<String>());
    }
    desk.write("b/characters/cast.md", "| Name | Eyes |\n|---|---|\n| Mara Voss | blue |\n");
    let ran = desk.run("check b");
    assert!(ran.code == 0 && ran.err.contains("held to neither"), "{}{}", ran.out, ran.err);
}

#[test]
fn a_command_changes_a_files_role_or_place_and_undo_takes_it_back() {
    let desk = vault();
    done(&desk, "files b old/01-fog.md --role chapter --after 02-ice.md");
    done(&desk, "files b 02-ice.md --before b/01-fog.md");
    done(&desk, "files b outline.md --role ignored");
    assert_eq!(titles(&desk, "b"), ["Ice", "Fog", "Fog"]);
    assert!(roles(&desk, "b").contains(&"ignored outline.md".into()));
    for _ in 0..3 {
        done(&desk, "undo b");
    }
    assert_eq!(roles(&desk, "b"), roles(&vault(), "b"));
    let ran = desk.run("files b outlin.md --role note");
    assert!(ran.code == 2 && ran.err.contains("Is it outline.md?"), "{}", ran.err);
}

#[test]
fn a_move_rewrites_the_books_index_and_nothing_else_in_it() {
    let index = "# Summary\r\n\r\n- [Ice](ice.md)\r\n- [Fog](fog.md)\r\n\r\n<!-- more to come -->\r\n";
    let desk = Desk::with(&[("b/src/SUMMARY.md", index), ("b/src/fog.md", FOG), ("b/src/ice.md", ICE)]);
    done(&desk, "files b fog.md --before ice.md");
    assert_eq!(
        desk.read("b/src/SUMMARY.md"),
        "# Summary\r\n\r\n- [Fog](fog.md)\r\n- [Ice](ice.md)\r\n\r\n<!-- more to come -->\r\n"
    );
    assert_eq!(titles(&desk, "b"), ["Fog", "Ice"]);
}

#[test]
fn renaming_a_note_mends_the_links_and_leaves_the_words_of_the_book() {
    let desk = vault();
    desk.write("b/02-ice.md", "# Ice\n\n[[Mara Voss]] slept. [She](characters/Mara%20Voss.md) woke.\n");
    done(&desk, "files b Mara~Voss.md --rename Mara~Holm");
    assert_eq!(desk.read("b/characters/Mara Holm.md"), SHEET);
    assert_eq!(desk.read("b/01-fog.md"), FOG.replace("Voss", "Holm"));
    assert_eq!(
        desk.read("b/02-ice.md"),
        "# Ice\n\n[[Mara Holm|Mara Voss]] slept. [She](characters/Mara%20Holm.md) woke.\n"
    );
    assert_eq!(desk.read("b/outline.md"), "- Tom drowns\n- [[Mara Holm]] leaves\n");
}

#[test]
fn a_loose_folder_or_file_takes_its_editors_copy_back_and_keeps_its_notes_to_self() {
    for path in ["b", "b/01-fog.md"] {
        let desk = vault();
        done(&desk, &format!("export {path} --to out.docx --draft"));
        revise(&desk, "out.docx", &[("kept the light", "kept the lamp"), ("rowed", "swam")]);
        done(&desk, &format!("import back.docx --into {path}"));
        assert_eq!(desk.read("b/01-fog.md"), FOG.replace("light", "lamp").replace("rowed", "swam"));
        assert!(desk.read("b/02-ice.md") == ICE && !desk.path("b/chapters").exists());
        done(&desk, &format!("undo {path}"));
        assert_eq!(desk.read("b/01-fog.md"), FOG);
    }
}

#[test]
fn a_folder_is_imported_with_its_notes() {
    let desk = vault();
    assert!(done(&desk, "import b --into novel").contains("README.md"));
    assert_eq!(titles(&desk, "novel"), ["Fog", "Ice"]);
    assert_eq!(desk.read("novel/notes/characters/Mara Voss.md"), SHEET);
    assert_eq!(list(&desk.json("check novel")["findings"]).len(), 1);
}

#[test]
fn what_a_released_project_lists_stays_as_it_is_listed() {
    let manifest = "format = 1\n[[chapter]]\nfile = \"chapters/outline.md\"\n[[chapter]]\nfile = \"chapters/01.md\"\n\
                    matter = true\n[[chapter]]\nfile = \"chapters/old/README.md\"\n";
    let desk = Desk::with(&[
        ("n/throughline.toml", manifest),
        ("n/chapters/01.md", FOG),
        ("n/chapters/outline.md", "- Tom drowns\n"),
        ("n/chapters/old/README.md", ICE),
    ]);
    assert_eq!(
        roles(&desk, "n"),
        ["chapter chapters/outline.md", "matter chapters/01.md", "chapter chapters/old/README.md"]
    );
}

#[test]
fn a_chapter_in_another_format_is_not_passed_over_in_silence() {
    let desk = vault();
    desk.write("b/02-ice.docx", "PK");
    assert_eq!(desk.run("check b").err, "");
    desk.write("b/03-thaw.docx", "PK");
    assert!(desk.run("check b").err.contains("03-thaw.docx is named like a chapter"));
}

#[test]
fn a_chapter_in_word_or_html_is_read_among_the_others_and_never_written() {
    let desk =
        Desk::with(&[("b/01-fog.md", FOG), ("b/02-ice.md", ICE), ("thaw.md", "# Thaw\n\nThe *river* ran again.\n")]);
    done(&desk, "export thaw.md --to b/03-thaw.docx --draft");
    let page = "<!DOCTYPE html><html><head><meta charset=utf-8><title>Site</title></head><body><h2>Flood</h2>\
                <p><a href=3.html>Back</a> | <a href=5.html>Next</a></p><p>The dyke &amp; the mill went under.</body></html>";
    desk.write("b/04-flood.html", page);
    assert_eq!(roles(&desk, "b")[2..], ["chapter 03-thaw.docx", "chapter 04-flood.html"]);
    done(&desk, "files b 04-flood.html --before 03-thaw.docx");
    done(&desk, "export b --to all.md --draft");
    let all = desk.read("all.md");
    assert!(all.find("The dyke & the mill").unwrap() < all.find("The *river* ran").unwrap(), "{all}");
    assert!(!all.contains("Next") && !all.contains("Site"), "{all}");
    assert!(desk.run("files b 04-flood.html --rename 04-rain").err.contains("only read here"));
    assert_eq!(desk.read("b/04-flood.html"), page);
    assert_eq!(desk.run("export b --to b/03-thaw.docx --draft --force").code, 2);
    desk.write("b/04-flood.html", page.replace("mill", "barn"));
    assert!(done(&desk, "undo b").contains("Move 04-flood.html"));
    done(&desk, "import b --into p");
    assert!(!desk.path("p/chapters/04-flood.html").exists());
    assert_eq!(list(&desk.json("inspect p")["chapters"]).len(), 4);
}

#[test]
fn a_scenes_plan_stays_out_of_the_book_and_a_quest_stays_in() {
    let planned = "# Ice\n\n## Characters\n\n- Tom, SECRET\n\n## Scene 1\n\n- **POV**: Tom\n- **Place**: SECRET\n\
                   - **Goal**: SECRET\n\nTom: are you up?\n\n[Note: move this scene, SECRET]\n\n\
                   ## Scene 2\n\nNotes: this scene is SECRET.\nwordcount: 0\ntags: SECRET\n\nIt froze.\n\n---\n\n*Notes: SECRET.*\n";
    let counted = format!("{FOG}\n---\n\n**Go to:**\n- [SECRET](two)\n\n**Stats:**\n- Word count: 9\n- Mood: SECRET\n");
    let quest =
        "# Thaw\n\nQuest: The Mill\nGoal: Find the miller\nOutcome: Pending\n\nShe ran.\n\nNotes: none, he wrote.\n";
    let desk = Desk::with(&[("b/01-fog.md", &counted), ("b/02-ice.md", planned), ("b/03-thaw.md", quest)]);
    assert!(done(&desk, "export b --to b.txt --draft").contains("leaves out 6 scene notes, from 01-fog.md"));
    let sent = desk.read("b.txt");
    assert!(!sent.contains("SECRET") && !sent.contains("Characters"), "{sent}");
    for kept in ["are you up?", "It froze.", "Find the miller", "none, he wrote"] {
        assert!(sent.contains(kept), "{kept}: {sent}");
    }
}

#[test]
fn a_folder_around_another_programs_project_names_it() {
    let desk = Desk::with(&[("b/README.md", "Hi."), ("b/salt/MANUSKRIPT", "1"), ("b/salt/outline/0-Fog.md", FOG)]);
    let ran = desk.run("check b");
    assert!(ran.code == 2 && ran.err.contains("salt instead"), "{}", ran.err);
}

#[test]
fn an_export_warns_of_planning_notes_among_the_prose() {
    let desk = vault();
    assert!(!done(&desk, "export b --to a.txt --draft").contains("planning"));
    desk.write("b/02-ice.md", "---\npov: Tom\n---\n# Ice\n\n- **Goal:** get home\n\nIt froze.\n\n## Notes\n");
    assert!(done(&desk, "export b --to b.txt --draft").contains("planning note on 2 lines, from 02-ice.md, line 6"));
}

fn footnoted() -> Desk {
    let chapter = |title: &str, more: &str| {
        format!(
            "# {title}\n\n{title} lay on the water for nine days together.\n\n{more}[^1]\n\n[^1]: Of {title}.\n\n    And more.\n"
        )
    };
    Desk::with(&[
        ("b/01.md", &chapter("Fog", "Nobody on [the rock](rock.md) could tell the sea from the sky.")),
        ("b/02.md", &chapter("Ice", "At last [[Tom Holm|Tom]] walked across with the oil and the letters.")),
    ])
}

fn exported(desk: &Desk) -> String {
    done(desk, "export b --to out.md --draft --force");
    desk.read("out.md")
}

fn has_both_footnotes(text: &str) -> bool {
    ["sky.[^1]", "letters.[^2]", "[^1]: Of Fog. And more.", "[^2]: Of Ice. And more."]
        .iter()
        .all(|it| text.contains(it))
}

#[test]
fn links_and_footnotes_go_with_the_paragraphs_that_an_editor_joins_or_splits_off() {
    for (old, new, chapters) in [("", "", 2), ("## Ice\n\n", "", 1), ("Nobody on", "## Mist\n\nNobody on", 3)] {
        let desk = footnoted();
        desk.write("back.md", exported(&desk).replacen(old, new, 1));
        done(&desk, "import back.md --into b");
        let (text, source) = (exported(&desk), files_in(&desk.path("b")).into_values().flatten().collect());
        let source = String::from_utf8(source).unwrap();
        assert!(has_both_footnotes(&text) && text.matches("Of ").count() == 2, "{text}\n{source}");
        assert!(source.contains("[the rock](rock.md)") && source.contains("[[Tom Holm|Tom]]"), "{source}");
        assert_eq!(titles(&desk, "b").len(), chapters);
    }
}

#[test]
fn an_export_warns_of_narrative_and_long_comments_that_it_leaves_out() {
    let (desk, scene) =
        (vault(), "“Row,” she said, and he rowed until the far bank came out of the fog.\n\n".repeat(20));
    desk.write(
        "b/01-fog.md",
        format!("# Fog\n\n{}%%\n{scene}%%\n", "It rained on the roof all night long.\n\n".repeat(99)),
    );
    desk.write("b/letter.md", &scene);
    let said = done(&desk, "export b --to a.txt --draft");
    assert!(said.contains("starting with letter.md") && said.contains("300 words from 01-fog.md, line 201"), "{said}");
}

#[test]
fn a_file_that_is_no_longer_read_is_never_put_back_by_the_history() {
    let desk = vault();
    desk.write("b/cut/a.txt", "First.");
    done(&desk, "snapshot b early");
    done(&desk, "bible b fact Tom age 40");
    desk.write("b/cut/MANUSKRIPT", "1");
    desk.write("b/cut/a.txt", "First. Second.");
    done(&desk, "restore b early");
    done(&desk, "undo b");
    assert_eq!(desk.read("b/cut/a.txt"), "First. Second.");
}

#[test]
fn a_guessed_encoding_is_named_and_the_author_can_name_another() {
    let desk = Desk::with(&[]);
    desk.write("a.txt", b"\xD2Ren\x8Ee,\xD3 she said.\n");
    assert!(desk.run("check a.txt").err.contains("--encoding"));
    done(&desk, "import a.txt --into novel --encoding macintosh");
    done(&desk, "export novel --to out.txt --draft");
    assert!(desk.read("out.txt").contains("“Renée,” she said."));
}

#[cfg(unix)]
mod at_the_keyboard {
    use super::*;
    use crate::terminal::{CTRL_END, DOWN, ESC, Terminal, ctrl};

    const SHIFT_F2: &str = "\x1b[1;2Q";

    #[test]
    fn the_first_opening_tells_what_it_found_and_swallows_no_typing() {
        let desk = vault();
        let mut terminal = Terminal::open(&desk, "b", 120, 36);
        terminal.sees("Found 2 chapters, 2 notes, 2 ignored files").send("Oh. ").sees("Oh. ").quit();
        assert_eq!(desk.read("b/01-fog.md").replace("Oh. ", ""), FOG);
        assert!(desk.read("b/01-fog.md").contains("# Fog\n\nOh. [[Mara"), "{}", desk.read("b/01-fog.md"));
    }

    #[test]
    fn one_key_changes_a_files_role_or_place() {
        let desk = vault();
        let mut terminal = Terminal::open(&desk, "b", 120, 36);
        terminal.sees("Contradictions · 1").send(SHIFT_F2).sees("Chapter: it is numbered with the others");
        terminal.send("J").sees("Move 01-fog.md to place 2").send(DOWN).sees("Note: it is in characters/");
        terminal.send("i").sees("1 note, 3 ignored").escape("Files ·").sees("Contradictions · 0");
        terminal.send(&ctrl('z')).sees("Contradictions · 1").quit();
        assert_eq!(titles(&desk, "b"), ["Ice", "Fog"]);
    }

    #[test]
    fn a_link_leads_to_a_note_and_an_edit_there_settles_the_finding() {
        let desk = vault();
        let mut terminal = Terminal::open(&desk, "b", 120, 36);
        terminal.sees("Contradictions · 1").send("\x1d").sees("- Age: 31");
        terminal.send(CTRL_END).send("\x1b[D or blue").sees("Contradictions · 0").quit();
        assert_eq!(desk.read("b/characters/Mara Voss.md"), SHEET.replace("grey", "grey or blue"));
    }

    #[test]
    fn merged_chapters_keep_their_own_footnotes() {
        let desk = footnoted();
        Terminal::open(&desk, "b", 120, 36).sees("Contradictions ·").send(&ctrl('o')).send("m").sees("done.").quit();
        assert!(has_both_footnotes(&exported(&desk)) && titles(&desk, "b") == ["Fog"], "{}", exported(&desk));
    }

    #[test]
    fn a_deleted_chapter_leaves_the_footnotes_of_the_others() {
        let (desk, mut terminal) =
            Terminal::on("# Fog\n\nIt came.[^a]\n\n# Ice\n\nIt froze.[^b]\n\n[^a]: Early.\n\n[^b]: Late.\n");
        terminal.send(&ctrl('o')).send("jd").sees("done.").quit();
        assert_eq!(desk.read("book.md"), "# Fog\n\nIt came.[^a]\n\n[^a]: Early.\n");
    }

    #[test]
    fn a_scene_is_deleted_alone_and_a_chapter_added_among_folders_is_numbered_by_its_place() {
        let desk = Desk::with(&[("b/ch1/1.md", "It rained."), ("b/ch1/2.md", "It blew."), ("b/ch2/1.md", "It froze.")]);
        let mut terminal = Terminal::open(&desk, "b", 120, 36);
        terminal.sees("Contradictions ·").send(&ctrl('o')).send("jd").sees("Delete Chapter 1, scene 2: done");
        terminal.send("a\r").sees("Draft · Chapter 2").send("It hailed.").quit();
        assert_eq!(titles(&desk, "b"), ["Chapter 1", "Chapter 2", "Chapter 3"]);
        assert!(desk.read("b/ch1/1.md") == "It rained." && !desk.path("b/ch1/2.md").exists());
    }

    #[test]
    fn replacing_every_match_leaves_where_links_lead() {
        let desk = vault();
        desk.write("b/02-ice.md", "# Ice\n\n[[Mara Voss]] read [Mara](https://example.com/Mara).\n");
        let mut terminal = Terminal::open(&desk, "b", 120, 36);
        terminal.sees("Contradictions ·").send(&ctrl('r')).send("Mara\tIda\r").sees("Replaced").quit();
        assert_eq!(desk.read("b/02-ice.md"), "# Ice\n\n[[Mara Voss|Ida Voss]] read [Ida](https://example.com/Mara).\n");
    }

    #[test]
    fn renaming_a_character_renames_their_sheet_and_keeps_its_links() {
        let desk = vault();
        done(&desk, "bible b rename Mara~Voss Ida~Holm --yes");
        assert_eq!(desk.read("b/01-fog.md"), FOG.replace("Mara", "Ida").replace("Voss", "Holm"));
        let mut terminal = Terminal::open(&desk, "b", 120, 36);
        terminal.sees("Contradictions · 1").send("\x1d").sees("# Ida Holm").quit();
    }

    #[test]
    fn what_is_not_prose_is_dimmed() {
        let desk = vault();
        let mut terminal = Terminal::open(&desk, "b", 120, 36);
        let mut look = |text: &str| {
            let cell = terminal.cell(text);
            (cell.fgcolor(), cell.dim())
        };
        assert!(look("too slow") == look("synopsis") && look("too slow") != look("Tom rowed"));
    }

    #[test]
    fn enter_makes_a_paragraph_in_the_files_own_style() {
        for (text, gap) in [
            ("It rained.\n\nIt stopped.\n\nIt froze.", "\n\n"),
            ("It rained.\r\n\r\nIt stopped.\r\n\r\nIt froze.", "\r\n\r\n"),
            ("It rained.\nIt stopped.\nIt froze.", "\n"),
            ("\tIt rained.\n\tIt stopped.\n\tIt froze.\n", "\t"),
            ("\tIt rained.\n\tIt stopped.\n\tIt froze.", "\n\t"),
        ] {
            let (desk, mut terminal) = Terminal::on(text);
            terminal.send(CTRL_END).send("\rIt thawed.").sees("It thawed.").quit();
            assert_eq!(desk.read("book.md"), format!("{text}{gap}It thawed."));
        }
    }

    #[test]
    fn a_new_chapter_is_named_like_its_neighbours() {
        let desk = vault();
        let mut terminal = Terminal::open(&desk, "b", 120, 36);
        terminal.sees("Contradictions ·").command("add a chapter").send("The Storm\r").sees("Draft · The Storm");
        terminal.send("It blew.").send(ESC).quit();
        assert_eq!(desk.read("b/01a-the-storm.md"), "# The Storm\n\nIt blew.");
        assert_eq!(titles(&desk, "b"), ["Fog", "The Storm", "Ice"]);
    }
}
