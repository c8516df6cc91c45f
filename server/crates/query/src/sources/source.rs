//! One source of any kind, and how it fails.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use datafusion::{catalog::TableProvider, error::DataFusionError};

use super::{
    Sources,
    database::{Database, DatabaseTable, Postgres, Sqlite},
    files::{File, Files, Parsed},
    find_table,
    location::Location,
};
use crate::{QueryError, workers};

/// To connect, and to list its tables.
pub const PATIENCE: Duration = Duration::from_secs(5);

/// Why a source cannot be read, as a clause that holds no secret.
pub type Cause = String;

#[derive(Clone, Debug, thiserror::Error)]
#[error("The source {name} cannot be read: {}.", cause.trim_end_matches('.'))]
pub struct SourceError {
    name: String,
    cause: Cause,
}

impl SourceError {
    pub(super) fn new(name: &str, cause: Cause) -> Self {
        Self {
            name: name.to_owned(),
            cause,
        }
    }

    /// For where the source's name is already shown.
    pub(super) fn cause(&self) -> String {
        format!("It cannot be read: {}.", self.cause.trim_end_matches('.'))
    }
}

impl From<SourceError> for DataFusionError {
    fn from(error: SourceError) -> Self {
        Self::External(Box::new(error))
    }
}

pub struct Source {
    name: String,
    kind: Kind,
}

enum Kind {
    Files(Box<Files>),
    Database(Arc<dyn Database>),
}

impl Source {
    /// Nothing is sent or opened yet.
    pub fn new(name: &str, location: Location, all: &Sources) -> Self {
        let (data, parsed) = (all.data.clone(), all.parsed.for_source());
        let kind = match location {
            Location::Disk(path) => Kind::Files(Files::on_disk(path, data, parsed).into()),
            Location::Bucket(bucket) => Kind::Files(Files::in_bucket(bucket, parsed).into()),
            Location::Sqlite(path) => Kind::Database(Arc::new(Sqlite::new(path, data))),
            Location::Postgres(login) => {
                Kind::Database(Arc::new(Postgres::new(login.options, all.timeout)))
            }
        };
        Self {
            name: name.to_owned(),
            kind,
        }
    }

    pub async fn tables(&self) -> Result<Vec<String>, SourceError> {
        fn names<T>(tables: BTreeMap<String, T>) -> Vec<String> {
            tables.into_keys().collect()
        }
        Ok(match &self.kind {
            Kind::Files(files) => names(self.reach(files.tables()).await?),
            Kind::Database(database) => names(self.reach(database.tables()).await?),
        })
    }

    /// One for each of `tables`.
    pub async fn providers(
        &self,
        tables: &[&str],
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Arc<dyn TableProvider>>, QueryError> {
        let failed = |cause| SourceError::new(&self.name, cause);
        let mut providers = Vec::<Arc<dyn TableProvider>>::new();
        match &self.kind {
            Kind::Files(files) => {
                let all = self.reach(files.tables()).await?;
                workers::queue_for(&self.name).await;
                for table in tables {
                    let (table, entry) = find_table(&all, &self.name, table)?;
                    let table = files.table(&self.name, table, entry, warnings).await;
                    providers.push(Arc::new(table.map_err(failed)?));
                }
            }
            Kind::Database(database) => {
                let all = self.reach(database.tables()).await?;
                workers::queue_for(&self.name).await;
                for table in tables {
                    let (table, relation) = find_table(&all, &self.name, table)?;
                    let table = DatabaseTable::open(&self.name, table, database, relation).await;
                    providers.push(Arc::new(table.map_err(failed)?));
                }
            }
        }
        Ok(providers)
    }

    /// Of one table, with no look inside them.
    pub async fn files(&self, table: &str) -> Result<(Vec<File>, Parsed), QueryError> {
        let failed = |cause| SourceError::new(&self.name, cause);
        let Kind::Files(files) = &self.kind else {
            return Err(failed("it is a database".into()).into());
        };
        let all = self.reach(files.tables()).await?;
        let (_, entry) = find_table(&all, &self.name, table)?;
        Ok((entry.files().await.map_err(failed)?, files.parsed.clone()))
    }

    /// A query gives up its turn meanwhile, so that a source that hangs keeps no others waiting.
    async fn reach<T>(
        &self,
        call: impl Future<Output = Result<T, Cause>>,
    ) -> Result<T, SourceError> {
        let outcome = workers::aside(soon(call)).await;
        outcome.map_err(|cause| SourceError::new(&self.name, cause))
    }
}

pub async fn soon<T>(call: impl Future<Output = Result<T, Cause>>) -> Result<T, Cause> {
    let late = |_| format!("it did not answer within {} seconds", PATIENCE.as_secs());
    tokio::time::timeout(PATIENCE, call).await.map_err(late)?
}
