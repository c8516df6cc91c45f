//! A dashboard that shows only some of the goods.

use std::sync::Arc;

use foldhash::HashMap;
use model::{
    alert::{ALERTS_PER_PAGE, Alert},
    epc::Epc,
    live::Snapshot,
};

use super::{
    activity::{MOVES_PER_SNAPSHOT, describe},
    view::View,
};
use crate::{Error, Only, Shared, Warehouse, stock::Places};

impl Warehouse {
    /// Counts, moves and alerts are of those goods. It has no flow, and counts no tag as unheard.
    pub async fn snapshot_of(&self, site: &str, only: Arc<Only>) -> Result<Snapshot, Error> {
        let (shared, site) = (self.shared.clone(), site.to_owned());
        let open = shared.storage.catalog.alerts_open_at(&site).await?;
        let alerts = open.into_iter().map(|(alert, _)| alert).collect();
        (self
            .shared
            .look_ups
            .run(move || snapshot(&shared, &site, &only, alerts)))
        .await
    }
}

fn snapshot(
    shared: &Shared,
    site: &str,
    only: &Only,
    mut alerts: Vec<Alert>,
) -> Result<Snapshot, Error> {
    let settings = shared.settings();
    let (tracker, list) = (settings.tracker(site)?, &settings.items);
    let state = shared.storage.wait(tracker.lock())?;
    let mut snapshot = View::new(shared, site)?.snapshot(&state, Vec::new());
    let mut moves = state.activity.last_moves(usize::MAX);
    drop(state);

    let epcs = moves.iter().map(|moved| &moved.epc);
    let found = list.find(epcs.chain(alerts.iter().flat_map(|alert| &alert.epc)))?;
    let admits = |epc: &Epc| {
        only.admits(
            epc,
            list.link(epc, found.get(epc).map(Arc::as_ref)).as_deref(),
        )
    };
    moves.retain(|moved| admits(&moved.epc));
    moves.drain(..moves.len().saturating_sub(MOVES_PER_SNAPSHOT));
    describe(&mut moves, list)?;
    alerts.retain(|alert| alert.epc.as_ref().is_some_and(admits));

    let (counts, mut alerted) = (counts(shared, site, only)?, HashMap::<_, u32>::default());
    for zone in alerts.iter().filter_map(|alert| alert.zone.clone()) {
        *alerted.entry(zone).or_default() += 1;
    }
    for zone in &mut snapshot.state.zones {
        zone.count = counts.get(&*zone.zone).copied().unwrap_or(0);
        (zone.unheard, zone.open_alerts) = (0, alerted.get(&zone.zone).copied().unwrap_or(0));
    }
    snapshot.state.open_alerts = alerts.len() as u64;
    (snapshot.state.moves, snapshot.state.flow) = (moves, Vec::new());
    alerts.sort_by_key(|alert| {
        (
            alert.acknowledged_at.is_some(),
            std::cmp::Reverse(alert.raised_at),
        )
    });
    alerts.truncate(ALERTS_PER_PAGE as usize);
    Ok(Snapshot { alerts, ..snapshot })
}

/// By zone.
fn counts(shared: &Shared, site: &str, only: &Only) -> Result<HashMap<Arc<str>, u32>, Error> {
    let mut counts = HashMap::<_, u32>::default();
    match only {
        Only::Tags(epcs) => {
            let state = shared
                .storage
                .wait(shared.settings().tracker(site)?.lock())?;
            for zone in epcs
                .iter()
                .filter_map(|epc| state.engine.tag_state(epc)?.zone)
            {
                *counts.entry(zone).or_default() += 1;
            }
        }
        Only::Types(keys) => {
            let count = shared.count(Places::OnHand)?;
            let wanted: Vec<_> = count
                .links
                .iter()
                .map(|link| keys.contains(&*link.key()))
                .collect();
            let mut by_place = vec![0; count.places.len()];
            for (_, link, place) in count.linked_rows() {
                by_place[place] += u32::from(wanted[link]);
            }
            let here = count
                .places
                .iter()
                .zip(by_place)
                .filter(|(it, _)| it.site.as_deref() == Some(site));
            counts.extend(here.filter_map(|(place, tags)| Some((place.zone.clone()?, tags))));
        }
    }
    Ok(counts)
}
