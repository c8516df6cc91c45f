//! Rebuilding the library's part of the catalog: `packs` reads them, `history` decides which
//! records count, and `files` checks what those name.

mod files;
mod history;
mod packs;

use std::collections::BTreeSet;

use catalog::{FoundPack, NewRevision, Recovery, RecoveryError};

use self::{history::History, packs::ReadPack};

/// Each holds a whole object in memory.
const CONCURRENT_READS: usize = 4;

/// How much came back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Recovered {
    pub families: u64,
    pub retired: u64,
    pub revisions: u64,
    /// Revit files and type catalogs.
    pub files: u64,
}

pub async fn recover(recovery: &mut Recovery) -> Result<Recovered, RecoveryError> {
    let packs = packs::read(recovery).await?;
    let History {
        families,
        set_aside,
    } = History::of(&packs, &mut recovery.report);
    let changes = packs.iter().flat_map(|pack| &pack.outline.changes);
    let counted = changes.filter(|change| !set_aside.contains(&change.sequence));
    let files = files::check(recovery, counted.collect()).await?;

    let packs: Vec<_> = packs.into_iter().map(|p| row(p, &set_aside)).collect();
    recovery.add_library(&families, &packs).await?;
    Ok(Recovered {
        families: families.len() as u64,
        retired: families.iter().filter(|family| family.retired).count() as u64,
        revisions: packs.iter().map(|pack| pack.revisions.len() as u64).sum(),
        files,
    })
}

fn row(pack: ReadPack, set_aside: &BTreeSet<i64>) -> FoundPack {
    let records = pack.outline.changes.len() as u32;
    let (aside, counted): (Vec<_>, Vec<_>) =
        (pack.outline.changes.into_iter()).partition(|change| set_aside.contains(&change.sequence));
    let revisions = counted.into_iter().filter_map(|change| {
        let upload = change.upload?;
        Some(NewRevision {
            id: change.id,
            revision: change.revision,
            author: change.author,
            time: change.time,
            contents: upload.contents,
            place: upload.place,
        })
    });
    FoundPack {
        key: pack.key,
        object: pack.object,
        range: pack.range.start as u64..pack.range.end as u64,
        records,
        json_bytes: pack.outline.json_bytes,
        set_aside: aside.iter().map(|change| change.sequence).collect(),
        revisions: revisions.collect(),
    }
}
