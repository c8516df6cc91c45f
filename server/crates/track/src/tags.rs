//! The tags that a site follows, by id and by EPC.

mod listing;
mod tag;

use std::{
    hash::BuildHasher,
    ops::{Index, IndexMut},
};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use model::epc::Epc;
use serde::{Deserialize, Serialize};

use self::listing::Listing;
pub use self::{
    listing::{ClassId, Description, LinkId},
    tag::{Parent, Tag},
};
use crate::{Millis, clock::Epoch, forgotten::Forgotten};

/// At one site at one time. Reads of further tags are not followed.
pub const MAX_TAGS: usize = 10_000_000;

pub type TagId = u32;

#[derive(Default, Serialize, Deserialize)]
pub struct Tags {
    slots: Vec<Option<Box<Tag>>>,
    vacant: Vec<TagId>,
    pub listing: Listing,
    forgotten: Forgotten,
    /// Ids alone: each tag holds its own EPC.
    #[serde(skip)]
    by_epc: HashTable<TagId>,
    #[serde(skip)]
    hasher: RandomState,
}

impl Tags {
    pub fn find(&self, epc: &Epc) -> Option<TagId> {
        let is_it = |&id: &TagId| self[id].epc == *epc;
        self.by_epc.find(self.hasher.hash_one(epc), is_it).copied()
    }

    pub fn len(&self) -> usize {
        self.by_epc.len()
    }

    /// Such a read was sent again, or is too late to matter, and must not bring the tag back.
    pub fn was_forgotten_after(&self, epc: &Epc, time: Millis) -> bool {
        self.forgotten.may_have_seen(epc, time) && self.find(epc).is_none()
    }

    pub fn find_or_add(&mut self, epc: &Epc, epoch: Epoch) -> Option<TagId> {
        if let known @ Some(_) = self.find(epc) {
            return known;
        }
        if self.len() >= MAX_TAGS {
            return None;
        }
        let description = self.listing.take(epc);
        let id = self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as TagId - 1
        });
        self.slots[id as usize] = Some(Box::new(Tag::new(epc.clone(), description, epoch)));
        self.index_by_epc(id);
        Some(id)
    }

    pub fn get(&self, id: TagId) -> Option<&Tag> {
        self.slots[id as usize].as_deref()
    }

    pub fn ids(&self) -> impl Iterator<Item = TagId> {
        (0..)
            .zip(&self.slots)
            .filter(|(_, slot)| slot.is_some())
            .map(|(id, _)| id)
    }

    /// The container that `tag` weighed under this id, unless it has since been forgotten, or
    /// listed as another kind.
    pub fn candidate(&self, tag: &Tag, id: TagId) -> Option<&Tag> {
        self.get(id).filter(|other| {
            Some(other.kind) == tag.kind.container() && other.born <= tag.containment.epoch()
        })
    }

    /// When the tag or a container that it is surely in was last heard.
    pub fn vouched(&self, id: TagId) -> Millis {
        let tag = &self[id];
        let zone = |tag: &Tag| tag.visit.as_ref().map(|visit| visit.zone);
        tag.member_of()
            .filter(|&parent| zone(&self[parent]) == zone(tag))
            .map_or(0, |parent| self.vouched(parent))
            .max(tag.last_heard)
    }

    pub fn set_parent(&mut self, id: TagId, parent: Option<Parent>) {
        let before = std::mem::replace(&mut self[id].parent, parent);
        let shape = |parent: Parent| (parent.id, parent.proven.is_some());
        if before.map(shape) == parent.map(shape) {
            return;
        }
        let moved = before.map(|parent| parent.id) != parent.map(|parent| parent.id);
        self[id].is_packed &= !moved;
        if let Some(Parent { id: old, proven }) = before
            && let Some(holder) = &mut self[old].holder
        {
            holder.container.members -= u32::from(proven.is_some());
            if moved {
                holder.contents.retain(|&other| other != id);
            }
        }
        if let Some(Parent { id: new, proven }) = parent
            && let Some(holder) = &mut self[new].holder
        {
            holder.container.members += u32::from(proven.is_some());
            if moved {
                holder.contents.push(id);
            }
        }
    }

    pub fn contents(&self, id: TagId) -> Vec<TagId> {
        self[id]
            .holder
            .as_ref()
            .map_or_else(Vec::new, |holder| holder.contents.clone())
    }

    pub fn remove(&mut self, id: TagId) {
        self.detach(id);
        if let Some(tag) = self.slots[id as usize].take() {
            let hash = self.hasher.hash_one(&tag.epc);
            if let Ok(entry) = self.by_epc.find_entry(hash, |&other| other == id) {
                entry.remove();
            }
            self.listing
                .keep(tag.epc.clone(), (tag.kind, tag.class, tag.link));
            self.forgotten.add(&tag.epc, tag.last_seen);
            self.vacant.push(id);
        }
    }

    fn detach(&mut self, id: TagId) {
        self.contents(id)
            .into_iter()
            .chain([id])
            .for_each(|tag| self.set_parent(tag, None));
    }

    pub fn reindex(&mut self) {
        self.by_epc = HashTable::with_capacity(self.slots.len());
        for id in 0..self.slots.len() as TagId {
            if self.get(id).is_some() {
                self.index_by_epc(id);
            }
        }
    }

    fn index_by_epc(&mut self, id: TagId) {
        let (slots, hasher) = (&self.slots, &self.hasher);
        let hash = |&id: &TagId| {
            let tag = slots[id as usize].as_ref();
            tag.map_or(0, |tag| hasher.hash_one(&tag.epc))
        };
        self.by_epc.insert_unique(hash(&id), id, hash);
    }
}

impl Index<TagId> for Tags {
    type Output = Tag;

    fn index(&self, id: TagId) -> &Tag {
        self.get(id)
            .expect("a tag is forgotten only once nothing refers to it")
    }
}

impl IndexMut<TagId> for Tags {
    fn index_mut(&mut self, id: TagId) -> &mut Tag {
        self.slots[id as usize]
            .as_deref_mut()
            .expect("a tag is forgotten only once nothing refers to it")
    }
}
