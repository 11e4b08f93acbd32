//! Finding words as an author means them, whatever the quotes, the accents' encoding or the line breaks.

use std::ops::Range;

use regex::{Regex, RegexBuilder};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::{capitalise, graphemes};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    pub text: String,
    pub match_case: bool,
    pub whole_words: bool,
}

impl Query {
    fn pattern(&self) -> Option<Regex> {
        let piece = |(_, grapheme): (usize, &str)| match grapheme {
            "'" | "‘" | "’" => "['‘’]".to_owned(),
            "\"" | "“" | "”" => "[\"“”]".to_owned(),
            // One line end is a hard wrap; two are a new paragraph, which no phrase crosses.
            " " => r"(?:[ \t]*(?:\r\n|\n|\r)[ \t]*|[ \t\u{A0}\u{202F}])".to_owned(),
            _ if grapheme.is_ascii() => regex::escape(grapheme),
            _ => {
                let forms = [grapheme.nfc().collect::<String>(), grapheme.nfd().collect()];
                format!("(?:{}|{})", regex::escape(&forms[0]), regex::escape(&forms[1]))
            }
        };
        let pattern: String = graphemes(&self.text).map(piece).collect();
        RegexBuilder::new(&pattern).case_insensitive(!self.match_case).build().ok().filter(|_| !pattern.is_empty())
    }

    /// A function that gives the matches within some bytes of a text.
    pub fn finder(&self) -> impl Fn(&str, Range<usize>) -> Vec<Range<usize>> {
        let pattern = self.pattern();
        // Chinese and Japanese have no spaces to end a word.
        let in_word = |c: char| c.is_alphanumeric() && c < '\u{2E80}' || is_combining_mark(c);
        move |text, within| {
            let stands_alone = |found: &Range<usize>| {
                let (before, after) = (&text[..found.start], &text[found.end..]);
                !after.starts_with(is_combining_mark)
                    && !(self.whole_words && (before.ends_with(in_word) || after.starts_with(in_word)))
            };
            let found = pattern.iter().flat_map(|pattern| pattern.find_iter(&text[within.clone()]));
            found.map(|it| within.start + it.start()..within.start + it.end()).filter(stands_alone).collect()
        }
    }

    /// The replacement for one match. Unless case is matched, it takes on capitals that the query lacks.
    pub fn replacement(&self, found: &str, with: &str) -> String {
        let shouts = |text: &str| text.matches(char::is_uppercase).count() > 1 && !text.contains(char::is_lowercase);
        let with = if found.contains('’') { with.replace('\'', "’") } else { with.to_owned() };
        if self.match_case {
            with
        } else if shouts(found) && !shouts(&self.text) {
            with.to_uppercase()
        } else if found.starts_with(char::is_uppercase) && self.text.starts_with(char::is_lowercase) {
            capitalise(&with)
        } else {
            with
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_is_found_however_it_was_typed() {
        let text = "Zoe\u{308}’s boat. ZOË'S\r\n  BOAT. Zoe's boat. Zoë's boathouse. Zoë's\n\nboat.";
        let query = Query { text: "zoë's boat".into(), match_case: false, whole_words: true };
        let found = query.finder()(text, 0..text.len());
        let replaced: Vec<_> = found.into_iter().map(|it| query.replacement(&text[it], "ann's skiff")).collect();
        assert_eq!(replaced, ["Ann’s skiff", "ANN'S SKIFF"]);
        assert_eq!(Query { text: "Zoe".into(), ..Query::default() }.finder()(text, 0..text.len()).len(), 1);
    }
}
