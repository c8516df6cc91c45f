//! Lists of suggestions under a field, chosen by keyboard or pointer.

use leptos::{html::Input, prelude::*};
use web_sys::KeyboardEvent;

/// Only the field that has the focus shows its list, so one id does for all.
const LIST_ID: &str = "suggestions";

#[derive(Clone, PartialEq)]
pub struct Suggestion {
    pub text: String,
    pub note: String,
}

#[derive(Clone, Copy)]
pub struct Menu {
    pub is_open: RwSignal<bool>,
    items: Signal<Vec<Suggestion>>,
    /// Where the arrow keys have gone, if they have been used.
    moved_to: RwSignal<Option<usize>>,
    /// Whether Enter takes the first item until then.
    offers_first: bool,
    on_pick: Callback<usize>,
}

impl Menu {
    pub fn new(
        is_open: RwSignal<bool>,
        items: Signal<Vec<Suggestion>>,
        offers_first: bool,
        on_pick: impl Fn(usize) + Send + Sync + 'static,
    ) -> Self {
        Self {
            is_open,
            items,
            moved_to: RwSignal::new(None),
            offers_first,
            on_pick: Callback::new(on_pick),
        }
    }

    pub fn open(self) {
        self.moved_to.set(None);
        self.is_open.set(true);
    }

    pub fn close(self) {
        self.is_open.try_set(false);
    }

    pub fn is_shown(self) -> bool {
        self.is_open.get() && !self.items.read().is_empty()
    }

    /// For `aria-controls`.
    pub fn id(self) -> Option<&'static str> {
        self.is_shown().then_some(LIST_ID)
    }

    /// For `aria-activedescendant`.
    pub fn active_id(self) -> Option<String> {
        Some(format!("{LIST_ID}-{}", self.active()?))
    }

    pub fn active(self) -> Option<usize> {
        let place = self.moved_to.get().or(self.offers_first.then_some(0))?;
        (self.is_open.get() && place < self.items.read().len()).then_some(place)
    }

    pub fn pick(self, place: usize) {
        untrack(|| self.on_pick.run(place));
        self.close();
    }

    /// Acts on the arrows, Enter and Escape while the list is shown.
    pub fn steer(self, event: &KeyboardEvent) {
        if !self.is_shown() || event.is_composing() {
            return;
        }
        let (length, active) = (self.items.read().len(), self.active());
        match (&*event.key(), active) {
            ("ArrowDown", _) => self
                .moved_to
                .set(Some(active.map_or(0, |at| at + 1) % length)),
            ("ArrowUp", _) => self
                .moved_to
                .set(Some((active.unwrap_or(0) + length - 1) % length)),
            ("Enter", Some(place)) => self.pick(place),
            ("Enter" | "Escape", _) => self.close(),
            _ => return,
        }
        event.prevent_default();
    }

    pub fn view(self) -> impl IntoView {
        let option = move |(place, item): (usize, Suggestion)| {
            view! {
                <li
                    id=format!("{LIST_ID}-{place}")
                    role="option"
                    aria-selected=move || (self.active() == Some(place)).to_string()
                    on:click=move |_| self.pick(place)
                >
                    <span class="clip">{item.text}</span>
                    " "
                    <span class="count clip">{item.note}</span>
                </li>
            }
        };
        move || {
            self.is_shown().then(|| {
                let options = self.items.get().into_iter().enumerate().map(option);
                // The field keeps the focus, since losing it closes the list.
                view! {
                    <ul
                        class="suggestions"
                        id=LIST_ID
                        role="listbox"
                        aria-label=t!("Suggestions")
                        on:mousedown=|event| event.prevent_default()
                    >
                        {options.collect_view()}
                    </ul>
                }
            })
        }
    }
}

#[component]
pub fn Suggesting(
    menu: Menu,
    #[prop(into)] label: Signal<String>,
    #[prop(into)] placeholder: Signal<String>,
    #[prop(into)] text: Signal<String>,
    on_type: Callback<String>,
    #[prop(optional)] field: NodeRef<Input>,
) -> impl IntoView {
    let steer = move |event: KeyboardEvent| {
        if event.key() == "ArrowDown" && !menu.is_open.get_untracked() {
            event.prevent_default();
            menu.open();
        } else {
            menu.steer(&event);
        }
    };
    let type_in = move |event| {
        on_type.run(event_target_value(&event));
        menu.open();
    };
    view! {
        <div class="suggesting">
            <input
                node_ref=field
                role="combobox"
                aria-label=label
                aria-autocomplete="list"
                aria-expanded=move || menu.is_shown().to_string()
                aria-controls=move || menu.id()
                aria-activedescendant=move || menu.active_id()
                placeholder=placeholder
                autocomplete="off"
                value=text.get_untracked()
                prop:value=text
                on:focus=move |_| menu.open()
                on:click=move |_| menu.open()
                on:blur=move |_| menu.close()
                on:input=type_in
                on:keydown=steer
            />
            {menu.view()}
        </div>
    }
}
