//! One tag: what is believed of it and why, and what it has been through.

mod belief;
mod exposure;
mod journey;
mod linked;

use leptos::prelude::*;
use model::{
    alert::{Alert, AlertFilter},
    item::{ItemDetail, ItemKind, RuleProgress},
};

use self::linked::LinkedType;
use super::{
    alerts::{Acknowledge, AlertTable, Picked},
    items::{ItemTable, presence_badge, title},
};
use crate::{
    address::{use_segment, with_query},
    api::{SiteNames, watch},
    components::{Badge, Bar, Heading, Loaded, Notice, Panel, Tone},
    text::{count, counted, duration, titled},
};

#[component]
pub fn Item() -> impl IntoView {
    let epc = use_segment("epc");
    let found = watch(
        move || epc.get(),
        |api, epc| api.clone().named(api.item(epc)),
    );
    let picked = Picked::new();
    let now = move |(detail, names): &(ItemDetail, SiteNames)| {
        let names = &names.clone().with_far(&detail.far_sites);
        let warning = |text: String| view! { <Notice tone=Tone::Warning>{text}</Notice> };
        view! {
            {overview(detail)}
            {detail.warnings.iter().cloned().map(warning).collect_view()}
            <div class="halves even">
                {belief::location(detail, names)}
                {belief::container(detail)}
            </div>
        }
        .into_any()
    };
    let past = move |(detail, names): &(ItemDetail, SiteNames)| {
        let names = &names.clone().with_far(&detail.far_sites);
        view! {
            {progress(&detail.rules)}
            {detail.exposures.iter().map(exposure::chart).collect_view()}
            {journey::journey(detail, names)}
            {alerts(detail, names, picked)}
            {contents(detail, names)}
        }
        .into_any()
    };
    view! {
        <div class="item stack">
            <Loaded data=found heading=t!("Item") let:found>{now(&found)}</Loaded>
            <LinkedType epc />
            <Loaded data=found secondary=true let:found>{past(&found)}</Loaded>
            <Acknowledge picked on_done=move |_| found.refetch() />
        </div>
    }
}

fn overview(detail: &ItemDetail) -> AnyView {
    let item = detail.item.clone();
    let fact =
        |name: &'static str, value: AnyView| view! { <div><dt>{name}</dt><dd>{value}</dd></div> };
    let code = |text: String| view! { <code>{text}</code> }.into_any();
    let (title, kind) = (title(&item), titled(item.kind.as_str()));
    let (has_product, presence) = (item.product.is_some(), item.presence);
    view! {
        <Heading title>
            {has_product.then(|| view! { <Badge text=kind /> })}
            {presence_badge(presence)}
        </Heading>
        <dl class="facts">
            {fact("EPC", code(item.epc.to_string()))}
            {item.uri.map(|uri| fact("URI", code(uri)))}
            {item.class.map(|class| fact(t!("Class"), class.into_any()))}
        </dl>
    }
    .into_any()
}

fn progress(rules: &[RuleProgress]) -> Option<AnyView> {
    let line = |rule: &RuleProgress| {
        let (elapsed, limit) = (rule.elapsed_s as i64, rule.limit_s as i64);
        let (tone, text) = match (rule.elapsed_s >= rule.limit_s, rule.running) {
            (true, _) => (Tone::Bad, t!("Over its limit")),
            (false, true) => (Tone::Plain, t!("Counting")),
            (false, false) => (Tone::Plain, t!("Paused")),
        };
        view! {
            <li>
                <span>{rule.rule_name.clone()} " " <Badge tone text /></span>
                <span>{t!("{elapsed} of {limit}", elapsed = duration(elapsed), limit = duration(limit))}</span>
                <Bar part=elapsed.unsigned_abs() whole=limit.unsigned_abs() />
            </li>
        }
    };
    let lines = rules.iter().map(line).collect_view();
    (!rules.is_empty()).then(|| {
        view! {
            <Panel title=t!("Rules") hint=t!("An alert is raised when a rule's time is used up.")>
                <ul class="shares">{lines}</ul>
            </Panel>
        }
        .into_any()
    })
}

fn alerts(detail: &ItemDetail, names: &SiteNames, picked: Picked) -> AnyView {
    let filter = AlertFilter {
        state: model::alert::AlertState::All,
        epc: Some(detail.item.epc.clone()),
        ..Default::default()
    };
    let (alerts, names) = (detail.alerts.clone(), names.clone());
    let content = if alerts.is_empty() {
        view! { <p class="muted">{t!("It has broken no rule.")}</p> }.into_any()
    } else {
        let is_here = |alert: &Alert| names.server_of(&alert.site).is_none();
        let words = match alerts.iter().all(is_here) {
            true => Some(t!("All its alerts")),
            false => (alerts.iter().any(is_here)).then_some(t!("All its alerts on this server")),
        };
        let href = with_query("/alerts", &filter);
        view! {
            <AlertTable alerts names picked of_one_tag=true />
            {words.map(|words| view! { <a href=href>{words}</a> })}
        }
        .into_any()
    };
    view! { <Panel title=t!("Alerts")>{content}</Panel> }.into_any()
}

fn contents(detail: &ItemDetail, names: &SiteNames) -> Option<AnyView> {
    if detail.item.kind == ItemKind::Item {
        return None;
    }
    let (items, names) = (detail.contents.items.clone(), names.clone());
    let (shown, total) = (items.len() as u64, detail.contents.total);
    let content = if total == 0 {
        view! { <p class="muted">{t!("No tag is known to be in it.")}</p> }.into_any()
    } else {
        let summary = if shown < total {
            t!(
                "The first {shown} of {tags}",
                shown = count(shown),
                tags = counted(total, "tag")
            )
        } else {
            counted(total, "tag")
        };
        view! { <p class="hint">{summary}</p> <ItemTable label=t!("Contents") items names /> }
            .into_any()
    };
    Some(view! { <Panel title=t!("What it holds")>{content}</Panel> }.into_any())
}
