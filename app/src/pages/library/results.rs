//! The families that pass the filter, as pictures or as a table.

use std::sync::Arc;

use leptos::prelude::*;
use model::{
    browse::{FamilySummary, LibraryPage, LibrarySort},
    people::Permission,
};

use super::{
    selection::tick_box,
    state::{Layout, State},
};
use crate::{
    address,
    components::{Badge, Empty, Icon, Pager, Paging, Table, Thumbnail, Tone, icon, text_heading},
    session::Session,
    text::{count, counted},
};

#[component]
pub fn Results(state: State, page: Arc<LibraryPage>) -> impl IntoView {
    if page.families.is_empty() {
        let bare = page.library_total == 0 && !state.filter.read_untracked().retired;
        return if bare {
            EmptyLibrary().into_any()
        } else {
            view! { <NoMatch state /> }.into_any()
        };
    }
    let paging = Paging::new(Some(page.page), page.page_size, page.total);
    let families = move || {
        let families = page.families.iter().cloned();
        let to_stock = state.filter.read().in_stock;
        match state.layout.get() {
            Layout::Pictures => {
                let cards = families
                    .map(|family| view! { <Card family to_stock /> })
                    .collect_view();
                view! { <ul class="cards">{cards}</ul> }.into_any()
            }
            Layout::Table => {
                let rows = families
                    .map(|family| view! { <Row family /> })
                    .collect_view();
                view! { <Table label=t!("Families") head=head(state)>{rows}</Table> }.into_any()
            }
        }
    };
    view! {
        {families}
        <Pager paging href=move |page| state.href(|filter| filter.page = page) />
    }
    .into_any()
}

#[component]
fn EmptyLibrary() -> impl IntoView {
    let next = if Session::current().may(Permission::EditLibrary) {
        view! {
            <p>{t!("Drop in a folder of Revit families, and search inside them all.")}</p>
            <a class="button primary" href="/upload">{t!("Upload families")}</a>
        }
        .into_any()
    } else {
        view! { <p>{t!("Ask a librarian or an admin to upload some families.")}</p> }.into_any()
    };
    view! { <Empty icon=icon::CUBE title=t!("The library is empty")>{next}</Empty> }
}

#[component]
fn NoMatch(state: State) -> impl IntoView {
    view! {
        <Empty icon=icon::SEARCH title=t!("No family matches")>
            <p>{t!("Remove a filter, or try fewer words.")}</p>
            <a class="button" href=move || state.href_unfiltered()>{t!("Show all families")}</a>
        </Empty>
    }
}

#[component]
fn Card(family: FamilySummary, to_stock: bool) -> impl IntoView {
    let FamilySummary {
        id,
        revision,
        name,
        category,
        revit_version,
        ..
    } = family;
    let category = category.unwrap_or_else(|| t!("No category").into());
    let types = match family.type_count {
        0 => t!("No types listed").into(),
        number => counted(number, "type"),
    };
    let title = format!("{name}\n{}", family.collection);
    let href = if to_stock {
        address::family_stock(id)
    } else {
        address::family(id)
    };
    view! {
        <li>
            <a class="card" href=href title=title>
                <Thumbnail id revision exists=family.has_thumbnail />
                {family.template.then(|| view! { <Badge text=t!("Template") /> })}
                {in_stock(family.on_hand)}
                <strong>{breakable(&name)}</strong>
                <span class="clip muted">{category}</span>
                <span class="card-foot">
                    <span>{types}</span>
                    <Release revit_version />
                </span>
            </a>
            {tick_box(id, &name)}
        </li>
    }
}

fn in_stock(on_hand: u64) -> Option<impl IntoView> {
    (on_hand > 0)
        .then(|| view! { <Badge tone=Tone::Good text=t!("{on_hand} in stock", on_hand = count(on_hand)) /> })
}

/// A browser would break a path, or a name that has underscores for spaces, in mid-word.
fn breakable(name: &str) -> impl IntoView + use<> {
    let part = |part: &str| view! { {part.to_owned()} <wbr /> };
    name.split_inclusive(['_', '/']).map(part).collect_view()
}

fn head(state: State) -> Vec<AnyView> {
    let sorting = move |label: &'static str, sort: LibrarySort| {
        let numeric = matches!(sort, LibrarySort::RevitVersion | LibrarySort::Types);
        let direction = if numeric { "descending" } else { "ascending" };
        let sorted = move || (state.filter.read().sort == Some(sort)).then_some(direction);
        let href = move || state.href(|filter| filter.sort = Some(sort));
        view! {
            <th scope="col" class:number=numeric aria-sort=sorted><a href=href>{label}</a></th>
        }
        .into_any()
    };
    vec![
        sorting(t!("Family"), LibrarySort::Name),
        sorting(t!("Category"), LibrarySort::Category),
        sorting(t!("Collection"), LibrarySort::Collection),
        text_heading(t!("Manufacturer")),
        sorting("Revit", LibrarySort::RevitVersion),
        sorting(t!("Types"), LibrarySort::Types),
    ]
}

#[component]
fn Row(family: FamilySummary) -> impl IntoView {
    let FamilySummary {
        id,
        revision,
        name,
        revit_version,
        ..
    } = family;
    let stock = in_stock(family.on_hand)
        .map(|badge| view! { <a class="under-name" href=address::family_stock(id)>{badge}</a> });
    view! {
        <tr>
            <th scope="row">
                <div class="pictured">
                    {tick_box(id, &name)}
                    <div>
                        <a class="pictured" href=address::family(id)>
                            <Thumbnail id revision exists=family.has_thumbnail />
                            <span>{breakable(&name)}</span>
                            {family.template.then(|| view! { <Badge text=t!("Template") /> })}
                        </a>
                        {stock}
                    </div>
                </div>
            </th>
            <td>{family.category}</td>
            <td>{breakable(&family.collection)}</td>
            <td>{family.manufacturers.join(", ")}</td>
            <td class="number"><Release revit_version /></td>
            <td class="number">{count(family.type_count)}</td>
        </tr>
    }
}

#[component]
fn Release(revit_version: Option<u16>) -> impl IntoView {
    let mark = Session::current().too_old_for(revit_version).map(|own| {
        let words = t!("Needs a newer Revit than {own}", own);
        let label = words.clone();
        view! { <span role="img" aria-label=label title=words><Icon path=icon::ALERT /></span> }
    });
    let too_new = mark.is_some();
    view! { <span class="release" class:too-new=too_new>{mark}{revit_version}</span> }
}
