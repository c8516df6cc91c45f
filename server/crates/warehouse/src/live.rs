//! What dashboards are shown.

mod activity;
mod feed;
mod narrowed;
mod view;

use std::sync::Arc;

use futures::{StreamExt, stream, stream::BoxStream};
use model::{
    live::Snapshot,
    site::{Site, SiteSummary, Sites},
};
use tokio::{sync::broadcast::Receiver, task::spawn_blocking};
use track::Engine;

pub use self::{activity::Activity, feed::Feed};
use self::{activity::describe, feed::Round, view::View};
use crate::{Error, Warehouse, date, tracker::State};

/// A server-sent event. Every subscriber shares its text.
#[derive(Clone, Debug)]
pub struct LiveEvent {
    /// `snapshot`, `update` or `alert`.
    pub name: &'static str,
    /// One line.
    pub json: Arc<str>,
}

pub fn tag_count(engine: &Engine) -> u64 {
    let zones = engine.zones().into_iter();
    zones
        .map(|zone| u64::from(zone.present + zone.unheard))
        .sum()
}

impl Warehouse {
    /// In order of id. A site that is not running is listed with no tags.
    pub async fn sites(&self) -> Result<Sites, Error> {
        let (settings, mut sites) = (self.shared.settings(), Vec::new());
        for (id, tracker) in &settings.trackers {
            let summary = tracker.with_state(|state: &mut State| {
                let readers = state.engine.readers();
                let last_heard = readers.iter().filter_map(|reader| reader.last_heard).max();
                (tag_count(&state.engine), last_heard.map(date))
            });
            let (tags, last_heard) = summary.await.unwrap_or_default();
            let open = self.shared.storage.catalog.open_alerts(id).await?;
            sites.push(SiteSummary {
                site: Site::clone(settings.site(id)?),
                tags,
                open_alerts: open.iter().map(|(_, count)| count).sum(),
                last_heard,
            });
        }
        Ok(Sites { sites })
    }

    pub async fn snapshot(&self, site: &str) -> Result<Snapshot, Error> {
        let tracker = self.shared.settings().tracker(site)?;
        let mut view = View::new(&self.shared, site)?;
        let alerts = view.fetch_alerts(&self.shared).await?;
        let snapshot = move |state: &mut State| view.snapshot(state, alerts);
        let mut snapshot = tracker.with_state(snapshot).await?;
        let items = self.shared.settings().items.clone();
        spawn_blocking(move || describe(&mut snapshot.state.moves, &items).map(|()| snapshot))
            .await?
    }

    /// A snapshot, then updates and alerts. A subscriber that falls behind skips to a new snapshot.
    /// It ends at a stop, or if no snapshot can be made.
    pub fn subscribe(&self, site: &str) -> Result<BoxStream<'static, LiveEvent>, Error> {
        let tracker = self.shared.settings().tracker(site)?;
        let rounds = stream::unfold(None, move |rounds: Option<Receiver<Round>>| {
            let tracker = tracker.clone();
            async move {
                if let Some(mut rounds) = rounds
                    && let Ok(round) = rounds.recv().await
                {
                    return Some((round, Some(rounds)));
                }
                let (snapshot, rounds) = tracker.feed.join().await?;
                Some((vec![snapshot], Some(rounds)))
            }
        });
        let stopped = self.shared.stop.clone().cancelled_owned();
        Ok(rounds.flat_map(stream::iter).take_until(stopped).boxed())
    }
}
