//! One model on one server: fits a request to it, streams the reply, and learns what the server will not take.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;

use super::failure::Complaint;
use super::finish;
use super::thinking::Answer;
use super::transport::{RequestError, Transport};
use super::wire::{self, Incoming, Outgoing};
use super::{
    Failure, FailureKind, LEAST_BYTES_A_TOKEN, Meter, Profile, Provider, Reply, Request, Usage, likely_tokens,
};
use crate::log;
use crate::manuscript::{grouped, one_line};

const RETRIES: u32 = 2;
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const ASSUMED_CONTEXT: usize = 16_384;
/// OpenAI advises 25,000 for a model that reasons first. A server that allows less says so, and is asked again.
const USUAL_OUTPUT: usize = 32_768;
/// No tokeniser averages this many over a reply, so a longer one has passed its limit whatever the server says.
const MOST_CHARACTERS_A_TOKEN: usize = 6;

/// The parameters that can be done without, each with the words by which an error names it.
const SCHEMA: (&str, &[&str]) = (
    "schema",
    &["response_format", "schema", "output_config", "format", "structured", "grammar", "no endpoints found"],
);
const OPTIONAL: [(&str, &[&str]); 5] = [
    ("logprobs", &["logprobs"]),
    ("stream_options", &["stream_options", "include_usage"]),
    ("prompt_cache_key", &["prompt_cache_key"]),
    ("max_tokens", &["max_tokens", "max_completion_tokens"]),
    ("max_completion_tokens", &["max_completion_tokens", "max_tokens"]),
];

pub struct Client {
    pub profile: Profile,
    server: Transport,
    meter: Rc<Meter>,
    context: Cell<usize>,
    /// Nobody has said what the context is. Prompts are fitted to a small one, but the reply is not held to it.
    is_context_assumed: Cell<bool>,
    most_output: Cell<usize>,
    refused: RefCell<BTreeSet<String>>,
    /// The server takes a schema, but does not seem to hold the model to it.
    ignores_schema: Cell<bool>,
    /// A rate limit holds every request back, not only the one that met it.
    not_before: Cell<Instant>,
}

/// The limit on the reply that a request's body sets, or 0.
fn asked_output(body: &Value) -> usize {
    let limits = [&body["max_tokens"], &body["max_completion_tokens"], &body["options"]["num_predict"]];
    limits.into_iter().filter_map(Value::as_u64).max().unwrap_or(0) as usize
}

fn note_in_log(request: &Request, outcome: &Result<Reply, Box<RequestError>>, took: Duration) {
    let (ending, status, received) = match outcome {
        Ok(reply) => (if reply.is_cut_off { "cut off" } else { "whole" }, 200, reply.raw.len()),
        Err(failed) => (failed.failure.kind.name(), usize::from(failed.complaint.status), 0),
    };
    let fields = [
        ("role", request.role.into()),
        ("ending", ending.into()),
        ("status", status.into()),
        ("sent", request.bytes().into()),
        ("received", received.into()),
        ("ms", took.into()),
    ];
    log::note("request", &fields);
}

impl Client {
    async fn reach(profile: &Profile) -> Result<Transport, Failure> {
        let (own, (give, key)) = (profile.clone(), tokio::sync::oneshot::channel());
        // A key command may wait on a password manager, and the run must still be able to stop.
        std::thread::spawn(move || give.send(own.secrets()));
        let lost = |_| Failure::new(FailureKind::Setup, "the key could not be fetched. Try again");
        Transport::new(profile, key.await.map_err(lost)??)
    }

    pub async fn models(profile: &Profile) -> Result<Vec<String>, Failure> {
        let all = wire::models(&Client::reach(profile).await?, profile.provider).await?;
        Ok(all.into_iter().map(|model| model.name).collect())
    }

    pub async fn connect(profile: &Profile, meter: Rc<Meter>) -> Result<Client, Failure> {
        let server = Client::reach(profile).await?;
        let listed = wire::limits(&server, profile).await;
        let context = match (profile.context, listed.context) {
            (Some(own), Some(real)) if profile.provider != Provider::Ollama => own.min(real),
            (own, real) => own.or(real).unwrap_or_else(|| {
                meter.note(format!(
                    "{} gives no context size, so {} tokens is assumed. Set `context` in the profile, or THROUGHLINE_CONTEXT",
                    profile.host(),
                    grouped(ASSUMED_CONTEXT)
                ));
                ASSUMED_CONTEXT
            }),
        };
        let most_output = profile.max_output.unwrap_or(listed.most_output.unwrap_or(USUAL_OUTPUT).min(USUAL_OUTPUT));
        Ok(Client {
            profile: profile.clone(),
            server,
            meter,
            context: context.min(1 << 28).into(),
            is_context_assumed: profile.context.or(listed.context).is_none().into(),
            most_output: most_output.max(1).into(),
            refused: RefCell::default(),
            ignores_schema: false.into(),
            not_before: Instant::now().into(),
        })
    }

    /// In tokens. It shrinks if the server turns out to hold less.
    pub fn context(&self) -> usize {
        self.context.get()
    }

