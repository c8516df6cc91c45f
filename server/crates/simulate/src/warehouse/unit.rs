//! Pallets, cases and their tags.

use std::sync::Arc;

use model::{epc::Epc, item::ItemKind, tag_memory::UserMemory};

use super::{
    Clock, Plan, Tag,
    floor::{AreaId, DOCKS},
    products::{Class, Product},
};

pub type UnitId = u64;

/// A pallet, and then the cases on it.
pub type Load = Vec<(UnitId, Unit)>;

/// A pallet or a case.
pub struct Unit {
    pub label: Label,
    pub area: AreaId,
    pub pallet: Option<Epc>,
    pub items: Vec<Label>,
    /// When it can be shipped. None unless it is on its shelf.
    pub due: Option<Clock>,
    /// No antenna hears it before this.
    pub hidden_until: Clock,
}

pub struct Label {
    pub epc: Epc,
    /// None on a pallet.
    pub product: Option<&'static Product>,
    pub weak: bool,
    /// When it came to where it is.
    pub since: Clock,
    pub memory: Option<UserMemory>,
    /// A write has been tried since then.
    pub is_written: bool,
}

impl Unit {
    pub fn new(label: Label, items: Vec<Label>) -> Self {
        Self {
            label,
            area: DOCKS.start,
            pallet: None,
            items,
            due: None,
            hidden_until: 0,
        }
    }

    pub fn class(&self) -> Option<Class> {
        self.label.product.map(|product| product.class)
    }

    /// Its own tag, and its items'.
    pub fn tags(&self, plan: &Plan, zones: &[Arc<str>]) -> impl Iterator<Item = Tag> {
        let tag = move |label: &Label, kind, container: Option<&Epc>| {
            let (product, class) = match (label.product, kind) {
                (None, _) => ("Euro pallet", ""),
                (Some(product), ItemKind::Item) => (product.name, product.class.of_items()),
                (Some(product), _) => (product.case_name, product.class.of_cases()),
            };
            Tag {
                epc: label.epc.clone(),
                kind,
                product,
                class,
                zone: zones[self.area].clone(),
                container: container.cloned(),
                since: plan.time(label.since),
            }
        };
        let kind = self
            .label
            .product
            .map_or(ItemKind::Pallet, |_| ItemKind::Case);
        let own = tag(&self.label, kind, self.pallet.as_ref());
        let items = self
            .items
            .iter()
            .map(move |item| tag(item, ItemKind::Item, Some(&self.label.epc)));
        [own].into_iter().chain(items)
    }
}
