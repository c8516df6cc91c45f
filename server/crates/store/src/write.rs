//! Answering a write once a quorum has it.

use std::{
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use futures::future::join_all;
use tokio::sync::{mpsc, watch};

use crate::{
    Error, Key, MemberId, Object, Store, layout::Group, location::Location, member::Member,
};

/// How long after its quorum a write waits for members that usually keep up. They normally end
/// together, and an answer that waits for them has every copy and leaves nothing to repair.
const PATIENCE: Duration = Duration::from_secs(1);
/// A sync mostly waits, and a file system can serve many with one journal commit.
const CONCURRENT_SYNCS: usize = 16;

/// Where a write is on disk. The transaction that puts its objects to use checks this against the
/// members that the group has by then, and queues a repair for each of the others.
#[derive(Clone, Debug, Default)]
pub struct Placement {
    pub group: String,
    pub held: Vec<MemberId>,
    /// How many of `held` must still be members at the commit.
    pub quorum: usize,
    /// Dropped after the commit. A member that ends late can then take its repairs off the queue.
    _uncommitted: Option<watch::Sender<()>>,
}

/// One write, as the task of each member sees it.
#[derive(Clone)]
struct Race {
    stages: Arc<[Vec<Object>]>,
    quorum_at: Arc<OnceLock<Instant>>,
    /// Closed once the write is answered.
    finish: mpsc::UnboundedSender<(MemberId, bool)>,
    uncommitted: watch::Receiver<()>,
}

#[derive(Clone, Copy, PartialEq)]
enum Wait {
    Quorum,
    Everyone,
}

impl Placement {
    pub fn new(group: &str, held: Vec<MemberId>, quorum: usize) -> Self {
        Self {
            group: group.to_owned(),
            held,
            quorum,
            _uncommitted: None,
        }
    }
}

impl Store {
    /// Records the objects as pending, and returns once a quorum of one group holds them all on
    /// disk. No member starts a stage before it holds the one before. If a group fails, the next
    /// is tried.
    pub async fn put(&self, stages: &[&[Object]]) -> Result<Placement, Error> {
        self.write(stages, Wait::Quorum).await
    }

    /// As [`Store::put`], but waits for every member that is up, however slow. It is for an object
    /// that takes the place of others, and must not have fewer copies than they.
    pub async fn put_everywhere(&self, stages: &[&[Object]]) -> Result<Placement, Error> {
        self.write(stages, Wait::Everyone).await
    }

    async fn write(&self, stages: &[&[Object]], wait: Wait) -> Result<Placement, Error> {
        let objects = stages.concat();
        let stages: Arc<[_]> = stages.iter().map(|stage| stage.to_vec()).collect();
        let mut failed = Vec::new();
        loop {
            let (version, group) = self.choose(total_bytes(&objects), &failed).await?;
            let is_current = if failed.is_empty() {
                self.registry.add_pending(version, &group.name, &objects)
            } else {
                let (keys, name) = (keys_of(&objects), &group.name);
                Box::pin(async move { self.registry.redirect(version, name, &keys).await })
            };
            if !is_current.await? {
                if self.refresh().await?.version == version {
                    let cause = "The catalog has gone back in time. Restart the server.";
                    return Err(Error::Refused(cause.to_owned()));
                }
            } else if let Some(placement) = self.race(&group, stages.clone(), wait).await {
                return Ok(placement);
            } else {
                failed.push(group.name.clone());
            }
        }
    }

    /// Gives `None` if no quorum took the write.
    async fn race(
        &self,
        group: &Group,
        stages: Arc<[Vec<Object>]>,
        wait: Wait,
    ) -> Option<Placement> {
        let quorum = group.quorum();
        let mut running: Vec<_> = group.staying().filter(|it| it.is_up()).cloned().collect();
        if running.iter().filter(|it| !it.pace.is_swamped()).count() >= quorum {
            running.retain(|member| !member.pace.is_swamped());
        }
        let bytes = stages.iter().map(|stage| total_bytes(stage)).sum();
        self.take_turn(group, bytes);

        let (finish, mut finished) = mpsc::unbounded_channel();
        let (guard, uncommitted) = watch::channel(());
        let quorum_at = Arc::new(OnceLock::new());
        let race = Race {
            stages,
            quorum_at: quorum_at.clone(),
            finish,
            uncommitted,
        };
        for member in &running {
            member.pace.begin_write(bytes);
            let task = self.clone().run(member.clone(), race.clone(), bytes);
            self.host.spawn(Box::pin(task));
        }
        drop(race);

        let mut held = Vec::new();
        while held.len() < quorum && held.len() + running.len() >= quorum
            || wait == Wait::Everyone && !running.is_empty()
        {
            let (id, holds) = finished.recv().await?;
            running.retain(|member| member.id != id);
            held.extend(holds.then_some(id));
            if held.len() >= quorum {
                quorum_at.get_or_init(|| self.host.now());
            }
        }
        let rest = async {
            while running.iter().any(|member| !member.pace.lags())
                && let Some((id, holds)) = finished.recv().await
            {
                running.retain(|member| member.id != id);
                held.extend(holds.then_some(id));
            }
        };
        if self.host.within(PATIENCE, rest).await.is_none() {
            running.iter().for_each(|member| member.pace.leave_behind());
        }
        finished.close();
        while let Ok((id, holds)) = finished.try_recv() {
            held.extend(holds.then_some(id));
        }
        held.sort();
        (held.len() >= quorum).then(|| Placement {
            _uncommitted: Some(guard),
            ..Placement::new(&group.name, held, quorum)
        })
    }

    async fn run(self, member: Arc<Member>, mut race: Race, bytes: u64) {
        let holds = put_stages(&member, &race.stages).await;
        let late = race.quorum_at.get().map(|&time| self.host.since(time));
        member.pace.end_write(bytes, late.unwrap_or_default());
        if race.finish.send((member.id, holds)).is_err() && holds {
            let keys = keys_of(&race.stages.concat());
            drop(race.stages);
            race.uncommitted.changed().await.ok();
            if let Err(error) = self.registry.clear_missing(member.id, &keys).await {
                tracing::debug!(%error, "a late copy is left to be made again");
            }
        }
    }
}

async fn put_stages(member: &Member, stages: &[Vec<Object>]) -> bool {
    for stage in stages.iter().filter(|stage| !stage.is_empty()) {
        let share = match member.location {
            Location::Folder(_) => stage.len().div_ceil(CONCURRENT_SYNCS),
            Location::Bucket(_) => stage.len(),
        };
        let puts: Vec<_> = stage.chunks(share).map(|part| member.put(part)).collect();
        if join_all(puts).await.contains(&false) {
            return false;
        }
    }
    true
}

pub fn total_bytes(objects: &[Object]) -> u64 {
    objects.iter().map(|object| object.bytes.len() as u64).sum()
}

pub fn keys_of(objects: &[Object]) -> Vec<Key> {
    objects.iter().map(|object| object.key.clone()).collect()
}
