//! The links from product codes and tags to types.

use std::sync::Arc;

use leptos::prelude::*;
use model::{
    link::{self, LINKS_PER_PAGE, Link, LinkFilter, Linked, NewLink},
    people::Permission,
    receipt::Receipt,
};

use super::{GoodsFields, LINKS, SUGGESTIONS, TypeFields, tabs};
use crate::{
    address::{use_query_or_default, with_query},
    api::{Inlet, Operation, load, operation},
    components::{
        ApiForm, Badge, Choice, Confirmed, Empty, FileButton, Heading, Loaded, Pager, Paging,
        Panel, Received, Refusal, Search, Sent, Table, Tone, icon, number_heading, text_heading,
        type_link,
    },
    session::Session,
    text::count,
};

#[component]
pub fn Links() -> impl IntoView {
    let filter = use_query_or_default::<LinkFilter>();
    let link = operation(|api, link: NewLink| api.link(vec![link]));
    let (unlink, sent) = (operation(|api, linked| api.unlink(linked)), Sent::default());
    let links = load(
        move || {
            (
                filter.get(),
                link.version().get(),
                unlink.version().get(),
                sent.get(),
            )
        },
        |api, (filter, ..)| api.links(filter),
    );
    let may_link = Session::current().may(Permission::LinkGoods);
    view! {
        <div class="narrow stack">
            <Heading title=t!("Stock")>
                <Search
                    name="q"
                    label=t!("Search codes, families and types")
                    text=Signal::derive(move || filter.get().q)
                    href=move |q| href(filter, |filter| filter.q = q)
                />
            </Heading>
            {tabs()}
            {may_link.then(|| view! { <Linking link sent /> })}
            <Refusal operation=unlink />
            <Loaded data=links let:links>{list(filter, links, may_link.then_some(unlink))}</Loaded>
        </div>
    }
}

/// The address after a change. It is of the first page unless the change says so.
fn href(filter: Memo<LinkFilter>, change: impl FnOnce(&mut LinkFilter)) -> String {
    let mut filter = LinkFilter {
        page: None,
        ..filter.get()
    };
    change(&mut filter);
    with_query(LINKS, &filter)
}

#[component]
fn Linking(link: Operation<NewLink, ()>, sent: Sent<Receipt>) -> impl IntoView {
    view! {
        <Panel title=t!("Link goods to a type") hint=t!("A product code covers all its tags, now and later. A tag's own link outranks it.")>
            <ApiForm operation=link submit=t!("Link") done=t!("Linked.")><GoodsFields /><TypeFields /></ApiForm>
            <p class="hint">
                {t!("A CSV file has a column")} " " <code>"gtin"</code> ", " <code>"product"</code> " " {t!("or")} " "
                <code>"epc"</code> {t!(", with")} " " <code>"family"</code> " " {t!("and")} " " <code>"type_name"</code> "."
            </p>
            <FileButton label=t!("Choose a CSV file") inlet=Inlet::Links sent />
            <Received sent />
        </Panel>
    }
}

fn list(
    filter: Memo<LinkFilter>,
    links: Arc<link::Links>,
    unlink: Option<Operation<Linked, ()>>,
) -> AnyView {
    if links.total == 0 && filter.get_untracked() == LinkFilter::default() {
        return view! {
            <Empty icon=icon::LINK title=t!("No goods are linked yet")>
                <p>{t!("Once they are, the library knows what is in stock, and where.")}</p>
                <a class="button" href=SUGGESTIONS>{t!("See the suggestions")}</a>
            </Empty>
        }
        .into_any();
    }
    let choice = move |broken, label: &'static str, number: Option<u64>| {
        let href = move || href(filter, |filter| filter.broken = broken);
        view! {
            <Choice href chosen=move || filter.read().broken == broken>
                {label} {number.map(|number| view! { <span class="count">{count(number)}</span> })}
            </Choice>
        }
    };
    let mut head = vec![
        text_heading(t!("Type")),
        text_heading(t!("Product code")),
        number_heading(t!("Tags")),
        number_heading(t!("On hand")),
    ];
    head.extend(unlink.map(|_| text_heading(t!("Change"))));
    let rows = links
        .links
        .iter()
        .map(|link| row(link, unlink))
        .collect_view();
    let table = match links.total {
        0 => view! { <p class="muted">{t!("No link matches.")}</p> }.into_any(),
        _ => view! { <Table label=t!("Links|to types") head>{rows}</Table> }.into_any(),
    };
    let paging = Paging::new(Some(links.page), LINKS_PER_PAGE, links.total);
    view! {
        <div class="toolbar">
            <nav class="segments" aria-label=t!("Links|to types")>
                {choice(false, t!("All"), None)}
                {choice(true, t!("Broken"), Some(links.broken))}
            </nav>
        </div>
        {table}
        <Pager paging href=move |page| href(filter, |filter| filter.page = page) />
    }
    .into_any()
}

fn row(link: &Link, unlink: Option<Operation<Linked, ()>>) -> AnyView {
    let to = link.to.found.as_ref().map_or_else(
        || {
            view! { <Badge tone=Tone::Bad text=t!("Broken") /> <p>{link.to.error.clone()}</p> }
                .into_any()
        },
        type_link,
    );
    let remove = unlink.map(|unlink| {
        let button = link.product.clone().map(|code| {
            let question = t!("Unlink {code}? Its tags will no longer count as stock of this type.", code);
            let linked = Linked { epc: None, product: Some(code) };
            view! { <Confirmed label=t!("Unlink") question on_yes=move || drop(unlink.dispatch(linked.clone())) /> }
        });
        view! { <td class="fit">{button}</td> }
    });
    view! {
        <tr>
            <th scope="row">{to}</th>
            <td class:null=link.product.is_none()>{link.product.clone().unwrap_or(t!("Tag by tag").into())}</td>
            <td class="number">{count(link.tags)}</td>
            <td class="number">{count(link.on_hand)}</td>
            {remove}
        </tr>
    }
    .into_any()
}
