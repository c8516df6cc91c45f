//! The order of the answer's rows, and how many are kept.

use leptos::prelude::*;
use model::compose::{Composition, Output, Sort};

use super::{Step, draft::Draft, picker::Remove};
use crate::components::choices;

#[component]
pub fn Sorting(draft: Draft) -> impl IntoView {
    let length = draft.part(|it| it.sort.len());
    // Totals come last, and are what one most often sorts by.
    let next = draft.part(|it| {
        let is_free = |output: &Output| it.sort.iter().all(|sort| sort.by != *output);
        it.outputs().into_iter().rfind(is_free)
    });
    let add = move |_| {
        if let Some(by) = next.get_untracked() {
            let descending = matches!(by, Output::Total(_));
            draft.change(|it| it.sort.push(Sort { by, descending }));
        }
    };
    let limit = draft.part(|it| it.limit.map(|rows| rows.to_string()).unwrap_or_default());
    let set_limit = move |event| {
        draft.type_in(|it| it.limit = event_target_value(&event).parse().ok());
    };
    view! {
        <Step title=t!("Sort")>
            <For each=move || 0..length.get() key=|place| *place let:place><Key draft place /></For>
            <div class="tokens">
                <button type="button" class="small" hidden=move || next.read().is_none() on:click=add>
                    {t!("Add a sort")}
                </button>
                <label class="limit end">
                    {t!("Rows to keep")}
                    <input
                        type="number"
                        min="1"
                        placeholder=t!("all")
                        value=limit.get_untracked()
                        prop:value=limit
                        on:input=set_limit
                    />
                </label>
            </div>
        </Step>
    }
}

#[component]
fn Key(draft: Draft, place: usize) -> impl IntoView {
    let (outputs, units) = (draft.part(Composition::outputs), draft.part(|it| it.units));
    let chosen = draft.part(move |it| {
        let by = &it.sort.get(place)?.by;
        it.outputs().iter().position(|output| output == by)
    });
    let descending = draft.part(move |it| it.sort.get(place).is_some_and(|it| it.descending));
    let columns = move || {
        let headings = outputs.get().into_iter().map(|it| it.heading(units.get()));
        choices(headings.enumerate(), move || chosen.get().unwrap_or(0))
    };
    let set_column = move |event| {
        let by = outputs.read()[event_target_value(&event).parse().unwrap_or(0)].clone();
        draft.change(|it| it.sort[place].by = by);
    };
    let directions = [(false, "ascending".into()), (true, "descending".into())];
    let set_direction = move |event| {
        draft.change(|it| it.sort[place].descending = event_target_value(&event) == "true");
    };
    let on_remove = move || draft.change(|it| drop(it.sort.remove(place)));
    view! {
        <div class="clause">
            <div>
                <select aria-label=t!("Sort by") on:change=set_column>{columns}</select>
                <select aria-label=t!("Direction") on:change=set_direction>
                    {choices(directions, move || descending.get())}
                </select>
            </div>
            <Remove what=t!("this sort") on_remove />
        </div>
    }
}
