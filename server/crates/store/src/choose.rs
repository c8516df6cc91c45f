//! Choosing the group that takes a write.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use model::storage::MemberFault;

use crate::{
    Error, Store,
    layout::{GLANCE, Group, Layout},
    member::Member,
};

impl Store {
    pub async fn is_writable(&self) -> bool {
        let layout = self.layout();
        self.host.within(GLANCE, self.probe(layout.members())).await;
        self.choose(1, &[]).await.is_ok()
    }

    /// Groups with room take writes in turn. One with a member down is passed over for one
    /// without. Gives the layout's version too.
    pub(crate) async fn choose(
        &self,
        bytes: u64,
        failed: &[String],
    ) -> Result<(i64, Arc<Group>), Error> {
        let pick = |layout: &Layout| {
            let groups = layout.groups.iter();
            let able = groups.filter(|it| it.takes(bytes) && !failed.contains(&it.name));
            let is_short = |group: &Group| group.staying().any(|it| !has_room(it, bytes));
            let group = able.min_by_key(|it| (is_short(it), it.last_turn.load(Relaxed)))?;
            Some((layout.version, group.clone()))
        };
        if let Some(chosen) = pick(&self.layout()) {
            return Ok(chosen);
        }
        // Before a write is refused, what is known may be a few seconds old.
        let layout = self.refresh().await?;
        let untried = layout.groups.iter().filter(|it| !failed.contains(&it.name));
        let members: Vec<_> = untried.flat_map(|group| group.members.clone()).collect();
        self.probe(members.iter()).await;
        pick(&layout).ok_or_else(|| refusal(&layout, failed))
    }

    pub(crate) fn take_turn(&self, group: &Group, bytes: u64) {
        let turn = self.shared.turns.fetch_add(1, Relaxed) + 1;
        group.last_turn.store(turn, Relaxed);
        group.used_bytes.fetch_add(bytes, Relaxed);
    }
}

impl Group {
    pub(crate) fn takes(&self, bytes: u64) -> bool {
        let able = self.staying().filter(|member| has_room(member, bytes));
        !self.is_draining()
            && able.count() >= self.quorum()
            && self.allowed_bytes().is_none_or(|allowed| allowed >= bytes)
    }

    pub(crate) fn no_quorum(&self) -> Error {
        let causes = self.staying().filter_map(|member| {
            let cause = member.health().fault?;
            Some(format!("member {}: {cause}", member.id.0))
        });
        Error::NoQuorum {
            group: self.name.clone(),
            causes: causes.collect::<Vec<_>>().join("; "),
        }
    }

    /// Whether it is short of members for another cause than space.
    pub(crate) fn lacks_quorum(&self) -> bool {
        let there = |it: &&Arc<Member>| it.is_up() || it.has_fault(MemberFault::Full);
        self.staying().filter(there).count() < self.quorum()
    }
}

fn has_room(member: &Member, bytes: u64) -> bool {
    member.is_up() && member.room_bytes().is_none_or(|room| room >= bytes)
}

fn refusal(layout: &Layout, failed: &[String]) -> Error {
    let is_full = |group: &Group| group.staying().any(|it| it.has_fault(MemberFault::Full));
    let mut groups = layout.groups.iter().filter(|group| !group.is_draining());
    let short = groups.find(|it| it.lacks_quorum() || failed.contains(&it.name) && !is_full(it));
    short.map_or(Error::NoRoom, |group| group.no_quorum())
}
