//! Signing in, and making the first account. Both are plain forms that the server answers.

use leptos::prelude::*;
use model::people::FormError;
use serde::Deserialize;

use crate::{
    address::use_query_or_default,
    api::load,
    components::{
        Brand, Field, LanguageSwitch, Loaded, NameField, NewPasswordField, Notice, PageTitle, Tone,
    },
};

/// What the server puts in the address when it sends someone to one of these forms.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
struct Arrival {
    name: String,
    next: String,
    code: String,
    error: Option<FormError>,
}

#[component]
pub fn SignIn() -> impl IntoView {
    let Arrival {
        name, next, error, ..
    } = use_query_or_default().get_untracked();
    let named = !name.is_empty();
    view! {
        <Entrance title=t!("Sign in") error>
            <form class="stack" method="post" action="/api/v1/session">
                <input type="hidden" name="next" value=next />
                <NameField value=name autocomplete="username" autofocus=!named />
                <Field label=t!("Password")>
                    <input
                        type="password"
                        name="password"
                        required
                        autocomplete="current-password"
                        autofocus=named
                    />
                </Field>
                <button class="primary">{t!("Sign in")}</button>
            </form>
            <p class="hint">{t!("No account, or a forgotten password? Ask your admin.")}</p>
        </Entrance>
    }
}

#[component]
pub fn Setup() -> impl IntoView {
    let arrival = use_query_or_default::<Arrival>().get_untracked();
    let status = load(|| (), |api, ()| api.setup_status());
    view! {
        <Entrance title=t!("Make the admin account") error=arrival.error>
            <Loaded data=status let:status>
                {if status.needed {
                    view! { <SetupForm arrival=arrival.clone() /> }.into_any()
                } else {
                    view! { <p>{t!("That is done.")} " " <a href="/sign-in">{t!("Sign in")}</a></p> }.into_any()
                }}
            </Loaded>
        </Entrance>
    }
}

#[component]
fn SetupForm(arrival: Arrival) -> impl IntoView {
    let Arrival {
        name, code, error, ..
    } = arrival;
    let code = if code.is_empty() || error == Some(FormError::WrongCode) {
        view! {
            <Notice>
                {t!("Open the set-up link that the server printed when it started, \
                    or enter the code at its end.")}
            </Notice>
            <Field label=t!("Set-up code")><input name="code" required autocomplete="off" /></Field>
        }
        .into_any()
    } else {
        view! { <input type="hidden" name="code" value=code /> }.into_any()
    };
    view! {
        <form class="stack" method="post" action="/api/v1/setup">
            <p class="hint">{t!("This account can upload families and add other people.")}</p>
            {code}
            <NameField value=name autocomplete="username" autofocus=true />
            <NewPasswordField label=t!("Password") name="password" />
            <button class="primary">{t!("Make account")}</button>
        </form>
    }
}

#[component]
fn Entrance(title: &'static str, error: Option<FormError>, children: Children) -> impl IntoView {
    view! {
        <PageTitle title />
        <main class="entrance">
            <Brand />
            <div class="panel stack">
                <h1>{title}</h1>
                {error.map(|error| view! { <Notice tone=Tone::Bad>{t!(&error.to_string()).to_owned()}</Notice> })}
                {children()}
            </div>
            <LanguageSwitch />
        </main>
    }
}
