//! How many of each type are on hand, for the library's facet. The library must stay quick, and
//! must open while no node runs the warehouses, so unless it is filtered by stock it takes a count
//! that is a little old, or goes without.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use foldhash::HashMap;
use library::index::Snapshot;
use parking_lot::Mutex;
use tokio::{sync::Semaphore, time::timeout};
use warehouse::Scan;

use super::{Types, rows};
use crate::{Engine, QueryError};

/// An older count is taken again, while a page makes do with it.
const FRESH_FOR: Duration = Duration::from_secs(1);
const USABLE_FOR: Duration = Duration::from_secs(10);
const LONGEST_WAIT: Duration = Duration::from_millis(300);

pub struct OnHand {
    /// A type's place in its family holds only for one commit.
    commit: i64,
    counted: Instant,
    /// By family id: places among its types, with their quantities.
    by_family: HashMap<i64, Vec<(usize, u64)>>,
}

pub struct Recent {
    last: Mutex<Option<Arc<OnHand>>>,
    counting: Arc<Semaphore>,
}

impl Default for Recent {
    fn default() -> Self {
        Self {
            last: Mutex::default(),
            counting: Semaphore::new(1).into(),
        }
    }
}

impl OnHand {
    pub fn is_empty(&self) -> bool {
        self.by_family.is_empty()
    }

    pub fn of(&self, family_id: i64) -> impl Iterator<Item = (usize, u64)> {
        self.by_family
            .get(&family_id)
            .into_iter()
            .flatten()
            .copied()
    }
}

impl Engine {
    pub(crate) async fn on_hand(&self, snapshot: Arc<Snapshot>) -> Result<Arc<OnHand>, QueryError> {
        let scan = Scan {
            is_summed: true,
            ..Scan::default()
        };
        let (counted, batches) = (Instant::now(), self.stock_rows(scan).await?);
        let (commit, is_empty) = (snapshot.commit(), batches.is_empty());
        let gather = move || {
            let (types, mut by_key) = (Types::current(&snapshot)?, HashMap::<_, u64>::default());
            for ([key, ..], quantity) in batches.iter().flat_map(rows) {
                *by_key.entry(key).or_default() += quantity;
            }
            let mut by_family = HashMap::<_, Vec<_>>::default();
            for (key, quantity) in by_key {
                if let Some((family, place)) = types.by_key(key).map(|at| types.within_family(at)) {
                    by_family.entry(family).or_default().push((place, quantity));
                }
            }
            Ok(by_family)
        };
        let by_family = match is_empty {
            true => HashMap::default(),
            false => self.0.workers.run_page(gather).await?,
        };
        let on_hand = Arc::new(OnHand {
            commit,
            counted,
            by_family,
        });
        *self.0.stock.on_hand.last.lock() = Some(on_hand.clone());
        Ok(on_hand)
    }

    pub(crate) async fn recently_on_hand(&self, snapshot: &Arc<Snapshot>) -> Option<Arc<OnHand>> {
        let recent = &self.0.stock.on_hand;
        let last = |within: Duration| {
            let last = recent.last.lock().clone();
            last.filter(|it| it.commit == snapshot.commit() && it.counted.elapsed() < within)
        };
        if let Some(fresh) = last(FRESH_FOR) {
            return Some(fresh);
        }
        if let Ok(turn) = recent.counting.clone().try_acquire_owned() {
            let (engine, snapshot) = (self.clone(), snapshot.clone());
            tokio::spawn(async move {
                if let Err(error) = engine.on_hand(snapshot).await {
                    tracing::debug!(%error, "the library is shown without its stock");
                }
                drop(turn);
            });
        }
        if last(USABLE_FOR).is_none() {
            drop(timeout(LONGEST_WAIT, recent.counting.acquire()).await);
        }
        last(USABLE_FOR)
    }
}
