//! How a file marks its paragraphs: one to a line, or hard-wrapped with blank lines or indents.

use std::ops::Range;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    #[default]
    OnePerLine,
    /// Hard-wrapped, with a blank line between paragraphs.
    Spaced,
    /// Hard-wrapped near this width, with an indent or a short last line between paragraphs.
    Packed(usize),
}

/// Each line's bytes, without its line end. LF, CRLF and a lone CR all end a line.
pub(super) fn lines(text: &str, bytes: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut start = bytes.start;
    std::iter::from_fn(move || {
        let rest = text.as_bytes().get(start..bytes.end).filter(|rest| !rest.is_empty())?;
        let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let line = start..start + length;
        start = line.end + if rest[length..].starts_with(b"\r\n") { 2 } else { 1 };
        Some(line)
    })
}

/// The line end that the text already uses.
pub fn line_ending(text: &str) -> &'static str {
    match memchr::memchr2(b'\n', b'\r', text.as_bytes()).map(|at| &text[at..]) {
        Some(end) if end.starts_with("\r\n") => "\r\n",
        Some(end) if end.starts_with('\r') => "\r",
        _ => "\n",
    }
}

pub fn ends_sentence(line: &str) -> bool {
    let bare = line.trim_end().trim_end_matches(['"', '\'', '”', '’', '»', '*', '_', ')', ']']);
    bare.ends_with(['.', '!', '?', '…', '—', '。', '！', '？'])
}

pub fn is_scene_break(block: &str) -> bool {
    let block = block.trim();
    let ornament = |c: char| c.is_whitespace() || "*-_~#=•·⁂§◆◇❦—–\\+".contains(c);
    block.chars().all(ornament) && !block.is_empty()
        || block.starts_with('#') && block.trim_start_matches('#').starts_with(' ')
        || block.len() < 8
            && block.trim_end_matches('.').chars().all(|c| c.is_ascii_digit() || "IVX".contains(c))
            && block.starts_with(char::is_alphanumeric)
            && block != "I"
}

/// Comments and picture captions stand between paragraphs without being prose.
pub(super) fn is_aside(block: &str) -> bool {
    block.starts_with("<!--") && block.ends_with("-->") || block.starts_with("[Illustration") || block.starts_with("![")
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

impl Layout {
    pub fn detect(text: &str) -> Layout {
        let (mut filled, mut broken, mut gaps, mut long, mut widths) = (0, 0, 0, 0, 0);
        let mut previous = "";
        for line in lines(text, 0..text.len()).take(20_000).map(|line| text[line].trim()) {
            if line.is_empty() {
                gaps += usize::from(ends_sentence(previous));
            } else {
                filled += 1;
                long += usize::from(line.len() > 160);
                if (30..=160).contains(&previous.len()) && !ends_sentence(previous) && !previous.starts_with('#') {
                    broken += 1;
                    widths += previous.chars().count();
                }
            }
            previous = line;
        }
        match () {
            _ if broken == 0 || broken * 6 < filled || long > broken => Layout::OnePerLine,
            _ if gaps * 25 >= filled => Layout::Spaced,
            _ => Layout::Packed(widths / broken),
        }
    }

    /// Whether `next` carries on the paragraph that `line` is in.
    pub fn joins(self, line: &str, next: &str) -> bool {
        if self == Layout::OnePerLine || line.trim().is_empty() || next.trim().is_empty() {
            return false;
        }
        if [line, next].iter().any(|it| !it.trim_start().starts_with(char::is_alphanumeric) && is_scene_break(it)) {
            return false;
        }
        match self {
            Layout::Packed(width) => {
                let next_word = next.split_whitespace().next().map_or(0, |word| word.chars().count());
                indent(next) <= indent(line) && !(ends_sentence(line) && line.chars().count() + next_word + 2 < width)
            }
            _ => indent(next) <= indent(line) || !ends_sentence(line),
        }
    }

    /// The paragraphs in part of a file, without the white space around them.
    pub fn blocks(self, text: &str, bytes: Range<usize>) -> Vec<Range<usize>> {
        let mut blocks: Vec<Range<usize>> = Vec::new();
        let mut previous = "";
        for range in lines(text, bytes) {
            let line = &text[range.clone()];
            let end = range.start + line.trim_end().len();
            match blocks.last_mut() {
                Some(block) if self.joins(previous, line) => block.end = end,
                _ if line.trim().is_empty() => {}
                _ => blocks.push(range.start + indent(line)..end),
            }
            previous = line;
        }
        blocks
    }
}
