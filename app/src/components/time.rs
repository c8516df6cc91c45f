//! A moment, in the reader's time zone once the browser can say which that is.

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use leptos::prelude::*;

use super::use_hydrated;

/// Formats for moments that are recent, and whose seconds matter.
pub const CLOCK: &str = "%H:%M:%S";
pub const DAY_AND_CLOCK: &str = later!("%-d %b, %H:%M:%S");

#[component]
pub fn Time(
    at: DateTime<Utc>,
    #[prop(default = later!("%-d %b %Y, %H:%M"))] format: &'static str,
) -> impl IntoView {
    let (hydrated, format) = (use_hydrated(), t!(format));
    let text = move || {
        if hydrated.get() {
            let date = js_sys::Date::new(&(at.timestamp_millis() as f64).into());
            let local = at - TimeDelta::minutes(date.get_timezone_offset() as i64);
            local.format(format).to_string()
        } else {
            format!("{} UTC", at.format(format))
        }
    };
    view! { <time datetime=at.to_rfc3339_opts(SecondsFormat::Secs, true)>{text}</time> }
}
