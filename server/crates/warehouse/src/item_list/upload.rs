//! Adding an upload to the item list.

use std::{path::Path, sync::Arc};

use foldhash::HashSet;

use super::{ITEMS, ItemList, Listing, Row, Rows, Run};
use crate::{Error, formats::ItemFile, storage::Storage};

const MAX_ROWS: usize = 100_000_000;

/// A smaller upload merges as one of this size does, which keeps the runs few.
const SMALL_RUN_ROWS: usize = 512;

/// An upload rewrites no more than this of what was there, since an object is stored from memory.
const MOST_ROWS_REWRITTEN: usize = 1_000_000;

const ROWS_PER_LOOK_UP: usize = 10_000;

impl ItemList {
    /// Stores an upload, all or none, and gives the list with it. Blocks.
    pub fn add(
        self: &Arc<Self>,
        storage: &Storage,
        scratch: &Path,
        file: ItemFile,
    ) -> Result<Arc<Self>, Error> {
        let objects = storage.wait(storage.catalog.item_lists())?;
        let list = self.current(storage, scratch)?;
        // Engines may have had uploads that a recovery did not find.
        let floor = storage.wait(storage.catalog.recovered_floor())?;
        let number = list.number().max(floor) + 1;
        let changes = list.changes(file, number)?;
        if changes.is_empty() {
            return Ok(list);
        }
        let rows = list.row_count() + changes.len();
        if rows > MAX_ROWS {
            return Err(Error::TooLarge(format!(
                "The item list holds at most {MAX_ROWS} tags and changes to them, and this would \
                 take it to {rows}."
            )));
        }

        let (kept, merged) = list.runs.split_at(list.runs_kept(changes.len()));
        let mut run = Run::write(scratch, number, Rows::new(merged, changes))?;
        let (after, packed) = (kept.last().map_or(0, |run| run.number), run.pack()?);
        let previous = objects.iter().find(|(own, _)| *own == after);
        let previous = previous.map(|(_, address)| &address.key);
        let object = storage.wait(storage.put_after(ITEMS, number, previous, &packed))?;
        storage.wait(storage.catalog.add_item_list(after, number, &object))?;
        let runs = kept.iter().cloned().chain([run.into()]).collect();
        Ok(Self { runs }.into())
    }

    /// Another list, if an upload was committed and only the catalog's answer was lost. Blocks.
    pub fn current(
        self: &Arc<Self>,
        storage: &Storage,
        scratch: &Path,
    ) -> Result<Arc<Self>, Error> {
        Ok(match storage.wait(storage.catalog.item_lists())?.last() {
            Some(&(number, _)) if number != self.number() => Self::load(storage, scratch)?.into(),
            _ => self.clone(),
        })
    }

    /// Each run is left more than twice the size of the next, so a row is rewritten only a few times.
    fn runs_kept(&self, new_rows: usize) -> usize {
        let mut rewritten = 0;
        let is_kept = |run: &Arc<Run>| {
            let newer = SMALL_RUN_ROWS.max(new_rows + rewritten);
            rewritten += run.rows;
            run.rows > 2 * newer || rewritten > MOST_ROWS_REWRITTEN
        };
        let last = self.runs.iter().rposition(is_kept);
        last.map_or(0, |place| place + 1)
    }

    /// Of a tag that is listed twice, the later row counts. A column that the file lacks stays.
    fn changes(&self, file: ItemFile, number: i64) -> Result<Vec<Row>, Error> {
        let mut listed = file.items;
        listed.reverse();
        listed.sort_by(|a, b| a.epc.cmp(&b.epc));
        listed.dedup_by(|a, b| a.epc == b.epc);
        let (mut rows, mut listings) = (Vec::new(), HashSet::<Arc<Listing>>::default());
        for items in listed.chunks(ROWS_PER_LOOK_UP) {
            let found = self.find(items.iter().map(|item| &item.epc))?;
            for item in items {
                let texts = [&item.product, &item.class, &item.family, &item.type_name];
                let (mut kind, mut texts) = (item.kind, texts.map(String::as_str));
                if let Some(known) = found.get(&item.epc) {
                    kind = if file.has_kind { kind } else { known.kind };
                    for column in (0..texts.len()).filter(|&column| !file.has_texts[column]) {
                        texts[column] = known.texts()[column];
                    }
                    if (known.kind, known.texts()) == (kind, texts) {
                        continue;
                    }
                }
                let [product, class, family, type_name] = texts.map(Box::from);
                let listing = Listing {
                    kind,
                    product,
                    class,
                    family,
                    type_name,
                    number,
                };
                let shared = listings.get(&listing).cloned().unwrap_or_else(|| {
                    let listing = Arc::new(listing);
                    listings.insert(listing.clone());
                    listing
                });
                rows.push((item.epc.clone(), shared));
            }
        }
        Ok(rows)
    }
}
