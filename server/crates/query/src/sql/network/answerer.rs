//! Runs the SQL of a question from the network. It can name one table, and has a query's limits.

use std::sync::Arc;

use datafusion::{
    arrow::datatypes::{Field, Schema},
    catalog::{MemorySchemaProvider, SchemaProvider, TableProvider},
    sql::parser,
};
use futures::{FutureExt, StreamExt, TryFutureExt, TryStreamExt, future::BoxFuture, stream};
use library::index::State;
use warehouse::{Answerer, Error, Part, PartWriter, Question, Table};

use super::{
    PARTS,
    streamed::{Streamed, rows_of},
};
use crate::{
    Engine, QueryError,
    scope::Scope,
    sql::{Sql, statement::Statement, tracking::TrackingTable},
};

impl Answerer for Engine {
    fn answer<'a>(&'a self, question: &'a Question) -> BoxFuture<'a, Result<Part, Error>> {
        let (table, text, sql) = (question.table, question.leaf.clone(), self.0.sql.clone());
        let answer = async move {
            if !Table::IN_NETWORK.contains(&table) {
                let name = table.name();
                let detail = format!("The table {name} does not leave its server.");
                return Err(QueryError::invalid(detail));
            }
            let rows = TrackingTable {
                table,
                warehouse: sql.warehouse.clone(),
                scopes: Scope::all(&*self.0.index.snapshot().await?, State::Current).into(),
                is_for_network: true,
                joined_to: None,
            };
            let work = async move { sql.part(&text, table.name(), Arc::new(rows)).await };
            self.0.workers.run_for_network(work).await
        };
        answer.map_err(blame).boxed()
    }

    fn merge<'a>(
        &'a self,
        question: &'a Question,
        parts: Vec<Part>,
    ) -> BoxFuture<'a, Result<Part, Error>> {
        let (text, sql) = (question.merge.clone(), self.0.sql.clone());
        let work = async move {
            let table = table_of(parts).map_err(QueryError::Warehouse)?;
            sql.part(&text, PARTS, Arc::new(table)).await
        };
        self.0.workers.run_for_network(work).map_err(blame).boxed()
    }
}

/// One part is expanded at a time.
fn table_of(parts: Vec<Part>) -> Result<Streamed, Error> {
    let first = parts.first().map(Part::open).transpose()?;
    let fields = first.iter().flat_map(|(schema, _)| schema.fields());
    let fields = fields.map(|it| Field::new(it.name(), it.data_type().clone(), true));
    let schema = Arc::new(Schema::new(Vec::from_iter(fields)));
    let parts = Arc::new(parts);
    Ok(Streamed::new(PARTS.into(), schema.clone(), move || {
        let (parts, schema) = (parts.clone(), schema.clone());
        let places = stream::iter(0..parts.len());
        (places.flat_map(move |place| rows_of(&parts[place], &schema))).boxed()
    }))
}

impl Sql {
    async fn part(
        &self,
        text: &str,
        name: &str,
        table: Arc<dyn TableProvider>,
    ) -> Result<Part, QueryError> {
        let Statement { tree, words } = Statement::parse(text)?;
        let only = MemorySchemaProvider::new();
        let state = (only.register_table(name.to_owned(), table))
            .and_then(|_| self.session(only, Vec::new()))
            .map_err(QueryError::internal)?;
        let statement = parser::Statement::Statement(Box::new(tree));
        // With no library, an error cannot suggest the names in it.
        let planned = self.plan_in(state, statement, words, Arc::new([])).await?;

        let mut batches = planned.start(None).await?.batches;
        let mut writer = PartWriter::new(&batches.schema()).map_err(QueryError::Warehouse)?;
        let explain = |error| planned.explain(error);
        while let Some(batch) = batches.try_next().await.map_err(explain)? {
            writer.write(&batch).map_err(QueryError::Warehouse)?;
        }
        writer.finish().map_err(QueryError::Warehouse)
    }
}

/// Tells the question's faults from this server's.
fn blame(error: QueryError) -> Error {
    match error {
        QueryError::Invalid { detail, .. } => Error::Invalid(detail),
        QueryError::Limit(detail) => Error::TooLarge(detail),
        QueryError::Warehouse(error) => error,
        other => Error::Unavailable(other.to_string()),
    }
}
