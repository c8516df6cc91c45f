//! The open alerts. Those of one rule in one zone share a line, and are acknowledged together.

use leptos::prelude::*;
use model::{alert::Alert, people::Permission};

use super::live::Live;
use crate::{
    address::with_query,
    components::{Icon, icon},
    pages::alerts::{Acknowledge, AcknowledgeButton, Picked, subject},
    session::Session,
    text::{count, counted, duration},
};

/// A rule, a zone, and whether the alerts are acknowledged.
type Group = (String, Option<String>, bool);

fn group(alert: &Alert) -> Group {
    let is_acknowledged = alert.acknowledged_at.is_some();
    (alert.rule.clone(), alert.zone.clone(), is_acknowledged)
}

#[component]
pub fn OpenAlerts(live: Live) -> impl IntoView {
    let picked = Picked::new();
    let groups = move || {
        let mut groups = Vec::new();
        for group in live.alerts.read().iter().map(group) {
            if !groups.contains(&group) {
                groups.push(group);
            }
        }
        groups.sort_by_key(|&(.., is_acknowledged)| is_acknowledged);
        groups
    };
    let all = move || with_query("/alerts", &[("site", &live.site.read().id)]);
    let see_all = move || match live.open_alerts.get() {
        open if open > live.alerts.read().len() as u64 => t!("See all {open}", open = count(open)),
        _ => t!("See all").into(),
    };
    view! {
        <section class="panel alerts" aria-label=t!("Open alerts")>
            <div class="toolbar"><h2>{t!("Open alerts")}</h2><a class="end" href=all>{see_all}</a></div>
            <Show when=move || live.alerts.read().is_empty()>
                <p class="calm good"><Icon path=icon::CHECK />{t!("No open alerts")}</p>
            </Show>
            <ul class="feed" tabindex="0" aria-label=t!("Alerts, by rule and zone")>
                <For each=groups key=Group::clone let:own><Line own live picked /></For>
            </ul>
            <Acknowledge picked on_done=move |done| live.acknowledged(done) />
        </section>
    }
}

#[component]
fn Line(own: Group, live: Live, picked: Picked) -> impl IntoView {
    let is_acknowledged = own.2;
    let alerts = Memo::new(move |_| {
        let all = live.alerts.read();
        Vec::from_iter(all.iter().filter(|alert| group(alert) == own).cloned())
    });
    let age = Memo::new(move |_| {
        let age_s = (live.time.get() - alerts.read().last()?.raised_at).num_seconds();
        Some(match age_s {
            ..60 => t!("just now").into(),
            _ => t!("{time} ago", time = duration(age_s - age_s % 60)),
        })
    });
    let words = move || {
        let alerts = alerts.read();
        let newest = alerts.first()?;
        let zone = newest.zone.as_ref().map(|zone| t!("In {zone}, ", zone));
        let others = (alerts.len() > 1).then(|| {
            t!(
                " and {others}",
                others = counted(alerts.len() as u64 - 1, "other")
            )
        });
        let seen = newest.acknowledged_by.as_ref().map(|name| {
            let note = newest.note.as_ref().filter(|note| !note.is_empty());
            let note = note.map(|note| format!(": {note}")).unwrap_or_default();
            view! { <p class="clip muted">{t!("Acknowledged by {name}{note}", name, note)}</p> }
        });
        Some(view! {
            <strong>{newest.rule_name.clone()}</strong>
            <p class="muted">{zone.unwrap_or(t!("Raised ").into())}{age}</p>
            <p>{subject(newest)}{others}</p>
            {seen}
        })
    };
    let may_acknowledge = !is_acknowledged && Session::current().may(Permission::Supervise);
    let button = may_acknowledge.then(|| view! { <AcknowledgeButton alerts picked /> });
    let (class, path) = if is_acknowledged {
        ("plain", icon::CHECK)
    } else {
        ("bad", icon::ALERT)
    };
    view! { <li class=class><Icon path /><div>{words}</div>{button}</li> }
}
