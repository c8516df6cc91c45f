//! Tells an engine what the item list says of the tags that it follows, and of no others, so that
//! it holds nothing for a tag that has long left or has yet to come.

use std::sync::Arc;

use model::epc::Epc;
use track::{Engine, Entry, Listed};

use crate::{
    Error,
    item_list::{ItemList, Listing, Row},
};

const TAGS_PER_LOOK_UP: usize = 10_000;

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
    describe(
        items,
        number,
        brought(entry).filter(|epc| !engine.follows(epc)).collect(),
    )
}

/// The followed tags that were listed, changed or linked after one upload and up to another.
pub fn changed(
    engine: &Engine,
    items: &ItemList,
    after: i64,
    through: i64,
) -> Result<Vec<Listed>, Error> {
    if engine.epcs().next().is_none() {
        return Ok(Vec::new());
    }
    if items.relinks(after, through) {
        return relinked(engine, items, after, through);
    }
    let rows = items.changed(after, through);
    let followed = rows.filter(|row| row.as_ref().map_or(true, |(epc, _)| engine.follows(epc)));
    let listed = |(epc, listing): Row| listed(items, through, &epc, Some(&listing));
    followed.map(|row| row.map(listed)).collect()
}

/// A product's link can concern any tag, listed or not.
fn relinked(
    engine: &Engine,
    items: &ItemList,
    after: i64,
    through: i64,
) -> Result<Vec<Listed>, Error> {
    let (mut epcs, mut changed) = (Vec::from_iter(engine.epcs()), Vec::new());
    epcs.sort_unstable();
    for epcs in epcs.chunks(TAGS_PER_LOOK_UP) {
        let found = items.find_as_of(through, epcs.iter().copied())?;
        for &epc in epcs {
            let listing = found.get(epc).map(Arc::as_ref);
            let [before, now] =
                [after, through].map(|number| items.link_as_of(number, epc, listing));
            if before != now || listing.is_some_and(|listing| listing.number > after) {
                changed.push(listed(items, through, epc, listing));
            }
        }
    }
    Ok(changed)
}

/// Leaves out the tags that are neither listed nor linked by their GTIN.
fn describe(items: &ItemList, number: i64, mut epcs: Vec<&Epc>) -> Result<Vec<Listed>, Error> {
    epcs.sort_unstable();
    epcs.dedup();
    let found = items.find_as_of(number, epcs.iter().copied())?;
    let describe = |epc: &Epc| {
        let listing = found.get(epc).map(Arc::as_ref);
        Some(listed(items, number, epc, listing))
            .filter(|it| listing.is_some() || !it.link.is_empty())
    };
    Ok(epcs.into_iter().filter_map(describe).collect())
}

fn listed(items: &ItemList, number: i64, epc: &Epc, listing: Option<&Listing>) -> Listed {
    let link = items.link_as_of(number, epc, listing);
    Listed {
        epc: epc.clone(),
        kind: listing.map(|listing| listing.kind).unwrap_or_default(),
        class: listing
            .map(|listing| listing.class.to_string())
            .unwrap_or_default(),
        link: link.map(|link| link.key().into_owned()).unwrap_or_default(),
    }
}
