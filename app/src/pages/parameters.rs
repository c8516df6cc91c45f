//! Every parameter name in the library, with its kind and use.

mod aliases;
mod histogram;
mod shared;
mod values;

use std::sync::Arc;

use leptos::prelude::*;
use model::{
    browse::{Condition, LibraryFilter},
    kind::Kind,
    parameters::{ParameterFilter, ParameterPage, ParameterUse},
};

pub use self::{
    aliases::{Aliases, new_alias},
    shared::SharedParameters,
    values::Values,
};
use crate::{
    address::{self, use_query, use_query_or_default, with_query},
    api::load,
    components::{
        Badge, Bar, Empty, Heading, Loaded, PageTabs, Pager, Paging, Search, Select, Table, icon,
        number_heading, text_heading,
    },
    text::{count, counted},
};

const SHARED: &str = "/parameters/shared";
const ALIASES: &str = "/parameters/aliases";

#[component]
pub fn Parameters() -> impl IntoView {
    let asked = use_query::<ParameterFilter>();
    let filter = use_query_or_default::<ParameterFilter>();
    let page = load(
        move || asked.get(),
        |api, asked| async { api.parameters(asked?).await },
    );
    view! {
        <div class="narrow stack">
            <Heading title=t!("Parameters")>
                <Search
                    name="q"
                    label=t!("Search parameter names")
                    text=Signal::derive(move || filter.get().q)
                    href=move |q| href(ParameterFilter { q, page: None, ..filter.get() })
                />
                <Loaded data=page secondary=true let:page>
                    <Kinds filter kinds=page.kinds.clone() />
                </Loaded>
            </Heading>
            {tabs()}
            <Loaded data=page let:page><Names filter page /></Loaded>
        </div>
    }
}

fn tabs() -> impl IntoView {
    const PAGES: [(&str, &str); 3] = [
        ("/parameters", later!("Names")),
        (SHARED, later!("Shared")),
        (ALIASES, later!("Aliases")),
    ];
    view! { <PageTabs label=t!("Parameters") pages=&PAGES /> }
}

fn href(filter: ParameterFilter) -> String {
    with_query("/parameters", &filter)
}

/// The library, narrowed to the families that meet `condition` under its very name.
fn families_href(condition: Condition, category: Option<String>) -> String {
    let mut filter = LibraryFilter {
        category: category.into_iter().collect(),
        exact: true,
        ..Default::default()
    };
    filter.set_conditions(vec![condition]);
    with_query("/", &filter)
}

fn having(name: &str) -> Condition {
    Condition {
        param: name.to_owned(),
        ..Default::default()
    }
}

fn kind_names(usage: &ParameterUse) -> String {
    usage
        .kinds
        .iter()
        .map(Kind::as_str)
        .collect::<Vec<_>>()
        .join(", ")
}

#[component]
fn Kinds(filter: Memo<ParameterFilter>, kinds: Vec<Kind>) -> impl IntoView {
    let named = kinds
        .iter()
        .map(|kind| (kind.to_string(), kind.to_string()));
    let options = [(String::new(), t!("All kinds").into())]
        .into_iter()
        .chain(named)
        .collect();
    let base = move || {
        href(ParameterFilter {
            kind: String::new(),
            page: None,
            ..filter.get()
        })
    };
    view! { <Select name="kind" label=t!("Kind") options base /> }
}

#[component]
fn Names(filter: Memo<ParameterFilter>, page: Arc<ParameterPage>) -> impl IntoView {
    let Some(most) = page.parameters.iter().map(|usage| usage.families).max() else {
        let advice = if page.kinds.is_empty() {
            t!("Parameters appear here as families are uploaded.")
        } else {
            t!("Try a shorter part of the name, or another kind.")
        };
        return view! { <Empty icon=icon::SLIDERS title=t!("No parameters")><p>{advice}</p></Empty> }
            .into_any();
    };
    let head = vec![
        text_heading(t!("Name")),
        text_heading(t!("Kind")),
        number_heading(t!("Families")),
        number_heading(t!("Types")),
    ];
    let rows = page
        .parameters
        .iter()
        .map(|usage| row(usage, most))
        .collect_view();
    let paging = Paging::new(Some(page.page), page.page_size, page.total);
    view! {
        <p class="total" role="status">{counted(page.total, "name")}</p>
        <Table label=t!("Parameters") head>{rows}</Table>
        <Pager paging href=move |page| href(ParameterFilter { page, ..filter.get() }) />
    }
    .into_any()
}

fn row(usage: &ParameterUse, most: u64) -> impl IntoView + use<> {
    let english = (usage.alias.clone().or(usage.english_name.clone()))
        .map(|name| view! { <Badge text=name /> });
    view! {
        <tr>
            <th scope="row">
                <div class="badged">
                    <a href=address::parameter(&usage.name)>{usage.name.clone()}</a>
                    {english}
                </div>
            </th>
            <td class="muted">{kind_names(usage)}</td>
            <td class="number">
                <a class="measured" href=families_href(having(&usage.name), None)>
                    {count(usage.families)}
                    <Bar part=usage.families whole=most />
                </a>
            </td>
            <td class="number">{count(usage.types)}</td>
        </tr>
    }
}
