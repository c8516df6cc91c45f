//! Turns of their own for the queries of each source, so that a slow one keeps no others waiting.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use parking_lot::Mutex;
use tokio::sync::Semaphore;

use super::TURN;

pub struct Lanes {
    turns: usize,
    /// By source. Queries of several sources share the lane that has no name.
    open: Mutex<HashMap<Option<String>, Arc<Semaphore>>>,
}

/// The sources that one query reads.
#[derive(Default)]
pub struct SourcesRead(Mutex<BTreeSet<String>>);

/// Exchanges this task's turn for one in the lane of the sources that it reads.
pub async fn queue_for(source: &str) {
    let lane = TURN.try_with(|turn| {
        let read = turn.caller.upgrade()?;
        let lane = turn.lanes.after(&read, source)?;
        turn.permit.set(None);
        Some(lane)
    });
    if let Ok(Some(lane)) = lane {
        let permit = lane.acquire_owned().await.ok();
        TURN.with(|turn| turn.permit.set(permit));
    }
}

impl Lanes {
    pub fn new(turns: usize) -> Self {
        let open = Mutex::default();
        Self { turns, open }
    }

    /// The lane that a query moves to by reading `source`, unless it stays where it is.
    fn after(&self, read: &SourcesRead, source: &str) -> Option<Arc<Semaphore>> {
        let mut read = read.0.lock();
        let name = match (read.insert(source.to_owned()), read.len()) {
            (true, 1) => Some(source.to_owned()),
            (true, 2) => None,
            _ => return None,
        };
        let mut open = self.open.lock();
        let new = || Arc::new(Semaphore::new(self.turns));
        Some(open.entry(name).or_insert_with(new).clone())
    }
}

impl SourcesRead {
    /// A sentence, after a space, for a query that ran out of time.
    pub fn suspicion(&self) -> String {
        let read = self.0.lock();
        match Vec::from_iter(read.iter().cloned()).join(" or ") {
            names if names.is_empty() => names,
            names => format!(" The source {names} may be slow."),
        }
    }
}
