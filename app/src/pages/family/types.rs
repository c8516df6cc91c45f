//! A family's types against its parameters.

use std::sync::Arc;

use leptos::prelude::*;
use model::{
    family::{Parameter, StoredFamily},
    kind::Kind,
    units::UnitSystem,
};

use super::{
    grid::{Grid, Row},
    state::{Shown, State},
};
use crate::{
    address,
    components::{
        Choice, Empty, Pager, Paging, Panel, Search, Table, icon, text_heading,
        value::{self, about, provenance, readable},
    },
    session::Session,
};

/// Keeps a page quick to draw, however many types and parameters a family has.
const CELLS_PER_PAGE: usize = 5_000;
const MAX_TYPES_PER_PAGE: usize = 200;

const UNLISTED: &str =
    later!("Instance parameters and formulas are not in a Revit file's listing.");
const INHERITED: &str = later!(
    "The type catalog does not set values marked †, so they come from another \
    type. Revit may compute different ones."
);

#[component]
pub fn Types(state: State, stored: Arc<StoredFamily>) -> impl IntoView {
    if stored.family.types.is_empty() {
        return view! {
            <Empty icon=icon::ROWS title=t!("This family lists no types")>
                <p>{t!("If it has some, save it from a recent Revit and upload it again.")}</p>
            </Empty>
        }
        .into_any();
    }
    let (several, from_revit) = (stored.family.types.len() > 1, stored.original.is_some());
    let first_two = stored.family.types.iter().take(2);
    let comparison = address::comparison(first_two.map(|it| (stored.id, it.name.clone())));
    view! { <Controls state several from_revit comparison /> {move || values(state, &stored)} }
        .into_any()
}

#[component]
fn Controls(state: State, several: bool, from_revit: bool, comparison: String) -> impl IntoView {
    let choice = move |all, label: &'static str| {
        let href = move || state.href(|shown| shown.all = all);
        view! { <Choice href chosen=move || state.shown().all == all>{label}</Choice> }
    };
    let columns = several.then(|| {
        view! {
            <nav class="segments" aria-label=t!("Columns")>
                {choice(false, t!("What differs"))}
                {choice(true, t!("All parameters"))}
            </nav>
            <a class="button" href=comparison>{t!("Compare types")}</a>
        }
    });
    view! {
        <div class="toolbar">
            <Search
                name="find"
                label=t!("Find a type or parameter")
                text=Signal::derive(move || state.shown().find)
                href=move |find| state.href(|shown| shown.find = find)
            />
            {columns}
            {from_revit.then(|| view! { <p class="hint">{t!(UNLISTED)}</p> })}
        </div>
    }
}

fn values(state: State, stored: &StoredFamily) -> AnyView {
    let shown = state.shown();
    let system = Session::current().units();
    let grid = Grid::new(&stored.family.types, &shown);
    if grid.rows.is_empty() {
        return view! {
            <Empty icon=icon::SEARCH title=t!("No type or parameter has that name")>
                <p>{t!("Try a shorter part of the name.")}</p>
            </Empty>
        }
        .into_any();
    }

    let only_type = match &*stored.family.types {
        [only] if !grid.same.is_empty() => Some(t!("Type “{name}”", name = only.name)),
        _ => None,
    };
    let table = only_type
        .is_none()
        .then(|| table(state, &shown, &grid, system));
    let title = only_type.unwrap_or_else(|| t!("The same in every type").into());
    let (inherited, own): (Vec<_>, Vec<_>) = grid.same.iter().partition(|value| value.inherited);
    view! {
        {table}
        {list(title, None, &own, system)}
        {list(t!("Inherited").into(), Some(t!(INHERITED)), &inherited, system)}
    }
    .into_any()
}

fn list(
    title: String,
    hint: Option<&'static str>,
    values: &[&Parameter],
    system: UnitSystem,
) -> Option<impl IntoView + use<>> {
    let entries = value::list(values.iter().copied(), system);
    (!values.is_empty()).then(|| view! { <Panel title hint>{entries}</Panel> })
}

fn table(state: State, shown: &Shown, grid: &Grid, system: UnitSystem) -> AnyView {
    let page_size = (CELLS_PER_PAGE / (grid.columns.len() + 1)).clamp(1, MAX_TYPES_PER_PAGE);
    let paging = Paging::new(shown.page, page_size as u32, grid.rows.len() as u64);
    let headings = grid
        .columns
        .iter()
        .map(|column| heading(state, shown, column));
    let head = [text_heading(t!("Type"))]
        .into_iter()
        .chain(headings)
        .collect();
    let row = |row: &Row| {
        let cells = grid
            .columns
            .iter()
            .map(|column| cell(row.value(&column.name), system));
        view! { <tr><th scope="row">{row.name.to_owned()}</th>{cells.collect_view()}</tr> }
    };
    let inherits = grid.columns.iter().any(|column| column.inherited);
    let rows = paging.of(&grid.rows).map(row).collect_view();
    view! {
        <div class="grid scrolling"><Table label=t!("Types") head>{rows}</Table></div>
        {inherits.then(|| view! { <p class="hint">{t!(INHERITED)}</p> })}
        <Pager paging href=move |page| state.href(|shown| shown.page = page) />
    }
    .into_any()
}

fn heading(state: State, shown: &Shown, column: &Parameter) -> AnyView {
    let sorted = shown.sort == column.name;
    let direction = if shown.descending {
        "descending"
    } else {
        "ascending"
    };
    let href = state.href(|next| {
        next.sort = column.name.clone();
        next.descending = sorted && !shown.descending;
    });
    view! {
        <th scope="col" class:number=is_figure(column) aria-sort=sorted.then_some(direction)>
            <a href=href title=about(column) data-noscroll>{column.name.clone()}</a>
        </th>
    }
    .into_any()
}

fn cell(value: Option<&Parameter>, system: UnitSystem) -> impl IntoView + use<> {
    let class = value.map(|value| match (is_figure(value), value.inherited) {
        (true, true) => "number inherited",
        (true, false) => "number",
        (false, true) => "inherited",
        (false, false) => "",
    });
    let text = value.map(|value| readable(value, system));
    view! { <td class=class title=value.map(provenance)>{text}</td> }
}

fn is_figure(value: &Parameter) -> bool {
    value.kind.is_numeric() && value.kind != Kind::Boolean
}
