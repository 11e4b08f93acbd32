//! Anthropic's messages.

use serde_json::{Value, json};

use super::{Failure, Incoming, Listed, Outgoing, Transport, add_parameters, count, each};

pub const ADDRESS: &str = "https://api.anthropic.com";
pub const PATH: &str = "v1/messages";

pub fn body(out: &Outgoing) -> Value {
    let mut body = json!({
        "model": out.profile.model, "max_tokens": out.most_output, "stream": true,
        "system": [{"type": "text", "text": out.system, "cache_control": {"type": "ephemeral"}}],
        "messages": out.messages(false),
    });
    if let Some(schema) = &out.schema {
        body["output_config"] = json!({"format": {"type": "json_schema", "schema": schema}});
    }
    add_parameters(&mut body, &out.profile.parameters);
    body
}

pub fn take(so_far: &mut Incoming, event: &Value) -> String {
    let usage = event["message"].get("usage").unwrap_or(&event["usage"]);
    let [fresh, stored, cached] = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"]
        .map(|it| count(&usage[it]).unwrap_or(0));
    if fresh + stored + cached > so_far.usage.sent {
        (so_far.usage.sent, so_far.usage.stored, so_far.usage.cached) = (fresh + stored + cached, stored, cached);
    }
    so_far.usage.received = count(&usage["output_tokens"]).unwrap_or(so_far.usage.received);
    so_far.finish_with(event.get("stop_reason").unwrap_or(&event["delta"]["stop_reason"]));
    so_far.count_reasoning(&event["delta"]["thinking"]);
    let details = event.get("stop_details").unwrap_or(&event["delta"]["stop_details"]);
    so_far.category += details["category"].as_str().unwrap_or_default();
    let parts = each(&event["content"]).chain([&event["content_block"], &event["delta"]]);
    parts.filter(|it| it["type"] == "text" || it["type"] == "text_delta").filter_map(|it| it["text"].as_str()).collect()
}

fn listed(model: &Value) -> Option<Listed> {
    let context = count(&model["max_input_tokens"]).or(count(&model["meta"]["n_ctx"]));
    Some(Listed { name: model["id"].as_str()?.into(), context, most_output: count(&model["max_tokens"]) })
}

pub async fn models(server: &Transport) -> Result<Vec<Listed>, Failure> {
    Ok(each(&server.look_up("v1/models?limit=1000", None).await?["data"]).filter_map(listed).collect())
}

/// The list has no aliases.
pub async fn aliased(server: &Transport, name: &str) -> Option<Listed> {
    let is_plain = name.starts_with(char::is_alphanumeric) && !name.contains(['/', '?', '\\']);
    listed(&server.look_up(&is_plain.then(|| format!("v1/models/{name}"))?, None).await.ok()?)
}
