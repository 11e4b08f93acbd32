use super::*;

/// Narrative that shares no sentence with that of another number.
fn story(seed: usize) -> String {
    let paragraph = |at: usize| {
        format!(
            "“Are you coming?” Mara called, and counted {seed} herons and {at} gulls. She rowed out past the weir, but \
             the only answer was {at} strokes of bell {seed}.\n\n"
        )
    };
    (0..12).map(paragraph).collect()
}

const SHEET: &str = "# Mara\n\n- Age: 31\n- Eyes: grey\n- Wants: the light kept\n";

/// In a text, `@` is a story of its own, and `@3` is the one that the third file has.
fn arranged(files: &[(&str, &str)], is_project: bool) -> Arrangement {
    let written = |(at, (_, text)): (usize, &(&str, &str))| {
        let copied = (1..10).fold(text.to_string(), |text, of| text.replace(&format!("@{of}"), &story(of * 10)));
        let pieces = copied.split('@').enumerate();
        Arc::new(
            pieces.map(|(nth, piece)| if nth == 0 { piece.into() } else { story(at * 10 + 9 + nth) + piece }).collect(),
        )
    };
    let all: Vec<Arc<String>> = files.iter().enumerate().map(written).collect();
    let texts: Texts = files.iter().map(|(name, _)| *name).zip(&all).collect();
    let prose = texts.iter().filter(|(name, _)| is_prose_name(name));
    Arrangement::of(
        &texts,
        &prose.map(|(name, text)| (name.to_string(), Arc::new(Sample::of(text)))).collect(),
        is_project,
    )
}

/// The book in order, with `+` before a scene and brackets round matter; then the notes.
fn shown(arrangement: &Arrangement) -> String {
    let file = |it: &Placed| match it.role {
        Role::Scene => format!("+{}", it.name),
        Role::Matter => format!("({})", it.name),
        _ => it.name.clone(),
    };
    let book: Vec<String> = arrangement.book().map(file).collect();
    let notes: Vec<String> = arrangement.with_role(Role::Note).map(file).collect();
    format!("{} | {}", book.join(" "), notes.join(" ")).trim().into()
}

fn layout(files: &[(&str, &str)]) -> String {
    shown(&arranged(files, false))
}

#[test]
fn an_index_gives_the_order_and_the_members() {
    let pages = [("b/ebb.md", "@"), ("b/flow.md", "@"), ("b/spare.md", "@"), ("b/index.md", "# Welcome\n\nRead on.")];
    for index in [
        ("b/Index.md", "---\nlongform:\n  format: scenes\n  sceneFolder: /\n  scenes:\n    - flow\n    - ebb\n---\n"),
        (
            "b/SUMMARY.md",
            "# Summary\n\n[Home](index.md)\n\n- [The Next Day](flow.md)\n- [Ebb](./ebb.md)\n<!-- - [No](spare.md) -->\n",
        ),
        ("mkdocs.yml", "site_name: Tides\ndocs_dir: b\nnav:\n  - Home: index.md\n  - Flow: flow.md\n  - ebb.md\n"),
        ("_quarto.yml", "book:\n  title: Tides\n  chapters:\n    - b/index.md\n    - b/flow.md\n    - b/ebb.md\n"),
        ("b/Book.txt", "flow.md\r\n#spare.md\r\nEbb.md\r\n"),
    ] {
        assert_eq!(layout(&[&pages[..], &[index]].concat()), "b/flow.md b/ebb.md |", "{}", index.0);
    }
}

#[test]
fn a_broken_index_is_named_and_leaves_no_chapter_out() {
    let book =
        arranged(&[("mkdocs.yml", "nav:\n  - a.md\n\t- b.md: [\n"), ("docs/a.md", "@"), ("docs/b.md", "@")], false);
    assert!(shown(&book) == "docs/a.md docs/b.md |" && book.warnings[0].contains("line 2"), "{:?}", book.warnings);
}

