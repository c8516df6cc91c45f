//! Decoded parts of segments, and what queries derive from them, under one bound.

use std::{
    any::Any,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use foldhash::HashSet;
use moka::policy::EvictionPolicy;
use parking_lot::Mutex;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Types,
    Terms(usize),
    Values(usize),
    Derived(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    Often,
    /// It is kept only if that pushes nothing out. Otherwise making one column could evict the
    /// others, and making those again would evict it.
    Once,
}

/// With its size in bytes.
type Entry = (Arc<dyn Any + Send + Sync>, usize);

#[derive(Clone, Debug)]
pub struct Cache(moka::sync::Cache<(u64, Part), Entry>);

/// One segment's share of the cache, which is emptied when the segment goes.
#[derive(Debug)]
pub(super) struct Shelf {
    cache: Cache,
    serial: u64,
    parts: Mutex<HashSet<Part>>,
}

impl Cache {
    pub fn new(bytes: u64) -> Self {
        let builder = moka::sync::Cache::builder()
            .max_capacity(bytes)
            .eviction_policy(EvictionPolicy::lru())
            .weigher(|_, &(_, bytes): &Entry| bytes.try_into().unwrap_or(u32::MAX));
        Self(builder.build())
    }
}

impl Shelf {
    pub fn new(cache: Cache) -> Self {
        static SERIALS: AtomicU64 = AtomicU64::new(0);
        Self {
            cache,
            serial: SERIALS.fetch_add(1, Ordering::Relaxed),
            parts: Mutex::default(),
        }
    }

    /// `make` also gives the size in bytes of what it made.
    pub fn get<T: Any + Send + Sync, E>(
        &self,
        part: Part,
        need: Need,
        make: impl FnOnce() -> Result<(T, usize), E>,
    ) -> Result<Arc<T>, E> {
        let (cache, key) = (&self.cache.0, (self.serial, part));
        if let Some(kept) = cache.get(&key).and_then(|(kept, _)| kept.downcast().ok()) {
            return Ok(kept);
        }
        let (made, bytes) = make()?;
        let made = Arc::new(made);
        if need == Need::Once && !self.has_room() {
            return Ok(made);
        }
        let mut parts = self.parts.lock();
        parts.insert(key.1.clone());
        cache.insert(key, (made.clone(), bytes));
        // Evicts now, so that the bound holds while a query reads part after part.
        cache.run_pending_tasks();
        Ok(made)
    }

    /// Whether the cache is less than half full. The rest is for what queries derive.
    pub fn has_room(&self) -> bool {
        let cache = &self.cache.0;
        Some(cache.weighted_size() * 2) < cache.policy().max_capacity()
    }
}

impl Drop for Shelf {
    fn drop(&mut self) {
        let parts = self.parts.get_mut();
        for part in parts.drain() {
            self.cache.0.invalidate(&(self.serial, part));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_over_more_than_fits_leaves_the_columns_in_place() {
        let shelf = Shelf::new(Cache::new(1000));
        let is_made = |part, need| {
            let mut is_made = false;
            let make = || {
                is_made = true;
                Ok::<_, ()>(((), 100))
            };
            shelf.get(part, need, make).unwrap();
            is_made
        };
        let column = || Part::Derived("Width".to_owned());
        assert!(is_made(column(), Need::Often));
        assert!((0..50).all(|block| is_made(Part::Values(block), Need::Once)));
        assert!(!is_made(column(), Need::Often));
        assert!(!is_made(Part::Values(0), Need::Once));
    }
}
