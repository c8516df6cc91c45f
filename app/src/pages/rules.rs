//! The rules that raise alerts.

mod fields;
mod form;
mod parameters;
mod sentence;

use std::sync::Arc;

use leptos::prelude::*;
use model::{
    alert::{AlertFilter, AlertState},
    people::Permission,
    rule::Rule,
    site::Sites,
};
use serde::Deserialize;

use self::{form::RuleForm, sentence::sentence};
use super::alerts::AlertTabs;
use crate::{
    address::{use_query_or_default, with_query},
    api::{Operation, SiteNames, load, operation},
    components::{Badge, Confirmed, Empty, Heading, Icon, Loaded, Notice, Refusal, Tone, icon},
    session::Session,
};

const PATH: &str = "/alerts/rules";

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
struct Shown {
    new: bool,
    /// The id of the rule in the form.
    edit: Option<String>,
}

#[component]
pub fn Rules() -> impl IntoView {
    let shown = use_query_or_default::<Shown>();
    let delete = operation(|api, id| api.delete_rule(id));
    // A form opens on the rule as it now is, and the list shows what the form saved.
    let known = load(
        move || (shown.get(), delete.version().get()),
        |api, (shown, _)| async move {
            let (rules, sites) = futures::try_join!(api.clone().rules(), api.sites())?;
            Ok((rules.rules, sites, shown.new, shown.edit))
        },
    );
    let may_edit = Session::current().may(Permission::Supervise);
    let content = move |known: Arc<(Vec<Rule>, Sites, bool, Option<String>)>| {
        let (rules, sites, new, edit) = Arc::unwrap_or_clone(known);
        let rule = rules.iter().find(|rule| Some(&rule.id) == edit.as_ref());
        if may_edit && (new || rule.is_some()) {
            return view! { <RuleForm rule=rule.cloned() sites /> }.into_any();
        }
        let gone = (edit.is_some() && rule.is_none()).then(
            || view! { <Notice tone=Tone::Warning>{t!("That rule no longer exists.")}</Notice> },
        );
        view! { {gone} {list(&rules, &SiteNames::new(&sites), delete)} }.into_any()
    };
    view! {
        <Heading title=t!("Alerts")>
            <Show when=move || may_edit && shown.get() == Shown::default()>
                {new_rule("button end")}
            </Show>
        </Heading>
        <AlertTabs rules=true />
        <div class="stack">
            <Refusal operation=delete />
            <Loaded data=known children=content />
        </div>
    }
}

pub fn rule_name(rule: &Rule) -> String {
    let name = rule.name.as_ref().filter(|name| !name.is_empty());
    name.unwrap_or(&rule.id).clone()
}

fn new_rule(class: &'static str) -> impl IntoView {
    let href = with_query(PATH, &[("new", true)]);
    view! { <a class=class href=href><Icon path=icon::PLUS />{t!("New rule")}</a> }
}

fn list(rules: &[Rule], names: &SiteNames, delete: Operation<String, ()>) -> AnyView {
    let may_edit = Session::current().may(Permission::Supervise);
    if rules.is_empty() {
        return view! {
            <Empty icon=icon::BELL title=t!("There are no rules yet")>
                <p>{t!("A rule says what raises an alert, such as frozen goods left in the warm.")}</p>
                {may_edit.then(|| new_rule("button primary"))}
                {(!may_edit).then(|| view! { <p>{t!("Ask a supervisor to make one.")}</p> })}
            </Empty>
        }
        .into_any();
    }
    let line = |rule: &Rule| {
        let filter = AlertFilter {
            state: AlertState::All,
            rule: Some(rule.id.clone()),
            ..Default::default()
        };
        let webhook = (rule.webhook.as_ref()).map(|_| view! { <Badge text=t!("Webhook") /> });
        view! {
            <li>
                <div>
                    <h2>{rule_name(rule)} " " {webhook}</h2>
                    <p class="muted">{sentence(rule, names)}</p>
                </div>
                <div class="actions">
                    <a class="button small" href=with_query("/alerts", &filter)>{t!("Its alerts")}</a>
                    {may_edit.then(|| changes(rule, delete))}
                </div>
            </li>
        }
    };
    let lines = rules.iter().map(line).collect_view();
    view! { <ul class="rules" aria-label=t!("Rules")>{lines}</ul> }.into_any()
}

fn changes(rule: &Rule, delete: Operation<String, ()>) -> impl IntoView + use<> {
    let id = rule.id.clone();
    let href = with_query(PATH, &[("edit", &id)]);
    let question = t!(
        "Delete “{name}”? Its open alerts will clear.",
        name = rule_name(rule)
    );
    view! {
        <a class="button small" href=href>{t!("Edit")}</a>
        <Confirmed question on_yes=move || drop(delete.dispatch(id.clone())) />
    }
}
