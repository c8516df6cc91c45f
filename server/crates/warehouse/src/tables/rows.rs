//! Where each table's rows come from. All of this blocks.

use arrow::array::RecordBatch;
use catalog::PartFilter;
use model::epc::Epc;
use tokio::sync::mpsc;
use track::{Engine, Millis};

use super::{
    Linked, Scan, Table,
    columns::{self, Columns},
};
use crate::{
    Error, Shared,
    history::{Merge, ReadRow, Row, Source, StayRow},
    items::{Known, Roster, Scope},
    stock::Places,
    tracker::Tracker,
};

const BATCH_ROWS: usize = 4_096;

pub struct Producer<'a> {
    pub shared: &'a Shared,
    pub scan: &'a Scan,
    pub batches: mpsc::Sender<RecordBatch>,
}

impl Producer<'_> {
    pub fn produce(&self, table: Table) -> Result<(), Error> {
        let settings = self.shared.settings();
        let mut sites = settings.trackers_of(self.scan.site.as_deref());
        match table {
            Table::Items => self.items(),
            Table::Stays => sites.try_for_each(|site| self.stays(site)),
            Table::Reads => sites.try_for_each(|site| {
                let keep = |read: &ReadRow| self.wants(&read.epc);
                self.timed(site, columns::READS, self.shared.reads_kept_from(), keep)
            }),
            Table::Measurements => sites.try_for_each(|site| {
                self.timed(site, columns::MEASUREMENTS, Millis::MIN, |_| true)
            }),
            Table::Alerts => self.alerts(),
            Table::Stock => self.stock(),
        }
    }

    fn stock(&self) -> Result<(), Error> {
        let count = self.shared.count(Places::OnHand)?;
        let rows = count.rows(self.scan.linked.as_ref().unwrap_or(&Linked::ToAny));
        let stock = count.stock(&rows, self.scan.is_summed).map(Ok);
        batches(stock).try_for_each(|rows| self.send(columns::STOCK, "", &rows?))
    }

    /// Gives false, and no rows, if the census does not have them all.
    fn linked_items(&self, linked: &Linked) -> Result<bool, Error> {
        let mut schema = Table::Items.schema();
        if let Some(columns) = &self.scan.columns {
            schema = schema.project(columns).map_err(Error::internal)?.into();
        }
        let tells_of_past = ["site", "presence", "last_seen"]
            .iter()
            .any(|it| schema.index_of(it).is_ok());
        let count = self.shared.count(if tells_of_past {
            Places::All
        } else {
            Places::OnHand
        })?;
        if count.is_partial {
            return Ok(false);
        }
        let dictionaries = count.dictionaries(schema);
        for rows in count.rows(linked).chunks(BATCH_ROWS) {
            if let Some(dictionaries) = &dictionaries {
                self.send_batch(dictionaries.batch(rows)?)?;
                continue;
            }
            let mut tags: Vec<_> = rows.iter().map(|&row| count.known(row)).collect();
            Known::locate(self.shared, &mut tags)?;
            self.send(columns::ITEMS, "", &tags)?;
        }
        Ok(true)
    }

    fn items(&self) -> Result<(), Error> {
        if let (Some(linked), None) = (&self.scan.linked, &self.scan.epc)
            && self.linked_items(linked)?
        {
            return Ok(());
        }
        let scope = self.scan.epc.as_ref().map_or(Scope::All, Scope::Tag);
        for tags in batches(Roster::new(self.shared, scope)?) {
            let mut tags = tags?;
            if self.scan.is_for_network && !self.shared.directory().route.is_empty() {
                let (storage, epcs) = (&self.shared.storage, tags.iter().map(|tag| &tag.epc));
                let gone = storage.wait(storage.catalog.tags_elsewhere(&Vec::from_iter(epcs)))?;
                tags.retain(|tag| !gone.contains(&tag.epc));
            }
            Known::locate(self.shared, &mut tags)?;
            self.send(columns::ITEMS, "", &tags)?;
        }
        Ok(())
    }

    fn stays(&self, tracker: &Tracker) -> Result<(), Error> {
        let (storage, site) = (&self.shared.storage, &*tracker.id);
        let keep = |stay: &StayRow| self.wants(&stay.epc);
        let (state, mut sources) = tracker.lock_with_stays(storage)?;
        let open = self.open_stays(&state.engine)?;
        let unsaved = state.unsaved(Millis::MIN, keep);
        drop(state);

        for encoded in open {
            let stays: Vec<StayRow> = postcard::from_bytes(&encoded).map_err(Error::internal)?;
            self.send(columns::STAYS, site, &stays)?;
        }
        if let Some(epc) = &self.scan.epc {
            sources.retain(|source| source.spans(epc, |stay| &stay.epc));
        }
        sources.extend(Source::in_memory(unsaved));
        self.send_all(columns::STAYS, site, sources, keep)
    }

    /// Encoded, since there is one for every tag, and as rows they take twice the memory.
    fn open_stays(&self, engine: &Engine) -> Result<Vec<Box<[u8]>>, Error> {
        let stays: Box<dyn Iterator<Item = _>> = match &self.scan.epc {
            Some(epc) => Box::new(engine.open_stays_of(epc)),
            None => Box::new(engine.open_stays()),
        };
        let encode = |stays: Result<Vec<StayRow>, Error>| {
            let encoded = postcard::to_stdvec(&stays?).map_err(Error::internal)?;
            Ok(encoded.into())
        };
        let rows = stays.map(|stay| Ok(stay.into()));
        batches(rows).map(encode).collect()
    }

    fn timed<R: Row>(
        &self,
        tracker: &Tracker,
        columns: Columns<R>,
        arrived_from_ms: Millis,
        keep: impl Fn(&R) -> bool,
    ) -> Result<(), Error> {
        let (storage, Scan { from, to, .. }) = (&self.shared.storage, self.scan);
        let filter = PartFilter {
            times_ms: from.unwrap_or(Millis::MIN)..=to.unwrap_or(Millis::MAX),
            arrived_from_ms,
        };
        let keep = |row: &R| filter.times_ms.contains(&row.time()) && keep(row);
        let unsaved = storage.wait(tracker.lock())?.unsaved(arrived_from_ms, keep);
        let mut sources = storage.sources(&tracker.id, &filter)?;
        sources.extend(Source::in_memory(unsaved));
        self.send_all(columns, &tracker.id, sources, keep)
    }

    fn alerts(&self) -> Result<(), Error> {
        let (storage, mut after) = (&self.shared.storage, String::new());
        loop {
            let alerts = storage.wait(storage.catalog.alerts_after(&after, BATCH_ROWS as u32))?;
            let Some(last) = alerts.last() else {
                return Ok(());
            };
            after.clone_from(&last.id);
            self.send(columns::ALERTS, "", &alerts)?;
        }
    }

    fn wants(&self, epc: &Epc) -> bool {
        self.scan.epc.as_ref().is_none_or(|wanted| wanted == epc)
    }

    fn send_all<R: Row>(
        &self,
        columns: Columns<R>,
        site: &str,
        sources: Vec<Source<R>>,
        keep: impl Fn(&R) -> bool,
    ) -> Result<(), Error> {
        // A scan may read many parts between two rows that it keeps.
        let is_wanted = || !self.batches.is_closed();
        let rows = Merge::new(self.shared, sources, keep).only_while(is_wanted);
        batches(rows).try_for_each(|rows| self.send(columns, site, &rows?))
    }

    fn send<R>(&self, columns: Columns<R>, site: &str, rows: &[R]) -> Result<(), Error> {
        self.send_batch(columns::batch(
            columns,
            self.scan.columns.as_deref(),
            site,
            rows,
        )?)
    }

    fn send_batch(&self, batch: RecordBatch) -> Result<(), Error> {
        let sent = self
            .shared
            .stop
            .run_until_cancelled(self.batches.send(batch));
        // If the stream has been dropped, nobody hears the error.
        match self.shared.storage.wait(sent) {
            Some(Ok(())) => Ok(()),
            _ => Err(Error::stopping()),
        }
    }
}

fn batches<R>(
    mut rows: impl Iterator<Item = Result<R, Error>>,
) -> impl Iterator<Item = Result<Vec<R>, Error>> {
    std::iter::from_fn(move || {
        let batch: Result<Vec<R>, Error> = rows.by_ref().take(BATCH_ROWS).collect();
        (!batch.as_ref().is_ok_and(Vec::is_empty)).then_some(batch)
    })
}