    fn reply_room(&self, request: &Request) -> usize {
        request.reply_room.min(self.most_output.get())
    }

    /// The bytes that can still be added to a request.
    pub fn room(&self, request: &Request) -> usize {
        (self.context().saturating_sub(self.reply_room(request)) * LEAST_BYTES_A_TOKEN).saturating_sub(request.bytes())
    }

    pub(super) fn put_schema_in_prompt(&self) {
        self.ignores_schema.set(true);
    }

    fn has_refused(&self, parameter: &str) -> bool {
        self.refused.borrow().contains(parameter)
    }

    fn encode(&self, request: &Request) -> (&'static str, Value) {
        let schema = request.schema.as_ref();
        let in_prompt = self.has_refused(SCHEMA.0) || self.ignores_schema.get();
        let system =
            request.system.clone() + &schema.filter(|_| in_prompt).map_or(String::new(), |it| it.as_instruction());
        let left = self.context().saturating_sub(request.bytes().div_ceil(LEAST_BYTES_A_TOKEN));
        let out = Outgoing {
            profile: &self.profile,
            request,
            system: &system,
            schema: schema.filter(|_| !self.has_refused(SCHEMA.0)).map(|schema| schema.json()),
            context: self.context(),
            most_output: if self.is_context_assumed.get() {
                self.most_output.get()
            } else {
                left.min(self.most_output.get())
            },
            wants_probabilities: schema.is_none() && !self.has_refused("logprobs"),
        };
        let (path, mut body) = out.encode();
        if self.has_refused("max_tokens") {
            body["max_completion_tokens"] = out.most_output.into();
        }
        for name in self.refused.borrow().iter() {
            body.as_object_mut().map(|fields| fields.remove(name));
            body.get_mut("options").and_then(Value::as_object_mut).map(|fields| fields.remove(name));
        }
        (path, body)
    }

    /// Learns from an error that names part of the request. Says whether the next try will differ.
    fn adapt(&self, body: &Value, complaint: &Complaint) -> bool {
        let has = |name: &str| body.get(name).or(body["options"].get(name)).is_some();
        let has_schema = has("response_format") || has("format") || body["output_config"].get("format").is_some();
        let own = self.profile.parameters.keys().find(|name| has(name) && complaint.names(&[&name.to_lowercase()]));
        let ours = OPTIONAL.iter().find(|(name, words)| has(name) && complaint.names(words)).map(|(name, _)| *name);
        let name = match (own, ours) {
            (Some(name), _) => {
                self.meter.note(format!("{} refused `{name}`, so it was left out", self.profile.model));
                name
            }
            // Anthropic must have a cap, so its complaint is of the size.
            (_, Some("max_tokens")) if self.profile.provider == Provider::Anthropic => {
                let sent = body["max_tokens"].as_u64().unwrap_or(0) as usize;
                self.most_output.set(self.most_output.get().min(sent / 2).max(2048));
                return sent > 2048;
            }
            (_, Some(name)) => name,
            _ if has_schema && complaint.names(SCHEMA.1) => SCHEMA.0,
            _ => return false,
        };
        self.refused.borrow_mut().insert(name.into());
        true
    }

    /// Streams a reply. `on_text` is given all of it so far, each time that changes.
    pub async fn send(&self, request: &Request, on_text: &mut dyn FnMut(&str)) -> Result<Reply, Failure> {
        let (mut retries, mut adaptations) = (0, 0);
        loop {
            if request.bytes().div_ceil(LEAST_BYTES_A_TOKEN) + self.reply_room(request) > self.context() {
                let (model, size) = (&self.profile.model, grouped(self.context()));
                let message =
                    format!("the request does not fit the {size} tokens of {model}'s context. Give it a larger one");
                return Err(Failure::new(FailureKind::TooLong, message));
            }
            let ((path, body), mut is_shown) = (self.encode(request), false);
            let mut show = |text: &str| {
                is_shown |= request.schema.is_none();
                on_text(text)
            };
            let started = Instant::now();
            let outcome = self.attempt(request, path, &body, &mut show).await;
            note_in_log(request, &outcome, started.elapsed());
            let RequestError { mut failure, complaint, wait, may_retry } = match outcome {
                Ok(reply) => return Ok(reply),
                Err(failed) => *failed,
            };
            let is_about_us = failure.kind == FailureKind::Rejected && complaint.status != 401
                || matches!(complaint.status, 500 | 501);
            if failure.kind == FailureKind::TooLong {
                let fitted = request.bytes().div_ceil(LEAST_BYTES_A_TOKEN) + self.reply_room(request);
                let real = complaint.context.filter(|&real| real < (fitted + asked_output(&body)).min(self.context()));
                // It may only be the room for the reply that was too much.
                if self.is_context_assumed.replace(false) && real.is_none() {
                    continue;
                }
                self.context.set(real.unwrap_or(fitted * 3 / 4).min(self.context()));
                return Err(failure);
            } else if !is_shown && is_about_us && adaptations < 8 && self.adapt(&body, &complaint) {
                adaptations += 1;
                continue;
            }
            if let Some(wait) = wait.filter(|wait| may_retry && *wait > LONGEST_WAIT) {
                failure.message += &format!(". It asks for a wait of {} seconds", wait.as_secs());
                return Err(Failure { kind: FailureKind::Rejected, ..failure });
            } else if let Some(wait) = wait
                && may_retry
            {
                self.hold_back(wait);
            }
            if is_shown || !may_retry || retries == RETRIES {
                return Err(failure);
            }
            if wait.is_none() {
                self.hold_back(Duration::from_millis(500 << retries).mul_f64(1.0 - fastrand::f64() / 4.0));
            }
            retries += 1;
        }
    }

