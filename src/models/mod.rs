//! The user's models, and what every feature needs to put one to work on a story.

pub mod excerpts;
mod role;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use crate::engine::Analysis;
use crate::ledger::Sampler;
use crate::llm::{Client, Failure, FailureKind, Meter, Profile};
use crate::project::{Contents, Folder, ModelSettings, Work};
use crate::reader::Reader;

pub use role::{Model, Story};

/// The user's models for one run. None is contacted until it is first needed.
pub struct Models {
    settings: ModelSettings,
    /// The profile that the story names.
    named: Option<String>,
    pub meter: Rc<Meter>,
    clients: RefCell<BTreeMap<String, Rc<Client>>>,
}

impl Models {
    pub fn new(settings: ModelSettings, named: Option<String>) -> Models {
        Models { meter: Rc::new(settings.meter()), settings, named, clients: RefCell::default() }
    }

    /// One model in every role, under the same caps and queues as these.
    pub fn only(&self, profile: &Profile) -> Models {
        let mut settings = self.settings.clone();
        (settings.from_environment, settings.is_manual) = (Some(Ok(profile.clone())), false);
        Models { settings, named: None, meter: self.meter.clone(), clients: RefCell::default() }
    }

    /// A profile of the user's by its name, or else a model of that name on the server that a role would use.
    pub fn named(&self, name: &str, role: &str) -> Result<Profile, Failure> {
        let on_the_usual_server = || {
            self.profile(role).map(|it| {
                // Its prices are another model's.
                let own =
                    Profile { model: name.into(), price_in: None, price_out: None, price_cached: None, ..it.clone() };
                Profile { name: name.into(), ..if it.model == name { it } else { own } }
            })
        };
        self.settings.profiles.get(name).cloned().map_or_else(on_the_usual_server, Ok)
    }

    pub fn profile(&self, role: &str) -> Result<Profile, Failure> {
        let profile =
            self.settings.profile(role, self.named.as_deref()).map_err(|it| Failure::new(FailureKind::Setup, it))?;
        profile.address().map(|_| profile)
    }

    pub fn reads_only_when_asked(&self) -> bool {
        self.settings.is_manual
    }

    /// With a story's own sampler settings over the profile's.
    pub async fn sampling_client(&self, role: &str, sampler: &BTreeMap<Sampler, f64>) -> Result<Rc<Client>, Failure> {
        let mut profile = self.profile(role)?;
        for (name, value) in sampler {
            let value = if *name == Sampler::TopK { (*value as u32).into() } else { (*value).into() };
            profile.parameters.insert(serde_json::json!(name).as_str().unwrap_or_default().into(), value);
        }
        self.connected(format!("{} as {role}", profile.name), &profile).await
    }

    pub async fn client(&self, role: &str) -> Result<Rc<Client>, Failure> {
        let profile = self.profile(role)?;
        self.connected(profile.name.clone(), &profile).await
    }

    async fn connected(&self, key: String, profile: &Profile) -> Result<Rc<Client>, Failure> {
        let known = self.clients.borrow().get(&key).cloned();
        let client = match known {
            Some(client) => client,
            None => Rc::new(Client::connect(profile, self.meter.clone()).await?),
        };
        self.clients.borrow_mut().insert(key, client.clone());
        Ok(client)
    }
}

/// A story that models are at work on. Its text need not be what is on disk.
pub struct Subject {
    pub folder: Folder,
    pub contents: Contents,
    pub analysis: Arc<Analysis>,
    pub reader: Reader,
}

impl Subject {
    pub fn new(folder: Folder, contents: Contents) -> Subject {
        Subject::read_by(Reader::default(), folder, contents)
    }

    pub fn read_by(mut reader: Reader, folder: Folder, contents: Contents) -> Subject {
        Subject { analysis: Arc::new(Analysis::of(&contents, &mut reader)), folder, contents, reader }
    }

    pub fn show_draft(&mut self, shows: bool) {
        self.contents.shows_draft = shows;
        self.refresh();
    }

    /// Brings the analysis up to the contents.
    pub fn refresh(&mut self) {
        self.analysis = Arc::new(Analysis::of(&self.contents, &mut self.reader));
    }
}

impl Analysis {
    pub fn story(&self) -> Story<'_> {
        let Work { canon, writing, models, .. } = &self.work;
        Story { book: &self.book, record: &self.record, canon, writing, models }
    }
}

/// Runs some work with models to its end, on this thread.
pub fn block_on<T>(work: impl Future<Output = T>) -> std::io::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(work);
    // A name that is still being looked up must not keep a stopped run waiting.
    runtime.shutdown_background();
    Ok(outcome)
}
