//! Finding tags by EPC, URI or product.

mod table;

use leptos::prelude::*;
use model::{
    item::{ITEMS_PER_PAGE, ItemFilter, MAX_PAGE},
    stock::Goods,
};
pub use table::{ItemTable, is_container_unknown, presence_badge, title, zone_link};

use crate::{
    address::{use_query, use_query_or_default, with_query},
    api::{SiteNames, load},
    components::{Empty, Heading, Loaded, Pager, Paging, Search, Select, icon},
    text::counted,
};

#[component]
pub fn Items() -> impl IntoView {
    let filter = use_query_or_default::<ItemFilter>();
    let sites = load(|| (), |api, ()| api.sites());
    let href = |filter: ItemFilter| with_query("/items", &filter);
    let any_site = move || {
        href(ItemFilter {
            q: filter.get().q,
            ..Default::default()
        })
    };
    view! {
        <Heading title=t!("Items")>
            <Search
                name="q"
                label=t!("Find an EPC, URI or product")
                text=Signal::derive(move || filter.get().q)
                href=move |q| href(ItemFilter { q, page: None, ..filter.get() })
            />
            <Loaded data=sites secondary=true let:sites>
                <Select
                    name="site"
                    label=t!("Warehouse")
                    options=SiteNames::new(&sites).options()
                    base=any_site
                />
            </Loaded>
        </Heading>
        <Found path="/items" />
    }
}

/// The tags that the address asks for, on the page at `path`.
#[component]
pub fn Found(path: &'static str) -> impl IntoView {
    let asked = use_query::<ItemFilter>();
    let filter = use_query_or_default::<ItemFilter>();
    let found = load(
        move || asked.get(),
        |api, asked| async {
            let mut filter = asked?;
            filter.site.take_if(|site| site.is_empty());
            api.clone().named(api.items(filter, Goods::default())).await
        },
    );
    let results = move |found: &(model::item::Items, SiteNames)| {
        let ((found, names), asked) = (found.clone(), filter.get_untracked());
        if found.total == 0 {
            return nothing(asked == ItemFilter::default());
        }
        let paging = Paging::new(asked.page, ITEMS_PER_PAGE, found.total).up_to(MAX_PAGE);
        view! {
            <p class="total" role="status">{counted(found.total, "tag")}</p>
            <ItemTable label=t!("Items") items=found.items names />
            <Pager paging href=move |page| with_query(path, &ItemFilter { page, ..filter.get() }) />
        }
        .into_any()
    };
    view! { <Loaded data=found let:found>{results(&found)}</Loaded> }
}

fn nothing(is_unfiltered: bool) -> AnyView {
    let (title, advice) = if is_unfiltered {
        (
            t!("There are no tags yet"),
            t!(
                "Tags appear here once a reader hears them, or the item list is uploaded in a \
             warehouse's set-up."
            ),
        )
    } else {
        (
            t!("No tag matches"),
            t!("Try a shorter part of the EPC, the URI or the product's name."),
        )
    };
    view! { <Empty icon=icon::TAG title><p>{advice}</p></Empty> }.into_any()
}
