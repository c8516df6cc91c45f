//! The duty that gives each member the copies that it lacks, and works on drains.

use std::{
    collections::BTreeSet,
    future::ready,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use futures::{FutureExt, StreamExt, TryStreamExt, future::BoxFuture, stream::FuturesUnordered};

use crate::{
    Error, Key, MemberId, Store,
    copy::{BATCH_BYTES, CONCURRENT_BATCHES, PAGE, batches},
    identity::{self, OUTLINE_KEY, Outline},
    layout::{Group, Layout},
    member::Member,
    write::keys_of,
};

/// While one long job runs, the others get a turn this often.
const TURN: Duration = Duration::from_secs(5);
/// Objects with no good copy stay queued. Looking for them again takes at most this share of
/// the time, once there are enough for a look to be long.
const IDLE_SHARE: u32 = 20;
const LONG_LOOK: Duration = Duration::from_secs(2);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Job {
    Fill(MemberId),
    DrainMember(MemberId),
    DrainGroup(String),
    NextTurn,
}

type Work<'a> = BoxFuture<'a, Result<(), Error>>;

impl Store {
    /// Brings back members that have returned, and does all of their repairs and drains that can
    /// be done now. An object with no good copy in reach stays queued.
    pub async fn resync(&self) -> Result<(), Error> {
        self.check().await?;
        let (mut running, mut ended) = (BTreeSet::new(), BTreeSet::new());
        let mut jobs = FuturesUnordered::new();
        let mut advances = self.shared.advances.load(Relaxed);
        loop {
            for (job, work) in self.jobs(&running) {
                if !ended.contains(&job) && running.insert(job.clone()) {
                    jobs.push(async move { work.await.map(|()| job) });
                }
            }
            if running.iter().all(|job| *job == Job::NextTurn) {
                return Ok(());
            }
            let job = jobs.try_next().await?.unwrap_or(Job::NextTurn);
            running.remove(&job);
            if job != Job::NextTurn {
                ended.insert(job);
            } else if advances < self.shared.advances.load(Relaxed) {
                advances = self.shared.advances.load(Relaxed);
                ended.clear();
            }
        }
    }

    /// Nothing is done until a job is polled.
    fn jobs(&self, running: &BTreeSet<Job>) -> Vec<(Job, Work<'_>)> {
        let next_turn = async {
            self.host.sleep(TURN).await;
            self.check().await
        };
        let mut jobs = vec![(Job::NextTurn, next_turn.boxed())];
        let layout = self.layout();
        let has_begun = !running.is_empty();
        for group in &layout.groups {
            let is_filling = |member: &Arc<Member>| running.contains(&Job::Fill(member.id));
            // A drain would otherwise copy everything that a new member lacks a second time.
            let may_drain = has_begun && !group.members.iter().any(is_filling);
            for member in &group.members {
                let (job, layout) = (Job::Fill(member.id), layout.clone());
                let fill = self.tend(layout, group.clone(), member.clone());
                jobs.push((job, fill.boxed()));
                if group.drains(member) && may_drain {
                    let drain = self.verify_without(group.name.clone(), member.id);
                    jobs.push((Job::DrainMember(member.id), drain.boxed()));
                }
            }
            if group.is_draining() {
                let drain = self.move_out(group.clone());
                jobs.push((Job::DrainGroup(group.name.clone()), drain.boxed()));
            }
        }
        jobs
    }

    async fn tend(
        &self,
        layout: Arc<Layout>,
        group: Arc<Group>,
        member: Arc<Member>,
    ) -> Result<(), Error> {
        let (start, readable) = (self.host.now(), group.readable());
        let idle = member.chores.lock().idle.clone();
        let is_idle = idle.is_some_and(|(end, then)| start < end && then == readable);
        if is_idle || !self.wants_copies(&member) {
            return Ok(());
        }
        let held_back = OnceLock::new();
        let (copied, left) = self.fill(&group, &member, &held_back).await?;
        let took = self.host.since(start);
        let all_in_reach = group.members.iter().all(|member| member.is_readable());
        if copied > 0 {
            tracing::info!(member = %member.location, copies = copied, "copies were made");
        } else if left > 0 && member.is_up() && took > LONG_LOOK {
            member.chores.lock().idle = Some((start + took * IDLE_SHARE, group.readable()));
        }
        if self.wants_copies(&member) {
            outline(&layout, &member, left == 0 || all_in_reach).await;
        }
        if let Some(key) = held_back.into_inner() {
            self.registry.clear_missing(member.id, &[key]).await?;
        }
        Ok(())
    }

    /// Works once through the member's queue. Gives how many copies were made, and how many not.
    /// One that was made is left in the queue, so that the member does not turn active before its
    /// outline says that it is filled.
    async fn fill(
        &self,
        group: &Group,
        member: &Member,
        held_back: &OnceLock<Key>,
    ) -> Result<(u64, u64), Error> {
        let (copied, seen) = (&AtomicU64::new(0), &AtomicU64::new(0));
        let queue = batches(None, BATCH_BYTES, |after| async move {
            self.registry
                .missing(&[member.id], after.as_ref(), PAGE)
                .await
        });
        let wanted = queue
            .take_while(|_| ready(self.wants_copies(member)))
            .boxed();
        let copies = wanted.try_for_each_concurrent(CONCURRENT_BATCHES, |batch| async move {
            seen.fetch_add(batch.len() as u64, Relaxed);
            let objects = self.fetch(group, batch, Some(member.id)).await?;
            if !objects.is_empty() && member.put(&objects).await {
                let mut keys = keys_of(&objects);
                let kept = held_back.get_or_init(|| keys[0].clone());
                keys.retain(|key| key != kept);
                self.registry.clear_missing(member.id, &keys).await?;
                self.shared.advances.fetch_add(1, Relaxed);
                copied.fetch_add(objects.len() as u64, Relaxed);
            }
            Ok(())
        });
        copies.await?;
        let copied = copied.load(Relaxed);
        Ok((copied, seen.load(Relaxed) - copied))
    }

    /// It may have been drained, removed or given a new key since its fill began.
    fn wants_copies(&self, member: &Member) -> bool {
        let layout = self.layout();
        let mut staying = layout.groups.iter().flat_map(|group| group.staying());
        member.is_up() && staying.any(|current| std::ptr::eq(&**current, member))
    }
}

/// Keeps the member's outline up to date. It is only advice to a recovery, so a failure is left
/// for the next round.
async fn outline(layout: &Layout, member: &Member, is_filled: bool) {
    let is_current = member.chores.lock().outlined == Some(layout.version);
    let (false, Ok(medium)) = (is_current, member.medium()) else {
        return;
    };
    let Ok(found) = medium.peek(OUTLINE_KEY).await else {
        return;
    };
    let old = found.and_then(|bytes| serde_json::from_slice::<Outline>(&bytes).ok());
    let new = Outline {
        layout: layout.version,
        groups: layout.groups.iter().map(|it| it.name.clone()).collect(),
        filling: !is_filled && old.as_ref().is_none_or(|old| old.filling),
        identity: Some(member.identity.clone()),
    };
    let upload = (OUTLINE_KEY.to_owned(), identity::to_json(&new));
    if (old.as_ref() == Some(&new) || medium.write(vec![upload]).await.is_ok()) && !new.filling {
        member.chores.lock().outlined = Some(layout.version);
    }
}
