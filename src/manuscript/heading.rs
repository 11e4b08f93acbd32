//! What one line could be a heading of. Whether it is one depends on the rest of the file.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::WordLists;
use super::layout::ends_sentence;
use super::numerals::{counted_in_ideographs, leading_number};
use super::words::{capitalise, one_line};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// "Chapter 12".
    Chapter(u32),
    /// "12", "XII." or "12. The Ford".
    Number(u32),
    /// "Letter 4": a chapter that is counted apart from the others.
    Counted(u32),
    Part(u32),
    /// A prologue, interlude or epilogue.
    Unnumbered,
    Contents,
    /// A preface, licence or the like.
    Matter,
    /// A Markdown heading that is none of these.
    Title,
    /// A line in capitals, which only counts where nothing else marks chapters.
    Capitals,
}

#[derive(Clone, Debug)]
pub(super) struct Heading {
    pub kind: Kind,
    /// The Markdown level, or 0 for a plain line.
    pub level: usize,
    /// The words that name it: "Part Two", "Prologue".
    pub label: String,
    pub title: String,
}

/// In bytes. A line that is marked as a heading may be longer.
const LONGEST: usize = 160;
const LONGEST_MARKED: usize = 600;
pub(super) const SEPARATORS: [char; 8] = ['.', ':', '-', '—', '–', ')', ' ', ','];
static WORDS: LazyLock<WordLists> = LazyLock::new(|| WordLists::parse(include_str!("heading_words.txt")));
const CONTENTS: [&str; 7] = ["contents", "table of contents", "toc", "inhaltsverzeichnis", "目录", "目錄", "目次"];
const MATTER_STARTS: [&str; 4] = ["preface to ", "appendix ", "foreword by ", "also by "];
/// In Chinese a preface or a postscript is headed with its writer's or its edition's name, and one of these.
const MATTER_ENDS: [&str; 6] = ["序", "序言", "前言", "凡例", "跋", "后记"];
/// Common words that end the same way: order, sequence, program, procedure, disorder.
const NOT_PREFACES: [&str; 10] = ["秩序", "顺序", "順序", "程序", "次序", "工序", "失序", "无序", "有序", "时序"];
const MATTER: &str = "preface|foreword|introduction|dedication|acknowledgements|acknowledgments|about the author|\
    licence|license|copyright|title page|title|afterword|appendix|notes|footnotes|endnotes|author's note|\
    author's preface|prefatory note|transcriber's note|transcriber's notes|glossary|epigraph|illustrations|\
    list of illustrations|dramatis personae|cast of characters|colophon|readme|front matter|back matter|\
    frontmatter|backmatter|titlepage|half title|postface|about this book|acknowledgement|acknowledgment|\
    content warning|content warnings|vorwort|nachwort|préface|prefacio|prefazione|предисловие|послесловие|前言|后记|後記|\
    まえがき|あとがき";

/// Whether a heading or a file name announces something other than the story.
pub(super) fn names_matter(text: &str) -> bool {
    let text =
        text.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase().replace('’', "'").replace(['-', '_'], " ");
    let text = text.strip_prefix("original ").unwrap_or(&text);
    names_contents(text)
        || MATTER.split('|').any(|name| text == name)
        || MATTER_STARTS.iter().any(|start| text.starts_with(start))
        || text.chars().count() <= 8
            && MATTER_ENDS.iter().any(|end| text.ends_with(end))
            && !NOT_PREFACES.iter().any(|end| text.ends_with(end))
}

/// “11 August” heads a day of a diary, and is not chapter 11.
fn is_month(word: &str) -> bool {
    let months = "January February March April May June July August September October November December";
    months.split(' ').any(|it| it.eq_ignore_ascii_case(word))
}

fn names_contents(text: &str) -> bool {
    let text = text.trim_matches(|c: char| !c.is_alphabetic());
    CONTENTS.iter().any(|name| text.eq_ignore_ascii_case(name))
}

/// Every paragraph's first line is tried as a heading, and nearly all can be told from one by their first word.
fn is_plainly_prose(line: &str) -> bool {
    static OPENERS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
        let phrases = MATTER.split('|').chain(MATTER_STARTS).chain(CONTENTS).chain(["original"]);

        phrases.filter_map(|it| it.split([' ', '\'']).next()).chain(WORDS.words()).collect()
    });
    let rest = line.trim_start_matches(|c: char| !c.is_alphanumeric());
    if rest.starts_with(['第', '제']) {
        return false;
    }
    let word = rest.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    !word.is_empty()
        && rest.contains(char::is_lowercase)
        && !OPENERS.contains(word.to_lowercase().as_str())
        && leading_number(rest).is_none()
        && !is_chapter_in_words(rest)
}

pub(super) fn is_chapter_word(word: &str) -> bool {
    WORDS.has("chapter", word) || WORDS.has("foreign-chapter", word)
}

pub(super) fn is_part_word(word: &str) -> bool {
    WORDS.has("part", word)
}

