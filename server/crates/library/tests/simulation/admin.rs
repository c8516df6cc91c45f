//! An admin who tries anything, and leaves it to the store to refuse what would lose a last copy.

use fastrand::Rng;
use library::Library;
use model::storage::{
    GroupSettings, GroupState, GroupStatus, MemberStatus, NewGroup, StorageStatus,
};
use store::{Error, MemberId, Store};

use crate::{
    machine::Machine,
    tally::Event,
    world::{Trouble, locate},
};

const MOST_GROUPS: usize = 3;
const MOST_MEMBERS: usize = 4;

#[derive(Clone, Copy, Debug)]
enum Step {
    AddMember,
    AddGroup,
    SetQuorum(u32),
    DrainMember(bool),
    DrainGroup(bool),
    RemoveMember,
    ReplaceMember,
    RemoveGroup,
}

/// Gives the status, and tells the world which disks are members now.
pub async fn look(machine: &Machine, library: &Library) -> StorageStatus {
    let status = library.store().status().await.unwrap();
    machine.world().note_members(&status);
    status
}

pub async fn step(machine: &Machine, library: &Library, mut rng: Rng) -> Result<(), Error> {
    let status = look(machine, library).await;
    let group = rng.choice(&status.groups).unwrap();
    let mut member = rng.choice(&group.members).unwrap();
    let is_dead = |member: &MemberStatus| {
        machine.world().trouble(locate(&member.url).0) == Some(Trouble::Dead)
    };
    let due = group.members.iter().find(|m| m.removable || is_dead(m));
    let step = match (rng.u8(..16), due) {
        (0..12, _) if group.state == GroupState::Drained => Step::RemoveGroup,
        (0..8, Some(due)) => {
            member = due;
            rng.choice([
                Step::RemoveMember,
                Step::ReplaceMember,
                Step::DrainMember(true),
            ])
            .unwrap()
        }
        (0..3, _) if group.members.len() < MOST_MEMBERS => Step::AddMember,
        (3..6, _) if status.groups.len() < MOST_GROUPS => Step::AddGroup,
        (0..9, _) => Step::DrainMember(!member.draining),
        (9..13, _) => Step::DrainGroup(group.state != GroupState::Draining),
        (13, _) => Step::SetQuorum(rng.u32(1..=group.members.len() as u32)),
        (14, _) => Step::RemoveMember,
        _ => Step::RemoveGroup,
    };

    // The store takes a member that it cannot read for dead, and cannot know of rot on the others.
    let is_drained = member.draining && member.progress.is_none();
    if matches!(step, Step::RemoveMember | Step::ReplaceMember)
        && !(is_drained || is_dead(member))
        && machine.world().has_rot(&group.name)
    {
        return Ok(());
    }

    let about = format!("{step:?} on {} {}", group.name, member.url);
    machine.world().tell(&about);
    let outcome = take(step, machine, library.store(), group, member, rng).await;
    look(machine, library).await;
    let mut world = machine.world();
    world.tell(format_args!("{about}: {outcome:?}"));
    match (step, outcome) {
        (_, Err(error @ Error::Registry(_))) => return Err(error),
        (Step::AddMember, Ok(())) => world.tally.count(Event::AddedMember),
        (Step::AddGroup, Ok(())) => world.tally.count(Event::AddedGroup),
        (Step::RemoveGroup, Ok(())) => world.tally.count(Event::RemovedGroup),
        (Step::RemoveMember | Step::ReplaceMember, Ok(())) => {
            world.tally.count(Event::RemovedMember)
        }
        _ => {}
    }
    Ok(())
}

async fn take(
    step: Step,
    machine: &Machine,
    store: &Store,
    group: &GroupStatus,
    member: &MemberStatus,
    mut rng: Rng,
) -> Result<(), Error> {
    let (name, id) = (&group.name, MemberId(member.id));
    let new_drive = || machine.world().new_drive();
    if let Step::DrainMember(true) | Step::RemoveMember | Step::ReplaceMember = step {
        machine.world().drives[locate(&member.url).0].is_leaving = true;
    }
    match step {
        Step::AddMember => store.add_member(name, &new_drive()).await.map(drop),
        Step::AddGroup => {
            let group = NewGroup {
                name: format!("group-{}", rng.u8(..8)),
                members: (0..rng.u8(1..=2)).map(|_| new_drive()).collect(),
                quorum: None,
                capacity_bytes: None,
            };
            store.add_group(&group).await
        }
        Step::SetQuorum(quorum) => {
            let settings = GroupSettings {
                quorum: Some(quorum),
                ..group.settings
            };
            store.set_group(name, settings).await
        }
        Step::DrainMember(drain) => store.drain_member(name, id, drain).await,
        Step::DrainGroup(drain) => store.drain_group(name, drain).await,
        Step::RemoveMember => store.remove_member(name, id, false).await,
        Step::ReplaceMember => {
            (store.replace_member(name, id, &new_drive(), false).await).map(drop)
        }
        Step::RemoveGroup => store.remove_group(name, false).await,
    }
}
