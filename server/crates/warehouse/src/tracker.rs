//! One site's engine, kept running.
//!
//! Jobs queue for the `writer`, which logs them. The `applier` gives each log object to the engine
//! and answers its jobs, and the `saver` archives rows and checkpoints. When a commit fails, nobody
//! knows whether it went through, so all three stop and the site is loaded again, as after a crash.

mod applier;
mod given;
mod listed;
mod load;
mod recalled;
mod repeats;
mod saver;
mod state;
mod writer;

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use catalog::PartFilter;
use tokio::{
    sync::{Mutex, OwnedMappedMutexGuard, OwnedMutexGuard, mpsc, oneshot, watch},
    task::spawn_blocking,
    time::{Instant, sleep},
};
use tokio_util::sync::CancellationToken;
use track::Entry;

use self::writer::Writer;
pub use self::{recalled::Recalled, state::State};
use crate::{
    Error, Shared,
    history::{Source, StayRow},
    live::Feed,
    now_ms,
    storage::Storage,
};

/// What a queued batch costs besides its body.
const JOB_BYTES: usize = 2_000;

/// Larger bodies are counted apart, so that a backfill does not turn live readers away.
const SMALL_BODY_BYTES: usize = 256_000;

const TICK: Duration = Duration::from_secs(1);

/// After a restart, readers get this long to send what they held back before time is let pass.
const RESEND_GRACE: Duration = Duration::from_secs(5);

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

pub struct Tracker {
    pub id: Arc<str>,
    pub feed: Feed,
    jobs: mpsc::UnboundedSender<Job>,
    /// Of small bodies, and of large.
    queued_bytes: [Arc<AtomicUsize>; 2],
    /// It is locked while the site loads.
    state: Arc<Mutex<Result<State, Error>>>,
    /// Held from applying a log object until the catalog has its alerts and messages. A checkpoint
    /// waits for it, as it takes the place of the log that could give them again.
    recording: Mutex<()>,
    /// How many rows wait for the saver. It is sent with each log object.
    unsaved_rows: watch::Sender<usize>,
}

struct Job {
    /// They share a log object. A job with none is answered once the engine has the current settings.
    entries: Vec<Entry>,
    room: Option<Room>,
    reply: oneshot::Sender<Result<(), Error>>,
}

/// A batch's share of its site's queue, from before it is parsed until it is answered.
pub struct Room {
    bytes: usize,
    queued_bytes: Arc<AtomicUsize>,
}

type Slot = OwnedMutexGuard<Result<State, Error>>;
pub type Locked = OwnedMappedMutexGuard<Result<State, Error>, State>;

impl Tracker {
    /// Starts a site that the settings have, and adds its tracker to them.
    pub fn start(shared: &Arc<Shared>, id: &str) {
        let (jobs, queue) = mpsc::unbounded_channel();
        let state = Arc::new(Mutex::new(Err(Error::stopping())));
        let slot = state.clone().try_lock_owned().expect("the lock is new");
        let tracker = Arc::new(Self {
            id: id.into(),
            feed: Feed::default(),
            jobs,
            queued_bytes: Default::default(),
            state,
            recording: Mutex::new(()),
            unsaved_rows: watch::Sender::new(0),
        });
        shared.change_settings(|settings| {
            settings.trackers.insert(id.to_owned(), tracker.clone());
        });
        shared.spawn_until_stop(Feed::run(shared.clone(), tracker.clone()));
        shared.tasks.spawn(tracker.run(shared.clone(), queue, slot));
    }

