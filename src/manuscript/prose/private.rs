//! What the author writes for themselves: front matter, comments and deletions.

use std::borrow::Cow;
use std::ops::Range;

use super::{Cut, CutKind, Found};
use crate::manuscript::layout::lines;
use crate::manuscript::{STORY_ENDS, STORY_STARTS};

/// How each kind opens and closes, and whether one that is never closed hides the rest of its paragraph.
const PAIRS: [(&str, &str, bool); 13] = [
    ("<!--", "-->", true),
    ("%%", "%%", true),
    ("{>>", "<<}", true),
    ("{--", "--}", false),
    ("{~~", "~>", false),
    ("{% comment %}", "{% endcomment %}", false),
    ("{::comment}", "{:/comment}", false),
    ("{.content-hidden}", ":::", false),
    ("<del>", "</del>", false),
    ("<s>", "</s>", false),
    ("<strike>", "</strike>", false),
    ("<style", "</style>", false),
    ("<script", "</script>", false),
];

const USUAL_KEYS: &str = "title author date created updated pov status synopsis summary tags aliases layout draft order \
    chapter scene type location characters notes";

/// The key of a line such as `pov: Mara`.
fn yaml_key(line: &str) -> Option<&str> {
    let (key, value) = line.split_once(':')?;
    let key = key.trim_matches(['"', '\'']);
    let is_key = key.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        && key.chars().all(|c| c.is_alphanumeric() || " _-./".contains(c))
        && key.split(' ').count() <= 4;
    (is_key && (value.is_empty() || !key.contains(' ') || value.starts_with(' '))).then_some(key)
}

/// `Mara's goal: …`, which may also be a line of prose.
fn is_worded_key(line: &str) -> bool {
    line.split_once(':').is_some_and(|(key, _)| key.len() <= 60 && !key.contains(['.', '!', ',', '"', '“']))
}

fn continues_yaml(line: &str) -> bool {
    line.starts_with([' ', '\t', '#']) || line.starts_with("- ")
}

/// The block of YAML or TOML that a file opens with, from its first fence to its last.
pub fn front_matter(text: &str) -> Option<Range<usize>> {
    let mut rows = lines(text, 0..text.len()).skip_while(|row| text[row.clone()].trim().is_empty());
    let opening = rows.next()?;
    let fence = text[opening.clone()].trim_end();
    let closings: &[&str] = match fence {
        "---" => &["---", "..."],
        "+++" => &["+++"],
        _ => return None,
    };
    // A story may open with a scene break, and a line of its prose may have a colon.
    let (mut settings, mut others) = (0, 0);
    for row in rows {
        let line = text[row.clone()].trim_end();
        if closings.contains(&line) {
            return (settings > others || settings > 0 && fence == "+++" || row.start <= opening.end + 2)
                .then_some(opening.start..row.end);
        } else if yaml_key(line).is_some()
            || is_worded_key(line) && others == 0 && !text[..row.start].ends_with("\n\n")
            || fence == "+++" && line.contains(['=', '['])
        {
            settings += 1;
        } else if settings == 0 && !line.is_empty() && !line.starts_with('#') {
            return None;
        } else if !line.is_empty() && !continues_yaml(line) {
            others += 1;
        }
    }
    None
}

/// Pandoc's older way to give a title, an author and a date: up to three lines that start with `%`.
pub fn title_block(text: &str) -> Vec<Range<usize>> {
    lines(text, 0..text.len()).take(3).take_while(|row| text[row.clone()].starts_with("% ")).collect()
}

fn opening_block(text: &str) -> Option<Range<usize>> {
    front_matter(text).or_else(|| title_block(text).last().map(|row| 0..row.end))
}

/// A file's text in a form that keeps its front matter private in the middle of another.
pub fn front_matter_as_comment(text: &str) -> String {
    let Some(block) = opening_block(text) else { return text.into() };
    let inner = text[block.clone()].trim_end().trim_matches(['-', '+', '.']).replace("-->", "->");
    format!("<!--{inner}-->{}", &text[block.end..])
}

