//! Simulated time, and the runtime that it drives.
//!
//! Tasks share one thread. When none can go on, the clock jumps to its next event. Every job on a
//! disk and every turn at the catalog is such an event, so the seed decides their order.

use std::{
    collections::BTreeMap,
    panic,
    sync::{Arc, mpsc},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{
    runtime::{Builder, Handle},
    sync::{Notify, oneshot},
    task::spawn_blocking,
    time::timeout,
};

/// In real time. Only a deadlock takes this long between two events.
const STUCK_AFTER: Duration = Duration::from_secs(120);

#[derive(Default)]
pub struct Clock(Mutex<Agenda>);

#[derive(Default)]
struct Agenda {
    now: Duration,
    scheduled: u64,
    events: BTreeMap<(Duration, u64), Event>,
}

enum Event {
    Wake(oneshot::Sender<()>),
    Run(Box<dyn FnOnce() + Send>),
}

impl Clock {
    pub fn now(&self) -> Duration {
        self.0.lock().now
    }

    pub async fn sleep(&self, time: Duration) {
        let (wake, woken) = oneshot::channel();
        self.schedule(time, Event::Wake(wake));
        woken.await.ok();
    }

    /// As on a blocking thread, `job` runs even if nothing waits for it any more.
    pub fn after(&self, time: Duration, job: impl FnOnce() + Send + 'static) {
        self.schedule(time, Event::Run(Box::new(job)));
    }

    /// Runs one life of the server. When `has_crashed`, every task stops where it is, and this
    /// gives `None`. Time stands still while `is_busy` says that another thread is at work.
    pub fn run<T: Send + 'static>(
        &self,
        life: impl Future<Output = T> + Send + 'static,
        is_busy: impl Fn() -> bool + Send + Sync + 'static,
        has_crashed: impl Fn() -> bool,
    ) -> Option<T> {
        let idle = Arc::new(Notify::new());
        let on_idle = idle.clone();
        let runtime = Builder::new_current_thread()
            .enable_time()
            .max_blocking_threads(1)
            // Tasks that other threads wake go last, however soon that is.
            .global_queue_interval(u32::MAX)
            .on_thread_park(move || {
                if !is_busy() && finish_blocking_jobs() {
                    on_idle.notify_one();
                }
            })
            .build()
            .unwrap();
        let outcome = runtime.block_on(async {
            let life = tokio::spawn(life);
            loop {
                let woken = timeout(STUCK_AFTER, idle.notified()).await;
                woken.expect("the catalog's connection is held by a task that waits");
                if life.is_finished() {
                    return Some(life.await);
                }
                if !has_crashed() {
                    self.step();
                }
                if has_crashed() {
                    return None;
                }
            }
        });
        drop(runtime);
        let events = std::mem::take(&mut self.0.lock().events);
        drop(events);
        outcome.map(|ended| ended.unwrap_or_else(|error| panic::resume_unwind(error.into_panic())))
    }

    fn schedule(&self, time: Duration, event: Event) {
        let mut agenda = self.0.lock();
        agenda.scheduled += 1;
        let place = (agenda.now.saturating_add(time), agenda.scheduled);
        agenda.events.insert(place, event);
    }

    fn step(&self) {
        let event = loop {
            let mut agenda = self.0.lock();
            let next = agenda.events.pop_first();
            let Some(((time, _), event)) = next else {
                drop(agenda);
                panic!("every task waits for another");
            };
            if !matches!(&event, Event::Wake(wake) if wake.is_closed()) {
                agenda.now = time;
                break event;
            }
        };
        match event {
            Event::Wake(wake) => wake.send(()).unwrap_or_default(),
            Event::Run(job) => job(),
        }
    }
}

/// Waits for the one blocking thread to empty its queue, and tells whether that woke no task.
fn finish_blocking_jobs() -> bool {
    let (done, finished) = mpsc::channel();
    spawn_blocking(move || done.send(()));
    let finished = finished.recv_timeout(STUCK_AFTER);
    finished.expect("a blocking job waits for a task");
    Handle::current().metrics().global_queue_depth() == 0
}
