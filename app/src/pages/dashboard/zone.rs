//! What is in one zone, on a sheet over the dashboard.

use leptos::{html::Section, prelude::*};
use model::item::{ITEMS_PER_PAGE, Item, ItemFilter, ItemKind, Items, MAX_PAGE};
use send_wrapper::SendWrapper;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, KeyboardEvent};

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
    let items = watch(
        move || (filter.get(), state.shown.read().goods()),
        |api, (filter, goods)| api.items(filter, goods),
    );
    let sheet = NodeRef::<Section>::new();
    Effect::new(move || {
        filter.track();
        if let Some(sheet) = sheet.get() {
            sheet.set_scroll_top(0);
            lend_focus(sheet);
        }
    });
    let (closed, go) = (move || state.href(|shown| shown.zone = None), use_go());
    let escape = move |event: KeyboardEvent| {
        if event.key() == "Escape" {
            go.run((untrack(closed), false));
        }
    };
    view! {
        <section
            class="sheet"
            node_ref=sheet
            tabindex="-1"
            aria-labelledby="zone"
            on:keydown=escape
        >
            <div class="toolbar">
                <h2 id="zone">{move || t!("In {name}", name = filter.get().zone.unwrap_or_default())}</h2>
                <a class="button quiet square end" href=closed aria-label=t!("Close") data-noscroll>
                    <Icon path=icon::CLOSE />
                </a>
            </div>
            <Loaded data=items let:items>{contents(&items, state)}</Loaded>
        </section>
    }
}

/// When the effect ends, the focus goes back, unless the user has since put it elsewhere.
fn lend_focus(sheet: HtmlElement) {
    let opener = document().active_element();
    _ = sheet.focus();
    let held = SendWrapper::new((opener, sheet));
    on_cleanup(move || {
        let (opener, sheet) = held.take();
        let focused = document().active_element();
        if let Some(opener) = opener
            && (!sheet.is_connected() || sheet.contains(focused.as_deref()))
        {
            // A link on the map is not HTML, but takes the focus by the same call.
            _ = opener.unchecked_into::<HtmlElement>().focus();
        }
    });
}

fn contents(items: &Items, state: State) -> AnyView {
    if items.total == 0 {
        return view! { <p class="muted">{t!("Nothing is here now.")}</p> }.into_any();
    }
    let page = state.shown.read_untracked().page;
    let paging = Paging::new(page, ITEMS_PER_PAGE, items.total).up_to(MAX_PAGE);
    view! {
        <p class="total">{counted(items.total, "tag")}</p>
        <ul class="feed">{items.items.iter().map(line).collect_view()}</ul>
        <Pager paging href=move |page| state.href(|shown| shown.page = page) />
    }
    .into_any()
}

fn line(item: &Item) -> impl IntoView + use<> {
    let (epc, title, kind) = (item.epc.clone(), title(item), item.kind.as_str());
    let is_news = item.kind != ItemKind::Item && !title.to_lowercase().contains(kind);
    let kind = is_news.then(|| format!(" {}", t!(kind)));
    view! {
        <li>
            <span class="clip">{title}<span class="count">{kind}</span></span>
            {presence_badge(item.presence)}
            <TagLink epc />
        </li>
    }
}
