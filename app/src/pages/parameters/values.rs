//! One parameter: its values, and where it is used.

use std::sync::Arc;

use leptos::prelude::*;
use model::{
    browse::{Condition, ValueCount},
    parameters::{ParameterName, ParameterValues},
};

use super::{families_href, having, histogram::Histogram, kind_names};
use crate::{
    address::use_query,
    api::load,
    components::{Bar, Heading, Loaded, Panel},
    text::{count, counted},
};

#[component]
pub fn Values() -> impl IntoView {
    let name = use_query::<ParameterName>();
    let values = load(
        move || name.get(),
        |api, name| async { api.parameter_values(name?).await },
    );
    view! {
        <div class="narrow stack">
            <a class="muted" href="/parameters">{t!("← Parameters")}</a>
            <Loaded data=values heading=t!("Parameter") let:values>
                <Summary values=values.clone() />
                <Histogram values=values.clone() />
                <Rankings values />
            </Loaded>
        </div>
    }
}

#[component]
fn Summary(values: Arc<ParameterValues>) -> impl IntoView {
    let usage = &values.usage;
    let families = families_href(having(&usage.name), None);
    let english = usage
        .english_name
        .clone()
        .map(|name| view! { <div><dt>{t!("In English")}</dt><dd>{name}</dd></div> });
    view! {
        <Heading title=usage.name.clone() />
        <dl class="facts">
            {english}
            <div><dt>{t!("Kind")}</dt><dd>{kind_names(usage)}</dd></div>
            <div>
                <dt>{t!("Used by")}</dt>
                <dd><a href=families>{counted(usage.families, "family")}</a></dd>
            </div>
            <div><dt>{t!("Types")}</dt><dd>{count(usage.types)}</dd></div>
            <div><dt>{t!("Distinct values")}</dt><dd>{count(values.distinct_values)}</dd></div>
        </dl>
    }
}

#[component]
fn Rankings(values: Arc<ParameterValues>) -> impl IntoView {
    let name = &values.usage.name;
    let commonest = ranking(&values.commonest, |is| {
        families_href(Condition { is, ..having(name) }, None)
    });
    let categories = ranking(&values.categories, |category| {
        families_href(having(name), Some(category))
    });
    let guid = |guid: &ValueCount| {
        let (value, families) = (guid.value.clone(), counted(guid.families, "family"));
        view! { <li><code>{value}</code> " " <span class="muted">{families}</span></li> }
    };
    let guids = (!values.guids.is_empty()).then(|| {
        let guids = values.guids.iter().map(guid).collect_view();
        view! {
            <Panel title=t!("Shared parameter GUIDs") hint=t!("To Revit, each is a different parameter.")>
                <ul>{guids}</ul>
            </Panel>
        }
    });
    view! {
        <div class="halves">
            <Panel title=t!("Commonest values") hint=t!("By number of families.")>{commonest}</Panel>
            <div class="stack">
                <Panel title=t!("Categories") hint=t!("By number of families.")>{categories}</Panel>
                {guids}
            </div>
        </div>
    }
}

fn ranking(counts: &[ValueCount], href: impl Fn(String) -> String) -> AnyView {
    let Some(most) = counts.iter().map(|entry| entry.families).max() else {
        return view! { <p class="muted">{t!("None")}</p> }.into_any();
    };
    let entry = |ValueCount { value, families }| {
        let (href, title) = (href(value.clone()), value.clone());
        view! {
            <li>
                <a href=href title=title>
                    <span class="clip">{value}</span>
                    <span class="count">{count(families)}</span>
                    <Bar part=families whole=most />
                </a>
            </li>
        }
    };
    view! { <ol class="ranking">{counts.iter().cloned().map(entry).collect_view()}</ol> }.into_any()
}
