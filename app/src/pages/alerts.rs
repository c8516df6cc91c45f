//! The alerts of every site.

mod acknowledge;
mod table;

pub use acknowledge::{Acknowledge, AcknowledgeButton, Picked};
use leptos::prelude::*;
use model::{
    alert::{ALERTS_PER_PAGE, AlertFilter, AlertState},
    rule::Rules,
};
pub use table::{AlertTable, subject};

use super::rules::rule_name;
use crate::{
    address::{use_query, use_query_or_default, with_query},
    api::{SiteNames, load, watch},
    components::{Choice, Empty, Heading, Icon, Loaded, Pager, Paging, Select, icon},
    text::counted,
};

const STATES: [(AlertState, &str); 4] = [
    (AlertState::Open, later!("Open|alert")),
    (AlertState::Unacknowledged, later!("Unacknowledged")),
    (AlertState::Cleared, later!("Cleared")),
    (AlertState::All, later!("All")),
];

#[component]
pub fn Alerts() -> impl IntoView {
    let asked = use_query::<AlertFilter>();
    let filter = use_query_or_default::<AlertFilter>();
    let found = watch(
        move || asked.get(),
        |api, asked| async {
            let mut filter = asked?;
            filter.site.take_if(|site| site.is_empty());
            filter.rule.take_if(|rule| rule.is_empty());
            api.clone().named(api.alerts(filter)).await
        },
    );
    let rules = load(|| (), |api, ()| api.clone().named(api.rules()));
    let picked = Picked::new();
    let state = move |(state, label): (AlertState, &'static str)| {
        let href = move || href(filter, |filter| filter.state = state);
        view! { <Choice href chosen=move || filter.read().state == state>{t!(label)}</Choice> }
    };
    let tag = move || {
        let (epc, without) = (filter.get().epc?, href(filter, |filter| filter.epc = None));
        Some(view! {
            <a class="chip" href=without aria-label=t!("Remove the filter on {epc}", epc)>
                <span class="clip">{epc.to_string()}</span>
                <Icon path=icon::CLOSE />
            </a>
        })
    };
    view! {
        <Heading title=t!("Alerts") />
        <AlertTabs rules=false />
        <div class="toolbar">
            <nav class="segments" aria-label=t!("State")>{STATES.map(state)}</nav>
            <Loaded data=rules secondary=true let:rules>{narrowing(filter, &rules)}</Loaded>
            {tag}
        </div>
        <Loaded data=found let:found>{results(filter, &found, picked)}</Loaded>
        <Acknowledge picked on_done=move |_| found.refetch() />
    }
}

#[component]
pub fn AlertTabs(rules: bool) -> impl IntoView {
    view! {
        <nav class="tabs" aria-label=t!("Alerts and rules")>
            <Choice href=|| "/alerts".into() chosen=move || !rules>{t!("Alerts")}</Choice>
            <Choice href=|| "/alerts/rules".into() chosen=move || rules>{t!("Rules")}</Choice>
        </nav>
    }
}

/// The address after a change. It is of the first page unless the change says so.
fn href(filter: Memo<AlertFilter>, change: impl FnOnce(&mut AlertFilter)) -> String {
    let mut filter = AlertFilter {
        page: None,
        ..filter.get()
    };
    change(&mut filter);
    with_query("/alerts", &filter)
}

fn narrowing(filter: Memo<AlertFilter>, (rules, names): &(Rules, SiteNames)) -> AnyView {
    let named = (rules.rules.iter()).map(|rule| (rule.id.clone(), rule_name(rule)));
    let all = (String::new(), t!("All rules").into());
    let (sites, rules) = (names.options(), [all].into_iter().chain(named).collect());
    let any_site = move || href(filter, |filter| filter.site = None);
    let any_rule = move || href(filter, |filter| filter.rule = None);
    view! {
        <div class="actions">
            <Select name="site" label=t!("Warehouse") options=sites base=any_site />
            <Select name="rule" label=t!("Rule") options=rules base=any_rule />
        </div>
    }
    .into_any()
}

fn results(
    filter: Memo<AlertFilter>,
    found: &(model::alert::Alerts, SiteNames),
    picked: Picked,
) -> AnyView {
    let ((found, names), asked) = (found.clone(), filter.get_untracked());
    if found.total == 0 {
        let title = match asked.state {
            AlertState::Open => t!("No open alerts"),
            AlertState::Unacknowledged => t!("Nothing to acknowledge"),
            AlertState::Cleared => t!("No cleared alerts"),
            AlertState::All => t!("No alerts"),
        };
        let advice = if asked.site.is_some() || asked.rule.is_some() || asked.epc.is_some() {
            t!("There may be some outside these filters.")
        } else {
            t!("An alert is raised when a rule is broken.")
        };
        return view! {
            <Empty icon=icon::BELL title>
                <p>{advice}</p>
                <a class="button" href="/alerts/rules">{t!("See the rules")}</a>
            </Empty>
        }
        .into_any();
    }
    let paging = Paging::new(asked.page, ALERTS_PER_PAGE, found.total);
    view! {
        <AlertTable alerts=found.alerts names picked total=counted(found.total, "alert") />
        <Pager paging href=move |page| href(filter, |filter| filter.page = page) />
    }
    .into_any()
}
