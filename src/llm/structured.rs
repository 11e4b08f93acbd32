//! A reply that must be data: found in whatever surrounds it, repaired, checked, and asked for again if need be.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Client, Failure, Fault, Request, Schema};

const ASKS: usize = 3;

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

pub(super) fn parse(text: &str, schema: &Schema) -> Result<Value, String> {
    let starts = || text.match_indices('{').map(|(at, _)| at).take(20);
    let object_at = |at: usize| serde_json::Deserializer::from_str(&text[at..]).into_iter::<Value>().next()?.ok();
    let outermost =
        starts().next().and_then(|first| object_at(first).or_else(|| repaired(text.get(first..=text.rfind('}')?)?)));
    let outermost = outermost.ok_or("it is not a JSON object".to_owned()).and_then(|it| schema.conform(&it, "reply"));
    // Words before the object may have braces of their own.
    outermost.or_else(|fault| {
        starts().skip(1).filter_map(object_at).find_map(|it| schema.conform(&it, "").ok()).ok_or(fault)
    })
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
        let (mut next, mut fault) = (request.clone(), String::new());
        for _ in 0..ASKS {
            let reply = self.send(&next, &mut |_| {}).await?;
            if reply.is_cut_off {
                let message =
                    format!("{model}'s reply was cut off at its length limit. Raise `max_output` or the context");
                return Err(Failure::new(Fault::CutOff, message));
            }
            match read(&reply.text) {
                Ok((value, data)) => {
                    memory.keep(key, &value.to_string());
                    return Ok(data);
                }
                Err(own) => fault = own,
            }
            self.put_schema_in_prompt();
            let again =
                format!("That reply could not be used: {fault}. Send all of it again, as JSON that fits the schema.");
            let shown = reply.text[..reply.text.floor_char_boundary(2000)].to_owned();
            next = request.clone();
            next.turns.extend([if shown.is_empty() { "(nothing)".into() } else { shown }, again]);
            if self.room(&next) == 0 {
                next = request.clone();
            }
        }
        let message = format!("{model} gave no usable reply in {ASKS} tries ({fault}). A stronger model may");
        Err(Failure::new(Fault::Malformed, message))
    }
}
