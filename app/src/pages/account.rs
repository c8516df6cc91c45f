//! A user's own settings.

mod tokens;

use leptos::prelude::*;
use model::{family::REVIT_VERSIONS, people::Preferences, units::UnitSystem};

use self::tokens::Tokens;
use crate::{
    api::{Api, operation},
    components::{ApiForm, Badge, Field, Heading, NewPasswordField, Panel},
    session::Session,
    text::titled,
};

#[component]
pub fn Account() -> impl IntoView {
    let session = Session::current();
    view! {
        <div class="narrow stack">
            <Heading title=t!("Account")>
                <span class="muted">{session.name()}</span>
                <Badge text=titled(session.role.as_str()) />
            </Heading>
            <Settings />
            <Password />
            <Tokens />
        </div>
    }
}

#[component]
fn Settings() -> impl IntoView {
    let preferences = Session::current().preferences;
    let Preferences {
        units,
        revit_version,
    } = preferences.get_untracked();
    let metric = units == UnitSystem::Metric;
    let save = operation(move |api, wanted| async move {
        api.set_preferences(wanted)
            .await
            .map(|me| preferences.set(me.preferences))
    });
    view! {
        <Panel
            title=t!("Preferences")
            hint=t!("Revit cannot open a file saved by a later release. Say which you use, and such \
                families are marked.")
        >
            <ApiForm operation=save submit=t!("Save") done=t!("Your preferences are saved.") keep=true>
                <Field label=t!("Units")>
                    <select name="units">
                        <option value="metric" selected=metric>{t!("Metric (900 mm)")}</option>
                        <option value="imperial" selected=!metric>{t!("Imperial (3' - 0\")")}</option>
                    </select>
                </Field>
                <Field label=t!("Your Revit release")>
                    <input
                        type="number"
                        name="revit_version"
                        value=revit_version
                        min=*REVIT_VERSIONS.start()
                        max=*REVIT_VERSIONS.end()
                        placeholder=t!("Such as 2024")
                    />
                </Field>
            </ApiForm>
        </Panel>
    }
}

#[component]
fn Password() -> impl IntoView {
    let name = Session::current().name();
    let change = operation(Api::change_password);
    view! {
        <Panel title=t!("Password")>
            <ApiForm operation=change submit=t!("Change password") done=t!("Your password is changed.")>
                // Tells a password manager which of its entries to update.
                <input hidden autocomplete="username" value=name />
                <Field label=t!("Current password")>
                    <input
                        type="password"
                        name="current"
                        required
                        autocomplete="current-password"
                    />
                </Field>
                <NewPasswordField label=t!("New password") name="new" />
            </ApiForm>
        </Panel>
    }
}