#[test]
fn an_index_gives_scenes_and_matter() {
    let longform = "---\nlongform:\n  format: scenes\n  scenes:\n    - fog\n    - - night\n    - ice\n---\n";
    assert_eq!(
        layout(&[("Index.md", longform), ("fog.md", "@"), ("ice.md", "@"), ("night.md", "@")]),
        "fog.md +night.md ice.md |"
    );
    let leanpub = "frontmatter:\nwhy.md\nmainmatter:\nfog.md\nbackmatter:\nthanks.md\n";
    assert_eq!(
        layout(&[("Book.txt", leanpub), ("fog.md", "@"), ("thanks.md", "To Tom."), ("why.md", "For you.")]),
        "(why.md) fog.md (thanks.md) |"
    );
}

#[test]
fn notes_old_drafts_and_compiled_copies_are_not_chapters() {
    let files = [
        ("chapter-1.md", "@"),
        ("chapter-2.md", "@"),
        ("chapter-10.md", "@"),
        ("chapter-2-old.md", "@2"),
        ("Tides.md", "@1@2@3"),
        ("prologue.md", "@"),
        ("dedication.md", "For Tom."),
        ("acknowledgements.md", "Thanks to all."),
        ("README.md", "# Tides\n\nA novel."),
        ("LICENSE.txt", "All rights kept."),
        ("outline.md", "- Mara rows\n- Tom dies\n"),
        ("characters/Mara.md", SHEET),
        ("old/chapter-1.md", "@"),
    ];
    assert_eq!(
        layout(&files),
        "(dedication.md) prologue.md chapter-1.md chapter-2.md chapter-10.md (acknowledgements.md) | characters/Mara.md outline.md"
    );
    assert!(arranged(&files, false).find("Tides.md").unwrap().why.contains("compiled"));
}

#[test]
fn the_book_is_found_however_it_is_laid_out() {
    let whole = "# Chapter 1\n\n@# Chapter 2\n\n@# Chapter 3\n\n@";
    for (files, expected) in [
        (&[("tides.md", whole), ("ideas.md", "- a storm\n"), ("Mara.md", SHEET)][..], "tides.md | Mara.md ideas.md"),
        (&[("README.md", "Hi."), ("1.md", "It began."), ("2.md", "It ended.")], "1.md 2.md |"),
        (
            &[("Chapter Two.md", "@"), ("Chapter Three.md", "@"), ("Chapter One.md", "@")],
            "Chapter One.md Chapter Two.md Chapter Three.md |",
        ),
        (&[("ch1.md", "@"), ("ch2.md", "@"), ("start.md", "# Prologue\n\n@")], "start.md ch1.md ch2.md |"),
        (&[("ebb.md", "# Chapter 2\n\n@"), ("flow.md", "# Chapter 1\n\n@")], "flow.md ebb.md |"),
        (&[("ebb.md", "---\norder: 2\n---\n@"), ("flow.md", "---\norder: 1\n---\n@")], "flow.md ebb.md |"),
        (&[("README.md", "[One](flow.md), [two](ebb.md)"), ("ebb.md", "@"), ("flow.md", "@")], "flow.md ebb.md |"),
        (&[("ch1/1.md", "@"), ("ch1/2.md", "@"), ("ch2/1.md", "@")], "ch1/1.md +ch1/2.md ch2/1.md |"),
        (
            &[("ch1-scene1.md", "@"), ("ch1-scene2.md", "@"), ("ch2-scene1.md", "@")],
            "ch1-scene1.md +ch1-scene2.md ch2-scene1.md |",
        ),
        (
            &[("part-1/01.md", "@"), ("part-1/02.md", "@"), ("part-2/01.md", "@")],
            "part-1/01.md part-1/02.md part-2/01.md |",
        ),
        (
            &[("draft1/1.md", "@"), ("draft1/2.md", "@"), ("draft2/1.md", "@"), ("draft2/2.md", "@")],
            "draft2/1.md draft2/2.md |",
        ),
        (&[("第十章.md", "@"), ("第二章.md", "@"), ("第一章.md", "@")], "第一章.md 第二章.md 第十章.md |"),
        (
            &[("01-the-plan.md", "@"), ("02-research.md", "@"), ("03-the-old-map.md", "@")],
            "01-the-plan.md 02-research.md 03-the-old-map.md |",
        ),
    ] {
        assert_eq!(layout(files), expected);
    }
}

