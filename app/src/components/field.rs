//! Labelled fields.

use leptos::prelude::*;
use model::people::{MAX_NAME_CHARS, MIN_PASSWORD_CHARS, Role};

use crate::text::{escaped, titled};

#[component]
pub fn Field(label: &'static str, children: Children) -> impl IntoView {
    view! { <label class="field"><span>{label}</span>{children()}</label> }
}

/// A list, with an entry on each line.
#[component]
pub fn LinesField(
    label: &'static str,
    name: &'static str,
    lines: Vec<String>,
    #[prop(optional)] placeholder: &'static str,
) -> impl IntoView {
    let text = lines.join("\n");
    let text = if cfg!(feature = "ssr") {
        escaped(&text)
    } else {
        text
    };
    view! { <Field label><textarea name=name rows="4" placeholder=placeholder>{text}</textarea></Field> }
}

/// The name of a user or a token.
#[component]
pub fn NameField(
    #[prop(default = t!("Name"))] label: &'static str,
    #[prop(optional)] value: String,
    #[prop(default = "off")] autocomplete: &'static str,
    #[prop(optional)] autofocus: bool,
) -> impl IntoView {
    view! {
        <Field label>
            <input
                name="name"
                value=value
                required
                maxlength=MAX_NAME_CHARS
                autocomplete=autocomplete
                autocapitalize="none"
                autofocus=autofocus
            />
        </Field>
    }
}

#[component]
pub fn NewPasswordField(label: &'static str, name: &'static str) -> impl IntoView {
    view! {
        <Field label>
            <input
                type="password"
                name=name
                required
                minlength=MIN_PASSWORD_CHARS
                placeholder=t!("{MIN_PASSWORD_CHARS} characters or more", MIN_PASSWORD_CHARS)
                autocomplete="new-password"
            />
        </Field>
    }
}

/// The roles that allow no more than `within` does.
#[component]
pub fn RoleOptions(chosen: Role, #[prop(default = Role::Admin)] within: Role) -> impl IntoView {
    let option = |role: Role| {
        let (value, selected) = (role.as_str(), role == chosen);
        let label = titled(value);
        view! { <option value=value selected=selected prop:selected=selected>{label}</option> }
    };
    Role::ALL
        .into_iter()
        .filter(|role| within.covers(*role))
        .map(option)
        .collect_view()
}
