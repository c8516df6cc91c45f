//! Sorted rows of the item list, in a local file that has no name and so ends with the process.
//! Memory holds only the key at which each block of it ends, and the links of product codes.

use std::{
    cmp::Reverse,
    io::{self, Read, Seek, SeekFrom, Write},
    path::Path,
    sync::Arc,
};

use foldhash::HashMap;
use model::epc::Epc;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tempfile::SpooledTempFile;

use super::{Found, Listing, Row, link::ProductLinks};
use crate::{
    Error,
    envelope::{self, Packed},
};

/// A look-up decodes a whole block.
const BLOCK_ROWS: usize = 128;

/// A smaller run stays in memory, so that a small upload makes no file.
const SPOOLED_BYTES: usize = 32_000;

pub struct Run {
    /// That of the newest upload in it.
    pub number: i64,
    /// With one for each change in `products`.
    pub rows: usize,
    pub products: ProductLinks,
    /// The newest upload in `products`, or 0.
    pub last_relinked: i64,
    pub has_tag_links: bool,
    ends: Vec<End>,
    file: Mutex<SpooledTempFile>,
}

/// A block's last row, and where the next block starts.
struct End {
    epc: Epc,
    number: i64,
    offset: u64,
}

#[derive(Default, Serialize, Deserialize)]
struct Block {
    listings: Vec<Arc<Listing>>,
    /// Each with a place in `listings`.
    items: Vec<(Epc, u8)>,
}

/// Rows are in order of EPC, and a tag's newest comes first.
pub fn key((epc, listing): &Row) -> (&Epc, Reverse<i64>) {
    (epc, Reverse(listing.number))
}

impl Run {
    /// `rows` come in order.
    pub fn write(
        scratch: &Path,
        number: i64,
        products: ProductLinks,
        mut rows: impl Iterator<Item = Result<Row, Error>>,
    ) -> Result<Self, Error> {
        let mut run = Self::empty(scratch, number, products);
        loop {
            let (mut block, mut places) = (Block::default(), HashMap::default());
            for row in rows.by_ref().take(BLOCK_ROWS) {
                let (epc, listing) = row?;
                let place = places.entry(listing).or_insert_with_key(|listing| {
                    block.listings.push(Arc::clone(listing));
                    (block.listings.len() - 1) as u8
                });
                block.items.push((epc, *place));
            }
            if block.items.is_empty() {
                return Ok(run);
            }
            let bytes = postcard::to_stdvec(&block).map_err(Error::internal)?;
            run.append(block, &bytes)?;
        }
    }

    pub fn unpack(scratch: &Path, number: i64, object: &[u8]) -> Result<Self, Error> {
        let contents = envelope::contents(object)?;
        let (products, mut left) =
            postcard::take_from_bytes(&contents).map_err(envelope::malformed)?;
        let mut run = Self::empty(scratch, number, products);
        while !left.is_empty() {
            let (block, rest) = postcard::take_from_bytes(left).map_err(envelope::malformed)?;
            run.append(block, &left[..left.len() - rest.len()])?;
            left = rest;
        }
        Ok(run)
    }

    pub fn pack(&mut self) -> Result<Packed, Error> {
        let file = self.file.get_mut();
        file.rewind().map_err(unusable)?;
        envelope::pack_with(|contents| {
            envelope::write(&self.products, &mut *contents)?;
            io::copy(file, contents).map(drop).map_err(unusable)
        })
    }

    /// Adds each tag's newest row up to the upload `number`. `wanted` is in order.
    pub fn find(&self, number: i64, wanted: &[&Epc], found: &mut Found) -> Result<(), Error> {
        let mut rows = Vec::new();
        for &epc in wanted {
            let sought = (epc, Reverse(number));
            if rows.last().is_none_or(|last| key(last) < sought) {
                let is_before = |end: &End| (&end.epc, Reverse(end.number)) < sought;
                rows = self.block(self.ends.partition_point(is_before))?;
            }
            match rows.get(rows.partition_point(|row| key(row) < sought)) {
                Some((own, listing)) if own == epc => {
                    found.insert(epc.clone(), Arc::clone(listing));
                }
                Some(_) => {}
                None => break,
            }
        }
        Ok(())
    }

    /// Past the last block there are no rows.
    pub fn block(&self, place: usize) -> Result<Vec<Row>, Error> {
        let Some(end) = self.ends.get(place) else {
            return Ok(Vec::new());
        };
        let start = self.ends[..place].last().map_or(0, |end| end.offset);
        let mut bytes = vec![0; (end.offset - start) as usize];
        let mut file = self.file.lock();
        file.seek(SeekFrom::Start(start)).map_err(unusable)?;
        file.read_exact(&mut bytes).map_err(unusable)?;
        drop(file);
        let block: Block = postcard::from_bytes(&bytes).map_err(envelope::malformed)?;
        block.into_rows()
    }

    pub fn memory_bytes(&self) -> usize {
        let file = self.file.lock();
        let spooled = if file.is_rolled() { 0 } else { self.bytes() };
        self.ends.capacity() * size_of::<End>() + spooled as usize
    }

    fn empty(scratch: &Path, number: i64, products: ProductLinks) -> Self {
        let relinked = products.values().flatten().map(|&(number, _)| number);
        Self {
            number,
            rows: relinked.clone().count(),
            last_relinked: relinked.max().unwrap_or(0),
            products,
            has_tag_links: false,
            ends: Vec::new(),
            file: SpooledTempFile::new_in(SPOOLED_BYTES, scratch).into(),
        }
    }

    fn bytes(&self) -> u64 {
        self.ends.last().map_or(0, |end| end.offset)
    }

    fn append(&mut self, block: Block, bytes: &[u8]) -> Result<(), Error> {
        self.rows += block.items.len();
        self.has_tag_links |= block.listings.iter().any(|listing| listing.link.is_some());
        let last = block.into_rows()?.pop();
        let (epc, listing) = last.ok_or_else(|| envelope::malformed("a block is empty"))?;
        self.ends.push(End {
            epc,
            number: listing.number,
            offset: self.bytes() + bytes.len() as u64,
        });
        let file = self.file.get_mut();
        file.write_all(bytes).map_err(unusable)
    }
}

impl Block {
    fn into_rows(self) -> Result<Vec<Row>, Error> {
        let mut rows = Vec::with_capacity(self.items.len());
        for (epc, place) in self.items {
            let Some(listing) = self.listings.get(usize::from(place)) else {
                return Err(envelope::malformed("a tag has no description"));
            };
            rows.push((epc, listing.clone()));
        }
        Ok(rows)
    }
}

fn unusable(cause: io::Error) -> Error {
    Error::Unavailable(format!(
        "The item list's working copy in the data folder cannot be used: {cause}."
    ))
}
