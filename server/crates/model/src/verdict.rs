//! Whether storage is safe, in one line.

use serde::{Deserialize, Serialize};

use crate::storage::{
    GroupState, GroupStatus, MemberFault, MemberState, MemberStatus, StorageStatus,
};

/// Past this share of all the room there is, an admin is told to add some.
const NEARLY_FULL: f64 = 0.9;
const ALL_WELL: &str = "Everything is safe. Every member is up, and every object is mirrored.";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Verdict {
    pub safety: Safety,
    /// What is wrong, the worst first.
    pub summary: String,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Safety {
    /// Every object is on two members or more, and all members are up.
    Safe,
    /// Nothing is broken, but some objects are on one disk only or unchecked, or room is short.
    Caution,
    /// A member is down.
    Degraded,
    /// Objects cannot be read, or writes are refused.
    Critical,
}

impl Safety {
    pub const ALL: [Self; 4] = [Self::Safe, Self::Caution, Self::Degraded, Self::Critical];
}

impl StorageStatus {
    pub fn verdict(&self) -> Verdict {
        let cautions = [
            Self::unmirrored,
            Self::unchecked,
            Self::nearly_full,
            Self::on_one_disk,
        ];
        // A loss may be for good, and must not hide a member that goes down later.
        let faults = [self.unreadable(), self.unwritable(), self.degraded()];
        let (safety, summary) = match &faults {
            [None, None, None] => match cautions.iter().find_map(|caution| caution(self)) {
                Some(words) => (Safety::Caution, words),
                None => (Safety::Safe, ALL_WELL.to_owned()),
            },
            [None, None, Some(words)] => (Safety::Degraded, words.clone()),
            _ => (
                Safety::Critical,
                Vec::from_iter(faults.into_iter().flatten()).join(" "),
            ),
        };
        Verdict { safety, summary }
    }

    fn unreadable(&self) -> Option<String> {
        let sum = |part: fn(&GroupStatus) -> u64| self.groups.iter().map(part).sum::<u64>();
        match (sum(|group| group.lost), sum(|group| group.unreachable)) {
            (0, 0) => None,
            (0, 1) => Some("1 object cannot be read: only a member that is down has it.".into()),
            (0, count) => Some(format!(
                "{count} objects cannot be read: only members that are down have them."
            )),
            (1, _) => Some("1 object has no good copy on any member.".into()),
            (count, _) => Some(format!("{count} objects have no good copy on any member.")),
        }
    }

    fn unwritable(&self) -> Option<String> {
        if self.groups.iter().any(GroupStatus::takes_writes) {
            return None;
        }
        let causes = self.groups.iter().map(|group| match group.state {
            GroupState::NoQuorum => format!("too few members of group {} are up", group.name),
            GroupState::Full => format!("group {} is full", group.name),
            _ => format!("group {} is being emptied", group.name),
        });
        Some(format!(
            "Uploads and RFID reads are refused: {}. The library can still be read.",
            causes.collect::<Vec<_>>().join(", ")
        ))
    }

    fn degraded(&self) -> Option<String> {
        let sentences = self.groups.iter().filter_map(|group| {
            let (name, all) = (&group.name, group.members.len());
            let down = group.count(|member| member.state == MemberState::Down);
            let verb = if down == 1 { "is" } else { "are" };
            (down > 0).then(|| match all {
                1 => format!("Group {name} is degraded: its only member is down."),
                _ => format!("Group {name} is degraded: {down} of its {all} members {verb} down."),
            })
        });
        Some(sentences.collect::<Vec<_>>().join(" ")).filter(|words| !words.is_empty())
    }

    fn unmirrored(&self) -> Option<String> {
        let mut in_use = (self.groups.iter()).filter(|group| group.state != GroupState::Drained);
        in_use.find_map(|group| {
            let name = &group.name;
            if group.count(|member| !member.draining) < 2 {
                return Some(format!(
                    "Group {name} keeps only one copy of each object. Add a member to mirror it."
                ));
            }
            (group.count(|member| member.missing == 0) < 2).then(|| {
                format!("Group {name} is catching up. Until then, some objects may have one copy.")
            })
        })
    }

    fn unchecked(&self) -> Option<String> {
        let words = "The last scrub skipped the copies on a member that was down. Scrub again.";
        (self.scrub.last?.counts.skipped > 0).then(|| words.to_owned())
    }

    fn on_one_disk(&self) -> Option<String> {
        let shares = |group: &&GroupStatus| {
            let disk = group.members.first().and_then(|first| first.disk);
            let elsewhere = group.count(|member| member.disk != disk);
            group.state != GroupState::Drained && disk.is_some() && elsewhere == 0
        };
        let name = &self.groups.iter().find(shares)?.name;
        Some(format!(
            "Everything is safe from damaged files, but not from a dead disk: the members of \
             group {name} share one. Add a member elsewhere."
        ))
    }

    fn nearly_full(&self) -> Option<String> {
        let open = || self.groups.iter().filter(|group| group.takes_writes());
        let free: Option<f64> = open().map(|group| Some(group.free_bytes? as f64)).sum();
        let used: f64 = self.groups.iter().map(|group| group.bytes as f64).sum();
        let share = used / (used + free?);
        let percent = (100.0 * share).floor();
        (share >= NEARLY_FULL).then(|| format!("Storage is {percent}% full. Add a group."))
    }
}

impl MemberStatus {
    /// A member that is down only for writes still serves what it has.
    pub fn is_readable(&self) -> bool {
        matches!(
            self.fault,
            None | Some(MemberFault::Full | MemberFault::ReadOnly)
        )
    }
}

impl GroupStatus {
    pub fn takes_writes(&self) -> bool {
        matches!(self.state, GroupState::Healthy | GroupState::Degraded)
    }

    fn count(&self, test: impl Fn(&MemberStatus) -> bool) -> usize {
        self.members.iter().filter(|member| test(member)).count()
    }
}
