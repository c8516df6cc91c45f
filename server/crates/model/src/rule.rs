//! What should raise an alert.

mod check;

use serde::{Deserialize, Serialize};

use crate::{browse::Condition, units::UnitSystem};

pub const MAX_CONDITIONS: usize = 20;
pub const MAX_RULES: usize = 200;
pub const MAX_FOR_DAYS: u32 = 3_650;
pub const MAX_WEBHOOK_CHARS: usize = 2_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Rule {
    #[serde(default)]
    pub id: String,
    /// What people call it. The default is its id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The one site that it applies to. The default is all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub site: Option<String>,
    /// The class of the tags that it applies to, in any letter case. The default is all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    /// Chooses its tags by the types that they are linked to, or takes its limits from those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parameters: Option<ByParameter>,
    /// A URL that its alerts are posted to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub webhook: Option<String>,
    #[serde(flatten)]
    pub kind: RuleKind,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ByParameter {
    /// A tag's type must meet them all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub having: Vec<Condition>,
    /// The parameter with an exposure's upper limit. A type without it has the rule's own `above`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub above: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub below: String,
    /// Of bare numbers in `having`, and of the sensors' values: °C or °F.
    pub units: UnitSystem,
}

impl ByParameter {
    /// The same for two rules only if they ask the same of the library.
    pub fn question(&self) -> String {
        serde_json::json!(self).to_string()
    }

    pub fn gives_limits(&self) -> bool {
        !self.above.is_empty() || !self.below.is_empty()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum RuleKind {
    /// The zone's `metric` is over `above` or under `below`, and the tag's container is not of the
    /// class `unless_in`.
    Exposure {
        metric: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        above: Option<f64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        below: Option<f64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        unless_in: Option<String>,
        for_s: f64,
        /// Separate excursions add up. Otherwise one must last the whole time.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        cumulative: bool,
    },
    /// One stay in `zone`, or in any zone, lasts too long.
    Dwell {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        zone: Option<String>,
        for_s: f64,
    },
    /// A tag that has not left is not heard, nor is its container.
    Missing {
        for_s: f64,
    },
    Forbidden {
        zone: String,
        #[serde(default)]
        for_s: f64,
    },
    /// A tag leaves the site without having been in `zone`.
    Skipped {
        zone: String,
    },
    /// A tag is taken out of its container.
    // With no braces, serde would let unknown fields pass.
    Parted {},
    SilentReader {
        for_s: f64,
    },
    SilentSensor {
        for_s: f64,
    },
}

impl RuleKind {
    /// How long its condition must hold before an alert.
    pub fn for_s(&self) -> f64 {
        match *self {
            Self::Exposure { for_s, .. }
            | Self::Dwell { for_s, .. }
            | Self::Missing { for_s }
            | Self::Forbidden { for_s, .. }
            | Self::SilentReader { for_s }
            | Self::SilentSensor { for_s } => for_s,
            Self::Skipped { .. } | Self::Parted {} => 0.0,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Rules {
    pub rules: Vec<Rule>,
}
