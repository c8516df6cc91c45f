//! What queries need of the rest of the cluster.

use std::time::Duration;

use datafusion::arrow::array::RecordBatch;
use futures::{FutureExt, future::BoxFuture, stream::BoxStream};
use http::HeaderMap;
use warehouse::{Answerer, Error, Question, Scan, Survey, Table, Warehouse};

/// The warehouses, on whichever node runs them.
pub trait Warehouses: Send + Sync {
    fn scan(&self, table: Table, scan: Scan) -> BoxStream<'static, Result<RecordBatch, Error>>;

    fn survey<'a>(
        &'a self,
        question: &'a Question,
        site: Option<&'a str>,
        within: Duration,
        answerer: &'a dyn Answerer,
    ) -> BoxFuture<'a, Result<Survey, Error>>;
}

/// The nodes that can share a query. Each is known by its host and port.
pub trait Nodes: Send + Sync {
    fn own_address(&self) -> &str;

    /// The others that can take work now.
    fn helpers(&self) -> Vec<String>;

    /// What shows them that a call comes from the cluster.
    fn credentials(&self) -> HeaderMap;
}

impl Warehouses for Warehouse {
    fn scan(&self, table: Table, scan: Scan) -> BoxStream<'static, Result<RecordBatch, Error>> {
        self.scan(table, scan)
    }

    fn survey<'a>(
        &'a self,
        question: &'a Question,
        site: Option<&'a str>,
        within: Duration,
        answerer: &'a dyn Answerer,
    ) -> BoxFuture<'a, Result<Survey, Error>> {
        self.survey(question, site, within, answerer).boxed()
    }
}
