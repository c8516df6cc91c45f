//! What the library says to the rules that choose by parameter. It reaches each site through its
//! log, so a replay needs no library.

use std::sync::Arc;

use futures::future::join_all;
use model::rule::Rule;
use track::{Choices, Limits};

use crate::{Warehouse, item_list::Link, settings::Settings};

#[derive(Clone)]
pub struct Answered {
    pub choices: Arc<Choices>,
    pub digest: Option<u64>,
}

/// No choices have none.
pub fn digest(choices: &Choices) -> Option<u64> {
    let bytes = postcard::to_stdvec(choices)
        .ok()
        .filter(|_| !choices.is_empty())?;
    Some(u64::from_le_bytes(
        *blake3::hash(&bytes).as_bytes().first_chunk()?,
    ))
}

impl Warehouse {
    /// Returns once every site that can be written to has them.
    pub async fn set_choices(&self, choices: Choices) {
        let (digest, choices) = (digest(&choices), Arc::new(choices));
        let settings = self.shared.settings();
        if settings
            .choices
            .as_ref()
            .is_none_or(|now| now.digest != digest)
        {
            (self.shared).change_settings(|it| it.choices = Some(Answered { choices, digest }));
            join_all(settings.trackers.values().map(|site| site.catch_up())).await;
        }
    }
}

impl Settings {
    /// The limits that a tag's type gives a rule, or `None` if the rule does not choose that type.
    pub(crate) fn limits_for(&self, rule: &Rule, link: Option<&Link>) -> Option<Limits> {
        let Some(asked) = &rule.parameters else {
            return Some(Limits::default());
        };
        let own = || {
            let answer = self.choices.as_ref()?.choices.get(&asked.question())?;
            answer.get(&*link?.key()).copied()
        };
        own().or(asked.having.is_empty().then(Limits::default))
    }
}
