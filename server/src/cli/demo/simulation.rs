//! The demo's warehouses. What their readers and sensors say is posted as real ones would post it.

use std::{path::PathBuf, time::Duration};

use anyhow::Context;
use bytes::Bytes;
use chrono::Utc;
use futures::future::try_join_all;
use serde_json::{Value, json};
use simulate::{Chain, Plan, Second, Trade, csv};
use tokio::{fs, time::sleep};
use track::Millis;
use warehouse::Warehouse;

use super::SEED;
use crate::logs::with_causes;

/// A new demo begins this long ago, so that its shelves are full and each item has a past.
const HISTORY_S: u32 = 1200;

/// The most seconds that are posted at once.
const BATCH_S: u64 = 30;

/// Further behind than this, the machine was asleep. The warehouses then stood still too.
const MAX_LAG_MS: Millis = 120_000;

const OUTLET: &str = "outlet";

fn plans(start: Millis) -> [Plan; 4] {
    let north = Plan {
        seed: SEED,
        start,
        ships_to: vec![OUTLET.to_owned()],
        items_a_case: 10,
        stored_s: 900,
        // One round is past when the demo opens, and the next is about to begin.
        incidents_from_s: Some(HISTORY_S + 20 - simulate::ROUND_OF_INCIDENTS_S),
        ..Plan::default()
    };
    let harbour = Plan {
        site: "harbour".to_owned(),
        name: "Harbour depot".to_owned(),
        pallet_every_s: 70,
        items_a_case: 6,
        read_rate: 0.7,
        incidents_from_s: Some(HISTORY_S + 155),
        ..north.clone()
    };
    let outlet = Plan {
        site: OUTLET.to_owned(),
        name: "City outlet".to_owned(),
        has_belt: false,
        ships_to: Vec::new(),
        stored_s: 450,
        repack_every_s: 0,
        incidents_from_s: None,
        ..north.clone()
    };
    let yard = Plan {
        site: "yard".to_owned(),
        name: "Builders' yard".to_owned(),
        trade: Trade::Building,
        ships_to: Vec::new(),
        pallet_every_s: 60,
        items_a_case: 3,
        repack_every_s: 0,
        incidents_from_s: None,
        ..north.clone()
    };
    [north, harbour, outlet, yard]
}

pub(super) struct Simulation {
    warehouse: Warehouse,
    chain: Chain,
    /// A file with the number of seconds that have been posted. The seed gives all the rest.
    progress: PathBuf,
}

impl Simulation {
    /// Sets the warehouses up, or takes them up where they stood when the demo last stopped.
    pub(super) async fn open(warehouse: Warehouse, progress: PathBuf) -> anyhow::Result<Self> {
        let saved = fs::read_to_string(&progress).await.ok();
        let done_s: u32 = saved.and_then(|text| text.parse().ok()).unwrap_or(0);
        let start = now() - Millis::from(done_s.max(HISTORY_S)) * 1000;
        let mut chain = Chain::new(&plans(start), 0);
        chain.skip(done_s.into());
        let sites = chain.sites();
        if done_s == 0 {
            println!("Stocking {} warehouses...", sites.len());
            for site in sites {
                warehouse.put_site(site.site()).await?;
            }
            for rule in sites[0].rules() {
                warehouse.put_rule(rule).await?;
            }
        }
        // Otherwise the first reader to post after a stop would show all the others to be silent.
        for site in sites.iter().map(simulate::Warehouse::site) {
            let readers = site.antennas.iter().map(|antenna| &antenna.reader);
            warehouse
                .post_reads(&site.id, None, signs_of_life(readers))
                .await?;
        }
        let mut simulation = Self {
            warehouse,
            chain,
            progress,
        };
        while simulation.chain.sites()[0].seconds() < u64::from(HISTORY_S) {
            simulation.post(BATCH_S).await?;
        }
        Ok(simulation)
    }

    /// Posts each second once it is over.
    pub(super) async fn run(mut self) {
        loop {
            let lag_ms = now() - self.chain.sites()[0].time();
            if lag_ms > MAX_LAG_MS {
                self.chain.pause_until(now());
            } else if lag_ms < 1000 {
                sleep(Duration::from_millis(lag_ms.abs_diff(1000))).await;
            } else if let Err(error) = self.post(BATCH_S.min(lag_ms as u64 / 1000)).await {
                tracing::warn!(
                    error = with_causes(&*error),
                    "the demo's reads were not taken"
                );
            }
        }
    }

    async fn post(&mut self, seconds: u64) -> anyhow::Result<()> {
        let sites = self.chain.sites().iter();
        let mut bodies: Vec<_> = sites.map(|site| Bodies::new(site.site().id)).collect();
        for _ in 0..seconds {
            for (bodies, second) in bodies.iter_mut().zip(self.chain.step()) {
                bodies.add(&second);
            }
        }
        let posts: Vec<_> = bodies
            .into_iter()
            .map(|bodies| bodies.post(&self.warehouse))
            .collect();
        try_join_all(posts).await?;
        self.write_tags().await?;
        let draft = self.progress.with_extension("new");
        fs::write(&draft, self.chain.sites()[0].seconds().to_string()).await?;
        fs::rename(&draft, &self.progress)
            .await
            .with_context(|| format!("{} cannot be written", self.progress.display()))
    }

    async fn write_tags(&mut self) -> Result<(), warehouse::Error> {
        for site in self.chain.sites_mut() {
            let tags = site.tags_to_write();
            if !tags.epcs.is_empty() {
                let writes = self.warehouse.tag_memory(&site.site().id, tags).await?;
                site.write_tags(&writes.tags);
            }
        }
        Ok(())
    }
}

struct Bodies {
    site: String,
    items: String,
    sensors: String,
    reads: String,
    /// The readers that were up in the last second, and had nothing to report.
    idle: Vec<String>,
}

impl Bodies {
    fn new(site: String) -> Self {
        let [items, sensors, reads] =
            [csv::ITEMS, csv::SENSORS, csv::READS_WITH_MEMORY].map(String::from);
        Self {
            site,
            items,
            sensors,
            reads,
            idle: Vec::new(),
        }
    }

    fn add(&mut self, second: &Second) {
        csv::items(&mut self.items, &second.arrived);
        csv::sensors(&mut self.sensors, &self.site, &second.measurements);
        csv::reads_with_memory(&mut self.reads, &self.site, second);
        let is_idle = |(place, _): &(u16, String)| {
            second.reads.reads.iter().all(|read| read.reader != *place)
        };
        self.idle = (0..)
            .zip(second.reads.readers.clone())
            .filter(is_idle)
            .map(|(_, name)| name)
            .collect();
    }

    async fn post(self, warehouse: &Warehouse) -> Result<(), warehouse::Error> {
        if self.items != csv::ITEMS {
            warehouse.post_items(self.items.into()).await?;
        }
        if self.sensors != csv::SENSORS {
            warehouse
                .post_measurements(&self.site, self.sensors.into())
                .await?;
        }
        if self.reads != csv::READS_WITH_MEMORY {
            warehouse
                .post_reads(&self.site, None, self.reads.into())
                .await?;
        }
        if !self.idle.is_empty() {
            warehouse
                .post_reads(&self.site, None, signs_of_life(&self.idle))
                .await?;
        }
        Ok(())
    }
}

fn signs_of_life<'a>(readers: impl IntoIterator<Item = &'a String>) -> Bytes {
    let status = |reader| json!({"hostname": reader, "eventType": "inventoryStatus"});
    Value::from_iter(readers.into_iter().map(status))
        .to_string()
        .into()
}

fn now() -> Millis {
    Utc::now().timestamp_millis()
}
