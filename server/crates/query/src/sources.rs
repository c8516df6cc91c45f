//! Tables from outside the library: the sources that admins add, and uploaded sheets.
//!
//! The catalog is asked at every use, so a change on one node holds at once on all. A query that
//! names no source never comes here.

mod database;
mod files;
mod location;
mod sheets;
mod source;

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use catalog::{Catalog, SourceRow};
use datafusion::{
    catalog::{MemorySchemaProvider, SchemaProvider},
    common::TableReference,
};
use futures::future::{join_all, try_join_all};
use model::{
    source::{self as wire, MAX_NAME_CHARS, SHEETS, SourceStatus, sql_name},
    sql::SchemaListing,
};
use parking_lot::Mutex;
use tokio::runtime::Handle;

pub(crate) use self::files::FilesOrder;
use self::{files::Parsed, source::Source};
pub use self::{location::Location, source::SourceError};
use crate::{QueryError, usage::quote};

const MAX_SOURCES: i64 = 100;
const OWN_SCHEMAS: [&str; 3] = ["public", "saved", "network"];
/// In a message that lists them.
const MAX_NAMES_SHOWN: usize = 30;

pub struct Sources {
    catalog: Catalog,
    /// Where the catalog's connections live, so that none depends on the queries' busy threads.
    home: Handle,
    /// No source may hold it, or lie in it.
    data: PathBuf,
    /// The longest that any query runs.
    timeout: Duration,
    parsed: Parsed,
    /// By name, each with the URL that it was opened for.
    open: Mutex<HashMap<String, (String, Arc<Source>)>>,
}

impl Sources {
    pub(crate) fn new(catalog: Catalog, data: &Path, timeout: Duration) -> Self {
        Self {
            catalog,
            home: Handle::current(),
            data: data.to_owned(),
            timeout,
            parsed: Parsed::new(),
            open: Mutex::default(),
        }
    }

    pub async fn list(&self) -> Result<wire::Sources, QueryError> {
        let rows = self.rows().await?;
        let shown = |row: SourceRow| Ok(shown(&location(&row.url)?, row));
        let sources = rows
            .into_iter()
            .map(shown)
            .collect::<Result<_, QueryError>>()?;
        Ok(wire::Sources { sources })
    }

    /// Adds or replaces a source, if it answers.
    pub async fn put(&self, name: &str, url: &str, by: &str) -> Result<wire::Source, QueryError> {
        let name = checked_name(name)?;
        if OWN_SCHEMAS.contains(&&*name) || [SHEETS, "information_schema"].contains(&&*name) {
            let detail = format!("{name} is one of Tallyard's own schemas. Choose another name.");
            return Err(QueryError::invalid(detail));
        }
        let row = SourceRow {
            name,
            url: url.trim().to_owned(),
            added_by: by.to_owned(),
            added_at: catalog::now(),
        };
        let source = self.connect(&row)?;
        let refused = |error: SourceError| QueryError::invalid(error.cause());
        source.tables().await.map_err(refused)?;
        if !self.catalog.put_source(&row, MAX_SOURCES).await? {
            let detail =
                format!("There are {MAX_SOURCES} sources, which is the limit. Remove one.");
            return Err(QueryError::Limit(detail));
        }
        Ok(shown(&location(&row.url)?, row))
    }

    pub async fn remove(&self, name: &str) -> Result<(), QueryError> {
        if !self.catalog.delete_source(name).await? {
            return Err(no_source(name));
        }
        // That closes its connections.
        self.rows().await.map(drop)
    }

    pub async fn test(&self, name: &str) -> Result<SourceStatus, QueryError> {
        let rows = self.rows().await?;
        let row = rows.iter().find(|row| row.name == name);
        Ok(self.status(row.ok_or_else(|| no_source(name))?).await)
    }

    pub(crate) async fn listing(&self) -> Result<Vec<SchemaListing>, QueryError> {
        let rows = self.rows().await?;
        let sheets = SchemaListing {
            name: SHEETS.to_owned(),
            tables: self.sheet_checksums().await?.into_keys().collect(),
            error: None,
        };
        let sources = join_all(rows.iter().map(async |row| {
            let SourceStatus { tables, error } = self.status(row).await;
            SchemaListing {
                name: row.name.clone(),
                tables,
                error,
            }
        }));
        let sheets = Some(sheets).filter(|sheets| !sheets.tables.is_empty());
        Ok(sheets.into_iter().chain(sources.await).collect())
    }

    /// The schemas that hold a statement's outside tables, with only those tables in them.
    pub(crate) async fn schemas(
        &self,
        tables: &[TableReference],
        warnings: &mut Vec<String>,
    ) -> Result<Vec<(String, Arc<dyn SchemaProvider>)>, QueryError> {
        let mut wanted = BTreeMap::<_, Vec<_>>::new();
        for table in tables {
            if let Some(schema) = table.schema().filter(|name| !OWN_SCHEMAS.contains(name)) {
                wanted.entry(schema).or_default().push(table.table());
            }
        }
        let mut schemas = Vec::new();
        for (name, tables) in wanted {
            // In a box, or every query would carry this large future.
            let schema = Box::pin(self.schema(name, &tables, warnings)).await?;
            schemas.push((name.to_owned(), schema));
        }
        Ok(schemas)
    }

