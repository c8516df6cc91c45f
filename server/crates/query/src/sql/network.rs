//! The schema `network`: the rows of every server, filtered and grouped where they are.
//!
//! `pushdown` finds the steps of a plan that other servers can take, as a `selection` and its
//! `aggregates`, and sends them as SQL `text`. The `answerer` is this server's side of such a question.

mod aggregates;
mod answerer;
mod pushdown;
mod selection;
mod streamed;
mod text;

use std::{
    collections::BTreeSet,
    sync::{Arc, Weak},
    time::Duration,
};

use datafusion::{
    arrow::datatypes::SchemaRef,
    catalog::{MemorySchemaProvider, SchemaProvider},
    common::{Result, TableReference, runtime::SpawnedTask},
};
use futures::{StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;
use tokio::runtime::Handle;
use warehouse::{Part, Question, Table};

pub use self::pushdown::Planner;
use self::streamed::{Streamed, rows_of};
use super::{Sql, errors::external, sessions::Sessions, statement::Words};
use crate::{Engine, Inner, QueryError, usage::quote, workers};

pub const SCHEMA: &str = "network";

/// The table of a question's `merge`.
const PARTS: &str = "parts";

/// What one query's answer lacks, in sentences.
#[derive(Clone, Default)]
pub struct Gaps(Arc<Mutex<BTreeSet<String>>>);

/// Puts one query's questions.
#[derive(Clone)]
struct Asker {
    engine: Weak<Inner>,
    sessions: Arc<Sessions>,
    /// Where calls and the catalog's connections live, so that none depends on the queries' threads.
    runtime: Handle,
    within: Duration,
    gaps: Gaps,
}

impl Sql {
    /// `None` if the statement names none of its tables.
    pub(super) async fn network_schema(
        &self,
        tables: &[TableReference],
        words: &Words,
        gaps: &Gaps,
    ) -> Result<Option<Arc<dyn SchemaProvider>>, QueryError> {
        let named = tables.iter().filter(|it| it.schema() == Some(SCHEMA));
        let named: BTreeSet<_> = named.map(TableReference::table).collect();
        if named.is_empty() {
            return Ok(None);
        }
        let asker = Asker {
            engine: self.engine.clone(),
            sessions: self.sessions.clone(),
            runtime: self.runtime.clone(),
            // The rest is for what the query does with the rows.
            within: self.limits.timeout * 2 / 3,
            gaps: gaps.clone(),
        };
        let schema = MemorySchemaProvider::new();
        for name in named {
            let Some(table) = Table::IN_NETWORK.into_iter().find(|it| it.name() == name) else {
                return Err(QueryError::Invalid {
                    detail: format!(
                        "The schema {SCHEMA} has no table {}. Its tables are {}.",
                        quote(name),
                        Table::IN_NETWORK.map(Table::name).join(", ")
                    ),
                    span: words.find(name).map(|found| found.span),
                });
            };
            let registered = schema.register_table(name.to_owned(), Arc::new(asker.whole(table)));
            registered.map_err(QueryError::internal)?;
        }
        workers::queue_for(SCHEMA).await;
        Ok(Some(Arc::new(schema)))
    }
}

impl Asker {
    fn whole(&self, table: Table) -> Streamed {
        let question = Question {
            table,
            leaf: format!("SELECT * FROM {}", table.name()),
            merge: format!("SELECT * FROM {PARTS}"),
        };
        Streamed {
            whole: Some((self.clone(), table)),
            ..self.table(question, None, table.schema())
        }
    }

    /// The question's answer as a table. Only the servers that have `site` are asked.
    fn table(&self, question: Question, site: Option<String>, schema: SchemaRef) -> Streamed {
        let label = format!(
            "{SCHEMA}.{}, at_each_server=[{}], at_each_hub=[{}]",
            question.table.name(),
            question.leaf,
            question.merge
        );
        let (asker, columns) = (self.clone(), schema.clone());
        Streamed::new(label, schema, move || {
            let part = asker.clone().ask(question.clone(), site.clone());
            let columns = columns.clone();
            let rows = stream::once(part).map_ok(move |part| rows_of(&part, &columns));
            rows.try_flatten().boxed()
        })
    }

    async fn ask(self, question: Question, site: Option<String>) -> Result<Part> {
        let stopping = || warehouse::Error::Unavailable("The server is stopping.".into());
        let engine = Engine(self.engine.upgrade().ok_or_else(|| external(stopping()))?);
        let survey = async move {
            let warehouse = &engine.0.sql.warehouse;
            (warehouse.survey(&question, site.as_deref(), self.within, &engine)).await
        };
        let task = {
            let _off_our_threads = self.runtime.enter();
            SpawnedTask::spawn(survey)
        };
        let survey = task
            .await
            .map_err(|panic| external(warehouse::Error::from(panic)))?;
        let survey = survey.map_err(external)?;
        self.gaps.0.lock().extend(survey.gaps);
        Ok(survey.part)
    }
}

impl Gaps {
    pub fn sentences(&self) -> Vec<String> {
        self.0.lock().iter().cloned().collect()
    }
}
