//! A member in a bucket. A put that is answered is durable, and is never seen in part.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use object_store::{Error, GetOptions, ObjectStore, ObjectStoreExt, path::Path};

use super::{CHECK_TIMEOUT, Cache, Copies, Medium, OBJECTS, Upload, Wanted, total_bytes};
use crate::{
    Bucket, BucketError, Entry, Host, Space,
    fault::Fault,
    identity::{self, Identity},
};

const CONCURRENT_REQUESTS: usize = 16;
/// Each request has a shorter limit of its own, by its size.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(3600);
/// Hashing more than this would hold up an async thread.
const LARGE_BYTES: usize = 256 << 10;

pub struct Remote {
    host: Arc<dyn Host>,
    bucket: Bucket,
    client: Arc<dyn ObjectStore>,
    identity: Identity,
}

impl Remote {
    pub fn new(host: Arc<dyn Host>, bucket: &Bucket, identity: Identity) -> Result<Self, Fault> {
        let unusable =
            |error: BucketError| Fault::Denied(error.to_string().trim_end_matches('.').to_owned());
        let bucket = bucket.clone().or_environment().map_err(unusable)?;
        Ok(Self {
            client: bucket.connect(CLIENT_TIMEOUT).map_err(unusable)?,
            host,
            bucket,
            identity,
        })
    }

    /// `bytes` is how much may be crossing the network meanwhile.
    async fn request<T>(
        &self,
        bytes: u64,
        request: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Fault> {
        // A tenth of a megabyte a second.
        let limit = CHECK_TIMEOUT + Duration::from_millis(bytes / 100);
        let outcome = self.host.within(limit, request).await;
        let outcome = outcome.ok_or(Fault::Timeout(limit))?;
        outcome.map_err(|error| self.fault(&error))
    }

    fn fault(&self, error: &Error) -> Fault {
        let words = self.bucket.explain(error);
        let says = |codes: &[&str]| codes.iter().any(|code| words.contains(code));
        match error {
            _ if says(&["507 ", "QuotaExceeded", "StorageFull"]) => Fault::Full { needed_bytes: 0 },
            _ if says(&["answered 401", "answered 403", "Token)"]) => Fault::Denied(words),
            Error::NotFound { .. } if !says(&["NoSuchBucket", "ContainerNotFound"]) => {
                Fault::Missing
            }
            _ => Fault::Io(words),
        }
    }

    async fn get(&self, path: &str, options: GetOptions, beside: u64) -> Result<Bytes, Fault> {
        let path = Path::from(path);
        let found = self.request(0, self.client.get_opts(&path, options));
        let found = found.await?;
        let bytes = found.range.end - found.range.start;
        self.request(bytes.max(beside), found.bytes()).await
    }

    /// Only a hung server or a wrong key ends the batch at once: anything else may be one copy's.
    async fn copy(&self, wanted: Wanted, beside: u64) -> Result<Result<Bytes, Fault>, Fault> {
        let options = GetOptions::new().with_range(wanted.range.clone());
        let bytes = match self.get(wanted.key.as_str(), options, beside).await {
            Ok(bytes) => bytes,
            Err(Fault::Missing) => return Ok(Err(Fault::Missing)),
            Err(fault @ (Fault::Timeout(_) | Fault::Denied(_))) => return Err(fault),
            Err(fault) => return self.inspect().await.map(|_| Err(fault)),
        };
        if bytes.len() < LARGE_BYTES {
            return Ok(wanted.verify(bytes));
        }
        let verified = tokio::task::spawn_blocking(move || wanted.verify(bytes)).await;
        verified.map_err(|error| Fault::Io(error.to_string()))
    }

    async fn put(&self, (path, bytes): Upload, beside: u64) -> Result<(), Fault> {
        let path = Path::from(path);
        let put = self.request(beside, self.client.put(&path, bytes.into()));
        match put.await {
            Err(Fault::Missing) => Err(Fault::Io("its bucket does not exist".to_owned())),
            outcome => outcome.map(drop),
        }
    }
}

#[async_trait]
impl Medium for Remote {
    async fn inspect(&self) -> Result<Option<Space>, Fault> {
        let found = self.peek(identity::KEY).await?.ok_or(Fault::Emptied)?;
        self.identity.check(&found).map(|()| None)
    }

    async fn read(&self, wanted: Vec<Wanted>, _: Cache) -> Result<Copies, Fault> {
        let bytes = wanted.iter().filter_map(|one| one.size_bytes).sum();
        let copies = stream::iter(wanted).map(|one| self.copy(one, bytes));
        let copies: Copies = copies.buffered(CONCURRENT_REQUESTS).try_collect().await?;
        if copies.iter().any(Result::is_err) {
            self.inspect().await?;
        }
        Ok(copies)
    }

    /// A bucket cannot be unmounted, so its identity is left to the regular checks.
    async fn write(&self, uploads: Vec<Upload>) -> Result<(), Fault> {
        let bytes = total_bytes(&uploads);
        let puts = stream::iter(uploads).map(|upload| self.put(upload, bytes));
        puts.buffer_unordered(CONCURRENT_REQUESTS)
            .try_collect()
            .await
    }

    async fn remove(&self, paths: Vec<String>) -> Result<(), Fault> {
        self.inspect().await?;
        // One request may delete them all, and take as long over each as over 5 kB.
        let effort = 5000 * paths.len() as u64;
        let paths = stream::iter(paths).map(|path| Ok(Path::from(path)));
        let mut deleted = self.client.delete_stream(paths.boxed());
        loop {
            match self.request(effort, deleted.try_next()).await {
                Ok(None) => return Ok(()),
                Ok(Some(_)) | Err(Fault::Missing) => {}
                Err(fault) => return Err(fault),
            }
        }
    }

    async fn list(&self) -> Result<Vec<Entry>, Fault> {
        const PAGE_BYTES: u64 = 1 << 20;
        self.inspect().await?;
        let (mut listing, mut found) = (self.client.list(Some(&OBJECTS.into())), Vec::new());
        while let Some(object) = self.request(PAGE_BYTES, listing.try_next()).await? {
            if let Ok(key) = object.location.as_ref().parse() {
                let size_bytes = object.size;
                found.push(Entry { key, size_bytes });
            }
        }
        Ok(found)
    }

    /// Nothing is staged in a bucket.
    async fn sweep(&self, _: Duration) -> Result<(), Fault> {
        Ok(())
    }

    async fn peek(&self, path: &str) -> Result<Option<Bytes>, Fault> {
        match self.get(path, GetOptions::new(), 0).await {
            Err(Fault::Missing) => Ok(None),
            found => found.map(Some),
        }
    }

    async fn is_inside_member(&self) -> bool {
        let Ok(top) = Self::new(self.host.clone(), &self.bucket.top(), self.identity.clone())
        else {
            return false;
        };
        let mut above = String::new();
        for folder in self.bucket.folders() {
            // A key may well be limited to its own folder.
            if let Ok(Some(bytes)) = top.peek(&format!("{above}{}", identity::KEY)).await
                && Identity::parse(&bytes).is_ok()
            {
                return true;
            }
            above += &format!("{folder}/");
        }
        false
    }

    async fn claim(&self) -> Result<(), Fault> {
        let upload = (identity::KEY.to_owned(), identity::to_json(&self.identity));
        self.put(upload, 0).await
    }
}
