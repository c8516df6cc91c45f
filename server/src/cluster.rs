//! This node among those that share its catalog. A node alone is a cluster of one.
//!
//! It must pass the checks in `join`. Its `pulse` then keeps it alive, renews its leases, and gives
//! it a view of the others. A `tenure` is its hold on one duty. One node at a time does the
//! `tracking`, and the others `forward` to it. Nodes also make a few `calls` to each other. The
//! `gate` turns requests away while the node cannot serve them.

pub(crate) mod calls;
pub(crate) mod forward;
pub(crate) mod gate;
mod join;
mod pulse;
mod status;
mod tenure;
mod tracking;

use std::{
    net::SocketAddr,
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use access::Secret;
use catalog::{Catalog, NodeRow, NodeRun, Roster};
use http::{HeaderMap, HeaderValue};
use tokio::{sync::watch, time::Instant};
use tokio_util::sync::CancellationToken;

pub(crate) use self::tenure::Tenure;
pub use self::{join::JoinError, tracking::Tracking};

const KEY_HEADER: &str = "tallyard-cluster-key";

pub struct Options {
    pub listen: SocketAddr,
    /// The host and port for other nodes to call, if that is not the usual one.
    pub advertise: Option<String>,
    /// Without it, no other node can join.
    pub secret: Option<Secret>,
}

#[derive(Clone)]
pub struct Cluster(Arc<Inner>);

struct Inner {
    own: NodeRun,
    key: Option<blake3::Hash>,
    /// On connections of its own, so that a busy node is not taken for a dead one.
    catalog: Catalog,
    pace: Pace,
    http: reqwest::Client,
    view: watch::Sender<View>,
    is_ready: AtomicBool,
    can_store: AtomicBool,
    /// Another process has taken this node's place.
    replaced: CancellationToken,
    left: CancellationToken,
}

#[derive(Clone, Copy)]
struct Pace {
    beat: Duration,
    /// How long a node and its leases outlive a heartbeat.
    term: Duration,
}

struct View {
    roster: Roster,
    /// When the heartbeat that it follows began.
    since: Instant,
    is_cut_off: bool,
}

impl Pace {
    fn on(catalog: &Catalog) -> Self {
        // On SQLite no other node waits to take over, and each heartbeat is a write to the disk.
        let (beat, term) = if catalog.can_be_shared() {
            (1, 8)
        } else {
            (10, 120)
        };
        Self {
            beat: Duration::from_secs(beat),
            term: Duration::from_secs(term),
        }
    }
}

impl Cluster {
    pub fn address(&self) -> &str {
        &self.0.own.address
    }

    pub(crate) fn has_secret(&self) -> bool {
        self.0.key.is_some()
    }

    /// Whether it is draining, and another node is not.
    pub(crate) fn is_stood_down(&self) -> bool {
        let roster = &self.0.view.borrow().roster;
        let is_draining = self.own_row(roster).is_some_and(|it| it.is_draining);
        is_draining && self.others(roster).any(|it| !it.is_draining)
    }

    pub(crate) fn is_alone(&self) -> bool {
        self.others(&self.0.view.borrow().roster).next().is_none()
    }

    /// Whether a request comes from a node that has the secret.
    pub(crate) fn admits(&self, headers: &HeaderMap) -> bool {
        let shown = headers.get(KEY_HEADER);
        let shown = shown.and_then(|it| blake3::Hash::from_hex(it.as_bytes()).ok());
        // Hashes are compared in constant time.
        shown.is_some() && shown == self.0.key
    }

    fn own_row<'a>(&self, roster: &'a Roster) -> Option<&'a NodeRow> {
        roster.nodes.iter().find(|node| node.own == self.0.own)
    }

    /// The other live nodes.
    fn others<'a>(&self, roster: &'a Roster) -> impl Iterator<Item = &'a NodeRow> {
        let nodes = roster.nodes.iter();
        nodes.filter(|node| node.is_alive && node.own.id != self.0.own.id)
    }
}

impl query::Nodes for Cluster {
    fn own_address(&self) -> &str {
        self.address()
    }

    /// A plan is understood only by its own release.
    fn helpers(&self) -> Vec<String> {
        let view = self.0.view.borrow();
        let can_help = |node: &&NodeRow| {
            node.condition.is_ready && !node.is_draining && node.own.version == self.0.own.version
        };
        let helpers = self.others(&view.roster).filter(can_help);
        helpers.map(|node| node.own.address.clone()).collect()
    }

    fn credentials(&self) -> HeaderMap {
        let mut headers = HeaderMap::new();
        if let Some(Ok(mut key)) = self.0.key.map(|key| HeaderValue::from_str(&key.to_hex())) {
            key.set_sensitive(true);
            headers.insert(KEY_HEADER, key);
        }
        headers
    }
}

/// It reaches other nodes directly, and only by plain HTTP.
fn client() -> reqwest::Result<reqwest::Client> {
    reqwest::Client::builder()
        .no_proxy()
        .redirect(reqwest::redirect::Policy::none())
        .tls_built_in_root_certs(false)
        .connect_timeout(Duration::from_secs(2))
        .build()
}
