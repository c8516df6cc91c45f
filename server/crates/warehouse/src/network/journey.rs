//! Finds what other servers know of one tag: it asks the holders of its list, and then those on it.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use futures::future::join_all;
use model::{epc::Epc, item::ItemDetail, network::FarSite};
use serde::{Deserialize, Serialize};

use super::{
    call::{Call, MAX_CALL_BYTES, call_within},
    keys::ServerId,
    lists::{self, List, Seats},
    status::far_sites,
    wire,
};
use crate::{Error, Shared, Warehouse};

const PATIENCE: Duration = Duration::from_secs(3);

/// One server's part in a look-up.
#[derive(Serialize, Deserialize)]
pub struct Trace {
    pub list: List,
    /// An `ItemDetail` as compressed JSON, if it knows the tag.
    pub detail: Option<Vec<u8>>,
}

#[derive(Default)]
pub struct Found {
    pub details: BTreeMap<ServerId, ItemDetail>,
    /// On the list, and silent.
    pub missing: BTreeSet<ServerId>,
    /// Whether every holder was silent too.
    pub is_list_lost: bool,
}

/// What the other servers say, as an item's page needs it.
#[derive(Default)]
pub struct Elsewhere {
    pub details: Vec<ItemDetail>,
    pub sites: Vec<FarSite>,
    pub warnings: Vec<String>,
}

impl Trace {
    pub fn new(list: List, detail: Option<&ItemDetail>) -> Result<Self, Error> {
        let pack = |detail| wire::compress(&serde_json::to_vec(detail).map_err(Error::internal)?);
        let detail = detail.map(pack).transpose()?;
        Ok(Self { list, detail })
    }

    fn open(self) -> Result<(List, Option<ItemDetail>), Error> {
        let unpack = |packed: Vec<u8>| {
            let json = wire::expand(&packed, MAX_CALL_BYTES)?;
            serde_json::from_slice(&json).map_err(|_| wire::malformed())
        };
        Ok((self.list, self.detail.map(unpack).transpose()?))
    }
}

impl Warehouse {
    pub(super) async fn own_trace(&self, epc: &Epc) -> Result<Trace, Error> {
        let mut detail = self.own_item(epc).await?;
        for alert in detail.iter_mut().flat_map(|detail| &mut detail.alerts) {
            (alert.delivery_error, alert.acknowledged_by, alert.note) = (None, None, None);
        }
        Trace::new(lists::list_of(&self.shared, epc).await?, detail.as_ref())
    }
}

pub async fn elsewhere(shared: &Shared, epc: &Epc) -> Result<Elsewhere, Error> {
    let directory = shared.directory();
    if directory.route.is_empty() {
        return Ok(Elsewhere::default());
    }
    let (own, call) = (shared.network.key.id(), Call::Trace(epc.clone()));
    let ask = |server| call_within(shared, server, &call, PATIENCE);
    let list = lists::list_of(shared, epc).await?;
    let found = look_up(epc, own, list, &Seats::of(&directory), ask).await;

    let sites = (found.details.keys()).flat_map(|&server| far_sites(shared, server));
    let lacking = directory.name_sites(&found.missing).map(|sites| {
        format!(
            "The tag has been at a server that did not answer, so these sites are missing: {sites}."
        )
    });
    let lost = found.is_list_lost.then(|| {
        "None of the servers that list where the tag has been answered, so any site may be missing."
            .to_owned()
    });
    Ok(Elsewhere {
        sites: sites.collect(),
        details: found.details.into_values().collect(),
        warnings: lacking.into_iter().chain(lost).collect(),
    })
}

/// All the holders are asked, as one that is new or has been away may lack part of the list.
pub async fn look_up<Asked: Future<Output = Result<Trace, String>>>(
    epc: &Epc,
    own: ServerId,
    own_list: List,
    seats: &Seats,
    ask: impl Fn(ServerId) -> Asked,
) -> Found {
    let (mut found, mut list, holders) = (Found::default(), own_list, seats.holders(epc));
    let (mut asked, mut silent) = (BTreeSet::from([own]), BTreeSet::new());
    let mut wanted = holders.clone();
    for _ in ["the holders", "those on the list"] {
        wanted.extend(list.0.keys().filter(|id| seats.0.contains_key(id)));
        let servers = &wanted - &asked;
        let traces = join_all(servers.iter().map(|&server| ask(server))).await;
        for (&server, trace) in servers.iter().zip(traces) {
            match trace.ok().and_then(|trace| trace.open().ok()) {
                Some((theirs, detail)) => {
                    list.merge(&theirs, own, seats);
                    let detail = detail.filter(|detail| detail.item.epc == *epc);
                    found.details.extend(detail.map(|detail| (server, detail)));
                }
                None => drop(silent.insert(server)),
            }
        }
        asked.extend(servers);
    }
    found.is_list_lost = holders.is_subset(&silent);
    silent.retain(|server| list.0.get(server).is_some_and(Option::is_some));
    found.missing = silent;
    found
}
