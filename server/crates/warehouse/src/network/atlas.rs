//! Which server has each site, and who supplies whom.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use catalog::{Catalog, PeerRow};
use model::{network::SiteCard, site::Site};
use track::{Links, Policy};

use super::{keys::PublicKey, wire};
use crate::Error;

/// A paired server, or an invitation to one.
pub struct Peer {
    pub row: PeerRow,
    pub key: PublicKey,
    /// Their figures are as old as the last change to the rest.
    pub sites: Vec<SiteCard>,
}

#[derive(Default)]
pub struct Atlas {
    /// Of the sites that are not this server's. Where several peers name one, the oldest has it.
    hosts: BTreeMap<String, Arc<Peer>>,
    /// For each site that ships to a known one, or is shipped to by one.
    suppliers: BTreeMap<String, BTreeSet<String>>,
}

impl Peer {
    /// The oldest first.
    pub async fn load_all(catalog: &Catalog) -> Result<Vec<Arc<Self>>, Error> {
        let rows = catalog.peers().await?.into_iter();
        let peer = |row: PeerRow| {
            Ok(Arc::new(Self {
                key: wire::from_stored(&row.public_key)?,
                sites: serde_json::from_str(&row.sites).map_err(Error::internal)?,
                row,
            }))
        };
        rows.map(peer).collect()
    }
}

impl Atlas {
    pub fn new(own: &BTreeMap<String, Arc<Site>>, peers: &[Arc<Peer>]) -> Self {
        let mut atlas = Self::default();
        let mut customers: BTreeMap<_, _> = own.iter().map(|(id, it)| (id, &it.ships_to)).collect();
        for peer in peers {
            for site in &peer.sites {
                customers.entry(&site.id).or_insert_with(|| {
                    atlas.hosts.insert(site.id.clone(), peer.clone());
                    &site.ships_to
                });
            }
        }
        for (&from, &ships_to) in &customers {
            let is_known = |to: &&String| *to != from && customers.contains_key(to);
            for to in ships_to.iter().filter(is_known) {
                atlas.suppliers.entry(from.clone()).or_default();
                let suppliers = atlas.suppliers.entry(to.clone()).or_default();
                suppliers.insert(from.clone());
            }
        }
        atlas
    }

    pub fn host(&self, site: &str) -> Option<&Arc<Peer>> {
        self.hosts.get(site)
    }

    pub fn is_hosted_by(&self, site: &str, peer: &Peer) -> bool {
        self.host(site)
            .is_some_and(|host| host.row.id == peer.row.id)
    }

    /// None for a site that works alone, unless it `was_linked`.
    pub fn links(&self, site: &str, was_linked: bool) -> Option<Links> {
        let suppliers = self.suppliers.get(site);
        (was_linked || suppliers.is_some()).then(|| Links {
            policy: Policy::CriticalRegion,
            suppliers: suppliers.into_iter().flatten().cloned().collect(),
        })
    }
}

/// Whether two lists differ in their figures and names at most.
pub fn have_same_links(a: &[SiteCard], b: &[SiteCard]) -> bool {
    fn links(site: &SiteCard) -> (&str, &[String]) {
        (&site.id, &site.ships_to)
    }
    a.iter().map(links).eq(b.iter().map(links))
}
