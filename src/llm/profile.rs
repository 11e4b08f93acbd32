//! One way of reaching one model. It comes from the user's config or environment, never from a project.

use std::collections::BTreeMap;
use std::process::{Command, Stdio};
use std::time::Duration;

use reqwest::Url;
use serde::{Deserialize, Serialize};

use super::{Failure, FailureKind, Provider};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    #[serde(skip)]
    pub name: String,
    #[serde(default)]
    pub provider: Provider,
    pub base_url: Option<String>,
    pub model: String,
    /// The environment variable that holds the key.
    pub key_env: Option<String>,
    /// A command that prints the key.
    pub key_command: Option<String>,
    /// In tokens, as is `max_output`.
    pub context: Option<usize>,
    pub max_output: Option<usize>,
    pub concurrency: Option<usize>,
    /// Seconds without a word after which a request is given up.
    pub timeout: Option<u64>,
    /// For a million tokens.
    pub price_in: Option<f64>,
    pub price_cached: Option<f64>,
    pub price_out: Option<f64>,
    /// Sent as they are with every request.
    #[serde(default, skip_serializing_if = "serde_json::Map::is_empty")]
    pub parameters: serde_json::Map<String, serde_json::Value>,
    /// Added to every request, in place of any of ours with the same name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, HeaderValue>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a header's value must be text, { env = \"VARIABLE\" } or { command = \"…\" }"
)]
pub enum HeaderValue {
    Plain(String),
    Variable { env: String },
    Command { command: String },
}

/// What a profile's variables and commands give.
pub struct Secrets {
    pub key: Option<String>,
    pub headers: Vec<(String, String)>,
    /// The key and each header's value that is not written in the profile.
    pub all: Vec<String>,
}

/// The first line that a command prints.
fn printed_by(command: &str) -> Option<String> {
    let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    let run = Command::new(shell).args([flag, command]).stdin(Stdio::null()).stderr(Stdio::null()).output();
    let printed = String::from_utf8(run.ok().filter(|it| it.status.success())?.stdout).ok()?;
    Some(printed.lines().next()?.trim().to_owned()).filter(|line| !line.is_empty())
}

const KEY_VARIABLE: &str = "THROUGHLINE_API_KEY";

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

impl Profile {
    /// `None` if the environment names no model. Nothing of the config is mixed in, so no key goes to a stray address.
    pub fn from_environment() -> Option<Result<Profile, String>> {
        let [provider, base_url, model] =
            ["PROVIDER", "BASE_URL", "MODEL"].map(|name| variable(&format!("THROUGHLINE_{name}")));
        provider.as_ref().or(base_url.as_ref()).or(model.as_ref())?;
        let number = |name: &str| {
            let parse = |text: String| text.parse().map_err(|_| format!("{name} must be a whole number, not “{text}”"));
            variable(name).map(parse).transpose()
        };
        let named = |name: String| {
            Provider::named(&name)
                .ok_or(format!("THROUGHLINE_PROVIDER is “{name}”. Set it to one of {}", Provider::names()))
        };
        let profile = || {
            Ok(Profile {
                name: "environment".into(),
                // With neither, the story would go to a host that nobody has named.
                provider: match provider {
                    None if base_url.is_none() => Err("THROUGHLINE_MODEL is set. Set THROUGHLINE_PROVIDER too")?,
                    name => name.map(named).transpose()?.unwrap_or_default(),
                },
                base_url,
                model: model.ok_or("THROUGHLINE_MODEL is not set. Set it to the model's name")?,
                key_env: variable(KEY_VARIABLE).map(|_| KEY_VARIABLE.into()),
                context: number("THROUGHLINE_CONTEXT")?,
                max_output: number("THROUGHLINE_MAX_OUTPUT")?,
                concurrency: number("THROUGHLINE_CONCURRENCY")?,
                ..Profile::default()
            })
        };
        Some(profile())
    }

    /// The address that the provider's paths are added to.
    pub fn address(&self) -> Result<Url, Failure> {
        let given = self.base_url.as_deref().unwrap_or(self.provider.usual_address()).trim().trim_end_matches('/');
        let given = if self.provider == Provider::OpenAi { given } else { given.trim_end_matches("/v1") };
        let url = Url::parse(given).ok().filter(|url| matches!(url.scheme(), "http" | "https") && url.has_host());
        let advice =
            format!("the model's address is not a web address. Write it like {}", self.provider.usual_address());
        url.ok_or_else(|| Failure::new(FailureKind::Setup, advice))
    }

    /// The host and port alone, since an address may hold a password.
    pub fn host(&self) -> String {
        let port = |url: &Url| url.port().map_or(String::new(), |port| format!(":{port}"));
        self.address().map_or(String::new(), |url| format!("{}{}", url.host_str().unwrap_or_default(), port(&url)))
    }

    pub fn is_local(&self) -> bool {
        let is_loopback = |host: &str| {
            host == "localhost"
                || host.trim_matches(['[', ']']).parse().is_ok_and(|it: std::net::IpAddr| it.is_loopback())
        };
        self.address().is_ok_and(|url| url.host_str().is_some_and(is_loopback))
    }

    pub fn at_once(&self) -> usize {
        self.concurrency.unwrap_or(4).clamp(1, 64)
    }

    pub fn patience(&self) -> Duration {
        Duration::from_secs(self.timeout.unwrap_or(600).clamp(1, 86_400))
    }

    pub fn secrets(&self) -> Result<Secrets, Failure> {
        let key = self.key()?;
        let mut secrets = Secrets { all: Vec::from_iter(key.clone()), key, headers: Vec::new() };
        for (name, source) in &self.headers {
            let (value, cause) = match source {
                HeaderValue::Plain(value) => (Some(value.clone()), ""),
                HeaderValue::Variable { env } => (variable(env), "a variable that is not set. Set it"),
                HeaderValue::Command { command } => {
                    (printed_by(command), "a command that failed or printed nothing. Try it in a shell")
                }
            };
            let lacking = || format!("the profile “{}” takes its header {name} from {cause}", self.name);
            let value = value.ok_or_else(|| Failure::new(FailureKind::Setup, lacking()))?;
            if !matches!(source, HeaderValue::Plain(_)) {
                // A server may repeat the token of `Bearer TOKEN` alone.
                secrets.all.extend(value.rsplit(' ').next().map(String::from));
            }
            secrets.headers.push((name.clone(), value));
        }
        Ok(secrets)
    }

    /// No message repeats the variable's name or the command, in case the key itself was written there.
    pub fn key(&self) -> Result<Option<String>, Failure> {
        let lacking = |cause: &str| Failure::new(FailureKind::Setup, format!("the profile “{}” {cause}", self.name));
        let key = match (&self.key_env, &self.key_command) {
            (Some(name), _) => variable(name)
                .ok_or_else(|| lacking("takes its key from a variable that is not set. Set it, or fix key_env"))?,
            (None, Some(command)) => printed_by(command)
                .ok_or_else(|| lacking("has a key_command that failed or printed nothing. Try it in a shell"))?,
            (None, None) => return Ok(None),
        };
        if key.bytes().all(|byte| byte.is_ascii_graphic()) {
            Ok(Some(key))
        } else {
            Err(lacking("has a key with spaces or odd characters in it. Copy the key again"))
        }
    }
}
