//! Ollama's own chat route, which unlike its `/v1` can be told the context size.

use serde_json::{Value, json};

use super::{Failure, Incoming, Listed, Outgoing, Transport, add_parameters, count, each};

pub const ADDRESS: &str = "http://localhost:11434";
pub const PATH: &str = "api/chat";

/// Ollama sets memory aside for the whole context, so more than this is only used if the profile asks for it.
const MOST_UNASKED: usize = 16_384;

pub fn body(out: &Outgoing) -> Value {
    let mut body = json!({
        "model": out.profile.model, "messages": out.messages(true), "stream": true, "truncate": false, "shift": false,
        "options": {"num_predict": out.most_output},
    });
    if let Some(schema) = &out.schema {
        body["format"] = schema.clone();
    }
    if out.wants_probabilities {
        (body["logprobs"], body["top_logprobs"]) = (true.into(), 5.into());
    }
    let (own, options): (Vec<_>, Vec<_>) =
        out.profile.parameters.iter().partition(|(name, _)| matches!(name.as_str(), "think" | "keep_alive"));
    add_parameters(&mut body, own);
    add_parameters(&mut body["options"], options);
    body["options"]["num_ctx"] = out.context.into();
    body
}

pub fn take(so_far: &mut Incoming, event: &Value) -> String {
    so_far.take_probabilities(&event["logprobs"]);
    so_far.count_reasoning(&event["message"]["thinking"]);
    if event["done"] == true {
        so_far.finish = Some("stop".into());
        so_far.finish_with(&event["done_reason"]);
        so_far.usage.sent = count(&event["prompt_eval_count"]).unwrap_or(0);
        so_far.usage.received = count(&event["eval_count"]).unwrap_or(0);
    }
    event["message"]["content"].as_str().unwrap_or_default().into()
}

pub async fn models(server: &Transport) -> Result<Vec<Listed>, Failure> {
    let listed = |it: &Value| Some(Listed { name: it["name"].as_str()?.into(), ..Listed::default() });
    Ok(each(&server.look_up("api/tags", None).await?["models"]).filter_map(listed).collect())
}

pub async fn context(server: &Transport, model: &str) -> Option<usize> {
    let shown = server.look_up("api/show", Some(&json!({"model": model}))).await.ok()?;
    let (_, trained) = shown["model_info"].as_object()?.iter().find(|(key, _)| key.ends_with(".context_length"))?;
    count(trained).map(|trained| trained.min(MOST_UNASKED))
}
