//! A name for a new chapter's file that is like its neighbours', and that any program sorts between them.

use super::names::{Name, folder_of, last_part, stem};
use crate::manuscript::numerals::numeral_like;
use crate::manuscript::one_line;

/// A title as part of a file's name, written as `like` is: `the-ford`, `the_ford` or `The Ford`.
fn styled(title: &str, like: &str) -> String {
    if like.contains(' ') || like.starts_with(char::is_uppercase) && !like.contains(['-', '_']) {
        let is_safe = |c: &char| c.is_alphanumeric() || " '’,-!".contains(*c);
        return one_line(&title.chars().filter(is_safe).take(50).collect::<String>()).trim_matches([' ', '-']).into();
    }
    let title = title.replace(['\'', '’'], "");
    let title = if like.contains(char::is_uppercase) { title } else { title.to_lowercase() };
    let words: Vec<&str> =
        title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(6).collect();
    words.join(if like.contains('_') && !like.contains('-') { "_" } else { "-" }).chars().take(48).collect()
}

/// The stems to try after a numbered one: the next number, then the same number with a letter.
fn numbered(like: &Name, title: &str) -> Vec<String> {
    let (prefix, numeral) = (&like.written[..like.numeral.start], &like.written[like.numeral.clone()]);
    let rest = &like.written[like.title_start..];
    let (joint, old_title) = rest.split_at(rest.len() - rest.trim_start_matches(|c: char| !c.is_alphanumeric()).len());
    let tail =
        match styled(title, if old_title.is_empty() { &like.written } else { rest.trim_start_matches(['-', '_']) }) {
            // `3_Chapter`
            _ if like.is_chapter()
                && !old_title.is_empty()
                && like.heading() == format!("Chapter {}", like.numbers[0]) =>
            {
                rest.to_owned()
            }
            title if title.is_empty() || old_title.is_empty() => String::new(),
            title => format!("{joint}{title}"),
        };
    // The first scene's number, in `ch02-scene1`.
    let tail =
        if like.numbers.len() > 1 { like.written[like.numeral.end..like.title_start].to_owned() + &tail } else { tail };
    let next = numeral_like(numeral, like.numbers[0] + 1);
    let next =
        if numeral.starts_with(|c: char| c.is_ascii_digit()) { format!("{next:0>0$}", numeral.len()) } else { next };
    let gap = if numeral.ends_with(char::is_alphabetic) { "_" } else { "" };
    let lettered = ('a'..='z').map(|letter| format!("{prefix}{numeral}{gap}{letter}{tail}"));
    std::iter::once(format!("{prefix}{next}{tail}")).chain(lettered).collect()
}

/// Of a new file that is named like this one, with its dot. A folder has none.
pub fn extension_like(path: &str) -> &str {
    if super::is_prose_name(path) {
        &last_part(path)[stem(path).len()..]
    } else if super::is_document_name(path) {
        ".md"
    } else {
        ""
    }
}

fn name_of(path: &str) -> Name {
    Name::of(if extension_like(path).is_empty() { last_part(path) } else { stem(path) })
}

/// `before` and `after` are the paths of its neighbours, which may be folders. `pattern` is the nearest with a number.
pub fn name_between(
    before: &str,
    after: Option<&str>,
    pattern: &str,
    title: &str,
    is_taken: impl Fn(&str) -> bool,
) -> String {
    let (like, extension) = (name_of(pattern), extension_like(pattern));
    let path = |stem: &str| format!("{}/{stem}{extension}", folder_of(pattern)).trim_start_matches('/').to_owned();
    let mut stems = if is_numbered(pattern) { numbered(&like, title) } else { Vec::new() };
    // After a prologue, the pattern is the chapter that follows.
    if Some(pattern) == after && is_numbered(pattern) {
        let first =
            format!("{}{}", &like.written[..like.numeral.start], numeral_like(&like.written[like.numeral.clone()], 0));
        stems.insert(0, first);
    }
    let next = after.filter(|after| folder_of(after) == folder_of(pattern) && is_numbered(after)).map(name_of);
    let is_before = |a: &Name, b: &Name| {
        a.numbers[0] < b.numbers[0]
            || a.numbers[0] == b.numbers[0] && a.written[..a.title_start] < b.written[..b.title_start]
    };
    let previous = Some(name_of(before)).filter(|_| before == pattern && is_numbered(before));
    // Once chapters have been moved, no name may lie between its neighbours'.
    let next = next.filter(|next| previous.as_ref().is_none_or(|previous| previous.numbers <= next.numbers));
    let fits = |stem: &&String| {
        let own = Name::of(stem);
        !own.numbers.is_empty()
            && previous
                .as_ref()
                .is_none_or(|it| is_before(it, &own) || it.numbers[0] == own.numbers[0] && it.written < own.written)
            && next.as_ref().is_none_or(|next| is_before(&own, next))
    };
    if let Some(found) = stems.iter().filter(fits).map(|stem| path(stem)).find(|path| !is_taken(path)) {
        return found;
    }
    let plain = Some(styled(title, &like.written))
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| styled("Untitled", &like.written));
    let base = if is_numbered(pattern) { like.written.clone() } else { plain };
    let mut names = (1..).map(|copy| if copy == 1 { path(&base) } else { path(&format!("{base}_{copy}")) });
    names.find(|path| !is_taken(path)).unwrap_or_default()
}

/// Whether the last part of a path has a number that a neighbour's can follow.
pub fn is_numbered(path: &str) -> bool {
    let name = name_of(path);
    let is_titled = name.series.as_ref().is_some_and(|(words, in_digits)| words.is_empty() && !in_digits)
        && !name.title().is_empty();
    !name.numeral.is_empty() && name.numbers[0] < 1000 && !is_titled && name.end() == 0
}

/// A file's path once the title in its name is another.
pub fn retitled(path: &str, title: &str) -> String {
    let name = Name::of(stem(path));
    let start = if is_numbered(path) { name.title_start } else { 0 };
    let old = name.written[start..].trim_start_matches(|c: char| !c.is_alphanumeric());
    let (label, joint) = (&name.written[..start], &name.written[start..name.written.len() - old.len()]);
    let title = styled(title, if old.is_empty() { label } else { old });
    let joint = match joint {
        _ if title.is_empty() || label.is_empty() => "",
        "" if label.contains(' ') => " - ",
        "" => "-",
        joint => joint,
    };
    let before = path.len() - last_part(path).len();
    format!("{}{label}{joint}{title}{}", &path[..before], &path[before + name.written.len()..])
}

/// The title that a file's name has in it.
pub fn title_in(path: &str) -> String {
    let name = Name::of(stem(path));
    if is_numbered(path) { name.title() } else { super::in_words(&name.written) }
}
