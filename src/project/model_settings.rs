//! The part of the user's config that says which models to use, and how much they may cost.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::source::Source;
use super::{Preferences, clock};
use crate::llm::{Caps, Meter, Profile};

pub const ROLES: [&str; 6] = ["extractor", "judge", "outliner", "writer", "critic", "narrator"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum When {
    #[default]
    Auto,
    Manual,
}

#[derive(Clone, Debug, Default)]
pub struct ModelSettings {
    pub profiles: BTreeMap<String, Profile>,
    /// The name of the profile for `use` and for each role that has its own.
    pub chosen: BTreeMap<String, String>,
    pub is_manual: bool,
    pub daily: Caps,
    /// Outranks all the profiles.
    pub from_environment: Option<Result<Profile, String>>,
    /// A cap that cannot be read must not come to no cap at all.
    error: Option<String>,
}

impl ModelSettings {
    pub(super) fn read(source: &mut Source) -> ModelSettings {
        let mut profiles = BTreeMap::new();
        for (name, item) in source.table("profile") {
            let named = |it: Profile| (name.to_string(), Profile { name: name.to_string(), ..it });
            profiles.extend(source.entry(item).map(named));
        }
        let (is_lost, table) = (source.has_lost("models"), source.table("models"));
        let (rest, errors) = (std::mem::replace(&mut source.root, table), source.errors());
        let chosen =
            ["use"].iter().chain(&ROLES).filter_map(|key| Some((key.to_string(), source.take(key)?))).collect();
        let is_manual = source.take("reading") == Some(When::Manual);
        let daily = Caps { cost: source.take("daily_cap"), tokens: source.take("daily_tokens") };
        source.refuse_the_rest(&format!("use, {}, reading, daily_cap and daily_tokens", ROLES.join(", ")));
        source.root = rest;
        let error = source.last_fault().filter(|_| is_lost || source.errors() > errors);
        ModelSettings { profiles, chosen, is_manual, daily, from_environment: Profile::from_environment(), error }
    }

    pub fn is_set_up(&self) -> bool {
        self.from_environment.is_some() || !self.profiles.is_empty()
    }

    /// `named` is the profile that the story asks for, which comes before the user's usual ones.
    pub fn profile(&self, role: &str, named: Option<&str>) -> Result<Profile, String> {
        if let Some(error) = &self.error {
            return Err(format!("no model is used until the settings for models are fixed. {error}"));
        }
        if let Some(profile) = &self.from_environment {
            return profile.clone();
        }
        let only = self.profiles.keys().next().filter(|_| self.profiles.len() == 1);
        let name = named.or(self.chosen.get(role).or(self.chosen.get("use")).or(only).map(String::as_str));
        let config = Preferences::path();
        match name.map(|name| self.profiles.get(name).ok_or(name)) {
            Some(Ok(profile)) => Ok(profile.clone()),
            Some(Err(name)) => {
                Err(format!("there is no usable profile “{name}” in {}. Add it, or name another", config.display()))
            }
            None if self.profiles.is_empty() => {
                Err("no model is set up. Choose “Set up a model” in the workstation's \
                palette, or set THROUGHLINE_PROVIDER, THROUGHLINE_MODEL and THROUGHLINE_API_KEY"
                    .into())
            }
            None => {
                Err(format!("there are several profiles. Name one as `use` under [models] in {}", config.display()))
            }
        }
    }

    pub fn meter(&self) -> Meter {
        Meter::new(Preferences::state_folder().join("spending"), clock::today, self.daily)
    }
}
