//! Accounts and their roles.

use leptos::{html::Dialog, prelude::*};
use model::people::{NewUser, Permission, Role, User, UserChange};

use crate::{
    api::{Api, Operation, load, operation},
    components::{
        ApiForm, Badge, Field, Heading, Loaded, NameField, NewPasswordField, Panel, Refusal,
        RoleOptions, Table, Time, Tone, text_heading,
    },
    session::Session,
};

#[component]
pub fn People() -> impl IntoView {
    let create = operation(Api::create_user);
    let change = operation(|api, (id, change)| api.change_user(id, change));
    let users = load(
        move || (create.version().get(), change.version().get()),
        |api, _| api.users(),
    );
    let may_add = Session::current().may(Permission::Administer);
    let resetting = RwSignal::new(None::<User>);
    let head = || {
        [
            t!("Name"),
            t!("Role"),
            t!("State"),
            t!("Added|when"),
            t!("Actions"),
        ]
        .map(text_heading)
        .into()
    };
    let row = move |user: &User| view! { <Person user=user.clone() change resetting /> };

    view! {
        <div class="narrow stack">
            <Heading title=t!("People") />
            <Refusal operation=change />
            <Loaded data=users let:list>
                <Table label=t!("People") head=head()>
                    {list.users.iter().map(row).collect_view()}
                </Table>
            </Loaded>
            {may_add.then(|| view! { <AddPerson create /> })}
            {move || resetting.get().map(|user| view! { <ResetPassword user resetting /> })}
        </div>
    }
}

#[component]
fn Person(
    user: User,
    change: Operation<(String, UserChange), User>,
    resetting: RwSignal<Option<User>>,
) -> impl IntoView {
    let User {
        name,
        role,
        disabled,
        created_at,
        ..
    } = user.clone();
    // Changing one's own role or state would take this page away in mid-use.
    let own = name == Session::current().name();
    let user = StoredValue::new(user);
    let send = move |wanted| drop(change.dispatch((user.get_value().id, wanted)));
    let set_role = move |event| {
        send(UserChange {
            role: Role::named(&event_target_value(&event)),
            ..Default::default()
        });
    };
    let toggle = move |_| {
        send(UserChange {
            disabled: Some(!disabled),
            ..Default::default()
        })
    };
    let reset = move |_| resetting.set(Some(user.get_value()));
    let (tone, state, verb) = if disabled {
        (Tone::Warning, t!("Disabled"), t!("Enable"))
    } else {
        (Tone::Good, t!("Active"), t!("Disable"))
    };

    view! {
        <tr>
            <th scope="row">
                {name.clone()}
                {own.then(|| view! { <span class="muted">" " {t!("(you)")}</span> })}
            </th>
            <td>
                <select aria-label=t!("Role of {name}", name) disabled=own on:change=set_role>
                    <RoleOptions chosen=role />
                </select>
            </td>
            <td><Badge tone text=state /></td>
            <td><Time at=created_at /></td>
            <td class="actions">
                <button class="small" disabled=own on:click=reset>{t!("Set password")}</button>
                <button class="small" disabled=own on:click=toggle>{verb}</button>
            </td>
        </tr>
    }
}

#[component]
fn AddPerson(create: Operation<NewUser, User>) -> impl IntoView {
    view! {
        <Panel
            title=t!("Add a person")
            hint=t!("Viewers browse, download and query. Librarians also upload and retire families. \
                Supervisors also set up warehouses and rules, and acknowledge alerts. Admins do \
                all of that, and manage people and storage.")
        >
            <ApiForm operation=create submit=t!("Add person") done=t!("Added. Tell them their password.")>
                <NameField />
                <NewPasswordField label=t!("Password") name="password" />
                <Field label=t!("Role")>
                    <select name="role"><RoleOptions chosen=Role::Viewer /></select>
                </Field>
            </ApiForm>
        </Panel>
    }
}

#[component]
fn ResetPassword(user: User, resetting: RwSignal<Option<User>>) -> impl IntoView {
    let User { id, name, .. } = user;
    let reset = operation(move |api, change| api.change_user(id.clone(), change));
    let dialog = NodeRef::<Dialog>::new();
    dialog.on_load(|dialog| drop(dialog.show_modal()));
    view! {
        <dialog node_ref=dialog aria-labelledby="reset-title" on:close=move |_| resetting.set(None)>
            <div class="stack">
                <h2 id="reset-title">{t!("Set a password for {name}", name)}</h2>
                <ApiForm operation=reset submit=t!("Set password") done=t!("The password is set.")>
                    <NewPasswordField label=t!("New password") name="password" />
                </ApiForm>
                <form method="dialog"><button>{t!("Close")}</button></form>
            </div>
        </dialog>
    }
}
