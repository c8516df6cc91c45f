//! Saving queries. Everyone may read and use them, and only the owner or an admin may change one.

use catalog::{SavedRefusal, SavedRow};
use model::{
    people::Me,
    saved::{self, MAX_NAME_CHARS, QueryToSave, SavedQuery, SavedSummary},
};

use crate::{Engine, QueryError};

impl Engine {
    pub async fn saved_queries(&self) -> Result<Vec<SavedSummary>, QueryError> {
        Ok(self.0.sql.catalog.saved_queries().await?)
    }

    pub async fn saved_query(&self, id: i64) -> Result<SavedQuery, QueryError> {
        let catalog = &self.0.sql.catalog;
        let Some((summary, json)) = catalog.saved_query(id).await? else {
            return Err(QueryError::NotFound(format!(
                "There is no saved query {id}. It may have been deleted."
            )));
        };
        Ok(SavedQuery {
            definition: serde_json::from_str(&json).map_err(QueryError::internal)?,
            used_by: catalog.users_of_view(&summary.view).await?,
            summary,
        })
    }

    /// Replaces the query `replacing`, or else makes one. It is planned but not run.
    pub async fn save_query(
        &self,
        me: &Me,
        replacing: Option<i64>,
        query: QueryToSave,
    ) -> Result<SavedQuery, QueryError> {
        if let Some(id) = replacing {
            self.changeable_by(me, id).await?;
        }
        let (name, mut definition) = (query.name.trim(), query.definition);
        let view = saved::view_name(name);
        if view.is_empty()
            || name.chars().count() > MAX_NAME_CHARS
            || name.contains(char::is_control)
        {
            return Err(QueryError::invalid(format!(
                "A name needs a letter or a digit, and at most {MAX_NAME_CHARS} characters on one line."
            )));
        }
        if let Some(composition) = &definition.composition {
            let sql = composition.sql();
            definition.sql = sql.map_err(|fault| QueryError::invalid(fault.to_string()))?;
        }

        let (sql, snapshot) = (self.0.sql.clone(), self.snapshot().await?);
        let (text, own_view) = (definition.sql.clone(), view.clone());
        let check = async move { sql.check_view(own_view, &text, snapshot).await };
        let uses = self.0.workers.run_sql(check).await?;
        let row = SavedRow {
            name,
            view: &view,
            owner: &me.name,
            definition: &serde_json::to_string(&definition).map_err(QueryError::internal)?,
            uses: &uses,
        };
        let id = self.0.sql.catalog.save_query(replacing, row).await??;
        self.saved_query(id).await
    }

    pub async fn delete_saved_query(&self, me: &Me, id: i64) -> Result<SavedSummary, QueryError> {
        let saved = self.changeable_by(me, id).await?;
        self.0.sql.catalog.delete_saved_query(id).await??;
        Ok(saved)
    }

    async fn changeable_by(&self, me: &Me, id: i64) -> Result<SavedSummary, QueryError> {
        let saved = self.saved_query(id).await?.summary;
        if saved.may_be_changed_by(&me.name, me.role) {
            return Ok(saved);
        }
        Err(QueryError::Forbidden(format!(
            "Only {} or an admin can change \"{}\". Save a copy under another name.",
            saved.owner, saved.name
        )))
    }
}

impl From<SavedRefusal> for QueryError {
    fn from(refusal: SavedRefusal) -> Self {
        Self::Conflict(refusal.to_string())
    }
}
