//! An author's voice as figures, and how far a piece of prose is from it.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::ledger::Writing;
use crate::manuscript::{Manuscript, sentence_ends};

const FUNCTION_WORDS: [&str; 24] = [
    "the", "and", "of", "to", "a", "in", "that", "it", "with", "as", "for", "but", "not", "at", "on", "which", "so",
    "by", "from", "all", "very", "like", "then", "or",
];
/// The rate of each mark is counted, under its name.
const MARKS: [(&str, &[&str]); 6] = [
    ("commas", &[","]),
    ("semicolons", &[";"]),
    ("colons", &[":"]),
    ("dashes", &["—", "--", " – "]),
    ("exclamation marks", &["!"]),
    ("question marks", &["?"]),
];
/// In words. The author's prose is measured in lengths of this size, to learn how much it varies of itself.
const WINDOW: usize = 700;
const MOST_WINDOWS: usize = 60;
/// Less prose than this has no voice that can be measured.
const LEAST_WORDS: usize = 150;
/// The drift past which a draft gets a finding. docs/accuracy.md has how often it is passed.
pub const DRIFTS: f32 = 2.5;

#[derive(Clone, Debug, Default)]
pub struct Counts {
    pub words: usize,
    paragraphs: usize,
    sentences: usize,
    spoken: usize,
    marks: [usize; MARKS.len()],
    function_words: [usize; FUNCTION_WORDS.len()],
    /// In the narration: of "I", "you" and "he" or "she".
    persons: [usize; 3],
    /// In the narration: past and present.
    tenses: [usize; 2],
}

/// A figure, with the least that it is taken to vary by.
struct Figure {
    name: &'static str,
    value: f32,
    least_spread: f32,
}

impl Counts {
    pub fn of<'a>(paragraphs: impl IntoIterator<Item = &'a str>) -> Counts {
        let mut counts = Counts::default();
        for it in paragraphs {
            counts.add(it);
        }
        counts
    }

    fn add(&mut self, paragraph: &str) {
        self.paragraphs += 1;
        self.sentences += 1 + sentence_ends(paragraph, 0..paragraph.len()).count();
        for (count, (_, forms)) in self.marks.iter_mut().zip(MARKS) {
            *count += forms.iter().map(|form| paragraph.matches(form).count()).sum::<usize>();
        }
        let mut in_speech = false;
        for token in paragraph.split(|c: char| c.is_whitespace() || c == '—').flat_map(|it| it.split("--")) {
            let word = token.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
            let (opening, closing) =
                (token.trim_start_matches(['*', '_', '(']), token.trim_end_matches(['*', '_', ')', ',', '.', ';']));
            in_speech |= opening.starts_with(['“', '‘', '"', '«']) && opening.len() > 1;
            self.words += usize::from(!word.is_empty());
            self.spoken += usize::from(in_speech && !word.is_empty());
            if let Some(at) = FUNCTION_WORDS.iter().position(|it| *it == word) {
                self.function_words[at] += 1;
            }
            match word.as_str() {
                _ if in_speech => {}
                "i" | "my" | "me" => self.persons[0] += 1,
                "you" | "your" => self.persons[1] += 1,
                "he" | "she" | "his" | "her" | "him" => self.persons[2] += 1,
                "was" | "were" | "had" | "said" | "did" => self.tenses[0] += 1,
                "is" | "are" | "am" | "has" | "says" | "say" | "does" => self.tenses[1] += 1,
                _ => {}
            }
            let ends_single = closing.strip_suffix('’').is_some_and(|rest| !rest.ends_with(char::is_alphabetic));
            in_speech &= !(closing.ends_with(['”', '"', '»']) || ends_single);
        }
    }

    fn rate(&self, count: usize) -> f32 {
        1000.0 * count as f32 / self.words.max(1) as f32
    }

    fn figures(&self) -> Vec<Figure> {
        let each = |name, count: usize, share: f32| {
            let value = self.words as f32 / count.max(1) as f32;
            Figure { name, value, least_spread: value * share }
        };
        let spoken =
            Figure { name: "words in a hundred spoken", value: self.rate(self.spoken) / 10.0, least_spread: 15.0 };
        let marks = MARKS.iter().zip(self.marks).map(|((name, _), count)| Figure {
            name,
            value: self.rate(count),
            least_spread: 1.5 + self.rate(count) * 0.12,
        });
        [each("words a sentence", self.sentences, 0.12), each("words a paragraph", self.paragraphs, 0.25), spoken]
            .into_iter()
            .chain(marks)
            .collect()
    }

    pub fn person(&self) -> Option<&'static str> {
        let [first, second, third] = self.persons;
        match first + second + third {
            all if all < 8 => None,
            all if second * 3 > all && second > first => Some("second"),
            all if first * 5 > all => Some("first"),
            all if first * 25 < all => Some("third"),
            _ => None,
        }
    }

    pub fn tense(&self) -> Option<&'static str> {
        let [past, present] = self.tenses;
        (past >= 6 && past > 2 * present)
            .then_some("past")
            .or((present >= 6 && present > 2 * past).then_some("present"))
    }
}

