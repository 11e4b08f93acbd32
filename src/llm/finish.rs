//! What a server's reason for ending a reply means. Only one that is known to mean success is success.

use super::{Failure, FailureKind};
use crate::manuscript::one_line;

pub const WHOLE: [&str; 7] = ["stop", "end_turn", "stop_sequence", "eos", "eos_token", "complete", "completed"];
const CUT_OFF: [&str; 5] = ["length", "max_tokens", "model_length", "model_context_window_exceeded", "pause_turn"];
/// Gemini gives its cause after a colon: `content_filter: RECITATION`.
const REFUSED: [&str; 9] = [
    "refusal",
    "content_filter",
    "safety",
    "recitation",
    "blocklist",
    "prohibited_content",
    "spii",
    "model_armor",
    "sensitive",
];

/// Says whether the reply reached its length limit. `category` is what the server says that a refusal was for.
pub fn is_cut_off(model: &str, reason: &str, category: &str) -> Result<bool, Failure> {
    let short = |text: &str| one_line(&text[..text.floor_char_boundary(60)]);
    let (kind, cause) = reason.split_once(':').unwrap_or((reason, category));
    let failed = |error, message: String| Err(Failure::new(error, message));
    match kind.trim() {
        _ if WHOLE.contains(&reason) => Ok(false),
        kind if CUT_OFF.contains(&kind) => Ok(true),
        kind if REFUSED.contains(&kind) => {
            let cause = short(if cause.trim().is_empty() { kind } else { cause });
            failed(FailureKind::Declined, format!("{model} refused this text ({cause}). Another model may take it"))
        }
        "error" | "abort" => failed(FailureKind::Passing, format!("{model} stopped on an error. Try again")),
        "schema_enforcement_failed" => {
            failed(FailureKind::Passing, format!("{model} could not keep to the shape that was asked for. Try again"))
        }
        _ => failed(
            FailureKind::Malformed,
            format!(
                "{model} stopped for “{}”, which does not mean that it finished. Try again, or another model",
                short(reason)
            ),
        ),
    }
}
