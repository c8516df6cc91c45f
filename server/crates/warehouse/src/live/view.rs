//! A site's state as the wire types of `model::live`.

use std::{collections::HashMap, sync::Arc};

use model::{
    alert::Alert,
    live::{AntennaHealth, Gauge, ReaderHealth, Snapshot, Update, ZoneCount},
    site::Site,
};
use track::{Engine, ReaderState};

use super::activity::Shown;
use crate::{Error, Shared, date, now_ms, tracker::State};

/// How many alerts are open in each zone, and in none.
pub type OpenAlerts = Arc<HashMap<Option<String>, u64>>;

/// What a dashboard needs besides the site's state.
pub struct View {
    site: Arc<Site>,
    pub open_alerts: OpenAlerts,
}

impl View {
    pub fn new(shared: &Shared, site: &str) -> Result<Self, Error> {
        let settings = shared.settings();
        Ok(Self {
            site: settings.site(site)?.clone(),
            open_alerts: OpenAlerts::default(),
        })
    }

    pub async fn count_alerts(&mut self, shared: &Shared) -> Result<(), Error> {
        let counts = shared.storage.catalog.open_alerts(&self.site.id).await?;
        self.open_alerts = Arc::new(counts.into_iter().collect());
        Ok(())
    }

    /// Counts the open alerts, and gives the most pressing.
    pub async fn fetch_alerts(&mut self, shared: &Shared) -> Result<Vec<Alert>, Error> {
        self.count_alerts(shared).await?;
        Ok(shared
            .storage
            .catalog
            .pressing_alerts(&self.site.id)
            .await?)
    }

    pub fn snapshot(&self, state: &State, alerts: Vec<Alert>) -> Snapshot {
        let now = state.engine.time_at(now_ms());
        let shown = state.activity.latest(now);
        Snapshot {
            site: Site::clone(&self.site),
            state: self.show(&state.engine, shown, true),
            alerts,
        }
    }

    pub fn take_update(&self, state: &mut State, with_readers: bool) -> Update {
        let shown = state.activity.take_news();
        self.show(&state.engine, shown, with_readers)
    }

    fn show(&self, engine: &Engine, shown: Shown, with_readers: bool) -> Update {
        Update {
            time: date(engine.time_at(now_ms())),
            zones: self.zones(engine),
            readers: with_readers.then(|| engine.readers().into_iter().map(health).collect()),
            flow: shown.flow,
            moves: shown.moves,
            more_moves: shown.more_moves,
            open_alerts: self.open_alerts.values().sum(),
        }
    }

    /// Those that the site has now, in its order.
    fn zones(&self, engine: &Engine) -> Vec<ZoneCount> {
        let states = engine.zones();
        let states: HashMap<_, _> = states.iter().map(|state| (&*state.zone, state)).collect();
        let count = |id: &String| {
            let state = states.get(id.as_str());
            let values = state.into_iter().flat_map(|state| &state.measurements);
            let gauges = values.map(|(metric, value, time)| Gauge {
                metric: metric.clone(),
                value: *value,
                time: date(*time),
            });
            let open_alerts = self.open_alerts.get(&Some(id.clone()));
            ZoneCount {
                zone: id.clone(),
                count: state.map_or(0, |state| state.present + state.unheard),
                unheard: state.map_or(0, |state| state.unheard),
                open_alerts: open_alerts.map_or(0, |&count| count as u32),
                measurements: gauges.collect(),
            }
        };
        self.site.zones.iter().map(|zone| count(&zone.id)).collect()
    }
}

fn health(reader: ReaderState) -> ReaderHealth {
    let antennas = reader.antennas.into_iter().map(|antenna| AntennaHealth {
        port: antenna.port,
        zone: antenna.zone.as_deref().map(String::from),
        last_heard: antenna.last_heard.map(date),
        read_rate: antenna.read_rate,
    });
    ReaderHealth {
        name: reader.name,
        last_heard: reader.last_heard.map(date),
        clock_error_s: reader.clock_error_ms.map(|error| error / 1000),
        antennas: antennas.collect(),
    }
}
