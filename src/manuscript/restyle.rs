//! Rewriting a chapter's heading in the style that the author gave it.

use std::ops::Range;

use super::heading::{self, SEPARATORS};
use super::numerals::{leading_number, numeral_like};

/// A heading as it is written, with any underline or title below it.
#[derive(Clone, Debug, Default)]
pub struct Headline {
    pub text: String,
    pub number: Option<u32>,
    pub title: String,
}

impl Headline {
    pub fn plain(number: u32) -> Headline {
        Headline { text: format!("# Chapter {number}"), number: Some(number), title: String::new() }
    }

    fn numeral(&self) -> Option<Range<usize>> {
        let starts_word = |&at: &usize| !self.text[..at].ends_with(char::is_alphanumeric);
        self.text.char_indices().map(|(at, _)| at).filter(starts_word).find_map(|at| {
            let (_, rest) = leading_number(&self.text[at..]).filter(|(value, _)| Some(*value) == self.number)?;
            Some(at..self.text.len() - rest.len())
        })
    }

    pub fn renumber(&mut self, number: u32) {
        if let Some(numeral) = self.numeral()
            && self.number != Some(number)
        {
            self.text.replace_range(numeral.clone(), &numeral_like(&self.text[numeral], number));
            self.number = Some(number);
        }
    }

    pub fn retitle(&mut self, title: &str) {
        let is_mark = |c: char| c.is_whitespace() || "#*_".contains(c);
        let underline = self.text.rsplit_once(['\n', '\r']).filter(|(_, last)| heading::is_underline(last));
        let end = underline.map_or(self.text.as_str(), |(above, _)| above).trim_end_matches(is_mark).len();
        let first_word = self.title.split(' ').next().unwrap_or_default();
        let from = self.numeral().map_or(0, |numeral| numeral.end).min(end);
        let start =
            self.text[from..end].find(first_word).filter(|_| !first_word.is_empty()).map_or(end, |at| from + at);
        let name = self.text[..start].trim_end_matches(|c| is_mark(c) || SEPARATORS.contains(&c));
        let (bytes, joint) = match &self.text[name.len()..start] {
            gap if title.is_empty() => (name.len() + usize::from(gap.starts_with('.'))..end, ""),
            _ if start < end => (start..end, ""),
            "" if self.numeral().is_some_and(|it| self.text[..it.start].chars().all(is_mark)) => (end..end, ". "),
            "" => (end..end, ": "),
            _ => (end..end, " "),
        };
        self.text.replace_range(bytes, &format!("{joint}{title}"));
        self.title = title.to_owned();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_keeps_its_style() {
        for (text, title, renumbered, retitled) in [
            ("## Chapter 09: Fog ##", "Fog", "## Chapter 21: Fog ##", "## Chapter 21: Ice ##"),
            ("CHAPTER IX.", "", "CHAPTER XXI.", "CHAPTER XXI. Ice"),
            ("CHAPTER NINE\n\nTHE FOG", "THE FOG", "CHAPTER TWENTY-ONE\n\nTHE FOG", "CHAPTER TWENTY-ONE\n\nIce"),
            ("Chapter the Ninth\n=====", "", "Chapter the Twenty-first\n=====", "Chapter the Twenty-first: Ice\n====="),
            ("**9**", "", "**21**", "**21. Ice**"),
        ] {
            let mut headline = Headline { text: text.into(), number: Some(9), title: title.into() };
            headline.renumber(21);
            assert_eq!(headline.text, renumbered);
            headline.retitle("Ice");
            assert_eq!(headline.text, retitled);
        }
    }
}
