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
            <Heading title=t!("Cluster") />
            <Empty icon=icon::NODES title=t!("Only an admin can see the cluster")>
                <p>{t!("Ask one if the server seems slow.")}</p>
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
            <section><h2>{t!("Nodes")}</h2>{nodes::table(&cluster, change)}</section>
            <section><h2>{t!("Queries")}</h2>{queries::list(&cluster.queries)}</section>
        }
        .into_any()
    };
    view! {
        <div class="cluster records stack">
            <Heading title=t!("Cluster") />
            <Refusal operation=change />
            <Loaded data=cluster children=overview />
        </div>
    }
    .into_any()
}

fn advice(cluster: &Nodes) -> Option<AnyView> {
    let first_step = (!cluster.can_grow).then(|| {
        view! { {t!("move the catalog to PostgreSQL with")} " " <code>"tallyard move-catalog"</code> {t!(", and")} " " }
    });
    (cluster.nodes.len() == 1).then(|| {
        view! {
            <Notice>
                {t!("Everything depends on this one node. To add more,")} " " {first_step}
                {t!("start each with the same")} " " <code>"--database"</code> ", "
                <code>"TALLYARD_CLUSTER_SECRET"</code> " " {t!("and storage members.")}
            </Notice>
        }
        .into_any()
    })
}
