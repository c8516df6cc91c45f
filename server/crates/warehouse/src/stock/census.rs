//! Every linked tag in columns, with its link and its place, so that a question about stock reads
//! neither the item list nor the engines. It is derived from those, and [`counting`](super::counting)
//! keeps it in step.

use std::{
    hash::{BuildHasher, Hash},
    sync::Arc,
};

use foldhash::{HashMap, HashSet, fast::RandomState};
use hashbrown::HashTable;
use model::epc::Epc;
use track::Millis;

use crate::{Link, item_list::Listing};

/// In a row's link: it had one, and has none now.
const UNLINKED: u32 = u32::MAX;
/// In a row's place: no site has had it.
pub const NOWHERE: u32 = 0;
/// No site follows it, and the history has not been asked whether one once did.
pub const UNASKED: u32 = 1;

#[derive(Default)]
pub struct Census {
    /// Questions share it. A change copies only the columns that it touches, and only while they do.
    pub(super) count: Count,
    /// The last upload of items that it has.
    pub(super) list_number: i64,
    /// The rows that another site also takes to be in a zone. A read at either can decide between
    /// them with no move.
    pub(super) contested: HashSet<u32>,
    by_epc: HashTable<u32>,
    hasher: RandomState,
    link_ids: HashMap<Arc<Link>, u32>,
    place_ids: HashMap<Place, u32>,
    listings: HashSet<Arc<Listing>>,
}

/// The census at one moment.
#[derive(Clone, Default)]
pub struct Count {
    pub edition: u64,
    /// Some tags that are not on hand had no room.
    pub is_partial: bool,
    pub links: Arc<Vec<Arc<Link>>>,
    pub places: Arc<Vec<Place>>,
    /// These have a row for each tag.
    pub tags: Arc<Vec<(Epc, Option<Arc<Listing>>)>>,
    pub link_of: Arc<Vec<u32>>,
    pub place_of: Arc<Vec<u32>>,
    /// As of its last move.
    pub last_seen: Arc<Vec<Millis>>,
}

/// A tag with a site and no zone has left that site.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Place {
    pub site: Option<Arc<str>>,
    pub zone: Option<Arc<str>>,
}

/// How much a question needs to know of places.
#[derive(Clone, Copy, PartialEq)]
pub enum Places {
    OnHand,
    /// Also the site that each other tag left, which takes reading the history.
    All,
}

impl Count {
    /// Each row that has a link, with that link's number and its place's.
    pub fn linked_rows(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        let rows = self.link_of.iter().zip(&*self.place_of).enumerate();
        rows.filter(|(_, (link, _))| **link != UNLINKED)
            .map(|(row, (&link, &place))| (row, link as usize, place as usize))
    }
}

impl Census {
    pub(super) fn new(list_number: i64) -> Self {
        let mut census = Self {
            list_number,
            ..Self::default()
        };
        census.count.edition = fastrand::u64(1..u64::MAX / 2);
        census.count.places = vec![Place::default(); UNASKED as usize + 1].into();
        census
    }

    pub(super) fn len(&self) -> usize {
        self.by_epc.len()
    }

    pub(super) fn row(&self, epc: &Epc) -> Option<u32> {
        let is_it = |&row: &u32| self.count.tags[row as usize].0 == *epc;
        self.by_epc.find(self.hasher.hash_one(epc), is_it).copied()
    }

    /// Gives the row, if that is new. It then has yet to be placed.
    pub(super) fn put(
        &mut self,
        epc: Epc,
        listing: Option<Arc<Listing>>,
        link: Option<Arc<Link>>,
    ) -> Option<u32> {
        let known = self.row(&epc);
        let link = link
            .map(|link| self.link_id(link))
            .or(known.and(Some(UNLINKED)))?;
        let listing = listing.map(|listing| {
            self.listings.get(&listing).cloned().unwrap_or_else(|| {
                self.listings.insert(listing.clone());
                listing
            })
        });
        let (count, hash) = (&mut self.count, self.hasher.hash_one(&epc));
        let (tags, link_of) = (
            Arc::make_mut(&mut count.tags),
            Arc::make_mut(&mut count.link_of),
        );
        if let Some(row) = known {
            (tags[row as usize].1, link_of[row as usize]) = (listing, link);
            return None;
        }
        let row = tags.len() as u32;
        tags.push((epc, listing));
        link_of.push(link);
        Arc::make_mut(&mut count.place_of).push(UNASKED);
        Arc::make_mut(&mut count.last_seen).push(Millis::MIN);
        let rehash = |&row: &u32| self.hasher.hash_one(&tags[row as usize].0);
        self.by_epc.insert_unique(hash, row, rehash);
        Some(row)
    }

    pub(super) fn link_id(&mut self, link: Arc<Link>) -> u32 {
        let (links, edition) = (&mut self.count.links, &mut self.count.edition);
        *edition += u64::from(!self.link_ids.contains_key(&link));
        number(&mut self.link_ids, links, link)
    }

    pub(super) fn set_place(&mut self, row: u32, place: Place, last_seen: Millis) {
        let id = match place.site {
            Some(_) => number(&mut self.place_ids, &mut self.count.places, place),
            None => NOWHERE,
        };
        Arc::make_mut(&mut self.count.place_of)[row as usize] = id;
        Arc::make_mut(&mut self.count.last_seen)[row as usize] = last_seen;
    }
}

/// Its place in `all`, where it is added if it is new.
fn number<T: Clone + Eq + Hash>(
    numbers: &mut HashMap<T, u32>,
    all: &mut Arc<Vec<T>>,
    value: T,
) -> u32 {
    *numbers.entry(value).or_insert_with_key(|value| {
        Arc::make_mut(all).push(value.clone());
        all.len() as u32 - 1
    })
}
