//! OpenAI's chat completions, and the servers that follow them.

use serde_json::{Value, json};

use super::{Failure, Incoming, Listed, Outgoing, Transport, add_parameters, count, each};

pub const ADDRESS: &str = "https://api.openai.com/v1";
pub const PATH: &str = "chat/completions";

/// What Ollama's own `/v1` route cuts a prompt to, on all but the largest machines.
const OLLAMA_CONTEXT: usize = 4096;

pub fn body(out: &Outgoing) -> Value {
    let mut body = json!({
        "model": out.profile.model, "messages": out.messages(true),
        "stream": true, "stream_options": {"include_usage": true},
    });
    let host = out.profile.host();
    if host.ends_with("api.openai.com") {
        body["max_completion_tokens"] = out.most_output.into();
        body["prompt_cache_key"] = format!("throughline-{}", out.request.role).into();
    } else {
        body["max_tokens"] = out.most_output.into();
    }
    if let Some(schema) = &out.schema {
        let named = json!({"name": out.request.role, "strict": true, "schema": schema});
        body["response_format"] = json!({"type": "json_schema", "json_schema": named});
    }
    // OpenRouter would send a request for probabilities only to those few of its endpoints that have them.
    if host.ends_with("openrouter.ai") {
        body["plugins"] = json!([{"id": "context-compression", "enabled": false}]);
        body["provider"] = json!({"require_parameters": out.schema.is_some()});
    } else if out.wants_probabilities {
        (body["logprobs"], body["top_logprobs"]) = (true.into(), 5.into());
    }
    add_parameters(&mut body, &out.profile.parameters);
    body
}

pub fn take(so_far: &mut Incoming, event: &Value) -> String {
    let (choice, usage) = (&event["choices"][0], &event["usage"]);
    if let Some(sent) = count(&usage["prompt_tokens"]) {
        so_far.usage.sent = sent;
        so_far.usage.cached = count(&usage["prompt_tokens_details"]["cached_tokens"]).unwrap_or(0);
        so_far.usage.stored = count(&usage["prompt_tokens_details"]["cache_write_tokens"]).unwrap_or(0);
        // Some servers count reasoning only in the total.
        let beyond_prompt = count(&usage["total_tokens"]).unwrap_or(0).saturating_sub(sent);
        so_far.usage.received = count(&usage["completion_tokens"]).unwrap_or(0).max(beyond_prompt);
    }
    let said = choice.get("delta").filter(|it| it.is_object()).unwrap_or(&choice["message"]);
    so_far.count_reasoning(said.get("reasoning").filter(|it| it.is_string()).unwrap_or(&said["reasoning_content"]));
    so_far.refusal += said["refusal"].as_str().unwrap_or_default();
    so_far.finish_with(&choice["finish_reason"]);
    so_far.take_probabilities(&choice["logprobs"]["content"]);
    let parts = each(&said["content"]).filter(|part| part["type"] == "text").map(|part| &part["text"]);
    parts.chain([&said["content"]]).filter_map(Value::as_str).collect()
}

pub async fn models(server: &Transport) -> Result<Vec<Listed>, Failure> {
    let listed = |it: &Value| {
        let sizes = [&it["meta"]["n_ctx"], &it["max_model_len"], &it["context_length"], &it["context_window"]];
        let most_output = count(&it["top_provider"]["max_completion_tokens"]);
        Some(Listed { name: it["id"].as_str()?.into(), context: sizes.into_iter().find_map(count), most_output })
    };
    Ok(each(&server.look_up("models", None).await?["data"]).filter_map(listed).collect())
}

/// Asks as llama.cpp, KoboldCpp, LM Studio and Ollama would each be asked.
pub async fn local_context(server: &Transport, model: &str) -> Option<usize> {
    let ask = async |path| server.look_up(path, None).await.unwrap_or_default();
    // KoboldCpp has llama.cpp's route too, and the same figure there.
    if let Some(size) = count(&ask("/props").await["default_generation_settings"]["n_ctx"]) {
        return Some(size);
    }
    if let Some(size) = count(&ask("/api/extra/true_max_context_length").await["value"]) {
        return Some(size);
    }
    let studio = ask("/api/v1/models").await;
    let own = each(&studio["models"]).filter(|it| it["key"] == model).flat_map(|it| each(&it["loaded_instances"]));
    if let Some(size) =
        own.filter_map(|it| count(&it["config"]["context_length"]).or(count(&it["context_length"]))).min()
    {
        return Some(size);
    }
    ask("/api/version").await["version"].is_string().then_some(OLLAMA_CONTEXT)
}
