//! The macros of character cards and lore, such as `{{char}}` and `{{roll:d6}}`.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use crate::ledger::{CharacterCard, Play};

/// In bytes, of what macros may add to one text.
const MOST_ADDED: usize = 1 << 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Macros {
    pub character: String,
    pub player: String,
    pub persona: String,
    pub seed: u32,
    /// The card's own texts, by their macros' names.
    fields: BTreeMap<&'static str, String>,
}

/// Variables last only through the one text that sets them.
type Variables = BTreeMap<String, String>;

fn variable(name: &str, arguments: &[&str], variables: &mut Variables) -> Option<String> {
    let (key, given) = (arguments.first()?.to_string(), arguments.get(1).copied().unwrap_or_default());
    let old = variables.get(&key).cloned().unwrap_or_default();
    let sum = |by: i64| old.parse().unwrap_or(0i64).saturating_add(by).to_string();
    let (new, is_shown) = match name.replace("global", "").as_str() {
        "getvar" => return Some(old),
        "setvar" => (given.into(), false),
        "addvar" => (given.parse().map_or(given.into(), sum), false),
        "incvar" => (sum(1), true),
        "decvar" => (sum(-1), true),
        _ => return None,
    };
    variables.insert(key, new.clone());
    Some(if is_shown { new } else { String::new() })
}

/// What follows an opening `{{`, split at the `}}` that closes it.
fn split_at_close(text: &str) -> Option<(&str, &str)> {
    let is_close = |at: &usize| text[..*at].matches("{{").count() == text[..*at].matches("}}").count();
    let at = text.match_indices("}}").map(|(at, _)| at).take(20).find(is_close)?;
    Some((&text[..at], &text[at + 2..]))
}

/// Keeps the branch of each `{{#if …}}…{{/if}}` that holds, the innermost first. Those that turn on a script are
/// most often a choice of openings, so only the first of them is kept.
fn choose_branches(mut text: String) -> String {
    let mut has_scripted = false;
    while let Some(end) =
        ["{{/if}}", "{{/}}"].iter().filter_map(|it| text.find(it).map(|at| at..at + it.len())).min_by_key(|it| it.start)
    {
        let Some(start) = ["{{#if", "{{if "].iter().filter_map(|it| text[..end.start].rfind(it)).max() else { break };
        let Some((condition, body)) = split_at_close(&text[start + 5..end.start]) else { break };
        let (then, otherwise) = body.split_once("{{else}}").or(body.split_once("{{:else}}")).unwrap_or((body, ""));
        let holds = if condition.contains("{{") {
            !std::mem::replace(&mut has_scripted, true)
        } else {
            !["", "0", "false", "null", "off"].contains(&condition.trim_start_matches("_pure").trim())
        };
        let kept = if holds { then } else { otherwise }.to_owned();
        text.replace_range(start..end.end, &kept);
    }
    text
}

/// A number that depends on nothing else, so that the same page always gets the same prompt.
pub fn dice(seed: u32, about: impl Hash) -> u64 {
    let mut hasher = rustc_hash::FxHasher::default();
    (seed, about).hash(&mut hasher);
    fastrand::Rng::with_seed(hasher.finish()).u64(..)
}

impl Macros {
    pub fn new(character: &str, card: &CharacterCard, play: &Play) -> Macros {
        let (player, persona) = (play.player.clone(), play.persona.clone());
        let mut macros =
            Macros { character: character.into(), player, persona, seed: play.seed, fields: BTreeMap::new() };
        let fields = [
            ("description", &card.description),
            ("personality", &card.personality),
            ("scenario", &card.scenario),
            ("mesexamples", &card.examples),
            ("chardepthprompt", &card.note.0),
            ("creatornotes", &card.creator_notes),
        ];
        macros.fields = fields.into_iter().map(|(name, text)| (name, macros.expand(text, 0))).collect();
        macros
    }

