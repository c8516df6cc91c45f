//! The tags that a site follows, and what the item list says of them.

use std::ops::{Index, IndexMut};

use foldhash::HashMap;
use model::{
    epc::Epc,
    item::{ItemKind, Presence},
};
use serde::{Deserialize, Serialize};

use crate::{
    Engine, Listed, Millis,
    clock::{EPOCH_MS, Epoch},
    forgotten::Forgotten,
    glimpse::Glimpse,
    inference::{
        belief::Belief, container::Container, containment::Containment, radio::Mean, trail::Trail,
    },
    layout::ZoneId,
    presence::{Shown, Visit},
    rules::Run,
};

/// At one site at one time. Reads of further tags are not followed.
pub const MAX_TAGS: usize = 10_000_000;

pub type TagId = u32;

/// 0 is no class.
pub type ClassId = u32;

#[derive(Default, Serialize, Deserialize)]
pub struct Tags {
    slots: Vec<Option<Box<Tag>>>,
    vacant: Vec<TagId>,
    listed: HashMap<Epc, (ItemKind, ClassId)>,
    classes: HashMap<String, ClassId>,
    forgotten: Forgotten,
    #[serde(skip)]
    by_epc: HashMap<Epc, TagId>,
}

#[derive(Serialize, Deserialize)]
pub struct Tag {
    pub epc: Epc,
    pub kind: ItemKind,
    pub class: ClassId,
    /// When it took its id, which another tag may have had before.
    pub born: Epoch,
    /// Its newest read, open epochs included.
    pub last_seen: Millis,
    /// When a closed epoch last had it, or a quorum of its members.
    pub last_heard: Millis,

    pub containment: Containment,
    pub loudness: Mean,
    /// Only while read rates are learnt from it.
    pub trail: Option<Box<Trail>>,
    pub parent: Option<Parent>,
    /// For a case or a pallet.
    pub holder: Option<Box<Holder>>,

    /// None until an epoch with it closes.
    pub visit: Option<Visit>,
    pub glimpse: Option<Glimpse>,
    pub shown: Option<Shown>,
    /// When `presence` next looks at it.
    pub check_at: Epoch,
    pub runs: Vec<Run>,
}

/// The container that a tag is more likely in than not.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Parent {
    pub id: TagId,
    /// Where and when the reads left no doubt. From then on the tag is a member.
    pub proven: Option<(ZoneId, Epoch)>,
}

#[derive(Serialize, Deserialize)]
pub struct Holder {
    pub container: Container,
    /// The tags whose parent it is.
    pub contents: Vec<TagId>,
    /// When it last passed along a belt with its items.
    pub convoy_at: Option<Millis>,
    /// When an entry last heard its own tag.
    pub door_at: Millis,
}

impl Tag {
    /// Moves the start of a tag that inference has not yet seen.
    pub fn be_born(&mut self, epoch: Epoch) {
        (self.born, self.containment, self.holder) = (
            epoch,
            Containment::new(epoch - 1),
            holder(self.kind, epoch - 1),
        );
    }

    pub fn member_of(&self) -> Option<TagId> {
        self.parent
            .filter(|parent| parent.proven.is_some())
            .map(|parent| parent.id)
    }

    /// Its visit, unless it has left.
    pub fn here(&self) -> Option<&Visit> {
        self.visit
            .as_ref()
            .filter(|visit| visit.presence != Presence::Left)
    }

    pub fn belief(&self) -> Belief {
        self.holder.as_ref().map_or_else(
            || self.containment.belief(),
            |holder| holder.container.belief,
        )
    }

    pub fn members(&self) -> u32 {
        self.holder
            .as_ref()
            .map_or(0, |holder| holder.container.members)
    }

    /// How long it is known to have been in its zone.
    pub fn stayed_s(&self) -> f32 {
        self.here().map_or(0.0, |visit| {
            ((self.last_heard - visit.since).max(0) / EPOCH_MS) as f32
        })
    }
}

