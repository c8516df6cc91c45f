//! The network as this server sees it.

use catalog::{LaneStatus, now};
use model::network::{self, FarSite, HostedSite, Network, PeerState, SiteLink};

use super::{
    Atlas, Peer, ServerId,
    greeting::{self, own_sites},
    outbox,
    pairing::has_lapsed,
};
use crate::{Error, Shared, Warehouse};

const GREETINGS_MISSED: u32 = 6;

impl Warehouse {
    /// It asks no peer, so it answers while they are away.
    pub async fn network(&self) -> Result<Network, Error> {
        let (catalog, settings) = (&self.shared.storage.catalog, self.shared.settings());
        let (mut peers, lanes) = (Peer::load_all(catalog).await?, catalog.lanes().await?);
        peers.retain(|peer| !has_lapsed(&peer.row));
        let atlas = Atlas::new(&settings.sites, &peers);

        let own = own_sites(&self.shared).await?.into_iter();
        let mut sites: Vec<_> = own.map(|card| HostedSite { card, peer: None }).collect();
        for peer in &peers {
            let its = peer
                .sites
                .iter()
                .filter(|site| atlas.is_hosted_by(&site.id, peer));
            sites.extend(its.map(|card| HostedSite {
                card: card.clone(),
                peer: Some(peer.row.id.clone()),
            }));
        }
        let mut links = Vec::new();
        for HostedSite { card, peer } in &sites {
            for to in card.ships_to.iter().filter(|&to| *to != card.id) {
                match settings.sites.contains_key(to) || atlas.host(to).is_some() {
                    true => links.push(link(&card.id, to, &lanes)),
                    false if peer.is_none() => links.push(SiteLink {
                        error: Some(outbox::unknown(to)),
                        ..link(&card.id, to, &lanes)
                    }),
                    // A peer may have peers of its own.
                    false => {}
                }
            }
        }
        let mut further = Vec::new();
        for stop in settings
            .directory
            .route
            .iter()
            .filter(|stop| stop.level > 1)
        {
            further.extend(far_sites(&self.shared, stop.server));
        }
        further.sort_by(|a, b| a.title().cmp(b.title()));
        let message_bytes: u64 = lanes.iter().map(|lane| lane.sent_bytes).sum();
        Ok(Network {
            sites,
            links,
            further,
            peers: peers
                .iter()
                .map(|peer| describe(peer, &atlas, &lanes))
                .collect(),
            sent_bytes: message_bytes + catalog.list_bytes().await?,
            read_bytes: catalog.read_bytes().await?,
        })
    }
}

pub fn far_sites(shared: &Shared, server: ServerId) -> Vec<FarSite> {
    let directory = shared.directory();
    let Some((card, contact)) = directory.card(server).zip(shared.contact(server)) else {
        return Vec::new();
    };
    let site = |(id, name): &(String, String)| FarSite {
        id: id.clone(),
        name: name.clone(),
        url: contact.url.clone(),
    };
    card.sites.iter().map(site).collect()
}

fn link(from: &str, to: &str, lanes: &[LaneStatus]) -> SiteLink {
    let its = lanes.iter().filter(|status| {
        let ends = (&*status.lane.sender, &*status.lane.receiver);
        ends == (from, to) || ends == (to, from)
    });
    let mut stuck = its.clone().filter(|lane| lane.backlog > 0);
    SiteLink {
        from: from.to_owned(),
        to: to.to_owned(),
        sent_bytes: its.clone().map(|lane| lane.sent_bytes).sum(),
        backlog: its.map(|lane| lane.backlog).sum(),
        error: stuck.find_map(|lane| lane.error.clone()),
    }
}

fn describe(peer: &Peer, atlas: &Atlas, lanes: &[LaneStatus]) -> network::Peer {
    let row = &peer.row;
    let state = match (&row.url, &row.error) {
        (None, _) => PeerState::Invited,
        (_, Some(_)) => PeerState::Down,
        _ if row.last_heard < Some(now() - GREETINGS_MISSED * greeting::PERIOD) => {
            PeerState::Silent
        }
        _ => PeerState::Up,
    };
    let is_its = |site: &str| atlas.is_hosted_by(site, peer);
    let its = lanes.iter().filter(|status| is_its(&status.lane.receiver));
    let sites = peer.sites.iter().map(|site| &site.id);
    network::Peer {
        id: row.id.clone(),
        url: row.url.clone(),
        state,
        error: row.error.clone(),
        last_heard: row.last_heard,
        backlog: its.map(|lane| lane.backlog).sum(),
        clashes: sites.filter(|id| !is_its(id)).cloned().collect(),
        added_at: row.added_at,
    }
}
