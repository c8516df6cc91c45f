//! The one line on storage.

use model::{
    storage::{
        GroupState, GroupStatus, MemberState, MemberStatus, ScrubCounts, ScrubResult, StorageStatus,
    },
    verdict::Safety::{self, *},
};

/// `change` is made to a healthy group of two disks, which is a tenth full.
#[track_caller]
fn check(change: fn(&mut GroupStatus), safety: Safety, words: &str) {
    let member = |disk| MemberStatus {
        disk: Some(disk),
        ..Default::default()
    };
    let mut group = GroupStatus {
        name: "main".to_owned(),
        bytes: 100,
        free_bytes: Some(900),
        members: vec![member(1), member(2)],
        ..Default::default()
    };
    change(&mut group);
    let status = StorageStatus {
        groups: vec![group],
        ..Default::default()
    };
    let verdict = status.verdict();
    assert_eq!(verdict.safety, safety, "{verdict:?}");
    assert!(verdict.summary.contains(words), "{verdict:?}");
}

#[test]
#[rustfmt::skip]
fn the_worst_that_is_wrong_is_named() {
    check(|_| (), Safe, "Everything is safe.");
    check(|group| group.free_bytes = None, Safe, "Everything is safe.");
    check(|group| group.members.iter_mut().for_each(|it| it.disk = None), Safe, "Everything is safe.");
    check(|group| group.members.push(MemberStatus { missing: 9, ..Default::default() }), Safe, "mirrored");
    check(|group| group.members[1].disk = Some(1), Caution, "not from a dead disk");
    check(|group| group.members[1].missing = 9, Caution, "catching up");
    check(|group| group.members[1].draining = true, Caution, "only one copy");
    check(|group| group.free_bytes = Some(5), Caution, "95% full");
    check(|group| group.members[1].state = MemberState::Down, Degraded, "1 of its 2 members is down");
    check(|group| group.state = GroupState::NoQuorum, Critical, "too few members of group main");
    check(|group| group.state = GroupState::Full, Critical, "group main is full");
    check(|group| group.unreachable = 2, Critical, "2 objects cannot be read");
    check(|group| (group.lost, group.unreachable) = (3, 2), Critical, "3 objects have no good copy");
    check(|group| (group.lost, group.members[0].state) = (1, MemberState::Down), Critical, "degraded");
}

#[test]
fn copies_that_the_last_scrub_skipped_are_not_called_safe() {
    let mut status = StorageStatus::default();
    status.groups.push(GroupStatus {
        members: vec![MemberStatus::default(); 2],
        ..Default::default()
    });
    for (skipped, safety) in [(0, Safe), (1, Caution)] {
        status.scrub.last = Some(ScrubResult {
            started_at: Default::default(),
            ended_at: Default::default(),
            counts: ScrubCounts {
                skipped,
                ..Default::default()
            },
        });
        assert_eq!(status.verdict().safety, safety);
    }
}
