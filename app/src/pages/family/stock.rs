//! A family's goods: how many of each type are on hand, and where.

use std::sync::Arc;

use leptos::prelude::*;
use model::{
    family::Family,
    link::NewLink,
    people::Permission,
    stock::{FamilyStock, TypeStock, total},
};

use super::state::State;
use crate::{
    api::{SiteNames, load, operation, watch},
    components::{
        ApiForm, Empty, Field, Loaded, Panel, Table, icon, number_heading, shelves, text_heading,
    },
    pages::stock::GoodsFields,
    session::Session,
    text::count,
};

#[component]
pub fn Stock(state: State) -> impl IntoView {
    let id = Memo::new(move |_| state.wanted().map(|(id, _)| id));
    let link = operation(|api, link: NewLink| api.link(vec![link]));
    let latest = load(
        move || id.get(),
        |api, id| async { api.family(id?, None).await },
    );
    let stock = watch(
        move || (id.get(), link.version().get()),
        |api, (id, _)| async { api.clone().named(api.family_stock(id?)).await },
    );
    let table = move |found: Arc<(FamilyStock, SiteNames)>| {
        let name = latest
            .get()
            .and_then(Result::ok)
            .map(|it| it.family.name.clone());
        table(&name.unwrap_or_default(), &found.0.types, &found.1)
    };
    let form = Session::current().may(Permission::LinkGoods).then(|| {
        view! {
            <Panel title=t!("Link goods to a type")>
                <ApiForm operation=link submit=t!("Link") done=t!("Linked.")>
                    <GoodsFields />
                    <Loaded data=latest secondary=true let:latest>{type_field(&latest.family)}</Loaded>
                </ApiForm>
            </Panel>
        }
    });
    view! { <Loaded data=stock children=table /> {form} }
}

fn table(family: &str, types: &[TypeStock], names: &SiteNames) -> AnyView {
    if types.is_empty() {
        return view! {
            <Empty icon=icon::BOXES title=t!("None is in stock")>
                <p>{t!("Goods show here while they are in a warehouse, if they are")} " " <a href="/stock">{t!("linked")}</a> " " {t!("to one of its types.")}</p>
            </Empty>
        }
        .into_any();
    }
    let row = |TypeStock {
                   type_id,
                   type_name,
                   holdings,
               }: &TypeStock| {
        view! {
            <tr>
                <th scope="row">{type_name.clone()}</th>
                <td class="number">{count(total(holdings))}</td>
                <td>{shelves(type_id, &format!("{family}: {type_name}"), holdings, names)}</td>
            </tr>
        }
    };
    let head = vec![
        text_heading(t!("Type")),
        number_heading(t!("On hand")),
        text_heading(t!("Where")),
    ];
    let rows = types.iter().map(row).collect_view();
    view! { <Table label=t!("Stock") head>{rows}</Table> }.into_any()
}

fn type_field(family: &Family) -> impl IntoView + use<> {
    let names = family.types.iter().map(|it| it.name.clone());
    let options = names
        .map(|name| view! { <option value=name.clone()>{name.clone()}</option> })
        .collect_view();
    view! {
        <Field label=t!("Type")><select name="type_name" required>{options}</select></Field>
        <input type="hidden" name="family" value=format!("{}/{}", family.collection, family.name) />
    }
}
