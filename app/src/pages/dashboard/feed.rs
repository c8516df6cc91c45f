//! Keeps the dashboard connected, and says when it is not.

use std::{pin::pin, time::Duration};

use futures::future::{Either, join, select};
use leptos::{ev, prelude::*, task::spawn_local_scoped_with_cancellation};
use model::{live::HEARTBEAT_S, problem::Problem, stock::Goods};

use super::live::Live;
use crate::{
    api::{Api, Events},
    components::{CLOCK, DAY_AND_CLOCK, Failed, Notice, Time, Tone},
    timer::sleep,
};

/// A connection that says nothing for this long is taken for dead.
const PATIENCE: Duration = Duration::from_secs(4 * HEARTBEAT_S);
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Connecting,
    Live,
    Stale,
    /// A browser allows six connections to a host, so a hidden tab gives up its own.
    Paused,
}

#[derive(Clone, Copy)]
pub struct Feed {
    status: RwSignal<Status>,
    /// Why reconnecting fails, where waiting will not cure it.
    refusal: RwSignal<Option<Problem>>,
}

impl Feed {
    pub fn follow(site: String, goods: Goods, live: Live) -> Self {
        let feed = Self {
            status: RwSignal::new(Status::Connecting),
            refusal: RwSignal::default(),
        };
        let (api, visibility) = (Api::current(), Trigger::new());
        let listener = window_event_listener(ev::visibilitychange, move |_| visibility.notify());
        on_cleanup(|| listener.remove());
        Effect::new(move || {
            visibility.track();
            if document().hidden() {
                feed.status.set(Status::Paused);
            } else {
                feed.status.set(Status::Connecting);
                spawn_local_scoped_with_cancellation(feed.run(
                    api.clone(),
                    site.clone(),
                    goods.clone(),
                    live,
                ));
            }
        });
        feed
    }

    pub fn is_stale(self) -> bool {
        self.status.get() == Status::Stale
    }

    async fn run(self, api: Api, site: String, goods: Goods, live: Live) {
        let mut pause = FIRST_PAUSE;
        loop {
            if let Some(mut events) = Events::open(&site, &goods) {
                while let Some(Some(event)) = within(PATIENCE, events.next()).await {
                    live.apply(event);
                    pause = FIRST_PAUSE;
                    if self.status.get_untracked() != Status::Live {
                        self.status.set(Status::Live);
                        self.refusal.set(None);
                    }
                    if live.lacks_alerts() {
                        break;
                    }
                }
            }
            if live.lacks_alerts() && self.status.get_untracked() == Status::Live {
                self.status.set(Status::Connecting);
                continue;
            }
            self.status.set(Status::Stale);
            // Dashboards that lost one server together should not all come back together.
            let wait = pause.mul_f64(0.5 + js_sys::Math::random() / 2.0);
            join(
                sleep(wait),
                self.find_cause(api.clone(), site.clone(), goods.clone()),
            )
            .await;
            pause = LONGEST_PAUSE.min(2 * pause);
        }
    }

    /// A stream that is refused does not say why, but an ordinary request does.
    async fn find_cause(self, api: Api, site: String, goods: Goods) {
        if let Some(answer) = within(PATIENCE, api.snapshot(site, goods)).await {
            let is_lasting = |problem: &Problem| matches!(problem.status, 400..=404);
            self.refusal.set(answer.err().filter(is_lasting));
        }
    }
}

async fn within<T>(limit: Duration, work: impl Future<Output = T>) -> Option<T> {
    match select(pin!(work), pin!(sleep(limit))).await {
        Either::Left((done, _)) => Some(done),
        Either::Right(_) => None,
    }
}

/// A word on the connection, beside the site's clock.
#[component]
pub fn Freshness(feed: Feed, live: Live) -> impl IntoView {
    let look = Memo::new(move |_| match feed.status.get() {
        Status::Connecting => ("freshness plain", t!("Connecting")),
        Status::Live => ("freshness good", t!("Live")),
        Status::Stale => ("freshness bad", t!("Stale")),
        Status::Paused => ("freshness plain", t!("Paused")),
    });
    view! {
        <span class=move || look.get().0 role="status">{move || look.get().1}</span>
        <span class="clock">{move || view! { <Time at=live.time.get() format=CLOCK /> }}</span>
    }
}

#[component]
pub fn Staleness(feed: Feed, live: Live) -> impl IntoView {
    view! {
        <Show when=move || feed.is_stale()>
            <Notice tone=Tone::Bad>
                <strong>{t!("The connection is lost.")}</strong>
                " " {t!("This is the floor as it was on")} " "
                <Time at=live.time.get_untracked() format=DAY_AND_CLOCK />
                {t!(". The page keeps trying, and will catch up by itself.")}
            </Notice>
            {move || feed.refusal.get().map(|problem| view! { <Failed problem /> })}
        </Show>
    }
}
