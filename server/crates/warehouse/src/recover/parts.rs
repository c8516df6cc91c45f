//! A site's histories. Every part is kept: also those of a merge or a save that never committed,
//! and those that one replaced. All their rows came of the same log, and queries show a row once.

use catalog::{PartRow, Recovery, RecoveryError, Stored};
use futures::{StreamExt, stream};

use super::{decode, loss};
use crate::{
    envelope,
    history::{Row, extent},
    label,
};

/// Each holds a part's rows in memory.
const CONCURRENT_READS: usize = 2;

pub async fn recover<R: Row>(
    recovery: &mut Recovery,
    site: &str,
    objects: Vec<Stored>,
) -> Result<Vec<PartRow>, RecoveryError> {
    let reader = &*recovery;
    let read = |stored: Stored| async move {
        let (found, bytes) = match reader.read(&stored).await {
            Ok(read) => read,
            Err(cause) => {
                let what = format!("Part of the {} of site {site}", R::HISTORY);
                return Ok(Err(loss(&what, &stored, cause)));
            }
        };
        let measure = move || extent(&envelope::unpack::<Vec<R>>(&bytes)?);
        Ok::<_, RecoveryError>(Ok((decode(&found.key, measure).await?, found)))
    };
    let reads = stream::iter(objects).map(read).buffered(CONCURRENT_READS);

    let (mut rows, mut kept) = (Vec::new(), Vec::new());
    for read in reads.collect::<Vec<_>>().await {
        match read? {
            Ok((Some(extent), found)) => {
                let arrived_ms = label::note(&found.key).and_then(|note| note.parse().ok());
                rows.push(PartRow {
                    key: found.key.clone(),
                    history: R::HISTORY,
                    run: found.key.number(),
                    arrived_ms: arrived_ms.unwrap_or_else(crate::now_ms),
                    extent,
                });
                kept.push(found);
            }
            Ok((None, _)) => {}
            Err(loss) => recovery.report.losses.push(loss),
        }
    }
    recovery.keep(&kept).await?;
    Ok(rows)
}
