//! Alerts, a row each, with the means to acknowledge them.

use std::sync::Arc;

use leptos::prelude::*;
use model::{alert::Alert, people::Permission};

use super::{AcknowledgeButton, Picked};
use crate::{
    api::SiteNames,
    components::{
        Badge, DAY_AND_CLOCK, Icon, Table, TagLink, Time, Tone, icon, text_heading, use_hydrated,
    },
    pages::items::zone_link,
    session::Session,
    text::{capitalized, count, duration},
};

#[component]
pub fn AlertTable(
    alerts: Vec<Alert>,
    names: SiteNames,
    picked: Picked,
    /// How many there are on all pages, in words.
    #[prop(optional)]
    total: Option<String>,
    /// Leaves out what they are about, and the ticking of several.
    #[prop(optional)]
    of_one_tag: bool,
) -> impl IntoView {
    let may_tick = Session::current().may(Permission::Supervise) && !of_one_tag;
    let waiting = alerts.iter().filter(|alert| is_waiting(alert));
    let waiting: Arc<[Alert]> = waiting.cloned().collect();
    let all = may_tick.then(|| {
        let ids = waiting.iter().map(|alert| alert.id.clone()).collect();
        let tick = view! { <Tick label=t!("Select all").into() ids picked /> };
        view! { <th scope="col" class="fit"><span class="unseen">{t!("Select")}</span>{tick}</th> }
            .into_any()
    });
    let columns = [
        t!("Rule"),
        t!("About"),
        t!("Where"),
        t!("Raised"),
        t!("State"),
        t!("Acknowledged"),
    ];
    let columns = columns
        .into_iter()
        .filter(|column| !of_one_tag || *column != t!("About"));
    let head = all.into_iter().chain(columns.map(text_heading)).collect();
    let row = |alert: Alert| {
        let tick = may_tick.then(|| {
            let label = t!("Select {name}", name = describe(&alert));
            let ids = vec![alert.id.clone()];
            let tick = is_waiting(&alert).then(|| view! { <Tick label ids picked /> });
            view! { <td class="fit">{tick}</td> }
        });
        let about = (!of_one_tag).then(|| view! { <td>{subject(&alert)}</td> });
        view! {
            <tr>
                {tick}
                <th scope="row">{alert.rule_name.clone()} {undelivered(&alert)}</th>
                {about}
                <td>{zone_link(&names, &alert.site, alert.zone.as_deref())}</td>
                <td class="fit"><Time at=alert.raised_at format=DAY_AND_CLOCK /></td>
                <td class="fit">{state(&alert)}</td>
                <td>{acknowledgement(alert.clone(), &names, picked)}</td>
            </tr>
        }
    };
    let rows = alerts.into_iter().map(row).collect_view();
    let toolbar = total.map(|total| {
        let many = may_tick.then(|| view! { <AcknowledgeTicked waiting picked /> });
        view! { <div class="toolbar"><p class="total">{total}</p>{many}</div> }
    });
    view! { {toolbar} <div class="records"><Table label=t!("Alerts") head>{rows}</Table></div> }
}

/// What an alert is about: a tag, a reader or a sensor.
pub fn subject(alert: &Alert) -> AnyView {
    match alert.epc.clone() {
        Some(epc) => {
            let product = alert.product.clone();
            let product = product.map(|name| view! { <span class="product">{name}</span> " " });
            view! { {product} <TagLink epc /> }.into_any()
        }
        None => subject_name(alert).into_any(),
    }
}

fn subject_name(alert: &Alert) -> String {
    match (&alert.epc, &alert.reader, &alert.metric) {
        (Some(epc), ..) => epc.to_string(),
        (_, Some(reader), _) => t!("Reader {reader}", reader),
        (.., Some(metric)) => t!("{metric} sensor", metric = capitalized(metric)),
        _ => t!("A sensor").into(),
    }
}

fn describe(alert: &Alert) -> String {
    format!("{}: {}", alert.rule_name, subject_name(alert))
}

fn is_waiting(alert: &Alert) -> bool {
    alert.acknowledged_at.is_none()
}

fn state(alert: &Alert) -> AnyView {
    match alert.cleared_at {
        None => view! { <Badge tone=Tone::Bad text=t!("Open|alert") /> }.into_any(),
        Some(at) => {
            let after = t!(
                "after {time}",
                time = duration((at - alert.raised_at).num_seconds())
            );
            view! { <Badge tone=Tone::Good text=t!("Cleared") /> " " <span class="muted">{after}</span> }
                .into_any()
        }
    }
}

fn undelivered(alert: &Alert) -> Option<AnyView> {
    let words = t!(
        "Webhook not reached: {error}",
        error = alert.delivery_error.as_ref()?
    );
    Some(view! { <p class="caution"><Icon path=icon::ALERT />{words}</p> }.into_any())
}

fn acknowledgement(alert: Alert, names: &SiteNames, picked: Picked) -> AnyView {
    if let Some(at) = alert.acknowledged_at {
        let note = alert.note.filter(|note| !note.is_empty());
        return view! {
            {alert.acknowledged_by.map(|name| format!("{name}, "))}
            <Time at format=later!("%-d %b, %H:%M") />
            {note.map(|note| view! { <p class="muted">{note}</p> })}
        }
        .into_any();
    }
    let is_elsewhere = names.server_of(&alert.site).is_some();
    if is_elsewhere || !Session::current().may(Permission::Supervise) {
        return view! { <span class="muted">{t!("Not yet")}</span> }.into_any();
    }
    view! { <AcknowledgeButton alerts=vec![alert] picked /> }.into_any()
}

/// Ticks or unticks all of `ids`.
#[component]
fn Tick(label: String, ids: Vec<String>, picked: Picked) -> impl IntoView {
    let (hydrated, is_idle, ids) = (use_hydrated(), ids.is_empty(), Arc::new(ids));
    let own = ids.clone();
    let is_ticked = move || !is_idle && own.iter().all(|id| picked.ticked.read().contains(id));
    let change = move |event| {
        let mut ticked = picked.ticked.write();
        if event_target_checked(&event) {
            ticked.extend(ids.iter().cloned());
        } else {
            ticked.retain(|id| !ids.contains(id));
        }
    };
    view! {
        <input
            type="checkbox"
            aria-label=label
            disabled=move || is_idle || !hydrated.get()
            prop:checked=is_ticked
            on:change=change
        />
    }
}

/// It takes only the ticked alerts that are in view.
#[component]
fn AcknowledgeTicked(waiting: Arc<[Alert]>, picked: Picked) -> impl IntoView {
    let ticked = Memo::new(move |_| {
        let ids = picked.ticked.read();
        let ticked = waiting.iter().filter(|alert| ids.contains(&alert.id));
        ticked.cloned().collect::<Vec<_>>()
    });
    let words = move || match ticked.read().len() as u64 {
        0 => t!("Acknowledge selected").into(),
        many => t!("Acknowledge {many} selected", many = count(many)),
    };
    view! {
        <button
            class="end"
            disabled=move || ticked.read().is_empty()
            on:click=move |_| picked.acknowledge(ticked.get_untracked())
        >
            {words}
        </button>
    }
}
