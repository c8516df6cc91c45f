//! A loopback port that takes peers' calls for a warehouse, and keeps a copy of each.

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::State,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
    routing::post,
};
use bytes::Bytes;
use futures::future::BoxFuture;
use model::network::NewPeer;
use parking_lot::Mutex;
use serde_json::json;
use tokio::net::TcpListener;
use warehouse::{Answerer, CALL_PATH, Error, Part, PeerReply, Question, SEAL_HEADER, Warehouse};

use crate::fixture::Server;

#[derive(Clone)]
pub struct Listener {
    pub url: String,
    warehouse: Arc<Mutex<Option<Warehouse>>>,
    calls: Arc<Mutex<Vec<(String, Bytes)>>>,
}

impl Listener {
    pub async fn of(server: &Server) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let listener = Self {
            url: format!("http://{}", port.local_addr().unwrap()),
            warehouse: Arc::new(Some(server.warehouse.clone()).into()),
            calls: Arc::default(),
        };
        let router = Router::new().route(CALL_PATH, post(Self::answer));
        tokio::spawn(axum::serve(port, router.with_state(listener.clone())).into_future());
        listener
    }

    /// With none, it answers as some other program might: 200, and nothing more.
    pub fn serve(&self, server: Option<&Server>) {
        *self.warehouse.lock() = server.map(|server| server.warehouse.clone());
    }

    /// The seal and the body of each call that no warehouse was there to take.
    pub fn missed_calls(&self) -> Vec<(String, Bytes)> {
        self.calls.lock().clone()
    }

    async fn answer(State(listener): State<Self>, headers: HeaderMap, body: Bytes) -> Response {
        let seal = headers[SEAL_HEADER].to_str().unwrap();
        let Some(warehouse) = listener.warehouse.lock().clone() else {
            listener.calls.lock().push((seal.to_owned(), body));
            return StatusCode::OK.into_response();
        };
        match take(&warehouse, seal, body).await {
            Ok(PeerReply { seal, body }) => ([(SEAL_HEADER, seal)], body).into_response(),
            Err(error) => {
                let problem =
                    json!({"title": "Refused", "status": 400, "detail": error.to_string()});
                (StatusCode::BAD_REQUEST, Json(problem)).into_response()
            }
        }
    }
}

pub async fn take(warehouse: &Warehouse, seal: &str, body: Bytes) -> Result<PeerReply, Error> {
    warehouse
        .take_call(warehouse.admit_call(seal).await?, body, &NoQueries)
        .await
}

struct NoQueries;

impl Answerer for NoQueries {
    fn answer<'a>(&'a self, _: &'a Question) -> BoxFuture<'a, Result<Part, Error>> {
        unreachable!("these tests run no SQL")
    }

    fn merge<'a>(&'a self, it: &'a Question, _: Vec<Part>) -> BoxFuture<'a, Result<Part, Error>> {
        self.answer(it)
    }
}

pub async fn pair(inviter: (&Server, &Listener), joiner: (&Server, &Listener)) {
    let code = inviter.0.invite(&inviter.1.url).await.unwrap().code;
    let url = joiner.1.url.clone();
    joiner.0.join(NewPeer { code, url }).await.unwrap();
}
