//! Making or editing a rule.

use std::collections::BTreeSet;

use leptos::prelude::*;
use model::{rule::Rule, site::Sites};
use web_sys::SubmitEvent;

use super::{
    PATH,
    fields::{Fields, Kind, UNITS},
    parameters::{Having, Scale},
    sentence::sentence,
};
use crate::{
    api::{Answer, Api, SiteNames, operation, problem},
    components::{Field, Notice, Panel, Refusal, Tone, choices, use_go, use_hydrated},
    session::Session,
    text::{slug, unused},
};

/// Picks out one of the form's texts.
type Text = fn(&mut Fields) -> &mut String;

#[component]
pub fn RuleForm(rule: Option<Rule>, sites: Sites) -> impl IntoView {
    let (title, hint) = match rule {
        Some(_) => (
            t!("Edit the rule"),
            Some(t!("Changing what it watches for starts its timers afresh.")),
        ),
        None => (t!("New rule"), None),
    };
    let fields =
        RwSignal::new(rule.map_or_else(|| Fields::blank(Session::current().units()), Fields::of));
    let (names, hydrated, go) = (SiteNames::new(&sites), use_hydrated(), use_go());
    let save = operation(save);
    Effect::new(move || {
        if let Some(Ok(_)) = save.value().get() {
            go.run((PATH.into(), true));
        }
    });
    let send = move |event: SubmitEvent| {
        event.prevent_default();
        if !save.pending().get_untracked() {
            save.dispatch(fields.get_untracked());
        }
    };
    let site = select(
        t!("Warehouse"),
        fields,
        |fields| &mut fields.site,
        names.options(),
    );
    let webhook = input(
        t!("Webhook"),
        fields,
        |fields| &mut fields.webhook,
        t!("Optional: a URL to post each alert to"),
    );
    let preview = move || match fields.read().rule() {
        Ok(rule) => sentence(&rule, &names),
        Err(missing) => missing.to_owned(),
    };
    view! {
        <Panel title hint=hint>
            <form method="post" on:submit=send>
                <fieldset class="rule stack bare" disabled=move || !hydrated.get()>
                    <div class="fields">
                        {input(t!("Name"), fields, |fields| &mut fields.name, t!("Such as Cold chain"))}
                        <KindField fields />
                        {site}
                    </div>
                    <Condition fields sites />
                    <div class="fields wide">{webhook}</div>
                    <p class="preview" role="status">{preview}</p>
                    <Refusal operation=save />
                    <div class="actions">
                        <button class="primary" aria-busy=move || save.pending().get().to_string()>
                            {t!("Save rule")}
                        </button>
                        <a class="button" href=PATH>{t!("Cancel")}</a>
                    </div>
                </fieldset>
            </form>
        </Panel>
    }
}

/// A new rule gets an id that no other has, since saving under an id replaces.
async fn save(api: Api, fields: Fields) -> Answer<Rule> {
    let incomplete = |missing| problem(400, t!("Incomplete rule"), missing);
    let mut rule = fields.rule().map_err(incomplete)?;
    if rule.id.is_empty() {
        let name = rule.name.get_or_insert(fields.kind.label().into());
        let stem = Some(slug(name)).filter(|stem| !stem.is_empty());
        let others = api.clone().rules().await?.rules;
        let is_taken = |id: &str| others.iter().any(|other| other.id == id);
        rule.id = unused(stem.as_deref().unwrap_or("rule"), is_taken);
    }
    api.put_rule(rule).await
}

#[component]
fn KindField(fields: RwSignal<Fields>) -> impl IntoView {
    let kinds = Kind::ALL.map(|kind| (kind.label(), kind.label().to_owned()));
    let change = move |event| {
        let label = event_target_value(&event);
        let kind = Kind::ALL.into_iter().find(|kind| kind.label() == label);
        fields.write().kind = kind.unwrap_or_default();
    };
    view! {
        <Field label=t!("Kind")>
            <select on:change=change>{choices(kinds, move || fields.read().kind.label())}</select>
        </Field>
    }
}