    /// A queue that is not yet full takes a body of any size, so that small ones cannot starve it.
    pub fn make_room(&self, body_bytes: usize, queue_bytes: usize) -> Result<Room, Error> {
        let queued_bytes = self.queued_bytes[usize::from(body_bytes > SMALL_BODY_BYTES)].clone();
        let bytes = body_bytes + JOB_BYTES;
        let take = |queued| (queued < queue_bytes).then_some(queued + bytes);
        match queued_bytes.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take) {
            Ok(_) => Ok(Room {
                bytes,
                queued_bytes,
            }),
            Err(_) => Err(self.busy()),
        }
    }

    /// Returns once the entries are in the log and the engine has them.
    pub async fn submit(
        &self,
        entries: impl IntoIterator<Item = Entry>,
        room: Option<Room>,
    ) -> Result<(), Error> {
        let (reply, answer) = oneshot::channel();
        let entries = entries.into_iter().collect();
        let sent = self.jobs.send(Job {
            entries,
            room,
            reply,
        });
        sent.map_err(|_| Error::stopping())?;
        answer.await.unwrap_or_else(|_| {
            Err(Error::Unavailable(format!(
                "The write to site {} was cut short. Send it again: it counts once.",
                self.id
            )))
        })
    }

    pub async fn catch_up(&self) -> Result<(), Error> {
        self.submit(None, None).await
    }

    /// Whoever holds it holds up the site's reads.
    pub async fn lock(&self) -> Result<Locked, Error> {
        let slot = self.state.clone().lock_owned().await;
        let state = OwnedMutexGuard::try_map(slot, |slot| slot.as_mut().ok());
        state.map_err(|slot| {
            let cause = slot.as_ref().err().map(Error::to_string);
            let (id, cause) = (&self.id, cause.unwrap_or_default());
            Error::Unavailable(format!("Site {id} is not running. {cause}"))
        })
    }

    /// The state, and the stored stays that had ended by then: none is also open in it. Their list
    /// grows with history, so it is fetched under the lock only if a save came in between. Blocks.
    pub fn lock_with_stays(
        &self,
        storage: &Storage,
    ) -> Result<(Locked, Vec<Source<StayRow>>), Error> {
        let list = || storage.sources(&self.id, &PartFilter::default());
        let archived = storage.wait(self.lock())?.archived;
        let mut stored = list()?;
        let state = storage.wait(self.lock())?;
        if state.archived != archived {
            stored = list()?;
        }
        Ok((state, stored))
    }

    /// Runs `work` on a thread that may block.
    pub async fn with_state<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut State) -> T + Send + 'static,
    ) -> Result<T, Error> {
        let mut state = self.lock().await?;
        Ok(spawn_blocking(move || work(&mut state)).await?)
    }

    fn busy(&self) -> Error {
        Error::Busy(format!(
            "Site {} is being sent more than it can take. Send this batch again.",
            self.id
        ))
    }

    async fn run(
        self: Arc<Self>,
        shared: Arc<Shared>,
        mut queue: mpsc::UnboundedReceiver<Job>,
        mut slot: Slot,
    ) {
        let mut pause = FIRST_PAUSE;
        loop {
            let started = Instant::now();
            let Err(error) = self.serve(&shared, &mut queue, slot).await else {
                return;
            };
            if shared.stop.is_cancelled() {
                return tracing::warn!(site = &*self.id, %error, "a site stopped with no checkpoint");
            }
            tracing::error!(site = &*self.id, %error, "a site failed, and will be loaded again");
            let failed = std::mem::replace(&mut *self.state.lock().await, Err(error.clone()));
            spawn_blocking(|| drop(failed));
            if started.elapsed() > LONGEST_PAUSE {
                pause = FIRST_PAUSE;
            }
            let refuse = async {
                while let Some(job) = queue.recv().await {
                    job.answer(self.lock().await.map(drop));
                }
            };
            tokio::select! {
                () = refuse => {}
                () = sleep(pause) => pause = LONGEST_PAUSE.min(pause * 2),
                () = shared.stop.cancelled() => return,
            }
            slot = self.state.clone().lock_owned().await;
        }
    }

    /// Ends well only at a stop.
    async fn serve(
        self: &Arc<Self>,
        shared: &Arc<Shared>,
        queue: &mut mpsc::UnboundedReceiver<Job>,
        slot: Slot,
    ) -> Result<(), Error> {
        let (position, given) = load::load(shared.clone(), self.id.clone(), slot).await?;
        self.unsaved_rows.send_replace(0);
        self.feed.note_new_layout();
        let (steps, logged) = mpsc::channel(applier::STEPS_AHEAD);
        let drained = CancellationToken::new();
        let work = async {
            tokio::try_join!(
                Writer::new(shared, self, position, given, steps).run(queue),
                applier::run(shared, self, logged, &drained),
                saver::run(shared, self, &drained),
            )
        };
        let grace = if position > 0 { RESEND_GRACE } else { TICK };
        tokio::select! {
            ended = work => ended.map(drop),
            failed = self.keep_time(shared, Instant::now() + grace) => failed,
        }
    }

    /// Logs the ticks that the engine wants, and any edit that has yet to reach it.
    async fn keep_time(&self, shared: &Shared, from: Instant) -> Result<(), Error> {
        loop {
            let (id, settings) = (self.id.clone(), shared.settings());
            let wants = self.with_state(move |state| {
                let is_behind = state.given.is_behind(&id, &settings);
                (is_behind, state.engine.wants_tick(now_ms()))
            });
            let (is_behind, wants_tick) = wants.await?;
            let tick = (wants_tick && Instant::now() >= from).then_some(Entry::Tick);
            if is_behind || tick.is_some() {
                // What fails now is still wanted in a second.
                self.submit(tick, None).await.ok();
            }
            sleep(TICK).await;
        }
    }
}

impl Job {
    fn answer(self, outcome: Result<(), Error>) {
        drop(self.room);
        // The request may have been dropped.
        self.reply.send(outcome).ok();
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        self.queued_bytes.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}
