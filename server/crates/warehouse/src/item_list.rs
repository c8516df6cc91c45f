//! What each tag is on. The list grows with every tag that ever passed, so it is read from disk.
//!
//! It is a few sorted `run`s, each of which is one object in storage. An upload adds a run, which
//! takes in the newest runs of about its size. A row that a later upload replaces is kept, as a
//! site's log names the upload that it had, and a replay must find the list as it was then. The
//! `link`s of product codes are kept in the same runs, for the same reason.

mod link;
mod rows;
mod run;
mod upload;

use std::{collections::BTreeMap, path::Path, sync::Arc};

use model::{epc::Epc, item::ItemKind};
use serde::{Deserialize, Serialize};

pub use self::{
    link::{Link, product_key},
    upload::{Edit, Upload},
};
use self::{rows::Rows, run::Run};
use crate::{Error, Warehouse, storage::Storage};

pub const ITEMS: &str = "v1/items";

#[derive(Default)]
pub struct ItemList {
    /// Oldest first.
    runs: Vec<Arc<Run>>,
}

/// Its texts are empty for none.
#[derive(Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Listing {
    pub kind: ItemKind,
    pub product: Box<str>,
    pub class: Box<str>,
    pub link: Option<Arc<Link>>,
    /// The upload that said so.
    pub number: i64,
}

pub type Row = (Epc, Arc<Listing>);
pub type Found = BTreeMap<Epc, Arc<Listing>>;

pub struct ItemListSize {
    /// One for each tag, and one more for each change to it.
    pub rows: u64,
    pub memory_bytes: u64,
}

impl Warehouse {
    pub fn item_list_size(&self) -> ItemListSize {
        let list = &self.shared.settings().items;
        ItemListSize {
            rows: list.row_count() as u64,
            memory_bytes: list.runs.iter().map(|run| run.memory_bytes() as u64).sum(),
        }
    }
}

/// All that reads it blocks.
impl ItemList {
    pub fn load(storage: &Storage, scratch: &Path) -> Result<Self, Error> {
        let mut runs = Vec::new();
        for (number, address) in storage.wait(storage.catalog.item_lists())? {
            let object = storage.wait(storage.get(&address))?;
            runs.push(Run::unpack(scratch, number, &object)?.into());
        }
        Ok(Self { runs })
    }

    /// That of the last upload, or 0.
    pub fn number(&self) -> i64 {
        self.runs.last().map_or(0, |run| run.number)
    }

    /// What it says of those of these tags that it has. Many at once cost far less than one by one.
    pub fn find<'a>(&self, epcs: impl IntoIterator<Item = &'a Epc>) -> Result<Found, Error> {
        self.find_as_of(self.number(), epcs)
    }

    /// As [`ItemList::find`], just after the upload `number`.
    pub fn find_as_of<'a>(
        &self,
        number: i64,
        epcs: impl IntoIterator<Item = &'a Epc>,
    ) -> Result<Found, Error> {
        let mut found = Found::new();
        if self.runs.is_empty() {
            return Ok(found);
        }
        let mut wanted = Vec::from_iter(epcs);
        wanted.sort_unstable();
        wanted.dedup();
        for run in self.runs.iter().rev() {
            run.find(number, &wanted, &mut found)?;
            wanted.retain(|epc| !found.contains_key(epc));
        }
        Ok(found)
    }

    /// Each tag that was listed or changed after one upload and up to another, as it then stood,
    /// in order of EPC.
    pub fn changed(
        &self,
        after: i64,
        through: i64,
    ) -> impl Iterator<Item = Result<Row, Error>> + use<> {
        let older = self.runs.partition_point(|run| run.number <= after);
        let mut last = None;
        Rows::new(&self.runs[older..], Vec::new()).filter(move |row| match row {
            Ok((epc, listing)) if (after + 1..=through).contains(&listing.number) => {
                last.replace(epc.clone()).as_ref() != Some(epc)
            }
            other => other.is_err(),
        })
    }

    fn row_count(&self) -> usize {
        self.runs.iter().map(|run| run.rows).sum()
    }
}

impl Listing {
    pub fn product_name(&self) -> Option<String> {
        crate::unless_empty(&self.product).map(String::from)
    }
}
