//! The nodes that serve one catalog, and the queries that they run.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Nodes {
    /// In order of address.
    pub nodes: Vec<Node>,
    /// Those that are running, and each node's latest that ran on several. The newest first.
    pub queries: Vec<QueryRun>,
    /// Whether the catalog is one that more nodes can join.
    pub can_grow: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Node {
    pub id: String,
    /// The host and port at which the other nodes reach it.
    pub address: String,
    pub alive: bool,
    pub state: NodeState,
    pub version: String,
    pub duties: Vec<String>,
    pub started_at: DateTime<Utc>,
    /// Its last heartbeat, once it is down.
    pub last_seen: Option<DateTime<Utc>>,
    /// What is wrong with it, though it is alive.
    pub error: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum NodeState {
    /// It has yet to index the library.
    Starting,
    Active,
    /// It still has duties or queries.
    Draining,
    /// It can be stopped.
    Drained,
    Down,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct QueryRun {
    /// The address of the node that was asked.
    pub node: String,
    /// Its start, if it is long.
    pub sql: String,
    pub started_at: DateTime<Utc>,
    pub elapsed_ms: f64,
    pub running: bool,
    /// How often it was begun again, having lost a node.
    pub retries: u32,
    /// None for a query that stays on its node.
    pub stages: Vec<Stage>,
}

/// Steps of a plan that run together, and send their rows to a later stage.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Stage {
    /// The first comes first.
    pub steps: Vec<String>,
    pub tasks: Vec<StageTask>,
}

/// One node's part in a stage. Its figures come when the query ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct StageTask {
    pub node: String,
    /// That its first steps gave.
    pub rows: Option<u64>,
    pub computing_ms: Option<f64>,
}
