//! What each tag is on. The list is held in memory, and stored as one object for each upload.

use std::{collections::HashMap, sync::Arc};

use model::{epc::Epc, item::ItemKind};
use serde::{Deserialize, Serialize};

use crate::{Error, envelope, formats::ItemFile, storage::Storage};

pub const ITEMS: &str = "v1/items";
pub const MAX_ITEMS: usize = 10_000_000;

/// With so many objects, an upload stores the whole list in their place.
const MAX_OBJECTS: usize = 32;

#[derive(Default)]
pub struct ItemList {
    /// In order of EPC. Tags that an upload described alike share a listing.
    pub items: Vec<(Epc, Arc<Listing>)>,
    /// That of the last upload, or 0.
    pub number: i64,
}

/// Its texts are empty for none.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Listing {
    pub kind: ItemKind,
    pub product: Box<str>,
    pub class: Box<str>,
    pub family: Box<str>,
    pub type_name: Box<str>,
    /// The upload that said so.
    pub number: i64,
}

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    listings: Vec<Arc<Listing>>,
    /// In order of EPC, each with a place in `listings`.
    items: Vec<(Epc, u32)>,
}

impl ItemList {
    /// Blocks.
    pub fn load(storage: &Storage) -> Result<Self, Error> {
        let mut list = Self::default();
        for (number, address) in storage.wait(storage.catalog.item_lists())? {
            let stored = envelope::unpack(&storage.wait(storage.get(&address))?)?;
            list = list.under(&stored, number);
        }
        Ok(list)
    }

    pub fn get(&self, epc: &Epc) -> Option<&Arc<Listing>> {
        self.place(epc).map(|place| &self.items[place].1)
    }

    pub fn place(&self, epc: &Epc) -> Option<usize> {
        self.items.binary_search_by(|(own, _)| own.cmp(epc)).ok()
    }

    pub fn product(&self, epc: &Epc) -> Option<String> {
        crate::unless_empty(&self.get(epc)?.product).map(String::from)
    }

    /// Stores an upload, all or none, and gives the list with it. Blocks.
    pub fn add(self: &Arc<Self>, storage: &Storage, file: ItemFile) -> Result<Arc<Self>, Error> {
        let objects = storage.wait(storage.catalog.item_lists())?;
        // They differ if an upload was committed, and only the catalog's answer was lost.
        let list = match objects.last() {
            Some(&(number, _)) if number != self.number => Arc::new(Self::load(storage)?),
            _ => self.clone(),
        };
        // Engines may have had uploads that a recovery did not find.
        let floor = storage.wait(storage.catalog.recovered_floor())?;
        let number = list.number.max(floor) + 1;
        let changes = list.changes(file, number);
        if changes.items.is_empty() {
            return Ok(list);
        }
        let list = list.under(&changes, number);
        if list.items.len() > MAX_ITEMS {
            return Err(Error::TooLarge(format!(
                "The item list holds at most {MAX_ITEMS} tags, and this would take it to {}.",
                list.items.len()
            )));
        }
        let is_whole = objects.len() >= MAX_OBJECTS;
        let packed = envelope::pack(&if is_whole { list.whole() } else { changes })?;
        let previous = objects.last().filter(|_| !is_whole).map(|(_, at)| &at.key);
        let object = storage.wait(storage.put_after(ITEMS, number, previous, &packed))?;
        storage.wait(storage.catalog.add_item_list(number, &object, is_whole))?;
        Ok(list.into())
    }

    /// Of a tag that is listed twice, the later row counts. A column that the file lacks stays.
    fn changes(&self, file: ItemFile, number: i64) -> Stored {
        let mut listed = file.items;
        listed.reverse();
        listed.sort_by(|a, b| a.epc.cmp(&b.epc));
        listed.dedup_by(|a, b| a.epc == b.epc);
        let (mut stored, mut places) = (Stored::default(), HashMap::new());
        for item in &listed {
            let texts = [&item.product, &item.class, &item.family, &item.type_name];
            let (mut kind, mut texts) = (item.kind, texts.map(String::as_str));
            if let Some(known) = self.get(&item.epc) {
                kind = if file.has_kind { kind } else { known.kind };
                for column in (0..texts.len()).filter(|&column| !file.has_texts[column]) {
                    texts[column] = known.texts()[column];
                }
                if (known.kind, known.texts()) == (kind, texts) {
                    continue;
                }
            }
            let place = places.entry((kind.as_str(), texts)).or_insert_with(|| {
                let [product, class, family, type_name] = texts.map(Box::from);
                stored.keep(Arc::new(Listing {
                    kind,
                    product,
                    class,
                    family,
                    type_name,
                    number,
                }))
            });
            stored.items.push((item.epc.clone(), *place));
        }
        stored
    }

    fn whole(&self) -> Stored {
        let (mut stored, mut places) = (Stored::default(), HashMap::new());
        for (epc, listing) in &self.items {
            let place = places.entry(Arc::as_ptr(listing));
            let place = place.or_insert_with(|| stored.keep(listing.clone()));
            stored.items.push((epc.clone(), *place));
        }
        stored
    }

    /// The list with `newer` laid over it.
    fn under(&self, newer: &Stored, number: i64) -> Self {
        let mut items = Vec::with_capacity(self.items.len() + newer.items.len());
        let mut older = self.items.iter().peekable();
        for (epc, place) in &newer.items {
            while let Some(before) = older.next_if(|(own, _)| own < epc) {
                items.push(before.clone());
            }
            older.next_if(|(own, _)| own == epc);
            items.push((epc.clone(), newer.listings[*place as usize].clone()));
        }
        items.extend(older.cloned());
        items.shrink_to_fit();
        Self { items, number }
    }
}

impl Listing {
    pub fn texts(&self) -> [&str; 4] {
        [&self.product, &self.class, &self.family, &self.type_name]
    }
}

impl Stored {
    fn keep(&mut self, listing: Arc<Listing>) -> u32 {
        self.listings.push(listing);
        self.listings.len() as u32 - 1
    }
}
