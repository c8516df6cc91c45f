//! The text area. Its own text is invisible, and lies exactly over a coloured copy.

use std::sync::Arc;

use futures::future::join_all;
use leptos::{html::Textarea, prelude::*};
use model::{
    parameters::ParameterFilter,
    sql::{
        Schemas,
        tokens::{Class, tokens},
    },
};
use web_sys::KeyboardEvent;

use super::{
    browser,
    completion::{Known, Partial},
};
use crate::{
    api::fetched,
    components::use_hydrated,
    pages::query::suggest::{Menu, Suggestion},
    text,
};

/// Longer text is left plain, to keep typing quick.
const MAX_COLOURED_BYTES: usize = 20_000;

#[component]
pub fn Highlighted(text: Signal<String>) -> impl IntoView {
    move || {
        let sql = text.read();
        if sql.len() > MAX_COLOURED_BYTES {
            return sql.clone().into_any();
        }
        let coloured = tokens(&sql).map(|token| {
            let class = match token.class {
                Class::Keyword => Some("sql-keyword"),
                Class::Quoted => Some("sql-name"),
                Class::Text | Class::Number => Some("sql-value"),
                Class::Comment => Some("sql-comment"),
                Class::Word | Class::Space | Class::Mark => None,
            };
            view! { <span class=class>{token.text.to_owned()}</span> }
        });
        coloured.collect_view().into_any()
    }
}

#[component]
pub fn SqlField(
    field: NodeRef<Textarea>,
    /// As the address has it.
    sql: Memo<String>,
    typed: RwSignal<String>,
    schemas: Signal<Option<Arc<Schemas>>>,
    run: Callback<()>,
) -> impl IntoView {
    // The first run keeps what was typed before hydration.
    Effect::new(move |before: Option<()>| {
        let sql = sql.get();
        if let Some(field) = field.get_untracked() {
            if before.is_some() && field.value() != sql {
                field.set_value(&sql);
            }
            typed.set(field.value());
        }
    });
    let (partial, is_open) = (RwSignal::new(None::<Partial>), RwSignal::new(false));
    let items = candidates(partial, typed, schemas);
    let menu = Menu::new(is_open, items.into(), true, move |place| {
        let (sql, item) = (typed.get(), items.get().into_iter().nth(place));
        if let (Some(field), Some(partial), Some(item)) = (field.get(), partial.get(), item) {
            let units = |bytes| sql.get(..bytes).unwrap_or(&sql).encode_utf16().count() as u32;
            _ = field.set_selection_range(units(partial.bytes.start), units(partial.bytes.end));
            browser::type_into(&field, &item.text);
        }
    });
    let offer = move |is_asked: bool| {
        let Some(field) = field.get_untracked() else {
            return;
        };
        let (sql, units) = (field.value(), field.selection_end().ok().flatten());
        let before: Vec<_> = sql
            .encode_utf16()
            .take(units.unwrap_or(0) as usize)
            .collect();
        let found = Partial::at(&sql, String::from_utf16_lossy(&before).len());
        partial.set(found.filter(|found| is_asked || found.is_begun()));
        typed.set(sql);
        menu.open();
    };
    let press = move |event: KeyboardEvent| {
        let with_control = event.ctrl_key() || event.meta_key();
        match (&*event.key(), menu.active()) {
            ("Enter", _) if with_control => {
                menu.close();
                run.run(());
            }
            (" ", _) if with_control => offer(true),
            ("Tab", Some(place)) if !event.shift_key() => menu.pick(place),
            ("ArrowUp" | "ArrowDown" | "Enter" | "Escape", Some(_)) => return menu.steer(&event),
            ("Shift", _) => return,
            _ => return menu.close(),
        }
        event.prevent_default();
    };
    let at_caret = move || {
        let start = partial.get().filter(|_| menu.is_shown())?.bytes.start;
        let before = typed.read().get(..start)?.to_owned();
        Some(view! { <div class="caret">{before}<div>{menu.view()}</div></div> })
    };
    // A parser drops the first line end of a text area in a document, so the server adds its own.
    let lead = if cfg!(feature = "ssr") { "\n" } else { "" };
    let initial = format!("{lead}{}", text::escaped(&sql.get_untracked()));
    let hydrated = use_hydrated();
    view! {
        <div class="code" class:coloured=hydrated>
            <div aria-hidden="true"><Highlighted text=typed.into() /></div>
            <textarea
                node_ref=field
                name="sql"
                aria-label="SQL"
                aria-keyshortcuts="/"
                aria-autocomplete="list"
                aria-controls=move || menu.id()
                aria-activedescendant=move || menu.active_id()
                placeholder="SELECT family, category FROM families"
                spellcheck="false"
                autocapitalize="none"
                inner_html=initial
                on:input=move |_| offer(false)
                on:keydown=press
                on:mousedown=move |_| menu.close()
                on:blur=move |_| menu.close()
            ></textarea>
            {at_caret}
        </div>
    }
}

fn candidates(
    partial: RwSignal<Option<Partial>>,
    typed: RwSignal<String>,
    schemas: Signal<Option<Arc<Schemas>>>,
) -> Memo<Vec<Suggestion>> {
    let tables = Memo::new(
        move |before: Option<&Vec<_>>| match (partial.get(), schemas.get()) {
            (Some(partial), Some(all)) => partial.tables_around(&typed.read(), &all.schemas),
            _ => before.cloned().unwrap_or_default(),
        },
    );
    let columns = fetched(move |api| {
        let calls = tables.get().into_iter().map(|it| api.clone().columns(it));
        let listings = join_all(calls);
        Some(async {
            let listings = listings.await.into_iter().flatten();
            Ok::<Vec<_>, ()>(listings.flat_map(|listing| listing.columns).collect())
        })
    });
    // Until its FROM is written, any query may turn out to be about types.
    let wanted = Memo::new(move |_| {
        let has_types = tables.with(|it| it.is_empty() || it.iter().any(|it| it.table == "types"));
        partial.get().filter(|_| has_types).map(|it| it.typed)
    });
    let parameters = fetched(move |api| {
        Some(api.parameters(ParameterFilter {
            q: wanted.get()?,
            ..ParameterFilter::default()
        }))
    });
    Memo::new(move |_| {
        let (schemas, columns, parameters) = (schemas.get(), columns.get(), parameters.get());
        let known = Known {
            schemas: schemas.as_ref().map_or(&[], |all| &all.schemas),
            columns: columns.as_ref().map_or(&[], |all| all),
            parameters: parameters.as_ref().map_or(&[], |page| &page.parameters),
        };
        let found = partial.get().map(|it| it.candidates(&typed.read(), &known));
        found.unwrap_or_default()
    })
}
