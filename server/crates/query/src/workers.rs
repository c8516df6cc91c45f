//! The threads that queries run on, and the queues before them.

mod lanes;

use std::{
    cell::Cell,
    io,
    num::NonZero,
    sync::{Arc, Weak},
    thread,
    time::{Duration, Instant},
};

use datafusion::common::runtime::SpawnedTask;
use tokio::{
    runtime::{self, Handle, Runtime},
    sync::{OwnedSemaphorePermit, Semaphore},
};

pub use self::lanes::queue_for;
use self::lanes::{Lanes, SourcesRead};
use crate::QueryError;

const RUNNING: usize = 4;
const WAITING: usize = 256;
const RUNNING_EXPORTS: usize = 2;

/// An export lasts as long as its download, so it gets this many times a query's time.
const EXPORT_TIMEOUTS: u32 = 20;

/// Syntax trees are dropped recursively, and the longest query can be one long chain of operators.
/// Only the pages that are touched take memory.
const STACK_BYTES: usize = 128 << 20;

/// SQL, exports, pages and the network's questions queue apart, so that slow work of one sort keeps
/// no other waiting. Two servers whose queries wait for each other can still answer each other.
pub struct Workers {
    handle: Handle,
    runtime: Option<Runtime>,
    sql: Queue,
    exports: Queue,
    pages: Queue,
    network: Queue,
}

struct Queue {
    admitted: Semaphore,
    running: Arc<Semaphore>,
    lanes: Arc<Lanes>,
    timeout: Duration,
}

/// What the task that plans a query knows of its place in the queue.
struct Turn {
    permit: Cell<Option<OwnedSemaphorePermit>>,
    /// Lives for as long as someone waits for the answer.
    caller: Weak<SourcesRead>,
    lanes: Arc<Lanes>,
    started: Instant,
    deadline: Instant,
}

tokio::task_local! {
    static TURN: Turn;
}

/// How long this task's query has run, or `None` once nobody waits for it.
pub fn running_for() -> Option<Duration> {
    let time = |turn: &Turn| (turn.caller.strong_count() > 0).then(|| turn.started.elapsed());
    TURN.try_with(time).unwrap_or(Some(Duration::ZERO))
}

pub fn deadline() -> Option<Instant> {
    TURN.try_with(|turn| turn.deadline).ok()
}

/// Lets another query have this one's turn while it waits for something outside.
pub async fn aside<T>(wait: impl Future<Output = T>) -> T {
    let permit = TURN.try_with(|turn| turn.permit.take()).ok().flatten();
    let queue = permit.map(|permit| permit.semaphore().clone());
    let outcome = wait.await;
    if let Some(queue) = queue {
        let permit = queue.acquire_owned().await.ok();
        TURN.with(|turn| turn.permit.set(permit));
    }
    outcome
}

impl Workers {
    pub fn new(timeout: Duration) -> io::Result<Self> {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let runtime = runtime::Builder::new_multi_thread()
            .worker_threads(cores.max(RUNNING))
            .thread_name("query")
            .thread_stack_size(STACK_BYTES)
            .enable_all()
            .build()?;
        let queue = |running, timeout| Queue {
            admitted: Semaphore::new(running + WAITING),
            running: Arc::new(Semaphore::new(running)),
            lanes: Arc::new(Lanes::new(running)),
            timeout,
        };
        Ok(Self {
            handle: runtime.handle().clone(),
            runtime: Some(runtime),
            sql: queue(RUNNING, timeout),
            exports: queue(RUNNING_EXPORTS, timeout.saturating_mul(EXPORT_TIMEOUTS)),
            pages: queue(RUNNING, timeout),
            network: queue(RUNNING, timeout),
        })
    }

    /// For work whose turn another node has given.
    pub fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.handle.spawn(work);
    }

    pub fn longest_run(&self) -> Duration {
        self.exports.timeout
    }

    /// The work is boxed at once, since it is large and each layer below would hold a copy.
    pub fn run_sql<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T, QueryError>> + Send + 'static,
    ) -> impl Future<Output = Result<T, QueryError>> {
        self.run_task(&self.sql, Box::pin(work))
    }

    pub async fn run_export(
        &self,
        work: impl Future<Output = Result<(), QueryError>> + Send + 'static,
    ) -> Result<(), QueryError> {
        self.run_task(&self.exports, work).await
    }

    pub async fn run_for_network<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T, QueryError>> + Send + 'static,
    ) -> Result<T, QueryError> {
        self.run_task(&self.network, work).await
    }

    async fn run_task<T: Send + 'static>(
        &self,
        queue: &Queue,
        work: impl Future<Output = Result<T, QueryError>> + Send + 'static,
    ) -> Result<T, QueryError> {
        let (caller, deadline) = (
            Arc::new(SourcesRead::default()),
            Instant::now() + queue.timeout,
        );
        self.run(queue, &caller, |permit| {
            let turn = Turn {
                permit: Cell::new(Some(permit)),
                caller: Arc::downgrade(&caller),
                lanes: queue.lanes.clone(),
                started: Instant::now(),
                deadline,
            };
            SpawnedTask::spawn(TURN.scope(turn, work))
        })
        .await
    }

    pub async fn run_page<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, QueryError> + Send + 'static,
    ) -> Result<T, QueryError> {
        self.run(&self.pages, &SourcesRead::default(), |turn| {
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
        sources: &SourcesRead,
        spawn: impl FnOnce(OwnedSemaphorePermit) -> SpawnedTask<Result<T, QueryError>>,
    ) -> Result<T, QueryError> {
        let _admitted = queue.admitted.try_acquire().map_err(|_| QueryError::Busy)?;
        let deadline = tokio::time::Instant::now() + queue.timeout;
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
                "The query was stopped at the time limit of {:?}.{} Narrow it with more conditions.",
                queue.timeout,
                sources.suspicion()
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