/// The fields that the chosen kind has.
#[component]
fn Condition(fields: RwSignal<Fields>, sites: Sites) -> impl IntoView {
    let kind = Memo::new(move |_| fields.read().kind);
    let sites = StoredValue::new(sites);
    let time = move || {
        let units = UNITS.map(|unit| (unit.name.to_owned(), t!(unit.plural).to_owned()));
        let amount = number(t!("For"), fields, |fields| &mut fields.amount);
        (
            amount,
            select(t!("Unit"), fields, |fields| &mut fields.unit, units.into()),
        )
    };
    let protection = move || {
        input(
            t!("Unless in a container of class"),
            fields,
            |fields| &mut fields.unless_in,
            t!("None protects it"),
        )
    };
    let adding_up = move || {
        let change = move |event| fields.write().cumulative = event_target_checked(&event);
        let checked = move || fields.read().cumulative;
        view! {
            <label class="check">
                <input type="checkbox" checked=checked prop:checked=checked on:change=change />
                {t!("Separate excursions add up")}
            </label>
        }
    };
    view! {
        <Show when=move || kind.get().is_on_tags()>
            <div class="fields">
                {input(t!("Class of tag"), fields, |fields| &mut fields.class, t!("Any"))}
                <Show when=move || kind.get() == Kind::Exposure>{protection()}</Show>
                <Show when=move || kind.get().has_zone()><ZoneField fields sites /></Show>
            </div>
            <Having fields />
        </Show>
        <Show when=move || kind.get() == Kind::Exposure>
            <div class="fields">
                {input(t!("Metric"), fields, |fields| &mut fields.metric, t!("As the sensors name it"))}
                {number(t!("Above"), fields, |fields| &mut fields.above)}
                {number(t!("Below"), fields, |fields| &mut fields.below)}
            </div>
            <div class="fields">
                <Scale fields />
                {input(t!("Upper limit from parameter"), fields, |it| &mut it.above_from, t!("Optional: a type's own limit"))}
                {input(t!("Lower limit from parameter"), fields, |it| &mut it.below_from, t!("Optional: a type's own limit"))}
            </div>
        </Show>
        <Show when=move || kind.get().has_time()>
            <div class="fields">
                {time()}
                <Show when=move || kind.get() == Kind::Exposure>{adding_up()}</Show>
            </div>
        </Show>
    }
}

/// It takes a zone that no site has yet, but says so.
#[component]
fn ZoneField(fields: RwSignal<Fields>, sites: StoredValue<Sites>) -> impl IntoView {
    let zones = Memo::new(move |_| {
        let (chosen, sites) = (fields.get().site, sites.read_value());
        let sites = sites.sites.iter().map(|summary| &summary.site);
        let sites = sites.filter(|site| chosen.is_empty() || site.id == chosen);
        BTreeSet::from_iter(
            sites
                .flat_map(|site| &site.zones)
                .map(|zone| zone.id.clone()),
        )
    });
    let offers = move || {
        let offer = |zone| view! { <option value=zone></option> };
        zones.get().into_iter().map(offer).collect_view()
    };
    let is_unknown = move || {
        let zone = fields.get().zone;
        !zone.trim().is_empty() && !zones.read().contains(zone.trim())
    };
    let placeholder = move || (fields.read().kind == Kind::Dwell).then_some(t!("Any"));
    let field = bound(fields, |fields| &mut fields.zone);
    view! {
        <Field label=t!("Zone")>{field.attr("list", "zones").attr("placeholder", placeholder)}</Field>
        <datalist id="zones">{offers}</datalist>
        <Show when=is_unknown><Notice tone=Tone::Warning>{t!("No zone has that name.")}</Notice></Show>
    }
}

fn input(label: &'static str, fields: RwSignal<Fields>, text: Text, hint: &'static str) -> AnyView {
    view! { <Field label>{bound(fields, text).attr("placeholder", hint)}</Field> }.into_any()
}

fn number(label: &'static str, fields: RwSignal<Fields>, text: Text) -> AnyView {
    let field = bound(fields, text)
        .attr("type", "number")
        .attr("step", "any");
    view! { <Field label>{field}</Field> }.into_any()
}

/// Only the field itself changes its text, so that flows one way.
fn bound(fields: RwSignal<Fields>, text: Text) -> impl IntoView {
    let value = text(&mut fields.get_untracked()).clone();
    let change = move |event| *text(&mut fields.write()) = event_target_value(&event);
    let again = value.clone();
    view! { <input value=value prop:value=again autocomplete="off" on:input=change /> }
}

fn select(
    label: &'static str,
    fields: RwSignal<Fields>,
    text: Text,
    mut options: Vec<(String, String)>,
) -> AnyView {
    let chosen = move || text(&mut fields.get()).clone();
    // Such as a site that is yet to be made.
    let first = untrack(chosen);
    if options.iter().all(|(value, _)| *value != first) {
        options.push((first.clone(), first));
    }
    let change = move |event| *text(&mut fields.write()) = event_target_value(&event);
    view! { <Field label><select on:change=change>{choices(options, chosen)}</select></Field> }
        .into_any()
}
