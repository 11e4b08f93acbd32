//! Why a request failed, which decides whether to try again, to go on without it, or to stop.

use std::time::Duration;

use serde_json::Value;

use crate::manuscript::one_line;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// The profile cannot be used as it stands.
    Setup,
    Unreachable,
    /// A rate limit, an overload or a broken stream. It may pass.
    Passing,
    Billing,
    /// The user's own limit on spending.
    Capped,
    /// The server will not take the request.
    Rejected,
    /// The model, or a moderator, will not answer this text.
    Declined,
    /// The prompt does not fit the context.
    TooLong,
    /// The reply reached the output limit.
    CutOff,
    /// The reply is not what was asked for.
    Malformed,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
}

const LONGEST_MESSAGE: usize = 300;

impl FailureKind {
    pub fn name(self) -> &'static str {
        match self {
            FailureKind::Setup => "set-up",
            FailureKind::Unreachable => "unreachable",
            FailureKind::Passing => "passing",
            FailureKind::Billing => "billing",
            FailureKind::Capped => "capped",
            FailureKind::Rejected => "rejected",
            FailureKind::Declined => "declined",
            FailureKind::TooLong => "too long",
            FailureKind::CutOff => "cut off",
            FailureKind::Malformed => "malformed",
        }
    }
}

impl Failure {
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Failure {
        Failure { kind, message: message.into() }
    }

    /// Whether every other request would fail in the same way.
    pub fn stops_everything(&self) -> bool {
        matches!(
            self.kind,
            FailureKind::Setup
                | FailureKind::Unreachable
                | FailureKind::Billing
                | FailureKind::Capped
                | FailureKind::Rejected
        )
    }
}

/// An error as a server sent it, in a response's body or inside a stream.
#[derive(Clone, Debug, Default)]
pub struct Complaint {
    pub status: u16,
    pub said: String,
    /// The whole error in lower case, for the codes and the parameters that it names.
    pub whole: String,
    /// The context size, if it gives one.
    pub context: Option<usize>,
    /// The wait that it asks for. Gemini gives that here, and not in a header.
    pub wait: Option<Duration>,
}

impl Complaint {
    /// `None` if the event is no error.
    pub fn within(event: &Value) -> Option<Complaint> {
        let own = (event["object"] == "error").then_some(event);
        let error = [&event["error"], &event["choices"][0]["error"]].into_iter().find(|it| !it.is_null()).or(own)?;
        let code = error["code"].as_u64().and_then(|code| u16::try_from(code).ok()).filter(|code| *code >= 400);
        let is_final = ["invalid_request_error", "authentication_error", "permission_error"].map(Value::from);
        let status = code.unwrap_or(if is_final.contains(&error["type"]) { 400 } else { 500 });
        Some(Complaint::of(status, error))
    }

    pub fn from_body(status: u16, body: &str) -> Complaint {
        let json = serde_json::from_str::<Value>(body).unwrap_or_else(|_| body.into());
        // Gemini sends a list of one.
        let json = json.get(0).unwrap_or(&json);
        Complaint::of(status, json.get("error").unwrap_or(json))
    }

    fn of(status: u16, error: &Value) -> Complaint {
        let said =
            [error, &error["message"], &error["detail"]["msg"], &error["detail"]].into_iter().find_map(Value::as_str);
        let (said, whole) = (said.map_or_else(|| error.to_string(), one_line), error.to_string().to_lowercase());
        let number_after = |words: &str| {
            let rest = whole.split_once(words)?.1.trim_start_matches([' ', ':', '(', '"', '\\']);
            rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
        };
        let context =
            ["n_ctx\"", "maximum context length is", "context size", "tokens >"].into_iter().find_map(number_after);
        let delay = error["details"].as_array().into_iter().flatten().find_map(|it| it["retryDelay"].as_str());
        let wait = delay.and_then(|it| Duration::try_from_secs_f64(it.strip_suffix('s')?.parse().ok()?).ok());
        Complaint { status, said, whole, context, wait }
    }

    pub fn names(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.whole.contains(word))
    }

    pub fn kind(&self) -> FailureKind {
        const BILLING: [&str; 5] = [
            "insufficient_quota",
            "billing_error",
            "enforced_spend_limit_reached",
            "credit balance",
            "perdayperproject",
        ];
        const OVERFLOW: [&str; 6] = [
            "context_length",
            "context length",
            "context_size",
            "context size",
            "context window",
            "prompt is too long",
        ];
        match self.status {
            _ if self.status == 402 || self.names(&BILLING) => FailureKind::Billing,
            429 => FailureKind::Passing,
            _ if self.names(&["content filtering", "content management policy", "prohibited_content"]) => {
                FailureKind::Declined
            }
            _ if self.status == 413 || self.names(&OVERFLOW) => FailureKind::TooLong,
            408 | 409 | 500.. => FailureKind::Passing,
            _ if self.names(&["moderation", "flagged", "content_filter", "content_policy"]) => FailureKind::Declined,
            _ => FailureKind::Rejected,
        }
    }

    /// Some servers repeat the key that they were sent.
    pub fn failure(&self, host: &str, secrets: &[String]) -> Failure {
        let said = secrets.iter().fold(self.said.clone(), |said, secret| said.replace(secret, "[the key]"));
        let said = said[..said.floor_char_boundary(LONGEST_MESSAGE)].trim_end_matches('.');
        let advice = match (self.kind(), self.status) {
            (FailureKind::Billing, _) => "The account is out of quota or credit; see its billing",
            (FailureKind::Passing, 429) => "That is a rate limit. Wait, or lower the profile's concurrency",
            (FailureKind::Passing, _) => "Try again later",
            (FailureKind::TooLong, _) => "Set `context` in the profile to the model's real size",
            (FailureKind::Declined, _) => "Another model may take this text",
            (_, 401 | 403) => "Check the key",
            (_, 300..=399) => "That is a redirect, which is not followed. Give the final address",
            (_, 404) => "Check the model's name and the address",
            _ => "Check the profile",
        };
        Failure::new(self.kind(), format!("{host} answered {}: {said}. {advice}", self.status))
    }
}