pub(super) fn is_interlude_word(word: &str) -> bool {
    WORDS.has("interlude", word)
}

/// -1 for “prologue”, 1 for “epilogue”, and otherwise 0.
pub(super) fn end_named_by(word: &str) -> i8 {
    i8::from(WORDS.has("closing", word)) - i8::from(WORDS.has("opening", word))
}

/// “Erstes Kapitel”, “Глава вторая”: another language's word for a chapter, with its number spelt out.
fn is_chapter_in_words(text: &str) -> bool {
    if text.len() > 60 {
        return false;
    }
    let label = text.split(['.', ':', '—', '–']).next().unwrap_or_default().trim_end_matches(['*', '_']);
    let words: Vec<&str> = label.split_whitespace().collect();
    let is_it = |word: &&str| WORDS.has("foreign-chapter", &word.to_lowercase());
    matches!(words.len(), 2 | 3)
        && label.starts_with(char::is_uppercase)
        && words.iter().all(|word| word.chars().all(|c| c.is_alphabetic() || c == '-'))
        && (words.first().is_some_and(is_it) || words.last().is_some_and(is_it) && (words.len() == 2 || label == text))
}

/// Whether a line such as `#Chapter Two`, with no space after its mark, is a heading and not a hashtag.
fn is_tight_heading(line: &str) -> bool {
    let words = line.trim_start_matches('#');
    if words.is_empty() {
        return false;
    }
    let is_named = heading_kind(words) != HeadingKind::Title && (words.contains(' ') || !words.contains('_'));
    let is_titled = !words.starts_with(|c: char| c.is_lowercase() || c.is_ascii_digit())
        && is_title(words)
        && words.len() <= 80
        && !words.contains('#');
    // #MeToo
    let is_run_together = words
        .split(' ')
        .next()
        .is_some_and(|word| word.chars().skip(1).any(char::is_uppercase) && word.contains(char::is_lowercase));
    line.starts_with("##") || is_named && !words.starts_with(char::is_lowercase) || is_titled && !is_run_together
}

