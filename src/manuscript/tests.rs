use super::*;

fn file(name: &str, text: &str) -> SourceFile {
    SourceFile::new(name, Arc::new(text.into()), Listing::Unlisted)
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
        (
            "Ebb\n--------\n\nPROSE\n\nWho rows?\n--------\n\nPROSE\n\nFlow\n--------\n\nPROSE\n\nIce\n--------\n\nPROSE",
            "Ebb | Who rows? | Flow | Ice",
        ),
        ("#Chapter One\n\nPROSE\n\n#blessed\n\n#Chapter Two\n\nPROSE", "Chapter 1 | Chapter 2"),
        ("# Ebb {#ebb .unnumbered}\n\nPROSE\n\n```\n# Status\nHP 4\n```\n\nPROSE\n\n# Flow\n\nPROSE", "Ebb | Flow"),
        ("# Chapter 1\n\n# Chapter 2\n\n# Chapter 3\n\nPROSE", "Chapter 1 | Chapter 2 | Chapter 3"),
    ] {
        assert_eq!(names(&book(text)), expected, "{text}");
    }
}

#[test]
fn finds_chapters_in_other_languages() {
    for headings in [
        ["第一章 退潮", "第十二章 涨潮"],
        ["第1話　引き潮", "第１２話　満ち潮"],
        ["【第一回】退潮", "【第十二回】涨潮"],
        ["Kapitel 1", "Zwölftes Kapitel"],
        ["Chapitre premier", "Chapitre XII"],
        ["Capítulo uno", "Capítulo 12"],
        ["Capitolo primo", "Capitolo XII"],
        ["Hoofdstuk 1", "Hoofdstuk 12"],
        ["Rozdział 1", "Rozdział XII"],
        ["Глава первая", "Глава 12"],
    ] {
        let book = book(&format!("{}\n\nPROSE\n\n{}\n\nPROSE", headings[0], headings[1]));
        assert_eq!(book.chapters.len(), 2, "{headings:?}");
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
    let latin = "“René,” she said. “It’s late, and the café is shut.”\r\n";
    for (name, has_bom, text) in [
        ("utf-8", true, latin),
        ("utf-8", false, latin),
        ("utf-16be", true, latin),
        ("utf-16le", true, latin),
        ("utf-16le", false, latin),
        ("windows-1252", false, latin),
        ("windows-1252", false, "Mara walked home. Mara paid £5."),
        ("windows-1251", false, "Маяк погас в четыре утра, и никто в деревне этого не заметил."),
        ("windows-1250", false, "Latarnia zgasła o świcie, a żaden z rybaków nie wyszedł już w morze."),
        ("gbk", false, "灯塔在凌晨四点熄灭了，村里没有一个人注意到这件事。"),
        ("shift_jis", false, "灯台の明かりは朝の四時に消えたが、村の誰も気がつかなかった。"),
    ] {
        let encoding = Encoding { charset: charset_named(name).unwrap(), has_bom };
        assert_eq!(decode(&encoding.encode(text).0), Ok((text.to_owned(), encoding)), "{name}");
    }
    let (bytes, used) = Encoding { charset: encoding_rs::WINDOWS_1252, has_bom: false }.encode("灯塔");
    assert_eq!(decode(&bytes), Ok(("灯塔".to_owned(), used)));
    assert_eq!(decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"), Err(encoding::DecodeError::Binary));
    assert_eq!(
        decode(&["It rained.\n".repeat(30).as_bytes(), b"\x1A\x01\0\0"].concat()),
        Err(encoding::DecodeError::Stray(31))
    );
    assert_eq!(decode(b"\xEF\xBB\xBFOne\n\xE9"), Err(encoding::DecodeError::Broken("UTF-8", 2)));
}

#[test]
fn the_authors_word_settles_the_encoding_of_what_is_not_utf8() {
    let mac = charset_named("MacRoman").ok();
    assert_eq!(decode_as(b"\xD2Ren\x8Ee\xD3", mac).unwrap().0, "“Renée”");
    assert_eq!(decode_as("“Renée”".as_bytes(), mac).unwrap().0, "“Renée”");
    assert!(charset_named("klingon").unwrap_err().contains("windows-1252"));
}

#[test]
fn dashes_are_not_words_and_ideographs_are() {
    assert_eq!(count_words("— Well—no, it’s twenty-one."), 4);
    assert_eq!(count_words("她走向灯塔。"), 5);
}

#[test]
fn a_rights_notice_is_no_chapter_whatever_it_is_headed() {
    let chapters = |prologue: &str| {
        let text = format!("## Prologue\n\n{prologue}\n\n## Chapter 1\n\nIt rained.\n\n## Chapter 2\n\nIt froze.\n");
        Manuscript::new(vec![SourceFile::new("a.md", text, Listing::Unlisted)]).chapters.len()
    };
    assert_eq!(chapters("This book is under a Creative\nCommons licence. Pass it on."), 2);
    assert_eq!(chapters("They took her licence on a Monday."), 3);
}

#[test]
fn many_quotes_are_found_where_each_would_be_alone() {
    let book = book("# One\n\nThe tide  went out.  It came *back* in.\n\nPROSE\n\n# Two\n\nThe tide went out.");
    let kinds = ["The tide went out.", "out. It went", "out. It came", "in. The tide", "tide", "the moon", ""];
    let quotes = kinds.repeat(10);
    let found = book.find_quotes(&quotes);
    assert_eq!(found.iter().map(Vec::len).take(2).collect::<Vec<_>>(), [2, 0]);
    assert_eq!(found, quotes.iter().map(|quote| book.find_quote(quote)).collect::<Vec<_>>());
}

#[test]
fn a_list_of_chapters_or_parts_does_not_take_the_place_of_the_book() {
    let prose = "The rain went on all day, and nobody came to the door. ".repeat(60);
    let chapters = format!("1\n\n{prose}\n\n2\n\n{prose}\n\n");
    let errata = format!("{chapters}Chapter 1: a comma added\n\nChapter 2: a word mended\n\nChapter 3: none\n");
    assert_eq!((book(&errata).chapters.len(), book(&errata).words() > 1300), (2, true));
    let parts = format!("Contents\n\nPart One\n\nPart Two\n\nPart One\n\n{chapters}Part Two\n\n{chapters}");
    assert_eq!(book(&parts).chapters.len(), 4, "{}", names(&book(&parts)));
}

#[test]
fn a_date_is_no_chapter_number() {
    let diary = book("# 3 August\n\nIt rained.\n\n# 11 August\n\nIt stopped.\n");
    assert!(diary.chapters.len() == 2 && diary.chapters.iter().all(|it| it.written_number.is_none()));
}