    async fn schema(
        &self,
        name: &str,
        tables: &[&str],
        warnings: &mut Vec<String>,
    ) -> Result<Arc<dyn SchemaProvider>, QueryError> {
        let providers = if name == SHEETS {
            let checksums = self.sheet_checksums().await?;
            try_join_all(tables.iter().map(|table| self.sheet(&checksums, table))).await?
        } else {
            self.named(name).await?.providers(tables, warnings).await?
        };
        let schema = MemorySchemaProvider::new();
        for (table, provider) in tables.iter().zip(providers) {
            // It refuses only a table that it already has.
            let _ = schema.register_table((*table).to_owned(), provider);
        }
        Ok(Arc::new(schema))
    }

    async fn files(
        &self,
        name: &str,
        table: &str,
    ) -> Result<(Vec<files::File>, Parsed), QueryError> {
        self.named(name).await?.files(table).await
    }

    async fn named(&self, name: &str) -> Result<Arc<Source>, QueryError> {
        let rows = self.rows().await?;
        let Some(row) = rows.iter().find(|row| row.name == name) else {
            let names = rows.iter().map(|row| &row.name);
            let (name, others) = (quote(name), listed("sources", names));
            let detail = format!("There is no source {name}. {others}");
            return Err(QueryError::invalid(detail));
        };
        self.opened(row)
    }

    async fn status(&self, row: &SourceRow) -> SourceStatus {
        let tables = match self.opened(row) {
            Ok(source) => source.tables().await.map_err(|error| error.cause()),
            Err(error) => Err(error.to_string()),
        };
        SourceStatus {
            error: tables.as_ref().err().cloned(),
            tables: tables.unwrap_or_default(),
        }
    }

    /// Also lets go of each open source that has been removed or replaced.
    async fn rows(&self) -> Result<Vec<SourceRow>, QueryError> {
        let catalog = self.catalog.clone();
        let rows = self.at_home(async move { catalog.sources().await }).await?;
        let mut open = self.open.lock();
        open.retain(|name, (url, _)| rows.iter().any(|row| row.name == *name && row.url == *url));
        Ok(rows)
    }

    fn opened(&self, row: &SourceRow) -> Result<Arc<Source>, QueryError> {
        let mut open = self.open.lock();
        if let Some((_, source)) = open.get(&row.name).filter(|(url, _)| *url == row.url) {
            return Ok(source.clone());
        }
        let source = Arc::new(self.connect(row)?);
        open.insert(row.name.clone(), (row.url.clone(), source.clone()));
        Ok(source)
    }

    fn connect(&self, row: &SourceRow) -> Result<Source, QueryError> {
        Ok(Source::new(&row.name, location(&row.url)?, self))
    }

    async fn at_home<T: Send + 'static>(
        &self,
        call: impl Future<Output = Result<T, catalog::Error>> + Send + 'static,
    ) -> Result<T, QueryError> {
        Ok(self
            .home
            .spawn(call)
            .await
            .map_err(QueryError::internal)??)
    }
}

fn location(url: &str) -> Result<Location, QueryError> {
    url.parse::<Location>().map_err(QueryError::invalid)
}

fn shown(location: &Location, row: SourceRow) -> wire::Source {
    wire::Source {
        name: row.name,
        kind: location.kind(),
        url: location.to_string(),
        added_by: row.added_by,
        added_at: row.added_at,
    }
}

/// In lower case, as SQL takes a name that has no quotes.
fn checked_name(name: &str) -> Result<String, QueryError> {
    let name = name.trim().to_lowercase();
    let fits = name.starts_with(char::is_alphabetic) && name.chars().count() <= MAX_NAME_CHARS;
    if !fits || name != sql_name(&name) {
        return Err(QueryError::invalid(format!(
            "A name is up to {MAX_NAME_CHARS} letters and digits that start with a letter, with _ \
             between words, such as prices_2026."
        )));
    }
    Ok(name)
}

fn no_source(name: &str) -> QueryError {
    QueryError::NotFound(format!("There is no source {name:.80}."))
}

/// The entry that a query means by `table`: the one of that name, or else the only one that
/// differs from it in letter case alone.
fn find_table<'a, T>(
    tables: &'a BTreeMap<String, T>,
    schema: &str,
    table: &str,
) -> Result<(&'a String, &'a T), QueryError> {
    let folded = table.to_lowercase();
    let mut alike = tables.iter().filter(|it| it.0.to_lowercase() == folded);
    let only = || alike.next().filter(|_| alike.next().is_none());
    tables.get_key_value(table).or_else(only).ok_or_else(|| {
        let (table, others) = (quote(table), listed("tables", tables.keys()));
        QueryError::invalid(format!("There is no table {table} in {schema}. {others}"))
    })
}

fn listed<'a>(what: &str, names: impl ExactSizeIterator<Item = &'a String>) -> String {
    let more = names.len().saturating_sub(MAX_NAMES_SHOWN);
    let names: Vec<_> = names.take(MAX_NAMES_SHOWN).map(String::as_str).collect();
    match (names.join(", "), more) {
        (names, _) if names.is_empty() => format!("There are no {what} yet."),
        (names, 0) => format!("The {what} are {names}."),
        (names, more) => format!("The {what} are {names}, and {more} more."),
    }
}
