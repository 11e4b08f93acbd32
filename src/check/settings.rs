//! How a project adjusts the rules: the `[rules]` tables of `throughline.toml`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Rule, Severity};

/// A finding below this is doubtful, and is shown only on request.
const USUAL_MIN_CONFIDENCE: f32 = 0.5;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Settings(pub BTreeMap<String, RuleSettings>);

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RuleSettings {
    pub enabled: Option<bool>,
    pub severity: Option<Severity>,
    pub min_confidence: Option<f32>,
}

impl Settings {
    pub fn is_enabled(&self, rule: &Rule) -> bool {
        self.0.get(rule.name).and_then(|it| it.enabled).unwrap_or(true)
    }

    pub fn severity(&self, rule: &Rule) -> Severity {
        self.0.get(rule.name).and_then(|it| it.severity).unwrap_or(rule.severity)
    }

    pub fn sets_severity(&self, rule: &Rule) -> bool {
        self.0.get(rule.name).is_some_and(|it| it.severity.is_some())
    }

    pub fn min_confidence(&self, rule: &Rule) -> f32 {
        self.0.get(rule.name).and_then(|it| it.min_confidence).unwrap_or(USUAL_MIN_CONFIDENCE)
    }
}
