//! Where a query is typed.

use leptos::{html::Textarea, prelude::*};
use web_sys::KeyboardEvent;

use crate::{components::AddressForm, text};

#[component]
pub fn Editor(
    field: NodeRef<Textarea>,
    sql: Memo<String>,
    on_run: impl Fn(String) + Copy + Send + 'static,
) -> impl IntoView {
    // Not on the first run, which would lose what was typed before hydration.
    Effect::watch(
        move || sql.get(),
        move |sql, _, _| {
            field
                .get_untracked()
                .filter(|field| field.value() != *sql)
                .map(|field| field.set_value(sql))
        },
        false,
    );
    let run = move || {
        field
            .get_untracked()
            .map(|field| on_run(field.value()))
            .unwrap_or_default()
    };
    let run_on_shortcut = move |event: KeyboardEvent| {
        if event.key() == "Enter" && (event.ctrl_key() || event.meta_key()) {
            event.prevent_default();
            run();
        }
    };
    // A parser drops the first line end of a text area in a document, so the server adds its own.
    let lead = if cfg!(feature = "ssr") { "\n" } else { "" };
    let initial = format!("{lead}{}", text::escaped(&sql.get_untracked()));

    view! {
        <AddressForm base=|| "/query".into() on_submit=move |_| run()>
            <div class="editor">
                <textarea
                    node_ref=field
                    name="sql"
                    aria-label="SQL"
                    aria-keyshortcuts="/"
                    placeholder="SELECT family, category FROM families"
                    spellcheck="false"
                    autocapitalize="none"
                    inner_html=initial
                    on:keydown=run_on_shortcut
                ></textarea>
                <div class="actions">
                    <button class="primary">"Run"</button>
                    <span class="hint"><kbd>"Ctrl"</kbd> " " <kbd>"Enter"</kbd></span>
                </div>
            </div>
        </AddressForm>
    }
}
