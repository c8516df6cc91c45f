//! Links to the library's types: a tag's own, and those of product codes.

use std::{borrow::Cow, sync::Arc};

use foldhash::HashMap;
use model::{
    epc::{Epc, Gtin},
    item::ItemKind,
};
use serde::{Deserialize, Serialize};

use super::{ItemList, Listing};

/// Its texts are empty for none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Link {
    /// The code that it is for, unless it is a tag's own.
    pub product: Box<str>,
    /// Set if the library had the type when the link was made. It then outlasts moves and namesakes.
    pub type_id: Box<str>,
    pub family: Box<str>,
    pub type_name: Box<str>,
}

/// By [`product_key`], what each upload made of a code's link, oldest first.
pub type ProductLinks = HashMap<Box<str>, Vec<(i64, Option<Arc<Link>>)>>;

impl Link {
    /// No id or name has one.
    pub const NAME_MARK: u8 = 0;

    /// Its type as one text: the id, or else the two names, each after a mark.
    pub fn key(&self) -> Cow<'_, str> {
        let mark = char::from(Self::NAME_MARK);
        match &*self.type_id {
            "" => format!("{mark}{}{mark}{}", self.family, self.type_name).into(),
            id => id.into(),
        }
    }

    /// The family and the type, of a key that is not an id.
    pub fn names_in(key: &str) -> Option<(&str, &str)> {
        let mark = char::from(Self::NAME_MARK);
        key.strip_prefix(mark)?.split_once(mark)
    }
}

/// The same for every way to write one code.
pub fn product_key(code: &str) -> Box<str> {
    let gtin = code.parse::<Gtin>().map(|gtin| gtin.to_string());
    gtin.unwrap_or_else(|_| code.trim().to_lowercase()).into()
}

impl ItemList {
    pub fn has_links(&self) -> bool {
        self.has_product_links() || self.runs.iter().any(|run| run.has_tag_links)
    }

    pub fn has_product_links(&self) -> bool {
        self.runs.iter().any(|run| !run.products.is_empty())
    }

    pub fn link(&self, epc: &Epc, listing: Option<&Listing>) -> Option<Arc<Link>> {
        self.link_as_of(self.number(), epc, listing)
    }

    /// A tag's own link comes first, then that of the GTIN in its EPC, and then that of its product.
    /// A case is often listed under the product that it holds, so only items are linked that way.
    pub fn link_as_of(
        &self,
        number: i64,
        epc: &Epc,
        listing: Option<&Listing>,
    ) -> Option<Arc<Link>> {
        let own = listing.and_then(|listing| listing.link.clone());
        if own.is_some() || !self.has_product_links() {
            return own;
        }
        let by_gtin = epc
            .gtin()
            .and_then(|gtin| self.product_link(number, &gtin.to_string()));
        let item = listing.filter(|listing| listing.kind == ItemKind::Item);
        by_gtin.or_else(|| self.product_link(number, &product_key(&item?.product)))
    }

    pub fn product_link(&self, number: i64, key: &str) -> Option<Arc<Link>> {
        let changes = self.runs.iter().filter_map(|run| run.products.get(key));
        let mut changes = changes.flatten().rev();
        changes.find(|(own, _)| *own <= number)?.1.clone()
    }

    /// Those that stand now.
    pub fn product_links(&self) -> Vec<Arc<Link>> {
        let mut latest = HashMap::default();
        for (key, changes) in self.runs.iter().flat_map(|run| &run.products) {
            latest.extend(changes.last().map(|(_, link)| (key, link)));
        }
        latest.into_values().flatten().cloned().collect()
    }

    /// Whether a code was linked or unlinked after one upload and up to another.
    pub fn relinks(&self, after: i64, through: i64) -> bool {
        let newer = self.runs.iter().filter(|run| run.last_relinked > after);
        let mut changes = newer.flat_map(|run| run.products.values().flatten());
        changes.any(|(number, _)| (after + 1..=through).contains(number))
    }
}
