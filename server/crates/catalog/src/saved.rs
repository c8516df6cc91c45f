//! Saved queries, and which of them use which.

use model::saved::SavedSummary;
use sqlx::{AnyConnection, Row, any::AnyRow};

use crate::{Catalog, Error, columns::Columns, now};

const MAX_FOR_ONE_OWNER: i64 = 1000;

pub struct SavedRow<'a> {
    pub name: &'a str,
    pub view: &'a str,
    /// Counts only for a new query.
    pub owner: &'a str,
    pub definition: &'a str,
    /// The views that its text names, each once.
    pub uses: &'a [String],
}

#[derive(Debug, thiserror::Error)]
pub enum SavedRefusal {
    #[error("A saved query has just been renamed or deleted. Check the list, then try again.")]
    Gone,
    #[error("{} has already saved a query as \"{}\". Choose another name.", .0.owner, .0.name)]
    NameTaken(SavedSummary),
    #[error(
        "This query cannot be renamed or deleted while others use it as a view. First change {}.",
        names(.0)
    )]
    InUse(Vec<SavedSummary>),
    #[error("One user can save {MAX_FOR_ONE_OWNER} queries. Delete some of yours.")]
    TooMany,
}

fn names(queries: &[SavedSummary]) -> String {
    let names = queries.iter().map(|query| format!("\"{}\"", query.name));
    names.collect::<Vec<_>>().join(", ")
}

impl Catalog {
    pub async fn saved_queries(&self) -> Result<Vec<SavedSummary>, Error> {
        let query = sqlx::query(
            "SELECT id, name, view_name, owner, updated_at FROM saved_queries ORDER BY view_name",
        );
        Ok(query.try_map(summary).fetch_all(&self.pool).await?)
    }

    /// With its definition.
    pub async fn saved_query(&self, id: i64) -> Result<Option<(SavedSummary, String)>, Error> {
        let query = sqlx::query("SELECT * FROM saved_queries WHERE id = $1").bind(id);
        let query = query.try_map(|row: AnyRow| {
            let definition = row.try_get("definition")?;
            Ok((summary(row)?, definition))
        });
        Ok(query.fetch_optional(&self.pool).await?)
    }

    pub async fn view_definition(&self, view: &str) -> Result<Option<String>, Error> {
        let query = sqlx::query_scalar("SELECT definition FROM saved_queries WHERE view_name = $1");
        Ok(query.bind(view).fetch_optional(&self.pool).await?)
    }

    pub async fn users_of_view(&self, view: &str) -> Result<Vec<SavedSummary>, Error> {
        Ok(users_of(&mut *self.pool.acquire().await?, view).await?)
    }

    /// Replaces the query `replacing`, or else makes one. Gives its id.
    pub async fn save_query(
        &self,
        replacing: Option<i64>,
        row: SavedRow<'_>,
    ) -> Result<Result<i64, SavedRefusal>, Error> {
        let mut transaction = self.begin().await?;
        let next = take_turn(&mut transaction).await?;
        let id = replacing.unwrap_or(next);
        let namesake = sqlx::query("SELECT * FROM saved_queries WHERE view_name = $1 AND id <> $2")
            .bind(row.view)
            .bind(id)
            .try_map(summary);
        if let Some(namesake) = namesake.fetch_optional(&mut *transaction).await? {
            return Ok(Err(SavedRefusal::NameTaken(namesake)));
        }
        if replacing.is_some() {
            if let Err(refusal) = release(&mut transaction, id, Some(row.view)).await? {
                return Ok(Err(refusal));
            }
        } else {
            let owned = sqlx::query_scalar("SELECT count(*) FROM saved_queries WHERE owner = $1");
            let owned: i64 = owned.bind(row.owner).fetch_one(&mut *transaction).await?;
            if owned >= MAX_FOR_ONE_OWNER {
                return Ok(Err(SavedRefusal::TooMany));
            }
        }
        sqlx::query(
            "INSERT INTO saved_queries (id, name, view_name, owner, definition, updated_at)
             VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (id)
             DO UPDATE SET name = $2, view_name = $3, definition = $5, updated_at = $6",
        )
        .bind(id)
        .bind(row.name)
        .bind(row.view)
        .bind(row.owner)
        .bind(row.definition)
        .bind(now().timestamp_millis())
        .execute(&mut *transaction)
        .await?;
        for view in row.uses {
            let insert = sqlx::query(
                "INSERT INTO saved_query_uses (query_id, view_name)
                 SELECT $1, view_name FROM saved_queries WHERE view_name = $2",
            );
            let inserted = insert.bind(id).bind(view).execute(&mut *transaction);
            if inserted.await?.rows_affected() == 0 {
                return Ok(Err(SavedRefusal::Gone));
            }
        }
        transaction.commit().await?;
        Ok(Ok(id))
    }

    pub async fn delete_saved_query(&self, id: i64) -> Result<Result<(), SavedRefusal>, Error> {
        let mut transaction = self.begin().await?;
        take_turn(&mut transaction).await?;
        if let Err(refusal) = release(&mut transaction, id, None).await? {
            return Ok(Err(refusal));
        }
        let delete = sqlx::query("DELETE FROM saved_queries WHERE id = $1");
        delete.bind(id).execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(Ok(()))
    }
}

async fn take_turn(database: &mut AnyConnection) -> sqlx::Result<i64> {
    let query = sqlx::query_scalar(
        "UPDATE counters SET value = value + 1 WHERE name = 'saved query' RETURNING value",
    );
    query.fetch_one(database).await
}

/// Forgets what a query uses. Unless it keeps its view's name, nothing may be using it.
async fn release(
    database: &mut AnyConnection,
    id: i64,
    new_view: Option<&str>,
) -> sqlx::Result<Result<(), SavedRefusal>> {
    let view = sqlx::query_scalar("SELECT view_name FROM saved_queries WHERE id = $1").bind(id);
    let Some::<String>(view) = view.fetch_optional(&mut *database).await? else {
        return Ok(Err(SavedRefusal::Gone));
    };
    let users = users_of(database, &view).await?;
    if new_view != Some(&view) && !users.is_empty() {
        return Ok(Err(SavedRefusal::InUse(users)));
    }
    let forget = sqlx::query("DELETE FROM saved_query_uses WHERE query_id = $1");
    forget.bind(id).execute(database).await?;
    Ok(Ok(()))
}

async fn users_of(database: &mut AnyConnection, view: &str) -> sqlx::Result<Vec<SavedSummary>> {
    let query = sqlx::query(
        "SELECT id, name, view_name, owner, updated_at FROM saved_queries
         WHERE id IN (SELECT query_id FROM saved_query_uses WHERE view_name = $1)
         ORDER BY view_name",
    );
    query.bind(view).try_map(summary).fetch_all(database).await
}

fn summary(row: AnyRow) -> sqlx::Result<SavedSummary> {
    Ok(SavedSummary {
        id: row.number("id")?,
        name: row.try_get("name")?,
        view: row.try_get("view_name")?,
        owner: row.try_get("owner")?,
        updated_at: row.time("updated_at")?,
    })
}
