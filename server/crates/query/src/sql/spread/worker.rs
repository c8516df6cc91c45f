//! This node's part in other nodes' queries. It runs on the queries' threads and in their memory
//! pool, and ends at the query's deadline.

use std::{convert::Infallible, sync::Weak, time::Duration};

use bytes::Bytes;
use datafusion::{
    common::{Result, exec_datafusion_err},
    execution::SessionState,
};
use datafusion_distributed::{DistributedExt, Worker, WorkerQueryContext};
use futures::{StreamExt, stream};
use http::{HeaderMap, Request, Response};
use http_body_util::{BodyStream, StreamBody};
use tokio::{
    sync::{mpsc, oneshot},
    time::timeout,
};
use tonic::{
    Status,
    body::Body,
    codegen::{Body as HttpBody, StdError},
};
use tower::ServiceExt;

use super::codec::{Codec, Means};
use crate::{
    Engine, Inner,
    scope::Scope,
    sql::{errors::external, long_values},
};

const TERMS_HEADER: &str = "tallyard-query";

/// With the index. Past this, the node that asks does better alone.
const LONGEST_CATCH_UP: Duration = Duration::from_secs(3);

/// What every task of one query keeps to.
pub struct Terms {
    pub time_left: Duration,
    /// Of the library, as the query sees it.
    pub commit: i64,
    pub batch_rows: usize,
}

impl Terms {
    pub fn write(&self, headers: &mut HeaderMap) {
        let (time, commit, rows) = (self.time_left.as_millis(), self.commit, self.batch_rows);
        let value = format!("{time} {commit} {rows}").parse();
        headers.insert(TERMS_HEADER, value.expect("digits suit a header"));
    }

    fn read(headers: &HeaderMap) -> Option<Self> {
        let mut numbers = headers.get(TERMS_HEADER)?.to_str().ok()?.split(' ');
        Some(Self {
            time_left: Duration::from_millis(numbers.next()?.parse().ok()?),
            commit: numbers.next()?.parse().ok()?,
            batch_rows: numbers.next()?.parse().ok().filter(|&rows| rows > 0)?,
        })
    }
}

pub fn new(engine: Weak<Inner>, local: &SessionState) -> Worker {
    Worker::from_session_builder(move |task| session(engine.clone(), task))
        .with_runtime_env(local.runtime_env().clone())
}

async fn session(engine: Weak<Inner>, mut task: WorkerQueryContext) -> Result<SessionState> {
    let (engine, terms) = (engine.upgrade().zip(Terms::read(&task.headers)))
        .ok_or_else(|| exec_datafusion_err!("the node is stopping, or the task has no terms"))?;
    let mut snapshot = engine.index.current();
    if snapshot.commit() < terms.commit {
        let index = engine.index.clone();
        let caught_up = engine
            .sql
            .runtime
            .spawn(async move { index.snapshot().await });
        let caught_up = timeout(LONGEST_CATCH_UP, caught_up)
            .await
            .map_err(external)?;
        snapshot = caught_up.map_err(external)?.map_err(external)?;
    }

    let mut state = engine.sql.sessions.template.clone();
    let rows = terms.batch_rows.to_string();
    (state.config_mut().options_mut()).set("datafusion.execution.batch_size", &rows)?;
    let config = task.builder.config().get_or_insert_default();
    config.options_mut().execution = state.config_options().execution.clone();
    let functions = state.scalar_functions().values().cloned();
    let functions = functions.chain([long_values::function()]).collect();
    let codec = Codec(Some(Means {
        sql: engine.sql.clone(),
        revisions: Scope::whole(&snapshot),
        state,
    }));
    let mut builder = (task.builder.with_scalar_functions(functions))
        .with_distributed_user_codec(codec)
        .with_distributed_passthrough_headers(passed_on(&task.headers, &engine))?;
    if let Some(spread) = &engine.sql.spread {
        builder.set_distributed_channel_resolver(spread.channels.clone());
    }
    Ok(builder.build())
}

/// For the calls that a task makes to the stage before its own.
fn passed_on(headers: &HeaderMap, engine: &Inner) -> HeaderMap {
    let spread = engine.sql.spread.as_ref();
    let mut passed = spread.map(|it| it.nodes.credentials()).unwrap_or_default();
    if let Some(terms) = Terms::read(headers) {
        terms.write(&mut passed);
    }
    passed
}

impl Engine {
    /// Answers another node's gRPC call. The caller has checked that it comes from the cluster.
    pub async fn work<B>(&self, request: Request<B>) -> Response<Body>
    where
        B: HttpBody<Data = Bytes, Error: Into<StdError> + Send> + Send + 'static,
    {
        let Some(spread) = &self.0.sql.spread else {
            return Status::unavailable("This node is in no cluster.").into_http();
        };
        let terms = Terms::read(request.headers());
        let time_left = terms.map_or(spread.limits.timeout, |terms| terms.time_left);
        let service = spread.worker.clone().into_worker_server();
        let ((head_sender, head), (sender, mut frames)) = (oneshot::channel(), mpsc::channel(1));
        let answer = async move {
            let Ok::<_, Infallible>(response) = service.oneshot(request).await;
            let (parts, body) = response.into_parts();
            head_sender.send(parts).ok();
            let mut body = BodyStream::new(body);
            loop {
                let frame = tokio::select! {
                    frame = body.next() => frame,
                    () = sender.closed() => return,
                };
                let is_last = frame.is_none();
                if sender.send(frame).await.is_err() || is_last {
                    return;
                }
            }
        };
        self.0.workers.spawn(async move {
            timeout(time_left, answer).await.ok();
        });

        let late = || Status::deadline_exceeded("The query's time is up.");
        let Ok(head) = head.await else {
            return late().into_http();
        };
        // An answer that is cut short must not pass for a whole one.
        let frames = stream::poll_fn(move |context| {
            let frame = frames.poll_recv(context);
            frame.map(|frame| frame.unwrap_or_else(|| Some(Err(late()))))
        });
        Response::from_parts(head, Body::new(StreamBody::new(frames.fuse())))
    }
}