impl Tags {
    pub fn find(&self, epc: &Epc) -> Option<TagId> {
        self.by_epc.get(epc).copied()
    }

    /// Such a read was sent again, or is too late to matter, and must not bring the tag back.
    pub fn was_forgotten_after(&self, epc: &Epc, time: Millis) -> bool {
        self.forgotten.may_have_seen(epc, time) && self.find(epc).is_none()
    }

    pub fn find_or_add(&mut self, epc: &Epc, epoch: Epoch) -> Option<TagId> {
        if let known @ Some(_) = self.find(epc) {
            return known;
        }
        if self.by_epc.len() >= MAX_TAGS {
            return None;
        }
        let (kind, class) = self.listed.get(epc).copied().unwrap_or_default();
        let id = self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as TagId - 1
        });
        self.slots[id as usize] = Some(Box::new(Tag {
            epc: epc.clone(),
            kind,
            class,
            born: epoch,
            last_seen: 0,
            last_heard: 0,
            containment: Containment::new(epoch - 1),
            loudness: Mean::default(),
            trail: None,
            parent: None,
            holder: holder(kind, epoch - 1),
            visit: None,
            glimpse: None,
            shown: None,
            check_at: Epoch::MAX,
            runs: Vec::new(),
        }));
        self.by_epc.insert(epc.clone(), id);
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

    /// Whether `id` is still the container that a tag of this kind weighed when last heard.
    pub fn is_candidate(&self, id: TagId, kind: ItemKind, last_heard: Epoch) -> bool {
        self.get(id)
            .is_some_and(|other| Some(other.kind) == kind.container() && other.born <= last_heard)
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
        let moved = before.map(|parent| parent.id) != parent.map(|parent| parent.id);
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
            self.by_epc.remove(&tag.epc);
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

    pub fn class(&mut self, name: &str) -> ClassId {
        let (name, next) = (
            name.trim().to_lowercase(),
            self.classes.len() as ClassId + 1,
        );
        if name.is_empty() {
            0
        } else {
            *self.classes.entry(name).or_insert(next)
        }
    }

    pub fn reindex(&mut self) {
        self.by_epc = self.ids().map(|id| (self[id].epc.clone(), id)).collect();
    }
}

impl Engine {
    /// Takes entries of the item list, which may come after their tags were first read.
    pub(crate) fn list(&mut self, listed: &[Listed]) {
        let (now, mut new_containers) = (self.settled_until(), false);
        for Listed { epc, kind, class } in listed {
            let class = self.tags.class(class);
            self.tags.listed.insert(epc.clone(), (*kind, class));
            let Some(id) = self.tags.find(epc) else {
                continue;
            };
            if self.tags[id].kind != *kind {
                self.floor.lift(id, &self.tags[id]);
                self.tags.detach(id);
                let tag = &mut self.tags[id];
                (tag.kind, tag.holder) = (*kind, holder(*kind, self.closed));
                tag.containment.restart(tag.containment.belief());
                self.floor.put(id, tag);
                new_containers = true;
            }
            // A tag's first class held all along, so its rules take in the stay under way.
            let before = std::mem::replace(&mut self.tags[id].class, class);
            self.review(id, if before == 0 && class != 0 { 0 } else { now });
            for inner in self.tags.contents(id) {
                self.review(inner, now);
            }
        }
        for tag in self
            .tags
            .slots
            .iter_mut()
            .flatten()
            .filter(|tag| new_containers && tag.containment.best().is_none())
        {
            tag.containment.restart(tag.containment.belief());
        }
    }
}

fn holder(kind: ItemKind, epoch: Epoch) -> Option<Box<Holder>> {
    (kind != ItemKind::Item).then(|| {
        Box::new(Holder {
            container: Container::new(epoch),
            contents: Vec::new(),
            convoy_at: None,
            door_at: 0,
        })
    })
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
