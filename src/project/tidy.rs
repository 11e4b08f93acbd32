//! Forgiving what word processors and habit do to TOML.
//!
//! This is a second TOML lexer, so it is frozen: what it accepts must go on loading, and nothing is added to it.

use std::borrow::Cow;

use toml_edit::visit_mut::VisitMut;
use toml_edit::{Document, Formatted, Item};

const OPENING_QUOTES: [char; 4] = ['“', '„', '‘', '«'];
const CLOSING_QUOTES: [char; 5] = ['”', '“', '’', '»', '"'];

fn ends_value(rest: &str) -> bool {
    rest.trim_start_matches(|c: char| c != '\n' && c.is_whitespace())
        .chars()
        .next()
        .is_none_or(|c| ",]}#=\n".contains(c))
}

/// The string or comment that a text starts with, as TOML would have it, and how many bytes it took.
fn string_at(text: &str) -> Option<(Cow<'_, str>, usize)> {
    let (first, line) = (text.chars().next()?, text.split('\n').next()?);
    if OPENING_QUOTES.contains(&first) {
        let mut quotes = line.match_indices(CLOSING_QUOTES).filter(|it| it.0 > 0);
        let (end, quote) = quotes.find(|(at, quote)| ends_value(&line[at + quote.len()..]))?;
        return Some((toml_edit::Value::from(&line[first.len_utf8()..end]).to_string().into(), end + quote.len()));
    }
    let length = match ["\"\"\"", "'''", "\"", "'"].into_iter().find(|it| text.starts_with(it)) {
        Some(quote) => {
            let inner = &if quote.len() > 1 { text } else { line }[quote.len()..];
            inner.match_indices(quote).find(|it| ends_value(&inner[it.0 + quote.len()..]))?.0 + 2 * quote.len()
        }
        None => (first == '#').then_some(line.len())?,
    };
    Some((text[..length].into(), length))
}

/// Sound TOML is left as it is. Otherwise lone carriage returns, curly quotes and odd spaces are made plain, outside strings.
pub fn tidied(text: &str) -> Cow<'_, str> {
    if text.is_ascii() && !text.contains('\r') || Document::parse(text).is_ok() {
        return text.into();
    }
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (mut tidy, mut rest) = (String::new(), text.as_str());
    while let Some(next) = rest.chars().next() {
        let plain = if next != '\n' && next.is_whitespace() { ' ' } else { next };
        let (piece, length) = string_at(rest).unwrap_or((plain.to_string().into(), next.len_utf8()));
        tidy += &piece;
        rest = &rest[length..];
    }
    tidy.into()
}

/// Puts in lower case the word that an error refuses, as "Minor" for "minor". Says whether that changed anything.
pub fn lower_refused_word(item: &mut Item, error: &str) -> bool {
    struct Lowering<'a>(&'a str, bool);

    impl VisitMut for Lowering<'_> {
        fn visit_string_mut(&mut self, own: &mut Formatted<String>) {
            if own.value() == self.0 && self.0.trim().to_lowercase() != self.0 {
                (*own, self.1) = (Formatted::new(self.0.trim().to_lowercase()), true);
            }
        }
    }

    let Some((word, _)) = error.strip_prefix("unknown variant `").and_then(|it| it.split_once('`')) else {
        return false;
    };
    let mut lowering = Lowering(word, false);
    lowering.visit_item_mut(item);
    lowering.1
}
