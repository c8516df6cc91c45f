//! Checking the Revit files and type catalogs that records name.

use std::collections::{BTreeMap, BTreeSet};

use catalog::{Recovery, RecoveryError, Stored};
use futures::{StreamExt, stream};

use super::CONCURRENT_READS;
use crate::{
    pack::Change,
    persist::{FILES, file_key},
};

/// Gives the number of those with a good copy. Every file is kept, named or not: a pack that could
/// not be read may name it.
pub async fn check(recovery: &mut Recovery, changes: Vec<&Change>) -> Result<u64, RecoveryError> {
    let stored = recovery.claim(FILES);
    let read = |stored: Stored| {
        let recovery = &*recovery;
        async move {
            match recovery.read(&stored).await {
                Ok((found, _)) => (found, None),
                Err(cause) => {
                    let mut found = stored.found().clone();
                    found.held.clear();
                    (found, Some(cause))
                }
            }
        }
    };
    let reads = stream::iter(stored).map(read).buffered(CONCURRENT_READS);
    let (found, causes): (Vec<_>, Vec<_>) = reads.unzip().await;
    recovery.keep(&found).await?;

    let checksums = found.iter().map(|found| found.key.checksum().to_string());
    let mut causes: BTreeMap<_, _> = checksums.zip(causes).collect();
    let (mut good, mut absent) = (BTreeSet::new(), Vec::new());
    for change in changes {
        let Some(upload) = &change.upload else {
            continue;
        };
        for file in &upload.files {
            let cause = causes.entry(file.blake3.clone()).or_insert_with(|| {
                let key = file
                    .blake3
                    .parse()
                    .map(|sum| file_key(change.sequence, sum));
                absent.extend(key.map(|key| (key, file.size_bytes)));
                Some("no member that was given has it".to_owned())
            });
            match cause {
                None => _ = good.insert(&file.blake3),
                Some(cause) => recovery.report.losses.push(format!(
                    "{} of {}, revision {}, is missing: {cause}. Upload it again to repair it.",
                    file.name, upload.name, change.revision
                )),
            }
        }
    }
    recovery.keep_absent(absent).await?;
    Ok(good.len() as u64)
}
