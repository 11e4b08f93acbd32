//! Italics and bold, between Markdown's marks and the runs that other formats have.

use std::ops::Range;

use crate::manuscript::{as_markdown, emphases, printable, prose_of};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Style {
    pub italic: bool,
    pub bold: bool,
    /// The author marks it with `_`. That is carried out and back, so that no quote changes on the way.
    pub underscored: bool,
    pub struck: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    pub text: String,
    pub style: Style,
    /// Which of the given ranges it lies in.
    pub within: Vec<usize>,
}

pub fn push(runs: &mut Vec<Run>, text: &str, style: Style) {
    match runs.last_mut() {
        _ if text.is_empty() => {}
        Some(last) if last.style == style => last.text.push_str(text),
        _ => runs.push(Run { text: text.into(), style, within: Vec::new() }),
    }
}

/// A paragraph of Markdown, however it is wrapped. No run crosses the edge of one of `ranges`.
pub fn runs(markdown: &str, ranges: &[(usize, Range<usize>)]) -> Vec<Run> {
    let mut styles = vec![Some(Style::default()); markdown.len()];
    for found in emphases(markdown) {
        let (inner, underscored) = (
            found.bytes.start + found.marks..found.bytes.end - found.marks,
            markdown.as_bytes()[found.bytes.start] == b'_',
        );
        styles[found.bytes.start..inner.start].fill(None);
        styles[inner.end..found.bytes.end].fill(None);
        for style in styles[inner].iter_mut().flatten() {
            (style.italic, style.bold) = (style.italic || found.marks != 2, style.bold || found.marks > 1);
            style.underscored |= underscored && found.marks != 2;
        }
    }
    let (mut all, mut after_space): (Vec<Run>, _) = (Vec::new(), true);
    for (at, c) in markdown.char_indices() {
        let is_escape = c == '\\' && markdown[at + 1..].starts_with(['*', '_', '#']);
        let Some(style) = styles[at].filter(|_| !(is_escape || after_space && c.is_ascii_whitespace())) else {
            continue;
        };
        after_space = c.is_ascii_whitespace();
        let within: Vec<usize> = ranges.iter().filter(|it| it.1.contains(&at)).map(|it| it.0).collect();
        match all.last_mut().filter(|last| last.style == style && last.within == within) {
            Some(last) => last.text.push(printable(c)),
            None => all.push(Run { text: printable(c).into(), style, within }),
        }
    }
    all
}

pub fn plain(runs: &[Run]) -> String {
    runs.iter().map(|run| run.text.as_str()).collect()
}

pub fn without_marks(markdown: &str) -> String {
    plain(&runs(markdown, &[]))
}

/// One line. A mark never has a space on its inner side, where it would be read as a character.
pub fn markdown(runs: &[Run]) -> String {
    let (mut line, mut taken) = (String::new(), 0);
    for own in runs.chunk_by(|a, b| a.style.struck == b.style.struck) {
        let (words, text) = (plain(own), as_markdown(&emphasised(own)));
        let is_struck = own[0].style.struck && text.contains(char::is_alphanumeric);
        if words.starts_with(char::is_whitespace) && !line.is_empty() && !line.ends_with(' ') {
            line.push(' ');
        }
        taken += own.len();
        let is_apart = runs.get(taken).is_none_or(|next| next.text.starts_with(char::is_whitespace));
        let after = if is_apart || words.ends_with(char::is_whitespace) { "" } else { "x" };
        // Markdown's tildes do not strike every run of characters, and its tags do.
        line += &match is_struck {
            true if prose_of(&format!("{line}~~{text}~~{after}")).contains('~') => format!("<del>{text}</del>"),
            true => format!("~~{text}~~"),
            false => text,
        };
        if words.ends_with(char::is_whitespace) && !line.is_empty() && !line.ends_with(' ') {
            line.push(' ');
        }
    }
    line.trim_end().into()
}

fn emphasised(runs: &[Run]) -> String {
    // Stars that were typed as stars must not pair up.
    let whole = plain(runs);
    let has_marks = runs.iter().any(|it| it.style.italic || it.style.bold)
        || emphases(&whole).iter().any(|it| whole.as_bytes()[it.bytes.start] == b'*');
    let escapes = has_marks && whole.contains(char::is_alphanumeric);
    let (mut text, mut open, mut gap) = (String::new(), Vec::<&str>::new(), String::new());
    let is_ornament = !whole.contains(char::is_alphanumeric);
    for run in runs {
        let Style { italic, bold, underscored, .. } = if is_ornament { Style::default() } else { run.style };
        let wanted = [bold.then_some("**"), italic.then_some(if underscored { "_" } else { "*" })];
        for c in run.text.chars().filter(|c| !matches!(c, '\u{AD}' | '\u{FEFF}' | '\u{200B}' | '\u{2060}')) {
            if c.is_whitespace() {
                let c = printable(if c.is_ascii() { ' ' } else { c });
                if c != ' ' || !gap.ends_with(' ') {
                    gap.push(c);
                }
                continue;
            }
            let kept = open.iter().take_while(|mark| wanted.contains(&Some(mark))).count();
            text.extend(open.drain(kept..).rev());
            text += if text.is_empty() { "" } else { &gap };
            gap.clear();
            for mark in wanted.into_iter().flatten() {
                if !open.contains(&mark) {
                    open.push(mark);
                    text += mark;
                }
            }
            if c == '*' && escapes || c == '#' && text.is_empty() && !is_ornament {
                text.push('\\');
            }
            text.push(printable(c));
        }
    }
    text.extend(open.into_iter().rev());
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn emphasis_goes_to_runs_and_back() {
        for text in [
            "*one* **two *three* two** and ***four*** _five_",
            "2 * 3",
            "*f\\*\\*\\**",
            "a_b_c \\*not\\* par**t**ly",
            "\\#1 fan",
            "* * *",
        ] {
            assert_eq!(markdown(&runs(text, &[])), text);
        }
        let italic = Style { italic: true, ..Style::default() };
        let spaced = [(" so ", italic), ("\t", Style::default()), ("very ", italic), ("odd", Style::default())];
        assert_eq!(
            markdown(&spaced.map(|(text, style)| Run { text: text.into(), style, within: Vec::new() })),
            "*so very* odd"
        );
    }
}
