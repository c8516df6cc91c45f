//! This server among others, with no centre.
//!
//! `pairing` makes peers, and `greeting` keeps them told of this server's sites, so that each has an
//! `atlas`. The engines' messages wait in the `outbox`, cross in a `call` under a `seal`, and reach
//! the `inbox`.
//!
//! Peers pass on `cards`, so that every server has a `directory` of all. Through it `lists` finds a
//! tag's `journey`, and a `survey` goes down a tree of `hubs`.

mod atlas;
mod call;
mod cards;
mod directory;
mod greeting;
mod hubs;
mod inbox;
mod journey;
mod keys;
mod lists;
mod outbox;
mod pairing;
mod part;
mod seal;
#[cfg(test)]
mod simulation;
mod status;
mod survey;
mod wire;

use std::{collections::HashSet, sync::Arc, time::Duration};

use catalog::Catalog;
use tokio::sync::{Mutex, Notify, watch};

use self::keys::SecretKey;
pub use self::{
    atlas::{Atlas, Peer},
    call::{CALL_PATH, MAX_CALL_BYTES, SEAL_HEADER},
    directory::Directory,
    hubs::Question,
    inbox::{PeerCall, PeerReply},
    journey::elsewhere,
    keys::ServerId,
    part::{Part, PartWriter},
    survey::{Answerer, Survey},
};
use crate::{Error, Shared};

const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// What the network's tasks share.
pub struct Network {
    pub messages_queued: Notify,
    /// The sites, the peers or the directory may have changed.
    pub edited: watch::Sender<()>,
    pub lists: lists::Lists,
    key: SecretKey,
    /// None until the first pairing, which also stores the key. It is held while the directory changes.
    own_url: Mutex<Option<String>>,
    /// The peers whose last greeting failed.
    down: parking_lot::Mutex<HashSet<ServerId>>,
    figures: greeting::Figures,
}

impl Network {
    pub async fn load(catalog: &Catalog) -> Result<(Self, Directory), Error> {
        let (secret, url) = catalog.identity().await?.unzip();
        let key = match secret {
            Some(secret) => SecretKey::from_seed(wire::from_stored(&secret)?)?,
            None => SecretKey::generate()?,
        };
        let directory = cards::load(catalog, key.id()).await?;
        let network = Self {
            messages_queued: Notify::new(),
            edited: watch::Sender::default(),
            lists: lists::Lists::load(catalog).await?,
            key,
            own_url: Mutex::new(url),
            down: parking_lot::Mutex::default(),
            figures: greeting::Figures::default(),
        };
        Ok((network, directory))
    }
}

impl Shared {
    pub(crate) fn directory(&self) -> Arc<Directory> {
        self.settings().directory.clone()
    }
}

pub fn start(shared: &Arc<Shared>) {
    shared.spawn_until_stop(greeting::run(shared.clone()));
    shared.spawn_until_stop(outbox::run(shared.clone()));
    lists::start(shared);
}
