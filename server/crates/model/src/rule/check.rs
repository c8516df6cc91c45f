//! Whether a rule can be saved. Each refusal is a message for whoever typed it.

use super::{ByParameter, MAX_CONDITIONS, MAX_FOR_DAYS, MAX_WEBHOOK_CHARS, Rule, RuleKind};
use crate::site::{check_id, check_label};

impl Rule {
    /// A rule may name a site or a zone that is yet to be made.
    pub fn check(&self) -> Result<(), String> {
        check_id("A rule's id", &self.id)?;
        check_optional("A rule's name", &self.name)?;
        check_optional("A rule's class", &self.class)?;
        if let Some(site) = &self.site {
            check_id("The id of a rule's site", site)?;
        }
        if let Some(url) = &self.webhook {
            check_webhook(url)?;
        }
        if let Some(parameters) = &self.parameters {
            parameters.check(&self.kind)?;
        }
        (self.kind).check(
            self.parameters
                .as_ref()
                .is_some_and(ByParameter::gives_limits),
        )
    }
}

impl ByParameter {
    fn check(&self, kind: &RuleKind) -> Result<(), String> {
        match kind {
            RuleKind::SilentReader { .. } | RuleKind::SilentSensor { .. } => {
                return Err("A rule on readers or sensors cannot choose by parameter.".into());
            }
            RuleKind::Exposure { .. } => {}
            _ if self.gives_limits() => {
                return Err("Only an exposure can take its limits from parameters.".into());
            }
            _ => {}
        }
        if self.having.len() > MAX_CONDITIONS {
            return Err(format!("A rule has at most {MAX_CONDITIONS} conditions."));
        }
        let mut texts = vec![&self.above, &self.below];
        for condition in &self.having {
            check_label("The parameter of a rule's condition", &condition.param)?;
            texts.extend([&condition.is, &condition.min, &condition.max]);
        }
        texts.retain(|text| !text.is_empty());
        (texts.iter()).try_for_each(|text| check_label("A rule's parameter or value", text))
    }
}

impl RuleKind {
    fn check(&self, has_other_limits: bool) -> Result<(), String> {
        if !(0.0..=f64::from(MAX_FOR_DAYS) * 86_400.0).contains(&self.for_s()) {
            return Err(format!(
                "A rule's time, for_s, is from 0 seconds to {MAX_FOR_DAYS} days."
            ));
        }
        match self {
            Self::Exposure {
                metric,
                above,
                below,
                unless_in,
                ..
            } => {
                check_label("A rule's metric", metric.trim())?;
                check_optional("The class that protects from an exposure", unless_in)?;
                match (above, below) {
                    (None, None) if has_other_limits => Ok(()),
                    _ => check_limits(*above, *below),
                }
            }
            Self::Dwell {
                zone: Some(zone), ..
            }
            | Self::Forbidden { zone, .. }
            | Self::Skipped { zone } => check_label("A rule's zone", zone),
            Self::Missing { for_s }
            | Self::SilentReader { for_s }
            | Self::SilentSensor { for_s }
                if *for_s < 1.0 =>
            {
                Err("A rule on silence needs a time, for_s, of at least 1 second.".into())
            }
            _ => Ok(()),
        }
    }
}

/// An empty one means none.
fn check_optional(what: &str, text: &Option<String>) -> Result<(), String> {
    match text.as_deref() {
        None | Some("") => Ok(()),
        Some(text) => check_label(what, text.trim()),
    }
}

fn check_limits(above: Option<f64>, below: Option<f64>) -> Result<(), String> {
    match (above, below) {
        (None, None) => Err("An exposure needs a limit: above, below or both.".into()),
        _ if !above.iter().chain(&below).all(|limit| limit.is_finite()) => {
            Err("An exposure's limit must be a number.".into())
        }
        (Some(above), Some(below)) if below > above => Err(format!(
            "Every value is above {above} or below {below}. Swap the two limits."
        )),
        _ => Ok(()),
    }
}

/// The server also judges the address that it names.
fn check_webhook(url: &str) -> Result<(), String> {
    let (scheme, rest) = url.split_once("://").unwrap_or_default();
    let is_web = scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https");
    if url.chars().count() > MAX_WEBHOOK_CHARS {
        Err(format!(
            "A webhook's URL has at most {MAX_WEBHOOK_CHARS} characters."
        ))
    } else if !is_web || rest.is_empty() || url.contains(char::is_control) {
        Err("A webhook is a URL that starts with http:// or https://.".into())
    } else {
        Ok(())
    }
}
