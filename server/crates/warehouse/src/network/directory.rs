//! The servers of the network: all that a chain of pairings leads to. Each signs a card of its own.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use track::{MAX_MESSAGE_BYTES, Millis};

use super::{
    keys::{PublicKey, Purpose, SecretKey, ServerId, Signature},
    wire,
};
use crate::Error;

pub const MAX_SERVERS: usize = 5_000;

/// Of hubs below the server that asks. Each takes a share of a query's time.
const MAX_LEVELS: u8 = 6;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub key: PublicKey,
    /// A later card replaces an earlier one.
    pub issued: Millis,
    pub url: String,
    /// Each one's id and name.
    pub sites: Vec<(String, String)>,
    pub peers: BTreeSet<ServerId>,
    /// It holds none of the lists that it was sent before then.
    pub lists_since: Millis,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SignedCard {
    pub card: Card,
    signature: Signature,
}

/// When each card of a directory was issued.
pub type Versions = BTreeMap<ServerId, Millis>;

pub type Cards = BTreeMap<ServerId, Arc<SignedCard>>;

#[derive(Default)]
pub struct Directory {
    pub cards: Cards,
    /// Every other server, each followed by those that it is the hub of.
    pub route: Vec<Stop>,
    /// Whether servers past [`MAX_SERVERS`] are left out.
    pub is_cut_short: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stop {
    pub level: u8,
    pub server: ServerId,
}

impl Card {
    pub fn sign(self, key: &SecretKey) -> Result<SignedCard, Error> {
        Ok(SignedCard {
            signature: key.sign(Purpose::Card, &self)?,
            card: self,
        })
    }

    pub fn titles(&self) -> impl Iterator<Item = &str> {
        let sites = self.sites.iter();
        sites.map(|(id, name)| model::site::title(id, name))
    }
}

impl SignedCard {
    pub fn is_genuine(&self) -> bool {
        (self.card.key).signed(Purpose::Card, &self.card, &self.signature)
    }
}

impl Directory {
    /// A pairing counts while both cards have it. A server's hub is the one before it on a
    /// shortest way there.
    pub fn new(own: ServerId, known: &Cards) -> Self {
        let (mut directory, mut below) = (Self::default(), BTreeMap::<_, Vec<_>>::new());
        let mut found = Vec::from_iter(known.get(&own).map(|card| (card, own, 0)));
        directory
            .cards
            .extend(found.iter().map(|it| (own, it.0.clone())));
        let mut next = 0;
        while let Some(&(signed, hub, level)) = found.get(next) {
            next += 1;
            let id = signed.card.key.id();
            let (hub, level) = match level < MAX_LEVELS {
                true => (id, level + 1),
                false => (hub, level),
            };
            for &peer in &signed.card.peers {
                let card = known.get(&peer).filter(|it| it.card.peers.contains(&id));
                let Some(card) = card.filter(|_| !directory.cards.contains_key(&peer)) else {
                    continue;
                };
                if found.len() == MAX_SERVERS {
                    directory.is_cut_short = true;
                    break;
                }
                directory.cards.insert(peer, card.clone());
                found.push((card, hub, level));
                let server = peer;
                below.entry(hub).or_default().push(Stop { level, server });
            }
        }
        let mut to_visit = below.remove(&own).unwrap_or_default();
        while let Some(stop) = to_visit.pop() {
            directory.route.push(stop);
            to_visit.extend(below.remove(&stop.server).unwrap_or_default());
        }
        directory
    }

    pub fn card(&self, id: ServerId) -> Option<&Card> {
        self.cards.get(&id).map(|signed| &signed.card)
    }

    pub fn versions(&self) -> Versions {
        let cards = self.cards.iter();
        cards.map(|(&id, it)| (id, it.card.issued)).collect()
    }

    pub fn digest(&self) -> Result<[u8; blake3::OUT_LEN], Error> {
        Ok(blake3::hash(&wire::to_bytes(&self.versions())?).into())
    }

    /// As many as fit in a call. Hubs come first, so that a pairing leads to each.
    pub fn newer_than(&self, own: ServerId, theirs: &Versions) -> Result<Vec<SignedCard>, Error> {
        let mut stops = self.route.clone();
        stops.sort_by_key(|stop| stop.level);
        let (mut newer, mut bytes) = (Vec::new(), 0);
        for id in [own].into_iter().chain(stops.iter().map(|it| it.server)) {
            let is_newer = |it: &&Arc<SignedCard>| theirs.get(&id) < Some(&it.card.issued);
            if let Some(signed) = self.cards.get(&id).filter(is_newer) {
                bytes += wire::to_bytes(signed)?.len();
                if bytes > MAX_MESSAGE_BYTES {
                    break;
                }
                newer.push(SignedCard::clone(signed));
            }
        }
        Ok(newer)
    }

    /// The titles of these servers' sites, as a list in a sentence. A server with none goes by its address.
    pub fn name_sites(&self, servers: &BTreeSet<ServerId>) -> Option<String> {
        let mut names = BTreeSet::new();
        for card in servers.iter().filter_map(|&id| self.card(id)) {
            names.extend(
                card.titles()
                    .chain(card.sites.is_empty().then_some(&*card.url)),
            );
        }
        (!names.is_empty()).then(|| Vec::from_iter(names).join(", "))
    }
}

/// Each of a route's uppermost servers, with the part of the route below it.
pub fn branches(mut route: &[Stop]) -> impl Iterator<Item = (ServerId, &[Stop])> {
    std::iter::from_fn(move || {
        let (hub, rest) = route.split_first()?;
        let length = rest.iter().take_while(|it| it.level > hub.level).count();
        let below;
        (below, route) = rest.split_at(length);
        Some((hub.server, below))
    })
}
