//! A rule in plain words.

use model::{
    browse::Condition,
    rule::{Rule, RuleKind},
};

use super::fields::in_largest_unit;
use crate::{api::SiteNames, text::reading};

pub fn sentence(rule: &Rule, names: &SiteNames) -> String {
    let time = exactly(rule.kind.for_s());
    let parameters = rule.parameters.clone().unwrap_or_default();
    let having = match Vec::from_iter(parameters.having.iter().map(Condition::describe)).join(", ")
    {
        none if none.is_empty() => none,
        tests => format!(" ({tests})"),
    };
    let tag = |otherwise: &str| match &rule.class {
        Some(class) => format!("a tag of class “{class}”{having}"),
        None => format!("{otherwise}{having}"),
    };
    let (tag, item) = (tag("a tag"), tag("an item"));
    let event = match &rule.kind {
        RuleKind::Exposure {
            metric,
            above,
            below,
            unless_in,
            for_s,
            cumulative,
        } => {
            let limits = [
                ("above", above, &parameters.above),
                ("below", below, &parameters.below),
            ]
            .into_iter();
            let limits = limits.filter_map(|(side, limit, parameter)| {
                match (&**parameter, limit.map(|limit| reading(metric, limit))) {
                    ("", limit) => Some(format!("{side} {}", limit?)),
                    (name, None) => Some(format!("{side} its {name}")),
                    (name, Some(limit)) => Some(format!("{side} its {name} (or else {limit})")),
                }
            });
            let limits = Vec::from_iter(limits).join(" or ");
            let lasting = match (*for_s > 0.0, cumulative) {
                (false, _) => String::new(),
                (true, true) => format!(" for {time} in all"),
                (true, false) => format!(" for {time} at a stretch"),
            };
            let unless = (unless_in.as_ref())
                .map(|class| format!(", unless it is in a container of class “{class}”"))
                .unwrap_or_default();
            format!("{tag} is where the {metric} is {limits}{lasting}{unless}")
        }
        RuleKind::Dwell { zone, .. } => {
            let zone = zone.as_deref().unwrap_or("any one zone");
            format!("{tag} stays in {zone} for {time}")
        }
        RuleKind::Missing { .. } => format!("{tag} that has not left goes unheard for {time}"),
        RuleKind::Forbidden { zone, for_s } if *for_s > 0.0 => {
            format!("{tag} is in {zone} for {time}")
        }
        RuleKind::Forbidden { zone, .. } => format!("{tag} enters {zone}"),
        RuleKind::Skipped { zone } => format!("{tag} leaves without having been in {zone}"),
        RuleKind::Parted => format!("{item} is taken out of its container"),
        RuleKind::SilentReader { .. } => format!("a reader is silent for {time}"),
        RuleKind::SilentSensor { .. } => format!("a sensor is silent for {time}"),
    };
    match &rule.site {
        Some(site) => format!("At {}, alert when {event}.", names.of(site)),
        None => format!("Alert when {event}."),
    }
}

fn exactly(seconds: f64) -> String {
    let (amount, unit) = in_largest_unit(seconds);
    let plural = if amount == 1.0 { "" } else { "s" };
    format!("{amount} {}{plural}", unit.name)
}