/// Files that were joined keep their YAML. Its keys tell it from a stat block or text messages between scene breaks.
fn later_front_matter(text: &str, start: usize) -> Option<Range<usize>> {
    let mut rows = lines(text, start..text.len());
    rows.next().filter(|row| text[row.clone()].trim_end() == "---")?;
    let mut has_usual_key = false;
    for (count, row) in rows.enumerate() {
        let line = text[row.clone()].trim_end();
        if count > 0 && line == "---" {
            return has_usual_key.then_some(start..row.end);
        }
        has_usual_key |= yaml_key(line).is_some_and(|key| USUAL_KEYS.split(' ').any(|it| it == key));
        let is_setting = yaml_key(line).is_some_and(|key| key.starts_with(char::is_lowercase) && !key.contains(' '));
        if !is_setting && (count == 0 || !continues_yaml(line)) {
            break;
        }
    }
    None
}

fn paragraph_end(text: &str, from: usize) -> usize {
    let rows = lines(text, from..text.len()).take_while(|row| !text[row.clone()].trim().is_empty());
    rows.last().map_or(text.len(), |row| row.end)
}

/// Whether the mark that would close a comment which starts here belongs to another, in a later paragraph.
fn is_closed_by_another(rest: &str, length: usize, (opener, closer): (&str, &str)) -> bool {
    if paragraph_end(rest, 0) >= length {
        return false;
    }
    if opener != closer {
        return rest[opener.len()..length].contains(opener)
            && rest.matches(opener).count() > rest.matches(closer).count();
    }
    let in_its_paragraph = rest[length..paragraph_end(rest, length)].matches(closer).count();
    in_its_paragraph.is_multiple_of(2) && !rest.matches(closer).count().is_multiple_of(2)
}

fn comments(text: &str, from: usize, hidden: &mut Vec<Range<usize>>) {
    let (mut at, mut never_closes) = (from, [false; PAIRS.len()]);
    while let Some(offset) = memchr::memchr3(b'<', b'%', b'{', &text.as_bytes()[at..]) {
        let (before, rest) = text.split_at(at + offset);
        at = before.len() + 1;
        let Some(kind) = PAIRS.iter().position(|(opener, ..)| rest.starts_with(opener)) else { continue };
        let (opener, closer, hides_unclosed) = PAIRS[kind];
        // "100%%" is a slip of the finger, and a row of them is a scene break.
        let is_slip = || {
            before.ends_with(|c: char| c.is_ascii_digit())
                && !rest[..paragraph_end(rest, 0)].matches("%%").count().is_multiple_of(2)
        };
        let is_in_row = before.ends_with('%') && hidden.last().is_none_or(|last| last.end < before.len())
            || rest.starts_with("%%%");
        let is_percent = opener == "%%" && (is_in_row || is_slip());
        // In the middle of a sentence, a script is something that the story is telling of.
        let is_told_of = matches!(opener, "<style" | "<script") && !(before.is_empty() || before.ends_with('\n'));
        if is_percent
            || is_told_of
            || before.ends_with('\\')
            || rest.starts_with(STORY_STARTS)
            || rest.starts_with(STORY_ENDS)
        {
            continue;
        }
        let length = if never_closes[kind] { None } else { rest[opener.len()..].find(closer) };
        never_closes[kind] = length.is_none();
        at = match length.filter(|length| !is_closed_by_another(rest, opener.len() + length, (opener, closer))) {
            Some(length) => before.len() + opener.len() + length + closer.len(),
            None if hides_unclosed => paragraph_end(text, before.len()),
            None => continue,
        };
        hidden.push(before.len()..at);
    }
}

/// Cuts them, and gives the text with spaces in their place, so that nothing in them is taken for markup.
pub(super) fn hide<'a>(text: &'a str, found: &mut Found) -> Cow<'a, str> {
    let mut hidden = Vec::from_iter(opening_block(text));
    let from = hidden.first().map_or(0, |bytes| bytes.end);
    comments(text, from, &mut hidden);
    let mut reached = from;
    for at in memchr::memmem::find_iter(text.as_bytes(), "\n---").map(|at| at + 1) {
        if at > reached
            && let Some(bytes) = later_front_matter(text, at)
        {
            reached = bytes.end;
            hidden.push(bytes);
        }
    }
    let mut public = text.into();
    cut(&mut public, hidden, found);
    public
}

pub(super) fn cut(public: &mut Cow<str>, hidden: Vec<Range<usize>>, found: &mut Found) {
    for bytes in hidden {
        public.to_mut().replace_range(bytes.clone(), &" ".repeat(bytes.len()));
        found.cuts.push(Cut::new(bytes, CutKind::Private));
    }
}
