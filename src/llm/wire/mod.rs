//! What each provider is sent, and what its events mean.

mod anthropic;
mod ollama;
mod openai;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::transport::Transport;
use super::{Failure, Profile, Request, Usage};

/// Each module has an `ADDRESS`, a `PATH`, and the functions `body`, `take` and `models`.
macro_rules! providers {
    ($($(#[$attribute:meta])* $name:ident => $module:ident,)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        pub enum Provider { $($(#[$attribute])* $name),* }

        impl Provider {
            pub fn names() -> String {
                [$(stringify!($name)),*].join(", ").to_lowercase()
            }

            pub fn usual_address(self) -> &'static str {
                match self { $(Provider::$name => $module::ADDRESS),* }
            }
        }

        impl Outgoing<'_> {
            /// The path and the body.
            pub fn encode(&self) -> (&'static str, Value) {
                match self.profile.provider { $(Provider::$name => ($module::PATH, $module::body(self))),* }
            }
        }

        impl Incoming {
            /// Takes in one event, and gives its text.
            pub fn take(&mut self, provider: Provider, event: &Value) -> String {
                match provider { $(Provider::$name => $module::take(self, event)),* }
            }
        }

        pub async fn models(server: &Transport, provider: Provider) -> Result<Vec<Listed>, Failure> {
            match provider { $(Provider::$name => $module::models(server).await),* }
        }
    };
}

providers! {
    #[default]
    OpenAi => openai,
    Anthropic => anthropic,
    Ollama => ollama,
}

impl Provider {
    pub fn named(name: &str) -> Option<Provider> {
        serde_json::from_value(name.to_lowercase().into()).ok()
    }
}

/// A request, with what has been settled for it.
pub struct Outgoing<'a> {
    pub profile: &'a Profile,
    pub request: &'a Request,
    /// The system message, with the schema in it if the server will not take one.
    pub system: &'a str,
    pub schema: Option<Value>,
    pub context: usize,
    pub most_output: usize,
    pub wants_probabilities: bool,
}

/// What a stream has brought so far, but for its text.
#[derive(Default)]
pub struct Incoming {
    /// An open string: servers add their own.
    pub finish: Option<String>,
    pub refusal: String,
    /// What the server says that a refusal was for.
    pub category: String,
    /// In characters, of the reasoning that came apart from the text.
    pub reasoned: usize,
    pub usage: Usage,
    pub tokens: Vec<super::Token>,
}

/// A model, with its limits where the server gives them.
#[derive(Clone, Debug, Default)]
pub struct Listed {
    pub name: String,
    pub context: Option<usize>,
    pub most_output: Option<usize>,
}

impl Outgoing<'_> {
    fn messages(&self, with_system: bool) -> Vec<Value> {
        let turns = ["user", "assistant"].into_iter().cycle().zip(self.request.turns.iter().map(String::as_str));
        let all = with_system.then_some(("system", self.system)).into_iter().chain(turns);
        all.map(|(role, content)| json!({"role": role, "content": content})).collect()
    }
}

/// Adds the user's own parameters, beside any that a table already has.
fn add_parameters<'a>(body: &mut Value, parameters: impl IntoIterator<Item = (&'a String, &'a Value)>) {
    for (name, value) in parameters {
        match (&mut body[name], value.as_object()) {
            (own @ Value::Object(_), Some(fields)) => add_parameters(own, fields),
            (own, _) => *own = value.clone(),
        }
    }
}

fn count(value: &Value) -> Option<usize> {
    value.as_u64().filter(|count| (1..1 << 32).contains(count)).map(|count| count as usize)
}

fn each(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Whether an event only shows that the connection is open.
pub fn is_keep_alive(event: &Value) -> bool {
    fn says_anything(value: &Value) -> bool {
        match value {
            Value::String(text) => !text.trim().is_empty(),
            Value::Array(items) => items.iter().any(says_anything),
            Value::Object(fields) => {
                fields.iter().any(|(name, value)| !["role", "type"].contains(&name.as_str()) && says_anything(value))
            }
            _ => false,
        }
    }
    event["type"] == "ping"
        || !["choices", "delta", "message", "content", "content_block"].iter().any(|name| says_anything(&event[name]))
}

impl Incoming {
    fn finish_with(&mut self, reason: &Value) {
        // Some proxies add a `stop` of their own after the real reason.
        if self.finish.as_deref().is_none_or(|earlier| super::finish::WHOLE.contains(&earlier)) {
            self.finish = reason.as_str().filter(|it| !it.is_empty()).map(str::to_lowercase).or(self.finish.take());
        }
    }

    fn count_reasoning(&mut self, text: &Value) {
        self.reasoned += text.as_str().map_or(0, |text| text.chars().count());
    }

    /// What the listed alternatives leave over counts as one more.
    fn take_probabilities(&mut self, tokens: &Value) {
        for token in each(tokens) {
            let chance = |it: &Value| it["logprob"].as_f64().map(|log| log.min(0.0).exp());
            let mut chances: Vec<f64> = each(&token["top_logprobs"]).filter_map(chance).collect();
            chances.extend(chance(token).filter(|_| chances.is_empty()));
            chances.push(1.0 - chances.iter().sum::<f64>());
            let entropy: f64 = chances.iter().filter(|it| **it > 0.0).map(|it| -it * it.ln()).sum();
            let (text, log) =
                (token["token"].as_str().unwrap_or_default().into(), token["logprob"].as_f64().unwrap_or(0.0));
            self.tokens.push(super::Token {
                text,
                entropy: entropy as f32,
                log_probability: log.clamp(-100.0, 0.0) as f32,
            });
        }
    }
}

/// A server that will not say is no error here: the request itself will meet whatever is wrong.
pub async fn limits(server: &Transport, profile: &Profile) -> Listed {
    if profile.provider == Provider::Ollama {
        return Listed { context: ollama::context(server, &profile.model).await, ..Listed::default() };
    }
    let all = models(server, profile.provider).await.unwrap_or_default();
    // Gemini lists `models/NAME`, and OpenRouter takes a suffix such as `:nitro`.
    let named = |name: &str| all.iter().find(|it| it.name == name || it.name.strip_prefix("models/") == Some(name));
    let without_suffix = profile.model.rmatch_indices([':', '@']).find_map(|(at, _)| named(&profile.model[..at]));
    let mut own = named(&profile.model).or(without_suffix).cloned();
    if own.is_none() && profile.provider == Provider::Anthropic {
        own = anthropic::aliased(server, &profile.model).await;
    }
    // A server with one model takes any name for it.
    let mut own = own.or(all.first().filter(|_| all.len() == 1).cloned()).unwrap_or_default();
    if own.context.is_none() && profile.address().is_ok_and(|url| url.scheme() == "http") {
        own.context = openai::local_context(server, &profile.model).await;
    }
    own
}
