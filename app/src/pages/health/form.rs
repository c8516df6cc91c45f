//! Writing a standard.

use leptos::prelude::*;
use model::{
    browse::{Facet, LibraryPage},
    standard::Standard,
    units::UnitSystem,
};
use serde::Deserialize;

use super::STANDARDS;
use crate::{
    api::{Answer, Api, Operation},
    components::{ApiForm, Field, LinesField, Panel},
    text::{slug, unused},
};

#[derive(Clone, Deserialize)]
pub struct Typed {
    /// Empty for a new one.
    id: String,
    category: String,
    collection: String,
    parameter: String,
    /// One on each line.
    one_of: String,
    min: String,
    max: String,
    units: UnitSystem,
}

/// A new standard gets an id that no other has, since saving under an id replaces.
pub async fn save(api: Api, typed: Typed) -> Answer<Standard> {
    let Typed {
        mut id,
        category,
        collection,
        parameter,
        one_of,
        min,
        max,
        units,
    } = typed;
    if id.is_empty() {
        let others = api.clone().standards().await?.standards;
        let stem = Some(slug(&format!("{category} {parameter}"))).filter(|stem| !stem.is_empty());
        id = unused(stem.as_deref().unwrap_or("standard"), |id| {
            others.iter().any(|it| it.standard.id == id)
        });
    }
    let one_of = one_of.lines().map(String::from).collect();
    api.put_standard(Standard {
        id,
        category,
        collection,
        parameter,
        one_of,
        min,
        max,
        units,
    })
    .await
}

/// It offers the categories and collections in `library`.
pub fn form(
    standard: Standard,
    library: &LibraryPage,
    save: Operation<Typed, Standard>,
) -> AnyView {
    let title = if standard.id.is_empty() {
        t!("New standard")
    } else {
        t!("Edit the standard")
    };
    let (units, hint) = match standard.units {
        UnitSystem::Metric => ("metric", t!("Such as 900 mm")),
        UnitSystem::Imperial => ("imperial", t!("Such as 3' 0\"")),
    };
    let offers = |id: &'static str, facet| {
        let values = library
            .facets
            .iter()
            .filter(|it| it.facet == facet)
            .flat_map(|it| &it.values);
        let options = values.map(|it| view! { <option value=it.value.clone()></option> });
        view! { <datalist id=id>{options.collect_view()}</datalist> }
    };
    let offers = [
        offers("category", Facet::Category),
        offers("collection", Facet::Collection),
    ];
    let place = |label, name: &'static str, value: String| {
        view! { <Field label><input name=name value=value list=name placeholder=t!("Any") autocomplete="off" /></Field> }
    };
    let bound = move |label, name: &'static str, value: String| {
        view! { <Field label><input name=name value=value placeholder=hint autocomplete="off" /></Field> }
    };
    view! {
        <Panel title hint=t!("Every type that it covers must have a value for the parameter, under that name or an alias.")>
            <div class="standard">
                <ApiForm operation=save submit=t!("Save standard") keep=true>
                    {place(t!("Category"), "category", standard.category)}
                    {place(t!("Collection"), "collection", standard.collection)}
                    <Field label=t!("Parameter")><input name="parameter" value=standard.parameter required placeholder=t!("Such as Fire Rating") autocomplete="off" /></Field>
                    <LinesField label=t!("Allowed values") name="one_of" lines=standard.one_of placeholder=t!("One on each line, or empty for any") />
                    {bound(t!("At least"), "min", standard.min)}
                    {bound(t!("At most"), "max", standard.max)}
                    <input type="hidden" name="id" value=standard.id />
                    <input type="hidden" name="units" value=units />
                </ApiForm>
            </div>
            {offers}
            <a href=STANDARDS>{t!("Cancel")}</a>
        </Panel>
    }
    .into_any()
}
