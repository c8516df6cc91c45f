//! Tells an admin, on every page, that storage is in trouble.

use std::time::Duration;

use leptos::{prelude::*, task::spawn_local_scoped_with_cancellation};
use leptos_router::hooks::use_location;
use model::verdict::{Safety, Verdict};

use crate::{
    api::Api,
    components::{Notice, Tone},
    timer,
};

const PAGE: &str = "/admin/storage";
const PERIOD: Duration = Duration::from_secs(10);

/// Only the browser asks, so that no page waits for the answer.
#[component]
pub fn StorageAlarm() -> impl IntoView {
    let (api, path) = (Api::current(), use_location().pathname);
    let is_elsewhere = Memo::new(move |_| *path.read() != PAGE);
    let known = RwSignal::new(None::<Verdict>);
    Effect::new(move || {
        if !is_elsewhere.get() {
            return known.set(None);
        }
        let api = api.clone();
        let ask = async move || {
            if let Ok(verdict) = api.clone().verdict().await {
                known.set(Some(verdict));
            }
        };
        let first = ask.clone();
        spawn_local_scoped_with_cancellation(async move { first().await });
        timer::every(PERIOD, ask);
    });
    let trouble = Memo::new(move |_| known.get().filter(|it| it.safety >= Safety::Degraded));
    move || {
        let summary = trouble.get()?.summary;
        Some(view! {
            <div class="safety">
                <Notice tone=Tone::Bad>{summary} " " <a href=PAGE>{t!("See what to do")}</a></Notice>
            </div>
        })
    }
}
