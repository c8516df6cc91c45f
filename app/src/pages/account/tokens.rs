//! API tokens: a user's own, or everyone's for an admin.

use leptos::{html::Input, prelude::*};
use model::people::{CreatedToken, Token};

use crate::{
    api::{Api, Operation, load, operation},
    components::{
        ApiForm, Field, Loaded, NameField, Notice, Panel, Refusal, RoleOptions, Table, Time, Tone,
        text_heading,
    },
    session::Session,
    text::capitalized,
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
        <Panel title="API tokens" hint="A token lets the command line or a script act as you.">
            <ApiForm operation=create submit="Create token">
                <NameField label="Token name" />
                <Field label="Role">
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
            <p>"Copy this token now: it is not shown again."</p>
            <input class="secret" node_ref=field readonly aria-label="New token" value=secret />
            <p>"For the command line: " <code>{export}</code></p>
        </Notice>
    }
}

#[component]
fn TokenTable(tokens: Vec<Token>, revoke: Operation<String, ()>) -> impl IntoView {
    if tokens.is_empty() {
        return view! { <p class="muted">"There are no tokens yet."</p> }.into_any();
    }
    let head = ["Name", "Owner", "Role", "Created", "Last used", "Action"]
        .map(text_heading)
        .into();
    let rows = tokens
        .into_iter()
        .map(|token| view! { <TokenRow token revoke /> })
        .collect_view();
    view! { <Table label="API tokens" head>{rows}</Table> }.into_any()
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
    let question = format!("Revoke “{name}”? Whatever uses it will stop working.");
    let confirm = move |_| {
        if window().confirm_with_message(&question).unwrap_or(false) {
            revoke.dispatch(id.clone());
        }
    };
    let allows = match site {
        Some(site) => format!("Posts to {site}"),
        None => capitalized(role.as_str()),
    };
    let last_used = match last_used_at {
        Some(at) => view! { <Time at /> }.into_any(),
        None => "Never".into_any(),
    };
    view! {
        <tr>
            <th scope="row">{name}</th>
            <td>{owner}</td>
            <td>{allows}</td>
            <td><Time at=created_at /></td>
            <td>{last_used}</td>
            <td><button class="small" on:click=confirm>"Revoke"</button></td>
        </tr>
    }
}
