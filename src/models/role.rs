//! What every role has to work with: the story, and a model to ask.

use crate::ledger::{Canon, ModelWork, Record, Writing, stable_id};
use crate::llm::{Client, Failure, FailureKind, Memory, Request, Schema};
use crate::manuscript::Manuscript;

/// The story as a role may see it.
#[derive(Clone, Copy)]
pub struct Story<'a> {
    pub book: &'a Manuscript,
    pub record: &'a Record,
    pub canon: &'a Canon,
    pub writing: &'a Writing,
    pub models: &'a ModelWork,
}

/// A model, and the replies that it has already been paid for.
#[derive(Clone, Copy)]
pub struct Model<'a> {
    pub client: &'a Client,
    pub memory: &'a dyn Memory,
}

impl Model<'_> {
    pub fn name(&self) -> &str {
        self.client.profile.model.as_str()
    }

    /// A request with nothing in it yet. A fifth of a small context is left for the reply.
    pub fn request(&self, role: &'static str, system: &str, schema: Option<Schema>) -> Request {
        let reply_room = (self.client.context() / 5).min(4000);
        Request { role, system: system.trim_end().into(), turns: Vec::new(), schema, reply_room }
    }

    /// `about` is what the answer depends on. Asked about the same again, the model is not troubled.
    pub async fn ask<T: serde::de::DeserializeOwned>(
        &self,
        blank: &Request,
        user: String,
        about: Option<&str>,
    ) -> Result<T, Failure> {
        let parts = [self.name(), &blank.system, about.unwrap_or(&user)];
        let key = stable_id(&parts) + &stable_id(&[parts[2], parts[0]]);
        self.client.ask(&Request { turns: vec![user], ..blank.clone() }, self.memory, &key).await
    }

    /// Tries again while the prompt or the reply is too long. `work` is told the most bytes of prose for one request.
    pub async fn fitting<T>(
        &self,
        bytes: usize,
        work: impl AsyncFn(usize) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let (mut most, mut tries) = (usize::MAX, 0);
        loop {
            let context = self.client.context();
            tries += 1;
            match work(most).await {
                Err(it) if it.kind == FailureKind::TooLong && self.client.context() < context && tries < 6 => {}
                Err(it) if it.kind == FailureKind::CutOff && tries < 3 => most = most.min(bytes).min(context) / 2,
                outcome => return outcome,
            }
        }
    }
}
