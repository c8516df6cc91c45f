//! Tells each peer of this server's sites and directory: at a change, and often enough to show who
//! is up.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use model::{
    network::SiteCard,
    site::{MAX_SITES, Site},
};
use tokio::{
    sync::Mutex,
    time::{Instant, sleep, timeout},
};
use tokio_util::task::AbortOnDropHandle;

use super::{
    LONGEST_PAUSE, Peer,
    atlas::have_same_links,
    call::{Call, call},
    cards,
    keys::ServerId,
};
use crate::{Error, Shared, Warehouse, live::tag_count, queues, tracker::State};

pub const PERIOD: Duration = Duration::from_secs(10);

/// Counting goods in transit goes through every tag, so peers and pages share a count for so long.
const FIGURES_LAST: Duration = Duration::from_secs(2);

/// For each site: when it was counted, its tags, and those in transit.
#[derive(Default)]
pub struct Figures(Mutex<HashMap<String, (Instant, u64, u64)>>);

pub async fn run(shared: Arc<Shared>) {
    let mut tasks = HashMap::<String, AbortOnDropHandle<()>>::new();
    let mut edited = shared.network.edited.subscribe();
    loop {
        let peers = shared.settings().peers.clone();
        tasks.retain(|id, _| peers.iter().any(|peer| peer.row.id == *id));
        for peer in peers.into_iter().filter(|peer| peer.row.url.is_some()) {
            tasks.entry(peer.row.id.clone()).or_insert_with(|| {
                AbortOnDropHandle::new(tokio::spawn(keep_greeting(shared.clone(), peer)))
            });
        }
        edited.changed().await.ok();
    }
}

async fn keep_greeting(shared: Arc<Shared>, peer: Arc<Peer>) {
    let (mut noted, mut failures) = (peer.row.error.clone(), 0);
    let mut edited = shared.network.edited.subscribe();
    // The peer may have yet to hear that it is one.
    if catalog::now() < peer.row.added_at + shared.options.first_retry {
        sleep(shared.options.first_retry).await;
    }
    loop {
        let error = greet(&shared, peer.key.id()).await.err();
        match error {
            Some(_) => shared.network.down.lock().insert(peer.key.id()),
            None => shared.network.down.lock().remove(&peer.key.id()),
        };
        failures = error.as_ref().map_or(0, |_| failures + 1);
        if error != noted {
            match &error {
                Some(error) => tracing::warn!(error, "a peer is down"),
                None => tracing::info!(url = peer.row.url, "a peer is back"),
            }
            let catalog = &shared.storage.catalog;
            let written = catalog.note_peer_error(&peer.row.id, error.as_deref());
            if written.await.is_ok() {
                noted = error;
            }
        }
        let wait = match failures {
            0 => PERIOD,
            _ => queues::pause(&shared.options, failures, LONGEST_PAUSE),
        };
        timeout(wait, edited.changed()).await.ok();
    }
}

pub async fn greet(shared: &Shared, peer: ServerId) -> Result<(), String> {
    let prepared = async {
        cards::update(shared, Vec::new()).await?;
        Ok::<_, Error>((own_sites(shared).await?, shared.directory().digest()?))
    };
    let (sites, digest) = prepared.await.map_err(|error| error.to_string())?;
    if digest != call::<[u8; _]>(shared, peer, &Call::Greet(sites)).await? {
        cards::swap(shared, peer).await?;
    }
    Ok(())
}

/// In order of id. A site that is not running has no tags.
pub async fn own_sites(shared: &Shared) -> Result<Vec<SiteCard>, Error> {
    let mut figures = shared.network.figures.0.lock().await;
    let (settings, mut cards) = (shared.settings(), Vec::new());
    for (id, site) in &settings.sites {
        let counted = figures
            .get(id)
            .filter(|(at, ..)| at.elapsed() < FIGURES_LAST);
        let (at, tags, in_transit) = match counted {
            Some(&counted) => counted,
            None => {
                let count = |state: &mut State| {
                    (tag_count(&state.engine), state.engine.in_transit() as u64)
                };
                let counts = async { settings.tracker(id)?.with_state(count).await };
                let (tags, in_transit) = counts.await.unwrap_or_default();
                (Instant::now(), tags, in_transit)
            }
        };
        figures.insert(id.clone(), (at, tags, in_transit));
        let open = shared.storage.catalog.open_alerts(id).await?;
        cards.push(SiteCard {
            id: id.clone(),
            name: site.name.clone(),
            ships_to: site.ships_to.clone(),
            tags,
            in_transit,
            open_alerts: open.iter().map(|(_, count)| count).sum(),
        });
    }
    Ok(cards)
}

impl Warehouse {
    pub(super) async fn take_greeting(
        &self,
        peer: &Peer,
        sites: Vec<SiteCard>,
    ) -> Result<(), Error> {
        let catalog = &self.shared.storage.catalog;
        catalog
            .note_peer_sites(&peer.row.id, &checked_json(&sites)?)
            .await?;
        if have_same_links(&peer.sites, &sites) {
            return Ok(());
        }
        self.edit_peers(async { Ok(()) }).await
    }
}

pub fn checked_json(sites: &[SiteCard]) -> Result<String, Error> {
    check_sites(sites.iter().map(|it| (&it.id, &it.name, &it.ships_to[..])))?;
    serde_json::to_string(sites).map_err(Error::internal)
}

/// Another server's sites are held to the limits of this one's. Each has an id, a name and customers.
pub fn check_sites<'a>(
    sites: impl Iterator<Item = (&'a String, &'a String, &'a [String])>,
) -> Result<(), Error> {
    let mut ids = HashSet::new();
    for (id, name, ships_to) in sites {
        if !ids.insert(id) || ids.len() > MAX_SITES {
            let many = format!("A server has at most {MAX_SITES} sites, each with its own id.");
            return Err(Error::Invalid(many));
        }
        let site = Site {
            id: id.clone(),
            name: name.clone(),
            ships_to: ships_to.to_vec(),
            ..Site::default()
        };
        site.check().map_err(Error::Invalid)?;
    }
    Ok(())
}