#[test]
fn folders_that_are_named_alike_are_all_parts_or_all_chapters() {
    let names: Vec<String> = [("1-ebb", 9), ("2-flow", 9), ("3-slack", 2)]
        .iter()
        .flat_map(|(folder, count)| (1..=*count).map(move |at| format!("{folder}/{at}.md")))
        .collect();
    assert!(!layout(&names.iter().map(|name| (name.as_str(), "@")).collect::<Vec<_>>()).contains('+'));
}

#[test]
fn a_scene_is_no_compiled_copy_of_its_own_drafts() {
    let files = [("drafts/a.md", "@"), ("drafts/b.md", "@"), ("book/scene1.md", "@1@2"), ("book/scene2.md", "@")];
    assert_eq!(layout(&files), "book/scene1.md book/scene2.md |");
}

#[test]
fn a_title_is_not_taken_for_a_files_purpose() {
    let names = ["Changes.md", "Home.md", "The Archive.md", "The Old Road.md", "The Plot.md", "The Road.md"];
    assert_eq!(layout(&names.map(|name| (name, "@"))), names.join(" ") + " |");
}

#[test]
fn a_section_of_an_index_is_a_part() {
    let nav = "nav:\n  - Spring:\n    - a.md\n    - b.md\n  - Autumn:\n    - c.md\n";
    let book = arranged(&[("mkdocs.yml", nav), ("docs/a.md", "@"), ("docs/b.md", "@"), ("docs/c.md", "@")], false);
    let parts: Vec<_> = book.with_role(Role::Chapter).map(|it| it.naming.part.as_deref()).collect();
    assert_eq!(parts, [Some("Spring"), None, Some("Autumn")]);
}

#[test]
fn an_index_keeps_its_nesting_as_chapters_move_come_and_go() {
    let longform = |scenes: &str| format!("---\nlongform:\n  scenes:\n{scenes}---\n");
    let nested = longform("    - a\n    - - b\n      - c\n    - d\n");
    for (name, index, order, expected) in [
        ("Index.md", &*nested, "d a b c", &*longform("    - d\n    - a\n    - - b\n      - c\n")),
        ("Index.md", &nested, "a c e d", &longform("    - a\n    - - c\n    - e\n    - d\n")),
        (
            "SUMMARY.md",
            "- [A](a.md)\n  - [B](b.md)\n- [D](d.md)\n",
            "d a b",
            "- [D](d.md)\n- [A](a.md)\n  - [B](b.md)\n",
        ),
        (
            "mkdocs.yml",
            "docs_dir: .\nnav:\n  - One:\n    - a.md\n    - b.md\n  - Two:\n    - d.md\n",
            "a b",
            "docs_dir: .\nnav:\n  - One:\n    - a.md\n    - b.md\n",
        ),
    ] {
        let book = arranged(&[(name, index), ("a.md", "@"), ("b.md", "@"), ("c.md", "@"), ("d.md", "@")], false);
        let old: Vec<_> = book.book().map(|it| (it.name.as_str(), it.role)).collect();
        let names: Vec<String> = order.split(' ').map(|stem| format!("{stem}.md")).collect();
        let new: Vec<_> = names.iter().map(|name| (name.as_str(), String::new())).collect();
        assert_eq!(book.index.as_ref().unwrap().relisted(index, &old, &new).unwrap(), expected);
    }
}

#[test]
fn an_entry_of_several_lines_is_never_torn_apart() {
    let index = "book:\n  chapters:\n    - a.qmd\n    - text: Bees\n      href: b.qmd\n";
    let book = arranged(&[("_quarto.yml", index), ("a.qmd", "@"), ("b.qmd", "@")], false);
    let (old, new) =
        (["a.qmd", "b.qmd"].map(|it| (it, Role::Chapter)), ["b.qmd", "a.qmd"].map(|it| (it, String::new())));
    assert_eq!(book.index.unwrap().relisted(index, &old, &new), None);
}

