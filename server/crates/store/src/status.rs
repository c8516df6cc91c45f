//! The state of every group and member, as an admin sees it. No member is touched, so a hung one
//! cannot hold it up.

use std::collections::BTreeMap;

use model::storage::{
    GroupState, GroupStatus, MemberState, MemberStatus, ScrubResult, ScrubStatus, StorageStatus,
};

use crate::{
    Error, Key, MemberId, Store, Tally, copy::weight, layout::Group, member::Member,
    members::check_enough_without,
};

/// A group's objects, and what each member lacks of them.
struct Census<'a> {
    store: &'a Store,
    all: Tally,
    /// How many every member lacks.
    lost: u64,
    lacked: BTreeMap<MemberId, Tally>,
}

impl Store {
    pub async fn status(&self) -> Result<StorageStatus, Error> {
        // First, so that once a scrub is seen to have ended, all that it found is seen too.
        let scrub = self.scrub_status().await?;
        let mut groups = Vec::new();
        for group in &self.refresh().await?.groups {
            groups.push(self.group_status(group).await?);
        }
        Ok(StorageStatus { groups, scrub })
    }

    /// Up to `limit` objects of which no member has a good copy.
    pub async fn lost(&self, limit: u32) -> Result<Vec<Key>, Error> {
        let mut lost = Vec::new();
        for group in &self.refresh().await?.groups {
            let members: Vec<_> = group.members.iter().map(|member| member.id).collect();
            let room = limit - lost.len() as u32;
            let entries = self.registry.missing(&members, None, room).await?;
            lost.extend(entries.into_iter().map(|entry| entry.key));
        }
        Ok(lost)
    }

    async fn group_status(&self, group: &Group) -> Result<GroupStatus, Error> {
        let mut census = Census {
            store: self,
            all: self.registry.tally(&group.name).await?,
            lost: 0,
            lacked: BTreeMap::new(),
        };
        for member in &group.members {
            let lacked = self.registry.tally_missing(&[member.id]).await?;
            census.lacked.insert(member.id, lacked);
        }
        let everyone = census.lacked.keys().copied().collect();
        let lost = census.lacked_by_all(everyone).await?;
        census.lost = lost;
        let mut members = Vec::new();
        for member in &group.members {
            members.push(self.member_status(group, member, &census).await?);
        }
        let Tally { objects, bytes } = census.all;
        let out_of_reach = census.lacked_by_all(group.readable()).await?;
        let rooms = group.staying().filter(|member| member.is_readable());
        let rooms = rooms.filter_map(|member| member.room_bytes());
        let progress = group.drain_bytes.filter(|_| objects > 0).map(|total| {
            let (work, left) = (format!("drain {}", group.name), weight(objects, bytes));
            self.progress(work, total.saturating_sub(bytes), total, left)
        });
        Ok(GroupStatus {
            name: group.name.clone(),
            state: group_state(group, objects),
            quorum: group.quorum() as u32,
            settings: group.settings,
            objects,
            bytes,
            free_bytes: rooms.chain(group.allowed_bytes()).min(),
            lost,
            unreachable: out_of_reach.saturating_sub(lost),
            progress,
            members,
        })
    }

    async fn member_status(
        &self,
        group: &Group,
        member: &Member,
        census: &Census<'_>,
    ) -> Result<MemberStatus, Error> {
        let (id, health) = (member.id, member.health());
        let (all, lacked) = (census.all, census.lacked[&id]);
        let bytes = all.bytes.saturating_sub(lacked.bytes);
        let drain = match group.drains(member) {
            true => self.registry.drain(id).await?,
            false => None,
        };
        let state = match (
            &health.fault,
            &drain,
            lacked.objects.saturating_sub(census.lost),
        ) {
            (Some(_), ..) => MemberState::Down,
            _ if drain.is_some() || group.is_draining() => MemberState::Draining,
            (.., 0) => MemberState::Active,
            _ => MemberState::Syncing,
        };
        let progress = match &drain {
            Some(drain) if !drain.has_ended => {
                let (work, done) = (format!("verify {}", id.0), drain.done_bytes);
                Some(self.progress(work, done, all.bytes, all.bytes.saturating_sub(done)))
            }
            None if state == MemberState::Syncing => {
                let left = weight(lacked.objects, lacked.bytes);
                Some(self.progress(format!("fill {}", id.0), bytes, all.bytes, left))
            }
            _ => None,
        };
        let may_go = health.is_unreadable || drain.as_ref().is_some_and(|it| it.has_ended);
        let removable = may_go && check_enough_without(group, id).is_ok() && {
            let keepers = group.keepers(id);
            let with_it = [&keepers[..], &[id]].concat();
            census.lacked_by_all(keepers).await? <= census.lacked_by_all(with_it).await?
        };
        Ok(MemberStatus {
            id: id.0,
            url: member.location.to_string(),
            state,
            fault: health.fault.as_ref().map(|fault| fault.kind()),
            error: health.fault.map(|fault| fault.to_string()),
            objects: all.objects.saturating_sub(lacked.objects),
            missing: lacked.objects,
            bytes,
            missing_bytes: lacked.bytes,
            free_bytes: health.space.map(|space| space.free_bytes),
            total_bytes: health.space.map(|space| space.total_bytes),
            disk: health.space.map(|space| space.device),
            draining: drain.is_some(),
            removable,
            progress,
        })
    }

    async fn scrub_status(&self) -> Result<ScrubStatus, Error> {
        let scrubs = self.registry.scrubs().await?;
        let shown = scrubs.running.as_ref().or(scrubs.last.as_ref());
        let progress = scrubs.running.as_ref().map(|scrub| {
            let [done, total] = [scrub.done, scrub.total].map(|it| weight(it.objects, it.bytes));
            let (work, left) = (format!("scrub {}", scrub.id), total.saturating_sub(done));
            self.progress(work, scrub.done.bytes, scrub.total.bytes, left)
        });
        Ok(ScrubStatus {
            running: scrubs.running.is_some(),
            counts: shown.map(|scrub| scrub.counts).unwrap_or_default(),
            started_at: shown.map(|scrub| scrub.started_at),
            progress,
            last: scrubs.last.and_then(|last| {
                Some(ScrubResult {
                    started_at: last.started_at,
                    ended_at: last.ended_at?,
                    counts: last.counts,
                })
            }),
            next_at: scrubs.next_at,
            settings: scrubs.settings,
        })
    }
}

impl Census<'_> {
    /// How many objects none of `members` has.
    async fn lacked_by_all(&self, mut members: Vec<MemberId>) -> Result<u64, Error> {
        members.sort_by_key(|member| self.lacked[member].objects);
        Ok(match members.first() {
            None => self.all.objects,
            Some(best) if members.len() == 1 || self.lacked[best].objects == 0 => {
                self.lacked[best].objects
            }
            Some(_) => self.store.registry.tally_missing(&members).await?.objects,
        })
    }
}

fn group_state(group: &Group, objects: u64) -> GroupState {
    if group.is_draining() {
        match objects {
            0 => GroupState::Drained,
            _ => GroupState::Draining,
        }
    } else if group.lacks_quorum() {
        GroupState::NoQuorum
    } else if !group.takes(1) {
        GroupState::Full
    } else if group.staying().all(|member| member.is_up()) {
        GroupState::Healthy
    } else {
        GroupState::Degraded
    }
}
