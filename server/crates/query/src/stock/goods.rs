//! The goods that a saved query matches, or that are of one type.

use datafusion::arrow::{array::AsArray, compute::cast, datatypes::DataType};
use family::text::quoted;
use foldhash::HashSet;
use futures::TryStreamExt;
use model::{
    saved::{self, SavedQuery},
    sql::{TableName, table_path},
    stock::Goods,
};
use warehouse::{Only, Warehouse};

use super::Types;
use crate::{Engine, QueryError};

/// The first that a query has counts.
const COLUMNS: [&str; 3] = ["epc", "type_id", "family_id"];

/// A site's reads wait while its dashboard looks these up.
const MAX_TAGS: usize = 100_000;
const MAX_IDS: usize = 1_000_000;

impl Engine {
    /// `None` for all.
    pub async fn goods(
        &self,
        warehouse: &Warehouse,
        goods: &Goods,
    ) -> Result<Option<Only>, QueryError> {
        let (column, values) = match (goods.query, &goods.type_id) {
            (None, None) => return Ok(None),
            (Some(id), None) => self.matched_by(self.saved_query(id).await?).await?,
            (None, Some(id)) => ("type_id", HashSet::from_iter([id.clone()])),
            _ => return Err(QueryError::invalid("Name a query or a type_id, not both.")),
        };
        if column == "epc" {
            return Ok(Some(Only::Tags(
                values.iter().filter_map(|epc| epc.parse().ok()).collect(),
            )));
        }
        let (_, links) = warehouse.all_links().await?;
        self.on_library(move |snapshot, _| {
            let types = Types::current(snapshot)?;
            let is_wanted = |at| match column {
                "type_id" => values.contains(types.id(at)),
                _ => values.contains(&types.within_family(at).0.to_string()),
            };
            let keys = links.iter().map(|link| link.key().into_owned());
            Ok(Some(Only::Types(
                keys.filter(|key| types.by_key(key).is_some_and(is_wanted))
                    .collect(),
            )))
        })
        .await
    }

    /// One of [`COLUMNS`], and its values.
    async fn matched_by(
        &self,
        saved: SavedQuery,
    ) -> Result<(&'static str, HashSet<String>), QueryError> {
        if let Some(composition) = &saved.definition.composition {
            let text = composition
                .types_sql()
                .map_err(|fault| QueryError::invalid(fault.to_string()))?;
            return Ok(("type_id", self.distinct(text, MAX_IDS).await?));
        }
        let view = TableName {
            schema: saved::SCHEMA.to_owned(),
            table: saved.summary.view,
        };
        let columns = self.columns(&view).await?;
        let Some(column) = COLUMNS
            .into_iter()
            .find(|name| columns.iter().any(|it| it.name == *name))
        else {
            return Err(QueryError::invalid(format!(
                "{} has no column epc, type_id or family_id, so it does not say which goods it matches.",
                quoted(&saved.summary.name)
            )));
        };
        let text = format!(
            "SELECT {column} FROM {}",
            table_path(&view.schema, &view.table)
        );
        Ok((
            column,
            self.distinct(text, if column == "epc" { MAX_TAGS } else { MAX_IDS })
                .await?,
        ))
    }

    /// The values of a query's one column.
    async fn distinct(&self, text: String, most: usize) -> Result<HashSet<String>, QueryError> {
        let (sql, snapshot) = (self.0.sql.clone(), self.snapshot().await?);
        let work = async move {
            let planned = sql.plan(&text, snapshot).await?;
            let (mut batches, mut values) =
                (planned.start(None).await?.batches, HashSet::default());
            while let Some(batch) = batches
                .try_next()
                .await
                .map_err(|error| planned.explain(error))?
            {
                let texts = cast(batch.column(0), &DataType::Utf8).map_err(QueryError::internal)?;
                values.extend(texts.as_string::<i32>().iter().flatten().map(String::from));
                if values.len() > most {
                    let detail =
                        format!("The query matches more than the limit of {most}. Narrow it.");
                    return Err(QueryError::Limit(detail));
                }
            }
            Ok(values)
        };
        self.0.workers.run_sql(work).await
    }
}
