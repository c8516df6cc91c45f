//! One task for each site gathers its news, writes it out once, and hands it to every subscriber.
//! It never waits for one.

use std::{collections::VecDeque, mem, sync::Arc, time::Duration};

use model::live::HEARTBEAT_S;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::{
    sync::{Notify, broadcast, oneshot},
    task::spawn_blocking,
    time::{Instant, sleep_until, timeout_at},
};

use super::{
    LiveEvent,
    activity::describe,
    view::{OpenAlerts, View},
};
use crate::{Error, Shared, tracker::Tracker};

const UPDATE_EVERY: Duration = Duration::from_millis(100);

/// Half of what is promised, to allow for a busy site. Readers' health goes out as often.
const HEARTBEAT: Duration = Duration::from_millis(HEARTBEAT_S * 500);

/// With more than this between two updates, the last are sent, and then a snapshot.
const ALERTS_PER_UPDATE: usize = 500;

/// A subscriber that is further behind than this starts again.
const ROUNDS_KEPT: usize = 32;

/// An update and the events that go with it. A burst of alerts thus puts nobody behind.
pub type Round = Vec<LiveEvent>;

type Joined = (LiveEvent, broadcast::Receiver<Round>);

pub struct Feed {
    rounds: broadcast::Sender<Round>,
    news: Mutex<News>,
    wake: Notify,
}

#[derive(Default)]
struct News {
    alerts: VecDeque<String>,
    /// Whether every subscriber needs a snapshot.
    starts_over: bool,
    joining: Vec<oneshot::Sender<Joined>>,
}

/// What the task keeps from one round to the next.
struct Sender {
    shared: Arc<Shared>,
    tracker: Arc<Tracker>,
    open_alerts: OpenAlerts,
    readers_due: Instant,
}

impl Default for Feed {
    fn default() -> Self {
        Self {
            rounds: broadcast::Sender::new(ROUNDS_KEPT),
            news: Mutex::default(),
            wake: Notify::new(),
        }
    }
}

impl Feed {
    pub fn note_reads(&self) {
        self.wake.notify_one();
    }

    pub fn note_new_layout(&self) {
        self.news.lock().starts_over = true;
        self.wake.notify_one();
    }

    /// The catalog has just changed these.
    pub fn note_alerts<'a>(&self, ids: impl IntoIterator<Item = &'a str>) {
        let mut news = self.news.lock();
        for id in ids {
            if news.alerts.len() == ALERTS_PER_UPDATE {
                news.alerts.pop_front();
                news.starts_over = true;
            }
            news.alerts.push_back(id.to_owned());
        }
        self.wake.notify_one();
    }

    /// A snapshot, and exactly the events that come after it.
    pub(super) async fn join(&self) -> Option<Joined> {
        let (reply, joined) = oneshot::channel();
        self.news.lock().joining.push(reply);
        self.wake.notify_one();
        joined.await.ok()
    }

    pub async fn run(shared: Arc<Shared>, tracker: Arc<Tracker>) {
        let feed = &tracker.feed;
        let mut sender = Sender {
            shared,
            tracker: tracker.clone(),
            open_alerts: OpenAlerts::default(),
            readers_due: Instant::now(),
        };
        loop {
            let (began, news) = (Instant::now(), mem::take(&mut *feed.news.lock()));
            if news.joining.is_empty() && feed.rounds.receiver_count() == 0 {
                feed.wake.notified().await;
                continue;
            }
            if let Err(error) = sender.send(news).await {
                tracing::debug!(site = &*tracker.id, %error, "dashboards miss an update");
                feed.news.lock().starts_over = true;
            }
            sleep_until(began + UPDATE_EVERY).await;
            timeout_at(began + HEARTBEAT, feed.wake.notified())
                .await
                .ok();
        }
    }
}

impl Sender {
    async fn send(&mut self, mut news: News) -> Result<(), Error> {
        let (shared, mut view) = (&self.shared, View::new(&self.shared, &self.tracker.id)?);
        let (mut changed, mut newest) = (Vec::new(), None);
        view.open_alerts = self.open_alerts.clone();
        if !news.alerts.is_empty() {
            let ids = news.alerts.make_contiguous();
            changed = shared.storage.catalog.alerts_by_id(ids).await?;
        }
        if news.starts_over || !news.joining.is_empty() {
            newest = Some(view.fetch_alerts(shared).await?);
        } else if !changed.is_empty() {
            view.count_alerts(shared).await?;
        }
        self.open_alerts = view.open_alerts.clone();
        let with_readers = Instant::now() >= self.readers_due;
        if with_readers {
            self.readers_due = Instant::now() + HEARTBEAT - UPDATE_EVERY;
        }

        let (mut state, tracker) = (self.tracker.lock().await?, self.tracker.clone());
        let items = shared.settings().items.clone();
        spawn_blocking(move || {
            let mut update = view.take_update(&mut state, with_readers);
            let mut snapshot = newest.map(|alerts| view.snapshot(&state, alerts));
            drop(state);

            describe(&mut update.moves, &items)?;
            if let Some(snapshot) = &mut snapshot {
                describe(&mut snapshot.state.moves, &items)?;
            }
            let snapshot = snapshot.map(|snapshot| event("snapshot", &snapshot));
            let snapshot = snapshot.transpose()?;
            let mut round = vec![event("update", &update)?];
            for alert in &changed {
                round.push(event("alert", alert)?);
            }
            round.extend(snapshot.clone().filter(|_| news.starts_over));

            // Sending fails only if nobody is listening.
            let rounds = &tracker.feed.rounds;
            rounds.send(round).ok();
            for (joining, snapshot) in news.joining.into_iter().zip(snapshot.iter().cycle()) {
                joining.send((snapshot.clone(), rounds.subscribe())).ok();
            }
            Ok(())
        })
        .await?
    }
}

fn event(name: &'static str, data: &impl Serialize) -> Result<LiveEvent, Error> {
    let json = serde_json::to_string(data).map_err(Error::internal)?.into();
    Ok(LiveEvent { name, json })
}
