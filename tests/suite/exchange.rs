//! Manuscripts in and out, in small files of our own making.

use std::io::{Cursor, Read, Write};

use serde_json::Value;

use crate::support::{Desk, SLIP, SOUND, column, list};

pub fn zipped(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in entries {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn unzipped(desk: &Desk, file: &str) -> Vec<(String, String)> {
    let mut zip = zip::ZipArchive::new(std::fs::File::open(desk.path(file)).unwrap()).unwrap();
    let entry = |at| {
        let (mut entry, mut text) = (zip.by_index(at).ok()?, String::new());
        entry.read_to_string(&mut text).unwrap();
        Some((String::from_utf8_lossy(entry.name_raw()).into(), text))
    };
    (0..).map_while(entry).collect()
}

pub fn part(desk: &Desk, file: &str, name: &str) -> String {
    unzipped(desk, file).into_iter().find(|it| it.0 == name).unwrap().1
}

/// As an editor would send it back.
pub fn revise(desk: &Desk, file: &str, changes: &[(&str, &str)]) {
    let mut entries = unzipped(desk, file);
    let text = &mut entries.iter_mut().find(|it| it.0 == "word/document.xml").unwrap().1;
    for (old, new) in changes {
        assert!(text.contains(old), "{old}");
        *text = text.replacen(old, new, 1);
    }
    desk.write(
        "back.docx",
        zipped(&entries.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect::<Vec<_>>()),
    );
}

pub fn word(body: &str) -> Vec<u8> {
    let styles = r#"<w:styles><w:style w:styleId="Titre1"><w:name w:val="heading 1"/></w:style>
        <w:style w:styleId="Soft"><w:name w:val="Emphasis"/><w:rPr><w:i/></w:rPr></w:style></w:styles>"#;
    zipped(&[
        ("word/document.xml", &format!("<w:document><w:body>{body}</w:body></w:document>")),
        ("word/styles.xml", styles),
    ])
}

pub fn lines(texts: &[&str]) -> String {
    texts.iter().map(|text| format!("<w:p><w:r><w:t>{text}</w:t></w:r></w:p>")).collect()
}

pub fn done(desk: &Desk, args: &str) -> String {
    let ran = desk.run(args);
    assert_eq!(ran.code, 0, "{args}: {}", ran.err);
    ran.out
}

pub fn prose(desk: &Desk, project: &str) -> String {
    let mut files: Vec<_> =
        desk.path(project).join("chapters").read_dir().unwrap().map(|it| it.unwrap().path()).collect();
    files.sort();
    files.iter().map(|it| std::fs::read_to_string(it).unwrap()).collect()
}

pub fn titles(desk: &Desk, path: &str) -> Vec<String> {
    column(&desk.json(&format!("inspect {path}"))["chapters"], "title").into_iter().map(Into::into).collect()
}

#[test]
fn word_is_read_with_its_changes_accepted_and_its_notes_left_out() {
    let heading =
        |text: &str| format!(r#"<w:p><w:pPr><w:pStyle w:val="Titre1"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>"#);
    let changed = r#"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr><w:r><w:t>Mara had </w:t></w:r><w:del><w:r><w:delText>blue</w:delText></w:r></w:del>
        <w:ins><w:r><w:rPr><w:rStyle w:val="Soft"/></w:rPr><w:t>grey </w:t></w:r></w:ins></w:p><w:p><w:r><w:t>eyes &amp; </w:t></w:r>
        <w:r><w:rPr><w:b/><w:i w:val="0"/></w:rPr><w:t>no</w:t><w:footnoteReference/></w:r><w:r><w:commentReference/><w:t> coat.</w:t></w:r>
        <w:moveFrom><w:r><w:t>Moved.</w:t></w:r></w:moveFrom><w:r><w:rPr><w:vanish/></w:rPr><w:t>Hidden.</w:t></w:r></w:p>"#;
    let (desk, file) = (
        Desk::with(&[]),
        word(
            &[heading("Fog"), changed.into(), lines(&["#", "She rowed."]), heading("Ice"), lines(&["It froze."])]
                .concat(),
        ),
    );
    desk.write("no extension", &file);
    assert!(
        done(&desk, "import no~extension --into novel")
            .contains("Not carried over: 1 comment, 1 footnote, 1 hidden passage, 1 tracked deletion.")
    );
    assert_eq!(
        prose(&desk, "novel"),
        "# Fog\n\nMara had *grey* eyes & **no** coat.\n\n* * *\n\nShe rowed.\n\n# Ice\n\nIt froze.\n"
    );
    assert_eq!(std::fs::read(desk.path("no extension")).unwrap(), file);
}

#[test]
fn check_reads_word_directly_with_offsets_in_the_text_as_it_would_be_imported() {
    let (desk, book) = (Desk::with(&[]), format!("{SOUND}\n{SLIP}\n").replace("# ", ""));
    desk.write("book.docx", word(&lines(&book.lines().filter(|it| !it.is_empty()).collect::<Vec<_>>())));
    let (report, _) = (desk.json("check book.docx"), done(&desk, "import book.docx --into novel"));
    let passage = &report["findings"][0]["passage"];
    let quoted: String = prose(&desk, "novel")
        .chars()
        .take(passage["end"].as_u64().unwrap() as usize)
        .skip(passage["start"].as_u64().unwrap() as usize)
        .collect();
    assert!(report["chapters"] == 3 && passage["quote"] == quoted && SLIP.contains(&quoted), "{report}");
    assert!(!desk.path("book.docx.throughline").exists());
}

#[test]
fn rtf_gives_its_characters_in_every_way_that_they_are_written() {
    let more = r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Times;}{\f1\fcharset204 Arial;}}{\info{\title No}}{\*\x no}\uc0 A {\i soft} \b word\b0 {\footnote no}\emdash {\f1 \'c2\'e5\'f0\'e0} \u-10179\u-8704 {\deleted gone}\{.}";
    let desk = Desk::with(&[("a.rtf", r"{\rtf1\ansi\uc1 Ren\u233\'e9 ran.\par Rain.}"), ("b.rtf", more)]);
    for name in ["a", "b"].iter() {
        done(&desk, &format!("import {name}.rtf --into {name}"));
    }
    assert_eq!(prose(&desk, "a"), "René ran.\n\nRain.\n");
    assert_eq!(prose(&desk, "b"), "A *soft* **word**[^1]—Вера 😀{.\n\n[^1]: no\n");
}

fn epub(more: &[(&str, &str)]) -> Vec<u8> {
    let package = r#"<package><metadata><dc:title>Salt</dc:title><dc:creator>Ida Marsh</dc:creator></metadata><manifest>
        <item id="n" href="toc.ncx" media-type="application/x-dtbncx+xml"/><item id="c" href="s.css" media-type="text/css"/>
        <item id="a" href="one%20two.html"/><item id="b" href="../../../o/more.html"/></manifest><spine><itemref idref="a"/><itemref idref="b"/></spine></package>"#;
    let point = |(label, link): (&str, &str)| {
        format!(r#"<navPoint><navLabel><text>{label}</text></navLabel><content src="{link}"/></navPoint>"#)
    };
    let points =
        [("Copyright", "one%20two.html"), ("Fog", "one%20two.html#a"), ("Ice", "one%20two.html#b")].map(point).concat();
    let page = r##"<html><body><p>All rights kept.</p><p id="a">FOG</p><p>Mara&nbsp;Voss <span class="x">rowed</span>.<a epub:type="noteref" href="#n">1</a></p>
        <aside epub:type="footnote">A note.</aside><hr><p>She slept.</p><div id="b"><p>It froze.</p></div></body></html>"##;
    let contents = format!("<ncx><navMap>{points}</navMap></ncx>");
    let own = [
        ("META-INF/container.xml", r#"<container><rootfile full-path="o/p.opf"/></container>"#),
        ("o/p.opf", package),
        ("o/toc.ncx", &contents),
        ("o/s.css", "/* a */ span.x { font-style: italic }"),
        ("o/one two.html", page),
        ("o/more.html", "<html><body><p>It thawed.</p></body></html>"),
    ];
    zipped(&[&own, more].concat())
}

#[test]
fn an_epubs_contents_give_its_chapters() {
    let desk = Desk::with(&[]);
    desk.write("salt.epub", epub(&[]));
    done(&desk, "import salt.epub --into novel");
    assert!(
        prose(&desk, "novel")
            .ends_with("# FOG\n\nMara\u{A0}Voss *rowed*.\n\n* * *\n\nShe slept.\n\n# Ice\n\nIt froze.\n\nIt thawed.\n"),
        "{}",
        prose(&desk, "novel")
    );
    assert!(
        titles(&desk, "novel") == ["FOG", "Ice"]
            && desk.read("novel/throughline.toml").contains("author = \"Ida Marsh\"")
    );
}

fn scrivener(scene: &str) -> Desk {
    let item = |id: &str, kind: &str, title: &str, children: &str| {
        let compiled =
            if title == "Cut" { "" } else { "<MetaData><IncludeInCompile>Yes</IncludeInCompile></MetaData>" };
        format!(
            r#"<BinderItem UUID="{id}" Type="{kind}"><Title>{title}</Title>{compiled}<Children>{children}</Children></BinderItem>"#
        )
    };
    let scenes = [(scene, "Landing"), ("B", "Night"), ("A", "Cut"), ("none", "Unwritten")]
        .map(|(id, title)| item(id, "Text", title, ""))
        .concat();
    let draft =
        item("D", "DraftFolder", "Book", &(item("F", "Folder", "Fog", &scenes) + &item("B", "Text", "Notes", "")));
    let binder = format!(
        "<ScrivenerProject><Binder>{draft}{}</Binder></ScrivenerProject>",
        item("C", "Folder", "Characters", &item("M", "Text", "Mara Voss", ""))
    );
    Desk::with(&[
        ("b.scriv/other.scrivx", &binder),
        (
            "b.scriv/Files/Data/A/content.rtf",
            r"{\rtf1 <$Scr_Ps::0>Mara {\i landed}.\{\\Scrv_annot \\text=Too slow\\end_Scrv_annot\}<!$Scr_Ps::0>}",
        ),
        ("b.scriv/Files/Data/B/content.rtf", r"{\rtf1 She slept.}"),
        ("b.scriv/Files/Data/M/content.rtf", r"{\rtf1 Keeps the light.}"),
        ("secret/content.rtf", r"{\rtf1 Not the project's.}"),
    ])
}

#[test]
fn a_scrivener_project_gives_chapters_and_journal_entries_and_cannot_reach_outside_itself() {
    let desk = scrivener("A");
    done(&desk, "import b.scriv --into novel");
    assert!(desk.read("novel/notes/Not compiled/Cut.md").contains("Mara *landed*."));
    assert!(
        prose(&desk, "novel").contains("Mara *landed*.<!-- Too slow -->\n\n* * *\n\n<!-- Night -->\n\nShe slept."),
        "{}",
        prose(&desk, "novel")
    );
    assert!(titles(&desk, "novel") == ["Fog", "Notes"] && titles(&desk, "b.scriv/other.scrivx") == ["Fog", "Notes"]);
    assert!(done(&desk, "journal novel --scan Mara").contains("Mara Voss: Keeps the light."));
    assert_eq!(desk.run("import b.scriv --into b.scriv/inside").code, 2);
    let desk = scrivener("../../../secret");
    let ran = desk.run("import b.scriv --into novel");
    assert!(ran.code == 2 && ran.err.contains("outside the project") && !desk.path("novel").exists(), "{}", ran.err);
}

#[test]
fn novelwriters_headings_give_its_chapters() {
    let item = |(handle, parent, order, class, active): (&str, &str, u8, &str, &str)| {
        let kind = if parent == "None" { "ROOT" } else { "FILE" };
        format!(
            r#"<item handle="{handle}" parent="{parent}" order="{order}" type="{kind}" class="{class}"><name active="{active}">N</name></item>"#
        )
    };
    let items = [
        ("r", "None", 0, "NOVEL", ""),
        ("b", "r", 1, "NOVEL", "yes"),
        ("a", "r", 0, "NOVEL", "yes"),
        ("x", "r", 2, "NOVEL", "no"),
        ("w", "None", 1, "WORLD", ""),
        ("p", "w", 0, "WORLD", "yes"),
    ];
    let desk = Desk::with(&[
        (
            "n/nwProject.nwx",
            &format!("<novelWriterXML><content>{}</content></novelWriterXML>", items.map(item).concat()),
        ),
        (
            "n/content/a.nwd",
            "%%~name: A\n#! Salt\n\n## Fog\n\n### Landing\n@pov: Mara\n% no\n>> She _came_ [b]late[/b].[footnote:a] <<\n\n### Night\nShe slept.\n",
        ),
        ("n/content/b.nwd", "##! Ice\n\nIt froze.\n"),
        ("n/content/x.nwd", "## Cut\n\nNo.\n"),
        ("n/content/p.nwd", "# Skerry\n@tag: Isle\n%Short: A rock.\n"),
    ]);
    done(&desk, "import n --into novel");
    assert!(
        titles(&desk, "novel") == ["Fog", "Ice"] && prose(&desk, "novel").contains("\nShe *came* **late**.\n\n* * *\n")
    );
    assert!(done(&desk, "journal novel --scan Isle").contains("place      Skerry: A rock."));
}

#[test]
fn a_damaged_or_encrypted_file_is_named_with_its_cause_and_nothing_is_left() {
    let (desk, whole) = (Desk::with(&[]), word(&lines(&["Rain."])));
    let locks = [("META-INF/encryption.xml", r#"<encryption><CipherReference URI="o/more.html"/></encryption>"#)];
    let cases = [
        ("cut.docx", whole[..whole.len() / 2].to_vec(), "damaged"),
        ("locked.docx", b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1".to_vec(), "encrypted"),
        ("torn.docx", zipped(&[("word/document.xml", "<w:document><w:body><w:p>")]), "ends too soon"),
        ("deep.docx", word(&"<a>".repeat(100_000)), "nested"),
        ("locked.epub", epub(&locks), "DRM"),
        ("cut.rtf", br"{\rtf1 Rain".to_vec(), "ends too soon"),
        ("chat.jsonl", b"{\"user_name\": \"A\"}\n{\"mes\": ".to_vec(), "line 2"),
    ];
    for (name, bytes, cause) in cases {
        desk.write(name, bytes);
        let ran = desk.run(&format!("import {name} --into new/novel"));
        assert!(
            ran.code == 2 && ran.err.contains(name) && ran.err.contains(cause) && !desk.path("new").exists(),
            "{}",
            ran.err
        );
    }
}

#[test]
fn the_split_is_shown_without_writing_and_can_be_adjusted() {
    let desk = Desk::with(&[("book.md", SOUND)]);
    let adjusted = "import book.md --into novel --split Tom~rowed --join 3 --matter 4";
    assert_eq!(
        column(&desk.json(&format!("{adjusted} --dry-run"))["split"], "role"),
        ["chapter", "chapter", "joined", "matter"]
    );
    assert!(!desk.path("novel").exists() && desk.run("import book.md --into novel --split Tom").code == 2);
    assert!(done(&desk, adjusted).contains("2 chapters"));
    assert_eq!(
        desk.read("novel/chapters/02.md"),
        "Tom rowed home to Skerry.\n\n* * *\n\n<!-- Chapter 2 -->\n\nMara died before dawn.\n\n"
    );
}

const AWKWARD: &str = "Dedication\n\nFor the <keepers> & theirs.\n\nPART ONE\n\nCHAPTER I.\n\nTHE “A/B” & <C>\n\nMara Voss kept the _only_ light, **all *night* long**.\n\n\
    * * *\n\n> Tom \\*wrote\\* this.\n\nCHAPTER II.\n\nMara died before dawn.\n\nPART TWO\n\nCHAPTER I.\n\n“Close _that_ door,” said Mara.\n\nAppendix\n\nTide tables.\n";

#[test]
fn a_novel_that_goes_out_and_comes_back_has_the_same_chapters_words_and_findings() {
    let desk = Desk::with(&[("book.md", AWKWARD)]);
    let gist = |path: &str| {
        let report = desk.json(&format!("check {path}"));
        let findings: Vec<Value> =
            list(&report["findings"]).iter().map(|it| [&it["id"], &it["message"]].map(Clone::clone).into()).collect();
        (report["words"].clone(), titles(&desk, path), findings)
    };
    let demo = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/demo/chapters").replace(' ', "~");
    for (at, source) in ["book.md", &demo].into_iter().enumerate() {
        assert!(!gist(source).2.is_empty());
        for form in ["docx", "epub"] {
            done(&desk, &format!("export {source} --to {at}.{form} --draft --author A~<&>~\"B\""));
            done(&desk, &format!("import {at}.{form} --into {form}{at}"));
            assert_eq!(gist(&format!("{form}{at}")), gist(source), "{}", prose(&desk, &format!("{form}{at}")));
        }
    }
    assert!(prose(&desk, "docx0").contains("_only_ light, **all *night* long**.\n\n* * *\n\n> Tom \\*wrote\\* this."));
    assert!(
        part(&desk, "0.docx", "word/header.xml").contains("&quot;B&quot; / book / ")
            && unzipped(&desk, "0.epub")[0].0 == "mimetype"
    );
    assert_eq!(
        (desk.run("export book.md --to 0.docx --draft").code, desk.run("export book.md --to new.docx").code),
        (2, 1)
    );
}

fn sent_out() -> Desk {
    let desk = Desk::with(&[("book.md", &format!("{SOUND}\n{SLIP}\n"))]);
    done(&desk, "import book.md --into novel");
    let id = desk.json("check novel")["findings"][0]["id"].as_str().unwrap().to_owned();
    done(&desk, "export novel --to findings.docx --as comments");
    done(&desk, &format!("bible novel resolve {id} intended a~ghost"));
    done(&desk, "export novel --to out.docx --draft");
    desk
}

#[test]
fn findings_are_comments_on_their_passages() {
    let desk = sent_out();
    let text = part(&desk, "findings.docx", "word/document.xml");
    let anchored = text.split_once("<w:commentRangeStart").unwrap().1.split_once("<w:commentRangeEnd").unwrap().0;
    assert!(anchored.contains("said Mara") && !anchored.contains("stairs"), "{anchored}");
    assert!(part(&desk, "findings.docx", "word/comments.xml").contains("Mara died before dawn."));
}

#[test]
fn a_revised_copy_is_merged_with_local_edits_and_keeps_every_decision() {
    let desk = sent_out();
    let local = desk.read("novel/chapters/01.md").replace("kept the light", "kept the lamp").replace("rowed", "sailed");
    desk.write("novel/chapters/01.md", &local);
    let heading = r#"<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>Interlude</w:t></w:r></w:p>"#;
    let new = format!("before dawn.</w:t></w:r></w:p>{heading}<w:p><w:r><w:t>Snow fell on the harbour.");
    revise(
        &desk,
        "out.docx",
        &[
            ("“Stay,”", "“Wait,”"),
            ("rowed", "swam"),
            ("the door", "the big door"),
            ("was cold", "was dark"),
            ("before dawn.", &new),
        ],
    );
    assert!(
        done(&desk, "import back.docx --into novel --dry-run").contains("[-Stay-]{+Wait+}")
            && desk.read("novel/chapters/01.md") == local
    );
    for _ in 0..2 {
        assert!(done(&desk, "import back.docx --into novel").contains("chapter 1 (1)"));
        assert_eq!(
            desk.read("novel/chapters/01.md"),
            local.replace("Stay", "Wait").replace("sailed", "[[sailed || swam]]")
        );
        assert!(
            desk.read("novel/chapters/03.md").contains("big door")
                && desk.json("inspect novel")["chapters"][2]["words"] == 5
        );
        assert!(done(&desk, "check novel").contains("1 finding marked as intended"));
        assert!(done(&desk, "undo novel").contains("Import back.docx") && desk.read("novel/chapters/01.md") == local);
    }
}

#[test]
fn an_editors_cuts_splits_joins_and_new_numbers_are_merged_around_local_edits() {
    let lines = [
        "Mara Voss had kept the light on the outer rock for eleven long years.",
        "Tom brought the oil across on the first of every month, whatever the weather.",
        "The storm of that November took the landing stage and both of the boats.",
        "By spring there was nobody left on Skerry who remembered why she had come.",
        "She locked the lamp room and dropped its key into the harbour at low tide.",
    ];
    let [a, b, c, d, e] = lines;
    let desk = Desk::with(&[(
        "book.md",
        &format!("# Chapter 1\n\n{a}\n\n{b}\n\n# Chapter 2\n\n{c}\n\n# Chapter 3\n\n{d}\n\n# Chapter 4\n\n{e}\n"),
    )]);
    done(&desk, "import book.md --into novel");
    desk.write("novel/chapters/02.md", format!("# Chapter 2\n\n{c} The sky was a bruise.\n"));
    done(&desk, "export novel --to out.docx --draft");
    desk.write("novel/chapters/01.md", desk.read("novel/chapters/01.md").replace("the oil", "the lamp oil"));
    let split =
        r#"long years.</w:t></w:r></w:p><w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>Chapter 2: Oil"#;
    let changes = [
        ("Chapter 4", ""),
        ("Chapter 3", "Chapter 4"),
        ("Chapter 2", "Chapter 3"),
        ("long years.", split),
        (" The sky was a bruise.", ""),
    ];
    revise(&desk, "out.docx", &changes);
    done(&desk, "import back.docx --into novel");
    done(&desk, "export novel --to all.md --draft");
    let b = b.replace("the oil", "the lamp oil");
    assert_eq!(
        desk.read("all.md"),
        format!(
            "# book\n\n## Chapter 1\n\n{a}\n\n## Chapter 2: Oil\n\n{b}\n\n## Chapter 3\n\n{c}\n\n## Chapter 4\n\n{d}\n\n{e}\n"
        )
    );
    assert!(
        done(&desk, "import back.docx --into novel").contains("changes 0 of 4")
            && desk.run("check novel").err.is_empty()
    );
}

#[test]
fn several_new_chapters_of_a_copy_each_take_their_place() {
    let chapter = |title: &str| {
        let words: Vec<String> = (0..30).map(|at| format!("{}{at}", title.to_lowercase())).collect();
        format!("# {title}\n\n{}.\n", words.join(" "))
    };
    let ours = ["Ash", "Birch", "Cedar"];
    let theirs = ["Oak", "Pine", "Ash", "Rowan", "Spruce", "Birch", "Cedar", "Yew"];
    for story in ["project", "loose", "book.md"] {
        let desk =
            Desk::with(&[("book.md", &ours.map(chapter).join("\n")), ("copy.md", &theirs.map(chapter).join("\n"))]);
        for (title, number) in ours.iter().zip(1..) {
            desk.write(&format!("loose/0{number}.md"), chapter(title));
        }
        done(&desk, "import book.md --into project");
        done(&desk, &format!("import copy.md --into {story}"));
        assert_eq!(column(&desk.json(&format!("inspect {story}"))["chapters"], "title"), theirs, "{story}");
    }
}

#[test]
fn a_merge_leaves_the_wrapping_of_what_it_does_not_change() {
    let wrapped =
        "Mara Voss kept the light on the rock for\r\nyears, and never once went down to the\r\nharbour.\r\n\r\n";
    let desk = Desk::with(&[(
        "book.md",
        &format!("Chapter 1\r\n\r\n{wrapped}Tom came on the first of the month with\r\nthe oil.\r\n\r\nHe left.\r\n"),
    )]);
    done(&desk, "import book.md --into novel");
    done(&desk, "export novel --to out.docx --draft");
    revise(&desk, "out.docx", &[("with the oil", "bearing oil"), ("He left.", "")]);
    done(&desk, "import back.docx --into novel");
    assert_eq!(
        prose(&desk, "novel"),
        format!("Chapter 1\r\n\r\n{wrapped}Tom came on the first of the month bearing oil.\r\n")
    );
}

#[test]
fn the_style_sheet_has_the_cast_spellings_timeline_and_rules_and_its_text_stays_text() {
    let desk = Desk::with(&[
        ("n/chapters/1.md", &format!("{SOUND}\nThe sea-wall was gray. The seawall stood.\n")),
        ("n/throughline.toml", "format = 1\ntitle = \"<b>Salt</b> & | *Ice*\"\n"),
        ("n/story/canon.toml", "[[fact]]\nattribute = \"rule\"\nvalue = \"No <script> crosses water\"\n"),
    ]);
    for to in ["a.html", "a.json", "a.md --as style-sheet"].iter() {
        done(&desk, &format!("export n --to {to}"));
    }
    let sheet: Value = serde_json::from_str(&desk.read("a.json")).unwrap();
    assert!(
        sheet["cast"][0]["details"].to_string().contains("grey eyes")
            && sheet["timeline"][0]["name"] == "Mara Voss is dead",
        "{sheet}"
    );
    assert_eq!(column(&sheet["spellings"], "name"), ["grey", "sea-wall"]);
    assert!(desk.read("a.html").contains("No &lt;script&gt; crosses") && !desk.read("a.html").contains("<b>"));
    assert!(desk.read("a.md").starts_with("# Style sheet: \\<b>Salt\\</b> & \\| \\*Ice\\*\n"));
}

#[cfg(unix)]
mod at_the_keyboard {
    use super::*;
    use crate::terminal::{DOWN, Terminal, ctrl};

    #[test]
    fn a_word_file_is_read_only_until_it_is_imported_with_an_adjusted_split() {
        let desk = sent_out();
        let (before, mut terminal) =
            (std::fs::read(desk.path("out.docx")).unwrap(), Terminal::open(&desk, "out.docx", 120, 36));
        terminal
            .sees("Contradictions · 1")
            .send("x")
            .sees("is only read")
            .command("import a")
            .send("again\r")
            .sees("The chapter split");
        terminal.send(&format!("{DOWN}{DOWN}{DOWN}\r")).sees("Join it").send("1").sees("joined, 4 words");
        terminal.send("\x1b[H\r").sees("Imported 2 chapters").send("Oh. ").sees("Oh. Mara").quit();
        assert_eq!(std::fs::read(desk.path("out.docx")).unwrap(), before);
    }

    #[test]
    fn a_book_goes_out_and_its_revision_is_previewed_merged_and_undone() {
        let desk = sent_out();
        let mut terminal = Terminal::open(&desk, "novel", 120, 36);
        terminal.sees("Contradictions ·").command("export the book").sees("standard manuscript").send("1\tIda Marsh\r");
        terminal.sees("Not exported").send(&format!("{DOWN}\r")).sees("Exported 3 chapters");
        assert!(part(&desk, "book.docx", "word/header.xml").contains("Marsh / book"));
        revise(&desk, "book.docx", &[("rowed", "swam")]);
        terminal.command("import a").send("back.docx\r").sees("[-rowed-]{+swam+}").send("\r").sees("Tom swam home");
        terminal.send(&ctrl('z')).sees("Tom rowed home").quit();
    }
}

#[test]
fn a_paragraph_that_one_side_moved_and_the_other_reworded_gets_both_changes() {
    let (gulls, oil) =
        ("The gulls were silent for a week afterwards.", "Tom brought the oil across on the first of every month.");
    let [one, two] = [
        "Mara Voss had kept the light on the outer rock for eleven long years, alone.",
        "By spring there was nobody left on Skerry who remembered why she had come there.",
    ];
    let book = |first: &[&str], second: &[&str]| {
        format!("# Chapter 1\n\n{}\n\n# Chapter 2\n\n{}\n", first.join("\n\n"), second.join("\n\n"))
    };
    let desk = Desk::with(&[("book.md", &book(&[one, gulls], &[oil, two]))]);
    for it in ["import book.md --into novel", "export novel --to out.md --draft"].iter() {
        done(&desk, it);
    }
    desk.write(
        "novel/chapters/01.md",
        desk.read("novel/chapters/01.md").replace("week", "month").replace("eleven", "ten"),
    );
    desk.write("back.md", book(&[&one.replace("eleven", "nine")], &[oil, two, gulls]));
    done(&desk, "import back.md --into novel");
    let merged = prose(&desk, "novel");
    assert!(
        merged.matches("gulls").count() == 1 && desk.read("novel/chapters/02.md").contains("silent for a month"),
        "{merged}"
    );
    assert!(
        merged.contains("[[ten || nine]]") && desk.run("check novel").err.contains("a merge has left two versions")
    );
}
