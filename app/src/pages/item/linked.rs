//! What the library says of a tag's goods.

use std::sync::Arc;

use leptos::prelude::*;
use model::{
    link::{LibraryType, Linked, NewLink, TagLink},
    people::Permission,
};

use crate::{
    address,
    api::{Operation, load, operation},
    components::{ApiForm, Confirmed, Loaded, Notice, Panel, Refusal, Thumbnail, Tone, value},
    pages::stock::TypeFields,
    session::Session,
};

#[component]
pub fn LinkedType(epc: Memo<String>) -> impl IntoView {
    let link = operation(move |api, link: NewLink| {
        api.link(vec![NewLink {
            epc: epc.get_untracked(),
            ..link
        }])
    });
    let unlink = operation(move |api, ()| {
        api.unlink(Linked {
            epc: epc.get_untracked().parse().ok(),
            product: None,
        })
    });
    let found = load(
        move || (epc.get(), link.version().get(), unlink.version().get()),
        |api, (epc, ..)| api.tag_link(epc),
    );
    let may_link = Session::current().may(Permission::LinkGoods);
    let form = may_link.then(|| {
        view! {
            <details class="sheet-options">
                <summary>{t!("Link this tag to a type")}</summary>
                <ApiForm operation=link submit=t!("Link")><TypeFields /></ApiForm>
            </details>
        }
    });
    view! {
        <Panel title=t!("In the library")>
            <Loaded data=found let:found>{content(found, may_link.then_some(unlink))}</Loaded>
            <Refusal operation=unlink />
            {form}
        </Panel>
    }
}

fn content(link: Arc<TagLink>, unlink: Option<Operation<(), ()>>) -> AnyView {
    let TagLink {
        to: Some(to),
        product,
        parameters,
    } = &*link
    else {
        return view! { <p class="muted">{t!("It is linked to no type.")}</p> }.into_any();
    };
    let how = match product {
        Some(code) => t!("Linked by its product code, {code}.", code),
        None => t!("This tag has a link of its own.").to_owned(),
    };
    let unlink = unlink.filter(|_| product.is_none()).map(|unlink| {
        view! { <Confirmed label=t!("Unlink") question=t!("Unlink this tag?").into() on_yes=move || drop(unlink.dispatch(())) /> }
    });
    let problem = to.error.clone().map(
        |problem| view! { <Notice tone=Tone::Warning>{t!("Its link is broken.")} " " {problem}</Notice> },
    );
    let mut parameters = Vec::from_iter(parameters.iter().filter(|it| !it.value.is_empty()));
    parameters.sort_by_cached_key(|it| it.name.to_lowercase());
    let found = to.found.clone().map(|found| {
        let LibraryType { family_id: id, revision, has_thumbnail: exists, family, type_name, .. } = found;
        view! {
            <div class="overview">
                <Thumbnail id revision exists alt=t!("Picture of {family}", family) />
                <div class="stack">
                    <p class="verdict"><a href=address::family_stock(id)>{family}</a> ": " {type_name}</p>
                    {value::list(parameters, Session::current().units())}
                </div>
            </div>
        }
    });
    view! { {problem} {found} <div class="toolbar"><p class="hint">{how}</p>{unlink}</div> }
        .into_any()
}
