//! The macros of character cards and lore, such as `{{char}}` and `{{roll:d6}}`.

use std::hash::{Hash, Hasher};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Macros {
    pub character: String,
    pub player: String,
    pub persona: String,
    pub seed: u32,
}

/// A number that depends on nothing else, so that the same page always gets the same prompt.
pub fn dice(seed: u32, about: impl Hash) -> u64 {
    let mut hasher = rustc_hash::FxHasher::default();
    (seed, about).hash(&mut hasher);
    fastrand::Rng::with_seed(hasher.finish()).u64(..)
}

impl Macros {
    /// `None` for a macro that is not known, which is then left as it is.
    fn value(&self, inner: &str, turn: usize, place: usize) -> Option<String> {
        let (name, rest) = inner.split_once([':', ' ']).unwrap_or((inner, ""));
        let pick = |turn: usize| {
            let listed = rest.strip_prefix(':').map(|it| it.split("::").map(String::from).collect());
            let choices: Vec<String> = listed.unwrap_or_else(|| {
                rest.replace("\\,", "\0").split(',').map(|it| it.trim().replace('\0', ",")).collect()
            });
            choices[dice(self.seed, (inner, turn, place)) as usize % choices.len()].clone()
        };
        Some(match name.to_lowercase().as_str() {
            _ if inner.starts_with("//") => String::new(),
            "char" | "bot" => self.character.clone(),
            "user" => self.player.clone(),
            "persona" => self.persona.clone(),
            "newline" => "\n".into(),
            "comment" | "hidden_key" | "trim" | "noop" | "original" => String::new(),
            "random" => pick(turn),
            "pick" => pick(0),
            "reverse" => rest.chars().rev().collect(),
            "roll" => {
                let rest = rest.trim_start_matches(':').trim().to_lowercase();
                let (throw, bonus) = rest.split_once('+').unwrap_or((&rest, "0"));
                let (count, sides) = throw.split_once('d').unwrap_or(("", throw));
                let (count, sides) =
                    (count.parse::<u8>().unwrap_or(1), u64::from(sides.parse::<std::num::NonZeroU32>().ok()?.get()));
                let total: u64 = (0..count).map(|die| 1 + dice(self.seed, (inner, turn, place, die)) % sides).sum();
                (total + u64::from(bonus.parse::<u32>().ok()?)).to_string()
            }
            _ => return None,
        })
    }

    /// The innermost first, in one pass, so that no value can expand for ever.
    pub fn expand(&self, text: &str, turn: usize) -> String {
        let (mut done, mut open, mut rest) = (String::new(), Vec::new(), text);
        while let Some(next) = rest.chars().next() {
            let has = |word: &str| rest.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word));
            let old_form = [("<bot>", &self.character), ("<char>", &self.character), ("<user>", &self.player)]
                .into_iter()
                .find(|it| has(it.0));
            let closes = open.last().filter(|_| has("}}")).copied();
            let value = closes.and_then(|start: usize| self.value(done[start + 2..].trim(), turn, start));
            let (written, taken) = match (old_form, closes.zip(value)) {
                (Some((word, name)), _) => (name.clone(), word.len()),
                (_, Some((start, value))) => {
                    done.truncate(start);
                    (value, 2)
                }
                _ if has("{{") || has("}}") => (rest[..2].into(), 2),
                _ => (String::from_iter((next != '\r').then_some(next)), next.len_utf8()),
            };
            open.extend(has("{{").then_some(done.len()));
            done += &written;
            open.truncate(open.len() - usize::from(closes.is_some()));
            rest = &rest[taken..];
        }
        done
    }
}
