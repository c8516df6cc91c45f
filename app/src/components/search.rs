//! Forms that change the page's address. They are plain `GET` forms until the page is hydrated.

use leptos::{html::Input, prelude::*};
use leptos_router::{NavigateOptions, hooks::use_navigate};
use web_sys::SubmitEvent;

use super::{Icon, icon};
use crate::{address, timer::TypingPause};

/// A field that narrows the page as one types.
#[component]
pub fn Search(
    /// The field of the address that holds the text.
    name: &'static str,
    label: &'static str,
    #[prop(into)] text: Signal<String>,
    /// The page's address with some other text.
    #[prop(into)]
    href: Callback<(String,), String>,
    /// Leaves the `/` key to the page's main search.
    #[prop(optional)]
    secondary: bool,
) -> impl IntoView {
    let field = NodeRef::<Input>::new();
    let typing = Typing::new(field, text, href);
    view! {
        <AddressForm base=move || href.run((String::new(),)) on_submit=move |_| typing.send()>
            <div class="search">
                <Icon path=icon::SEARCH />
                <input
                    node_ref=field
                    type="search"
                    name=name
                    value=text.get_untracked()
                    placeholder=label
                    aria-label=label
                    aria-keyshortcuts=(!secondary).then_some("/")
                    autocomplete="off"
                    on:input=move |_| typing.send_after_pause()
                    on:blur=move |_| typing.begun.set_value(false)
                />
                {(!secondary).then(|| view! { <kbd aria-hidden="true">"/"</kbd> })}
            </div>
        </AddressForm>
    }
}

/// Keeps a field and the address in step, in both directions.
#[derive(Clone, Copy)]
struct Typing {
    field: NodeRef<Input>,
    href: Callback<(String,), String>,
    go: Callback<(String, bool)>,
    /// The text that the address is known to hold. The field may have run ahead of it.
    sent: StoredValue<String>,
    /// Whether this stretch of typing has its entry in the history yet. It gets only one.
    begun: StoredValue<bool>,
    pause: TypingPause,
}

impl Typing {
    fn new(field: NodeRef<Input>, text: Signal<String>, href: Callback<(String,), String>) -> Self {
        let typing = Self {
            field,
            href,
            go: use_go(),
            sent: StoredValue::new(text.get_untracked()),
            begun: StoredValue::new(false),
            pause: TypingPause::default(),
        };
        Effect::new(move || typing.follow(text.get()));
        typing
    }

    fn follow(self, text: String) {
        if let Some(field) = self.field.get_untracked()
            && text != self.sent.get_value()
        {
            field.set_value(&text);
            self.sent.set_value(text);
            self.begun.set_value(false);
        }
    }

    fn send_after_pause(self) {
        self.pause.then(move || self.send());
    }

    fn send(self) {
        self.pause.cancel();
        let Some(field) = self.field.get_untracked() else {
            return;
        };
        let text = field.value().trim().to_owned();
        if text != self.sent.get_value() {
            self.sent.set_value(text.clone());
            self.go
                .run((untrack(|| self.href.run((text,))), self.begun.get_value()));
            self.begun.set_value(true);
        }
    }
}

/// A form whose fields are added to the address `base`.
#[component]
pub fn AddressForm(
    base: impl Fn() -> String + Send + Sync + 'static,
    on_submit: impl Fn(&SubmitEvent) + 'static,
    children: Children,
) -> impl IntoView {
    let base = Memo::new(move |_| address::split(&base()));
    let kept = move || {
        let hidden = |(name, value)| view! { <input type="hidden" name=name value=value /> };
        base.get().1.into_iter().map(hidden).collect_view()
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        on_submit(&event);
    };
    view! { <form action=move || base.get().0 on:submit=submit>{kept}{children()}</form> }
}

/// Goes to an address without scrolling. With `true`, it replaces the history's current entry.
pub fn use_go() -> Callback<(String, bool)> {
    let navigate = use_navigate();
    Callback::new(move |(address, replace): (String, bool)| {
        navigate(
            &address,
            NavigateOptions {
                replace,
                scroll: false,
                ..Default::default()
            },
        );
    })
}
