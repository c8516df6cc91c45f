//! Bounds the threads, and so the memory, that one kind of work takes.

use std::{sync::Arc, time::Duration};

use tokio::{sync::Semaphore, task::spawn_blocking, time::timeout};

use crate::Error;

const LONGEST_WAIT: Duration = Duration::from_secs(20);

pub struct Workers {
    work: &'static str,
    free: Arc<Semaphore>,
}

impl Workers {
    /// `work` names what they do, for a refusal.
    pub fn new(work: &'static str, count: usize) -> Self {
        let free = Arc::new(Semaphore::new(count));
        Self { work, free }
    }

    /// Runs `job` on a thread that may block. It keeps its turn even if the request is dropped.
    pub async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let busy = |_| Error::Busy(format!("The server is busy {}. Try again.", self.work));
        let turn = timeout(LONGEST_WAIT, self.free.clone().acquire_owned());
        let turn = turn.await.map_err(busy)?.map_err(Error::internal)?;
        spawn_blocking(move || {
            let _turn = turn;
            job()
        })
        .await?
    }
}
