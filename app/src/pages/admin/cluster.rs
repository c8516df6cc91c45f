//! The nodes that serve this catalog, and what each is doing.

mod nodes;
mod queries;

use std::{sync::Arc, time::Duration};

use leptos::prelude::*;
use model::{cluster::Nodes, people::Permission};

use crate::{
    api::{Api, operation, watch_every},
    components::{Empty, Heading, Loaded, Notice, Refusal, icon},
    session::Session,
};

const REFRESH_EVERY: Duration = Duration::from_secs(2);

#[component]
pub fn Cluster() -> impl IntoView {
    if !Session::current().may(Permission::Administer) {
        return view! {
            <Heading title="Cluster" />
            <Empty icon=icon::NODES title="Only an admin can see the cluster">
                <p>"Ask one if the server seems slow."</p>
            </Empty>
        }
        .into_any();
    }
    let change = operation(Api::change_node);
    let changes = move || change.version().get();
    let cluster = watch_every(REFRESH_EVERY, changes, |api, _| api.nodes());
    let overview = move |cluster: Arc<Nodes>| {
        view! {
            {advice(&cluster)}
            <section><h2>"Nodes"</h2>{nodes::table(&cluster, change)}</section>
            <section><h2>"Queries"</h2>{queries::list(&cluster.queries)}</section>
        }
        .into_any()
    };
    view! {
        <div class="cluster records stack">
            <Heading title="Cluster" />
            <Refusal operation=change />
            <Loaded data=cluster children=overview />
        </div>
    }
    .into_any()
}

fn advice(cluster: &Nodes) -> Option<AnyView> {
    let first_step = (!cluster.can_grow).then(|| {
        view! { "move the catalog to PostgreSQL with " <code>"tallyard move-catalog"</code> ", and " }
    });
    (cluster.nodes.len() == 1).then(|| {
        view! {
            <Notice>
                "Everything depends on this one node. To add more, " {first_step}
                "start each with the same " <code>"--database"</code> ", "
                <code>"TALLYARD_CLUSTER_SECRET"</code> " and storage members."
            </Notice>
        }
        .into_any()
    })
}
