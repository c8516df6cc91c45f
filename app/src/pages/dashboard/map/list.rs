//! The zones as a table, for a floor with too many to read on a map.

use leptos::prelude::*;
use model::{live::Gauge, site::Zone};

use crate::{
    components::{Badge, Table, Tone, number_heading, text_heading},
    pages::{
        dashboard::{State, live::Live},
        site::kind_name,
    },
    text::{count, counted},
};

#[component]
pub fn ZoneList(live: Live, state: State) -> impl IntoView {
    let head = vec![
        text_heading(t!("Zone")),
        text_heading(t!("Kind")),
        number_heading(t!("Tags")),
        number_heading(t!("Unheard")),
        text_heading(t!("Sensors")),
        text_heading(t!("State")),
    ];
    let row = move |zone| view! { <Row zone live state /> };
    let rows = live.site.get_untracked().zones.into_iter().map(row);
    view! { <div class="scrolling"><Table label=t!("Zones") head>{rows.collect_view()}</Table></div> }
}

#[component]
fn Row(zone: Zone, live: Live, state: State) -> impl IntoView {
    let name = StoredValue::new(zone.id.clone());
    let gauge = move |gauge: &Gauge| format!("{} {}", gauge.metric, live.reading(gauge));
    let figures = Memo::new(move |_| {
        let (name, zones) = (name.read_value(), live.zones.read());
        let zone = zones.get(&*name)?;
        let gauges: Vec<_> = zone.measurements.iter().map(gauge).collect();
        let counts = [zone.count, zone.unheard, zone.open_alerts];
        Some((counts, gauges.join("; "), live.is_deaf(&name)))
    });
    let cells = move || {
        let ([tags, unheard, alerts], gauges, is_deaf) = figures.get().unwrap_or_default();
        let text = counted(alerts, "open alert");
        view! {
            <td class="number">{count(tags)}</td>
            <td class="number">{count(unheard)}</td>
            <td>{gauges}</td>
            <td>
                {(alerts > 0).then(|| view! { <Badge tone=Tone::Bad text /> " " })}
                {is_deaf.then(|| view! { <Badge tone=Tone::Warning text=t!("No reader heard") /> })}
            </td>
        }
    };
    let href = move || state.href(|shown| shown.zone = Some(name.get_value()));
    view! {
        <tr>
            <th scope="row"><a href=href data-noscroll>{zone.id}</a></th>
            <td>{kind_name(zone.kind)}</td>
            {cells}
        </tr>
    }
}
