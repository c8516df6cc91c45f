//! The answer's columns: fields of each type, or totals for each group.

use leptos::prelude::*;
use model::compose::{Composition, Field, Function, Origin, Shape, Total};

use super::{
    Step,
    draft::Draft,
    picker::{FieldPicker, Remove, Token},
};
use crate::components::choices;

#[component]
pub fn Columns(draft: Draft) -> impl IntoView {
    let (is_summary, fields) = (
        draft.part(Composition::is_summary),
        draft.part(|it| it.columns.clone()),
    );
    let instead = || view! { <p class="hint">{t!("The groups and totals below.")}</p> };
    view! {
        <Step title=t!("Show")>
            <Show when=move || !is_summary.get() fallback=instead>
                <Fields draft fields label=t!("Add a column") list=|it| &mut it.columns />
            </Show>
        </Step>
    }
}

#[component]
pub fn Summary(draft: Draft) -> impl IntoView {
    let (fields, totals) = (
        draft.part(|it| it.groups.clone()),
        draft.part(|it| it.totals.clone()),
    );
    let counting = move |(function, label): (Function, &'static str)| {
        let is_there = move || totals.read().contains(&Total::count(function));
        let add = move |_| draft.change(|it| it.totals.push(Total::count(function)));
        view! { <button type="button" class="small" hidden=is_there on:click=add>{label}</button> }
    };
    let counts = [
        (Function::Types, t!("Count types")),
        (Function::Families, t!("Count families")),
    ];
    let add = move |field: Field| {
        let function = Function::fitting(field.shape())[0];
        let field = Some(field);
        draft.change(|it| it.totals.push(Total { function, field }));
    };
    let listed = move || {
        let row = |(place, total)| view! { <Totalled draft place total /> };
        totals.get().into_iter().enumerate().map(row).collect_view()
    };
    view! {
        <Step title=t!("Group by")>
            <Fields draft fields label=t!("Add a group|of rows") list=|it| &mut it.groups />
        </Step>
        <Step title=t!("Total")>
            <div class="tokens">
                {listed}
                {counts.map(counting)}
                <FieldPicker draft label=t!("Add a sum or average") offers=can_total on_pick=add />
            </div>
        </Step>
    }
}

fn can_total(field: &Field) -> bool {
    matches!(field.shape(), Shape::Quantity | Shape::Day)
}

#[component]
fn Fields(
    draft: Draft,
    fields: Memo<Vec<Field>>,
    label: &'static str,
    list: fn(&mut Composition) -> &mut Vec<Field>,
) -> impl IntoView {
    let token = move |field: Field| {
        let text = field.label().to_owned();
        let on_remove = move || draft.change(|it| list(it).retain(|other| *other != field));
        view! { <Token text on_remove /> }
    };
    let offers =
        move |field: &Field| field.origin != Origin::Material && !fields.read().contains(field);
    let add = move |field| {
        draft.change(|it| {
            list(it).push(field);
            // A group is asked for in order to count something.
            if it.groups.len() == 1 && it.totals.is_empty() {
                it.totals.push(Total::count(Function::Types));
            }
        });
    };
    view! {
        <div class="tokens">
            {move || fields.get().into_iter().map(token).collect_view()}
            <FieldPicker draft label offers on_pick=add />
        </div>
    }
}

#[component]
fn Totalled(draft: Draft, place: usize, total: Total) -> impl IntoView {
    let on_remove = move || draft.change(|it| drop(it.totals.remove(place)));
    let Some(field) = &total.field else {
        return view! { <Token text=total.label() on_remove /> }.into_any();
    };
    let fitting = Function::fitting(field.shape());
    let chosen = fitting.iter().position(|it| *it == total.function);
    let labels = fitting.iter().map(|it| t!(it.label()).to_owned());
    let options = choices(labels.enumerate(), move || chosen.unwrap_or_default());
    let choose = move |event| {
        let function = fitting[event_target_value(&event).parse().unwrap_or(0)];
        draft.change(|it| it.totals[place].function = function);
    };
    view! {
        <span class="token">
            <select aria-label=t!("Total of {label}", label = field.label()) on:change=choose>{options}</select>
            <span class="clip">{field.label().to_owned()}</span>
            <Remove what=total.label() on_remove />
        </span>
    }
    .into_any()
}