    /// The names of the macros in a text that are not known.
    pub fn unknown_in(&self, text: &str) -> Vec<String> {
        let name =
            |rest: &str| Some(rest.split_once("}}")?.0.trim().split([':', ' ']).next()?.chars().take(20).collect());
        let is_branching = |name: &String| ["#if", "#if_pure", "if", "else", "/if", "/", ""].contains(&name.as_str());
        self.filled_in(text, 0).split("{{").skip(1).filter_map(name).filter(|name| !is_branching(name)).collect()
    }

    /// `None` for a macro that is not known, which is then left as it is.
    fn value(&self, inner: &str, turn: usize, place: usize, variables: &mut Variables) -> Option<String> {
        let (name, rest) = inner.split_once([':', ' ']).unwrap_or((inner, ""));
        let pick = |turn: usize| {
            let listed = rest.strip_prefix(':').map(|it| it.split("::").map(String::from).collect());
            let choices: Vec<String> = listed.unwrap_or_else(|| {
                rest.replace("\\,", "\0").split(',').map(|it| it.trim().replace('\0', ",")).collect()
            });
            choices[dice(self.seed, (inner, turn, place)) as usize % choices.len()].clone()
        };
        let arguments: Vec<&str> = rest.trim_start_matches(':').split("::").map(str::trim).collect();
        Some(match name.to_lowercase().as_str() {
            name if self.fields.contains_key(name) => self.fields[name].clone(),
            name if name.ends_with("var") => variable(name, &arguments, variables)?,
            name @ ("equal" | "not_equal" | "notequal") => {
                u8::from((arguments.first() == arguments.get(1)) == (name == "equal")).to_string()
            }
            _ if inner.starts_with("//") => String::new(),
            "char" | "bot" => self.character.clone(),
            "user" => self.player.clone(),
            "persona" => self.persona.clone(),
            "newline" => "\n".into(),
            "comment" | "hidden_key" | "trim" | "noop" | "original" | "outlet" => String::new(),
            "random" => pick(turn),
            "pick" => pick(0),
            "reverse" => rest.chars().rev().collect(),
            "roll" => {
                let rest = rest.trim_start_matches(':').trim().to_lowercase();
                let rest = rest.replace(' ', "");
                let (throw, bonus) = rest.find(['+', '-']).map_or((&*rest, "0"), |at| rest.split_at(at));
                let (count, sides) = throw.split_once('d').unwrap_or(("", throw));
                let (count, sides) =
                    (count.parse::<u8>().unwrap_or(1), u64::from(sides.parse::<std::num::NonZeroU32>().ok()?.get()));
                let total: u64 = (0..count).map(|die| 1 + dice(self.seed, (inner, turn, place, die)) % sides).sum();
                (total as i64 + i64::from(bonus.parse::<i32>().ok()?)).to_string()
            }
            _ => return None,
        })
    }

    pub fn expand(&self, text: &str, turn: usize) -> String {
        choose_branches(self.filled_in(text, turn))
    }

    /// The innermost first, in one pass, so that no value can expand for ever.
    fn filled_in(&self, text: &str, turn: usize) -> String {
        let (mut done, mut open, mut rest) = (String::new(), Vec::new(), text);
        let mut variables = Variables::new();
        while let Some(next) = rest.chars().next() {
            let has = |word: &str| rest.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word));
            let old_form = [("<bot>", &self.character), ("<char>", &self.character), ("<user>", &self.player)]
                .into_iter()
                .find(|it| has(it.0));
            let closes = open.last().filter(|_| has("}}")).copied();
            let value =
                closes.and_then(|start: usize| self.value(done[start + 2..].trim(), turn, start, &mut variables));
            let value = value.filter(|value| done.len() + value.len() <= text.len() + MOST_ADDED);
            let (written, taken) = match (old_form, closes.zip(value)) {
                (Some((word, name)), _) => (name.clone(), word.len()),
                (_, Some((start, value))) => {
                    done.truncate(start);
                    (value, 2)
                }
                _ if has("{{") || has("}}") => (rest[..2].into(), 2),
                _ => (String::from_iter((next != '\r').then_some(next)), next.len_utf8()),
            };
            if has("{{") {
                open.push(done.len());
            }
            done += &written;
            open.truncate(open.len() - usize::from(closes.is_some()));
            rest = &rest[taken..];
        }
        done
    }
}
