//! API tokens: a user's own, or everyone's for an admin.

use leptos::{html::Input, prelude::*};
use model::people::{CreatedToken, Token};

use crate::{
    api::{Api, Operation, load, operation},
    components::{
        ApiForm, Confirmed, Field, Loaded, NameField, Notice, Panel, Refusal, RoleOptions, Table,
        Time, Tone, text_heading,
    },
    session::Session,
    text::titled,
};

#[component]
pub fn Tokens() -> impl IntoView {
    let role = Session::current().role;
    let create = operation(Api::create_token);
    let revoke = operation(Api::revoke_token);
    let tokens = load(
        move || (create.version().get(), revoke.version().get()),
        |api, _| api.tokens(),
    );
    let secret = move || {
        create
            .value()
            .get()?
            .ok()
            .map(|created| view! { <Secret created /> })
    };

    view! {
        <Panel title=t!("API tokens") hint=t!("A token lets the command line or a script act as you.")>
            <ApiForm operation=create submit=t!("Create token")>
                <NameField label=t!("Token name") />
                <Field label=t!("Role")>
                    <select name="role"><RoleOptions chosen=role within=role /></select>
                </Field>
            </ApiForm>
            {secret}
            <Refusal operation=revoke />
            <Loaded data=tokens let:list><TokenTable tokens=list.tokens.clone() revoke /></Loaded>
        </Panel>
    }
}

#[component]
fn Secret(created: CreatedToken) -> impl IntoView {
    let field = NodeRef::<Input>::new();
    field.on_load(|field| field.select());
    let secret = created.secret;
    let export = format!("export TALLYARD_TOKEN={secret}");
    view! {
        <Notice tone=Tone::Good>
            <p>{t!("Copy this token now: it is not shown again.")}</p>
            <input class="secret" node_ref=field readonly aria-label=t!("New token") value=secret />
            <p>{t!("For the command line:")} " " <code>{export}</code></p>
        </Notice>
    }
}

#[component]
fn TokenTable(tokens: Vec<Token>, revoke: Operation<String, ()>) -> impl IntoView {
    if tokens.is_empty() {
        return view! { <p class="muted">{t!("There are no tokens yet.")}</p> }.into_any();
    }
    let head = [
        t!("Name"),
        t!("Owner"),
        t!("Role"),
        t!("Created|when"),
        t!("Last used"),
        t!("Action"),
    ]
    .map(text_heading)
    .into();
    let rows = tokens
        .into_iter()
        .map(|token| view! { <TokenRow token revoke /> })
        .collect_view();
    view! { <Table label=t!("API tokens") head>{rows}</Table> }.into_any()
}

#[component]
fn TokenRow(token: Token, revoke: Operation<String, ()>) -> impl IntoView {
    let Token {
        id,
        name,
        owner,
        role,
        site,
        created_at,
        last_used_at,
    } = token;
    let question = t!("Revoke “{name}”? Whatever uses it will stop working.", name);
    let allows = match site {
        Some(site) => t!("Posts to {site}", site),
        None => titled(role.as_str()),
    };
    let last_used = match last_used_at {
        Some(at) => view! { <Time at /> }.into_any(),
        None => t!("Never").into_any(),
    };
    view! {
        <tr>
            <th scope="row">{name}</th>
            <td>{owner}</td>
            <td>{allows}</td>
            <td><Time at=created_at /></td>
            <td>{last_used}</td>
            <td><Confirmed label=t!("Revoke") question on_yes=move || drop(revoke.dispatch(id.clone())) /></td>
        </tr>
    }
}
