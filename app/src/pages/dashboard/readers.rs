//! How each reader is doing.

use leptos::prelude::*;

use super::{health::Health, live::Live};
use crate::components::{Badge, Tone};

#[component]
pub fn Readers(live: Live) -> impl IntoView {
    let none = move || {
        live.health.read().is_empty().then(|| {
            view! { <p class="muted">{t!("No reader has been heard. Connect one under Set up.")}</p> }
        })
    };
    view! {
        <section class="panel readers" aria-label=t!("Readers")>
            <h2>{t!("Readers")}</h2>
            {none}
            <ul class="feed" tabindex="0" aria-label=t!("Each reader")>
                {move || live.health.read().iter().map(reader).collect_view()}
            </ul>
        </section>
    }
}

fn reader(health: &Health) -> impl IntoView + use<> {
    let fault = |text: &String| view! { <Badge tone=Tone::Warning text=text.clone() /> };
    let faults = health.faults.iter().map(fault).collect_view();
    let well =
        (health.faults.is_empty()).then(|| view! { <Badge tone=Tone::Good text=t!("OK") /> });
    let antenna = |(zone, rate): &(String, Option<u8>)| match rate {
        Some(percent) => format!("{zone} {percent}%"),
        None => zone.clone(),
    };
    let zones: Vec<_> = health.zones.iter().map(antenna).collect();
    let zones = zones.join(" · ");
    let hint = t!(
        "Its antennas' zones, and the share of tags that a scan hears: {zones}",
        zones
    );
    view! {
        <li>
            <strong>{health.name.clone()}</strong>
            <span class="clip muted" title=hint>{zones}</span>
            {faults}
            {well}
        </li>
    }
}