#[test]
fn the_authors_word_outranks_the_evidence() {
    let mut arrangement = arranged(&[("1.md", "@"), ("2.md", "@"), ("3.md", "@"), ("outline.md", "- rain\n")], false);
    let listed = [("2.md", Role::Chapter), ("outline.md", Role::Chapter), ("1.md", Role::Scene)];
    arrangement.choose(&listed, &[("3.md", Role::Note)], "the author");
    assert_eq!(shown(&arrangement), "2.md outline.md +1.md | 3.md");
    assert!(arrangement.files.iter().all(|file| file.why == "the author says so"));
}

#[test]
fn a_project_takes_whatever_is_in_its_chapters() {
    let files = [("chapters/a.md", "- rain\n"), ("chapters/b.md", "@"), ("long.md", "@@@"), ("notes/Mara.md", SHEET)];
    assert_eq!(shown(&arranged(&files, true)), "chapters/a.md chapters/b.md | notes/Mara.md");
}

#[test]
fn a_new_chapter_is_named_like_its_neighbours_and_sorts_between_them() {
    for (before, after, expected) in [
        ("book/09-fog.md", None, "book/10-the-storm.md"),
        ("01_fog_bank.txt", Some("02_ice.txt"), "01a_the_storm.txt"),
        ("Chapter 1 - Fog.md", Some("Chapter 3 - Ice.md"), "Chapter 2 - The Storm.md"),
        ("ch010.md", Some("ch020.md"), "ch011.md"),
        ("ch01.md", Some("ch02.md"), "ch01a.md"),
    ] {
        let name = name_between(before, after, before, "The Storm", |it| it == before || Some(it) == after);
        assert_eq!(name, expected);
        assert!(*before < *name && after.is_none_or(|after| *name < *after), "{name}");
    }
}

#[test]
fn an_old_draft_is_left_out_though_an_index_lists_it() {
    let index = ("Book.txt", "1 Ebb.md\n1 Ebb (revised).md\n2 Flow.md\n2 Flow v2.md\nOld Town.md\nNew Town.md\n");
    let drafts = [("1 Ebb.md", "@"), ("1 Ebb (revised).md", "@"), ("2 Flow.md", "@"), ("2 Flow v2.md", "Begun.")];
    let book = arranged(&[&drafts[..], &[("Old Town.md", "@"), ("New Town.md", "@"), index]].concat(), false);
    assert_eq!(shown(&book), "1 Ebb (revised).md 2 Flow.md 2 Flow v2.md Old Town.md New Town.md |");
    assert!(book.find("1 Ebb.md").unwrap().is_doubtful);
}

#[test]
fn a_heading_can_set_its_chapter_aside() {
    let headings = ["1: Cut", "2 (deleted)", "3 — moved to chapter 4", "4: Merged into the Sea"];
    let texts = headings.map(|heading| format!("# Chapter {heading}\n\n@"));
    let files: Vec<_> = ["1.md", "2.md", "3.md", "4.md"].into_iter().zip(texts.iter().map(String::as_str)).collect();
    assert_eq!(layout(&files), "1.md 4.md |");
}

#[test]
fn a_parts_own_page_and_a_preface_are_matter() {
    let page = format!("# The Salt Years\n\n{}", "These letters were found in a loft and are given whole. ".repeat(16));
    let index =
        "- [The Salt Years](salt.md)\n  - [王明序](prologue.md)\n  - [Chapter 1](a.md)\n  - [Chapter 2](b.md)\n";
    let pages = [("salt.md", &*page), ("prologue.md", "# 王明序\n\n此书甚好。"), ("a.md", "@@@"), ("b.md", "@@@")];
    assert_eq!(layout(&[&pages[..], &[("SUMMARY.md", index)]].concat()), "(salt.md) (prologue.md) a.md b.md |");
}
