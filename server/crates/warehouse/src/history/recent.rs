//! A site's newest rows, in the order that they came. The log holds them until they are saved.

use std::sync::Arc;

use catalog::NewParts;
use track::{Entry, Event, Millis};

use super::{HandlingRow, ReadRow, Row, Sighting, StayRow, ValueRow};
use crate::{Error, storage::Storage};

#[derive(Default)]
pub struct Recent {
    pub(super) reads: Vec<ReadRow>,
    pub(super) values: Vec<ValueRow>,
    pub(super) stays: Vec<StayRow>,
    pub(super) sightings: Vec<Sighting>,
    pub(super) handlings: Vec<HandlingRow>,
    /// When the first row and the last reached the server.
    pub arrived: Option<(Millis, Millis)>,
}

impl Recent {
    pub fn len(&self) -> usize {
        self.reads.len()
            + self.values.len()
            + self.stays.len()
            + self.sightings.len()
            + self.handlings.len()
    }

    /// Takes the rows of a log entry, and of the events that came of it.
    pub fn add(&mut self, site: &Arc<str>, arrived: Millis, entry: &Entry, events: &[Event]) {
        let before = self.len();
        match entry {
            Entry::Reads(batch) => {
                let readers: Vec<Arc<str>> = batch.readers.iter().map(|r| (**r).into()).collect();
                self.reads.extend(batch.reads.iter().map(|read| ReadRow {
                    time: read.time,
                    epc: read.epc.clone(),
                    reader: readers[usize::from(read.reader)].clone(),
                    port: read.port,
                    rssi_dbm: read.rssi_dbm,
                }));
            }
            Entry::Measurements(values) => {
                self.values.extend(values.iter().map(|value| ValueRow {
                    zone: value.zone.as_str().into(),
                    metric: value.metric.as_str().into(),
                    time: value.time,
                    value: value.value,
                }));
            }
            _ => {}
        }
        for event in events {
            match event {
                Event::StayEnded(stay) => self.stays.push(stay.clone().into()),
                Event::Handled(handling) => self.handlings.push(HandlingRow {
                    handling: handling.clone(),
                    recorded: arrived,
                }),
                Event::Forgotten(tag) => self.sightings.push(Sighting::new(site, tag)),
                _ => {}
            }
        }
        if self.len() > before {
            self.arrived = Some((self.arrived.map_or(arrived, |(first, _)| first), arrived));
        }
    }

    /// Writes each history's rows as one run, for the caller to commit. Blocks.
    pub fn write(&self, storage: &Storage, site: &str, run: i64) -> Result<Vec<NewParts>, Error> {
        Ok(vec![
            self.write_rows::<ReadRow>(storage, site, run)?,
            self.write_rows::<ValueRow>(storage, site, run)?,
            self.write_rows::<StayRow>(storage, site, run)?,
            self.write_rows::<Sighting>(storage, site, run)?,
            self.write_rows::<HandlingRow>(storage, site, run)?,
        ])
    }

    fn write_rows<R: Row>(
        &self,
        storage: &Storage,
        site: &str,
        run: i64,
    ) -> Result<NewParts, Error> {
        let mut rows: Vec<&R> = R::among(self).iter().collect();
        rows.sort_by(|a, b| a.order(b));
        rows.dedup_by(|a, b| a.order(b).is_eq());
        let arrived = self.arrived.map_or(0, |(_, last)| last);
        storage.write_run(site, run, arrived, rows.into_iter().cloned().map(Ok))
    }
}
