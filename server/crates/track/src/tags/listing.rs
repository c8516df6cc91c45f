//! What the item list says of tags. One that is followed holds its own entry.

use foldhash::HashMap;
use model::{epc::Epc, item::ItemKind};
use serde::{Deserialize, Serialize};

use crate::{Engine, Listed};

/// 0 is no class.
pub type ClassId = u32;

/// 0 is no link.
pub type LinkId = u32;

pub type Description = (ItemKind, ClassId, LinkId);

#[derive(Default, Serialize, Deserialize)]
pub struct Listing {
    /// Plain items with no class or link are left out.
    unfollowed: HashMap<Epc, Description>,
    classes: HashMap<String, ClassId>,
    links: HashMap<String, LinkId>,
}

impl Listing {
    pub fn class(&mut self, name: &str) -> ClassId {
        let (name, next) = (
            name.trim().to_lowercase(),
            self.classes.len() as ClassId + 1,
        );
        if name.is_empty() {
            0
        } else {
            *self.classes.entry(name).or_insert(next)
        }
    }

    pub fn link(&mut self, key: &str) -> LinkId {
        let next = self.links.len() as LinkId + 1;
        match self.links.get(key) {
            _ if key.is_empty() => 0,
            Some(&known) => known,
            None => *self.links.entry(key.to_owned()).or_insert(next),
        }
    }

    pub(super) fn keep(&mut self, epc: Epc, description: Description) {
        if description == Default::default() {
            self.unfollowed.remove(&epc);
        } else {
            self.unfollowed.insert(epc, description);
        }
    }

    pub(super) fn take(&mut self, epc: &Epc) -> Description {
        let entry = self.unfollowed.remove(epc);
        if self.unfollowed.len() < self.unfollowed.capacity() / 4 {
            self.unfollowed.shrink_to_fit();
        }
        entry.unwrap_or_default()
    }
}

impl Engine {
    pub fn follows(&self, epc: &Epc) -> bool {
        self.tags.find(epc).is_some()
    }

    /// For a caller that keeps the item list itself. Of the tags that are not followed, the engine
    /// now knows only these.
    pub fn expect_only(&mut self, arriving: &[Listed]) {
        self.tags.listing.unfollowed = HashMap::default();
        self.list(arriving);
    }

    /// Takes entries of the item list, which may come after their tags were first read.
    pub(crate) fn list(&mut self, listed: &[Listed]) {
        let (now, mut new_containers) = (self.settled_until(), false);
        for Listed {
            epc,
            kind,
            class,
            link,
        } in listed
        {
            let (class, link) = (self.tags.listing.class(class), self.tags.listing.link(link));
            let Some(id) = self.tags.find(epc) else {
                self.tags.listing.keep(epc.clone(), (*kind, class, link));
                continue;
            };
            if self.tags[id].kind != *kind {
                self.floor.lift(id, &self.tags[id]);
                self.tags.detach(id);
                let tag = &mut self.tags[id];
                tag.become_a(*kind, self.closed);
                self.floor.put(id, tag);
                new_containers = true;
            }
            // A tag's first class or link held all along, so its rules take in the stay under way.
            let tag = &mut self.tags[id];
            let is_first = (tag.class == 0 && class != 0) || (tag.link == 0 && link != 0);
            (tag.class, tag.link) = (class, link);
            self.review(id, if is_first { 0 } else { now });
            for inner in self.tags.contents(id) {
                self.review(inner, now);
            }
        }
        if new_containers {
            let tags = self.tags.slots.iter_mut().flatten();
            for tag in tags.filter(|tag| tag.containment.best().is_none()) {
                tag.containment.restart(tag.containment.belief());
            }
        }
    }
}
