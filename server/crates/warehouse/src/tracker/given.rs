//! The settings that a site's log has had so far, and the entries that bring them up to date.

use std::collections::BTreeMap;

use model::{rule::Rule, site::Site};
use serde::{Deserialize, Serialize};
use track::{Entry, Links};

use crate::{choices::digest, settings::Settings};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Given {
    pub site: Option<Site>,
    pub links: Option<Links>,
    pub rules: BTreeMap<String, Rule>,
    /// The last upload of items that the log has named.
    pub item_list: i64,
    /// The digest of the last.
    choices: Option<u64>,
}

impl Given {
    pub fn note(&mut self, entry: &Entry) {
        match entry {
            Entry::Site(site) => self.site = Some(site.clone()),
            Entry::Links(links) => self.links = Some(links.clone()),
            Entry::Rule(rule) => drop(self.rules.insert(rule.id.clone(), rule.clone())),
            Entry::RemoveRule(id) => drop(self.rules.remove(id)),
            Entry::Choices(choices) => self.choices = digest(choices),
            _ => {}
        }
    }

    pub fn is_behind(&self, id: &str, settings: &Settings) -> bool {
        self.new_layout(id, settings).is_some()
            || self.new_links(id, settings).is_some()
            || self.item_list < settings.items.number()
            || self.rules != settings.rules
            || self.new_choices(settings).is_some()
    }

    pub fn new_layout(&self, id: &str, settings: &Settings) -> Option<Entry> {
        let site = &**settings.sites.get(id)?;
        (self.site.as_ref() != Some(site)).then(|| Entry::Site(site.clone()))
    }

    pub fn new_links(&self, id: &str, settings: &Settings) -> Option<Entry> {
        let links = settings.atlas.links(id, self.links.is_some());
        links
            .filter(|links| self.links.as_ref() != Some(links))
            .map(Entry::Links)
    }

    fn new_choices(&self, settings: &Settings) -> Option<Entry> {
        let answered = settings
            .choices
            .as_ref()
            .filter(|it| it.digest != self.choices)?;
        Some(Entry::Choices(answered.choices.clone()))
    }

    pub fn new_rules(&self, settings: &Settings) -> Vec<Entry> {
        let ids = self.rules.keys();
        let removed = ids.filter(|&id| !settings.rules.contains_key(id));
        let rules = settings.rules.values();
        let changed = rules.filter(|&rule| self.rules.get(&rule.id) != Some(rule));
        let removed = removed.cloned().map(Entry::RemoveRule);
        let changed = changed.cloned().map(Entry::Rule);
        removed
            .chain(self.new_choices(settings))
            .chain(changed)
            .collect()
    }
}
