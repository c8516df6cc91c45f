//! Runs all the tasks of one page's rendering in turn, as a browser would.
//!
//! Reading a Leptos signal panics while another thread writes it. Left to Tokio, a page's resources
//! and effects would run on several threads, and could outlive a request that is dropped.

use any_spawner::{CustomExecutor, Executor, PinnedFuture, PinnedLocalFuture};
use futures::{
    StreamExt,
    channel::mpsc::{UnboundedSender, unbounded},
};

tokio::task_local! {
    static TASKS: UnboundedSender<PinnedFuture<()>>;
}

struct WithinThePage;

impl CustomExecutor for WithinThePage {
    /// Listing the routes spawns tasks too, which need not run.
    fn spawn(&self, task: PinnedFuture<()>) {
        _ = TASKS.try_with(|tasks| tasks.unbounded_send(task));
    }

    fn spawn_local(&self, _: PinnedLocalFuture<()>) {
        unreachable!("only a browser's event handlers spawn local tasks");
    }

    fn poll_local(&self) {}
}

/// Call it once, before Leptos chooses an executor of its own.
pub(super) fn take_over() {
    Executor::init_custom_executor(WithinThePage).expect("Leptos has not run yet");
}

/// What `rendering` spawns is polled along with it, and is dropped when it ends.
pub(super) async fn run<T>(rendering: impl Future<Output = T>) -> T {
    let (spawner, tasks) = unbounded();
    let together = async {
        tokio::select! {
            rendered = rendering => rendered,
            () = tasks.for_each_concurrent(None, |task| task) => unreachable!("the spawner is held"),
        }
    };
    TASKS.scope(spawner, together).await
}
