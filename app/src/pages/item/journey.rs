//! A tag's stays, on one line of time.

use chrono::{DateTime, Utc};
use leptos::prelude::*;
use model::item::{ItemDetail, Stay};

use crate::{
    address,
    api::SiteNames,
    components::{DAY_AND_CLOCK, Panel, Table, TagLink, Time, number_heading, text_heading},
    pages::items::zone_link,
    text::duration,
};

/// Nothing for a tag that has never been read.
pub fn journey(detail: &ItemDetail, names: &SiteNames) -> Option<AnyView> {
    let first = detail.stays.first()?;
    let (start, home) = (first.entered_at, &first.site);
    // The site's time, as nearly as the answer tells it.
    let end = (detail.stays.iter())
        .map(|stay| stay.left_at.unwrap_or(stay.entered_at))
        .chain(detail.item.last_seen)
        .chain(detail.exposures.iter().map(|exposure| exposure.until))
        .max()?;
    let head = vec![
        text_heading(t!("From|when")),
        text_heading(t!("Zone")),
        text_heading(t!("In")),
        number_heading(t!("For")),
        text_heading(t!("Timeline")),
    ];
    let is_at_home = |stay: &Stay| stay.site == *home && names.server_of(home).is_none();
    let names = (!detail.stays.iter().all(is_at_home)).then_some(names);
    let rows = (detail.stays.iter())
        .map(|stay| row(stay, names, start, end))
        .collect_view();
    let panel = view! {
        <Panel title=t!("Journey")>
            <div class="records"><Table label=t!("Stays") head>{rows}</Table></div>
        </Panel>
    };
    Some(panel.into_any())
}

/// It names the site only if given `names`.
fn row(
    stay: &Stay,
    names: Option<&SiteNames>,
    start: DateTime<Utc>,
    end: DateTime<Utc>,
) -> AnyView {
    let (at, until) = (stay.entered_at, stay.left_at.unwrap_or(end));
    let whole = (end - start).num_milliseconds().max(1) as f64;
    let percent = |time: DateTime<Utc>| 100.0 * (time - start).num_milliseconds() as f64 / whole;
    let span = format!(
        "left: {:.2}%; width: {:.2}%",
        percent(at),
        percent(until) - percent(at)
    );
    let so_far = if stay.left_at.is_none() {
        t!(" so far")
    } else {
        ""
    };
    let zone = match names {
        Some(names) => zone_link(names, &stay.site, Some(&stay.zone)),
        None => {
            let href = address::zone(&stay.site, &stay.zone);
            view! { <a href=href>{stay.zone.clone()}</a> }.into_any()
        }
    };
    view! {
        <tr>
            <td class="fit"><Time at format=DAY_AND_CLOCK /></td>
            <td>{zone}</td>
            <td>{stay.container.clone().map(|epc| view! { <TagLink epc /> })}</td>
            <td class="number">{format!("{}{so_far}", duration((until - at).num_seconds()))}</td>
            <td class="timeline"><span><span style=span></span></span></td>
        </tr>
    }
    .into_any()
}
