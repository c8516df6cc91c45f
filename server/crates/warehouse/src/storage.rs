//! Objects to and from a group. One that is written but never committed is left to clean-up.

use bytes::Bytes;
use catalog::{Address, Catalog, Written};
use store::{Checksum, Key, Object, Store};
use tokio::runtime::Handle;

use crate::{Error, envelope::Packed, label};

pub const SITES: &str = "v1/sites";

#[derive(Clone)]
pub struct Storage {
    pub catalog: Catalog,
    store: Store,
    pub runtime: Handle,
}

impl Storage {
    pub fn new(catalog: Catalog, store: Store) -> Self {
        Self {
            catalog,
            store,
            runtime: Handle::current(),
        }
    }

    /// Returns once a quorum has the object on disk. It counts when the catalog commits it.
    pub async fn put(&self, folder: &str, number: i64, packed: &Packed) -> Result<Written, Error> {
        self.put_noted(folder, number, None, packed).await
    }

    /// As [`Storage::put`], for an object that adds to another.
    pub async fn put_after(
        &self,
        folder: &str,
        number: i64,
        previous: Option<&Key>,
        packed: &Packed,
    ) -> Result<Written, Error> {
        let note = previous.map(label::name_of);
        self.put_noted(folder, number, note, packed).await
    }

    pub async fn put_noted(
        &self,
        folder: &str,
        number: i64,
        note: Option<String>,
        packed: &Packed,
    ) -> Result<Written, Error> {
        let key = Key::new(folder, number, packed.checksum, &label::extension(note));
        let objects = [Object {
            key: key.clone(),
            bytes: packed.bytes.clone(),
        }];
        let placement = self.store.put(&[&objects]).await?;
        Ok(Written { key, placement })
    }

    pub async fn get(&self, address: &Address) -> Result<Bytes, Error> {
        Ok(self.store.get(&address.group, &address.key).await?)
    }

    /// For work that runs on a blocking thread, and now and then needs the catalog or an object.
    pub fn wait<T>(&self, io: impl Future<Output = T>) -> T {
        self.runtime.block_on(io)
    }
}

/// A site's id may hold letters that a file system would fold or refuse.
pub fn site_folder(site: &str, kind: &str) -> String {
    let hash = Checksum::of(site.as_bytes()).to_string();
    format!("{SITES}/{hash:.16}/{kind}")
}
