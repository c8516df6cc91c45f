//! Sorted rows to and from objects. All of this blocks.

use catalog::{Extent, NewParts, PartFilter, Written};
use track::Millis;

use super::{Row, Source};
use crate::{
    Error, envelope,
    storage::{Storage, site_folder},
};

/// However scattered a run's times are, it is cut at no more gaps than this.
const MAX_GAPS: usize = 8;

impl Storage {
    /// Writes rows that are in order, for the caller to commit.
    pub(super) fn write_run<R: Row>(
        &self,
        site: &str,
        run: i64,
        arrived_ms: Millis,
        rows: impl Iterator<Item = Result<R, Error>>,
    ) -> Result<NewParts, Error> {
        let (mut parts, mut part, mut gaps) = (Vec::new(), Vec::<R>::new(), 0);
        for row in rows {
            let row = row?;
            let is_gap = gaps < MAX_GAPS && part.last().is_some_and(|last| last.is_far_from(&row));
            if is_gap || part.len() == R::PART_ROWS {
                gaps += usize::from(is_gap);
                parts.extend(self.write_part(site, run, arrived_ms, &part)?);
                part.clear();
            }
            part.push(row);
        }
        parts.extend(self.write_part(site, run, arrived_ms, &part)?);
        Ok(NewParts {
            history: R::HISTORY,
            run,
            arrived_ms,
            parts,
        })
    }

    fn write_part<R: Row>(
        &self,
        site: &str,
        run: i64,
        arrived_ms: Millis,
        rows: &[R],
    ) -> Result<Option<(Written, Extent)>, Error> {
        let Some(extent) = extent(rows)? else {
            return Ok(None);
        };
        let (folder, packed) = (site_folder(site, R::HISTORY), envelope::pack(&rows)?);
        let put = self.put_noted(&folder, run, Some(arrived_ms.to_string()), &packed);
        Ok(Some((self.wait(put)?, extent)))
    }

    /// A site's stored parts of one history.
    pub fn sources<R: Row>(
        &self,
        site: &str,
        filter: &PartFilter,
    ) -> Result<Vec<Source<R>>, Error> {
        let parts = self.wait(self.catalog.parts(site, R::HISTORY, filter))?;
        parts.iter().map(Source::stored).collect()
    }
}

/// No rows have none.
pub fn extent<R: Row>(rows: &[R]) -> Result<Option<Extent>, Error> {
    let times = rows.iter().map(R::time);
    let Some((earliest, latest)) = times.clone().min().zip(times.max()) else {
        return Ok(None);
    };
    let bounds = serde_json::to_string(&(rows.first(), rows.last()));
    Ok(Some(Extent {
        rows: rows.len() as u64,
        bounds: bounds.map_err(Error::internal)?,
        times_ms: earliest..=latest,
    }))
}
