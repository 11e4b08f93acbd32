//! What the name of a file or a folder says about it.

use std::ops::Range;
use std::sync::LazyLock;

use crate::manuscript::heading::{self, is_chapter_word, is_part_word};
use crate::manuscript::numerals::{counted_in_ideographs, leading_number};
use crate::manuscript::{HeadingKind, WordLists, capitalise, heading_kind, one_line, small_number};

pub const PROSE_EXTENSIONS: [&str; 6] = ["md", "markdown", "txt", "text", "qmd", "rmd"];

/// A chapter in one of these can be read among the others, though not changed.
const DOCUMENT_EXTENSIONS: [&str; 4] = ["docx", "odt", "rtf", "html"];

fn has_extension(path: &str, any: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, own)| any.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

pub fn is_prose_name(path: &str) -> bool {
    has_extension(path, &PROSE_EXTENSIONS)
}

pub fn is_document_name(path: &str) -> bool {
    has_extension(path, &DOCUMENT_EXTENSIONS)
}

/// Whether a file in another format, such as `chapter10.docx`, is numbered as one that the book lacks.
pub fn is_missing_from(path: &str, book: &[&str]) -> bool {
    if !is_document_name(path) && !has_extension(path, &["doc", "pages", "org", "tex", "rst", "adoc"]) {
        return false;
    }
    let (own, others) = (Name::of(stem(path)), book.iter().filter(|other| folder_of(other) == folder_of(path)));
    let series: Vec<Name> = others.map(|other| Name::of(stem(other))).filter(|it| it.series == own.series).collect();
    own.series.is_some() && !series.is_empty() && series.iter().all(|other| other.numbers != own.numbers)
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn stem(path: &str) -> &str {
    let name = last_part(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Whether `words.txt` has a word, in lower case, in a class.
pub(super) fn is_a(class: &str, word: &str) -> bool {
    static WORDS: LazyLock<WordLists> = LazyLock::new(|| WordLists::parse(include_str!("words.txt")));
    WORDS.has_singular_or_plural(class, word)
}

/// The runs of letters and of digits. A capital starts a new run in `ChapterOne`.
fn tokens(name: &str) -> Vec<Range<usize>> {
    let (mut all, mut previous): (Vec<Range<usize>>, _) = (Vec::new(), ' ');
    for (at, c) in name.char_indices() {
        let is_in_word = c.is_alphabetic() || matches!(c, '\'' | '’') && previous.is_alphabetic();
        let goes_on = c.is_ascii_digit() && previous.is_ascii_digit()
            || is_in_word && previous.is_alphabetic() && !(c.is_uppercase() && previous.is_lowercase());
        match all.last_mut() {
            Some(last) if goes_on => last.end = at + c.len_utf8(),
            _ if c.is_alphanumeric() => all.push(at..at + c.len_utf8()),
            _ => {}
        }
        previous = if is_in_word && !c.is_alphabetic() { 'a' } else { c };
    }
    all
}

fn is_scene_word(word: &str) -> bool {
    matches!(word, "scene" | "sc" | "s" | "escena" | "szene" | "scène")
}

#[derive(Clone, Debug, Default)]
pub(super) struct Name {
    pub written: String,
    /// In lower case, without its numbers.
    pub words: Vec<String>,
    /// Its number and any straight after that: 2 and 3 in `ch2-scene3`.
    pub numbers: Vec<u32>,
    /// Where the first of them is written.
    pub numeral: Range<usize>,
    /// What names of one series share: the words before the number, and how that is written.
    pub series: Option<(String, bool)>,
    /// Where its title starts, after the numbers.
    pub title_start: usize,
    /// Higher for a later version: 2 for `v2`, less than nothing for `old`.
    pub version: Option<i32>,
    /// Its words and numbers without those that tell versions apart.
    pub unversioned: String,
}

impl Name {
    /// `written` has no folder and no extension.
    pub fn of(written: &str) -> Name {
        let mut name = Name { written: written.into(), ..Name::default() };
        let all: Vec<(Range<usize>, String)> =
            tokens(written).into_iter().map(|bytes| (bytes.clone(), written[bytes].to_lowercase())).collect();
        if let Some((number, counter, rest)) = counted_in_ideographs(written) {
            let word = if "部卷巻篇編부".contains(counter) { "part" } else { "chapter" };
            (name.numbers, name.series) = (vec![number], Some((word.into(), true)));
            name.title_start = written.len() - rest.len();
        }
        let mut taken = name.title_start;
        for (at, (bytes, word)) in all.iter().enumerate() {
            let [before, after] = [at.wrapping_sub(1), at + 1].map(|at| all.get(at).map_or("", |it| it.1.as_str()));
            if bytes.start < taken {
                continue;
            }
            let is_counted = is_chapter_word(before) || is_part_word(before) || is_scene_word(before);
            let number = word.parse().ok().map(|number| (number, bytes.end)).or_else(|| {
                let is_spelt = small_number(word).is_some() || written[bytes.clone()] == word.to_uppercase();
                let (number, rest) =
                    leading_number(&written[bytes.start..]).filter(|_| is_counted || at == 0 && is_spelt)?;
                Some((number, written.len() - rest.len()))
            });
            let is_version = is_a("draft", before)
                || is_a("older", before)
                || is_a("draft", after) && !word.starts_with('0') && at == 0;
            match number {
                Some((number, _)) if is_version => {
                    name.version = Some(name.version.unwrap_or(0) + number.min(999) as i32)
                }
                Some(_) if written[..bytes.start].ends_with(" (") && at + 1 == all.len() => name.version = Some(-1000),
                Some((number, end)) => {
                    name.add_number(number, bytes.start..end);
                    taken = end;
                }
                None => name.add_word(word),
            }
        }
        name
    }

    fn add_number(&mut self, number: u32, bytes: Range<usize>) {
        self.unversioned += &format!("{number} ");
        if self.numbers.is_empty() {
            let in_digits = self.written[bytes.clone()].starts_with(|c: char| c.is_ascii_digit());
            let words = self.words.iter().map(|word| if is_chapter_word(word) { "chapter" } else { word });
            self.series = Some((words.collect::<Vec<_>>().join(" "), in_digits));
            self.numeral = bytes.clone();
        } else {
            let between = self.written[self.title_start..bytes.start].trim_matches(|c: char| !c.is_alphanumeric());
            let between = between.to_lowercase();
            if !(between.is_empty() || is_scene_word(&between) || is_chapter_word(&between) || is_part_word(&between)) {
                return;
            }
        }
        self.numbers.push(number);
        // The letter of `02a`.
        let mut rest = self.written[bytes.end..].chars();
        let has_letter =
            rest.next().is_some_and(|c| c.is_ascii_lowercase()) && !rest.next().is_some_and(char::is_alphanumeric);
        self.title_start = bytes.end + usize::from(has_letter);
    }

    fn add_word(&mut self, word: &str) {
        let shifts = [("older", -1000), ("newer", if word == "final" { 2000 } else { 1000 }), ("draft", -1)];
        match shifts.into_iter().find(|(class, _)| is_a(class, word)) {
            Some((_, shift)) => self.version = Some(self.version.unwrap_or(0) + shift),
            None => self.unversioned += &format!("{word} "),
        }
        self.words.push(word.into());
    }

    pub fn has(&self, class: &str) -> bool {
        self.words.iter().any(|word| is_a(class, word))
    }

    /// Whether it has a word of one of these classes, and nothing else but fillers.
    pub fn has_only(&self, classes: &[&str]) -> bool {
        let is_one = |word: &String| classes.iter().any(|class| is_a(class, word));
        let says_nothing = |word: &String| is_a("filler", word) || is_a("book", word) || is_a("draft", word);
        self.words.iter().any(is_one) && self.words.iter().all(|word| is_one(word) || says_nothing(word))
    }

    /// Whether all of it is one entry of a class, whatever follows a dot or a hyphen: `LICENSE-MIT`, `README.fr`.
    pub fn is(&self, class: &str) -> bool {
        let whole = self.written.to_lowercase();
        let is_shouted = !self.written.starts_with(char::is_lowercase) && !self.written[..].contains(' ');
        let first = self.written.split(['-', '_', '.']).next().unwrap_or_default();
        is_a(class, &whole.replace(' ', "-"))
            || is_shouted && !first.contains(char::is_lowercase) && is_a(class, &first.to_lowercase())
    }

    fn counts(&self, is_word: fn(&str) -> bool) -> bool {
        let prefix = self.series.as_ref().map_or("", |(words, _)| words);
        let after = self.title().to_lowercase();
        let label = &self.written[..self.title_start];
        prefix.rsplit(' ').next().is_some_and(is_word)
            || self.series.is_some() && is_word(&after)
            || tokens(label).into_iter().any(|bytes| is_word(&label[bytes].to_lowercase()))
    }

    /// `chapter-03`, `03_Chapter`, `01-chapter-one`, `prologue`.
    pub fn is_chapter(&self) -> bool {
        self.counts(is_chapter_word) || self.end() != 0 || self.is_interlude()
    }

    pub fn is_part(&self) -> bool {
        self.counts(|word| is_part_word(word) || matches!(word, "arc" | "vol" | "season"))
            && !self.counts(is_chapter_word)
    }

    pub fn is_scene(&self) -> bool {
        self.counts(is_scene_word)
    }

    fn first_word(&self) -> &str {
        self.words.iter().find(|word| !is_chapter_word(word) && !is_a("filler", word)).map_or("", String::as_str)
    }

    pub fn is_interlude(&self) -> bool {
        heading::is_interlude_word(self.first_word())
    }

    /// -1 for a prologue, 1 for an epilogue.
    pub fn end(&self) -> i8 {
        heading::end_named_by(self.first_word())
    }

    /// -2 for front matter, 2 for back matter.
    pub fn matter(&self) -> Option<i8> {
        let is_notes = self.words.last().is_some_and(|word| word.starts_with("note")) && !self.has("back");
        let is_named = heading::names_matter(&self.title()) || heading::names_matter(&self.words.join(" "));
        let is_worded = self.has_only(&["front", "back"]) && !self.counts(is_chapter_word);
        ((is_named || is_worded) && !is_notes).then(|| if self.has("back") { 2 } else { -2 })
    }

    /// What follows its numbers, as words.
    pub fn title(&self) -> String {
        in_words(self.written[self.title_start..].trim_start_matches([' ', '-', '_', '.', ':', '—', '–', ')']))
    }

    /// It as a heading: “Chapter 3: The Ford”. A number that only gives the order reads “1.”.
    pub fn heading(&self) -> String {
        let title = self.title();
        let prefix = self.series.as_ref().map_or("", |(words, _)| words.as_str());
        let label = &self.written[..self.title_start];
        let last_number = self.numbers.last().copied().unwrap_or(0);
        let with_title = |label: String| if title.is_empty() { label } else { format!("{label}: {title}") };
        if self.series.is_none()
            || prefix.is_empty() && !self.written.starts_with(|c: char| c.is_ascii_digit()) && !title.is_empty()
        {
            in_words(&self.written)
        } else if heading_kind(&title) != HeadingKind::Title && !title.starts_with(|c: char| c.is_ascii_digit()) {
            title
        } else if self.counts(is_chapter_word) {
            let number = if prefix.ends_with("chapter") { self.numbers[0] } else { last_number };
            if is_chapter_word(&title.to_lowercase()) {
                format!("Chapter {number}")
            } else {
                with_title(format!("Chapter {number}"))
            }
        } else if self.is_part() || self.is_interlude() {
            let word = self.words.first().map_or(String::new(), |word| capitalise(word));
            with_title(if label.contains(' ') && !prefix.is_empty() {
                label.into()
            } else {
                format!("{word} {last_number}")
            })
        } else if title.is_empty() {
            String::new()
        } else if prefix.is_empty() || !label.contains(' ') {
            format!("1. {title}")
        } else {
            self.written.clone()
        }
    }
}

/// `the-old_mill` as “The Old Mill”. A name that has spaces is left as it was typed.
pub fn in_words(name: &str) -> String {
    const SMALL: [&str; 11] = ["a", "an", "and", "at", "for", "in", "of", "on", "or", "the", "to"];
    if name.contains(' ') {
        return capitalise(&one_line(name));
    }
    let word = |word: &str| if SMALL.contains(&word) { word.to_owned() } else { capitalise(word) };
    capitalise(&name.split(['-', '_']).filter(|word| !word.is_empty()).map(word).collect::<Vec<_>>().join(" "))
}
