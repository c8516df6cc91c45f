//! The product codes whose tags have no link.

use foldhash::HashMap;
use model::item::ItemKind;

use crate::{
    Error, Warehouse,
    item_list::product_key,
    items::{Roster, Scope},
};

const MAX_CODES: usize = 100_000;

/// A tag that has both a GTIN and a product counts for each.
pub struct Unlinked {
    pub product: String,
    pub tags: u64,
}

impl Warehouse {
    /// Of items, which are on the list or have been read.
    pub async fn unlinked(&self) -> Result<Vec<Unlinked>, Error> {
        let shared = self.shared.clone();
        let gather = move || {
            let mut codes = HashMap::<_, Unlinked>::default();
            for tag in Roster::new(&shared, Scope::All)? {
                let tag = tag?;
                if tag.link.is_some() || tag.kind() != ItemKind::Item {
                    continue;
                }
                let gtin = tag.epc.gtin().map(|gtin| gtin.to_string());
                let listed = tag.listed(|listing| &listing.product);
                let listed = listed.filter(|code| Some(&*product_key(code)) != gtin.as_deref());
                for code in gtin.as_deref().into_iter().chain(listed) {
                    let key = product_key(code);
                    if codes.len() < MAX_CODES || codes.contains_key(&key) {
                        let first = || Unlinked {
                            product: code.to_owned(),
                            tags: 0,
                        };
                        codes.entry(key).or_insert_with(first).tags += 1;
                    }
                }
            }
            Ok(codes.into_values().collect())
        };
        self.shared.searches.run(gather).await
    }
}
