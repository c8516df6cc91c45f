//! All that is kept of one tag. There may be millions, so each field's size counts.

use model::{
    epc::Epc,
    item::{ItemKind, Presence},
};
use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;

use super::{ClassId, Description, LinkId, TagId};
use crate::{
    Millis,
    clock::{EPOCH_MS, Epoch, Stamp},
    glimpse::Glimpse,
    inference::{
        belief::Belief, container::Container, containment::Containment, radio::Mean, trail::Trail,
    },
    layout::ZoneId,
    migration::Journey,
    presence::{Shown, Visit},
    rules::Run,
};

#[derive(Serialize, Deserialize)]
pub struct Tag {
    pub epc: Epc,
    pub kind: ItemKind,
    pub class: ClassId,
    pub link: LinkId,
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
    /// Its packing into that parent has been told of.
    pub is_packed: bool,
    /// For a case or a pallet.
    pub holder: Option<Box<Holder>>,

    /// None until an epoch with it closes.
    pub visit: Option<Visit>,
    pub glimpse: Option<Glimpse>,
    pub shown: Option<Shown>,
    /// When `presence` next looks at it.
    pub check_at: Option<Stamp>,
    pub runs: ThinVec<Run>,
    /// Only at a site that is in a network.
    pub journey: Option<Box<Journey>>,
}

/// The container that a tag is more likely in than not.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Parent {
    pub id: TagId,
    /// Where and when the reads left no doubt. From then on the tag is a member.
    pub proven: Option<(ZoneId, Stamp)>,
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
    pub(super) fn new(epc: Epc, (kind, class, link): Description, born: Epoch) -> Self {
        Self {
            epc,
            kind,
            class,
            link,
            born,
            last_seen: 0,
            last_heard: 0,
            containment: Containment::new(born - 1),
            loudness: Mean::default(),
            trail: None,
            parent: None,
            is_packed: false,
            holder: holder(kind, born - 1),
            visit: None,
            glimpse: None,
            shown: None,
            check_at: None,
            runs: ThinVec::new(),
            journey: None,
        }
    }

    /// What it was thought to be in no longer counts. It must hold nothing.
    pub(super) fn become_a(&mut self, kind: ItemKind, epoch: Epoch) {
        (self.kind, self.holder) = (kind, holder(kind, epoch));
        self.containment.restart(self.containment.belief());
    }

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

    /// What it arrived in, by a supplier's word, unless it has since been taken out.
    pub fn came_in(&self) -> Option<TagId> {
        self.journey
            .as_ref()
            .filter(|journey| !journey.is_repacked)?
            .came_in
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
