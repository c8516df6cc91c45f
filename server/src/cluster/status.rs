//! The cluster as an admin sees it, and what an admin can do to a node.

use std::cmp::Reverse;

use catalog::{NodeRow, Roster};
use futures::future::join_all;
use http::StatusCode;
use model::cluster::{Node, NodeState, Nodes, QueryRun};
use query::Engine;

use super::Cluster;
use crate::web::problem::{Answer, HttpError};

impl Cluster {
    pub(crate) async fn status(&self, engine: &Engine) -> Answer<Nodes> {
        let roster = self.0.catalog.roster().await?;
        let ask = async |node: &NodeRow| match node.is_alive {
            _ if node.own == self.0.own => Ok(engine.queries()),
            true => self.queries_of(&node.own.address).await,
            false => Ok(Vec::new()),
        };
        let answers = join_all(roster.nodes.iter().map(ask)).await;
        let (mut nodes, mut queries) = (Vec::new(), Vec::new());
        for (node, answer) in roster.nodes.iter().zip(&answers) {
            let at_node = |run: &QueryRun| QueryRun {
                node: node.own.address.clone(),
                ..run.clone()
            };
            queries.extend(answer.iter().flatten().map(at_node));
        }
        for (node, answer) in roster.nodes.iter().zip(answers) {
            let described = describe(node, &roster, &queries);
            nodes.push(Node {
                error: answer
                    .err()
                    .map(|cause| format!("{} cannot reach it: {cause}.", self.address()))
                    .or(described.error),
                ..described
            });
        }
        queries.sort_by_key(|run| Reverse((run.running, run.started_at)));
        Ok(Nodes {
            nodes,
            queries,
            can_grow: self.0.catalog.can_be_shared(),
        })
    }

    /// Gives the node's address.
    pub(crate) async fn set_draining(&self, id: &str, is_draining: bool) -> Answer<String> {
        let roster = self.0.catalog.roster().await?;
        let node = find(&roster, id)?;
        let can_take_over = |it: &NodeRow| it.is_alive && !it.is_draining && it.own.id != id;
        if is_draining && !roster.nodes.iter().any(can_take_over) {
            let detail = "No other node could take over its duties. Start or resume one first.";
            return Err(HttpError::new(StatusCode::CONFLICT, detail));
        }
        self.0.catalog.set_node_draining(id, is_draining).await?;
        self.beat().await?;
        Ok(node.own.address.clone())
    }

    /// Gives the node's address.
    pub(crate) async fn forget(&self, id: &str) -> Answer<String> {
        let roster = self.0.catalog.roster().await?;
        let node = find(&roster, id)?;
        if node.is_alive {
            let detail = "That node is alive. Drain it and stop it first.";
            return Err(HttpError::new(StatusCode::CONFLICT, detail));
        }
        self.0.catalog.forget_node(id).await?;
        Ok(node.own.address.clone())
    }
}

fn find<'a>(roster: &'a Roster, id: &str) -> Answer<&'a NodeRow> {
    let found = roster.nodes.iter().find(|node| node.own.id == id);
    found.ok_or_else(|| HttpError::not_found(format!("There is no node with the id {id:.80}.")))
}

fn describe(node: &NodeRow, roster: &Roster, queries: &[QueryRun]) -> Node {
    let (own, leases) = (&node.own, roster.leases.iter());
    let duties: Vec<_> = (leases.filter(|lease| lease.holder == own.run))
        .map(|lease| lease.duty.clone())
        .collect();
    let has_part = |run: &QueryRun| {
        let mut tasks = run.stages.iter().flat_map(|stage| &stage.tasks);
        run.running && (run.node == own.address || tasks.any(|task| task.node == own.address))
    };
    let state = match (node.is_alive, node.is_draining) {
        (false, _) => NodeState::Down,
        (true, true) if duties.is_empty() && !queries.iter().any(has_part) => NodeState::Drained,
        (true, true) => NodeState::Draining,
        (true, false) if node.condition.is_ready => NodeState::Active,
        (true, false) => NodeState::Starting,
    };
    Node {
        id: own.id.clone(),
        address: own.address.clone(),
        alive: node.is_alive,
        state,
        version: own.version.clone(),
        duties,
        started_at: node.started_at,
        last_seen: (!node.is_alive).then_some(node.seen_at),
        error: (node.is_alive && !node.condition.can_store)
            .then(|| "It cannot write to storage. Its log says why.".to_owned()),
    }
}