#[derive(Clone, Debug)]
pub struct Voice {
    pub all: Counts,
    windows: Vec<Counts>,
    /// A few of the author's own paragraphs, typical in the length of their sentences.
    pub examples: Vec<String>,
}

pub struct Drift {
    /// About 1 for the author's own prose.
    pub distance: f32,
    /// The figures that are furthest out: "9 words a sentence against your 21".
    pub figures: Vec<String>,
}

/// Whether each chapter is mostly a model's, and the paragraphs that are the author's own.
pub fn authorship(book: &Manuscript, writing: &Writing) -> (Vec<bool>, Vec<u32>) {
    let marks: FxHashSet<u32> = writing.written.iter().flat_map(|it| crate::ledger::marks_in(&it.paragraphs)).collect();
    let (mut by_model, mut own) = (Vec::new(), Vec::new());
    for (at, chapter) in book.chapters.iter().enumerate() {
        let unmarked: Vec<u32> =
            chapter.paragraphs.clone().filter(|&at| marks.is_empty() || !marks.contains(&book.mark(at))).collect();
        let is_named = writing.written.iter().any(|it| it.chapter.as_ref() == Some(&chapter.id));
        let is_models = is_named || writing.draft == Some(at) || 2 * unmarked.len() < chapter.paragraphs.len();
        by_model.push(is_models);
        own.extend(unmarked.into_iter().filter(|_| !is_models));
    }
    (by_model, own)
}

impl Voice {
    /// From the sample and the author's own paragraphs, but for those of one chapter. `None` if that is too little.
    pub fn of(book: &Manuscript, writing: &Writing, without: Option<usize>) -> Option<Voice> {
        let (sample, (_, own)) = (Manuscript::of_prose(&writing.sample), authorship(book, writing));
        let own = own.into_iter().filter(|&at| Some(book.paragraphs[at as usize].chapter as usize) != without);
        let texts: Vec<&str> =
            (0..sample.paragraphs.len() as u32).map(|at| sample.text(at)).chain(own.map(|at| book.text(at))).collect();
        let mut size = 0;
        let windows: Vec<&[&str]> = texts
            .split_inclusive(|text| {
                size = if size >= WINDOW * 11 / 2 { 0 } else { size } + text.len();
                size >= WINDOW * 11 / 2
            })
            .collect();
        let windows: Vec<&[&str]> =
            windows.iter().step_by(windows.len().div_ceil(MOST_WINDOWS).max(1)).copied().collect();
        let all = Some(Counts::of(windows.concat())).filter(|it| it.words >= LEAST_WORDS)?;
        let examples = examples(&windows.concat(), &all);
        let windows =
            windows.iter().map(|it| Counts::of(it.iter().copied())).filter(|it| it.words >= WINDOW / 2).collect();
        Some(Voice { all, windows, examples })
    }

    /// Each chapter that is long enough to tell, with whether it is a model's. In a short book one chapter is much of the
    /// voice, so each is measured against the others.
    pub fn by_chapter(&self, book: &Manuscript, writing: &Writing) -> Vec<(usize, bool, Drift)> {
        let drift = |(at, by_model): (usize, bool)| {
            let own = Counts::of(book.chapters[at].paragraphs.clone().map(|at| book.text(at)));
            let others =
                if book.chapters.len() > MOST_WINDOWS { None } else { Some(Voice::of(book, writing, Some(at))?) };
            Some((at, by_model, others.as_ref().unwrap_or(self).drift(&own)?))
        };
        authorship(book, writing).0.into_par_iter().enumerate().filter_map(drift).collect()
    }

    /// The figures, for a person or a model to read.
    pub fn describe(&self) -> String {
        let (all, figures) = (&self.all, self.all.figures());
        let told = [all.person().map(|it| format!("{it} person")), all.tense().map(|it| format!("{it} tense"))];
        let sizes = figures[..3].iter().map(|it| format!("{:.0} {}", it.value, it.name));
        let marks: Vec<String> = figures[3..].iter().map(|it| format!("{:.0} {}", it.value, it.name)).collect();
        let words = FUNCTION_WORDS
            .iter()
            .zip(all.function_words)
            .filter(|(it, _)| ["and", "of", "but", "that", "as", "which", "very", "like", "then"].contains(it));
        let words: Vec<String> = words.map(|(word, count)| format!("{:.0} “{word}”", all.rate(count))).collect();
        let first = told.into_iter().flatten().chain(sizes).collect::<Vec<_>>().join("; ");
        format!(
            "{}.\nIn 1,000 words: {}; {}.",
            crate::manuscript::capitalise(&first),
            marks.join(", "),
            words.join(", ")
        )
    }

