//! Carries the engines' messages from site to site, on this server or to a peer.
//!
//! `pairing` makes peers, and `greeting` keeps them told of this server's sites, so that each has an
//! `atlas`. Messages wait in the `outbox`, cross in a `call` under a `seal`, and reach the `inbox`.

mod atlas;
mod call;
mod greeting;
mod inbox;
mod outbox;
mod pairing;
mod seal;
mod status;

use std::{sync::Arc, time::Duration};

use tokio::sync::{Notify, watch};

pub use self::{
    atlas::{Atlas, Peer},
    call::{CALL_PATH, MAX_CALL_BYTES, SEAL_HEADER},
    inbox::{PeerCall, PeerReply},
};
use crate::Shared;

const LONGEST_PAUSE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Signals {
    pub messages_queued: Notify,
    /// The sites or the peers may have changed.
    pub edited: watch::Sender<()>,
    figures: greeting::Figures,
}

pub fn start(shared: &Arc<Shared>) {
    shared.spawn_until_stop(greeting::run(shared.clone()));
    shared.spawn_until_stop(outbox::run(shared.clone()));
}
