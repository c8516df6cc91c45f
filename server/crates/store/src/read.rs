//! Reads that are verified, and go to another member on damage, error or slowness.

use std::{ops::Range, sync::Arc, time::Duration};

use bytes::Bytes;
use futures::{StreamExt, future::join_all, stream::FuturesUnordered};
use tokio::sync::oneshot;

use crate::{
    Checksum, Error, Key, Store,
    fault::Fault,
    layout::Group,
    location::Location,
    medium::{Cache, Wanted},
    member::Member,
};

/// How long a member has before the next is asked as well.
const HEAD_START: Duration = Duration::from_millis(300);
/// How long a read waits for its repairs to be queued. The queueing goes on afterwards.
const QUEUE_WAIT: Duration = Duration::from_secs(5);
/// An object may move again while it is being followed.
const MOST_TRIES: usize = 4;

/// A part of an object that can be read and verified by itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Slice {
    pub range: Range<u64>,
    pub checksum: Checksum,
}

impl Store {
    /// Reads a good copy, and queues a repair of any bad one that it meets. `group` is where the
    /// object was last known to be; if it has moved since, it is followed.
    pub async fn get(&self, group: &str, key: &Key) -> Result<Bytes, Error> {
        self.follow(group, Wanted::whole(key, None)).await
    }

    /// As [`Store::get`], for part of an object.
    pub async fn get_slice(&self, group: &str, key: &Key, slice: &Slice) -> Result<Bytes, Error> {
        let wanted = Wanted {
            key: key.clone(),
            range: Some(slice.range.clone()),
            checksum: slice.checksum,
            size_bytes: Some(slice.range.end.saturating_sub(slice.range.start)),
        };
        self.follow(group, wanted).await
    }

    async fn follow(&self, group: &str, wanted: Wanted) -> Result<Bytes, Error> {
        let (mut name, mut layout) = (group.to_owned(), self.layout());
        let mut causes = "it is in no group".to_owned();
        for _ in 0..MOST_TRIES {
            if let Ok(group) = layout.group(&name) {
                match self.read(group, &wanted).await {
                    Ok(bytes) => return Ok(bytes),
                    Err(all) => causes = all.join("; "),
                }
            }
            let Some(home) = self.registry.group_of(&wanted.key).await? else {
                break;
            };
            let current = self.refresh().await?;
            if home == name && current.version == layout.version {
                break;
            }
            (name, layout) = (home, current);
        }
        let key = wanted.key;
        Err(Error::NoGoodCopy { key, causes })
    }

    /// Fails with each member's cause.
    async fn read(&self, group: &Group, wanted: &Wanted) -> Result<Bytes, Vec<String>> {
        let mut waiting = self.by_speed(group).into_iter();
        let (mut asked, mut answers) = (Vec::<Arc<Member>>::new(), FuturesUnordered::new());
        let (mut causes, mut repairs) = (Vec::new(), Vec::new());
        let outcome = loop {
            if let Some(member) = waiting.next() {
                answers.push(self.ask(member.clone(), wanted.clone()));
                asked.push(member);
            }
            let answer = match waiting.len() {
                0 => Some(answers.next().await),
                _ => self.host.within(HEAD_START, answers.next()).await,
            };
            match answer {
                None => {}
                Some(None) => break Err(causes),
                Some(Some((member, Ok(bytes), _))) => {
                    let earlier = asked.iter().take_while(|other| other.id != member.id);
                    earlier.for_each(|other| other.pace.overtake(self.host.now()));
                    break Ok(bytes);
                }
                Some(Some((member, Err(fault), queued))) => {
                    asked.retain(|other| other.id != member.id);
                    causes.push(format!("member {}: {fault}", member.id.0));
                    repairs.push(queued);
                }
            }
        };
        self.host.within(QUEUE_WAIT, join_all(repairs)).await;
        outcome
    }

    /// A member that is down comes last, but may still have the only copy.
    pub(crate) fn by_speed(&self, group: &Group) -> Vec<Arc<Member>> {
        let (mut members, now) = (group.members.clone(), self.host.now());
        members.sort_by_cached_key(|member| {
            let is_far = matches!(member.location, Location::Bucket(_));
            (!member.is_readable(), member.pace.reads_slowly(now), is_far)
        });
        members
    }

    /// The read goes on if it is overtaken, so that what is wrong with the member is found out.
    /// The receiver ends once a bad copy is queued for repair.
    fn ask(
        &self,
        member: Arc<Member>,
        wanted: Wanted,
    ) -> impl Future<Output = (Arc<Member>, Result<Bytes, Fault>, oneshot::Receiver<()>)> + use<>
    {
        let ((answer, answered), (done, queued)) = (oneshot::channel(), oneshot::channel());
        let (store, asked) = (self.clone(), member.clone());
        self.host.spawn(Box::pin(async move {
            let key = wanted.key.clone();
            let copies = asked.get(vec![wanted], Cache::Use).await;
            let copy = copies.map(|mut copies| copies.pop().unwrap_or(Err(Fault::Missing)));
            let is_bad = matches!(copy, Ok(Err(_)));
            answer.send(copy.flatten()).ok();
            if is_bad && let Err(error) = store.queue_repairs(&asked, &[key]).await {
                tracing::warn!(%error, "a repair could not be queued");
            }
            drop(done);
        }));
        async move {
            let cut_short = |_| Err(Fault::Io("the read was cut short".to_owned()));
            (member, answered.await.unwrap_or_else(cut_short), queued)
        }
    }
}
