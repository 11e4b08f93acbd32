//! What one line could be a heading of. Whether it is one depends on the rest of the file.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::layout::ends_sentence;
use super::numerals::leading_number;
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

const LONGEST: usize = 160;
pub(super) const SEPARATORS: [char; 8] = ['.', ':', '-', '—', '–', ')', ' ', ','];
const UNNUMBERED: [&str; 7] = ["prologue", "epilogue", "interlude", "prolog", "epilog", "prelude", "coda"];
const CHAPTERS: [&str; 8] = ["chapter", "chap", "ch", "chapitre", "kapitel", "capítulo", "capitolo", "глава"];
const PARTS: [&str; 4] = ["part", "book", "volume", "act"];
const COUNTED: [&str; 3] = ["letter", "stave", "episode"];
const CONTENTS: [&str; 3] = ["contents", "table of contents", "toc"];
const MATTER_STARTS: [&str; 4] = ["preface to ", "appendix ", "foreword by ", "also by "];
const MATTER: &str = "preface|foreword|introduction|dedication|acknowledgements|acknowledgments|about the author|\
    licence|license|copyright|title page|title|afterword|appendix|notes|footnotes|endnotes|author's note|\
    author's preface|prefatory note|transcriber's note|transcriber's notes|glossary|epigraph|illustrations|\
    list of illustrations|dramatis personae|cast of characters|colophon|readme|front matter|back matter";

/// Whether a heading or a file name announces something other than the story.
pub(super) fn names_matter(text: &str) -> bool {
    let text =
        text.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase().replace('’', "'").replace(['-', '_'], " ");
    let text = text.strip_prefix("original ").unwrap_or(&text);
    names_contents(text)
        || MATTER.split('|').any(|name| text == name)
        || MATTER_STARTS.iter().any(|start| text.starts_with(start))
}

fn names_contents(text: &str) -> bool {
    let text = text.trim_matches(|c: char| !c.is_alphabetic());
    CONTENTS.iter().any(|name| text.eq_ignore_ascii_case(name))
}

/// Every paragraph's first line is tried as a heading, and nearly all can be told from one by their first word.
fn is_plainly_prose(line: &str) -> bool {
    static OPENERS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
        let phrases = MATTER.split('|').chain(MATTER_STARTS).chain(CONTENTS).chain(["original"]);
        let words = [&CHAPTERS[..], &PARTS, &COUNTED, &UNNUMBERED].concat();
        phrases.filter_map(|it| it.split([' ', '\'']).next()).chain(words).collect()
    });
    let rest = line.trim_start_matches(|c: char| !c.is_alphanumeric());
    let word = rest.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    !word.is_empty()
        && rest.contains(char::is_lowercase)
        && !OPENERS.contains(word.to_lowercase().as_str())
        && leading_number(rest).is_none()
}

/// `underline` is the next line, which makes a Markdown heading if it is a row of `=` or `-`.
pub(super) fn parse(line: &str, underline: &str) -> Option<Heading> {
    let line = line.trim();
    if line.is_empty() || line.len() > LONGEST {
        return None;
    }
    let hashes = line.bytes().take_while(|&byte| byte == b'#').count();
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
    let (word, rest) = text.split_at(text.find(|c: char| !c.is_alphabetic()).unwrap_or(text.len()));
    let word_lower = word.to_lowercase();
    let after_word = rest.trim_start_matches([' ', '.']);
    let after_word = ["the ", "THE ", "The "].iter().find_map(|the| after_word.strip_prefix(the)).unwrap_or(after_word);
    if let Some((number, title)) = leading_number(after_word).filter(|(_, title)| stands_alone(title)) {
        let label = &text[..text.len() - title.len()];
        match word_lower.as_str() {
            word if CHAPTERS.contains(&word) => return heading(Kind::Chapter(number), "", title),
            word if PARTS.contains(&word) => return heading(Kind::Part(number), label, title),
            word if COUNTED.contains(&word) => return heading(Kind::Counted(number), label, title),
            _ => {}
        }
    }
    if UNNUMBERED.contains(&word_lower.as_str()) && stands_alone(rest) {
        return heading(Kind::Unnumbered, word, rest);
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
        let title = rest.trim_start_matches(SEPARATORS);
        let spelled = word.len() > 2 && word.contains(|c: char| !"IVXLC".contains(c));
        let marked = rest.starts_with(['.', ':', ')']) && rest[1..].starts_with(' ')
            || rest.trim_start().starts_with(['—', '–'])
            || rest.starts_with(" - ");
        let bare =
            title.is_empty() && (rest.is_empty() || rest == "." && !(spelled && word.contains(char::is_lowercase)));
        let titled =
            marked && !title.is_empty() && (level > 0 || is_title(title) && !title.starts_with(char::is_lowercase))
                || level > 0 && word.is_empty() && rest.starts_with(' ') && title.starts_with(char::is_uppercase);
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
