//! Tells an engine what the item list says of the tags that it follows, and of no others, so that
//! it holds nothing for a tag that has long left or has yet to come.

use model::epc::Epc;
use track::{Engine, Entry, Listed};

use crate::{
    Error,
    item_list::{ItemList, Row},
};

/// The tags that may be at the site after this entry: those heard, and those that a supplier tells of.
pub fn brought(entry: &Entry) -> impl Iterator<Item = &Epc> {
    let (reads, told) = match entry {
        Entry::Reads(batch) => (&batch.reads[..], Vec::new()),
        Entry::Message(message) => (&[][..], message.goods()),
        _ => (&[][..], Vec::new()),
    };
    reads.iter().map(|read| &read.epc).chain(told)
}

/// Those of them that are new to the engine, as of the upload `number`.
pub fn arriving(
    engine: &Engine,
    items: &ItemList,
    number: i64,
    entry: &Entry,
) -> Result<Vec<Listed>, Error> {
    let found = items.find_as_of(number, brought(entry).filter(|epc| !engine.follows(epc)))?;
    Ok(found.into_iter().map(listed).collect())
}

/// The followed tags that were listed or changed after one upload and up to another.
pub fn changed(
    engine: &Engine,
    items: &ItemList,
    after: i64,
    through: i64,
) -> Result<Vec<Listed>, Error> {
    if engine.epcs().next().is_none() {
        return Ok(Vec::new());
    }
    let rows = items.changed(after, through);
    let followed = rows.filter(|row| row.as_ref().map_or(true, |(epc, _)| engine.follows(epc)));
    followed.map(|row| row.map(listed)).collect()
}

fn listed((epc, listing): Row) -> Listed {
    Listed {
        epc,
        kind: listing.kind,
        class: listing.class.to_string(),
    }
}
