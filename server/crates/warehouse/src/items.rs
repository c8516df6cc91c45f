//! Tags as people look for them: on the item list, at a site, or long gone.

mod detail;
mod exposure;
mod joined;
mod roster;
mod search;

use std::sync::Arc;

use model::{
    epc::Epc,
    item::{Item, ItemKind, Presence},
};
use track::{Millis, TagState};

pub use self::roster::{Roster, Scope};
use crate::{
    Error, Shared, date,
    history::Sighting,
    item_list::{Found, Link, Listing},
    unless_empty,
};

/// A tag that is listed, or has been read.
pub struct Known {
    pub epc: Epc,
    pub listing: Option<Arc<Listing>>,
    pub link: Option<Arc<Link>>,
    /// The latest at any site.
    pub sighting: Option<Sighting>,
    /// What that site believes now, once [`Known::locate`] has asked, unless it has forgotten.
    state: Option<TagState>,
}

impl Known {
    pub fn new(
        epc: Epc,
        listing: Option<Arc<Listing>>,
        link: Option<Arc<Link>>,
        sighting: Option<Sighting>,
    ) -> Self {
        Self {
            epc,
            listing,
            link,
            sighting,
            state: None,
        }
    }

    fn at(site: &Arc<str>, state: TagState, list: &Found) -> Self {
        Self {
            epc: state.epc.clone(),
            listing: list.get(&state.epc).cloned(),
            link: None,
            sighting: Some(Sighting::new(site, &state)),
            state: Some(state),
        }
    }

    /// Asks each tag's site where it is. Blocks.
    pub fn locate(shared: &Shared, tags: &mut [Self]) -> Result<(), Error> {
        for tracker in shared.settings().trackers.values() {
            let is_here = |tag: &&mut Self| tag.site() == Some(&tracker.id);
            let mut here = tags.iter_mut().filter(is_here).peekable();
            if here.peek().is_some() {
                let state = shared.storage.wait(tracker.lock())?;
                here.for_each(|tag| tag.state = state.engine.tag_state(&tag.epc));
            }
        }
        Ok(())
    }

    pub fn kind(&self) -> ItemKind {
        self.listing.as_ref().map(|l| l.kind).unwrap_or_default()
    }

    /// One of the texts that the item list has for it.
    pub fn listed(&self, text: impl Fn(&Listing) -> &str) -> Option<&str> {
        unless_empty(text(self.listing.as_ref()?))
    }

    /// One of the texts of its link.
    pub fn linked(&self, text: impl Fn(&Link) -> &str) -> Option<&str> {
        unless_empty(text(self.link.as_ref()?))
    }

    pub fn site(&self) -> Option<&str> {
        Some(&self.sighting.as_ref()?.site)
    }

    pub fn presence(&self) -> Option<Presence> {
        let state = self.state.as_ref().map(|state| state.presence);
        state.or(self.sighting.as_ref().map(|_| Presence::Left))
    }

    pub fn zone(&self) -> Option<&str> {
        self.state.as_ref()?.zone.as_deref()
    }

    pub fn zone_confidence(&self) -> Option<f32> {
        self.zone().and(Some(self.state.as_ref()?.zone_confidence))
    }

    pub fn container(&self) -> Option<&Epc> {
        self.state.as_ref()?.container.as_ref()
    }

    pub fn container_confidence(&self) -> Option<f32> {
        Some(self.state.as_ref()?.container_confidence)
    }

    pub fn last_seen(&self) -> Option<Millis> {
        let state = self.state.as_ref().map(|state| state.last_seen);
        state.or(self.sighting.as_ref().map(|sighting| sighting.last_seen))
    }

    fn item(&self) -> Item {
        let since = self.state.as_ref().map(|state| state.since);
        let since = since.or(self.sighting.as_ref().map(|sighting| sighting.since));
        Item {
            epc: self.epc.clone(),
            uri: self.epc.uri(),
            kind: self.kind(),
            product: self.listed(|listing| &listing.product).map(String::from),
            class: self.listed(|listing| &listing.class).map(String::from),
            site: self.site().map(String::from),
            presence: self.presence(),
            zone: self.zone().map(String::from),
            zone_confidence: self.zone_confidence(),
            since: since.map(date),
            container: self.container().cloned(),
            container_confidence: self.container_confidence(),
            last_seen: self.last_seen().map(date),
        }
    }
}
