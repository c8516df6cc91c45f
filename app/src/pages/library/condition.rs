//! The form that adds a condition on any parameter, with suggestions from the library.

use leptos::prelude::*;
use model::{
    browse::{Condition, LibraryFilter},
    kind::Kind,
    parameters::{ParameterFilter, ParameterName, ParameterUse},
    units::{self, UnitSystem},
};
use web_sys::{HtmlFormElement, SubmitEvent};

use super::state::State;
use crate::{
    api::fetched,
    components::{AddressForm, read_form, use_go},
    session::Session,
    text::counted,
};

#[component]
pub fn NewCondition(state: State) -> impl IntoView {
    let system = Session::current().units();
    let go = use_go();
    let typed = RwSignal::new(None::<String>);
    let Suggestions {
        names,
        kind,
        values,
    } = Suggestions::new(state, typed);

    let add = move |event: &SubmitEvent| {
        let mut conditions = read_form::<LibraryFilter>(event)
            .unwrap_or_default()
            .conditions();
        if let (Some(added), Some(kind)) = (conditions.last_mut(), kind.get_untracked()) {
            spell_out_units(added, &kind, system);
        }
        go.run((
            untrack(|| state.href(|filter| filter.set_conditions(conditions))),
            false,
        ));
        event_target::<HtmlFormElement>(event).reset();
        typed.set(None);
    };
    // With the lists made equally long, the form's own fields line up as one more condition.
    let base = move || state.href(|filter| filter.set_conditions(filter.conditions()));
    let has_range = move || kind.get().is_none_or(|kind| is_quantity(&kind));
    let unit = move || units::display_unit(&kind.get()?, system);
    let bound = move |name: &'static str, label: &'static str, list: Option<&'static str>| {
        let hint =
            move || unit().map_or(label.into(), |unit| format!("{label} ({})", unit.symbol()));
        view! { <input name=name list=list aria-label=label placeholder=hint autocomplete="off" /> }
    };
    let note = move |text| typed.set(Some(text));

    view! {
        <section class="facet condition" aria-label=t!("Parameter")>
            <h2>{t!("Parameter")}</h2>
            <AddressForm base on_submit=add>
                <input
                    name="param"
                    list="parameter-names"
                    aria-label=t!("Parameter name")
                    placeholder=t!("Name, such as Width")
                    autocomplete="off"
                    required
                    on:focus=move |event| note(event_target_value(&event))
                    on:input=move |event| note(event_target_value(&event))
                />
                {bound("is", t!("Equals"), Some("parameter-values"))}
                <div class="range" hidden=move || !has_range()>
                    {bound("min", t!("At least"), None)}
                    {bound("max", t!("At most"), None)}
                </div>
                <button>{t!("Add condition")}</button>
            </AddressForm>
            <datalist id="parameter-names">{move || options(names.get())}</datalist>
            <datalist id="parameter-values">{move || options(values.get())}</datalist>
        </section>
    }
}

/// A value to offer, and a note about it.
type Suggestion = (String, String);

/// Nothing is fetched until the form is first used. If a fetch fails there are no suggestions, and
/// the form works without them.
struct Suggestions {
    names: Signal<Vec<Suggestion>>,
    /// The kind of the parameter whose whole name is typed.
    kind: Memo<Option<Kind>>,
    values: Signal<Vec<Suggestion>>,
}

impl Suggestions {
    fn new(state: State, typed: RwSignal<Option<String>>) -> Self {
        let matches = fetched(move |api| {
            let q = typed.get()?.trim().to_owned();
            let category = state.filter.read().category.clone();
            Some(api.parameters(ParameterFilter {
                q,
                category,
                ..Default::default()
            }))
        });
        let named = Memo::new(move |_| {
            let (typed, matches) = (typed.get()?, matches.get()?);
            matches
                .parameters
                .iter()
                .find(|usage| usage.name == typed.trim())
                .cloned()
        });
        let values = fetched(move |api| {
            Some(api.parameter_values(ParameterName {
                name: named.get()?.name,
                units: None,
            }))
        });
        Self {
            names: Signal::derive(move || {
                matches
                    .get()
                    .iter()
                    .flat_map(|page| &page.parameters)
                    .map(suggest_name)
                    .collect()
            }),
            kind: Memo::new(move |_| named.get()?.kinds.first().cloned()),
            values: Signal::derive(move || {
                let values = values.get();
                let commonest = values.iter().flat_map(|values| &values.commonest);
                commonest
                    .map(|common| (common.value.clone(), counted(common.families, "family")))
                    .collect()
            }),
        }
    }
}

fn suggest_name(usage: &ParameterUse) -> Suggestion {
    let english = usage.english_name.iter().cloned();
    let kind = usage.kinds.first().map(Kind::to_string);
    let note: Vec<_> = english
        .chain(kind)
        .chain([counted(usage.families, "family")])
        .collect();
    (usage.name.clone(), note.join(" · "))
}

fn options(suggestions: Vec<Suggestion>) -> impl IntoView {
    let option = |(value, note)| view! { <option value=value label=note></option> };
    suggestions.into_iter().map(option).collect_view()
}

fn is_quantity(kind: &Kind) -> bool {
    kind.is_numeric() && *kind != Kind::Boolean
}

/// Gives bare numbers their unit, so that the address means the same to a colleague who works in
/// other units. What cannot be read is left for the server to explain.
fn spell_out_units(condition: &mut Condition, kind: &Kind, system: UnitSystem) {
    if !is_quantity(kind) {
        condition.min.clear();
        condition.max.clear();
        return;
    }
    for text in [&mut condition.is, &mut condition.min, &mut condition.max] {
        let bare = text
            .chars()
            .all(|letter| letter.is_ascii_digit() || " .,/-".contains(letter));
        if bare && let Ok(si) = units::parse_typed(kind, text, system) {
            *text = units::format_exact(kind, si, system);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(system: UnitSystem, typed: &str, expected: &str) {
        let mut condition = Condition {
            min: typed.into(),
            ..Default::default()
        };
        spell_out_units(&mut condition, &Kind::Length, system);
        assert_eq!(
            condition,
            Condition {
                min: expected.into(),
                ..Default::default()
            }
        );
    }

    #[test]
    fn only_bare_numbers_are_given_a_unit() {
        check(UnitSystem::Metric, "900", "900 mm");
        check(UnitSystem::Imperial, "36", "3' - 0\"");
        check(UnitSystem::Metric, "3'", "3'");
        check(UnitSystem::Metric, "wide", "wide");
    }
}
