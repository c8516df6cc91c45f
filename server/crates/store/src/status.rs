//! The state of every member, as an admin sees it.

use model::storage::{GroupStatus, MemberState, MemberStatus, StorageStatus};

use crate::{Counts, Error, Group, Store, member::Member};

impl Store {
    pub async fn status(&self) -> Result<StorageStatus, Error> {
        let mut groups = Vec::new();
        for group in self.groups.iter() {
            let mut members = Vec::new();
            for member in &group.members {
                members.push(member_status(group, member).await?);
            }
            let name = group.name().to_owned();
            groups.push(GroupStatus {
                name,
                members,
                ..Default::default()
            });
        }
        Ok(StorageStatus {
            groups,
            ..Default::default()
        })
    }
}

async fn member_status(group: &Group, member: &Member) -> Result<MemberStatus, Error> {
    member.check().await;
    let cause = member.outage_cause();
    let Counts { objects, missing } = group.registry.counts(member.id).await?;
    let state = match (&cause, missing) {
        (Some(_), _) => MemberState::Down,
        (None, 0) => MemberState::Active,
        (None, _) => MemberState::Syncing,
    };
    Ok(MemberStatus {
        url: member.url.clone(),
        state,
        cause,
        objects,
        missing,
        ..Default::default()
    })
}
