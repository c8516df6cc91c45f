//! Tags in and out, minute by minute.

use leptos::prelude::*;
use model::live::Flow;

use super::live::{FLOW_MINUTES, Live};
use crate::text::count;

#[component]
pub fn FlowChart(live: Live) -> impl IntoView {
    let minute = Memo::new(move |_| live.time.get().timestamp().div_euclid(60));
    let peak = move |part: fn(&Flow) -> u32| live.flow.read().values().map(part).max().unwrap_or(0);
    let (arrived, left) = (|flow: &Flow| flow.arrived, |flow: &Flow| flow.left);
    // Bars rise from the middle for a `side` of -1, and hang from it for 1.
    let bars = move |part: fn(&Flow) -> u32, side: f64| {
        let (now, tallest) = (minute.get(), peak(arrived).max(peak(left)).max(1));
        let bar = |flow: &Flow| {
            let x = FLOW_MINUTES - 1 - (now - flow.minute.timestamp().div_euclid(60));
            let height = side * f64::from(part(flow)) / f64::from(tallest);
            format!("M{x} 0v{height:.3}h.75V0z")
        };
        live.flow.read().values().map(bar).collect::<String>()
    };
    let words = move |name: &'static str, part: fn(&Flow) -> u32| {
        move || {
            t!(
                "{name}, at most {number} a minute",
                name,
                number = count(peak(part))
            )
        }
    };
    view! {
        <section class="panel flow" aria-label=t!("Flow")>
            <h2>{t!("Flow")}</h2>
            <div>
                <p class="hint">{words(t!("↑ In"), arrived)}</p>
                <svg
                    viewBox=format!("0 -1 {FLOW_MINUTES} 2")
                    preserveAspectRatio="none"
                    aria-hidden="true"
                >
                    <path class="arrived" d=move || bars(arrived, -1.0) />
                    <path class="left" d=move || bars(left, 1.0) />
                    <path class="zero" d=format!("M0 0H{FLOW_MINUTES}") />
                </svg>
                <p class="hint">{words(t!("↓ Out"), left)}</p>
                <p class="axis"><span>{t!("An hour ago")}</span><span>{t!("Now")}</span></p>
            </div>
        </section>
    }
}
