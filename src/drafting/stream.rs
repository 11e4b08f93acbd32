//! A model's prose on its way in: saved as it arrives, tidied, and never paid for twice.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use super::refusal::is_refusal;
use super::{Ending, Watcher};
use crate::ledger::{Hesitation, Hesitations};
use crate::llm::{Failure, FailureKind, Memory, Meter, Reply, Token};
use crate::manuscript::{
    count_words, counted, diff, ends_sentence, is_scene_break, one_line, printable, sentence_ends, small_number,
};
use crate::project::Folder;

const SAVE_EVERY: Duration = Duration::from_millis(200);
/// How a chat model starts when it speaks for itself before the story.
const PREFACES: [&str; 6] = ["Sure", "Certainly", "Of course", "Here is", "Here's", "Here’s"];
/// And how it starts a last line of its own.
const SIGN_OFFS: [&str; 3] = ["Let me know if", "Would you like me to", "I hope this"];
const CUT_OFF: &str = "the reply stops short, at the model's length limit. Raise `max_output` for more";
const MOST_HESITATIONS: usize = 12;

#[derive(Clone, Debug, Default)]
pub struct Arrived {
    pub text: String,
    /// With any reasoning and tokens, if it has just come and reached an end.
    raw: Option<String>,
    pub is_whole: bool,
    /// The model reached its length limit, and was not stopped or cut off from us.
    pub is_cut_off: bool,
    pub is_stopped: bool,
    pub failure: Option<Failure>,
}

impl Arrived {
    /// A reply with no words is a failure, not a finished text.
    pub fn ending(&self, text: &str) -> Ending {
        match &self.failure {
            Some(failure) => Ending::Failed(failure.clone()),
            None if text.trim().is_empty() && (self.is_whole || self.is_cut_off) => Ending::Failed(Failure::new(
                FailureKind::Malformed,
                "the model's reply had no text. If it reasons first, raise `max_output`",
            )),
            None if self.is_stopped => Ending::Stopped,
            None => Ending::Done,
        }
    }

    /// What a model says in refusing is not the story.
    pub fn story(&self) -> &str {
        if self.failure.as_ref().is_some_and(|it| it.kind == FailureKind::Declined) { "" } else { &self.text }
    }

    /// If the reply had words that are not among those `used`, keeps all of it and has the author told.
    pub fn account_for(&self, used: &str, folder: &Folder, meter: &Meter) {
        let reply = self.raw.as_ref().unwrap_or(&self.text);
        let words_of = |text: &str| {
            let words = text.split_whitespace().filter(|word| word.contains(char::is_alphanumeric));
            words
                .map(|word| word.trim_matches(['>', '“', '”']).chars().map(printable).collect::<String>() + " ")
                .collect::<String>()
        };
        let (all, used) = (words_of(reply), words_of(used));
        let edits = diff::edits(&all, &used);
        let cuts: Vec<&str> = edits.iter().map(|it| all[it.bytes.clone()].trim()).filter(|it| !it.is_empty()).collect();
        let Some(first) = cuts.first() else { return };
        let count = counted(cuts.iter().map(|cut| count_words(cut).max(1)).sum(), "word");
        let start = first[..first.floor_char_boundary(24)].trim_end_matches([' ', '.', ',']);
        let kept = match folder.keep_cut_reply(reply) {
            Ok(path) => format!("“Replies that were cut” in the palette has it whole, as does {}", path.display()),
            Err(error) => format!("It could not be kept: {error}"),
        };
        meter.remark_on_reply(format!("the reply was cut by {count}, from “{start}…”. {kept}"));
    }

    pub fn tell_if_cut_off(&self, meter: &Meter) {
        if self.is_cut_off {
            meter.remark_on_reply(CUT_OFF.into());
        }
    }

    /// The key, unless nothing came of it here. What is under it may then be another process's.
    pub fn spent(&self, key: String) -> Option<String> {
        (!self.text.is_empty()).then_some(key)
    }
}

/// Prose as a chapter holds it: a paragraph to a line, with nothing that could start another chapter.
pub fn tidied(text: &str) -> String {
    let text: String = text.replace("\r\n", "\n").chars().map(|c| if c == '\n' { c } else { printable(c) }).collect();
    let is_heading = |line: &str| {
        let bare = line.trim_matches(['*', '_', '#', ' ']).to_lowercase();
        let mut words = bare.split([' ', ':', '.', ',']);
        let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        let is_number = !second.is_empty()
            && (second.chars().all(|c| c.is_ascii_digit() || "ivxl".contains(c)) || small_number(second).is_some());
        let names_a_chapter =
            matches!(first, "chapter" | "part") && is_number || matches!(&*bare, "prologue" | "epilogue");
        line.starts_with('#')
            || names_a_chapter && bare.len() < 80 && (!ends_sentence(&bare) || bare.split(' ').count() <= 2)
    };
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("```"));
    let is_preface = |line: &str| line.ends_with(':') && PREFACES.iter().any(|words| line.starts_with(words));
    let lines = lines.enumerate().filter(|(at, line)| *at > 0 || !is_preface(line)).map(|(_, line)| line);
    let mut blocks: Vec<&str> =
        lines.map(|line| if is_heading(line) || is_scene_break(line) { "* * *" } else { line }).collect();
    if matches!(blocks[..], [.., "* * *", last] if SIGN_OFFS.iter().any(|words| last.trim_start_matches(['*', '_']).starts_with(words)))
    {
        blocks.pop();
    }
    blocks.dedup_by(|a, b| *a == "* * *" && a == b);
    blocks.join("\n\n").trim_start_matches("* * *").trim_end_matches("* * *").trim().into()
}

