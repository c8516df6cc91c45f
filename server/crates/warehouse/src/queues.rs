//! Works off queues that the catalog keeps. Each has a task, so one that is stuck holds up no other.

use std::{collections::HashMap, fmt::Debug, hash::Hash, time::Duration};

use tokio::{
    sync::Notify,
    time::{sleep, timeout},
};
use tokio_util::task::AbortOnDropHandle;

use crate::{Error, Options};

const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(10);

/// Keeps `empty` running for each queue that `list` gives. `what` names their contents, for the log.
pub async fn work_off<Queue, Listed, Emptied>(
    what: &'static str,
    options: &Options,
    queued: &Notify,
    list: impl Fn() -> Listed,
    empty: impl Fn(Queue) -> Emptied,
) where
    Queue: Clone + Debug + Eq + Hash + Send + 'static,
    Listed: Future<Output = Result<Vec<Queue>, catalog::Error>>,
    Emptied: Future<Output = Result<(), Error>> + Send + 'static,
{
    let mut tasks = HashMap::<Queue, AbortOnDropHandle<()>>::new();
    loop {
        tasks.retain(|_, task| !task.is_finished());
        // A catalog that fails is reported by the writes that need it.
        for queue in list().await.unwrap_or_default() {
            tasks.entry(queue).or_insert_with_key(|queue| {
                let (emptied, queue) = (empty(queue.clone()), queue.clone());
                AbortOnDropHandle::new(tokio::spawn(async move {
                    if let Err(error) = emptied.await {
                        tracing::error!(?queue, %error, "{what} will be tried again");
                        sleep(PAUSE_AFTER_ERROR).await;
                    }
                }))
            });
        }
        timeout(options.first_retry, queued.notified()).await.ok();
    }
}

/// The pause after so many failures in a row.
pub fn pause(options: &Options, failures: u32, longest: Duration) -> Duration {
    let doubled = 2_u32.saturating_pow(failures.saturating_sub(1));
    longest.min(options.first_retry.saturating_mul(doubled))
}
