//! What nodes ask of each other, from both ends. Every route needs the cluster's secret.

mod tables;

use std::time::Duration;

use axum::{
    Json, Router,
    extract::{Request, State},
    middleware::{Next, from_fn_with_state},
    response::{IntoResponse, Response},
    routing::post,
};
use http::StatusCode;
use model::cluster::QueryRun;
use query::Nodes;
use serde::{Serialize, de::DeserializeOwned};
use tokio::{net::TcpStream, time::timeout};

use super::{Cluster, forward::FROM_HEADER};
use crate::{
    logs::with_causes,
    web::{
        Services,
        problem::{Answer, HttpError},
    },
};

const MARKS: &str = "/cluster/marks";
const QUERIES: &str = "/cluster/queries";
/// The gRPC service of `datafusion-distributed`.
const WORKER: &str = "/worker.WorkerService/{method}";

#[derive(Debug, thiserror::Error)]
pub(super) enum CallError {
    #[error("it has another secret")]
    Refused,
    #[error("it cannot call back")]
    OneWay,
    #[error("it did not answer in time")]
    Late,
    #[error("{}", with_causes(.0))]
    Failed(reqwest::Error),
}

pub(crate) fn router(services: Services) -> Router {
    Router::new()
        .route(MARKS, post(find_marks))
        .route(QUERIES, post(list_queries))
        .route(WORKER, post(work))
        .merge(tables::router())
        .route_layer(from_fn_with_state(services.cluster.clone(), require_secret))
        .with_state(services)
}

async fn require_secret(
    State(cluster): State<Cluster>,
    request: Request,
    next: Next,
) -> Answer<Response> {
    // A request that a node passes on has the key too, but a path that a stranger chose.
    if !cluster.admits(request.headers()) || request.headers().contains_key(FROM_HEADER) {
        let detail = "This route is for the cluster's own nodes.";
        return Err(HttpError::new(StatusCode::UNAUTHORIZED, detail));
    }
    Ok(next.run(request).await)
}

/// `None` if the node that is joining cannot be reached. It has its port, but does not answer yet.
async fn find_marks(
    State(services): State<Services>,
    Json((joiner, mark)): Json<(String, u64)>,
) -> Json<Option<Vec<(i64, bool)>>> {
    match timeout(Duration::from_secs(3), TcpStream::connect(joiner)).await {
        Ok(Ok(_)) => Json(Some(services.library.store().find_marks(mark).await)),
        _ => Json(None),
    }
}

async fn list_queries(State(services): State<Services>) -> Json<Vec<QueryRun>> {
    Json(services.engine.queries())
}

async fn work(State(services): State<Services>, request: Request) -> impl IntoResponse {
    services.engine.work(request).await
}

impl Cluster {
    pub(super) async fn find_marks(
        &self,
        node: &str,
        mark: u64,
    ) -> Result<Vec<(i64, bool)>, CallError> {
        // A member that hangs takes ten seconds to say so.
        let (asked, within) = ((self.address(), mark), Duration::from_secs(15));
        let found: Option<_> = self.call(node, MARKS, asked, within).await?;
        found.ok_or(CallError::OneWay)
    }

    pub(super) async fn queries_of(&self, node: &str) -> Result<Vec<QueryRun>, CallError> {
        self.call(node, QUERIES, (), Duration::from_secs(2)).await
    }

    async fn call<T: DeserializeOwned>(
        &self,
        node: &str,
        path: &str,
        body: impl Serialize,
        within: Duration,
    ) -> Result<T, CallError> {
        let request = self.0.http.post(format!("http://{node}{path}"));
        let request = request.headers(self.credentials()).json(&body);
        let answer = async {
            let response = request.timeout(within).send().await?;
            response.error_for_status()?.json().await
        };
        answer.await.map_err(|error| match error.status() {
            Some(StatusCode::UNAUTHORIZED) => CallError::Refused,
            _ if error.is_timeout() => CallError::Late,
            _ => CallError::Failed(error.without_url()),
        })
    }
}
