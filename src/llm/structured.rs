//! A reply that must be data: found in whatever surrounds it, repaired, checked, and asked for again if need be.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Client, Failure, FailureKind, Request, Schema};
use crate::manuscript::pattern;

const ASKS: usize = 3;

/// Words around an empty answer which show that it is only an example or an excuse, and the remains of other JSON.
static HEDGES: LazyLock<Regex> = LazyLock::new(|| {
    let words = "example|template|the format|the schema|would|but|however|sorry|can['’]t|cannot|unable";
    pattern(&format!(r#"(?i)(?:^|[^a-z])(?:{words})(?:$|[^a-z])|" *: *["\[]"#))
});

/// Keeps replies that have been paid for, by a key that the caller makes from what they depend on.
pub trait Memory {
    fn recall(&self, key: &str) -> Option<String>;
    fn keep(&self, key: &str, reply: &str);
}

/// Mends the usual slips: bare names, single quotes, a last comma, and line ends or quotation marks inside a string.
/// It closes nothing, so a reply that has lost its end stays unusable. Written here because the `jsonrepair` crate can
/// loop until memory runs out.
fn repaired(text: &str) -> Option<Value> {
    let (mut json, mut open) = (String::new(), None::<char>);
    let mut chars = text.char_indices().peekable();
    while let Some((at, own)) = chars.next() {
        let rest = text[at + own.len_utf8()..].trim_start();
        let after_comma = || rest.strip_prefix(',').map(str::trim_start);
        let ends_string = || {
            let is_name = |it: &str| it.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_').starts_with(':');
            rest.starts_with([':', '}', ']'])
                || after_comma().is_some_and(|it| it.starts_with(['"', '\'', '}', ']']) || is_name(it))
        };
        match (open, own) {
            (Some(_), '\\') => match chars.next()?.1 {
                '\'' => json.push('\''),
                escaped => json.extend(['\\', escaped]),
            },
            (Some(mark), _) if own == mark && ends_string() => (open, ()) = (None, json.push('"')),
            (Some(_), '"') => json += "\\\"",
            (Some(_), _) => json.push(if own.is_control() { ' ' } else { own }),
            (None, '"' | '\'') => (open, ()) = (Some(own), json.push('"')),
            (None, ',') if rest.starts_with(['}', ']']) => {}
            (None, _) if own.is_alphabetic() => {
                let more = std::iter::from_fn(|| chars.next_if(|(_, c)| c.is_alphanumeric() || *c == '_'));
                let word: String = std::iter::once(own).chain(more.map(|(_, c)| c)).collect();
                json += &if chars.peek().is_some_and(|(_, c)| *c == ':') { format!("\"{word}\"") } else { word };
            }
            (None, _) => json.push(own),
        }
    }
    serde_json::from_str(&json).ok()
}

/// `{"name":`, as against the braces of some remark.
fn opens_object(text: &str) -> bool {
    let inner = text[1..].trim_start();
    let after_name = inner.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    inner.starts_with(['"', '\'']) || inner.is_empty() || after_name.len() < inner.len() && after_name.starts_with(':')
}

/// Each object that stands in a text, with its bytes. One that is broken spoils them all: it may be the real answer.
fn objects(text: &str) -> Result<Vec<(Value, Range<usize>)>, String> {
    let (mut all, mut from) = (Vec::new(), 0);
    while let Some(start) = text[from..].find('{').map(|at| from + at) {
        let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Value>();
        if let Some(Ok(value)) = values.next() {
            from = start + values.byte_offset();
            all.push((value, start..from));
        } else if opens_object(&text[start..]) {
            from = text.rfind('}').filter(|end| *end > start).map_or(text.len(), |end| end + 1);
            all.push((repaired(&text[start..from]).ok_or("its JSON is broken, or ends too soon")?, start..from));
        } else {
            from = start + 1;
        }
    }
    Ok(all)
}

/// It has lists, and nothing in any of them.
fn finds_nothing(answer: &Value) -> bool {
    let mut lists = answer.as_object().into_iter().flatten().filter_map(|(_, value)| value.as_array()).peekable();
    lists.peek().is_some() && lists.all(Vec::is_empty)
}

pub(super) fn parse(text: &str, schema: &Schema) -> Result<Value, String> {
    let (mut answers, mut errors) = (Vec::new(), Vec::new());
    for (object, bytes) in objects(text)? {
        let wrapped = object.as_object().filter(|fields| fields.len() == 1).and_then(|fields| fields.values().next());
        let unwrapped = |error| wrapped.and_then(|inner| schema.conform(inner, "").ok()).ok_or(error);
        match schema.conform(&object, "reply").or_else(unwrapped) {
            Ok(answer) => answers.push((answer, bytes)),
            Err(error) => errors.push(error),
        }
    }
    let (blank, full): (Vec<_>, Vec<_>) = answers.into_iter().partition(|(answer, _)| finds_nothing(answer));
    if let Some((answer, _)) = full.first() {
        let is_alone = full.iter().all(|(other, _)| other == answer);
        return if is_alone { Ok(answer.clone()) } else { Err("it has more than one answer".into()) };
    }
    // An empty answer means that all is well, so it must be all that the model had to say.
    let Some((answer, bytes)) = blank.last().filter(|_| errors.is_empty()) else {
        return Err(errors.pop().unwrap_or("it is not a JSON object".into()));
    };
    let around = format!("{} {}", &text[..bytes.start], &text[bytes.end..]);
    if HEDGES.is_match(&around) || holds_more(&text[bytes.clone()], answer) {
        return Err("its lists are empty, but it seems to have more to say".into());
    }
    Ok(answer.clone())
}

/// Whether some JSON has an error or a list with something in it, which an empty answer has left out.
fn holds_more(json: &str, answer: &Value) -> bool {
    static MORE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\[[ \t\r\n]*[{"']|["']error["'] *: *["'{]"#));
    let own = answer.to_string();
    MORE.find_iter(json).count() > MORE.find_iter(&own).count()
}

impl Client {
    /// `request` must have a schema, and `T` its shape.
    pub async fn ask<T: DeserializeOwned>(
        &self,
        request: &Request,
        memory: &dyn Memory,
        key: &str,
    ) -> Result<T, Failure> {
        let (schema, model) = (request.schema.as_ref().unwrap_or(&Schema::Text), &self.profile.model);
        let read = |text: &str| {
            let value = parse(text, schema)?;
            serde_json::from_value::<T>(value.clone()).map(|data| (value, data)).map_err(|error| error.to_string())
        };
        if let Some(Ok((_, data))) = memory.recall(key).as_deref().map(read) {
            return Ok(data);
        }
        let (mut next, mut error) = (request.clone(), String::new());
        for _ in 0..ASKS {
            let reply = self.send(&next, &mut |_| {}).await?;
            if reply.is_cut_off {
                let message =
                    format!("{model}'s reply was cut off at its length limit. Raise `max_output` or the context");
                return Err(Failure::new(FailureKind::CutOff, message));
            }
            match read(&reply.text) {
                Ok((value, data)) => {
                    memory.keep(key, &value.to_string());
                    return Ok(data);
                }
                Err(own) => error = own,
            }
            self.put_schema_in_prompt();
            let again = format!(
                "That reply could not be used: {error}. Send all of it again, as JSON that fits the schema, with no words around it."
            );
            let shown = reply.text[..reply.text.floor_char_boundary(2000)].to_owned();
            next = request.clone();
            next.turns.extend([if shown.is_empty() { "(nothing)".into() } else { shown }, again]);
            if self.room(&next) == 0 {
                next = request.clone();
            }
        }
        let message = format!("{model} gave no usable reply in {ASKS} tries ({error}). A stronger model may");
        Err(Failure::new(FailureKind::Malformed, message))
    }
}
