//! The part of a rule's form that draws on the library.

use leptos::prelude::*;
use model::{browse::Condition, rule::MAX_CONDITIONS, units::UnitSystem};

use super::fields::Fields;
use crate::components::{Field, Icon, choices, icon};

#[component]
pub fn Having(fields: RwSignal<Fields>) -> impl IntoView {
    let rows = Memo::new(move |_| fields.read().having.len());
    let add = move |_| fields.write().having.push(Condition::default());
    view! {
        {move || (0..rows.get()).map(|place| condition(fields, place)).collect_view()}
        <div>
            <button type="button" class="small" hidden={move || rows.get() >= MAX_CONDITIONS} on:click=add>
                <Icon path=icon::PLUS />{t!("Choose by a parameter of its type")}
            </button>
        </div>
    }
}

fn condition(fields: RwSignal<Fields>, place: usize) -> impl IntoView {
    let input = move |label, text: fn(&mut Condition) -> &mut String| {
        let value = move || {
            fields
                .get()
                .having
                .get_mut(place)
                .map(|it| text(it).clone())
                .unwrap_or_default()
        };
        let change =
            move |event| *text(&mut fields.write().having[place]) = event_target_value(&event);
        view! { <Field label><input value=value prop:value=value autocomplete="off" on:input=change /></Field> }
    };
    let remove = move |_| drop(fields.write().having.remove(place));
    view! {
        <div class="having" role="group" aria-label=t!("Condition {number}", number = place + 1)>
            {input(t!("Parameter"), |it| &mut it.param)}
            {input(t!("Equals"), |it| &mut it.is)}
            {input(t!("At least"), |it| &mut it.min)}
            {input(t!("At most"), |it| &mut it.max)}
            <button type="button" class="quiet square" aria-label=t!("Remove the condition") on:click=remove>
                <Icon path=icon::CLOSE />
            </button>
        </div>
    }
}

/// Sensors do not say their unit, and a parameter's value must be compared in it.
#[component]
pub fn Scale(fields: RwSignal<Fields>) -> impl IntoView {
    let is_imperial = move || fields.read().units == UnitSystem::Imperial;
    let options = [
        (false, t!("Metric: °C, mm").into()),
        (true, t!("Imperial: °F, inches").into()),
    ];
    let change = move |event| {
        let is_imperial = event_target_value(&event) == "true";
        fields.write().units = if is_imperial {
            UnitSystem::Imperial
        } else {
            UnitSystem::Metric
        };
    };
    view! { <Field label=t!("Sensors' units")><select on:change=change>{choices(options, is_imperial)}</select></Field> }
}
