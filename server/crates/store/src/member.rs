//! One member of a group, and whether it is up.

use std::{
    ops::Range,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, SystemTime},
};

use bytes::Bytes;
use futures::TryStreamExt;
use object_store::{GetOptions, ObjectStore, ObjectStoreExt, path::Path};
use tokio::time::Instant;

use crate::{
    Checksum, Key, MemberId, Object,
    disk::STAGING,
    identity::{self, Identity},
};

const PROBE_TIMEOUT: Duration = Duration::from_secs(10);
const TRANSFER_TIMEOUT: Duration = Duration::from_secs(120);
/// How long a member that failed is left alone, unless it is needed.
const REST: Duration = Duration::from_secs(5);

pub struct Member {
    pub id: MemberId,
    pub url: String,
    identity: Identity,
    objects: Arc<dyn ObjectStore>,
    outage: Mutex<Option<Outage>>,
}

struct Outage {
    cause: String,
    last_failure: Instant,
}

/// What went wrong with a member, or with its copy of an object.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("it has no {}, so its disk may not be mounted", identity::KEY)]
    NoIdentity,
    #[error("its {key} cannot be read: {0}", key = identity::KEY)]
    BadIdentity(serde_json::Error),
    #[error("it is in format {0}, which needs a newer Tallyard")]
    Newer(u32),
    #[error("it belongs to another library")]
    OtherLibrary,
    #[error("it should be member {expected}, but says that it is member {found}")]
    OtherMember { expected: i64, found: i64 },
    #[error("it did not answer within {} seconds", .0.as_secs())]
    Timeout(Duration),
    #[error("the copy is missing")]
    Missing,
    #[error("the copy is damaged")]
    Damaged,
    #[error("{0}")]
    Io(String),
}

impl From<object_store::Error> for Fault {
    fn from(error: object_store::Error) -> Self {
        match error {
            object_store::Error::NotFound { .. } => Self::Missing,
            object_store::Error::Generic { source, .. } => Self::Io(source.to_string()),
            other => Self::Io(other.to_string()),
        }
    }
}

impl Member {
    pub fn new(
        id: MemberId,
        url: String,
        identity: Identity,
        objects: Arc<dyn ObjectStore>,
    ) -> Self {
        Self {
            id,
            url,
            identity,
            objects,
            outage: Mutex::default(),
        }
    }

    /// Marks the member as this library's, unless it is another's.
    pub async fn claim(&self) -> Result<(), Fault> {
        match self.read_identity().await {
            Ok(found) if found.library != self.identity.library => return Err(Fault::OtherLibrary),
            Ok(_) | Err(Fault::NoIdentity) => {}
            Err(fault) => return Err(fault),
        }
        self.write(identity::KEY, self.identity.to_bytes()?.into())
            .await
    }

    /// Why the member was down when last tried.
    pub fn outage_cause(&self) -> Option<String> {
        self.outage().as_ref().map(|outage| outage.cause.clone())
    }

    pub fn is_up(&self) -> bool {
        self.outage().is_none()
    }

    /// Whether the member is up. One that has only just failed is not tried again.
    pub async fn check(&self) -> bool {
        let last_failure = self.outage().as_ref().map(|outage| outage.last_failure);
        let resting = last_failure.is_some_and(|time| time.elapsed() < REST);
        !resting && self.probe().await
    }

    /// Tries the member now. One that was down must also show that it can be written to.
    pub async fn probe(&self) -> bool {
        let was_down = !self.is_up();
        let outcome = async {
            self.identity.check(&self.read_identity().await?)?;
            if was_down {
                let key = format!("{STAGING}/probe");
                self.write(&key, Bytes::from_static(b"probe")).await?;
                self.remove(&key).await?;
            }
            Ok(())
        };
        let up = self.judge(within(PROBE_TIMEOUT, outcome).await);
        if up && was_down && self.outage().take().is_some() {
            tracing::info!(member = self.url, "a storage member is back");
        }
        up
    }

    /// Whether the object is now on disk. A failure takes the member down.
    pub async fn put(&self, object: &Object) -> bool {
        self.is_up() && self.judge(self.write(object.key.as_str(), object.bytes.clone()).await)
    }

    /// Whether the object is now gone. A failure takes the member down.
    pub async fn delete(&self, key: &Key) -> bool {
        self.is_up() && self.judge(self.remove(key.as_str()).await)
    }

    /// Reads an object, or a range of it, that must hash to `checksum`.
    pub async fn get(
        &self,
        key: &Key,
        range: Option<Range<u64>>,
        checksum: Checksum,
    ) -> Result<Bytes, Fault> {
        let bytes = self.read(key.as_str(), range).await?;
        let verify = move || (Checksum::of(&bytes) == checksum).then_some(bytes);
        let verified = tokio::task::spawn_blocking(verify).await;
        let verified = verified.map_err(|error| Fault::Io(error.to_string()))?;
        verified.ok_or(Fault::Damaged)
    }

    pub async fn sweep(&self, age: Duration) {
        let sweep = async {
            let mut staged = self.objects.list(Some(&STAGING.into()));
            while let Some(file) = staged.try_next().await? {
                let modified = SystemTime::from(file.last_modified);
                if modified.elapsed().is_ok_and(|elapsed| elapsed >= age) {
                    self.remove(file.location.as_ref()).await?;
                }
            }
            Ok(())
        };
        if self.check().await {
            self.judge(within(TRANSFER_TIMEOUT, sweep).await);
        }
    }

    async fn read_identity(&self) -> Result<Identity, Fault> {
        match self.read(identity::KEY, None).await {
            Err(Fault::Missing) => Err(Fault::NoIdentity),
            bytes => Identity::parse(&bytes?),
        }
    }

    async fn read(&self, key: &str, range: Option<Range<u64>>) -> Result<Bytes, Fault> {
        let options = GetOptions::new().with_range(range);
        within(TRANSFER_TIMEOUT, async {
            let found = self.objects.get_opts(&Path::from(key), options).await?;
            Ok(found.bytes().await?)
        })
        .await
    }

    async fn write(&self, key: &str, bytes: Bytes) -> Result<(), Fault> {
        within(TRANSFER_TIMEOUT, async {
            self.objects.put(&Path::from(key), bytes.into()).await?;
            Ok(())
        })
        .await
    }

    async fn remove(&self, key: &str) -> Result<(), Fault> {
        let remove = async { Ok(self.objects.delete(&Path::from(key)).await?) };
        match within(TRANSFER_TIMEOUT, remove).await {
            Err(Fault::Missing) => Ok(()),
            outcome => outcome,
        }
    }

    /// Takes the member down on a fault, and tells whether there was none.
    fn judge(&self, outcome: Result<(), Fault>) -> bool {
        let Err(fault) = outcome else { return true };
        let outage = Outage {
            cause: fault.to_string(),
            last_failure: Instant::now(),
        };
        if self.outage().replace(outage).is_none() {
            tracing::error!(member = self.url, cause = %fault, "a storage member is down");
        }
        false
    }

    fn outage(&self) -> MutexGuard<'_, Option<Outage>> {
        self.outage.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn within<T>(
    limit: Duration,
    work: impl Future<Output = Result<T, Fault>>,
) -> Result<T, Fault> {
    let outcome = tokio::time::timeout(limit, work).await;
    outcome.unwrap_or(Err(Fault::Timeout(limit)))
}