/// The sentences whose tokens the model was far less sure of than is usual in this piece.
fn hesitations(model: &str, tokens: &[Token]) -> Option<Hesitations> {
    let text: String = tokens.iter().map(|token| token.text.as_str()).collect();
    let mut ends: Vec<usize> = sentence_ends(&text, 0..text.len())
        .map(|it| it.0)
        .chain(text.match_indices('\n').map(|it| it.0))
        .chain([text.len()])
        .collect();
    ends.sort_unstable();
    let (mut sentences, mut start, mut reached, mut tokens) = (Vec::new(), 0, 0, tokens.iter());
    for end in ends {
        let own: Vec<f32> = std::iter::from_fn(|| {
            (reached < end).then(|| tokens.next()).flatten().inspect(|it| reached += it.text.len())
        })
        .map(|it| it.entropy)
        .collect();
        let quote = one_line(&text[std::mem::replace(&mut start, end)..end]);
        if own.len() >= 5 {
            sentences.push(Hesitation { quote, entropy: f64::from(own.iter().sum::<f32>()) / own.len() as f64 });
        }
    }
    let count = Some(sentences.len() as f64).filter(|count| *count >= 4.0)?;
    let mean = sentences.iter().map(|it| it.entropy).sum::<f64>() / count;
    let spread = (sentences.iter().map(|it| (it.entropy - mean).powi(2)).sum::<f64>() / count).sqrt();
    sentences.retain(|it| it.entropy > mean + (1.3 * spread).max(0.15));
    sentences.sort_by(|a, b| b.entropy.total_cmp(&a.entropy));
    sentences.truncate(MOST_HESITATIONS);
    let rounded = |entropy: f64| (entropy * 100.0).round() / 100.0;
    for it in &mut sentences {
        it.entropy = rounded(it.entropy);
    }
    (!sentences.is_empty()).then(|| Hesitations { model: model.into(), entropy: rounded(mean), sentences })
}

/// `model` is blank for text that is not the story's. `key` is made from all that the request depends on. What an earlier run got for it, whole or not, is given instead.
pub async fn receive(
    folder: &Folder,
    key: &str,
    model: &str,
    watcher: &dyn Watcher,
    show: &dyn Fn(&str),
    request: impl AsyncFnOnce(&dyn Fn(&str)) -> Result<Reply, Failure>,
) -> Arrived {
    let mut pen = folder.take_pen();
    while pen.is_none() {
        watcher.status("Waiting for another window to finish its request");
        if watcher.unless_stopped(Box::pin(tokio::time::sleep(SAVE_EVERY))).await {
            return Arrived { is_stopped: true, ..Arrived::default() };
        }
        pen = folder.take_pen();
    }
    if let Some(text) = folder.recall(key) {
        return Arrived { text, is_whole: true, ..Arrived::default() };
    } else if let Some(text) = folder.partial(key).filter(|it| !it.trim().is_empty()) {
        return Arrived { text, ..Arrived::default() };
    }
    let (so_far, is_new, outcome) = (RefCell::new(String::new()), Cell::new(false), RefCell::new(None));
    let (has_begun, pass_on) = (Cell::new(false), || {
        if is_new.take() {
            folder.keep_partial(key, &so_far.borrow());
            show(&so_far.borrow());
        }
    });
    let on_text = |text: &str| {
        so_far.replace(text.into());
        is_new.set(true);
        // The first words go at once, and the rest by the clock.
        (!has_begun.replace(true)).then(pass_on);
    };
    let tick = async {
        loop {
            tokio::time::sleep(SAVE_EVERY).await;
            pass_on();
        }
    };
    let work = async {
        tokio::select! { reply = request(&on_text) => drop(outcome.replace(Some(reply))), () = tick => {} }
    };
    watcher.unless_stopped(Box::pin(work)).await;
    pass_on();
    match outcome.into_inner() {
        Some(Ok(Reply { text, raw, .. })) if is_refusal(&text) => {
            let failure = Failure::new(FailureKind::Declined, format!("the model refused: “{}”", one_line(&text)));
            Arrived { text, raw: Some(raw), failure: Some(failure), ..Arrived::default() }
        }
        Some(Ok(Reply { text, raw, is_cut_off, tokens })) => {
            if !model.is_empty() {
                watcher.tokens(&tokens);
            }
            if !model.is_empty()
                && let Some(it) = &hesitations(model, &tokens)
            {
                let _ = folder.store_work(it);
            }
            if !is_cut_off && !text.is_empty() {
                folder.keep(key, &text);
            }
            Arrived { text, raw: Some(raw), is_whole: !is_cut_off, is_cut_off, ..Arrived::default() }
        }
        stopped => Arrived {
            text: so_far.into_inner(),
            is_stopped: stopped.is_none(),
            failure: stopped.and_then(Result::err),
            ..Arrived::default()
        },
    }
}
