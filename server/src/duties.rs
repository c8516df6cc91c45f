//! Runs the background duties. Each is safe to run twice and to stop at any point.

mod leased;

use std::{error::Error, panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures::FutureExt;
use tokio::{
    sync::Notify,
    task::JoinSet,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;

use self::leased::{Leased, Runner};
use crate::{logs::with_causes, node::Node};

/// A duty that keeps failing must not fill the log.
pub(crate) const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(15);

pub(crate) type Failure = Box<dyn Error + Send + Sync>;

pub struct Duties {
    tasks: JoinSet<()>,
    stop: CancellationToken,
}

/// Ends the pauses of this node's storage duties. Those of other nodes end by themselves, soon.
#[derive(Clone, Default)]
pub(crate) struct Alarm(Arc<Notify>);

impl Alarm {
    pub(crate) fn ring(&self) {
        self.0.notify_waiters();
    }

    /// Listens from this call, so that a ring is not missed before the pause begins.
    fn pause(&self, longest: Duration) -> impl Future<Output = ()> + '_ {
        let rung = self.0.notified();
        async move { _ = timeout(longest, rung).await }
    }
}

impl Duties {
    pub fn start(node: &Node) -> Self {
        let mut duties = Self {
            tasks: JoinSet::new(),
            stop: CancellationToken::new(),
        };
        let (index, cluster) = (node.index.clone(), node.cluster.clone());
        duties.on_every_node("index", Duration::from_secs(1), move || {
            let (index, cluster) = (index.clone(), cluster.clone());
            async move {
                if !cluster.is_ready() {
                    index.snapshot().await?;
                    cluster.note_ready().await;
                }
                Ok(index.maintain().await?)
            }
        });
        let (engine, tracking) = (node.engine.clone(), node.tracking.clone());
        duties.on_every_node("choices", Duration::from_secs(1), move || {
            let (engine, warehouse) = (engine.clone(), tracking.here());
            async move {
                match warehouse {
                    Some(warehouse) => Ok(engine.choose_for(&warehouse).await?),
                    None => Ok(()),
                }
            }
        });
        let access = node.access.clone();
        duties.on_every_node("sessions", Duration::from_secs(60 * 60), move || {
            let access = access.clone();
            async move { Ok(access.forget_expired_sessions().await?) }
        });
        let (store, cluster) = (node.library.store().clone(), node.cluster.clone());
        duties.on_every_node("members", Duration::from_secs(5), move || {
            let (store, cluster) = (store.clone(), cluster.clone());
            async move {
                store.check().await?;
                cluster.check_storage(&store).await;
                Ok(())
            }
        });
        for duty in Leased::ALL {
            let runner = Runner {
                duty,
                library: node.library.clone(),
                cluster: node.cluster.clone(),
                alarm: node.alarm.clone(),
                stop: duties.stop.clone(),
            };
            duties.tasks.spawn(runner.run());
        }
        duties
    }

    pub async fn stop(mut self) {
        self.stop.cancel();
        while self.tasks.join_next().await.is_some() {}
    }

    fn on_every_node<F>(
        &mut self,
        name: &'static str,
        period: Duration,
        round: impl Fn() -> F + Send + 'static,
    ) where
        F: Future<Output = Result<(), Failure>> + Send,
    {
        let stop = self.stop.clone();
        self.tasks.spawn(async move {
            stop.run_until_cancelled(repeat(name, period, round)).await;
        });
    }
}

/// It never ends.
pub(crate) async fn repeat<F>(name: &str, period: Duration, round: impl Fn() -> F)
where
    F: Future<Output = Result<(), Failure>>,
{
    loop {
        if let Err(error) = caught(round()).await {
            report(name, &error);
            sleep(PAUSE_AFTER_FAILURE).await;
        }
        sleep(period).await;
    }
}

/// A panic must not end a duty for good.
async fn caught(work: impl Future<Output = Result<(), Failure>>) -> Result<(), Failure> {
    let outcome = AssertUnwindSafe(work).catch_unwind().await;
    outcome.unwrap_or_else(|_| Err("it panicked".into()))
}

fn report(duty: &str, error: &Failure) {
    tracing::error!(
        duty,
        error = with_causes(error.as_ref()),
        "a duty failed, and will be tried again"
    );
}
