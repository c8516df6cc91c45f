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
    /// Those of tags and of product codes, after an edition that changes whenever they do.
    pub async fn all_links(&self) -> Result<(u64, Arc<Vec<Arc<Link>>>), Error> {
        let shared = self.shared.clone();
        let count = self
            .shared
            .look_ups
            .run(move || shared.count(Places::OnHand))
            .await?;
        Ok((count.edition, count.links))
    }

    /// A tag's own link may be listed with no tags, once they have all been given others.
    pub async fn links(&self) -> Result<Vec<LinkUse>, Error> {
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
            Ok(links)
        };
        self.shared.searches.run(count).await
    }
}
