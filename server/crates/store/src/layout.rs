//! This node's copy of the groups and their members. The registry has the truth.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use futures::future::join_all;
use model::storage::{GroupSettings, MemberFault};
use tokio::sync::oneshot;

use crate::{
    Change, Changed, Error, GroupRecord, MemberId, Store, fault::Fault, identity::Identity,
    location::Location, member::Member,
};

/// How long the probe of a member that was hung is waited for. It goes on afterwards.
pub const GLANCE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Layout {
    pub version: i64,
    pub groups: Vec<Arc<Group>>,
}

pub struct Group {
    pub name: String,
    pub settings: GroupSettings,
    /// If it is draining, what it held at the start.
    pub drain_bytes: Option<u64>,
    pub members: Vec<Arc<Member>>,
    draining: Vec<MemberId>,
    /// Kept only if the group has a capacity.
    pub used_bytes: AtomicU64,
    pub last_turn: AtomicU64,
}

impl Layout {
    pub fn group(&self, name: &str) -> Result<&Arc<Group>, Error> {
        let found = self.groups.iter().find(|group| group.name == name);
        found.ok_or_else(|| Error::NotFound(format!("There is no storage group called {name}.")))
    }

    pub fn members(&self) -> impl Iterator<Item = &Arc<Member>> {
        self.groups.iter().flat_map(|group| &group.members)
    }

    pub fn member(&self, id: MemberId) -> Option<&Arc<Member>> {
        self.members().find(|member| member.id == id)
    }
}

impl Group {
    pub fn member(&self, id: MemberId) -> Result<&Arc<Member>, Error> {
        let found = self.members.iter().find(|member| member.id == id);
        let none = || format!("The storage group {} has no member {}.", self.name, id.0);
        found.ok_or_else(|| Error::NotFound(none()))
    }

    pub fn is_draining(&self) -> bool {
        self.drain_bytes.is_some()
    }

    pub fn drains(&self, member: &Member) -> bool {
        self.draining.contains(&member.id)
    }

    /// The members that are not draining.
    pub fn staying(&self) -> impl Iterator<Item = &Arc<Member>> {
        self.members.iter().filter(|member| !self.drains(member))
    }

    pub fn readable(&self) -> Vec<MemberId> {
        let readable = self.members.iter().filter(|member| member.is_readable());
        readable.map(|member| member.id).collect()
    }

    /// The members whose copies can be counted on once `leaver` is gone.
    pub fn keepers(&self, leaver: MemberId) -> Vec<MemberId> {
        let keepers = self
            .staying()
            .filter(|it| it.id != leaver && it.is_readable());
        keepers.map(|member| member.id).collect()
    }

    /// By default half, rounded up. Halves cannot diverge: objects never change, and the registry
    /// decides which of them count.
    pub fn quorum(&self) -> usize {
        let half = self.staying().count().div_ceil(2).max(1);
        self.settings.quorum.map_or(half, |set| set as usize)
    }

    /// What the capacity leaves, if there is one.
    pub fn allowed_bytes(&self) -> Option<u64> {
        let capacity = self.settings.capacity_bytes?;
        Some(capacity.saturating_sub(self.used_bytes.load(Relaxed)))
    }
}

impl Store {
    /// Learns what other nodes have changed, and which members are up and how full.
    pub async fn check(&self) -> Result<(), Error> {
        let layout = self.refresh().await?;
        self.probe(layout.members()).await;
        for group in &layout.groups {
            for member in &group.members {
                if member.health().fault == Some(Fault::BadIdentity) {
                    self.restore_identity(group, member).await?;
                }
            }
        }
        Ok(())
    }

    pub(crate) fn layout(&self) -> Arc<Layout> {
        self.shared.layout.lock().clone()
    }

    pub(crate) async fn refresh(&self) -> Result<Arc<Layout>, Error> {
        let record = self.registry.layout().await?;
        let mut used = Vec::new();
        for group in &record.groups {
            if group.settings.capacity_bytes.is_some() {
                used.push((&group.name, self.registry.tally(&group.name).await?.bytes));
            }
        }
        let mut layout = self.shared.layout.lock();
        if record.version > layout.version {
            let groups = record.groups.iter().map(|it| self.connect(it, &layout));
            *layout = Arc::new(Layout {
                version: record.version,
                groups: groups.collect::<Result<_, _>>()?,
            });
        }
        for (name, bytes) in used {
            if let Ok(group) = layout.group(name) {
                group.used_bytes.store(bytes, Relaxed);
            }
        }
        Ok(layout.clone())
    }

    /// Probes `members` side by side. One that was hung is not waited for.
    pub(crate) async fn probe(&self, members: impl Iterator<Item = &Arc<Member>>) {
        let probes = members.map(|member| {
            let (member, (done, ended)) = (member.clone(), oneshot::channel::<()>());
            let was_hung = member.has_fault(MemberFault::Hung);
            self.host.spawn(Box::pin(async move {
                member.probe().await;
                drop(done);
            }));
            async move {
                match was_hung {
                    true => self.host.within(GLANCE, ended).await,
                    false => Some(ended.await),
                }
            }
        });
        join_all(probes).await;
    }

    /// Makes changes that were checked against `layout`. `advice` goes with a refusal.
    pub(crate) async fn change(
        &self,
        layout: &Layout,
        changes: &[Change],
        advice: &str,
    ) -> Result<(), Error> {
        match self.registry.change(layout.version, changes).await? {
            Changed::Done => self.refresh().await.map(drop),
            Changed::LastCopies(objects) => Err(Error::last_copies(objects, advice)),
            Changed::Stale => Err(Error::Refused(
                "Storage was changed by someone else meanwhile. Look again, and retry.".to_owned(),
            )),
        }
    }

    pub(crate) fn new_member(&self, group: &str, id: MemberId, location: Location) -> Member {
        let identity = Identity::new(&self.shared.library, group, id);
        Member::new(&self.host, location, identity)
    }

    /// Members that are in `old` keep their connections and their health.
    fn connect(&self, record: &GroupRecord, old: &Layout) -> Result<Arc<Group>, Error> {
        let mut members = Vec::new();
        for member in &record.members {
            let location = Location::from_record(&member.location, &self.shared.data)?;
            members.push(match old.member(member.id) {
                Some(known) if known.location == location => known.clone(),
                _ => Arc::new(self.new_member(&record.name, member.id, location)),
            });
        }
        let draining = record.members.iter().filter(|member| member.is_draining);
        let last_turn = old.group(&record.name).map(|it| it.last_turn.load(Relaxed));
        Ok(Arc::new(Group {
            name: record.name.clone(),
            settings: record.settings,
            drain_bytes: record.drain_bytes,
            members,
            draining: draining.map(|member| member.id).collect(),
            used_bytes: AtomicU64::default(),
            last_turn: last_turn.unwrap_or_default().into(),
        }))
    }

    /// A damaged identity is written again if the place shows by its objects that it is ours.
    async fn restore_identity(&self, group: &Group, member: &Member) -> Result<(), Error> {
        const SAMPLE: u32 = 8;
        let Ok(medium) = member.medium() else {
            return Ok(());
        };
        let sample = self.registry.objects(&group.name, None, SAMPLE).await?;
        let mut is_ours = sample.is_empty();
        for entry in sample {
            is_ours = is_ours || matches!(medium.peek(entry.key.as_str()).await, Ok(Some(_)));
        }
        if is_ours && medium.claim().await.is_ok() {
            tracing::warn!(member = %member.location, "a damaged identity was written again");
            member.probe().await;
        }
        Ok(())
    }
}
