//! Saving and loading the catalog's documents, each as its own type.

use catalog::{DocumentRefusal, NewDocument};
use family::text::{clean_name, quoted};
use library::fold;
use model::shared::Document;
use serde::{Serialize, de::DeserializeOwned};

use crate::{Engine, QueryError};

const MAX_NAME_CHARS: usize = 200;

/// One sort of document. They are known by their names, in any letter case.
pub struct Shelf {
    /// In the catalog, and in messages.
    pub kind: &'static str,
    pub most: usize,
    /// Of them all, as JSON.
    pub megabytes: usize,
}

impl Shelf {
    fn missing(&self, name: &str) -> QueryError {
        QueryError::NotFound(format!("There is no {} {}.", self.kind, quoted(name)))
    }
}

impl Engine {
    pub(crate) async fn save(
        &self,
        shelf: &Shelf,
        name: &str,
        contents: (&impl Serialize, usize),
        saved_by: &str,
    ) -> Result<(), QueryError> {
        (self
            .save_checked(shelf, name, contents, saved_by, None)
            .await)
            .map(drop)
    }

    /// Gives false, and saves nothing, if the documents are no longer at the version `checked_at`.
    pub(crate) async fn save_checked(
        &self,
        shelf: &Shelf,
        name: &str,
        (body, entries): (&impl Serialize, usize),
        saved_by: &str,
        checked_at: Option<i64>,
    ) -> Result<bool, QueryError> {
        let (kind, name) = (shelf.kind, clean_name(name));
        if !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) {
            let detail = format!("A name has 1 to {MAX_NAME_CHARS} characters.");
            return Err(QueryError::invalid(detail));
        }
        let new = NewDocument {
            kind,
            key: &fold(&name),
            name: &name,
            body: &serde_json::to_string(body).map_err(QueryError::internal)?,
            entries: entries as u64,
            saved_by,
            checked_at,
        };
        match self
            .0
            .sql
            .catalog
            .put_document(new, shelf.most, shelf.megabytes * 1_000_000)
            .await?
        {
            Ok(()) => Ok(true),
            Err(DocumentRefusal::Outdated) => Ok(false),
            Err(DocumentRefusal::NoRoom) => Err(QueryError::Limit(format!(
                "There is no room for another {kind}: the limits are {}, and {} MB in all. Delete one first.",
                shelf.most, shelf.megabytes
            ))),
        }
    }

    pub(crate) async fn delete(&self, shelf: &Shelf, name: &str) -> Result<(), QueryError> {
        let key = fold(&clean_name(name));
        let was_there = self.0.sql.catalog.delete_document(shelf.kind, &key).await?;
        was_there.then_some(()).ok_or_else(|| shelf.missing(name))
    }

    /// The one of this name, which must exist, or with none all.
    pub(crate) async fn load<T: DeserializeOwned + Send + 'static>(
        &self,
        shelf: &Shelf,
        name: Option<&str>,
    ) -> Result<Vec<(Document, T)>, QueryError> {
        let key = name.map(|name| fold(&clean_name(name)));
        let found = self
            .0
            .sql
            .catalog
            .document_bodies(shelf.kind, key.as_deref())
            .await?;
        if let (Some(name), []) = (name, &found[..]) {
            return Err(shelf.missing(name));
        }
        let parse = |(document, body): (_, String)| Ok((document, serde_json::from_str(&body)?));
        let parsed = move || {
            found
                .into_iter()
                .map(parse)
                .collect::<serde_json::Result<_>>()
        };
        let parsed = tokio::task::spawn_blocking(parsed)
            .await
            .map_err(QueryError::internal)?;
        parsed.map_err(QueryError::internal)
    }
}
