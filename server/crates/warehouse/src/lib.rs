//! Tracking in real time.
//!
//! A batch goes `intake` (parse) → its site's `tracker` (log it, apply it, answer) → `history`
//! (sorted rows in storage). `live`, `items`, `stock`, `alerts`, `epcis` and `tables` show what came
//! of it, and `network` carries it to other sites and servers.

mod alerts;
mod choices;
mod edits;
mod envelope;
pub mod epcis;
mod error;
pub mod formats;
mod history;
mod intake;
mod item_list;
mod items;
mod label;
mod linking;
mod live;
mod network;
mod open;
mod outbound;
mod queues;
mod recover;
mod settings;
mod stock;
mod storage;
mod tables;
mod tag_memory;
mod tracker;
mod transcripts;
pub mod webhook;
mod workers;

use std::sync::Arc;

use catalog::{from_ms as date, now_ms};
use parking_lot::RwLock;
use tokio::sync::{Mutex, Notify, OnceCell};
use tokio_util::{
    sync::{CancellationToken, DropGuard},
    task::TaskTracker,
};

pub use self::{
    error::Error,
    item_list::{ItemListSize, Link, product_key},
    linking::FindType,
    live::LiveEvent,
    network::{
        Answerer, CALL_PATH, MAX_CALL_BYTES, Part, PartWriter, PeerCall, PeerReply, Question,
        SEAL_HEADER, Survey,
    },
    open::Options,
    recover::{Recovered, recover},
    settings::no_site,
    stock::{LinkUse, Only, Unlinked},
    tables::{Linked, Scan, Table},
};
use self::{settings::Settings, storage::Storage, workers::Workers};

/// Every site, with its rules, items and alerts. Its tasks end when the last clone is dropped.
#[derive(Clone)]
pub struct Warehouse {
    shared: Arc<Shared>,
    _stop_on_drop: Arc<DropGuard>,
}

/// What the handle and its tasks both hold.
struct Shared {
    storage: Storage,
    options: Options,
    settings: RwLock<Arc<Settings>>,
    /// Held from an edit's first look at the settings until they show it.
    /// It is set while the catalog may have an edit that they lack.
    editing: Arc<Mutex<bool>>,
    parsers: Workers,
    /// For work that goes through every tag, and for work on a few.
    searches: Workers,
    look_ups: Workers,
    list_takers: Workers,
    /// It is made when first needed.
    census: parking_lot::Mutex<Option<stock::Census>>,
    deliveries_queued: Notify,
    network: network::Network,
    client: OnceCell<reqwest::Client>,
    stop: CancellationToken,
    tasks: TaskTracker,
}

impl Shared {
    fn settings(&self) -> Arc<Settings> {
        self.settings.read().clone()
    }

    fn change_settings(&self, change: impl FnOnce(&mut Settings)) {
        change(Arc::make_mut(&mut self.settings.write()));
    }

    /// For a change to the sites or the peers.
    fn change_sites(&self, change: impl FnOnce(&mut Settings)) {
        self.change_settings(|settings| {
            change(settings);
            settings.atlas = network::Atlas::new(&settings.sites, &settings.peers).into();
        });
        self.network.edited.send_replace(());
    }
}

/// Formats keep an absent value as empty text.
fn unless_empty(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}
