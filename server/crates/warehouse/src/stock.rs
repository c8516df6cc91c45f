//! Linked goods: how many there are of each type, and where.

mod census;
mod counting;
mod scan;
mod unlinked;

use std::sync::Arc;

use foldhash::HashSet;
use model::epc::Epc;

pub use self::{
    census::{Census, Count, Places},
    scan::StockRow,
    unlinked::Unlinked,
};
use crate::{Error, Link, Warehouse};

/// Every link that a tag or a product code has.
pub struct LinkUses {
    /// Two with the same edition have the same links.
    pub edition: u64,
    pub links: Vec<LinkUse>,
}

pub struct LinkUse {
    pub link: Arc<Link>,
    pub tags: u64,
    pub on_hand: u64,
}

/// Some of the goods.
pub enum Only {
    Tags(HashSet<Epc>),
    /// By [`Link::key`].
    Types(HashSet<String>),
}

impl Only {
    pub(crate) fn admits(&self, epc: &Epc, link: Option<&Link>) -> bool {
        match self {
            Self::Tags(epcs) => epcs.contains(epc),
            Self::Types(keys) => link.is_some_and(|link| keys.contains(&*link.key())),
        }
    }
}

impl Warehouse {
    /// A tag's own link may be listed with no tags, once they have all been given others.
    pub async fn links(&self) -> Result<LinkUses, Error> {
        let shared = self.shared.clone();
        let count = move || {
            let count = shared.count(Places::OnHand)?;
            let unused = |link: &Arc<Link>| LinkUse {
                link: link.clone(),
                tags: 0,
                on_hand: 0,
            };
            let mut links: Vec<_> = count.links.iter().map(unused).collect();
            for (link, place) in count.linked_rows().map(|(_, link, place)| (link, place)) {
                links[link].tags += 1;
                links[link].on_hand += u64::from(count.places[place].zone.is_some());
            }
            Ok(LinkUses {
                edition: count.edition,
                links,
            })
        };
        self.shared.searches.run(count).await
    }
}