    /// How far a figure is from the author's, in units of how much the author's own varies. With few windows to tell
    /// that by, it is taken to vary more.
    fn departure(&self, value: f32, usual: f32, least_spread: f32, own: impl Iterator<Item = f32>) -> f32 {
        let (count, squares) =
            own.fold((0.0f32, 0.0), |(count, squares), it| (count + 1.0, squares + (it - usual).powi(2)));
        let spread = (squares / (count - 1.0).max(1.0)).sqrt().max(least_spread * (1.0 + 2.0 / (count + 1.0)));
        (value - usual).abs() / spread.max(f32::EPSILON)
    }

    /// `None` for a text too short to tell.
    pub fn drift(&self, text: &Counts) -> Option<Drift> {
        let (usual, windows) = (self.all.figures(), self.windows.iter().map(Counts::figures).collect::<Vec<_>>());
        let departure = |(at, own): (usize, Figure)| {
            let far = self.departure(
                own.value,
                usual[at].value,
                usual[at].least_spread,
                windows.iter().map(|it| it[at].value),
            );
            let unit = if at >= 3 { " in 1,000 words" } else { "" };
            (far, format!("{:.0} {}{unit} against your {:.0}", own.value, own.name, usual[at].value))
        };
        let mut all: Vec<(f32, String)> = text.figures().into_iter().enumerate().map(departure).collect();
        let word = |at: usize| {
            let rate = |it: &Counts| it.rate(it.function_words[at]);
            (
                self.departure(
                    rate(text),
                    rate(&self.all),
                    1.0 + rate(&self.all).sqrt() * 0.8,
                    self.windows.iter().map(rate),
                ),
                at,
            )
        };
        let words: Vec<(f32, usize)> = (0..FUNCTION_WORDS.len()).map(word).collect();
        let (_, oddest) = words.iter().copied().max_by(|a, b| a.0.total_cmp(&b.0))?;
        let [here, there] = [text, &self.all].map(|it| it.rate(it.function_words[oddest]));
        let diction = 2.0 * words.iter().map(|it| it.0).sum::<f32>() / words.len() as f32;
        all.push((diction, format!("{here:.0} “{}” in 1,000 words against your {there:.0}", FUNCTION_WORDS[oddest])));
        let told = [("person", text.person(), self.all.person()), ("tense", text.tense(), self.all.tense())];
        let changed = told
            .into_iter()
            .filter_map(|(what, here, there)| here.zip(there).filter(|(a, b)| a != b).map(|it| (what, it)));
        all.extend(changed.map(|(what, (here, there))| (6.0, format!("{here} {what} against your {there}"))));
        all.sort_by(|a, b| b.0.total_cmp(&a.0));
        // A short text varies more by chance than a window does.
        let distance = all.iter().take(3).map(|it| it.0.min(6.0)).sum::<f32>() / 3.0
            * (text.words as f32 / (2 * WINDOW) as f32).min(1.0).sqrt();
        (text.words >= LEAST_WORDS)
            .then(|| Drift { distance, figures: all.into_iter().take(3).map(|it| it.1).collect() })
    }
}

/// From early, the middle and late: narration, speech and narration again, where the prose has them.
fn examples(paragraphs: &[&str], all: &Counts) -> Vec<String> {
    let sentence = |it: &Counts| it.words as f32 / it.sentences.max(1) as f32;
    let best = |(at, part): (usize, &[&str])| {
        let oddness = |text: &&&str| {
            let own = Counts::of([**text]);
            let is_wanted = (own.spoken > 0) == (at == 1);
            ((sentence(&own) - sentence(all)).abs() * 10.0) as usize
                + text.len().abs_diff(380) / 4
                + if is_wanted { 0 } else { 200 }
        };
        let text = part.iter().step_by(part.len() / 100 + 1).min_by_key(oddness)?;
        let end = sentence_ends(text, 0..text.floor_char_boundary(600)).last().filter(|_| text.len() > 600);
        Some(crate::manuscript::one_line(&text[..end.map_or(text.floor_char_boundary(600), |it| it.0)]))
    };
    paragraphs.chunks(paragraphs.len().div_ceil(3).max(1)).enumerate().filter_map(best).collect()
}