    fn hold_back(&self, wait: Duration) {
        self.not_before.set(self.not_before.get().max(Instant::now() + wait));
    }

    async fn attempt(
        &self,
        request: &Request,
        path: &str,
        body: &Value,
        on_text: &mut dyn FnMut(&str),
    ) -> Result<Reply, Box<RequestError>> {
        let ours = Usage { requests: 1, sent: likely_tokens(request.bytes()), estimated: true, ..Usage::default() };
        let most = Usage { received: self.reply_room(request), ..ours };
        let _turn = self.meter.queue(&self.profile).acquire_owned().await;
        // Another request may meet a rate limit while this one waits.
        while Instant::now() < self.not_before.get() {
            tokio::time::sleep_until(self.not_before.get()).await;
        }
        let tab = self.meter.open(&self.profile, request.role, most).await.map_err(RequestError::from)?;
        let mut events = self.server.stream(path, body).await?;
        let (mut so_far, mut answer, mut raw) = (Incoming::default(), Answer::default(), String::new());
        let mut allowed = asked_output(body).max(self.most_output.get()).saturating_mul(MOST_CHARACTERS_A_TOKEN);
        let mut deadline = Instant::now() + self.profile.patience();
        tab.count(ours);
        loop {
            let next = tokio::time::timeout_at(deadline, events.next()).await;
            let event = match next.unwrap_or_else(|_| Err(self.server.silence())) {
                Ok(Some(event)) => event,
                // Only the usage can follow a finish reason.
                Err(failed) if so_far.finish.is_none() => return Err(failed),
                _ => break,
            };
            if let Some(complaint) = Complaint::within(&event) {
                return Err(self.server.failed(complaint));
            }
            if !wire::is_keep_alive(&event) {
                deadline = Instant::now() + self.profile.patience();
            }
            let (mut text, shown) = (so_far.take(self.profile.provider, &event), answer.text().len());
            let excess = text.char_indices().nth(allowed.saturating_sub(so_far.reasoned)).map(|(at, _)| at);
            let excess = excess.or((so_far.reasoned > allowed).then_some(0));
            text.truncate(excess.unwrap_or(text.len()));
            allowed -= text.chars().count();
            answer.push(&text);
            raw += &text;
            let counted = Usage { requests: 1, ..so_far.usage };
            let is_counted = counted.sent > 0 && so_far.finish.is_some();
            tab.count(if is_counted {
                counted
            } else {
                Usage { received: likely_tokens(raw.len() + so_far.reasoned), ..ours }
            });
            if answer.text().len() != shown {
                on_text(answer.text());
            }
            if excess.is_some() {
                self.meter.note(format!("{} went on past `max_output`, and was stopped there", self.profile.model));
                so_far.finish = Some("length".into());
                break;
            }
        }
        self.conclude(request, so_far, answer.finish(), raw).map_err(|failure| Box::new(failure.into()))
    }

    fn conclude(&self, request: &Request, got: Incoming, text: String, raw: String) -> Result<Reply, Failure> {
        let (model, sent) = (&self.profile.model, got.usage.sent);
        let failed = |kind, message: String| Err(Failure::new(kind, message));
        // An old Ollama ignores `truncate`, and keeps half of a context of at least 2,048 tokens.
        if self.profile.provider == Provider::Ollama && sent > 0 && sent < likely_tokens(request.bytes()) / 2 {
            let cause =
                format!("Ollama read only {} tokens of a prompt, so it may have cut it. Update Ollama", grouped(sent));
            if sent >= 1000 {
                return failed(FailureKind::TooLong, cause);
            }
            self.meter
                .note("Ollama counts far fewer tokens than were sent. If it is cutting prompts, update it".into());
        }
        match got.finish.as_deref() {
            _ if !got.refusal.trim().is_empty() => {
                let said = one_line(&got.refusal[..got.refusal.floor_char_boundary(200)]);
                failed(FailureKind::Declined, format!("{model} refused: “{said}”. Another model may take this text"))
            }
            None => failed(
                FailureKind::Passing,
                format!("the reply from {} broke off before its end. Try again", self.profile.host()),
            ),
            Some(reason) => Ok(Reply {
                text,
                raw,
                is_cut_off: finish::is_cut_off(model, reason, &got.category)?,
                tokens: got.tokens,
            }),
        }
    }
}
