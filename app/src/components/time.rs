//! A moment, in the reader's time zone once the browser can say which that is.

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use leptos::prelude::*;

use super::use_hydrated;

#[component]
pub fn Time(at: DateTime<Utc>) -> impl IntoView {
    let hydrated = use_hydrated();
    let text = move || {
        if hydrated.get() {
            let date = js_sys::Date::new(&(at.timestamp_millis() as f64).into());
            let local = at - TimeDelta::minutes(date.get_timezone_offset() as i64);
            local.format("%-d %b %Y, %H:%M").to_string()
        } else {
            at.format("%-d %b %Y, %H:%M UTC").to_string()
        }
    };
    view! { <time datetime=at.to_rfc3339_opts(SecondsFormat::Secs, true)>{text}</time> }
}
