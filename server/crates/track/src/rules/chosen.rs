//! The types that a rule applies to, and their own limits.

use std::{collections::BTreeMap, mem, sync::Arc};

use model::rule::Rule;
use serde::{Deserialize, Serialize};

use crate::{
    Choices, Engine, Limits,
    tags::{LinkId, Tags},
};

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Chosen {
    pub by_link: BTreeMap<LinkId, Limits>,
    /// Each once. Thousands of types have a handful between them.
    pub limits: Vec<Limits>,
}

impl Chosen {
    pub fn new(rule: &Rule, choices: &Choices, tags: &mut Tags) -> Self {
        let answer = (rule.parameters.as_ref()).and_then(|asked| choices.get(&asked.question()));
        let links = answer.into_iter().flatten();
        let by_link =
            BTreeMap::from_iter(links.map(|(key, limits)| (tags.listing.link(key), *limits)));
        let mut limits = Vec::from_iter(by_link.values().copied());
        limits.sort_by_key(|limits| [limits.above, limits.below].map(|it| it.map(f64::to_bits)));
        limits.dedup();
        Self { by_link, limits }
    }
}

impl Engine {
    /// A type that is newly chosen takes in the stays under way. A changed limit counts from now.
    pub(crate) fn choose(&mut self, choices: &Arc<Choices>) {
        self.rules.choices = choices.clone();
        for place in 0..self.rules.all.len() {
            let rule = &mut self.rules.all[place];
            let chosen = Chosen::new(&rule.rule, choices, &mut self.tags);
            let before = mem::replace(&mut rule.chosen, chosen);
            if before == rule.chosen {
                continue;
            }
            let chooses = (rule.rule.parameters.as_ref()).is_some_and(|it| !it.having.is_empty());
            for id in self.tags.ids().collect::<Vec<_>>() {
                let link = self.tags[id].link;
                let was = before.by_link.get(&link);
                if was != self.rules.all[place].chosen.by_link.get(&link) {
                    let is_new = chooses && was.is_none();
                    self.review_rule(id, place, if is_new { 0 } else { self.settled_until() });
                }
            }
        }
    }
}
