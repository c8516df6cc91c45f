//! Carrying out a plan. Its objects are recorded as pending, then written, then committed, so a
//! write that stops at any step is invisible, and clean-up can find what it left.

use std::collections::HashMap;

use bytes::Bytes;
use catalog::{Address, Commit, NewRevision};
use store::{Checksum, Key, Object, Placement};

use crate::{
    Error,
    holdings::Holdings,
    pack::{self, Encoded},
    plan::Plan,
};

pub const PACKS: &str = "v1/packs";
pub const FILES: &str = "v1/files";

pub async fn persist(holdings: &Holdings, plan: Plan) -> Result<(), Error> {
    let catalog = &holdings.catalog;
    mend(holdings, plan.files.iter().chain(&plan.resent).collect()).await?;
    let Some(first_sequence) = plan.lines.first().map(|line| line.sequence) else {
        return Ok(());
    };
    let last = catalog
        .in_time(catalog.packs(plan.based_on - 1, 1))
        .await?
        .pop();
    let follows = last.map(|pack| pack.key.number());
    let files = unstored(holdings, plan.files, first_sequence).await?;
    let lines = plan.lines;
    let encode = move || (pack::encode(follows, &lines), lines);
    let (encoded, lines) = tokio::task::spawn_blocking(encode).await?;
    let Encoded {
        bytes,
        checksum,
        json_bytes,
        places,
    } = encoded.map_err(Error::internal)?;
    let key = Key::new(PACKS, first_sequence, checksum, ".jsonl.zst");

    let records = lines.len() as u32;
    let placed = lines.into_iter().zip(plan.contents).zip(places);
    let revisions = placed.filter_map(|((line, contents), place)| {
        Some(NewRevision {
            id: line.id,
            revision: line.revision,
            author: line.author,
            time: line.time,
            contents: contents?,
            place,
        })
    });
    let commit = Commit {
        based_on: plan.based_on,
        name_keys: plan.name_keys,
        pack: key.clone(),
        records,
        json_bytes,
        files: files.iter().map(|file| file.key.clone()).collect(),
        placement: Placement::default(),
        families: plan.families.into_values().collect(),
        revisions: revisions.collect(),
    };

    let mut objects = files;
    objects.push(Object { key, bytes });
    let written = write(holdings, &objects, commit).await;
    if written.is_err() {
        let keys: Vec<_> = objects.into_iter().map(|object| object.key).collect();
        holdings.discard(&keys).await;
    }
    written
}

pub fn file_key(sequence: i64, checksum: Checksum) -> Key {
    let folder = format!("{FILES}/{:.2}", checksum.to_string());
    Key::new(&folder, sequence, checksum, "")
}

/// A file that storage holds already is not written again, unless no good copy of it is in reach.
async fn mend(holdings: &Holdings, files: HashMap<&Checksum, &Bytes>) -> Result<(), Error> {
    let catalog = &holdings.catalog;
    let checksums: Vec<_> = files.keys().map(|&&checksum| checksum).collect();
    let mut lacking = HashMap::<_, Vec<_>>::new();
    for (member, address) in catalog.in_time(catalog.missing_copies(&checksums)).await? {
        lacking.entry(address.key).or_default().push(member);
    }
    let mut stored = catalog.in_time(catalog.live_objects(&checksums)).await?;
    stored.sort_by(|a, b| a.key.cmp(&b.key));
    for Address { group, key } in stored {
        if let Some(&bytes) = files.get(&key.checksum()) {
            let (lacking, bytes) = (lacking.remove(&key).unwrap_or_default(), bytes.clone());
            let object = Object { key, bytes };
            holdings.store.assure(&group, object, &lacking).await?;
        }
    }
    Ok(())
}

/// The files that storage does not hold yet.
async fn unstored(
    holdings: &Holdings,
    mut files: HashMap<Checksum, Bytes>,
    first_sequence: i64,
) -> Result<Vec<Object>, Error> {
    let catalog = &holdings.catalog;
    let checksums: Vec<_> = files.keys().copied().collect();
    for stored in catalog.in_time(catalog.live_objects(&checksums)).await? {
        files.remove(&stored.key.checksum());
    }
    let objects = files.into_iter().map(|(checksum, bytes)| Object {
        key: file_key(first_sequence, checksum),
        bytes,
    });
    let mut objects: Vec<_> = objects.collect();
    objects.sort_by(|a, b| a.key.as_str().cmp(b.key.as_str()));
    Ok(objects)
}

/// `objects` are the files and then the pack. The pack is written last, so that whoever finds it
/// on a member without the catalog finds its files too.
async fn write(holdings: &Holdings, objects: &[Object], mut commit: Commit) -> Result<(), Error> {
    let catalog = &holdings.catalog;
    let (files, pack) = objects.split_at(commit.files.len());
    commit.placement = holdings.store.put(&[files, pack]).await?;
    catalog.in_time(catalog.commit(&commit)).await?;
    Ok(())
}
