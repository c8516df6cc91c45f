//! The part of the client for the cluster's nodes.

use http::Method;
use model::cluster::Nodes;

use super::{Answer, Api};
use crate::address::segment;

#[derive(Clone, Copy)]
pub enum NodeStep {
    Drain,
    Resume,
    Remove,
}

impl Api {
    pub async fn nodes(self) -> Answer<Nodes> {
        self.get("/nodes").await
    }

    pub async fn change_node(self, (id, step): (String, NodeStep)) -> Answer<()> {
        let (method, route) = match step {
            NodeStep::Drain => (Method::POST, "/drain"),
            NodeStep::Resume => (Method::DELETE, "/drain"),
            NodeStep::Remove => (Method::DELETE, ""),
        };
        let path = format!("/nodes/{}{route}", segment(&id));
        self.call(method, path, Vec::new()).await
    }
}
