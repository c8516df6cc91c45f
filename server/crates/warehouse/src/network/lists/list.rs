//! One tag's list of servers, which servers hold it, and who must hear of a change to it.

use std::collections::{BTreeMap, BTreeSet};

use model::epc::Epc;
use serde::{Deserialize, Serialize};
use track::Millis;

use crate::network::{directory::Directory, keys::ServerId};

pub const HOLDERS: usize = 3;

/// A longer list drops the servers that heard the tag longest ago.
pub const MAX_ENTRIES: usize = 100;

/// When each server had heard the tag, or `None` for one that only has it on its item list. A time
/// is brought forward only where that changes which server is the latest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct List(pub BTreeMap<ServerId, Option<Millis>>);

/// The servers among which lists are shared, and since when each has held any.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Seats(pub BTreeMap<ServerId, Millis>);

pub type Receivers = BTreeSet<ServerId>;

impl Seats {
    pub fn of(directory: &Directory) -> Self {
        let cards = directory.cards.iter();
        Self(cards.map(|(&id, it)| (id, it.card.lists_since)).collect())
    }

    pub fn is_alone(&self) -> bool {
        self.0.len() < 2
    }

    /// Rendezvous hashing: those with the highest scores for the tag. So a server that joins or
    /// leaves moves only the lists that it gains or had.
    pub fn holders(&self, epc: &Epc) -> Receivers {
        let hash = blake3::hash(epc.bytes());
        let tag = u64::from_le_bytes(std::array::from_fn(|place| hash.as_bytes()[place]));
        let score = |&id: &ServerId| (scramble(tag ^ id.number() as u64), id);
        let mut best = [None; HOLDERS];
        for scored in self.0.keys().map(score) {
            if Some(scored) > best[0] {
                best[0] = Some(scored);
                best.sort_unstable();
            }
        }
        best.into_iter().flatten().map(|(_, id)| id).collect()
    }
}

/// SplitMix64's finalizer. Every release must agree on it.
fn scramble(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

impl List {
    /// The server whose row stands for the tag in the network.
    pub fn latest(&self, seats: &Seats) -> Option<ServerId> {
        let seated = self.0.iter().filter(|(id, _)| seats.0.contains_key(id));
        seated.map(|(&id, &seen)| (seen, id)).max().map(|it| it.1)
    }

    /// Takes this server's own knowledge of the tag, unless the others have no need of it.
    pub fn note(
        &mut self,
        epc: &Epc,
        own: ServerId,
        seen: Option<Millis>,
        seats: &Seats,
    ) -> Receivers {
        let (before, mut after) = (self.latest(seats), self.clone());
        after.0.insert(own, seen);
        let is_news = match self.0.get(&own) {
            None => true,
            Some(None) if seen.is_some() => true,
            Some(&told) => seen > told && after.latest(seats) != before,
        };
        if !is_news {
            return Receivers::new();
        }
        *self = after;
        &seats.holders(epc) | &self.outdone([before], own, seats)
    }

    /// Takes another server's copy. Only this server speaks for itself.
    pub fn merge(&mut self, theirs: &Self, own: ServerId, seats: &Seats) -> Receivers {
        let believers = [self.latest(seats), theirs.latest(seats)];
        for (&id, &seen) in theirs.0.iter().filter(|(id, _)| **id != own) {
            let known = self.0.entry(id).or_default();
            *known = seen.max(*known);
        }
        self.outdone(believers, own, seats)
    }

    /// Who must get the list now that the servers have changed.
    pub fn hand_over(&self, epc: &Epc, before: &Seats, after: &Seats) -> Receivers {
        let (had_it, mut holders) = (before.holders(epc), after.holders(epc));
        if self.latest(before) == self.latest(after) {
            holders.retain(|id| !had_it.contains(id) || before.0[id] != after.0[id]);
        } else {
            holders.extend(self.0.keys().filter(|id| after.0.contains_key(id)));
        }
        holders
    }

    /// Those of `believers` that are not the latest after all. It also drops the entries that no
    /// one needs: every server may have the same item list, and only one is to count its tags.
    fn outdone<const N: usize>(
        &mut self,
        believers: [Option<ServerId>; N],
        own: ServerId,
        seats: &Seats,
    ) -> Receivers {
        let latest = self.latest(seats);
        let is_needed = |id| id == own || Some(id) == latest;
        let is_stranger = |id| !seats.0.contains_key(&id);
        (self.0).retain(|&id, seen| seen.is_some() || is_needed(id) || is_stranger(id));
        while self.0.len() > MAX_ENTRIES {
            let spare = self.0.iter().filter(|(id, _)| !is_needed(**id));
            let oldest = spare.map(|(&id, &seen)| (seen, id)).min();
            self.0.retain(|&id, &mut seen| Some((seen, id)) != oldest);
        }
        let wrong = believers.into_iter().filter(|&id| id != latest);
        wrong.flatten().collect()
    }
}
