//! Members that mirror each other: quorum writes, and reads that fail over.

use std::{ops::Range, sync::Arc};

use bytes::Bytes;
use futures::{StreamExt, future::join_all, stream};

use crate::{Checksum, Error, Key, MemberId, Object, Registry, member::Member};

/// A sync mostly waits, and a file system can serve many with one journal commit.
const CONCURRENT_PUTS: usize = 16;

pub struct Group {
    name: String,
    pub(crate) members: Vec<Member>,
    pub(crate) registry: Arc<dyn Registry>,
}

/// A part of an object that can be read and verified by itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Slice {
    pub range: Range<u64>,
    pub checksum: Checksum,
}

impl Group {
    pub(crate) fn new(name: String, members: Vec<Member>, registry: Arc<dyn Registry>) -> Self {
        Self {
            name,
            members,
            registry,
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Writes to every member that is up, and succeeds if a quorum then holds everything on disk.
    /// No member starts a stage before it holds the one before.
    ///
    /// Gives the members that missed the write. The caller records them in the transaction that
    /// puts the objects to use, so that no crash can lose track of a missing copy.
    pub async fn put(&self, stages: &[&[Object]]) -> Result<Vec<MemberId>, Error> {
        let writes = self.members.iter().map(|member| put_stages(member, stages));
        let outcomes = self.members.iter().zip(join_all(writes).await);
        let missed = outcomes.filter_map(|(member, held)| (!held).then_some(member.id));
        let missed: Vec<_> = missed.collect();
        self.require_quorum(self.members.len() - missed.len())?;
        Ok(missed)
    }

    /// Reads from the first member with a good copy, and queues a repair of those without.
    pub async fn get(&self, key: &Key) -> Result<Bytes, Error> {
        self.read(key, None, key.checksum()).await
    }

    /// As [`Group::get`], for part of an object.
    pub async fn get_slice(&self, key: &Key, slice: &Slice) -> Result<Bytes, Error> {
        self.read(key, Some(slice.range.clone()), slice.checksum)
            .await
    }

    /// Deletes from the members that are up, and tells whether that was all of them.
    pub async fn delete(&self, keys: &[Key]) -> bool {
        let deletions = self.members.iter().map(|member| async move {
            let mut gone = member.check().await;
            for key in keys {
                gone = gone && member.delete(key).await;
            }
            gone
        });
        !join_all(deletions).await.contains(&false)
    }

    pub(crate) async fn check_quorum(&self) -> Result<(), Error> {
        let count = |up: Vec<bool>| up.into_iter().filter(|&up| up).count();
        let mut up = count(join_all(self.members.iter().map(Member::check)).await);
        if up < self.quorum() {
            up = count(join_all(self.members.iter().map(Member::probe)).await);
        }
        self.require_quorum(up)
    }

    /// Half, rounded up. Halves cannot diverge: objects never change, and the catalog decides
    /// which of them count.
    fn quorum(&self) -> usize {
        self.members.len().div_ceil(2)
    }

    fn require_quorum(&self, members: usize) -> Result<(), Error> {
        if members >= self.quorum() {
            return Ok(());
        }
        let causes = self.members.iter().filter_map(|member| {
            let cause = member.outage_cause()?;
            Some(format!("member {}: {cause}", member.id.0))
        });
        Err(Error::NoQuorum {
            group: self.name.clone(),
            causes: causes.collect::<Vec<_>>().join("; "),
        })
    }

    async fn read(
        &self,
        key: &Key,
        range: Option<Range<u64>>,
        checksum: Checksum,
    ) -> Result<Bytes, Error> {
        // A member that is down for writing, such as a full one, may still have the only copy.
        let (up, down): (Vec<_>, Vec<_>) = self.members.iter().partition(|member| member.is_up());
        let mut causes = Vec::new();
        for member in up.into_iter().chain(down) {
            let mut cause = match member.get(key, range.clone(), checksum).await {
                Ok(bytes) => return Ok(bytes),
                Err(fault) => fault.to_string(),
            };
            // A member that has gone away has lost nothing, so it needs no repair.
            if member.is_up() && member.probe().await {
                self.queue_repair(member, key, &cause).await;
            } else {
                cause = member.outage_cause().unwrap_or(cause);
            }
            causes.push(format!("member {}: {cause}", member.id.0));
        }
        Err(Error::NoGoodCopy {
            key: key.clone(),
            causes: causes.join("; "),
        })
    }

    async fn queue_repair(&self, member: &Member, key: &Key, cause: &str) {
        tracing::warn!(member = member.url, %key, cause, "a copy needs repair");
        if let Err(error) = self.registry.note_missing(member.id, key).await {
            tracing::warn!(%key, %error, "the repair could not be queued");
        }
    }
}

async fn put_stages(member: &Member, stages: &[&[Object]]) -> bool {
    for stage in stages {
        let puts: Vec<_> = stage.iter().map(|object| member.put(object)).collect();
        let puts = stream::iter(puts).buffer_unordered(CONCURRENT_PUTS);
        if puts.collect::<Vec<_>>().await.contains(&false) {
            return false;
        }
    }
    // Had the disk been unmounted meanwhile, the writes would have gone to its mount point.
    member.is_up() && member.probe().await
}
