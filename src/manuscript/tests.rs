use super::*;

fn file(name: &str, text: &str) -> SourceFile {
    SourceFile { name: name.into(), text: Arc::new(text.into()), listing: Listing::Unlisted }
}

fn book(text: &str) -> Manuscript {
    Manuscript::new(vec![file("book.md", &text.replace("PROSE", "The tide went out, and nobody watched it go."))])
}

fn names(book: &Manuscript) -> String {
    book.chapters.iter().map(Chapter::name).collect::<Vec<_>>().join(" | ")
}

#[test]
fn finds_chapters_as_people_mark_them() {
    for (text, expected) in [
        ("PROSE", "Chapter 1"),
        ("# Tides\n\nby Me\n\n## Ebb\n\nPROSE\n\n### Later\n\nPROSE\n\n## Flow\n\nPROSE", "Ebb | Flow"),
        ("Ebb\n===\n\nPROSE\n\nFlow\n===\n\nPROSE", "Ebb | Flow"),
        ("CHAPTER XI.\n\nPROSE\n\nCHAPTER XII. THE FORD\n\nPROSE", "Chapter 11 | Chapter 12: THE FORD"),
        ("chapter twenty\nPROSE\nChapter Twenty-One\nPROSE", "Chapter 20 | Chapter 21"),
        ("**Chapter 1: Ebb**\n\nPROSE\n\n**Chapter 2: Flow**\n\nPROSE", "Chapter 1: Ebb | Chapter 2: Flow"),
        ("TIDES\n\n1\n\nThe Ebb\n\nPROSE\n\n2\n\nPROSE", "Chapter 1: The Ebb | Chapter 2"),
        ("I\n\nPROSE\n\nII.\n\nPROSE", "Chapter 1 | Chapter 2"),
        ("One\n\nPROSE\n\nTwo\n\nPROSE", "Chapter 1 | Chapter 2"),
        ("Prologue\n\nPROSE\n\nChapter 1\n\nPROSE\n\nEPILOGUE\n\nPROSE", "Prologue | Chapter 1 | Epilogue"),
        (
            "PART ONE\n\nChapter 1\n\nPROSE\n\nPART TWO\n\nChapter 1\n\nPROSE",
            "Part One, chapter 1 | Part Two, chapter 1",
        ),
        ("# Chapter 1\n\n# Chapter 2\n\n# Chapter 3\n\nPROSE", "Chapter 1 | Chapter 2 | Chapter 3"),
    ] {
        assert_eq!(names(&book(text)), expected, "{text}");
    }
}

#[test]
fn matter_and_look_alikes_are_not_chapters() {
    let story = "Chapter 1\n\nPROSE\n\nChapter 2\n\nPROSE\n\n";
    for text in [
        format!("Contents\n\nChapter 1\nChapter 2\n\n{story}"),
        format!("Chapter 1\nChapter 2\n\n{story}"),
        format!("Contents\n\nChapter 1\nChapter 2\n\nPreface\n\nPROSE\n\n{story}Licence\n\nPROSE"),
        format!("---\ntitle: Tides\n---\n\n{story}"),
        format!("{story}Chapter three was the one she hated.\n\nPart of her knew.\n\n1. Buy eggs\n\n2. Leave him"),
    ] {
        let book = book(&text);
        assert_eq!(names(&book), "Chapter 1 | Chapter 2", "{text}");
        let covered: usize = book.sections.iter().map(|section| section.bytes.len()).sum();
        assert_eq!(covered, book.files[0].text.len(), "every byte can be reached in {text}");
    }
}

#[test]
fn a_folder_leaves_out_its_matter() {
    let files =
        [("00-title-page.md", "Tides"), ("1.md", "It began."), ("2.md", "# Flow\n\nIt ended."), ("README.md", "Hi.")];
    assert_eq!(names(&Manuscript::new(files.map(|(name, text)| file(name, text)).into())), "Chapter 1 | Flow");
}

#[test]
fn paragraphs_are_the_same_however_they_are_laid_out() {
    let first = "The tide went out at four and the boats lay down\nin the mud one after another, like old dogs that\nknew the house.";
    let second = "Nobody on the quay had anything to say about the\nlight on the water.";
    let flat = |text: &str| text.replace('\n', " ");
    for text in [
        format!("{first}\n\n{second}\n"),
        format!("{first}\n\n{second}\n").replace('\n', "\r\n"),
        format!("{first}\n\n{second}\n").replace('\n', "\r"),
        format!("    {first}\n    {second}\n"),
        format!("{first}\n{second}\n"),
        format!("{}\n{}", flat(first), flat(second)),
        format!("\t{}\n\n\t{}", flat(first), flat(second)),
    ] {
        let book = book(&text);
        let paragraphs: Vec<String> = book.chapters[0].paragraphs.clone().map(|at| one_line(book.text(at))).collect();
        assert_eq!(paragraphs, [flat(first), flat(second)], "{text:?}");
    }
}

#[test]
fn scene_breaks_divide_scenes_and_are_not_paragraphs() {
    let book = book("PROSE\n\n* * *\n\nPROSE\n\nPROSE\n\n---\n\nPROSE");
    let scenes: Vec<_> = book.paragraphs.iter().map(|it| (it.number, it.scene)).collect();
    assert_eq!(scenes, [(1, 0), (2, 1), (3, 1), (4, 2)]);
}

#[test]
fn locations_count_code_points_and_lines() {
    let book = book("# Un\r\n\r\n“René” ran.\r\n");
    let place = book.locate(Span { paragraph: 1, start: 12, end: 15 });
    assert_eq!((place.quote.as_str(), place.start, place.end, place.line, place.column), ("ran", 15, 18, 3, 8));
}

#[test]
fn every_encoding_round_trips() {
    let text = "“René,” she said.\r\n";
    let utf16 = |big_endian, bom| Encoding::Utf16 { big_endian, bom };
    let utf8 = |bom| Encoding::Utf8 { bom };
    for encoding in
        [utf8(true), utf8(false), utf16(true, true), utf16(false, true), utf16(false, false), Encoding::Windows1252]
    {
        assert_eq!(decode(&encoding.encode(text).0), Ok((text.to_owned(), encoding)));
    }
    let (bytes, used) = Encoding::Windows1252.encode("灯塔");
    assert_eq!(decode(&bytes), Ok(("灯塔".to_owned(), used)));
    assert_eq!(decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"), Err(encoding::DecodeError::Binary));
    assert_eq!(decode(&["“é”\n".as_bytes(), b"\xE9"].concat()), Err(encoding::DecodeError::BrokenUtf8(2)));
}

#[test]
fn dashes_are_not_words_and_ideographs_are() {
    assert_eq!(count_words("— Well—no, it’s twenty-one."), 4);
    assert_eq!(count_words("她走向灯塔。"), 5);
}