/// `underline` is the next line, which makes a Markdown heading if it is a row of `=` or `-`.
pub(super) fn parse(line: &str, underline: &str) -> Option<Heading> {
    let line = line.trim();
    let hashes = line.bytes().take_while(|&byte| byte == b'#').count();
    if line.is_empty() || line.len() > if hashes > 0 { LONGEST_MARKED } else { LONGEST } {
        return None;
    }
    if hashes > 0 && !line[hashes..].starts_with(char::is_whitespace) && !is_tight_heading(line) {
        return None;
    }
    let level = match hashes {
        0 if is_underline(underline) && !ends_sentence(line) => 1 + usize::from(underline.contains('-')),
        _ => hashes,
    };
    if level == 0 && is_plainly_prose(line) {
        return None;
    }
    let text = one_line(line.trim_matches(|c: char| c.is_whitespace() || "#*_".contains(c)));
    if !text.contains(char::is_alphanumeric) {
        return None;
    }
    let heading = |kind, label: &str, title: &str| {
        let title = title.trim_start_matches(SEPARATORS).trim_matches(['*', '_', ' ']).to_owned();
        Some(Heading { kind, level, label: title_case(label), title })
    };
    // In running prose, "Chapter three was dull" and "Part of her knew" carry on in lower case.
    let stands_alone = |rest: &str| {
        let title = rest.trim_start_matches(SEPARATORS);
        let marked = rest.trim_start().starts_with([':', '—', '–', '-', '.']);
        level > 0 || title.is_empty() || marked || !title.starts_with(char::is_lowercase) && is_title(title)
    };
    if let Some((number, counter, title)) = counted_in_ideographs(&text) {
        // 第三回合 and 第一部手机 only start as a heading does.
        let is_apart = !title.starts_with(char::is_alphanumeric) || counter == '章' || text.starts_with('【');
        if level > 0 || is_apart && !title.ends_with(['。', '，', '」', '”']) {
            let title_words = title.trim_start_matches(['：', '、', '．']);
            return match counter {
                '部' | '卷' | '巻' | '篇' | '編' | '부' => {
                    heading(Kind::Part(number), &text[..text.len() - title.len()], title_words)
                }
                _ => heading(Kind::Chapter(number), "", title_words),
            };
        }
    }
    let (word, rest) = text.split_at(text.find(|c: char| !c.is_alphabetic()).unwrap_or(text.len()));
    let word_lower = word.to_lowercase();
    let after_word = rest.trim_start_matches([' ', '.']);
    let after_word = ["the ", "THE ", "The "].iter().find_map(|the| after_word.strip_prefix(the)).unwrap_or(after_word);
    let is_date = |number: u32, rest: &str| {
        number >= 1900 && rest.strip_prefix('-').is_some_and(|it| it.starts_with(char::is_numeric))
    };
    if let Some((number, title)) =
        leading_number(after_word).filter(|(number, title)| stands_alone(title) && !is_date(*number, title))
    {
        let label = &text[..text.len() - title.len()];
        match word_lower.as_str() {
            word if is_chapter_word(word) => return heading(Kind::Chapter(number), "", title),
            word if is_part_word(word) => return heading(Kind::Part(number), label, title),
            word if WORDS.has("counted", word) => return heading(Kind::Counted(number), label, title),
            _ => {}
        }
    }
    let is_unnumbered = end_named_by(&word_lower) != 0 || is_interlude_word(&word_lower);
    if is_unnumbered && stands_alone(rest) {
        return heading(Kind::Unnumbered, word, rest.trim_start_matches('：'));
    }
    if is_chapter_in_words(&text) {
        let (label, title) = text.split_at(text.find(['.', ':', '—', '–']).unwrap_or(text.len()));
        return heading(Kind::Unnumbered, label, title);
    }
    if names_matter(&text) && (level > 0 || !ends_sentence(&text) || !text.contains(char::is_lowercase)) {
        return heading(if names_contents(&text) { Kind::Contents } else { Kind::Matter }, "", &text);
    }
    if let Some((number, rest)) = leading_number(&text) {
        let (next, title) =
            rest.trim_start().split_at(rest.trim_start().find(SEPARATORS).unwrap_or(rest.trim_start().len()));
        if ["epilogue", "part", "book"].contains(&next.to_lowercase().as_str()) && stands_alone(title) {
            return heading(Kind::Part(number), &text[..text.len() - title.len()], title);
        }
        // "3. Kapitel"
        let after_number = rest.trim_start_matches(['.', ' ']);
        let (next, title) = after_number.split_at(after_number.find(SEPARATORS).unwrap_or(after_number.len()));
        if WORDS.has("foreign-chapter", &next.to_lowercase()) && stands_alone(title) {
            return heading(Kind::Chapter(number), "", title);
        }
        let title = rest.trim_start_matches(SEPARATORS);
        let spelled = word.len() > 2 && word.contains(|c: char| !"IVXLC".contains(c));
        let marked = rest.starts_with(['.', ':', ')']) && rest[1..].starts_with(' ')
            || rest.trim_start().starts_with(['—', '–'])
            || rest.starts_with(" - ");
        let bare =
            title.is_empty() && (rest.is_empty() || rest == "." && !(spelled && word.contains(char::is_lowercase)));
        let titled =
            marked && !title.is_empty() && (level > 0 || is_title(title) && !title.starts_with(char::is_lowercase))
                || level > 0
                    && word.is_empty()
                    && rest.starts_with(' ')
                    && title.starts_with(char::is_uppercase)
                    && !is_month(next);
        if (bare || titled) && number < 1000 {
            return heading(Kind::Number(number), "", title);
        }
    }
    if level > 0 {
        return heading(Kind::Title, "", &text);
    }
    let capitals = text.len() > 3 && text.starts_with(char::is_uppercase) && !text.contains(char::is_lowercase);
    heading(Kind::Capitals, "", &text).filter(|_| capitals && !ends_sentence(&text) && text != "THE END")
}

/// What a line would head, if it were a heading.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HeadingKind {
    Part,
    Numbered(u32),
    /// A prologue, an epilogue or the like.
    Unnumbered,
    Matter,
    Title,
}

pub fn heading_kind(line: &str) -> HeadingKind {
    match parse(&format!("# {line}"), "").map(|it| it.kind) {
        Some(Kind::Part(_)) => HeadingKind::Part,
        Some(Kind::Chapter(number) | Kind::Number(number) | Kind::Counted(number)) => HeadingKind::Numbered(number),
        Some(Kind::Unnumbered) => HeadingKind::Unnumbered,
        Some(Kind::Matter | Kind::Contents) => HeadingKind::Matter,
        _ => HeadingKind::Title,
    }
}

/// A part's heading, which must say that it is one.
pub fn part_title(title: &str, number: usize) -> String {
    if heading_kind(title) == HeadingKind::Part { title.into() } else { format!("Part {number}: {title}") }
}

pub(super) fn is_underline(line: &str) -> bool {
    let line = line.trim();
    line.len() >= 3 && (line.bytes().all(|byte| byte == b'=') || line.bytes().all(|byte| byte == b'-'))
}

/// Whether short text reads as a title and not as a sentence.
pub(super) fn is_title(text: &str) -> bool {
    let words = || text.split_whitespace().filter(|word| word.len() > 3);
    let lower = words().filter(|word| word.starts_with(char::is_lowercase)).count();
    !text.contains(char::is_lowercase)
        || !ends_sentence(text) && !text.ends_with([',', ':'])
        || lower == 0 && words().count() > 1
}

/// "PART TWO" reads as "Part Two"; Roman numerals keep their capitals.
fn title_case(text: &str) -> String {
    let word = |word: &str| {
        if word.chars().all(|c| "IVXLC".contains(c)) { word.to_owned() } else { capitalise(&word.to_lowercase()) }
    };
    text.split_whitespace().map(word).collect::<Vec<_>>().join(" ")
}
