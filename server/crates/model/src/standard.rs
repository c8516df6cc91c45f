//! What a librarian requires of families, and how far they meet it.

use serde::{Deserialize, Serialize};

use crate::{
    site::{check_id, check_label},
    units::UnitSystem,
};

pub const MAX_STANDARDS: usize = 200;
pub const MAX_VALUES: usize = 200;

/// Every type of the families that it covers must have a value for the parameter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Standard {
    pub id: String,
    /// Empty for all.
    pub category: String,
    /// With the collections inside it. Empty for all.
    pub collection: String,
    /// Any alias of it counts.
    pub parameter: String,
    /// The values allowed, in any letter case. Empty for any.
    pub one_of: Vec<String>,
    /// Such as `900`, `0.9 m` or `3' 0"`, or empty.
    pub min: String,
    pub max: String,
    /// Of bare numbers.
    pub units: UnitSystem,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Standards {
    pub standards: Vec<StandardScore>,
    /// The worst first. Those that no standard covers are left out.
    pub collections: Vec<CollectionScore>,
    /// How many more collections there are.
    pub omitted: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct StandardScore {
    pub standard: Standard,
    pub score: Score,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CollectionScore {
    pub collection: String,
    /// A family passes if it meets every standard that covers it.
    pub score: Score,
}

/// In families.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Score {
    pub covered: u64,
    pub passed: u64,
}

/// How one family falls short, in sentences.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Breaches {
    pub breaches: Vec<String>,
}

impl Standard {
    pub fn check(&self) -> Result<(), String> {
        check_id("A standard's id", &self.id)?;
        check_label("A standard's parameter", &self.parameter)?;
        if self.one_of.len() > MAX_VALUES {
            return Err(format!("A standard lists at most {MAX_VALUES} values."));
        }
        let optional = [&self.category, &self.collection, &self.min, &self.max];
        let given = optional.into_iter().filter(|text| !text.is_empty());
        (given.chain(&self.one_of)).try_for_each(|text| check_label("A standard's value", text))
    }

    pub fn sentence(&self) -> String {
        let places = [("of", &self.category), ("in", &self.collection)].into_iter();
        let places = places.filter(|(_, name)| !name.is_empty());
        let places: String = places
            .map(|(word, name)| format!(" {word} {name}"))
            .collect();
        format!("Every type{places} has {}.", self.requirement())
    }

    /// Such as `Fire Rating of 30 min or 60 min`.
    pub fn requirement(&self) -> String {
        const LISTED: usize = 8;
        let values = match &self.one_of[..] {
            [] => None,
            [only] => Some(only.clone()),
            all if all.len() > LISTED => {
                let (first, more) = all.split_at(LISTED - 1);
                Some(format!(
                    "{} or one of {} others",
                    first.join(", "),
                    more.len()
                ))
            }
            [first @ .., last] => Some(format!("{} or {last}", first.join(", "))),
        };
        let bounds = [("at least", &self.min), ("at most", &self.max)].into_iter();
        let bounds = bounds.filter(|(_, bound)| !bound.is_empty());
        let bounds = bounds.map(|(words, bound)| format!("{words} {bound}"));
        match Vec::from_iter(values.into_iter().chain(bounds)).join(" and ") {
            tests if tests.is_empty() => format!("a value for {}", self.parameter),
            tests => format!("{} of {tests}", self.parameter),
        }
    }
}

impl Score {
    pub fn count(&mut self, passes: bool) {
        self.covered += 1;
        self.passed += u64::from(passes);
    }

    /// Rounded down, so that 100 means all.
    pub fn percent(self) -> u64 {
        (100 * self.passed).checked_div(self.covered).unwrap_or(100)
    }
}
