//! What is in one zone, on a sheet over the dashboard.

use leptos::{html::Section, prelude::*};
use model::item::{ITEMS_PER_PAGE, Item, ItemFilter, Items};
use web_sys::KeyboardEvent;

use super::State;
use crate::{
    api::watch,
    components::{Icon, Loaded, Pager, Paging, TagLink, icon, use_go},
    pages::items::{presence_badge, title},
    text::counted,
};

#[component]
pub fn ZoneSheet(state: State) -> impl IntoView {
    // It keeps its zone while it closes, rather than ask for every tag.
    let filter = Memo::new(move |last: Option<&ItemFilter>| {
        let shown = state.shown.get();
        let filter = ItemFilter {
            q: String::new(),
            site: Some(state.site.get()),
            zone: shown.zone,
            page: shown.page,
        };
        last.filter(|_| filter.zone.is_none())
            .cloned()
            .unwrap_or(filter)
    });
    let items = watch(move || filter.get(), |api, filter| api.items(filter));
    let sheet = NodeRef::<Section>::new();
    sheet.on_load(|sheet| drop(sheet.focus()));
    let (closed, go) = (move || state.href(|shown| shown.zone = None), use_go());
    let escape = move |event: KeyboardEvent| {
        if event.key() == "Escape" {
            go.run((untrack(closed), false));
        }
    };
    view! {
        <section class="sheet" node_ref=sheet tabindex="-1" aria-labelledby="zone" on:keydown=escape>
            <div class="toolbar">
                <h2 id="zone">{move || format!("In {}", filter.get().zone.unwrap_or_default())}</h2>
                <a class="button quiet square end" href=closed aria-label="Close" data-noscroll>
                    <Icon path=icon::CLOSE />
                </a>
            </div>
            <Loaded data=items let:items>{contents(&items, state)}</Loaded>
        </section>
    }
}

fn contents(items: &Items, state: State) -> AnyView {
    if items.total == 0 {
        return view! { <p class="muted">"Nothing is here now."</p> }.into_any();
    }
    let page = state.shown.read_untracked().page;
    let paging = Paging::new(page, ITEMS_PER_PAGE, items.total);
    view! {
        <p class="total">{counted(items.total, "tag")}</p>
        <ul class="feed">{items.items.iter().map(line).collect_view()}</ul>
        <Pager paging href=move |page| state.href(|shown| shown.page = page) />
    }
    .into_any()
}

fn line(item: &Item) -> impl IntoView + use<> {
    let (epc, kind) = (item.epc.clone(), item.kind.as_str());
    let kind = item.product.as_ref().map(|_| format!(" {kind}"));
    view! {
        <li>
            <span class="clip">{title(item)}<span class="count">{kind}</span></span>
            {presence_badge(item.presence)}
            <TagLink epc />
        </li>
    }
}
