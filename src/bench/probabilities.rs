//! How sure a model was of its words where it went wrong, against the whole of its story.

use serde::{Deserialize, Serialize};

use crate::llm::Token;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Sums {
    pub tokens: usize,
    pub entropy: f64,
    pub log_probability: f64,
    pub probability: f64,
}

impl std::iter::Sum for Sums {
    fn sum<I: Iterator<Item = Sums>>(all: I) -> Sums {
        all.fold(Sums::default(), |a, b| Sums {
            tokens: a.tokens.saturating_add(b.tokens),
            entropy: a.entropy + b.entropy,
            log_probability: a.log_probability + b.log_probability,
            probability: a.probability + b.probability,
        })
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Probabilities {
    pub whole: Sums,
    pub errors: Sums,
}

/// Servers split other characters over tokens, so only these are matched.
fn letters(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().filter(u8::is_ascii_alphanumeric)
}

/// The tokens of each passage, where it was last written. So those of a draft that was thrown away count for nothing.
fn sums<'a>(tokens: &[Token], passages: impl Iterator<Item = &'a str>) -> Sums {
    let (text, owners): (Vec<u8>, Vec<usize>) =
        tokens.iter().enumerate().flat_map(|(at, it)| letters(&it.text).map(move |byte| (byte, at))).unzip();
    let mut is_in = vec![false; tokens.len()];
    for passage in passages.map(|it| letters(it).collect::<Vec<_>>()).filter(|it| !it.is_empty()) {
        if let Some(at) = memchr::memmem::rfind(&text, &passage) {
            is_in[owners[at]..=owners[at + passage.len() - 1]].fill(true);
        }
    }
    let own = |it: &Token| Sums {
        tokens: 1,
        entropy: it.entropy.into(),
        log_probability: it.log_probability.into(),
        probability: f64::from(it.log_probability).exp(),
    };
    tokens.iter().zip(is_in).filter(|it| it.1).map(|it| own(it.0)).sum()
}

impl Probabilities {
    /// `log` has a line of tokens for each reply. `None` if none was recorded.
    pub fn of(log: &str, story: &str, errors: &[&str]) -> Option<Probabilities> {
        let tokens: Vec<Token> =
            log.lines().flat_map(|line| serde_json::from_str::<Vec<Token>>(line).unwrap_or_default()).collect();
        Some(Probabilities { whole: sums(&tokens, story.lines()), errors: sums(&tokens, errors.iter().copied()) })
            .filter(|it| it.whole.tokens > 0)
    }
}
