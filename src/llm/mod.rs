//! Language-model servers: streaming, retries, structured replies and what they cost. Knows nothing of stories.

mod client;
mod failure;
mod finish;
mod profile;
mod schema;
mod spending;
mod structured;
mod thinking;
mod transport;
mod wire;

pub use client::Client;
pub use failure::{Failure, FailureKind};
pub use profile::{HeaderValue, Profile};
pub use schema::Schema;
pub use spending::{Caps, Meter, Usage};
pub use structured::Memory;
pub use wire::Provider;

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Who asks, for the spending log.
    pub role: &'static str,
    /// The part that is the same from one request to the next, which a server can cache.
    pub system: String,
    /// The user's turn first, and then each side's by turns.
    pub turns: Vec<String>,
    pub schema: Option<Schema>,
    /// The tokens that must be left for the reply.
    pub reply_room: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Reply {
    /// Without any reasoning.
    pub text: String,
    /// All that came as its text.
    pub raw: String,
    /// It reached the output limit.
    pub is_cut_off: bool,
    /// Where the server gives probabilities.
    pub tokens: Vec<Token>,
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Token {
    pub text: String,
    /// In nats, over the alternatives that the server listed.
    pub entropy: f32,
    pub log_probability: f32,
}

/// About what a tokeniser makes of English prose.
pub fn likely_tokens(bytes: usize) -> usize {
    bytes.div_ceil(4)
}

/// Prompts are fitted as if each token were this short, which leaves a margin for any common tokeniser.
const LEAST_BYTES_A_TOKEN: usize = 3;
/// For the chat template around the messages.
const TEMPLATE_BYTES: usize = 120;

impl Request {
    pub fn bytes(&self) -> usize {
        let schema = self.schema.as_ref().map_or(0, |schema| schema.as_instruction().len());
        self.system.len() + self.turns.iter().map(String::len).sum::<usize>() + schema + TEMPLATE_BYTES
    }
}

#[cfg(test)]
mod tests;
