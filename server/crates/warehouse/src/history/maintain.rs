//! The duty that expires raw reads, and merges the other histories so that a look-up reads few parts.

use catalog::{PartFilter, Run};
use track::Millis;

use super::{HandlingRow, Merge, ReadRow, Row, Sighting, Source, StayRow, ValueRow};
use crate::{Error, Shared, Warehouse, now_ms, stock::Places};

/// So many runs of about one size are merged, and make one of the next size.
const RUNS_PER_MERGE: usize = 8;
const MOST_RUNS_PER_MERGE: usize = 16;

/// Runs smaller than this are all of one size, and those larger than the other are left alone.
const SMALL_RUN_ROWS: u64 = 512;
const LARGE_RUN_ROWS: u64 = 2_000_000;

impl Warehouse {
    /// Safe to run twice at once, and to stop at any point.
    pub async fn maintain(&self) -> Result<(), Error> {
        let (shared, catalog) = (self.shared.clone(), &self.shared.storage.catalog);
        let expired = catalog.expire_parts(ReadRow::HISTORY, shared.reads_kept_from());
        expired.await?;
        let merged = self.shared.tasks.spawn_blocking(move || {
            // It spares the next question about stock the wait. That question reports any failure.
            shared.count(Places::OnHand).ok();
            // One site's damaged part must not keep the others from merging.
            let sites = &shared.settings().sites;
            let outcomes = sites.keys().flat_map(|site| {
                [
                    merge::<StayRow>,
                    merge::<ValueRow>,
                    merge::<Sighting>,
                    merge::<HandlingRow>,
                ]
                .map(|m| m(&shared, site))
            });
            outcomes.collect::<Vec<_>>().into_iter().collect()
        });
        let merged = merged.await?;
        let voided = catalog.void_retired_parts(self.shared.options.retired_for);
        voided.await?;
        // The catalog or storage may have been down at the last edit.
        if let Ok(mut is_in_doubt) = self.shared.editing.try_lock() {
            self.shared.clear_doubt(&mut is_in_doubt).await?;
            self.shared.transcribe_rules().await;
        }
        merged
    }
}

impl Shared {
    /// Reads that arrived before this have expired.
    pub(crate) fn reads_kept_from(&self) -> Millis {
        let retention = self.options.read_retention.as_millis();
        now_ms().saturating_sub(retention.try_into().unwrap_or(Millis::MAX))
    }
}

fn merge<R: Row>(shared: &Shared, site: &str) -> Result<(), Error> {
    let (storage, catalog) = (&shared.storage, &shared.storage.catalog);
    loop {
        let runs = choose(&storage.wait(catalog.runs(site, R::HISTORY))?);
        let Some(&newest) = runs.iter().max() else {
            return Ok(());
        };
        let mut parts = storage.wait(catalog.parts(site, R::HISTORY, &PartFilter::default()))?;
        parts.retain(|part| runs.contains(&part.run));
        let sources = parts.iter().map(Source::<R>::stored);
        let rows = Merge::new(shared, sources.collect::<Result<_, _>>()?, |_| true);
        let merged = storage.write_run(site, newest, now_ms(), rows)?;
        match storage.wait(catalog.replace_parts(site, &parts, &merged)) {
            Err(catalog::Error::Conflict) => return Ok(()),
            replaced => replaced?,
        }
    }
}

/// The numbers of the runs to merge next. `runs` come smallest first.
fn choose(runs: &[Run]) -> Vec<i64> {
    let size = |run: &Run| run.rows.max(SMALL_RUN_ROWS).ilog(RUNS_PER_MERGE as u64);
    let mergeable = &runs[..runs.partition_point(|run| run.rows <= LARGE_RUN_ROWS)];
    let mut alike = mergeable.chunk_by(|a, b| size(a) == size(b));
    let chosen = alike.find(|alike| alike.len() >= RUNS_PER_MERGE);
    let chosen = chosen.unwrap_or_default().iter().take(MOST_RUNS_PER_MERGE);
    chosen.map(|run| run.number).collect()
}
