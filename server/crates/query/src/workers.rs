//! The threads that queries run on, and the queues before them.

use std::{io, num::NonZero, sync::Arc, thread, time::Duration};

use datafusion::common::runtime::SpawnedTask;
use tokio::{
    runtime::{self, Handle, Runtime},
    sync::{OwnedSemaphorePermit, Semaphore},
};

use crate::QueryError;

const RUNNING: usize = 4;
const WAITING: usize = 256;

/// Syntax trees are dropped recursively, and the longest query can be one long chain of operators.
/// Only the pages that are touched take memory.
const STACK_BYTES: usize = 128 << 20;

/// SQL and pages queue apart, so that slow SQL cannot keep the library's pages waiting.
pub struct Workers {
    handle: Handle,
    runtime: Option<Runtime>,
    sql: Queue,
    pages: Queue,
    timeout: Duration,
}

struct Queue {
    admitted: Semaphore,
    running: Arc<Semaphore>,
}

impl Workers {
    pub fn new(timeout: Duration) -> io::Result<Self> {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let runtime = runtime::Builder::new_multi_thread()
            .worker_threads(cores.max(RUNNING))
            .thread_name("query")
            .thread_stack_size(STACK_BYTES)
            .enable_time()
            .build()?;
        let queue = || Queue {
            admitted: Semaphore::new(RUNNING + WAITING),
            running: Arc::new(Semaphore::new(RUNNING)),
        };
        Ok(Self {
            handle: runtime.handle().clone(),
            runtime: Some(runtime),
            sql: queue(),
            pages: queue(),
            timeout,
        })
    }

    pub async fn run_sql<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T, QueryError>> + Send + 'static,
    ) -> Result<T, QueryError> {
        self.run(&self.sql, |turn| {
            SpawnedTask::spawn(async move {
                let _turn = turn;
                work.await
            })
        })
        .await
    }

    pub async fn run_page<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, QueryError> + Send + 'static,
    ) -> Result<T, QueryError> {
        self.run(&self.pages, |turn| {
            SpawnedTask::spawn_blocking(move || {
                let _turn = turn;
                work()
            })
        })
        .await
    }

    /// The task holds its turn, so work that is slow to stop still counts as running.
    async fn run<T: 'static>(
        &self,
        queue: &Queue,
        spawn: impl FnOnce(OwnedSemaphorePermit) -> SpawnedTask<Result<T, QueryError>>,
    ) -> Result<T, QueryError> {
        let _admitted = queue.admitted.try_acquire().map_err(|_| QueryError::Busy)?;
        let deadline = tokio::time::Instant::now() + self.timeout;
        let turn = tokio::time::timeout_at(deadline, queue.running.clone().acquire_owned()).await;
        let Ok(Ok(turn)) = turn else {
            return Err(QueryError::Busy);
        };
        let task = {
            let _on_our_threads = self.handle.enter();
            spawn(turn)
        };
        match tokio::time::timeout_at(deadline, task).await {
            Ok(outcome) => outcome.map_err(QueryError::internal)?,
            Err(_) => Err(QueryError::Limit(format!(
                "The query was stopped at the time limit of {:?}. Narrow it with more conditions.",
                self.timeout
            ))),
        }
    }
}

impl Drop for Workers {
    /// A runtime's own drop blocks, which panics in async code.
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}
