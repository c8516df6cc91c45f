//! Choosing a field, from the parameters that the category has, and letting go of one.

use leptos::prelude::*;
use model::{
    compose::{Field, Origin},
    parameters::ParameterFilter,
};

use super::draft::Draft;
use crate::{
    api::fetched,
    components::{Icon, icon},
    pages::query::suggest::{Menu, Suggesting, Suggestion},
    text::counted,
};

pub const MAX_SUGGESTIONS: usize = 12;

/// The fixed columns of `types`, which hide any parameter of the same name.
const HIDDEN: [&str; 5] = ["family_id", "family", "category", "type_id", "type_name"];

#[component]
pub fn FieldPicker(
    draft: Draft,
    label: &'static str,
    offers: impl Fn(&Field) -> bool + Send + Sync + 'static,
    on_pick: impl Fn(Field) + Send + Sync + 'static,
) -> impl IntoView {
    picker(
        draft,
        label,
        Callback::new(move |field| offers(&field)),
        Callback::new(on_pick),
    )
}

fn picker(
    draft: Draft,
    label: &'static str,
    offers: Callback<Field, bool>,
    on_pick: Callback<Field>,
) -> AnyView {
    let (typed, is_open) = (RwSignal::new(String::new()), RwSignal::new(false));
    let filter = Memo::new(move |_| {
        let category = Some(draft.now.read().category.clone()).filter(|it| !it.is_empty());
        is_open.get().then(|| ParameterFilter {
            q: typed.read().trim().to_owned(),
            category: category.into_iter().collect(),
            ..ParameterFilter::default()
        })
    });
    let parameters = fetched(move |api| Some(api.parameters(filter.get()?)));
    let found = Memo::new(move |_| {
        let own = [
            (Field::any_material(), t!("in whichever parameter")),
            (Field::family(), "name"),
            (Field::type_name(), "name"),
            (Field::category(), "name"),
        ];
        let mut all = Vec::from(own.map(|(field, note)| (field, String::new(), note.to_owned())));
        if let Some(join) = draft.now.read().finished_join() {
            let note = t!("in {table}", table = join.table);
            let joined = draft.joined_columns.get().into_iter();
            all.extend(joined.map(|field| (field, String::new(), note.clone())));
        }
        for usage in parameters.read().iter().flat_map(|page| &page.parameters) {
            let english = usage.english_name.clone();
            let families = counted(usage.families, "family");
            let note = english.iter().cloned();
            let note: Vec<_> = note
                .chain([usage.column_kind.to_string(), families])
                .collect();
            let field = Field::parameter(&usage.name, usage.column_kind.clone());
            all.push((field, english.unwrap_or_default(), note.join(" · ")));
        }
        // The parameters may be those of an earlier keystroke.
        let wanted = typed.read().trim().to_lowercase();
        all.retain(|(field, english, _)| {
            let names = [field.label(), english];
            names.iter().any(|it| it.to_lowercase().contains(&wanted))
                && !(field.origin == Origin::Parameter && HIDDEN.contains(&&*field.name))
                && offers.run(field.clone())
        });
        all.sort_by_key(|(field, ..)| field.label().to_lowercase() != wanted);
        let first = all.into_iter().take(MAX_SUGGESTIONS);
        Vec::from_iter(first.map(|(field, _, note)| (field, note)))
    });
    let items = Signal::derive(move || {
        let suggestion = |(field, note): (Field, String)| Suggestion {
            text: field.label().to_owned(),
            note,
        };
        found.get().into_iter().map(suggestion).collect()
    });
    let menu = Menu::new(is_open, items, true, move |place| {
        if let Some((field, _)) = found.get().into_iter().nth(place) {
            typed.set(String::new());
            on_pick.run(field);
        }
    });
    let is_fruitless = move || parameters.read().is_some() && found.read().is_empty();
    view! {
        <div class="adding">
            <Icon path=icon::PLUS />
            <Suggesting
                menu
                label
                placeholder=label
                text=typed
                on_type=Callback::new(move |text| typed.set(text))
            />
            <Show when=is_fruitless>
                <p class="suggestions hint" role="status">{t!("Nothing in this category has that name.")}</p>
            </Show>
        </div>
    }
    .into_any()
}

#[component]
pub fn Remove(#[prop(into)] what: Signal<String>, on_remove: impl Fn() + 'static) -> impl IntoView {
    let label = move || t!("Remove {name}", name = what.read());
    view! {
        <button type="button" class="quiet remove" aria-label=label title=label on:click=move |_| on_remove()>
            <Icon path=icon::CLOSE />
        </button>
    }
}

#[component]
pub fn Token(#[prop(into)] text: String, on_remove: impl Fn() + 'static) -> impl IntoView {
    let what = text.clone();
    view! { <span class="token"><span class="clip">{text}</span><Remove what on_remove /></span> }
}
