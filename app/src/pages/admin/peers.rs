//! Pairing this server with another.

use std::sync::Arc;

use leptos::{html::Input, prelude::*};
use model::{
    network::{Invitation, MAX_URL_CHARS, Network, NewInvitation, NewPeer, Peer},
    people::Permission,
};

use crate::{
    api::{Api, Operation, operation, watch},
    components::{ApiForm, CopyField, Empty, Field, Heading, Loaded, Panel, Refusal, Time, icon},
    pages::network::peer_table,
    session::Session,
};

#[component]
pub fn Peers() -> impl IntoView {
    if !Session::current().may(Permission::Administer) {
        return view! {
            <Heading title=t!("Peers") />
            <Empty icon=icon::NETWORK title=t!("Only an admin can pair servers")>
                <p>{t!("The")} " " <a href="/network">{t!("network page")}</a> " " {t!("shows those that are paired.")}</p>
            </Empty>
        }
        .into_any();
    }
    let (invite, add) = (operation(Api::invite_peer), operation(Api::add_peer));
    let remove = operation(Api::remove_peer);
    let edits = move || {
        [
            invite.version().get(),
            add.version().get(),
            remove.version().get(),
        ]
    };
    let network = watch(edits, |api, _| api.network());
    let list = move |network: Arc<Network>| {
        if network.peers.is_empty() {
            return view! {
                <Empty icon=icon::NETWORK title=t!("This server has no peers yet")>
                    <p>{t!("Make a code on one server, and enter it on the other.")}</p>
                </Empty>
            }
            .into_any();
        }
        peer_table(&network, Some(remove))
    };
    view! {
        <div class="network narrow records stack">
            <Heading title=t!("Peers") />
            <Refusal operation=remove />
            <Loaded data=network children=list />
            <Invite invite />
            <Join add />
        </div>
    }
    .into_any()
}

#[component]
fn Invite(invite: Operation<NewInvitation, Invitation>) -> impl IntoView {
    let made = move || {
        let Invitation { code, expires_at } = invite.value().get()?.ok()?;
        Some(view! {
            <CopyField label=t!("Code") text=code />
            <p class="hint">
                {t!("Send it privately to the other server's admin. It works once, until")} " "
                <Time at=expires_at /> "."
            </p>
        })
    };
    view! {
        <Panel
            title=t!("Invite a server")
            hint=t!("A peer learns your sites' names, links and totals, and the state of the goods \
                shipped to its own. It cannot sign in, and gets no reads.")
        >
            <ApiForm operation=invite submit=t!("Make a code") keep=true><OwnAddress /></ApiForm>
            {made}
        </Panel>
    }
}

#[component]
fn Join(add: Operation<NewPeer, Peer>) -> impl IntoView {
    view! {
        <Panel title=t!("Take up an invitation")>
            <ApiForm
                operation=add
                submit=t!("Pair")
                done=t!("Paired. Now choose where each warehouse ships to, in its set-up.")
            >
                <Field label=t!("The other server's code")>
                    <input name="code" required autocomplete="off" spellcheck="false" />
                </Field>
                <OwnAddress />
            </ApiForm>
        </Panel>
    }
}

#[component]
fn OwnAddress() -> impl IntoView {
    let field = NodeRef::<Input>::new();
    field.on_load(|field| field.set_default_value(&location().origin().unwrap_or_default()));
    view! {
        <label class="field long">
            <span>{t!("This server's address, as the other reaches it")}</span>
            <input name="url" type="url" node_ref=field required maxlength=MAX_URL_CHARS />
        </label>
    }
}
