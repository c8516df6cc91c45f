//! A rule as its form holds it: every kind's fields at once, as they were typed.

use model::{
    browse::Condition,
    rule::{ByParameter, Rule, RuleKind},
    units::UnitSystem,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    pub name: &'static str,
    pub plural: &'static str,
    seconds: f64,
}

const fn unit(name: &'static str, plural: &'static str, seconds: f64) -> Unit {
    Unit {
        name,
        plural,
        seconds,
    }
}

pub const UNITS: [Unit; 4] = [
    unit(later!("second"), later!("seconds"), 1.0),
    unit(later!("minute"), later!("minutes"), 60.0),
    unit(later!("hour"), later!("hours"), 3_600.0),
    unit(later!("day"), later!("days"), 86_400.0),
];

/// A time in the largest unit that it is a whole number of.
pub fn in_largest_unit(seconds: f64) -> (f64, Unit) {
    let divides = |unit: &Unit| seconds > 0.0 && seconds % unit.seconds == 0.0;
    let unit = UNITS.into_iter().rfind(divides).unwrap_or(UNITS[0]);
    (seconds / unit.seconds, unit)
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Kind {
    #[default]
    Exposure,
    Dwell,
    Missing,
    Forbidden,
    Skipped,
    Parted,
    SilentReader,
    SilentSensor,
}

impl Kind {
    pub const ALL: [Self; 8] = [
        Self::Exposure,
        Self::Dwell,
        Self::Missing,
        Self::Forbidden,
        Self::Skipped,
        Self::Parted,
        Self::SilentReader,
        Self::SilentSensor,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Self::Exposure => t!("Exposed beyond a limit"),
            Self::Dwell => t!("Dwells too long"),
            Self::Missing => t!("Missing|goods"),
            Self::Forbidden => t!("In a forbidden zone"),
            Self::Skipped => t!("Leaves without passing a zone"),
            Self::Parted => t!("Parted from its case"),
            Self::SilentReader => t!("Silent reader"),
            Self::SilentSensor => t!("Silent sensor"),
        }
    }

    pub fn is_on_tags(self) -> bool {
        !matches!(self, Self::SilentReader | Self::SilentSensor)
    }

    pub fn has_zone(self) -> bool {
        matches!(self, Self::Dwell | Self::Forbidden | Self::Skipped)
    }

    pub fn has_time(self) -> bool {
        !matches!(self, Self::Skipped | Self::Parted)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fields {
    pub id: String,
    pub name: String,
    pub site: String,
    pub class: String,
    pub webhook: String,
    pub kind: Kind,
    pub metric: String,
    pub above: String,
    pub below: String,
    /// The parameters that give the limits.
    pub above_from: String,
    pub below_from: String,
    pub having: Vec<Condition>,
    pub units: UnitSystem,
    pub unless_in: String,
    pub cumulative: bool,
    pub zone: String,
    pub amount: String,
    /// The name of one of [`UNITS`].
    pub unit: String,
}

impl Fields {
    pub fn blank(units: UnitSystem) -> Self {
        Self {
            units,
            metric: "temperature".into(),
            unit: "minute".into(),
            ..Default::default()
        }
    }

    pub fn of(rule: Rule) -> Self {
        let ByParameter {
            having,
            above,
            below,
            units,
        } = rule.parameters.unwrap_or_default();
        let mut fields = Self {
            having,
            above_from: above,
            below_from: below,
            id: rule.id,
            name: rule.name.unwrap_or_default(),
            site: rule.site.unwrap_or_default(),
            class: rule.class.unwrap_or_default(),
            webhook: rule.webhook.unwrap_or_default(),
            ..Self::blank(units)
        };
        let (amount, unit) = in_largest_unit(rule.kind.for_s());
        (fields.amount, fields.unit) = (amount.to_string(), unit.name.into());
        let zone;
        (fields.kind, zone) = match rule.kind {
            RuleKind::Exposure {
                metric,
                above,
                below,
                unless_in,
                cumulative,
                ..
            } => {
                let text = |limit: Option<f64>| limit.map(|n| n.to_string()).unwrap_or_default();
                [fields.above, fields.below] = [above, below].map(text);
                (fields.metric, fields.cumulative) = (metric, cumulative);
                fields.unless_in = unless_in.unwrap_or_default();
                (Kind::Exposure, None)
            }
            RuleKind::Dwell { zone, .. } => (Kind::Dwell, zone),
            RuleKind::Missing { .. } => (Kind::Missing, None),
            RuleKind::Forbidden { zone, .. } => (Kind::Forbidden, Some(zone)),
            RuleKind::Skipped { zone } => (Kind::Skipped, Some(zone)),
            RuleKind::Parted {} => (Kind::Parted, None),
            RuleKind::SilentReader { .. } => (Kind::SilentReader, None),
            RuleKind::SilentSensor { .. } => (Kind::SilentSensor, None),
        };
        fields.zone = zone.unwrap_or_default();
        fields
    }

    /// The rule, or what to fill in first. Fields of other kinds are left out.
    pub fn rule(&self) -> Result<Rule, &'static str> {
        let unit = UNITS.into_iter().find(|unit| unit.name == self.unit);
        let for_s = (number(&self.amount).zip(unit))
            .map(|(amount, unit)| (amount * unit.seconds * 1000.0).round() / 1000.0)
            .ok_or(t!("Say for how long."));
        let zone = filled(&self.zone).ok_or(t!("Name the zone."));
        let parameters = self.parameters();
        let kind = match self.kind {
            Kind::Exposure => {
                let (above, below) = (number(&self.above), number(&self.below));
                if above.or(below).is_none() && !parameters.gives_limits() {
                    return Err(t!("Give a limit: above, below or both."));
                }
                RuleKind::Exposure {
                    metric: filled(&self.metric).ok_or(t!("Name the metric."))?,
                    above,
                    below,
                    unless_in: filled(&self.unless_in),
                    for_s: for_s?,
                    cumulative: self.cumulative,
                }
            }
            Kind::Dwell => RuleKind::Dwell {
                zone: zone.ok(),
                for_s: for_s?,
            },
            Kind::Missing => RuleKind::Missing { for_s: for_s? },
            Kind::Forbidden => RuleKind::Forbidden {
                zone: zone?,
                for_s: for_s.unwrap_or(0.0),
            },
            Kind::Skipped => RuleKind::Skipped { zone: zone? },
            Kind::Parted => RuleKind::Parted {},
            Kind::SilentReader => RuleKind::SilentReader { for_s: for_s? },
            Kind::SilentSensor => RuleKind::SilentSensor { for_s: for_s? },
        };
        Ok(Rule {
            id: self.id.clone(),
            name: filled(&self.name),
            site: filled(&self.site),
            class: filled(&self.class).filter(|_| self.kind.is_on_tags()),
            parameters: Some(parameters).filter(|it| it.gives_limits() || !it.having.is_empty()),
            webhook: filled(&self.webhook),
            kind,
        })
    }

    fn parameters(&self) -> ByParameter {
        let limit = |name| {
            filled(name)
                .filter(|_| self.kind == Kind::Exposure)
                .unwrap_or_default()
        };
        let named = self
            .having
            .iter()
            .filter(|it| self.kind.is_on_tags() && filled(&it.param).is_some());
        let trimmed = named.map(|it| {
            let [param, is, min, max] =
                [&it.param, &it.is, &it.min, &it.max].map(|text| text.trim().to_owned());
            Condition {
                param,
                is,
                min,
                max,
            }
        });
        ByParameter {
            having: trimmed.collect(),
            above: limit(&self.above_from),
            below: limit(&self.below_from),
            units: self.units,
        }
    }
}

fn filled(text: &str) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

/// A browser gives a number field's value in one spelling, whatever was typed.
fn number(text: &str) -> Option<f64> {
    text.parse().ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_rule_of_any_kind_comes_through_the_form_unchanged() {
        for rule in [
            json!({"kind": "exposure", "class": "frozen", "metric": "humidity", "above": -0.5,
                "below": -30, "unless_in": "freezer", "for_s": 5400, "cumulative": true}),
            json!({"kind": "exposure", "metric": "temperature", "for_s": 60, "parameters": {
                "having": [{"param": "Width", "min": "3'"}], "above": "Max", "units": "imperial"}}),
            json!({"kind": "dwell", "for_s": 172_800, "site": "north", "name": "Slow"}),
            json!({"kind": "missing", "for_s": 90.25, "webhook": "https://example.com/a"}),
            json!({"kind": "forbidden", "zone": "dock"}),
            json!({"kind": "skipped", "zone": "belt"}),
            json!({"kind": "parted"}),
            json!({"kind": "silent_reader", "for_s": 60}),
            json!({"kind": "silent_sensor", "for_s": 3600}),
        ] {
            let rule: Rule = serde_json::from_value(rule).unwrap();
            assert_eq!(Fields::of(rule.clone()).rule(), Ok(rule));
        }
    }
}
