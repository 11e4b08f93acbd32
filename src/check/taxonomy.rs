//! Severities, and the ConStory-Bench categories and subtypes.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Minor,
    Major,
    Critical,
}

impl Severity {
    pub const ALL: [Severity; 3] = [Severity::Minor, Severity::Major, Severity::Critical];

    pub fn named(key: &str) -> Option<Severity> {
        Severity::ALL.into_iter().find(|it| it.key() == key)
    }

    pub fn key(self) -> &'static str {
        match self {
            Severity::Minor => "minor",
            Severity::Major => "major",
            Severity::Critical => "critical",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subtype {
    pub category: &'static str,
    pub key: &'static str,
}

impl Subtype {
    pub const CATEGORIES: [&str; 5] =
        ["characterization", "factual_detail", "narrative_style", "timeline_plot", "world_building"];

    pub const MEMORY: Subtype = Subtype { category: "characterization", key: "memory_contradictions" };
    pub const KNOWLEDGE: Subtype = Subtype { category: "characterization", key: "knowledge_contradictions" };
    pub const SKILL: Subtype = Subtype { category: "characterization", key: "skill_power_fluctuations" };
    pub const FORGOTTEN_ABILITY: Subtype = Subtype { category: "characterization", key: "forgotten_abilities" };
    pub const TONE: Subtype = Subtype { category: "narrative_style", key: "tone_inconsistencies" };
    pub const CAUSELESS: Subtype = Subtype { category: "timeline_plot", key: "causeless_effects" };
    pub const SOCIAL_NORMS: Subtype = Subtype { category: "world_building", key: "social_norms_violations" };
    pub const ABANDONED: Subtype = Subtype { category: "timeline_plot", key: "abandoned_plot_elements" };
    pub const CORE_RULES: Subtype = Subtype { category: "world_building", key: "core_rules_violations" };
    pub const APPEARANCE: Subtype = Subtype { category: "factual_detail", key: "appearance_mismatches" };
    pub const NOMENCLATURE: Subtype = Subtype { category: "factual_detail", key: "nomenclature_confusions" };
    pub const QUANTITY: Subtype = Subtype { category: "factual_detail", key: "quantitative_mismatches" };
    pub const PERSPECTIVE: Subtype = Subtype { category: "narrative_style", key: "perspective_confusions" };
    pub const STYLE: Subtype = Subtype { category: "narrative_style", key: "style_shifts" };
    pub const ABSOLUTE_TIME: Subtype = Subtype { category: "timeline_plot", key: "absolute_time_contradictions" };
    pub const DURATION: Subtype = Subtype { category: "timeline_plot", key: "duration_timeline_contradictions" };
    pub const SIMULTANEITY: Subtype = Subtype { category: "timeline_plot", key: "simultaneity_contradictions" };
    pub const CAUSAL_LOGIC: Subtype = Subtype { category: "timeline_plot", key: "causal_logic_violations" };
    pub const GEOGRAPHY: Subtype = Subtype { category: "world_building", key: "geographical_contradictions" };
}

impl Subtype {
    /// The judge has a rule for each of the nineteen.
    pub fn all() -> impl Iterator<Item = Subtype> {
        super::JUDGED.iter().map(|rule| rule.subtype)
    }
}
