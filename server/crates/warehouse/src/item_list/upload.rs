//! Adding an upload to the item list.

use std::{path::Path, sync::Arc};

use foldhash::HashSet;
use model::{epc::Epc, item::ItemKind};

use super::{ITEMS, ItemList, Link, Listing, Row, Rows, Run, link::ProductLinks};
use crate::{Error, storage::Storage};

const MAX_ROWS: usize = 100_000_000;

/// These are held in memory.
const MAX_PRODUCT_CHANGES: usize = 500_000;

/// A smaller upload merges as one of this size does, which keeps the runs few.
const SMALL_RUN_ROWS: usize = 512;

/// An upload rewrites no more than this of what was there, since an object is stored from memory.
const MOST_ROWS_REWRITTEN: usize = 1_000_000;

const ROWS_PER_LOOK_UP: usize = 10_000;

#[derive(Default)]
pub struct Upload {
    /// Of two for one tag, the later counts.
    pub tags: Vec<Edit>,
    /// By [`super::product_key`], each once.
    pub products: Vec<(Box<str>, Option<Arc<Link>>)>,
}

/// What it has none of stays as it is.
pub struct Edit {
    pub epc: Epc,
    pub kind: Option<ItemKind>,
    pub product: Option<Box<str>>,
    pub class: Option<Box<str>>,
    pub link: Option<Option<Arc<Link>>>,
}

impl Edit {
    pub fn linking(epc: Epc, link: Option<Arc<Link>>) -> Self {
        Self {
            epc,
            kind: None,
            product: None,
            class: None,
            link: Some(link),
        }
    }
}

impl ItemList {
    /// Stores an upload, all or none, and gives the list with it. Blocks.
    pub fn add(
        self: &Arc<Self>,
        storage: &Storage,
        scratch: &Path,
        mut upload: Upload,
    ) -> Result<Arc<Self>, Error> {
        let objects = storage.wait(storage.catalog.item_lists())?;
        let list = self.current(storage, scratch)?;
        // Engines may have had uploads that a recovery did not find.
        let floor = storage.wait(storage.catalog.recovered_floor())?;
        let number = list.number().max(floor) + 1;
        let changes = list.changes(upload.tags, number)?;
        (upload.products).retain(|(key, link)| list.product_link(number, key) != *link);
        let new_rows = changes.len() + upload.products.len();
        if new_rows == 0 {
            return Ok(list);
        }
        if !upload.products.is_empty() {
            let known = list
                .runs
                .iter()
                .flat_map(|run| run.products.values().flatten());
            if known.count() + upload.products.len() > MAX_PRODUCT_CHANGES {
                return Err(Error::TooLarge(format!(
                    "The item list holds at most {MAX_PRODUCT_CHANGES} links of product codes and \
                     changes to them."
                )));
            }
        }
        let rows = list.row_count() + new_rows;
        if rows > MAX_ROWS {
            return Err(Error::TooLarge(format!(
                "The item list holds at most {MAX_ROWS} tags and changes to them, and this would \
                 take it to {rows}."
            )));
        }

        let (kept, merged) = list.runs.split_at(list.runs_kept(new_rows));
        let mut products = ProductLinks::default();
        for (key, changes) in merged.iter().flat_map(|run| &run.products) {
            products
                .entry(key.clone())
                .or_default()
                .extend_from_slice(changes);
        }
        for (key, link) in upload.products {
            products.entry(key).or_default().push((number, link));
        }
        let mut run = Run::write(scratch, number, products, Rows::new(merged, changes))?;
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

    fn changes(&self, mut edits: Vec<Edit>, number: i64) -> Result<Vec<Row>, Error> {
        edits.reverse();
        edits.sort_by(|a, b| a.epc.cmp(&b.epc));
        edits.dedup_by(|a, b| a.epc == b.epc);
        let (mut rows, mut listings) = (Vec::new(), HashSet::<Arc<Listing>>::default());
        for edits in edits.chunks(ROWS_PER_LOOK_UP) {
            let (found, blank) = (
                self.find(edits.iter().map(|edit| &edit.epc))?,
                Listing::default(),
            );
            for edit in edits {
                let known = found.get(&edit.epc).map(Arc::as_ref);
                let mut listing = edit.applied_to(known.unwrap_or(&blank));
                if known == Some(&listing) {
                    continue;
                }
                listing.number = number;
                let shared = listings.get(&listing).cloned().unwrap_or_else(|| {
                    let listing = Arc::new(listing);
                    listings.insert(listing.clone());
                    listing
                });
                rows.push((edit.epc.clone(), shared));
            }
        }
        Ok(rows)
    }
}

impl Edit {
    fn applied_to(&self, known: &Listing) -> Listing {
        // The same names, sent again after their family has moved, still mean the same type.
        let is_repeated = |new: &Link, old: &Link| {
            let is_same = |a: &str, b: &str| a.to_lowercase() == b.to_lowercase();
            new.type_id.is_empty()
                && is_same(&new.family, &old.family)
                && (is_same(&new.type_name, &old.type_name)
                    || new.type_name.is_empty() && !old.type_id.is_empty())
        };
        let link = match (&self.link, &known.link) {
            (Some(Some(new)), Some(old)) if is_repeated(new, old) => &known.link,
            (new, old) => new.as_ref().unwrap_or(old),
        };
        Listing {
            kind: self.kind.unwrap_or(known.kind),
            product: self.product.as_ref().unwrap_or(&known.product).clone(),
            class: self.class.as_ref().unwrap_or(&known.class).clone(),
            link: link.clone(),
            number: known.number,
        }
    }
}
